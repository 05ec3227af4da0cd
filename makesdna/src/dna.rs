//! Headers that were read and laid out: all that outputs are made from.

use crate::layout::{Field, Layout, StructLayout};
use crate::rules::Rules;
use crate::schema::{Schema, Struct};
use crate::source::Sources;
use crate::target::Platform;

/// Everything that the emitters read.
pub(crate) struct Generated {
    pub sources: Sources,
    pub schema: Schema,
    pub layout: Layout,
    pub tables: dna_runtime::Schema,
    pub rules: Rules,
    pub platform: Platform,
    /// The `#define` lines that the user gave.
    pub defines: String,
}

impl Generated {
    /// What the headers say of the struct at this position of the layout.
    pub fn declaration(&self, index: usize) -> &Struct {
        self.layout.declaration(index, &self.schema)
    }

    /// Its current name.
    pub fn name_of<'a>(&'a self, field: &'a Field) -> &'a str {
        field.member.map_or(&field.stored_name, |id| &self.schema.member(id).name.text)
    }

    /// Each stored struct with its position in the layout, and its index in the tables, which may start with
    /// `raw_data`.
    pub fn indexed_structs(&self) -> impl Iterator<Item = ((usize, &StructLayout), usize)> + Clone {
        let first = self.tables.structs().len() - self.layout.stored().count();
        self.layout.stored().zip(first..)
    }
}
