//! Rust's types, as the schema has them.

use dna_runtime::sdna::{PointerKind, Primitive};
use syn::{GenericArgument, PathArguments};

use super::File;
use crate::diagnostic::Fault;
use crate::expr::{Base, Expr, ExprKind, Layer, Type};
use crate::source::Span;
use crate::target::SystemInteger;

impl File {
    pub fn ty(self, ty: &syn::Type) -> Type {
        match ty {
            syn::Type::Paren(inner) => self.ty(&inner.elem),
            syn::Type::Group(inner) => self.ty(&inner.elem),
            syn::Type::Array(array) => self.ty(&array.elem).within(Layer::Array(self.expression(&array.len))),
            syn::Type::Ptr(pointer) => self.pointer(&pointer.elem, None),
            syn::Type::FnPtr(function) => {
                let result = match &function.output {
                    syn::ReturnType::Type(_, result) => self.ty(result),
                    syn::ReturnType::Default => Type::plain(Base::Void, self.span(ty)),
                };
                result.within(Layer::Function).within(Layer::Pointer(None))
            }
            syn::Type::Path(path) if path.qself.is_none() => match path.path.segments.last() {
                Some(last) => self.path_type(last),
                None => Type::plain(Base::Void, self.span(ty)),
            },
            syn::Type::Reference(_) => Type::unstorable(
                self.span(ty),
                "a reference cannot be stored",
                "use `Ptr<T>`, `Ptr<[T]>` or `Ptr<str>`",
            ),
            syn::Type::Slice(_) => {
                Type::unstorable(self.span(ty), "a slice has no fixed size", "use `[T; N]` or `Ptr<[T]>`")
            }
            _ => Type::unstorable(
                self.span(ty),
                "this type cannot be stored",
                "use a number, an array, a struct or a `Ptr`",
            ),
        }
    }

    fn pointer(self, target: &syn::Type, kind: Option<PointerKind>) -> Type {
        let (target, kind) = match target {
            syn::Type::Slice(slice) => (self.ty(&slice.elem), Some(PointerKind::Array)),
            syn::Type::Path(path) if path.path.is_ident("str") => {
                (Type::plain(Base::Primitive(Primitive::Char), self.span(path)), Some(PointerKind::Text))
            }
            syn::Type::Tuple(unit) if unit.elems.is_empty() => {
                (Type::plain(Base::Void, self.span(unit)), kind)
            }
            _ => (self.ty(target), kind),
        };
        target.within(Layer::Pointer(kind))
    }

    fn path_type(self, segment: &syn::PathSegment) -> Type {
        let name = self.name(&segment.ident);
        let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
            return plain_type(name.text, name.span);
        };
        let span = name.span.to(self.span(&arguments.gt_token));
        let text = |length| Type::plain(Base::Primitive(Primitive::Char), span).within(Layer::Array(length));
        let (message, help) = match (name.text.as_str(), arguments.args.first()) {
            ("Ptr", Some(GenericArgument::Type(target))) => {
                return self.pointer(target, Some(PointerKind::One));
            }
            ("Text", Some(GenericArgument::Const(length))) => return text(self.expression(length)),
            ("Text", Some(GenericArgument::Type(syn::Type::Path(constant)))) => {
                return text(Expr::new(
                    ExprKind::Name(super::expression::path_name(&constant.path)),
                    self.span(constant),
                ));
            }
            ("Option", Some(GenericArgument::Type(inner))) => {
                return match self.ty(inner) {
                    // An alias may stand for a function pointer too, which only the layout can tell.
                    function if matches!(function.layers[..], [Layer::Pointer(_), Layer::Function, ..]) => {
                        function
                    }
                    Type { base: Base::Named(name), layers, .. } if layers.is_empty() => {
                        Type::plain(Base::Named(format!("Option<{name}>")), span)
                    }
                    _ => Type::unstorable(
                        span,
                        "`Option` has no fixed layout",
                        "use a `Ptr`, which can be null, or add a `bool`",
                    ),
                };
            }
            ("Vec" | "VecDeque", Some(GenericArgument::Type(element))) => {
                let element =
                    quote::ToTokens::to_token_stream(element).to_string().replace(' ', "").replace(';', "; ");
                (
                    "owns memory that a file cannot hold",
                    format!("use `Ptr<[{element}]>`: `Ptr<[T]>` is an array of any length"),
                )
            }
            ("Box" | "Rc" | "Arc" | "NonNull" | "Cow", _) => {
                ("holds an address, which a file cannot", "use `Ptr<T>`, `Ptr<[T]>` or `Ptr<str>`".into())
            }
            ("HashMap" | "BTreeMap" | "HashSet" | "BTreeSet", _) => {
                ("owns memory that a file cannot hold", "use `Ptr<[T]>` with a struct for an entry".into())
            }
            _ => ("is generic, but a stored type has one layout", "declare a plain struct for it".into()),
        };
        Type::unstorable(span, format!("`{}` {message}", name.text), help)
    }
}

pub(super) fn plain_type(name: String, span: Span) -> Type {
    let primitive = match name.as_str() {
        "bool" => return Type::plain(Base::Bool, span),
        "c_void" => return Type::plain(Base::Void, span),
        "usize" | "isize" | "c_long" | "c_ulong" => {
            let sign = if name.contains('u') { 'u' } else { 'i' };
            let message = format!("`{name}` has 4 bytes on some systems and 8 on others");
            let fault = Fault::new(span, message).help(format!("use `{sign}32` or `{sign}64`"));
            let integer = match name.as_str() {
                "usize" => SystemInteger::Size,
                "isize" => SystemInteger::SignedSize,
                "c_long" => SystemInteger::Long,
                _ => SystemInteger::UnsignedLong,
            };
            return Type::plain(Base::Unportable(integer, fault), span);
        }
        "u128" | "i128" => return Type::unstorable(span, "SDNA has no 128-bit numbers", "use `[u64; 2]`"),
        "char" => {
            let help = "use `u32` for a code point, or `Text<N>` for text";
            return Type::unstorable(span, "not every bit pattern is a `char`", help);
        }
        "c_char" => Some(Primitive::Char),
        "c_schar" => Some(Primitive::I8),
        "c_uchar" => Some(Primitive::U8),
        "c_short" => Some(Primitive::I16),
        "c_ushort" => Some(Primitive::U16),
        "c_int" => Some(Primitive::I32),
        "c_uint" => Some(Primitive::U32),
        "c_longlong" => Some(Primitive::I64),
        "c_ulonglong" => Some(Primitive::U64),
        "c_float" => Some(Primitive::F32),
        "c_double" => Some(Primitive::F64),
        other => Primitive::from_rust_name(other),
    };
    Type::plain(primitive.map_or(Base::Named(name), Base::Primitive), span)
}
