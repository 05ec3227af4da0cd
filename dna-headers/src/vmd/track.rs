//! Keys grouped by name and sorted by frame.

use std::collections::HashMap;

use dna_runtime::Result;

use super::error::error;
use super::key::Key;
use super::name::{Name, Names};
use super::{Encoding, Motion, Property};
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame, VmdShadowFrame};

/// The keys of one bone or morph, or of one of the other sections. There is at least one.
#[derive(Clone, Debug)]
pub struct Track<'a, K> {
    name: String,
    stored_name: Name,
    keys: Vec<&'a K>,
    /// The keys' frames, side by side for searching.
    pub(super) frames: Vec<u32>,
    repeats: usize,
}

impl<'a, K> Track<'a, K> {
    /// The name as text. It is empty except for bones and morphs. A NUL in place of its first byte shows as U+FFFD.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The keys in order of frame. Of two on one frame, only the later in the file is here.
    pub fn keys(&self) -> &[&'a K] {
        &self.keys
    }

    /// The key in force at `frame`: the last one not after it, or else the first.
    ///
    /// Visibility, IK and physics switches and the shadow mode step from key to key like this.
    pub fn key_at(&self, frame: f64) -> &'a K {
        self.keys[self.index_at(frame)]
    }

    fn index_at(&self, frame: f64) -> usize {
        self.frames.partition_point(|&at| f64::from(at) <= frame).saturating_sub(1)
    }

    /// The keys on either side of `frame`, and how much of the time between them has passed.
    pub(super) fn around(&self, frame: f64) -> (&'a K, &'a K, f64) {
        let index = self.index_at(frame);
        let start = f64::from(self.frames[index]);
        match self.frames.get(index + 1) {
            Some(&end) if frame > start => {
                (self.keys[index], self.keys[index + 1], (frame - start) / (f64::from(end) - start))
            }
            _ => (self.keys[index], self.keys[index], 0.0),
        }
    }

    /// How many keys a later one on the same frame hides.
    pub(super) fn repeats(&self) -> usize {
        self.repeats
    }

    pub(super) fn stored_name(&self) -> Name {
        self.stored_name
    }
}

/// The tracks, in the order in which their names first appear.
pub(super) fn group<K: Key>(keys: &[K], encoding: Encoding) -> Vec<Track<'_, K>> {
    let (mut positions, mut groups) = (HashMap::new(), Vec::<Vec<&K>>::new());
    for key in keys {
        let position = *positions.entry(key.track()).or_insert(groups.len());
        groups.resize_with(positions.len(), Vec::new);
        groups[position].push(key);
    }
    let tracks = groups.into_iter().map(|mut keys| {
        let (stored_name, stored) = (keys[0].track(), keys.len());
        keys.sort_by_key(|key| key.time());
        keys.dedup_by(|later, kept| {
            let repeated = later.time() == kept.time();
            if repeated {
                *kept = *later;
            }
            repeated
        });
        let frames = keys.iter().map(|key| key.time()).collect();
        Track { name: stored_name.text(encoding), stored_name, repeats: stored - keys.len(), keys, frames }
    });
    tracks.collect()
}

/// Every track of a motion. Make it once, then sample as often as needed.
///
/// ```
/// use dna_headers::{dna::VmdMorphFrame, vmd::Motion};
///
/// let mut motion = Motion::default();
/// let name = motion.encoding.encode("smile")?;
/// motion.morphs = vec![VmdMorphFrame { name, frame: 10, weight: 1.0 }, VmdMorphFrame { name, frame: 0, weight: 0.0 }];
///
/// let tracks = motion.tracks();
/// assert_eq!(tracks.morph("smile")?.sample(2.5), 0.25);
/// assert!(tracks.morph("smlie").unwrap_err().to_string().contains("did you mean `smile`?"));
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tracks<'a> {
    /// One for each bone, in the order in which the file first names them.
    pub bones: Vec<Track<'a, VmdBoneFrame>>,
    /// One for each morph, likewise.
    pub morphs: Vec<Track<'a, VmdMorphFrame>>,
    /// The camera, if it has keys.
    pub camera: Option<Track<'a, VmdCameraFrame>>,
    /// The light, if it has keys.
    pub light: Option<Track<'a, VmdLightFrame>>,
    /// The self-shadow settings, if they have keys.
    pub shadow: Option<Track<'a, VmdShadowFrame>>,
    /// Visibility and IK switches, if they have keys.
    pub property: Option<Track<'a, Property>>,
    bone_names: Names,
    morph_names: Names,
}

impl Motion {
    /// Groups the keys by name and sorts them by frame.
    pub fn tracks(&self) -> Tracks<'_> {
        let encoding = self.encoding;
        let (bones, morphs) = (group(&self.bones, encoding), group(&self.morphs, encoding));
        Tracks {
            bone_names: Names::new(bones.iter().map(Track::stored_name), encoding),
            morph_names: Names::new(morphs.iter().map(Track::stored_name), encoding),
            bones,
            morphs,
            camera: group(&self.cameras, encoding).pop(),
            light: group(&self.lights, encoding).pop(),
            shadow: group(&self.shadows, encoding).pop(),
            property: group(&self.properties, encoding).pop(),
        }
    }
}

impl<'a> Tracks<'a> {
    /// A bone's track, or an error with the nearest names.
    ///
    /// As in MMD, a name longer than the field matches its cut form. Spaces that pad a name need not be typed.
    pub fn bone(&self, name: &str) -> Result<&Track<'a, VmdBoneFrame>> {
        find(&self.bones, name, &self.bone_names)
    }

    /// A morph's track, found as [`Tracks::bone`] finds a bone's.
    pub fn morph(&self, name: &str) -> Result<&Track<'a, VmdMorphFrame>> {
        find(&self.morphs, name, &self.morph_names)
    }
}

fn find<'t, 'a, K: Key>(tracks: &'t [Track<'a, K>], name: &str, names: &Names) -> Result<&'t Track<'a, K>> {
    let section = K::SECTION;
    // The lists are public, so a track may no longer be where it was.
    let matches: Vec<_> = names.matching(name).iter().map(|&position| names.list[position].0).collect();
    let mut found = tracks.iter().filter(|track| matches.contains(&track.stored_name));
    match (found.next(), found.next()) {
        (Some(track), None) => Ok(track),
        (Some(one), Some(other)) => {
            Err(error!(Path, "`{name}` matches both `{}` and `{}`", one.name, other.name))
        }
        _ if tracks.is_empty() => {
            Err(error!(Path, "there is no {section} `{name}`: the motion has no {section} keys"))
        }
        _ => Err(error!(Path, "there is no {section} `{name}`{}", names.hint(name))),
    }
}
