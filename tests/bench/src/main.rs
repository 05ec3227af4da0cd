//! Benchmarks. Each result is a ratio to a peer that runs in turn with it; `docs/performance.md` has the method.

mod generator;
mod measure;
mod vmd;

use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Group = (&'static str, fn() -> Outcome);

const GROUPS: &[Group] = &[("generator", generator::run), ("vmd", vmd::run)];

fn main() -> ExitCode {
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
