//! Walks a model's bytes.

use bytemuck::Pod;
use dna_runtime::Result;

use crate::vmd::error::error;

pub(super) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub offset: usize,
    /// What is being read, for errors.
    pub place: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        let (place, offset, rest) = (self.place, self.offset, &self.bytes[self.offset..]);
        let (len, left) = (count.saturating_mul(size), rest.len());
        let taken = rest.get(..len).ok_or_else(|| {
            error!(Damaged, "{place} at offset {offset}: {len} bytes are needed, but {left} are left")
        })?;
        self.offset += len;
        Ok(taken)
    }

    pub fn read<T: Pod>(&mut self) -> Result<T> {
        self.take(1, size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// A 32-bit count, and that many items.
    pub fn list(&mut self, size: usize) -> Result<&'a [u8]> {
        let count = self.read::<u32>()?;
        self.take(count as usize, size)
    }
}
