//! The skeleton and morph names of a PMX or PMD model.

mod check;
mod cursor;
mod leg;
mod play;
mod pmd;
mod pmx;
mod rig;

pub use check::Missing;
pub use play::{Placement, Player};
pub use rig::Model;

use std::path::Path;

use dna_runtime::Result;

use super::error::{error, within};

impl Model {
    /// Reads a PMX or a PMD model, which are told apart by their first bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match bytes.first_chunk() {
            Some(b"PMX") => pmx::read(bytes),
            Some(b"Pmd") => pmd::read(bytes),
            _ => {
                let start = bytes[..bytes.len().min(8)].escape_ascii();
                Err(error!(
                    UnknownFormat,
                    "a model starts with \"PMX\" or \"Pmd\", but the file starts with \"{start}\""
                ))
            }
        }
    }

    /// Reads a file. An error names the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || Self::parse(&dna_runtime::internal::inputs::read(path)?);
        read().map_err(|cause| within(format_args!("cannot read {}", path.display()), cause))
    }
}
