//! `makesdna vmd`, with one module a subcommand.

mod check;
mod convert;
mod export;
mod file;
mod info;
mod merge;
mod plot;
mod reduce;
mod rename;
mod sample;
mod selection;
mod split;
mod trim;

use std::io::Write;

use crate::failure::Outcome;

/// Inspect, convert, sample, edit and export MikuMikuDance motions
#[derive(clap::Args)]
#[command(
    after_help = "A motion is a .vmd, .json or .csv file, or a .vpd pose, by its extension.\n\nExample:\n  makesdna vmd info dance.vmd"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    reading: file::Reading,
}

#[derive(clap::Subcommand)]
enum Command {
    Info(info::Args),
    Convert(convert::Args),
    Sample(sample::Args),
    Merge(merge::Args),
    Trim(trim::Args),
    Rename(rename::Args),
    Reduce(reduce::Args),
    Split(split::Args),
    Check(check::Args),
    Export(export::Args),
    Plot(plot::Args),
}

impl Args {
    pub fn only_prints(&self) -> bool {
        matches!(self.command, Command::Sample(_))
    }
}

pub fn run(Args { command, reading }: &Args, out: &mut dyn Write) -> Outcome {
    match command {
        Command::Info(args) => info::run(args, *reading, out),
        Command::Convert(args) => convert::run(args, *reading),
        Command::Sample(args) => sample::run(args, *reading, out),
        Command::Merge(args) => merge::run(args, *reading),
        Command::Trim(args) => trim::run(args, *reading),
        Command::Rename(args) => rename::run(args, *reading),
        Command::Reduce(args) => reduce::run(args, *reading, out),
        Command::Split(args) => split::run(args, *reading, out),
        Command::Check(args) => check::run(args, *reading, out),
        Command::Export(args) => export::run(args, *reading),
        Command::Plot(args) => plot::run(args, *reading, out),
    }
}
