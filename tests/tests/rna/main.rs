//! Properties, from definitions to paths.

mod build_errors;
mod collections;
mod properties;
mod scene;

mod dna {
    include!(concat!(env!("OUT_DIR"), "/kinds/dna.rs"));
    include!(concat!(env!("OUT_DIR"), "/kinds/rna.rs"));
}
