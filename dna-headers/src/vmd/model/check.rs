//! The tracks that a model has no use for.

use std::collections::BTreeMap;

use dna_runtime::internal::nearest;

use super::rig::{Label, Model, positions};
use crate::vmd::name::{IK_NAME_LEN, Name, most_hints};
use crate::vmd::pose::{Moving, arc};
use crate::vmd::{Encoding, Motion, Section, Track};

/// A track whose bone or morph a model lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing {
    /// Bone or morph, or property for an IK chain that is switched off.
    pub section: Section,
    /// The track's name.
    pub name: String,
    /// How many keys it has.
    pub keys: usize,
    /// Whether a key leaves the rest pose. MMD often saves one at rest for every bone, and nothing is lost with those.
    pub moves: bool,
    /// Up to three of the model's names that resemble it, the closest first.
    pub nearest: Vec<String>,
}

impl Motion {
    /// The bones and morphs that have keys but are not in `model`, and the IK chains that are switched off but are not.
    ///
    /// Names match as in MMD: the model's is encoded and cut to 15 bytes, and must then be the same.
    pub fn missing_in(&self, model: &Model) -> Vec<Missing> {
        let tracks = self.tracks();
        let mut found = missing(&tracks.bones, &model.bones, self.encoding, |pose| {
            pose.translation != [0.0; 3] || arc(pose.rotation, [0.0; 4]) != 0.0
        });
        found.extend(missing(&tracks.morphs, &model.morphs, self.encoding, |weight| weight != 0.0));
        let off = self.properties.iter().flat_map(|key| &key.ik).filter(|state| !state.enabled.get());
        let (off, chains) = (off.map(|state| Name::of(state.name)), model.chains());
        let (known, mut counts) = (positions::<IK_NAME_LEN>(chains.iter(), self.encoding), BTreeMap::new());
        off.filter(|name| !known.contains_key(name)).for_each(|name| *counts.entry(name).or_insert(0) += 1);
        found.extend(counts.into_iter().enumerate().map(|(index, (name, keys))| {
            let name = name.text(self.encoding);
            Missing {
                section: Section::Property,
                nearest: nearest_to(&name, index, &chains),
                name,
                keys,
                moves: true,
            }
        }));
        found
    }
}

fn missing<K: Moving>(
    tracks: &[Track<'_, K>],
    labels: &[Label],
    encoding: Encoding,
    moves: impl Fn(K::Pose) -> bool,
) -> Vec<Missing> {
    let known = positions(labels.iter(), encoding);
    let lacking = tracks.iter().filter(|track| !known.contains_key(&track.stored_name()));
    let missing = lacking.enumerate().map(|(index, track)| Missing {
        section: K::SECTION,
        name: track.name().to_owned(),
        keys: track.keys().len(),
        moves: track.keys().iter().any(|key| moves(key.pose())),
        nearest: nearest_to(track.name(), index, labels),
    });
    missing.collect()
}

/// `index` counts the names that have been given their nearest so far.
fn nearest_to(name: &str, index: usize, labels: &[Label]) -> Vec<String> {
    let labels = if index < most_hints(labels.len()) { labels } else { &[] };
    nearest(name.trim(), labels.iter().map(|label| label.text.as_str()))
        .into_iter()
        .map(str::to_owned)
        .collect()
}
