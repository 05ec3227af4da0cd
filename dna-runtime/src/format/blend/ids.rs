//! What the container asks of IDs: the code of each one's block, which its name also starts with.

use crate::error::{Error, Result, error};
use crate::sdna::Struct;
use crate::store::{Habits, Store};
use crate::value::source::{Entry, Source};

/// The code of a linked ID, whose data is in another file.
pub(super) const PLACEHOLDER: [u8; 4] = *b"ID\0\0";
pub(super) const LIBRARY: [u8; 4] = *b"LI\0\0";

#[rustfmt::skip]
const CODES: &[(&str, &[u8; 2])] = &[
    ("ID", b"ID"), ("Library", b"LI"), ("Scene", b"SC"), ("Object", b"OB"), ("Mesh", b"ME"), ("Curve", b"CU"),
    ("MetaBall", b"MB"), ("Material", b"MA"), ("Tex", b"TE"), ("Image", b"IM"), ("Lattice", b"LT"), ("Lamp", b"LA"),
    ("Camera", b"CA"), ("Ipo", b"IP"), ("Key", b"KE"), ("World", b"WO"), ("bScreen", b"SN"), ("VFont", b"VF"),
    ("Text", b"TX"), ("Speaker", b"SK"), ("bSound", b"SO"), ("Group", b"GR"), ("Collection", b"GR"),
    ("bArmature", b"AR"), ("bAction", b"AC"), ("bNodeTree", b"NT"), ("Brush", b"BR"), ("ParticleSettings", b"PA"),
    ("bGPdata", b"GD"), ("wmWindowManager", b"WM"), ("MovieClip", b"MC"), ("Mask", b"MS"),
    ("FreestyleLineStyle", b"LS"), ("Palette", b"PL"), ("PaintCurve", b"PC"), ("CacheFile", b"CF"),
    ("WorkSpace", b"WS"), ("LightProbe", b"LP"), ("Curves", b"CV"), ("PointCloud", b"PT"), ("Volume", b"VO"),
    ("Simulation", b"SI"), ("GreasePencil", b"GP"),
];

pub(super) static HABITS: Habits = Habits {
    is_global: is_id,
    // It names the current view layer, which is part of a scene.
    sees_all: |entry| entry.code == *b"GLOB",
    label,
    check_free: |entry| match entry.is_top_level() && !is_id(entry) && entry.code != *b"REND" {
        true => Err(error!(Unsupported, "a .blend needs its `{}` block", entry.code.escape_ascii())),
        false => Ok(()),
    },
    check_write,
};

/// Whether Blender gives this code to blocks.
pub(super) fn is_known_code(code: [u8; 4]) -> bool {
    match code {
        [a, b, 0, 0] => {
            CODES.iter().any(|known| *known.1 == [a, b]) || matches!(&[a, b], b"SR" | b"SQ" | b"PY" | b"HA")
        }
        _ => matches!(&code, b"DATA" | b"GLOB" | b"DNA1" | b"REND" | b"TEST" | b"USER" | b"ENDB"),
    }
}

pub(super) fn is_id(entry: &Entry) -> bool {
    entry.code[2..] == [0, 0]
}

fn label(ty: Option<Struct<'_>>) -> Result<([u8; 4], u32)> {
    let Some(ty) = ty.filter(|ty| ty.starts_with_id()) else { return Ok((*b"DATA", Entry::LOOSE)) };
    match CODES.iter().find(|code| code.0 == ty.stored_name()) {
        Some(&(_, &[a, b])) => Ok(([a, b, 0, 0], Entry::TOP)),
        None => Err(error!(
            Unsupported,
            "the block code of a `{}` is not known: duplicate one instead",
            ty.name()
        )),
    }
}

/// The offset and the first two bytes of the name, if the block starts with an ID.
fn letters(store: &Store<'_>, position: usize) -> Result<Option<(usize, [u8; 2])>> {
    let id = store
        .entry(position)
        .content
        .struct_in(&store.schema)
        .and_then(|ty| ty.bases().find(|base| base.stored_name() == "ID"));
    let name = id
        .and_then(|id| id.find_stored("name"))
        .filter(|name| name.offset() + 2 <= store.entry(position).len);
    let Some(offset) = name.map(|name| name.offset()) else { return Ok(None) };
    let mut letters = [0; 2];
    store.read_into(position, offset, &mut letters).map(|()| Some((offset, letters)))
}

fn wrong_letters(right: [u8; 2]) -> Error {
    let code = right.escape_ascii();
    error!(
        Value,
        "an ID's name must keep its two-letter code, as in `{code}NewName`, or Blender drops it or crashes"
    )
}

/// Blender takes an ID's type from its name, and so does it for one that is embedded in another.
fn check_write(store: &Store<'_>, position: usize, offset: usize, bytes: &[u8]) -> Result<()> {
    if store.entry(position).code == *b"DNA1" {
        return Err(error!(Unsupported, "the DNA1 block cannot be changed"));
    }
    let Some((start, old)) = letters(store, position)?.filter(|(_, old)| *old != [0, 0]) else {
        return Ok(());
    };
    let changes = |at: usize| {
        (start + at).checked_sub(offset).and_then(|at| bytes.get(at)).is_some_and(|&new| new != old[at])
    };
    if changes(0) || changes(1) { Err(wrong_letters(old)) } else { Ok(()) }
}

pub(super) fn check_new(store: &Store<'_>, position: usize) -> Result<()> {
    let (entry, found) =
        (store.entry(position), letters(store, position)?.map_or([0; 2], |(_, letters)| letters));
    let right = match entry.code {
        PLACEHOLDER if found == *b"SR" || CODES.iter().any(|code| *code.1 == found) => found,
        PLACEHOLDER => *b"OB",
        [b'S', b'N', ..] => *b"SR",
        [a, b, ..] => [a, b],
    };
    if entry.count != 1 {
        return Err(error!(Value, "an ID is one struct, not an array of {}", entry.count));
    }
    if found == right { Ok(()) } else { Err(wrong_letters(right)) }
}
