//! Makes a whole .blend of the IDs that a cut or damaged one still has.

use std::borrow::Cow;
use std::format;
use std::string::String;
use std::vec::Vec;

use super::ids::{LIBRARY, PLACEHOLDER, is_id, is_known_code};
use super::{MAGIC, read_header};
use crate::error::{Result, error};
use crate::format::chunks::Framing;
use crate::format::{Compression, Format, Origin};
use crate::raw::{reserve, with_capacity};
use crate::sdna::reader::Reader;
use crate::sdna::{Endian, Sdna};
use crate::store::Image;
use crate::value::ValueRef;
use crate::value::source::{Content, Entry, Source};

/// With fewer line feeds than this, their neighbours say nothing.
const TELLING_LINE_FEEDS: usize = 16;

/// A block, or as much as there is of it.
struct Piece<'a> {
    entry: Entry,
    /// With its header.
    bytes: &'a [u8],
    /// The next header is where this block's length says, or the bytes end there.
    is_whole: bool,
    /// Something is missing before it.
    follows_gap: bool,
}

/// Returns a plain file, the compression that it had, and what was wrong.
pub(in crate::format) fn salvage(
    bytes: &[u8],
    limit: usize,
    donors: &mut dyn Iterator<Item = Origin>,
) -> Result<(Vec<u8>, Compression, Vec<String>)> {
    let mut notes = Vec::new();
    let feeds = bytes.iter().filter(|&&byte| byte == b'\n').count();
    let pairs = bytes.windows(2).filter(|pair| *pair == b"\r\n").count();
    let mut bytes = Cow::Borrowed(bytes);
    if feeds >= TELLING_LINE_FEEDS && pairs == feeds {
        notes.push("its line endings were converted from LF to CR LF, as by Git or FTP in text mode; that was undone".into());
        let kept = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let mut undone = with_capacity(bytes.len())?;
        undone.extend(kept.map(|at| bytes[at]));
        bytes = undone.into();
    }
    let wrapper = Compression::of(&bytes);
    let mut mend = |notes: &mut Vec<String>| {
        let runs = wrapper.remains(&bytes, limit)?;
        // A frame has no checksum, so one that lost a byte may still decode.
        if wrapper != Compression::None && !notes.is_empty() {
            wrapper.decompress(&[], &bytes, limit)?;
        }
        rebuild(&runs, donors, notes)
    };
    let mended = mend(&mut notes);
    let is_damaged = mended.is_err() || !notes.is_empty();
    // In bytes that look random, one line feed in 256 has a CR before it.
    let may_have_lost_returns =
        pairs == 0 && feeds >= if wrapper == Compression::None { TELLING_LINE_FEEDS } else { 1024 };
    if is_damaged
        && may_have_lost_returns
        && (wrapper != Compression::None || notes.iter().any(|note| note.contains(SHORT)))
    {
        notes.insert(
            0,
            "its line endings seem to have been converted from CR LF to LF, which cannot be undone".into(),
        );
    }
    match mended {
        Ok(plain) => Ok((plain, wrapper, notes)),
        Err(error) => Err(notes.iter().rev().fold(error, |error, note| error.within(note))),
    }
}

const SHORT: &str = "a few bytes shorter than its header says";

/// The header at `start`, if it could be one. The block may go on beyond the bytes.
fn header_at(framing: Framing, run: &[u8], start: usize) -> Option<Entry> {
    let entry = framing.decode(run.get(start..start.checked_add(framing.header_len())?)?, start);
    let is_raw = entry.width == 0 || entry.code == *b"ENDB";
    let is_sane = entry.width <= u16::MAX.into() && (is_raw || (entry.count <= entry.len && entry.len > 0));
    (is_known_code(entry.code) && is_sane && (entry.count > 0 || is_raw)).then_some(entry)
}

/// Whether a block can end here.
fn is_boundary(framing: Framing, run: &[u8], end: usize) -> bool {
    end <= run.len() && (run.len() - end < framing.header_len() || header_at(framing, run, end).is_some())
}

fn pieces<'a>(framing: Framing, runs: &'a [Vec<u8>], notes: &mut Vec<String>) -> Vec<Piece<'a>> {
    let (mut pieces, mut follows_gap, mut is_short) = (Vec::new(), false, false);
    for (number, run) in runs.iter().enumerate() {
        let mut start = if number == 0 { framing.end } else { 0 };
        let is_sound = |start: usize| {
            header_at(framing, run, start).is_some_and(|entry| {
                entry.address != 0 && is_boundary(framing, run, entry.offset.saturating_add(entry.len))
            })
        };
        while start < run.len() && (follows_gap || !run[start..].starts_with(b"ENDB")) {
            let entry = header_at(framing, run, start).filter(|_| !follows_gap || is_sound(start));
            let end = entry.map_or(start, |entry| entry.offset.saturating_add(entry.len));
            let is_whole = entry.is_some() && is_boundary(framing, run, end);
            if let Some(entry) = entry {
                let bytes = &run[start..end.min(run.len())];
                pieces.push(Piece { entry, bytes, is_whole, follows_gap });
            }
            let next = if is_whole {
                end
            } else {
                (start + 1..run.len()).find(|&at| is_sound(at)).unwrap_or(run.len())
            };
            is_short |= !is_whole
                && entry.is_some()
                && next < run.len()
                && (1..=64).contains(&end.wrapping_sub(next));
            (start, follows_gap) = (next, !is_whole);
        }
        if start < run.len() {
            break;
        }
        follows_gap = true;
    }
    notes.extend(is_short.then(|| format!("a block is {SHORT}")));
    pieces
}

impl Piece<'_> {
    fn payload(&self, framing: Framing) -> &[u8] {
        &self.bytes[framing.header_len()..]
    }

    /// Whether its length is that of its structs. Old releases round a length up.
    fn fits(&self, sdna: &Sdna) -> bool {
        let Entry { width, count, len, code, .. } = self.entry;
        let size = sdna.struct_at(width).and_then(|ty| ty.size().checked_mul(count));
        width == 0
            || matches!(&code, b"DNA1" | b"REND" | b"TEST")
            || size.is_some_and(|size| size <= len && len - size < 4)
    }

    fn describe(&self, framing: Framing, sdna: &Sdna) -> String {
        let Some(ty) = sdna.struct_at(self.entry.width).filter(|_| is_id(&self.entry)) else {
            return format!("the `{}` block", self.entry.code.escape_ascii());
        };
        let mut bytes = self.payload(framing).to_vec();
        bytes.resize(ty.size(), 0);
        let name = ValueRef::new(ty, &bytes).ok().and_then(ValueRef::name).unwrap_or_default();
        format!("{}/{name}", ty.name())
    }
}

/// The file's own tables, or else those of a donor with the same header that fit every block.
fn tables(
    (framing, start): (Framing, &[u8]),
    pieces: &[Piece<'_>],
    donors: &mut dyn Iterator<Item = Origin>,
    notes: &mut Vec<String>,
) -> Result<(Sdna, Vec<u8>)> {
    let decode = |bytes: &[u8]| {
        Some((framing.read_tables(&Image::Whole(bytes.into()), 0, bytes.len()).ok()?, bytes.to_vec()))
    };
    let mut own = pieces
        .iter()
        .filter(|piece| piece.entry.code == *b"DNA1" && piece.payload(framing).len() == piece.entry.len);
    if let Some(found) = own.find_map(|piece| decode(piece.payload(framing))) {
        return Ok(found);
    }
    let borrow = |donor: Origin| {
        let store = Some(&donor.store)
            .filter(|store| store.image.load(0..start.len()).is_ok_and(|bytes| bytes == start))?;
        let found = decode(store.bytes(store.live().find(|&at| store.entry(at).code == *b"DNA1")?).ok()?)?;
        // The subversion comes first.
        let build = |bytes: &[u8]| bytes.get(..6).map(<[u8]>::to_vec);
        let own = pieces
            .iter()
            .find(|piece| piece.entry.code == *b"GLOB")
            .map(|piece| build(piece.payload(framing)));
        let theirs = store.root_position().and_then(|root| build(store.bytes(root).ok()?));
        (own.is_none_or(|own| own == theirs)
            && pieces.iter().all(|piece| !piece.is_whole || piece.fits(&found.0)))
        .then_some(found)
    };
    let found = donors.filter(|donor| donor.format() == Format::Blend).find_map(borrow).ok_or_else(|| {
        error!(Damaged, "its DNA1 block is missing, and no other file from the same build of Blender was found to take one from")
    })?;
    notes.push("its DNA1 block is missing, and was taken from another file of the same version".into());
    Ok(found)
}

fn rebuild(
    runs: &[Vec<u8>],
    donors: &mut dyn Iterator<Item = Origin>,
    notes: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let first = runs.first().filter(|run| run.starts_with(MAGIC));
    let first = first.ok_or_else(|| error!(UnknownFormat, "it does not start as a .blend does"))?;
    let (framing, _) = read_header(&mut Reader::new(first, 0, Endian::Little))?;
    let (mut out, pieces) = (first[..framing.end].to_vec(), pieces(framing, runs, notes));
    let (sdna, tables) = tables((framing, &out), &pieces, donors, notes)?;

    let most = pieces.iter().map(|piece| piece.bytes.len()).sum::<usize>() + tables.len();
    reserve(&mut out, most + 2 * framing.header_len())?;
    let groups: Vec<_> =
        pieces.chunk_by(|_, next| next.entry.code == *b"DATA" && !next.follows_gap).collect();
    let (mut has_library, mut gaps) = (false, 0);
    for (number, group) in groups.iter().enumerate() {
        let (head, next) = (&group[0], groups.get(number + 1).map(|next| &next[0]));
        gaps += usize::from(head.follows_gap);
        // Where blocks are missing after it, some may have been its own.
        let is_whole = group.iter().all(|piece| piece.is_whole && piece.fits(&sdna))
            && (!is_id(&head.entry)
                || head.entry.code == PLACEHOLDER
                || next.is_some_and(|next| !next.follows_gap));
        has_library = if head.entry.code == LIBRARY { is_whole } else { has_library && !head.follows_gap };
        match &head.entry.code {
            b"DNA1" | b"DATA" => {}
            _ if is_whole && (has_library || head.entry.code != PLACEHOLDER) => {
                group.iter().for_each(|piece| out.extend(piece.bytes));
            }
            _ => notes.push(format!("{} is lost", head.describe(framing, &sdna))),
        }
    }
    notes.extend(
        (gaps > 0).then(|| {
            format!("{gaps} stretch(es) could not be read, and any ID that lay wholly in one is lost")
        }),
    );
    if !pieces.iter().any(|piece| piece.entry.code == *b"DNA1") {
        notes.push("the file is cut, and whatever came after that is lost".into());
    }
    for (code, payload) in [(*b"DNA1", &tables[..]), (*b"ENDB", &[])] {
        let entry = Entry { code, ..Entry::new(Content::Raw, payload.len(), 1) };
        out.extend(framing.header(&entry, Some((0, payload.len().min(1))))?);
        out.extend(payload);
    }
    Ok(out)
}
