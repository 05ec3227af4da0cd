//! Adding, copying, freeing and listing blocks.

use std::collections::HashSet;
use std::sync::PoisonError;
use std::vec::Vec;

use super::{Document, Type};
use crate::error::{Result, error};
use crate::member::{DnaStruct, Element, Ptr};
use crate::sdna::Struct;
use crate::store::{Aligned, Pointer, View, ViewKey};
use crate::value::source::{Content, Source};

impl Document {
    /// Adds a block with one value.
    ///
    /// If that fails, as it does for a struct from another generated module, the pointer is null, and the next
    /// save fails with the reason. [`Document::try_alloc`] gives the reason at once.
    pub fn alloc<T: Element>(&mut self, value: T) -> Ptr<T> {
        self.alloc_array(&[value]).cast()
    }

    /// Adds a block with a copy of `values`.
    pub fn alloc_array<T: Element>(&mut self, values: &[T]) -> Ptr<[T]> {
        let added = self.try_alloc_array(values);
        self.or_null(added)
    }

    /// Adds a block of text.
    pub fn alloc_text(&mut self, text: &str) -> Ptr<str> {
        let added = self.try_alloc_text(text);
        self.or_null(added)
    }

    /// As [`Document::alloc`], with its error.
    pub fn try_alloc<T: Element>(&mut self, value: T) -> Result<Ptr<T>> {
        self.try_alloc_array(&[value]).map(Ptr::cast)
    }

    /// As [`Document::alloc_array`], with its error.
    pub fn try_alloc_array<T: Element>(&mut self, values: &[T]) -> Result<Ptr<[T]>> {
        let (ty, bytes) = (Type::of::<T>(&self.program)?, bytemuck::cast_slice(values));
        let unknown = self.removed.claim(ty, bytes);
        self.add_block(ty, T::WIDTH, bytes, unknown.as_deref()).map(Ptr::from_handle)
    }

    /// As [`Document::alloc_text`], with its error.
    pub fn try_alloc_text(&mut self, text: &str) -> Result<Ptr<str>> {
        self.drop_settled();
        self.store.push_text(text).map(|position| Ptr::from_handle(self.store.handle(position)))
    }

    fn or_null<T: ?Sized>(&mut self, added: Result<Ptr<T>>) -> Ptr<T> {
        let failure = self.failed_allocation.get_mut().unwrap_or_else(PoisonError::into_inner);
        added
            .map_err(|error| _ = failure.get_or_insert(error.within("an allocation failed")))
            .unwrap_or(Ptr::NULL)
    }

    /// What the store has for a type of the program.
    pub(super) fn content_for(&self, ty: Type) -> Result<Content> {
        match ty {
            Type::Struct(id) => self.pairs.theirs(id).map(Content::Struct).ok_or_else(|| {
                error!(Schema, "the file has no struct `{}`", self.program.get(id).stored_name())
            }),
            Type::Primitive(primitive) => Ok(Content::Primitive(primitive)),
            Type::Pointer | Type::Link => Ok(Content::Pointers),
        }
    }

    /// Returns the handle. `stored` is what the block starts as in the store's layout, if it is not blank.
    pub(crate) fn add_block(
        &mut self,
        ty: Type,
        width: usize,
        bytes: &[u8],
        stored: Option<&[u8]>,
    ) -> Result<usize> {
        self.drop_settled();
        let key = ViewKey { ty: Some(ty), from: self.content_for(ty)? };
        let data = Aligned::copy_of(bytes, ty.align(&self.program))?;
        let is_direct = matches!(key.from, Content::Struct(id) if self.pairs.direct(id).is_some());
        if is_direct || self.pairs.way(&self.store, key)?.load.is_identity() {
            return self.store.push(key.from, width, data).map(|position| self.store.handle(position));
        }
        let count = bytes.len() / self.pairs.way(&self.store, key)?.load.to.size;
        let base = stored
            .map_or_else(|| self.store.blanks(key.from, count), |stored| Aligned::copy_of(stored, 1))?;
        let position = self.store.push(key.from, width, base)?;
        self.store.put_view(position, View::new(key, data));
        self.store.first_view_mut(position).into_iter().for_each(|view| view.dirty = 0..count);
        self.dirty.push(position);
        Ok(self.store.handle(position))
    }

    /// Whether a pointer in a block with this content may own what it points to, unknown to the program.
    pub(super) fn unknown_pointers(&self, content: Content) -> impl Fn(&Pointer) -> bool + use<> {
        fn collect(theirs: Struct<'_>, ours: Struct<'_>, start: usize, known: &mut HashSet<usize>) {
            for member in theirs.data_members() {
                let Some(own) = ours.find_stored(member.stored_name()).filter(|own| member.converts_to(*own))
                else {
                    continue;
                };
                let offsets = (0..member.count().min(own.count()))
                    .map(|index| start + member.offset() + index * member.element_size());
                match member.embedded().filter(|inner| inner.has_pointers()).zip(own.embedded()) {
                    Some((theirs, ours)) => offsets.for_each(|offset| collect(theirs, ours, offset, known)),
                    None => known.extend(offsets.filter(|_| member.is_pointer())),
                }
            }
        }
        let (mut known, size) = (HashSet::new(), content.size(&self.store.schema));
        // In a .blend no two blocks may own one, whatever the program knows.
        match (content, self.pairs.own_type(content).filter(|_| !self.store.is_foreign())) {
            (Content::Struct(theirs), Some(Type::Struct(ours))) => {
                collect(self.store.schema.get(theirs), self.program.get(ours), 0, &mut known);
            }
            (_, Some(_)) => _ = known.insert(0),
            (_, None) => {}
        }
        move |pointer| !known.contains(&(pointer.offset % size))
    }

    /// Adds a copy of a block, with the members that the program does not know. A list node's copy is in no list.
    ///
    /// What only those members lead to is copied too. The pointers that the program knows still point to the same
    /// blocks, but in a .blend, where the copy gets its own of all the data that the original owns.
    pub fn duplicate<T: ?Sized>(&mut self, original: Ptr<T>) -> Result<Ptr<T>> {
        let position = self.store_mut()?.position(original.handle())?;
        let content = match self.store.entry(position).content {
            Content::Raw => self
                .store
                .owners_of(position)?
                .first()
                .map_or(Content::Raw, |owner| owner.slot.content(&self.store.schema)),
            content => content,
        };
        let copy = self.store.duplicate(position, content, &self.unknown_pointers(content))?;
        Ok(Ptr::from_handle(self.store.handle(copy)))
    }

    /// Removes a block, but not those that it points to. Other pointers to it become stale.
    ///
    /// In a .blend, an ID's data goes with it, and pointers to any of that are written as null.
    pub fn free<T: ?Sized>(&mut self, block: Ptr<T>) -> Result<()> {
        self.begin_edit();
        self.store.free(self.position(block.handle())?)?;
        if self.store.is_sparse() { self.store_mut()?.compact() } else { Ok(()) }
    }

    /// Frees the blocks that the root does not lead to, and returns how many those were.
    ///
    /// It also follows the members that the program does not know. In a .blend, every ID stays, with the data that
    /// it leads to.
    pub fn collect_garbage(&mut self) -> Result<usize> {
        let held = self.held.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        let held: Vec<_> = held
            .iter()
            .filter_map(|handles| handles.upgrade())
            .flat_map(|handles| handles.to_vec())
            .collect();
        self.store_mut()?.collect_garbage(&held)
    }

    /// Every block of exactly this struct, in order. In a .blend, an ID that is embedded in another is left out.
    ///
    /// [`Document::for_each_mut`] also finds the struct in arrays, and inside other structs.
    pub fn all<T: DnaStruct>(&self) -> Result<Vec<Ptr<T>>> {
        let Some(ty) = self.stored_struct::<T>()? else { return Ok(Vec::new()) };
        let listed = self.store.live().filter(|&position| self.store.entry(position).is_listed_as(ty));
        Ok(listed.map(|position| Ptr::from_handle(self.store.handle(position))).collect())
    }

    /// Fails if the program cannot do without a struct that a foreign file lacks.
    pub(super) fn stored_struct<T: DnaStruct>(&self) -> Result<Option<Struct<'_>>> {
        let Type::Struct(id) = Type::of::<T>(&self.program)? else { return Ok(None) };
        let (ours, theirs) = (self.program.get(id), self.pairs.theirs(id));
        if theirs.is_none() && ours.note().required {
            let name = ours.stored_name();
            let hint = crate::nearest::did_you_mean(name, self.store.schema.structs().map(Struct::name));
            return Err(error!(
                Schema,
                "the file has no struct `{name}`{hint}\nif some files lack it, mark it `#[dna(default)]`"
            ));
        }
        Ok(theirs.map(|id| self.store.schema.get(id)))
    }
}
