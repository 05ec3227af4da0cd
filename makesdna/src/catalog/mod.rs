//! A schema as people read it: tables and docs, from headers or from any file.

mod forms;
mod headers;
mod json;
mod keys;
mod order;
mod retired;
mod values;

use std::collections::HashMap;

use dna_runtime::sdna::{Member, Struct};
use dna_runtime::{Schema, Sdna};

use crate::dna::Generated;
pub use headers::Language;
pub(crate) use retired::Retired;

/// A schema with its docs. It can be written as `dna.json` or as headers again.
///
/// ```
/// use makesdna::{Builder, Catalog, Language};
///
/// let dna = Builder::new().header_text("a.h", "struct Point { float co[3]; };").load()?;
/// let catalog = Catalog::from_json(&dna.catalog().to_json())?;
/// assert!(catalog.headers(Language::Rust, &["Point"])?.contains("pub co: [f32; 3],"));
/// # Ok::<(), makesdna::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Catalog {
    schema: Schema,
    /// By struct index, and by name for a member.
    docs: HashMap<(usize, Option<String>), String>,
    pub(crate) retired: Vec<Retired>,
}

impl Catalog {
    pub(crate) fn of(dna: &Generated) -> Self {
        let mut docs = HashMap::new();
        for ((index, layout), id) in dna.indexed_structs() {
            let members = layout.declared().filter_map(|field| field.member).map(|id| dna.schema.member(id));
            for (name, doc) in members
                .map(|member| (Some(&member.name.text), &member.doc))
                .chain([(None, &dna.declaration(index).doc)])
            {
                let text = Some(doc.text(&dna.sources)).filter(|text| !text.is_empty());
                docs.extend(text.map(|text| ((id, name.cloned()), text)));
            }
        }
        Self { schema: dna.tables.clone(), docs, retired: Vec::new() }
    }

    /// The tables.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The doc comment of a struct, or of one of its members.
    pub fn doc(&self, owner: Struct<'_>, member: Option<Member<'_>>) -> Option<&str> {
        self.docs.get(&(owner.id().index(), member.map(|member| member.name().into()))).map(String::as_str)
    }
}

impl From<Schema> for Catalog {
    fn from(schema: Schema) -> Self {
        Self { schema, docs: HashMap::new(), retired: Vec::new() }
    }
}

impl From<Sdna> for Catalog {
    fn from(sdna: Sdna) -> Self {
        Schema::from(sdna).into()
    }
}
