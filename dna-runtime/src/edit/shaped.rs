//! Setting, adding and removing in a file of `#[derive(Dna)]` types.
//!
//! A new text or list gets a new block. Writing the file leaves behind what that cuts off.

use std::vec::Vec;

use super::assign::{Planner, Target};
use crate::depth::Depth;
use crate::error::{Result, error};
use crate::sdna::forms::{Form, Owns};
use crate::sdna::primitive::{Fit, Number};
use crate::sdna::shapes::{Shape, Ty};
use crate::sdna::{Class, Endian};
use crate::store::{Aligned, Store};
use crate::tree::{elements, handle_in};
use crate::value::source::Content;
use crate::value::{Kind, Value, ValueRef};

/// Whether the bytes that are written to hold a value yet.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Filled,
    Blank,
}

struct Setter<'s, 'a> {
    store: &'s mut Store<'a>,
    depth: Depth,
}

fn wrong(ty: Ty<'_>, wanted: &str, value: &Value) -> crate::Error {
    error!(Value, "`{}` takes {wanted}, not {value}", ty.spelled())
}

impl<'a> Store<'a> {
    /// Changes the row of each target. After an error nothing has changed.
    fn edit_rows(
        &mut self,
        targets: &[Target],
        edit: impl Fn(&mut Setter<'_, 'a>, Ty<'_>, &mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let (mut store, schema) = (self.clone(), self.schema.clone());
        for &Target { position, offset, node } in targets {
            let ty = schema.ty(node);
            let mut row = store.bytes(position)?[offset..][..ty.size()].to_vec();
            edit(&mut Setter { store: &mut store, depth: Depth::new() }, ty, &mut row)?;
            store.write(position, offset, &row)?;
        }
        // The pools are dealt out again.
        store.is_relinked = true;
        *self = store;
        Ok(())
    }

    pub(super) fn set_shaped(&mut self, targets: &[Target], value: &Value) -> Result<()> {
        self.edit_rows(targets, |setter, ty, row| setter.value(ty, value, row, Start::Filled))
    }

    /// For a map, `value` is an object with the new entries, or one key and its value.
    pub(super) fn push_shaped(&mut self, target: Target, value: &Value) -> Result<()> {
        self.edit_rows(&[target], |setter, ty, row| {
            setter.resize(ty, row, &|setter, ty, rows| {
                let items = if matches!((ty.shape(), value), (Shape::Pointer(Owns::Map), Value::Struct(_))) {
                    value
                } else {
                    &Value::List([value.clone()].into())
                };
                setter.rows(ty, items).map(|new| rows.extend(new))
            })
        })
    }

    pub(super) fn remove_shaped(&mut self, target: Target, index: usize) -> Result<()> {
        self.edit_rows(&[target], |setter, ty, row| {
            setter.resize(ty, row, &|_, ty, rows| {
                if index >= rows.len() / ty.child().size() {
                    return Err(error!(Path, "there is no such element"));
                }
                rows.drain(index * ty.child().size()..(index + 1) * ty.child().size());
                Ok(())
            })
        })
    }
}

type Resize<'r, 's, 'a> = &'r dyn Fn(&mut Setter<'s, 'a>, Ty<'_>, &mut Vec<u8>) -> Result<()>;

impl<'s, 'a> Setter<'s, 'a> {
    fn point(&mut self, ty: Ty<'_>, rows: &[u8], out: &mut [u8]) -> Result<()> {
        let content = match Class::of_code(ty.node.class) {
            Class::Struct(id) => Content::Struct(id),
            Class::Primitive(primitive) => Content::Primitive(primitive),
            Class::Opaque => Content::Raw,
        };
        let position = (!rows.is_empty())
            .then(|| self.store.push(content, 1, Aligned::copy_of(rows, 1)?))
            .transpose()?;
        Endian::Little.write(&mut out[..ty.size()], position.map_or(0, |_| self.store.last_handle));
        Ok(())
    }

    /// Changes the rows of a list, a set or a map, which may lie in a box or an option.
    fn resize(&mut self, ty: Ty<'_>, row: &mut [u8], change: Resize<'_, 's, 'a>) -> Result<()> {
        let ty = ty.bare();
        let Shape::Pointer(
            owns @ (Owns::List | Owns::Set | Owns::Map | Owns::Box | Owns::Option | Owns::Maybe),
        ) = ty.shape()
        else {
            return Err(error!(Path, "`{}` is not a list, a set or a map", ty.spelled()));
        };
        let mut rows = elements(self.store, ty, row)?.to_vec();
        self.depth.enter()?;
        if owns.is_single() {
            rows.resize(ty.child().size(), 0);
            self.resize(ty.child(), &mut rows, change)?;
        } else {
            change(self, ty, &mut rows)?;
        }
        self.depth.leave();
        self.point(ty, &rows, row)
    }

    fn value(&mut self, ty: Ty<'_>, value: &Value, out: &mut [u8], start: Start) -> Result<()> {
        let ty = ty.bare();
        match (ty.shape(), value) {
            (Shape::Bool, &Value::Bool(flag)) => out[0] = flag.into(),
            (Shape::Bool, _) => return Err(wrong(ty, "true or false", value)),
            (Shape::Number(primitive), _) => {
                let number = match value {
                    &Value::Int(number) if primitive.is_float() => Number::Float(number as f64),
                    &Value::Int(number) => Number::Int(number),
                    // Above that, an integer has lost digits by the time that it is a float.
                    &Value::Float(number) if primitive.is_float() || number.abs() < 9e15 => {
                        Number::Float(number)
                    }
                    Value::Text(word) if matches!(&**word, "NaN" | "Infinity" | "-Infinity") => {
                        Number::Float(word.parse().unwrap_or(f64::NAN))
                    }
                    _ => return Err(wrong(ty, "a number that fits in it", value)),
                };
                if primitive.write(number, out, Endian::Little) == Fit::Lost {
                    return Err(error!(Value, "{value} does not fit in `{}`", ty.spelled()));
                }
            }
            (Shape::Atom(atom), _) => {
                let text = if let Value::Int(number) = value {
                    std::format!("{number}")
                } else {
                    value.as_str().unwrap_or_default().into()
                };
                let wanted = if atom.is_number() {
                    "an integer that fits in it, in quotes if it has over 64 bits"
                } else {
                    "a text that spells one"
                };
                atom.write_text(&text, &mut out[..ty.size()]).ok_or_else(|| wrong(ty, wanted, value))?;
            }
            (Shape::Pointer(Owns::Text), Value::Text(text)) => self.point(ty, text.as_bytes(), out)?,
            (Shape::Pointer(Owns::Text), _) => return Err(wrong(ty, "text", value)),
            (Shape::Pointer(Owns::Option), Value::Null) => out.fill(0),
            (Shape::Pointer(owns), _) if owns.is_single() => {
                let start = if handle_in(out) == 0 { Start::Blank } else { Start::Filled };
                let mut row = if start == Start::Blank {
                    std::vec![0; ty.child().size()]
                } else {
                    elements(self.store, ty, out)?.to_vec()
                };
                self.depth.enter()?;
                self.value(ty.child(), value, &mut row, start)?;
                self.depth.leave();
                self.point(ty, &row, out)?;
            }
            (Shape::Array(len) | Shape::Pointer(Owns::Array(len)), _) if !matches!(value, Value::List(items) if items.len() == len as usize) =>
            {
                return Err(wrong(ty, &std::format!("a list of {len} values"), value));
            }
            (Shape::Array(_), Value::List(items)) => {
                out.chunks_exact_mut(ty.child().size())
                    .zip(items)
                    .try_for_each(|(out, item)| self.value(ty.child(), item, out, start))?;
            }
            (Shape::Array(_) | Shape::Pointer(_), _) => {
                let rows = self.rows(ty, value)?;
                self.point(ty, &rows, out)?;
            }
            (Shape::Struct(_), _) => self.fields(ty, value, out, start)?,
            (Shape::Enum(_), _) => self.variant(ty, value, out, start)?,
            (Shape::Header(id), _) => {
                let (entry, out) = (ty.sdna.get(id), &mut out[..ty.size()]);
                let old =
                    if start == Start::Blank { entry.default_bytes().into_owned() } else { out.to_vec() };
                out.copy_from_slice(&old);
                Planner::new(self.store).encode(ValueRef::new(entry, &old)?, value, out)?;
            }
            (Shape::Nothing, _) => {}
        }
        Ok(())
    }

    /// The rows of a new list, set or map.
    fn rows(&mut self, ty: Ty<'_>, value: &Value) -> Result<Vec<u8>> {
        let (element, is_map) = (ty.child(), ty.shape() == Shape::Pointer(Owns::Map));
        let entry = |(key, value): &(std::string::String, Value)| {
            let key =
                match (element.fields().next().map(|key| key.1.bare().shape()), key.parse(), key.parse()) {
                    (Some(Shape::Number(_)), Ok(number), _) => Value::Int(number),
                    (Some(Shape::Bool), _, Ok(flag)) => Value::Bool(flag),
                    _ => key.as_str().into(),
                };
            Value::List([key, value.clone()].into())
        };
        let items = match value {
            Value::List(items) => items,
            Value::Struct(members) if is_map => &members.iter().map(entry).collect(),
            _ => {
                return Err(wrong(
                    ty,
                    if is_map { "an object, or a list of pairs" } else { "a list" },
                    value,
                ));
            }
        };
        let mut rows = crate::raw::zeroed(items.len().saturating_mul(element.size()))?;
        self.depth.enter()?;
        rows.chunks_exact_mut(element.size())
            .zip(items)
            .try_for_each(|(out, item)| self.value(element, item, out, Start::Blank))?;
        self.depth.leave();
        Ok(rows)
    }

    fn fields(&mut self, ty: Ty<'_>, value: &Value, out: &mut [u8], start: Start) -> Result<()> {
        let (Some(entry), count, is_tuple) =
            (ty.as_struct(), ty.fields().count(), ty.form() == Some(Form::Tuple))
        else {
            return Ok(());
        };
        let given: Vec<_> = match value {
            Value::List(items) if is_tuple && items.len() == count => {
                ty.fields().map(|field| field.0).zip(items).collect()
            }
            Value::Struct(members) => members
                .iter()
                .map(|(name, value)| Ok((entry.require_member(name)?, value)))
                .collect::<Result<_>>()?,
            Value::Null if count == 0 => Vec::new(),
            _ => {
                return Err(wrong(
                    ty,
                    &if is_tuple { std::format!("a list of {count} values") } else { "an object".into() },
                    value,
                ));
            }
        };
        if start == Start::Blank {
            out[..ty.size()].copy_from_slice(&entry.default_bytes());
            let is_given = |offset| given.iter().any(|given| given.0.offset() == offset);
            let mut missing = ty
                .fields()
                .filter(|(member, ty)| member.note().required && ty.shape() != Shape::Pointer(Owns::Maybe));
            if let Some((member, _)) = missing.find(|field| !is_given(field.0.offset())) {
                return Err(error!(
                    Value,
                    "a new `{}` needs a `{}`, which has no default in the file",
                    ty.spelled(),
                    member.name()
                ));
            }
        }
        given.into_iter().filter_map(|(member, value)| Some((member, member.ty()?, value))).try_for_each(
            |(member, ty, value)| {
                let start = if member.note().required { start } else { Start::Filled };
                self.value(ty, value, &mut out[member.range()], start)
                    .map_err(|error| error.within(format_args!("`{}`", member.name())))
            },
        )
    }

    fn variant(&mut self, ty: Ty<'_>, value: &Value, out: &mut [u8], start: Start) -> Result<()> {
        let (name, fields) = match value {
            Value::Text(name) => (name, None),
            Value::Struct(members) if members.len() == 1 => (&members[0].0, Some(&members[0].1)),
            _ => {
                return Err(wrong(
                    ty,
                    "the name of a variant, or an object with one variant and its fields",
                    value,
                ));
            }
        };
        let tag = ty.variant_called(name)?;
        if start == Start::Blank || tag != ty.tag(out) {
            out[..ty.size()].fill(0);
            ty.write_tag(tag, out);
        }
        match (ty.variant(tag), fields) {
            (pointer, None | Some(Value::Null)) if pointer.shape() == Shape::Nothing => Ok(()),
            (pointer, Some(fields)) if pointer.shape() != Shape::Nothing => self
                .value(pointer, fields, &mut out[ty.tag_len()..], start)
                .map_err(|error| error.within(format_args!("`{name}`"))),
            (_, Some(_)) => Err(error!(Value, "the variant `{name}` has no fields")),
            (_, None) => Err(error!(Value, "the variant `{name}` has fields: write {{\"{name}\": ...}}")),
        }
    }
}

/// The collection that a path names, to add to it or remove from it.
pub(super) fn collection(value: ValueRef<'_>) -> Result<Target> {
    Target::of(value).ok_or_else(|| match value.kind() {
        Kind::Null => error!(Pointer, "the path goes through an absent value, or another variant"),
        _ => error!(Path, "{value} is not a list, a set or a map: name the field that has one"),
    })
}
