//! `makesdna blend` beside Blender Asset Tracer, as whole processes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Outcome;
use crate::measure::{at_most, peak_memory, process, race};

const SHOT: &str = "shots/sh010/shot.blend";

pub fn run() -> Outcome {
    let Some(project) = env::var_os("BENCH_STUDIO").map(PathBuf::from) else {
        println!("\nNOT RUN: this needs --studio DIR");
        return Ok(());
    };
    let (ours, folder) = (env::current_exe()?.with_file_name("makesdna"), tempfile::tempdir()?);
    let command = |program: &Path, arguments: &str, last: &Path| {
        let mut command = Command::new(program);
        command.current_dir(&project).args(arguments.split(' ')).arg(last).stderr(Stdio::null());
        command
    };
    let (mut list, mut deps) =
        (command("bat".as_ref(), "list", SHOT.as_ref()), command(&ours, "blend deps", SHOT.as_ref()));
    let [list, deps] = race(
        "The dependencies of a shot",
        21,
        [("bat list", &mut || process(&mut list)), ("deps", &mut || process(&mut deps))],
    );
    at_most("deps over bat list", deps / list, 1.0 / 20.0);

    let out = folder.path().join("packed");
    let fresh = |command: &mut Command| {
        _ = fs::remove_dir_all(&out);
        process(command)
    };
    let mut theirs = command("bat".as_ref(), &format!("pack -p . {SHOT}"), &out);
    let mut pack = command(&ours, &format!("blend pack {SHOT} --project . --out"), &out);
    let [theirs, pack] = race(
        "Packing it",
        21,
        [("bat pack", &mut || fresh(&mut theirs)), ("pack", &mut || fresh(&mut pack))],
    );
    at_most("pack over bat pack", pack / theirs, 1.0 / 10.0);

    // Each copy lies as deep in the packed project as the shot does, so it finds the same libraries.
    let copies = |count: usize| -> Outcome<PathBuf> {
        let folder = out.join(format!("shots/{count}"));
        fs::create_dir(&folder)?;
        (0..count).try_for_each(|number| {
            fs::copy(out.join(SHOT), folder.join(format!("{number}.blend"))).map(drop)
        })?;
        Ok(folder)
    };
    let folders = [copies(100)?, copies(1000)?];
    for verb in ["ls", "blend deps", "blend check --allow absolute-path,missing-path"] {
        let [mut few, mut many] = folders.each_ref().map(|folder| command(&ours, verb, folder));
        let [short, long] = race(
            verb,
            5,
            [("100 files", &mut || process(&mut few)), ("1,000 files", &mut || process(&mut many))],
        );
        at_most("1,000 files over 100", long / short, 11.0);
        let memory = [peak_memory(&few)?, peak_memory(&many)?];
        at_most(&format!("their memory over {:.0} MB", memory[0] / 1e6), memory[1] / memory[0], 1.2);
    }
    Ok(())
}
