//! Writes back only what a program changed.

use super::compile::NO_LABEL;
use super::{Action, Hooks, Op, Plan};
use crate::text::until_nul;

impl Plan {
    /// Converts each value of the record `edited` that differs from `original`, and leaves the rest of `out` alone.
    pub(crate) fn patch(&self, edited: &[u8], original: &[u8], out: &mut [u8], hooks: &mut dyn Hooks) {
        for op in &self.ops {
            let (from_size, to_size) = match op.action {
                Action::Number { from, to, .. } => (from.size(), to.size()),
                Action::Pointer { .. } => (self.from.pointer_len, self.to.pointer_len),
                Action::Bits { from, .. }
                    if from.read(&edited[op.from..], self.from.endian)
                        == from.read(&original[op.from..], self.from.endian) =>
                {
                    continue;
                }
                Action::Text { from_len }
                    if until_nul(&edited[op.from..][..from_len])
                        == until_nul(&original[op.from..][..from_len]) =>
                {
                    continue;
                }
                Action::Box(_) if edited[op.from..][..op.count] == original[op.from..][..op.count] => {
                    continue;
                }
                // These lose nothing either way, so writing an unchanged value changes nothing.
                _ => {
                    self.apply(op, edited, out, hooks);
                    continue;
                }
            };
            for index in 0..op.count {
                let one =
                    Op { from: op.from + index * from_size, to: op.to + index * to_size, count: 1, ..*op };
                if edited[one.from..][..from_size] != original[one.from..][..from_size] {
                    self.apply(&one, edited, out, hooks);
                }
            }
        }
    }

    /// Writes the members that the source has, and leaves the rest of `out` alone.
    pub(crate) fn overlay(&self, source: &[u8], out: &mut [u8]) {
        self.ops.iter().for_each(|op| self.apply(op, source, out, &mut ()));
    }

    /// A member that the source lacks, but that differs between two of this plan's results.
    pub(crate) fn changed_without_source(&self, edited: &[u8], original: &[u8]) -> Option<&str> {
        let changed = |op: &&Op| match op.action {
            Action::FillBits(slot) => {
                slot.read(&edited[op.to..], self.to.endian) != slot.read(&original[op.to..], self.to.endian)
            }
            _ => op.label != NO_LABEL && edited[op.to..][..op.count] != original[op.to..][..op.count],
        };
        self.fills.iter().find(changed).map(|op| self.label(op.label))
    }

    pub(crate) fn label(&self, label: usize) -> &str {
        &self.labels[label]
    }

    /// Whether the members differ, whatever their values.
    #[cfg(feature = "derive")]
    pub(crate) fn has_findings(&self) -> bool {
        !self.findings.is_empty()
    }

    /// The label of an array that loses its end.
    #[cfg(feature = "derive")]
    pub(crate) fn cut(&self) -> Option<usize> {
        self.findings.iter().find(|finding| finding.1 == super::ChangeKind::Cut).map(|finding| finding.0)
    }

    /// Whether it moves a value behind a pointer, or back.
    pub(crate) fn has_bridges(&self) -> bool {
        self.ops.iter().any(|op| matches!(op.action, Action::Box(_) | Action::Unbox(_)))
    }

    /// Whether the source's bytes are the result, without even padding to clear.
    pub(crate) fn is_plain_copy(&self) -> bool {
        self.identical && self.fills.is_empty()
    }
}
