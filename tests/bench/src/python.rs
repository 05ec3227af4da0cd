//! The Python package beside Blender Asset Tracer's reader, `bpy` and numpy. Each run is a fresh interpreter.

use std::env;
use std::process::Command;

use crate::Outcome;
use crate::measure::{at_most, race};

pub fn run() -> Outcome {
    let (Some(python), Some(file)) = (env::var_os("BENCH_PYTHON"), env::var_os("BENCH_BLEND")) else {
        println!("\nNOT RUN: this needs --python PROGRAM and --blend FILE");
        return Ok(());
    };
    let seconds = |task: &str| {
        let output = Command::new(&python).args(["-c", include_str!("python.py"), task]).arg(&file).output();
        let output = output.expect("the interpreter starts");
        let printed = String::from_utf8_lossy(&output.stdout);
        let seconds = printed.lines().find_map(|line| line.strip_prefix("seconds ")?.parse().ok());
        seconds.unwrap_or_else(|| panic!("{task} failed: {}", String::from_utf8_lossy(&output.stderr)))
    };
    let [tracer, _, ours] = race(
        "Open the 64 MB file, and read all names and locations",
        5,
        [
            ("blender-asset-tracer", &mut || seconds("tracer")),
            ("bpy", &mut || seconds("bpy")),
            ("makesdna", &mut || seconds("makesdna")),
        ],
    );
    at_most("over blender-asset-tracer", ours / tracer, 1.0 / 20.0);
    let [copy, array] = race(
        "2,000,000 vertices",
        15,
        [("a numpy copy", &mut || seconds("copy")), ("File.array", &mut || seconds("array"))],
    );
    at_most("over the copy", array / copy, 1.5);
    let [import] = race("Importing", 15, [("import makesdna", &mut || seconds("import"))]);
    at_most("in milliseconds", import * 1e3, 20.0);
    Ok(())
}
