//! The values of constants, and what expressions ask of the schema.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::names::{Found, Meaning, Wanted, is_of_a_library, is_of_this_crate};
use super::{ConstantValue, Leaf, Memo, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{self, Base, Environment, ExprKind, Measured, NumberType, Path, PathKind, Type, Value};
use crate::scan::READ_IT;
use crate::schema::{ConstantType, Syntax};
use crate::source::Span;

impl Environment for Resolver<'_> {
    fn constant(&mut self, name: &Path, span: Span) -> Result<Number, Fault> {
        self.typed_constant(name, span).map(|value| value.number)
    }

    fn typed_constant(&mut self, name: &Path, span: Span) -> Result<Value, Fault> {
        if let Some(value) = self.bound_value(name) {
            return Ok(value);
        }
        let found = match self.find_values(name, span) {
            Found::Sure(found) => found,
            Found::Outside(full, alike) => {
                let is_foreign = full.matches("::").count() > 1 && !is_of_a_library(&full);
                if let Some(value) = self.standard_value(&full).filter(|_| !is_foreign) {
                    return Ok(value);
                }
                self.misses_crate |=
                    name.kind == PathKind::Rust && (is_of_this_crate(&full) || !full.contains("::"));
                let &first = alike.first().ok_or_else(|| self.unknown_constant(name, span))?;
                self.faults.push(self.matched_by_last_part(&full, first, span));
                alike
            }
        };
        let Some((&first, others)) = found.split_first() else {
            return Err(self.unknown_constant(name, span));
        };
        let value = self.value_of(first, span)?;
        for &other in others {
            if self.value_of(other, span)?.number != value.number {
                let [first, other] =
                    [first, other].map(|value| self.sources.place(self.names.declaration(value).0.span));
                return Err(Fault::new(span, format!("`{}` has more than one value", name.text))
                    .label(format!("defined at {first} and at {other}"))
                    .help("rename one of the two, or name its struct, module or namespace here"));
            }
        }
        Ok(value)
    }

    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault> {
        let resolved = self.for_this_target(|resolver| resolver.resolve(ty))?;
        Ok(self.measure(&resolved, ty.span)?.size)
    }

    fn cast(&mut self, value: Number, ty: &Type) -> Result<Number, Fault> {
        match self.number_type(ty) {
            NumberType::Unknown => self.resolve(ty).map(|_| value),
            to => Ok(to.convert(value).number),
        }
    }

    fn number_type(&mut self, ty: &Type) -> NumberType {
        match &ty.base {
            _ if !ty.layers.is_empty() => return NumberType::Unknown,
            Base::Primitive(primitive) => return NumberType::Of(*primitive),
            // Blender stores it as `int`, but it still computes as what it is.
            Base::Named(name) if name.text == "uint32_t" && self.settings.rules.is_blender() => {
                return NumberType::Of(Primitive::U32);
            }
            _ => {}
        }
        match self.for_this_target(|resolver| resolver.resolve(ty)) {
            Ok(resolved) if resolved == Leaf::Bool.into() => NumberType::Bool,
            resolved => resolved
                .ok()
                .and_then(|resolved| resolved.number())
                .map_or(NumberType::Unknown, NumberType::Of),
        }
    }

    fn size_type(&self) -> Primitive {
        self.platform.size()
    }

    fn measure_of(&mut self, ty: &Type, what: &Measured) -> Result<usize, Fault> {
        let mut resolved = self.for_this_target(|resolver| resolver.resolve(ty))?;
        let (path, mut offset) = match what {
            Measured::Member(path) | Measured::Offset(path) => (path, 0),
            Measured::Alignment => return Ok(self.measure(&resolved, ty.span)?.align),
            Measured::PreferredAlignment => {
                let align = self.measure(&resolved, ty.span)?.align;
                let is_intel = self.platform.family == crate::target::Family::X86 && resolved.align == 0;
                return Ok(resolved.number().filter(|_| is_intel).map_or(align, Primitive::size));
            }
        };
        for name in path {
            let inner = resolved.embedded().filter(|_| resolved.layers.is_empty());
            let layout = inner.map(|index| self.place(index, ty.span)).transpose()?.unwrap_or_default();
            let mut named = layout
                .declared()
                .filter_map(|field| Some((self.schema.member(field.member?).name.text.as_str(), field)));
            let (_, field) = named
                .clone()
                .find(|(known, field)| known == name && field.bits.is_none())
                .ok_or_else(|| {
                    let fault = Fault::new(ty.span, format!("there is no member `{name}` to measure"));
                    fault.suggest(
                        name,
                        named.by_ref().map(|member| member.0),
                        "name a member of a stored struct",
                    )
                })?;
            (resolved, offset) = (field.ty.clone(), offset + field.offset);
        }
        if matches!(what, Measured::Offset(_)) {
            Ok(offset)
        } else {
            Ok(self.measure(&resolved, ty.span)?.size)
        }
    }
}

impl Resolver<'_> {
    pub(super) fn find_values(&self, name: &Path, used_at: Span) -> Found {
        match (name.text.strip_prefix("Self::"), self.open_structs.last()) {
            (Some(rest), Some(&index)) if self.declaration(index).scope == name.scope => {
                let text = format!("{}::{rest}", self.declaration(index).name.text);
                self.names.find(&Path { text, ..*name }, Wanted::Value, used_at)
            }
            _ => self.names.find(name, Wanted::Value, used_at),
        }
    }

    fn standard_value(&self, name: &str) -> Option<Value> {
        match name.rsplit_once("::").map(|(owner, end)| (expr::last_part(owner), end)) {
            Some(("usize", end)) => {
                expr::standard_value(&format!("{}::{end}", self.platform.size().rust_name()))
            }
            Some(("isize", end)) => {
                expr::standard_value(&format!("{}::{end}", self.platform.signed_size().rust_name()))
            }
            _ => expr::standard_value(name),
        }
    }

    fn value_of(&mut self, name: Meaning, used_at: Span) -> Result<Value, Fault> {
        match name {
            Meaning::Constant(index) => {
                self.faults.extend(self.schema.constants[index].doubt.clone());
                self.constant_number(index, used_at)
            }
            Meaning::Item(index, position) => {
                self.faults.extend(
                    self.schema.enums[index].faults.iter().filter(|fault| fault.is_warning()).cloned(),
                );
                let number = Number::Int(self.item_value(index, position, used_at)?);
                Ok(self.follow(used_at, |resolver| Ok(resolver.item_type(index)))?.convert(number))
            }
            _ => Err(Fault::new(used_at, "expected a number").help("write one number or constant here")),
        }
    }

    fn unknown_constant(&self, name: &Path, span: Span) -> Fault {
        let fault = Fault::new(span, format!("unknown constant `{}`", name.text)).shared();
        let help = match (name.kind, self.schema.unread.last()) {
            (PathKind::Rust, _) => "define it in a listed header".into(),
            (_, Some(header)) => {
                return fault.help(format!("{} was not read, and may define it: {READ_IT}", header.text));
            }
            _ => String::from(
                "define it in a listed header, or with `-D`; for a system header, pass `--system-includes`",
            ),
        };
        let owner =
            name.text.rsplit("::").nth(1).and_then(|owner| self.names.all(owner, Wanted::Type).next());
        match owner {
            _ if self.quiet => fault.help(help),
            Some(Meaning::Enum(index)) => fault.suggest(
                name.last(),
                self.schema.enums[index].items.iter().map(|item| &*item.name.text),
                help,
            ),
            _ => fault.suggest(&name.text, self.names.known(Wanted::Value), help),
        }
    }

    fn constant_number(&mut self, index: usize, used_at: Span) -> Result<Value, Fault> {
        let constant = &self.schema.constants[index];
        match self.constants[index] {
            Memo::Known(number) => return Ok(number),
            Memo::Busy => return Err(defined_by_itself(&constant.name.text, used_at)),
            Memo::Unknown => self.constants[index] = Memo::Busy,
        }
        let result = self.follow(used_at, |resolver| {
            let ty = match &constant.ty {
                ConstantType::Stored(ty) => resolver.number_type(ty),
                ConstantType::Length => NumberType::Of(resolver.size_type()),
                ConstantType::Offset => NumberType::Of(resolver.platform.signed_size()),
                ConstantType::Inferred | ConstantType::Macro => NumberType::Unknown,
            };
            let value = constant.value.evaluate_as(ty, resolver)?;
            // C converts an initializer. In Rust one that does not fit is reported with its constant.
            Ok(match ty {
                NumberType::Unknown => value,
                _ if constant.syntax != Syntax::Rust || ty.integer().is_none() => ty.convert(value.number),
                _ => Value { ty, ..value },
            })
        });
        self.constants[index] = result.as_ref().map_or(Memo::Unknown, |&number| Memo::Known(number));
        result
    }

    /// What generated code declares for a constant.
    pub(super) fn constant_value(&mut self, index: usize) -> Result<ConstantValue, Fault> {
        let constant = &self.schema.constants[index];
        if !self.names.is_exported(Meaning::Constant(index)) {
            return Err(Fault::new(constant.name.span, "another constant has this name"));
        }
        let number = self.constant_number(index, constant.name.span);
        match (&constant.ty, &self.dereference(&constant.value).kind) {
            (ConstantType::Stored(ty), _) => {
                let resolved = self.for_this_target(|resolver| resolver.resolve(ty))?;
                let size = self.measure(&resolved, ty.span)?.size;
                if size > u16::MAX.into() {
                    return Err(Fault::new(ty.span, "this constant is over 65535 bytes")
                        .help("move it into your crate"));
                }
                let mut bytes = vec![0; size];
                self.fill(&mut bytes, &resolved, Some(&constant.value))?;
                Ok(ConstantValue::Stored(resolved, bytes))
            }
            (ConstantType::Length, _) => match number?.number {
                Number::Int(len) if u32::try_from(len).is_ok() => Ok(ConstantValue::Length(len as usize)),
                _ => Err(Fault::new(constant.value.span, "this is not a length")
                    .help("use a value from 0 to u32::MAX")),
            },
            (_, ExprKind::Text(bytes)) => Ok(ConstantValue::Text(String::from_utf8_lossy(bytes).into())),
            _ => number.map(ConstantValue::Inferred),
        }
    }
}

pub(super) fn defined_by_itself(name: &str, span: Span) -> Fault {
    Fault::new(span, format!("`{name}` is defined by itself")).help("give it a value of its own").mistake()
}
