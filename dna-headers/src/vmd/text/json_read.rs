//! Reads a motion from JSON, in one pass.
//!
//! A key's values stay slices of the text until they are needed. That lets a float be parsed straight to 32 bits: by
//! way of 64, a few would round to a neighbour.

use dna_runtime::Result;

use super::decode::decode;
use super::field::Field;
use super::json_row::Members;
use super::json_walk::Walk;
use super::record::{ENCODING, IK, Record, TAIL, section_named};
use super::row::{Encoder, Row};
use super::value;
use crate::vmd::error::{error, within};
use crate::vmd::{Encoding, Motion, Property, Section};

impl Motion {
    /// Reads what [`Motion::write_json`] writes, or the same written by hand.
    ///
    /// The text may be UTF-8, UTF-16 or in `encoding`, which also stores the names unless the JSON has its own.
    pub fn from_json(bytes: &[u8], encoding: Encoding) -> Result<Self> {
        let text = decode(bytes, encoding)?;
        Walk::all(&text, |walk| {
            read_motion(walk, &mut Encoder::new(stated_encoding(&text)?.unwrap_or(encoding)))
        })
    }
}

/// Sorting the members may have moved it behind the names.
fn stated_encoding(text: &str) -> Result<Option<Encoding>> {
    let mut header = Members::default();
    // An error ends the search. Real ones are reported when the motion is read.
    _ = Walk::new(text).members(|walk| match (walk.name()?, walk.value()?) {
        (name, json) if name == ENCODING.name => header.set(ENCODING, json).and(Err(error!(Value, "found"))),
        _ => Ok(()),
    });
    header.optional(ENCODING, str::parse)
}

fn read_motion(walk: &mut Walk<'_>, names: &mut Encoder) -> Result<Motion> {
    let fields =
        [Motion::FIELDS, &[TAIL], &Section::ALL.map(|section| Field::single(section.name()))].concat();
    let (mut header, mut keys) = (Members::default(), Motion::default());
    // Only an explicit null ends the file early, so that JSON written by hand gives a complete one.
    let mut is_null = [false; Section::ALL.len()];
    walk.members(|walk| {
        let field = Field::find(&fields, &walk.name()?)?;
        let Ok(section) = section_named(field.name) else { return header.set(field, walk.value()?) };
        header.set(field, "")?;
        is_null[section as usize] = walk.peek() == Some(b'n');
        match section {
            Section::Bone => list(walk, field, &mut keys.bones, |walk| record(walk, names)),
            Section::Morph => list(walk, field, &mut keys.morphs, |walk| record(walk, names)),
            Section::Camera => list(walk, field, &mut keys.cameras, |walk| record(walk, names)),
            Section::Light => list(walk, field, &mut keys.lights, |walk| record(walk, names)),
            Section::Shadow => list(walk, field, &mut keys.shadows, |walk| record(walk, names)),
            Section::Property => list(walk, field, &mut keys.properties, |walk| property(walk, names)),
        }
    })?;
    let Motion { version, encoding, model, signature_end, .. } = Motion::read(&header, names)?;
    let tail = header.optional(TAIL, value::bytes)?.unwrap_or_default();
    let last_section = Section::ALL.into_iter().rfind(|&section| !is_null[section as usize]);
    Ok(Motion { version, encoding, model, signature_end, tail, last_section, ..keys })
}

fn list<'a, T>(
    walk: &mut Walk<'a>,
    Field { name, .. }: Field,
    keys: &mut Vec<T>,
    mut read: impl FnMut(&mut Walk<'a>) -> Result<T>,
) -> Result<()> {
    if walk.peek() != Some(b'[') {
        let start = *walk;
        return (walk.value()? == "null")
            .then_some(())
            .ok_or_else(|| error!(Value, "line {}: `{name}` must be an array", start.line()));
    }
    walk.items(|walk| {
        let (start, index) = (*walk, keys.len());
        keys.push(
            read(walk)
                .map_err(|cause| within(format_args!("line {}, {name}[{index}]", start.line()), cause))?,
        );
        Ok(())
    })
}

#[inline(always)]
fn record<R: Record>(walk: &mut Walk<'_>, names: &mut Encoder) -> Result<R> {
    let (mut row, mut usual) = (Members::default(), R::FIELDS.iter());
    walk.members(|walk| {
        let field = match usual.next().filter(|field| walk.skips_name(field.name)) {
            Some(&field) => field,
            None => Field::find(R::FIELDS, &walk.name()?)?,
        };
        row.set(field, walk.value()?)
    })?;
    R::read(&row, names)
}

fn property(walk: &mut Walk<'_>, names: &mut Encoder) -> Result<Property> {
    const SWITCHES: Field = Field::single(IK);
    let (mut row, mut ik, fields) =
        (Members::default(), Vec::new(), [Property::FIELDS, &[SWITCHES]].concat());
    walk.members(|walk| match Field::find(&fields, &walk.name()?)? {
        SWITCHES => {
            row.set(SWITCHES, "").and_then(|()| list(walk, SWITCHES, &mut ik, |walk| record(walk, names)))
        }
        field => row.set(field, walk.value()?),
    })?;
    Ok(Property { ik, ..Property::read(&row, names)? })
}
