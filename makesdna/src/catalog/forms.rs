//! In `dna.json`: what the structs of `#[derive(Dna)]` types stand for.

use dna_runtime::Sdna;
use dna_runtime::internal::{Form, Forms, Owns, StructForm, Variant};
use dna_runtime::sdna::Struct;
use jzon::{JsonValue, object};

use super::keys::{set, text};

pub(super) fn add_to_json(entry: Struct<'_>, json: &mut JsonValue) {
    let Some(forms) = entry.sdna().forms() else { return };
    let StructForm { form, has_rest, lacks_default, removed, essential, variants, pointers } = entry.form();
    let variant = |Variant { name, stored, fields }: &Variant| {
        let mut json = object! { name: &**name };
        set(&mut json, "stored_as", Some(&**stored).filter(|stored| stored != name));
        set(
            &mut json,
            "fields",
            fields.and_then(|id| entry.sdna().struct_at(id.into())).map(Struct::stored_name),
        );
        json
    };
    let owns = |&owns: &Owns| match (owns, Owns::NAMES.iter().find(|named| named.0 == owns)) {
        (Owns::Array(len), _) => JsonValue::from(len),
        (_, named) => named.map(|named| named.1).into(),
    };
    json["form"] = form.name().into();
    set(json, "root", (usize::from(forms.root) == entry.id().index()).then_some(true));
    set(json, "rest", has_rest.then_some(true));
    set(json, "no_default", lacks_default.then_some(true));
    let lists: [(_, Vec<JsonValue>); 4] = [
        ("removed", removed.iter().map(|name| (**name).into()).collect()),
        ("essential", essential.iter().map(|name| (**name).into()).collect()),
        ("variants", variants.iter().map(variant).collect()),
        ("owns", pointers.iter().map(owns).collect()),
    ];
    lists.into_iter().for_each(|(key, list)| set(json, key, Some(list).filter(|list| !list.is_empty())));
}

/// Gives `sdna` the forms that its structs have in `json`, if they have any.
pub(super) fn from_json(sdna: Sdna, json: &JsonValue) -> Result<Sdna, String> {
    if !json["structs"][0].has_key("form") {
        return Ok(sdna);
    }
    let variant = |json: &JsonValue| {
        let (name, fields) = (text(json, "name")?, json["fields"].as_str());
        let fields = fields.map(|name| sdna.find_stored(name).ok_or(format!("there is no struct `{name}`")));
        let stored = if json.has_key("stored_as") { text(json, "stored_as")? } else { name };
        Ok(Variant {
            name: name.into(),
            stored: stored.into(),
            fields: fields.transpose()?.map(|ty| ty.id().index() as u16),
        })
    };
    let owns = |json: &JsonValue| {
        let named = Owns::NAMES.iter().find(|named| *json == named.1).map(|named| named.0);
        named.or(json.as_u32().map(Owns::Array)).ok_or(format!("no pointer owns {json}"))
    };
    let names = |list: &JsonValue| {
        list.members()
            .filter_map(JsonValue::as_str)
            .filter(|name| !name.contains('\0'))
            .map(Into::into)
            .collect()
    };
    let form = |json: &JsonValue| {
        Ok(StructForm {
            form: Form::NAMES.iter().find(|named| json["form"] == named.1).ok_or("a `form` is unknown")?.0,
            has_rest: json["rest"] == true,
            lacks_default: json["no_default"] == true,
            removed: names(&json["removed"]),
            essential: names(&json["essential"]),
            variants: json["variants"].members().map(variant).collect::<Result<_, String>>()?,
            pointers: json["owns"].members().map(owns).collect::<Result<_, _>>()?,
        })
    };
    let root =
        json["structs"].members().position(|entry| entry["root"] == true).ok_or("no struct is the `root`")?;
    let forms = Forms {
        root: root as u16,
        structs: json["structs"].members().map(form).collect::<Result<_, String>>()?,
    };
    sdna.with_forms(forms, 0).map_err(|cause| cause.to_string())
}
