//! Saving: the options, the schema that is saved in, and what may be left out.

mod blocks;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::vec::Vec;

use super::{Block, Document, Type};
use crate::error::{Result, error};
use crate::file::native::Header;
use crate::file::{self, Compression, File};
use crate::member::Ptr;
use crate::reconstruct::merge::{Merge, Unused};
use crate::sdna::{Endian, Member, PointerSize, Schema, Struct};
use crate::value::source::Content;
use blocks::Encoder;

/// How a save file is written. The default is this build's layout, compressed as the file was.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SaveOptions {
    pointer_size: Option<PointerSize>,
    endian: Option<Endian>,
    compression: Option<Compression>,
}

impl SaveOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes for this pointer size. Any build can read any size, but only its own without converting.
    pub fn pointer_size(self, pointer_size: PointerSize) -> Self {
        Self { pointer_size: Some(pointer_size), ..self }
    }

    /// Writes in this byte order.
    pub fn endian(self, endian: Endian) -> Self {
        Self { endian: Some(endian), ..self }
    }

    /// [`Compression::None`] or [`Compression::Zstd`].
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }
}

type Discards<'a> = &'a dyn Fn(&str, &str) -> bool;

impl Document {
    /// Saves as [`write_atomic`](file::write_atomic) does. A .blend is patched: only changed values differ.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, SaveOptions::new())
    }

    /// As [`Document::save`], for another target or compression.
    pub fn save_with(&self, path: impl AsRef<Path>, options: SaveOptions) -> Result<()> {
        if self.is_blend() || self.compression(options) != Compression::None {
            return file::write_atomic(path, &self.to_bytes_with(options)?);
        }
        let (header, schema) = self.prepare(options, &|owner, member| self.is_discarded(owner, member))?;
        let encoder = Encoder::new(self, header, &schema)?;
        file::replace(path.as_ref(), |out: &mut dyn Write| encoder.write(out))
    }

    /// The bytes that [`Document::save`] writes. The same document always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_bytes_with(SaveOptions::new())
    }

    /// The bytes that [`Document::save_with`] writes.
    pub fn to_bytes_with(&self, options: SaveOptions) -> Result<Vec<u8>> {
        let Some(stored) = self.stored.as_ref().filter(|stored| stored.is_blend) else {
            return self.encode(options, &|owner, member| self.is_discarded(owner, member));
        };
        let (file, SaveOptions { pointer_size, endian, compression }) = (&stored.file, options);
        if pointer_size.is_some_and(|size| size != file.schema.pointer_size())
            || endian.is_some_and(|endian| endian != file.schema.endian())
            || compression.is_some_and(|compression| compression != file.compression())
        {
            return Err(error!(Unsupported, "a .blend keeps its pointer size, byte order and compression"));
        }
        file.pack(self.patched_blend(stored)?)
    }

    /// Lets saving drop the file's values of a member: one that the program lacks, or whose types no type holds both of.
    pub fn discard(&mut self, owner: &str, member: &str) -> Result<()> {
        self.refuse_in_blend("dropping members of")?;
        let ours = self.program.require_struct(owner)?;
        let theirs = self.file().and_then(|file| file.schema.find_stored(ours.stored_name()));
        let owner = theirs.filter(|_| ours.find_member(member).is_none()).unwrap_or(ours);
        let member = owner.require_member(member)?;
        // An arm goes with its whole union.
        let union =
            owner.members().find(|union| union.holds_arms() && union.range().contains(&member.offset()));
        let member = union.unwrap_or(member);
        self.discards.insert((ours.stored_name().into(), member.stored_name().into()));
        Ok(())
    }

    /// Forgets what the program's schema cannot hold: the file's other members and wider values, and the arrays,
    /// texts and unknown structs that nothing known leads to any more. Handles stay valid.
    pub fn purge_unknown(&mut self) -> Result<()> {
        self.refuse_in_blend("dropping members of")?;
        let added = self.blocks.iter().filter(|block| block.stored == Block::NEW).map(|block| block.handle);
        let (added, compression): (BTreeSet<_>, _) = (added.collect(), self.compression(SaveOptions::new()));
        let bytes = self.encode(SaveOptions::new().compression(compression), &|_, _| true)?;
        let file = file::OpenOptions::new().max_decompressed(u64::MAX).from_vec(bytes)?;
        let garbage = self.unreachable(&file, &added);
        *self = Self { unused: Unused::Drop, ..Self::from_file(file, self.program.clone())? };
        garbage.into_iter().try_for_each(|handle| self.free(Ptr::<u8>::from_handle(handle)))
    }

    fn unreachable(&self, file: &File, added: &BTreeSet<usize>) -> Vec<usize> {
        let is_known = |block: &file::Block<'_>| match file.blocks[block.index()].content {
            _ if block.address() == self.root as u64 || added.contains(&(block.address() as usize)) => true,
            Content::Struct(id) => self.program.find_stored(file.schema.get(id).stored_name()).is_some(),
            _ => false,
        };
        let reached = file.reach(file.blocks().filter(is_known), usize::MAX);
        file.blocks()
            .zip(reached)
            .filter(|(_, reached)| reached.is_none())
            .map(|(block, _)| block.address() as usize)
            .collect()
    }

    fn is_discarded(&self, owner: &str, member: &str) -> bool {
        self.discards.iter().any(|discard| discard.0 == owner && discard.1 == member)
    }

    fn compression(&self, options: SaveOptions) -> Compression {
        let was_compressed = self.file().is_some_and(|file| file.compression() != Compression::None);
        options.compression.unwrap_or(if was_compressed && cfg!(feature = "zstd") {
            Compression::Zstd
        } else {
            Compression::None
        })
    }

    fn encode(&self, options: SaveOptions, discards: Discards<'_>) -> Result<Vec<u8>> {
        let (header, schema) = self.prepare(options, discards)?;
        let encoder = Encoder::new(self, header, &schema)?;
        let (header, mut bytes) =
            (encoder.header.clone(), crate::raw::bytes_with_capacity(encoder.header.len)?);
        encoder.write(&mut bytes)?;
        header.pack(bytes)
    }

    /// The header without its lengths, and the schema to save in.
    fn prepare(&self, options: SaveOptions, discards: Discards<'_>) -> Result<(Header, Schema)> {
        self.failed_allocation.clone().map_or(Ok(()), Err)?;
        let pointer_size = options.pointer_size.unwrap_or(self.program.pointer_size());
        let (endian, compression) =
            (options.endian.unwrap_or(self.program.endian()), self.compression(options));
        if compression == Compression::Gzip {
            return Err(error!(Unsupported, "a save file is compressed with zstd or not at all"));
        } else if pointer_size == PointerSize::Four && u32::try_from(self.last_handle).is_err() {
            return Err(error!(Limit, "the document has used more handles than a 4-byte pointer holds"));
        }
        let (root, last_handle, version) = (self.root as u64, self.last_handle as u64, self.version);
        let header = Header {
            format: 1,
            pointer_size,
            endian,
            version,
            root,
            last_handle,
            compression,
            len: 0,
            blocks: 0,
            dna_len: 0,
            notes_len: 0,
        };

        let file = self.file().map(File::schema).filter(|file| **file != self.program);
        if file.is_none() && (pointer_size, endian) == (self.program.pointer_size(), self.program.endian()) {
            return Ok((header, self.program.clone()));
        }
        let (program, file, in_use) =
            (&*self.program, file.map(|file| &**file), &self.structs_in_use(discards));
        Ok((
            header,
            Merge { program, file, pointer_size, endian, in_use, discards, unused: self.unused }
                .build()?
                .into(),
        ))
    }

    /// The file's structs that a live block holds, whole or embedded.
    fn structs_in_use(&self, discards: Discards<'_>) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        let Some(stored) = &self.stored else { return names };
        let contents =
            self.blocks.iter().filter_map(|block| self.stored_block(block)).map(|(_, entry)| entry.content);
        let ids: BTreeSet<_> = contents
            .filter_map(|content| if let Content::Struct(id) = content { Some(id) } else { None })
            .collect();
        let mut pending: Vec<Struct<'_>> = ids.into_iter().map(|id| stored.file.schema.get(id)).collect();
        while let Some(entry) = pending.pop() {
            if names.insert(entry.stored_name()) {
                let is_known = matches!(stored.own_type(Content::Struct(entry.id())), Some(Type::Struct(_)));
                let kept = entry
                    .members()
                    .filter(|member| !is_known || !discards(entry.stored_name(), member.stored_name()));
                pending.extend(kept.filter_map(Member::embedded));
            }
        }
        names
    }
}
