//! The first 64 bytes of a save file, and the compression of the rest.

use std::format;
use std::ops::Range;
use std::vec::Vec;

use super::{ALIGN, ENTRY_BYTES, MAGIC};
use crate::error::{Error, ErrorKind, Result};
use crate::format::compression::{Compression, over_limit};
use crate::sdna::reader::{Reader, newer};
use crate::sdna::{Endian, PointerSize, Sdna};

const NEWEST_FORMAT: u64 = 2;
pub(super) const CHECKSUM_BYTES: usize = 4;

#[derive(Clone)]
pub(crate) struct Header {
    pub format: u64,
    pub pointer_size: PointerSize,
    pub endian: Endian,
    /// The program's own version number.
    pub version: u32,
    /// The length of the whole file, uncompressed.
    pub len: usize,
    pub root: u64,
    /// The highest handle that was ever given out.
    pub last_handle: u64,
    pub blocks: usize,
    pub dna_len: usize,
    pub notes_len: usize,
    pub compression: Compression,
}

impl Header {
    pub const BYTES: usize = 64;

    pub fn empty(sdna: &Sdna) -> Self {
        Self {
            format: 1,
            pointer_size: sdna.pointer_size(),
            endian: sdna.endian(),
            version: 0,
            len: 0,
            root: 0,
            last_handle: 0,
            blocks: 0,
            dna_len: 0,
            notes_len: 0,
            compression: Compression::None,
        }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let head = Reader::new(bytes, 0, Endian::Little).take(Self::BYTES, "the header")?;
        let field = |at: usize, len: usize| Endian::Little.read(&head[at..at + len]);
        if field(60, 4) != u64::from(crc32fast::hash(&head[..60])) {
            return Err(Error::damaged(0, "the header is damaged: its checksum does not match"));
        }
        if !(1..=NEWEST_FORMAT).contains(&field(8, 2)) {
            return Err(newer(8, &format!("format version {}", field(8, 2))));
        }
        let size = |at, len| {
            usize::try_from(field(at, len))
                .map_err(|_| Error::at(ErrorKind::Limit, at, "the file is too large for this build"))
        };
        let header = Self {
            format: field(8, 2),
            pointer_size: PointerSize::from_bytes(head[10].into())
                .ok_or_else(|| newer(10, "an unknown pointer size"))?,
            endian: *[Endian::Little, Endian::Big]
                .get(usize::from(head[11]))
                .ok_or_else(|| newer(11, "an unknown byte order"))?,
            version: field(12, 4) as u32,
            len: size(16, 8)?,
            root: field(24, 8),
            last_handle: field(32, 8),
            blocks: size(40, 8)?,
            dna_len: size(48, 4)?,
            notes_len: size(52, 4)?,
            compression: *[Compression::None, Compression::Zstd]
                .get(size(56, 4)?)
                .ok_or_else(|| newer(56, "an unknown compression"))?,
        };
        // In 128 bits, where no sum of these can overflow.
        let tables = (Self::BYTES as u128 + header.dna_len as u128 + header.notes_len as u128)
            .next_multiple_of(ALIGN as u128);
        let least = tables + header.blocks as u128 * ENTRY_BYTES as u128 + CHECKSUM_BYTES as u128;
        if least > header.len as u128 || header.len % ALIGN != CHECKSUM_BYTES {
            return Err(Error::damaged(16, "the header's lengths and counts are beyond the file"));
        }
        Ok(header)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let fields = [
            (2, self.format),
            (1, self.pointer_size.bytes() as u64),
            (1, (self.endian == Endian::Big).into()),
            (4, self.version.into()),
            (8, self.len as u64),
            (8, self.root),
            (8, self.last_handle),
            (8, self.blocks as u64),
            (4, self.dna_len as u64),
            (4, self.notes_len as u64),
            (4, (self.compression == Compression::Zstd).into()),
        ];
        let mut bytes = MAGIC.to_vec();
        bytes.extend(fields.into_iter().flat_map(|(len, value)| value.to_le_bytes().into_iter().take(len)));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(super) fn data(&self) -> Range<usize> {
        (Self::BYTES + self.dna_len + self.notes_len).next_multiple_of(ALIGN)..self.index().start
    }

    pub(super) fn index(&self) -> Range<usize> {
        let end = self.len - CHECKSUM_BYTES;
        end - self.blocks * ENTRY_BYTES..end
    }
}

/// A compressed file as it would be without compression, but for the header.
pub(crate) fn unpack(bytes: &[u8], limit: usize) -> Result<Option<Vec<u8>>> {
    let header = Header::decode(bytes)?;
    if header.compression == Compression::None {
        return Ok(None);
    }
    let (head, rest) = bytes.split_at(Header::BYTES);
    let intact = rest
        .split_last_chunk()
        .filter(|(packed, checksum)| crc32fast::hash(packed).to_le_bytes() == **checksum);
    let (packed, _) = intact.ok_or_else(|| {
        Error::damaged(
            Header::BYTES,
            "the compressed data is truncated or damaged: its checksum does not match",
        )
    })?;
    if header.len > limit {
        return Err(over_limit(limit));
    }
    header.compression.decompress(head, packed, header.len).map(Some)
}
