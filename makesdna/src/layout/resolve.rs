//! From the names in a type to what they stand for.

use dna_runtime::internal::{Number, SealedKind};
use dna_runtime::sdna::{PointerKind, Primitive};

use super::names::{Found, Meaning, Wanted, defined_twice, is_of_this_crate};
use super::resolved::Opaque;
use super::{Leaf, Portability, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{
    Adjustment, Argument, Base, Environment, Expr, Layer, NumberType, Path, PathKind, Type, last_part,
};
use crate::rules::Rules;
use crate::scan::READ_IT;
use crate::scan::rust::CFG_IS_OFF;
use crate::schema::{EnumStorage, Reason};
use crate::source::Span;
use crate::target::{Family, Representation, SystemNumber};

/// The decoder takes no more dimensions than this, and no header needs more stars.
const MAX_LAYERS: usize = 15;

/// How a type is held, which decides how much must be known of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Embedded,
    /// In `Ptr<[T]>`.
    Element,
    /// In `Ptr<T>`.
    Handle,
    Raw,
}

impl Use {
    pub fn needs_size(self) -> bool {
        matches!(self, Self::Embedded | Self::Element)
    }
}

/// One use of a name as a type.
#[derive(Clone, Copy)]
pub(super) struct Mention<'t> {
    pub path: &'t Path,
    pub arguments: &'t [Argument],
    pub usage: Use,
    pub span: Span,
}

pub(super) fn opaque(name: &str) -> Resolved {
    Leaf::Opaque(Box::new(Opaque { name: name.into(), stored_as: None })).into()
}

impl Resolver<'_> {
    /// Runs `work` where a width that the target decides is no fault, as in a cast.
    pub(super) fn for_this_target<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.settings.portability, Portability::ThisTarget);
        let result = work(self);
        self.settings.portability = outer;
        result
    }

    pub(super) fn resolve(&mut self, ty: &Type) -> Result<Resolved, Fault> {
        self.resolve_as(ty, Use::Embedded)
    }

    pub(super) fn resolve_as(&mut self, ty: &Type, mut usage: Use) -> Result<Resolved, Fault> {
        if ty.layers.is_empty() {
            return self.base(ty, usage);
        }
        let mut layers = Vec::with_capacity(ty.layers.len());
        for layer in &ty.layers {
            let (layer, inner_usage) = match layer {
                // SDNA drops a length behind a raw pointer, so one that is unknown does no harm.
                Layer::Array(length) if usage == Use::Raw => {
                    (Layer::Array(self.length(length).unwrap_or(1)), usage)
                }
                Layer::Array(length) => (Layer::Array(self.length(length)?), usage),
                Layer::Pointer(kind @ Some(PointerKind::Array)) => (Layer::Pointer(*kind), Use::Element),
                Layer::Pointer(kind) => (Layer::Pointer(*kind), kind.map_or(Use::Raw, |_| Use::Handle)),
                Layer::Function => (Layer::Function, Use::Raw),
            };
            layers.push(layer);
            usage = inner_usage;
        }
        let inner = match self.base(ty, usage) {
            // What a function returns is never stored, so it need not be storable.
            Err(_) if layers.contains(&Layer::Function) => Leaf::Void.into(),
            inner => inner?,
        };
        let resolved = inner.within(layers);
        if resolved.layers.len() > MAX_LAYERS + usize::from(!matches!(resolved.leaf, Leaf::Sealed { .. })) {
            let fault = Fault::new(ty.span, "this type has over 16 dimensions and pointers");
            return Err(fault.help("put the inner ones in a struct"));
        }
        Ok(resolved)
    }

    fn base(&mut self, ty: &Type, usage: Use) -> Result<Resolved, Fault> {
        let mention = |path, arguments| Mention { path, arguments, usage, span: ty.span };
        match &ty.base {
            Base::Primitive(primitive) => self.primitive(*primitive, usage, ty.span),
            Base::System(number) => self.system_number(*number, usage, ty.span),
            Base::Bool => Ok(Leaf::Bool.into()),
            Base::Void => Ok(Leaf::Void.into()),
            Base::Struct(index) => Ok(Leaf::Struct(*index).into()),
            Base::Enum(index) => self.enumeration(*index, usage, ty.span),
            Base::Named(path) => self.named(mention(path, &[])),
            Base::Applied(parts) => self.named(mention(&parts.0, &parts.1)),
            Base::Adjusted(parts) => {
                let inner = self.resolve_as(&parts.0, usage)?;
                self.adjust(inner, &parts.1, ty.span).or_else(|fault| self.unstorable(fault, usage))
            }
            Base::Unstorable(fault) => self.unstorable(fault.clone(), usage),
            Base::Unsized(fault) => Err(fault.clone()),
        }
    }

    /// A raw pointer has the same size whatever it points to.
    pub(super) fn unstorable(&self, fault: Fault, usage: Use) -> Result<Resolved, Fault> {
        if usage == Use::Raw && !self.settings.rules.is_blender() {
            Ok(Leaf::Void.into())
        } else {
            Err(fault)
        }
    }

    pub(super) fn length(&mut self, length: &Expr) -> Result<usize, Fault> {
        let least = i128::from(self.settings.rules.is_blender());
        match length.evaluate_as(NumberType::Of(self.size_type()), self)?.number {
            Number::Int(len) if len >= least => Ok(usize::try_from(len).unwrap_or(usize::MAX)),
            Number::Int(len) => Err(Fault::new(length.span, format!("an array cannot have {len} elements"))
                .help("give it a length of at least 1, or use a pointer")),
            Number::Float(_) => {
                Err(Fault::new(length.span, "a length must be an integer").help("remove the fraction"))
            }
        }
    }

    /// The largest of these alignments, or 0.
    pub(super) fn alignment(&mut self, wanted: &[Expr]) -> Result<usize, Fault> {
        wanted.iter().try_fold(0, |most, align| match align.evaluate(self)? {
            _ if self.settings.rules.is_blender() => Err(not_for_blender("an alignment", align.span)),
            Number::Int(bytes @ 0..=0x8000) if bytes.count_ones() < 2 => Ok(most.max(bytes as usize)),
            _ => Err(Fault::new(align.span, "this is no alignment that SDNA can hold")
                .help("use a power of two up to 32768")),
        })
    }

    pub(super) fn primitive(&self, primitive: Primitive, usage: Use, span: Span) -> Result<Resolved, Fault> {
        let Rules::Blender(release) = self.settings.rules else { return Ok(primitive.into()) };
        match primitive {
            Primitive::U32 => Ok(Primitive::I32.into()),
            _ if self.settings.rules.has_type(primitive.name()) => Ok(primitive.into()),
            _ if !usage.needs_size() => Ok(opaque(primitive.name())),
            _ => Err(Fault::new(
                span,
                format!("Blender {} cannot store `{}`", release.version, primitive.name()),
            )
            .help("use `char`, `short` or `int`")),
        }
    }

    pub(super) fn system_number(
        &self,
        number: SystemNumber,
        usage: Use,
        span: Span,
    ) -> Result<Resolved, Fault> {
        let refuse = |why: &str| {
            let (written, in_rust) = (self.sources.text(span), self.schema.is_rust(span));
            let fix = match (number, in_rust) {
                (SystemNumber::LongDouble | SystemNumber::Sealed(SealedKind::F128), _) => "use `double`",
                (SystemNumber::Sealed(SealedKind::F16 | SealedKind::Brain16), _) => "use `float`",
                (SystemNumber::Sealed(_), true) => "use `[u64; 2]`",
                (SystemNumber::Sealed(_), false) => "use an array of two `uint64_t`",
                (SystemNumber::Long | SystemNumber::SignedSize, true) => "use `i32` or `i64`",
                (SystemNumber::Long | SystemNumber::SignedSize, false) => "use `int32_t` or `int64_t`",
                (_, true) => "use `u32` or `u64`",
                (_, false) => "use `uint32_t` or `uint64_t`",
            };
            Fault::new(span, format!("`{written}` {why}")).help(fix)
        };
        match self.platform.number(number) {
            _ if self.settings.portability == Portability::Every => {
                Err(refuse("differs from one system to the next"))
            }
            Some(Representation::Primitive(primitive)) => Ok(primitive.into()),
            _ if usage == Use::Raw => Ok(Leaf::Void.into()),
            Some(Representation::Sealed { .. }) if usage != Use::Embedded => {
                Err(refuse("can be stored only as a member"))
            }
            Some(Representation::Sealed { kind, size, align }) => {
                Ok(Leaf::Sealed { kind, size, align }.into())
            }
            None => Err(refuse("has no known layout on this target")),
        }
    }

    fn adjust(
        &mut self,
        mut inner: Resolved,
        adjustment: &Adjustment,
        span: Span,
    ) -> Result<Resolved, Fault> {
        let refuse =
            |what: &str, fix: &str| Err(Fault::new(span, format!("{what} cannot be stored")).help(fix));
        let number = inner.number();
        match adjustment {
            _ if self.settings.rules.is_blender() => return Err(not_for_blender("this type", span)),
            Adjustment::Aligned(align) => inner.align = self.alignment(std::slice::from_ref(align))? as u32,
            Adjustment::Wrapped if inner.layers.first() == Some(&Layer::Array(0)) => {
                return refuse("a `std::array` without elements", "give it a length");
            }
            Adjustment::Wrapped => {}
            Adjustment::Mode(bytes) => {
                use Primitive::{I8, I16, I32, I64, U8, U16, U32, U64};
                let Some(integer) = number.filter(|number| !number.is_float()) else {
                    return refuse("`mode` on this type", "remove it");
                };
                let is_signed =
                    integer.is_signed() || (integer == Primitive::Char && self.platform.has_signed_char());
                let (choices, widest) = if is_signed {
                    ([I8, I16, I32, I64], SealedKind::I128)
                } else {
                    ([U8, U16, U32, U64], SealedKind::U128)
                };
                return match choices.into_iter().find(|choice| choice.size() == *bytes) {
                    Some(chosen) => Ok(chosen.into()),
                    None => self.system_number(SystemNumber::Sealed(widest), Use::Embedded, span),
                };
            }
            Adjustment::Vector(bytes) => {
                let bytes = self.length(bytes)?;
                // Beyond these, its alignment depends on the compiler's flags.
                let is_known = self.platform.family == Family::Wasm
                    || (matches!(self.platform.family, Family::X86 | Family::Arm) && self.platform.is_64_bit);
                let Some(element) = number
                    .filter(|n| is_known && bytes.is_power_of_two() && (n.size()..=16).contains(&bytes))
                else {
                    return refuse("this vector", "use an array with `aligned`");
                };
                inner = inner.within(vec![Layer::Array(bytes / element.size())]);
                inner.align = bytes as u32;
            }
            Adjustment::Atomic => match (number, inner.layers.first(), &inner.leaf) {
                (Some(number), ..) if number.size() <= self.platform.widest => {}
                (_, Some(Layer::Pointer(_)), _) | (_, None, Leaf::Bool) => {}
                _ => {
                    return refuse(
                        "this `_Atomic` type",
                        "its size and alignment are the compiler's choice: use the plain type",
                    );
                }
            },
            Adjustment::Complex => inner = inner.within(vec![Layer::Array(2)]),
        }
        Ok(inner)
    }

    fn enumeration(&mut self, index: usize, usage: Use, span: Span) -> Result<Resolved, Fault> {
        let entry = &self.schema.enums[index];
        let name = &entry.name.text;
        let is_number = match self.settings.rules {
            Rules::Native => true,
            Rules::Blender(release) => {
                matches!(entry.storage, EnumStorage::Declared(_))
                    && (usage.needs_size() || release.maps_cxx_types)
            }
        };
        match is_number.then(|| self.follow(span, |resolver| resolver.enum_storage(index))) {
            Some(Ok(storage)) if name.is_empty() => Ok(storage.into()),
            Some(Ok(storage)) => Ok(Leaf::Enum(index, storage).into()),
            _ if !usage.needs_size() => Ok(opaque(name)),
            Some(Err(fault)) => Err(fault),
            None => {
                Err(Fault::new(span, format!("Blender's rules cannot tell the size of the enum `{name}`"))
                    .help(format!("declare it as `enum {name} : int`, or make the member an `int`")))
            }
        }
    }

    fn named(&mut self, mention: Mention<'_>) -> Result<Resolved, Fault> {
        let Mention { path, arguments, usage, span } = mention;
        if let Some(bound) = self.bound_type(mention) {
            return bound;
        } else if let (Rules::Blender(release), Some(primitive)) =
            (self.settings.rules, fixed_width(&path.text))
        {
            let is_mapped = usage.needs_size() || release.maps_stdint || primitive.name() == path.text;
            return if is_mapped { self.primitive(primitive, usage, span) } else { Ok(opaque(&path.text)) };
        }
        if let Some(sole) = self.names.sole_type(&path.text) {
            return self.meaning(sole, mention);
        }
        let takes_arguments = |resolver: &Self, found: &[Meaning]| {
            arguments.is_empty() || found.iter().all(|&meaning| resolver.may_be_generic(meaning))
        };
        let (full, alike) = match self.names.find(path, Wanted::Type, span) {
            Found::Sure(found) if takes_arguments(self, &found) => return self.declared(&found, mention),
            Found::Sure(_) => (path.text.clone(), Vec::new()),
            Found::Outside(full, alike) => (full, alike),
        };
        let is_ours = is_of_this_crate(&full) || (path.kind == PathKind::Rust && !full.contains("::"));
        if let Some(built_in) = self.built_in(&full, mention) {
            // A crate can have its own `c_long`, or its own `Text`.
            self.misses_crate |= is_of_this_crate(&full) && usage.needs_size();
            return built_in;
        }
        self.misses_crate |= is_ours && usage.needs_size();
        let name = if self.settings.rules.is_blender() { &full } else { last_part(&full) };
        if !alike.is_empty() && takes_arguments(self, &alike) && (usage.needs_size() || alike.len() == 1) {
            let guess = usage.needs_size().then(|| self.matched_by_last_part(&full, alike[0], span));
            self.faults.extend(guess);
            return self.declared(&alike, mention);
        } else if usage.needs_size() {
            return Err(self.unknown_type(&full, mention));
        }
        let is_taken = self.names.all(name, Wanted::Type).next().is_some();
        Ok(opaque(&if is_taken {
            full.replace("::", "_") + if full == name { "_" } else { "" }
        } else {
            name.into()
        }))
    }

    pub(super) fn matched_by_last_part(&self, full: &str, meaning: Meaning, span: Span) -> Fault {
        let name = self.names.declaration(meaning).0;
        Fault::new(span, format!("`{full}` is taken for another `{}`, by that name alone", name.text))
            .label(format!("that one is at {}", self.sources.place(name.span)))
            .help("if they are the same, refer to it by its own path; else list the header that declares this one")
            .guess()
    }

    fn declared(&mut self, found: &[Meaning], mention: Mention<'_>) -> Result<Resolved, Fault> {
        let Some((&first, others)) = found.split_first() else {
            return Err(self.unknown_type(&mention.path.text, mention));
        };
        let resolved = self.meaning(first, mention)?;
        // C lets a typedef be repeated, and C++ lets an enum be declared before it is defined.
        for &other in others.iter().filter(|&&other| !matches!(other, Meaning::Opaque(_))) {
            let is_repeated = matches!(other, Meaning::Enum(index) if self.settings.rules.is_blender() || self.schema.enums[index].items.is_empty());
            if !is_repeated && self.meaning(other, mention)? != resolved {
                let what = if matches!(other, Meaning::Struct(_)) { "struct" } else { "the type" };
                let [first, other] = [first, other].map(|meaning| self.names.declaration(meaning).0);
                return Err(defined_twice(what, other, first, self.sources));
            }
        }
        Ok(resolved)
    }

    pub(super) fn meaning(&mut self, meaning: Meaning, mention: Mention<'_>) -> Result<Resolved, Fault> {
        let (Mention { usage, span, .. }, schema) = (mention, self.schema);
        match meaning {
            Meaning::Struct(index) if schema.structs[index].parameters.is_empty() => {
                Ok(Leaf::Struct(index).into())
            }
            Meaning::Struct(index) => self.instance(index, mention),
            Meaning::Enum(index) => self.enumeration(index, usage, span),
            Meaning::Alias(index) => self.alias(index, mention),
            Meaning::Opaque(index) => {
                let entry = &schema.opaque[index];
                let (name, (cause, fix)) = (&entry.name.text, entry.reason.explain());
                let is_wanted_so = matches!(entry.reason, Reason::MarkedInC | Reason::MarkedInRust);
                if usage == Use::Embedded
                    || (usage == Use::Element && !is_wanted_so)
                    || entry.reason == Reason::Unsized
                {
                    let fault = Fault::new(span, format!("`{name}` cannot be stored: {cause}"));
                    return Err(fault
                        .label(format!("declared at {}", self.sources.place(entry.name.span)))
                        .help(fix)
                        .shared());
                }
                let is_taken =
                    self.names.all(name, Wanted::Type).any(|other| matches!(other, Meaning::Struct(_)));
                let name = if is_taken { schema.qualified(entry.scope, name) + "_" } else { name.clone() };
                Ok(Leaf::Opaque(Box::new(Opaque { name, stored_as: entry.stored_as.clone() })).into())
            }
            _ => Err(self.unknown_type(&mention.path.text, mention)),
        }
    }

    fn unknown_type(&self, name: &str, Mention { path, span, .. }: Mention<'_>) -> Fault {
        let is_switched_off =
            |&(place, why): &(Span, &str)| why == CFG_IS_OFF && self.sources.text(place) == name;
        let (builtin, fix) = match (path.kind, self.schema.unread.last()) {
            (PathKind::Rust, _) if !self.quiet && self.schema.passed_over.iter().any(is_switched_off) => {
                ("", "it is declared under a `cfg` that does not hold: see `--cfg` and `--features`".into())
            }
            (PathKind::Rust, _) if name.contains("::") && !is_of_this_crate(name) => (
                "",
                "it is declared in no header: declare a struct with the same layout, and use that here"
                    .into(),
            ),
            (PathKind::Rust, _) => (
                "f32 f64 u16 i16 u32 i32 u64 i64 bool usize",
                "declare it, or add the header that does to the include list".into(),
            ),
            (_, Some(header)) => ("", format!("{} was not read, and may declare it: {READ_IT}", header.text)),
            (_, None) => (
                "float double short uint8_t uint16_t uint32_t uint64_t int32_t bool",
                "declare it, or list the header that does; for a system header, pass `--system-includes`"
                    .into(),
            ),
        };
        let may_be_a_typo = !self.quiet && !builtin.is_empty();
        let known = self
            .names
            .known(Wanted::Type)
            .chain(builtin.split(' '))
            .filter(|known| may_be_a_typo && *known != name);
        let known = known.take(if may_be_a_typo { usize::MAX } else { 0 });
        Fault::new(span, format!("unknown type `{name}`")).suggest(name, known, fix).shared()
    }
}

pub(super) fn not_for_blender(what: &str, span: Span) -> Fault {
    Fault::new(span, format!("Blender's generator cannot store {what}"))
        .help("use plain numbers, arrays, pointers and structs")
}

pub(super) fn fixed_width(name: &str) -> Option<Primitive> {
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
