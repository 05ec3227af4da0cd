/// The shape of a light.
#[repr(u8)]
pub enum LightKind {
    /// Shines from one point in all directions.
    Point = 0,
    /// Shines in parallel rays.
    Sun = 1,
    /// Shines in a cone.
    Spot = 2,
}

/// A light in the scene.
#[repr(C)]
pub struct Light {
    pub id: ID,
    /// Free text for the people who work on the scene.
    pub notes: Ptr<str>,
    /// The brightness at equal steps of distance.
    pub falloff: Ptr<[f32]>,
    /// Linear red, green and blue.
    #[dna(default = [1.0; 3])]
    pub color: [f32; 3],
    /// The radiated power, in watts.
    #[dna(default = 10.0, stored_as = "energy")]
    pub power: f32,
    /// The opening angle of a spot, in radians.
    #[dna(default = std::f32::consts::FRAC_PI_4)]
    pub spot_angle: f32,
    /// Its shape.
    pub kind: LightKind,
    /// Whether objects block it.
    #[dna(default = true)]
    pub casts_shadow: bool,
}
