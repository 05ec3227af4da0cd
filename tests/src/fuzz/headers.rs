//! A C, C++ or Rust header, through to every output.

use dna_runtime::Sdna;
use makesdna::{Builder, Catalog, Language, Output};

const OUTPUTS: [Output; 8] = {
    use Output::{Bin, Defaults, DnaC, Json, Rust, StructIds, TypeOffsets, Verify};
    [Rust, Bin, DnaC, TypeOffsets, Verify, StructIds, Defaults, Json]
};

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        include_str!("../../headers/features.h"),
        include_str!("../../headers/preprocessor.h"),
        include_str!("../../ui/headers/blender_rules.h"),
        include_str!("../../ui/headers/c_cycle.h"),
        include_str!("../../ui/headers/c_lengths.h"),
        include_str!("../../ui/headers/c_syntax.h"),
        include_str!("../../ui/headers/strict_unportable.h"),
        include_str!("../../headers/parts_old.h"),
        include_str!("../../ui/headers/strict_padding.h"),
        include_str!("../../headers/blender_style.h"),
        include_str!("../../headers/cases/qualified_name.hh"),
        include_str!("../../headers/cases/final_with_base.hh"),
        include_str!("../../headers/cases/push_macro.h"),
        crate::blend_writer::HEADER,
    ];
    seeds.map(Vec::from).into()
}

pub fn rust_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        include_str!("../../headers/features.rs"),
        include_str!("../../headers/real.rs"),
        include_str!("../../headers/shop_new.rs"),
        include_str!("../../examples/game/v3.rs"),
        include_str!("../../headers/cases/rust/cfg.rs"),
        include_str!("../../headers/cases/rust/generic.rs"),
        include_str!("../../headers/cases/rust/impl_and_fn.rs"),
        include_str!("../../headers/cases/rust/module.rs"),
        include_str!("../../headers/cases/rust/union.rs"),
    ];
    seeds.map(Vec::from).into()
}

/// Whether an `#include` or a `#[path]` could leave the header's folder, which does not exist, and read this machine's files.
fn may_leave_its_folder(text: &[u8]) -> bool {
    let text: Vec<_> = text.iter().copied().filter(|byte| !b"\0\r\n \t".contains(byte)).collect();
    text.windows(2).any(|pair| matches!(pair, [b'"' | b'.' | b'(', b'/' | b'\\']))
}

pub fn run(text: &[u8]) -> bool {
    if may_leave_its_folder(text) {
        return false;
    }
    let native =
        Builder::new().header_text(["no-such-folder/a.h", "no-such-folder/a.hh"][text.len() / 4 % 2], text);
    let release = ["2.79", "3.6", "4.4", "5.1"][text.len() % 4];
    generates(&native) | generates(&native.clone().blender(release.parse().unwrap()))
}

pub fn run_rust(text: &[u8]) -> bool {
    !may_leave_its_folder(text) && generates(&Builder::new().header_text("no-such-folder/a.rs", text))
}

#[track_caller]
pub fn assert_printable(text: &str) {
    assert_eq!(dna_runtime::internal::printable(text), text);
}

fn generates(builder: &Builder) -> bool {
    let Ok(dna) = builder.load().map_err(|error| assert_printable(&error.to_string())) else { return false };
    dna.warnings().iter().for_each(|warning| assert_printable(&warning.to_string()));
    let [rust, bytes, .., json] = OUTPUTS.map(|output| dna.render(output).unwrap());
    let [rust, json] = [rust, json].map(|text| String::from_utf8(text).unwrap());
    assert_printable(&rust);
    syn::parse_file(&rust).unwrap_or_else(|error| panic!("{error} in:\n{rust}"));
    assert_eq!(Sdna::from_data(&bytes).unwrap().to_bytes(), bytes);
    assert_eq!(Catalog::from_json(&json).unwrap().to_json(), json);

    // A header that is written back may be refused, but must not give another layout.
    for (language, name) in [(Language::Rust, "b.rs"), (Language::C, "b.h")] {
        let Ok(text) = dna.catalog().headers(language, &[]) else { continue };
        let Ok(again) = Builder::new().header_text(name, &text).load() else { continue };
        for entry in dna.schema().structs().filter(|entry| entry.size() > 0 && dna.blender().is_none()) {
            let size = again.schema().find_stored(entry.stored_name()).map(|again| again.size());
            assert!(size.is_none_or(|size| size == entry.size()), "{} in:\n{text}", entry.name());
        }
    }
    true
}
