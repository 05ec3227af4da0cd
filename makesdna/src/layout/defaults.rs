//! Turns a declared default into bytes.

use dna_runtime::internal::{Fit, Number, SealedKind};
use dna_runtime::sdna::Primitive;

use super::names::{Found, Meaning};
use super::{Field, FieldRole, Leaf, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{self, Expr, ExprKind, Fill, Language, Layer, NumberType, Unary, Value};
use crate::schema::Struct;

/// Whether a negative value may stand for the bits of an unsigned member.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Negative {
    Wraps,
    Refused,
}

type Items = [(Option<String>, Expr)];

impl<'a> Resolver<'a> {
    /// The value behind the name of a constant, where that is more than a number.
    pub(super) fn dereference(&self, value: &'a Expr) -> &'a Expr {
        let next = |value: &&'a Expr| match &value.kind {
            ExprKind::Name(name) => match self.find_values(name, value.span) {
                Found::Sure(found) => match found[..] {
                    [Meaning::Constant(index)] => Some(&self.schema.constants[index].value),
                    _ => None,
                },
                Found::Outside(..) => None,
            },
            _ => None,
        };
        let last = std::iter::successors(Some(value), next).take(100).last().unwrap_or(value);
        if matches!(
            last.kind,
            ExprKind::Text(_) | ExprKind::List(..) | ExprKind::Tuple(..) | ExprKind::Repeat(_)
        ) {
            last
        } else {
            value
        }
    }

    /// Writes `value`, or else the type's own default, into `out`, which is zero.
    pub(super) fn fill(
        &mut self,
        out: &mut [u8],
        ty: &Resolved,
        value: Option<&'a Expr>,
    ) -> Result<(), Fault> {
        let endian = self.settings.target.endian;
        match (&ty.leaf, ty.split().1) {
            (&Leaf::Struct(index), []) => {
                if let Some(default) = &self.place(index, self.declaration(index).name.span)?.default {
                    out.chunks_mut(default.len()).for_each(|element| element.copy_from_slice(default));
                }
            }
            (&Leaf::Enum(index, storage), []) => {
                if let Some(position) = self.schema.enums[index].default_item {
                    let value =
                        Number::Int(self.item_value(index, position, self.schema.enums[index].name.span)?);
                    out.chunks_mut(storage.size())
                        .for_each(|element| _ = storage.write(value, element, endian));
                }
            }
            _ => {}
        }
        value.map_or(Ok(()), |value| self.write(out, ty, value, Negative::Refused))
    }

    fn write(
        &mut self,
        out: &mut [u8],
        ty: &Resolved,
        value: &'a Expr,
        negative: Negative,
    ) -> Result<(), Fault> {
        let wrong = |message: String, help: &str| Err(Fault::new(value.span, message).help(help));
        match (&self.dereference(value).kind, ty.layers.first(), &ty.leaf) {
            (ExprKind::Unary(Unary::Wrapping, inner), ..) => self.write(out, ty, inner, Negative::Wraps),
            (ExprKind::Invalid(fault), ..) => Err(fault.clone()),
            (ExprKind::Default, ..) => Ok(()),
            _ if out.is_empty() => Ok(()),
            (ExprKind::List(items, _), ..) if items.is_empty() => Ok(()),
            (ExprKind::Text(text), Some(Layer::Array(len)), Leaf::Primitive(byte))
                if byte.size() == 1 && *len == out.len() =>
            {
                if text.len() + usize::from(ty.is_text()) > *len {
                    let message = format!(
                        "this default takes {} bytes and a NUL, but the member has {len}",
                        text.len()
                    );
                    return wrong(message, "shorten the text, or lengthen the member");
                }
                out.fill(0);
                out[..text.len()].copy_from_slice(text);
                Ok(())
            }
            (ExprKind::List(items, fill), Some(Layer::Array(_)), _) => {
                self.write_elements(out, ty, value, (items, *fill), negative)
            }
            (ExprKind::Repeat(parts), Some(&Layer::Array(len)), _) if self.length(&parts[1])? != len => {
                wrong(format!("the member has {len} elements"), "repeat the value that many times")
            }
            (kind, Some(&Layer::Array(len)), _) => {
                let element = if let ExprKind::Repeat(parts) = kind { &parts[0] } else { value };
                let size = out.len() / len;
                self.write(&mut out[..size], &ty.inner(), element, negative)?;
                (1..len).for_each(|index| out.copy_within(..size, index * size));
                Ok(())
            }
            (_, Some(_), _) if value.evaluate(self).is_ok_and(|number| number == Number::Int(0)) => Ok(()),
            (_, Some(_), _) => wrong(
                "a pointer's default can only be null".into(),
                "remove it, and set the pointer at run time",
            ),
            (ExprKind::List(items, _), None, &Leaf::Struct(index)) => {
                self.write_members(out, index, items, negative)
            }
            (ExprKind::Tuple(name, values), None, &Leaf::Struct(index)) if self.is_tuple_of(name, index) => {
                let layout = self.place(index, value.span)?;
                let mut fields: Vec<_> = layout.declared().collect();
                fields.sort_by_key(|field| field.member);
                if fields.len() != values.len() {
                    return wrong(
                        format!("`{}` has {} members", name.last(), fields.len()),
                        "give one value for each",
                    );
                }
                fields.iter().zip(values).try_for_each(|(field, value)| {
                    self.write_field(&mut out[field.offset..field.end()], field, value, negative)
                })
            }
            (_, None, Leaf::Sealed { .. })
                if value.evaluate(self).is_ok_and(|number| !expr::is_true(number)) =>
            {
                Ok(())
            }
            (_, None, &Leaf::Sealed { kind: SealedKind::I128 | SealedKind::U128, .. }) => match value
                .evaluate(self)?
            {
                Number::Int(number) => {
                    let is_little = self.platform.endian == dna_runtime::Endian::Little;
                    out.copy_from_slice(&if is_little { number.to_le_bytes() } else { number.to_be_bytes() });
                    Ok(())
                }
                Number::Float(_) => wrong("expected an integer".into(), "remove the fraction"),
            },
            (_, None, Leaf::Sealed { kind, .. }) => wrong(
                format!("the default of a `{}` can only be 0", kind.name()),
                "remove it, and set the member at run time",
            ),
            (ExprKind::List(items, Fill::RestDefault), None, _) if items.len() == 1 => {
                self.follow(value.span, |resolver| resolver.write(out, ty, &items[0].1, negative))
            }
            (ExprKind::Name(name), None, &Leaf::Enum(index, storage))
                if matches!(self.find_values(name, value.span), Found::Outside(..)) =>
            {
                let number = match self.schema.enums[index]
                    .items
                    .iter()
                    .position(|item| item.name.text == name.text)
                {
                    Some(position) => Value::integer(self.item_value(index, position, value.span)?, storage),
                    _ => value.evaluate_as(NumberType::Of(storage), self)?,
                };
                self.write_number(out, storage, number, value, negative)
            }
            (_, None, &Leaf::Primitive(primitive) | &Leaf::Enum(_, primitive)) => {
                let number = value.evaluate_as(NumberType::Of(primitive), self)?;
                self.write_number(out, primitive, number, value, negative)
            }
            (_, None, Leaf::Bool) => {
                out[0] = expr::is_true(value.evaluate_as(NumberType::Bool, self)?.number).into();
                Ok(())
            }
            // C's `= {0}` starts a struct or an array of them with a plain zero.
            (ExprKind::Number(Number::Int(0)), ..) => {
                out.fill(0);
                Ok(())
            }
            _ => wrong(
                "a struct's default lists its members".into(),
                "write `Name { member: value }`, or `{...}` in C",
            ),
        }
    }

    fn is_tuple_of(&self, name: &expr::Path, index: usize) -> bool {
        name.last() == self.declaration(index).name.text || name.text == "Self"
    }

    /// Writes a C member's default into the bytes that it touches.
    pub(super) fn fill_field(&mut self, out: &mut [u8], field: &Field, value: &'a Expr) -> Result<(), Fault> {
        self.write_field(out, field, value, Negative::Wraps)
    }

    fn write_field(
        &mut self,
        out: &mut [u8],
        field: &Field,
        value: &'a Expr,
        negative: Negative,
    ) -> Result<(), Fault> {
        let Some(bits) = field.bits else { return self.write(out, &field.ty, value, negative) };
        let (ty, endian, mut whole) =
            (field.ty.number().unwrap_or(Primitive::U8), self.platform.endian, [0; 8]);
        self.write(&mut whole[..ty.size()], &field.ty, value, negative)?;
        match bits.write(ty, ty.read(&whole, endian), out, endian) {
            Fit::Exact => Ok(()),
            _ => Err(Fault::new(value.span, format!("this value does not fit in {} bit(s)", bits.len))
                .help("change it, or widen the bit-field")),
        }
    }

    fn write_number(
        &self,
        out: &mut [u8],
        to: Primitive,
        computed: Value,
        value: &Expr,
        negative: Negative,
    ) -> Result<(), Fault> {
        let Value { number, ty } = computed;
        let wraps = (negative == Negative::Wraps || value.language == Language::C) && !to.is_float();
        // The ones that `~` sets above the member's width are no loss, whether or not the type has a sign.
        let pattern = match ty {
            NumberType::Of(Primitive::U32) if to.size() < 4 => expr::cast(number, Primitive::I32),
            NumberType::Of(Primitive::U64) => expr::cast(number, Primitive::I64),
            _ => number,
        };
        let number = match pattern {
            Number::Int(n) if wraps && n.unsigned_abs() >> (8 * to.size()) == 0 => expr::cast(number, to),
            Number::Int(_) if to.is_float() => Number::Float(number.to_f64()),
            _ => number,
        };
        if to.write(number, out, self.settings.target.endian) == Fit::Lost {
            return Err(Fault::new(
                value.span,
                format!(
                    "the value {} does not fit in `{}`",
                    number.to_f64(),
                    if value.language == Language::Rust { to.rust_name() } else { to.c_name() }
                ),
            )
            .help("change the value, or widen the member")
            .mistake());
        }
        Ok(())
    }

    fn write_elements(
        &mut self,
        out: &mut [u8],
        ty: &Resolved,
        list: &Expr,
        (items, fill): (&'a Items, Fill),
        negative: Negative,
    ) -> Result<(), Fault> {
        let (dimensions, element_layers) = ty.split();
        let (mut len, mut element) = (dimensions.clone().next().unwrap_or(1), ty.inner());
        // C lets one flat list run through all the rows of a matrix.
        let is_row =
            |item: &'a Expr| matches!(self.dereference(item).kind, ExprKind::List(..) | ExprKind::Text(_));
        if fill == Fill::RestDefault && !items.iter().any(|item| is_row(&item.1)) {
            (len, element.layers) = (dimensions.product(), element_layers.into());
        }
        if items.len() > len || (items.len() < len && fill == Fill::Exact) {
            return Err(Fault::new(
                list.span,
                format!("this default has {} elements, but the member has {len}", items.len()),
            )
            .help("give one value for each element"));
        }
        let size = out.len() / len;
        out.chunks_mut(size)
            .zip(items)
            .try_for_each(|(out, item)| self.write(out, &element, &item.1, negative))
    }

    fn write_members(
        &mut self,
        out: &mut [u8],
        index: usize,
        items: &'a Items,
        negative: Negative,
    ) -> Result<(), Fault> {
        let entry = self.declaration(index);
        let layout = self.place(index, entry.name.span)?;
        let name_of = |field: &Field| field.member.map_or("", |id| self.schema.member(id).name.text.as_str());
        let mut fields: Vec<_> = layout.declared().map(|field| (name_of(field), field)).collect();
        fields.sort_by_key(|(_, field)| field.member);
        // Where the members of another struct stand among its own, a list without names would have to nest.
        let is_flat = fields
            .iter()
            .all(|(_, field)| field.member.is_some_and(|id| id.owner as usize == self.origins[index].0));
        let mut next = 0;
        let constructor = constructor_for(entry, items)?;
        for (at, (name, value)) in items.iter().enumerate() {
            let name = constructor.map_or(name, |members| &members[at]);
            let unnamed = Some(next).filter(|_| is_flat && (next == 0 || !entry.is_union));
            let position =
                name.as_ref().map_or(unnamed, |name| fields.iter().position(|known| known.0 == name));
            let Some(&(_, field)) = position.and_then(|position| fields.get(position)) else {
                let fault =
                    Fault::new(value.span, format!("`{}` has no member for this value", entry.name.text));
                let fix = if is_flat { "remove the value" } else { "name each member, as in `{.x = 1}`" };
                return Err(fault.suggest(
                    name.as_deref().unwrap_or(""),
                    fields.iter().map(|known| known.0),
                    fix,
                ));
            };
            if field.role == FieldRole::Arm && entry.is_union && at == 0 {
                out.fill(0);
            }
            self.write_field(&mut out[field.offset..field.end()], field, value, negative)?;
            next = position.unwrap_or(next) + 1;
        }
        Ok(())
    }
}

/// The members that a list of arguments sets, if the struct has C++ constructors.
fn constructor_for<'a>(entry: &'a Struct, items: &Items) -> Result<Option<&'a Vec<Option<String>>>, Fault> {
    let Some((None, first)) = items.first().filter(|_| !entry.constructors.is_empty()) else {
        return Ok(None);
    };
    let mut candidates = entry.constructors.iter().filter(|members| members.len() == items.len());
    match candidates.next() {
        Some(members) if members.iter().all(Option::is_some) && candidates.all(|other| other == members) => {
            Ok(Some(members))
        }
        _ => {
            Err(Fault::new(first.span, format!("cannot work out this constructor of `{}`", entry.name.text))
                .help("use one that only copies each parameter to a member, or name the members: `{.x = 1}`"))
        }
    }
}
