//! RNA definitions, checked against fixed headers, through to every output.

use makesdna::{Builder, Output};

use super::headers::assert_printable;

const FILES: [&str; 3] = ["process.txt", "rna_kinds.rs", "rna_kinds_api.rs"];

pub fn seeds() -> Vec<Vec<u8>> {
    let [list, definitions, api] = [
        include_str!("../../rna/process.txt"),
        include_str!("../../rna/rna_kinds.rs"),
        include_str!("../../rna/rna_kinds_api.rs"),
    ];
    [[list, definitions, api].join("\x0c"), ["rna_kinds.rs", definitions].join("\x0c")].map(Vec::from).into()
}

pub fn run(bytes: &[u8]) -> bool {
    let (folder, parts) = (tempfile::tempdir().unwrap(), bytes.splitn(FILES.len(), |&byte| byte == 0x0c));
    // A path in the list must not leave the folder.
    if bytes.iter().take_while(|&&byte| byte != 0x0c).any(|byte| b"/\\".contains(byte)) {
        return false;
    }
    FILES.iter().zip(parts).for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let builder = Builder::new()
        .header_text("kinds.h", include_str!("../../rna/kinds.h"))
        .header_text("kinds.rs", include_str!("../../rna/kinds.rs"))
        .process_list(folder.path().join(FILES[0]));
    let Ok(dna) = builder.load().map_err(|error| assert_printable(&error.to_string())) else { return false };
    let Ok(rust) = dna.render(Output::RnaRust).map(|text| String::from_utf8(text).unwrap()) else {
        return false;
    };
    syn::parse_file(&rust).unwrap_or_else(|error| panic!("{error} in:\n{rust}"));
    serde_json::from_slice::<serde_json::Value>(&dna.render(Output::RnaJsonSchema).unwrap()).unwrap();
    String::from_utf8(dna.render(Output::RnaReference).unwrap()).unwrap();
    true
}
