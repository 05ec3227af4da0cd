//! Random schemas take turns with one file, and a model says what it must hold.

use dna_runtime::bytemuck::{bytes_of_mut, cast_slice};
use std::collections::BTreeMap;

use dna_runtime::document::SaveOptions;
use dna_runtime::internal::Number;
use dna_runtime::sdna::{Primitive, Struct};
use dna_runtime::{DnaStruct, Document, Endian, File, PointerSize, Schema};
use proptest::prelude::*;
use proptest::sample::{Index, select};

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

/// Edits the root's three records, as a program with one of the generated schemas has them, and gives their bytes.
fn records<T: DnaStruct>(doc: &mut Document, edit: &dyn Fn(usize, &mut [u8])) -> Vec<u8> {
    if doc.root::<[T]>().is_err() {
        let root = doc.alloc_array(&[T::default(); 3]);
        doc.set_root(root);
    }
    let root = doc.root::<[T]>().unwrap();
    doc.array_mut(root)
        .unwrap()
        .iter_mut()
        .enumerate()
        .for_each(|(index, record)| edit(index, bytes_of_mut(record)));
    cast_slice(doc.get(root).unwrap()).to_vec()
}

type Build = (fn() -> Schema, fn(&mut Document, &dyn Fn(usize, &mut [u8])) -> Vec<u8>);

macro_rules! builds {
    ($($name:ident)+) => {
        $(makesdna_tests::generated!($name);)+
        const BUILDS: &[Build] = &[$(($name::schema, records::<$name::Outer>)),+];
    };
}

builds!(random0 random1 random2 random3 random4 random5 random6 random7 random8 random9 random10 random11);

fn build() -> impl Strategy<Value = (Build, SaveOptions)> {
    let (sizes, orders) =
        (select(&[PointerSize::Four, PointerSize::Eight]), select(&[Endian::Little, Endian::Big]));
    (select(BUILDS), sizes, orders)
        .prop_map(|(build, size, order)| (build, SaveOptions::new().pointer_size(size).endian(order)))
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(150))]

    #[test]
    fn no_order_of_builds_loses_a_value(
        builds in prop::collection::vec(build(), 3),
        turns in prop::collection::vec((0..3_usize, prop::collection::vec((0..3_usize, any::<Index>(), any::<f64>()), 0..30)), 1..7),
    ) {
        let (mut bytes, mut model) = (None::<Vec<u8>>, BTreeMap::new());
        for (build, edits) in turns {
            let ((schema, records), options) = &builds[build];
            let schema = schema();
            let (ty, mut numbers) = (schema.require_struct("Outer").unwrap(), Vec::new());
            slots(ty, "", 0, &mut numbers);
            let mut doc = bytes.map_or_else(|| Document::new(schema.clone()), |bytes| Document::from_bytes(&bytes, schema.clone()).unwrap());
            let loaded = records(&mut doc, &|_, _| {});
            let records = &records(&mut doc, &|index, bytes| {
                for (_, slot, value) in edits.iter().filter(|edit| edit.0 == index) {
                    let (_, _, primitive, offset) = slot.get(&numbers);
                    primitive.write(Number::Float(value % 1e12 + 0.1), &mut bytes[*offset..], Endian::NATIVE);
                }
            });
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
