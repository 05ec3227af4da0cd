//! The values of enum items, and the integer that an enum is stored as.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::constants::defined_by_itself;
use super::lookup::ValueName;
use super::scope::defined_twice;
use super::{EnumLayout, Leaf, Memo, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{self, Environment, NumberType};
use crate::hash::HashMap;
use crate::schema::EnumStorage;
use crate::source::Span;

impl Resolver<'_> {
    /// The type of an enum's items, if it declares one.
    pub(super) fn item_type(&mut self, index: usize) -> NumberType {
        match &self.schema.enums[index].storage {
            EnumStorage::Declared(ty) => self.number_type(ty),
            EnumStorage::AtLeast(_) => NumberType::Unknown,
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
        let mut seen = HashMap::default();
        for (item, value) in entry.items.iter().zip(&mut values) {
            if !self.settings.rules.is_blender()
                && let Some(first) = seen.insert(&item.name.text, &item.name)
            {
                return Err(defined_twice("the enum item", &item.name, first, self.sources));
            }
            if entry.weak {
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
        let exported =
            (0..values.len()).map(|at| self.values.is_exported(ValueName::Item(index, at))).collect();
        self.enums[index] = Some(EnumLayout { storage, values, exported });
        Ok(storage)
    }
}
