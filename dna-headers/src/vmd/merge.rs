//! Moves motions in time and lays one over another.

use std::collections::{HashMap, HashSet};

use dna_runtime::Result;

use super::error::error;
use super::key::{Key, each_section};
use super::{Motion, Version, Warning, WarningKind};

impl Motion {
    /// Moves every key by `frames`. If one would leave the range of frame numbers, it fails and changes nothing.
    pub fn shift(&mut self, frames: i64) -> Result<()> {
        let moved = |frame: u32| u32::try_from(frames.saturating_add(frame.into())).ok();
        let stuck =
            each_section!([self], |keys| keys.iter().map(Key::time).find(|&frame| moved(frame).is_none()));
        if let Some(frame) = stuck.into_iter().flatten().next() {
            return Err(error!(
                Value,
                "the key at frame {frame} cannot move by {frames}: frames run from 0 to {}",
                u32::MAX
            ));
        }
        each_section!(mut[self], |keys| for key in keys {
            key.set_time(moved(key.time()).unwrap_or_default());
        });
        Ok(())
    }

    /// Adds the keys of `other`. Where both have one on the same track and frame, that of `other` wins.
    ///
    /// The model name stays, unless only `other` moves a model. Tails are dropped, since they may only make
    /// sense where they were. The warnings tell of all this. It fails if the encodings differ.
    ///
    /// ```
    /// use dna_headers::{dna::VmdCameraFrame, vmd::Motion};
    ///
    /// let mut first = Motion::default();
    /// first.cameras.push(VmdCameraFrame::new(0));
    /// let mut second = first.clone();
    /// second.shift(60)?;
    /// assert!(first.merge(second)?.is_empty());
    /// assert_eq!((first.cameras.len(), first.last_frame()), (2, Some(60)));
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn merge(&mut self, mut other: Self) -> Result<Vec<Warning>> {
        self.check_encoding(&other)?;
        let mut warnings = Vec::new();
        if other.moves_model() && self.model != other.model {
            if self.moves_model() {
                let (ours, theirs) = (self.encoding.decode(&self.model), self.encoding.decode(&other.model));
                let message =
                    format!("keys made for the model {theirs:?} are merged into a motion for {ours:?}");
                warnings.push(Warning::new(WarningKind::Joined, message));
            } else {
                self.model = other.model;
            }
        }
        if (self.moves_model() && other.moves_scene()) || (self.moves_scene() && other.moves_model()) {
            let message =
                "model keys and camera or light keys are now in one motion; MMD keeps them in separate files";
            warnings.push(Warning::new(WarningKind::Joined, message.to_owned()));
        }
        for tail in [std::mem::take(&mut self.tail), other.tail].iter().filter(|tail| !tail.is_empty()) {
            warnings
                .push(Warning::new(WarningKind::Tail, format!("a tail of {} bytes is dropped", tail.len())));
        }
        if self.version != other.version {
            self.version = Version::V2;
        }
        self.last_section = self.last_section.max(other.last_section);

        let earlier: HashMap<_, _> = self.properties.iter().map(|key| (key.frame, key)).collect();
        for key in &mut other.properties {
            if let Some(earlier) = earlier.get(&key.frame) {
                key.inherit(earlier);
            }
        }
        warnings.extend(overlay(&mut self.bones, other.bones));
        warnings.extend(overlay(&mut self.morphs, other.morphs));
        warnings.extend(overlay(&mut self.cameras, other.cameras));
        warnings.extend(overlay(&mut self.lights, other.lights));
        warnings.extend(overlay(&mut self.shadows, other.shadows));
        warnings.extend(overlay(&mut self.properties, other.properties));
        Ok(warnings)
    }

    pub(super) fn check_encoding(&self, other: &Self) -> Result<()> {
        if self.encoding != other.encoding {
            let (ours, theirs) = (self.encoding, other.encoding);
            return Err(error!(
                Value,
                "names in {theirs} cannot be merged with names in {ours}; choose one encoding for both"
            ));
        }
        Ok(())
    }

    pub(super) fn moves_model(&self) -> bool {
        !(self.bones.is_empty() && self.morphs.is_empty() && self.properties.is_empty())
    }

    fn moves_scene(&self) -> bool {
        !(self.cameras.is_empty() && self.lights.is_empty() && self.shadows.is_empty())
    }
}

fn overlay<K: Key>(keys: &mut Vec<K>, added: Vec<K>) -> Option<Warning> {
    let taken: HashSet<_> = added.iter().map(|key| (key.track(), key.time())).collect();
    let before = keys.len();
    keys.retain(|key| !taken.contains(&(key.track(), key.time())));
    let replaced = before - keys.len();
    keys.extend(added);
    let message =
        format!("{} keys replaced by later ones on the same track and frame: {replaced}", K::SECTION);
    (replaced > 0).then(|| Warning::new(WarningKind::Duplicate, message))
}
