//! From the names in a type to what they stand for.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::scope::TypeName;
use super::{Leaf, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{Base, Environment, Expr, Layer, NumberType, Type};
use crate::rules::Rules;
use crate::schema::EnumStorage;
use crate::source::Span;

/// How many constants or aliases may each be defined by a later one.
const MAX_CHAIN: usize = 100;
/// The decoder takes no more dimensions than this, and no header needs more stars.
const MAX_LAYERS: usize = 16;

/// Whether a type is held by value, or is only pointed to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Embedded,
    PointedTo,
}

pub(super) fn stdint(name: &str) -> Option<Primitive> {
    Some(match name {
        "uint8_t" => Primitive::U8,
        "int8_t" => Primitive::I8,
        "uint16_t" => Primitive::U16,
        "int16_t" => Primitive::I16,
        "uint32_t" => Primitive::U32,
        "int32_t" => Primitive::I32,
        "uint64_t" => Primitive::U64,
        "int64_t" => Primitive::I64,
        _ => return None,
    })
}

/// The types that promise only a least width, but have the same one on every system.
fn at_least(name: &str) -> Option<Primitive> {
    match name {
        "intmax_t" => Some(Primitive::I64),
        "uintmax_t" => Some(Primitive::U64),
        _ => name.split_once("_least").and_then(|(sign, width)| stdint(&format!("{sign}{width}"))),
    }
}

fn varies(name: &str) -> bool {
    name.trim_start_matches('u').starts_with("int_fast")
        || matches!(
            name,
            "size_t" | "ssize_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t" | "wchar_t" | "time_t" | "off_t"
        )
}

/// Blender's `float3` and `float4x4`.
fn vector(name: &str) -> Option<(Primitive, Vec<usize>)> {
    let (primitive, shape) = match (name.strip_prefix("float"), name.strip_prefix("int")) {
        (Some(shape), _) => (Primitive::F32, shape),
        (_, Some(shape)) => (Primitive::I32, shape),
        _ => return None,
    };
    let side = |digit: u8| usize::from(digit - b'0');
    match *shape.as_bytes() {
        [len @ b'2'..=b'4'] => Some((primitive, vec![side(len)])),
        [rows @ b'2'..=b'4', b'x', columns @ b'2'..=b'4'] => {
            Some((primitive, vec![side(rows), side(columns)]))
        }
        _ => None,
    }
}

impl Resolver<'_> {
    /// Runs `work` one link further along a chain of definitions.
    pub(super) fn follow<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.depth >= MAX_CHAIN {
            return Err(Fault::new(
                span,
                format!("this is defined by itself, or by a chain of over {MAX_CHAIN} names"),
            )
            .help("define one of them directly"));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub(super) fn resolve(&mut self, ty: &Type) -> Result<Resolved, Fault> {
        self.resolve_as(ty, Use::Embedded)
    }

    fn resolve_as(&mut self, ty: &Type, mut usage: Use) -> Result<Resolved, Fault> {
        let mut layers = Vec::with_capacity(ty.layers.len());
        for layer in &ty.layers {
            layers.push(match layer {
                // SDNA drops a length behind a pointer, so one that is unknown does no harm.
                Layer::Array(length) if usage == Use::PointedTo => {
                    Layer::Array(self.length(length).unwrap_or(1))
                }
                Layer::Array(length) => Layer::Array(self.length(length)?),
                Layer::Pointer(kind) => Layer::Pointer(*kind),
                Layer::Function => Layer::Function,
            });
            if !matches!(layer, Layer::Array(_)) {
                usage = Use::PointedTo;
            }
        }
        let leaf = match &ty.base {
            Base::Primitive(primitive) => Ok(self.primitive(*primitive, usage, ty.span)?),
            Base::Bool => Ok(Leaf::Bool),
            Base::Void => Ok(Leaf::Void),
            Base::Unstorable(fault) | Base::Unportable(_, fault) => Err(fault.clone()),
            Base::Named(name) => self.named(name, usage, ty.span, &mut layers),
        };
        if layers.len() > MAX_LAYERS {
            return Err(Fault::new(
                ty.span,
                format!("this type has over {MAX_LAYERS} dimensions and pointers"),
            )
            .help("put the inner ones in a struct"));
        }
        // What a function returns is never stored, so it need not be storable.
        let leaf = leaf
            .or_else(|fault| if layers.contains(&Layer::Function) { Ok(Leaf::Void) } else { Err(fault) })?;
        Ok(Resolved { leaf, layers })
    }

    pub(super) fn length(&mut self, length: &Expr) -> Result<usize, Fault> {
        match length.evaluate_as(NumberType::Of(self.size_type()), self)?.number {
            Number::Int(len @ 1..) => Ok(usize::try_from(len).unwrap_or(usize::MAX)),
            Number::Int(len) => Err(Fault::new(length.span, format!("an array cannot have {len} elements"))
                .help("give it a length of at least 1, or use a pointer")),
            Number::Float(_) => {
                Err(Fault::new(length.span, "a length must be an integer").help("remove the fraction"))
            }
        }
    }

    fn primitive(&self, primitive: Primitive, usage: Use, span: Span) -> Result<Leaf, Fault> {
        let Rules::Blender(release) = self.settings.rules else { return Ok(Leaf::Primitive(primitive)) };
        match (primitive, usage) {
            (Primitive::U32, _) => Ok(Leaf::Primitive(Primitive::I32)),
            _ if self.settings.rules.has_type(primitive.name()) => Ok(Leaf::Primitive(primitive)),
            (_, Use::PointedTo) => Ok(Leaf::Opaque { name: primitive.name().into(), stored_as: None }),
            _ => Err(Fault::new(
                span,
                format!("Blender {} cannot store `{}`", release.version, primitive.name()),
            )
            .help("use `char`, `short` or `int`")),
        }
    }

    /// Adds the layers of an alias to `layers`.
    fn named(
        &mut self,
        name: &str,
        usage: Use,
        span: Span,
        layers: &mut Vec<Layer<usize>>,
    ) -> Result<Leaf, Fault> {
        let (schema, rules) = (self.schema, self.settings.rules);
        let opaque = |stored_as| Ok(Leaf::Opaque { name: name.into(), stored_as });
        let (maps_stdint, maps_cxx_types) = match rules {
            Rules::Blender(release) if usage == Use::PointedTo => {
                (release.maps_stdint, release.maps_cxx_types)
            }
            _ => (true, true),
        };
        match (stdint(name), self.scope.types.get(name).copied()) {
            (Some(primitive), _) if maps_stdint || primitive.name() == name => {
                self.primitive(primitive, usage, span)
            }
            (Some(_), _) => opaque(None),
            (_, Some(TypeName::Struct(index))) => Ok(Leaf::Struct(index)),
            (_, Some(TypeName::Enum(index))) => match (&schema.enums[index].storage, rules) {
                (_, Rules::Native) | (EnumStorage::Declared(_), _) if maps_cxx_types => {
                    Ok(Leaf::Enum(index, self.follow(span, |resolver| resolver.enum_storage(index))?))
                }
                _ if usage == Use::PointedTo => opaque(None),
                _ => Err(Fault::new(
                    span,
                    format!("Blender's rules cannot tell the size of the enum `{name}`"),
                )
                .help(format!("declare it as `enum {name} : int`, or make the member an `int`"))),
            },
            (_, Some(TypeName::Alias(index))) => {
                let inner =
                    self.follow(span, |resolver| resolver.resolve_as(&schema.aliases[index].ty, usage))?;
                layers.extend(inner.layers);
                Ok(inner.leaf)
            }
            (_, Some(TypeName::Opaque(index))) => match (usage, schema.opaque[index].reason) {
                (Use::Embedded, Some(reason)) => {
                    Err(Fault::new(span, format!("`{name}` cannot be embedded: {reason}"))
                        .help("point to it instead, or make it a stored struct"))
                }
                (Use::Embedded, None) => Err(self.unknown_type(name, span)),
                _ => opaque(schema.opaque[index].stored_as.clone()),
            },
            (None, None) => self.undeclared(name, usage, span, layers, maps_cxx_types),
        }
    }

    /// A name that no header declares.
    fn undeclared(
        &mut self,
        name: &str,
        usage: Use,
        span: Span,
        layers: &mut Vec<Layer<usize>>,
        maps_cxx_types: bool,
    ) -> Result<Leaf, Fault> {
        let blender = self.settings.rules.is_blender();
        let refuse =
            |message: &str, help: &str| Err(Fault::new(span, format!("`{name}` {message}")).help(help));
        if let Some((primitive, dimensions)) = vector(name).filter(|_| blender && maps_cxx_types) {
            layers.extend(dimensions.into_iter().filter(|_| usage == Use::Embedded).map(Layer::Array));
            return Ok(Leaf::Primitive(primitive));
        }
        if let Some(inner) = name.strip_prefix("Option<").and_then(|rest| rest.strip_suffix('>')) {
            let start = layers.len();
            let leaf = self.named(inner, usage, span, layers)?;
            return match layers[start..] {
                [Layer::Pointer(_), Layer::Function, ..] => Ok(leaf),
                _ => refuse("has no fixed layout", "use a `Ptr`, which can be null, or add a `bool`"),
            };
        }
        if let Some(primitive) = at_least(name).filter(|_| !blender) {
            return Ok(Leaf::Primitive(primitive));
        }
        match name {
            "uchar" => Ok(Leaf::Primitive(Primitive::U8)),
            "ushort" => Ok(Leaf::Primitive(Primitive::U16)),
            "ulong" => refuse("has 4 bytes on some systems and 8 on others", "use `uint32_t` or `uint64_t`"),
            _ if blender && usage == Use::PointedTo => {
                Ok(Leaf::Opaque { name: name.into(), stored_as: None })
            }
            "bool" if !blender => Ok(Leaf::Bool),
            "char8_t" if !blender => Ok(Leaf::Primitive(Primitive::U8)),
            "char16_t" if !blender => Ok(Leaf::Primitive(Primitive::U16)),
            "uint" | "char32_t" if !blender => Ok(Leaf::Primitive(Primitive::U32)),
            _ if varies(name) => refuse(
                "has a different size from one system to the next",
                "use a fixed width such as `uint32_t` or `int64_t`",
            ),
            "String" | "str" | "CString" | "PathBuf" => refuse(
                "owns memory that a file cannot hold",
                "use `Ptr<str>` for text of any length, or `Text<N>`",
            ),
            "Ptr" | "Text" if usage == Use::Embedded => {
                refuse("needs an argument", "write `Ptr<T>` or `Text<N>`")
            }
            _ if usage == Use::Embedded => Err(self.unknown_type(name, span)),
            _ => Ok(Leaf::Opaque { name: name.into(), stored_as: None }),
        }
    }

    fn unknown_type(&self, name: &str, span: Span) -> Fault {
        let builtin =
            ["float", "double", "short", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "int32_t", "bool"];
        let known =
            self.scope.types.keys().copied().chain(builtin).filter(|known| !self.quiet && *known != name);
        Fault::new(span, format!("unknown type `{name}`")).suggest(
            name,
            known,
            "declare it, or add the header that does to the include list",
        )
    }
}
