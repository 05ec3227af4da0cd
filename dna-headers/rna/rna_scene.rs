/// Render settings
pub struct RenderSettings {
    resolution: _,
    /// Frame rate
    #[rna(range = 1..=1000, soft_range = 1..=120)]
    fps: _,
    #[rna(subtype = path)]
    output: _,
}

#[rna(base = id)]
pub struct Scene {
    /// The objects in it.
    objects: Collection<Object>,
    camera: _,
    /// Start frame
    #[rna(range = 0..=1_000_000)]
    frame_start: _,
    /// End frame
    #[rna(range = 0..=1_000_000)]
    frame_end: _,
    /// How long it plays.
    #[rna(get = duration, unit = "s")]
    duration: f64,
    render: _,
}

fn duration(scene: &Scene) -> f64 {
    (f64::from(scene.frame_end) - f64::from(scene.frame_start) + 1.0) / f64::from(scene.render.fps)
}
