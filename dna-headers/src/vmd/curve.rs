//! Interpolation curves and the physics switch, and how keys store them.

use std::array;

use bytemuck::{cast, cast_slice};

use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdCameraFrameV1};

/// A cubic Bezier from (0, 0) to (127, 127) that says how a value moves from one key to the next.
///
/// ```
/// use dna_headers::vmd::Curve;
///
/// let ease = Curve { x1: 64, y1: 0, x2: 63, y2: 127 };
/// assert!(ease.weight(0.25) < 0.25);
/// assert_eq!(Curve::LINEAR.weight(0.25), 0.25);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Curve {
    /// The time of the first control point.
    pub x1: u8,
    /// Its weight.
    pub y1: u8,
    /// The time of the second control point.
    pub x2: u8,
    /// Its weight.
    pub y2: u8,
}

impl Curve {
    /// MMD's default, a straight line.
    pub const LINEAR: Self = Self { x1: 20, y1: 20, x2: 107, y2: 107 };
    pub(super) const END: u8 = 127;

    /// How far the value has moved when `time` of the interval has passed. Both run from 0 to 1.
    ///
    /// A coordinate above 127 counts as 127.
    pub fn weight(self, time: f64) -> f64 {
        if self.is_straight() || time <= 0.0 || time >= 1.0 {
            return time.clamp(0.0, 1.0);
        }
        Cubic::new(self.y1, self.y2).at(Cubic::new(self.x1, self.x2).solve(time))
    }

    pub(super) fn is_straight(self) -> bool {
        self.x1 == self.y1 && self.x2 == self.y2
    }

    pub(super) fn coordinates(self) -> [u8; 4] {
        [self.x1, self.y1, self.x2, self.y2]
    }

    pub(super) fn from_coordinates([x1, y1, x2, y2]: [u8; 4]) -> Self {
        Self { x1, y1, x2, y2 }
    }

    /// The stretch between two times as a curve of its own, as nearly as whole coordinates allow.
    pub(super) fn part(self, from: f64, to: f64) -> Self {
        if self.is_straight() {
            return self;
        }
        let (x, y) = (Cubic::new(self.x1, self.x2), Cubic::new(self.y1, self.y2));
        let (from, to) = (x.solve(from), x.solve(to));
        let ([x1, x2], [y1, y2]) = (x.part(from, to), y.part(from, to));
        Self { x1, y1, x2, y2 }
    }
}

impl Default for Curve {
    fn default() -> Self {
        Self::LINEAR
    }
}

/// One axis of a curve, scaled to run from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Cubic(f64, f64);

impl Cubic {
    pub fn new(first: u8, second: u8) -> Self {
        let scale = |value: u8| f64::from(value.min(Curve::END)) / f64::from(Curve::END);
        Self(scale(first), scale(second))
    }

    /// The polar form: equal arguments give a point, and mixed ones the control points of a part.
    fn blossom(self, a: f64, b: f64, c: f64) -> f64 {
        let (p, q, r) = (1.0 - a, 1.0 - b, 1.0 - c);
        self.0 * (a * q * r + p * b * r + p * q * c)
            + self.1 * (a * b * r + a * q * c + p * b * c)
            + a * b * c
    }

    fn at(self, s: f64) -> f64 {
        self.blossom(s, s, s)
    }

    /// Newton's method, which bisects where the slope is too small for it.
    pub fn solve(self, value: f64) -> f64 {
        let (a, b, c) = (1.0 + 3.0 * (self.0 - self.1), 3.0 * self.1 - 6.0 * self.0, 3.0 * self.0);
        let (mut low, mut high, mut s) = (0.0, 1.0, value);
        for _ in 0..64 {
            let excess = ((a * s + b) * s + c) * s - value;
            let step = excess / ((3.0 * a * s + 2.0 * b) * s + c);
            if excess == 0.0 || step.abs() < 1e-12 {
                break;
            }
            (low, high) = if excess < 0.0 { (s, high) } else { (low, s) };
            s = if low < s - step && s - step < high { s - step } else { low.midpoint(high) };
        }
        s
    }

    fn part(self, from: f64, to: f64) -> [u8; 2] {
        let (start, end) = (self.at(from), self.at(to));
        [self.blossom(from, from, to), self.blossom(from, to, to)].map(|point| {
            (((point - start) / (end - start)).clamp(0.0, 1.0) * f64::from(Curve::END)).round() as u8
        })
    }
}

/// The curves that lead to a bone key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BoneCurves {
    /// One for each axis.
    pub translation: [Curve; 3],
    /// One for the whole rotation.
    pub rotation: Curve,
}

impl BoneCurves {
    pub(super) fn to_array(self) -> [Curve; 4] {
        let [x, y, z] = self.translation;
        [x, y, z, self.rotation]
    }

    pub(super) fn from_array([x, y, z, rotation]: [Curve; 4]) -> Self {
        Self { translation: [x, y, z], rotation }
    }
}

/// The curves that lead to a camera key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CameraCurves {
    /// One for each axis.
    pub target: [Curve; 3],
    /// One for all three angles.
    pub rotation: Curve,
    /// For the distance.
    pub distance: Curve,
    /// For the field of view.
    pub fov: Curve,
}

impl CameraCurves {
    pub(super) fn to_array(self) -> [Curve; 6] {
        let [x, y, z] = self.target;
        [x, y, z, self.rotation, self.distance, self.fov]
    }

    pub(super) fn from_array([x, y, z, rotation, distance, fov]: [Curve; 6]) -> Self {
        Self { target: [x, y, z], rotation, distance, fov }
    }
}

/// Whether the simulation may move a bone, from one key on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Physics {
    /// A rigid body, if the bone has one, drives it.
    #[default]
    On,
    /// The keys drive it.
    Off,
}

/// A bone key's table is four rows. Each lists x1, y1, x2 and y2 of four channels, starting with its own.
type Table = [[[u8; 4]; 4]; 4];

/// The switch overwrites the first row's x1 of the last two channels.
const SWITCH: std::ops::Range<usize> = 2..4;
const SWITCH_OFF: [u8; 2] = [0x63, 0x0F];

impl VmdBoneFrame {
    /// The curves that lead to this key.
    ///
    /// ```
    /// use dna_headers::dna::VmdBoneFrame;
    /// use dna_headers::vmd::{BoneCurves, Curve, Physics};
    ///
    /// let mut key = VmdBoneFrame::default();
    /// let rotation = Curve { x1: 64, y1: 0, x2: 63, y2: 127 };
    /// key.set_interpolation(BoneCurves { rotation, ..BoneCurves::default() });
    /// key.set_physics(Physics::Off);
    /// assert_eq!(key.interpolation().rotation, rotation);
    /// ```
    pub fn interpolation(&self) -> BoneCurves {
        let table: Table = cast(self.curves);
        BoneCurves::from_array(table.map(|row| Curve::from_coordinates(row.map(|group| group[0]))))
    }

    /// Writes the table anew, as MMD does, and keeps the physics switch.
    pub fn set_interpolation(&mut self, curves: BoneCurves) {
        let (physics, curves) = (self.physics(), curves.to_array());
        let list: [[u8; 4]; 4] =
            array::from_fn(|coordinate| curves.map(|curve| curve.coordinates()[coordinate]));
        let padded: [u8; 32] = cast([list, Default::default()]);
        for (channel, row) in self.curves.chunks_exact_mut(size_of_val(&list)).enumerate() {
            row.copy_from_slice(&padded[channel..][..row.len()]);
        }
        self.set_physics(physics);
    }

    /// The physics switch.
    pub fn physics(&self) -> Physics {
        if self.curves[SWITCH] == SWITCH_OFF { Physics::Off } else { Physics::On }
    }

    /// Sets the physics switch and keeps the curves.
    pub fn set_physics(&mut self, physics: Physics) {
        self.curves[SWITCH].copy_from_slice(&if physics == Physics::Off { SWITCH_OFF } else { [0; 2] });
    }

    /// Whether a writer bent a curve in the first row alone, where only the X channel is read from.
    pub(super) fn has_unread_curves(&self) -> bool {
        let [first, rest @ ..]: Table = cast(self.curves);
        let bent = |channel: usize| {
            let [x1, y1, x2, y2] = first.map(|group| group[channel]);
            x2 != y2 || (x1 != y1 && !SWITCH.contains(&channel))
        };
        rest == <[[[u8; 4]; 4]; 3]>::default() && (1..first.len()).any(bent)
    }
}

impl VmdCameraFrame {
    /// The curves that lead to this key.
    pub fn interpolation(&self) -> CameraCurves {
        let groups: &[[u8; 4]] = cast_slice(&self.curves);
        CameraCurves::from_array(array::from_fn(|channel| {
            let [x1, x2, y1, y2] = groups[channel];
            Curve { x1, y1, x2, y2 }
        }))
    }

    /// Replaces the curves that lead to this key.
    pub fn set_interpolation(&mut self, curves: CameraCurves) {
        self.curves = cast(curves.to_array().map(|Curve { x1, y1, x2, y2 }| [x1, x2, y1, y2]));
    }

    /// The full record, with the short one's curve on every channel.
    pub(super) fn from_short(short: &VmdCameraFrameV1) -> Self {
        let VmdCameraFrameV1 { frame, distance, target, rotation, curve } = *short;
        let curves = array::from_fn(|at| curve[at % curve.len()]);
        Self { frame, distance, target, rotation, curves, ..Self::default() }
    }

    /// The short record, if it would lose nothing.
    pub(super) fn to_short(self) -> Option<VmdCameraFrameV1> {
        let Self { frame, distance, target, rotation, curves, .. } = self;
        let short = VmdCameraFrameV1 { frame, distance, target, rotation, curve: *curves.first_chunk()? };
        (bytemuck::bytes_of(&Self::from_short(&short)) == bytemuck::bytes_of(&self)).then_some(short)
    }
}
