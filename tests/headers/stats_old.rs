#[repr(C)]
pub struct Stats {
    pub level: u8,
    pub score: u32,
    pub title: Text<4>,
}
