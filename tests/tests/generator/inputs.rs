//! Headers and lists as editors save them.

use std::fs;

use crate::builder;

const C: &str = "// caf\u{e9}\n#define N \\\n  2\nstruct A {\n  int a[N]; /* \u{e9} */\n};\n";
const RUST: &str = "/// caf\u{e9}\n#[repr(C)]\nstruct B {\n    a: A,\n}\n";
const LIST: &str = "# headers\n\n\tsub dir\\a.h  # C\n\"b\u{e9}.rs\"\n";

fn dna_str(save: impl Fn(&str) -> Vec<u8>, save_list: impl Fn(&str) -> Vec<u8>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub dir")).unwrap();
    fs::write(folder.path().join("sub dir/a.h"), save(C)).unwrap();
    fs::write(folder.path().join("b\u{e9}.rs"), save(RUST)).unwrap();
    fs::write(folder.path().join("list.txt"), save_list(LIST)).unwrap();
    builder().include_list(folder.path().join("list.txt")).load().unwrap().schema().to_bytes()
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    let utf8 = |text: &str| text.as_bytes().to_vec();
    let clean = dna_str(utf8, utf8);
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in ways {
        assert_eq!(dna_str(save, save), clean);
    }
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect();
    assert_eq!(dna_str(latin1, utf8), clean);
}

#[test]
fn a_folder_without_a_list_is_read_in_sorted_order() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("b.h", "struct B { int b; };"), ("a.rs", "#[repr(C)] struct A { b: B }"), ("notes.md", "?")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let dna = builder().source(folder.path()).load().unwrap();
    assert_eq!(
        dna.schema().structs().map(|entry| entry.name()).collect::<Vec<_>>(),
        ["raw_data", "A", "B", "ListBase"]
    );
}

#[test]
fn mixed_encodings_and_legacy_text_defaults_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let appended = "struct B { int b; };".encode_utf16().flat_map(u16::to_le_bytes);
    fs::write(
        folder.path().join("a.h"),
        "struct A { int a; };\n".bytes().chain(appended).collect::<Vec<_>>(),
    )
    .unwrap();
    assert!(builder().source(folder.path()).load().unwrap_err().to_string().contains("mixed encodings"));
    let latin1 = b"#[repr(C)] struct A { #[dna(default = \"Gr\xf6\xdfe\")] name: Text<16> }";
    assert!(builder().header_text("a.rs", latin1).load().unwrap_err().to_string().contains("UTF-8"));
}
