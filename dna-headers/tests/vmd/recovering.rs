//! Wrong counts and files that are cut short.

use dna_headers::vmd::{Motion, WarningKind};

use crate::fixture::{CENTER, bone, camera, field, floats, morph, section};

fn parts() -> Vec<Vec<u8>> {
    let three = |record: &dyn Fn(u32) -> Vec<u8>| section(&[record(0), record(1), record(65)]);
    let timed = |rest: Vec<u8>| three(&|frame| [frame.to_le_bytes().into(), rest.clone()].concat());
    vec![
        field(b"Vocaloid Motion Data 0002", 50),
        three(&|frame| bone(CENTER, frame, [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0], &[20; 64])),
        three(&|frame| morph(b"smile", frame, 0.25)),
        three(&|frame| camera(frame, -45.0)),
        timed(floats(&[0.6, 0.6, 0.6, -0.5, -1.0, 0.5])),
        timed([vec![1], floats(&[0.01125])].concat()),
        timed([vec![1], section(&[[field(CENTER, 20), vec![1]].concat()])].concat()),
    ]
}

#[test]
fn any_one_wrong_count_is_mended_wherever_the_file_ends() {
    for len in 2..=parts().len() {
        for (section, count) in
            (1..len).flat_map(|section| [0, 1, 2, 4, 5, 1000, u32::MAX].map(|count| (section, count)))
        {
            let mut parts = parts()[..len].to_vec();
            let sound = parts.concat();
            parts[section][..4].copy_from_slice(&count.to_le_bytes());
            let motion = Motion::recover(&parts.concat()).unwrap();
            assert!(
                motion.to_bytes().unwrap() == sound,
                "{count} in section {section} of {len}: {:?}",
                motion.warnings()
            );
            assert!(motion.warnings()[0].kind() == WarningKind::Recovered);
        }
    }
}

#[test]
fn a_file_that_is_cut_anywhere_keeps_its_whole_keys() {
    let (parts, whole) = (parts(), parts().concat());
    let mut ends = Vec::new();
    for section in 1..parts.len() {
        let (start, size) = (parts[..section].concat().len() + 4, (parts[section].len() - 4) / 3);
        ends.extend((1..=3).map(|keys| start + keys * size));
    }
    for len in 50..=whole.len() {
        let motion = Motion::recover(&whole[..len]).unwrap();
        assert_eq!(motion.key_count(), ends.iter().filter(|&&end| end <= len).count(), "cut at {len}");
    }
}

#[test]
fn bytes_that_are_no_keys_stay_a_tail() {
    for tail in [&[0; 64][..], b"made with some tool, version 1.0", &[0xFD; 200]] {
        for len in 3..=parts().len() {
            let bytes = [&parts()[..len].concat(), tail].concat();
            assert!(Motion::recover(&bytes).unwrap().to_bytes().unwrap() == bytes, "{len} {tail:?}");
        }
    }
}

#[test]
fn damage_inside_costs_the_keys_that_it_touches_and_invents_none() {
    let mut parts = parts();
    let pose = |frame: u32| [frame as f32, 2.0, 3.0, 0.0, 0.6, 0.0, 0.8];
    parts[1] = section(&Vec::from_iter((0..200).map(|frame| bone(CENTER, frame, pose(frame), &[20; 64]))));
    parts[2] = section(&Vec::from_iter((0..50).map(|frame| morph(b"smile", frame, 0.25))));
    let (whole, sound) = (parts.concat(), Motion::parse(&parts.concat()).unwrap());
    for at in (3000..3222).step_by(7) {
        let (before, after) = whole.split_at(at);
        let with_returns =
            whole.iter().flat_map(|&byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] });
        for (damaged, least_bones, least_morphs) in [
            ([before, &after[1..]].concat(), 197, 50),
            ([before, b"x", after].concat(), 197, 50),
            ([before, &[0; 1000], &after[1000..]].concat(), 187, 50),
            ([before, &vec![0; after.len()]].concat(), 25, 0),
            (with_returns.collect(), 200, 50),
        ] {
            let motion = Motion::recover(&damaged).unwrap();
            assert!(
                motion.bones.iter().all(|key| sound.bones.contains(key)),
                "at {at}: {:?}",
                motion.warnings()
            );
            assert!(motion.morphs.iter().all(|key| sound.morphs.contains(key)), "at {at}");
            assert!(
                motion.bones.len() >= least_bones && motion.morphs.len() >= least_morphs,
                "at {at}: {:?}",
                motion.warnings()
            );
        }
    }
}
