//! A motion from bytes or a file.

use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use dna_runtime::Result;

use super::error::within;
use super::{Motion, Section, View};

impl Motion {
    /// Reads a file's bytes, as [`View::parse`] does, and copies the records.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        View::parse(bytes)?.try_to_motion()
    }

    /// Reads a VMD file. An error names the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || Self::from_vec(dna_runtime::internal::inputs::read(path)?);
        read().map_err(|cause| within(format_args!("cannot read {}", path.display()), cause))
    }

    /// The bone or the morph keys are most of a large file. They keep its buffer, which halves peak memory.
    fn from_vec(bytes: Vec<u8>) -> Result<Self> {
        let view = View::parse(&bytes)?;
        let (bones, morphs) = (view.range(Section::Bone), view.range(Section::Morph));
        Ok(if bones.len() >= morphs.len() {
            let rest = view.to_motion_with(Vec::new(), view.morphs().to_vec());
            Self { bones: keep_records(bytes, bones), ..rest }
        } else {
            let rest = view.to_motion_with(view.bones().to_vec(), Vec::new());
            Self { morphs: keep_records(bytes, morphs), ..rest }
        })
    }
}

fn keep_records<T: Pod>(mut bytes: Vec<u8>, range: Range<usize>) -> Vec<T> {
    bytes.truncate(range.end);
    bytes.drain(..range.start);
    bytemuck::cast_slice_box(bytes.into_boxed_slice()).into_vec()
}
