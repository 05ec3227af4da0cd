//! Every value of `blend/expected.json`, through paths and through partial structs.

use std::path::Path;

use dna_runtime::file::OpenOptions;
use dna_runtime::sdna::Primitive;
use dna_runtime::{Document, Endian, File, ValueRef};
use serde_json::{Value, json};

use super::{Check, compare, dna, ensure, headers, vertices};

/// Returns how many files were checked.
pub fn check(folder: &Path) -> Result<usize, String> {
    super::check_each(folder, check_file)
}

fn check_file(path: &Path, expected: &Value) -> Check {
    let (file, mut doc) = (File::open(path)?, Document::open(path, dna::schema())?);
    let found = by_paths(&file, expected)?;
    compare("by path", &found, expected)?;
    let on_demand = OpenOptions::new().on_demand(true).open(path)?;
    compare("on demand", &by_paths(&on_demand, expected)?, expected)?;
    ensure(
        [file.to_bytes()?, on_demand.to_bytes()?] == [std::fs::read(path)?, std::fs::read(path)?],
        || "an unedited file changed".into(),
    )?;
    check_growing(on_demand, expected)?;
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

/// Gives each object and each mesh a twin with data of its own, frees the originals, and finds the same values.
fn check_growing(file: File, expected: &Value) -> Check {
    let mut doc = Document::from_file(file, dna::schema())?;
    let objects = doc.all::<dna::Object>()?.into_iter().map(|object| object.untyped());
    let ids: Vec<_> = objects.chain(doc.all::<dna::Mesh>()?.into_iter().map(|mesh| mesh.untyped())).collect();
    ids.iter().try_for_each(|&id| doc.duplicate(id).map(drop))?;
    ids.iter().try_for_each(|&id| doc.free(id))?;
    doc.collect_garbage()?;
    compare("after growing", &by_paths(&File::from_vec(doc.to_bytes()?)?, expected)?, expected)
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
