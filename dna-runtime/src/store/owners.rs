//! Which pointers point to a block.
//!
//! The index is made when it is first needed, and from then on looks again only at what was written.

use std::boxed::Box;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::vec::Vec;

use super::{Pointer, Role, Slot, Store};
use crate::Result;
use crate::sdna::{Class, PointerKind};
use crate::value::source::{Content, Source};

/// An index that is this many writes behind is made anew, rather than kept up.
const MOST_TOUCHED: usize = 1 << 18;

/// A clone has no index.
#[derive(Default)]
pub(super) struct Owners(Option<Box<Known>>);

#[derive(Default)]
struct Known {
    /// By target, owner and offset. Some may have been overwritten since.
    pointers: BTreeMap<(usize, usize, usize), Slot>,
    /// The top-level blocks of a foreign store whose parts have been looked at.
    scopes: HashSet<usize>,
    is_complete: bool,
    touched: Vec<(usize, Range<usize>)>,
}

impl Clone for Owners {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Owners {
    #[inline]
    pub fn touch(&mut self, position: usize, range: Range<usize>) {
        if let Some(known) = self.0.as_mut().filter(|_| !range.is_empty()) {
            if known.touched.len() >= MOST_TOUCHED {
                self.0 = None;
            } else if known.touched.last() != Some(&(position, range.clone())) {
                known.touched.push((position, range));
            }
        }
    }
}

impl Store<'_> {
    /// The pointers to a block, but for `next`, `prev` and `last`. A top-level block of a foreign store has none.
    pub fn owners_of(&mut self, target: usize) -> Result<Vec<Pointer>> {
        let (is_new, mut known) = (self.owners.0.is_none(), self.owners.0.take().unwrap_or_default());
        let Known { pointers, scopes, is_complete, touched } = &mut *known;
        let mut add = |pointer: Pointer| {
            if matches!(pointer.slot.role, Role::Plain | Role::First)
                && let Some(target) = self.resolve(pointer.address, pointer.owner)
                && !(self.is_foreign() && self.entry(target).is_top_level())
            {
                pointers.insert((target, pointer.owner, pointer.offset), pointer.slot);
            }
            Ok(())
        };
        if is_new && self.is_foreign() {
            self.scan(&mut self.live().filter(|&position| self.is_changed(position)), &mut add)?;
        }
        for (position, range) in touched.drain(..) {
            self.pointers_in(position, self.entry(position).content, range, &mut add)?;
        }
        if !self.is_foreign() && !std::mem::replace(is_complete, true) {
            self.scan(&mut self.live(), &mut add)?;
        } else if let Some(scope) =
            self.scope_of(target).filter(|&scope| self.is_foreign() && scopes.insert(scope))
        {
            self.scan(&mut self.parts_of(scope).chain([scope]), &mut add)?;
        }

        let (mut owners, mut gone) = (Vec::new(), Vec::new());
        for (&key @ (_, owner, offset), &slot) in pointers.range((target, 0, 0)..(target + 1, 0, 0)) {
            let address = self.read_pointer(owner, offset)?;
            if address != 0 && self.resolve(address, owner) == Some(target) {
                owners.push(Pointer { owner, offset, address, slot });
            } else {
                gone.push(key);
            }
        }
        gone.iter().for_each(|key| _ = pointers.remove(key));
        self.owners.0 = Some(known);
        Ok(owners)
    }

    /// Frees those of these blocks that no pointer is to.
    pub fn free_unowned(&mut self, positions: Vec<usize>) -> Result<()> {
        positions.into_iter().try_for_each(|position| {
            if self.owners_of(position)?.is_empty() { self.free(position) } else { Ok(()) }
        })
    }

    /// Whether `slot` holds an array or a text, which is its own, rather than one value that it only refers to.
    pub fn is_array(&self, slot: Slot, target: usize) -> bool {
        let entry = self.entry(target);
        match self.content_behind(slot, target) {
            _ if slot.role != Role::Plain || slot.is_arm || slot.kind == Some(PointerKind::One) => false,
            _ if self.is_foreign() && entry.is_top_level() => false,
            Content::Struct(id) if slot.kind.is_none() && entry.count == 1 => {
                self.is_foreign() && slot.target == Class::Opaque && !self.schema.get(id).is_list_node()
            }
            _ => true,
        }
    }

    /// Whether two pointers to one array each own it. Blender gives some arrays a typed name beside the `void` one.
    pub fn are_rivals(&self, a: Slot, b: Slot) -> bool {
        !self.is_foreign() || (a.target == Class::Opaque) == (b.target == Class::Opaque)
    }

    /// Whether the array behind the pointer at this place has another owner.
    pub fn is_shared(&mut self, owner: usize, offset: usize, slot: Slot, target: usize) -> Result<bool> {
        Ok(self.is_array(slot, target)
            && self.owners_of(target)?.iter().any(|other| {
                (other.owner, other.offset) != (owner, offset)
                    && !other.slot.is_arm
                    && self.are_rivals(slot, other.slot)
            }))
    }
}
