//! What the tests share: generated schemas, and ways to build inputs.

pub mod blend_writer;
pub mod c_oracle;
pub mod conformance;
pub mod fuzz;
pub mod manual;
pub mod outside;
pub mod random_schema;
pub mod rig;
pub mod seeded;

/// What `makesdna get` prints for a selection.
#[track_caller]
pub fn json(selection: dna_runtime::Result<dna_runtime::value::Selection<'_, '_>>) -> String {
    let mut text = Vec::new();
    dna_runtime::json::Printer::new(&mut text).selection(selection.unwrap()).unwrap();
    String::from_utf8(text).unwrap()
}

/// Includes the module that `build.rs` generated under this name.
#[macro_export]
macro_rules! generated {
    ($visibility:vis $name:ident) => {
        /// Generated from headers.
        $visibility mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), "/dna.rs"));
        }
    };
}

/// The Rust examples of the README and the docs are compiled as doctests.
#[cfg(doctest)]
mod doctests {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../dna-runtime/README.md")]
    struct RuntimeReadme;
    #[doc = include_str!("../../dna-runtime/blend/README.md")]
    struct BlendReadme;
    #[doc = include_str!("../../makesdna/README.md")]
    struct GeneratorReadme;
    #[doc = include_str!("../../dna-headers/README.md")]
    struct HeadersReadme;
    #[doc = include_str!("../../docs/derive.md")]
    struct Derive;
    #[doc = include_str!("../../docs/pipeline.md")]
    struct Pipeline;
    #[doc = include_str!("../../docs/rna.md")]
    struct Rna;
    #[doc = include_str!("../../docs/blend.md")]
    struct Blend;
    #[doc = include_str!("../../docs/save-files.md")]
    struct SaveFiles;
    #[doc = include_str!("../../docs/editing.md")]
    struct Editing;
    #[doc = include_str!("../../docs/headers.md")]
    struct Headers;
    #[doc = include_str!("../../docs/vmd.md")]
    struct Vmd;
    #[doc = include_str!("../../docs/limits.md")]
    struct Limits;
}
