//! The types that need no declaration: those of the standard libraries, of `dna-runtime` and of Blender.

use dna_runtime::internal::SealedKind;
use dna_runtime::sdna::{PointerKind, Primitive};

use super::names::{is_of_a_library, is_of_this_crate};
use super::resolve::{Mention, Use, fixed_width, opaque};
use super::{Leaf, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{Argument, Layer, PathKind, Type, last_part};
use crate::rules::Rules;
use crate::target::{Family, System, SystemNumber};

type Known = Option<Result<Resolved, Fault>>;

/// The types that have the same width on every system, whether or not they promise it.
fn same_everywhere(name: &str) -> Option<Primitive> {
    Some(match name {
        "uchar" | "char8_t" | "c_uchar" => Primitive::U8,
        "ushort" | "char16_t" | "c_ushort" => Primitive::U16,
        "uint" | "char32_t" | "c_uint" => Primitive::U32,
        "uintmax_t" | "c_ulonglong" => Primitive::U64,
        "intmax_t" | "c_longlong" => Primitive::I64,
        "c_char" => Primitive::Char,
        "c_schar" => Primitive::I8,
        "c_short" => Primitive::I16,
        "c_int" => Primitive::I32,
        "c_float" | "_Float32" => Primitive::F32,
        "c_double" | "_Float64" => Primitive::F64,
        _ => return fixed_width(&name.replacen("_least", "", 1)),
    })
}

fn by_target(name: &str) -> Option<SystemNumber> {
    Some(match name {
        "c_long" => SystemNumber::Long,
        "ulong" | "c_ulong" => SystemNumber::UnsignedLong,
        "size_t" | "uintptr_t" | "usize" => SystemNumber::Size,
        "ssize_t" | "ptrdiff_t" | "intptr_t" | "isize" => SystemNumber::SignedSize,
        "wchar_t" => SystemNumber::WideChar,
        "__int128_t" | "i128" => SystemNumber::Sealed(SealedKind::I128),
        "__uint128_t" | "u128" => SystemNumber::Sealed(SealedKind::U128),
        "_Float128" | "__float128" => SystemNumber::Sealed(SealedKind::F128),
        "_Float16" | "__fp16" => SystemNumber::Sealed(SealedKind::F16),
        "__bf16" => SystemNumber::Sealed(SealedKind::Brain16),
        _ => return None,
    })
}

/// Blender's `float3` and `float4x4`.
pub(super) fn vector(name: &str) -> Option<(Primitive, Vec<usize>)> {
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

/// What takes no room.
fn nothing() -> Resolved {
    Resolved::from(Primitive::U8).within(vec![Layer::Array(0)])
}

impl Resolver<'_> {
    /// `full` is a path that no header declares.
    pub(super) fn built_in(&mut self, full: &str, mention: Mention<'_>) -> Known {
        let (name, Mention { usage, span, .. }) = (last_part(full), mention);
        if let Rules::Blender(release) = self.settings.rules
            && mention.path.kind != PathKind::Rust
        {
            if let Some((primitive, dimensions)) =
                vector(full).filter(|_| usage.needs_size() || release.maps_cxx_types)
            {
                let layers = dimensions.into_iter().filter(|_| usage.needs_size()).map(Layer::Array);
                return Some(Ok(Resolved::from(primitive).within(layers.collect())));
            }
            return match full {
                "uchar" => Some(Ok(Primitive::U8.into())),
                "ushort" => Some(Ok(Primitive::U16.into())),
                _ if !usage.needs_size() && full != "ulong" => Some(Ok(opaque(full))),
                _ => Some(self.system_number(by_target(full)?, usage, span)),
            };
        }
        // Many crates pass the C types on, and none means anything else by their names.
        let is_c_type = name.starts_with("c_");
        if name.len() < full.len() && !is_of_a_library(full) && !is_of_this_crate(full) && !is_c_type {
            return None;
        } else if let Some(primitive) =
            same_everywhere(name).or(Primitive::from_rust_name(name).filter(|_| name != full))
        {
            return Some(self.primitive(primitive, usage, span));
        } else if let Some(number) =
            by_target(name).filter(|_| name != full || !matches!(name, "usize" | "isize" | "i128" | "u128"))
        {
            return Some(self.system_number(number, usage, span));
        }
        let is_wide_unix = self.platform.is_unix() && self.platform.long() == Primitive::I64;
        match name {
            "bool" => Some(Ok(Leaf::Bool.into())),
            "__builtin_va_list" | "va_list" => {
                let fault = Fault::new(span, "a `va_list` means something only during a call");
                Some(self.unstorable(
                    fault.help("point to it instead, or choose other structs with `--struct`"),
                    usage,
                ))
            }
            "time_t" | "off_t" if is_wide_unix => Some(self.system_number(SystemNumber::Long, usage, span)),
            "time_t" if self.platform.system == System::Msvc => Some(Ok(Primitive::I64.into())),
            _ if matches!(name, "time_t" | "off_t")
                || name.trim_start_matches('u').starts_with("int_fast") =>
            {
                let fault = Fault::new(span, format!("`{name}` has the size that the C library gives it"));
                let fix = if mention.path.kind == PathKind::Rust {
                    "use `i32` or `i64`"
                } else {
                    "read that with `--system-includes`, or use a fixed width such as `int64_t`"
                };
                Some(self.unstorable(fault.help(fix).shared(), usage))
            }
            _ if mention.path.kind == PathKind::Rust => self.of_rust(name, mention),
            _ => None,
        }
    }

    fn of_rust(&mut self, name: &str, mention: Mention<'_>) -> Known {
        let Mention { arguments, usage, span, .. } = mention;
        let inner = if let Some(Argument::Type(inner)) = arguments.first() { Some(inner) } else { None };
        let (why, fix) = match (name, inner) {
            ("c_void", _) => return Some(Ok(Leaf::Void.into())),
            ("()" | "PhantomData" | "PhantomPinned", _) => {
                return Some(Ok(if usage.needs_size() { nothing() } else { Leaf::Void.into() }));
            }
            ("RawFd", None) => return Some(Ok(Primitive::I32.into())),
            ("__m128" | "__m128d" | "__m128i", None) if self.platform.family == Family::X86 => {
                let lane = [("__m128", Primitive::F32), ("__m128d", Primitive::F64)]
                    .into_iter()
                    .find(|known| known.0 == name);
                let lane = lane.map_or(Primitive::I64, |known| known.1);
                return Some(Ok(Resolved {
                    align: 16,
                    ..Resolved::from(lane).within(vec![Layer::Array(16 / lane.size())])
                }));
            }
            ("Bool", None) => return Some(Ok(Leaf::Bool.into())),
            ("Text", _) if arguments.len() == 1 => {
                let text = |len| Resolved::from(Primitive::Char).within(vec![Layer::Array(len)]);
                return Some(
                    self.argument_value(&arguments[0]).and_then(|length| self.length(&length)).map(text),
                );
            }
            ("Ptr", Some(target)) => return Some(self.pointer(target, Some(PointerKind::One))),
            ("AtomicPtr", Some(target)) => return Some(self.pointer(target, None)),
            ("NonNull", Some(target)) => return Some(self.pointer(target, None).map(Resolved::non_zero)),
            ("NonZero", Some(inner)) => return Some(self.resolve_as(inner, usage).map(Resolved::non_zero)),
            ("ManuallyDrop" | "Wrapping" | "Saturating", Some(inner)) => {
                return Some(self.resolve_as(inner, usage));
            }
            ("MaybeUninit" | "Cell" | "UnsafeCell", Some(inner)) => {
                return Some(
                    self.resolve_as(inner, usage).map(|inner| Resolved { non_zero: false, ..inner }),
                );
            }
            ("Option", Some(inner)) => match self.resolve_as(inner, usage) {
                Ok(inner) if inner.non_zero => return Some(Ok(Resolved { non_zero: false, ..inner })),
                Err(fault) if inner.path().is_some() && usage.needs_size() => return Some(Err(fault)),
                _ => ("has no fixed layout", "use a `Ptr`, which can be null, or add a `bool`".into()),
            },
            ("Ptr" | "Text", None) => ("needs an argument", "write `Ptr<T>` or `Text<N>`".into()),
            ("char", _) => (
                "has bit patterns that are not valid",
                "use `u32` for a code point, or `Text<N>` for text".into(),
            ),
            ("CStr" | "OsStr" | "Path", _) => {
                let fault = Fault::new(
                    span,
                    format!("`{name}` has no fixed size, and a pointer to it holds a length too"),
                );
                return Some(Err(fault.help("use `Ptr<str>` or `Text<N>`")));
            }
            ("String" | "CString" | "OsString" | "PathBuf", _) => (
                "owns memory that a file cannot hold",
                "use `Ptr<str>` for text of any length, or `Text<N>`".into(),
            ),
            ("Vec" | "VecDeque", Some(element)) => (
                "owns memory that a file cannot hold",
                match self.storable_spelling(element) {
                    Some(element) => format!("use `Ptr<[{element}]>`: `Ptr<[T]>` is an array of any length"),
                    None => {
                        "use `Ptr<[T]>`, an array of any length, with an element that can be stored".into()
                    }
                },
            ),
            ("Box" | "Rc" | "Arc" | "Cow", _) => {
                ("holds an address, which a file cannot", "use `Ptr<T>`, `Ptr<[T]>` or `Ptr<str>`".into())
            }
            ("HashMap" | "BTreeMap" | "HashSet" | "BTreeSet", _) => {
                ("owns memory that a file cannot hold", "use `Ptr<[T]>` with a struct for an entry".into())
            }
            _ => return self.special_number(name, mention),
        };
        Some(self.unstorable(Fault::new(span, format!("`{name}` {why}")).help(fix), usage))
    }

    /// `AtomicU32` or `NonZeroU32`.
    fn special_number(&mut self, name: &str, Mention { usage, span, .. }: Mention<'_>) -> Known {
        let plain = name.strip_prefix("Atomic").or(name.strip_prefix("NonZero"))?.to_lowercase();
        let resolved = match Primitive::from_rust_name(&plain) {
            _ if plain == "bool" => Ok(Leaf::Bool.into()),
            Some(primitive) => Ok(primitive.into()),
            None => self.system_number(by_target(&plain)?, usage, span),
        };
        Some(resolved.map(|resolved: Resolved| match resolved.number() {
            _ if name.starts_with('N') => resolved.non_zero(),
            Some(number) if number.size() > self.platform.widest => {
                Resolved { align: number.size() as u32, ..resolved }
            }
            _ => resolved,
        }))
    }

    fn pointer(&mut self, target: &Type, kind: Option<PointerKind>) -> Result<Resolved, Fault> {
        Ok(self
            .resolve_as(target, kind.map_or(Use::Raw, |_| Use::Handle))?
            .within(vec![Layer::Pointer(kind)]))
    }

    /// How to write the element of a `Vec` so that it can be stored.
    fn storable_spelling(&mut self, element: &Type) -> Option<String> {
        match &element.base {
            crate::expr::Base::Named(path) if path.last() == "String" && element.layers.is_empty() => {
                Some("Ptr<str>".into())
            }
            crate::expr::Base::Applied(parts) if parts.0.last() == "Vec" && element.layers.is_empty() => {
                match parts.1.first()? {
                    Argument::Type(inner) => Some(format!("Ptr<[{}]>", self.storable_spelling(inner)?)),
                    Argument::Value(_) => None,
                }
            }
            _ => self.resolve_as(element, Use::Element).ok().map(|resolved| self.rust_spelling(&resolved)),
        }
    }
}
