//! What the command line adds to the jobs on .blend files: many files, exit statuses, and where results go.

mod running;

use std::fs;

use makesdna_tests::blend_writer::{FLAVOURS, shot, with_paths};
use running::{parsed, printed, run};
use serde_json::{Value, json};
use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("shot.blend"), shot(FLAVOURS[3])).unwrap();
    folder
}

#[test]
fn many_files_keep_their_order_past_a_bad_one() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..200 {
        let bytes = if number == 70 {
            b"BLENDER-v304".to_vec()
        } else {
            with_paths(&[("a", &format!("//{number}.png"))])
        };
        fs::write(folder.path().join(format!("{number:03}.blend")), bytes).unwrap();
    }
    fs::write(folder.path().join("000.blend1"), with_paths(&[("a", "//old.png")])).unwrap();
    let commands: [(&[&str], _); 4] = [
        (&["ls", ".", "--json"], 2),
        (&["get", ".", "Image[0].name"], 2),
        (&["blend", "deps", ".", "--json"], 2),
        (&["blend", "check", ".", "--json"], 1),
    ];
    for (command, expected) in commands {
        let (status, out, _) = run(folder.path(), command);
        let rows: Vec<Value> = serde_json::from_str(&out).unwrap();
        assert!(
            rows.iter()
                .map(|row| row["path"].as_str().unwrap().to_owned())
                .eq((0..200).map(|number| format!("./{number:03}.blend")))
        );
        assert!(
            status == expected && rows[70].to_string().contains("truncated"),
            "{command:?}: {status} {}",
            rows[70]
        );
        assert!(command[0] == "ls" || rows[199].to_string().contains("199.png"));
    }
    assert!(run(folder.path(), &["get", ".", "Image[0].name", "--backups"]).1.contains("old.png"));
    assert_eq!(run(folder.path(), &["blend", "deps", "000.blend"]).0, 0);
    assert_eq!(run(folder.path(), &["blend", "deps", "000.blend", "--check"]).0, 1);
    assert_eq!(run(folder.path(), &["blend", "check", "000.blend", "--allow", "missing-path"]).0, 0);
}

#[test]
fn an_edit_goes_only_where_it_is_told() {
    let folder = folder();
    let (read, original) = (|name: &str| fs::read(folder.path().join(name)).unwrap(), shot(FLAVOURS[3]));
    let rename = |more: &[&str]| {
        run(folder.path(), &[&["blend", "rename", "shot.blend", "Object/Flag"], more].concat())
    };
    assert!(rename(&["Banner"]).2.contains("--in-place"));
    assert!(rename(&["Banner", "--dry-run", "--in-place"]).1.contains("renamed Object/Flag to Banner"));
    assert_eq!(rename(&["Crate", "--in-place"]).0, 2);
    assert_eq!((fs::read_dir(folder.path()).unwrap().count(), read("shot.blend")), (1, original.clone()));

    assert_eq!(rename(&["Banner", "--in-place"]).0, 0);
    assert_eq!((fs::read_dir(folder.path()).unwrap().count(), read("shot.blend1")), (2, original.clone()));
    let changes = parsed(&folder, &["diff", "shot.blend1", "shot.blend", "--data", "--json"]);
    let expected = json!({"path": "Object[\"Flag\"].id.name", "kind": "renamed", "old": "Flag", "new": "Banner", "id": "Object/Flag"});
    assert_eq!(changes, json!({"changes": [expected]}));
    assert_eq!(run(folder.path(), &["diff", "shot.blend1", "shot.blend", "--data", "--exit-code"]).0, 1);
    assert!(run(folder.path(), &["diff", "shot.blend1", "shot.blend"]).2.contains("only the schemas"));

    let (status, _, errors) = run(
        folder.path(),
        &["blend", "append", "shot.blend", "shot.blend1", "Mesh/Rock", "-o", "./shot.blend1"],
    );
    assert!(
        status == 2 && errors.contains("would replace the input") && read("shot.blend1") == original,
        "{errors}"
    );
}

#[test]
fn a_property_is_json_or_plain_text() {
    let folder = folder();
    let props = |more: &[&str]| {
        run(folder.path(), &[&["blend", "props", "shot.blend", "Object/Crate"], more].concat())
    };
    assert_eq!(props(&["status=on hold", "take=7", "code=\"007\"", "sum=1+1=2", "--in-place"]).0, 0);
    let expected = json!({"status": "on hold", "take": 7, "code": "007", "sum": "1+1=2"});
    assert_eq!(parsed(&folder, &["blend", "props", "shot.blend", "Object/Crate"]), expected);
    assert!(
        props(&["a=[1,", "--in-place"]).2.contains("not JSON")
            && props(&["a=True", "--in-place"]).2.contains("true")
    );
    assert!(printed(&folder, &["blend", "du", "shot.blend"]).contains("Object/Crate"));
}

#[test]
fn a_cut_file_takes_its_tables_from_a_neighbour() {
    let folder = folder();
    let bytes = shot(FLAVOURS[3]);
    let cut = bytes.windows(6).position(|name| name == b"MERock").unwrap() + 10;
    fs::write(folder.path().join("cut.blend"), &bytes[..cut]).unwrap();
    let (status, _, errors) = run(folder.path(), &["blend", "recover", "cut.blend", "-o", "saved.blend"]);
    assert!(
        status == 0
            && errors.contains("Mesh/Rock is lost")
            && errors.contains("Object/Flag has lost its data"),
        "{errors}"
    );
    assert_eq!(parsed(&folder, &["get", "saved.blend", "Object[*].type"]), json!([1, 0]));
}
