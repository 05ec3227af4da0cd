//! Inputs that once made a parser panic.

use dna_runtime::{Document, ErrorKind};
use makesdna::Catalog;
use makesdna_tests::fuzz::repair;

makesdna_tests::generated!(v3);

fn dna_json(primitives: &str, structs: &str) -> Result<Catalog, makesdna::Error> {
    let start = r#""format": 1, "pointer_size": 8, "endian": "little", "enums": [{"name": "E"}]"#;
    Catalog::from_json(&format!(r#"{{{start}, "primitives": [{primitives}], "structs": [{structs}]}}"#))
}

#[test]
fn a_dna_json_may_have_no_types() {
    assert!(dna_json("", "").unwrap().schema().find_stored("A").is_none());
}

#[test]
fn a_dna_json_cannot_call_a_pointer_an_enum() {
    let member = r#"{"name": "p", "type": "int", "declarator": "*p", "enum": "E"}"#;
    let error =
        dna_json(r#""int""#, &format!(r#"{{"name": "A", "size": 8, "members": [{member}]}}"#)).unwrap_err();
    assert!(error.to_string().contains("does not fit it"), "{error}");
}

#[test]
fn a_block_of_a_struct_called_raw_data_is_not_saved() {
    let mut bytes = include_bytes!("../../fixtures/format1.sdna").to_vec();
    let names = bytes.windows(13).position(|names| names == b"raw_data\0Save").unwrap();
    bytes[names..][..13].copy_from_slice(b"Free\0raw_data");
    repair(&mut bytes);
    let doc = Document::from_bytes(&bytes, v3::schema()).unwrap();
    assert_eq!(doc.to_bytes().unwrap_err().kind(), ErrorKind::Schema);
}
