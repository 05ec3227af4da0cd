//! The project's tasks, run as `cargo xtask`.

mod bench;
mod cargo;
mod ci;
mod conformance;
mod generate;

use std::process::ExitCode;

use clap::Parser;

type Outcome = Result<(), Failure>;

enum Failure {
    /// A check did not pass.
    Check(String),
    Usage(&'static str),
    /// Bad input, already worded as a diagnostic.
    Input(makesdna::Error),
}

impl From<makesdna::Error> for Failure {
    fn from(error: makesdna::Error) -> Self {
        Self::Input(error)
    }
}

/// The project's tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Generate from dna-headers, or from your own headers, and print a summary
    Makesdna(generate::Args),
    /// Generate the RNA of dna-headers, or your own, and print a summary
    Makesrna(generate::RnaArgs),
    /// Check real files and Blender trees against their known values
    Conformance(conformance::Args),
    /// Measure speed beside peers
    Bench(bench::Args),
    /// Run the checks that a change must pass
    Ci,
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Makesdna(args) => generate::makesdna(&args),
        Task::Makesrna(args) => generate::makesrna(&args),
        Task::Conformance(args) => conformance::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Ci => ci::run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Check(message)) => {
            eprintln!("error: {message}");
            ExitCode::from(1)
        }
        Err(Failure::Usage(message)) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
        Err(Failure::Input(error)) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
