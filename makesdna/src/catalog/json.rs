//! `dna.json`, in both directions. `docs/headers.md` describes it.

use std::collections::HashMap;

use dna_runtime::internal::{
    Bits, Extra, Meaning, MemberNote, Number, SdnaBuilder, Sealed, SealedKind, StructNote,
};
use dna_runtime::sdna::{Enum, Member, Primitive, Struct};
use dna_runtime::{Endian, PointerSize, Sdna};
use jzon::{JsonValue, object};

use super::keys::{POINTER_KINDS, set, text};
use super::values::{Tree, View, integer_to_json, number_from_json, write_json};
use super::{Catalog, Retired};
use crate::diagnostic::{Error, Fault};
use crate::emit::is_fit_for_text;

const NEWEST_FORMAT: u8 = 2;

impl Catalog {
    /// The text of `dna.json`.
    pub fn to_json(&self) -> String {
        self.json_of(self.schema.structs())
    }

    /// As [`Catalog::to_json`], with only these structs.
    pub fn json_of<'a>(&self, structs: impl IntoIterator<Item = Struct<'a>>) -> String {
        let sdna = &self.schema;
        let enums = sdna.enums().iter().map(|entry| {
            let items = entry.items.iter().map(|(name, value)| (name.as_str(), integer_to_json(*value)));
            object! { name: entry.name.as_str(), items: JsonValue::Object(items.collect()) }
        });
        let builtin = sdna.types().take_while(|name| Primitive::from_name(name).is_some() || *name == "void");
        let head = object! {
            format: 1 + u8::from(sdna.needs_sections() || sdna.structs().any(|entry| entry.parts().len() > 0)),
            pointer_size: sdna.pointer_len(),
            endian: sdna.endian().to_string(),
            primitives: builtin.collect::<Vec<_>>(),
        };
        // A line for each member keeps the file short and its diffs readable.
        let open = |object: JsonValue| object.dump().strip_suffix('}').unwrap_or_default().to_owned();
        let lines = |items: Vec<String>, indent: &str| {
            items.iter().map(|item| format!("\n{indent}{item}")).collect::<Vec<_>>().join(",")
        };
        let structs = structs.into_iter().map(|entry| {
            let default = entry.note().default.as_deref();
            let list = |key: &str, members: Vec<Member<'_>>| {
                let members =
                    members.into_iter().map(|member| self.member_json(entry, member, default).dump());
                format!(",\"{key}\":[{}]", lines(members.collect(), "    "))
            };
            let holders: Vec<_> =
                entry.members().filter(|member| member.holds_bits() || member.holds_arms()).collect();
            let holders = if holders.is_empty() { String::new() } else { list("holders", holders) };
            format!(
                "{}{}{holders}}}",
                open(self.struct_json(entry)),
                list("members", entry.declared_members().collect())
            )
        });
        let enums = lines(enums.map(|entry| entry.dump()).collect(), "  ");
        let retired: Vec<_> = self.retired.iter().map(|retired| retired.to_json().dump()).collect();
        let retired = if retired.is_empty() {
            String::new()
        } else {
            format!("\n\"retired\":[{}\n],", lines(retired, "  "))
        };
        format!(
            "{},\n\"enums\":[{enums}],{retired}\n\"structs\":[{}\n]}}\n",
            open(head),
            lines(structs.collect(), "  ")
        )
    }

    fn struct_json(&self, entry: Struct<'_>) -> JsonValue {
        let mut json = object! { name: entry.name(), size: entry.size(), align: entry.align() };
        set(&mut json, "stored_as", entry.note().name.as_ref().map(|_| entry.stored_name()));
        set(&mut json, "union", entry.is_union().then_some(true));
        set(
            &mut json,
            "language",
            entry.declared_members().chain(entry.members()).any(|member| member.note().from_c).then_some("c"),
        );
        set(&mut json, "pack", Some(entry.note().pack).filter(|&pack| pack != 0));
        set(&mut json, "required", entry.note().required.then_some(true));
        super::forms::add_to_json(entry, &mut json);
        set(&mut json, "doc", self.doc(entry, None));
        json
    }

    fn member_json(&self, owner: Struct<'_>, member: Member<'_>, default: Option<&[u8]>) -> JsonValue {
        let mut json = object! {
            name: member.name(),
            type: member.type_name(),
            offset: member.offset(),
            size: member.size(),
            declarator: &*member.declarator(),
        };
        let kind = POINTER_KINDS.iter().find(|kind| Some(kind.0) == member.pointer_kind());
        let default =
            default.map(|bytes| &bytes[member.range()]).filter(|bytes| bytes.iter().any(|&byte| byte != 0));
        let default = default
            .filter(|_| !member.is_pointer() && !member.note().in_union && member.bit_range().is_none());
        let tree = default.filter(|_| is_fit_for_text(member));
        let tree = tree.map(|bytes| Tree::of(member, bytes, self.schema.endian(), View::Stored));
        set(&mut json, "stored_as", member.note().name.as_ref().map(|_| member.stored_name()));
        set(
            &mut json,
            "stored_type",
            Some(member.stored_type_name()).filter(|name| *name != member.type_name()),
        );
        set(&mut json, "bit_offset", member.bit_range().map(|bits| bits.start));
        set(&mut json, "bits", member.bit_range().map(|bits| bits.len()));
        set(&mut json, "in_union", member.note().in_union.then_some(true));
        set(
            &mut json,
            "holds",
            member.sealed().map(|sealed| sealed.kind.name()).or(member.holds_bits().then_some("bits")),
        );
        if let Some(union) = member.sealed().filter(|_| member.holds_arms()) {
            json["shape"] = format!("{:016x}", union.shape).into();
            set(&mut json, "ordered", union.ordered.then_some(true));
            set(&mut json, "pointers", union.pointers.then_some(true));
        }
        set(&mut json, "bool", member.is_bool().then_some(true));
        set(&mut json, "enum", member.enumeration().map(|entry| entry.name.as_str()));
        set(&mut json, "pointer", kind.map(|kind| kind.1));
        set(&mut json, "row", Some(member.extra().row).filter(|&row| row > 0));
        set(&mut json, "replaces", Some(member.extra().replaces.clone()).filter(|names| !names.is_empty()));
        set(&mut json, "default_bytes", default.filter(|_| tree.is_none()));
        set(&mut json, "default", tree.map(|tree| tree.to_json()));
        set(&mut json, "generated", member.note().generated.then_some(true));
        set(&mut json, "required", member.note().required.then_some(true));
        set(&mut json, "doc", self.doc(owner, Some(member)));
        json
    }

    /// Reads the text of a `dna.json`.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let read = || {
            let json = jzon::parse(text).map_err(|cause| cause.to_string())?;
            match json["format"].as_u8() {
                Some(1..=NEWEST_FORMAT) => {}
                Some(format) => return Err(format!("it has format {format}, which a newer makesdna wrote")),
                None => return Err("it has no `format` number".into()),
            }
            // A default can be encoded only once the structs that it covers are known.
            let sdna = tables(&json, None)?;
            let sdna = super::forms::from_json(tables(&json, Some(&sdna))?, &json)?;
            if let Some(member) =
                sdna.structs().flat_map(Struct::members).find(|member| !member.fits(member.note().meaning))
            {
                return Err(format!(
                    "the `enum`, `bool` or `pointer` of `{}` does not fit it",
                    member.name()
                ));
            }
            let mut docs = HashMap::new();
            for (entry, json) in sdna.structs().zip(json["structs"].members()) {
                let members = json["members"].members().map(|member| (member["name"].as_str(), member));
                for (name, json) in members.chain([(None, json)]) {
                    docs.extend(
                        json["doc"]
                            .as_str()
                            .map(|text| ((entry.id().index(), name.map(Into::into)), text.into())),
                    );
                }
            }
            let retired = json["retired"].members().map(Retired::from_json).collect::<Result<_, _>>()?;
            Ok(Self { schema: sdna.into(), docs, retired })
        };
        read().map_err(|cause: String| {
            Fault::new(None, format!("this is not a valid dna.json: {cause}"))
                .help("generate it again with `--emit json`")
                .into()
        })
    }
}

/// A bit-field, an arm or a member without a size.
fn is_part(member: &JsonValue) -> bool {
    member.has_key("bits") || member["in_union"] == true || member["size"] == 0
}

/// The members that the DNAStr has, in its order.
fn stored_members(entry: &JsonValue) -> Vec<&JsonValue> {
    let mut members: Vec<_> = entry["members"]
        .members()
        .filter(|member| !is_part(member))
        .chain(entry["holders"].members())
        .collect();
    if entry.has_key("holders") {
        members.sort_by_key(|member| member["offset"].as_usize());
    }
    members
}

fn member_note(
    member: &JsonValue,
    owner: &JsonValue,
    enums: &HashMap<&str, u16>,
) -> Result<MemberNote, String> {
    let kind = POINTER_KINDS.iter().find(|kind| member["pointer"] == kind.1);
    let sealed = SealedKind::NAMES.iter().find(|kind| member["holds"] == kind.1).map(|kind| kind.0);
    let meaning = match (member["enum"].as_str().and_then(|name| enums.get(name)), kind, sealed) {
        (Some(&index), ..) => Meaning::Enum(index),
        (_, Some(kind), _) => Meaning::Pointer(kind.0),
        (.., Some(kind @ SealedKind::Union)) => Meaning::Sealed(Sealed {
            kind,
            shape: u64::from_str_radix(text(member, "shape")?, 16)
                .map_err(|_| "a `shape` is not hexadecimal")?,
            ordered: member["ordered"] == true,
            pointers: member["pointers"] == true,
        }),
        (.., Some(kind)) => Meaning::Sealed(Sealed::number(kind)),
        _ if member["holds"] == "bits" => Meaning::Bits,
        _ if member["bool"] == true => Meaning::Bool,
        _ => Meaning::Plain,
    };
    let bits = member["bit_offset"]
        .as_usize()
        .zip(member["bits"].as_u8())
        .map(|(start, len)| Bits { skip: (start % 8) as u8, len });
    let (required, generated, from_c) =
        (member["required"] == true, member["generated"] == true, owner["language"] == "c");
    Ok(MemberNote {
        name: current_name(member)?,
        meaning,
        required,
        generated,
        from_c,
        bits,
        in_union: false,
    })
}

fn current_name(json: &JsonValue) -> Result<Option<Box<str>>, String> {
    Ok(if json.has_key("stored_as") { Some(text(json, "name")?.into()) } else { None })
}

fn tables(json: &JsonValue, laid_out: Option<&Sdna>) -> Result<Sdna, String> {
    let endian = if text(json, "endian")? == "big" { Endian::Big } else { Endian::Little };
    let builtin: Vec<_> = json["primitives"]
        .members()
        .filter_map(JsonValue::as_str)
        .filter(|name| *name != "raw_data")
        .collect();
    let mut builder = SdnaBuilder::new(endian, &builtin);
    let mut enums = HashMap::new();
    for entry in json["enums"].members() {
        let items = entry["items"].entries().map(|(name, value)| match number_from_json(value) {
            Some(Number::Int(value)) => Ok((name.to_owned(), value)),
            _ => Err(format!("the enum item `{name}` is not an integer")),
        });
        let name = text(entry, "name")?;
        enums.insert(name, builder.enumeration(&Enum::new(name.into(), items.collect::<Result<_, _>>()?)));
    }
    let mut default_bytes = 0;
    for (index, entry) in json["structs"].members().enumerate() {
        let name = entry["stored_as"].as_str().map_or_else(|| text(entry, "name"), Ok)?;
        let size = entry["size"].as_u16().ok_or_else(|| format!("`{name}` has no valid `size`"))?;
        let alignment = |key: &str| entry[key].as_u16().filter(|value| value.is_power_of_two()).unwrap_or(0);
        let placed = laid_out.and_then(|sdna| sdna.struct_at(index));
        let note = StructNote {
            name: current_name(entry)?,
            default: placed.map(|placed| default(placed, entry)).transpose()?.flatten(),
            align: if name == "raw_data" { 0 } else { alignment("align") },
            pack: alignment("pack").min(8) as u8,
            required: entry["required"] == true,
        };
        default_bytes += note.default.as_ref().map_or(0, |default| default.len());
        dna_runtime::internal::check_default_bytes(default_bytes).map_err(|cause| cause.to_string())?;
        builder.begin_struct(name, size, note);
        for member in stored_members(entry)
            .into_iter()
            .chain(entry["members"].members().filter(|member| is_part(member)))
        {
            let type_name = member["stored_type"].as_str().map_or_else(|| text(member, "type"), Ok)?;
            let (declarator, note) = (text(member, "declarator")?, member_note(member, entry, &enums)?);
            match member["offset"].as_usize().filter(|_| is_part(member)) {
                Some(offset) => builder.part(type_name, declarator, offset, note),
                None => {
                    builder.member(type_name, declarator, note);
                    let replaces = member["replaces"]
                        .members()
                        .filter_map(JsonValue::as_str)
                        .filter(|name| !name.contains('\0'));
                    builder.extra(Extra {
                        row: member["row"].as_u32().unwrap_or(0),
                        replaces: replaces.map(Into::into).collect(),
                    });
                }
            }
        }
    }
    let pointer_size = json["pointer_size"]
        .as_usize()
        .and_then(PointerSize::from_bytes)
        .ok_or("`pointer_size` must be 4 or 8")?;
    builder.finish(pointer_size).map_err(|cause| cause.to_string())
}

fn default(entry: Struct<'_>, json: &JsonValue) -> Result<Option<Box<[u8]>>, String> {
    let mut bytes = Vec::new();
    for (member, json) in entry
        .members()
        .zip(stored_members(json))
        .filter(|(_, json)| json.has_key("default") || json.has_key("default_bytes"))
    {
        bytes.resize(entry.size(), 0);
        let (own, listed) = (&mut bytes[member.range()], &json["default_bytes"]);
        let written = if listed.len() == own.len() && !json.has_key("default") {
            own.iter_mut()
                .zip(listed.members())
                .try_for_each(|(byte, value)| value.as_u8().map(|value| *byte = value))
        } else {
            write_json(entry.sdna(), member, member.dimensions(), &json["default"], own)
        };
        written
            .ok_or_else(|| format!("the default of `{}.{}` does not fit it", entry.name(), member.name()))?;
    }
    Ok((!bytes.is_empty()).then(|| bytes.into()))
}
