pub struct Vertex {
    #[rna(member = co)]
    position: _,
    /// UV
    uv: _,
}

#[rna(base = id)]
pub struct Mesh {
    vertices: _,
    /// For each triangle, three positions in `vertices`, as one flat array.
    #[rna(read_only)]
    triangles: _,
}
