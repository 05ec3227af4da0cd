//! The outputs that can be asked for, and who writes each.

use std::str::FromStr;

use crate::catalog::Catalog;
use crate::diagnostic::Error;
use crate::dna::Generated;
use crate::emit::{c, rust, verify};
use crate::rna::{self, Rna};
use crate::threads::with_deep_stack;

/// A choice of `--emit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `dna.rs`.
    Rust,
    /// `dna.bin`.
    Bin,
    /// `dna.c`, `dna_type_offsets.h` and `dna_verify.c`.
    C,
    /// `dna.json`.
    Json,
    /// `rna.rs`, `rna.md` and `rna.schema.json`. It needs a process list.
    Rna,
}

/// One output file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Output {
    /// `DNA_STR`, `schema()`, and the structs with their assertions.
    Rust,
    /// The DNAStr itself.
    Bin,
    /// `DNAstr` and `DNAlen`, for C and C++.
    DnaC,
    /// An enum of each struct's index.
    TypeOffsets,
    /// Makes the C compiler check every size and offset.
    Verify,
    /// Blender's `sdna_struct_id_get`, from 4.4 on.
    StructIds,
    /// Blender's `DNA_default_table`, from 5.1 on.
    Defaults,
    /// The tables, with docs and with what SDNA can't say.
    Json,
    /// Typed accessors, and the static tables in `RNA`.
    RnaRust,
    /// A Markdown reference of the properties and functions.
    RnaReference,
    /// A JSON Schema of the properties.
    RnaJsonSchema,
}

impl Format {
    pub(crate) fn outputs(self) -> &'static [Output] {
        match self {
            Self::Rust => &[Output::Rust],
            Self::Bin => &[Output::Bin],
            Self::C => &[Output::DnaC, Output::TypeOffsets, Output::Verify],
            Self::Json => &[Output::Json],
            Self::Rna => &[Output::RnaRust, Output::RnaReference, Output::RnaJsonSchema],
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim() {
            "rust" => Ok(Self::Rust),
            "bin" => Ok(Self::Bin),
            "c" => Ok(Self::C),
            "json" => Ok(Self::Json),
            "rna" => Ok(Self::Rna),
            _ => Err(Error::new(format!(
                "unknown format `{name}`: the formats are rust, bin, c, json and rna"
            ))),
        }
    }
}

impl Output {
    /// Its usual name.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Rust => "dna.rs",
            Self::Bin => "dna.bin",
            Self::DnaC => "dna.c",
            Self::TypeOffsets => "dna_type_offsets.h",
            Self::Verify => "dna_verify.c",
            Self::StructIds => "dna_struct_ids.cc",
            Self::Defaults => "dna_defaults.cc",
            Self::Json => "dna.json",
            Self::RnaRust => "rna.rs",
            Self::RnaReference => "rna.md",
            Self::RnaJsonSchema => "rna.schema.json",
        }
    }
}

pub(crate) fn render(dna: &Generated, definitions: Option<&Rna>, output: Output) -> Result<Vec<u8>, Error> {
    let definitions =
        || definitions.ok_or_else(|| Error::new("RNA is asked for, but no process list is given"));
    let text = match output {
        Output::Bin => return Ok(dna.tables.to_bytes()),
        Output::Rust => with_deep_stack(|| rust::render(dna))?,
        Output::DnaC => c::dna_str(dna),
        Output::TypeOffsets => c::type_offsets(dna),
        Output::Verify => verify::render(dna),
        Output::StructIds => c::struct_ids(dna),
        Output::Defaults => c::defaults(dna),
        Output::Json => Catalog::of(dna).to_json(),
        Output::RnaRust => with_deep_stack(|| rna::emit::rust(dna, definitions()?))??,
        Output::RnaReference => rna::emit::markdown(definitions()?),
        Output::RnaJsonSchema => rna::emit::json_schema(definitions()?),
    };
    Ok(text.into())
}
