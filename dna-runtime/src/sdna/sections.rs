//! The tagged sections that follow the notes in version 2 of the save format.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::forms::Forms;
use super::notes::{Extra, Meaning, decode_member, encode_member};
use super::parts::{Bits, Part, Sealed, SealedKind};
use super::reader::{Reader, newer};
use super::{Endian, Member, Sdna, Struct};
use crate::{Error, Result};

/// Which stored members hold bit-fields or sealed bytes.
const HOLDERS: [u8; 4] = *b"HOLD";
const PARTS: [u8; 4] = *b"PART";
/// The alignments that are above 8.
const ALIGNMENTS: [u8; 4] = *b"ALGN";
/// The rows behind a pointer, and the members that one replaces.
const EXTRAS: [u8; 4] = *b"MORE";
/// What the structs of `#[derive(Dna)]` types stand for. With it, the blocks of a file are pooled.
const FORMS: [u8; 4] = *b"FORM";
const MUST_KNOW: u32 = 1;

/// A section of a later release. It is written back as it is.
#[derive(Clone)]
pub(crate) struct Section {
    tag: [u8; 4],
    flags: u32,
    bytes: Box<[u8]>,
}

fn is_held(member: &Member<'_>) -> bool {
    matches!(member.note().meaning, Meaning::Bits | Meaning::Sealed(_))
}

fn push_section(out: &mut Vec<u8>, tag: [u8; 4], flags: u32, bytes: &[u8]) {
    out.extend([tag, flags.to_le_bytes(), (bytes.len() as u32).to_le_bytes()].as_flattened());
    out.extend(bytes);
}

fn push_words(out: &mut Vec<u8>, words: &[usize]) {
    out.extend(words.iter().flat_map(|&word| (word as u16).to_le_bytes()));
}

fn encode_holding(out: &mut Vec<u8>, meaning: Meaning) {
    match meaning {
        Meaning::Bits => out.push(1),
        Meaning::Sealed(Sealed { kind, shape, ordered, pointers }) => {
            out.extend([2, kind as u8, u8::from(ordered) | u8::from(pointers) << 1]);
            out.extend(shape.to_le_bytes());
        }
        _ => out.push(0),
    }
}

fn decode_holding(reader: &mut Reader<'_>) -> Result<Option<Meaning>> {
    let at = reader.offset();
    Ok(match reader.u8("what a member holds")? {
        0 => None,
        1 => Some(Meaning::Bits),
        2 => {
            let kind = SealedKind::NAMES.get(usize::from(reader.u8("a kind of bytes")?));
            let (flags, shape) =
                (reader.u8("the flags of a union")?, reader.uint(8, "the shape of a union")?);
            let kind = kind.ok_or_else(|| newer(at, "an unknown kind of number"))?.0;
            Some(Meaning::Sealed(Sealed { kind, shape, ordered: flags & 1 != 0, pointers: flags & 2 != 0 }))
        }
        _ => return Err(newer(at, "an unknown kind of member")),
    })
}

impl Sdna {
    /// Whether data in this schema cannot be read, or kept whole, without its sections.
    #[doc(hidden)]
    pub fn needs_sections(&self) -> bool {
        !self.notes.unknown.is_empty()
            || self.forms().is_some()
            || self.structs().flat_map(Struct::members).any(|member| is_held(&member))
    }

    pub(super) fn encode_sections(&self, out: &mut Vec<u8>) {
        let (mut holders, mut parts, mut alignments) = (Vec::new(), Vec::new(), Vec::new());
        let mut extras = Vec::new();
        for (&member, extra) in &self.notes.extras {
            let index = self.structs.partition_point(|entry| entry.members.end <= member);
            push_words(
                &mut extras,
                &[index, member - self.structs[index].members.start, extra.replaces.len()],
            );
            extras.extend(extra.row.to_le_bytes());
            extras.extend(extra.replaces.iter().flat_map(|name| name.bytes().chain([0])));
        }
        for (index, entry) in self.structs().enumerate() {
            for (position, member) in entry.members().enumerate().filter(|(_, member)| is_held(member)) {
                push_words(&mut holders, &[index, position]);
                encode_holding(&mut holders, member.note().meaning);
            }
            for part in entry.parts() {
                let name = self.members[part.index].name.into();
                push_words(&mut parts, &[index, part.type_id().index(), name, part.offset()]);
                parts.extend(part.note().bits.map_or([0; 2], |bits| [bits.skip, bits.len]));
                encode_member(&mut parts, part.note());
                encode_holding(&mut parts, part.note().meaning);
            }
            if entry.note().align > 8 {
                push_words(&mut alignments, &[index, entry.note().align.into()]);
            }
        }
        let known = [
            (HOLDERS, MUST_KNOW, holders),
            (PARTS, MUST_KNOW, parts),
            (ALIGNMENTS, 0, alignments),
            (EXTRAS, 0, extras),
            (FORMS, MUST_KNOW, self.forms().map(Forms::encode).unwrap_or_default()),
        ];
        for (tag, flags, bytes) in known.iter().filter(|section| !section.2.is_empty()) {
            push_section(out, *tag, *flags, bytes);
        }
        self.notes.unknown.iter().for_each(|kept| push_section(out, kept.tag, kept.flags, &kept.bytes));
    }

    pub(super) fn with_sections(mut self, mut reader: Reader<'_>) -> Result<Self> {
        let (start, mut parts, mut forms) = (reader.offset(), Vec::new(), None);
        while !reader.rest().is_empty() {
            let at = reader.offset();
            let tag = (reader.uint(4, "a section's tag")? as u32).to_le_bytes();
            let (flags, len) =
                (reader.uint(4, "a section's flags")? as u32, reader.uint(4, "a section's length")?);
            let bytes = reader.take(len as usize, "a section")?;
            let mut rows = Reader::new(bytes, at + 12, Endian::Little);
            match tag {
                HOLDERS | PARTS | ALIGNMENTS | EXTRAS => {
                    while !rows.rest().is_empty() {
                        self.decode_row(tag, &mut rows, &mut parts)?;
                    }
                }
                FORMS => forms = Some((Forms::decode(&mut rows, &self)?, at)),
                _ if flags & MUST_KNOW != 0 => {
                    return Err(newer(at, &format!("the section `{}` is unknown", tag.escape_ascii())));
                }
                _ => self.notes.unknown.push(Section { tag, flags, bytes: bytes.into() }),
            }
        }
        forms
            .into_iter()
            .try_fold(self.with_parts(parts, start)?, |sdna, (forms, at)| sdna.with_forms(forms, at))
    }

    fn decode_row(&mut self, tag: [u8; 4], rows: &mut Reader<'_>, parts: &mut Vec<Part>) -> Result<()> {
        let at = rows.offset();
        let misfit =
            || Error::damaged(at, format!("a row of `{}` does not fit the DNAStr", tag.escape_ascii()));
        let mut word = || rows.u16("a row of a section").map(usize::from);
        let (owner, second) = (word()?, word()?);
        let entry = self.struct_at(owner).ok_or_else(misfit)?;
        match tag {
            ALIGNMENTS if second.is_power_of_two() && entry.size().is_multiple_of(second) => {
                self.notes.structs[owner].align = second as u16;
            }
            HOLDERS => {
                let stored = &self.structs[owner].members;
                let member =
                    (second < stored.len()).then(|| Member { sdna: self, index: stored.start + second });
                let held =
                    member.zip(decode_holding(rows)?).filter(|(member, meaning)| member.fits(*meaning));
                let (index, meaning) =
                    held.map(|(member, meaning)| (member.index, meaning)).ok_or_else(misfit)?;
                self.notes.members[index].meaning = meaning;
            }
            EXTRAS if second < entry.members().len() => {
                let (count, row) = (word()?, rows.uint(4, "the length of a row")? as u32);
                let names = (0..count).map(|_| rows.text("a replaced member's name").map(Into::into));
                let extra = Extra { row, replaces: names.collect::<Result<_>>()? };
                self.notes.extras.insert(self.structs[owner].members.start + second, extra);
            }
            PARTS => {
                let (name, offset) = (word()?, word()?);
                let bits = Bits { skip: rows.u8("a bit offset")?, len: rows.u8("a number of bits")? };
                let mut note = decode_member(rows, self.enums().len())?;
                note.bits = (bits.len > 0).then_some(bits);
                note.meaning = decode_holding(rows)?.unwrap_or(note.meaning);
                parts.push(Part { owner, type_index: second, name, offset, note });
            }
            _ => return Err(misfit()),
        }
        Ok(())
    }
}
