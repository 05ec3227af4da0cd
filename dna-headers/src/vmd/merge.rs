//! Moves motions in time and lays one over another.

use std::collections::HashMap;

use dna_runtime::Result;

use super::error::error;
use super::key::{Key, each_section};
use super::name::Name;
use super::{Motion, Property, Section, Version, Warning, WarningKind};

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
    pub fn merge(&mut self, other: Self) -> Result<Vec<Warning>> {
        Ok(self.merge_all([other])?.concat())
    }

    /// [`Motion::merge`] for each in turn, in time that grows only with the keys. It gives the warnings of each.
    pub fn merge_all(&mut self, others: impl IntoIterator<Item = Self>) -> Result<Vec<Vec<Warning>>> {
        let mut layers: [Layers; 6] = Default::default();
        let mut lay =
            |motion: &Self| each_section!([motion], |keys| layers[section_of(keys) as usize].add(keys));
        lay(self);
        let mut properties: HashMap<_, _> =
            self.properties.iter().zip(0..).map(|(key, at)| (key.frame, at)).collect();
        let merged = others.into_iter().map(|mut other| {
            self.check_encoding(&other)?;
            // Of two on one frame, the later counts.
            for key in other.properties.iter_mut().rev() {
                if let Some(earlier) = properties.remove(&key.frame) {
                    let earlier: &Property = &self.properties[earlier];
                    key.inherit(earlier.ik.iter());
                }
            }
            properties.extend(
                other.properties.iter().zip(self.properties.len()..).map(|(key, at)| (key.frame, at)),
            );
            let mut warnings = self.take_in(other);
            warnings.extend(lay(self).into_iter().flatten());
            Ok(warnings)
        });
        let warnings = merged.collect();
        each_section!(mut[self], |keys| layers[section_of(keys) as usize].drop_covered(keys));
        warnings
    }

    /// Puts the keys of `other` after its own.
    pub(super) fn take_in(&mut self, other: Self) -> Vec<Warning> {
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
        self.bones.extend(other.bones);
        self.morphs.extend(other.morphs);
        self.cameras.extend(other.cameras);
        self.lights.extend(other.lights);
        self.shadows.extend(other.shadows);
        self.properties.extend(other.properties);
        warnings
    }

    pub(super) fn check_encoding(&self, other: &Self) -> Result<()> {
        if self.encoding != other.encoding {
            let (ours, theirs) = (self.encoding, other.encoding);
            return Err(error!(
                Value,
                "names in {theirs} cannot be merged with names in {ours}; `makesdna vmd convert --to-encoding` gives both the same"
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

fn section_of<K: Key>(_: &[K]) -> Section {
    K::SECTION
}

/// The motions that lie end to end in one section's keys.
#[derive(Default)]
struct Layers {
    len: usize,
    /// For each track and frame: where the last layer that has it starts, and how many keys that has there.
    top: HashMap<(Name, u32), (usize, usize)>,
}

impl Layers {
    /// Takes the keys that are new since the last call as a layer.
    fn add<K: Key>(&mut self, keys: &[K]) -> Option<Warning> {
        let (start, mut replaced) = (std::mem::replace(&mut self.len, keys.len()), 0);
        for key in &keys[start..] {
            let (layer, count) = self.top.entry((key.track(), key.time())).or_insert((start, 0));
            if *layer != start {
                replaced += std::mem::take(count);
            }
            (*layer, *count) = (start, *count + 1);
        }
        let message =
            format!("{} keys replaced by later ones on the same track and frame: {replaced}", K::SECTION);
        (replaced > 0).then(|| Warning::new(WarningKind::Duplicate, message))
    }

    fn drop_covered<K: Key>(&self, keys: &mut Vec<K>) {
        let mut positions = 0..;
        keys.retain(|key| positions.next() >= self.top.get(&(key.track(), key.time())).map(|top| top.0));
    }
}
