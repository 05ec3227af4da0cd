//! The save format. `docs/file-format.md` specifies it.

mod header;
pub(crate) mod pooled;
mod writer;

use std::format;

use crate::error::{Error, ErrorKind, Result};
use crate::sdna::{Endian, Primitive, Sdna};
use crate::store::{Image, Index, Store};
use crate::value::source::{Content, Entry, Source};
pub(crate) use header::Header;
pub(crate) use header::unpack;
pub(crate) use writer::pack;
pub(super) use writer::write;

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

fn tables_checksum(header: &Header, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&bytes[Header::BYTES..header.data().start]);
    hasher.update(&bytes[header.index()]);
    hasher.finalize()
}

/// Checks the length of an uncompressed file, and the checksum of its schema and its index.
pub(crate) fn check_tables(header: &Header, bytes: &[u8]) -> Result<()> {
    if bytes.len() != header.len {
        let fault = if bytes.len() < header.len { "truncated" } else { "stray bytes at the end" };
        let cause =
            format!("{fault}: the file has {} bytes, but its header says {}", bytes.len(), header.len);
        return Err(Error::damaged(bytes.len().min(header.len), cause));
    }
    let index = header.index();
    if u64::from(tables_checksum(header, bytes)) != Endian::Little.read(&bytes[index.end..]) {
        return Err(Error::damaged(
            index.end,
            "the schema or the index is damaged: its checksum does not match",
        ));
    }
    Ok(())
}

pub(crate) fn read_schema(header: &Header, bytes: &[u8]) -> Result<Sdna> {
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
    Ok(sdna)
}

/// Calls `visit` with the position and the entry of each block of the index.
fn for_each_entry(
    header: &Header,
    bytes: &[u8],
    sdna: &Sdna,
    mut visit: impl FnMut(usize, Entry) -> Result<()>,
) -> Result<()> {
    let (index, data) = (header.index(), header.data());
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
            count.checked_mul(content.size(sdna) as u64).filter(|&len| len <= (data.end - offset) as u64);
        let (len, count) =
            (len.ok_or_else(|| fault("has a count beyond the file"))? as usize, count as usize);
        if address <= previous || address > header.last_handle {
            return Err(fault("has a handle out of order"));
        } else if width == 0 || count % width != 0 {
            return Err(fault("is not a whole number of rows"));
        }
        visit(position, Entry { offset, width, address, ..Entry::new(content, len, count) })?;
        (offset, previous) = (offset + len.next_multiple_of(ALIGN), address);
    }
    if offset != data.end {
        return Err(Error::damaged(offset, "the blocks end before the index starts"));
    }
    Ok(())
}

/// Checks and decodes the schema and the index of an uncompressed file.
pub(crate) fn read(image: Image<'_>) -> Result<(Header, Store<'_>)> {
    let bytes = image.load(0..image.len())?;
    let header = Header::decode(bytes)?;
    let (sdna, mut blocks) =
        (check_tables(&header, bytes).and_then(|()| read_schema(&header, bytes))?, Index::new());
    let last_handle = if sdna.forms().is_some() {
        blocks = pooled::index(&header, bytes, &sdna)?;
        blocks.len() as u64
    } else {
        for_each_entry(&header, bytes, &sdna, |_, entry| blocks.push(entry)).map(|()| header.last_handle)?
    };
    if usize::try_from(last_handle.max(header.root)).is_err() {
        return Err(Error::at(
            ErrorKind::Limit,
            24,
            "the file has used more handles than a pointer of this build holds",
        ));
    }
    let mut store = Store::new(sdna.into(), image, blocks, None);
    (store.root, store.last_handle, store.version) = (header.root, last_handle, header.version);
    Ok((header, store))
}

/// Checks each block's checksum, in a store as it was read. Those of pools were checked then.
pub(crate) fn verify(header: &Header, store: &Store<'_>) -> Result<()> {
    let (bytes, count) =
        (store.image.load(0..header.len)?, if store.schema.forms().is_some() { 0 } else { header.blocks });
    (0..count).try_for_each(|position| check_block(header, bytes, position, store.entry(position)))
}

#[inline]
fn check_block(header: &Header, bytes: &[u8], position: usize, entry: &Entry) -> Result<()> {
    let (Entry { offset, len, address, .. }, stored) =
        (*entry, &bytes[header.index().start + position * ENTRY_BYTES..]);
    if u64::from(crc32fast::hash(&bytes[offset..][..len.next_multiple_of(ALIGN)]))
        != Endian::Little.read(&stored[ENTRY_CHECKSUM])
    {
        let cause = format!("block #{address} of {len} bytes is damaged: its checksum does not match");
        return Err(Error::damaged(offset, cause));
    }
    Ok(())
}

fn encode_entry(entry: &Entry, content: Content, checksum: u32) -> [[u8; 8]; 4] {
    let (kind, ty) = match content {
        Content::Struct(id) => (0, id.index()),
        Content::Primitive(primitive) => {
            (1, PRIMITIVES.iter().position(|&known| known == primitive).unwrap_or(0))
        }
        _ => (2, 0),
    };
    let width = if entry.count.is_multiple_of(entry.width) { entry.width } else { 1 };
    [entry.address, entry.count as u64, u64::from(checksum) | (width as u64) << 32, ty as u64 | kind << 16]
        .map(u64::to_le_bytes)
}
