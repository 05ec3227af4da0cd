//! Gets, sets and calls at the end of a path.

use std::format;
use std::ops::Range;
use std::vec::Vec;

use super::glue::{Call, Setter};
use super::{Kind, Property, Registry, Struct};
use crate::document::{Document, Want};
use crate::error::{Error, Result, error};
use crate::member::Ptr;
use crate::value::Value;

/// Where a path led. Keep it, to use the path every frame without following it again.
///
/// It stays with the block that the path reached, even if a pointer on the way changes. In an array of structs
/// it stays with its element when that moves, and in one of values with the position. Once that block is freed, or that
/// element is gone, using it is an error.
#[derive(Clone, Copy)]
pub struct Resolved {
    pub(super) registry: &'static Registry,
    pub(super) handle: usize,
    pub(super) want: Want,
    pub(super) element: Element,
    /// Where `owner` lies in that element, or else in what `want` gives.
    pub(super) offset: usize,
    pub(super) owner: &'static Struct,
    pub(super) place: Place,
}

/// One struct of an array behind a pointer.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub id: u64,
    /// Where it was when the path was followed.
    pub index: usize,
    pub size: usize,
}

impl Element {
    pub const NONE: Self = Self { id: 0, index: 0, size: 0 };
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Struct,
    /// `rank` indices have been applied, and lead to the element at `start`.
    Property {
        property: &'static Property,
        rank: u8,
        start: usize,
    },
}

#[cold]
pub(super) fn gone() -> Error {
    error!(Pointer, "the array no longer has the element that this path led to")
}

impl Resolved {
    /// The property that the path ends in. `None` if it ends at the root or at an element of a collection.
    pub fn property(&self) -> Option<&'static Property> {
        if let Place::Property { property, .. } = self.place { Some(property) } else { None }
    }

    /// The struct at the end of the path, following a pointer if it ends in one.
    pub fn struct_type(&self, doc: &Document) -> Result<&'static Struct> {
        self.entered(doc).map(|inside| inside.owner)
    }

    fn entered(&self, doc: &Document) -> Result<Self> {
        let mut cursor = self.cursor(doc)?;
        cursor.enter().map(|()| cursor.at)
    }

    pub(super) fn name(&self) -> &'static str {
        self.property().map_or(self.owner.name(), Property::name)
    }

    /// The position of its block, and where in that its struct lies now.
    #[inline(always)]
    pub(super) fn locate(&self, doc: &Document) -> Result<(usize, Range<usize>)> {
        self.registry.require_schema(doc)?;
        let (position, Element { id, index, size }) = (doc.position(self.handle)?, self.element);
        let index =
            if size == 0 { 0 } else { doc.store().element_index(position, id, index).ok_or_else(gone)? };
        let start = index * size + self.offset;
        Ok((position, start..start + self.owner.0.size))
    }

    #[inline(always)]
    pub(super) fn bytes<'a>(&self, doc: &'a Document) -> Result<&'a [u8]> {
        if self.element.size == 0 {
            self.registry.require_schema(doc)?;
            let range = self.offset..self.offset + self.owner.0.size;
            return doc.bytes(self.handle, self.want)?.get(range).ok_or_else(gone);
        }
        let (position, range) = self.locate(doc)?;
        doc.bytes_at(position, self.want)?.get(range).ok_or_else(gone)
    }

    #[inline(always)]
    pub(super) fn bytes_mut<'a>(&self, doc: &'a mut Document) -> Result<&'a mut [u8]> {
        let (position, range) = self.locate(doc)?;
        doc.bytes_mut(position, self.want, range)
    }

    /// The value. A struct that is a whole block gives a pointer to it.
    #[inline]
    pub fn get(&self, doc: &Document) -> Result<Value> {
        self.get_in(doc, self.bytes(doc)?)
    }

    #[inline(always)]
    pub(super) fn get_in(&self, doc: &Document, bytes: &[u8]) -> Result<Value> {
        match self.place {
            Place::Property { property, rank, start } if property.0.is_inline() => {
                Ok(property
                    .gather(&property.dimensions()[rank.into()..], start, &|at| (property.0.get)(bytes, at)))
            }
            _ => self.get_elsewhere(doc),
        }
    }

    fn is_whole_block(&self) -> bool {
        matches!(self.place, Place::Struct) && self.offset == 0 && !self.want.whole
    }

    fn get_elsewhere(&self, doc: &Document) -> Result<Value> {
        match self.place {
            Place::Property { property, rank, start }
                if !matches!(property.kind(), Kind::Struct | Kind::Collection) =>
            {
                self.get_behind(doc, property, rank, start)
            }
            _ if self.is_whole_block() => Ok(Ptr::<()>::from_handle(self.handle).into()),
            _ => Err(error!(
                Path,
                "`{}` has no value of its own: go on to one of its properties or elements",
                self.name()
            )),
        }
    }

    /// Sets the value, clamped to the hard range, and then calls the update hook.
    ///
    /// A wrong type or enum name, NaN, or a read-only property is an error that changes nothing and calls no hook.
    #[inline]
    pub fn set(&self, doc: &mut Document, value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        match self.place {
            Place::Property {
                property: property @ Property(super::glue::PropertyDef { set: Some(set), .. }),
                rank,
                start,
            } => {
                if property.0.behind_pointer.is_none() && usize::from(rank) == property.dimensions().len() {
                    let accepted = property.accept(&value, doc)?;
                    return set(self.bytes_mut(doc)?, start, &[accepted]).map_err(|error| self.named(error));
                }
                self.set_many(doc, property, *set, &value)
            }
            _ => Err(self.read_only()),
        }
    }

    #[cold]
    pub(super) fn read_only(&self) -> Error {
        match self.place {
            Place::Struct => error!(Value, "the path ends at a whole `{}`: set its properties", self.name()),
            Place::Property { .. } => error!(Value, "`{}` is read-only", self.name()),
        }
    }

    #[cold]
    fn named(&self, error: Error) -> Error {
        error.within(format!("`{}`", self.name()))
    }

    fn set_many(
        &self,
        doc: &mut Document,
        property: &'static Property,
        set: Setter,
        value: &Value,
    ) -> Result<()> {
        let Place::Property { rank, start, .. } = self.place else { return Err(self.read_only()) };
        if property.0.behind_pointer.is_some() {
            return self.set_behind(doc, property, set, value);
        }
        let mut values = Vec::new();
        property.flatten(&property.dimensions()[rank.into()..], value, doc, &mut values)?;
        set(self.bytes_mut(doc)?, start, &values)
    }

    /// Calls a function of the struct at the end of the path. An argument of the wrong type, or out of its range,
    /// is an error, and then the function does not run.
    pub fn call(&self, doc: &mut Document, name: &str, arguments: &[Value]) -> Result<Value> {
        let on = self.entered(doc)?;
        let function = on.owner.function(name)?;
        let named = |error: Error| error.within(format!("`{name}`"));
        if arguments.len() != function.parameters().len() {
            let names: Vec<_> = function.parameters().iter().map(Property::name).collect();
            return Err(error!(
                Value,
                "`{name}` takes {} argument(s) ({}), not {}",
                names.len(),
                names.join(", "),
                arguments.len()
            ));
        }
        let mut values = Vec::new();
        for (parameter, argument) in function.parameters().iter().zip(arguments) {
            let first = values.len();
            parameter.flatten(parameter.dimensions(), argument, doc, &mut values).map_err(named)?;
            values[first..].iter().try_for_each(|value| parameter.require_in_range(value)).map_err(named)?;
        }
        let results = match function.0.call {
            Call::Shared(call) => call(on.bytes(doc)?, &mut values.iter()),
            Call::Exclusive(call) => call(on.bytes_mut(doc)?, &mut values.iter()),
            Call::InDocument(call) if on.bytes(doc).map(|_| on.is_whole_block())? => {
                call(doc, Ptr::from_handle(on.handle), &mut values.iter())
            }
            Call::InDocument(_) => Err(error!(
                Pointer,
                "it needs a pointer to its struct, but this one lies inside another block"
            )),
        };
        let results = results.map_err(named)?;
        Ok(function
            .result()
            .map_or(Value::Null, |result| result.gather(result.dimensions(), 0, &|at| results[at].clone())))
    }
}

impl super::glue::PropertyDef {
    /// Whether the owner's own bytes hold its value.
    #[inline]
    fn is_inline(&self) -> bool {
        self.behind_pointer.is_none() && !matches!(self.kind, Kind::Struct | Kind::Collection)
    }
}

impl core::fmt::Debug for Resolved {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Resolved({} in block #{})", self.name(), self.handle)
    }
}
