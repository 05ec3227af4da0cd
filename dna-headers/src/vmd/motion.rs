//! The owned motion.

use dna_runtime::Text;

use super::header::MODEL_LEN;
use super::key::{Key, each_section};
use super::{Encoding, Property, Section, Version, Warning};
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame, VmdShadowFrame};

/// A motion to build, edit and save. One that was read and not edited is written back byte for byte.
///
/// Keys are in file order, which need not be sorted; [`Motion::tracks`] groups and sorts them.
///
/// ```
/// use dna_headers::{dna::VmdMorphFrame, vmd::Motion};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("blink.vmd");
/// let mut motion = Motion::default();
/// motion.model = motion.encoding.encode("初音ミク")?;
/// motion.morphs.push(VmdMorphFrame { name: motion.encoding.encode("まばたき")?, frame: 5, weight: 1.0 });
/// motion.save(&path)?;
/// assert_eq!(Motion::open(&path)?.last_frame(), Some(5));
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Motion {
    /// The layout to write.
    pub version: Version,
    /// The model that the motion was made for.
    pub model: Text<MODEL_LEN>,
    /// How names are read as text. A VMD file does not store it, and changing it changes no name's bytes.
    pub encoding: Encoding,
    /// The bone keys.
    pub bones: Vec<VmdBoneFrame>,
    /// The morph keys.
    pub morphs: Vec<VmdMorphFrame>,
    /// The camera keys.
    pub cameras: Vec<VmdCameraFrame>,
    /// The light keys.
    pub lights: Vec<VmdLightFrame>,
    /// The self-shadow keys.
    pub shadows: Vec<VmdShadowFrame>,
    /// The visibility and IK keys.
    pub properties: Vec<Property>,
    /// The section that the file ends with, unless a later one has keys. `None` is the header alone.
    pub last_section: Option<Section>,
    /// The bytes after the last section.
    pub tail: Vec<u8>,
    pub(super) signature_end: Vec<u8>,
    /// What reading it changed.
    pub(super) notes: Vec<Warning>,
}

impl Default for Motion {
    /// A version 2 motion with all six sections and no keys.
    fn default() -> Self {
        Self {
            version: Version::default(),
            model: Text::EMPTY,
            encoding: Encoding::default(),
            bones: Vec::new(),
            morphs: Vec::new(),
            cameras: Vec::new(),
            lights: Vec::new(),
            shadows: Vec::new(),
            properties: Vec::new(),
            last_section: Some(Section::Property),
            tail: Vec::new(),
            signature_end: Vec::new(),
            notes: Vec::new(),
        }
    }
}

impl Motion {
    /// How many keys a section has, or `None` if the file ends before it.
    pub fn count(&self, section: Section) -> Option<usize> {
        let counts = each_section!([self], |keys| keys.len());
        let from_here = &counts[section as usize..];
        (Some(section) <= self.last_section || from_here.iter().any(|&count| count > 0))
            .then_some(from_here[0])
    }

    /// How many keys all sections have together.
    pub fn key_count(&self) -> usize {
        each_section!([self], |keys| keys.len()).iter().sum()
    }

    /// The section that a written file ends with.
    pub(super) fn written_last(&self) -> Option<Section> {
        Section::ALL.into_iter().rfind(|&section| self.count(section).is_some())
    }

    /// The frame of the latest key, if there is a key.
    pub fn last_frame(&self) -> Option<u32> {
        each_section!([self], |keys| keys.iter().map(Key::time).max()).into_iter().flatten().max()
    }
}
