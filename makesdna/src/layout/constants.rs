//! The values of constants, and what expressions ask of the schema.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::lookup::ValueName;
use super::scope::TypeName;
use super::{ConstantValue, Leaf, Memo, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{self, Base, Environment, ExprKind, Measured, NumberType, Type, Value};
use crate::schema::ConstantType;
use crate::source::Span;
use crate::target::SystemInteger;

impl Environment for Resolver<'_> {
    fn constant(&mut self, name: &str, span: Span) -> Result<Number, Fault> {
        self.typed_constant(name, span).map(|value| value.number)
    }

    fn typed_constant(&mut self, name: &str, span: Span) -> Result<Value, Fault> {
        let found = self.find_values(name, span);
        let Some((&first, others)) = found.split_first() else {
            return self.standard_value(name).ok_or_else(|| self.unknown_constant(name, span));
        };
        let value = self.value_of(first, span)?;
        for &other in others {
            if self.value_of(other, span)?.number != value.number {
                let [first, other] =
                    [first, other].map(|value| self.sources.place(self.values.name(value).span));
                return Err(Fault::new(span, format!("`{name}` has more than one value"))
                    .label(format!("defined at {first} and at {other}"))
                    .help("rename one of the two, or name its struct or namespace here"));
            }
        }
        Ok(value)
    }

    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault> {
        let resolved = self.resolve(ty)?;
        Ok(self.measure(&resolved, ty.span)?.size)
    }

    fn cast(&mut self, value: Number, ty: &Type) -> Result<Number, Fault> {
        match self.number_type(ty) {
            NumberType::Unknown => self.resolve(ty).map(|_| value),
            to => Ok(to.convert(value).number),
        }
    }

    fn number_type(&mut self, ty: &Type) -> NumberType {
        let system = |integer| NumberType::Of(self.settings.target.integer(integer));
        let name = match &ty.base {
            _ if !ty.layers.is_empty() => return NumberType::Unknown,
            Base::Primitive(primitive) => return NumberType::Of(*primitive),
            Base::Unportable(integer, _) => return system(*integer),
            Base::Named(name) => name.as_str(),
            _ => "",
        };
        match (name, self.scope.types.get(name)) {
            ("size_t" | "uintptr_t", _) => system(SystemInteger::Size),
            ("ssize_t" | "ptrdiff_t" | "intptr_t", _) => system(SystemInteger::SignedSize),
            // Blender stores it as `int`, but it still computes as what it is.
            ("uint32_t", _) => NumberType::Of(Primitive::U32),
            (_, Some(&TypeName::Alias(index))) if super::resolve::stdint(name).is_none() => {
                let aliased = &self.schema.aliases[index].ty;
                self.follow(ty.span, |resolver| Ok(resolver.number_type(aliased)))
                    .unwrap_or(NumberType::Unknown)
            }
            _ => match self.resolve(ty).map(|resolved| (resolved.leaf, resolved.layers.len())) {
                Ok((Leaf::Primitive(primitive) | Leaf::Enum(_, primitive), 0)) => NumberType::Of(primitive),
                Ok((Leaf::Bool, 0)) => NumberType::Bool,
                _ => NumberType::Unknown,
            },
        }
    }

    fn size_type(&self) -> Primitive {
        self.settings.target.integer(SystemInteger::Size)
    }

    fn measure_of(&mut self, ty: &Type, what: &Measured) -> Result<usize, Fault> {
        let mut resolved = self.resolve(ty)?;
        let Measured::Member(path) = what else { return Ok(self.measure(&resolved, ty.span)?.align) };
        for name in path {
            let members = match (&resolved.leaf, &resolved.layers[..]) {
                (&Leaf::Struct(index), []) => &self.schema.structs[index].members[..],
                _ => &[],
            };
            let member = members.iter().find(|member| member.name.text == *name).ok_or_else(|| {
                let names = members.iter().map(|member| member.name.text.as_str());
                Fault::new(ty.span, format!("there is no member `{name}` to measure")).suggest(
                    name,
                    names,
                    "name a member of a stored struct",
                )
            })?;
            resolved = self.follow(ty.span, |resolver| resolver.resolve(&member.ty))?;
        }
        Ok(self.measure(&resolved, ty.span)?.size)
    }
}

impl Resolver<'_> {
    fn enum_named(&self, name: &str) -> Option<usize> {
        match *self.scope.types.get(name)? {
            TypeName::Enum(index) => Some(index),
            _ => None,
        }
    }

    pub(super) fn find_item(&self, index: usize, name: &str) -> Option<ValueName> {
        let position = self.schema.enums[index].items.iter().position(|item| item.name.text == name)?;
        Some(ValueName::Item(index, position))
    }

    pub(super) fn find_values(&self, name: &str, used_at: Span) -> Vec<ValueName> {
        let mut segments = name.rsplit("::");
        match (segments.next(), segments.next().map(|owner| self.enum_named(owner))) {
            (Some(last), Some(Some(index))) => self.find_item(index, last).into_iter().collect(),
            (_, Some(None)) if self.standard_value(name).is_some() => Vec::new(),
            _ => self.values.find(name, used_at),
        }
    }

    fn standard_value(&self, name: &str) -> Option<Value> {
        let system = |integer| self.settings.target.integer(integer).rust_name();
        match name.split_once("::") {
            Some(("usize", end)) => expr::standard_value(&format!("{}::{end}", system(SystemInteger::Size))),
            Some(("isize", end)) => {
                expr::standard_value(&format!("{}::{end}", system(SystemInteger::SignedSize)))
            }
            _ => expr::standard_value(name),
        }
    }

    fn value_of(&mut self, name: ValueName, used_at: Span) -> Result<Value, Fault> {
        match name {
            ValueName::Constant(index) => self.constant_number(index, used_at),
            ValueName::Item(index, position) => {
                let number = Number::Int(self.item_value(index, position, used_at)?);
                Ok(self.follow(used_at, |resolver| Ok(resolver.item_type(index)))?.convert(number))
            }
        }
    }

    fn unknown_constant(&self, name: &str, span: Span) -> Fault {
        let fault = Fault::new(span, format!("unknown constant `{name}`"));
        let help = "define it in a listed header, or with `-D`";
        match name.split_once("::").and_then(|(owner, last)| Some((self.enum_named(owner)?, last))) {
            _ if self.quiet => fault.help(help),
            Some((index, last)) => {
                fault.suggest(last, self.schema.enums[index].items.iter().map(|item| &*item.name.text), help)
            }
            None => fault.suggest(name, self.values.named.keys().copied(), help),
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
                ConstantType::Offset => {
                    NumberType::Of(resolver.settings.target.integer(SystemInteger::SignedSize))
                }
                ConstantType::Inferred | ConstantType::Macro => NumberType::Unknown,
            };
            let value = constant.value.evaluate_as(ty, resolver)?;
            // C converts an initializer. In Rust one that does not fit is reported with its constant.
            Ok(match ty {
                NumberType::Unknown => value,
                _ if constant.weak || ty.integer().is_none() => ty.convert(value.number),
                _ => Value { ty, ..value },
            })
        });
        self.constants[index] = result.as_ref().map_or(Memo::Unknown, |&number| Memo::Known(number));
        result
    }

    /// What generated code declares for a constant.
    pub(super) fn constant_value(&mut self, index: usize) -> Result<ConstantValue, Fault> {
        let constant = &self.schema.constants[index];
        if constant.weak && !self.values.is_exported(ValueName::Constant(index)) {
            return Err(Fault::new(constant.name.span, "another constant has this name"));
        }
        let number = self.constant_number(index, constant.name.span).map(|value| value.number);
        match (&constant.ty, &self.dereference(&constant.value).kind) {
            (ConstantType::Stored(ty), _) => {
                let resolved = self.resolve(ty)?;
                let size = self.measure(&resolved, ty.span)?.size;
                if size > u16::MAX.into() {
                    return Err(Fault::new(ty.span, "this constant is over 65535 bytes")
                        .help("move it into your crate"));
                }
                let mut bytes = vec![0; size];
                self.fill(&mut bytes, &resolved, Some(&constant.value))?;
                Ok(ConstantValue::Stored(resolved, bytes))
            }
            (ConstantType::Length, _) => match number? {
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
    Fault::new(span, format!("`{name}` is defined by itself")).help("give it a value of its own")
}
