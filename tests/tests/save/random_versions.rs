//! Random schemas take turns with one file, and a model says what it must hold.
//!
//! A generated struct cannot be made at run time, so each build edits its records as bytes.

use std::collections::BTreeMap;

use dna_runtime::document::SaveOptions;
use dna_runtime::internal::Number;
use dna_runtime::sdna::{Primitive, Struct};
use dna_runtime::{Document, Endian, File, PointerSize, Schema};
use makesdna_tests::random_schema::{Version, version};
use proptest::prelude::*;
use proptest::sample::Index;

/// One number of a record: its path, its default, its type and its offset.
type Slot = (String, f64, Primitive, usize);

fn slots(ty: Struct<'_>, prefix: &str, base: usize, out: &mut Vec<Slot>) {
    for member in ty.data_members() {
        for index in 0..member.count() {
            let mut rest = index;
            let coordinates =
                member.dimensions().iter().rev().map(|len| (rest % len, rest /= len).0).collect::<Vec<_>>();
            let subscripts: String = coordinates.iter().rev().map(|at| format!("[{at}]")).collect();
            let (path, offset) = (
                format!("{prefix}.{}{subscripts}", member.stored_name()),
                base + member.offset() + index * member.element_size(),
            );
            match (member.primitive(), member.embedded()) {
                (Some(primitive), _) => out.push((
                    path,
                    member.stored_name()[1..].parse::<f64>().unwrap() + 1.0,
                    primitive,
                    offset,
                )),
                (_, Some(inner)) => slots(inner, &path, offset, out),
                _ => {}
            }
        }
    }
}

/// Versions that a common type exists for: a member keeps its kind and rank, but not its width or its lengths.
fn related(mut version: Version) -> (Schema, SaveOptions) {
    for member in version.structs.iter_mut().flatten() {
        // No type holds both a float and the `i64` that `u32` and `i32` meet in.
        let family = if member.id % 2 == 0 { [0, 1, 2, 3, 4, 5] } else { [0, 1, 2, 3, 6, 7] };
        member.ty = if member.id < 11 { family[member.ty % 6] } else { member.id };
        member.dimensions.resize(member.id % 3, 2);
    }
    let options = SaveOptions::new().pointer_size(version.pointer_size).endian(version.endian);
    (Version { pointer_size: PointerSize::NATIVE, endian: Endian::NATIVE, ..version }.schema(), options)
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(150))]

    #[test]
    fn no_order_of_builds_loses_a_value(
        versions in prop::collection::vec(version(), 3),
        turns in prop::collection::vec((0..3_usize, prop::collection::vec((0..3_usize, any::<Index>(), any::<f64>()), 0..30)), 1..7),
    ) {
        let builds: Vec<_> = versions.into_iter().map(related).collect();
        let (mut bytes, mut model) = (None::<Vec<u8>>, BTreeMap::new());
        for (build, edits) in turns {
            let (schema, options) = &builds[build];
            let (ty, mut numbers) = (schema.require_struct("Outer").unwrap(), Vec::new());
            slots(ty, "", 0, &mut numbers);
            let mut doc = bytes.map_or_else(|| Document::new(schema.clone()), |bytes| Document::from_bytes(&bytes, schema.clone()).unwrap());
            let records = dna_runtime::internal::records_mut(&mut doc, ty.id(), 3).unwrap();
            let loaded = records.to_vec();
            for (record, slot, value) in edits.into_iter().filter(|_| !numbers.is_empty()) {
                let (_, _, primitive, offset) = slot.get(&numbers);
                primitive.write(Number::Float(value % 1e12 + 0.1), &mut records[record * ty.size() + offset..], Endian::NATIVE);
            }
            for (record, (path, default, primitive, offset)) in (0..3).flat_map(|record| numbers.iter().map(move |slot| (record, slot))) {
                let [before, after] = [&loaded[..], records].map(|bytes| primitive.read(&bytes[record * ty.size() + offset..], Endian::NATIVE));
                let expected = model.entry(format!("Outer[{record}]{path}")).or_insert(*default);
                if after != before {
                    *expected = after.to_f64();
                }
            }
            let file = File::from_vec(doc.to_bytes_with(*options).unwrap()).unwrap();
            for (path, expected) in &model {
                prop_assert_eq!(file.get(path).unwrap().as_f64().unwrap(), *expected, "{}", path);
            }
            bytes = Some(file.to_bytes().unwrap());
        }
    }
}
