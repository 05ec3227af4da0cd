//! Reads, sets and removes the custom properties of an ID.

use dna_runtime::internal::did_you_mean;
use dna_runtime::{Endian, File, Result, Value, ValueRef};
use serde_json::{Map, Value as Json};

use crate::blend::Blend;
use crate::custom::{float_word, members_of, plain, special};
use crate::members::{behind, elements, has_bits, int, refused, target, text, within};
use crate::rules::Edited;
use crate::rules::properties::{ARRAY, BOOL, BYTES, DOUBLE, FLOAT, GROUP, ID, INT, LIST, STRING};

const FIXED_TYPE: i128 = 0x10;
const GROUP_LIST: &str = "data.group";

/// A `type` and a `subtype`.
type Type = (i128, i128);

/// An `IDProperty`: a block, and a position in it.
type Place = (usize, usize);

impl Blend {
    /// The custom properties of an ID. A pointer is `{"id": "Object/Cube"}`, and a byte string `{"bytes": HEX}`.
    ///
    /// What Blender and Cycles keep among them for themselves is left out, unless `all`.
    pub fn properties(&self, id: &str, all: bool) -> Result<Map<String, Json>> {
        Ok(self.exact_properties(id, all)?.iter().map(|(name, value)| (name.clone(), plain(value))).collect())
    }

    /// As [`Blend::properties`], so that [`Blend::set_properties`] gives each value its type again: a float that JSON
    /// lacks is `{"float": "NaN"}`, and a group that looks like one of these forms is inside `{"group": ...}`.
    pub fn exact_properties(&self, id: &str, all: bool) -> Result<Map<String, Json>> {
        let (number, mut found) = (self.find_local(id)?, Map::new());
        // From 4.0, Cycles has no settings on a camera, and what is left of them is a property like any other.
        let has_cycles =
            self.file.version() < 500 && !(self.ids[number].code() == "CA" && self.file.version() >= 400);
        let is_hidden = |name: &str| {
            name == "_RNA_UI"
                || (has_cycles && matches!(name, "cycles" | "cycles_visibility" | "cycles_curves"))
        };
        for path in ["id.properties", "id.system_properties"]
            .into_iter()
            .take(if all && self.file.version() >= 500 { 2 } else { 1 })
        {
            let group = behind(self.value(number)?, path)?.map(|group| self.property_value(group));
            if let Some(group) = group.transpose().map_err(within(id))?.as_ref().and_then(members_of) {
                group
                    .clone()
                    .into_iter()
                    .filter(|entry| all || !is_hidden(&entry.0))
                    .for_each(|(name, value)| _ = found.entry(name).or_insert(value));
            }
        }
        Ok(found)
    }

    /// Sets or adds each property that has a value, and removes the others.
    ///
    /// `review.score` is inside the group `review`, if there is one and no property has that whole name. A float
    /// stays a float when it is given a whole number. Any other value brings its own type.
    pub fn set_properties(&self, id: &str, changes: &[(String, Option<Json>)]) -> Result<Edited> {
        let number = self.find_local(id)?;
        if self.file.schema().find_stored("IDPropertyData").and_then(|ty| ty.find_stored("val2")).is_none() {
            return Err(refused("the file is from a Blender that is too old for today's custom properties"));
        }
        let mut writer = Writer { blend: self, file: self.file.clone(), was_text: false };
        let (mut said, mut notices) = (Vec::new(), Vec::new());
        for (key, value) in changes {
            let place = format!("{}: the property {key:?}", self.key(number));
            self.check_override(number, key)
                .and_then(|()| writer.change(number, key, value.as_ref()))
                .map_err(within(place))?;
            if std::mem::take(&mut writer.was_text) {
                notices
                    .push(format!("{key} was a text, and no longer is; in JSON, a text is in double quotes"));
            }
            said.push(
                value.as_ref().map_or(format!("removed {key}"), |value| format!("{key} = {}", plain(value))),
            );
        }
        Ok(Edited { changes: said, notices, ..Edited::of(writer.file) })
    }

    fn check_override(&self, id: usize, key: &str) -> Result<()> {
        let Some(record) = behind(self.value(id)?, "id.override_library")? else { return Ok(()) };
        let paths = [format!("[\"{key}\"]"), format!("[\"{}\"]", key.replace('.', "\"][\""))];
        let is_listed = |property: &ValueRef<'_>| {
            paths.iter().any(|path| text(*property, "rna_path") == Ok(path.as_bytes()))
        };
        let cause = "Blender rebuilds an override from its library, and keeps only what was overridden in Blender before";
        if elements(record, "properties")?.iter().any(is_listed) { Ok(()) } else { Err(refused(cause)) }
    }
}

struct Writer<'a> {
    blend: &'a Blend,
    file: File,
    /// A text has just been given a value of another type.
    was_text: bool,
}

impl Writer<'_> {
    fn at(&self, (block, index): Place) -> Result<ValueRef<'_>> {
        self.file.block(block).ok_or_else(|| refused("its block is gone"))?.value()?.index(index)
    }

    fn set(&mut self, (block, index): Place, member: &str, value: impl Into<Value>) -> Result<()> {
        self.file.set_in(block, &format!("[{index}].{member}"), value).map(drop)
    }

    fn children(&self, group: Place) -> Result<Vec<(String, Place)>> {
        let entry = |child: ValueRef<'_>| Some((child.name()?.into(), (child.block_index()?, 0)));
        Ok(elements(self.at(group)?, GROUP_LIST)?.into_iter().filter_map(entry).collect())
    }

    fn change(&mut self, id: usize, mut key: &str, value: Option<&Json>) -> Result<()> {
        let owner = (self.blend.ids[id].block, 0);
        if target(self.at(owner)?, "id.properties")?.is_none() {
            self.set(owner, "id.properties", Value::members([("type", GROUP.into())]))?;
        }
        let mut group = (target(self.at(owner)?, "id.properties")?.unwrap_or_default(), 0);
        let children = loop {
            let children = self.children(group)?;
            let is_group = |place| self.at(place).is_ok_and(|child| int(child, "type") == Some(GROUP));
            let inner = children.iter().find_map(|(name, place)| {
                Some((key.strip_prefix(name)?.strip_prefix('.')?, *place)).filter(|_| is_group(*place))
            });
            match inner.filter(|_| children.iter().all(|child| child.0 != key)) {
                Some(inner) => (key, group) = inner,
                None => break children,
            }
        };
        match (children.iter().find(|child| child.0 == key), value) {
            (Some(&(_, place)), Some(value)) => self.replace(place, value),
            (None, Some(value)) => {
                self.add(group, key, value).and_then(|()| self.set(group, "len", children.len() as u64 + 1))
            }
            (Some(&(_, place)), None) => self
                .file
                .remove_block(place.0)
                .and_then(|()| self.set(group, "len", children.len() as u64 - 1)),
            (None, None) => Err(refused(format!(
                "there is none{}",
                did_you_mean(key, children.iter().map(|child| &*child.0))
            ))),
        }
    }

    fn add(&mut self, group @ (block, index): Place, name: &str, value: &Json) -> Result<()> {
        if name.is_empty() {
            return Err(refused("a property needs a name"));
        }
        let node = Value::members([("$type", "IDProperty".into()), ("name", name.into())]);
        self.file.push_in(block, &format!("[{index}].{GROUP_LIST}"), node)?;
        let new = target(self.at(group)?, "data.group.last")?.unwrap_or_default();
        self.fill((new, 0), self.type_of(value, None)?, value)
    }

    fn replace(&mut self, place: Place, value: &Json) -> Result<()> {
        let old = self.at(place)?;
        let was = int(old, "type").unwrap_or(0);
        let was = (was, if matches!(was, STRING | ARRAY) { int(old, "subtype").unwrap_or(0) } else { 0 });
        let ty = self.type_of(value, Some(was))?;
        if ty != was && has_bits(old, "flag", FIXED_TYPE) {
            return Err(refused(format!("its type is fixed, and {value} is of another")));
        }
        let was_text = was.0 == STRING && ty.0 != STRING;
        // The type says how the limits and the description are read.
        let settings = target(old, "ui_data")?.filter(|_| ty != was);
        let data = target(old, "data.pointer")?.filter(|_| matches!(was.0, STRING | ARRAY | LIST));
        let children = if was.0 == GROUP { self.children(place)? } else { Vec::new() };
        self.set(place, "data", Value::members([("pointer", Value::Null), ("val", 0.into())]))?;
        settings.map_or(Ok(()), |_| self.set(place, "ui_data", Value::Null))?;
        let blocks = children.into_iter().map(|child| child.1.0).chain(data).chain(settings);
        blocks.into_iter().try_for_each(|block| self.file.remove_block(block))?;
        self.was_text = was_text;
        self.fill(place, ty, value)
    }

    /// The type that Blender's Python gives such a value, unless it is a number for what `was` floats.
    fn type_of(&self, value: &Json, was: Option<Type>) -> Result<Type> {
        let real = |own| {
            was.map(|was| if was.0 == ARRAY { was.1 } else { was.0 })
                .filter(|ty| matches!(*ty, FLOAT | DOUBLE))
                .or(own)
        };
        let scalar = |value: &Json| match value {
            Json::Bool(_) => Some(if self.file.version() >= 305 { BOOL } else { INT }),
            Json::Number(number) => real(Some(if number.is_f64() { DOUBLE } else { INT })),
            _ if special(value, "float").is_some() => real(Some(DOUBLE)),
            _ => float_of(value).and(real(None)),
        };
        Ok(match (scalar(value), value) {
            (Some(ty), _) => (ty, 0),
            (_, Json::String(_)) => (STRING, 0),
            (_, Json::Null) => (ID, 0),
            _ if special(value, "id").is_some() => (ID, 0),
            _ if special(value, "bytes").is_some() => (STRING, BYTES),
            (_, Json::Array(items)) => {
                let types: Vec<_> = items.iter().map(scalar).collect();
                match [DOUBLE, FLOAT, INT, BOOL].into_iter().find(|&ty| types.contains(&Some(ty))) {
                    Some(_) if types.contains(&None) => {
                        return Err(refused("Blender has no list of both numbers and other values"));
                    }
                    Some(ty) => (ARRAY, ty),
                    None if items.is_empty() => {
                        was.filter(|was| matches!(was.0, ARRAY | LIST)).unwrap_or((ARRAY, INT))
                    }
                    None => (LIST, 0),
                }
            }
            _ => (GROUP, 0),
        })
    }

    /// Gives a property that owns nothing its type and its value.
    fn fill(&mut self, place: Place, (ty, subtype): Type, value: &Json) -> Result<()> {
        let (items, half) =
            (value.as_array().map_or(&[][..], Vec::as_slice), |bits: u64| Value::from(bits as u32 as i32));
        let block = |ty: &str, items: Value| Value::members([("$type", ty.into()), ("$items", items)]);
        let (data, len) = match (ty, subtype) {
            (INT | BOOL, _) => (vec![("val", whole(value)?)], 0),
            (FLOAT, _) => (vec![("val", half((float_of(value).unwrap_or(0.0) as f32).to_bits().into()))], 0),
            (DOUBLE, _) => {
                let bits = float_of(value)
                    .unwrap_or(0.0)
                    .to_bits()
                    .rotate_left(if self.file.schema().endian() == Endian::Big { 32 } else { 0 });
                (vec![("val", half(bits)), ("val2", half(bits >> 32))], 0)
            }
            (STRING, BYTES) => {
                let mut bytes = from_hex(special(value, "bytes").and_then(Json::as_str).unwrap_or_default())?;
                let len = bytes.len();
                // Even an empty one needs a block.
                bytes.resize(len.max(1), 0);
                (vec![("pointer", block("uchar", bytes.into()))], len)
            }
            (STRING, _) => {
                let text = value.as_str().unwrap_or_default();
                (vec![("pointer", block("char", text.into()))], text.len() + 1)
            }
            (ID, _) => (vec![("pointer", self.pointer(special(value, "id").and_then(Json::as_str))?)], 0),
            (ARRAY | LIST, _) if items.is_empty() => (Vec::new(), 0),
            (ARRAY, INT | BOOL) => {
                let numbers = items.iter().map(whole).collect::<Result<Vec<_>>>()?;
                (
                    vec![("pointer", block(if subtype == INT { "int" } else { "int8_t" }, numbers.into()))],
                    items.len(),
                )
            }
            (ARRAY, _) => {
                let numbers: Vec<_> = items.iter().map(|item| float_of(item).unwrap_or(0.0)).collect();
                (
                    vec![(
                        "pointer",
                        block(if subtype == FLOAT { "float" } else { "double" }, numbers.into()),
                    )],
                    items.len(),
                )
            }
            (LIST, _) => (
                vec![("pointer", block("IDProperty", vec![Value::members([]); items.len()].into()))],
                items.len(),
            ),
            _ => (Vec::new(), members_of(value).map_or(0, Map::len)),
        };
        let members = [
            ("type", ty),
            ("subtype", subtype),
            ("len", len as i128),
            ("totallen", if ty == GROUP { 0 } else { len as i128 }),
        ];
        members.into_iter().try_for_each(|(member, number)| self.set(place, member, number))?;
        self.set(place, "data", Value::members(data))?;
        if let Some(list) = target(self.at(place)?, "data.pointer")?.filter(|_| ty == LIST) {
            items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| self.fill((list, index), self.type_of(item, None)?, item))?;
        }
        members_of(value)
            .filter(|_| ty == GROUP)
            .into_iter()
            .flatten()
            .try_for_each(|(name, child)| self.add(place, name, child))
    }

    fn pointer(&self, key: Option<&str>) -> Result<Value> {
        if self.file.version() < 279 {
            return Err(refused("a property can point to an ID only from Blender 2.79 on"));
        }
        let Some(key) = key else { return Ok(Value::Null) };
        let id = self.blend.number_of(key)?;
        Ok(self.blend.value(id)?.block_pointer().map_or(Value::Null, Value::from))
    }
}

fn float_of(value: &Json) -> Option<f64> {
    float_word(special(value, "float").unwrap_or(value))
        .or(value.as_f64())
        .or(value.as_bool().map(|flag| u8::from(flag).into()))
}

fn whole(value: &Json) -> Result<Value> {
    let number =
        value.as_i64().or(value.as_bool().map(i64::from)).and_then(|number| i32::try_from(number).ok());
    number
        .map(Value::from)
        .ok_or_else(|| refused(format!("{value} does not fit in Blender's integers of 32 bits")))
}

fn from_hex(text: &str) -> Result<Vec<u8>> {
    let byte = |pair: &[u8]| {
        Some((char::from(pair[0]).to_digit(16)? * 16 + char::from(*pair.get(1)?).to_digit(16)?) as u8)
    };
    text.as_bytes()
        .chunks(2)
        .map(byte)
        .collect::<Option<_>>()
        .ok_or_else(|| refused(format!("{text:?} is not pairs of hex digits")))
}
