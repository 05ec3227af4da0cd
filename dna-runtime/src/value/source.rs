//! What a value needs to know about the file that it lies in.
#![cfg_attr(not(feature = "std"), allow(dead_code))]

use alloc::format;

use crate::sdna::{Primitive, Sdna, StructId};
use crate::{Error, Result};

/// What a block says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    /// The member that points to it gives the type.
    Raw,
    Struct(StructId),
    Primitive(Primitive),
    Pointers,
}

#[derive(Clone)]
pub(crate) struct Block {
    /// Where the payload lies in the file. That range has been checked.
    pub offset: usize,
    pub len: usize,
    pub count: usize,
    /// How many values make up one element: 3 for an array of `[f32; 3]`.
    pub width: usize,
    /// Its old address in a .blend, or its handle.
    pub address: u64,
    pub content: Content,
    /// A .blend's block code, with an ID's two letters first. Zero elsewhere.
    pub code: [u8; 4],
}

pub(crate) trait Source: Sync {
    fn sdna(&self) -> &Sdna;
    fn bytes(&self) -> &[u8];
    fn blocks(&self) -> &[Block];
    /// The block that `address` means to a pointer in the block `from`.
    fn resolve(&self, address: u64, from: usize) -> Option<usize>;
}

impl Block {
    pub fn is_top_level(&self) -> bool {
        self.code != *b"DATA"
    }

    /// The first `count` values of `size` bytes.
    #[inline]
    pub fn payload<'a>(&self, file: &'a [u8], count: usize, size: usize) -> Result<&'a [u8]> {
        match count.checked_mul(size).filter(|&len| len <= self.len) {
            Some(len) => Ok(&file[self.offset..][..len]),
            None => Err(self.too_short(count, size)),
        }
    }

    #[cold]
    fn too_short(&self, count: usize, size: usize) -> Error {
        Error::damaged(
            self.offset,
            format!("a count of {count} structs of {size} bytes is beyond the block's {} bytes", self.len),
        )
    }
}
