//! Ranges, steps, subtypes, bits and items, checked against the storage.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;
use quote::ToTokens;

use super::Checker;
use super::model::{Item, Kind, Property};
use super::options::{Argument, Options};
use crate::diagnostic::Fault;
use crate::expr::cast;
use crate::layout::defined_twice;
use crate::source::Span;

/// Each subtype, the kind that it is for, and the unit that it implies.
const SUBTYPES: [(&str, Kind, Option<&str>); 5] = [
    ("color", Kind::Float, None),
    ("factor", Kind::Float, None),
    ("distance", Kind::Float, Some("m")),
    ("angle", Kind::Float, Some("rad")),
    ("path", Kind::String, None),
];

pub(super) fn is_less(a: Number, b: Number) -> bool {
    if let (Number::Int(a), Number::Int(b)) = (a, b) { a < b } else { a.to_f64() < b.to_f64() }
}

/// A value as `storage` holds it, if it has no more bits than that.
fn bits(value: i128, storage: Primitive) -> Option<i128> {
    let fits = (storage.integer_range().0..1 << (8 * storage.size())).contains(&value);
    if let (true, Number::Int(stored)) = (fits, cast(Number::Int(value), storage)) {
        Some(stored)
    } else {
        None
    }
}

fn beyond(span: Span, what: impl std::fmt::Display, storage: Primitive) -> Fault {
    Fault::new(span, format!("{what} is beyond the storage, which is `{}`", storage.rust_name()))
        .help("change it, or widen the member in its header")
}

impl Checker<'_> {
    pub(super) fn enum_items(&self, index: usize) -> Vec<Item> {
        let values = self.layout.enums[index].iter().flat_map(|layout| &layout.values);
        let items = self.schema.enums[index].items.iter().zip(values);
        items
            .map(|(item, &value)| Item {
                name: item.name.text.clone(),
                value,
                tooltip: item.doc.text(self.sources).replace('\n', " "),
            })
            .collect()
    }

    pub(super) fn apply_numbers(&mut self, property: &mut Property, options: &Options) -> Result<(), Fault> {
        if options.span("items").is_some() && property.kind == Kind::Int && property.behind.is_none() {
            property.kind = Kind::Enum;
        }
        let (kind, is_number) = (property.kind, matches!(property.kind, Kind::Int | Kind::Float));
        let in_integer = kind == Kind::Bool && property.storage.is_some() && property.dimensions.is_empty();
        let applies = [
            (&["range", "soft_range", "step", "unit"][..], is_number, "a number"),
            (&["bit", "mask"], in_integer, "a bool that is stored in a single integer"),
            (&["invert"], kind == Kind::Bool && property.field.is_some(), "a bool member"),
            (&["items"], matches!(kind, Kind::Enum | Kind::Flags), "an enum or a flag set"),
        ];
        for (names, _, wanted) in applies.into_iter().filter(|rule| !rule.1) {
            if let Some((name, span)) = names.iter().find_map(|name| Some((name, options.span(name)?))) {
                return Err(Fault::new(
                    span,
                    format!("`{name}` is only for {wanted}, which this {kind:?} property is not"),
                )
                .help("remove it"));
            }
        }
        property.range = self.range(property, options, "range", property.storage_range())?;
        property.soft_range = self.range(property, options, "soft_range", property.hard_range())?;
        if let Some(step) = options.value("step") {
            let value = Some(self.number(options.file, step)?.to_f64())
                .filter(|step| *step > 0.0 && step.is_finite());
            property.step = Some(value.ok_or_else(|| {
                options.file.fault(step, "a step must be above zero").help("use a positive number")
            })?);
        }
        if let Some((name, span)) = options.word("subtype") {
            let known =
                SUBTYPES.iter().find(|subtype| subtype.0 == name.to_lowercase().replace("colour", "color"));
            let unknown = || {
                Fault::new(span, format!("unknown subtype `{name}`"))
                    .help("the subtypes are color, factor, distance, angle and path")
            };
            let &(subtype, wanted, unit) = known.ok_or_else(unknown)?;
            if wanted != kind && !(is_number && wanted == Kind::Float) {
                return Err(Fault::new(
                    span,
                    format!("the subtype `{name}` does not fit a property of kind {kind:?}"),
                )
                .help("remove it"));
            }
            (property.subtype, property.unit) = (Some(subtype), unit.map(Into::into));
        }
        property.unit = options.word("unit").map(|(unit, _)| unit).or(property.unit.take());
        property.inverted = options.span("invert").is_some();
        match property.storage {
            Some(storage) if kind == Kind::Bool => property.mask = self.mask(options, storage)?,
            Some(storage) if matches!(kind, Kind::Enum | Kind::Flags) => {
                self.items(property, options, storage)?
            }
            _ => {}
        }
        Ok(())
    }

    /// An end that is left out is that of `outer`, which the range must lie within.
    fn range(
        &mut self,
        property: &Property,
        options: &Options,
        name: &str,
        outer: Option<(Number, Number)>,
    ) -> Result<Option<(Number, Number)>, Fault> {
        let (Some(value), Some(outer), Some(storage)) = (options.value(name), outer, property.storage) else {
            return Ok(None);
        };
        let (file, span) = (options.file, options.file.span(value));
        let range = match value {
            syn::Expr::Range(range)
                if range.end.is_none() || matches!(range.limits, syn::RangeLimits::Closed(_)) =>
            {
                range
            }
            _ => {
                return Err(Fault::new(span, "a range includes both of its ends")
                    .help("write `min..=max`, `min..` or `..=max`"));
            }
        };
        let mut end = |given: &Option<Box<syn::Expr>>, otherwise: Number| match given {
            None => Ok(otherwise),
            Some(value) if storage.is_float() => match (self.number(file, value)?.to_f64(), storage) {
                (x, _) if x.is_nan() => {
                    Err(file.fault(value, "a range cannot end at NaN").help("leave this end out"))
                }
                (x, _) if x.is_infinite() => Ok(otherwise),
                (x, Primitive::F32) if (x as f32).is_finite() => Ok(Number::Float((x as f32).into())),
                (x, _) => Ok(Number::Float(x)),
            },
            Some(value) => self.integer(file, value).map(Number::Int),
        };
        let (min, max) = (end(&range.start, outer.0)?, end(&range.end, outer.1)?);
        match [min, max].into_iter().find(|&end| is_less(end, outer.0) || is_less(outer.1, end)) {
            Some(end) if name == "range" => Err(beyond(span, property.show(end), storage)),
            Some(end) => Err(Fault::new(span, format!("{} is beyond the hard range", property.show(end)))
                .help("keep the soft range within it")),
            None if is_less(max, min) => Err(Fault::new(
                span,
                format!("the minimum {} is above the maximum {}", property.show(min), property.show(max)),
            )
            .help("swap them")),
            None => Ok(Some((min, max))),
        }
    }

    fn mask(&mut self, options: &Options, storage: Primitive) -> Result<Option<i128>, Fault> {
        let file = options.file;
        let (value, mask, what) = match (options.value("bit"), options.value("mask")) {
            (None, None) => return Ok(None),
            (Some(_), Some(mask)) => {
                return Err(file.fault(mask, "`bit` and `mask` say the same thing").help("keep one of them"));
            }
            (Some(value), None) => {
                let position = self.integer(file, value)?;
                (value, 1 << u32::try_from(position).unwrap_or(64).min(64), format!("bit {position}"))
            }
            (None, Some(value)) => match self.integer(file, value)? {
                0 => {
                    return Err(file
                        .fault(value, "this mask has no bit")
                        .help("a mask is a value such as `1 << 3`; `bit = 3` says the same"));
                }
                mask => (value, mask, format!("the mask {mask:#x}")),
            },
        };
        bits(mask, storage).map(Some).ok_or_else(|| beyond(file.span(value), what, storage))
    }

    fn items(&mut self, property: &mut Property, options: &Options, storage: Primitive) -> Result<(), Fault> {
        let (file, span) = (options.file, options.span("items").unwrap_or(property.about.name.span));
        if let Some((name, span)) = options.word("items") {
            let known = self.schema.enums.iter().map(|entry| entry.name.text.as_str());
            let unknown = || {
                Fault::new(span, format!("the DNA has no enum `{name}`")).suggest(
                    &name,
                    known,
                    "write `items(Name = value, ...)`",
                )
            };
            property.items = self.enum_items(self.dna_enum(&name).ok_or_else(unknown)?);
        } else if let Some(Argument::Pairs(pairs)) = options.argument("items") {
            property.items.clear();
            for (position, (name, value)) in pairs.iter().enumerate() {
                if let Some(first) = pairs[..position].iter().find(|pair| pair.0 == *name) {
                    return Err(defined_twice(
                        "the item",
                        &file.name(name),
                        &file.name(&first.0),
                        self.sources,
                    ));
                }
                let source = self.find_item(&value.to_token_stream().to_string().replace(' ', ""));
                let tooltip = source
                    .map(|(index, at)| self.schema.enums[index].items[at].doc.text(self.sources))
                    .unwrap_or_default();
                property.items.push(Item {
                    name: file.name(name).text,
                    value: self.integer(file, value)?,
                    tooltip: tooltip.replace('\n', " "),
                });
            }
        }
        if property.kind == Kind::Flags {
            // An enum of flags often starts with a `None = 0`, which is no flag.
            property.items.retain(|item| item.value != 0);
        }
        if property.items.is_empty() {
            return Err(Fault::new(span, "this property has no items")
                .help("add `items(Name = value, ...)`, or `items = AnEnum`"));
        }
        for item in &mut property.items {
            let stored = bits(item.value, storage)
                .filter(|&stored| stored == item.value || property.kind == Kind::Flags);
            item.value = stored
                .ok_or_else(|| beyond(span, format!("the item `{}` = {}", item.name, item.value), storage))?;
        }
        Ok(())
    }
}
