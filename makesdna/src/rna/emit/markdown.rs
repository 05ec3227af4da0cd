//! `rna.md`: a reference for the people who script a program.

use std::fmt::Write;

use crate::emit::NOTICE;
use crate::rna::model::{Function, Kind, Property, Rna};

fn text(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "&lt;")
}

fn link(rna: &Rna, index: usize) -> String {
    let name = &rna.structs[index].about.name.text;
    format!("[{name}](#{})", name.to_lowercase())
}

fn type_text(rna: &Rna, property: &Property) -> String {
    let kind = format!("{:?}", property.kind).to_lowercase();
    let name = match (property.kind, property.target.map(|target| link(rna, target))) {
        (Kind::Struct, Some(target)) => target,
        (Kind::Pointer, Some(target)) => format!("pointer to {target}"),
        (_, Some(target)) => format!("{kind} of {target}"),
        (_, None) => kind,
    };
    let dimensions: String = property
        .shape()
        .map(|len| format!("\\[{}\\]", len.map_or(String::new(), |len| len.to_string())))
        .collect();
    let notes = [
        property.subtype,
        property.unit.as_deref(),
        property.read_only.then_some("read-only").filter(|_| property.has_accessors()),
    ];
    notes.into_iter().flatten().fold(name + &dimensions, |all, note| format!("{all}, {}", text(note)))
}

fn values_text(property: &Property) -> String {
    let (lowest, highest) = property.storage_range().unzip();
    let range = |label: &str, (min, max)| match (
        Some(min) == lowest && property.kind == Kind::Float,
        Some(max) == highest,
    ) {
        (false, true) => format!("{label}from {}", property.show(min)),
        (true, false) => format!("{label}up to {}", property.show(max)),
        _ => format!("{label}{} to {}", property.show(min), property.show(max)),
    };
    let ranges = [
        property.range.map(|ends| range("", ends)),
        property.soft_range.map(|ends| range("soft ", ends)),
        property.step.map(|step| format!("step {step}")),
    ];
    ranges
        .into_iter()
        .flatten()
        .chain(property.items.iter().map(|item| format!("`{}`", item.name)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn function_text(rna: &Rna, function: &Function) -> String {
    let names: Vec<_> =
        function.parameters.iter().map(|(parameter, _)| parameter.about.name.text.as_str()).collect();
    let mut out = format!(
        "\n### `{}({})`\n\n{}. {}\n\n",
        function.about.name.text,
        names.join(", "),
        text(&function.about.label),
        text(&function.about.tooltip)
    );
    for value in function.parameters.iter().map(|(parameter, _)| parameter).chain(&function.result) {
        let parts = [type_text(rna, value), values_text(value), text(&value.about.tooltip)];
        _ = writeln!(
            out,
            "- `{}`: {}",
            value.about.name.text,
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
        );
    }
    out
}

pub(crate) fn markdown(rna: &Rna) -> String {
    let mut out = format!("<!-- {NOTICE} -->\n# Property reference\n");
    for (index, entry) in rna.structs.iter().enumerate() {
        _ = write!(
            out,
            "\n## {}\n\n{}. {}",
            entry.about.name.text,
            text(&entry.about.label),
            text(&entry.about.tooltip)
        );
        entry.base.inspect(|&(base, _)| {
            _ = write!(out, " It also has the properties and functions of {}.", link(rna, base))
        });
        out +=
            "\n\n| property | label | type | values | default | description |\n|---|---|---|---|---|---|\n";
        for property in entry.properties.iter().filter(|property| property.inherited_at.is_none()) {
            let default = property
                .default_json()
                .map_or(String::new(), |json| format!("`{}`", json.dump().replace('|', "\\|")));
            let cells = [
                text(&property.about.label),
                type_text(rna, property),
                values_text(property),
                default,
                text(&property.about.tooltip),
            ];
            _ = writeln!(out, "| `{}` | {} |", property.about.name.text, cells.join(" | "));
        }
        out.extend(
            entry
                .functions
                .iter()
                .filter(|function| function.owner == index)
                .map(|function| function_text(rna, function)),
        );
    }
    out
}
