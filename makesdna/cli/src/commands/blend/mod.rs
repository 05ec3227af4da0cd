//! `makesdna blend`.

mod copying;
mod editing;
mod reading;
mod saving;

use std::io::Write;

use crate::failure::Outcome;

/// A studio's jobs on .blend files: dependencies, packing, properties and clean-up
#[derive(clap::Args)]
#[command(after_help = "An ID is written Object/Cube: its struct, then its name.

Examples:
  makesdna blend deps shots/ --check
  makesdna blend pack shots/sh010/shot.blend --project . --out farm.zip
  makesdna blend props shot.blend Object/Crate take=8 --in-place")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Deps(reading::Deps),
    Remap(editing::Remap),
    Pack(copying::Pack),
    Rename(editing::Rename),
    Props(editing::Props),
    Extract(copying::Extract),
    Users(reading::Users),
    Unused(reading::Unused),
    Du(reading::Du),
    Purge(editing::Purge),
    Rm(editing::Rm),
    Append(editing::Append),
    Check(reading::Check),
    Recover(editing::Recover),
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    match &args.command {
        Command::Deps(args) => args.run(out),
        Command::Remap(args) => args.run(out),
        Command::Pack(args) => args.run(out),
        Command::Rename(args) => args.run(out),
        Command::Props(args) => args.run(out),
        Command::Extract(args) => args.run(out),
        Command::Users(args) => args.run(out),
        Command::Unused(args) => args.run(out),
        Command::Du(args) => args.run(out),
        Command::Purge(args) => args.run(out),
        Command::Rm(args) => args.run(out),
        Command::Append(args) => args.run(out),
        Command::Check(args) => args.run(out),
        Command::Recover(args) => args.run(out),
    }
}
