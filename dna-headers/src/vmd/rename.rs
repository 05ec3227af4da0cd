//! Gives bones and morphs other names.

use std::collections::{BTreeMap, BTreeSet};

use dna_runtime::internal::did_you_mean;
use dna_runtime::{Result, Text};

use super::error::{error, within};
use super::{Encoding, Motion, Warning, WarningKind};

impl Motion {
    /// Renames bones, morphs and IK switches, given pairs of an old and a new name.
    ///
    /// All pairs apply at once, so two names can be swapped. Old names are matched as in
    /// [`Tracks::bone`](super::Tracks::bone); one that matches nothing gives a warning with the nearest ones. If
    /// a new name cannot be stored, or a track would get two, it fails and changes nothing.
    ///
    /// ```
    /// use dna_headers::{dna::VmdBoneFrame, vmd::Motion};
    ///
    /// let mut motion = Motion::default();
    /// motion.bones.push(VmdBoneFrame::new(motion.encoding.encode("center")?, 0));
    /// assert!(motion.rename(&[("center", "センター")])?.is_empty());
    /// assert_eq!(motion.tracks().bones[0].name(), "センター");
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn rename(&mut self, pairs: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Vec<Warning>> {
        let encoding = self.encoding;
        let mut bones = Changes::new("bone", encoding, self.bones.iter().map(|key| key.name));
        let mut morphs = Changes::new("morph", encoding, self.morphs.iter().map(|key| key.name));
        let states = self.properties.iter().flat_map(|key| &key.ik);
        let mut switches = Changes::new("IK switch", encoding, states.map(|state| state.name));
        let known: Vec<_> = bones.texts().chain(morphs.texts()).chain(switches.texts()).collect();

        let mut warnings = Vec::new();
        for (old, new) in pairs {
            let (old, new) = (old.as_ref(), new.as_ref());
            if bones.add(old, new)? + morphs.add(old, new)? + switches.add(old, new)? == 0 {
                let hint = did_you_mean(old, known.iter().map(|name| name.trim_end_matches(' ')));
                let message = format!("no bone or morph is named `{old}`{hint}");
                warnings.push(Warning::new(WarningKind::Unmatched, message).about(old));
            }
            if let Some(whole) = whole_name(old, &bones, &switches) {
                switches.add(&whole, new)?;
            }
        }
        warnings.extend(bones.joins().chain(morphs.joins()).chain(switches.joins()));

        self.bones.iter_mut().for_each(|key| key.name = bones.apply(key.name));
        self.morphs.iter_mut().for_each(|key| key.name = morphs.apply(key.name));
        for state in self.properties.iter_mut().flat_map(|key| &mut key.ik) {
            state.name = switches.apply(state.name);
        }
        Ok(warnings)
    }
}

/// An IK switch has the longer field, so it may hold more of a name that is cut in the bone's keys.
fn whole_name<const B: usize, const S: usize>(
    cut: &str,
    bones: &Changes<B>,
    switches: &Changes<S>,
) -> Option<String> {
    let encoding = bones.encoding;
    let bone = bones.names.iter().find(|name| name.as_bytes().len() == B && encoding.decode(name) == cut)?;
    let mut longer = switches.names.iter().filter(|name| name.as_bytes().starts_with(bone.as_bytes()));
    longer.next().filter(|_| longer.next().is_none()).map(|name| encoding.decode(name))
}

/// The new names for one kind of record.
struct Changes<const N: usize> {
    owner: &'static str,
    encoding: Encoding,
    names: Vec<Text<N>>,
    new_names: BTreeMap<Text<N>, Text<N>>,
}

impl<const N: usize> Changes<N> {
    fn new(owner: &'static str, encoding: Encoding, names: impl Iterator<Item = Text<N>>) -> Self {
        // `extend` inserts one at a time, where `collect` would first buffer a name for every key.
        let mut distinct = BTreeSet::new();
        distinct.extend(names);
        Self { owner, encoding, names: distinct.into_iter().collect(), new_names: BTreeMap::new() }
    }

    fn texts(&self) -> impl Iterator<Item = String> {
        self.names.iter().map(|name| self.encoding.decode(name))
    }

    /// Returns how many names `old` matches.
    fn add(&mut self, old: &str, new: &str) -> Result<usize> {
        let (owner, matches) = (self.owner, self.encoding.matching(old, &self.names));
        for &name in &matches {
            let stored = self.encoding.encode(new);
            let stored =
                stored.map_err(|cause| within(format_args!("cannot rename the {owner} `{old}`"), cause))?;
            if let Some(other) = self.new_names.insert(name, stored).filter(|other| *other != stored) {
                let other = self.encoding.decode(&other);
                return Err(error!(
                    Value,
                    "the {owner} `{old}` is given two new names, `{other}` and `{new}`"
                ));
            }
        }
        Ok(matches.len())
    }

    fn apply(&self, name: Text<N>) -> Text<N> {
        self.new_names.get(&name).copied().unwrap_or(name)
    }

    fn joins(&self) -> impl Iterator<Item = Warning> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (&name, text) in self.names.iter().zip(self.texts()) {
            sources.entry(self.apply(name)).or_default().push(text);
        }
        sources.into_iter().filter(|(_, old)| old.len() > 1).map(|(new, old)| {
            let (old, new) = (old.join("` and `"), self.encoding.decode(&new));
            Warning::new(WarningKind::Joined, format!("`{old}` are now one {}, `{new}`", self.owner))
        })
    }
}
