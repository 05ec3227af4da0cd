//! `makesdna vmd merge`.

use std::path::PathBuf;

use super::file::{self, Reading};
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
    /// The .vmd, .json, .csv or .vpd to write
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(args: &Args, reading: Reading) -> Outcome {
    let mut merged = reading.edit(&args.first, &args.output)?;
    let others =
        args.others.iter().map(|path| reading.edit(path, &args.output)).collect::<Outcome<Vec<_>>>()?;
    let mut current = &args.first;
    let others = others.into_iter().zip(&args.others).map(|(motion, path)| {
        current = path;
        motion
    });
    let warnings = if args.append { merged.append_all(others) } else { merged.merge_all(others) };
    let warnings = warnings
        .map_err(|cause| Failure::input(format_args!("cannot merge {}: {cause}", current.display())))?;
    for (path, warnings) in args.others.iter().zip(warnings) {
        warnings
            .iter()
            .for_each(|warning| print_warning(format_args!("merging {}: {warning}", path.display())));
    }
    file::write(&merged, &args.output)
}
