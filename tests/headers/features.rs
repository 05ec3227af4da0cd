use dna_runtime::{Ptr, Text};

/// How many slots a record has.
pub const SLOTS: usize = 1 << 2;
pub const ALL_BITS: u16 = !0;
pub const GREETING: &str = "héllo";
pub const UP: Vec3 = [0.0, 0.0, 1.0];

pub type Vec3 = [f32; 3];
pub type Callback = extern "C" fn(i32) -> f32;

#[repr(i16)]
pub enum Mode {
    Off = -1,
    #[default]
    Auto = 2,
    Same = 2,
}

/// Every kind of member.
///
/// With a second paragraph.
#[repr(C)]
pub struct Everything {
    pub flag: bool,
    #[dna(default = u64::MAX)]
    pub big: u64,
    #[dna(default = -0.25, stored_as = "old_ratio")]
    pub ratio: f64,
    #[dna(default = GREETING)]
    pub name: Text<{ SLOTS * 4 }>,
    pub labels: [[c_char; 8]; 2],
    #[dna(default = UP)]
    pub up: Vec3,
    pub cube: [[[i8; 2]; SLOTS]; Mode::Auto as usize],
    pub mode: Mode,
    #[dna(default = FromC { weight: 3.0, ..Default::default() })]
    pub from_c: FromC,
    pub r#type: u32,
    pub next: *mut Everything,
    pub slots: [Ptr<FromC>; SLOTS],
    pub rows: Ptr<[Ptr<[f32]>]>,
    pub notes: Ptr<str>,
    pub callback: Option<Callback>,
    pub cache: Ptr<Cache>,
    #[dna(skip)]
    pub scratch: u32,
}

#[dna(skip)]
pub struct Cache {
    pub anything: Vec<String>,
}

#[derive(Clone, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Tight {
    pub tag: u8,
    #[dna(default = 7)]
    pub value: u64,
    pub code: [u8; C_LENGTH],
}

/// Every .blend has a struct of this name.
#[repr(C)]
pub struct Text {
    pub self_: u8,
}

/// The getters of these members have names that clippy has rules for.
#[repr(C, packed)]
pub struct Awkward {
    pub new: u8,
    pub len: u32,
}
