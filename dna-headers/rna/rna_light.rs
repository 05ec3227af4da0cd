#[rna(base = id)]
pub struct Light {
    /// Type
    kind: _,
    /// Colour
    #[rna(subtype = color, range = 0.0.., soft_range = 0.0..=1.0)]
    color: _,
    #[rna(range = 0.0..=1e6, soft_range = 0.0..=1000.0, step = 10.0, unit = "W", update = changed)]
    power: _,
    /// Spot size
    #[rna(subtype = angle, range = 0.01..=std::f32::consts::PI)]
    spot_angle: _,
    casts_shadow: _,
    #[rna(subtype = factor, range = 0.0..=1.0)]
    falloff: _,
    notes: _,
}

fn changed(light: &mut Light) {
    super::rna_ID::touch(&mut light.id);
}
