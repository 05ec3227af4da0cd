//! Headers in, tables and code out.

mod blender_rules;
mod build_script;
mod c_compiler;
mod c_headers;
mod constants;
mod decoding;
mod diagnostics;
mod generated_code;
mod guesses;
mod inputs;
mod random_c;
mod real_c;
mod rust_headers;
mod system;

use dna_runtime::{Endian, PointerSize, Sdna};
use makesdna::{Builder, Dna, Target};

/// For 8-byte pointers and little-endian, whatever the host.
fn builder() -> Builder {
    let mut target: Target = "x86_64-unknown-linux-gnu".parse().unwrap();
    (target.pointer_size, target.endian) = (PointerSize::Eight, Endian::Little);
    Builder::new().target(target)
}

fn c_header(text: &str) -> Dna {
    builder().header_text("test.h", text).load().unwrap()
}

/// A struct's stored members, as `type declarator` joined by `; `.
fn members(sdna: &Sdna, name: &str) -> String {
    let members = sdna.require_struct(name).unwrap().members();
    members
        .map(|member| format!("{} {}", member.stored_type_name(), member.declarator()))
        .collect::<Vec<_>>()
        .join("; ")
}
