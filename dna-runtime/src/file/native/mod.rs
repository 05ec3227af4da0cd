//! The save format. `docs/file-format.md` specifies it.

mod header;
mod writer;

use std::format;
use std::vec::Vec;

use crate::error::{Error, Result};
use crate::sdna::{Endian, Primitive, Schema, Sdna};
use crate::value::source::{Block, Content};
pub(crate) use header::Header;
pub(crate) use writer::{Entry, Writer};

pub(crate) const MAGIC: [u8; 8] = *b"\x89DNA\r\n\x1a\n";
const ALIGN: usize = 8;
const ENTRY_BYTES: usize = 32;
/// Where a block's checksum lies in its entry.
const ENTRY_CHECKSUM: std::ops::Range<usize> = 16..20;

/// A primitive's code in the index is its position here.
const PRIMITIVES: [Primitive; 11] = {
    use Primitive::{Char, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    [Char, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
};

impl Content {
    /// The size of one value.
    pub(crate) fn size(self, sdna: &Sdna) -> usize {
        match self {
            Self::Raw => 1,
            Self::Struct(id) => sdna.get(id).size(),
            Self::Primitive(primitive) => primitive.size(),
            Self::Pointers => sdna.pointer_len(),
        }
    }
}

/// The position of `handle` among items whose handles rise.
#[inline]
pub(crate) fn find<T>(items: &[T], handle: u64, handle_of: impl Fn(&T) -> u64) -> Option<usize> {
    // Until a block is freed, a handle is its position plus one.
    let guess = handle.wrapping_sub(1) as usize;
    if items.get(guess).is_some_and(|item| handle_of(item) == handle) {
        return Some(guess);
    }
    items.binary_search_by_key(&handle, handle_of).ok()
}

fn tables_checksum(header: &Header, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[Header::BYTES..header.data().start]);
    hasher.update(&bytes[header.index()]);
    hasher.finalize()
}

fn block_checksum(bytes: &[u8], block: &Block) -> u32 {
    crc32fast::hash(&bytes[block.offset..][..block.len.next_multiple_of(ALIGN)])
}

/// Checks and decodes the schema and the index of an uncompressed file.
pub(crate) fn index(header: &Header, bytes: &[u8]) -> Result<(Schema, Vec<Block>)> {
    if bytes.len() != header.len {
        let fault = if bytes.len() < header.len { "truncated" } else { "stray bytes at the end" };
        let cause =
            format!("{fault}: the file has {} bytes, but its header says {}", bytes.len(), header.len);
        return Err(Error::damaged(bytes.len().min(header.len), cause));
    }
    let (index, data) = (header.index(), header.data());
    if u64::from(tables_checksum(header, bytes)) != Endian::Little.read(&bytes[index.end..]) {
        return Err(Error::damaged(
            index.end,
            "the schema or the index is damaged: its checksum does not match",
        ));
    }
    let (tables, notes) =
        bytes[Header::BYTES..][..header.dna_len + header.notes_len].split_at(header.dna_len);
    let sdna = Sdna::from_data_sized(tables, Header::BYTES, header.pointer_size)?;
    let sdna = sdna.with_notes(notes, Header::BYTES + header.dna_len)?;
    if (sdna.pointer_size(), sdna.endian()) != (header.pointer_size, header.endian) {
        return Err(Error::damaged(
            Header::BYTES,
            "the schema and the header disagree on pointer size or byte order",
        ));
    }

    let mut blocks = Vec::new();
    crate::raw::reserve(&mut blocks, header.blocks)?;
    let (mut offset, mut previous) = (data.start, 0);
    for (position, entry) in bytes[index.clone()].chunks_exact(ENTRY_BYTES).enumerate() {
        let fault = |cause: &str| {
            Error::damaged(index.start + position * ENTRY_BYTES, format!("block {position} {cause}"))
        };
        let field = |at: usize, len: usize| Endian::Little.read(&entry[at..at + len]);
        let (address, count, width, ty) =
            (field(0, 8), field(8, 8), field(20, 4) as usize, field(24, 2) as usize);
        let content = match entry[26] {
            0 => sdna.struct_at(ty).filter(|ty| ty.size() > 0).map(|ty| Content::Struct(ty.id())),
            1 => PRIMITIVES.get(ty).copied().map(Content::Primitive),
            2 => Some(Content::Pointers),
            _ => None,
        };
        let content = content.ok_or_else(|| fault("has an unknown type"))?;
        let len =
            count.checked_mul(content.size(&sdna) as u64).filter(|&len| len <= (data.end - offset) as u64);
        let (len, count) =
            (len.ok_or_else(|| fault("has a count beyond the file"))? as usize, count as usize);
        if address <= previous || address > header.last_handle {
            return Err(fault("has a handle out of order"));
        } else if width == 0 || count % width != 0 {
            return Err(fault("is not a whole number of rows"));
        }
        blocks.push(Block { offset, len, count, width, address, content, code: [0; 4] });
        (offset, previous) = (offset + len.next_multiple_of(ALIGN), address);
    }
    if offset != data.end {
        return Err(Error::damaged(offset, "the blocks end before the index starts"));
    }
    Ok((sdna.into(), blocks))
}

/// Checks each block's checksum.
pub(crate) fn verify(header: &Header, bytes: &[u8], blocks: &[Block]) -> Result<()> {
    for (block, entry) in blocks.iter().zip(bytes[header.index()].chunks_exact(ENTRY_BYTES)) {
        if u64::from(block_checksum(bytes, block)) != Endian::Little.read(&entry[ENTRY_CHECKSUM]) {
            let cause = format!(
                "block #{} of {} bytes is damaged: its checksum does not match",
                block.address, block.len
            );
            return Err(Error::damaged(block.offset, cause));
        }
    }
    Ok(())
}

/// Brings the checksums up to date after these blocks, with their positions, were changed in place.
pub(super) fn reseal<'a>(
    header: &Header,
    bytes: &mut [u8],
    changed: impl Iterator<Item = (usize, &'a Block)>,
) {
    for (position, block) in changed {
        let checksum = block_checksum(bytes, block);
        bytes[header.index()][position * ENTRY_BYTES..][ENTRY_CHECKSUM]
            .copy_from_slice(&checksum.to_le_bytes());
    }
    let checksum = tables_checksum(header, bytes);
    bytes[header.index().end..].copy_from_slice(&checksum.to_le_bytes());
}
