//! Headers that were read and laid out: all that outputs are made from.

use crate::layout::{Layout, StructLayout};
use crate::rules::Rules;
use crate::schema::Schema;
use crate::source::Sources;

/// Everything that the emitters read.
pub(crate) struct Generated {
    pub sources: Sources,
    pub schema: Schema,
    pub layout: Layout,
    pub tables: dna_runtime::Schema,
    pub rules: Rules,
    /// The `#define` lines that the user gave.
    pub defines: String,
}

impl Generated {
    /// Each stored struct with its position in the schema, and its index in the tables, which may start with
    /// `raw_data`.
    pub fn indexed_structs(&self) -> impl Iterator<Item = ((usize, &StructLayout), usize)> + Clone {
        let first = self.tables.structs().len() - self.layout.stored().count();
        self.layout.stored().zip(first..)
    }
}
