//! Gives bones and morphs other names.

use std::collections::{BTreeMap, HashMap};

use dna_runtime::internal::did_you_mean;
use dna_runtime::{Result, Text};

use super::error::{error, within};
use super::name::{IK_NAME_LEN, NAME_LEN, Name, Names, most_hints};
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
        let known = bones.names.texts().chain(morphs.names.texts()).chain(switches.names.texts());
        let known: Vec<_> = known.map(str::to_owned).collect();
        let whole_names = whole_names(&bones.names, &switches.names);

        let mut warnings = Vec::new();
        for (old, new) in pairs {
            let (old, new) = (old.as_ref(), new.as_ref());
            if bones.add(old, new)? + morphs.add(old, new)? + switches.add(old, new)? == 0 {
                let near = if warnings.len() < most_hints(known.len()) { &known[..] } else { &[] };
                let message = format!(
                    "no bone or morph is named `{old}`{}",
                    did_you_mean(old, near.iter().map(String::as_str))
                );
                warnings.push(Warning::new(WarningKind::Unmatched, message).about(old));
            }
            if let Some([whole]) = whole_names.get(old).map(Vec::as_slice) {
                switches.add(whole, new)?;
            }
        }
        warnings.extend(bones.joins().chain(morphs.joins()).chain(switches.joins()));

        self.apply(&bones, &morphs, &switches);
        Ok(warnings)
    }

    /// Stores every name in another encoding. If one is not text, or does not fit, it fails and changes nothing.
    ///
    /// The model's name and a name that is cut inside a character keep what they can, with a warning.
    pub fn reencode(&mut self, encoding: Encoding) -> Result<Vec<Warning>> {
        let (from, mut warnings) = (self.encoding, Vec::new());
        let bones = Changes::reencoded(
            "bone",
            [from, encoding],
            self.bones.iter().map(|key| key.name),
            &mut warnings,
        )?;
        let morphs = Changes::reencoded(
            "morph",
            [from, encoding],
            self.morphs.iter().map(|key| key.name),
            &mut warnings,
        )?;
        let states = self.properties.iter().flat_map(|key| &key.ik).map(|state| state.name);
        let switches = Changes::reencoded("IK switch", [from, encoding], states, &mut warnings)?;
        self.apply(&bones, &morphs, &switches);
        self.model = encoding.encode(&from.decode(&self.model)).unwrap_or_else(|cause| {
            warnings.push(Warning::new(WarningKind::Lost, format!("the model's name is left out: {cause}")));
            Text::EMPTY
        });
        self.encoding = encoding;
        Ok(warnings)
    }

    fn apply(
        &mut self,
        bones: &Changes<NAME_LEN>,
        morphs: &Changes<NAME_LEN>,
        switches: &Changes<IK_NAME_LEN>,
    ) {
        self.bones.iter_mut().for_each(|key| key.name = bones.apply(key.name));
        self.morphs.iter_mut().for_each(|key| key.name = morphs.apply(key.name));
        for state in self.properties.iter_mut().flat_map(|key| &mut key.ik) {
            state.name = switches.apply(state.name);
        }
    }
}

/// An IK switch has the longer field, so it may hold more of a name that is cut in the bone's keys.
fn whole_names(bones: &Names, switches: &Names<IK_NAME_LEN>) -> HashMap<String, Vec<String>> {
    let mut found = HashMap::<_, Vec<_>>::new();
    for (name, text) in switches.list.iter().filter(|(name, _)| name.bytes().len() >= NAME_LEN) {
        if let Some(bone) = bones.position(Name::cut(name.bytes())) {
            found.entry(bones.list[bone].1.clone()).or_default().push(text.clone());
        }
    }
    found
}

/// The new names for one kind of record.
struct Changes<const N: usize> {
    owner: &'static str,
    encoding: Encoding,
    names: Names<N>,
    new_names: HashMap<Name<N>, Text<N>>,
}

impl<const N: usize> Changes<N> {
    fn new(owner: &'static str, encoding: Encoding, names: impl Iterator<Item = Text<N>>) -> Self {
        Self { owner, encoding, names: Names::new(names.map(Name::of), encoding), new_names: HashMap::new() }
    }

    fn reencoded(
        owner: &'static str,
        [from, to]: [Encoding; 2],
        names: impl Iterator<Item = Text<N>>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut changes = Self::new(owner, from, names);
        for (name, text) in changes.names.list.iter().filter(|(name, _)| from != to && !name.lost_its_start())
        {
            let whole = text.strip_suffix(char::REPLACEMENT_CHARACTER).filter(|_| name.bytes().len() == N);
            warnings.extend(whole.map(|whole| {
                Warning::new(
                    WarningKind::Lost,
                    format!("the {owner} name `{whole}` loses half a character at its end"),
                )
            }));
            if whole.unwrap_or(text).contains(char::REPLACEMENT_CHARACTER) {
                return Err(error!(
                    Value,
                    "the {owner} name `{text}` is not {from} text; name the encoding that it has"
                ));
            }
            let stored = to
                .encode(whole.unwrap_or(text))
                .map_err(|cause| within(format_args!("rename the {owner} first"), cause))?;
            changes.new_names.insert(*name, stored);
        }
        Ok(changes)
    }

    /// Returns how many names `old` matches.
    fn add(&mut self, old: &str, new: &str) -> Result<usize> {
        let (owner, matches) = (self.owner, self.names.matching(old));
        for &position in matches {
            let stored = self.encoding.encode(new);
            let stored =
                stored.map_err(|cause| within(format_args!("cannot rename the {owner} `{old}`"), cause))?;
            let other = self.new_names.insert(self.names.list[position].0, stored);
            if let Some(other) = other.filter(|other| *other != stored) {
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
        self.new_names.get(&Name::of(name)).copied().unwrap_or(name)
    }

    fn joins(&self) -> impl Iterator<Item = Warning> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (name, text) in &self.names.list {
            sources.entry(Name::of(self.apply(name.stored()))).or_default().push(text.as_str());
        }
        sources.into_iter().filter(|(_, old)| old.len() > 1).map(|(new, old)| {
            let (old, new) = (old.join("` and `"), new.text(self.encoding));
            Warning::new(WarningKind::Joined, format!("`{old}` are now one {}, `{new}`", self.owner))
        })
    }
}
