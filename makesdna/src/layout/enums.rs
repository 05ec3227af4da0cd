//! The values of enum items, and the integer that an enum is stored as.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::constants::defined_by_itself;
use super::names::{Meaning, defined_twice};
use super::{EnumLayout, Memo, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{self, Environment, NumberType};
use crate::hash::HashMap;
use crate::schema::{EnumStorage, Syntax};
use crate::source::Span;
use crate::target::System;

impl Resolver<'_> {
    /// The type of an enum's items, if it declares one.
    pub(super) fn item_type(&mut self, index: usize) -> NumberType {
        match &self.schema.enums[index].storage {
            EnumStorage::Declared(ty) => self.number_type(ty),
            _ => NumberType::Unknown,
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
                let result =
                    self.follow(used_at, |resolver| value.evaluate_as(resolver.item_type(index), resolver));
                self.items[index][at] = Memo::Unknown;
                match result?.number {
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
        self.faults.extend(entry.faults.iter().filter(|fault| fault.is_warning()).cloned());
        entry.faults.iter().find(|fault| !fault.is_warning()).map_or(Ok(()), |fault| Err(fault.clone()))?;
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
        let least = match entry.storage {
            EnumStorage::AtLeast(size) => size,
            _ if self.platform.short_enums => 1,
            _ => 4,
        };
        let storage = match &entry.storage {
            EnumStorage::Declared(ty) => {
                self.resolve(ty)?.number().filter(|number| !number.is_float()).ok_or_else(|| {
                    let example = if entry.syntax == Syntax::Rust { "u8" } else { "uint8_t" };
                    Fault::new(ty.span, "an enum is stored as an integer of up to 64 bits")
                        .help(format!("use a type such as `{example}`"))
                })?
            }
            _ if self.platform.system == System::Msvc && entry.syntax != Syntax::Rust => Primitive::I32,
            _ => {
                use Primitive::{I8, I16, I32, I64, U8, U16, U32, U64};
                let mut choices =
                    [U8, I8, U16, I16, I32, U32, I64].into_iter().filter(|choice| choice.size() >= least);
                choices.find(|&choice| values.iter().all(|value| fits(choice, value))).unwrap_or(U64)
            }
        };
        let mut seen = HashMap::default();
        for (item, value) in entry.items.iter().zip(&mut values) {
            if !self.settings.rules.is_blender()
                && let Some(first) = seen.insert(&item.name.text, &item.name)
            {
                return Err(defined_twice("the enum item", &item.name, first, self.sources).mistake());
            }
            if entry.syntax != Syntax::Rust {
                if let Number::Int(wrapped) = expr::cast(Number::Int(*value), storage) {
                    *value = wrapped;
                }
            } else if !fits(storage, value) {
                return Err(Fault::new(
                    item.name.span,
                    format!("{value} does not fit in `{}`", storage.rust_name()),
                )
                .help("give the enum a wider `repr`")
                .mistake());
            }
        }
        let exported = (0..values.len()).map(|at| self.names.is_exported(Meaning::Item(index, at))).collect();
        self.enums[index] = Some(EnumLayout { storage, values, exported });
        Ok(storage)
    }
}
