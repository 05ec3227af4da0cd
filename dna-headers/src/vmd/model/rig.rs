//! A model, and how a motion's names find its parts.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use dna_runtime::Result;
use dna_runtime::internal::did_you_mean;
use mmd_anim_runtime::{BoneIndex, ModelArena};

use crate::vmd::Encoding;
use crate::vmd::error::error;
use crate::vmd::name::Name;

/// No position is this far out, and within it the solver's 32-bit squares cannot overflow.
pub(super) const FARTHEST: f32 = 1e9;

/// The bones and morphs of a PMX or PMD model, with its IK chains and inherited moves. Its meshes are not read.
///
/// ```no_run
/// use dna_headers::vmd::{Model, Motion, Player};
///
/// let (motion, model) = (Motion::open("dance.vmd")?, Model::open("miku.pmx")?);
/// for track in motion.missing_in(&model) {
///     println!("the model lacks the {} {}", track.section, track.name);
/// }
/// let ankle = Player::new(&motion, &model)?.pose(30.0)?[model.bone("左足首")?];
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    pub(super) bones: Vec<Label>,
    pub(super) morphs: Vec<Label>,
    pub(super) arena: Arc<ModelArena>,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("bones", &self.bones.len()).field("morphs", &self.morphs.len()).finish()
    }
}

#[derive(Clone)]
pub(super) struct Label {
    pub text: String,
    /// A PMD stores names as a motion does, so the same bytes match in any encoding.
    pub bytes: Option<Vec<u8>>,
}

impl Label {
    /// As Windows converts it for MMD, with `?` for a character that the encoding lacks.
    fn in_motion<const N: usize>(&self, encoding: Encoding) -> Name<N> {
        let letter =
            |letter: char| encoding.bytes(letter.encode_utf8(&mut [0; 4])).unwrap_or_else(|_| b"?".into());
        Name::cut(&self.text.chars().take(N).flat_map(letter).collect::<Vec<_>>())
    }
}

/// The position that each name in a motion finds. Of two that are the same when cut, that is the first.
pub(super) fn positions<'a, const N: usize>(
    labels: impl Iterator<Item = &'a Label>,
    encoding: Encoding,
) -> HashMap<Name<N>, usize> {
    let mut found = HashMap::new();
    for (position, label) in labels.enumerate() {
        for name in label.bytes.as_deref().map(Name::cut).into_iter().chain([label.in_motion(encoding)]) {
            found.entry(name).or_insert(position);
        }
    }
    found
}

impl Model {
    pub(super) fn new(bones: Vec<Label>, morphs: Vec<Label>, arena: ModelArena) -> Result<Self> {
        let model = Self { bones, morphs, arena: Arc::new(arena) };
        match (0..model.bones.len()).find(|&bone| model.offset(bone).iter().any(|part| part.abs() > FARTHEST))
        {
            Some(bone) => {
                Err(error!(Limit, "the bone {:?} is farther out than {FARTHEST}", model.bones[bone].text))
            }
            None => Ok(model),
        }
    }

    /// The names of the bones, in the model's order.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bones.iter().map(|label| label.text.as_str())
    }

    /// The names of the morphs, in the model's order.
    pub fn morphs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.morphs.iter().map(|label| label.text.as_str())
    }

    /// The position of a bone among [`Model::bones`], or an error with the nearest names.
    pub fn bone(&self, name: &str) -> Result<usize> {
        let found = self.bones().position(|bone| bone == name);
        found
            .ok_or_else(|| error!(Path, "the model has no bone `{name}`{}", did_you_mean(name, self.bones())))
    }

    /// The name of each IK chain, which is that of its goal.
    pub(super) fn chains(&self) -> Vec<Label> {
        self.arena.ik_solvers().iter().map(|chain| self.bones[chain.ik_bone.as_usize()].clone()).collect()
    }

    pub(in crate::vmd) fn parent(&self, bone: usize) -> Option<usize> {
        self.arena.parent_index(BoneIndex(bone as u32)).map(BoneIndex::as_usize)
    }

    /// From the parent, at rest.
    pub(in crate::vmd) fn offset(&self, bone: usize) -> [f32; 3] {
        self.arena.rest_position(BoneIndex(bone as u32)).into()
    }
}
