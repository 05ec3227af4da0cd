//! The .bullet files of the Bullet physics library: chunks with Blender's old header, and the SDNA last.

use std::collections::BTreeSet;
use std::format;

use super::chunks::{FIXED_BLOCKS, Framing, assign_scopes};
use super::{Container, Origin};
use crate::error::{Error, Result};
use crate::sdna::{Primitive, Struct};
use crate::store::{Habits, Image, Index, Store};
use crate::value::source::{Content, Entry};

pub(super) const MAGIC: &[u8] = b"BULLET";
const HEADER_BYTES: usize = 12;
/// The struct index of a chunk of bytes.
const RAW: usize = u32::MAX as usize;

static HABITS: Habits = FIXED_BLOCKS;

fn read_header(head: &[u8]) -> Option<(Framing, u32)> {
    let &[b'f' | b'd', width, order, ref digits @ ..] = head.get(MAGIC.len()..HEADER_BYTES)? else {
        return None;
    };
    Framing::of(width, order).zip(str::from_utf8(digits).ok()?.parse().ok())
}

pub(super) fn read(mut image: Image<'static>) -> Result<Origin> {
    let header = read_header(image.peek(0, HEADER_BYTES)?);
    let (framing, version) =
        header.ok_or_else(|| Error::damaged(MAGIC.len(), "the .bullet header is truncated or malformed"))?;
    let (mut index, mut start, file_len) = (Index::new(), HEADER_BYTES, image.len());
    let (offset, len) = loop {
        // 2.76 wrote the tables without a chunk header.
        if image.peek(start, 8)? == b"SDNANAME" {
            break (start, file_len - start);
        } else if start == file_len {
            return Err(Error::damaged(start, "truncated: the file ends without a DNA1 block"));
        }
        let entry = framing.read_chunk(&mut image, start)?;
        index.push(entry)?;
        start = entry.offset + entry.len;
        if entry.code == *b"DNA1" {
            break (entry.offset, entry.len);
        }
    };
    image.end_indexing()?;
    let (sdna, mut warnings) = (framing.read_tables(&image, offset, len)?, BTreeSet::new());
    let is_part = |entry: &Entry| matches!(&entry.code, b"ARAY" | b"SBMT" | b"SBND");
    assign_scopes(&mut index, is_part, |entry| {
        if entry.width != RAW && entry.code != *b"DNA1" {
            warnings.extend(give_type(entry, framing.struct_of(entry, &sdna, file_len)?));
        }
        Ok(())
    })?;
    let mut store = Store::new(sdna.into(), image, index, Some(&HABITS));
    store.version = version;
    Ok(Origin { warnings: warnings.into_iter().collect(), ..Origin::new(store, Container::Bullet) })
}

/// A chunk's length is not always its count times its struct's size. Returns a warning if values may be misread.
fn give_type(entry: &mut Entry, ty: Struct<'_>) -> Option<std::string::String> {
    let (name, size) = (ty.name(), ty.size());
    let written = entry
        .len
        .checked_div(entry.count)
        .filter(|written| written * entry.count == entry.len)
        .unwrap_or(size);
    entry.content = Content::Struct(ty.id());
    match name {
        _ if written == size => return None,
        "SoftBodyMaterialData" if written == ty.sdna().pointer_len() => {
            entry.content = Content::PointersTo(ty.id())
        }
        // 2.76 lists a member that is not there.
        "btShortIntIndexData" if written == 2 => entry.content = Content::Primitive(Primitive::I16),
        _ if entry.count == 1 && written > size => {
            return Some(format!(
                "a `{name}` has {written} bytes, but the file describes {size}: its later members may be misread"
            ));
        }
        _ => {
            entry.content = Content::Raw;
            return Some(format!(
                "each `{name}` has {written} bytes, but the file describes {size}: they are shown as raw bytes"
            ));
        }
    }
    None
}
