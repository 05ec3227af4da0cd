use dna_runtime::{Error, ErrorKind, Result, Text};
use encoding_rs::SHIFT_JIS;

/// Bone key
pub struct VmdBoneFrame {
    /// The bone, read and written as CP932.
    #[rna(get = bone_name, set = set_bone_name)]
    name: String,
    frame: _,
    #[rna(subtype = distance, unit = "MMD units")]
    translation: _,
    #[rna(range = -1.0..=1.0)]
    rotation: _,
}

/// Morph key
pub struct VmdMorphFrame {
    /// The morph, read and written as CP932.
    #[rna(get = morph_name, set = set_morph_name)]
    name: String,
    frame: _,
    #[rna(subtype = factor, soft_range = 0.0..=1.0, step = 0.01)]
    weight: _,
}

/// Camera key
pub struct VmdCameraFrame {
    frame: _,
    #[rna(subtype = distance, unit = "MMD units")]
    distance: _,
    #[rna(subtype = distance, unit = "MMD units")]
    target: _,
    #[rna(subtype = angle)]
    rotation: _,
    /// Field of view
    #[rna(subtype = angle, unit = "deg", range = 1..=179, soft_range = 1..=125)]
    fov: _,
    /// Whether the view has no perspective.
    orthographic: bool,
}

/// Light key
pub struct VmdLightFrame {
    frame: _,
    /// Colour
    #[rna(subtype = color, range = 0.0..=1.0)]
    color: _,
    #[rna(soft_range = -1.0..=1.0)]
    direction: _,
}

/// Self-shadow key
pub struct VmdShadowFrame {
    frame: _,
    #[rna(items(Off = 0, Mode1 = 1, Mode2 = 2))]
    mode: Enum,
    #[rna(soft_range = 0.0..=0.1)]
    distance: _,
}

/// Model key
pub struct VmdPropertyFrame {
    frame: _,
    visible: _,
    /// IK switches
    #[rna(read_only)]
    ik_count: _,
}

fn decode<const N: usize>(name: &Text<N>) -> String {
    SHIFT_JIS.decode_without_bom_handling(name.as_bytes()).0.into()
}

/// A VMD name may fill its whole field, without a NUL.
fn encode<const N: usize>(name: &str) -> Result<Text<N>> {
    let (encoded, _, is_lossy) = SHIFT_JIS.encode(name);
    if is_lossy || encoded.len() > N || encoded.contains(&0) {
        return Err(Error::new(ErrorKind::Value, format!("{name:?} is not CP932 text of at most {N} bytes")));
    }
    Ok(Text::from_raw(std::array::from_fn(|at| encoded.get(at).copied().unwrap_or(0))))
}

fn bone_name(key: &VmdBoneFrame) -> String {
    decode(&key.name)
}

fn set_bone_name(key: &mut VmdBoneFrame, name: &str) -> Result<()> {
    encode(name).map(|name| key.name = name)
}

fn morph_name(key: &VmdMorphFrame) -> String {
    decode(&key.name)
}

fn set_morph_name(key: &mut VmdMorphFrame, name: &str) -> Result<()> {
    encode(name).map(|name| key.name = name)
}
