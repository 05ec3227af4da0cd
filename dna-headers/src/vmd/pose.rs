//! The pose between keys.

use std::array;

use super::Track;
use super::key::Key;
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame};

/// A bone at one moment, relative to its rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BonePose {
    /// The offset from the rest position.
    pub translation: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

/// The camera at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraPose {
    /// How far it is from its target. In front of it is negative.
    pub distance: f32,
    /// The point that it looks at.
    pub target: [f32; 3],
    /// Euler angles, in radians.
    pub rotation: [f32; 3],
    /// The field of view, in degrees.
    pub fov: f32,
    /// Whether the view has no perspective.
    pub orthographic: bool,
}

/// The light at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightPose {
    /// Red, green and blue.
    pub color: [f32; 3],
    /// The way that it shines.
    pub direction: [f32; 3],
}

/// A camera key has this many.
pub(super) const MOST_CURVES: usize = 6;

/// A kind of key whose values change between keys, rather than step.
pub(super) trait Moving: Key {
    type Pose: PartialEq;

    /// The pose where each curve has the given weight.
    fn mixed(from: &Self, to: &Self, weights: [f64; MOST_CURVES]) -> Self::Pose;

    /// The pose when `time` of the interval has passed.
    fn between(from: &Self, to: &Self, time: f64) -> Self::Pose {
        Self::mixed(from, to, [time; MOST_CURVES])
    }

    fn pose(&self) -> Self::Pose {
        Self::mixed(self, self, [0.0; MOST_CURVES])
    }
}

impl Moving for VmdBoneFrame {
    type Pose = BonePose;

    fn mixed(from: &Self, to: &Self, [x, y, z, turn, ..]: [f64; MOST_CURVES]) -> BonePose {
        BonePose {
            translation: mix_each(from.translation, to.translation, [x, y, z]),
            rotation: slerp(from.rotation, to.rotation, turn),
        }
    }

    fn between(from: &Self, to: &Self, time: f64) -> BonePose {
        let [x, y, z, turn] = to.interpolation().to_array().map(|curve| curve.weight(time));
        Self::mixed(from, to, [x, y, z, turn, 0.0, 0.0])
    }
}

impl Moving for VmdMorphFrame {
    type Pose = f32;

    fn mixed(from: &Self, to: &Self, [weight, ..]: [f64; MOST_CURVES]) -> f32 {
        mix(from.weight, to.weight, weight)
    }
}

impl Moving for VmdCameraFrame {
    type Pose = CameraPose;

    fn mixed(from: &Self, to: &Self, [x, y, z, turn, distance, fov]: [f64; MOST_CURVES]) -> CameraPose {
        CameraPose {
            distance: mix(from.distance, to.distance, distance),
            target: mix_each(from.target, to.target, [x, y, z]),
            rotation: mix_each(from.rotation, to.rotation, [turn; 3]),
            fov: mix(from.fov as f32, to.fov as f32, fov),
            orthographic: from.orthographic != 0,
        }
    }

    fn between(from: &Self, to: &Self, time: f64) -> CameraPose {
        let time = if to.frame - from.frame == 1 { 0.0 } else { time };
        Self::mixed(from, to, to.interpolation().to_array().map(|curve| curve.weight(time)))
    }
}

impl Moving for VmdLightFrame {
    type Pose = LightPose;

    fn mixed(from: &Self, to: &Self, [weight, ..]: [f64; MOST_CURVES]) -> LightPose {
        LightPose {
            color: mix_each(from.color, to.color, [weight; 3]),
            direction: mix_each(from.direction, to.direction, [weight; 3]),
        }
    }
}

pub(super) fn pose_at<K: Moving>(track: &Track<'_, K>, frame: f64) -> K::Pose {
    let (from, to, time) = track.around(frame);
    K::between(from, to, time)
}

impl Track<'_, VmdBoneFrame> {
    /// The pose at any frame. Outside the keys, the nearest one holds.
    pub fn sample(&self, frame: f64) -> BonePose {
        pose_at(self, frame)
    }
}

impl Track<'_, VmdMorphFrame> {
    /// The weight at any frame. Outside the keys, the nearest one holds.
    pub fn sample(&self, frame: f64) -> f32 {
        pose_at(self, frame)
    }
}

impl Track<'_, VmdCameraFrame> {
    /// The camera at any frame. Keys one frame apart are a cut: the first holds until the second.
    pub fn sample(&self, frame: f64) -> CameraPose {
        pose_at(self, frame)
    }
}

impl Track<'_, VmdLightFrame> {
    /// The light at any frame. Outside the keys, the nearest one holds.
    pub fn sample(&self, frame: f64) -> LightPose {
        pose_at(self, frame)
    }
}

fn mix(from: f32, to: f32, weight: f64) -> f32 {
    // On a key, its value holds even if it or its neighbour is not finite.
    if weight == 0.0 { from } else { (f64::from(from) + (f64::from(to) - f64::from(from)) * weight) as f32 }
}

fn mix_each(from: [f32; 3], to: [f32; 3], weights: [f64; 3]) -> [f32; 3] {
    array::from_fn(|axis| mix(from[axis], to[axis], weights[axis]))
}

fn dot(a: [f64; 4], b: [f64; 4]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn unit(quaternion: [f64; 4]) -> [f64; 4] {
    match dot(quaternion, quaternion).sqrt() {
        0.0 => [0.0, 0.0, 0.0, 1.0],
        length => quaternion.map(|part| part / length),
    }
}

/// The short arc between two quaternions, which is half the turn. By the chord, it is exact for small ones too.
pub(super) fn arc(from: [f32; 4], to: [f32; 4]) -> f64 {
    let (from, to) = (unit(from.map(f64::from)), unit(to.map(f64::from)));
    let chord = array::from_fn(|at| from[at] - to[at] * dot(from, to).signum());
    2.0 * (dot(chord, chord).sqrt() / 2.0).asin()
}

fn slerp(from: [f32; 4], to: [f32; 4], weight: f64) -> [f32; 4] {
    let (from, to) = (unit(from.map(f64::from)), unit(to.map(f64::from)));
    let cosine = dot(from, to);
    let angle = cosine.abs().min(1.0).acos();
    // The shares need no common divisor, since the sum is normalised.
    let (kept, taken) = if angle < 1e-6 {
        (1.0 - weight, weight)
    } else {
        (((1.0 - weight) * angle).sin(), (weight * angle).sin())
    };
    unit(array::from_fn(|at| from[at] * kept + to[at] * taken.copysign(cosine))).map(|part| part as f32)
}
