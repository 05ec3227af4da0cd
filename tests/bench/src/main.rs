//! Benchmarks. Each result is a ratio to a peer that runs in turn with it; `docs/performance.md` has the method.

mod blend;
mod derive;
mod generator;
mod measure;
mod on_demand;
mod python;
mod rna;
mod save;
mod studio;
mod vmd;

use std::ffi::OsStr;
use std::process::{Command, ExitCode};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Group = (&'static str, fn() -> Outcome);

const GROUPS: &[Group] = &[
    ("generator", generator::run),
    ("blend", blend::run),
    ("on-demand", on_demand::run),
    ("studio", studio::run),
    ("python", python::run),
    ("save", save::run),
    ("derive", derive::run),
    ("vmd", vmd::run),
    ("rna", rna::run),
];

/// This program again, to do one task as a whole process.
fn child(task: &str, argument: &OsStr) -> Outcome<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--task".as_ref(), task.as_ref(), argument]);
    Ok(command)
}

fn task(name: &str, argument: &OsStr) -> Outcome {
    match name {
        "list" => save::round_trip_list(argument.to_string_lossy().parse()?),
        _ => blend::task(name, argument),
    }
}

fn main() -> ExitCode {
    if let [flag, name, argument] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && flag == "--task"
    {
        let outcome =
            task(&name.to_string_lossy(), argument).inspect_err(|error| eprintln!("error: {error}"));
        return if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|name| GROUPS.iter().all(|group| group.0 != *name)) {
        eprintln!("error: there is no group `{unknown}`");
        return ExitCode::from(2);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, run) in
        GROUPS.iter().filter(|group| wanted.is_empty() || wanted.iter().any(|name| name == group.0))
    {
        println!("\n## {name}");
        if let Err(error) = run() {
            eprintln!("error: {name}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
