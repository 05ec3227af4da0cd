//! One fuzz target for each parser, shared by the package in `tests/fuzz` and the `hostile` test.
//!
//! `cargo fuzz run --fuzz-dir tests/fuzz NAME` fuzzes one, starting from its seeds.

mod blend;
mod checksums;
mod derived;
mod dnastr;
mod headers;
mod model;
mod motion_text;
mod paths;
mod rna;
mod save;
mod values;
mod vmd;

use std::path::Path;

pub use checksums::repair;

/// A parser, with what programs do to its results.
pub struct Target {
    /// Its name for `cargo fuzz`.
    pub name: &'static str,
    /// Whether the input was accepted. A panic is a finding.
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// C and C++ headers, under native and Blender rules.
pub const HEADERS: Target = Target { name: "headers", run: headers::run, seeds: headers::seeds };
/// Rust headers.
pub const RUST: Target = Target { name: "rust", run: headers::run_rust, seeds: headers::rust_seeds };
/// A process list, an RNA definition file and its API file, with a form feed between them.
pub const RNA: Target = Target { name: "rna", run: rna::run, seeds: rna::seeds };
/// A bare DNAStr, or a `dna.json`.
pub const DNASTR: Target = Target { name: "dnastr", run: dnastr::run, seeds: dnastr::seeds };
/// A .blend or a .bullet.
pub const BLEND: Target = Target { name: "blend", run: blend::run, seeds: blend::seeds };
/// A save file, whose checksums are repaired first.
pub const SAVE: Target = Target { name: "save", run: save::run, seeds: save::seeds };
/// A file of `#[derive(Dna)]` types, whose checksums are repaired first.
pub const DERIVED: Target = Target { name: "derived", run: derived::run, seeds: derived::seeds };
/// A VMD motion, sound or damaged.
pub const VMD: Target = Target { name: "vmd", run: vmd::run, seeds: vmd::seeds };
/// A motion as JSON or CSV, a VPD pose, or a map of names.
pub const MOTION_TEXT: Target =
    Target { name: "motion_text", run: motion_text::run, seeds: motion_text::seeds };
/// A PMX or PMD model.
pub const MODEL: Target = Target { name: "model", run: model::run, seeds: model::seeds };
/// A path, and after `=` a value for it.
pub const PATHS: Target = Target { name: "paths", run: paths::run, seeds: paths::seeds };

impl Target {
    /// Puts the seeds where cargo-fuzz looks for the corpus of the package in this folder.
    pub fn write_seeds(&self, package: &str) {
        let folder = Path::new(package).join("corpus").join(self.name);
        std::fs::create_dir_all(&folder).unwrap();
        for (index, seed) in (self.seeds)().iter().enumerate() {
            std::fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
        }
    }
}
