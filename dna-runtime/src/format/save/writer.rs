//! Writes a save file: the header and the schema, each block, then the index.

use std::borrow::Cow;
use std::vec::Vec;

use super::header::CHECKSUM_BYTES;
use super::{ALIGN, ENTRY_BYTES, Header, encode_entry};
use crate::error::{Result, error};
use crate::format::{Compression, Placed, Sink};
use crate::reconstruct::{Plan, Rules};
use crate::sdna::{PointerSize, Schema};
use crate::store::{ByContent, Store, plan_between};
use crate::value::source::{Content, PAGE_BYTES, Source};

/// Adds up the checksum of what goes through it.
struct Checked<'a> {
    out: &'a mut dyn Sink,
    checksum: crc32fast::Hasher,
    written: usize,
}

impl Sink for Checked<'_> {
    /// The checksum reads each piece just before it is copied, while it is still in the cache.
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len();
        bytes.chunks(PAGE_BYTES).try_for_each(|piece| {
            self.checksum.update(piece);
            self.out.write(piece)
        })
    }
}

impl Checked<'_> {
    /// Ends a part, and returns its checksum so far.
    fn pad(&mut self) -> Result<crc32fast::Hasher> {
        self.write(&[0; ALIGN][..self.written.wrapping_neg() % ALIGN])?;
        let finished = self.checksum.clone();
        self.checksum.reset();
        Ok(finished)
    }
}

/// Compresses what `write` gives, as the header says.
pub(crate) fn pack(
    header: &Header,
    out: &mut dyn Sink,
    write: &mut dyn FnMut(&mut dyn Sink) -> Result<()>,
) -> Result<()> {
    if header.compression == Compression::None {
        return write(out);
    } else if header.compression != Compression::Zstd {
        return Err(error!(Unsupported, "a save file is compressed with zstd or not at all"));
    }
    let mut plain = Vec::new();
    write(&mut plain)?;
    out.write(&plain[..Header::BYTES])?;
    let mut packed = Checked { out, checksum: Default::default(), written: 0 };
    header.compression.encode(&mut packed, &mut |out| out.write(&plain[Header::BYTES..]))?;
    packed.out.write(&packed.checksum.finalize().to_le_bytes())
}

/// `read` is the header that the file had. Without a `schema`, its tables stay as they were, and nothing is converted.
pub(in crate::format) fn write(
    read: &Header,
    store: &Store<'_>,
    schema: Option<&Schema>,
    out: &mut dyn Sink,
    placed: Placed<'_>,
) -> Result<()> {
    if store.schema.forms().is_some() {
        return super::pooled::write_store(read, store, out);
    }
    // The tables of a file that has them, and has kept them, come back byte for byte.
    let schema = schema.or((store.is_migrated() || read.dna_len == 0).then_some(&store.schema));
    let (root, last_handle, version) = (store.root, store.last_handle, store.version);
    let mut header = Header { root, last_handle, version, blocks: store.live_count(), ..read.clone() };
    let tables: Cow<'_, [u8]> = match schema {
        None => store.image.load(Header::BYTES..Header::BYTES + read.dna_len + read.notes_len)?.into(),
        Some(schema) => {
            // The first release opens only version 1, so a file that needs nothing new is written as that.
            let (format, notes) = if schema.needs_sections() {
                (2, schema.encode_notes())
            } else {
                (1, schema.encode_notes_alone())
            };
            let dna = schema.to_bytes();
            (header.format, header.dna_len, header.notes_len) = (format, dna.len(), notes.len());
            (header.pointer_size, header.endian) = (schema.pointer_size(), schema.endian());
            [dna, notes].concat().into()
        }
    };
    if header.pointer_size == PointerSize::Four && u32::try_from(last_handle).is_err() {
        return Err(error!(Limit, "the document has used more handles than a 4-byte pointer holds"));
    }

    let (to, ways) =
        (schema.unwrap_or(&store.schema), ByContent::<(Content, Option<Plan>)>::new(&store.schema));
    let way = |from: Content| {
        ways.get_or_try(from, || {
            let content = from.namesake(&store.schema, to).filter(|&content| content != Content::Raw);
            let content =
                content.ok_or_else(|| error!(Schema, "a block's struct is missing from the saved schema"))?;
            let plan = plan_between(from.side(&store.schema), content.side(to), Rules::Native)?;
            plan.check_convertible()?;
            Ok((content, Some(plan).filter(|plan| schema.is_some() && !plan.is_plain_copy())))
        })
    };
    header.len =
        (Header::BYTES + tables.len()).next_multiple_of(ALIGN) + header.blocks * ENTRY_BYTES + CHECKSUM_BYTES;
    for entry in store.live().map(|position| store.entry(position)) {
        let len = entry.count.saturating_mul(way(entry.content)?.0.size(to));
        header.len = header.len.saturating_add(len.saturating_add(ALIGN - 1) / ALIGN * ALIGN);
    }

    out.expect(header.len)?;
    out.write(&header.encode())?;
    let mut out = Checked { out, checksum: Default::default(), written: Header::BYTES };
    out.write(&tables)?;
    let (mut checksum, mut scratch) = (out.pad()?, Vec::new());
    let mut index = crate::raw::with_capacity(header.blocks * ENTRY_BYTES)?;
    for position in store.live() {
        let entry = store.entry(position);
        let (content, plan) = way(entry.content)?;
        placed(position, out.written);
        store.visit(position, 0..entry.len, entry.content.size(&store.schema), &mut |_, bytes| {
            let Some(plan) = plan else { return out.write(bytes) };
            bytes.chunks((PAGE_BYTES / plan.to.size).max(1) * plan.from.size).try_for_each(|source| {
                scratch.resize(source.len() / plan.from.size * plan.to.size, 0);
                plan.run(source, &mut scratch, &mut ());
                out.write(&scratch)
            })
        })?;
        index.extend_from_slice(encode_entry(entry, *content, out.pad()?.finalize()).as_flattened());
    }
    checksum.update(&index);
    out.out.write(&index)?;
    out.out.write(&checksum.finalize().to_le_bytes())
}
