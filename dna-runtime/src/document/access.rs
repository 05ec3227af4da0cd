//! Reading and changing blocks through pointers.

use std::ops::Range;

use super::pairs::Pairs;
use super::target::sealed::Target as _;
use super::target::{Length, Want, empty_block};
use super::{Document, Target, Type};
use crate::error::{Result, error};
use crate::member::{Element, Ptr};
use crate::sdna::StructId;
use crate::store::{Store, View, ViewKey};
use crate::value::source::{Content, Entry, Source};

/// How a block that is being edited is got at.
#[derive(Clone, Copy)]
pub(super) struct Opened {
    pub position: usize,
    pub key: ViewKey,
    /// The size of a value in the block's first view, or `None` if the store's own bytes serve.
    pub view_size: Option<usize>,
    pub align: usize,
}

impl Document {
    /// What a pointer points to: a value, an array or a text. A null array or text is empty.
    ///
    /// A stale pointer, or one to another type, is an error. A pointer to a struct also resolves when its
    /// block starts with that struct.
    #[inline]
    pub fn get<T: Target + ?Sized>(&self, pointer: Ptr<T>) -> Result<&T> {
        match T::null() {
            Some(empty) if pointer.is_null() => Ok(empty),
            _ => T::from_block(self.bytes(pointer.handle(), T::want(&self.program)?)?, self.length()),
        }
    }

    /// The first `count` elements. A .blend's raw block may be longer than its array, whose count is a member.
    pub fn get_first<T: Element>(&self, pointer: Ptr<[T]>, count: usize) -> Result<&[T]> {
        let all = self.get(pointer)?;
        all.get(..count)
            .ok_or_else(|| error!(Pointer, "{count} elements are wanted, but the block has {}", all.len()))
    }

    /// A value to change. For an array see [`Document::array_mut`], and for a text [`Document::set_text`].
    #[inline]
    pub fn get_mut<T: Element>(&mut self, pointer: Ptr<T>) -> Result<&mut T> {
        let want = T::want(&self.program)?;
        let bytes = self.bytes_mut(self.position(pointer.handle())?, want, 0..size_of::<T>())?;
        bytemuck::try_from_bytes_mut(bytes).map_err(|_| empty_block())
    }

    /// A copy of a value. Unlike [`Document::get`], this keeps no converted block in memory.
    pub fn read<T: Element>(&self, pointer: Ptr<T>) -> Result<T> {
        let (want, position) = (T::want(&self.program)?, self.position(pointer.handle())?);
        let key = self.route(position, want)?;
        if key.ty != Some(want.ty) || self.store.first_view(position).is_some() {
            return self.get(pointer).copied();
        } else if Pairs::count(&self.store, position, key.from)? < T::WIDTH {
            return Err(empty_block());
        }
        let mut value = T::zeroed();
        self.pairs
            .load_into(&self.store, position, key, 0, bytemuck::bytes_of_mut(&mut value))
            .map(|()| value)
    }

    /// Replaces a text, for every pointer to it.
    pub fn set_text(&mut self, pointer: Ptr<str>, text: &str) -> Result<()> {
        let position = self.position(pointer.handle())?;
        self.route(position, str::want(&self.program)?)?;
        self.begin_edit();
        self.pairs.settle(&mut self.store, position)?;
        self.refuse_shared(position)?;
        self.store.set_text(position, text)
    }

    /// The same handle as a pointer to `U`, if the block can be read as that.
    pub fn cast<U: Target + ?Sized>(&self, pointer: Ptr<impl ?Sized>) -> Result<Ptr<U>> {
        self.route(self.position(pointer.handle())?, U::want(&self.program)?).map(|_| pointer.cast())
    }

    #[inline]
    pub(crate) fn position(&self, handle: usize) -> Result<usize> {
        self.store.position(handle)
    }

    #[inline]
    pub(crate) fn store(&self) -> &Store<'static> {
        &self.store
    }

    pub(super) fn length(&self) -> Length {
        if self.store.is_foreign() { Length::UpperBound } else { Length::Exact }
    }

    /// Whether the store has a block in just the wanted layout.
    #[inline(always)]
    fn is_direct(&self, entry: &Entry, want: Want) -> bool {
        let is_same = match (entry.content, want.ty) {
            (Content::Struct(id), Type::Struct(wanted)) => self.pairs.direct(id) == Some(wanted),
            (Content::Struct(id), Type::Link) => {
                self.pairs.direct(id).is_some() && self.store.schema.get(id).is_list_node()
            }
            (Content::Primitive(stored), Type::Primitive(wanted)) => {
                stored == wanted && !self.store.is_foreign()
            }
            _ => false,
        };
        is_same && want.takes_rows_of(entry.width)
    }

    /// The block from the wanted value on.
    #[inline(always)]
    pub(crate) fn bytes(&self, handle: usize, want: Want) -> Result<&[u8]> {
        match self.store.unviewed_by_handle(handle) {
            Some((entry, bytes)) if self.serves(entry, bytes, want) => Ok(bytes),
            _ => self.bytes_by_position(handle, want),
        }
    }

    #[inline(never)]
    fn bytes_by_position(&self, handle: usize, want: Want) -> Result<&[u8]> {
        self.bytes_at(self.position(handle)?, want)
    }

    /// The program's struct and the bytes of a block that needs no converting.
    #[inline(always)]
    pub(crate) fn plain_struct(&self, handle: usize) -> Option<(StructId, &[u8])> {
        let (entry, bytes) = self.store.unviewed_by_handle(handle)?;
        let Content::Struct(id) = entry.content else { return None };
        self.pairs
            .direct(id)
            .filter(|&id| self.serves(entry, bytes, Type::Struct(id).one()))
            .map(|id| (id, bytes))
    }

    #[inline(always)]
    fn serves(&self, entry: &Entry, bytes: &[u8], want: Want) -> bool {
        self.is_direct(entry, want) && bytes.as_ptr().addr() & (want.align - 1) == 0
    }

    #[inline(always)]
    pub(crate) fn bytes_at(&self, position: usize, want: Want) -> Result<&[u8]> {
        match self.store.unviewed(position) {
            Some((entry, bytes)) if self.serves(entry, bytes, want) => Ok(bytes),
            _ => self.bytes_by_route(position, want),
        }
    }

    fn bytes_by_route(&self, position: usize, want: Want) -> Result<&[u8]> {
        let (entry, first) = (self.store.entry(position), self.store.first_view(position));
        let whole = ViewKey { ty: Some(want.ty), from: entry.content };
        if let Some(view) = first.filter(|view| view.key == whole && want.takes_rows_of(entry.width)) {
            return Ok(view.data.bytes());
        }
        let (key, is_dirty) = (self.route(position, want)?, first.is_some_and(|view| !view.dirty.is_empty()));
        if let Some(bytes) =
            self.store.at_hand(position).filter(|bytes| !is_dirty && bytes.as_ptr().addr() % want.align == 0)
            && self.pairs.way(&self.store, key)?.load.is_identity()
        {
            return Ok(
                &bytes[..Pairs::count(&self.store, position, key.from)? * key.from.size(&self.store.schema)]
            );
        }
        let view = self.store.view(position, key, &|| {
            if !is_dirty {
                return self.pairs.load(&self.store, position, key);
            }
            let mut settled = self.store.clone();
            self.pairs.settle(&mut settled, position)?;
            self.pairs.load(&settled, position, key)
        });
        Ok(view?.data.bytes())
    }

    /// These bytes of a block in the wanted layout, to change.
    #[inline(always)]
    pub(crate) fn bytes_mut(
        &mut self,
        position: usize,
        want: Want,
        range: Range<usize>,
    ) -> Result<&mut [u8]> {
        self.begin_edit();
        let opened = match self.store.unviewed(position) {
            Some((entry, _)) if self.is_direct(entry, want) => Opened {
                position,
                key: ViewKey { ty: None, from: entry.content },
                view_size: None,
                align: want.align,
            },
            _ => self.open_block(position, want)?,
        };
        self.opened_mut(opened, range.clone())?.get_mut(range).ok_or_else(empty_block)
    }

    /// All bytes of an opened block, to change within `range`.
    #[inline(always)]
    pub(super) fn opened_mut(&mut self, opened: Opened, range: Range<usize>) -> Result<&mut [u8]> {
        let Some(size) = opened.view_size else {
            return self.store.bytes_mut(opened.position, range, opened.align);
        };
        let view = self.store.first_view_mut(opened.position).ok_or_else(empty_block)?;
        let (start, end) = (range.start / size, range.end.min(view.data.bytes().len()).div_ceil(size));
        if start < end && view.dirty.is_empty() {
            self.dirty.push(opened.position);
            view.dirty = start..end;
        } else if start < end {
            view.dirty = view.dirty.start.min(start)..view.dirty.end.max(end);
        }
        Ok(view.data.bytes_mut())
    }

    /// Makes the wanted layout the only one in which the block has edits.
    pub(super) fn open_block(&mut self, position: usize, want: Want) -> Result<Opened> {
        let mut key = self.route(position, want)?;
        let is_open =
            self.store.first_view(position).is_some_and(|view| view.key == key && !view.dirty.is_empty());
        if !is_open {
            self.pairs.settle(&mut self.store, position)?;
            self.refuse_shared(position)?;
            key.from = self.widened(position, key)?;
        }
        let load = &self.pairs.way(&self.store, key)?.load;
        let view_size = (!load.is_identity()).then_some(load.to.size);
        if view_size.is_none() {
            Pairs::count(&self.store, position, key.from)?;
        } else if self.store.first_view(position).is_none_or(|view| view.key != key) {
            self.store.put_view(position, View::new(key, self.pairs.load(&self.store, position, key)?));
        }
        Ok(Opened { position, key, view_size, align: want.align })
    }

    /// Gives a block a type that holds whatever the program may write to it.
    fn widened(&mut self, position: usize, key: ViewKey) -> Result<Content> {
        if !self.store.slots(key.from).is_empty() {
            self.store.give_type(position, key.from)?;
        }
        let (Content::Primitive(stored), Some(Type::Primitive(ours)), false) =
            (key.from, key.ty, self.store.is_foreign())
        else {
            return Ok(key.from);
        };
        let wider = stored.join(ours).unwrap_or(ours);
        if wider != stored && !Pairs::convert_numbers(&mut self.store, position, stored, wider)? {
            let (handle, ours, theirs) = (self.store.handle(position), ours.rust_name(), stored.rust_name());
            return Err(error!(
                Schema,
                "cannot edit array #{handle}: no type holds both its `{theirs}` and `{ours}`; replace it with a new array"
            ));
        }
        Ok(Content::Primitive(wider))
    }

    /// Blender stores one array for two owners where their values happen to be equal, and a handle names neither.
    fn refuse_shared(&mut self, position: usize) -> Result<()> {
        let is_shared = |store: &mut Store<'_>| -> Result<bool> {
            let mut owners = store.owners_of(position)?.into_iter();
            owners.try_fold(false, |any, owner| {
                Ok(any || store.is_shared(owner.owner, owner.offset, owner.slot, position)?)
            })
        };
        if self.store.is_foreign()
            && !self.store.entry(position).is_top_level()
            && is_shared(&mut self.store)?
        {
            self.settle()?;
            if is_shared(&mut self.store)? {
                let handle = self.store.handle(position);
                return Err(error!(
                    Pointer,
                    "array #{handle} has two owners: give one a copy with `duplicate`, or set it by path"
                ));
            }
        }
        Ok(())
    }
}
