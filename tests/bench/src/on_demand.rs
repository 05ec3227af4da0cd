//! The command line on large .blend files, beside programs that stream the same bytes. All are whole processes.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::Outcome;
use crate::measure::{at_most, peak_memory, process, race};

const MB: f64 = 1e6;
const LOCATIONS: &str = "Object[*].loc";
const EVERY_COORDINATE: &str = r#"Mesh[0].vdata.layers["position"].data[*]={"x": 1, "y": 2, "z": 3}"#;

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("out.blend");
    let input = |name: &str, flag: &str| {
        env::var_os(name).or_else(|| {
            println!("\nNOT RUN: some rows need {flag} FILE");
            None
        })
    };
    if let Some(path) = input("BENCH_LARGE", "--large") {
        read("A 1 GB .blend", &path, ("dd", streaming_read(&path)), 0.1, 64.0)?;
        set_one(&path, &out)?;
    }
    if let Some(path) = input("BENCH_LARGE_ZSTD", "--large-zstd") {
        let mut test = Command::new("zstd");
        test.arg("-tq").arg(&path);
        read("The same, as Blender compresses it", &path, ("zstd -t", test), 0.2, 128.0)?;
    }
    if let Some(path) = input("BENCH_BLEND", "--blend") {
        let (mut dd, mut get) = (streaming_read(&path), makesdna("get", &path, &[LOCATIONS])?);
        let [dd, get] = race(
            "20,000 locations from the 64 MB .blend",
            21,
            [("dd", &mut || process(&mut dd)), ("get", &mut || process(&mut get))],
        );
        at_most("get over dd", get / dd, 2.0);
    }
    Ok(())
}

fn makesdna(verb: &str, path: &OsStr, arguments: &[&str]) -> Outcome<Command> {
    let mut command = Command::new(env::current_exe()?.with_file_name("makesdna"));
    command.arg(verb).arg(path).args(arguments);
    Ok(command)
}

fn streaming_read(path: &OsStr) -> Command {
    let mut dd = Command::new("dd");
    dd.arg(OsString::from_iter(["if=".as_ref(), path])).args(["of=/dev/null", "bs=128K", "status=none"]);
    dd
}

fn read(title: &str, path: &OsStr, (name, mut peer): (&str, Command), limit: f64, memory: f64) -> Outcome {
    let (mut get, mut ls) = (makesdna("get", path, &[LOCATIONS])?, makesdna("ls", path, &[])?);
    let [peer, get_time, ls_time] = race(
        title,
        7,
        [
            (name, &mut || process(&mut peer)),
            ("get", &mut || process(&mut get)),
            ("ls", &mut || process(&mut ls)),
        ],
    );
    at_most(&format!("the slower over {name}"), get_time.max(ls_time) / peer, limit);
    at_most("peak MB", peak_memory(&get)?.max(peak_memory(&ls)?) / MB, memory);
    Ok(())
}

fn set_one(path: &OsStr, out: &Path) -> Outcome {
    let (mut copy, mut sync) = (Command::new("cp"), Command::new("sync"));
    copy.arg(path).arg(out);
    sync.arg(out);
    let mut set = makesdna("set", path, &["Object[0].loc[0]=1.5", "-o"])?;
    set.arg(out);
    // Freeing the last round's gigabyte is nobody's work.
    let fresh = || _ = fs::remove_file(out);
    let [copy, time] = race(
        "Set one value in the 1 GB .blend",
        5,
        [
            ("cp and sync", &mut || {
                fresh();
                process(&mut copy) + process(&mut sync)
            }),
            ("set", &mut || {
                fresh();
                process(&mut set)
            }),
        ],
    );
    at_most("set over cp and sync", time / copy, 1.5);
    at_most("peak MB", peak_memory(&set)? / MB, 128.0);
    let mut set = makesdna("set", path, &[EVERY_COORDINATE, "-o"])?;
    at_most("peak MB to set every coordinate of one mesh", peak_memory(set.arg(out))? / MB, 64.0);
    Ok(())
}
