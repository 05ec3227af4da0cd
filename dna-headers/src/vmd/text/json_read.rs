//! Reads a motion from JSON.
//!
//! Values stay slices of the text until they are needed. That gives each error its line, and lets a float be
//! parsed straight to 32 bits: by way of 64, a few would round to a neighbour.

use std::borrow::Cow;
use std::fmt;

use dna_runtime::{Error, Result};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::decode::{decode, line_at};
use super::record::{IK, Record, TAIL};
use super::row::{Field, Row};
use super::value;
use crate::vmd::error::{error, within};
use crate::vmd::{Encoding, Motion, Property, Section};

impl Motion {
    /// Reads what [`Motion::write_json`] writes, or the same written by hand.
    ///
    /// The text may be UTF-8, UTF-16 or in `encoding`, which also stores the names unless the JSON has its own.
    pub fn from_json(bytes: &[u8], encoding: Encoding) -> Result<Self> {
        let text = decode(bytes, encoding)?;
        let mut root = Object::parse(&text)?;
        let sections = Section::ALL.map(|section| root.take(section.name()));
        let fields =
            [Self::FIELDS, &[TAIL], &Section::ALL.map(|section| Field::single(section.name()))].concat();
        let header = root.into_row(&fields)?;
        let mut motion = Self::read(&header, encoding)?;
        motion.tail = header.optional(TAIL, value::bytes)?.unwrap_or_default();
        // Only an explicit null ends the file early, so that JSON written by hand gives a complete one.
        let is_null =
            |section: &Section| sections[*section as usize].is_some_and(|list| list.get() == "null");
        motion.last_section = Section::ALL.into_iter().rfind(|section| !is_null(section));

        let reader = Reader { text: &text, encoding: motion.encoding };
        let [bones, morphs, cameras, lights, shadows, properties] =
            Section::ALL.map(|section| (section.name(), sections[section as usize]));
        motion.bones = reader.list(bones, Reader::record)?;
        motion.morphs = reader.list(morphs, Reader::record)?;
        motion.cameras = reader.list(cameras, Reader::record)?;
        motion.lights = reader.list(lights, Reader::record)?;
        motion.shadows = reader.list(shadows, Reader::record)?;
        motion.properties = reader.list(properties, Reader::property)?;
        Ok(motion)
    }
}

struct Reader<'a> {
    text: &'a str,
    encoding: Encoding,
}

impl<'a> Reader<'a> {
    fn list<T>(
        &self,
        (name, list): (&str, Option<&'a RawValue>),
        read: fn(&Self, Object<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let Some(list) = list.filter(|list| list.get() != "null") else { return Ok(Vec::new()) };
        let line =
            |value: &RawValue| line_at(self.text, value.get().as_ptr().addr() - self.text.as_ptr().addr());
        let items =
            items(list).ok_or_else(|| error!(Value, "line {}: `{name}` must be an array", line(list)))?;
        let records = items.into_iter().enumerate().map(|(index, item)| {
            let object =
                serde_json::from_str(item.get()).map_err(|_| error!(Value, "a key must be an object"));
            let record = object.and_then(|object| read(self, Object::checked(object)?));
            record.map_err(|cause| within(format_args!("line {}, {name}[{index}]", line(item)), cause))
        });
        records.collect()
    }

    fn record<R: Record>(&self, object: Object<'a>) -> Result<R> {
        R::read(&object.into_row(R::FIELDS)?, self.encoding)
    }

    fn property(&self, mut object: Object<'a>) -> Result<Property> {
        let ik = self.list((IK, object.take(IK)), Self::record)?;
        Ok(Property { ik, ..self.record(object)? })
    }
}

fn items(array: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(array.get()).ok()
}

/// The text of a string, a number or a boolean.
pub(super) fn scalar(value: &RawValue) -> Result<Cow<'_, str>> {
    match value.get() {
        text if text.starts_with('"') => {
            serde_json::from_str::<String>(text).map(Cow::Owned).map_err(invalid)
        }
        text if text.starts_with(['[', '{']) || text == "null" => {
            Err(error!(Value, "a single value is needed here"))
        }
        text => Ok(text.into()),
    }
}

fn invalid(cause: serde_json::Error) -> Error {
    error!(Damaged, "invalid JSON: {cause}")
}

/// An object's members in order. A map would hide one that is given twice.
pub(super) struct Object<'a>(pub Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        serde_json::from_str(text).map_err(invalid).and_then(Self::checked)
    }

    fn checked(self) -> Result<Self> {
        let mut names: Vec<_> = self.0.iter().map(|member| &member.0).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(error!(Value, "`{}` is given twice", pair[0])),
            None => Ok(self),
        }
    }

    fn take(&mut self, name: &str) -> Option<&'a RawValue> {
        Some(self.0.remove(self.0.iter().position(|member| member.0 == name)?).1)
    }

    fn into_row(self, fields: &[Field]) -> Result<Row<'a>> {
        let mut row = Row::default();
        for (name, value) in self.0 {
            let field = Field::find(fields, &name)?;
            let values = match field.parts.len() {
                _ if value.get() == "null" => continue,
                0 => vec![value],
                len => items(value)
                    .filter(|items| items.len() == len)
                    .ok_or_else(|| error!(Value, "`{name}` must be an array of {len} numbers"))?,
            };
            for (part, value) in values.into_iter().enumerate() {
                row.0.push((field, part, scalar(value).map_err(|cause| within(field.column(part), cause))?));
            }
        }
        Ok(row)
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
