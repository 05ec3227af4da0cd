/// Plane vector
#[rna(dna = vec2f)]
pub struct Vector2 {
    x: _,
    y: _,
}

/// Space vector
#[rna(dna = vec3f)]
pub struct Vector3 {
    x: _,
    y: _,
    z: _,
}

/// Pixel vector
#[rna(dna = vec2i)]
pub struct Pixels {
    #[rna(unit = "px")]
    x: _,
    #[rna(unit = "px")]
    y: _,
}
