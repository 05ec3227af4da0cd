//! The `makesdna` command. It parses arguments and prints; the libraries do the work.
//!
//! This is a library only so that the Python package can bring the command too.

mod batch;
mod commands;
mod failure;
mod guard;
mod input;
mod interrupt;
mod page;
mod progress;
mod schema;
mod stdout;

use std::ffi::OsString;
use std::io::{BufWriter, Write};

use clap::{Parser, Subcommand};

use commands::{blend, completions, diff, dump, generate, get, headers, inspect, ls, positional, set, vmd};
use failure::Outcome;

const AFTER_HELP: &str = "\
Blender's own form is accepted too:
  makesdna [--depfile FILE] [--include-file NAME]... dna.c
           [dna_type_offsets.h dna_verify.c [dna_struct_ids.cc [dna_defaults.cc]]] BASE_DIR

Exit status: 0 success; 1 a requested check failed; 2 bad input or usage.

Example:
  makesdna generate dna/includefiles.txt --out generated";

/// Generates SDNA from Rust and C headers, and reads the files that it describes.
#[derive(Parser)]
#[command(name = "makesdna", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(generate::Args),
    Inspect(inspect::Args),
    Headers(headers::Args),
    Diff(diff::Args),
    Ls(ls::Args),
    Get(get::Args),
    Dump(dump::Args),
    Set(set::Args),
    Blend(blend::Args),
    Vmd(vmd::Args),
    Completions(completions::Args),
}

fn parse_and_run(arguments: &[OsString]) -> Outcome {
    if positional::recognises(arguments) {
        return positional::run(arguments);
    }
    let command = Cli::parse_from([&"makesdna".into()].into_iter().chain(arguments)).command;
    let is_all_it_does = match &command {
        Command::Vmd(args) => args.only_prints(),
        other => matches!(other, Command::Ls(_) | Command::Get(_) | Command::Dump(_)),
    };
    let mut out = BufWriter::with_capacity(1 << 16, stdout::Stdout { is_all_it_does });
    let outcome = dispatch(command, &mut out);
    progress::end();
    outcome.and(out.flush().map_err(Into::into))
}

fn dispatch(command: Command, out: &mut dyn Write) -> Outcome {
    match command {
        Command::Generate(args) => generate::run(&args, out),
        Command::Inspect(args) => inspect::run(&args, out),
        Command::Headers(args) => headers::run(&args, out),
        Command::Diff(args) => diff::run(&args, out),
        Command::Ls(args) => ls::run(&args, out),
        Command::Get(args) => get::run(&args, out),
        Command::Dump(args) => dump::run(&args, out),
        Command::Set(args) => set::run(&args),
        Command::Blend(args) => blend::run(&args, out),
        Command::Vmd(args) => vmd::run(&args, out),
        Command::Completions(args) => completions::run(&args, out),
    }
}

/// Runs the command with these arguments, and returns its exit status. For `--help` or bad usage it ends the process.
#[doc(hidden)]
pub fn run(arguments: &[OsString]) -> u8 {
    guard::begin();
    interrupt::clean_up_on_signals();
    progress::begin();
    let outcome = parse_and_run(arguments);
    progress::end();
    outcome.map_or_else(|failure| failure.report(), |()| 0)
}
