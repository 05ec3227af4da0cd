//! `rna.schema.json`: a JSON Schema with a definition for each struct.

use jzon::{JsonValue, array, object};

use crate::rna::model::{Kind, Property, Rna};

fn element(rna: &Rna, property: &Property) -> JsonValue {
    let names: Vec<_> = property.items.iter().map(|item| item.name.as_str()).collect();
    let target = property.target.map_or(
        object! {},
        |target| object! { "$ref": format!("#/$defs/{}", rna.structs[target].about.name.text) },
    );
    let mut json = match property.kind {
        Kind::Bool => object! { type: "boolean" },
        Kind::Int => object! { type: "integer" },
        Kind::Float => object! { type: "number" },
        Kind::String => object! { type: "string" },
        Kind::Enum => object! { type: "string", enum: names },
        Kind::Flags => object! { type: "array", uniqueItems: true, items: object! { enum: names } },
        Kind::Pointer => object! { anyOf: array![target, object! { type: "null" }] },
        Kind::Collection => return object! { type: "array", items: target },
        _ => target,
    };
    if let Some((min, max)) = if property.kind == Kind::Int { property.hard_range() } else { property.range }
    {
        (json["minimum"], json["maximum"]) = (property.number_json(min), property.number_json(max));
    }
    property.shape().rev().fold(json, |items, len| match len {
        Some(len) => object! { type: "array", minItems: len, maxItems: len, items: items },
        None => object! { type: "array", items: items },
    })
}

fn property(rna: &Rna, property: &Property) -> JsonValue {
    let mut json = element(rna, property);
    let soft_range =
        property.soft_range.map(|(min, max)| array![property.number_json(min), property.number_json(max)]);
    let notes = [
        ("title", Some(property.about.label.as_str().into())),
        ("description", Some(property.about.tooltip.as_str().into())),
        ("default", property.default_json()),
        ("readOnly", (property.read_only && property.has_accessors()).then(|| true.into())),
        ("x-soft-range", soft_range),
        ("x-step", property.step.map(Into::into)),
        ("x-subtype", property.subtype.map(Into::into)),
        ("x-unit", property.unit.as_deref().map(Into::into)),
    ];
    notes
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .for_each(|(key, value)| json[key] = value);
    json
}

pub(crate) fn json_schema(rna: &Rna) -> String {
    let definitions = rna.structs.iter().map(|entry| {
        let properties = entry.properties.iter().map(|own| (own.about.name.text.as_str(), property(rna, own)));
        let (title, description) = (entry.about.label.as_str(), entry.about.tooltip.as_str());
        let properties = JsonValue::Object(properties.collect());
        (entry.about.name.text.as_str(), object! { type: "object", title: title, description: description, properties: properties, additionalProperties: false })
    });
    object! { "$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": JsonValue::Object(definitions.collect()) }.pretty(2) + "\n"
}
