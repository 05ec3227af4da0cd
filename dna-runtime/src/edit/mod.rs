//! The edits that are the same for a file and a document: by path, to lists, copying, and clearing away.

mod assign;
mod copy;
mod garbage;
pub(crate) mod list;
mod paths;
mod records;
mod runs;
mod shaped;

pub(crate) use copy::Original;
pub(crate) use records::Offsets;
