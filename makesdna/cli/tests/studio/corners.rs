//! What production files have and a small shot lacks. `corners.py` makes each.

use std::fs;

use serde_json::{Value, json};

use crate::blender::{Studio, blenders, own_script};

/// The last parts of the paths, each with a `!` if it is missing.
fn names(studio: &Studio, file: &str) -> Vec<String> {
    let rows = studio.json(&format!("blend|deps|{file}|--json"))[0]["dependencies"].take();
    let name = |row: &Value| {
        let name = row["path"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name}{}", if row["missing"] == true { "!" } else { "" })
    };
    let mut names: Vec<_> = rows.as_array().unwrap().iter().map(name).collect();
    names.dedup();
    names
}

fn paths(studio: &Studio) {
    assert_eq!(names(studio, "c/stereo.blend"), ["cut_L.png", "cut_R.png", "eye_L.png", "eye_R.png"]);
    assert_eq!(names(studio, "c/cloth.blend"), ["5368656574_000001_00.bphys", "5368656574_000002_00.bphys"]);
    assert!(
        studio.run("blend|purge|c/cloth.blend|-o|c/other.blend").2.contains("will not find its disk caches")
    );
    assert!(
        studio.succeed("blend|remap|c/packed.blend|--absolute|--dry-run").contains("//library.blend -> /")
    );
    if studio.succeed("get|c/world.blend|FileGlobal[0].minversion").trim().parse::<u32>().unwrap() > 402 {
        assert_eq!(names(studio, "c/import.blend"), ["input.png"]);
        studio.succeed("blend|remap|c/import.blend|--from|//input.png|--to|//a longer name.png|--in-place");
        studio.ask(&[(
            "c/import.blend",
            "assert '//a longer name.png' in data.objects[0].modifiers[0].values()",
        )]);
        fs::copy(studio.path("c/archive.blend"), studio.path("alone.blend")).unwrap();
        assert_eq!(names(studio, "alone.blend"), [""; 0]);
    }
}

fn edits(studio: &Studio) {
    let refused = studio.run("blend|rm|c/override.blend|Key/Key|--dry-run");
    assert!(refused.0 == 2 && refused.2.contains("is an override"), "{refused:?}");
    let sound = studio.run("blend|recover|c/override.blend|-o|c/saved.blend");
    assert!(sound.0 == 0 && !sound.2.contains("lost"), "{sound:?}");
    let mut bytes = fs::read(studio.path("c/override.blend")).unwrap();
    let key = bytes.windows(6).position(|window| window == b"KEKey\0").unwrap();
    bytes[key - 72..key].fill(0xff);
    fs::write(studio.path("c/damaged.blend"), bytes).unwrap();
    assert!(studio.run("blend|recover|c/damaged.blend|-o|c/saved.blend").2.contains("is now local"));
    studio.succeed("blend|check|c/saved.blend");

    studio.succeed("blend|append|c/world.blend|c/library.blend|Object/Box|-o|c/both.blend");
    assert!(
        studio
            .run("blend|append|c/cloth.blend|c/library.blend|Object/Box|--dry-run")
            .2
            .contains("not simulated")
    );
    studio.succeed("blend|rename|c/library.blend|Object/Face|Mask|--in-place|--linked-from|c/packed.blend");
    studio.ask(&[
        ("c/saved.blend", "bpy.context.view_layer.update()"),
        ("c/both.blend", "assert 'Box' in data.scenes['Scene'].rigidbody_world.collection.objects"),
        ("c/packed.blend", "assert data.objects['Face'].type == 'MESH'"),
    ]);
}

fn reports(studio: &Studio) {
    let change = |new: &str| {
        let changes = studio.json(&format!("diff|c/world.blend|{new}|--data|--json"))["changes"].take();
        Value::from_iter(changes.as_array().unwrap().iter().map(|change| change["new"].clone()))
    };
    assert_eq!(change("c/hidden.blend"), json!(["Object/Floor hidden"]));
    let switch = "bpy.context.window.scene = data.scenes['Other']
bpy.ops.wm.save_as_mainfile(filepath=bpy.path.abspath('//switched.blend'), copy=True)";
    studio.ask(&[("c/world.blend", switch)]);
    assert_eq!(change("c/switched.blend"), json!(["Scene/Other"]));

    let checked: Value = serde_json::from_str(&studio.run("blend|check|c/drivers.blend|--json").1).unwrap();
    let ours = checked[0]["findings"].as_array().unwrap().iter();
    let ours = ours.map(|finding| (finding["id"].as_str().unwrap(), finding["kind"] == "simple-driver"));
    let theirs: Value = serde_json::from_slice(&fs::read(studio.path("c/drivers.json")).unwrap()).unwrap();
    crate::assert_same("simple drivers", &Value::from_iter(ours), &theirs);
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn rarer_data_is_treated_as_blender_treats_it() {
    for studio in blenders() {
        studio.script(&own_script("corners.py"), &[&studio.path("c")]);
        paths(&studio);
        reports(&studio);
        edits(&studio);
    }
}
