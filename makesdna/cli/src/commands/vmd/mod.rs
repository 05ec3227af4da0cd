//! `makesdna vmd`, with one module a subcommand.

mod convert;
mod file;
mod info;
mod merge;
mod plot;
mod rename;
mod sample;
mod selection;
mod trim;

use std::io::Write;

use dna_headers::vmd::Encoding;

use crate::failure::Outcome;

/// Inspect, convert, sample and edit MikuMikuDance motions
#[derive(clap::Args)]
#[command(
    after_help = "A motion is a .vmd, .json or .csv file, by its extension.\n\nExample:\n  makesdna vmd info dance.vmd"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// How names are stored: cp932, gbk, big5, euc-kr, utf-8... A .json or .csv may state its own
    #[arg(long, global = true, default_value = "cp932", display_order = 100)]
    encoding: Encoding,
}

#[derive(clap::Subcommand)]
enum Command {
    Info(info::Args),
    Convert(convert::Args),
    Sample(sample::Args),
    Merge(merge::Args),
    Trim(trim::Args),
    Rename(rename::Args),
    Plot(plot::Args),
}

pub fn run(Args { command, encoding }: &Args, out: &mut dyn Write) -> Outcome {
    match command {
        Command::Info(args) => info::run(args, *encoding, out),
        Command::Convert(args) => convert::run(args, *encoding),
        Command::Sample(args) => sample::run(args, *encoding, out),
        Command::Merge(args) => merge::run(args, *encoding),
        Command::Trim(args) => trim::run(args, *encoding),
        Command::Rename(args) => rename::run(args, *encoding),
        Command::Plot(args) => plot::run(args, *encoding, out),
    }
}
