//! A file before and after some edits, and what must still be done to it.

use std::collections::BTreeSet;
use std::fmt::Display;

use dna_runtime::file::Block;
use dna_runtime::{Error, ErrorKind, File, Value, ValueRef};

pub(crate) struct Edit<'a> {
    pub before: &'a File,
    pub after: &'a File,
    /// The blocks that were given a text.
    pub texts: &'a BTreeSet<usize>,
    /// A block, a path in it, and the value that follows from the edits.
    pub fixes: Vec<(usize, String, Value)>,
    pub notices: Vec<String>,
    /// The arrays whose length some member is known to follow.
    pub counted: BTreeSet<usize>,
}

impl<'a> Edit<'a> {
    /// Every block of each ID in which anything changed, and the new ones.
    pub fn blocks(&self) -> Vec<Block<'a>> {
        let changed = || self.after.blocks().filter(|block| block.is_changed());
        let owners: BTreeSet<_> = changed().filter_map(Block::owner).map(Block::index).collect();
        let owners = owners.into_iter().filter_map(|index| self.after.block(index));
        owners
            .flat_map(|owner| [owner].into_iter().chain(owner.parts()))
            .chain(changed().filter(|block| block.owner().is_none()))
            .collect()
    }

    /// The value that the block of this one had.
    pub fn old(&self, block: Block<'_>) -> Option<ValueRef<'a>> {
        self.before.block(block.index())?.value().ok()
    }

    /// Whether the block that a value lies in is new, or was written to.
    pub fn is_changed(&self, value: ValueRef<'_>) -> bool {
        value.block_index().and_then(|index| self.after.block(index)).is_some_and(Block::is_changed)
    }

    pub fn is_resized(&self, index: usize) -> bool {
        let size = |file: &File| file.block(index).and_then(|block| block.value().ok()).map(ValueRef::size);
        size(self.before) != size(self.after)
    }

    pub fn fix(&mut self, block: Block<'_>, path: impl Into<String>, value: impl Into<Value>) {
        self.fixes.push((block.index(), path.into(), value.into()));
    }
}

/// `Object["Cube"]` for an ID, and `a Struct of Object["Cube"]` for a part of one.
pub(crate) fn describe(block: Block<'_>) -> String {
    let name =
        block.value().ok().and_then(ValueRef::name).map(|name| format!("[{name:?}]")).unwrap_or_default();
    match block.owner().filter(|owner| owner.index() != block.index()) {
        Some(owner) => format!("{}{name} of {}", block.type_name(), describe(owner)),
        None => format!("{}{name}", block.type_name()),
    }
}

pub(crate) fn refusal(block: Block<'_>, cause: impl Display) -> Error {
    Error::new(ErrorKind::Value, format!("{}: {cause}", describe(block)))
}
