//! Ready-made DNA structs: linked lists, vectors, a small scene, and the records of VMD motions.
//!
//! ```
//! use dna_headers::dna;
//!
//! let sdna = dna_runtime::Sdna::from_data(dna::DNA_STR)?;
//! assert_eq!(sdna.require_struct("VmdBoneFrame")?.size(), size_of::<dna::VmdBoneFrame>());
//! assert_eq!(dna::Light::default().power, 10.0);
//! # Ok::<(), dna_runtime::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

/// The structs that the headers in `dna/` declare, with the properties that `rna/` defines.
pub mod dna {
    include!(concat!(env!("OUT_DIR"), "/dna.rs"));
    include!(concat!(env!("OUT_DIR"), "/rna.rs"));
}
pub mod vmd;
