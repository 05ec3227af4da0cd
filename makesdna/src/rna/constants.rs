//! The headers' constants, for ranges, bits and items.

use dna_runtime::internal::Number;

use super::Checker;
use crate::diagnostic::Fault;
use crate::expr::{self, Base, Environment, Type};
use crate::layout::{ConstantValue, Leaf, Resolved};
use crate::scan::rust::File;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn number(&mut self, file: File, value: &syn::Expr) -> Result<Number, Fault> {
        file.expression(value).evaluate(self)
    }

    pub(super) fn integer(&mut self, file: File, value: &syn::Expr) -> Result<i128, Fault> {
        match self.number(file, value)? {
            Number::Int(value) => Ok(value),
            Number::Float(_) => Err(file.fault(value, "expected an integer").help("remove the fraction")),
        }
    }

    /// The enum item with this name, as the enum's position and the item's.
    pub(super) fn find_item(&self, name: &str) -> Option<(usize, usize)> {
        let (owner, item) = name.split_once("::").map_or((None, name), |(owner, item)| (Some(owner), item));
        let enums = self.schema.enums.iter().enumerate();
        let mut visible =
            enums.filter(|(_, entry)| owner.map_or(!entry.scoped, |owner| entry.name.text == owner));
        visible.find_map(|(index, entry)| {
            Some((index, entry.items.iter().position(|known| known.name.text == item)?))
        })
    }
}

impl Environment for Checker<'_> {
    fn constant(&mut self, path: &expr::Path, span: Span) -> Result<Number, Fault> {
        // Definitions see the generated code, which has no modules.
        let name = path.text.rmatch_indices("::").nth(1).map_or(&*path.text, |(at, _)| &path.text[at + 2..]);
        let constants = self.schema.constants.iter().zip(&self.layout.constants);
        let declared = constants.filter(|(constant, _)| constant.name.text == name).find_map(|(_, value)| {
            match value.as_ref()? {
                ConstantValue::Inferred(value) => Some(value.number),
                ConstantValue::Length(len) => Some(Number::Int(*len as i128)),
                ConstantValue::Stored(
                    Resolved { leaf: Leaf::Primitive(ty) | Leaf::Enum(_, ty), layers, .. },
                    bytes,
                ) if layers.is_empty() => Some(ty.read(bytes, self.endian)),
                _ => None,
            }
        });
        let item = || {
            self.find_item(name).and_then(|(index, at)| {
                Some(Number::Int(*self.layout.enums[index].as_ref()?.values.get(at)?))
            })
        };
        declared.or_else(item).or_else(|| expr::standard_constant(name)).ok_or_else(|| {
            let items = self.schema.enums.iter().flat_map(|entry| &entry.items).map(|item| &item.name);
            let known = self
                .schema
                .constants
                .iter()
                .map(|constant| &constant.name)
                .chain(items)
                .map(|name| name.text.as_str());
            Fault::new(span, format!("unknown constant `{name}`")).suggest(
                name,
                known,
                "define it in a DNA header",
            )
        })
    }

    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault> {
        Err(Fault::new(ty.span, "a size cannot be taken here")
            .help("define it as a constant in a DNA header"))
    }

    fn cast(&mut self, value: Number, ty: &Type) -> Result<Number, Fault> {
        Ok(if let Base::Primitive(to) = ty.base { expr::cast(value, to) } else { value })
    }
}
