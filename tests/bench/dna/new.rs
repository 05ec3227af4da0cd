/// `age` is wider, `kind` is gone and `charge` is new.
#[repr(C)]
pub struct Record {
    pub id: u64,
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub color: [f32; 4],
    pub mass: f32,
    pub flags: u32,
    pub age: u64,
    #[dna(default = 1.0)]
    pub charge: f64,
}
