// Partial structs for the .bullet that `blend_writer` makes.

#[repr(C)]
pub struct Shape {
    pub m_radius: f64,
}

#[repr(C)]
pub struct Collider {
    pub m_name: Ptr<str>,
    pub m_shape: Ptr<Shape>,
}

#[repr(C)]
pub struct Body {
    pub m_base: Collider,
    pub m_mass: f32,
}
