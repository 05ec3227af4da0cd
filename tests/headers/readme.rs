#[repr(C)]
pub struct Light {
    pub notes: Ptr<str>,
    #[dna(default = 10.0, stored_as = "energy")]
    pub power: f32,
}
