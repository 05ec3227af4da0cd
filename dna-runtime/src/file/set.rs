//! Changes values in place, by path.

use std::collections::BTreeSet;
use std::format;
use std::vec::Vec;

use super::{Container, File, native};
use crate::error::{Result, error};
use crate::value::{Value, ValueRef};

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
            let offset = target.bytes().as_ptr().addr() - self.bytes.as_ptr().addr();
            target.block_index().map_or(Ok(()), |index| self.require_id_code(index, offset, &bytes))?;
            patches.push((offset, bytes));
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

    /// Blender drops an ID whose name does not start with the code of its type, so no patch may change that.
    ///
    /// `patch` is the new bytes of part of the block, from `offset` in the file.
    pub(crate) fn require_id_code(&self, index: usize, offset: usize, patch: &[u8]) -> Result<()> {
        let is_id = matches!(self.container, Container::Blend(_)) && self.blocks[index].code[2..] == [0, 0];
        let value = is_id.then(|| ValueRef::of_block(self, index, None).ok()).flatten();
        let Some(name) = value.and_then(|value| value.id_name()).filter(|name| name.len() >= 2) else {
            return Ok(());
        };
        let start = name.as_ptr().addr() - self.bytes.as_ptr().addr();
        let changes = |at: usize| {
            (start + at).checked_sub(offset).and_then(|at| patch.get(at)).is_some_and(|&new| new != name[at])
        };
        if changes(0) || changes(1) {
            let code = name[..2].escape_ascii();
            return Err(error!(
                Value,
                "an ID's name must keep its two-letter code, as in `{code}NewName`, or Blender drops it"
            ));
        }
        Ok(())
    }
}
