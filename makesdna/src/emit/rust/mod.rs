//! `dna.rs`. It is written as text: going through tokens and a formatter took most of a large run.

mod accessors;
mod enums;
mod repr;
mod structs;
mod values;

use dna_runtime::internal::printable;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::NOTICE;
use super::names::{Unique, rust_type, rust_value};
use crate::dna::Generated;
use crate::hash::HashSet;
use crate::layout::Leaf;
use crate::schema::{Doc, Syntax};
pub(crate) use values::literal;

/// Names and docs are the header's, and a program rarely uses every item.
const ALLOWED_LINTS: &str = "#[allow(
    dead_code,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unreachable_pub,
    clippy::approx_constant,
    clippy::derivable_impls,
    clippy::doc_lazy_continuation,
    clippy::doc_overindented_list_items,
    clippy::excessive_precision,
    clippy::len_without_is_empty,
    clippy::misnamed_getters,
    clippy::new_ret_no_self,
    clippy::pedantic,
    clippy::self_named_constructors,
    clippy::should_implement_trait,
    clippy::tabs_in_doc_comments,
    clippy::type_complexity,
    clippy::upper_case_acronyms,
    clippy::wrong_self_convention,
    rustdoc::all
)]";

const KIND: &str = "
    const fn dna_kind(index: u16) -> ::dna_runtime::internal::ElementKind {
        ::dna_runtime::internal::ElementKind::Struct { schema: DNA_FINGERPRINT, index }
    }
";

const SCHEMA: &str = "    // For derives that the including module has imported.
    #[allow(unused_imports)]
    use super::*;

    /// The tables of `DNA_STR`, with the defaults, enum items and renames of the headers.
    pub fn schema() -> ::dna_runtime::Schema {
        static DNA_SCHEMA: ::dna_runtime::internal::Embedded =
            ::dna_runtime::internal::Embedded::new(DNA_STR, DNA_NOTES, DNA_CONVERSIONS);
        DNA_SCHEMA.get()
    }
";

/// The identifier of everything that the file declares.
pub(crate) struct Emitter<'a> {
    dna: &'a Generated,
    /// Empty for one that nothing refers to.
    pub structs: Vec<String>,
    enums: Vec<String>,
    opaque: BTreeMap<&'a str, String>,
    taken: Unique,
}

impl<'a> Emitter<'a> {
    pub fn new(dna: &'a Generated) -> Self {
        let (Generated { schema, layout, .. }, mut taken) = (dna, Unique::default());
        for reserved in [
            "DNA_STR",
            "DNA_NOTES",
            "DNA_FINGERPRINT",
            "DNA_CONVERSIONS",
            "dna_kind",
            "schema",
            "formatter",
            "fields",
            "new_value",
        ] {
            taken.take(reserved.into());
        }
        let members = layout.stored().flat_map(|(_, placed)| placed.declared()).map(|field| &field.ty.leaf);
        let leaves = members.clone().chain(layout.aliases.iter().flatten().map(|alias| &alias.leaf));
        let mentioned: HashSet<_> = leaves
            .filter_map(|leaf| if let Leaf::Struct(index) = leaf { Some(*index) } else { None })
            .collect();
        let mut declare =
            |name: &str| if name.is_empty() { String::new() } else { taken.take(rust_type(name)) };
        let structs = layout.names.iter().enumerate().map(|(index, name)| {
            let entry = layout.declaration(index, schema);
            let is_near = entry.parameters.is_empty() && !schema.distant.contains(&entry.name.span.file);
            declare(if is_near || layout.structs[index].is_some() || mentioned.contains(&index) {
                name
            } else {
                ""
            })
        });
        let structs = structs.collect();
        let enums = layout.enum_names.iter().map(|name| declare(name)).collect();
        let mut opaque = BTreeMap::new();
        for leaf in members {
            if let Leaf::Opaque(ty) = leaf
                && !ty.name.is_empty()
            {
                opaque.entry(ty.name.as_str()).or_insert_with(|| declare(&ty.name));
            }
        }
        Self { dna, structs, enums, opaque, taken }
    }

    fn doc(&self, doc: &Doc, indent: &str, out: &mut String) {
        let text = doc.text(&self.dna.sources);
        // rustdoc would run a C comment's example as Rust.
        let is_fence =
            |line: &str| !matches!(doc, Doc::Text(_)) && (line.starts_with("```") || line.starts_with("~~~"));
        // rustc refuses a comment that changes the direction of text.
        for line in text.lines().filter(|line| !is_fence(line)) {
            _ = writeln!(out, "{}", format!("{indent}/// {}", printable(line)).trim_end());
        }
    }

    /// A name for a constant or an alias, unless a type or an earlier one has it.
    fn claim(&mut self, name: &str) -> Option<String> {
        let name = rust_value(name);
        (!self.taken.has(&name)).then(|| self.taken.take(name))
    }

    /// One item on one line, with its docs.
    fn item(&self, doc: &Doc, text: std::fmt::Arguments<'_>, out: &mut String) {
        out.push('\n');
        self.doc(doc, "    ", out);
        _ = writeln!(out, "    {text}");
    }

    /// A function's path is read as the module that includes the file would read it.
    fn conversions(&self, out: &mut String) {
        out.push_str("\n    const DNA_CONVERSIONS: &[::dna_runtime::internal::Conversion] = &[");
        for ((_, layout), owner) in self.dna.indexed_structs() {
            for (field, id) in layout.fields.iter().filter_map(|field| Some((field, field.member?))) {
                for (old, with) in self
                    .dna
                    .schema
                    .member(id)
                    .replaces()
                    .iter()
                    .filter_map(|one| Some((&one.old.text, one.with.as_ref()?)))
                {
                    let with = if with.starts_with("super::") {
                        format!("super::{with}")
                    } else {
                        with.replacen("self::", "super::", 1)
                    };
                    let (member, offset, ty) = (&field.stored_name, field.offset, self.ty(&field.ty));
                    _ = write!(
                        out,
                        "
        ::dna_runtime::internal::Conversion {{
            owner: {owner},
            member: {member:?},
            old: {old:?},
            takes: ::dna_runtime::internal::argument_of::<_, {ty}>({with}),
            run: |old, owner| ::dna_runtime::internal::convert({with}, old, owner, {offset}),
        }},
    "
                    );
                }
            }
        }
        out.push_str("];\n");
    }

    fn opaque_types(&self, out: &mut String) {
        let unstored = self.structs.iter().zip(&self.dna.layout.structs).filter(|entry| entry.1.is_none());
        for name in self.opaque.values().chain(unstored.map(|entry| entry.0)).filter(|name| !name.is_empty())
        {
            _ = writeln!(out, "\n    /// Not stored: members only point to it.\n    pub enum {name} {{}}");
        }
    }

    fn aliases_and_constants(&mut self, out: &mut String) {
        let Generated { schema, layout, .. } = self.dna;
        for (alias, resolved) in schema.aliases.iter().zip(&layout.aliases) {
            let hides_primitive = rust_type(&alias.name.text) != rust_value(&alias.name.text);
            if let Some(resolved) = resolved.as_ref().filter(|_| !hides_primitive)
                && let Some(name) = self.claim(&alias.name.text)
            {
                self.item(&alias.doc, format_args!("pub type {name} = {};", self.ty(resolved)), out);
            }
        }
        for (constant, value) in schema.constants.iter().zip(&layout.constants) {
            // A lower-case constant would capture the variables of that name in the including module.
            let is_wanted = schema.is_listed(constant.name.span)
                && (constant.syntax == Syntax::Rust || constant.name.text.contains(char::is_uppercase));
            if let Some((ty, value)) =
                value.as_ref().filter(|_| is_wanted).and_then(|value| self.constant(value))
                && let Some(name) = self.claim(&constant.name.text)
            {
                self.item(&constant.doc, format_args!("pub const {name}: {ty} = {value};"), out);
            }
        }
    }
}

pub(crate) fn render(dna: &Generated) -> String {
    let mut emitter = Emitter::new(dna);
    let (dna_str, notes) = (dna.tables.to_bytes(), dna.tables.encode_notes());
    let fingerprint = dna_runtime::Schema::fingerprint_of(&dna_str, &notes);
    // Growing by doubling would hold the text twice over; room that stays unused is never touched.
    let structs: usize = dna.layout.stored().map(|(_, layout)| 2000 + 600 * layout.fields.len()).sum();
    let mut out = String::with_capacity(structs + 5 * (dna_str.len() + notes.len()));
    _ = write!(
        out,
        "// {NOTICE}\n\n#[allow(unused_imports, unreachable_pub)]\npub use self::dna_items::*;\n\n{ALLOWED_LINTS}\nmod dna_items {{\n{SCHEMA}"
    );
    let reprs = repr::choose(dna);
    for ((index, layout), id) in dna.indexed_structs() {
        emitter.structure(index, layout, id, reprs[index], &mut out);
    }
    (0..dna.schema.enums.len()).for_each(|index| emitter.enumeration(index, &mut out));
    emitter.conversions(&mut out);
    emitter.opaque_types(&mut out);
    emitter.aliases_and_constants(&mut out);
    out += "\n    /// The encoded SDNA tables. `dna_runtime::Sdna::from_data` decodes them.\n    pub const DNA_STR: &[u8] = ";
    byte_string(&dna_str, &mut out);
    out += ";\n\n    const DNA_NOTES: &[u8] = ";
    byte_string(&notes, &mut out);
    _ = writeln!(out, ";\n\n    const DNA_FINGERPRINT: u64 = {fingerprint:#x};\n{KIND}}}");
    out
}

fn byte_string(bytes: &[u8], out: &mut String) {
    out.push_str("b\"");
    let mut line_end = 0;
    for &byte in bytes {
        if out.len() > line_end {
            out.push_str("\\\n        ");
            line_end = out.len() + 88;
        }
        // A continued line loses its leading spaces.
        if byte == b' ' { out.push_str("\\x20") } else { out.extend(byte.escape_ascii().map(char::from)) }
    }
    out.push('"');
}
