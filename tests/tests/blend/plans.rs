//! Plans, against a converter that goes member by member and value by value.

use dna_runtime::reconstruct::{ChangeKind, Plan, Rules};
use dna_runtime::sdna::{Member, Struct};
use dna_runtime::{Endian, Schema};
use makesdna::Builder;
use makesdna_tests::random_schema::version;
use proptest::prelude::*;

fn load(bytes: &[u8], endian: Endian) -> u64 {
    let shift = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
    if endian == Endian::Big { bytes.iter().fold(0, shift) } else { bytes.iter().rev().fold(0, shift) }
}

fn store(out: &mut [u8], endian: Endian, value: u64) {
    out.copy_from_slice(&value.to_le_bytes()[..out.len()]);
    if endian == Endian::Big {
        out.reverse();
    }
}

fn number(bits: u64, mut from: &str, to: &str, rules: Rules) -> u64 {
    let (blend, is_float) = (rules == Rules::FromBlend, |name: &str| name.starts_with('f'));
    if from == to || (blend && !is_float(from) && !is_float(to) && from[1..] == to[1..]) {
        return bits;
    }
    if blend && to.starts_with('u') {
        from =
            [("i16", "u16"), ("i32", "u32")].iter().find(|pair| pair.0 == from).map_or(from, |pair| pair.1);
    }
    let int: i128 = match from {
        "i8" => (bits as i8).into(),
        "i16" => (bits as i16).into(),
        "i32" => (bits as i32).into(),
        "i64" => (bits as i64).into(),
        _ => bits.into(),
    };
    let float = match from {
        "f32" => Some(f32::from_bits(bits as u32).into()),
        "f64" => Some(f64::from_bits(bits)),
        "u8" if blend && is_float(to) => Some(int as f64 / 255.0),
        _ => None,
    };
    let width: u32 = to[1..].parse().unwrap();
    let range = if to.starts_with('u') { 0..1 << width } else { -(1 << (width - 1))..1 << (width - 1) };
    match to {
        "f32" => float
            .map_or(
                int as f32,
                |x| if x.is_finite() { x.clamp(f32::MIN.into(), f32::MAX.into()) } else { x } as f32,
            )
            .to_bits()
            .into(),
        "f64" => float.unwrap_or(int as f64).to_bits(),
        _ => float.map_or(int, |x| x as i128).clamp(range.start, range.end - 1) as u64,
    }
}

/// The position in `from` of the element at `index` of `to`, ignoring the last `skip` dimensions.
fn source_index(from: Member<'_>, to: Member<'_>, mut index: usize, skip: usize) -> Option<usize> {
    if from.dimensions().len() != to.dimensions().len() {
        return (index < from.count()).then_some(index);
    }
    let (mut position, mut stride) = (0, 1);
    for (had, has) in from.dimensions().iter().zip(to.dimensions()).rev().skip(skip) {
        position += stride * Some(index % has).filter(|coordinate| coordinate < had)?;
        (index, stride) = (index / has, stride * had);
    }
    Some(position)
}

fn text(from: &[u8], out: &mut [u8]) {
    let mut kept = from[..from.len().min(out.len())].to_vec();
    if from.len() > out.len() && !kept.contains(&0) {
        let end = kept.len() - 1;
        kept.truncate(
            (0..4)
                .filter_map(|back| end.checked_sub(back))
                .find(|&at| !(0x80..0xc0).contains(&from[at]))
                .unwrap_or(end),
        );
    }
    kept.resize(out.len(), 0);
    out.copy_from_slice(&kept);
}

/// `out` starts as the default.
fn naive(from: Struct<'_>, to: Struct<'_>, source: &[u8], out: &mut [u8], rules: Rules) {
    let (from_endian, to_endian) = (from.sdna().endian(), to.sdna().endian());
    for new in to.data_members() {
        let Some(old) = from.members().find(|old| old.stored_name() == new.stored_name()) else { continue };
        let is_text = old.is_text() && new.is_text() && old.dimensions().len() == new.dimensions().len();
        let unit = |member: Member<'_>| {
            if is_text { *member.dimensions().last().unwrap() } else { member.element_size() }
        };
        for (index, out) in out[new.range()].chunks_mut(unit(new)).enumerate() {
            let Some(position) = source_index(old, new, index, is_text.into()) else { continue };
            let bytes = &source[old.range()][position * unit(old)..][..unit(old)];
            if is_text {
                text(bytes, out);
            } else if let Some((a, b)) = old.primitive().zip(new.primitive()) {
                store(out, to_endian, number(load(bytes, from_endian), a.rust_name(), b.rust_name(), rules));
            } else if let Some((a, b)) = old.embedded().zip(new.embedded()) {
                naive(a, b, bytes, out, rules);
            } else if old.is_pointer() && new.is_pointer() {
                let address = load(bytes, from_endian);
                store(out, to_endian, if out.len() == 4 && address > u32::MAX.into() { 0 } else { address });
            }
        }
    }
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(400))]

    #[test]
    fn a_plan_agrees_with_the_naive_converter(
        old in version(),
        new in version(),
        rules in prop::sample::select(&[Rules::Native, Rules::FromBlend]),
        noise in prop::collection::vec(prop_oneof![Just(0), any::<u8>()], 251),
        count in 0..40_usize,
    ) {
        let (old, new) = (old.schema(), new.schema());
        let (from, to) = (old.require_struct("Outer").unwrap(), new.require_struct("Outer").unwrap());
        let source: Vec<_> = noise.into_iter().cycle().take(count * from.size()).collect();
        let (mut expected, mut found) = (to.default_bytes().repeat(count), vec![0xee; count * to.size()]);
        source.chunks(from.size()).zip(expected.chunks_mut(to.size())).for_each(|(source, out)| naive(from, to, source, out, rules));
        Plan::new(from, to, rules).convert_into(&source, &mut found).unwrap();
        prop_assert_eq!(found, expected);
    }
}

fn schema(members: &str) -> Schema {
    Builder::new()
        .header_text("a.rs", format!("#[repr(C, packed)] struct A {{ {members} }}"))
        .load()
        .unwrap()
        .schema()
        .clone()
}

fn plan(from: &str, to: &str) -> Plan {
    Plan::new(
        schema(from).require_struct("A").unwrap(),
        schema(to).require_struct("A").unwrap(),
        Rules::Native,
    )
}

#[test]
fn each_loss_is_reported() {
    let plan = plan(
        "n: u8, t: Text<5>, m: [[u8; 2]; 2], p: u8, old: u8",
        "n: i8, t: Text<3>, m: [[u8; 3]; 2], p: Ptr<A>",
    );
    let (bytes, report) = plan.convert(b"\xc8a\xc3\xa9b\0\x01\x02\x03\x04\x09\x09").unwrap();
    assert_eq!(bytes[..10], *b"\x7fa\0\0\x01\x02\0\x03\x04\0");
    use ChangeKind::{Cut, Defaulted, Dropped, Incompatible, Narrowed};
    let changes: Vec<_> = report.changes().map(|change| (change.member, change.kind)).collect();
    assert_eq!(
        changes,
        [("A.m", Defaulted), ("A.n", Narrowed), ("A.old", Dropped), ("A.p", Incompatible), ("A.t", Cut)]
    );
}

#[test]
fn an_equal_layout_is_borrowed_despite_a_rename() {
    let plan = plan("a: u8, b: [u8; 3]", "#[dna(stored_as = \"a\")] renamed: u8, b: [u8; 3]");
    assert!(matches!(plan.convert(&[1, 2, 3, 4]).unwrap().0, std::borrow::Cow::Borrowed(_)));
    assert!(plan.convert(&[1, 2, 3]).is_err());
}

#[test]
fn a_renumbered_enum_item_is_reported() {
    let version = |items: &str| schema(&format!("e: E }} #[repr(u8)] enum E {{ {items}"));
    let (old, new) = (version("Sword = 0, Bow = 1"), version("Axe = 0, Sword = 1, Bow = 2"));
    let plan = Plan::new(old.require_struct("A").unwrap(), new.require_struct("A").unwrap(), Rules::Native);
    assert_eq!(plan.convert(&[1]).unwrap().1.to_string(), "A.e: renumbered (1)\n");
}
