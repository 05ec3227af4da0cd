//! A project that one Blender has built, and what that Blender says about its files.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::running::run;

pub const SHOT: &str = "shots/sh010/shot.blend";
pub const ALL: &str = "all/all.blend";

pub struct Studio {
    /// A Python with `bpy`, or else Debian's Blender.
    python: Option<String>,
    pub folder: TempDir,
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}

pub fn own_script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/studio").join(name)
}

/// Blender 3.4, 4.2 and 5.0, each with an empty folder.
pub fn blenders() -> impl Iterator<Item = Studio> {
    let pythons: Vec<_> =
        variable("BPY_PYTHONS").split_whitespace().map(|python| Some(python.to_owned())).collect();
    [None].into_iter().chain(pythons).map(|python| {
        println!("with {}", python.as_deref().unwrap_or("blender"));
        let keep = std::env::var_os("KEEP_STUDIO").is_some();
        Studio {
            python,
            folder: tempfile::Builder::new().prefix("film é ").disable_cleanup(keep).tempdir().unwrap(),
        }
    })
}

/// Each with the project that it has built.
pub fn studios() -> impl Iterator<Item = Studio> {
    blenders().inspect(|studio| {
        studio.script(&Path::new(&variable("DNA_TOOLS")).join("make_studio.py"), &[studio.folder.path()]);
        studio.script(&own_script("everything.py"), &[&studio.path("all")]);
    })
}

impl Studio {
    pub fn path(&self, inside: &str) -> PathBuf {
        self.folder.path().join(inside)
    }

    /// What it prints. `bpy` can crash as Python exits, so the status tells nothing.
    pub fn script(&self, script: &Path, arguments: &[&Path]) -> String {
        let mut command = Command::new(self.python.as_deref().unwrap_or("blender"));
        match self.python {
            Some(_) => command.arg(script),
            None => command.args(["--background", "--factory-startup", "--python"]).arg(script).arg("--"),
        };
        let output = command.args(arguments).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let is_news = |line: &&str| !line.contains("dependency loops") && !line.contains("Read library");
        let text = text.lines().filter(is_news).collect::<Vec<_>>().join("\n");
        assert!(!text.contains("Traceback"), "{text}");
        text
    }

    /// What Blender finds in each file, after it has run the code beside it.
    pub fn ask(&self, jobs: &[(&str, &str)]) -> Vec<Value> {
        let list = self.path("jobs.json");
        let jobs: Vec<_> = jobs.iter().map(|(file, code)| (self.path(file), code)).collect();
        std::fs::write(&list, serde_json::to_string(&jobs).unwrap()).unwrap();
        let text = self.script(&own_script("ask.py"), &[variable("DNA_TOOLS").as_ref(), &list]);
        let answers: Vec<Value> = serde_json::from_slice(&std::fs::read(&list).unwrap()).unwrap();
        std::fs::remove_file(list).unwrap();
        assert!(answers[0].is_object(), "Blender crashed{}", text.rsplit("asking").next().unwrap());
        assert!(!["corrupt", "lost data"].iter().any(|word| text.contains(word)), "{text}");
        for (answer, job) in answers.iter().zip(jobs) {
            assert_eq!(answer["errors"], Value::Array(vec![]), "{job:?}");
        }
        answers
    }

    /// The arguments are separated by `|`.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        run(self.folder.path(), &arguments.split('|').collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let (status, out, errors) = self.run(arguments);
        assert_eq!(status, 0, "{arguments}: {errors}");
        out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(arguments)).unwrap()
    }
}

/// Where two answers differ.
pub fn differences(path: &str, ours: &Value, theirs: &Value) -> Vec<String> {
    match (ours, theirs) {
        (Value::Object(a), Value::Object(b)) => {
            let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(*key)));
            keys.flat_map(|key| differences(&format!("{path}.{key}"), &ours[key], &theirs[key])).collect()
        }
        (Value::Array(a), Value::Array(b)) if a != b => {
            let only = |a: &[Value], b: &[Value]| {
                Value::from_iter(a.iter().filter(|item| !b.contains(item)).cloned())
            };
            vec![format!("{path}: only ours has {}, and only Blender's {}", only(a, b), only(b, a))]
        }
        _ if ours == theirs => Vec::new(),
        _ => vec![format!("{path} is {ours}, not {theirs}")],
    }
}
