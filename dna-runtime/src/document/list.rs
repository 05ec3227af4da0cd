//! `ListBase`: doubly linked lists of blocks that start with `next` and `prev`.

use std::marker::PhantomData;

use super::target::sealed::Target as _;
use super::target::{Want, empty_block};
use super::{Document, Type};
use crate::edit::list::{FORWARD, Links, Pair, tag_of};
use crate::error::{Result, error};
use crate::member::{Element, ListHead, Ptr};
use crate::store::Store;
use crate::value::LoopCheck;

const LINK: Want = Type::Link.one();

/// The nodes of a list. A stale node or a loop ends it with an error.
///
/// A node may be of a type that the program does not know; [`Document::cast`] tells.
pub struct List<'a, T> {
    doc: &'a Document,
    next: usize,
    check: LoopCheck,
    node: PhantomData<Ptr<T>>,
}

crate::debug_by_name!(List<'a, T>);

impl<T> Iterator for List<'_, T> {
    type Item = Result<Ptr<T>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let node = Some(std::mem::take(&mut self.next)).filter(|&node| node != 0)?;
        if self.check.has_looped(node) {
            return Some(Err(error!(Damaged, "the list loops back to node #{node}")));
        }
        Some(self.doc.links(node).map(|links| {
            self.next = links[FORWARD];
            Ptr::from_handle(node)
        }))
    }
}

impl<T> List<'_, T> {
    /// The handle of the next node, which is not looked at.
    #[inline]
    pub(crate) fn peek(&self) -> Option<usize> {
        Some(self.next).filter(|&node| node != 0)
    }
}

/// A list being edited. A failed call changes nothing, and a node of another list is refused.
pub struct ListMut<'a, Owner, Head> {
    doc: &'a mut Document,
    owner: Ptr<Owner>,
    head: fn(&mut Owner) -> &mut Head,
}

crate::debug_by_name!(ListMut<'a, Owner, Head>);

/// The links of a packed struct may be unaligned, so they are read and written by value.
#[inline]
fn pair(bytes: &[u8]) -> Result<Pair> {
    bytes.get(..size_of::<Pair>()).map(bytemuck::pod_read_unaligned).ok_or_else(empty_block)
}

impl Document {
    /// The nodes of a list, first to last.
    pub fn list<T>(&self, head: &impl ListHead) -> List<'_, T> {
        self.list_from(pair(bytemuck::bytes_of(head)).map_or(0, |ends| ends[FORWARD]))
    }

    #[inline]
    pub(crate) fn list_from<T>(&self, first: usize) -> List<'_, T> {
        List { doc: self, next: first, check: LoopCheck::default(), node: PhantomData }
    }

    /// The list that `head` finds in `owner`, as in `doc.list_mut(scene, |scene| &mut scene.objects)`.
    pub fn list_mut<Owner: Element, Head: ListHead>(
        &mut self,
        owner: Ptr<Owner>,
        head: fn(&mut Owner) -> &mut Head,
    ) -> ListMut<'_, Owner, Head> {
        ListMut { doc: self, owner, head }
    }

    #[inline(always)]
    fn links(&self, node: usize) -> Result<Pair> {
        pair(self.bytes(node, LINK)?)
    }
}

/// A list in the program's layout.
pub(crate) struct OwnList<'a> {
    pub doc: &'a mut Document,
    /// The handle of the block that has its head, how that is read, and the head's offset there.
    pub owner: usize,
    pub want: Want,
    pub offset: usize,
}

impl Links<'static> for OwnList<'_> {
    #[inline]
    fn get(&mut self, node: usize) -> Result<Pair> {
        match node {
            0 => pair(self.doc.bytes(self.owner, self.want)?.get(self.offset..).unwrap_or_default()),
            _ => self.doc.links(node),
        }
    }

    #[inline]
    fn put(&mut self, node: usize, direction: usize, to: usize) -> Result<()> {
        let (handle, want, start) =
            if node == 0 { (self.owner, self.want, self.offset) } else { (node, LINK, 0) };
        let start = start + direction * size_of::<usize>();
        let bytes =
            self.doc.bytes_mut(self.doc.position(handle)?, want, start..start + size_of::<usize>())?;
        bytes.copy_from_slice(&to.to_ne_bytes());
        Ok(())
    }

    fn tag(&mut self) -> Result<u32> {
        Ok(tag_of(self.owner, self.offset))
    }

    fn store(&mut self) -> &mut Store<'static> {
        &mut self.doc.store
    }

    fn settle(&mut self) -> Result<()> {
        self.doc.settle()
    }
}

impl<Owner: Element, Head: ListHead> ListMut<'_, Owner, Head> {
    fn list(&mut self) -> Result<OwnList<'_>> {
        let (want, owner) = (Owner::want(&self.doc.program)?, self.doc.get_mut(self.owner)?);
        let start = std::ptr::from_mut(owner).addr();
        let offset = std::ptr::from_mut((self.head)(owner)).addr().wrapping_sub(start);
        if offset > size_of::<Owner>() {
            return Err(error!(Pointer, "the list is not a member of its owner"));
        }
        Ok(OwnList { doc: self.doc, owner: self.owner.handle(), want, offset })
    }

    /// Makes `node` the last.
    pub fn push_back<T>(&mut self, node: Ptr<T>) -> Result<()> {
        self.list()?.push_back(node.handle())
    }

    /// Makes `node` the first.
    pub fn push_front<T>(&mut self, node: Ptr<T>) -> Result<()> {
        let mut list = self.list()?;
        let first = list.get(0)?[FORWARD];
        list.insert(node.handle(), 0, first)
    }

    /// Puts `node` after `anchor`.
    pub fn insert_after<T, U>(&mut self, anchor: Ptr<U>, node: Ptr<T>) -> Result<()> {
        let mut list = self.list()?;
        let [next, _] = list.member_links(anchor.handle())?;
        list.insert(node.handle(), anchor.handle(), next)
    }

    /// Puts `node` before `anchor`.
    pub fn insert_before<T, U>(&mut self, anchor: Ptr<U>, node: Ptr<T>) -> Result<()> {
        let mut list = self.list()?;
        let [_, prev] = list.member_links(anchor.handle())?;
        list.insert(node.handle(), prev, anchor.handle())
    }

    /// Takes `node` out of the list. Its block stays until it is freed.
    pub fn remove<T>(&mut self, node: Ptr<T>) -> Result<()> {
        self.list()?.remove(node.handle())
    }
}
