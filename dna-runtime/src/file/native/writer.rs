//! Streams a save file: the header and the schema, each block, then the index.

use std::io::Write;
use std::vec::Vec;

use super::header::CHECKSUM_BYTES;
use super::{ALIGN, ENTRY_BYTES, Header, PRIMITIVES};
use crate::error::Result;
use crate::value::source::Content;

/// A checksum reads each piece just before it is copied, while it is still in the cache.
const PIECE_BYTES: usize = 64 << 10;

/// What the index says about a block.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub handle: u64,
    pub content: Content,
    pub count: usize,
    pub width: usize,
}

pub(crate) struct Writer<'a> {
    out: &'a mut dyn Write,
    tables: crc32fast::Hasher,
    block: crc32fast::Hasher,
    written: usize,
    index: Vec<u8>,
}

impl Header {
    /// Sets the lengths, given the schema's bytes and the length of each block.
    pub fn measure(&mut self, dna: &[u8], notes: &[u8], blocks: impl ExactSizeIterator<Item = usize>) {
        (self.dna_len, self.notes_len, self.blocks) = (dna.len(), notes.len(), blocks.len());
        let data = blocks
            .fold(0, |sum: usize, len| sum.saturating_add(len.saturating_add(ALIGN - 1) / ALIGN * ALIGN));
        let tables = (Self::BYTES + dna.len() + notes.len()).next_multiple_of(ALIGN);
        self.len = data.saturating_add(tables + self.blocks * ENTRY_BYTES + CHECKSUM_BYTES);
    }
}

impl<'a> Writer<'a> {
    /// `header` has been measured with the same schema, and with the blocks that will follow.
    pub fn new(out: &'a mut dyn Write, header: &Header, dna: &[u8], notes: &[u8]) -> Result<Self> {
        out.write_all(&header.encode())?;
        let (tables, block) = Default::default();
        let mut writer = Self {
            out,
            tables,
            block,
            written: 0,
            index: crate::raw::bytes_with_capacity(header.blocks * ENTRY_BYTES)?,
        };
        writer.write(dna)?;
        writer.write(notes)?;
        writer.tables = writer.pad()?;
        Ok(writer)
    }

    /// Appends to the current block.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len();
        bytes.chunks(PIECE_BYTES).try_for_each(|piece| {
            self.block.update(piece);
            Ok(self.out.write_all(piece)?)
        })
    }

    fn pad(&mut self) -> Result<crc32fast::Hasher> {
        self.write(&[0; ALIGN][..self.written.wrapping_neg() % ALIGN])?;
        let finished = self.block.clone();
        self.block.reset();
        Ok(finished)
    }

    pub fn end_block(&mut self, entry: Entry) -> Result<()> {
        let (kind, ty) = match entry.content {
            Content::Struct(id) => (0, id.index()),
            Content::Primitive(primitive) => {
                (1, PRIMITIVES.iter().position(|&known| known == primitive).unwrap_or(0))
            }
            Content::Raw => (1, 1),
            Content::Pointers => (2, 0),
        };
        let checksum = u64::from(self.pad()?.finalize());
        let words =
            [entry.handle, entry.count as u64, checksum | (entry.width as u64) << 32, ty as u64 | kind << 16];
        self.index.extend_from_slice(words.map(u64::to_le_bytes).as_flattened());
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.tables.update(&self.index);
        self.out.write_all(&self.index)?;
        Ok(self.out.write_all(&self.tables.finalize().to_le_bytes())?)
    }
}
