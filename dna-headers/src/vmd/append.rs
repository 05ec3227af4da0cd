//! Plays one motion after another.

use std::collections::{BTreeMap, BTreeSet};

use dna_runtime::Result;

use super::key::Key;
use super::name::{IK_NAME_LEN, Name};
use super::{Motion, Property, Warning};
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
    pub fn append(&mut self, other: Self) -> Result<Vec<Warning>> {
        Ok(self.append_all([other])?.concat())
    }

    /// [`Motion::append`] for each in turn, in time that grows only with the keys. It gives the warnings of each.
    pub fn append_all(&mut self, others: impl IntoIterator<Item = Self>) -> Result<Vec<Vec<Warning>>> {
        let (mut bones, mut morphs, mut cameras, mut lights, mut shadows, mut properties) =
            <(Ends<_>, Ends<_>, Ends<_>, Ends<_>, Ends<_>, Ends<_>)>::default();
        let (mut last_frame, mut switches, mut joins) = (self.last_frame(), Switches::default(), 0);
        switches.learn(&self.properties);
        let appended = others.into_iter().map(|mut other| {
            self.check_encoding(&other)?;
            switches.learn(&other.properties);
            if let (Some(end), Some(_)) = (last_frame, other.last_frame()) {
                other.shift(i64::from(end) + 1)?;
                let join = Join { end, rests: self.moves_model() && other.moves_model() };
                let bone = |name: Name| Some(VmdBoneFrame::new(name.stored(), 0));
                let morph = |name: Name| Some(VmdMorphFrame { name: name.stored(), frame: 0, weight: 0.0 });
                let shown = |_| Some(Property { frame: 0, visible: true.into(), ik: Vec::new() });
                bones.join(join, &mut self.bones, &mut other.bones, bone);
                morphs.join(join, &mut self.morphs, &mut other.morphs, morph);
                cameras.join(join, &mut self.cameras, &mut other.cameras, |_| None);
                lights.join(join, &mut self.lights, &mut other.lights, |_| None);
                shadows.join(join, &mut self.shadows, &mut other.shadows, |_| None);
                properties.join(join, &mut self.properties, &mut other.properties, shown);
                switches.state_all(&mut other.properties);
                joins += 1;
            }
            last_frame = last_frame.max(other.last_frame());
            Ok(self.take_in(other))
        });
        let warnings = appended.collect();
        if joins > 0 {
            switches.state_all(&mut self.properties);
        }
        warnings
    }
}

/// The IK switches so far. One holds until a key mentions it again, so each part starts by stating them all.
#[derive(Default)]
struct Switches(BTreeSet<Name<IK_NAME_LEN>>);

impl Switches {
    fn learn(&mut self, keys: &[Property]) {
        self.0.extend(keys.iter().flat_map(|key| &key.ik).map(|state| Name::of(state.name)));
    }

    fn state_all(&self, keys: &mut [Property]) {
        // Of two on the first frame, the later counts.
        if let Some(first) = keys.iter_mut().rev().min_by_key(|key| key.frame) {
            let on = self.0.iter().map(|name| VmdIkState { name: name.stored(), enabled: true.into() });
            first.inherit(on.collect::<Vec<_>>().iter());
        }
    }
}

#[derive(Clone, Copy)]
struct Join {
    /// The last frame of the earlier part.
    end: u32,
    /// Whether a track that one part lacks is at rest during it.
    rests: bool,
}

/// Each track's last key, among those that have been seen.
struct Ends<K> {
    seen: usize,
    last: BTreeMap<Name, K>,
}

impl<K> Default for Ends<K> {
    fn default() -> Self {
        Self { seen: 0, last: BTreeMap::new() }
    }
}

impl<K: Key> Ends<K> {
    /// Gives every track that crosses the join a key on either side of it.
    fn join(
        &mut self,
        Join { end, rests }: Join,
        earlier: &mut Vec<K>,
        later: &mut Vec<K>,
        at_rest: impl Fn(Name) -> Option<K>,
    ) {
        keep_best(&mut self.last, &earlier[self.seen..], |new, old| new >= old);
        self.seen = earlier.len();
        let mut first = BTreeMap::new();
        keep_best(&mut first, later, |new, old| new <= old);

        let at_rest = |name| at_rest(name).filter(|_| rests);
        for (&name, key) in &first {
            let (held, is_there) = match self.last.get(&name) {
                Some(last) => (Some(last.clone()), last.time() == end),
                None => (at_rest(name), false),
            };
            let Some(held) = held else { continue };
            earlier.extend((!is_there).then(|| moved(held, end)));
            later.extend((key.time() != end + 1).then(|| moved(key.clone(), end + 1)));
        }
        for (&name, last) in
            self.last.iter().take_while(|_| rests).filter(|(name, _)| !first.contains_key(name))
        {
            let Some(rest) = at_rest(name) else { break };
            earlier.extend((last.time() != end).then(|| moved(last.clone(), end)));
            later.push(moved(rest, end + 1));
        }
    }
}

/// Keeps one key of each track. `replaces` compares a later key's frame with that of the one so far.
fn keep_best<K: Key>(best: &mut BTreeMap<Name, K>, keys: &[K], replaces: impl Fn(u32, u32) -> bool) {
    for key in keys {
        let kept = best.entry(key.track()).or_insert_with(|| key.clone());
        if replaces(key.time(), kept.time()) {
            kept.clone_from(key);
        }
    }
}

fn moved<K: Key>(mut key: K, frame: u32) -> K {
    key.set_time(frame);
    key
}
