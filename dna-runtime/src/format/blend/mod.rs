//! The .blend container.

mod ids;
mod links;
mod salvage;
mod write;

use std::format;
use std::vec::Vec;

use super::chunks::{Framing, assign_scopes};
use super::{Container, Origin};
use crate::error::{Error, ErrorKind, Result};
use crate::sdna::Endian;
use crate::sdna::reader::Reader;
use crate::store::{Image, Index, Store};
use crate::value::source::Content;
pub(super) use salvage::salvage;
pub(super) use write::write;

pub(super) const MAGIC: &[u8] = b"BLENDER";

/// The form of the blocks' headers, and the version.
fn read_header(reader: &mut Reader<'_>) -> Result<(Framing, u32)> {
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
    let (width, order, digits, is_wide) = match number(start) {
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
    let framing = Framing::of(width, order)
        .ok_or_else(|| malformed(offset - if b"_-".contains(&width) { 1 } else { 2 }))?;
    let version = number(reader.take(digits, WHAT)?).ok_or_else(|| malformed(offset))?;
    Ok((Framing { is_wide, end: reader.offset(), ..framing }, version))
}

pub(super) fn read(mut image: Image<'static>) -> Result<Origin> {
    let (mut framing, version) = read_header(&mut Reader::new(image.peek(0, 32)?, 0, Endian::Little))?;
    let (mut index, mut warnings, mut last_code, file_len) = (Index::new(), Vec::new(), [0; 4], image.len());
    loop {
        let head = image.peek(framing.end, framing.header_len())?;
        // The oldest releases wrote only a code and a length for it.
        if head.starts_with(b"ENDB") && head.len() >= if version < 240 { 8 } else { framing.header_len() } {
            break;
        } else if b"ENDB".starts_with(&head[..head.len().min(4)]) {
            if last_code != *b"DNA1" {
                return Err(Error::damaged(framing.end, "truncated: the file ends without its last blocks"));
            }
            warnings.push("the final ENDB block is cut or missing; all that comes before it is there".into());
            break;
        }
        let entry = framing.read_chunk(&mut image, framing.end)?;
        (framing.end, last_code) = (entry.offset + entry.len, entry.code);
        index.push(entry)?;
    }
    image.end_indexing()?;
    let tables = index.entries().rfind(|entry| entry.code == *b"DNA1");
    let tables = tables.ok_or_else(|| Error::damaged(framing.end, "the file ends without a DNA1 block"))?;
    let sdna = framing.read_tables(&image, tables.offset, tables.len)?;
    assign_scopes(
        &mut index,
        |entry| entry.code == *b"DATA",
        |entry| {
            // Struct 0 means raw bytes, whatever it is called.
            if entry.width != 0 && !matches!(&entry.code, b"DNA1" | b"REND" | b"TEST") {
                entry.content = Content::Struct(framing.struct_of(entry, &sdna, file_len)?.id());
            }
            Ok(())
        },
    )?;
    let root =
        index.entries().position(|entry| entry.code == *b"GLOB").map_or(0, |position| position as u64 + 1);
    let mut store = Store::new(sdna.into(), image, index, Some(&ids::HABITS));
    (store.version, store.root) = (version, root);
    Ok(Origin { warnings, ..Origin::new(store, Container::Blend(framing)) })
}
