//! The C and C++ files that Blender's build expects, apart from the layout checks.

use std::fmt::Write;
use std::path::Path;

use super::NOTICE;
use crate::dna::Generated;
use crate::layout::StructLayout;
use crate::rules::Rules;
use crate::schema::{Header, Naming, ScopeKind, Syntax};

/// Each struct that a C header declares and names, outside any other: its index, its namespace and its name.
fn nameable(dna: &Generated) -> impl Iterator<Item = (usize, &str, &str, &StructLayout)> + Clone {
    dna.indexed_structs().filter_map(|((index, layout), id)| {
        let entry = dna.declaration(index);
        let is_nested =
            entry.syntax == Syntax::Cxx && matches!(dna.schema.scope(entry.scope).kind, ScopeKind::Struct(_));
        let is_nameable =
            entry.syntax != Syntax::Rust && entry.naming != Naming::MadeUp && !entry.is_union && !is_nested;
        is_nameable.then_some((id, entry.namespace.as_str(), entry.name.text.as_str(), layout))
    })
}

pub(crate) fn include(dna: &Generated, header: &Header, out: &mut String) {
    // The generated file lies in another folder than the one that a relative path starts from.
    let path: &Path = &dna.sources.file(header.file).path;
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    _ = writeln!(out, "#include \"{}\"", absolute.display().to_string().replace('\\', "/"));
}

pub(crate) fn dna_str(dna: &Generated) -> String {
    let bytes = dna.tables.to_bytes();
    let opening = format!(
        "/* {NOTICE} */\n\n\
         extern const unsigned char DNAstr[];\n\
         extern const int DNAlen;\n\n\
         #if defined(_MSC_VER)\n__declspec(align(4))\n#else\n__attribute__((aligned(4)))\n#endif\n\
         const unsigned char DNAstr[] = {{\n"
    );
    let mut out = Vec::with_capacity(opening.len() + 4 * bytes.len() + 1000);
    out.extend(opening.as_bytes());
    push_decimal_lines(&bytes, &mut out);
    out.extend(b"};\n\nconst int DNAlen = sizeof(DNAstr);\n");
    String::from_utf8(out).unwrap_or_default()
}

/// Each byte followed by a comma, 24 to a line.
fn push_decimal_lines(bytes: &[u8], out: &mut Vec<u8>) {
    let spelled: [([u8; 4], usize); 256] = std::array::from_fn(|byte| {
        let text = format!("{byte},");
        (std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0)), text.len())
    });
    for line in bytes.chunks(24) {
        // Four bytes are always copied, which needs no call, and the next number overwrites the spare ones.
        let (mut text, mut end) = ([0; 24 * 4], 0);
        for &byte in line {
            let (digits, len) = spelled[usize::from(byte)];
            text[end..end + 4].copy_from_slice(&digits);
            end += len;
        }
        out.extend_from_slice(&text[..end]);
        out.push(b'\n');
    }
}

pub(crate) fn type_offsets(dna: &Generated) -> String {
    let mut out = format!(
        "/* {NOTICE} */\n#pragma once\n\n#define SDNA_TYPE_FROM_STRUCT(id) _SDNA_TYPE_##id\n\nenum {{\n"
    );
    for entry in dna.tables.structs() {
        _ = writeln!(out, "  _SDNA_TYPE_{} = {},", entry.name(), entry.id().index());
    }
    out + &format!("  SDNA_TYPE_MAX = {},\n}};\n", dna.tables.structs().len())
}

pub(crate) fn struct_ids(dna: &Generated) -> String {
    let mut out = format!("/* {NOTICE} */\n\n");
    for (_, namespace, name, _) in nameable(dna) {
        _ = match namespace.strip_suffix("::") {
            Some(namespace) => writeln!(out, "namespace {namespace} {{ struct {name}; }}"),
            None => writeln!(out, "struct {name};"),
        };
    }
    out += "\nnamespace blender::dna {\n\ntemplate<typename T> int sdna_struct_id_get();\nint sdna_struct_id_get_max();\n\n";
    for (id, namespace, name, _) in nameable(dna) {
        _ = writeln!(out, "template<> int sdna_struct_id_get<::{namespace}{name}>() {{ return {id}; }}");
    }
    let last = dna.tables.structs().len().saturating_sub(1);
    out + &format!("\nint sdna_struct_id_get_max() {{ return {last}; }}\n\n}}\n")
}

pub(crate) fn defaults(dna: &Generated) -> String {
    let mut out =
        format!("/* {NOTICE} */\n\n#define DNA_DEPRECATED_ALLOW\n#define DNA_NO_EXTERNAL_CONSTRUCTORS\n");
    dna.schema
        .headers
        .iter()
        .filter(|header| header.syntax != Syntax::Rust)
        .for_each(|header| include(dna, header, &mut out));
    out.push('\n');
    let mut table = vec![String::from("nullptr"); dna.tables.structs().len()];
    for (id, namespace, name, _) in nameable(dna) {
        // Blender keeps its default theme in a source file of its own.
        if name == "bTheme" {
            _ = writeln!(out, "extern \"C\" const struct ::{namespace}{name} U_theme_default;");
            table[id] = "&U_theme_default".into();
        } else {
            _ = writeln!(out, "static const struct ::{namespace}{name} default_of_{name} = {{}};");
            table[id] = format!("&default_of_{name}");
        }
    }
    if matches!(dna.rules, Rules::Blender(release) if release.has_member_defaults) {
        member_defaults(dna, &table, &mut out);
    }
    let len = table.len();
    out + &format!(
        "\nextern const void *DNA_default_table[{len}];\nconst void *DNA_default_table[{len}] = {{\n  {},\n}};\n",
        table.join(",\n  ")
    )
}

/// For each struct after `raw_data`, a pointer to each member of its default. `defaults` points to those.
fn member_defaults(dna: &Generated, defaults: &[String], out: &mut String) {
    let first = dna.indexed_structs().next().map_or(0, |entry| entry.1);
    let mut table = vec![String::from("nullptr"); defaults.len() - first];
    for (id, _, name, layout) in nameable(dna) {
        _ = writeln!(out, "\nstatic const void *const members_of_{name}[] = {{");
        for member in layout.fields.iter().filter_map(|field| Some(dna.schema.member(field.member?))) {
            _ = writeln!(out, "  {}.{},", defaults[id], member.name.text);
        }
        *out += "};\n";
        table[id - first] = format!("members_of_{name}");
    }
    _ = writeln!(
        out,
        "\nnamespace blender {{\nextern const void *const *const DNA_member_default_table[] = {{\n  {},\n}};\n}}",
        table.join(",\n  ")
    );
}
