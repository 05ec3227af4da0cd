//! `ListBase`: doubly linked lists of blocks that start with `next` and `prev`.
//!
//! A node does not store its list, so the store remembers the list that it was last seen in. Only where that is
//! another is the truth looked up.

use crate::error::{Result, error};
use crate::sdna::names::{HASH_START, hash};
use crate::store::{IN_NO_LIST, Role, Store};
use crate::value::source::{Content, Source};
use crate::value::{LoopCheck, ValueRef};

/// The handles `next` and `prev` of a node, or `first` and `last` of a list.
pub(crate) type Pair = [usize; 2];

pub(crate) const FORWARD: usize = 0;
pub(crate) const BACKWARD: usize = 1;

/// Tells the list at this offset of the block with this handle from others.
pub(crate) fn tag_of(owner: usize, offset: usize) -> u32 {
    (hash(HASH_START, bytemuck::bytes_of(&[owner, offset])) as u32).max(IN_NO_LIST + 1)
}

/// One list. Its head closes the ring: as node 0, its `next` is the first node and its `prev` the last.
pub(crate) trait Links<'a> {
    fn get(&mut self, node: usize) -> Result<Pair>;
    fn put(&mut self, node: usize, direction: usize, to: usize) -> Result<()>;
    fn tag(&mut self) -> Result<u32>;
    fn store(&mut self) -> &mut Store<'a>;
    /// Brings the store up to date with all edits.
    fn settle(&mut self) -> Result<()>;

    fn mark(&mut self, node: usize, tag: u32) -> Result<()> {
        let store = self.store();
        store.position(node).map(|position| store.set_list(position, tag))
    }

    fn mark_of(&mut self, node: usize) -> Result<u32> {
        let store = self.store();
        Ok(store.entry(store.position(node)?).list)
    }

    /// A node's links, if it is in this list.
    fn member_links(&mut self, node: usize) -> Result<Pair> {
        let (tag, mark, [next, prev]) = (self.tag()?, self.mark_of(node)?, self.get(node)?);
        let mut is_member = self.get(next)?[BACKWARD] == node && self.get(prev)?[FORWARD] == node;
        if is_member && next != 0 && prev != 0 && mark != tag {
            let (mut at, mut check) = (self.get(0)?[FORWARD], LoopCheck::default());
            while at != 0 && !check.has_looped(at) {
                self.mark(at, tag)?;
                at = self.get(at)?[FORWARD];
            }
            is_member = self.mark_of(node)? == tag;
        }
        if is_member { Ok([next, prev]) } else { Err(error!(Pointer, "node #{node} is not in this list")) }
    }

    /// The only node of a list has no links, as one in no list has.
    fn is_in_a_list(&mut self, node: usize) -> Result<bool> {
        if self.mark_of(node)? == IN_NO_LIST {
            return Ok(self.get(node)? != [0, 0] || self.get(0)?[FORWARD] == node);
        } else if self.get(node)? != [0, 0] {
            return Ok(true);
        }
        self.settle()?;
        let store = self.store();
        Ok(store.owners_of(store.position(node)?)?.iter().any(|owner| owner.slot.role == Role::First))
    }

    fn insert(&mut self, node: usize, prev: usize, next: usize) -> Result<()> {
        if self.is_in_a_list(node)? {
            return Err(error!(Pointer, "node #{node} is already in a list"));
        }
        let tag = self.get(prev).and(self.get(next)).and(self.tag())?;
        self.put(node, FORWARD, next)?;
        self.put(node, BACKWARD, prev)?;
        self.put(prev, FORWARD, node)?;
        self.put(next, BACKWARD, node)?;
        self.mark(node, tag)
    }

    fn push_back(&mut self, node: usize) -> Result<()> {
        let last = self.get(0)?[BACKWARD];
        self.insert(node, last, 0)
    }

    fn remove(&mut self, node: usize) -> Result<()> {
        let [next, prev] = self.member_links(node)?;
        self.put(prev, FORWARD, next)?;
        self.put(next, BACKWARD, prev)?;
        self.put(node, FORWARD, 0)?;
        self.put(node, BACKWARD, 0)?;
        self.mark(node, IN_NO_LIST)
    }
}

/// A list in the store's own layout.
pub(super) struct StoredList<'s, 'a> {
    store: &'s mut Store<'a>,
    position: usize,
    /// The offsets of `first` and `last`.
    ends: Pair,
}

impl<'s, 'a> StoredList<'s, 'a> {
    pub fn new(store: &'s mut Store<'a>, position: usize, offset: usize) -> Result<Self> {
        let head = ValueRef::list_at(store, position, offset)?;
        let ends = [head.member("first")?.offset, head.member("last")?.offset];
        Ok(Self { store, position, ends })
    }

    /// Takes a node out of whatever list it is in. Only one at an end needs that list's head.
    pub fn take_out(store: &'s mut Store<'a>, position: usize) -> Result<()> {
        let (node, mut list) = (store.handle(position), Self { store, position, ends: [0; 2] });
        let [next, prev] = list.get(node)?;
        if next != 0 && prev != 0 {
            let tag = list.tag()?;
            return list.mark(node, tag).and_then(|()| list.remove(node));
        }
        let (mut first, mut check) = (node, LoopCheck::default());
        while let Some(before) =
            Some(list.get(first)?[BACKWARD]).filter(|&at| at != 0 && !check.has_looped(at))
        {
            first = before;
        }
        let owners = list.store.owners_of(list.store.position(first)?)?;
        match owners.iter().find(|owner| owner.slot.role == Role::First) {
            Some(head) => Self::new(list.store, head.owner, head.offset)?.remove(node),
            None if [next, prev] == [0, 0] => Ok(()),
            None => Err(error!(Pointer, "node #{node} has neighbours, but no list starts with them")),
        }
    }

    /// The position of a node's block, and the offsets of its links.
    fn place(&self, node: usize) -> Result<(usize, Pair)> {
        if node == 0 {
            return Ok((self.position, self.ends));
        }
        let position = self.store.position(node)?;
        let ty = self.store.entry(position).content.struct_in(&self.store.schema);
        let value = ValueRef::of_block(self.store, position, None)?;
        let links =
            value.link("next").zip(value.link("prev")).filter(|_| ty.is_none_or(|ty| ty.is_list_node()));
        let name = self.store.type_name(position);
        let (next, prev) =
            links.ok_or_else(|| error!(Pointer, "a `{name}` does not start with `next` and `prev`"))?;
        Ok((position, [next.offset, prev.offset]))
    }
}

impl<'a> Links<'a> for StoredList<'_, 'a> {
    fn get(&mut self, node: usize) -> Result<Pair> {
        let (store, (position, [next, prev])) = (&*self.store, self.place(node)?);
        let handle = |offset| {
            let address = Some(store.read_pointer(position, offset)?).filter(|&address| address != 0);
            Ok::<_, crate::Error>(
                address
                    .and_then(|address| store.resolve_any(address, position))
                    .map_or(0, |target| store.handle(target)),
            )
        };
        Ok([handle(next)?, handle(prev)?])
    }

    fn put(&mut self, node: usize, direction: usize, to: usize) -> Result<()> {
        let (position, offsets) = self.place(node)?;
        let link =
            self.store.schema.find_stored("Link").map_or(Content::Raw, |link| Content::Struct(link.id()));
        self.store.give_type(position, link)?;
        let target = (to != 0).then(|| self.store.position(to)).transpose()?;
        self.store.point(position, offsets[direction], target)
    }

    fn tag(&mut self) -> Result<u32> {
        Ok(tag_of(self.store.handle(self.position), self.ends[FORWARD]))
    }

    fn store(&mut self) -> &mut Store<'a> {
        self.store
    }

    fn settle(&mut self) -> Result<()> {
        Ok(())
    }
}
