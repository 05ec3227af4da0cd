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
    check_jobs(path, expected)?;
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

/// Every job that reads, and some that edit. A file that Blender wrote has no damage.
fn check_jobs(path: &Path, expected: &Value) -> Check {
    let blend = dna_blend::Blend::open(path)?;
    let (file, ids) = (blend.file(), blend.ids());
    blend.dependencies().and(blend.extract()).and(blend.unused())?;
    for id in ids.iter().filter(|id| !id.contains('@')) {
        blend.properties(id, true)?;
    }
    let findings = blend.check()?;
    let damage =
        findings.iter().find(|finding| finding.kind.starts_with("broken") || finding.kind == "damaged");
    ensure(damage.is_none(), || format!("`check` finds {damage:?}"))?;
    let lost = dna_blend::recover(path, None, &Default::default())?.notices;
    ensure(lost.is_empty(), || format!("`recover` says {lost:?}"))?;
    let counted: u64 = blend.sizes().iter().map(|size| size.bytes).sum();
    ensure(file.decompressed().len() as u64 - counted <= 32, || format!("`du` counts {counted} bytes"))?;

    let purged = dna_blend::Blend::new(blend.purge()?.file, path)?;
    ensure(purged.unused()?.is_empty(), || "a purged file still has unused IDs".into())?;
    let Some(name) = expected["objects"][0]["name"].as_str().and_then(|name| name.get(2..)) else {
        return Ok(());
    };
    let object = format!("Object/{name}");
    blend.users(&object)?;
    let changes = dna_blend::diff(file, &blend.rename(&object, "Renamed")?.file)?.changes;
    ensure(changes.len() == 1 && changes[0].new == "Renamed", || format!("a rename shows as {changes:?}"))?;
    let (cut, options) = (&file.decompressed()[..file.decompressed().len() - 1000], OpenOptions::new());
    let changes = dna_blend::diff(file, &options.salvage(cut, [file.clone()])?)?.changes;
    ensure(changes.is_empty(), || format!("a cut in the last block shows as {changes:?}"))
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
