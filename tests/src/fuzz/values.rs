//! Opens a file, and reads all of it without generated code.

use dna_runtime::file::OpenOptions;
use dna_runtime::json::Printer;
use dna_runtime::sdna::Primitive;
use dna_runtime::{File, Result, ValueRef};

/// With a low limit, so that a bomb is refused before the fuzzer takes it for a leak.
pub fn open(bytes: &[u8]) -> Result<File> {
    OpenOptions::new().max_decompressed(1 << 20).from_vec(bytes.into())
}

/// Every block, and some paths into each type.
pub fn read_file(file: &File) {
    assert!(file.walk(Some(1)).len() <= file.walk(None).len());
    for block in file.blocks().take(64) {
        _ = (block.code(), block.type_name(), &file.decompressed()[block.range()]);
        _ = block.value().map(|value| read(value, &mut 100));
        // What can be printed is JSON, unless it is nested deeper than the reader here goes.
        let mut json = Vec::new();
        if block.range().len() < 4096 && Printer::new(&mut json).block(block).is_ok() {
            let read = serde_json::from_slice::<serde_json::Value>(&json).map_err(|error| error.to_string());
            assert!(read.as_ref().err().is_none_or(|error| error.contains("recursion")), "{read:?}");
        }
    }
    for ty in file.schema().structs().take(16) {
        for rest in ["[*]", "[\"Cube\"].id.name"] {
            _ = file.select(&format!("{}{rest}", ty.name())).and_then(|selection| selection.into_vec());
        }
    }
}

/// Asks `value` everything, whatever its kind, and then what it holds. Pointers may loop, so `budget` ends it.
pub fn read(value: ValueRef<'_>, budget: &mut usize) {
    let Some(left) = budget.checked_sub(1) else { return };
    *budget = left;
    _ = (value.kind(), value.bytes(), value.address(), value.name(), value.enum_item());
    _ = (value.as_f64(), value.as_int(), value.as_text(), value.index(1));
    _ = value.read_as(Primitive::F64).and_then(|numbers| numbers.index(0)?.as_f64());
    value.members().for_each(|(_, member)| read(member, budget));
    value.elements().into_iter().flatten().take(3).flatten().for_each(|element| read(element, budget));
    if value.address().is_some() {
        _ = value.follow().map(|target| read(target, &mut (*budget / 16)));
    }
}
