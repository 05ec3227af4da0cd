//! Drops the keys that curves can stand in for.

use dna_runtime::Result;

use super::error::error;
use super::fit::curve_through;
use super::key::Key;
use super::pose::{MOST_CURVES, Moving, arc, pose_at};
use super::track::group;
use super::{BonePose, CameraPose, Encoding, LightPose, Motion, Section, Track};
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame};

/// The most frames that one new interval covers, unless nothing moves in it. This bounds the work for each key.
const LONGEST: u32 = 1024;

/// How far a reduced motion may be from the original, on any whole frame.
///
/// ```no_run
/// let mut tolerance = dna_headers::vmd::Tolerance::default();
/// tolerance.distance = 0.05;
/// let mut motion = dna_headers::vmd::Motion::open("dance.vmd")?;
/// println!("the worst error: {:?}", motion.reduce(tolerance)?.distance);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    /// For a bone's translation and the camera's target and distance, in MMD's units. The default is 0.01.
    pub distance: f64,
    /// For a bone's rotation and the camera's angles and field of view, in degrees. The default is 0.1.
    pub angle: f64,
    /// For a morph's weight and the light's numbers. The default is 0.005.
    pub weight: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { distance: 0.01, angle: 0.1, weight: 0.005 }
    }
}

/// The worst errors that [`Motion::reduce`] made. One is `None` if nothing of its kind changed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reduction {
    /// Of those that [`Tolerance::distance`] bounds.
    pub distance: Option<Deviation>,
    /// Of those that [`Tolerance::angle`] bounds.
    pub angle: Option<Deviation>,
    /// Of those that [`Tolerance::weight`] bounds.
    pub weight: Option<Deviation>,
}

/// How far a reduced track is from the original, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// In the unit of its tolerance.
    pub error: f64,
    /// The kind of track.
    pub section: Section,
    /// The bone or morph.
    pub name: String,
    /// The time.
    pub frame: u32,
}

/// A distance, an angle and a weight.
type Errors = [f64; 3];

impl Motion {
    /// Drops keys and fits the curves of the others, so that no whole frame changes by more than `tolerance`.
    ///
    /// The keys that stay keep their frames and values. Among them are each track's first and last, those that
    /// switch physics or the projection, and the camera's cuts. Shadow and property keys are left alone.
    ///
    /// ```
    /// use dna_headers::{dna::VmdMorphFrame, vmd::{Motion, Tolerance}};
    ///
    /// let mut motion = Motion::default();
    /// let key = |frame| VmdMorphFrame { frame, weight: frame as f32 / 64.0, ..VmdMorphFrame::default() };
    /// motion.morphs.extend((0..=64).map(key));
    /// let worst = motion.reduce(Tolerance::default())?;
    /// assert_eq!((motion.morphs.len(), worst.weight), (2, None));
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn reduce(&mut self, tolerance: Tolerance) -> Result<Reduction> {
        let limits = [tolerance.distance, tolerance.angle, tolerance.weight];
        if let Some(limit) = limits.iter().find(|limit| !(0.0..f64::INFINITY).contains(*limit)) {
            return Err(error!(Value, "a tolerance is a finite number from 0 up, not {limit}"));
        }
        let mut reducer = Reducer { limits, encoding: self.encoding, worst: Default::default() };
        self.bones = reducer.section(&self.bones);
        self.morphs = reducer.section(&self.morphs);
        self.cameras = reducer.section(&self.cameras);
        self.lights = reducer.section(&self.lights);
        let [distance, angle, weight] = reducer.worst;
        Ok(Reduction { distance, angle, weight })
    }
}

struct Reducer {
    limits: Errors,
    encoding: Encoding,
    worst: [Option<Deviation>; 3],
}

/// A key with the curves that lead to it from an earlier one, and their largest errors, each with its frame.
struct Leap<K> {
    key: K,
    worst: [(f64, u32); 3],
}

impl Reducer {
    fn section<K: Reducible>(&mut self, keys: &[K]) -> Vec<K> {
        let mut kept = Vec::new();
        for track in group(keys, self.encoding) {
            let (keys, mut from) = (track.keys(), 0);
            kept.push(keys[0].clone());
            for stop in (1..keys.len()).filter(|&at| at + 1 == keys.len() || K::must_stay(keys, at)) {
                while from < stop {
                    let (to, leap) = self.farthest(&track, from, stop);
                    self.note(&track, leap.worst);
                    kept.push(leap.key);
                    from = to;
                }
            }
        }
        kept
    }

    fn note<K: Key>(&mut self, track: &Track<'_, K>, errors: [(f64, u32); 3]) {
        for (worst, (error, frame)) in self.worst.iter_mut().zip(errors) {
            if error > worst.as_ref().map_or(0.0, |worst| worst.error) {
                *worst = Some(Deviation { error, section: K::SECTION, name: track.name().to_owned(), frame });
            }
        }
    }

    /// Doubles the leap until one fails, and then halves the difference.
    fn farthest<K: Reducible>(&self, track: &Track<'_, K>, from: usize, stop: usize) -> (usize, Leap<K>) {
        let (keys, start) = (track.keys(), track.frames[from]);
        let still = keys[from + 1..=stop].iter().take_while(|key| key.pose() == keys[from].pose()).count();
        let mut reached = from + still.max(1);
        let mut best = Leap { key: keys[reached].clone(), worst: Default::default() };
        let mut failed =
            (stop + 1).min(track.frames.partition_point(|&frame| frame <= start.saturating_add(LONGEST)));
        let (mut poses, mut has_failed) = (Vec::new(), false);
        while reached + 1 < failed {
            let to = if has_failed { reached.midpoint(failed) } else { (2 * reached - from).min(failed - 1) };
            let inner = (track.frames[to] - start - 1) as usize;
            poses.extend((poses.len()..inner).map(|at| pose_at(track, f64::from(start) + at as f64 + 1.0)));
            match self.leap(keys[from], keys[to], &poses[..inner]) {
                Some(leap) => (reached, best) = (to, leap),
                None => (failed, has_failed) = (to, true),
            }
        }
        (reached, best)
    }

    /// `poses` are the original's, on the frames between the two keys.
    fn leap<K: Reducible>(&self, from: &K, to: &K, poses: &[K::Pose]) -> Option<Leap<K>> {
        let is_near = |errors: &Errors| errors.iter().zip(self.limits).all(|(&error, limit)| error <= limit);
        let time = |at: usize| (at + 1) as f64 / (poses.len() + 1) as f64;
        let mut key = to.clone();
        if !key.curve_list().is_empty() {
            // Most leaps fail here: not even the best weight for each frame comes near.
            let ideal = poses.iter().map(|pose| {
                let shares = K::shares(from, to, pose)
                    .map(|share| if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) });
                is_near(&K::errors(&K::mixed(from, to, shares), pose)).then_some(shares)
            });
            let shares = ideal.collect::<Option<Vec<_>>>()?;
            let curves = (0..key.curve_list().len()).map(|curve| {
                // The error that a whole move of this curve makes tells how near is near enough.
                let alone = K::mixed(from, to, std::array::from_fn(|other| f64::from(other == curve)));
                let moves = K::errors(&alone, &from.pose()).into_iter().zip(self.limits);
                let enough = moves.map(|(size, limit)| limit / size / 4.0).fold(1.0, f64::min);
                curve_through(shares.iter().enumerate().map(|(at, shares)| [time(at), shares[curve]]), enough)
            });
            key.set_curve_list(&curves.collect::<Vec<_>>());
        }
        let mut worst = [(0.0, 0); 3];
        for (at, pose) in poses.iter().enumerate() {
            let errors = Some(K::errors(&K::between(from, &key, time(at)), pose)).filter(is_near)?;
            for (worst, error) in worst.iter_mut().zip(errors).filter(|(worst, error)| *error > worst.0) {
                *worst = (error, from.time() + at as u32 + 1);
            }
        }
        Some(Leap { key, worst })
    }
}

trait Reducible: Moving {
    fn errors(one: &Self::Pose, other: &Self::Pose) -> Errors;

    /// The weight of each curve that comes nearest to `pose`.
    fn shares(_from: &Self, _to: &Self, _pose: &Self::Pose) -> [f64; MOST_CURVES] {
        [0.0; MOST_CURVES]
    }

    /// Asked of neither the first key nor the last.
    fn must_stay(_keys: &[&Self], _at: usize) -> bool {
        false
    }
}

fn differences<const N: usize>(one: [f32; N], other: [f32; N]) -> [f64; N] {
    std::array::from_fn(|at| f64::from(one[at]) - f64::from(other[at]))
}

fn distance<const N: usize>(one: [f32; N], other: [f32; N]) -> f64 {
    differences(one, other).iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// Unlike `f64::max`, this lets no NaN pass for a small error.
fn larger(one: f64, other: f64) -> f64 {
    if one >= other || one.is_nan() { one } else { other }
}

/// How far along the line between two points its nearest to a third is.
fn share<const N: usize>(from: [f32; N], to: [f32; N], point: [f32; N]) -> f64 {
    let along =
        differences(to, from).into_iter().zip(differences(point, from)).map(|(line, point)| line * point);
    along.sum::<f64>() / distance(to, from).powi(2)
}

fn axis_shares(from: [f32; 3], to: [f32; 3], point: [f32; 3]) -> [f64; 3] {
    [0, 1, 2].map(|axis| share([from[axis]], [to[axis]], [point[axis]]))
}

impl Reducible for VmdBoneFrame {
    fn errors(one: &BonePose, other: &BonePose) -> Errors {
        [
            distance(one.translation, other.translation),
            2.0 * arc(one.rotation, other.rotation).to_degrees(),
            0.0,
        ]
    }

    fn shares(from: &Self, to: &Self, pose: &BonePose) -> [f64; MOST_CURVES] {
        let [x, y, z] = axis_shares(from.translation, to.translation, pose.translation);
        // The foot of the perpendicular, in the spherical triangle of the three rotations.
        let whole = arc(from.rotation, to.rotation);
        let (gone, left) = (arc(from.rotation, pose.rotation).cos(), arc(pose.rotation, to.rotation).cos());
        [x, y, z, (left - gone * whole.cos()).atan2(gone * whole.sin()) / whole, 0.0, 0.0]
    }

    fn must_stay(keys: &[&Self], at: usize) -> bool {
        keys[at].physics() != keys[at - 1].physics()
    }
}

impl Reducible for VmdCameraFrame {
    fn errors(one: &CameraPose, other: &CameraPose) -> Errors {
        let place = larger(distance(one.target, other.target), distance([one.distance], [other.distance]));
        [
            place,
            larger(distance(one.rotation, other.rotation).to_degrees(), distance([one.fov], [other.fov])),
            0.0,
        ]
    }

    fn shares(from: &Self, to: &Self, pose: &CameraPose) -> [f64; MOST_CURVES] {
        let [x, y, z] = axis_shares(from.target, to.target, pose.target);
        let distance = share([from.distance], [to.distance], [pose.distance]);
        let fov = share([from.fov as f32], [to.fov as f32], [pose.fov]);
        [x, y, z, share(from.rotation, to.rotation, pose.rotation), distance, fov]
    }

    /// Two keys a frame apart are a cut, unless they are among keys on every frame.
    fn must_stay(keys: &[&Self], at: usize) -> bool {
        let is_close =
            |at: usize| at > 0 && keys.get(at).is_some_and(|key| key.frame - keys[at - 1].frame == 1);
        let ends_cut = |at: usize| {
            is_close(at) && !is_close(at - 1) && !is_close(at + 1) && keys[at].pose() != keys[at - 1].pose()
        };
        keys[at].orthographic != keys[at - 1].orthographic || ends_cut(at) || ends_cut(at + 1)
    }
}

impl Reducible for VmdMorphFrame {
    fn errors(&one: &f32, &other: &f32) -> Errors {
        [0.0, 0.0, distance([one], [other])]
    }
}

impl Reducible for VmdLightFrame {
    fn errors(one: &LightPose, other: &LightPose) -> Errors {
        [0.0, 0.0, larger(distance(one.color, other.color), distance(one.direction, other.direction))]
    }
}
