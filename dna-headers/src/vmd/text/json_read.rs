//! Reads a motion from JSON, in one pass.
//!
//! A key's values stay slices of the text until they are needed. That lets a float be parsed straight to 32 bits: by
//! way of 64, a few would round to a neighbour.

use std::fmt;

use dna_runtime::{Error, Result};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::decode::decode;
use super::field::Field;
use super::json_row::{Members, invalid};
use super::record::{ENCODING, IK, Record, TAIL, section_named};
use super::row::{Encoder, Row};
use super::value;
use crate::dna::VmdIkState;
use crate::vmd::error::{error, within};
use crate::vmd::{Encoding, Motion, Property, Section};

impl Motion {
    /// Reads what [`Motion::write_json`] writes, or the same written by hand.
    ///
    /// The text may be UTF-8, UTF-16 or in `encoding`, which also stores the names unless the JSON has its own.
    pub fn from_json(bytes: &[u8], encoding: Encoding) -> Result<Self> {
        let text = decode(bytes, encoding)?;
        let mut stated = Members::default();
        // This stops as soon as it knows, which is an error to the parser. The next pass reports real ones.
        _ = serde_json::Deserializer::from_str(&text).deserialize_map(FindEncoding(&mut stated));
        let encoding = stated.optional(ENCODING, str::parse)?.unwrap_or(encoding);

        let mut reader = Reader { names: Encoder::new(encoding), place: None, failure: None };
        let mut parser = serde_json::Deserializer::from_str(&text);
        let motion =
            parser.deserialize_map(Root(&mut reader)).and_then(|motion| parser.end().map(|()| motion));
        motion.map_err(|cause| {
            let line = cause.line();
            match (reader.place, reader.explain(cause)) {
                (Some((name, Some(index))), Ok(cause)) => {
                    within(format_args!("line {line}, {name}[{index}]"), cause)
                }
                (Some(_), Ok(cause)) => within(format_args!("line {line}"), cause),
                (_, Ok(cause) | Err(cause)) => cause,
            }
        })
    }
}

struct FindEncoding<'s, 'a>(&'s mut Members<'a>);

impl<'a> Visitor<'a> for FindEncoding<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some((name, value)) = members.next_entry::<String, &RawValue>()? {
            if name == ENCODING.name {
                return self.0.set(ENCODING, value.get()).map_err(de::Error::custom);
            }
        }
        Ok(())
    }
}

struct Reader {
    names: Encoder,
    /// The list that is being read, and the key in it.
    place: Option<(&'static str, Option<usize>)>,
    /// The parser's errors hold only text, so ours waits here.
    failure: Option<Error>,
}

impl Reader {
    fn keep<T, E: de::Error>(&mut self, outcome: Result<T>) -> Result<T, E> {
        outcome.map_err(|cause| {
            self.failure = Some(cause);
            E::custom("")
        })
    }

    /// A fault of the motion, or else one of the JSON, which says its own place.
    fn explain(&mut self, cause: serde_json::Error) -> Result<Error> {
        match (self.failure.take(), self.place) {
            (Some(failure), _) => Ok(failure),
            (None, Some((name, None))) if cause.is_data() => Ok(error!(Value, "`{name}` must be an array")),
            (None, Some(_)) if cause.is_data() => Ok(error!(Value, "a key must be an object")),
            _ => Err(invalid(cause)),
        }
    }

    /// The next member's field. `usual` is tried first.
    fn field<'a, A: MapAccess<'a>>(
        &mut self,
        members: &mut A,
        fields: &[Field],
        usual: usize,
    ) -> Result<Option<Field>, A::Error> {
        let found = members.next_key_seed(FieldName(fields, usual))?;
        self.keep(found.transpose())
    }
}

struct FieldName<'s>(&'s [Field], usize);

impl<'a> DeserializeSeed<'a> for FieldName<'_> {
    type Value = Result<Field>;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for FieldName<'_> {
    type Value = Result<Field>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline]
    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(self
            .0
            .get(self.1)
            .filter(|field| field.name == name)
            .map_or_else(|| Field::find(self.0, name), |&field| Ok(field)))
    }
}

struct Root<'s>(&'s mut Reader);

impl<'a> Visitor<'a> for Root<'_> {
    type Value = Motion;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Motion, A::Error> {
        let fields =
            [Motion::FIELDS, &[TAIL], &Section::ALL.map(|section| Field::single(section.name()))].concat();
        let (reader, mut header, mut keys) = (self.0, Members::default(), Motion::default());
        // Only an explicit null ends the file early, so that JSON written by hand gives a complete one.
        let mut is_null = [false; Section::ALL.len()];
        while let Some(field) = reader.field(&mut members, &fields, 0)? {
            let Ok(section) = section_named(field.name) else {
                reader.keep(header.set(field, members.next_value::<&RawValue>()?.get()))?;
                continue;
            };
            reader.keep(header.set(field, ""))?;
            reader.place = Some((field.name, None));
            is_null[section as usize] = !match section {
                Section::Bone => members.next_value_seed(List(reader, &mut keys.bones)),
                Section::Morph => members.next_value_seed(List(reader, &mut keys.morphs)),
                Section::Camera => members.next_value_seed(List(reader, &mut keys.cameras)),
                Section::Light => members.next_value_seed(List(reader, &mut keys.lights)),
                Section::Shadow => members.next_value_seed(List(reader, &mut keys.shadows)),
                Section::Property => members.next_value_seed(List(reader, &mut keys.properties)),
            }?;
            reader.place = None;
        }
        let (read, tail) = (Motion::read(&header, &mut reader.names), header.optional(TAIL, value::bytes));
        let Motion { version, encoding, model, signature_end, .. } = reader.keep(read)?;
        let (tail, last_section) = (
            reader.keep(tail)?.unwrap_or_default(),
            Section::ALL.into_iter().rfind(|&section| !is_null[section as usize]),
        );
        Ok(Motion { version, encoding, model, signature_end, tail, last_section, ..keys })
    }
}

/// A key as JSON has it.
trait Item: Record {
    const MEMBERS: &'static [Field] = Self::FIELDS;

    fn from_members(members: &Members<'_>, reader: &mut Reader) -> Result<Self> {
        Self::read(members, &mut reader.names)
    }
}

impl Item for crate::dna::VmdBoneFrame {}
impl Item for crate::dna::VmdMorphFrame {}
impl Item for crate::dna::VmdCameraFrame {}
impl Item for crate::dna::VmdLightFrame {}
impl Item for crate::dna::VmdShadowFrame {}
impl Item for VmdIkState {}

const SWITCHES: Field = Field::single(IK);

impl Item for Property {
    const MEMBERS: &'static [Field] = &[Self::FIELDS[0], Self::FIELDS[1], SWITCHES];

    fn from_members(members: &Members<'_>, reader: &mut Reader) -> Result<Self> {
        let mut key = Self::read(members, &mut reader.names)?;
        let outer = reader.place.replace((IK, None));
        let mut parser = serde_json::Deserializer::from_str(members.raw(SWITCHES).unwrap_or("[]"));
        let read = List(reader, &mut key.ik).deserialize(&mut parser).map_err(|cause| {
            let cause = reader.explain(cause).unwrap_or_else(|cause| cause);
            match reader.place {
                Some((_, Some(index))) => within(format_args!("{IK}[{index}]"), cause),
                _ => cause,
            }
        });
        reader.place = outer;
        read.map(|_| key)
    }
}

/// Adds the keys of an array, and tells whether there was one, rather than null.
struct List<'s, T>(&'s mut Reader, &'s mut Vec<T>);

impl<'a, T: Item> DeserializeSeed<'a> for List<'_, T> {
    type Value = bool;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<bool, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a, T: Item> Visitor<'a> for List<'_, T> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_unit<E>(self) -> Result<bool, E> {
        Ok(false)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<bool, A::Error> {
        let Self(reader, keys) = self;
        loop {
            reader.place = reader.place.map(|(name, _)| (name, Some(keys.len())));
            if items.next_element_seed(Key(reader, keys))?.is_none() {
                return Ok(true);
            }
        }
    }
}

/// Adds one key.
struct Key<'s, T>(&'s mut Reader, &'s mut Vec<T>);

impl<'a, T: Item> DeserializeSeed<'a> for Key<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'a, T: Item> Visitor<'a> for Key<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        let (Self(reader, keys), mut row, mut count) = (self, Members::default(), 0);
        while let Some(field) = reader.field(&mut members, T::MEMBERS, count)? {
            reader.keep(row.set(field, members.next_value::<&RawValue>()?.get()))?;
            count += 1;
        }
        let key = T::from_members(&row, reader);
        keys.push(reader.keep(key)?);
        Ok(())
    }
}
