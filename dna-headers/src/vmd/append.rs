//! Plays one motion after another.

use std::collections::{BTreeSet, HashMap};

use dna_runtime::Result;

use super::key::{Key, Name};
use super::track::group;
use super::{Encoding, Motion, Property, Warning};
use crate::dna::{VmdBoneFrame, VmdIkState, VmdMorphFrame};

impl Motion {
    /// Adds `other` one frame after the last key, with keys at the join so that neither changes the other.
    ///
    /// A bone, morph or switch that one part lacks is at rest during that part, unless the part has no model
    /// keys at all. The warnings and errors are those of [`Motion::shift`] and [`Motion::merge`].
    ///
    /// ```
    /// use dna_headers::{dna::VmdMorphFrame, vmd::Motion};
    ///
    /// let (mut first, mut second) = (Motion::default(), Motion::default());
    /// let key = VmdMorphFrame::default();
    /// first.morphs.push(VmdMorphFrame { frame: 9, weight: 0.0, ..key });
    /// second.morphs.push(VmdMorphFrame { frame: 50, weight: 1.0, ..key });
    /// first.append(second)?;
    /// assert_eq!([9.0, 10.0].map(|frame| first.tracks().morphs[0].sample(frame)), [0.0, 1.0]);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn append(&mut self, mut other: Self) -> Result<Vec<Warning>> {
        let (Some(end), Some(_)) = (self.last_frame(), other.last_frame()) else { return self.merge(other) };
        self.check_encoding(&other)?;
        other.shift(i64::from(end) + 1)?;
        let join = Join { end, start: end + 1, encoding: self.encoding };
        if self.moves_model() && other.moves_model() {
            join.rest(&mut self.bones, &mut other.bones, |name| VmdBoneFrame::new(name, 0));
            join.rest(&mut self.morphs, &mut other.morphs, |name| VmdMorphFrame {
                name,
                frame: 0,
                weight: 0.0,
            });
            let shown = |_| Property { frame: 0, visible: true.into(), ik: Vec::new() };
            join.rest(&mut self.properties, &mut other.properties, shown);
        }
        join.hold(&mut self.bones, &mut other.bones);
        join.hold(&mut self.morphs, &mut other.morphs);
        join.hold(&mut self.cameras, &mut other.cameras);
        join.hold(&mut self.lights, &mut other.lights);
        join.hold(&mut self.shadows, &mut other.shadows);
        join.hold(&mut self.properties, &mut other.properties);

        // An IK switch holds until a key mentions it again, so each part starts by stating them all.
        let states = self.properties.iter().chain(&other.properties).flat_map(|key| &key.ik);
        let names: BTreeSet<_> = states.map(VmdIkState::name).collect();
        let ik = names.into_iter().map(|name| VmdIkState { name, enabled: true.into() }).collect();
        let all_on = Property { frame: 0, visible: true.into(), ik };
        for keys in [&mut self.properties, &mut other.properties] {
            // Of two on the first frame, the later counts.
            if let Some(first) = keys.iter_mut().rev().min_by_key(|key| key.frame) {
                first.inherit(&all_on);
            }
        }
        self.merge(other)
    }
}

/// Where the earlier part ends and the later one starts.
struct Join {
    end: u32,
    start: u32,
    encoding: Encoding,
}

impl Join {
    /// Gives each part a key at rest on every track that only the other has.
    fn rest<K: Key>(&self, earlier: &mut Vec<K>, later: &mut Vec<K>, at_rest: impl Fn(Name) -> K) {
        let [before, after] = [&*earlier, &*later].map(|keys| {
            let mut names = BTreeSet::new();
            names.extend(keys.iter().map(Key::track));
            names
        });
        earlier.extend(after.difference(&before).map(|&name| moved(at_rest(name), self.end)));
        later.extend(before.difference(&after).map(|&name| moved(at_rest(name), self.start)));
    }

    /// Repeats the keys next to the join on either side of it, on every track that crosses it.
    fn hold<K: Key>(&self, earlier: &mut Vec<K>, later: &mut Vec<K>) {
        let tracks = group(later, self.encoding);
        let firsts: HashMap<_, _> =
            tracks.iter().map(|track| (track.stored_name(), track.key_at(0.0).clone())).collect();
        let tracks = group(earlier, self.encoding);
        let lasts: Vec<_> = tracks.iter().map(|track| track.key_at(self.end.into()).clone()).collect();
        for last in lasts {
            let Some(first) = firsts.get(&last.track()) else { continue };
            later.extend((first.time() != self.start).then(|| moved(first.clone(), self.start)));
            earlier.extend((last.time() != self.end).then(|| moved(last, self.end)));
        }
    }
}

fn moved<K: Key>(mut key: K, frame: u32) -> K {
    key.set_time(frame);
    key
}
