//! `makesdna vmd convert`.

use std::path::PathBuf;

use dna_headers::vmd::Encoding;

use super::file;
use crate::failure::Outcome;

/// Convert among .vmd, .json and .csv, losing nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna vmd convert dance.vmd dance.csv")]
pub struct Args {
    /// The motion to read
    input: PathBuf,
    /// The file to write; its extension picks the form
    output: PathBuf,
}

pub fn run(args: &Args, encoding: Encoding) -> Outcome {
    Ok(file::read(&args.input, encoding)?.save_any(&args.output)?)
}
