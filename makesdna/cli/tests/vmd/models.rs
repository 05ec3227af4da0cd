//! Motions on a model: IK, inherited rotation and export.

use serde_json::{Value, json};

use crate::{Folder, rig};

fn folder() -> Folder {
    let folder = Folder::with_reports();
    folder.write("rig.pmx", rig::pmx());
    folder.write("rig.pmd", rig::pmd());
    folder.write("dance.json", rig::dance());
    folder
}

fn position(pose: &Value, name: &str) -> [f64; 3] {
    let bone = pose["bone"].as_array().unwrap().iter().find(|bone| bone["name"] == name).unwrap();
    serde_json::from_value(bone["position"].clone()).unwrap()
}

fn distance(one: [f64; 3], other: [f64; 3]) -> f64 {
    one.iter().zip(other).map(|(one, other)| (one - other).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn a_leg_reaches_its_target_with_the_knee_in_front_and_its_copy_follows() {
    let folder = folder();
    for model in ["rig.pmx", "rig.pmd"] {
        let poses = folder.json(&format!("sample dance.json --model {model} --fps 30"));
        for pose in poses.as_array().unwrap() {
            let [hip, knee, ankle, goal, copy] =
                ["左足", "左ひざ", "左足首", "左足ＩＫ", "左足首D"].map(|name| position(pose, name));
            assert!(
                distance(ankle, goal) < 1e-3 && distance(ankle, copy) < 1e-4,
                "{model}: {ankle:?} {goal:?} {copy:?}"
            );
            assert!(knee[2] < hip[2].midpoint(ankle[2]) - 1.0 && (distance(hip, knee) - 4.51).abs() < 1e-3);
        }
        // The arm is back at rest, and the twist is a quarter turn about X alone.
        let [wrist, thumb] = ["左手首 a{b}", "左親指の先の先の先"].map(|name| position(&poses[60], name));
        assert!(distance(thumb, [wrist[0], 12.0, wrist[2]]) < 1e-4, "{wrist:?} {thumb:?}");
    }
}

#[test]
fn switches_and_bone_morphs_count_and_a_cut_name_matches() {
    let folder = folder();
    let key = |name, y| json!({"name": name, "frame": 0, "translation": [0, y, 0], "rotation": [0, 0, 0, 1]});
    let mut thumb = key("左親指の先の先\u{FFFD}", 3);
    thumb["name_bytes"] = "hex:8db690658e7782cc90e682cc90e682".into();
    let switch = |frame, on| json!({"frame": frame, "ik": [{"name": "左足ＩＫ", "enabled": on}]});
    let motion = json!({
        "bone": [key("左足ＩＫ", 2), thumb],
        "morph": [{"name": "半分", "frame": 0, "weight": 1}],
        "property": [switch(5, false), {"frame": 7}, switch(10, true)],
    });
    folder.write("step.json", motion.to_string());
    folder.run("check step.json --model rig.pmx", 0);
    folder.run("check step.json --model rig.pmd", 0);
    for (frame, height) in [(0, 1.0), (8, 1.0), (10, 3.0)] {
        let pose = folder.json(&format!("sample step.json --model rig.pmx --frame {frame}"));
        assert!(distance(position(&pose, "左足首"), [1.0, height, 0.0]) < 1e-3);
        assert_eq!([position(&pose, "左腕")[1], position(&pose, "左親指の先の先の先")[1]], [15.0, 18.0]);
    }
}

#[test]
fn bvh_has_the_bones_of_the_model_and_their_pose() {
    let folder = folder();
    folder.run("export small.vmd --model model.pmx -o out.bvh", 0);
    let text = String::from_utf8(folder.read("out.bvh")).unwrap();
    assert_eq!((text.matches("ROOT ").count(), text.matches("JOINT ").count()), (1, 2));
    let rows: Vec<Vec<f64>> = text
        .lines()
        .rev()
        .take(31)
        .map(|row| row.split(' ').map(|number| number.parse().unwrap()).collect())
        .collect();
    // The key lifts the centre by 8, and the morph あ, which is a bone morph in this model, by 0.1.
    assert_eq!((rows[30][1], rows[0][1]), (8.0, 16.1));
    assert_eq!(rows[0][3..].iter().map(|angle| angle.abs()).sum::<f64>().round(), 90.0);
}

#[test]
fn what_cannot_be_exported_is_refused_and_what_is_left_out_is_told() {
    let folder = folder();
    let bone = |name, frame: u32, y: Value| {
        json!({"bone": [{"name": name, "frame": frame, "translation": [0, y, 0], "rotation": [0, 0, 0, 1]}]})
            .to_string()
    };
    folder.write("other.json", bone("hips", 0, 1.into()));
    folder.write("nan.json", bone("センター", 4, "nan".into()));
    folder.write("late.json", bone("センター", u32::MAX, 1.into()));
    for (arguments, status, words) in [
        ("dance.json -o a.glb", 2, "--model"),
        ("dance.json --model rig.pmx -o a.fbx", 2, ".glb or .bvh"),
        ("dance.json --model small.vmd -o a.glb", 2, "a model starts with"),
        ("other.json --model rig.pmx -o a.glb", 2, "none of the motion's bones"),
        ("nan.json --model rig.pmx -o a.glb", 2, "at frame 4 has a number that is not finite"),
        ("late.json --model rig.pmx -o a.glb", 2, "trim the motion"),
        ("dance.json --model rig.pmx -o a.bvh", 0, "cannot hold the camera"),
        ("dance.json other.json --model rig.pmx -o a.glb", 0, "not in the model: 1 (\"hips\")"),
    ] {
        let [_, message] = folder.run(&format!("export {arguments}"), status);
        assert!(message.contains(words), "{arguments}: {message}");
    }
}

#[test]
fn a_model_that_is_cut_anywhere_is_refused_with_the_place() {
    for bytes in [rig::pmx(), rig::pmd()] {
        for len in 3..bytes.len() {
            let message = dna_headers::vmd::Model::parse(&bytes[..len]).unwrap_err().to_string();
            assert!(message.contains(" at offset "), "{message}");
        }
    }
}

#[test]
fn a_switch_or_a_motion_that_matches_nothing_is_told() {
    let folder = folder();
    folder.write("off.json", r#"{"property": [{"frame": 0, "ik": [{"name": "左足IK", "enabled": false}]}]}"#);
    assert!(
        folder.run("check off.json --model rig.pmx", 1)[0]
            .starts_with("ik    \"左足IK\" (1 key); nearest: 左足ＩＫ")
    );
    assert!(
        folder.run("sample dance.json --model model.pmx --frame 0", 0)[1].contains("not in the model: 2")
    );
    folder.run("convert dance.json chinese.vmd --to-encoding gbk", 0);
    assert!(
        folder.run("sample chinese.vmd --model rig.pmd --frame 0", 2)[1]
            .contains("none of the motion's bones")
    );
    folder.run("check chinese.vmd --model rig.pmd --encoding gbk", 0);
}
