//! `makesdna vmd merge`.

use std::path::PathBuf;

use dna_headers::vmd::Encoding;

use super::file;
use crate::failure::{Failure, Outcome, print_warning};

const EXAMPLES: &str = "\
Examples:
  makesdna vmd merge body.vmd lips.vmd -o song.vmd
  makesdna vmd merge verse.vmd chorus.vmd --append -o song.vmd";

/// Join motions; on the same track and frame, the later file wins
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The first motion
    first: PathBuf,
    /// The motions to add to it
    #[arg(required = true)]
    others: Vec<PathBuf>,
    /// Play them in turn: each starts one frame after the last key so far
    #[arg(long)]
    append: bool,
    /// The .vmd, .json or .csv to write
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(args: &Args, encoding: Encoding) -> Outcome {
    let mut merged = file::read(&args.first, encoding)?;
    for path in &args.others {
        let next = file::read(path, encoding)?;
        let warnings = if args.append { merged.append(next) } else { merged.merge(next) };
        for warning in warnings
            .map_err(|cause| Failure::input(format_args!("cannot merge {}: {cause}", path.display())))?
        {
            print_warning(format_args!("merging {}: {warning}", path.display()));
        }
    }
    Ok(merged.save_any(&args.output)?)
}
