#[repr(C)]
pub struct Stats {
    pub title: Text<16>,
    pub level: u16,
    pub score: u32,
    #[dna(default = 0.5)]
    pub luck: f64,
}
