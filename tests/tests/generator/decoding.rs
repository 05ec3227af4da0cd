//! The DNAStr's bytes, against ones that are put together here.

use dna_runtime::{Endian, ErrorKind, PointerSize, Sdna};
use makesdna::{Catalog, Language, Target};
use proptest::prelude::*;

use crate::builder;

/// An encoder that shares nothing with the one under test.
fn by_hand(endian: Endian, names: &[&str], types: &[(&str, u16)], structs: &[&[u16]]) -> Vec<u8> {
    let short = |n: u16| if endian == Endian::Big { n.to_be_bytes() } else { n.to_le_bytes() };
    let int =
        |n: usize| if endian == Endian::Big { (n as u32).to_be_bytes() } else { (n as u32).to_le_bytes() };
    let text = |names: Vec<&str>| names.iter().flat_map(|name| name.bytes().chain([0])).collect::<Vec<_>>();
    let sections = [
        [&b"SDNANAME"[..], &int(names.len()), &text(names.to_vec())].concat(),
        [&b"TYPE"[..], &int(types.len()), &text(types.iter().map(|entry| entry.0).collect())].concat(),
        b"TLEN".iter().copied().chain(types.iter().flat_map(|entry| short(entry.1))).collect(),
        b"STRC"
            .iter()
            .copied()
            .chain(int(structs.len()))
            .chain(structs.concat().into_iter().flat_map(short))
            .collect(),
    ];
    let padded = sections.into_iter().flat_map(|mut section| {
        section.resize(section.len().next_multiple_of(4), 0);
        section
    });
    padded.collect()
}

#[test]
fn native_tables_have_these_bytes_in_either_order() {
    for (endian, pointer_size) in [(Endian::Little, PointerSize::Eight), (Endian::Big, PointerSize::Four)] {
        let p = pointer_size.bytes() as u16;
        let types = [
            ("char", 1),
            ("uchar", 1),
            ("short", 2),
            ("ushort", 2),
            ("int", 4),
            ("long", 4),
            ("ulong", 4),
            ("float", 4),
            ("double", 8),
            ("int64_t", 8),
            ("uint64_t", 8),
            ("void", 0),
            ("int8_t", 1),
            ("raw_data", 0),
            ("A", 8 + p),
            ("Far", 0),
            ("ListBase", 2 * p),
        ];
        let structs: [&[u16]; 3] = [&[13, 0], &[14, 4, 1, 0, 0, 1, 7, 2, 15, 3], &[16, 2, 11, 4, 11, 5]];
        let expected = by_hand(endian, &["on", "_pad0[3]", "x", "*far", "*first", "*last"], &types, &structs);

        let mut target = Target::host();
        (target.endian, target.pointer_size) = (endian, pointer_size);
        let dna = builder()
            .target(target)
            .header_text("a.rs", "#[repr(C)] struct A { on: bool, x: f32, far: *mut Far }");
        assert_eq!(dna.load().unwrap().schema().to_bytes(), expected);

        let sdna = Sdna::from_data(&expected).unwrap();
        assert_eq!((sdna.endian(), sdna.pointer_len()), (endian, p.into()));
        assert_eq!(
            sdna.require_struct("A").unwrap().members().map(|m| m.offset()).collect::<Vec<_>>(),
            [0, 1, 4, 8]
        );
        assert_eq!(sdna.to_bytes(), expected);
    }
}

#[test]
fn contradictory_tables_are_refused_with_the_cause() {
    let types = [("float", 4), ("A", 4), ("B", 4)];
    let cases: [(&[&[u16]], &str); 5] = [
        (&[&[1, 1, 9, 0]], "type index 9"),
        (&[&[1, 1, 0, 9]], "name index 9"),
        (&[&[1, 2, 0, 0, 0, 0]], "add up to 8"),
        (&[&[1, 1, 2, 0], &[2, 1, 1, 0]], "contains itself"),
        (&[&[1, 1, 0, 0], &[1, 1, 0, 0]], "defined twice"),
    ];
    for (structs, cause) in cases {
        let error = Sdna::from_data(&by_hand(Endian::Little, &["x"], &types, structs)).unwrap_err();
        assert!(error.to_string().contains(cause) && error.offset().is_some(), "{error}");
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }
}

#[test]
fn the_split_gravity_of_2_4x_is_one_member() {
    let data = by_hand(
        Endian::Big,
        &["gravity", "[3]", "dt"],
        &[("float", 4), ("Cloth", 20)],
        &[&[1, 3, 0, 0, 0, 1, 0, 2]],
    );
    let sdna = Sdna::from_data(&data).unwrap();
    assert_eq!(crate::members(&sdna, "Cloth"), "float gravity[3]; float dt");
    assert_eq!(sdna.require_struct("Cloth").unwrap().require_member("dt").unwrap().offset(), 12);
    assert_eq!(sdna.to_bytes(), data);
    assert_eq!(sizes_from_headers(&Catalog::from(dna_runtime::Schema::from(sdna)), "Cloth"), [16, 16]);
}

/// The size of a struct that is written as a header in each language, and read again.
fn sizes_from_headers(catalog: &Catalog, name: &str) -> [usize; 2] {
    [(Language::Rust, "b.rs"), (Language::C, "b.h")].map(|(language, file)| {
        let again = builder().header_text(file, catalog.headers(language, &[]).unwrap()).load().unwrap();
        again.schema().find_stored(name).unwrap().size()
    })
}

#[test]
fn an_empty_cpp_struct_keeps_its_byte_in_a_header() {
    let dna = builder().header_text("a.hh", "struct Tag {}; struct A { Tag tag; char c; };").load().unwrap();
    assert_eq!(sizes_from_headers(&dna.catalog(), "A"), [2, 2]);
}

#[test]
fn every_truncation_is_an_error() {
    let data = dna_headers::dna::DNA_STR;
    assert!((0..data.len()).all(|len| Sdna::from_data(&data[..len]).is_err()));
}

#[test]
fn json_and_rust_headers_give_the_same_schema_again() {
    let dna = builder().header("headers/features.rs").header("headers/features.h").load().unwrap();
    let catalog = Catalog::from_json(&dna.catalog().to_json()).unwrap();
    assert!(catalog.schema() == dna.schema());
    assert_eq!(catalog.to_json(), dna.catalog().to_json());
    for (name, language) in [("a.rs", Language::Rust), ("a.h", Language::C)] {
        let again = builder().header_text(name, catalog.headers(language, &[]).unwrap()).load().unwrap();
        for entry in dna.schema().structs() {
            assert_eq!(
                crate::members(again.schema(), entry.name()),
                crate::members(dna.schema(), entry.name())
            );
            let default = again.schema().require_struct(entry.name()).unwrap().default_bytes();
            assert!(language == Language::C || default == entry.default_bytes(), "{entry:?}");
        }
    }
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(3000))]

    #[test]
    fn damaged_tables_are_refused_or_encode_back(edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut data = dna_headers::dna::DNA_STR.to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut data) = byte;
        }
        if let Ok(sdna) = Sdna::from_data(&data) {
            prop_assert_eq!(sdna.to_bytes(), data);
        }
    }
}
