use dna_headers::vmd::{BoneCurves, Curve, Motion, WarningKind};

use crate::fixture::*;

#[test]
fn trimming_keeps_the_edges_exactly_and_the_rest_closely() {
    let mut original = from_json(
        r#"{"bone": [
        {"name": "a", "frame": 10, "translation": [0, 0, 0], "rotation": [0, 0, 0, 1]},
        {"name": "a", "frame": 70, "translation": [1, 1, 1], "rotation": [0, 1, 0, 1]},
        {"name": "a", "frame": 90, "translation": [0, 0, 0], "rotation": [0, 0, 0, 1]}]}"#,
    );
    let translation = [[127, 0, 0, 127], [0, 127, 127, 0], [64, 0, 63, 127]].map(|[x1, y1, x2, y2]| Curve {
        x1,
        y1,
        x2,
        y2,
    });
    original.bones[1].set_interpolation(BoneCurves { translation, rotation: translation[2] });
    for (start, end) in
        [(0, 5), (0, 10), (0, 41), (20, 60), (33, 33), (39, 80), (70, 90), (69, 71), (90, 99), (95, 99)]
    {
        let mut trimmed = original.clone();
        trimmed.trim(start..=end).unwrap();
        assert!(trimmed.bones.iter().all(|key| (start..=end).contains(&key.frame())));
        for frame in start..=end {
            let [before, after] =
                [&original, &trimmed].map(|motion| motion.tracks().bones[0].sample(frame.into()));
            let [before, after] =
                [before, after].map(|pose| [&pose.translation[..], &pose.rotation].concat());
            let limit = if frame == start || frame == end { 1e-6 } else { 0.0051 };
            assert!(
                before.iter().zip(&after).all(|(a, b)| (a - b).abs() < limit),
                "{start}..={end} at {frame}"
            );
        }
    }
}

#[test]
fn trimming_carries_the_switches_in_force_to_the_start() {
    let mut motion = Motion::parse(&whole()).unwrap();
    motion.trim(12..=15).unwrap();
    let [key] = &motion.properties[..] else { panic!("{:?}", motion.properties) };
    assert_eq!((key.frame, key.visible.get(), key.ik.len()), (12, false, 2));
    assert_eq!(motion.cameras.iter().map(|key| key.distance).collect::<Vec<_>>(), [-33.0, -30.0]);
    assert_eq!((motion.shadows[0].frame, motion.shadows[0].mode), (12, 2));
}

#[test]
fn a_shift_past_either_end_changes_nothing() {
    let mut motion = Motion::parse(&whole()).unwrap();
    assert_fails(motion.shift(-1), "frame 0 cannot move by -1");
    assert_fails(motion.shift(i64::MAX), "cannot move");
    assert_eq!(motion.to_bytes().unwrap(), whole());
}

#[test]
fn merging_replaces_keys_on_the_same_frame_and_says_so() {
    let mut motion = Motion::parse(&[&parts()[..3].concat()[..], b"x"].concat()).unwrap();
    let other = from_json(r#"{"model": "Miku", "morph": [{"name": "=1+1", "frame": 5, "weight": 1}]}"#);
    let kinds: Vec<_> = motion.merge(other).unwrap().iter().map(|warning| warning.kind()).collect();
    assert_eq!(kinds, [WarningKind::Tail, WarningKind::Duplicate]);
    assert_eq!((motion.morphs.len(), motion.tracks().morph("=1+1").unwrap().sample(5.0)), (7, 1.0));
}

#[test]
fn renaming_swaps_names_and_follows_into_ik_switches() {
    let mut motion = Motion::parse(&whole()).unwrap();
    assert_eq!(motion.rename(&[("センター", "leg"), ("leg", "センター")]).unwrap(), []);
    assert_eq!(motion.bones[0].name, "leg");
    assert_eq!([0, 1].map(|at| motion.properties[0].ik[at].name.as_bytes()), [b"leg", CENTER]);
}

#[test]
fn renaming_reports_misses_and_joins_and_fails_whole() {
    let mut motion = Motion::parse(&whole()).unwrap();
    assert_fails(motion.rename(&[("leg", "arm"), ("センター", "sixteen letters!")]), "takes 16 bytes");
    assert_fails(motion.rename(&[("leg", "arm"), ("leg", "foot")]), "two new names");
    assert_eq!(motion.to_bytes().unwrap(), whole());
    let warnings = motion.rename(&[("lge", "x"), ("padded", "#1")]).unwrap();
    assert!(warnings[0].to_string().ends_with("did you mean `leg`?"));
    assert_eq!(warnings[1].kind(), WarningKind::Joined);
}

#[test]
fn renaming_a_cut_name_follows_into_its_longer_ik_switch() {
    let mut motion = from_json(
        r#"{"bone": [{"name": "left_leg_ik_par", "frame": 0, "translation": [0, 0, 0], "rotation": [0, 0, 0, 1]}],
        "property": [{"frame": 0, "ik": [{"name": "left_leg_ik_parent", "enabled": false}]}]}"#,
    );
    assert_eq!(motion.rename(&[("left_leg_ik_par", "leg")]).unwrap(), []);
    assert_eq!(motion.properties[0].ik[0].name, "leg");
}

#[test]
fn appended_parts_play_as_they_do_alone() {
    let mut motion = from_json(
        r#"{"morph": [{"name": "both", "frame": 0, "weight": 0.25}, {"name": "first", "frame": 100, "weight": 1}],
        "camera": [{"frame": 0, "distance": 1, "target": [0, 0, 0], "rotation": [0, 0, 0], "fov": 30}],
        "property": [{"frame": 0, "visible": false, "ik": [{"name": "leg", "enabled": false}]}]}"#,
    );
    let second = from_json(
        r#"{"morph": [{"name": "both", "frame": 20, "weight": 0.75}],
        "bone": [{"name": "second", "frame": 5, "translation": [3, 0, 0], "rotation": [0, 0, 0, 1]}],
        "camera": [{"frame": 20, "distance": 2, "target": [0, 0, 0], "rotation": [0, 0, 0], "fov": 30}]}"#,
    );
    motion.append(second).unwrap();
    let tracks = motion.tracks();
    let state = |frame: f64| {
        let switches = tracks.property.as_ref().unwrap().key_at(frame);
        let [both, first] = ["both", "first"].map(|name| tracks.morph(name).unwrap().sample(frame));
        let second = tracks.bones[0].sample(frame).translation[0];
        let distance = tracks.camera.as_ref().unwrap().sample(frame).distance;
        ([both, first, second, distance], switches.visible.get(), switches.ik[0].enabled.get())
    };
    assert_eq!([0.0, 50.0, 100.0].map(state), [([0.25, 1.0, 0.0, 1.0], false, false); 3]);
    assert_eq!([101.0, 110.0, 121.0].map(state), [([0.75, 0.0, 3.0, 2.0], true, true); 3]);
    assert_eq!(motion.last_frame(), Some(121));
}
