//! Reading and editing .blend and .bullet files of our own making.

mod blender;
mod bullet;
mod container;
mod growing;
mod jobs;
mod meaning;
mod on_demand;
mod paths;
mod plans;
mod recovery;
mod typed;

use dna_runtime::File;
use makesdna_tests::blend_writer::{FLAVOURS, sample};

fn files() -> impl Iterator<Item = File> {
    FLAVOURS.into_iter().map(|flavour| File::from_vec(sample(flavour)).unwrap())
}

/// The positions at which two files of one length differ.
fn differences(a: &[u8], b: &[u8]) -> Vec<usize> {
    assert_eq!(a.len(), b.len());
    (0..a.len()).filter(|&at| a[at] != b[at]).collect()
}
