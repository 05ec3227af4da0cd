//! The pose between keys.

use std::array;

use super::Track;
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

impl Track<'_, VmdBoneFrame> {
    /// The pose at any frame. Outside the keys, the nearest one holds.
    pub fn sample(&self, frame: f64) -> BonePose {
        let (from, to, time) = self.around(frame);
        let curves = to.interpolation();
        BonePose {
            translation: mix_each(
                from.translation,
                to.translation,
                curves.translation.map(|curve| curve.weight(time)),
            ),
            rotation: slerp(from.rotation, to.rotation, curves.rotation.weight(time)),
        }
    }
}

impl Track<'_, VmdMorphFrame> {
    /// The weight at any frame. Outside the keys, the nearest one holds.
    pub fn sample(&self, frame: f64) -> f32 {
        let (from, to, time) = self.around(frame);
        mix(from.weight, to.weight, time)
    }
}

impl Track<'_, VmdCameraFrame> {
    /// The camera at any frame. Keys one frame apart are a cut: the first holds until the second.
    pub fn sample(&self, frame: f64) -> CameraPose {
        let (from, to, time) = self.around(frame);
        let time = if to.frame - from.frame == 1 { 0.0 } else { time };
        let curves = to.interpolation();
        CameraPose {
            distance: mix(from.distance, to.distance, curves.distance.weight(time)),
            target: mix_each(from.target, to.target, curves.target.map(|curve| curve.weight(time))),
            rotation: mix_each(from.rotation, to.rotation, [curves.rotation.weight(time); 3]),
            fov: mix(from.fov as f32, to.fov as f32, curves.fov.weight(time)),
            orthographic: from.orthographic != 0,
        }
    }
}

impl Track<'_, VmdLightFrame> {
    /// The light at any frame. Outside the keys, the nearest one holds.
    pub fn sample(&self, frame: f64) -> LightPose {
        let (from, to, time) = self.around(frame);
        LightPose {
            color: mix_each(from.color, to.color, [time; 3]),
            direction: mix_each(from.direction, to.direction, [time; 3]),
        }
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
