/// How a scene becomes images.
#[repr(C)]
pub struct RenderSettings {
    /// The size of an image, in pixels.
    #[dna(default = vec2i { x: 1920, y: 1080 })]
    pub resolution: vec2i,
    /// Frames a second.
    #[dna(default = 30)]
    pub fps: u16,
    /// The folder that images are written to.
    #[dna(default = "//render/")]
    pub output: Text<256>,
}

/// Objects, and the time that they move in.
#[repr(C)]
pub struct Scene {
    pub id: ID,
    /// A list of `Object`.
    pub objects: ListBase,
    /// The object that the scene is seen from.
    pub camera: Ptr<Object>,
    /// The first frame.
    #[dna(default = 1)]
    pub frame_start: i32,
    /// The last frame.
    #[dna(default = 250)]
    pub frame_end: i32,
    /// How it is rendered.
    pub render: RenderSettings,
}
