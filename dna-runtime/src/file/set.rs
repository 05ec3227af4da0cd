//! Changes values in place, by path.

use std::collections::BTreeSet;
use std::format;
use std::vec::Vec;

use super::{Container, File, native};
use crate::error::Result;
use crate::value::Value;

impl File {
    /// Sets every value that `path` selects, and returns how many those are. No other byte changes.
    ///
    /// A pointer, or a value that does not fit, is an error, and after an error nothing has changed.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<usize> {
        let value = value.into();
        let (mut patches, mut blocks) = (Vec::new(), BTreeSet::new());
        for target in self.select(path)?.into_vec()? {
            let mut bytes = target.bytes().to_vec();
            target.encode(&value, &mut bytes).map_err(|error| error.within(format!("`{path}`")))?;
            patches.push((target.bytes().as_ptr().addr() - self.bytes.as_ptr().addr(), bytes));
            blocks.extend(target.block_index());
        }
        for (offset, bytes) in &patches {
            self.bytes[*offset..][..bytes.len()].copy_from_slice(bytes);
        }
        if let Container::Save(header) = &self.container {
            native::reseal(
                header,
                &mut self.bytes,
                blocks.into_iter().map(|index| (index, &self.blocks[index])),
            );
        }
        Ok(patches.len())
    }
}
