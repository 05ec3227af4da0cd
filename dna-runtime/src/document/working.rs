//! A block's contents in the program's layout.

use std::boxed::Box;
use std::sync::OnceLock;
use std::vec::Vec;

use super::Type;
use super::aligned::Aligned;
use crate::Result;
use crate::sdna::Sdna;
use crate::value::source::Content;

/// In `Working::origins`: the program added this value.
pub(super) const ADDED: usize = usize::MAX;

#[derive(Clone)]
pub(super) struct Working {
    pub ty: Type,
    pub width: usize,
    /// What it was converted from: the block's own content, or a struct that that starts with.
    pub from: Option<Content>,
    data: Aligned,
    pub edited: bool,
    /// For each value, its position in the stored block. `None` until the order or the count changes.
    pub origins: Option<Vec<usize>>,
    /// The same block as another type, such as the `Link` that starts a struct which the program does not know.
    pub other: OnceLock<Box<Working>>,
}

impl Working {
    pub fn zeroed(program: &Sdna, ty: Type, width: usize, from: Option<Content>, len: usize) -> Result<Self> {
        let align = if let Type::Struct(id) = ty { program.get(id).note().align } else { 0 };
        let data = Aligned::zeroed(len, align.max(1).into())?;
        Ok(Self { ty, width, from, data, edited: from.is_none(), origins: None, other: OnceLock::new() })
    }

    pub fn new(program: &Sdna, ty: Type, width: usize, bytes: &[u8]) -> Result<Self> {
        let mut working = Self::zeroed(program, ty, width, None, bytes.len())?;
        working.bytes_mut().copy_from_slice(bytes);
        Ok(working)
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.data.bytes()
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.data.bytes_mut()
    }

    /// What the new bytes hold is not specified.
    pub fn resize(&mut self, len: usize) {
        self.data.resize(len);
    }

    /// Whether it stands for all of a block with this stored content, and not only for how that starts.
    pub fn is_whole(&self, stored: Option<Content>) -> bool {
        self.from == stored && self.ty != Type::Link
    }

    /// This and the other types that the block has been read as.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |working| working.other.get().map(|other| &**other))
    }

    /// The position in the stored block of the value at `index`.
    pub fn origin(&self, index: usize) -> Option<usize> {
        self.origins
            .as_ref()
            .map_or(Some(index), |origins| Some(origins[index]).filter(|&origin| origin != ADDED))
    }
}
