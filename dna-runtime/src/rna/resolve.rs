//! Follows a path through a document's properties.

use std::format;
use std::vec::Vec;

use super::glue::Behind;
use super::resolved::{Element, Place};
use super::{Kind, Property, Registry, Resolved, Struct};
use crate::document::{Document, Type};
use crate::error::{Result, error};
use crate::member::Ptr;
use crate::sdna::StructId;
use crate::value::Value;
use crate::value::path::{Matches, Node, Steps, no_such_name, out_of_range};

impl Registry {
    /// Finds what a path such as `objects["Cube"].location[0]` names, starting at the document's root.
    ///
    /// The empty path is the root itself.
    #[inline]
    pub fn resolve(&'static self, doc: &Document, path: &str) -> Result<Resolved> {
        self.resolve_from(doc, doc.root_block()?, path)
    }

    /// As [`Registry::resolve`], starting at any block whose struct has RNA.
    #[inline]
    pub fn resolve_from<T>(&'static self, doc: &Document, start: Ptr<T>, path: &str) -> Result<Resolved> {
        self.follow(doc, start.handle(), path).map(|cursor| cursor.at)
    }

    #[inline(always)]
    fn follow<'a>(&'static self, doc: &'a Document, start: usize, path: &str) -> Result<Cursor<'a>> {
        self.require_schema(doc)?;
        let mut cursor = self.cursor(doc, start, None)?;
        Steps::new(path).lead(&mut cursor).map(|_| cursor)
    }

    /// The value at a path from the root.
    pub fn get(&'static self, doc: &Document, path: &str) -> Result<Value> {
        let Cursor { at, bytes, .. } = self.follow(doc, doc.root_block()?.handle(), path)?;
        at.get_in(doc, bytes)
    }

    /// Sets the value at a path from the root, as [`Resolved::set`] does.
    pub fn set(&'static self, doc: &mut Document, path: &str, value: impl Into<Value>) -> Result<()> {
        self.follow(doc, doc.root_block()?.handle(), path)?.at.set(doc, value)
    }

    /// Adds an element to the collection at a path from the root, as [`Resolved::push`] does.
    pub fn push(&'static self, doc: &mut Document, path: &str) -> Result<Resolved> {
        self.resolve(doc, path)?.push(doc)
    }

    /// Calls a function, which is the last name of the path: `objects["Cube"].translate`.
    pub fn call(&'static self, doc: &mut Document, path: &str, arguments: &[Value]) -> Result<Value> {
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        self.resolve(doc, owner)?.call(doc, name, arguments)
    }

    #[inline(always)]
    pub(super) fn require_schema(&self, doc: &Document) -> Result<()> {
        if doc.schema().fingerprint() == self.0.fingerprint { Ok(()) } else { Err(other_schema()) }
    }

    pub(super) fn block(
        &'static self,
        doc: &Document,
        handle: usize,
        declared: Option<&'static Struct>,
    ) -> Result<Resolved> {
        self.cursor(doc, handle, declared).map(|cursor| cursor.at)
    }

    /// A block, as the most derived struct that has RNA, or else as the `declared` one.
    #[inline(always)]
    fn cursor<'a>(
        &'static self,
        doc: &'a Document,
        handle: usize,
        declared: Option<&'static Struct>,
    ) -> Result<Cursor<'a>> {
        let plain = doc.plain_struct(handle).and_then(|(id, bytes)| match declared {
            Some(declared) => (declared.0.dna_index == id.0).then_some((declared, bytes)),
            None => self.with_index(id).map(|owner| (owner, bytes)),
        });
        let (owner, bytes) = plain.map_or_else(|| self.derived(doc, handle, declared), Ok)?;
        let (want, element) = (owner.ty().one(), Element::NONE);
        let bytes = bytes.get(..owner.0.size).ok_or_else(super::resolved::gone)?;
        Ok(Cursor {
            doc,
            bytes,
            at: Resolved { registry: self, handle, want, element, offset: 0, owner, place: Place::Struct },
        })
    }

    #[inline(always)]
    fn with_index(&self, id: StructId) -> Option<&'static Struct> {
        self.structs().iter().copied().find(|entry| entry.0.dna_index == id.0)
    }

    #[inline(never)]
    fn derived<'a>(
        &self,
        doc: &'a Document,
        handle: usize,
        declared: Option<&'static Struct>,
    ) -> Result<(&'static Struct, &'a [u8])> {
        let own = doc.own_struct(doc.position(handle)?);
        declared.map(|declared| doc.bytes(handle, declared.ty().one())).transpose()?;
        let derived =
            own.and_then(|id| doc.schema().get(id).bases().find_map(|base| self.with_index(base.id())));
        let Some(owner) = derived.or(declared) else {
            return Err(error!(Path, "`{}` has no RNA", doc.type_of(Ptr::<()>::from_handle(handle))?));
        };
        Ok((owner, doc.bytes(handle, owner.ty().one())?))
    }
}

#[cold]
fn other_schema() -> crate::Error {
    error!(Schema, "this RNA was generated with another schema than the document's")
}

impl Struct {
    #[inline(always)]
    pub(super) fn ty(&self) -> Type {
        Type::Struct(StructId(self.0.dna_index))
    }
}

/// A position, with the bytes of its struct.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    doc: &'a Document,
    bytes: &'a [u8],
    pub at: Resolved,
}

// The steps are inlined into one loop, which keeps the position in registers instead of copying it at each.
impl Node for Cursor<'_> {
    #[inline(always)]
    fn member(&mut self, name: &str) -> Result<()> {
        self.enter()?;
        self.at.place = Place::Property { property: self.at.owner.property(name)?, rank: 0, start: 0 };
        Ok(())
    }

    #[inline(always)]
    fn index(&mut self, index: usize) -> Result<()> {
        let Place::Property { property, rank, start } = self.at.place else {
            return Err(self.not_a_collection());
        };
        if property.kind() == Kind::Collection {
            return self.element(property, index);
        }
        let (len, inner) = match property.dimensions().split_at_checked(usize::from(rank) + 1) {
            Some((outer, inner)) => (outer[usize::from(rank)], inner),
            None => (self.at.len(self.doc)?, &property.0.row[usize::from(rank)..]),
        };
        if index >= len {
            return Err(out_of_range(&format_args!("`{}`", property.name()), index, len));
        }
        self.at.place = Place::Property {
            property,
            rank: rank + 1,
            start: start + index * inner.iter().product::<usize>(),
        };
        Ok(())
    }

    #[inline(never)]
    fn key(&mut self, name: &str) -> Result<()> {
        let Some(property) = self.at.property().filter(|property| property.kind() == Kind::Collection) else {
            return Err(self.not_a_collection());
        };
        let (elements, doc, within) =
            (self.at.elements(self.doc)?, self.doc, format!("`{}`", property.name()));
        let name_of = |element: &Resolved| {
            let mut cursor = element.cursor(doc)?;
            cursor.member("name").and_then(|()| cursor.at.get(doc))
        };
        let mut matches = Matches::default();
        for element in &elements {
            let is_match = match element.owner.0.has_name {
                Some(has_name) => has_name(element.bytes(doc)?, name),
                None => name_of(element)?.as_str() == Some(name),
            };
            matches.next(is_match, name, &within)?;
        }
        let position = matches.found.ok_or_else(|| {
            let names: Vec<_> = elements.iter().filter_map(|element| name_of(element).ok()).collect();
            no_such_name(&within, name, &mut names.iter().filter_map(Value::as_str))
        })?;
        elements[position].cursor(doc).map(|cursor| *self = cursor)
    }

    fn stops_at_all(&mut self) -> Result<bool> {
        Err(error!(Path, "a property path names one value; `Resolved::elements` gives them all"))
    }
}

impl Cursor<'_> {
    #[cold]
    fn not_a_collection(&self) -> crate::Error {
        error!(Path, "`{}` is not a collection", self.at.name())
    }

    #[inline(always)]
    fn descend(&mut self, offset: usize, owner: &'static Struct) {
        self.bytes = &self.bytes[offset..][..owner.0.size];
        self.at = Resolved { offset: self.at.offset + offset, owner, place: Place::Struct, ..self.at };
    }

    /// Moves from a pointer or an embedded struct into that struct.
    #[inline(always)]
    pub fn enter(&mut self) -> Result<()> {
        let Place::Property { property, rank, start } = self.at.place else { return Ok(()) };
        match (property.kind(), property.0.target) {
            (Kind::Struct, Some(owner)) => self.descend(property.0.offset, owner),
            (Kind::Pointer, target) if usize::from(rank) == property.dimensions().len() => {
                *self = self.at.registry.cursor(self.doc, property.handle_in(self.bytes, start), target)?;
            }
            (Kind::Collection | Kind::Pointer, _) => {
                return Err(error!(
                    Path,
                    "`{}` has many elements: pick one with [0] or [\"name\"]",
                    self.at.name()
                ));
            }
            _ => return Err(error!(Path, "`{}` is a value, and has no properties", self.at.name())),
        }
        Ok(())
    }

    #[inline(always)]
    fn element(&mut self, property: &Property, index: usize) -> Result<()> {
        let (doc, mut len) = (self.doc, 0);
        match (property.0.behind_pointer, property.0.target) {
            (Some(Behind::Structs), Some(owner)) => {
                let (handle, want) = (property.handle_in(self.bytes, 0), owner.ty().all());
                let position = (handle != 0).then(|| doc.position(handle)).transpose()?;
                let all = position.map_or(Ok(&[][..]), |position| doc.bytes_at(position, want))?;
                len = all.len() / owner.0.size;
                if let Some(position) = position.filter(|_| index < len) {
                    let element =
                        Element { id: doc.store().element_id(position, index), index, size: owner.0.size };
                    self.at =
                        Resolved { handle, want, element, offset: 0, owner, place: Place::Struct, ..self.at };
                    self.bytes = &all[index * owner.0.size..][..owner.0.size];
                    return Ok(());
                }
            }
            (None, Some(owner)) => {
                len = property.dimensions().iter().product();
                if index < len {
                    self.descend(property.0.offset + index * owner.0.size, owner);
                    return Ok(());
                }
            }
            _ => {
                let mut nodes = doc.list_from::<()>(property.handle_in(self.bytes, 0));
                while len < index && nodes.next().transpose()?.is_some() {
                    len += 1;
                }
                if let Some(node) = nodes.peek() {
                    return self
                        .at
                        .registry
                        .cursor(doc, node, property.0.target)
                        .map(|cursor| *self = cursor);
                }
            }
        }
        Err(out_of_range(&format_args!("`{}`", property.name()), index, len))
    }
}

impl Property {
    /// The pointer at `at`, or a list's first node.
    #[inline(always)]
    fn handle_in(&self, owner: &[u8], at: usize) -> usize {
        if self.kind() == Kind::Collection {
            return bytemuck::pod_read_unaligned(&owner[self.0.offset..][..size_of::<usize>()]);
        }
        if let Value::Pointer(pointer) = (self.0.get)(owner, at) { pointer.handle() } else { 0 }
    }
}

impl Resolved {
    pub(super) fn cursor<'a>(&self, doc: &'a Document) -> Result<Cursor<'a>> {
        Ok(Cursor { doc, bytes: self.bytes(doc)?, at: *self })
    }

    pub(super) fn pointer(&self, doc: &Document, property: &Property, at: usize) -> Result<usize> {
        Ok(property.handle_in(self.bytes(doc)?, at))
    }

    /// One element of a collection, or of an array of values.
    pub(super) fn at(&self, doc: &Document, index: usize) -> Result<Self> {
        let mut cursor = self.cursor(doc)?;
        cursor.index(index).map(|()| cursor.at)
    }

    /// What a path names that starts here.
    pub fn resolve(&self, doc: &Document, path: &str) -> Result<Self> {
        let mut cursor = self.cursor(doc)?;
        Steps::new(path).lead(&mut cursor).map(|_| cursor.at)
    }

    /// Each element of a collection, or of an array of values.
    ///
    /// A list node of a type that the program does not know is left out.
    pub fn elements(&self, doc: &Document) -> Result<Vec<Self>> {
        match self.place {
            Place::Property { property, .. } if property.0.behind_pointer == Some(Behind::ListNodes) => {
                let nodes =
                    doc.list_from::<()>(self.pointer(doc, property, 0)?).collect::<Result<Vec<_>>>()?;
                Ok(nodes
                    .iter()
                    .filter_map(|node| self.registry.block(doc, node.handle(), property.0.target).ok())
                    .collect())
            }
            _ => (0..self.len(doc)?).map(|index| self.at(doc, index)).collect(),
        }
    }

    /// How many elements a collection or an array has.
    pub fn len(&self, doc: &Document) -> Result<usize> {
        let not_many = || error!(Path, "`{}` is not an array or a collection", self.name());
        let Place::Property { property, rank, .. } = self.place else { return Err(not_many()) };
        match (property.0.behind_pointer, property.array_type(), property.0.target) {
            (Some(Behind::ListNodes), ..) => doc
                .list_from::<()>(self.pointer(doc, property, 0)?)
                .try_fold(0, |len, node| node.map(|_| len + 1)),
            (Some(Behind::Structs), _, Some(owner)) => match self.pointer(doc, property, 0)? {
                0 => Ok(0),
                handle => Ok(doc.bytes(handle, owner.ty().all())?.len() / owner.0.size),
            },
            (_, Some(ty), _) if rank == 0 => {
                Ok(self.values(doc, property, ty)?.len() / ty.1 / property.row_len())
            }
            (_, Some(_), _) => property.0.row.get(usize::from(rank) - 1).copied().ok_or_else(not_many),
            _ if property.kind() == Kind::Collection => Ok(property.dimensions().iter().product()),
            _ => property.dimensions().get(usize::from(rank)).copied().ok_or_else(not_many),
        }
    }
}
