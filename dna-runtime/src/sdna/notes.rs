//! What SDNA can't say: current names, defaults, enum items, bools and kinds of pointer.
//!
//! The encoding is part of the save format, and `docs/file-format.md` specifies it.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::reader::Reader;
use super::{Endian, Member, Primitive, Sdna, Struct, StructId};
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// The notes on one struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StructNote {
    /// Its current name, where that is not the stored one.
    pub name: Option<Box<str>>,
    /// The bytes of a new value, where they are not all zero.
    pub default: Option<Box<[u8]>>,
    /// Its alignment, or 0 if unknown.
    pub align: u8,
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
}

impl StructNote {
    pub(crate) const NONE: Self = Self { name: None, default: None, align: 0, pack: 0, required: false };
}

impl MemberNote {
    pub(crate) const NONE: Self =
        Self { name: None, meaning: Meaning::Plain, required: false, generated: false };
}

/// Parallel to an `Sdna`'s structs and members, or empty.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub structs: Vec<StructNote>,
    pub members: Vec<MemberNote>,
    pub enums: Vec<Enum>,
    pub renamed_structs: BTreeMap<Box<str>, StructId>,
}

const REQUIRED: u8 = 1;
const HAS_DEFAULT: u8 = 2;
const GENERATED: u8 = 2;

impl Notes {
    pub fn push_struct(&mut self, note: StructNote) {
        if let Some(name) = &note.name {
            self.renamed_structs.insert(name.clone(), StructId(self.structs.len() as u16));
        }
        self.structs.push(note);
    }
}

impl Sdna {
    /// The notes as generated code and save files hold them.
    #[doc(hidden)]
    pub fn encode_notes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let text = |out: &mut Vec<u8>, text: &str| out.extend(text.bytes().chain([0]));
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
            out.extend([flags, note.align, note.pack]);
            out.extend(note.default.iter().flatten());
            for note in entry.members().map(Member::note) {
                text(&mut out, note.name.as_deref().unwrap_or(""));
                out.push(u8::from(note.required) | (u8::from(note.generated) * GENERATED));
                match note.meaning {
                    Meaning::Plain => out.push(0),
                    Meaning::Bool => out.push(1),
                    Meaning::Enum(index) => out.extend([2].into_iter().chain(index.to_le_bytes())),
                    Meaning::Pointer(PointerKind::One) => out.push(3),
                    Meaning::Pointer(PointerKind::Array) => out.push(4),
                    Meaning::Pointer(PointerKind::Text) => out.push(5),
                }
            }
        }
        out
    }

    #[cfg(feature = "std")]
    pub(crate) fn set_default(&mut self, id: StructId, default: Vec<u8>) {
        self.notes.structs[id.index()].default = Some(default.into());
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
                notes.members.push(decode_member(&mut reader, member, notes.enums.len())?);
            }
        }
        if !reader.rest().is_empty() {
            return Err(Error::damaged(reader.offset(), "the notes go on after the last struct"));
        }
        self.notes = notes;
        Ok(self)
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
    Ok(StructNote { name, default, align, pack, required: flags & REQUIRED != 0 })
}

fn decode_member(reader: &mut Reader<'_>, member: Member<'_>, enums: usize) -> Result<MemberNote> {
    let (offset, name) = (reader.offset(), decode_name(reader)?);
    let flags = reader.u8("a member's flags")?;
    let misfit = || Error::damaged(offset, format!("the note on `{}` does not fit it", member.name()));
    let meaning = match reader.u8("a member's meaning")? {
        0 => Meaning::Plain,
        1 if member.primitive() == Some(Primitive::U8) => Meaning::Bool,
        2 if member.primitive().is_some() => match reader.u16("a member's enum")? {
            index if usize::from(index) < enums => Meaning::Enum(index),
            _ => return Err(misfit()),
        },
        3 if member.is_pointer() => Meaning::Pointer(PointerKind::One),
        4 if member.is_pointer() => Meaning::Pointer(PointerKind::Array),
        5 if member.is_pointer() => Meaning::Pointer(PointerKind::Text),
        _ => return Err(misfit()),
    };
    let generated = flags & GENERATED != 0 && member.is_padding();
    Ok(MemberNote { name, meaning, required: flags & REQUIRED != 0, generated })
}
