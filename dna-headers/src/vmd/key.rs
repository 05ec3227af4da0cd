//! What all keys share: a frame, and for some a name.

use dna_runtime::Text;

use super::name::{NAME_LEN, Name};
use super::{BoneCurves, CameraCurves, Curve, Property, Section};
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame, VmdShadowFrame};

pub(super) trait Key: Clone {
    const SECTION: Section;

    /// Empty in a section that has a single track.
    fn track(&self) -> Name;
    fn time(&self) -> u32;
    fn set_time(&mut self, frame: u32);

    /// The curves that lead to it, if its kind has any.
    fn curve_list(&self) -> Vec<Curve> {
        Vec::new()
    }

    fn set_curve_list(&mut self, _curves: &[Curve]) {}
}

macro_rules! key {
    ($record:ty, $section:ident, $track:expr $(, $curves:ty)?) => {
        impl Key for $record {
            const SECTION: Section = Section::$section;

            fn track(&self) -> Name {
                $track(self)
            }

            fn time(&self) -> u32 {
                self.frame
            }

            fn set_time(&mut self, frame: u32) {
                self.frame = frame;
            }

            $(
                fn curve_list(&self) -> Vec<Curve> {
                    self.interpolation().to_array().into()
                }

                fn set_curve_list(&mut self, curves: &[Curve]) {
                    self.set_interpolation(<$curves>::from_array(std::array::from_fn(|channel| curves[channel])));
                }
            )?
        }
    };
}

key!(VmdBoneFrame, Bone, |key: &Self| Name::of(key.name), BoneCurves);
key!(VmdMorphFrame, Morph, |key: &Self| Name::of(key.name));
key!(VmdCameraFrame, Camera, |_| Name::EMPTY, CameraCurves);
key!(VmdLightFrame, Light, |_| Name::EMPTY);
key!(VmdShadowFrame, Shadow, |_| Name::EMPTY);
key!(Property, Property, |_| Name::EMPTY);

/// Evaluates `$body` for each section's keys, in file order, and gives the results as an array.
macro_rules! each_section {
    ($($borrow:ident)? [$motion:expr], |$keys:ident| $body:expr) => {
        $crate::vmd::key::each_section!(@ [$($borrow)?] $motion, $keys, $body, bones morphs cameras lights shadows properties)
    };
    (@ [] $motion:expr, $keys:ident, $body:expr, $($field:ident)+) => {
        [$({ let $keys = &$motion.$field[..]; $body }),+]
    };
    (@ [mut] $motion:expr, $keys:ident, $body:expr, $($field:ident)+) => {
        [$({ let $keys = &mut $motion.$field; $body }),+]
    };
}
pub(super) use each_section;

impl VmdBoneFrame {
    /// A key in the rest pose, with MMD's default curves and physics on.
    pub fn new(name: Text<NAME_LEN>, frame: u32) -> Self {
        let mut key = Self { name, frame, ..Self::default() };
        key.set_interpolation(BoneCurves::default());
        key
    }
}

impl VmdCameraFrame {
    /// A key at the origin, with MMD's default curves and field of view.
    pub fn new(frame: u32) -> Self {
        let mut key = Self { frame, ..Self::default() };
        key.set_interpolation(CameraCurves::default());
        key
    }
}
