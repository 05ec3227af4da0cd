//! Rust's types, as the schema has them. What a name means is left to the layout, which knows the imports.

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::{PointerKind, Primitive};
use syn::ext::IdentExt;
use syn::{GenericArgument, PathArguments};

use super::File;
use crate::diagnostic::Fault;
use crate::expr::{Argument, Base, Layer, Path, PathKind, Type};
use crate::target::SystemNumber;

impl File {
    pub fn path(self, path: &syn::Path) -> Path {
        let mut text = String::new();
        for segment in &path.segments {
            text += if text.is_empty() && path.leading_colon.is_none() { "" } else { "::" };
            text += &segment.ident.unraw().to_string();
        }
        Path { text, scope: self.scope, kind: PathKind::Rust }
    }

    pub fn ty(self, ty: &syn::Type) -> Type {
        let without_size = |message: &str, help: &str| {
            let span = self.span(ty);
            Type::plain(Base::Unsized(Fault::new(span, message).help(help)), span)
        };
        match ty {
            syn::Type::Paren(inner) => self.ty(&inner.elem),
            syn::Type::Group(inner) => self.ty(&inner.elem),
            syn::Type::Array(array) => self.ty(&array.elem).within(Layer::Array(self.expression(&array.len))),
            syn::Type::Ptr(pointer) => self.ty(&pointer.elem).within(Layer::Pointer(None)),
            syn::Type::FnPtr(function) => {
                let result = match &function.output {
                    syn::ReturnType::Type(_, result) => self.ty(result),
                    syn::ReturnType::Default => Type::plain(Base::Void, self.span(ty)),
                };
                result.within(Layer::Function).within(Layer::Pointer(None))
            }
            syn::Type::Path(path) if path.path.is_ident("str") => without_size(
                "`str` has no fixed size, and a raw pointer to it holds a length too",
                "use `Ptr<str>` for text of any length, or `Text<N>`",
            ),
            syn::Type::Path(path) if path.qself.is_none() => self.path_type(&path.path),
            syn::Type::Tuple(unit) if unit.elems.is_empty() => Type::plain(
                Base::Named(Path { text: "()".into(), scope: self.scope, kind: PathKind::Rust }),
                self.span(ty),
            ),
            syn::Type::Reference(_) => Type::unstorable(
                self.span(ty),
                "a reference cannot be stored",
                "use `Ptr<T>`, `Ptr<[T]>` or `Ptr<str>`",
            ),
            syn::Type::Slice(_) => without_size(
                "a slice has no fixed size, and a raw pointer to it holds a length too",
                "use `[T; N]` or `Ptr<[T]>`",
            ),
            syn::Type::TraitObject(_) => without_size(
                "a trait object has no fixed size, and a pointer to it holds a second address",
                "use an enum that says which type is meant, and a `Ptr`",
            ),
            syn::Type::Macro(_) => {
                Type::unstorable(self.span(ty), "a macro is not expanded", "write the type out")
            }
            syn::Type::Tuple(_) => Type::unstorable(
                self.span(ty),
                "a tuple has no fixed layout",
                "use an array, or a struct with `#[repr(C)]`",
            ),
            _ => Type::unstorable(
                self.span(ty),
                "this type cannot be stored",
                "use a number, an array, a struct or a `Ptr`",
            ),
        }
    }

    fn path_type(self, written: &syn::Path) -> Type {
        let (path, (Some(first), Some(last))) =
            (self.path(written), (written.segments.first(), written.segments.last()))
        else {
            return Type::plain(Base::Void, self.span(written));
        };
        let span = self.at(first.ident.span()).to(self.at(last.ident.span()));
        let PathArguments::AngleBracketed(arguments) = &last.arguments else {
            return Type::plain(primitive(&path.text).unwrap_or(Base::Named(path)), span);
        };
        let span = span.to(self.at(arguments.gt_token.span));
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(Argument::Type(self.ty(ty))),
            GenericArgument::Const(value) => Some(Argument::Value(self.expression(value))),
            _ => None,
        };
        // Only `Ptr` can point to these.
        let (target, kind) = match (path.last(), arguments.args.first()) {
            ("Ptr", Some(GenericArgument::Type(syn::Type::Slice(slice)))) => {
                (self.ty(&slice.elem), PointerKind::Array)
            }
            ("Ptr", Some(GenericArgument::Type(syn::Type::Path(text)))) if text.path.is_ident("str") => {
                (Type::plain(Base::Primitive(Primitive::Char), span), PointerKind::Text)
            }
            _ => {
                let mut all = Vec::with_capacity(arguments.args.len());
                all.extend(arguments.args.iter().filter_map(argument));
                let arguments = all;
                return Type::plain(
                    if arguments.is_empty() {
                        Base::Named(path)
                    } else {
                        Base::Applied(Box::new((path, arguments)))
                    },
                    span,
                );
            }
        };
        target.within(Layer::Pointer(Some(kind)))
    }
}

pub(super) fn primitive(name: &str) -> Option<Base> {
    Some(match name {
        "bool" => Base::Bool,
        "usize" => Base::System(SystemNumber::Size),
        "isize" => Base::System(SystemNumber::SignedSize),
        "u128" => Base::System(SystemNumber::Sealed(SealedKind::U128)),
        "i128" => Base::System(SystemNumber::Sealed(SealedKind::I128)),
        _ => Base::Primitive(Primitive::from_rust_name(name)?),
    })
}
