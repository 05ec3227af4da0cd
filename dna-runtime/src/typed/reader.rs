//! Reads values from pools that have the layout of their own types.

use std::boxed::Box;
use std::vec::Vec;

use super::Dna;
use super::convert::Converting;
use crate::depth::Depth;
use crate::error::{Error, Result};
use crate::sdna::shapes::{Node, NodeId};
use crate::sdna::{Class, Primitive, Sdna};
use crate::tree::{Slot, Table, handle_in};

/// In `Slot::pool`, once the block has been read. None is read twice, so a file cannot multiply itself.
pub(super) const TAKEN: u32 = 1 << 31;

/// What `Dna::read` reads from.
pub struct Reader<'a> {
    pub(super) sdna: &'a Sdna,
    nodes: &'a [Node],
    pub(super) table: Table<&'a [u8]>,
    /// For each pool, its text. That is checked at once, which is far faster than a string at a time.
    texts: Vec<&'a str>,
    pub(super) depth: Depth,
    /// Only for a file with another schema.
    pub(super) converting: Option<Box<Converting<'a>>>,
}

crate::debug_by_name!(Reader<'a>);

impl<'a> Reader<'a> {
    pub(super) fn new(sdna: &'a Sdna, table: Table<&'a [u8]>) -> Self {
        let text = |&(class, bytes): &(u32, &'a [u8])| {
            let is_text = class == Class::Primitive(Primitive::Char).code();
            is_text.then(|| str::from_utf8(bytes).ok()).flatten().unwrap_or_default()
        };
        let texts = table.pools.iter().map(text).collect();
        Self { sdna, nodes: sdna.nodes(), table, texts, depth: Depth::new(), converting: None }
    }

    /// The error for bytes that are no value of the type at `node`.
    #[cold]
    pub fn invalid(&self, node: NodeId, cause: &str) -> Error {
        self.sdna.ty(node).damaged(cause)
    }

    /// `Struct.member`.
    pub fn label(&self, node: NodeId) -> std::string::String {
        self.sdna.ty(node).label()
    }

    /// The error for a tag that no variant has.
    #[cold]
    pub fn no_variant(&self, node: NodeId) -> Error {
        self.invalid(node, "has no known variant")
    }

    #[cold]
    fn no_block(&self, node: NodeId) -> Error {
        self.invalid(node, "has no block of its own that fits it")
    }

    /// The element of an array or a pointer, or the first field or variant.
    #[inline(always)]
    pub fn child(&self, node: NodeId) -> NodeId {
        self.nodes.get(node.index()).map_or(node, |node| node.child)
    }

    /// The tag of an enum of `SIZE` bytes.
    #[inline(always)]
    pub fn tag<T: Dna>(&self, row: &[u8]) -> usize {
        if T::SIZE % 4 == 1 { row[0].into() } else { u16::from_le_bytes([row[0], row[1]]).into() }
    }

    /// Reads a variant that has fields, which take `size` bytes. `read` gets the node of the first.
    #[inline(always)]
    pub fn variant<T: Dna>(
        &mut self,
        (tag, size): (usize, usize),
        row: &[u8],
        node: NodeId,
        read: impl FnOnce(&[u8], NodeId, &mut Self) -> Result<T>,
    ) -> Result<T> {
        let pointer = self.child(node).plus(tag);
        let (fields, child) = self.block(&row[T::SIZE % 4..], pointer)?;
        if fields.len() != size {
            return Err(self.no_block(pointer));
        }
        self.deeper(|reader| read(fields, reader.child(child), reader))
    }

    #[inline(always)]
    pub(super) fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth.enter()?;
        let value = read(self);
        self.depth.leave();
        value
    }

    #[inline(always)]
    fn take(&mut self, handle: u32) -> Option<Slot> {
        let slot = self.table.slots.get_mut(handle as usize - 1)?;
        let taken = *slot;
        slot.pool |= TAKEN;
        Some(taken)
    }

    /// The rows behind a pointer, and their node.
    #[inline(always)]
    pub(super) fn block(&mut self, pointer: &[u8], node: NodeId) -> Result<(&'a [u8], NodeId)> {
        let handle = handle_in(pointer);
        if handle == 0 {
            return Ok((&[], node));
        }
        let found = self.take(handle).and_then(|Slot { pool, start, len }| {
            let (&(class, bytes), entry) =
                (self.table.pools.get(pool as usize)?, self.nodes.get(node.index())?);
            bytes
                .get(start as usize..start as usize + len as usize)
                .filter(|_| class == entry.class)
                .zip(Some(entry.child))
        });
        found.ok_or_else(|| self.no_block(node))
    }

    #[inline(always)]
    pub(super) fn text(&mut self, pointer: &[u8], node: NodeId) -> Result<&'a str> {
        let handle = handle_in(pointer);
        if handle == 0 {
            return Ok("");
        }
        let found = self.take(handle).and_then(|Slot { pool, start, len }| {
            self.texts.get(pool as usize)?.get(start as usize..start as usize + len as usize)
        });
        found.ok_or_else(|| self.invalid(node, "has no text of its own, or that is not UTF-8"))
    }

    /// The value behind a pointer that has one.
    #[inline]
    pub(super) fn one<T: Dna>(&mut self, pointer: &[u8], node: NodeId) -> Result<T> {
        let (row, child) = self.block(pointer, node)?;
        if row.len() != T::SIZE {
            return Err(self.no_block(node));
        }
        self.deeper(|reader| T::read(row, child, reader))
    }

    #[inline]
    pub(super) fn many<T: Dna>(&mut self, pointer: &[u8], node: NodeId) -> Result<Vec<T>> {
        let (rows, child) = self.block(pointer, node)?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let mut values = with_capacity(rows.len() / T::SIZE)?;
        self.deeper(|reader| T::read_all(rows, child, reader, &mut values))?;
        Ok(values)
    }
}

/// A short list is not worth the slower call that can fail.
#[inline(always)]
pub(super) fn with_capacity<T>(count: usize) -> Result<Vec<T>> {
    if count.saturating_mul(size_of::<T>()) < 1 << 20 {
        Ok(Vec::with_capacity(count))
    } else {
        crate::raw::with_capacity(count)
    }
}
