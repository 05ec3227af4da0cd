//! What SDNA can't say: current names, defaults, enum items, bools and kinds of pointer.
//!
//! The encoding is part of the save format, and `docs/file-format.md` specifies it.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::parts::{Bits, Sealed};
use super::reader::Reader;
use super::sections::Section;
use super::{Endian, Sdna, Struct, StructId};
use crate::{Error, Result};

/// The named values of an integer member. Values without a name are valid too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Enum {
    /// Its name in the header.
    pub name: String,
    /// Each item's name and value, in the header's order.
    pub items: Vec<(String, i128)>,
}

impl Enum {
    #[doc(hidden)]
    pub fn new(name: String, items: Vec<(String, i128)>) -> Self {
        Self { name, items }
    }

    /// The value of the item with this name.
    pub fn value_of(&self, name: &str) -> Option<i128> {
        self.items.iter().find(|item| item.0 == name).map(|item| item.1)
    }

    /// The name of the first item with this value.
    pub fn name_of(&self, value: i128) -> Option<&str> {
        self.items.iter().find(|item| item.1 == value).map(|item| item.0.as_str())
    }
}

/// What a pointer member points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PointerKind {
    /// `Ptr<T>`.
    One,
    /// `Ptr<[T]>`.
    Array,
    /// `Ptr<str>`.
    Text,
}

/// What a member's bytes stand for, beyond its SDNA type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    /// Nothing more is known.
    #[default]
    Plain,
    /// A `uchar` that is true or false.
    Bool,
    /// An integer with the items of this entry of [`Sdna::enums`].
    Enum(u16),
    /// A pointer of this kind.
    Pointer(PointerKind),
    /// An integer, or bytes, that hold bit-fields.
    Bits,
    /// An array of `uchar` whose last dimension is a union, or a number that SDNA has no type for.
    Sealed(Sealed),
}

/// The notes on one struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StructNote {
    /// Its current name, where that is not the stored one.
    pub name: Option<Box<str>>,
    /// The bytes of a new value, where they are not all zero.
    pub default: Option<Box<[u8]>>,
    /// Its alignment, or 0 if unknown.
    pub align: u16,
    /// The most that a member is aligned to, or 0 if it is not packed.
    pub pack: u8,
    /// Asking a .blend for this struct is an error if the file lacks it.
    pub required: bool,
}

/// The notes on one member.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemberNote {
    /// Its current name, where that is not the stored one.
    pub name: Option<Box<str>>,
    /// What its bytes stand for.
    pub meaning: Meaning,
    /// Opening a .blend is an error if the file's struct lacks it.
    pub required: bool,
    /// It is padding that the layout added, not the header.
    pub generated: bool,
    /// Its header is in C, not in Rust.
    pub from_c: bool,
    /// It is a bit-field.
    pub bits: Option<Bits>,
    /// It is an arm of a union.
    pub in_union: bool,
}

/// The notes that few members have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extra {
    /// For a pointer to arrays or to fixed texts, how many values each has. 0 if that is unknown or does not apply.
    pub row: u32,
    /// The stored names of the members that it takes its value from, the newest first.
    pub replaces: Vec<String>,
}

impl StructNote {
    pub(crate) const NONE: Self = Self { name: None, default: None, align: 0, pack: 0, required: false };
}

impl MemberNote {
    pub(crate) const NONE: Self = Self {
        name: None,
        meaning: Meaning::Plain,
        required: false,
        generated: false,
        from_c: false,
        bits: None,
        in_union: false,
    };
}

/// Parallel to an `Sdna`'s structs and members, or empty.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub structs: Vec<StructNote>,
    pub members: Vec<MemberNote>,
    pub enums: Vec<Enum>,
    /// By position in the member table.
    pub extras: BTreeMap<usize, Extra>,
    pub renamed_structs: BTreeMap<Box<str>, StructId>,
    pub unknown: Vec<Section>,
    pub tree: Option<alloc::sync::Arc<super::shapes::Tree>>,
}

const REQUIRED: u8 = 1;
const HAS_DEFAULT: u8 = 2;
const GENERATED: u8 = 2;
const FROM_C: u8 = 4;

impl Notes {
    pub fn push_struct(&mut self, note: StructNote) {
        if let Some(name) = &note.name {
            self.renamed_structs.insert(name.clone(), StructId(self.structs.len() as u16));
        }
        self.structs.push(note);
    }
}

impl Sdna {
    /// The notes and their sections, as generated code and version 2 of the save format hold them.
    #[doc(hidden)]
    pub fn encode_notes(&self) -> Vec<u8> {
        let mut out = self.encode_notes_alone();
        self.encode_sections(&mut out);
        out
    }

    /// The notes of version 1.
    pub(crate) fn encode_notes_alone(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(4 * self.members.len());
        out.extend((self.enums().len() as u16).to_le_bytes());
        for enumeration in self.enums() {
            text(&mut out, &enumeration.name);
            out.extend((enumeration.items.len() as u32).to_le_bytes());
            for (name, value) in &enumeration.items {
                text(&mut out, name);
                out.extend(value.to_le_bytes());
            }
        }
        for entry in self.structs() {
            let note = entry.note();
            text(&mut out, note.name.as_deref().unwrap_or(""));
            let flags = u8::from(note.required) | (u8::from(note.default.is_some()) * HAS_DEFAULT);
            out.extend([flags, note.align.min(8) as u8, note.pack]);
            out.extend(note.default.iter().flatten());
            entry.members().for_each(|member| encode_member(&mut out, member.note()));
        }
        out
    }

    #[cfg(feature = "std")]
    pub(crate) fn set_default(&mut self, id: StructId, default: Vec<u8>) {
        self.notes.structs[id.index()].default = Some(default.into());
    }

    /// Records how many values each row has that a pointer member points to.
    #[cfg(feature = "std")]
    pub(crate) fn set_row(&mut self, owner: StructId, position: usize, row: u32) {
        self.notes.extras.entry(self.structs[owner.index()].members.start + position).or_default().row = row;
    }

    /// Adds encoded notes, which start at `base` in their file.
    pub(crate) fn with_notes(mut self, data: &[u8], base: usize) -> Result<Self> {
        let mut reader = Reader::new(data, base, Endian::Little);
        let mut notes = Notes::default();
        for _ in 0..reader.u16("the number of enums")? {
            notes.enums.push(decode_enum(&mut reader)?);
        }
        for entry in self.structs() {
            notes.push_struct(decode_struct(&mut reader, entry)?);
            for member in entry.members() {
                let (offset, mut note) = (reader.offset(), decode_member(&mut reader, notes.enums.len())?);
                if !member.fits(note.meaning) {
                    return Err(Error::damaged(
                        offset,
                        format!("the note on `{}` does not fit it", member.name()),
                    ));
                }
                note.generated &= member.is_padding();
                notes.members.push(note);
            }
        }
        self.notes = notes;
        self.with_sections(reader)
    }
}

fn text(out: &mut Vec<u8>, text: &str) {
    out.extend(text.as_bytes());
    out.push(0);
}

pub(super) fn encode_member(out: &mut Vec<u8>, note: &MemberNote) {
    text(out, note.name.as_deref().unwrap_or(""));
    out.push(
        u8::from(note.required) | (u8::from(note.generated) * GENERATED) | (u8::from(note.from_c) * FROM_C),
    );
    match note.meaning {
        // A section says what those hold.
        Meaning::Plain | Meaning::Bits | Meaning::Sealed(_) => out.push(0),
        Meaning::Bool => out.push(1),
        Meaning::Enum(index) => out.extend([2].into_iter().chain(index.to_le_bytes())),
        Meaning::Pointer(PointerKind::One) => out.push(3),
        Meaning::Pointer(PointerKind::Array) => out.push(4),
        Meaning::Pointer(PointerKind::Text) => out.push(5),
    }
}

fn decode_name(reader: &mut Reader<'_>) -> Result<Option<Box<str>>> {
    let name = reader.text("a current name")?;
    Ok((!name.is_empty()).then(|| name.into()))
}

fn decode_enum(reader: &mut Reader<'_>) -> Result<Enum> {
    let mut enumeration = Enum::new(reader.text("an enum's name")?.into(), Vec::new());
    for _ in 0..reader.uint(4, "an enum's item count")? {
        let name = reader.text("an enum item's name")?;
        let value = bytemuck::pod_read_unaligned(reader.take(16, "an enum item's value")?);
        let full =
            |_| Error::at(crate::ErrorKind::Limit, reader.offset(), "there is not enough memory for an enum");
        enumeration.items.try_reserve(1).map_err(full)?;
        enumeration.items.push((name.into(), i128::from_le(value)));
    }
    Ok(enumeration)
}

fn decode_struct(reader: &mut Reader<'_>, entry: Struct<'_>) -> Result<StructNote> {
    let (offset, name) = (reader.offset(), decode_name(reader)?);
    let flags = reader.u8("a struct's flags")?;
    let (align, pack) = (reader.u8("a struct's alignment")?, reader.u8("a struct's packing")?);
    if [align, pack].iter().any(|value| ![0, 1, 2, 4, 8].contains(value)) {
        return Err(Error::damaged(offset, format!("`{}` has an impossible alignment", entry.name())));
    }
    let default = match flags & HAS_DEFAULT {
        0 => None,
        _ => Some(reader.take(entry.size(), "a struct's default")?.into()),
    };
    Ok(StructNote { name, default, align: align.into(), pack, required: flags & REQUIRED != 0 })
}

pub(super) fn decode_member(reader: &mut Reader<'_>, enums: usize) -> Result<MemberNote> {
    let (offset, name) = (reader.offset(), decode_name(reader)?);
    let flags = reader.u8("a member's flags")?;
    let unknown = || Error::damaged(offset, "the note on a member does not fit it");
    let meaning = match reader.u8("a member's meaning")? {
        0 => Meaning::Plain,
        1 => Meaning::Bool,
        2 => match reader.u16("a member's enum")? {
            index if usize::from(index) < enums => Meaning::Enum(index),
            _ => return Err(unknown()),
        },
        3 => Meaning::Pointer(PointerKind::One),
        4 => Meaning::Pointer(PointerKind::Array),
        5 => Meaning::Pointer(PointerKind::Text),
        _ => return Err(unknown()),
    };
    let [required, generated, from_c] = [REQUIRED, GENERATED, FROM_C].map(|flag| flags & flag != 0);
    Ok(MemberNote { name, meaning, required, generated, from_c, ..MemberNote::NONE })
}
