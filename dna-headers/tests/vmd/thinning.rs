//! Fewer keys: `reduce` and `split`.

use dna_headers::dna::{VmdBoneFrame, VmdCameraFrame, VmdMorphFrame};
use dna_headers::vmd::{BoneCurves, Curve, Motion, Physics, Tolerance};

use crate::fixture::{assert_fails, from_json};

fn bones(frames: u32, key: impl Fn(VmdBoneFrame) -> VmdBoneFrame) -> Motion {
    let mut motion = Motion::default();
    let name = motion.encoding.encode("a").unwrap();
    motion.bones.extend((0..=frames).map(|frame| key(VmdBoneFrame::new(name, frame))));
    motion
}

fn reduced(motion: &Motion) -> Motion {
    let mut reduced = motion.clone();
    reduced.reduce(Tolerance::default()).unwrap();
    reduced
}

fn frames(motion: &Motion) -> Vec<u32> {
    motion.bones.iter().map(|key| key.frame).chain(motion.cameras.iter().map(|key| key.frame)).collect()
}

#[test]
fn a_baked_curve_becomes_one_curve_again() {
    for [x1, y1, x2, y2] in [[64, 0, 64, 127], [10, 90, 70, 120], [100, 5, 120, 40], [30, 0, 107, 107]] {
        let (mut keyed, curve) = (bones(1, |key| key), Curve { x1, y1, x2, y2 });
        keyed.bones[1] = VmdBoneFrame {
            frame: 40,
            translation: [1.0, -2.0, 0.0],
            rotation: [0.0, 0.28, 0.0, 0.96],
            ..keyed.bones[1]
        };
        keyed.bones[1]
            .set_interpolation(BoneCurves { translation: [curve, Curve::LINEAR, curve], rotation: curve });
        let baked = bones(40, |key| {
            let pose = keyed.tracks().bones[0].sample(key.frame.into());
            VmdBoneFrame { translation: pose.translation, rotation: pose.rotation, ..key }
        });
        assert_eq!(frames(&reduced(&baked)), [0, 40], "{curve:?}");
    }
}

#[test]
fn the_worst_error_is_the_one_that_sampling_finds() {
    let wave =
        bones(600, |key| VmdBoneFrame { translation: [(key.frame as f32 / 20.0).sin(), 0.0, 0.0], ..key });
    let mut motion = wave.clone();
    let worst = motion.reduce(Tolerance::default()).unwrap().distance.unwrap();
    let error = |frame: u32| {
        let [ours, theirs] =
            [&motion, &wave].map(|motion| motion.tracks().bones[0].sample(frame.into()).translation[0]);
        (f64::from(ours) - f64::from(theirs)).abs()
    };
    assert_eq!(((0..=600).map(error).fold(0.0, f64::max), error(worst.frame)), (worst.error, worst.error));
    assert!(worst.error <= 0.01 && motion.bones.len() < 30, "{worst:?} with {}", motion.bones.len());
}

#[test]
fn switches_cuts_and_numbers_that_are_not_finite_stay() {
    let switched = bones(3000, |mut key| {
        key.set_physics(if (7..2000).contains(&key.frame()) { Physics::Off } else { Physics::On });
        key
    });
    assert_eq!(frames(&reduced(&switched)), [0, 7, 2000, 3000]);
    let broken = bones(20, |key| VmdBoneFrame {
        translation: [if key.frame == 9 { f32::NAN } else { 0.0 }; 3],
        ..key
    });
    assert!(frames(&reduced(&broken)).contains(&9));

    let mut cut = Motion::default();
    cut.cameras.extend(
        [(0, 0.0), (10, 0.0), (11, 0.001), (20, 0.001)]
            .map(|(frame, distance)| VmdCameraFrame { distance, ..VmdCameraFrame::new(frame) }),
    );
    assert_eq!(frames(&reduced(&cut)), [0, 10, 11, 20]);
    let mut tolerance = Tolerance::default();
    tolerance.angle = f64::NAN;
    assert_fails(cut.reduce(tolerance), "finite");
}

#[test]
fn every_part_is_within_the_limit_and_plays_exactly_as_the_whole() {
    let mut motion = from_json(
        r#"{"property": [{"frame": 1, "ik": [{"name": "leg", "enabled": false}]}, {"frame": 90}, {"frame": 95}]}"#,
    );
    for (name, step, first) in [("a", 1, 0), ("b", 7, 30), ("c", 200, 99)] {
        let name = motion.encoding.encode(name).unwrap();
        motion.morphs.extend((first..=100).step_by(step).map(|frame| VmdMorphFrame {
            name,
            frame,
            weight: (frame as f32).sin(),
        }));
    }
    assert_fails(motion.split(6), "room for 7 keys");
    for limit in [7, 8, 20, motion.key_count() - 1, motion.key_count()] {
        let parts: Vec<_> = motion.split(limit).unwrap().collect();
        assert_eq!(parts.len() == 1, limit == motion.key_count());
        for part in parts {
            assert!(
                part.motion.key_count() <= limit && part.motion.properties[0].ik == motion.properties[0].ik
            );
            for frame in (2 * part.frames.start()..=2 * part.frames.end()).map(|half| f64::from(half) / 2.0) {
                let weights = |motion: &Motion| {
                    Vec::from_iter(motion.tracks().morphs.iter().map(|track| track.sample(frame)))
                };
                assert_eq!(weights(&part.motion), weights(&motion));
            }
        }
    }
}
