//! The key that switches a model and its IK.

use std::collections::HashSet;

use dna_runtime::Bool;

use super::name::Name;
use crate::dna::VmdIkState;

/// The model's switches from one frame on.
#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// Whether the model is shown.
    pub visible: Bool,
    /// Which IK bones are in use.
    pub ik: Vec<VmdIkState>,
}

impl Property {
    /// Takes over the switches that this key does not mention, each as the last of `earlier` has it.
    pub(super) fn inherit<'a>(&mut self, earlier: impl DoubleEndedIterator<Item = &'a VmdIkState>) {
        let mut known: HashSet<_> = self.ik.iter().map(|state| Name::of(state.name)).collect();
        let own = self.ik.len();
        self.ik.extend(earlier.rev().filter(|state| known.insert(Name::of(state.name))));
        self.ik[own..].reverse();
    }
}
