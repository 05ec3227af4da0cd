//! `makesdna vmd`, as a user runs it.

mod models;
mod reports;
#[path = "../running/mod.rs"]
#[allow(dead_code)]
mod running;

use std::fs;
use std::process::Command;

use makesdna_tests::rig;
use serde_json::{Value, json};

const WALK: &str = r#"{"model": "ミク", "bone": [
    {"name": "センター", "frame": 0, "translation": [0, 0, 0], "rotation": [0, 0, 0, 1]},
    {"name": "センター", "frame": 10, "translation": [0, 5, 0], "rotation": [0, 0, 0, 1]}],
    "morph": [{"name": "smile", "frame": 4, "weight": 0.1}], "shadow": null, "property": null}"#;

/// A scratch folder that holds `walk.vmd`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("walk.json", WALK);
        folder.run("convert walk.json walk.vmd", 0);
        folder
    }

    fn with_reports() -> Self {
        let folder = Self::new();
        for entry in
            fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/vmd")).unwrap().flatten()
        {
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    fn motion(&self, name: &str) -> dna_headers::vmd::Motion {
        dna_headers::vmd::Motion::open(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output and standard error.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> [String; 2] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_makesdna"));
        let output =
            command.current_dir(self.0.path()).arg("vmd").args(arguments.split(' ')).output().unwrap();
        let streams = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}: {}", streams[1]);
        streams
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments, 0)[0]).unwrap()
    }
}

#[test]
fn info_tells_an_absent_section_from_an_empty_one_and_warns_on_standard_error() {
    let folder = Folder::new();
    let counts = json!({"bone": 2, "morph": 1, "camera": 0, "light": 0, "shadow": null, "property": null});
    assert_eq!(folder.json("info walk.vmd --json")["counts"], counts);
    folder.write("tail.vmd", [&folder.read("walk.vmd")[..], b"xy"].concat());
    let [report, warnings] = folder.run("info tail.vmd", 0);
    assert!(report.contains("2  センター") && warnings.contains("a tail of 2 bytes"));
}

#[test]
fn converting_through_every_form_changes_nothing() {
    let folder = Folder::new();
    for step in ["walk.vmd a.CSV", "a.CSV b.json", "b.json c.vmd"] {
        folder.run(&format!("convert {step}"), 0);
    }
    assert_eq!(folder.read("c.vmd"), folder.read("walk.vmd"));
}

#[test]
fn sample_prints_one_pose_or_the_whole_motion() {
    let folder = Folder::new();
    let pose = json!({"translation": [0.0, 1.25, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0]});
    assert_eq!(folder.json("sample walk.vmd --bone センター --frame 2.5"), pose);
    assert_eq!(folder.json("sample walk.vmd --morph smile --frame -1"), json!({"weight": 0.1}));
    let poses = folder.json("sample walk.vmd --fps 60");
    assert_eq!(
        (poses.as_array().unwrap().len(), &poses[5]["bone"][0]["translation"]),
        (21, &pose["translation"])
    );
}

#[test]
fn trim_starts_at_zero_and_merge_appends() {
    let folder = Folder::new();
    folder.run("trim walk.vmd --from 2 --to 6 -o part.vmd", 0);
    folder.run("merge walk.vmd part.vmd --append -o both.vmd", 0);
    assert_eq!(folder.json("sample both.vmd --bone センター --frame 11")["translation"][1], 1.0);
    folder.write("grin.csv", "type,name,frame,weight\nmorph,smile,9,1\n");
    folder.run("merge walk.vmd grin.csv --append -o held.vmd", 0);
    assert_eq!(folder.json("sample held.vmd --morph smile --frame 10"), json!({"weight": 0.1}));
    assert_eq!(folder.json("info both.vmd --json")["last_frame"], 15);
}

#[test]
fn a_map_may_miss_names_but_not_all_of_them() {
    let folder = Folder::new();
    folder.write("map.csv", "smile,笑い\nwink,ウィンク\n");
    assert!(folder.run("rename walk.vmd --map map.csv --model リン -o new.vmd", 0)[1].contains("`wink`"));
    let info = folder.json("info new.vmd --json");
    assert_eq!([&info["model"], &info["tracks"][1]["name"]], ["リン", "笑い"]);
    assert!(folder.run("rename new.vmd --map map.csv -o new.vmd", 2)[1].contains("no name in the map"));
}

#[test]
fn plot_writes_the_same_svg_to_a_file_and_to_standard_output() {
    let folder = Folder::new();
    folder.run("plot walk.vmd --bone センター -o a.svg", 0);
    let [svg, _] = folder.run("plot walk.vmd --bone センター", 0);
    assert!(svg.starts_with("<svg") && svg.as_bytes() == folder.read("a.svg"));
}

#[test]
fn a_failure_explains_itself_and_leaves_the_output_alone() {
    let folder = Folder::new();
    let before = folder.read("walk.vmd");
    folder.write("cut.vmd", &before[..200]);
    for (arguments, words) in [
        ("convert cut.vmd walk.vmd", "cut.vmd: bone section at offset 50"),
        ("convert none.csv walk.vmd", "cannot read none.csv"),
        ("convert walk.vmd walk.xml", "must end in .vmd, .json or .csv"),
        ("rename walk.vmd smlie=x -o walk.vmd", "did you mean `smile`?"),
        ("rename walk.vmd smile=ああああああああ -o walk.vmd", "takes 16 bytes"),
        ("trim walk.vmd --from 5 --to 4 -o walk.vmd", "after its end"),
        ("plot walk.vmd --morph smile -o walk.vmd", "must end in .svg"),
        ("sample walk.vmd --camera --frame 0", "no camera keys"),
        ("sample walk.vmd --fps 0", "a rate from"),
    ] {
        let [results, errors] = folder.run(arguments, 2);
        assert!(results.is_empty() && errors.contains(words), "{arguments}: {errors}");
    }
    assert_eq!(folder.read("walk.vmd"), before);
}

#[test]
fn every_help_has_an_example() {
    let folder = Folder::new();
    for command in
        ["info", "convert", "sample", "merge", "trim", "rename", "reduce", "split", "check", "export", "plot"]
    {
        assert!(
            folder.run(&format!("{command} --help"), 0)[0].contains(&format!("\n  makesdna vmd {command} "))
        );
    }
}
