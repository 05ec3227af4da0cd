//! Looks at a whole value: whether it is sound, and what it says.

use std::collections::HashSet;
use std::fmt::Write;
use std::string::String;
use std::vec::Vec;

use super::pools::{Blocks, elements, handle_in};
use crate::depth::Depth;
use crate::error::{Result, error};
use crate::sdna::forms::{Atom, Form, Owns};
use crate::sdna::primitive::Number;
use crate::sdna::shapes::{Shape, Ty};
use crate::sdna::{Endian, Sdna};
use crate::value::atom::read_char;

/// A value among its blocks.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub blocks: &'a dyn Blocks,
    pub ty: Ty<'a>,
    pub row: &'a [u8],
}

impl<'a> Place<'a> {
    /// The pointer to the root, which has the handle in `row`.
    pub fn root(blocks: &'a dyn Blocks, sdna: &'a Sdna, row: &'a [u8; 4]) -> Self {
        Self { blocks, ty: sdna.root_ty(), row }
    }

    #[inline]
    pub fn elements(self) -> Result<impl ExactSizeIterator<Item = Self> + Clone> {
        let (ty, bytes) = (self.ty.child(), elements(self.blocks, self.ty, self.row)?);
        Ok(bytes.chunks_exact(ty.size()).map(move |row| Self { ty, row, ..self }))
    }

    #[inline]
    pub fn fields(self) -> impl Iterator<Item = Self> {
        self.ty.field_types().map(move |ty| Self { ty, row: &self.row[ty.node.offset.into()..], ..self })
    }

    /// The number of its variant, and the pointer to that one's fields.
    #[inline]
    pub fn variant(self) -> Result<(usize, Self)> {
        let tag = self.ty.tag(self.row);
        if tag >= self.ty.variants().len() {
            return Err(self.ty.damaged("has no known variant"));
        }
        Ok((tag, Self { ty: self.ty.variant(tag), row: &self.row[self.ty.tag_len()..], ..self }))
    }

    /// What tells an element of a set or a map from the others.
    pub fn key(self, owns: Owns) -> Self {
        self.fields().next().filter(|_| owns == Owns::Map).unwrap_or(self)
    }

    /// The value as text. Equal values have equal texts.
    pub fn to_text(self) -> Result<String> {
        let mut text = String::new();
        self.write(&mut text, &mut Depth::new()).map(|()| text)
    }

    fn write(self, out: &mut String, depth: &mut Depth) -> Result<()> {
        let row = &self.row[..self.ty.size()];
        // Writing to a `String` cannot fail.
        match self.ty.shape() {
            Shape::Nothing => {}
            Shape::Number(primitive) => match primitive.read(row, Endian::Little) {
                Number::Int(value) => _ = write!(out, "{value}"),
                Number::Float(value) => _ = write!(out, "{}", crate::Value::Float(value)),
            },
            Shape::Bool => _ = write!(out, "{}", row[0] != 0),
            Shape::Atom(atom) => _ = write!(out, "{}", atom.to_text(row).unwrap_or_default().escape_debug()),
            Shape::Header(_) => _ = write!(out, "{row:02x?}"),
            Shape::Pointer(Owns::Text) => {
                _ = write!(out, "{:?}", String::from_utf8_lossy(elements(self.blocks, self.ty, row)?));
            }
            Shape::Array(_) | Shape::Pointer(_) => {
                let is_list = !matches!(self.ty.shape(), Shape::Pointer(Owns::Box | Owns::Maybe));
                depth.enter()?;
                out.extend(is_list.then_some('['));
                for (index, element) in self.elements()?.enumerate() {
                    out.extend((index > 0).then_some(", "));
                    element.write(out, depth)?;
                }
                out.extend(is_list.then_some(']'));
                depth.leave();
            }
            Shape::Struct(_) => {
                let is_record = self.ty.form() == Some(Form::Record);
                out.push(if is_record { '{' } else { '(' });
                for (index, ((member, _), field)) in self.ty.fields().zip(self.fields()).enumerate() {
                    out.extend((index > 0).then_some(", "));
                    out.extend([member.stored_name(), ": "].into_iter().filter(|_| is_record));
                    field.write(out, depth)?;
                }
                out.push(if is_record { '}' } else { ')' });
            }
            Shape::Enum(_) => {
                let (tag, fields) = self.variant()?;
                out.push_str(&self.ty.variants()[tag].stored);
                fields.write(out, depth)?;
            }
        }
        Ok(())
    }
}

/// Fails unless the value is a tree of valid values. `count` is the highest handle.
///
/// With `checks_keys`, it also looks for a key that a map or a set has twice.
pub(crate) fn check(place: Place<'_>, count: usize, checks_keys: bool) -> Result<()> {
    let is_owned = crate::raw::zeroed(count + 1)?;
    Checker { is_owned, depth: Depth::new(), checks_keys }.value(place)
}

struct Checker {
    is_owned: Vec<bool>,
    depth: Depth,
    checks_keys: bool,
}

impl Checker {
    fn value(&mut self, place: Place<'_>) -> Result<()> {
        match place.ty.shape() {
            _ if place.ty.node.is_plain => Ok(()),
            Shape::Atom(Atom::Char) => read_char(&place.row[..place.ty.size()])
                .map(drop)
                .ok_or_else(|| place.ty.damaged("is no `char`")),
            Shape::Struct(_) => {
                place.fields().filter(|field| !field.ty.node.is_plain).try_for_each(|field| self.value(field))
            }
            Shape::Enum(_) => self.value(place.variant()?.1),
            Shape::Array(_) => place.elements()?.try_for_each(|element| self.value(element)),
            Shape::Pointer(owns) => self.pointer(place, owns),
            _ => Ok(()),
        }
    }

    fn pointer(&mut self, place: Place<'_>, owns: Owns) -> Result<()> {
        let (bytes, handle) = (elements(place.blocks, place.ty, place.row)?, handle_in(place.row) as usize);
        if handle != 0
            && self.is_owned.get_mut(handle).is_none_or(|is_owned| std::mem::replace(is_owned, true))
        {
            return Err(place.ty.damaged("shares its block with another"));
        } else if owns == Owns::Text {
            return if bytes.is_ascii() {
                Ok(())
            } else {
                str::from_utf8(bytes).map(drop).map_err(|_| place.ty.damaged("is not UTF-8"))
            };
        } else if !bytes.is_empty() && !place.ty.child().node.is_plain {
            self.depth.enter()?;
            place.elements()?.try_for_each(|element| self.value(element))?;
            self.depth.leave();
        }
        if self.checks_keys && matches!(owns, Owns::Map | Owns::Set) {
            let mut keys = HashSet::new();
            for element in place.elements()? {
                if let Some(key) = keys.replace(element.key(owns).to_text()?) {
                    return Err(error!(Value, "`{}` would have the key {key} twice", place.ty.label()));
                }
            }
        }
        Ok(())
    }
}
