//! Every value of `blend/expected.json`, through paths and through partial structs.

use std::path::Path;

use dna_runtime::sdna::Primitive;
use dna_runtime::{Document, Endian, File, ValueRef};
use serde_json::{Value, json};

use super::{Check, dna, ensure, headers, vertices};

/// Returns how many files were checked.
pub fn check(folder: &Path) -> Result<usize, String> {
    let read = || -> Check<serde_json::Map<_, _>> {
        Ok(serde_json::from_slice(&std::fs::read(folder.join("expected.json"))?)?)
    };
    let expected = read().map_err(|cause| format!("{}: {cause}", folder.join("expected.json").display()))?;
    let failures = expected.iter().filter_map(|(name, values)| {
        check_file(&folder.join(name), values).err().map(|cause| format!("{name}: {cause}"))
    });
    let failures: Vec<_> = failures.collect();
    if failures.is_empty() { Ok(expected.len()) } else { Err(failures.join("\n")) }
}

fn check_file(path: &Path, expected: &Value) -> Check {
    let (file, mut doc) = (File::open(path)?, Document::open(path, dna::schema())?);
    let found = by_paths(&file, expected)?;
    compare("by path", &found, expected)?;
    let mut typed = found;
    (typed["objects"], typed["meshes"]) = by_structs(&doc, expected)?;
    compare("typed", &typed, expected)?;

    let tables = file.blocks().find(|block| block.code() == "DNA1").ok_or("no DNA1 block")?;
    ensure(file.schema().to_bytes() == file.decompressed()[tables.range()], || {
        "the DNAStr encodes to other bytes".into()
    })?;
    file.walk(None).into_iter().try_for_each(|block| block.value().map(drop))?;
    headers::round_trip(file.schema())?;

    // Borrowing every object for editing makes saving convert each one back.
    for object in doc.all::<dna::Object>()? {
        doc.get_mut(object)?;
    }
    let saved = File::from_vec(doc.to_bytes()?)?;
    ensure(saved.decompressed() == file.decompressed() && saved.compression() == file.compression(), || {
        "saving changed the file".into()
    })
}

fn mesh_json(name: &str, squares: &[f64], expected: &Value) -> Value {
    json!({"name": name, "vertices": squares.len() / 3, "sum_of_squares": squares.iter().sum::<f64>(), "stored_in": expected["stored_in"]})
}

fn numbers(array: ValueRef<'_>) -> dna_runtime::Result<Vec<f64>> {
    array.elements()?.map(|number| number?.as_f64()).collect()
}

fn by_paths(file: &File, expected: &Value) -> Check<Value> {
    let (mut objects, mut meshes) = (Vec::new(), Vec::new());
    for object in file.select("Object[*]")?.into_vec()? {
        objects.push(json!({"name": object.get("id.name")?.as_text()?, "loc": numbers(object.get("loc")?)?}));
    }
    for (index, mesh) in file.select("Mesh[*]")?.into_vec()?.into_iter().enumerate() {
        let expected = &expected["meshes"][index];
        let path = match expected["stored_in"].as_str() {
            Some("vdata") => "vdata.layers[\"position\"].data",
            Some("attribute_storage") => "attribute_storage.dna_attributes[\"position\"].data.data",
            _ => "mvert[*].co",
        };
        let mut squares = Vec::new();
        for array in mesh.select(path)?.into_vec()? {
            squares.extend(numbers(array.read_as(Primitive::F32)?)?.into_iter().map(|x| x * x));
        }
        squares.truncate(3 * mesh.get("totvert")?.as_int()? as usize);
        meshes.push(mesh_json(&mesh.get("id.name")?.as_text()?, &squares, expected));
    }
    let sdna = file.schema();
    Ok(json!({
        "version": file.version(), "pointer_size": sdna.pointer_len(), "big_endian": sdna.endian() == Endian::Big,
        "structs": sdna.structs().len(), "objects": objects, "meshes": meshes,
    }))
}

fn by_structs(doc: &Document, expected: &Value) -> Check<(Value, Value)> {
    let (mut objects, mut meshes) = (Vec::new(), Vec::new());
    for object in doc.all::<dna::Object>()? {
        let object = doc.read(object)?;
        objects.push(json!({"name": object.id.name.to_string(), "loc": object.loc}));
        if !object.data.is_null() {
            doc.get(object.data)?;
        }
    }
    for (index, mesh) in doc.all::<dna::Mesh>()?.into_iter().enumerate() {
        let (mesh, mut squares) = (doc.get(mesh)?, Vec::new());
        vertices::for_each_position(doc, mesh, |position| {
            squares.extend(position.map(|x| f64::from(x).powi(2)))
        })?;
        meshes.push(mesh_json(&mesh.id.name.to_string(), &squares, &expected["meshes"][index]));
    }
    Ok((objects.into(), meshes.into()))
}

/// The expected values are rounded: positions to six decimals, and sums to four.
fn compare(place: &str, found: &Value, expected: &Value) -> Check {
    let differs = || format!("{place} is {found}, not {expected}");
    match (found, expected) {
        (_, Value::Object(members)) => {
            members.iter().try_for_each(|(key, value)| compare(&format!("{place}.{key}"), &found[key], value))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .try_for_each(|(index, (a, b))| compare(&format!("{place}[{index}]"), a, b)),
        (Value::Number(a), Value::Number(b)) if a.is_f64() => {
            let (a, b) = (a.as_f64().unwrap_or(f64::NAN), b.as_f64().unwrap_or(f64::NAN));
            ensure((a - b).abs() <= 1e-4 + 1e-6 * b.abs(), differs)
        }
        _ => ensure(found == expected, differs),
    }
}
