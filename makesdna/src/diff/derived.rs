//! The changes between two versions of a `#[derive(Dna)]` type, as the runtime that would load them sees them.

use dna_runtime::Sdna;
use dna_runtime::internal::compare;

use super::Effect::{Keeps, Loses};
use super::{ChangeKind, Diff};

impl Diff {
    /// `is_wanted` takes the name of a struct.
    pub(super) fn of_derived(old: &Sdna, new: &Sdna, is_wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut diff = Self::default();
        let differences = match old.forms().zip(new.forms()) {
            Some(_) => compare(&old.clone().into(), &new.clone().into()).map_err(|cause| cause.to_string()),
            None => Err("only one side has `#[derive(Dna)]` types".into()),
        };
        let differences = differences.unwrap_or_else(|cause| {
            diff.push("the root", ChangeKind::Retyped, cause, Loses("old files no longer load"));
            Vec::new()
        });
        for difference in differences {
            let owner = difference.path.split(['.', ':']).next().unwrap_or_default();
            let stored =
                new.find_struct(owner).or(old.find_struct(owner)).map_or(owner, |ty| ty.stored_name());
            use ChangeKind::{
                Added, Narrowed, Removed, Renamed, Renumbered, Replaced, Resized, Retyped, Widened,
            };
            let mut kinds =
                [Added, Narrowed, Removed, Renamed, Renumbered, Replaced, Resized, Widened].into_iter();
            let kind = kinds.find(|kind| kind.to_string() == difference.kind).unwrap_or(Retyped);
            let effect = if difference.is_loss { Loses(difference.effect) } else { Keeps(difference.effect) };
            if is_wanted(stored) {
                diff.push(&difference.path, kind, difference.detail, effect);
            }
        }
        diff
    }
}
