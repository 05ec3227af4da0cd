//! Properties whose values lie in other blocks, and collections that grow.

use std::vec::Vec;

use super::glue::{Behind, Setter};
use super::resolved::{Place, gone};
use super::{Kind, Property, Resolved, Struct};
use crate::document::{Document, OwnList, RawArray, Type, Want};
use crate::edit::list::Links;
use crate::error::{Result, error};
use crate::member::Ptr;
use crate::sdna::primitive::Number;
use crate::sdna::{Endian, Primitive};
use crate::text::until_nul;
use crate::value::Value;

impl Property {
    /// For an array of values behind a pointer: how its block is read, and the size of a value.
    pub(super) fn array_type(&self) -> Option<(Want, usize)> {
        let (ty, size, values) = match self.0.behind_pointer? {
            Behind::Numbers(primitive) => (Type::Primitive(primitive), primitive.size(), 1),
            Behind::Texts => (Type::Primitive(Primitive::Char), self.0.text_len, self.0.text_len),
            Behind::TextPointers => (Type::Pointer, size_of::<usize>(), 1),
            Behind::Text | Behind::Structs | Behind::ListNodes => return None,
        };
        Some((Want { width: values * self.row_len(), ..ty.all() }, size))
    }

    /// How many values make one element of that array.
    pub(super) fn row_len(&self) -> usize {
        self.0.row.iter().product()
    }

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

/// Whether a change to this block would show through another pointer too.
fn is_shared(doc: &mut Document, handle: usize) -> Result<bool> {
    let store = doc.store_mut()?;
    Ok(store.owners_of(store.position(handle)?)?.len() > 1)
}

/// A pointer to `text`, to take the place of `old`.
fn replace_text(doc: &mut Document, old: usize, text: &Value) -> Result<Ptr<str>> {
    let (pointer, text) = (Ptr::from_handle(old), text.as_str().unwrap_or_default());
    if old == 0 || is_shared(doc, old)? {
        doc.try_alloc_text(text)
    } else {
        doc.set_text(pointer, text).map(|()| pointer)
    }
}

fn text_at(doc: &Document, handle: usize) -> Result<Value> {
    Ok(doc.get(Ptr::<str>::from_handle(handle))?.into())
}

impl Resolved {
    /// The bytes of the whole elements of an array of values.
    pub(super) fn values<'a>(
        &self,
        doc: &'a Document,
        property: &Property,
        (want, size): (Want, usize),
    ) -> Result<&'a [u8]> {
        let bytes = match self.pointer(doc, property, 0)? {
            0 => &[],
            handle => doc.bytes(handle, want)?,
        };
        Ok(&bytes[..bytes.len() - bytes.len() % (size * property.row_len())])
    }

    /// The dimensions that are left after `rank` indices, and the range of values that they cover.
    fn span(
        &self,
        doc: &Document,
        property: &Property,
        rank: u8,
        start: usize,
    ) -> Result<(Vec<usize>, std::ops::Range<usize>)> {
        let (mut dimensions, total) = match property.array_type() {
            Some(ty) => {
                let total = self.values(doc, property, ty)?.len() / ty.1;
                ([&[total / property.row_len()], property.0.row].concat(), total)
            }
            None => (property.dimensions().into(), usize::MAX),
        };
        dimensions.drain(..usize::from(rank));
        let end = start + dimensions.iter().product::<usize>();
        if end > total { Err(gone()) } else { Ok((dimensions, start..end)) }
    }

    pub(super) fn get_behind(
        &self,
        doc: &Document,
        property: &Property,
        rank: u8,
        start: usize,
    ) -> Result<Value> {
        let (dimensions, range) = self.span(doc, property, rank, start)?;
        let Some(ty @ (_, size)) = property.array_type() else {
            let texts =
                range.map(|at| text_at(doc, self.pointer(doc, property, at)?)).collect::<Result<Vec<_>>>()?;
            return Ok(property.gather(&dimensions, 0, &|at| texts[at].clone()));
        };
        let bytes = &self.values(doc, property, ty)?[range.start * size..range.end * size];
        let values = bytes.chunks_exact(size).map(|bytes| match property.0.behind_pointer {
            Some(Behind::Numbers(primitive)) => Ok(match primitive.read(bytes, Endian::NATIVE) {
                Number::Int(n) => Value::Int(n),
                Number::Float(x) => Value::Float(x),
            }),
            Some(Behind::Texts) => Ok((&*std::string::String::from_utf8_lossy(until_nul(bytes))).into()),
            _ => text_at(doc, bytemuck::pod_read_unaligned(bytes)),
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        Ok(property.gather(&dimensions, 0, &|at| values[at].clone()))
    }

    /// The handle of the array, once this is its only owner.
    fn own_array(&self, doc: &mut Document, property: &Property) -> Result<usize> {
        let handle = self.pointer(doc, property, 0)?;
        if handle != 0 && is_shared(doc, handle)? {
            Ok(doc.duplicate(Ptr::<()>::from_handle(handle))?.handle())
        } else {
            Ok(handle)
        }
    }

    pub(super) fn set_behind(
        &self,
        doc: &mut Document,
        property: &Property,
        set: Setter,
        value: &Value,
    ) -> Result<()> {
        let Place::Property { rank, start, .. } = self.place else { return Ok(()) };
        let ((dimensions, range), mut values) = (self.span(doc, property, rank, start)?, Vec::new());
        property.flatten(&dimensions, value, doc, &mut values)?;
        let Some((want, size)) = property.array_type() else {
            for (at, value) in range.zip(&mut values) {
                *value = replace_text(doc, self.pointer(doc, property, at)?, value)?.into();
            }
            // Setting the pointer is what calls the hook.
            return set(self.bytes_mut(doc)?, start, &values);
        };
        let handle = self.own_array(doc, property)?;
        for (range, value) in range.map(|at| at * size..(at + 1) * size).zip(&values) {
            let mut bytes = doc.bytes(handle, want)?[range.clone()].to_vec();
            match (property.0.behind_pointer, value) {
                (Some(Behind::Numbers(primitive)), _) => {
                    _ = primitive.write(property.clamp(value), &mut bytes, Endian::NATIVE)
                }
                (Some(Behind::Texts), Value::Text(text)) => {
                    bytes.fill(0);
                    bytes[..text.len()].copy_from_slice(text.as_bytes());
                }
                _ => {
                    bytes = replace_text(doc, bytemuck::pod_read_unaligned(&bytes), value)?
                        .handle()
                        .to_ne_bytes()
                        .into()
                }
            }
            doc.bytes_mut(doc.position(handle)?, want, range)?.copy_from_slice(&bytes);
        }
        set(self.bytes_mut(doc)?, 0, &[Ptr::<()>::from_handle(handle).into()])
    }

    fn growing(&self) -> Result<&'static Property> {
        match self.place {
            Place::Property { property, rank: 0, .. }
                if property.0.behind_pointer.is_some_and(|behind| behind != Behind::Text) =>
            {
                if property.kind() != Kind::Collection && property.is_read_only() {
                    Err(self.read_only())
                } else {
                    Ok(property)
                }
            }
            _ => Err(error!(Path, "`{}` is not a list, or an array behind a pointer", self.name())),
        }
    }

    fn list<'a>(&self, doc: &'a mut Document, property: &Property) -> Result<OwnList<'a>> {
        let offset = self.locate(doc)?.1.start + property.0.offset;
        Ok(OwnList { doc, owner: self.handle, want: self.want, offset })
    }

    /// Changes the length of an array behind a pointer, which may be null. `change` gets the bytes of a new element.
    fn resize(
        &self,
        doc: &mut Document,
        property: &Property,
        change: &dyn Fn(&mut RawArray<'_>, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let (want, blank) = match (property.array_type(), property.0.target) {
            (Some((want, size)), _) => (want, std::vec![0; size * property.row_len()]),
            (_, Some(target)) => (target.ty().all(), (target.0.default)()),
            _ => return Err(gone()),
        };
        let handle = match self.own_array(doc, property)? {
            0 => doc.add_block(want.ty, want.width, &[], None)?,
            handle => handle,
        };
        change(&mut RawArray::new(doc, handle, want, blank.len())?, &blank)?;
        match property.0.set {
            Some(set) => set(self.bytes_mut(doc)?, 0, &[Ptr::<()>::from_handle(handle).into()]),
            None => {
                self.bytes_mut(doc)?[property.0.offset..][..size_of::<usize>()]
                    .copy_from_slice(&handle.to_ne_bytes());
                Ok(())
            }
        }
    }

    /// Adds an element with its defaults at the end of a list, or of an array behind a pointer, and returns it.
    pub fn push(&self, doc: &mut Document) -> Result<Self> {
        let property = self.growing()?;
        if let (Some(Behind::ListNodes), Some(target)) = (property.0.behind_pointer, property.0.target) {
            return self.push_node(doc, target);
        }
        let len = self.len(doc)?;
        self.resize(doc, property, &|array, blank| {
            let mut element = blank.to_vec();
            if let Some(Behind::Numbers(primitive)) = property.0.behind_pointer {
                let zero = property.clamp(&Value::Int(0));
                element
                    .chunks_exact_mut(primitive.size())
                    .for_each(|out| _ = primitive.write(zero, out, Endian::NATIVE));
            }
            array.insert(len, &element, None);
            Ok(())
        })?;
        self.at(doc, len)
    }

    /// As [`Resolved::push`], for a list that is to get a node of a struct which inherits from the one that it lists.
    pub fn push_node(&self, doc: &mut Document, ty: &'static Struct) -> Result<Self> {
        let property = self.growing()?;
        let is_listed = std::iter::successors(Some(ty), |ty| ty.base())
            .any(|base| property.0.target.is_some_and(|target| std::ptr::eq(base, target)));
        if property.0.behind_pointer != Some(Behind::ListNodes) || !is_listed {
            return Err(error!(Value, "`{}` is not a list that takes a `{}`", self.name(), ty.name()));
        }
        self.bytes(doc)?;
        let node = doc.add_block(ty.ty(), 1, &(ty.0.default)(), None)?;
        self.list(doc, property)?
            .push_back(node)
            .or_else(|error| doc.free(Ptr::<()>::from_handle(node)).and(Err(error)))?;
        self.registry.block(doc, node, Some(ty))
    }

    /// Takes the element at `index` out of a list, or of an array behind a pointer. A node is freed, unless a pointer is to it.
    pub fn remove(&self, doc: &mut Document, index: usize) -> Result<()> {
        let (property, element) = (self.growing()?, self.at(doc, index)?);
        if property.0.behind_pointer != Some(Behind::ListNodes) {
            return self.resize(doc, property, &|array, _| {
                array.remove(index..index + 1);
                Ok(())
            });
        }
        self.list(doc, property)?.remove(element.handle)?;
        let store = doc.store_mut()?;
        store.free_unowned(std::vec![store.position(element.handle)?])
    }
}
