//! Finds a mesh's vertex positions, wherever the file's release keeps them.

use dna_runtime::{Document, Result};

use super::dna::Mesh;

/// Calls `visit` with each position. They are streamed, so no second copy of the array is made.
pub fn for_each_position(doc: &Document, mesh: &Mesh, mut visit: impl FnMut([f32; 3])) -> Result<()> {
    let mut positions =
        doc.get(mesh.vdata.layers)?.iter().find(|layer| layer.name == "position").map(|layer| layer.data);
    for attribute in doc.get(mesh.attribute_storage.dna_attributes)? {
        if doc.get(attribute.name)? == "position" {
            positions = Some(doc.get(attribute.data)?.data);
        }
    }
    // A raw block may be longer than its array.
    let count = mesh.vertex_count as usize;
    match positions.filter(|positions| !positions.is_null()) {
        Some(positions) => doc.stream(positions)?.take(count).for_each(visit),
        None => doc.stream(mesh.mvert)?.take(count).for_each(|vertex| visit(vertex.co)),
    }
    Ok(())
}
