/// A corner of a mesh.
#[repr(C)]
pub struct Vertex {
    /// Its position in the object's space.
    pub co: vec3f,
    /// Its position in the texture.
    pub uv: vec2f,
}

/// A surface of triangles.
#[repr(C)]
pub struct Mesh {
    pub id: ID,
    /// Its corners.
    pub vertices: Ptr<[Vertex]>,
    /// For each triangle, three positions in `vertices`.
    pub triangles: Ptr<[[u32; 3]]>,
}
