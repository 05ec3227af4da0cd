//! Finds every record of a struct: as a block, in an array, or inside another.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::vec::Vec;

use crate::Result;
use crate::sdna::{Struct, StructId};
use crate::store::Store;
use crate::value::source::Source;

/// Where one struct lies in others. The arms of a union do not count, since nothing says which is in use.
pub(crate) struct Offsets {
    wanted: StructId,
    known: HashMap<StructId, Rc<[usize]>>,
    /// Neighbouring blocks mostly have one struct, and this spares them the hash.
    last: Option<(StructId, Rc<[usize]>)>,
}

impl Offsets {
    pub fn new(wanted: Struct<'_>) -> Self {
        Self { wanted: wanted.id(), known: HashMap::from([(wanted.id(), [0].into())]), last: None }
    }

    pub fn within(&mut self, outer: Struct<'_>) -> Rc<[usize]> {
        if let Some((_, offsets)) = self.last.as_ref().filter(|last| last.0 == outer.id()) {
            return offsets.clone();
        } else if !self.known.contains_key(&outer.id()) && outer.id() != self.wanted {
            let mut offsets = Vec::new();
            for (member, inner) in outer.members().filter_map(|member| Some((member, member.embedded()?))) {
                let inside = self.within(inner);
                for start in
                    (member.offset()..member.range().end).step_by(inner.size()).filter(|_| !inside.is_empty())
                {
                    offsets.extend(inside.iter().map(|offset| start + offset));
                }
            }
            self.known.insert(outer.id(), offsets.into());
        }
        self.last.insert((outer.id(), self.known[&outer.id()].clone())).1.clone()
    }
}

impl Store<'_> {
    /// For each member that points to arrays or fixed texts: its struct, its position there, and a row's length.
    pub fn rows(&self) -> Result<BTreeSet<(StructId, usize, usize)>> {
        fn member_at(ty: Struct<'_>, offset: usize) -> Option<(StructId, usize)> {
            let (position, member) =
                ty.members().enumerate().find(|(_, member)| member.range().contains(&offset))?;
            let inner = |inner: Struct<'_>| member_at(inner, (offset - member.offset()) % inner.size());
            member.embedded().map_or(member.is_pointer().then_some((ty.id(), position)), inner)
        }
        let mut rows = BTreeSet::new();
        if self.live().all(|position| self.entry(position).width == 1) {
            return Ok(rows);
        }
        self.scan(&mut self.live(), &mut |pointer| {
            let width =
                self.resolve(pointer.address, pointer.owner).map_or(1, |target| self.entry(target).width);
            let owner = self.entry(pointer.owner).content.struct_in(&self.schema).filter(|_| width > 1);
            let member = owner.and_then(|owner| member_at(owner, pointer.offset % owner.size()));
            rows.extend(member.map(|(owner, position)| (owner, position, width)));
            Ok(())
        })?;
        Ok(rows)
    }
}
