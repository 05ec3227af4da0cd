//! `makesdna vmd trim`.

use std::path::PathBuf;

use super::file::{self, Reading};
use crate::failure::{Outcome, print_warning};

/// Keep a range of frames, with the same pose at its edges; the result starts at frame 0
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna vmd trim dance.vmd --from 300 --to 600 -o chorus.vmd")]
#[command(group = clap::ArgGroup::new("range").required(true).multiple(true))]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    /// The first frame to keep [default: 0]
    #[arg(long, alias = "start", group = "range", value_name = "FRAME")]
    from: Option<u32>,
    /// The last frame to keep [default: the last key]
    #[arg(long, alias = "end", group = "range", value_name = "FRAME")]
    to: Option<u32>,
    /// Leave the frames their numbers, rather than start at 0
    #[arg(long)]
    keep_frames: bool,
    /// The .vmd, .json, .csv or .vpd to write
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(args: &Args, reading: Reading) -> Outcome {
    let mut motion = reading.edit(&args.file, &args.output)?;
    let from = args.from.unwrap_or(0);
    motion.trim(from..=args.to.unwrap_or(u32::MAX))?.iter().for_each(print_warning);
    if !args.keep_frames {
        motion.shift(-i64::from(from))?;
    }
    file::write(&motion, &args.output)
}
