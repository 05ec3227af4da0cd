#[repr(C)]
pub struct Base {
    pub label: Text<4>,
    pub weight: f64,
}

#[repr(C, packed)]
pub struct Tight {
    pub r#type: u8,
    pub base: Base,
}
