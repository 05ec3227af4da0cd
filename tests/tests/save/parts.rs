//! Bit-fields, unions and aligned structs, through saves and changes of schema.

use dna_runtime::document::SaveOptions;
use dna_runtime::reconstruct::ChangeKind;
use dna_runtime::{Document, Endian, ErrorKind, File, PointerSize, Ptr, Result};
use makesdna::Diff;

makesdna_tests::generated!(parts_old);
makesdna_tests::generated!(parts_new);
makesdna_tests::generated!(real);
use {parts_new as new, parts_old as old};

fn old_unit() -> old::Unit {
    let mut unit = old::Unit { kind: 9, count: 200, ..Default::default() };
    unit.set_visible(true);
    unit.set_layer(21);
    unit.set_facing(old::Facing::WEST);
    unit.set_bias(-70_000);
    unit.set_code(i16::from_ne_bytes([1, 2]));
    unit.number.set_real(2.5);
    unit
}

fn saved<T: dna_runtime::DnaStruct>(value: T, options: SaveOptions) -> Result<Vec<u8>> {
    let mut doc = Document::new(old::schema());
    let root = doc.alloc(value);
    doc.set_root(root);
    doc.to_bytes_with(options)
}

fn assert_old_unit(bytes: &[u8], layer: u32) -> Result<()> {
    let doc = Document::from_bytes(bytes, old::schema())?;
    let unit: &old::Unit = doc.get(doc.root()?)?;
    assert_eq!((unit.kind, unit.visible(), unit.layer(), unit.facing()), (9, true, layer, old::Facing::WEST));
    assert_eq!(
        (unit.bias(), unit.count, unit.low(), unit.high(), unit.number.real()),
        (-70_000, 200, 1, 2, 2.5)
    );
    Ok(())
}

#[test]
fn a_setter_changes_only_its_own_bits() {
    let mut unit = old::Unit::default();
    assert_eq!((unit.layer(), unit.visible()), (3, false));
    unit.set_layer(32 + 5);
    unit.set_bias(-1);
    assert_eq!(
        (unit.layer(), unit.visible(), unit.facing(), unit.bias(), unit.count),
        (5, false, old::Facing::NORTH, -1, 0)
    );
    assert!(
        format!("{unit:?}").starts_with("Unit { kind: 0, visible: false, layer: 5, facing: NORTH, bias: -1")
    );
}

#[test]
fn bit_fields_are_matched_by_name_and_an_old_build_keeps_what_it_cannot_hold() -> Result<()> {
    let mut doc = Document::from_bytes(&saved(old_unit(), SaveOptions::new())?, new::schema())?;
    let unit: &mut new::Unit = doc.get_mut(doc.root()?)?;
    assert_eq!(
        (unit.fresh(), unit.layer(), unit.count(), unit.bias, unit.visible()),
        (99, 21, 200, -70_000, true)
    );
    assert_eq!((unit.facing(), unit.high(), unit.number.real()), (new::Facing::WEST, 2, 2.5));
    unit.set_layer(300);
    unit.set_fresh(17);
    let newer = doc.to_bytes()?;
    assert_old_unit(&newer, 31)?;

    let mut doc = Document::from_bytes(&newer, old::schema())?;
    doc.get_mut::<old::Unit>(doc.root()?)?.set_facing(old::Facing::EAST);
    let doc = Document::from_bytes(&doc.to_bytes()?, new::schema())?;
    let unit: &new::Unit = doc.get(doc.root()?)?;
    assert_eq!(
        (unit.layer(), unit.fresh(), unit.facing(), unit.number.real()),
        (300, 17, new::Facing::EAST, 2.5)
    );
    Ok(())
}

#[test]
fn bit_fields_move_to_another_byte_order_and_unions_refuse_to() -> Result<()> {
    let (mut flags, big) = (old::Flags::default(), SaveOptions::new().endian(Endian::Big));
    flags.set_a(5);
    flags.set_b(0x401);
    flags.set_c(-2);
    let bytes = saved(flags, big)?;
    // As a big-endian gcc has them: from the most significant bit on.
    assert_eq!(
        File::from_bytes(&bytes)?.get("Flags[0]")?.bytes(),
        [0xb0, 0x07, 0xff, 0xff, 0xff, 0xff, 0xf8, 0]
    );
    let doc = Document::from_bytes(&bytes, old::schema())?;
    assert_eq!(doc.get::<old::Flags>(doc.root()?)?, &flags);

    let error = saved(old_unit(), big).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("byte order"), "{error}");
    let other = if PointerSize::NATIVE == PointerSize::Four { PointerSize::Eight } else { PointerSize::Four };
    assert_old_unit(&saved(old_unit(), SaveOptions::new().pointer_size(other))?, 21)?;
    let error = saved(old::Link::default(), SaveOptions::new().pointer_size(other)).unwrap_err();
    assert!(error.to_string().contains("another pointer size"), "{error}");
    Ok(())
}

#[test]
fn a_union_with_other_arms_is_a_reported_loss() -> Result<()> {
    let mut changed = old::Changed::default();
    changed.set_ratio(0.5);
    let doc = Document::from_bytes(&saved(changed, SaveOptions::new())?, new::schema())?;
    assert_eq!(doc.get::<new::Changed>(doc.root()?)?.ratio(), 0);
    assert!(doc.report()?.changes().any(|change| change.kind == ChangeKind::Incompatible));
    assert!(doc.to_bytes().unwrap_err().to_string().contains("discard"));

    let diff = Diff::of_structs(&old::schema(), &new::schema(), &["Unit", "Changed"]).unwrap();
    assert_eq!(diff.losses().map(|change| &*change.path).collect::<Vec<_>>(), ["Changed._union_amount"]);
    let back = Diff::of_structs(&new::schema(), &old::schema(), &["Unit"]).unwrap();
    assert_eq!(
        back.losses().map(|change| &*change.path).collect::<Vec<_>>(),
        ["Unit.fresh", "Unit.layer", "Unit.bias"]
    );
    Ok(())
}

#[test]
fn paths_reach_bit_fields_and_arms() -> Result<()> {
    let mut file = File::from_bytes(&saved(old_unit(), SaveOptions::new())?)?;
    assert_eq!(
        (file.get("Unit[0].bias")?.as_int()?, file.get("Unit[0].number.real")?.as_f64()?),
        (-70_000, 2.5)
    );
    assert_eq!(file.get("Unit[0].facing")?.enum_item(), Some("WEST"));
    let error = file.set("Unit[0].layer", 32).unwrap_err();
    assert!(error.to_string().contains("32 does not fit in `layer` (uint32_t : 5)"), "{error}");
    file.set("Unit[0].layer", 30)?;
    assert_old_unit(&file.to_bytes()?, 30)
}

#[test]
fn a_block_that_only_an_arm_points_to_is_kept() -> Result<()> {
    let (mut doc, mut link) = (Document::new(old::schema()), old::Link::default());
    let text = doc.alloc_text("kept");
    link.set_flags(dna_runtime::bytemuck::cast(text));
    let root = doc.alloc(link);
    doc.set_root(root);
    let mut doc = Document::from_bytes(&doc.to_bytes()?, old::schema())?;
    doc.purge_unknown()?;
    assert_eq!(doc.get(text)?, "kept");
    Ok(())
}

#[test]
fn an_aligned_struct_is_aligned_in_a_document() -> Result<()> {
    let mut doc = Document::new(old::schema());
    let array: Ptr<[old::Wide]> = doc.alloc_array(&[]);
    for lane in 0..40_u8 {
        doc.array_mut(array)?.push(old::Wide { lanes: [lane.into(); 4], ..Default::default() });
    }
    let doc = Document::from_bytes(&doc.to_bytes()?, old::schema())?;
    assert_eq!(
        (doc.get(array)?[39].lanes, size_of::<old::Wide>(), size_of::<old::Squeezed>()),
        ([39.0; 4], 64, 73)
    );

    let aligned = real::Aligned { lanes: [1.0; 3], ..Default::default() };
    let mut doc = Document::new(real::schema());
    let array = doc.alloc_array(&[aligned]);
    (0..40).try_for_each(|_| doc.array_mut(array).map(|mut array| array.push(aligned)))?;
    let doc = Document::from_bytes(&doc.to_bytes()?, real::schema())?;
    assert_eq!((align_of::<real::Aligned>(), doc.get(array)?), (32, &[aligned; 41][..]));
    Ok(())
}

/// The file again, with one more section after its notes.
fn with_section(bytes: &[u8], flags: u32) -> Vec<u8> {
    let number = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let (notes_end, section) =
        (64 + number(48) + number(52), [*b"SOON", flags.to_le_bytes(), [4, 0, 0, 0], *b"data"]);
    let mut file = [&bytes[..notes_end], section.as_flattened(), &bytes[notes_end..]].concat();
    let (len, index) = (file.len(), 32 * number(40));
    file[8] = 2;
    file[16..20].copy_from_slice(&(len as u32).to_le_bytes());
    file[52..56].copy_from_slice(&(number(52) as u32 + 16).to_le_bytes());
    let header = crc32fast::hash(&file[..60]);
    file[60..64].copy_from_slice(&header.to_le_bytes());
    let tables = crc32fast::hash(
        &[&file[64..(notes_end + 16).next_multiple_of(8)], &file[len - 4 - index..len - 4]].concat(),
    );
    file[len - 4..].copy_from_slice(&tables.to_le_bytes());
    file
}

#[test]
fn a_later_section_is_kept_unless_it_must_be_known() -> Result<()> {
    let bytes = saved(old_unit(), SaveOptions::new())?;
    let again = Document::from_bytes(&with_section(&bytes, 0), new::schema())?.to_bytes()?;
    assert!(again.windows(16).any(|window| window == b"SOON\0\0\0\0\x04\0\0\0data"));
    let error = File::from_bytes(&with_section(&bytes, 1)).map(drop).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("`SOON`"), "{error}");
    Ok(())
}

#[test]
fn only_a_schema_with_bit_fields_or_unions_needs_version_2() -> Result<()> {
    let version = |header: &str| {
        let dna = makesdna::Builder::new().header_text("a.h", header).load().unwrap();
        Document::new(dna.schema().clone()).to_bytes().map(|bytes| bytes[8])
    };
    assert_eq!(version("struct A { _Alignas(32) long a; int tail[]; };")?, 1);
    assert_eq!((version("struct A { int a : 1; };")?, version("union A { int a; };")?), (2, 2));
    Ok(())
}

#[test]
fn the_fixtures_of_version_2_open() -> Result<()> {
    assert_old_unit(&std::fs::read("fixtures/format2.sdna")?, 21)?;
    let catalog =
        makesdna::Catalog::from_json(&std::fs::read_to_string("fixtures/format2.dna.json")?).unwrap();
    assert_eq!(Diff::of_structs(catalog.schema(), &old::schema(), &["Unit"]).unwrap().changes(), []);
    Ok(())
}
