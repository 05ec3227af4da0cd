// The records of a VMD motion. The format is little-endian and has no padding.

/// The start of a version 2 file, up to its first bone record.
#[repr(C, packed)]
pub struct VmdHeader {
    /// `Vocaloid Motion Data 0002`, then five bytes that vary.
    #[dna(default = "Vocaloid Motion Data 0002")]
    pub signature: Text<30>,
    /// The model that the motion was made for.
    pub model: Text<20>,
    /// How many bone records follow.
    pub bone_count: u32,
}

/// The start of a version 1 file, up to its first bone record.
#[repr(C, packed)]
pub struct VmdHeaderV1 {
    /// `Vocaloid Motion Data file`, then five bytes that vary.
    #[dna(default = "Vocaloid Motion Data file")]
    pub signature: Text<30>,
    /// The model that the motion was made for.
    pub model: Text<10>,
    /// How many bone records follow.
    pub bone_count: u32,
}

/// The pose of one bone at one frame.
#[repr(C, packed)]
pub struct VmdBoneFrame {
    /// The bone.
    pub name: Text<15>,
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// The offset from the bone's rest position.
    pub translation: [f32; 3],
    /// A quaternion: x, y, z, w.
    #[dna(default = [0.0, 0.0, 0.0, 1.0])]
    pub rotation: [f32; 4],
    /// The four curves that lead to this key, and the physics switch.
    pub curves: [u8; 64],
}

/// The weight of one morph at one frame.
#[repr(C, packed)]
pub struct VmdMorphFrame {
    /// The morph.
    pub name: Text<15>,
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// How far the morph is applied.
    pub weight: f32,
}

/// The camera at one frame.
#[repr(C, packed)]
pub struct VmdCameraFrame {
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// How far the camera is from its target. In front of it is negative.
    pub distance: f32,
    /// The point that it looks at.
    pub target: [f32; 3],
    /// Euler angles, in radians.
    pub rotation: [f32; 3],
    /// The six curves that lead to this key.
    pub curves: [u8; 24],
    /// The field of view, in degrees.
    #[dna(default = 30)]
    pub fov: u32,
    /// 1 for an orthographic view.
    pub orthographic: u8,
}

/// The short camera record that some version 1 files have.
#[repr(C, packed)]
pub struct VmdCameraFrameV1 {
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// How far the camera is from its target. In front of it is negative.
    pub distance: f32,
    /// The point that it looks at.
    pub target: [f32; 3],
    /// Euler angles, in radians.
    pub rotation: [f32; 3],
    /// The one curve that leads to this key: x1, x2, y1, y2.
    pub curve: [u8; 4],
}

/// The light at one frame.
#[repr(C, packed)]
pub struct VmdLightFrame {
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// Red, green and blue.
    pub color: [f32; 3],
    /// The way that it shines.
    pub direction: [f32; 3],
}

/// The self-shadow settings at one frame.
#[repr(C, packed)]
pub struct VmdShadowFrame {
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// 0 is off; 1 and 2 are MMD's two modes.
    pub mode: u8,
    /// MMD shows this as 10000 - 100000 × distance.
    pub distance: f32,
}

/// The model's switches at one frame. Its IK records follow it.
#[repr(C, packed)]
pub struct VmdPropertyFrame {
    /// The time, at 30 frames a second.
    pub frame: u32,
    /// Whether the model is shown.
    #[dna(default = true)]
    pub visible: bool,
    /// How many IK records follow.
    pub ik_count: u32,
}

/// Whether one IK bone is in use.
#[repr(C, packed)]
pub struct VmdIkState {
    /// The bone.
    pub name: Text<20>,
    /// Whether its IK is solved.
    #[dna(default = true)]
    pub enabled: bool,
}
