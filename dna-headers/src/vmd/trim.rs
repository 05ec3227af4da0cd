//! Cuts a motion down to a range of frames.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use dna_runtime::Result;

use super::error::error;
use super::key::{Key, each_section};
use super::track::group;
use super::{BonePose, CameraPose, Curve, Encoding, LightPose, Motion, Property};
use super::{Track, Warning, WarningKind};
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame, VmdShadowFrame};

/// How far a refitted curve may stray, as a share of the move between the two original keys.
const TOLERANCE: f64 = 0.005;
/// At most this many frames of an interval are compared, which bounds the work on a very long one.
const PROBES: u32 = 256;

impl Motion {
    /// Keeps the frames in `range`, adding keys so that the pose at its edges stays what it was.
    ///
    /// An interval that an edge cuts gets the matching part of its curve, and more keys where one curve cannot
    /// follow the original within 0.5% of the move. Frames keep their numbers; see [`Motion::shift`]. Keys come
    /// out in order of frame.
    ///
    /// ```
    /// use dna_headers::{dna::VmdMorphFrame, vmd::Motion};
    ///
    /// let mut motion = Motion::default();
    /// let key = VmdMorphFrame::default();
    /// motion.morphs = vec![key, VmdMorphFrame { frame: 100, weight: 1.0, ..key }];
    /// motion.trim(25..=50)?;
    /// let kept: Vec<_> = motion.morphs.iter().map(|key| (key.frame, key.weight)).collect();
    /// assert_eq!(kept, [(25, 0.25), (50, 0.5)]);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn trim(&mut self, range: RangeInclusive<u32>) -> Result<Vec<Warning>> {
        let (start, end) = range.into_inner();
        if start > end {
            return Err(error!(Value, "the range starts at frame {start}, after its end at frame {end}"));
        }
        let mut warnings = Vec::new();
        if let Some(last) = self.last_frame().filter(|&last| last < start) {
            let message = format!(
                "the range starts after the last key, at frame {last}, so only the final pose is kept"
            );
            warnings.push(Warning::new(WarningKind::Value, message));
        }
        if let Some(camera) = group(&self.cameras, self.encoding).pop() {
            for frame in (start..=end).step_by((end - start).max(1) as usize) {
                let fov = camera.sample(frame.into()).fov;
                if (fov - fov.round()).abs() > 1e-3 {
                    let message = format!(
                        "the field of view at frame {frame} is rounded from {fov:.2}, because a key holds whole degrees"
                    );
                    warnings.push(Warning::new(WarningKind::Value, message));
                }
            }
        }
        let encoding = self.encoding;
        // An IK switch holds until a key mentions it again, so the dropped keys may still matter.
        let properties = group(&self.properties, encoding);
        let dropped = properties.iter().flat_map(Track::keys).filter(|key| key.frame < start);
        let dropped: Vec<_> = dropped.flat_map(|key| &key.ik).copied().collect();
        each_section!(mut[self], |keys| trim_section(keys, encoding, start, end));
        if let Some(first) = self.properties.iter_mut().rfind(|key| key.frame == start) {
            first.inherit(dropped.iter());
        }
        Ok(warnings)
    }
}

/// Works in place, so that a large motion is not held twice.
fn trim_section<K: Cut>(keys: &mut Vec<K>, encoding: Encoding, start: u32, end: u32) {
    let added = edge_keys(keys, encoding, start, end);
    let replaced: HashSet<_> = added.iter().map(|key| (key.track(), key.time())).collect();
    keys.retain(|key| (start..=end).contains(&key.time()) && !replaced.contains(&(key.track(), key.time())));
    keys.extend(added);
    keys.sort_by_cached_key(Key::time);
}

/// The keys that are new, or have new curves, because an edge cuts their interval.
fn edge_keys<K: Cut>(keys: &[K], encoding: Encoding, start: u32, end: u32) -> Vec<K> {
    let mut added = Vec::new();
    for track in group(keys, encoding) {
        let (first, last) = (track.frames[0], track.frames[track.frames.len() - 1]);
        // A track that lies outside the range holds one pose throughout it.
        let mut previous = if first > end { start } else { first.max(start) };
        if track.frames.binary_search(&previous).is_err() {
            added.push(key_on(&track, previous));
        }
        let inner = track.frames.iter().copied().filter(|&frame| frame < end);
        let closing = (first < end && last >= end && K::MOVES).then_some(end);
        for frame in inner.chain(closing) {
            if frame > previous {
                push_interval(&track, previous, frame, &mut added);
                previous = frame;
            }
        }
    }
    added
}

/// The track's own key on `frame`, or a new one with the pose there.
fn key_on<K: Cut>(track: &Track<'_, K>, frame: u32) -> K {
    let mut key = track.key_at(frame.into()).clone();
    if key.time() != frame {
        key.take_pose(track, frame.into());
        key.set_time(frame);
    }
    key
}

/// Adds the keys that lead from `start` to `end`, between which the track has none, unless it has both.
fn push_interval<K: Cut>(track: &Track<'_, K>, start: u32, end: u32, added: &mut Vec<K>) {
    let (from, to, _) = track.around(f64::from(start) + 0.5);
    if (from.time(), to.time()) == (start, end) {
        return;
    }
    let time = |frame: u32| f64::from(frame - from.time()) / f64::from(to.time() - from.time());
    let whole = to.curve_list();
    let parts: Vec<_> = whole.iter().map(|curve| curve.part(time(start), time(end))).collect();
    let strays = |(whole, part): (&Curve, &Curve)| {
        let (low, high) = (whole.weight(time(start)), whole.weight(time(end)));
        (start..end).step_by((end - start).div_ceil(PROBES) as usize).any(|frame| {
            let fitted = low + (high - low) * part.weight(f64::from(frame - start) / f64::from(end - start));
            (fitted - whole.weight(time(frame))).abs() > TOLERANCE
        })
    };
    if whole.iter().zip(&parts).any(strays) {
        let middle = start.midpoint(end);
        push_interval(track, start, middle, added);
        return push_interval(track, middle, end, added);
    }
    let mut key = key_on(track, end);
    key.set_curve_list(&parts);
    added.push(key);
}

/// How a key is made between two others.
trait Cut: Key {
    /// Whether values change between keys, rather than step.
    const MOVES: bool = true;

    fn take_pose(&mut self, _track: &Track<'_, Self>, _frame: f64) {}
}

impl Cut for VmdBoneFrame {
    fn take_pose(&mut self, track: &Track<'_, Self>, frame: f64) {
        let BonePose { translation, rotation } = track.sample(frame);
        *self = Self { translation, rotation, ..*self };
    }
}

impl Cut for VmdCameraFrame {
    fn take_pose(&mut self, track: &Track<'_, Self>, frame: f64) {
        let CameraPose { distance, target, rotation, fov, .. } = track.sample(frame);
        *self = Self { distance, target, rotation, fov: fov.round() as u32, ..*self };
    }
}

impl Cut for VmdMorphFrame {
    fn take_pose(&mut self, track: &Track<'_, Self>, frame: f64) {
        self.weight = track.sample(frame);
    }
}

impl Cut for VmdLightFrame {
    fn take_pose(&mut self, track: &Track<'_, Self>, frame: f64) {
        let LightPose { color, direction } = track.sample(frame);
        *self = Self { color, direction, ..*self };
    }
}

impl Cut for VmdShadowFrame {
    const MOVES: bool = false;
}

impl Cut for Property {
    const MOVES: bool = false;
}
