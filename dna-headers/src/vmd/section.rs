//! The six lists of keys in a file.

use std::fmt;

/// The number in front of a section's records.
pub(super) type Count = u32;

/// One list of keys. They compare in file order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    /// Bone poses.
    Bone,
    /// Morph weights.
    Morph,
    /// The camera.
    Camera,
    /// The light.
    Light,
    /// The self-shadow settings.
    Shadow,
    /// Visibility and IK switches.
    Property,
}

impl Section {
    /// Every section, in file order.
    pub const ALL: [Self; 6] =
        [Self::Bone, Self::Morph, Self::Camera, Self::Light, Self::Shadow, Self::Property];

    /// The name in lower case, as messages, JSON and CSV have it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bone => "bone",
            Self::Morph => "morph",
            Self::Camera => "camera",
            Self::Light => "light",
            Self::Shadow => "shadow",
            Self::Property => "property",
        }
    }

    pub(super) fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
