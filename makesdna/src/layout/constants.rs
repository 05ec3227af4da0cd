//! The values of constants and enum items.

use std::collections::HashMap;

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::scope::{TypeName, ValueName, defined_twice};
use super::{ConstantValue, EnumLayout, Leaf, Memo, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{self, Environment, ExprKind};
use crate::schema::{Base, ConstantType, EnumStorage, Type};
use crate::source::Span;

impl Environment for Resolver<'_> {
    fn constant(&mut self, name: &str, span: Span) -> Result<Number, Fault> {
        match self.find_value(name) {
            Some(ValueName::Constant(index)) => self.constant_number(index, span),
            Some(ValueName::Item(index, position)) => self.item_value(index, position, span).map(Number::Int),
            None => expr::standard_constant(name).ok_or_else(|| self.unknown_constant(name, span)),
        }
    }

    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault> {
        let resolved = self.resolve(ty)?;
        Ok(self.measure(&resolved, ty.span)?.size)
    }

    fn cast(&mut self, value: Number, ty: &Type) -> Result<Number, Fault> {
        match (self.resolve(ty), &ty.base) {
            (Ok(to), _) if !to.layers.is_empty() => Ok(value),
            (Ok(to), _) => Ok(match to.leaf {
                Leaf::Primitive(primitive) | Leaf::Enum(_, primitive) => expr::cast(value, primitive),
                Leaf::Bool => Number::Int(expr::is_true(value).into()),
                _ => value,
            }),
            // `usize` and `size_t` cannot be stored, but are fine in a length.
            (Err(_), Base::Unstorable(_)) => Ok(expr::cast(value, Primitive::I64)),
            (Err(_), Base::Named(name)) if name.ends_with("_t") => Ok(expr::cast(value, Primitive::I64)),
            (Err(fault), _) => Err(fault),
        }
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

    pub(super) fn find_value(&self, name: &str) -> Option<ValueName> {
        let Some((owner, last)) = name.split_once("::") else { return self.scope.values.get(name).copied() };
        match self.enum_named(owner) {
            Some(index) => self.find_item(index, last),
            None if expr::standard_constant(name).is_some() => None,
            None => self.scope.values.get(last).copied(),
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
            None => fault.suggest(name, self.scope.values.keys().copied(), help),
        }
    }

    fn constant_number(&mut self, index: usize, used_at: Span) -> Result<Number, Fault> {
        let constant = &self.schema.constants[index];
        match self.constants[index] {
            Memo::Known(number) => return Ok(number),
            Memo::Busy => return Err(defined_by_itself(&constant.name.text, used_at)),
            Memo::Unknown => self.constants[index] = Memo::Busy,
        }
        let result =
            self.follow(used_at, |resolver| match (constant.value.evaluate(resolver)?, &constant.ty) {
                (number, ConstantType::Stored(ty)) if constant.weak || constant.value.wraps() => {
                    resolver.cast(number, ty)
                }
                (number, _) => Ok(number),
            });
        self.constants[index] = result.as_ref().map_or(Memo::Unknown, |&number| Memo::Known(number));
        result
    }

    /// What generated code declares for a constant.
    pub(super) fn constant_value(&mut self, index: usize) -> Result<ConstantValue, Fault> {
        let constant = &self.schema.constants[index];
        if self.scope.values.get(&*constant.name.text) != Some(&ValueName::Constant(index)) && constant.weak {
            return Err(Fault::new(constant.name.span, "another constant has this name"));
        }
        let number = self.constant_number(index, constant.name.span);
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
            (ConstantType::Inferred, ExprKind::Text(bytes)) => {
                Ok(ConstantValue::Text(String::from_utf8_lossy(bytes).into()))
            }
            (ConstantType::Inferred, _) => number.map(ConstantValue::Inferred),
        }
    }

    pub(super) fn item_value(&mut self, index: usize, position: usize, used_at: Span) -> Result<i128, Fault> {
        let items = &self.schema.enums[index].items;
        let is_anchor =
            |at: usize| items[at].value.is_some() || matches!(self.items[index][at], Memo::Known(_));
        let anchor = (0..=position).rfind(|&at| is_anchor(at));
        let base = match anchor.map(|at| (at, &self.items[index][at], &items[at].value)) {
            Some((_, &Memo::Known(value), _)) => value,
            Some((at, Memo::Busy, _)) => return Err(defined_by_itself(&items[at].name.text, used_at)),
            Some((at, Memo::Unknown, Some(value))) => {
                self.items[index][at] = Memo::Busy;
                let result = self.follow(used_at, |resolver| value.evaluate(resolver));
                self.items[index][at] = Memo::Unknown;
                match result? {
                    Number::Int(value) => value,
                    Number::Float(_) => {
                        return Err(Fault::new(value.span, "an enum value must be an integer")
                            .help("remove the fraction"));
                    }
                }
            }
            _ => 0,
        };
        let value = base.saturating_add((position - anchor.unwrap_or(0)) as i128);
        self.items[index][position] = Memo::Known(value);
        Ok(value)
    }

    pub(super) fn enum_storage(&mut self, index: usize) -> Result<Primitive, Fault> {
        if let Some(layout) = &self.enums[index] {
            return Ok(layout.storage);
        }
        let entry = &self.schema.enums[index];
        let values =
            entry.items.iter().enumerate().map(|(at, item)| self.item_value(index, at, item.name.span));
        // Blender reads no items, so under its rules an enum whose items are unknown still has a size.
        let mut values = match values.collect::<Result<Vec<_>, _>>() {
            Err(_) if self.settings.rules.is_blender() => Vec::new(),
            values => values?,
        };
        let fits = |storage: Primitive, value: &i128| {
            let (min, max) = storage.integer_range();
            (min..=max).contains(value)
        };
        let storage = match &entry.storage {
            EnumStorage::Declared(ty) => match self.resolve(ty)? {
                super::Resolved { leaf: Leaf::Primitive(p), layers }
                    if layers.is_empty() && !p.is_float() =>
                {
                    p
                }
                _ => {
                    return Err(Fault::new(ty.span, "an enum is stored as an integer")
                        .help("use a type such as `uint8_t`"));
                }
            },
            EnumStorage::AtLeast(size) => {
                use Primitive::{I8, I16, I32, I64, U8, U16, U32, U64};
                let mut choices =
                    [U8, I8, U16, I16, I32, U32, I64].into_iter().filter(|choice| choice.size() >= *size);
                choices.find(|&choice| values.iter().all(|value| fits(choice, value))).unwrap_or(U64)
            }
        };
        let mut seen = HashMap::new();
        for (item, value) in entry.items.iter().zip(&mut values) {
            if !self.settings.rules.is_blender()
                && let Some(first) = seen.insert(&item.name.text, &item.name)
            {
                return Err(defined_twice("the enum item", &item.name, first, self.sources));
            }
            if entry.weak || item.value.as_ref().is_some_and(expr::Expr::wraps) {
                if let Number::Int(wrapped) = expr::cast(Number::Int(*value), storage) {
                    *value = wrapped;
                }
            } else if !fits(storage, value) {
                return Err(Fault::new(
                    item.name.span,
                    format!("{value} does not fit in `{}`", storage.rust_name()),
                )
                .help("give the enum a wider `repr`"));
            }
        }
        self.enums[index] = Some(EnumLayout { storage, values });
        Ok(storage)
    }
}

fn defined_by_itself(name: &str, span: Span) -> Fault {
    Fault::new(span, format!("`{name}` is defined by itself")).help("give it a value of its own")
}
