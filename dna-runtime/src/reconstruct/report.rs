//! What a conversion did, beyond moving bytes.

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::fmt;

use super::{Hooks, Plan};
use crate::sdna::primitive::Fit;

/// What happened to a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The source lacks it, or some of its elements, so they have their default.
    Defaulted,
    /// The destination lacks it.
    Dropped,
    /// One side is a number, a struct or a pointer and the other is not the same, so it has its default.
    Incompatible,
    /// A value did not fit, and became the nearest one that does.
    Narrowed,
    /// A text or an array lost its end.
    Cut,
    /// An item of its enum has another value. Stored numbers are kept, so they now mean something else.
    Renumbered,
    /// The source has a member that it replaces, and gets its value from that.
    Converted,
    /// No type holds the values of both sides, so saving fails until the file's are discarded.
    Unsaveable,
    /// The destination lacks it, and a `Rest` keeps it.
    Kept,
}

impl ChangeKind {
    pub(crate) fn is_lossless(self) -> bool {
        matches!(self, Self::Defaulted | Self::Converted | Self::Kept)
    }
}

/// One line of a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change<'a> {
    /// `Struct.member`.
    pub member: &'a str,
    /// What happened to it.
    pub kind: ChangeKind,
    /// To how many values, for a narrowed number or a cut text; else in how many converted records.
    pub count: u64,
}

/// The members that a conversion defaulted, dropped, narrowed or cut.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report(BTreeMap<(String, ChangeKind), u64>);

/// Counts the losses of a run, by the plan's labels.
#[derive(Default)]
pub(crate) struct Tally(BTreeMap<(usize, ChangeKind), u64>);

impl Tally {
    pub fn note(&mut self, label: usize, kind: ChangeKind) {
        *self.0.entry((label, kind)).or_default() += 1;
    }
}

impl Hooks for Tally {
    fn lost(&mut self, label: usize, kind: ChangeKind, _: Fit) {
        self.note(label, kind);
    }
}

impl Report {
    pub(crate) fn add(&mut self, plan: &Plan, records: usize, tally: &Tally) {
        let fixed = plan.findings.iter().filter(|_| records > 0).map(|&finding| (finding, records as u64));
        for ((label, kind), count) in fixed.chain(tally.0.iter().map(|(&key, &count)| (key, count))) {
            *self.0.entry((plan.labels[label].clone(), kind)).or_default() += count;
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn note(&mut self, member: String, kind: ChangeKind, count: u64) {
        *self.0.entry((member, kind)).or_default() += count;
    }

    /// Takes a line out, and returns its count.
    #[cfg(feature = "std")]
    pub(crate) fn take(&mut self, member: &str, kind: ChangeKind) -> Option<u64> {
        self.0.remove(&(member.into(), kind))
    }

    /// The changes, in the order of their members' names.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        self.0.iter().map(|((member, kind), &count)| Change { member, kind: *kind, count })
    }

    /// Whether every member came through as it was.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the destination holds all that the source did. Defaults lose nothing.
    pub fn is_lossless(&self) -> bool {
        self.changes().all(|change| change.kind.is_lossless())
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Defaulted => "defaulted",
            Self::Dropped => "dropped",
            Self::Incompatible => "incompatible",
            Self::Narrowed => "narrowed",
            Self::Cut => "cut",
            Self::Renumbered => "renumbered",
            Self::Converted => "converted",
            Self::Unsaveable => "unsaveable",
            Self::Kept => "kept",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes()
            .try_for_each(|change| writeln!(f, "{}: {} ({})", change.member, change.kind, change.count))
    }
}
