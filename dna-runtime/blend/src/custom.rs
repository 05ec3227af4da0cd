//! Custom properties as JSON.

use std::collections::HashSet;
use std::fmt::Write;

use dna_runtime::sdna::Primitive;
use dna_runtime::{Endian, Error, ErrorKind, Result, ValueRef};
use serde_json::{Map, Value as Json, json};

use crate::blend::Blend;
use crate::members::{behind, elements, int, target, text};
use crate::rules::properties::{ARRAY, BOOL, BYTES, DOUBLE, FLOAT, GROUP, ID, INT, LIST, STRING, element};

/// As deep as serde_json parses.
const MOST_NESTED: usize = 128;

fn number(value: f64) -> Json {
    match value {
        _ if value.is_finite() => value.into(),
        _ if value.is_nan() => json!({"float": "NaN"}),
        _ => json!({"float": if value > 0.0 { "Infinity" } else { "-Infinity" }}),
    }
}

/// The float that a text stands for, if JSON has no number for it.
pub(crate) fn float_word(value: &Json) -> Option<f64> {
    value.as_str().filter(|word| matches!(*word, "NaN" | "Infinity" | "-Infinity"))?.parse().ok()
}

/// What an object with only this key holds, if the object then stands for something else than a group.
pub(crate) fn special<'a>(value: &'a Json, key: &str) -> Option<&'a Json> {
    let inner = value.as_object().filter(|object| object.len() == 1)?.get(key)?;
    let is_special = match key {
        "group" => inner.is_object(),
        "id" => inner.as_str()?.contains('/'),
        "float" => float_word(inner).is_some(),
        _ => inner.is_string(),
    };
    is_special.then_some(inner)
}

/// The members of a group.
pub(crate) fn members_of(group: &Json) -> Option<&Map<String, Json>> {
    special(group, "group").unwrap_or(group).as_object()
}

/// Without the `float` and `group` around values, which only a program needs.
pub(crate) fn plain(value: &Json) -> Json {
    match (special(value, "float"), members_of(value), value) {
        (Some(word), ..) => word.clone(),
        (_, Some(members), _) => members.iter().map(|(name, value)| (name.clone(), plain(value))).collect(),
        (.., Json::Array(items)) => items.iter().map(plain).collect(),
        _ => value.clone(),
    }
}

fn damaged(property: ValueRef<'_>, cause: &str) -> Error {
    Error::new(ErrorKind::Damaged, format!("the property {:?} {cause}", property.name().unwrap_or_default()))
}

impl Blend {
    /// The value of an `IDProperty`.
    pub(crate) fn property_value(&self, property: ValueRef<'_>) -> Result<Json> {
        self.read(property, 0, &mut HashSet::new())
    }

    fn read(
        &self,
        property: ValueRef<'_>,
        depth: usize,
        seen: &mut HashSet<(Option<usize>, usize)>,
    ) -> Result<Json> {
        if depth > MOST_NESTED || !seen.insert((property.block_index(), property.offset())) {
            return Err(damaged(property, &format!("is in two places, or nested over {MOST_NESTED} deep")));
        }
        let word = |member| int(property, member).unwrap_or(0) as u32;
        let len = usize::try_from(int(property, "len").unwrap_or(0)).unwrap_or(0);
        let first = |all: Vec<_>| -> Result<Vec<ValueRef<'_>>> {
            Ok(all.get(..len).ok_or_else(|| damaged(property, "is shorter than its `len`"))?.to_vec())
        };
        let array = |primitive| {
            first(property.get("data.pointer")?.read_as(primitive)?.elements()?.collect::<Result<_>>()?)
        };
        Ok(match (int(property, "type").unwrap_or(-1), int(property, "subtype").unwrap_or(0)) {
            (STRING, BYTES) => {
                let mut hex = String::new();
                array(Primitive::U8)?.iter().for_each(|byte| _ = write!(hex, "{:02x}", byte.bytes()[0]));
                json!({"bytes": hex})
            }
            (STRING, _) => String::from_utf8_lossy(text(property, "data.pointer")?).into(),
            (INT, _) => (word("data.val") as i32).into(),
            (BOOL, _) => (word("data.val") != 0).into(),
            (FLOAT, _) => number(f32::from_bits(word("data.val")).into()),
            (DOUBLE, _) => {
                let bits = u64::from(word("data.val2")) << 32 | u64::from(word("data.val"));
                number(f64::from_bits(bits.rotate_left(if self.file.schema().endian() == Endian::Big {
                    32
                } else {
                    0
                })))
            }
            (ID, _) => match target(property, "data.pointer")?.and_then(|block| self.id_at(block)) {
                Some(id) => json!({"id": self.key(id)}),
                None => Json::Null,
            },
            (GROUP, _) => {
                let entry = |child: ValueRef<'_>| {
                    Ok((child.name().unwrap_or_default().into(), self.read(child, depth + 1, seen)?))
                };
                let members = elements(property, "data.group")?.into_iter().map(entry);
                let group = members.collect::<Result<Map<_, _>>>()?.into();
                let is_special =
                    ["id", "bytes", "float", "group"].iter().any(|key| special(&group, key).is_some());
                if is_special { json!({"group": group}) } else { group }
            }
            (LIST, _) => {
                let items = first(elements(property, "data.pointer")?)?.into_iter();
                items.map(|item| self.read(item, depth + 1, seen)).collect::<Result<_>>()?
            }
            (ARRAY, subtype) => match element(property) {
                Some(primitive) => {
                    let item = |item: ValueRef<'_>| match subtype {
                        BOOL => Ok(Json::from(item.as_int()? != 0)),
                        INT => Ok((item.as_int()? as i32).into()),
                        _ => item.as_f64().map(number),
                    };
                    array(primitive)?.into_iter().map(item).collect::<Result<_>>()?
                }
                None => self
                    .groups(property, len)?
                    .into_iter()
                    .map(|group| self.read(group, depth + 1, seen))
                    .collect::<Result<_>>()?,
            },
            // Blender reads an unknown type as this.
            _ => 0.into(),
        })
    }

    /// The groups of an array of pointers, which old files have. Its block has no type, so the addresses are looked up.
    fn groups<'a>(&'a self, property: ValueRef<'_>, len: usize) -> Result<Vec<ValueRef<'a>>> {
        let word = if self.file.schema().pointer_len() == 4 { Primitive::U32 } else { Primitive::U64 };
        let Some(addresses) = behind(property, "data.pointer")? else { return Ok(Vec::new()) };
        let owner = property.block_index().and_then(|block| self.file.block(block)?.owner());
        let parts: std::collections::HashMap<_, _> = owner
            .into_iter()
            .flat_map(|owner| owner.parts())
            .map(|part| (i128::from(part.address()), part))
            .collect();
        let group = |address: Result<ValueRef<'_>>| {
            parts
                .get(&address?.as_int()?)
                .ok_or_else(|| damaged(property, "lacks one of its groups"))?
                .value()
        };
        addresses.read_as(word)?.elements()?.take(len).map(group).collect()
    }
}
