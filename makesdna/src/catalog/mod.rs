//! A schema as people read it: tables and docs, from headers or from any file.

mod headers;
mod json;
mod values;

use std::collections::HashMap;

use dna_runtime::sdna::{Member, Struct};
use dna_runtime::{Schema, Sdna};

use crate::dna::Generated;
pub use headers::Language;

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
    /// By struct index, and by offset for a member.
    docs: HashMap<(usize, Option<usize>), String>,
}

impl Catalog {
    pub(crate) fn of(dna: &Generated) -> Self {
        let mut docs = HashMap::new();
        for ((index, layout), id) in dna.indexed_structs() {
            let entry = &dna.schema.structs[index];
            let members = layout
                .fields
                .iter()
                .filter_map(|field| Some((Some(field.offset), &entry.members[field.member?].doc)));
            let texts = members
                .chain([(None, &entry.doc)])
                .map(|(offset, doc)| ((id, offset), doc.text(&dna.sources)));
            docs.extend(texts.filter(|(_, text)| !text.is_empty()));
        }
        Self { schema: dna.tables.clone(), docs }
    }

    /// The tables.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The doc comment of a struct, or of one of its members.
    pub fn doc(&self, owner: Struct<'_>, member: Option<Member<'_>>) -> Option<&str> {
        self.docs.get(&(owner.id().index(), member.map(Member::offset))).map(String::as_str)
    }
}

impl From<Schema> for Catalog {
    fn from(schema: Schema) -> Self {
        Self { schema, docs: HashMap::new() }
    }
}

impl From<Sdna> for Catalog {
    fn from(sdna: Sdna) -> Self {
        Schema::from(sdna).into()
    }
}
