use dna_headers::vmd::{Curve, Motion};

use crate::fixture::*;

#[test]
fn a_curve_passes_through_its_bezier_points() {
    // At s = 1/2 a coordinate is 3/8 of each control point and 1/8 of the end.
    assert!((Curve { x1: 127, y1: 0, x2: 127, y2: 0 }.weight(0.875) - 0.125).abs() < 1e-6);
    assert!((Curve { x1: 0, y1: 255, x2: 0, y2: 127 }.weight(0.125) - 0.875).abs() < 1e-6);
}

#[test]
fn the_later_keys_curve_shapes_each_channel_and_rotation_takes_the_short_arc() {
    let motion = from_json(
        r#"{"bone": [
        {"name": "a", "frame": 8, "translation": [8, 8, 8], "rotation": [0, -1, 0, -1], "curve_y": [127, 0, 127, 0]},
        {"name": "a", "frame": 0, "translation": [0, 0, 0], "rotation": [0, 0, 0, 0], "curve_x": [0, 127, 0, 127]}]}"#,
    );
    let tracks = motion.tracks();
    let (pose, half_angle) = (tracks.bones[0].sample(7.0), (90.0_f32 * 7.0 / 8.0 / 2.0).to_radians());
    let expected = [7.0, 1.0, 7.0, 0.0, half_angle.sin(), 0.0, half_angle.cos()];
    assert!(
        pose.translation.iter().chain(&pose.rotation).zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
        "{pose:?}"
    );
    assert_eq!([-5.0, 99.0].map(|frame| tracks.bones[0].sample(frame).translation[0]), [0.0, 8.0]);
}

#[test]
fn camera_keys_one_frame_apart_are_a_cut() {
    let [header, ..] = parts();
    let cameras = section(&[camera(0, 0.0), camera(10, 10.0), camera(11, 50.0)]);
    let motion = Motion::parse(&[header, section(&[]), section(&[]), cameras].concat()).unwrap();
    let track = motion.tracks().camera.unwrap();
    assert_eq!([2.5, 10.9, 11.0].map(|frame| track.sample(frame).distance), [2.5, 10.0, 50.0]);
    assert_eq!(track.keys()[0].interpolation().target[0], Curve { x1: 20, y1: 30, x2: 107, y2: 97 });
}

#[test]
fn of_two_keys_on_a_frame_the_later_wins_and_switches_step() {
    let motion = Motion::parse(&whole()).unwrap();
    let tracks = motion.tracks();
    assert_eq!(tracks.morph("=1+1").unwrap().sample(5.0), 0.75);
    assert_eq!(
        [8.9, 9.0].map(|frame| tracks.property.as_ref().unwrap().key_at(frame).visible.get()),
        [true, false]
    );
}

#[test]
fn names_match_when_cut_padded_or_in_their_other_byte_form() {
    let motion = Motion::parse(&whole()).unwrap();
    let tracks = motion.tracks();
    assert_eq!(tracks.bone("センター").unwrap().keys().len(), 2);
    assert_eq!(tracks.bone("fourteen bytesセンター").unwrap().keys()[0].frame(), 4);
    assert_eq!(tracks.morph("padded").unwrap().sample(0.0), 1.5);
    assert_eq!(tracks.morph("纊").unwrap().sample(0.0), 1.0);
    assert_fails(tracks.bone("センタ"), "did you mean `センター`?");
}

#[test]
fn a_plot_labels_its_axes_and_survives_odd_names_and_numbers() {
    let motion = from_json(
        r#"{"morph": [{"name": "<&\u0001", "frame": 0, "weight": "NaN"}, {"name": "<&\u0001", "frame": 9, "weight": 1}]}"#,
    );
    let svg = motion.tracks().morphs[0].to_svg();
    assert!(
        svg.contains("Morph &lt;&amp;\u{FFFD}: 2 keys")
            && svg.contains(">frame (30 a second)<")
            && svg.contains(">weight<")
    );
    assert!(!svg.contains("NaN"));
}
