#[repr(u8)]
pub enum Kind {
    Point = 0,
}

#[repr(C)]
pub struct Defaults {
    #[dna(default = 300)]
    pub small: u8,
    #[dna(default = 1.5)]
    pub whole: i32,
    #[dna(default = [1.0, 2.0])]
    pub three: [f32; 3],
    #[dna(default = "far too long")]
    pub name: Text<4>,
    #[dna(default = Kind::Piont)]
    pub kind: Kind,
    #[dna(default = 1)]
    pub next: Ptr<Defaults>,
}

pub struct Broken { a: }

#[repr(C)]
pub struct ListBase {
    pub first: u32,
}
