// Partial structs for the .blend that `blend_writer` makes, with other types than the file's.

#[repr(C)]
pub struct Link {
    pub next: Ptr<Link>,
    pub prev: Ptr<Link>,
}

#[repr(C)]
pub struct ID {
    pub name: Text<64>,
}

#[repr(C)]
pub struct Object {
    pub loc: [f64; 2],
    pub id: ID,
    pub flag: u32,
    pub tint: f32,
    pub parent: Ptr<Object>,
    pub data: Ptr<ID>,
    pub weights: Ptr<[f64]>,
    pub mat: Ptr<[Ptr<ID>]>,
    pub note: Ptr<str>,
    pub modifiers: ListBase,
    #[dna(default = 7)]
    pub added: i32,
}

#[repr(C)]
pub struct Modifier {
    pub level: i32,
}

#[repr(C)]
pub struct Lamp {
    pub energy: f32,
}
