//! A C header, through to every output.

use dna_runtime::Sdna;
use makesdna::{Builder, Language, Output};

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
        crate::blend_writer::HEADER,
    ];
    seeds.map(Vec::from).into()
}

/// Whether an `#include` could leave the header's folder, which does not exist, and read this machine's files.
fn may_leave_its_folder(text: &[u8]) -> bool {
    let text: Vec<_> = text.iter().copied().filter(|byte| !b"\0\r\n \t".contains(byte)).collect();
    text.windows(2).any(|pair| matches!(pair, [b'"' | b'.' | b'(', b'/' | b'\\']))
}

pub fn run(text: &[u8]) -> bool {
    if may_leave_its_folder(text) {
        return false;
    }
    let native = Builder::new().header_text("no-such-folder/a.h", text);
    let release = ["2.79", "3.6", "4.4", "5.1"][text.len() % 4];
    let blender = native.clone().blender(release.parse().unwrap());
    let mut accepted = false;
    for builder in [native, blender] {
        let Ok(dna) = builder.load().map_err(|error| error.to_string()) else { continue };
        dna.warnings().iter().for_each(|warning| _ = warning.to_string());
        OUTPUTS.into_iter().for_each(|output| _ = dna.render(output));
        let bytes = dna.render(Output::Bin).unwrap();
        assert_eq!(Sdna::from_data(&bytes).unwrap().to_bytes(), bytes);
        let catalog = dna.catalog();
        _ = (catalog.headers(Language::Rust, &[]), catalog.headers(Language::C, &[]));
        accepted = true;
    }
    accepted
}
