//! Finds the blocks that can be reached, and frees the others.

use std::collections::VecDeque;
use std::vec::Vec;

use crate::Result;
use crate::store::{Slot, Store};
use crate::value::source::{Content, Source};

/// For each position: whether it is reached, and by what pointer.
type Reached = Vec<Option<Option<Slot>>>;

impl Store<'_> {
    /// The blocks within `depth` pointers of `starts`. A union's arm counts as a pointer if it could be one.
    pub fn reach(&self, starts: impl Iterator<Item = usize>, depth: usize) -> Result<Reached> {
        let mut reached = std::vec![None; self.len()];
        self.reach_on(&mut reached, starts, depth).map(|()| reached)
    }

    fn reach_on(
        &self,
        reached: &mut Reached,
        starts: impl Iterator<Item = usize>,
        depth: usize,
    ) -> Result<()> {
        let mut queue: VecDeque<_> = starts.map(|position| (position, 0)).collect();
        queue.iter().for_each(|&(position, _)| reached[position] = Some(None));
        while let Some((owner, distance)) = queue.pop_front().filter(|entry| entry.1 < depth) {
            let via = reached[owner].flatten();
            let content = via.map_or(self.entry(owner).content, |slot| self.content_behind(slot, owner));
            // An array of pointers has the type that the pointer to it gives.
            let element = via.filter(|via| via.stars > 1 && content == Content::Pointers);
            self.pointers_of(owner, content, &mut |pointer| {
                if let Some(target) =
                    self.resolve(pointer.address, owner).filter(|&target| reached[target].is_none())
                {
                    reached[target] = Some(Some(element.map_or(pointer.slot, |via| Slot {
                        stars: via.stars - 1,
                        kind: None,
                        ..via
                    })));
                    queue.push_back((target, distance + 1));
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The unreached blocks that a word of a reached block without a type could point to.
    fn hidden_targets(&self, reached: &Reached, looked_at: &mut [bool]) -> Result<Vec<usize>> {
        let mut scopes = std::vec![false; self.len()];
        let unreached = self.live().filter(|&position| reached[position].is_none());
        unreached.filter_map(|position| self.scope_of(position)).for_each(|scope| scopes[scope] = true);
        let mut targets = Vec::new();
        for owner in self.live().filter(|&owner| self.scope_of(owner).is_some_and(|scope| scopes[scope])) {
            let is_untyped =
                reached[owner].flatten().is_some_and(|slot| self.content_behind(slot, owner) == Content::Raw);
            if is_untyped && !std::mem::replace(&mut looked_at[owner], true) {
                self.pointers_of(owner, Content::Pointers, &mut |pointer| {
                    targets.extend(
                        self.resolve(pointer.address, owner).filter(|&target| reached[target].is_none()),
                    );
                    Ok(())
                })?;
            }
        }
        Ok(targets)
    }

    /// Frees what `starts` do not lead to, and returns how many blocks that was.
    pub fn keep_reached(&mut self, starts: Vec<usize>) -> Result<usize> {
        let (mut reached, mut looked_at, mut starts) =
            (std::vec![None; self.len()], std::vec![false; self.len()], starts);
        while !starts.is_empty() {
            self.reach_on(&mut reached, starts.into_iter(), usize::MAX)?;
            starts = self.hidden_targets(&reached, &mut looked_at)?;
        }
        let garbage: Vec<_> = self.live().filter(|&position| reached[position].is_none()).collect();
        garbage.iter().try_for_each(|&position| self.free(position))?;
        self.compact().map(|()| garbage.len())
    }

    /// Keeps what the root leads to, or in a foreign store any top-level block, and the handles in `held`.
    pub fn collect_garbage(&mut self, held: &[usize]) -> Result<usize> {
        let mut starts: Vec<_> = match self.root_position() {
            _ if self.is_foreign() => {
                self.live().filter(|&position| self.entry(position).is_top_level()).collect()
            }
            Some(root) => std::vec![root],
            None => {
                return Err(crate::error::error!(
                    Pointer,
                    "the document has no root, so every block would be garbage"
                ));
            }
        };
        starts.extend(held.iter().filter_map(|&handle| self.position(handle).ok()));
        self.keep_reached(starts)
    }
}
