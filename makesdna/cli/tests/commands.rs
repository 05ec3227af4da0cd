//! The commands, as a user runs them.

mod running;

use std::fs;
use std::process::{Command, Stdio};

use dna_headers::dna::{self, Light, Object, Scene};
use dna_runtime::{Document, Text};
use running::{parsed, printed, run};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A header, and a save file whose one object is its own parent.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a b.h"), "struct A { char kind; float loc[N]; struct A *next; };").unwrap();
    let mut doc = Document::new(dna::schema());
    let (notes, falloff) = (doc.alloc_text("warm"), doc.alloc_array(&[1.0, f32::NAN, f32::NEG_INFINITY]));
    let light = doc.alloc(Light { notes, falloff, kind: dna::LightKind::Spot, ..Default::default() });
    let (object, scene) = (
        doc.alloc(Object { light, loc: [0.1, 2.0, 3.0], ..Default::default() }),
        doc.alloc(Scene::default()),
    );
    let mut name = [0; 64];
    name[..8].copy_from_slice(b"OBa=b\0\xfd\xfd");
    (doc.get_mut(object).unwrap().id.name, doc.get_mut(object).unwrap().parent) =
        (Text::from_raw(name), object);
    doc.list_mut(scene, |scene| &mut scene.objects).push_back(object).unwrap();
    doc.set_root(scene);
    doc.save(folder.path().join("scene.sdna")).unwrap();
    folder
}

#[test]
fn generate_checks_without_writing_and_lists_its_inputs() {
    let folder = folder();
    let generate = ["generate", "a b.h", "--out", "out", "-D", "N=3", "--emit", "bin,json"];
    let check = [&generate[..], &["--check"]].concat();
    assert_eq!((run(folder.path(), &check).0, folder.path().join("out").exists()), (1, false));
    assert!(printed(&folder, &[&generate[..], &["--depfile", "dna.d"]].concat()).contains("wrote"));
    assert!(
        printed(&folder, &generate).contains("unchanged") && printed(&folder, &check).contains("up to date")
    );
    assert!(fs::read_to_string(folder.path().join("dna.d")).unwrap().contains("a\\ b.h"));

    let (status, out, errors) = run(folder.path(), &generate[..4]);
    assert!(status == 2 && out.is_empty() && errors.starts_with("error: unknown constant `N`"), "{errors}");
    for schema in ["out/dna.bin", "out/dna.json"] {
        let loc =
            &parsed(&folder, &["inspect", schema, "--struct", "A", "--json"])["structs"][0]["members"][2];
        assert_eq!(
            [&loc["name"], &loc["type"], &loc["offset"], &loc["size"]],
            [&json!("loc"), &json!("float"), &json!(4), &json!(12)]
        );
    }
}

#[test]
fn inspect_lays_out_for_the_target() {
    let table = printed(
        &folder(),
        &["inspect", "a b.h", "-DN=1", "--struct", "A", "--target", "powerpc-unknown-linux-gnu"],
    );
    let expected = "3 structs, 4-byte pointers, big-endian

struct A: size 12, alignment 4, padding 3
  offset   size  align  padding  type      name
       0      1      1        0  char      kind
       1      3      1        3  char[3]   _pad0
       4      4      4        0  float[1]  loc
       8      4      4        0  A *       next
";
    assert_eq!(table, expected);
}

#[test]
fn blenders_form_writes_the_files_that_it_is_given() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.h"), "namespace blender { struct A { int a = 1; }; }").unwrap();
    printed(&folder, &["--include-file", "a.h", "d.cc", "o.h", "v.cc", "i.cc", "f.cc", "./"]);
    for (name, text) in [
        ("d.cc", "DNAlen"),
        ("o.h", "_SDNA_TYPE_A = 1"),
        ("i.cc", "<::blender::A>() { return 1; }"),
        ("f.cc", "DNA_default_table[2]"),
    ] {
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().contains(text), "{name}");
    }
    assert_eq!(run(folder.path(), &["a.h", "./"]).0, 2);
}

#[test]
fn get_prints_json() {
    let folder = folder();
    for (path, expected) in [
        ("Scene[0].objects[\"a=b\"].parent.loc", json!([0.1, 2.0, 3.0])),
        ("Object[*].id.name", json!(["OBa=b"])),
        ("Light[0].falloff", json!([1.0, "NaN", "-Infinity"])),
        ("Light[0].notes", json!("warm")),
        ("Light[0].kind", json!("Spot")),
        ("Light[0].casts_shadow", json!(true)),
        ("Light[0].energy", json!(10.0)),
        ("Scene[0].camera.loc[1]", json!(null)),
        ("Scene[0].render.resolution", json!({"x": 1920, "y": 1080})),
    ] {
        assert_eq!(parsed(&folder, &["get", "scene.sdna", path]), expected, "{path}");
    }
    assert_eq!(parsed(&folder, &["get", "scene.sdna", "Light[0].notes", "--as", "uint8_t"]), json!(b"warm"));
    let (status, out, errors) = run(folder.path(), &["get", "scene.sdna", "Light[*].powr"]);
    assert!(status == 2 && out.is_empty() && errors.contains("`power`"), "{errors}");
}

#[test]
fn a_motion_opens_through_the_same_paths() {
    let folder = tempfile::tempdir().unwrap();
    let header = dna::VmdHeader { bone_count: 1, ..Default::default() };
    let bone = dna::VmdBoneFrame {
        name: Text::from_raw(*b"\x93\xaa\0\0\0\0\0\0\0\0\0\0\0\0\0"),
        frame: 7,
        ..Default::default()
    };
    fs::write(
        folder.path().join("a.vmd"),
        [dna_runtime::bytemuck::bytes_of(&header), dna_runtime::bytemuck::bytes_of(&bone)].concat(),
    )
    .unwrap();
    assert_eq!(parsed(&folder, &["get", "a.vmd", "VmdBoneFrame[0].frame"]), json!(7));
    assert_eq!(parsed(&folder, &["dump", "a.vmd"])["blocks"][1]["value"]["name"], json!("頭"));
    assert!(printed(&folder, &["inspect", "a.vmd"]).contains("struct VmdBoneFrame: size 111"));
}

#[test]
fn dump_shows_each_block_once_with_the_bytes_that_text_hides() {
    let folder = folder();
    let object = &parsed(&folder, &["dump", "scene.sdna"])["blocks"][3]["value"];
    assert_eq!(object["parent"], json!({"block": 3, "type": "Object", "name": "a=b"}));
    assert!(object["id"]["name"]["bytes"].as_str().unwrap().starts_with("4f42613d6200fdfd00"));
    let count = |depth| {
        parsed(&folder, &["dump", "scene.sdna", "--depth", depth])["blocks"].as_array().unwrap().len()
    };
    assert_eq!(["0", "1", "2", "3"].map(count), [1, 2, 3, 5]);
}

#[test]
fn set_writes_all_of_its_values_or_nothing() {
    let folder = folder();
    printed(
        &folder,
        &[
            "set",
            "scene.sdna",
            "Object[\"a=b\"].loc=[1, 2, -3]",
            "Light[0].kind=Sun",
            "Scene[0].render.output=12",
            "-o",
            "new.sdna",
        ],
    );
    let get = |path| parsed(&folder, &["get", "new.sdna", path]);
    assert_eq!(
        [get("Object[0].loc[2]"), get("Light[0].kind"), get("Scene[0].render.output")],
        [json!(-3.0), json!("Sun"), json!("12")]
    );
    for refused in [
        "Scene[0].render.fps=-1",
        "Object[0].parent=&Light[0]",
        "Object[0].parent=&Scene[0].render",
        "Light[0].power=1e999",
        "Mesh[*].id.name=x",
        "Light[0].power",
    ] {
        assert_eq!(
            run(folder.path(), &["set", "scene.sdna", "Light[0].power=1", refused, "-o", "bad.sdna"]).0,
            2,
            "{refused}"
        );
    }
    assert!(!folder.path().join("bad.sdna").exists());
}

#[test]
fn set_adds_points_and_removes() {
    let folder = folder();
    let added = r#"Scene[0].objects+={"id": {"name": "OBNew"}, "loc": [1, 2, "NaN"]}"#;
    let edits = [
        added,
        "Object[1].light=&Light[0]",
        "Object[0].parent=null",
        "Light[0].notes=&12",
        "Light[0].falloff+=4",
    ];
    printed(
        &folder,
        &[&["set", "scene.sdna", "--remove", "Light[0].falloff[1]", "-o", "scene.sdna"], &edits[..]].concat(),
    );
    let get = |path| parsed(&folder, &["get", "scene.sdna", path]);
    assert_eq!(
        [
            get("Scene[0].objects[\"New\"].light.notes"),
            get("Object[0].parent"),
            get("Object[1].loc"),
            get("Light[0].falloff")
        ],
        [json!("&12"), json!(null), json!([1.0, 2.0, "NaN"]), json!([1.0, "-Infinity", 4.0])]
    );
    let (first, second) = ("Light[0].falloff[0]", "Light[0].falloff[1]");
    let added = r#"Scene[0].objects+={"id": {"name": "OBLast"}, "light": "&Light[0]"}"#;
    printed(
        &folder,
        &["set", "scene.sdna", added, "--remove", first, "--remove", second, "-o", "scene.sdna"],
    );
    assert_eq!(get("Scene[0].objects[\"Last\"].light.falloff"), json!([4.0]));
}

#[test]
fn ls_carries_on_past_a_bad_file() {
    let folder = folder();
    fs::write(folder.path().join("a.blend"), "version https://git-lfs.github.com/spec/v1\n").unwrap();
    let (status, out, errors) = run(folder.path(), &["ls", ".", "--json"]);
    let listing: Value = serde_json::from_str(&out).unwrap();
    assert!(status == 2 && errors.contains("Git LFS") && listing[0]["error"].is_string(), "{errors}");
    assert_eq!(listing[1]["blocks"], json!(5));
}

#[test]
fn a_save_files_headers_differ_in_nothing_until_they_are_edited() {
    let folder = folder();
    let header = printed(&folder, &["headers", "scene.sdna", "--lang", "rust"]);
    fs::write(folder.path().join("same.rs"), &header).unwrap();
    fs::write(folder.path().join("less.rs"), header.replace("fps: u16", "fps: u8")).unwrap();
    assert_eq!(printed(&folder, &["diff", "scene.sdna", "same.rs", "--deny-loss"]), "no changes\n");
    assert_eq!(
        parsed(&folder, &["diff", "scene.sdna", "less.rs", "--json"])["changes"][0]["kind"],
        json!("narrowed")
    );
    assert_eq!(run(folder.path(), &["diff", "scene.sdna", "less.rs", "--deny-loss"]).0, 1);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = folder();
    let mut command = Command::new(env!("CARGO_BIN_EXE_makesdna"));
    let output = command
        .current_dir(folder.path())
        .args(["dump", "scene.sdna"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let folder = tempfile::tempdir().unwrap();
    let help = printed(&folder, &["--help"]);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.len() >= 10);
    for command in commands {
        assert!(
            printed(&folder, &[command, "--help"]).contains(&format!("  makesdna {command} ")),
            "{command}"
        );
    }
    assert!(printed(&folder, &["completions", "bash"]).contains("--deny-loss"));
}
