//! The .blend container: its headers, its blocks, and what an address means.

use std::format;
use std::ops::Range;
use std::sync::OnceLock;
use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result};
use crate::raw::reserve;
use crate::sdna::reader::Reader;
use crate::sdna::{Endian, Schema, Sdna, StructId};
use crate::value::source::{Block, Content};

pub(super) const MAGIC: &[u8] = b"BLENDER";

/// Up to this many blocks are searched without a table.
const FEW_BLOCKS: usize = 16;

struct Header {
    version: u32,
    pointer_len: usize,
    /// From 5.0: 32-byte block headers, with 64-bit lengths.
    large_blocks: bool,
}

/// Addresses with their blocks, sorted. Each is built when a pointer first needs it.
type Table = OnceLock<Vec<(u64, usize)>>;

pub(crate) struct Addresses {
    pub version: u32,
    /// The `DATA` blocks after each top-level block. An address is unique only within one such run.
    scopes: Vec<(Range<usize>, Table)>,
    /// The scope of each block.
    owners: Vec<u32>,
    ids: Table,
}

fn read_header(reader: &mut Reader<'_>) -> Result<Header> {
    const WHAT: &str = "the file header";
    let number =
        |digits: &[u8]| digits.iter().try_fold(0, |n, &digit| Some(n * 10 + char::from(digit).to_digit(10)?));
    let malformed = |offset| Error::damaged(offset, "the .blend header is malformed");
    let future = |offset, what: &str, found| {
        Error::at(
            ErrorKind::Unsupported,
            offset,
            format!("a future .blend format: its {what} is {found}; this reader is too old for it"),
        )
    };
    reader.take(MAGIC.len(), WHAT)?;
    let start = reader.take(2, WHAT)?;
    let (width, order, digits, large_blocks) = match number(start) {
        None => (start[0], start[1], 3, false),
        Some(17) => {
            let rest = reader.take(4, WHAT)?;
            match number(&rest[1..3]).ok_or_else(|| malformed(10))? {
                1 if rest[0] == b'-' => (rest[0], rest[3], 4, true),
                1 => return Err(malformed(9)),
                format => return Err(future(10, "format number", format)),
            }
        }
        Some(len) => return Err(future(7, "header length", len)),
    };
    let offset = reader.offset();
    let pointer_len =
        [(b'_', 4), (b'-', 8)].into_iter().find(|pair| pair.0 == width).ok_or_else(|| malformed(7))?.1;
    reader.endian = match order {
        b'v' => Endian::Little,
        b'V' => Endian::Big,
        _ => return Err(malformed(offset - 1)),
    };
    let version = number(reader.take(digits, WHAT)?).ok_or_else(|| malformed(offset))?;
    Ok(Header { version, pointer_len, large_blocks })
}

impl Header {
    fn block_header_len(&self) -> usize {
        if self.large_blocks { 32 } else { 16 + self.pointer_len }
    }

    /// `None` at `ENDB`. The struct index is not checked yet.
    fn read_block(&self, reader: &mut Reader<'_>) -> Result<Option<(Block, u64)>> {
        let (start, endian) = (reader.offset(), reader.endian);
        // The oldest releases wrote only a code and a length for it.
        if reader.rest().starts_with(b"ENDB") && self.version < 240 && reader.rest().len() >= 8 {
            return Ok(None);
        }
        let what = if reader.rest().is_empty() { "the final ENDB block" } else { "a block header" };
        let head = reader.take(self.block_header_len(), what)?;
        let field = |at: usize, len: usize| endian.read(&head[at..at + len]);
        let code = match [head[0], head[1], head[2], head[3]] {
            [b'E', b'N', b'D', b'B'] => return Ok(None),
            [0, 0, a, b] => [a, b, 0, 0],
            code => code,
        };
        let (len, address, index, count) = match self.pointer_len {
            _ if self.large_blocks => (field(16, 8), field(8, 8), field(4, 4), field(24, 8)),
            size => (field(4, 4), field(8, size), field(8 + size, 4), field(12 + size, 4)),
        };
        let left = reader.rest().len();
        if len > left as u64 {
            let code = code.escape_ascii();
            return Err(Error::damaged(
                start,
                format!(
                    "truncated or damaged: block `{code}` has length {len}, but only {left} bytes are left"
                ),
            ));
        }
        let (offset, len) = (reader.offset(), reader.take(len as usize, "a block")?.len());
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        Ok(Some((Block { offset, len, count, width: 1, address, content: Content::Raw, code }, index)))
    }
}

pub(super) fn index(bytes: &[u8]) -> Result<(Schema, Vec<Block>, Addresses)> {
    let mut reader = Reader::new(bytes, 0, Endian::Little);
    let header = read_header(&mut reader)?;
    let (mut blocks, mut indices) = (Vec::new(), Vec::new());
    while let Some((block, index)) = header.read_block(&mut reader)? {
        reserve(&mut blocks, 1)?;
        reserve(&mut indices, 1)?;
        blocks.push(block);
        indices.push(index);
    }
    let tables = blocks.iter().rfind(|block| block.code == *b"DNA1");
    let tables =
        tables.ok_or_else(|| Error::damaged(reader.offset(), "the file ends without a DNA1 block"))?;
    let sdna = Sdna::from_data_at(&bytes[tables.offset..][..tables.len], tables.offset)?;
    if (sdna.pointer_len(), sdna.endian()) != (header.pointer_len, reader.endian) {
        return Err(Error::damaged(
            tables.offset,
            "the DNA1 block and the file header disagree on pointer size or byte order",
        ));
    }

    let mut addresses =
        Addresses { version: header.version, scopes: Vec::new(), owners: Vec::new(), ids: Table::new() };
    reserve(&mut addresses.owners, blocks.len())?;
    for (position, (block, index)) in blocks.iter_mut().zip(indices).enumerate() {
        let start = block.offset - header.block_header_len();
        // Struct 0 means raw bytes, whatever it is called.
        if index != 0 && !matches!(&block.code, b"DNA1" | b"REND" | b"TEST") {
            let ty =
                usize::try_from(index).ok().and_then(|index| sdna.struct_at(index)).ok_or_else(|| {
                    Error::damaged(
                        start,
                        format!(
                            "a block has struct index {index}, but there are {} structs",
                            sdna.structs().len()
                        ),
                    )
                })?;
            // A count that only its own block is too short for is an error when that block is read.
            if block.count.saturating_mul(ty.size().max(1)) > bytes.len() {
                return Err(Error::damaged(
                    start,
                    format!("a count of {} `{}` is beyond the file", block.count, ty.name()),
                ));
            }
            block.content = Content::Struct(StructId(index as u16));
        }
        if block.is_top_level() || addresses.scopes.is_empty() {
            let first = position + usize::from(block.is_top_level());
            reserve(&mut addresses.scopes, 1)?;
            addresses.scopes.push((first..first, Table::new()));
        }
        let owner = addresses.scopes.len() - 1;
        addresses.scopes[owner].0.end = position + 1;
        addresses.owners.push(owner as u32);
    }
    Ok((sdna.into(), blocks, addresses))
}

impl Addresses {
    /// Among the `DATA` of the same ID first, then among the IDs of the whole file. Only an exact match counts.
    pub fn resolve(&self, blocks: &[Block], address: u64, from: usize) -> Option<usize> {
        let search = |table: &Table, members: &mut dyn Iterator<Item = usize>| {
            let table = table.get_or_init(|| {
                let mut table: Vec<_> = members.map(|index| (blocks[index].address, index)).collect();
                table.sort_unstable();
                table
            });
            table
                .get(table.partition_point(|entry| entry.0 < address))
                .filter(|entry| entry.0 == address)
                .map(|entry| entry.1)
        };
        let (data, table) = &self.scopes[self.owners[from] as usize];
        let local = if data.len() <= FEW_BLOCKS {
            data.clone().find(|&index| blocks[index].address == address)
        } else {
            search(table, &mut data.clone())
        };
        local.or_else(|| {
            search(&self.ids, &mut (0..blocks.len()).filter(|&index| blocks[index].code[2..] == [0, 0]))
        })
    }
}
