//! Finds a member by its stored name. A wide struct has its members sorted, so that comparing two is not quadratic.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Member, Sdna};

const WIDE: usize = 256;

impl Sdna {
    pub(super) fn sort_wide_structs(&mut self) {
        let runs = self.structs.iter().flat_map(|layout| [layout.members.clone(), layout.parts.clone()]);
        let sorted = runs.filter(|run| run.len() >= WIDE).map(|run| {
            let mut sorted = Vec::from_iter(run.clone());
            sorted.sort_by_key(|&index| Member { sdna: self, index }.stored_name());
            (run.start, sorted)
        });
        self.by_name = sorted.collect();
    }

    /// The first of a struct's members, or of its parts, that is stored under this name and is wanted.
    #[inline]
    pub(super) fn find_among(
        &self,
        run: Range<usize>,
        name: &str,
        is_wanted: impl Fn(&Member<'_>) -> bool,
    ) -> Option<Member<'_>> {
        let member = |index| Member { sdna: self, index };
        let Some(sorted) = self.by_name.get(&run.start).filter(|sorted| sorted.len() == run.len()) else {
            return run.map(member).find(|member| member.is_stored_as(name) && is_wanted(member));
        };
        let from = &sorted[sorted.partition_point(|&index| member(index).stored_name() < name)..];
        from.iter().copied().map(member).take_while(|member| member.is_stored_as(name)).find(is_wanted)
    }
}
