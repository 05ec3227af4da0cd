//! `ListBase`: doubly linked lists of blocks that start with `next` and `prev`.

use std::marker::PhantomData;

use super::target::{Want, empty_block};
use super::{Document, Type};
use crate::error::{Result, error};
use crate::member::{Element, ListHead, Ptr};
use crate::value::LoopCheck;

/// `next` and `prev` of a node, or `first` and `last` of a list.
type Pair = [usize; 2];

const FORWARD: usize = 0;
const BACKWARD: usize = 1;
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

impl<T> Iterator for List<'_, T> {
    type Item = Result<Ptr<T>>;

    #[inline]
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

/// A list being edited. A failed call changes nothing.
///
/// Each call looks only at a node's neighbours, in constant time, and nodes do not record their list. So it is for the
/// caller not to insert the only node of another list, and not to name a node from the middle of another.
pub struct ListMut<'a, Owner, Head> {
    doc: &'a mut Document,
    owner: Ptr<Owner>,
    head: fn(&mut Owner) -> &mut Head,
}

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

    #[inline]
    pub(super) fn links(&self, node: usize) -> Result<Pair> {
        // Walking a list is hot, so a node that is already in the program's layout takes no route.
        match self.blocks[self.position(node)?].working.get().map(|working| (working.ty, working.bytes())) {
            Some((Type::Struct(id), bytes)) if self.program.get(id).is_list_node() => pair(bytes),
            _ => pair(self.bytes(node, LINK)?),
        }
    }

    pub(super) fn set_links(&mut self, node: usize, links: Pair) -> Result<()> {
        let bytes = self.bytes_mut(node, LINK)?.get_mut(..size_of::<Pair>()).ok_or_else(empty_block)?;
        bytes.copy_from_slice(bytemuck::bytes_of(&links));
        Ok(())
    }
}

impl<Owner: Element, Head: ListHead> ListMut<'_, Owner, Head> {
    /// The head closes the ring: as node 0, its `next` is the first node and its `prev` the last.
    fn links(&mut self, node: usize) -> Result<Pair> {
        match node {
            0 => pair(bytemuck::bytes_of((self.head)(self.doc.get_mut(self.owner)?))),
            _ => self.doc.links(node),
        }
    }

    fn point(&mut self, node: usize, direction: usize, to: usize) -> Result<()> {
        let mut links = self.links(node)?;
        links[direction] = to;
        if node != 0 {
            return self.doc.set_links(node, links);
        }
        *(self.head)(self.doc.get_mut(self.owner)?) =
            bytemuck::try_pod_read_unaligned(bytemuck::bytes_of(&links)).map_err(|_| empty_block())?;
        Ok(())
    }

    /// A node's links, if both its neighbours point back to it.
    fn member_links(&mut self, node: usize) -> Result<Pair> {
        let [next, prev] = self.doc.links(node)?;
        if self.links(next)?[BACKWARD] != node || self.links(prev)?[FORWARD] != node {
            return Err(error!(Pointer, "node #{node} is not in this list"));
        }
        Ok([next, prev])
    }

    fn insert(&mut self, node: usize, prev: usize, next: usize) -> Result<()> {
        if self.doc.links(node)? != [0, 0] || self.links(0)?[FORWARD] == node {
            return Err(error!(Pointer, "node #{node} is already in a list"));
        }
        self.links(prev).and(self.links(next))?;
        self.doc.set_links(node, [next, prev])?;
        self.point(prev, FORWARD, node)?;
        self.point(next, BACKWARD, node)
    }

    /// Makes `node` the last.
    pub fn push_back<T>(&mut self, node: Ptr<T>) -> Result<()> {
        let last = self.links(0)?[BACKWARD];
        self.insert(node.handle(), last, 0)
    }

    /// Makes `node` the first.
    pub fn push_front<T>(&mut self, node: Ptr<T>) -> Result<()> {
        let first = self.links(0)?[FORWARD];
        self.insert(node.handle(), 0, first)
    }

    /// Puts `node` after `anchor`.
    pub fn insert_after<T, U>(&mut self, anchor: Ptr<U>, node: Ptr<T>) -> Result<()> {
        let [next, _] = self.member_links(anchor.handle())?;
        self.insert(node.handle(), anchor.handle(), next)
    }

    /// Puts `node` before `anchor`.
    pub fn insert_before<T, U>(&mut self, anchor: Ptr<U>, node: Ptr<T>) -> Result<()> {
        let [_, prev] = self.member_links(anchor.handle())?;
        self.insert(node.handle(), prev, anchor.handle())
    }

    /// Takes `node` out of the list. Its block stays until it is freed.
    pub fn remove<T>(&mut self, node: Ptr<T>) -> Result<()> {
        let [next, prev] = self.member_links(node.handle())?;
        self.point(prev, FORWARD, next)?;
        self.point(next, BACKWARD, prev)?;
        self.doc.set_links(node.handle(), [0, 0])
    }
}
