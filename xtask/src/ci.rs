//! `cargo xtask ci`.

use crate::{Outcome, cargo};

const STEPS: [&str; 5] = [
    "fmt --all --check",
    "clippy --locked --workspace --all-targets --all-features -- -D warnings",
    "clippy --locked --package dna-runtime --no-default-features -- -D warnings",
    "doc --locked --workspace --no-deps --features dna-runtime/mmap,dna-runtime/json,dna-runtime/derive",
    "test --locked --workspace",
];

pub fn run() -> Outcome {
    STEPS.iter().try_for_each(|step| {
        eprintln!("$ cargo {step}");
        cargo::run(cargo::command(step).env("RUSTDOCFLAGS", "-D warnings"))
    })
}
