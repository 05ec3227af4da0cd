//! `rna.rs`, the Markdown reference and the JSON Schema.

mod accessors;
mod json_schema;
mod markdown;
mod tables;
mod tokens;

use std::collections::BTreeSet;

use dna_runtime::internal::Number;
use jzon::JsonValue;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::model::{Kind, Property, Rna, Struct};
use crate::diagnostic::Error;
use crate::dna::Generated;
use crate::emit::NOTICE;
use crate::emit::names::{Unique, rust_value};
use crate::emit::rust::Emitter;
use crate::layout::Leaf;
pub(crate) use json_schema::json_schema;
pub(crate) use markdown::markdown;
use tokens::{ident, number, print};

const ALLOWED_LINTS: &str = "#[allow(
    dead_code,
    missing_docs,
    non_snake_case,
    non_upper_case_globals,
    unreachable_pub,
    unused_imports,
    clippy::approx_constant,
    clippy::excessive_precision,
    clippy::len_without_is_empty,
    clippy::manual_range_patterns,
    clippy::needless_update,
    clippy::pedantic,
    clippy::redundant_closure,
    clippy::should_implement_trait,
    clippy::useless_conversion,
    clippy::wrong_self_convention,
    rustdoc::all
)]";

struct Writer<'a> {
    dna: &'a Generated,
    rna: &'a Rna,
    types: Emitter<'a>,
    modules: Vec<Ident>,
}

impl Writer<'_> {
    /// The path of a struct's table, from inside any row's module.
    fn table(&self, index: usize) -> TokenStream {
        let (module, name) =
            (&self.modules[self.rna.structs[index].module], format_ident!("RNA_STRUCT_{index}"));
        quote!(super::#module::#name)
    }

    fn owner(&self, entry: &Struct) -> Ident {
        ident(&self.types.structs[entry.dna])
    }

    /// The position of a DNA struct in the tables.
    fn dna_index(&self, dna: usize) -> proc_macro2::Literal {
        let found = self.dna.tables.find_struct(&self.dna.layout.names[dna]);
        number(found.map_or(0, |entry| entry.id().index()))
    }

    /// Lets hooks and functions call a struct by its RNA name.
    fn aliases(&self) -> TokenStream {
        let renamed = self
            .rna
            .structs
            .iter()
            .filter(|entry| self.dna.tables.find_struct(&entry.about.name.text).is_none());
        let aliases = renamed.map(|entry| {
            let (name, owner) = (ident(&rust_value(&entry.about.name.text)), self.owner(entry));
            quote!(type #name = #owner;)
        });
        aliases.collect()
    }

    /// Lets the DNA enums that properties and functions use pass as values.
    fn enum_impls(&self) -> TokenStream {
        let signatures = self
            .rna
            .structs
            .iter()
            .flat_map(|entry| &entry.functions)
            .flat_map(|f| f.parameters.iter().map(|p| &p.0).chain(&f.result));
        let all = self.rna.structs.iter().flat_map(|entry| &entry.properties).chain(signatures);
        let enums: BTreeSet<_> =
            all.filter_map(|property| Some((property.enumeration?, property.storage?))).collect();
        let types = enums.into_iter().map(|(index, storage)| self.ty(&Leaf::Enum(index, storage).into()));
        quote!(#(
            impl glue::Plain for #types {
                fn element(&self, _: usize) -> ::dna_runtime::Value { self.0.into() }
                fn take(rna_values: glue::Arguments<'_, '_>) -> Self { Self(glue::Plain::take(rna_values)) }
            }
        )*)
    }
}

pub(crate) fn rust(dna: &Generated, rna: &Rna) -> Result<String, Error> {
    let mut taken = Unique::default();
    let modules = rna.modules.iter().map(|module| ident(&taken.take(rust_value(&module.name)))).collect();
    let writer = Writer { dna, rna, types: Emitter::new(dna), modules };
    let mut out = format!("// {NOTICE}\n// Include this after dna.rs, in the same module.\n\n");
    out += &format!(
        "#[allow(unused_imports, unreachable_pub)]\npub use self::rna_registry::RNA;\n\n{ALLOWED_LINTS}\nmod rna_registry {{\n"
    );
    let (tables, enum_impls) = ((0..rna.structs.len()).map(|index| writer.table(index)), writer.enum_impls());
    let fingerprint = dna_runtime::Schema::fingerprint_of(&dna.tables.to_bytes(), &dna.tables.encode_notes());
    let registry = quote! {
        use super::*;
        use ::dna_runtime::rna::glue;

        /// Every struct with its properties and functions. It gets, sets and calls by path.
        pub static RNA: ::dna_runtime::rna::Registry =
            ::dna_runtime::rna::Registry(glue::RegistryDef { structs: &[#(&#tables),*], fingerprint: #fingerprint });
        #enum_impls
    };
    print(registry, &mut out)?;
    out += "}\n";
    for (position, (module, name)) in rna.modules.iter().zip(&writer.modules).enumerate() {
        out += &format!(
            "\n{ALLOWED_LINTS}\nmod {name} {{\n    use super::*;\n    use ::dna_runtime::rna::glue;\n"
        );
        // The API file gets a module of its own, so that both files can import the same names.
        let api = if module.api_code.is_empty() {
            String::new()
        } else {
            format!("mod api {{ use super::*; {} }}", module.api_code)
        };
        let code = format!("{} {} {api}", writer.aliases(), module.code);
        print(code.parse().map_err(|cause| Error::new(format!("{}: {cause}", module.name)))?, &mut out)?;
        for (index, entry) in rna.structs.iter().enumerate().filter(|(_, entry)| entry.module == position) {
            print(writer.accessors(entry), &mut out)?;
            print(writer.struct_table(index), &mut out)?;
        }
        out += "}\n";
    }
    Ok(out)
}

impl Property {
    fn number_json(&self, number: Number) -> JsonValue {
        jzon::parse(&self.show(number)).unwrap_or(JsonValue::Null)
    }

    /// The default as a path would get it, where the DNA alone gives that.
    fn default_json(&self) -> Option<JsonValue> {
        if self.getter.is_some() || self.default.is_empty() {
            return self.default_text.as_deref().filter(|_| self.getter.is_none()).map(Into::into);
        }
        let elements = self.default.iter().map(|&number| match (self.kind, number) {
            (Kind::Bool, Number::Int(n)) => ((n & self.mask.unwrap_or(-1) != 0) != self.inverted).into(),
            (Kind::Enum, Number::Int(n)) => {
                self.items.iter().find(|item| item.value == n).map(|item| item.name.as_str()).into()
            }
            (Kind::Flags, Number::Int(n)) => self
                .items
                .iter()
                .filter(|item| n & item.value == item.value)
                .map(|item| item.name.as_str())
                .collect::<Vec<_>>()
                .into(),
            _ => self.number_json(number),
        });
        let nest = |level: Vec<JsonValue>, &len: &usize| {
            level.chunks(len).map(|row| JsonValue::Array(row.into())).collect()
        };
        self.dimensions.iter().rev().fold(elements.collect(), nest).pop()
    }
}
