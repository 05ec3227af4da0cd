//! A save file whose schema has forms. The blocks of its index are pools, and the last is their directory.

use std::vec::Vec;

use super::encode_entry;
use super::header::CHECKSUM_BYTES;
use super::{ALIGN, ENTRY_BYTES, Header, check_block, for_each_entry};
use crate::error::{Result, error};
use crate::format::Sink;
use crate::reconstruct::ways::Ways;
use crate::sdna::{Class, Primitive, Schema, Sdna};
use crate::store::{Index, Store};
use crate::tree::{Blocks, Copier, Origin, Place, Pools, Table, check};
use crate::value::source::{Content, Entry, PAGE_BYTES, Source};

/// The root is the first block.
pub(crate) const ROOT: [u8; 4] = 1_u32.to_le_bytes();

/// A schema as a file has it. A type's is worked out once.
pub(crate) struct Tables {
    /// With the zeros after them.
    bytes: Vec<u8>,
    dna_len: usize,
    notes_len: usize,
    checksum: u32,
}

impl Tables {
    pub fn of(sdna: &Sdna) -> Self {
        let (mut bytes, notes) = (sdna.to_bytes(), sdna.encode_notes());
        let (dna_len, notes_len) = (bytes.len(), notes.len());
        bytes.extend(notes);
        bytes.resize(bytes.len().next_multiple_of(ALIGN), 0);
        Self { checksum: crc32fast::hash(&bytes), bytes, dna_len, notes_len }
    }

    /// Whether a file has just these.
    #[cfg(feature = "derive")]
    pub fn are_in(&self, header: &Header, bytes: &[u8]) -> bool {
        (header.dna_len, header.notes_len) == (self.dna_len, self.notes_len)
            && bytes[Header::BYTES..header.data().start] == self.bytes
    }
}

fn content_of(class: u32) -> Content {
    match Class::of_code(class) {
        Class::Struct(id) => Content::Struct(id),
        Class::Primitive(primitive) => Content::Primitive(primitive),
        Class::Opaque => Content::Raw,
    }
}

fn class_of(content: Content) -> u32 {
    match content {
        Content::Struct(id) => Class::Struct(id).code(),
        Content::Primitive(primitive) => Class::Primitive(primitive).code(),
        _ => Class::Opaque.code(),
    }
}

/// Checks the pools of a file whose header and tables have been checked, and finds the blocks in them.
pub(crate) fn read<'a>(header: &Header, bytes: &'a [u8], sdna: &Sdna) -> Result<Table<&'a [u8]>> {
    let mut pools = Vec::with_capacity(header.blocks);
    for_each_entry(header, bytes, sdna, |position, entry| {
        pools.push((class_of(entry.content), &bytes[entry.offset..][..entry.len]));
        check_block(header, bytes, position, &entry)
    })?;
    let directory =
        pools.pop().filter(|_| header.root == 1 && pools.iter().all(|pool| pool.0 != Class::Opaque.code()));
    let (_, directory) =
        directory.ok_or_else(|| crate::Error::damaged(24, "the file has no root, or no directory"))?;
    Table::new(sdna, pools, directory)
}

/// Each block of the pools as one of its own.
pub(super) fn index(header: &Header, bytes: &[u8], sdna: &Sdna) -> Result<Index> {
    let (table, mut index) = (read(header, bytes, sdna)?, Index::new());
    // A baseline has only the types.
    if !table.slots.is_empty() {
        check(Place::root(&table, sdna, &ROOT), table.slots.len(), false)?;
    }
    let contents: Vec<_> = table.pools.iter().map(|pool| content_of(pool.0)).collect();
    for (slot, address) in table.slots.iter().zip(1..) {
        let (content, len) = (contents[slot.pool as usize], slot.len as usize);
        let offset =
            table.pools[slot.pool as usize].1.as_ptr().addr() - bytes.as_ptr().addr() + slot.start as usize;
        index.push(Entry { offset, address, ..Entry::new(content, len, len / content.size(sdna)) })?;
    }
    Ok(index)
}

/// Writes an uncompressed file. `header` gives its version number and the compression that it is to claim.
pub(crate) fn write(
    header: &Header,
    sdna: &Sdna,
    tables: &Tables,
    pools: &Pools,
    out: &mut dyn Sink,
) -> Result<()> {
    pools.check_limits()?;
    let directory = (Content::Primitive(Primitive::U8), pools.count + 1, &pools.directory);
    let blocks = pools
        .pools
        .iter()
        .map(|pool| (content_of(pool.class), pool.first_handle.into(), &pool.bytes))
        .chain([directory]);
    let index_len = (pools.pools.len() + 1) * ENTRY_BYTES;
    let data_len: usize = blocks.clone().map(|block| block.2.len().next_multiple_of(ALIGN)).sum();
    let header = Header {
        format: 2,
        len: Header::BYTES + tables.bytes.len() + data_len + index_len + CHECKSUM_BYTES,
        root: 1,
        last_handle: pools.count + 1,
        blocks: pools.pools.len() + 1,
        dna_len: tables.dna_len,
        notes_len: tables.notes_len,
        ..header.clone()
    };
    out.expect(header.len)?;
    out.write(&header.encode())?;
    out.write(&tables.bytes)?;
    let (mut index, fresh) = (Vec::with_capacity(index_len + CHECKSUM_BYTES), crc32fast::Hasher::new());
    for (content, address, bytes) in blocks {
        let (mut checksum, zeros) = (fresh.clone(), &[0; ALIGN][..bytes.len().wrapping_neg() % ALIGN]);
        for piece in bytes.chunks(PAGE_BYTES).chain([zeros]) {
            checksum.update(piece);
            out.write(piece)?;
        }
        let entry = Entry { address, ..Entry::new(content, bytes.len(), bytes.len() / content.size(sdna)) };
        index.extend_from_slice(encode_entry(&entry, content, checksum.finalize()).as_flattened());
    }
    let mut checksum = crc32fast::Hasher::new_with_initial(tables.checksum);
    checksum.update(&index);
    index.extend(checksum.finalize().to_le_bytes());
    out.write(&index)
}

impl Blocks for Store<'_> {
    fn block(&self, handle: u32) -> Option<(u32, &[u8])> {
        let position = self.position(handle as usize).ok()?;
        Some((class_of(self.entry(position).content), self.at_hand(position)?))
    }
}

/// Pools what the root of a store leads to. What edits have cut off is left behind.
pub(super) fn write_store(header: &Header, store: &Store<'_>, out: &mut dyn Sink) -> Result<()> {
    let schema: &Schema = &store.schema;
    if !store.is_edited {
        return out.copy(&store.image, 0..store.image.len());
    }
    let last = usize::try_from(store.last_handle).map_err(|_| error!(Limit, "there are too many blocks"))?;
    check(Place::root(store, schema, &ROOT), last, true)?;
    let (ways, mut copier) = (Ways::between_roots(schema.clone(), schema.clone())?, Copier::new());
    copier.value(Origin { blocks: store, keeper: None }, ways.root(), &ROOT, &mut [0; 4])?;
    write(header, schema, &Tables::of(schema), &copier.pools, out)
}
