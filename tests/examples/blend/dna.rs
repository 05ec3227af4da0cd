// Only what the program needs of Blender's structs. Members are matched by name, in any release's file.

#[repr(C)]
pub struct ID {
    /// Two letters for the type, then the name.
    pub name: Text<258>,
}

#[repr(C)]
pub struct Object {
    pub id: ID,
    pub loc: [f32; 3],
    /// A mesh, a light, or whatever else the object shows.
    pub data: Ptr<ID>,
}

/// Positions have moved twice, so no file has all three of the last members.
#[repr(C)]
pub struct Mesh {
    pub id: ID,
    #[dna(stored_as = "totvert")]
    pub vertex_count: u32,
    /// Up to 3.5.
    #[dna(default)]
    pub mvert: Ptr<[MVert]>,
    /// Up to 4.5.
    #[dna(default)]
    pub vdata: CustomData,
    /// From 5.0.
    #[dna(default)]
    pub attribute_storage: AttributeStorage,
}

#[repr(C)]
pub struct MVert {
    pub co: [f32; 3],
}

#[repr(C)]
pub struct CustomData {
    pub layers: Ptr<[CustomDataLayer]>,
}

#[repr(C)]
pub struct CustomDataLayer {
    #[dna(default)]
    pub name: Text<68>,
    pub data: Ptr<[[f32; 3]]>,
}

#[repr(C)]
pub struct AttributeStorage {
    pub dna_attributes: Ptr<[Attribute]>,
}

#[repr(C)]
pub struct Attribute {
    pub name: Ptr<str>,
    pub data: Ptr<AttributeArray>,
}

#[repr(C)]
pub struct AttributeArray {
    pub data: Ptr<[[f32; 3]]>,
}
