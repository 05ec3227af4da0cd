//! Finds what is odd about a motion, but does not stop it being read.

use std::collections::BTreeSet;

use dna_runtime::Error;

use super::key::Key;
use super::name::Name;
use super::section::Count;
use super::track::group;
use super::view::{measure, record};
use super::{Curve, Encoding, Motion, Section, View, Warning, WarningKind};
use crate::dna::VmdBoneFrame;

impl Motion {
    /// What is odd about the motion: cut names, repeated keys, a tail and so on.
    pub fn warnings(&self) -> Vec<Warning> {
        find(&self.bones, self)
    }
}

impl View<'_> {
    /// What is odd about the file, with names read as CP932. This looks at every key.
    pub fn warnings(&self) -> Vec<Warning> {
        find(self.bones(), &self.to_motion_with(Vec::new(), self.morphs().to_vec()))
    }
}

/// The bone keys come apart from the rest so that a view need not copy them.
fn find(bones: &[VmdBoneFrame], rest: &Motion) -> Vec<Warning> {
    let mut found = Findings { encoding: rest.encoding, warnings: rest.notes.clone(), names: Vec::new() };
    found.name("model", Name::of(rest.model));
    found.tracks(bones);
    found.tracks(&rest.morphs);
    found.tracks(&rest.cameras);
    found.tracks(&rest.lights);
    found.tracks(&rest.shadows);
    found.tracks(&rest.properties);
    let ik_names: BTreeSet<_> =
        rest.properties.iter().flat_map(|key| &key.ik).map(|state| Name::of(state.name)).collect();
    ik_names.into_iter().for_each(|name| found.name("IK", name));
    found.encoding();

    const NOT_FINITE: &str = "a number that is not finite";
    const TOO_HIGH: &str = "a curve coordinate above 127, which counts as 127";
    let not_finite = |lists: &[&[f32]]| lists.iter().copied().flatten().any(|value| !value.is_finite());
    let too_high =
        |curves: &[Curve]| curves.iter().flat_map(|curve| curve.coordinates()).any(|at| at > Curve::END);
    found.values(bones, "only zeros, as a hole in a damaged file has; `--recover` drops such keys", is_blank);
    let is_no_turn = |key: &VmdBoneFrame| {
        let length: f32 = key.rotation().iter().map(|part| part * part).sum();
        length.is_finite() && length != 0.0 && !(0.25..4.0).contains(&length)
    };
    found.values(
        bones,
        "a rotation that is far from a unit quaternion; it is x, y, z, w, not angles",
        is_no_turn,
    );
    found.values(bones, NOT_FINITE, |key| not_finite(&[&key.translation(), &key.rotation()]));
    found.values(&rest.morphs, NOT_FINITE, |key| not_finite(&[&[key.weight]]));
    found.values(&rest.cameras, NOT_FINITE, |key| {
        not_finite(&[&[key.distance], &key.target(), &key.rotation()])
    });
    found.values(&rest.lights, NOT_FINITE, |key| not_finite(&[&key.color(), &key.direction()]));
    found.values(&rest.shadows, NOT_FINITE, |key| not_finite(&[&[key.distance]]));
    found.values(bones, TOO_HIGH, |key| too_high(&key.interpolation().to_array()));
    found.values(&rest.cameras, TOO_HIGH, |key| too_high(&key.interpolation().to_array()));
    let unread = "curves in the first 16 bytes alone, so Y, Z and rotation play as straight lines";
    found.values(bones, unread, VmdBoneFrame::has_unread_curves);
    found.tail(bones.len(), rest);
    found.warnings
}

pub(super) fn is_blank(key: &VmdBoneFrame) -> bool {
    bytemuck::bytes_of(key) == [0; size_of::<VmdBoneFrame>()]
}

struct Findings {
    encoding: Encoding,
    warnings: Vec<Warning>,
    /// The names that are whole, a line each.
    names: Vec<u8>,
}

impl Findings {
    fn name<const N: usize>(&mut self, owner: &str, name: Name<N>) {
        let (text, is_full) = (name.text(self.encoding), name.bytes().len() == N);
        if !is_full && !name.lost_its_start() {
            self.names.extend([name.bytes(), b"\n"].concat());
        }
        let fault = match text.find(char::REPLACEMENT_CHARACTER).map(|at| text[at..].chars().count()) {
            _ if name.lost_its_start() => {
                "starts with a NUL, so it matches nothing in a model; rename it".to_owned()
            }
            Some(1) => "is cut inside a character".to_owned(),
            Some(_) => format!("is not {} text; it may be in another encoding", self.encoding),
            None if text != text.trim() => "is padded with spaces, so it may not match".to_owned(),
            None if is_full => format!("fills all {N} bytes, so it may be cut"),
            None => return,
        };
        self.warnings
            .push(Warning::new(WarningKind::Name, format!("the {owner} name {text:?} {fault}")).about(&text));
    }

    /// One hint takes the place of a warning for each name that the wrong encoding garbles.
    fn encoding(&mut self) {
        let Some(likelier) = self.encoding.likelier(&self.names) else { return };
        let first = self.names.split(|&byte| byte == b'\n').find(|name| !name.is_ascii()).unwrap_or_default();
        let [now, then] = [self.encoding, likelier].map(|it| it.0.decode_without_bom_handling(first).0);
        let label = likelier.to_string().to_lowercase();
        let message = format!(
            "the names may be {likelier} text, in which `{now}` is `{then}`; try `--encoding {label}`"
        );
        self.warnings.retain(|warning| warning.kind() != WarningKind::Name);
        self.warnings.push(Warning::new(WarningKind::Encoding, message));
    }

    fn tracks<K: Key>(&mut self, keys: &[K]) {
        let (section, tracks) = (K::SECTION, group(keys, self.encoding));
        tracks.iter().for_each(|track| self.name(section.name(), track.stored_name()));
        if let Some(first) = tracks.iter().find(|track| track.repeats() > 0) {
            let repeats: usize = tracks.iter().map(|track| track.repeats()).sum();
            let place = if section <= Section::Morph {
                format!(", first in {:?}", first.name())
            } else {
                String::new()
            };
            let message =
                format!("duplicate {section} keys: {repeats}{place}; of two on one frame, the later wins");
            self.warnings.push(Warning::new(WarningKind::Duplicate, message));
        }
    }

    fn values<K: Key>(&mut self, keys: &[K], fault: &str, is_odd: impl Fn(&K) -> bool) {
        let mut odd = keys.iter().enumerate().filter(|(_, key)| is_odd(key));
        if let Some((index, key)) = odd.next() {
            let others = match odd.count() {
                0 => String::new(),
                more => format!(" (and {more} more)"),
            };
            let message = format!("{} key {index} at frame {}{others} has {fault}", K::SECTION, key.time());
            self.warnings.push(Warning::new(WarningKind::Value, message));
        }
    }

    fn tail(&mut self, bone_count: usize, rest: &Motion) {
        if rest.tail.is_empty() {
            return;
        }
        let section_len = |section| {
            let count = if section == Section::Bone { bone_count } else { rest.count(section)? };
            Some(size_of::<Count>() + count * record(section, rest.version).1)
        };
        let offset = rest.version.header_len()
            + Section::ALL.into_iter().filter_map(section_len).sum::<usize>()
            + rest.properties.iter().map(|key| size_of_val(&key.ik[..])).sum::<usize>();
        let mut message =
            format!("a tail of {} bytes at offset {offset} is not read as keys", rest.tail.len());
        let next = rest.written_last().and_then(Section::next);
        if super::is_vmd(&rest.tail) {
            message += " (it is another motion: cut the file there, and merge the two)";
        } else if let Some(Err(fault)) = next.map(|next| measure(next, rest.version, &rest.tail, offset)) {
            message += &format!(" ({})", Error::from(fault));
        }
        self.warnings.push(Warning::new(WarningKind::Tail, message));
    }
}
