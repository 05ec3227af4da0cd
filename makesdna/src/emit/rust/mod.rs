//! `dna.rs`.

mod enums;
mod structs;
mod values;

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::NOTICE;
use super::names::{Unique, rust_type, rust_value};
use crate::diagnostic::Error;
use crate::dna::Generated;
use crate::layout::Leaf;
use crate::schema::Doc;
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

pub(crate) fn ident(name: &str) -> Ident {
    match name.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, Span::call_site()),
        None => Ident::new(name, Span::call_site()),
    }
}

pub(crate) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// Formats items one group at a time, so that memory stays flat however many structs there are.
pub(crate) fn print(items: TokenStream, out: &mut String) -> Result<(), Error> {
    if items.is_empty() {
        return Ok(());
    }
    let file = syn::parse2(items)
        .map_err(|cause| Error::new(format!("the generated Rust does not parse: {cause}")))?;
    out.push('\n');
    for line in prettyplease::unparse(&file).lines() {
        out.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
    Ok(())
}

/// The identifier of everything that the file declares.
pub(crate) struct Emitter<'a> {
    dna: &'a Generated,
    pub structs: Vec<Ident>,
    enums: Vec<Option<Ident>>,
    opaque: BTreeMap<&'a str, Ident>,
    taken: Unique,
}

impl<'a> Emitter<'a> {
    pub fn new(dna: &'a Generated) -> Self {
        let mut taken = Unique::default();
        for reserved in ["DNA_STR", "DNA_NOTES", "DNA_FINGERPRINT", "schema", "formatter", "new_value"] {
            taken.take(reserved.into());
        }
        let mut declare = |name: &str| ident(&taken.take(rust_type(name)));
        let structs = dna.schema.structs.iter().map(|entry| declare(&entry.name.text)).collect();
        let enums = dna.schema.enums.iter().zip(&dna.layout.enums).map(|(entry, layout)| {
            (layout.is_some() && !entry.name.text.is_empty()).then(|| declare(&entry.name.text))
        });
        let enums = enums.collect();
        let mut opaque = BTreeMap::new();
        for field in dna.layout.stored().flat_map(|(_, layout)| &layout.fields) {
            if let Leaf::Opaque { name, .. } = &field.ty.leaf {
                opaque.entry(name.as_str()).or_insert_with(|| declare(name));
            }
        }
        Self { dna, structs, enums, opaque, taken }
    }

    fn doc(&self, doc: &Doc) -> TokenStream {
        let text = doc.text(&self.dna.sources);
        // rustdoc would run a C comment's example as Rust.
        let is_fence = |line: &str| {
            matches!(doc, Doc::Comment(_)) && (line.starts_with("```") || line.starts_with("~~~"))
        };
        let lines = text.lines().filter(|line| !is_fence(line));
        let lines = lines.map(|line| {
            format!(" {}", line.replace(|c: char| c.is_control() && c != '\t', " ")).trim_end().to_owned()
        });
        quote!(#(#[doc = #lines])*)
    }

    /// A name for a constant or an alias, unless a type or an earlier one has it.
    fn claim(&mut self, name: &str) -> Option<Ident> {
        let name = rust_value(name);
        (!self.taken.has(&name)).then(|| ident(&self.taken.take(name)))
    }

    fn opaque_types(&self) -> TokenStream {
        let unstored = self.structs.iter().zip(&self.dna.layout.structs).filter(|entry| entry.1.is_none());
        let names = self.opaque.values().chain(unstored.map(|entry| entry.0));
        quote!(#(
            /// Not stored: members only point to it.
            pub enum #names {}
        )*)
    }

    fn aliases_and_constants(&mut self, out: &mut String) -> Result<(), Error> {
        let Generated { schema, layout, .. } = self.dna;
        for (alias, resolved) in schema.aliases.iter().zip(&layout.aliases) {
            let hides_primitive = rust_type(&alias.name.text) != rust_value(&alias.name.text);
            if let Some(resolved) = resolved.as_ref().filter(|_| !hides_primitive)
                && let Some(name) = self.claim(&alias.name.text)
            {
                let (doc, ty) = (self.doc(&alias.doc), self.ty(resolved));
                print(quote!(#doc pub type #name = #ty;), out)?;
            }
        }
        let listed: HashSet<_> = schema.headers.iter().map(|header| header.file).collect();
        for (constant, value) in schema.constants.iter().zip(&layout.constants) {
            // A lower-case constant would capture the variables of that name in the including module.
            let wanted = !constant.weak
                || (listed.contains(&constant.name.span.file)
                    && constant.name.text.contains(char::is_uppercase));
            if let Some((ty, value)) =
                value.as_ref().filter(|_| wanted).and_then(|value| self.constant(value))
                && let Some(name) = self.claim(&constant.name.text)
            {
                let doc = self.doc(&constant.doc);
                print(quote!(#doc pub const #name: #ty = #value;), out)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn render(dna: &Generated) -> Result<String, Error> {
    let mut emitter = Emitter::new(dna);
    let (dna_str, notes) = (dna.tables.to_bytes(), dna.tables.encode_notes());
    let fingerprint = dna_runtime::Schema::fingerprint_of(&dna_str, &notes);
    let mut out = format!(
        "// {NOTICE}\n\n#[allow(unused_imports, unreachable_pub)]\npub use self::dna_items::*;\n\n{ALLOWED_LINTS}\nmod dna_items {{\n"
    );
    out += "    // For derives that the including module has imported.\n    #[allow(unused_imports)]\n    use super::*;\n";
    // Growing by doubling would hold the text twice over; room that stays unused is never touched.
    out.reserve(
        dna.layout.stored().map(|(_, layout)| 2000 + 600 * layout.fields.len()).sum::<usize>()
            + 5 * (dna_str.len() + notes.len()),
    );
    let schema = quote! {
        /// The tables of `DNA_STR`, with the defaults, enum items and renames of the headers.
        pub fn schema() -> ::dna_runtime::Schema {
            static DNA_SCHEMA: ::dna_runtime::internal::Embedded = ::dna_runtime::internal::Embedded::new(DNA_STR, DNA_NOTES);
            DNA_SCHEMA.get()
        }
    };
    print(schema, &mut out)?;
    for ((index, layout), id) in dna.indexed_structs() {
        print(emitter.structure(index, layout, id), &mut out)?;
    }
    for index in 0..dna.schema.enums.len() {
        print(emitter.enumeration(index), &mut out)?;
    }
    print(emitter.opaque_types(), &mut out)?;
    emitter.aliases_and_constants(&mut out)?;
    out += "\n    /// The encoded SDNA tables. `dna_runtime::Sdna::from_data` decodes them.\n";
    out += &format!("    pub const DNA_STR: &[u8] = {};\n\n", byte_string(&dna_str));
    out += &format!("    const DNA_NOTES: &[u8] = {};\n\n", byte_string(&notes));
    Ok(out + &format!("    const DNA_FINGERPRINT: u64 = {fingerprint:#x};\n}}\n"))
}

fn byte_string(bytes: &[u8]) -> String {
    let (mut out, mut line_start) = (String::from("b\"\\\n        "), 0);
    for &byte in bytes {
        if out.len() - line_start > 96 {
            out += "\\\n        ";
            line_start = out.len() - 8;
        }
        // A continued line loses its leading spaces.
        if byte == b' ' { out += "\\x20" } else { out.extend(byte.escape_ascii().map(char::from)) }
    }
    out + "\""
}
