//! Tells a key from bytes that are read at the wrong offset.

use bytemuck::pod_read_unaligned as read;

use super::name::Name;
use super::{Curve, Section};
use crate::dna::{
    VmdBoneFrame, VmdCameraFrame, VmdCameraFrameV1, VmdLightFrame, VmdMorphFrame, VmdPropertyFrame,
    VmdShadowFrame,
};

/// Six days.
const LAST_FRAME: u32 = 1 << 24;

/// Such bytes give huge or tiny numbers, and control characters in names.
pub(super) fn looks_like_a_key(section: Section, record: &[u8]) -> bool {
    let within = |most: f32, numbers: &[f32]| {
        numbers.iter().all(|&number| number == 0.0 || (1e-30..=most).contains(&number.abs()))
    };
    let is_name = |name| {
        Name::<{ super::name::NAME_LEN }>::of(name).bytes().split_first().is_some_and(|(&first, rest)| {
            (first == 0 || first >= b' ') && rest.iter().all(|&byte| byte >= b' ')
        })
    };
    let (frame, is_sound) = match section {
        Section::Bone => {
            let VmdBoneFrame { name, frame, translation, rotation, .. } = read(record);
            let length: f32 = rotation.iter().map(|part| part * part).sum();
            let turns = rotation == [0.0; 4] || (0.25..4.0).contains(&length);
            (frame, is_name(name) && within(1e7, &translation) && turns)
        }
        Section::Morph => {
            let VmdMorphFrame { name, frame, weight } = read(record);
            (frame, is_name(name) && within(1e3, &[weight]))
        }
        Section::Camera => {
            let short: VmdCameraFrameV1 = read(&record[..size_of::<VmdCameraFrameV1>()]);
            let full = bytemuck::try_pod_read_unaligned(record).unwrap_or(VmdCameraFrame::from_short(&short));
            let VmdCameraFrame { frame, distance, target, rotation, curves, fov, orthographic } = full;
            let has_lens = (1..=180).contains(&fov) && orthographic <= 1;
            let numbers = [&[distance][..], &target, &rotation].concat();
            (frame, has_lens && within(1e7, &numbers) && curves.iter().all(|&at| at <= Curve::END))
        }
        Section::Light => {
            let VmdLightFrame { frame, color, direction } = read(record);
            (frame, within(1e2, &color) && within(1e2, &direction) && direction != [0.0; 3])
        }
        Section::Shadow => {
            let VmdShadowFrame { frame, mode, distance } = read(record);
            (frame, mode <= 2 && within(1.0, &[distance]))
        }
        Section::Property => {
            let VmdPropertyFrame { frame, visible, .. } = read(record);
            (frame, visible.0 <= 1)
        }
    };
    is_sound && frame <= LAST_FRAME && record.iter().any(|&byte| byte != 0)
}
