use dna_headers::dna::{VmdBoneFrame, VmdLightFrame};
use dna_headers::vmd::{BoneCurves, Curve, Encoding, Motion, Physics, Section, Version, View, WarningKind};

use crate::fixture::*;

#[test]
fn a_file_that_ends_after_any_section_comes_back() {
    for present in 0..=6 {
        let bytes = parts()[..=present].concat();
        let counts = Section::ALL.map(|section| View::parse(&bytes).unwrap().count(section));
        assert_eq!(counts.into_iter().flatten().collect::<Vec<_>>(), [3, 8, 2, 1, 1, 2][..present]);
        assert_comes_back(&bytes);
    }
}

#[test]
fn a_cut_in_the_bones_or_morphs_fails_and_a_later_one_is_a_tail() {
    let (bytes, [header, bones, morphs, ..]) = (whole(), parts().map(|part| part.len()));
    for len in (0..bytes.len()).filter(|&len| len != header && len != header + bones) {
        match len {
            _ if len < header => assert_fails(View::parse(&bytes[..len]), "header at offset 0"),
            _ if len < header + bones => {
                assert_fails(View::parse(&bytes[..len]), "bone section at offset 50")
            }
            _ if len < header + bones + morphs => {
                assert_fails(View::parse(&bytes[..len]), "morph section at offset 387")
            }
            _ => assert_comes_back(&bytes[..len]),
        }
    }
}

#[test]
fn an_impossible_late_count_is_kept_and_explained() {
    let start = parts()[..4].concat();
    let bytes = [&start[..], &[0xFF; 9000]].concat();
    assert_comes_back(&bytes);
    let warning = View::parse(&bytes).unwrap().warnings().pop().unwrap().to_string();
    assert!(
        warning.contains(&format!("light section at offset {}: its count of 4294967295", start.len())),
        "{warning}"
    );
}

#[test]
fn a_tail_that_would_turn_into_keys_is_refused() {
    let mut motion = Motion::parse(&parts()[..4].concat()).unwrap();
    motion.tail = [&[1, 0, 0, 0][..], &[0; 9]].concat();
    assert!(motion.to_bytes().is_ok());
    motion.lights.push(VmdLightFrame::default());
    assert_fails(motion.to_bytes(), "would be read back as keys");
}

#[test]
fn version_1_takes_the_camera_size_that_fits() {
    for count in 1..8 {
        for (record, version) in
            [(camera(3, -9.0), Version::V1), (short_camera(3, -9.0), Version::V1ShortCamera)]
        {
            let bytes = version_1(&vec![record; count]);
            let motion = Motion::parse(&bytes).unwrap();
            assert_eq!(
                (motion.version, motion.cameras[count - 1].distance, motion.lights.len()),
                (version, -9.0, 1)
            );
            assert_comes_back(&bytes);
            assert_comes_back(&[&bytes[..], b"tail"].concat());
        }
    }
}

#[test]
fn version_1_refuses_what_it_cannot_hold() {
    let mut motion = Motion::parse(&version_1(&[short_camera(0, 1.0)])).unwrap();
    motion.cameras[0].fov = 50;
    assert_fails(motion.to_bytes(), "use version 2");
    motion.model = motion.encoding.encode("eleven byte").unwrap();
    assert_fails(motion.to_bytes(), "takes 11 bytes, but version 1 holds 10");
}

#[test]
fn records_name_each_run_in_file_order() {
    let bytes = whole();
    let runs: Vec<_> = View::parse(&bytes)
        .unwrap()
        .records()
        .iter()
        .map(|(name, run)| format!("{name} {}", run.len()))
        .collect();
    let expected = "VmdHeader 54, VmdBoneFrame 333, VmdMorphFrame 184, VmdCameraFrame 122, VmdLightFrame 28, \
        VmdShadowFrame 9, VmdPropertyFrame 9, VmdIkState 42, VmdPropertyFrame 9, VmdIkState 0";
    assert_eq!(runs.join(", "), expected);
}

#[test]
fn opening_a_file_gives_what_parsing_does() {
    let folder = tempfile::tempdir().unwrap();
    let [header, _, morphs, ..] = parts();
    for bytes in [whole(), [header.clone(), section(&[]), morphs].concat(), header] {
        Motion::parse(&bytes).unwrap().save(folder.path().join("a.vmd")).unwrap();
        assert_eq!(Motion::open(folder.path().join("a.vmd")).unwrap().to_bytes().unwrap(), bytes);
    }
}

#[test]
fn a_name_is_never_cut_or_replaced() {
    assert!(Encoding::CP932.encode::<15>("fifteen letters").is_ok());
    assert_fails(Encoding::CP932.encode::<15>("ああああああああ"), "takes 16 bytes");
    assert_fails(Encoding::CP932.encode::<15>("한"), "U+D55C");
    assert_fails(Encoding::CP932.encode::<15>("a\0b"), "NUL");
    assert_fails("utf-16le".parse::<Encoding>(), "not an encoding for names");
}

#[test]
fn a_new_curve_table_has_shifted_rows_and_the_switch() {
    let curve = |n: u8| Curve { x1: n, y1: 10 + n, x2: 20 + n, y2: 30 + n };
    let curves = BoneCurves { translation: [1, 2, 3].map(curve), rotation: curve(4) };
    let mut key = VmdBoneFrame::default();
    key.set_physics(Physics::Off);
    key.set_interpolation(curves);
    assert_eq!(key.curves[..16], [1, 2, 0x63, 0x0F, 11, 12, 13, 14, 21, 22, 23, 24, 31, 32, 33, 34]);
    assert_eq!(key.curves[48..], [4, 11, 12, 13, 14, 21, 22, 23, 24, 31, 32, 33, 34, 0, 0, 0]);
    assert_eq!((key.interpolation(), key.physics()), (curves, Physics::Off));
}

#[test]
fn warnings_tell_of_names_duplicates_values_and_the_tail() {
    let bytes = [&whole()[..], b"x"].concat();
    let kinds: Vec<_> =
        View::parse(&bytes).unwrap().warnings().iter().map(|warning| warning.kind()).collect();
    use WarningKind::*;
    assert_eq!(kinds, [Name, Name, Name, Duplicate, Value, Value, Tail]);
}
