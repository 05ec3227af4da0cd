//! Copies of a block in other layouts, which are kept with it until it is written.

use std::ops::Range;
use std::sync::OnceLock;

use triomphe::Arc;

use super::{Aligned, Store};
use crate::Result;
use crate::sdna::{Primitive, StructId};
use crate::value::source::{Content, Entry};

/// A type in a program's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Struct(StructId),
    Primitive(Primitive),
    Pointer,
    /// `next` and `prev`, whether or not the program has a struct for them.
    Link,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ViewKey {
    /// `None` for the store's own layout.
    pub ty: Option<Type>,
    /// What the block's bytes are read as: their own content, or a struct that that starts with.
    pub from: Content,
}

pub(crate) struct View {
    pub key: ViewKey,
    pub data: Aligned,
    /// The values that may differ from the block's. Only the first view of a block has any.
    pub dirty: Range<usize>,
    next: OnceLock<Arc<View>>,
}

impl Clone for View {
    fn clone(&self) -> Self {
        Self { key: self.key, data: self.data.clone(), dirty: self.dirty.clone(), next: OnceLock::new() }
    }
}

impl View {
    pub fn new(key: ViewKey, data: Aligned) -> Arc<Self> {
        Arc::new(Self { key, data, dirty: 0..0, next: OnceLock::new() })
    }
}

impl Store<'_> {
    #[inline]
    pub fn first_view(&self, position: usize) -> Option<&View> {
        self.blocks[position].view.get().map(|view| &**view)
    }

    /// A block that is in memory, and has no view that could hold edits.
    #[inline(always)]
    pub fn unviewed(&self, position: usize) -> Option<(&Entry, &[u8])> {
        let block = &self.blocks[position];
        if block.view.get().is_some() { None } else { Some((&block.entry, self.resident(block)?)) }
    }

    /// As `unviewed`, with one look at the table, for a block whose handle is still its position plus one.
    #[inline(always)]
    pub fn unviewed_by_handle(&self, handle: usize) -> Option<(&Entry, &[u8])> {
        let block = self.blocks.get(handle.wrapping_sub(1))?;
        let is_plain =
            block.entry.address == handle as u64 && !self.is_foreign() && block.view.get().is_none();
        if is_plain { Some((&block.entry, self.resident(block)?)) } else { None }
    }

    /// The view with this key, made now if it is not there.
    pub fn view(&self, position: usize, key: ViewKey, make: &dyn Fn() -> Result<Aligned>) -> Result<&View> {
        let mut slot = &self.blocks[position].view;
        loop {
            match slot.get() {
                Some(view) if view.key == key => return Ok(view),
                Some(view) => slot = &view.next,
                // Another thread may be first, with this key or another, so the slot is looked at again.
                None => _ = slot.set(View::new(key, make()?)),
            }
        }
    }

    /// The first view, to change. The others would go out of date, and are dropped.
    #[inline]
    pub fn first_view_mut(&mut self, position: usize) -> Option<&mut View> {
        let view = Arc::make_mut(self.blocks[position].view.get_mut()?);
        if view.next.get().is_some() {
            view.next = OnceLock::new();
        }
        Some(view)
    }

    pub fn take_view(&mut self, position: usize) -> Option<Arc<View>> {
        self.blocks[position].view.take()
    }

    pub fn put_view(&mut self, position: usize, view: Arc<View>) {
        self.blocks[position].view = view.into();
    }
}
