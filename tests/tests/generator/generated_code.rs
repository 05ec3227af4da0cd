//! The Rust that `headers/features.*` generates.

use dna_runtime::{Bool, DnaStruct, Ptr, Sdna};

makesdna_tests::generated!(features);
use features::{Everything, FromC, Mode, Shape, Tight};

#[test]
fn defaults_come_from_both_languages() {
    let value = Everything::default();
    assert_eq!((value.flag, value.big, value.ratio, value.mode), (Bool::FALSE, u64::MAX, -0.25, Mode::Auto));
    assert_eq!((value.name.to_str().unwrap(), value.up), ("héllo", [0.0, 0.0, 1.0]));
    assert_eq!(value.from_c, FromC { weight: 3.0, ..FromC::default() });
    let from_c = FromC::default();
    assert_eq!((from_c.weight, from_c.shape, from_c.mask), (1.5, Shape(5), u32::MAX));
    assert_eq!((from_c.matrix, from_c.tight.value()), ([[1.0, 0.0], [0.0, 1.0]], 7));
    assert_eq!(from_c.label, "abc");
}

#[test]
fn the_schema_has_the_same_defaults_as_the_code() {
    let schema = features::schema();
    let entry = schema.struct_at(Everything::STRUCT_INDEX).unwrap();
    assert_eq!((entry.name(), Everything::NAME), ("Everything", "Everything"));
    assert_eq!(&*entry.default_bytes(), dna_runtime::bytemuck::bytes_of(&Everything::default()));
}

#[test]
fn the_dna_str_has_stored_names_and_native_types() {
    let sdna = Sdna::from_data(features::DNA_STR).unwrap();
    assert_eq!(sdna.pointer_len(), size_of::<usize>());
    let members = crate::members(&sdna, "Everything");
    for expected in [
        "uchar flag; char _pad0[7]; uint64_t big; double old_ratio; char name[16]; char labels[2][8]; float up[3]; ",
        "int8_t cube[2][4][2]; short mode",
        "Everything *next; FromC *slots[4]; float **rows; char *notes; float (*callback)(); Cache *cache; ulong _pad_scratch",
    ] {
        assert!(members.contains(expected), "{members}");
    }
}

#[test]
fn packed_members_are_read_and_set_by_value() {
    let mut tight = Tight::default();
    tight.set_value(9);
    assert_eq!((size_of::<Tight>(), align_of::<Tight>(), tight.value()), (14, 2, 9));
    assert_eq!(format!("{tight:?}"), "Tight { tag: 0, value: 9, code: [0, 0, 0] }");
    assert!(std::collections::HashSet::from([tight]).contains(&tight));
}

#[test]
fn enums_are_open_and_constants_are_kept() {
    assert_eq!(format!("{:?} {:?}", Mode::Off, Mode(9)), "Off Mode(9)");
    assert_eq!((features::SLOTS, features::ALL_BITS, features::C_LENGTH), (4, 0xffff, 3));
    let _: Ptr<[Ptr<[f32]>]> = Everything::default().rows;
}

#[test]
fn the_vmd_records_have_the_sizes_of_the_format() {
    assert_eq!(
        (size_of::<dna_headers::dna::VmdHeader>(), size_of::<dna_headers::dna::VmdBoneFrame>()),
        (54, 111)
    );
}
