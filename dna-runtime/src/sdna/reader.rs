//! A cursor over untrusted bytes.

use alloc::format;

use super::Endian;
use crate::{Error, Result};

/// Reads from the front of a slice. Each call names what it reads, for the error if that is missing.
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    /// Where `bytes` starts in its file.
    base: usize,
    pub endian: Endian,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], base: usize, endian: Endian) -> Self {
        Self { bytes, position: 0, base, endian }
    }

    /// The offset of the next byte in the file.
    pub fn offset(&self) -> usize {
        self.base + self.position
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    #[inline]
    pub fn take(&mut self, len: usize, what: &str) -> Result<&'a [u8]> {
        let Some(taken) = self.rest().get(..len) else {
            let left = self.rest().len();
            let cause = format!("truncated: {what} needs {len} bytes, but only {left} are left");
            return Err(Error::damaged(self.offset(), cause));
        };
        self.position += len;
        Ok(taken)
    }

    /// An unsigned integer of 1, 2, 4 or 8 bytes.
    #[inline]
    pub fn uint(&mut self, len: usize, what: &str) -> Result<u64> {
        Ok(self.endian.read(self.take(len, what)?))
    }

    pub fn u8(&mut self, what: &str) -> Result<u8> {
        Ok(self.uint(1, what)? as u8)
    }

    pub fn u16(&mut self, what: &str) -> Result<u16> {
        Ok(self.uint(2, what)? as u16)
    }

    /// UTF-8 text and the NUL that ends it.
    pub fn text(&mut self, what: &str) -> Result<&'a str> {
        let (offset, len) = (self.offset(), crate::text::until_nul(self.rest()).len());
        core::str::from_utf8(&self.take(len + 1, what)?[..len])
            .map_err(|_| Error::damaged(offset, format!("{what} is not UTF-8")))
    }

    /// The bytes up to the next multiple of 4 from the start.
    pub fn padding(&mut self) -> Result<&'a [u8]> {
        self.take(self.position.wrapping_neg() % 4, "padding")
    }
}

/// The error for what only a later release can read.
pub(crate) fn newer(at: usize, what: &str) -> Error {
    Error::at(
        crate::ErrorKind::Unsupported,
        at,
        alloc::format!("{what}: a newer release of dna-runtime wrote this file"),
    )
}
