//! Gets, sets and calls at the end of a path.

use std::format;
use std::vec::Vec;

use super::glue::{Behind, Call, Setter};
use super::resolve::out_of_range;
use super::{Kind, Property, Registry, Struct};
use crate::document::{Document, Type, Want};
use crate::error::{Error, Result, error};
use crate::member::Ptr;
use crate::sdna::primitive::Number;
use crate::sdna::{Endian, Primitive};
use crate::value::Value;

/// Where a path led. Keep it, to use the path every frame without following it again.
///
/// It stays with the block that the path reached, even if a pointer on the way changes. In an array it stays
/// with the position. Once that block is freed, or that position is gone, using it is an error.
#[derive(Clone, Copy)]
pub struct Resolved {
    pub(super) registry: &'static Registry,
    pub(super) handle: usize,
    pub(super) want: Want,
    /// Where `owner` lies in what `want` gives.
    pub(super) offset: usize,
    pub(super) owner: &'static Struct,
    pub(super) place: Place,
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
fn gone() -> Error {
    error!(Pointer, "the array no longer has the element that this path led to")
}

impl Resolved {
    /// The property that the path ends in. `None` if it ends at the root or at an element of a collection.
    pub fn property(&self) -> Option<&'static Property> {
        if let Place::Property { property, .. } = self.place { Some(property) } else { None }
    }

    /// The struct at the end of the path, following a pointer if it ends in one.
    pub fn struct_type(&self, doc: &Document) -> Result<&'static Struct> {
        let mut inside = *self;
        inside.enter(doc).map(|()| inside.owner)
    }

    pub(super) fn name(&self) -> &'static str {
        self.property().map_or(self.owner.name(), Property::name)
    }

    #[inline]
    pub(super) fn bytes<'a>(&self, doc: &'a Document) -> Result<&'a [u8]> {
        self.registry.require_schema(doc)?;
        doc.bytes(self.handle, self.want)?.get(self.offset..self.offset + self.owner.0.size).ok_or_else(gone)
    }

    #[inline]
    fn bytes_mut<'a>(&self, doc: &'a mut Document) -> Result<&'a mut [u8]> {
        self.registry.require_schema(doc)?;
        doc.bytes_mut(self.handle, self.want)?
            .get_mut(self.offset..self.offset + self.owner.0.size)
            .ok_or_else(gone)
    }

    pub(super) fn numbers<'a>(
        &self,
        doc: &'a Document,
        property: &Property,
        primitive: Primitive,
    ) -> Result<&'a [u8]> {
        match self.pointer(doc, property, 0)? {
            0 => Ok(&[]),
            handle => doc.bytes(handle, Type::Primitive(primitive).all()),
        }
    }

    /// The value. A struct that is a whole block gives a pointer to it.
    #[inline]
    pub fn get(&self, doc: &Document) -> Result<Value> {
        match self.place {
            Place::Property { property, rank, start } if property.0.is_inline() => {
                let bytes = self.bytes(doc)?;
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
        match (self.place, self.property().and_then(|property| property.0.behind_pointer)) {
            (Place::Property { property, .. }, Some(Behind::Text)) => {
                Ok(doc.get(Ptr::<str>::from_handle(self.pointer(doc, property, 0)?))?.into())
            }
            (Place::Property { property, rank, start }, Some(Behind::Numbers(primitive))) => {
                let mut values =
                    self.numbers(doc, property, primitive)?.chunks_exact(primitive.size()).map(|bytes| {
                        match primitive.read(bytes, Endian::NATIVE) {
                            Number::Int(n) => Value::Int(n),
                            Number::Float(x) => Value::Float(x),
                        }
                    });
                if rank == 0 { Ok(Value::List(values.collect())) } else { values.nth(start).ok_or_else(gone) }
            }
            _ if self.is_whole_block() => self.bytes(doc).map(|_| Ptr::<()>::from_handle(self.handle).into()),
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
    fn read_only(&self) -> Error {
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
        let mut values = Vec::new();
        let Some(behind) = property.0.behind_pointer else {
            property.flatten(&property.dimensions()[rank.into()..], value, doc, &mut values)?;
            return set(self.bytes_mut(doc)?, start, &values);
        };
        let mut pointer = Ptr::<str>::from_handle(self.pointer(doc, property, 0)?);
        if let Behind::Numbers(primitive) = behind {
            let len = self.numbers(doc, property, primitive)?.len() / primitive.size();
            property.flatten(&[len][rank.into()..], value, doc, &mut values)?;
            if start + values.len() > len {
                return Err(out_of_range(property, start, len));
            } else if len > 0 {
                let out = doc
                    .bytes_mut(pointer.handle(), Type::Primitive(primitive).all())?
                    .chunks_exact_mut(primitive.size());
                out.skip(start)
                    .zip(&values)
                    .for_each(|(out, value)| _ = primitive.write(property.clamp(value), out, Endian::NATIVE));
            }
        } else if let Value::Text(text) = property.accept(value, doc)? {
            if pointer.is_null() {
                doc.refuse_in_blend("adding")?;
                pointer = doc.alloc_text(&text);
            } else {
                doc.set_text(pointer, &text)?;
            }
        }
        // Setting the pointer is what calls the hook.
        set(self.bytes_mut(doc)?, 0, &[pointer.into()])
    }

    /// Calls a function of the struct at the end of the path. An argument of the wrong type, or out of its range,
    /// is an error, and then the function does not run.
    pub fn call(&self, doc: &mut Document, name: &str, arguments: &[Value]) -> Result<Value> {
        let mut on = *self;
        on.enter(doc)?;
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

impl Property {
    fn clamp(&self, value: &Value) -> Number {
        match (value, self.0.range) {
            (&Value::Int(n), Some((Number::Int(min), Number::Int(max)))) => Number::Int(n.clamp(min, max)),
            (_, range) => {
                let x = value.as_f64().unwrap_or(0.0);
                Number::Float(range.map_or(x, |(min, max)| x.clamp(min.to_f64(), max.to_f64())))
            }
        }
    }
}

impl core::fmt::Debug for Resolved {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Resolved({} in block #{})", self.name(), self.handle)
    }
}
