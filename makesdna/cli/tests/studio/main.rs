//! The `blend` commands beside Blender 3.4, 4.2 and 5.0, on a project that each of them has built.
//!
//! `DNA_TOOLS` is the folder with `make_studio.py` and `ask_blender.py`. CI runs these.

mod blender;
mod corners;
mod manual;
mod motion;
#[path = "../running/mod.rs"]
#[allow(dead_code)]
mod running;

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use blender::{ALL, SHOT, Studio, differences, studios};
use serde_json::{Value, json};

#[track_caller]
fn assert_same(what: &str, ours: &Value, theirs: &Value) {
    let found = differences("", ours, theirs);
    assert!(found.is_empty(), "{what}:\n{}", found.join("\n"));
}

fn dependencies(studio: &Studio, file: &str) -> Value {
    let rows = studio.json(&format!("blend|deps|{file}|--json"))[0]["dependencies"].take();
    let paths = |missing: bool| -> BTreeSet<_> {
        let rows = rows.as_array().unwrap().iter().filter(|row| row["missing"] == missing);
        rows.map(|row| row["path"].as_str().unwrap()).collect()
    };
    json!({"files": paths(false), "missing": paths(true)})
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn reading_commands_agree_with_blender() {
    let files = [
        SHOT,
        ALL,
        "all/packed.blend",
        "shots/sh020/shot.blend",
        "assets/char/fox.blend",
        "assets/sets/street.blend",
    ];
    for studio in studios() {
        for (file, answer) in files.iter().zip(studio.ask(&files.map(|file| (file, "")))) {
            assert_same(file, &dependencies(&studio, file), &answer["dependencies"]);
            assert_same(file, &studio.json(&format!("blend|unused|{file}|--json")), &answer["unused"]);
            for (id, users) in answer["users"].as_object().unwrap() {
                // In a loop of libraries, Blender takes each for the other's parent.
                if file.starts_with("all/") && id.starts_with("Library") {
                    continue;
                }
                assert_same(id, &studio.json(&format!("blend|users|{file}|{id}|--json")), users);
                if !id.contains('@') && !id.starts_with("Library") {
                    let expected = answer["properties"].get(id).cloned().unwrap_or(json!({}));
                    assert_same(id, &studio.json(&format!("blend|props|{file}|{id}")), &expected);
                }
            }
            let kinds: BTreeSet<_> =
                serde_json::from_str::<Value>(&studio.run(&format!("blend|check|{file}|--json")).1).unwrap()
                    [0]["findings"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|finding| finding["kind"].as_str().unwrap().to_owned())
                    .collect();
            let expected: &[&str] = match *file {
                SHOT => &["absolute-path", "missing-path", "simple-driver"],
                ALL => &["absolute-path", "driver", "missing-path", "script"],
                _ if answer["dependencies"]["missing"] == json!([]) => &[],
                _ => &["missing-path"],
            };
            assert_eq!(Vec::from_iter(&kinds), expected, "{file}");
            if *file == SHOT {
                studio.succeed(&format!("blend|extract|{SHOT}|--out|contents"));
                assert_eq!(
                    fs::read_to_string(studio.path("contents/texts/notes.txt")).unwrap(),
                    answer["texts"]["notes.txt"]
                );
                let sum = Command::new("sha256sum")
                    .arg(studio.path("contents/textures/logo.png"))
                    .output()
                    .unwrap()
                    .stdout;
                assert_eq!(str::from_utf8(&sum[..64]).unwrap(), answer["packed"]["Image/logo"]);
            }
        }
    }
}

const IN_SCENE: &str = "bpy.context.scene.collection";

/// A file, a command, and the Python that does the same.
fn edits(studio: &Studio) -> Vec<(&'static str, String, String)> {
    let root = studio.folder.path().display();
    let from = |file: &str, kind: &str, name: &str| format!("append('{root}/{file}', '{kind}', '{name}')");
    let remove = |ids: &str| format!("data.batch_remove([{ids}])");
    let rows = [
        (SHOT, "rename|Object/Flag|Bannière".into(), "data.objects['Flag'].name = 'Bannière'".into()),
        (SHOT, "rename|Scene/sh010|sh011".into(), "data.scenes[0].name = 'sh011'".into()),
        (SHOT, "rename|Object/fox_body|Renard".into(), "data.objects['fox_body', None].name = 'Renard'".into()),
        (
            SHOT,
            r#"props|Object/Crate|weight=4|status=waiting for the director|take=1.5|frames=[1]|tint=[1,0]|tags=["a",{"b":1}]|pipeline.review.score=1|look_at={"id":"Object/Flag"}|approved=false|new={"on":true,"b":{"bytes":"00ff"},"m":[[1],[2.5]]}|--remove|note"#.into(),
            "data.objects['Crate'].id_properties_ensure().update(dict(weight=4.0, status='waiting for the director', take=1.5, frames=[1], tint=[1.0, 0.0], tags=['a', {'b': 1}], look_at=data.objects['Flag'], approved=False, new={'on': True, 'b': b'\\0\\xff', 'm': [[1], [2.5]]}))
del data.objects['Crate']['note']
data.objects['Crate']['pipeline']['review']['score'] = 1.0".into(),
        ),
        (SHOT, "props|Object/Crate|weight=4.5|pipeline=7|status=[]".into(), "data.objects['Crate'].id_properties_ensure().update(dict(weight=4.5, pipeline=7, status=[]))".into()),
        (SHOT, "props|Material/Spare|first=\"\"".into(), "data.materials['Spare']['first'] = ''".into()),
        (SHOT, "purge".into(), "data.orphans_purge(do_recursive=True)".into()),
        (ALL, "purge".into(), "data.orphans_purge(do_recursive=True)".into()),
        (SHOT, "rm|Object/Camera|Material/Wood|Text/notes.txt".into(), remove("data.objects['Camera'], data.materials['Wood'], data.texts[0]")),
        (SHOT, "rm|Mesh/Flag|Image/sky".into(), remove("data.meshes['Flag'], data.images['sky']")),
        (SHOT, "rm|Collection/Layout".into(), remove("data.collections['Layout']")),
        (ALL, "rm|Mesh/Hero|Collection/Outer".into(), remove("data.meshes['Hero'], data.shape_keys[0], data.collections['Outer']")),
        (ALL, "rm|NodeTree/Shared|Action/HeroAction|Scene/Second".into(), remove("data.node_groups['Shared'], data.actions[0]") + "; data.scenes.remove(data.scenes['Second'])"),
        (ALL, "rm|Scene/Scene".into(), "data.scenes.remove(data.scenes['Scene'])".into()),
        (SHOT, "append|assets/props/lamp.blend|Collection/PR_lamp".into(), String::new()),
        (ALL, "append|assets/char/fox.blend|Collection/CH_fox".into(), format!("{IN_SCENE}.children.link({})", from("assets/char/fox.blend", "collections", "CH_fox"))),
        (ALL, format!("append|{SHOT}|Object/Ground"), format!("{IN_SCENE}.objects.link({})", from(SHOT, "objects", "Ground"))),
        (ALL, format!("append|{SHOT}|Material/Wood"), format!("{}.use_fake_user = True", from(SHOT, "materials", "Wood"))),
        (ALL, "append|assets/sets/street.blend|Object/street_lamp".into(), format!("{IN_SCENE}.objects.link({})", from("assets/sets/street.blend", "objects", "street_lamp"))),
        (SHOT, "append|assets/sets/street.blend|Object/street_lamp".into(), String::new()),
        (SHOT, format!("append|{ALL}|Object/Word"), format!("{IN_SCENE}.objects.link({})", from(ALL, "objects", "Word"))),
        (SHOT, "remap|--absolute".into(), "bpy.ops.file.make_paths_absolute()".into()),
        (SHOT, "remap|--relative".into(), "bpy.ops.file.make_paths_relative()".into()),
        (
            SHOT,
            "remap|--from|//../../textures|--to|//../../maps".into(),
            "for image in data.images:\n  if not image.library: image.filepath_raw = image.filepath.replace('../../textures', '../../maps')".into(),
        ),
    ];
    rows.into()
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn an_edit_is_what_blender_would_have_made() {
    for studio in studios() {
        let (edits, mut jobs, mut faults) = (edits(&studio), Vec::new(), Vec::new());
        for (number, (file, command, code)) in edits.iter().enumerate() {
            let (out, (verb, rest)) = (
                file.replace(".blend", &format!("{number}.blend")),
                command.split_once('|').unwrap_or((command, "")),
            );
            studio.succeed(&format!("blend|{verb}|{file}|{rest}|-o|{out}").replace("||", "|"));
            let broken =
                studio.run(&format!("blend|check|{out}|--allow|absolute-path,missing-path,script,driver"));
            assert_eq!(broken.0, 0, "{command}: {}", broken.1);
            jobs.extend([(out, ""), (file.to_string(), &**code)]);
        }
        let answers = studio.ask(&jobs.iter().map(|(file, code)| (&**file, *code)).collect::<Vec<_>>());
        for ((_, command, code), pair) in edits.iter().zip(answers.chunks(2)) {
            let (ours, theirs) = (&pair[0], &pair[1]);
            // Blender would make the linked copy local instead, so only what was there is compared.
            if code.is_empty() {
                assert!(
                    ours["objects"]
                        .get("lamp_post")
                        .or(ours["objects"].get("street_lamp"))
                        .is_some_and(|object| object["collections"] != json!([]))
                );
                faults.extend(
                    ["dependencies", "unused", "properties"]
                        .iter()
                        .flat_map(|key| differences(command, &ours[key], &theirs[key])),
                );
                continue;
            }
            faults.extend(differences(command, ours, theirs));
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn a_packed_shot_opens_when_the_project_is_gone() {
    for studio in studios() {
        let before = studio.ask(&[(SHOT, ""), (ALL, "")]);
        studio.succeed(&format!("blend|pack|{SHOT}|--project|.|--out|farm/whole"));
        studio.succeed(&format!("blend|pack|{SHOT}|--project|shots|--out|farm/part.zip"));
        studio.succeed(&format!("blend|pack|{ALL}|--out|farm/all"));
        let unzip = Command::new("python3")
            .args(["-m", "zipfile", "-e", "part.zip", "part"])
            .current_dir(studio.path("farm"))
            .status();
        assert!(unzip.unwrap().success());
        let unchanged = "assets/char/fox.blend";
        assert_eq!(
            fs::read(studio.path(unchanged)).unwrap(),
            fs::read(studio.path("farm/whole").join(unchanged)).unwrap()
        );
        for folder in ["shots", "assets", "textures", "audio", "cache", "edit", "all"] {
            fs::remove_dir_all(studio.path(folder)).unwrap();
        }
        fs::rename(studio.path("farm"), studio.path("elsewhere")).unwrap();
        let files = [
            "elsewhere/whole/shots/sh010/shot.blend",
            "elsewhere/part/sh010/shot.blend",
            "elsewhere/all/all.blend",
        ];
        for (after, before) in
            studio.ask(&files.map(|file| (file, ""))).iter().zip([&before[0], &before[0], &before[1]])
        {
            let names = |answer: &Value, list: &str| -> BTreeSet<_> {
                answer["dependencies"][list]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|path| path.as_str().unwrap().rsplit('/').next().unwrap().to_owned())
                    .collect()
            };
            assert_eq!(
                ["files", "missing"].map(|list| names(after, list)),
                ["files", "missing"].map(|list| names(before, list))
            );
            ["objects", "meshes", "scenes", "users", "packed"]
                .iter()
                .for_each(|key| assert_same(key, &after[key], &before[key]));
        }
    }
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn files_that_link_an_id_follow_its_new_name() {
    for studio in studios() {
        let mut expected = studio.ask(&[(SHOT, "")]).remove(0).to_string();
        for (file, ty, old, new) in [
            ("props/lamp", "Collection", "PR_lamp", "PR_light"),
            ("char/fox", "Object", "fox_body", "fox_hide"),
            ("char/fox", "Mesh", "fox_body", "fox_mesh"),
        ] {
            studio.succeed(&format!("blend|rename|assets/{file}.blend|{ty}/{old}|{new}|--in-place|--linked-from|shots|--linked-from|assets"));
            expected = expected.replace(&format!("{ty}/{old}@"), &format!("{ty}/{new}@"));
        }
        let (after, expected) =
            (studio.ask(&[(SHOT, "")]).remove(0), serde_json::from_str::<Value>(&expected).unwrap());
        assert!(after["ids"].as_array().unwrap().iter().all(|id| id["missing"] == false), "{}", after["ids"]);
        assert_eq!(after["ids"].as_array().unwrap().len(), expected["ids"].as_array().unwrap().len());
        ["scenes", "dependencies", "unused"]
            .iter()
            .for_each(|key| assert_same(key, &after[key], &expected[key]));
        assert!(
            studio.path("assets/sets/street.blend1").exists()
                && !studio.path("shots/sh020/shot.blend1").exists()
        );
    }
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn diff_shows_what_was_changed_and_nothing_that_saving_does() {
    let save = |edit: &str, name: &str| {
        format!(
            "{edit}\nbpy.context.view_layer.update()\nbpy.ops.wm.save_as_mainfile(filepath=bpy.path.abspath('//{name}.blend'), copy=True)"
        )
    };
    let edit = "data.objects['Crate'].location.x = 9; data.objects['Crate']['weight'] = 4.5; data.objects['Flag'].name = 'Banner'
data.objects['Banner'].modifiers.remove(data.objects['Banner'].modifiers['Smooth']); data.objects['Key'].parent = data.objects['Camera']
data.materials.new('Fresh').use_fake_user = True; data.texts[0].lines[0].body = 'Shot 011'";
    for studio in studios() {
        studio.ask(&[(SHOT, &save("", "again")), (ALL, &save("", "again")), (SHOT, &save(edit, "edited"))]);
        let changes = |old: &str, new: &str| -> Vec<String> {
            let changes = studio.json(&format!("diff|{old}|{new}|--data|--json"))["changes"].take();
            changes
                .as_array()
                .unwrap()
                .iter()
                .map(|change| {
                    format!("{} {} {}", change["path"].as_str().unwrap(), change["old"], change["new"])
                })
                .collect()
        };
        assert_eq!([changes(SHOT, "shots/sh010/again.blend"), changes(ALL, "all/again.blend")], [[""; 0]; 2]);
        let mut found = changes(SHOT, "shots/sh010/edited.blend");
        found.sort();
        let expected = [
            r#"Material["Fresh"] null "Material/Fresh""#,
            r#"Object["Crate"].id.properties.data.group["weight"] 2.5 4.5"#,
            r#"Object["Crate"].loc [1.0,2.0,3.0] [9.0,2.0,3.0]"#,
            r#"Object["Flag"].id.name "Flag" "Banner""#,
            r#"Object["Flag"].modifiers["Smooth"] "SubsurfModifierData Smooth" null"#,
            r#"Object["Key"].parent null "Object/Camera""#,
            r#"Text["notes.txt"].lines[0].line "Shot 010" "Shot 011""#,
        ];
        // Blender makes another modifier the active one.
        found.retain(|change| !change.contains(".modifier.flag"));
        assert_eq!(found, expected);

        studio.succeed(&format!(r#"set|{SHOT}|Scene["sh010"].r.sfra=1001|Scene["sh010"].r.efra=1048|Scene["sh010"].id.name=SCsh011|-o|out.blend"#));
        let expected = [r#".id.name "sh010" "sh011""#, ".r.sfra 101 1001", ".r.efra 148 1048"];
        assert_eq!(changes(SHOT, "out.blend"), expected.map(|change| format!("Scene[\"sh010\"]{change}")));
    }
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS and DNA_TOOLS"]
fn blender_opens_what_is_recovered() {
    for studio in studios() {
        let mut recovered = Vec::new();
        for (file, donor) in [(SHOT, ALL), (ALL, SHOT)] {
            let bytes = dna_runtime::File::open(studio.path(file)).unwrap().decompressed().to_vec();
            let data = bytes.windows(8).position(|window| window == b"SDNANAME").unwrap();
            let with_returns =
                bytes.iter().flat_map(|&byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] });
            let mut damaged: Vec<Vec<u8>> = vec![with_returns.collect(), bytes[..data + 100].to_vec()];
            for at in (2..16).map(|part| data * part / 16) {
                damaged
                    .extend([bytes[..at].to_vec(), [&bytes[..at], &[0; 4096], &bytes[at + 4096..]].concat()]);
            }
            for (number, bytes) in damaged.iter().enumerate() {
                let out = file.replace(".blend", &format!("{number}.blend"));
                fs::write(studio.path("damaged.blend"), bytes).unwrap();
                studio.succeed(&format!("blend|recover|damaged.blend|--like|{donor}|-o|{out}"));
                recovered.push(out);
            }
        }
        let jobs: Vec<_> =
            [SHOT].into_iter().chain(recovered.iter().map(String::as_str)).map(|file| (file, "")).collect();
        let answers = studio.ask(&jobs);
        assert_same("line endings", &answers[1], &answers[0]);
        assert_same("a lost DNA1 block", &answers[2], &answers[0]);
    }
}
