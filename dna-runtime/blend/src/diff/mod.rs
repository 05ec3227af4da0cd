//! What changed in the data between two files.

mod align;
mod arrays;
mod ids;
mod ignored;
mod shown;
mod walk;

use dna_runtime::file::Format;
use dna_runtime::{Error, ErrorKind, File, Result};
use serde_json::Value as Json;

use crate::blend::Blend;
use walk::Walk;

/// One difference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The ID that it is in, in a .blend. A renamed one has its old name.
    pub id: Option<String>,
    /// Where it is, as `get` takes it: in the old file, unless it was added.
    pub path: String,
    /// `changed`, `added`, `removed`, `renamed` or `reordered`.
    pub kind: &'static str,
    /// The value before. What is long is summarised in a text.
    pub old: Json,
    /// The value after.
    pub new: Json,
}

/// The result of [`diff`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// In the old file's order, with what was added last.
    pub changes: Vec<Change>,
    /// What was not compared, or does not count as a change.
    pub notices: Vec<String>,
}

/// Compares the data of two files of one format.
///
/// Addresses are no change. In a .blend, nor are windows, or what Blender works out again when it opens the file.
pub fn diff(old: &File, new: &File) -> Result<Diff> {
    if old.format() != new.format() {
        return Err(Error::new(ErrorKind::Unsupported, "the two files are of different formats"));
    } else if old.format() == Format::Blend {
        return ids::compare(&Blend::new(old.clone(), "old")?, &Blend::new(new.clone(), "new")?);
    }
    let rules = Default::default();
    let mut walk = Walk::new(None, old.schema() == new.schema(), &rules);
    walk.files(old, new)?;
    Ok(Diff { changes: walk.changes, notices: Vec::new() })
}
