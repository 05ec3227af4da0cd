//! Exported motions, as Blender imports them.

use std::fs;

use makesdna_tests::rig;
use serde_json::{Value, json};

use crate::blender::{blenders, own_script};

#[track_caller]
fn assert_near(what: &str, one: &Value, other: &Value) {
    let [one, other]: [[f64; 3]; 2] =
        [one, other].map(|value| serde_json::from_value(value.clone()).expect(what));
    let distance = one.iter().zip(other).map(|(one, other)| (one - other).powi(2)).sum::<f64>().sqrt();
    assert!(distance < 1e-3, "{what}: {one:?} is not {other:?}");
}

#[test]
#[ignore = "needs Blender and BPY_PYTHONS"]
fn blender_has_the_bones_and_the_camera_where_we_do() {
    let fixture =
        |name| fs::read(format!("{}/../../tests/fixtures/vmd/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for studio in blenders() {
        for (motion, model, files) in [
            ("dance.json", "rig.pmx", [rig::dance().into(), rig::pmx()]),
            ("dance.json", "rig.pmd", [rig::dance().into(), rig::pmd()]),
            ("small.vmd", "model.pmx", ["small.vmd", "model.pmx"].map(fixture)),
        ] {
            [motion, model]
                .iter()
                .zip(files)
                .for_each(|(name, bytes)| fs::write(studio.path(name), bytes).unwrap());
            let (ours, outputs) =
                (studio.json(&format!("vmd|sample|{motion}|--model|{model}|--fps|30")), ["a.glb", "a.bvh"]);
            outputs.iter().for_each(|output| {
                _ = studio.succeed(&format!("vmd|export|{motion}|--model|{model}|-o|{output}"))
            });
            studio.script(&own_script("motion.py"), &[&studio.path(outputs[0]), &studio.path(outputs[1])]);
            for output in outputs {
                let theirs: Value =
                    serde_json::from_slice(&fs::read(studio.path(&format!("{output}.json"))).unwrap())
                        .unwrap();
                for (ours, theirs) in ours.as_array().unwrap().iter().zip(theirs.as_array().unwrap()) {
                    for bone in ours["bone"].as_array().unwrap() {
                        let name = bone["name"].as_str().unwrap();
                        let name = if output == "a.bvh" {
                            name.replace([' ', '{', '}'], "_")
                        } else {
                            name.to_owned()
                        };
                        assert_near(
                            &format!("{output}, {name} at {}", ours["frame"]),
                            &bone["position"],
                            &theirs[&name],
                        );
                    }
                    if motion == "small.vmd" {
                        assert_eq!(theirs.as_object().unwrap().len(), 3);
                        continue;
                    }
                    assert_near("the leg's target", &theirs["左足首"], &theirs["左足ＩＫ"]);
                    if output == "a.glb" {
                        assert_near("the eye", &theirs["eye"], &theirs["expected eye"]);
                        assert_near("the camera's target", &theirs["ahead"], &json!([1, 10, 2]));
                        assert_near("the camera's roll", &theirs["up"], &theirs["expected up"]);
                    }
                }
            }
        }
    }
}
