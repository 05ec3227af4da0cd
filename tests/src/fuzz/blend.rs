//! A .blend, read by path and through partial structs, and patched.

use dna_blend::{Blend, Remap};
use dna_runtime::file::OpenOptions;
use dna_runtime::{Document, Result};

use super::values;
use crate::blend_writer::{FLAVOURS, bullet, sample, shot};

crate::generated!(blend);
crate::generated!(patch);

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = FLAVOURS.map(sample).to_vec();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, &seeds[0]).unwrap();
    let zstd = zstd::encode_all(&seeds[4][..], 1).unwrap();
    // Writing it again adds a seek table.
    let seekable = values::open(&zstd).unwrap().to_bytes().unwrap();
    seeds.extend([gzip.finish().unwrap(), zstd, seekable]);
    seeds.extend([1, 4].map(|at| shot(FLAVOURS[at])));
    seeds.extend([0, 3].map(|at| bullet(FLAVOURS[at], at == 0)));
    seeds
}

pub fn run(bytes: &[u8]) -> bool {
    let donors = || FLAVOURS.into_iter().filter_map(|flavour| values::open(&shot(flavour)).ok()).skip(4);
    let salvaged = OpenOptions::new().max_decompressed(1 << 24).salvage(bytes, donors());
    salvaged.into_iter().for_each(|file| _ = values::open(&file.to_bytes().unwrap()).unwrap());
    let Ok(mut file) = values::open(bytes) else { return false };
    _ = Blend::new(file.clone(), "fuzzed.blend").map(|blend| do_jobs(&blend));
    values::read_file(&file);
    assert_eq!(file.to_bytes().unwrap(), bytes);
    _ = (file.set("Object[*].loc[1]", 2.5), file.set("Object[0].modifiers[*].name", "a"));
    _ = Document::from_file(file, blend::schema()).and_then(edit_meshes);
    _ = Document::from_file(values::open(bytes).unwrap(), patch::schema()).and_then(edit_objects);
    true
}

/// Those that do not look at the disk.
fn do_jobs(blend: &Blend) {
    let changes = dna_blend::diff(blend.file(), blend.file()).map(|diff| diff.changes).unwrap_or_default();
    assert!(changes.is_empty(), "{changes:?}");
    _ = (blend.sizes(), blend.extract());
    for id in blend.ids().iter().take(4) {
        let value = serde_json::json!({"list": [1.5], "text": "a"});
        let edits = [
            blend
                .properties(id, true)
                .and_then(|_| blend.set_properties(id, &[("status".into(), Some(value))])),
            blend.rename(id, "new"),
            blend.remove(&[id]),
            blend.append(blend, &[id]),
            blend.remap(&[Remap::Absolute]),
        ];
        for bytes in edits.into_iter().filter_map(|edited| edited.ok()?.file.to_bytes().ok()) {
            _ = dna_blend::diff(blend.file(), &values::open(&bytes).unwrap());
        }
    }
}

fn edit_meshes(mut doc: Document) -> Result<()> {
    if let Ok(unchanged) = doc.to_bytes() {
        assert_eq!(values::open(&unchanged).unwrap().decompressed(), doc.file().unwrap().decompressed());
    }
    for pointer in doc.all::<blend::Object>()? {
        let Ok(object) = doc.get_mut(pointer) else { continue };
        object.loc[0] += 1.0;
        let data = object.data;
        _ = doc.get_mut(data).map(|id| id.name.set("ME"));
        let Ok(mesh) = doc.cast::<blend::Mesh>(data).and_then(|mesh| doc.read(mesh)) else { continue };
        _ = (doc.get_first(mesh.mvert, mesh.vertex_count as usize), doc.get(mesh.vdata.layers));
        _ = doc.stream(mesh.mvert).map(Iterator::count);
        _ = doc.array_mut(mesh.mvert).map(|mut all| all.iter_mut().for_each(|vertex| vertex.co[2] = 1.0));
    }
    doc.to_bytes().map(drop)
}

/// These structs have raw blocks, text and a list, which the example's have not.
fn edit_objects(mut doc: Document) -> Result<()> {
    _ = doc.report();
    for pointer in doc.all::<patch::Object>()? {
        let Ok(&object) = doc.get(pointer) else { continue };
        _ = (doc.get(object.weights), doc.get(object.note), doc.get(object.mat), doc.type_of(object.data));
        doc.list::<patch::Modifier>(&object.modifiers).flatten().for_each(|node| _ = doc.get(node));
        _ = doc.array_mut(object.weights).and_then(|mut weights| weights.swap(0, 1));
        _ = doc.array_mut(object.mat).and_then(|mut slots| slots.swap(0, 1));
        _ = doc.set_text(object.note, "a");
        _ = doc.list_mut(pointer, |object| &mut object.modifiers).remove(object.modifiers.first);
    }
    doc.to_bytes().map(drop)
}
