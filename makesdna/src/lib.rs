//! Turns Rust and C struct headers into SDNA tables and the code that goes with them.
//!
//! Call it from `build.rs`:
//!
//! ```no_run
//! fn main() -> Result<(), makesdna::Error> {
//!     makesdna::Builder::new().include_list("dna/includefiles.txt").generate()?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then depends on `dna-runtime` alone, and includes the result:
//! `mod dna { include!(concat!(env!("OUT_DIR"), "/dna.rs")); }`.
//!
//! This library never exits, and prints only Cargo directives and the trace that was asked for.
#![warn(missing_debug_implementations)]

mod builder;
mod catalog;
mod diagnostic;
mod diff;
mod dna;
mod emit;
mod expr;
mod hash;
mod input;
mod layout;
mod lexer;
mod rna;
mod rules;
mod scan;
mod schema;
mod source;
mod target;
mod threads;

pub use builder::{Builder, Console, Dna, Format, Output, Summary};
pub use catalog::{Catalog, Language};
pub use diagnostic::{Diagnostic, Error};
pub use diff::{Change, ChangeKind, Diff};
pub use dna_runtime::{Endian, PointerSize};
pub use rules::BlenderVersion;
pub use source::read_text;
pub use target::Target;
