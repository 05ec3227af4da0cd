//! Every shell example of the manual, on a project that Blender has built.

use std::fs;
use std::path::Path;
use std::process::Command;

use makesdna_tests::manual::{Example, examples};
use makesdna_tests::outside::{succeed, workspace};

use crate::blender::{SHOT, Studio, studios};

/// `.ci/run` runs these itself. The benchmark and the fuzzer are run by hand.
const BUILDS: [&str; 2] = ["cargo ", "pip "];

/// The files that the examples name, beside the project's own.
fn lay_out(studio: &Studio) {
    let write = |name: &str, bytes: &[u8]| {
        fs::create_dir_all(studio.path(name).parent().unwrap()).unwrap();
        fs::write(studio.path(name), bytes).unwrap();
    };
    let own = |path: &str| fs::read(workspace().join(path)).unwrap();
    write("tests/fixtures/scene.sdna", &own("tests/fixtures/scene.sdna"));
    succeed(Command::new("cp").arg("-r").arg(workspace().join("dna-headers")).arg(studio.path("")));
    for name in ["game.h", "dna/game.h", "blender/source/blender/makesdna/DNA_a.h"] {
        write(
            name,
            b"struct Link { struct Link *next, *prev; };\nstruct ListBase { void *first, *last; };\n",
        );
    }
    write(
        "blender/source/blender/makesdna/intern/makesdna.c",
        b"static const char *includefiles[] = {\"DNA_a.h\", \"\"};\n",
    );
    write("blender/source/blender/blenkernel/BKE_blender_version.h", b"#define BLENDER_VERSION 306\n");
    write("vendor/include/a.h", b"");
    write("src/protocol.rs", b"#[cfg(feature = \"net\")]\n#[repr(C)]\npub struct Packet { pub len: u16 }\n");
    write("miku.pmx", &makesdna_tests::rig::pmx());
    write("all.json", makesdna_tests::rig::dance().as_bytes());
    write("names.csv", "old,new\n左腕,arm\n".as_bytes());
    ["dance.vmd", "camera.vmd", "lips.vmd"]
        .iter()
        .for_each(|name| _ = studio.succeed(&format!("vmd|convert|all.json|{name}")));
    write("baked.vmd", &own("tests/fixtures/vmd/baked.vmd"));
    write("save.sdna", &save_file());
    write(
        "world.bullet",
        &fs::read(
            Path::new(&std::env::var("DNA_TOOLS").unwrap())
                .join("../data/bullet")
                .read_dir()
                .unwrap()
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| path.extension().is_some_and(|it| it == "bullet"))
                .min()
                .unwrap(),
        )
        .unwrap(),
    );

    studio.succeed(&format!("blend|remap|{SHOT}|--relative|-o|shot.blend"));
    let shot = fs::read(studio.path("shot.blend")).unwrap();
    ["old.blend", "new.blend"].iter().for_each(|name| write(name, &shot));
    write("cut.blend", &shot[..shot.len() * 9 / 10]);
}

fn save_file() -> Vec<u8> {
    use dna_runtime::Dna;
    #[derive(Dna)]
    enum Cargo {
        Ore(u32),
    }
    #[derive(Dna)]
    struct Ship {
        name: String,
        hold: Vec<Cargo>,
    }
    #[derive(Dna)]
    struct World {
        ships: Vec<Ship>,
        prices: std::collections::BTreeMap<String, u32>,
    }
    let ships = vec![Ship { name: "Heron".into(), hold: vec![Cargo::Ore(1)] }];
    dna_runtime::to_vec(&World { ships, prices: [("ore".into(), 3)].into() }).unwrap()
}

/// The shell commands that try an example.
fn commands(Example { language, code, .. }: &Example, folder: &Path) -> Vec<String> {
    let lines = code.replace("\\\n", "");
    match &**language {
        "sh" => lines
            .lines()
            .filter(|line| !BUILDS.iter().any(|start| line.starts_with(start)))
            .map(Into::into)
            .collect(),
        "console" => lines.lines().filter_map(|line| line.strip_prefix("$ ")).map(Into::into).collect(),
        "json" | "csv" if code.contains("初音ミク") => {
            fs::write(folder.join(format!("example.{language}")), code).unwrap();
            vec![format!("makesdna vmd convert example.{language} example.vmd")]
        }
        "cmake" => {
            let project =
                format!("cmake_minimum_required(VERSION 3.20)\nproject(a C)\n{code}add_library(a dna.c)\n");
            fs::write(folder.join("CMakeLists.txt"), project).unwrap();
            vec!["cmake -B out -G Ninja && cmake --build out || exit 2".into()]
        }
        _ => Vec::new(),
    }
}

#[test]
#[ignore = "needs Blender, BPY_PYTHONS, DNA_TOOLS, CMake and Ninja"]
fn every_shell_example_runs() {
    let program = Path::new(env!("CARGO_BIN_EXE_makesdna"));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let (mut failures, mut count) = (Vec::new(), 0);
    for studio in studios().skip(1).inspect(lay_out) {
        for example in examples() {
            let scratch = tempfile::tempdir().unwrap();
            let folder = scratch.path().join("film");
            if !matches!(&*example.language, "sh" | "console" | "json" | "csv" | "cmake") {
                continue;
            }
            succeed(Command::new("cp").arg("-r").arg(studio.folder.path()).arg(&folder));
            succeed(Command::new("git").args(["init", "--quiet"]).arg(&folder));
            for line in commands(&example, &folder) {
                assert!(
                    !line.contains("-o /") && !line.contains("--out /"),
                    "it would write outside: {line}"
                );
                let output = Command::new("sh")
                    .args(["-c", &line])
                    .current_dir(&folder)
                    .env("PATH", &path)
                    .output()
                    .unwrap();
                // The project has missing files on purpose, which a check reports with 1.
                let is_check = line.contains("check") && output.status.code() == Some(1);
                if !output.status.success() && !is_check {
                    failures.push(format!(
                        "{}: {line}\n{}",
                        example.page,
                        String::from_utf8_lossy(&output.stderr)
                    ));
                }
                count += 1;
            }
        }
    }
    assert!(failures.is_empty() && count > 100, "of {count}:\n{}", failures.join("\n"));
}
