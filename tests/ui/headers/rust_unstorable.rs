#[repr(C)]
pub struct Bad {
    pub count: usize,
    pub items: Vec<f32>,
    pub name: String,
    pub other: &'static Bad,
    pub maybe: Option<u32>,
    #[dna(defualt = 1)]
    pub level: u8,
    #[dna(stored_as = "level")]
    pub rank: u8,
}

pub struct Loose {
    pub x: f32,
}

#[repr(C)]
pub struct Pair<T> {
    pub first: T,
}

#[repr(C)]
pub union Either {
    pub whole: i32,
    pub real: f32,
}

#[cfg(unix)]
#[derive(Debug)]
#[repr(u8)]
pub enum Kind {
    First,
    Last = 256,
}

impl Loose {}
