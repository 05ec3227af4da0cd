//! `makesdna vmd convert`.

use std::path::PathBuf;

use dna_headers::vmd::Encoding;

use super::file::{self, Reading};
use crate::failure::{Outcome, print_warning};

const EXAMPLES: &str = "\
Examples:
  makesdna vmd convert dance.vmd dance.csv
  makesdna vmd convert dance.vmd pose.vpd --frame 15
  makesdna vmd convert chinese.vmd dance.vmd --encoding gbk --to-encoding cp932
  makesdna vmd convert damaged.vmd mended.vmd --recover";

/// Convert among .vmd, .json and .csv, losing nothing, or to and from a .vpd pose
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The motion to read
    input: PathBuf,
    /// The file to write; its extension picks the form
    output: PathBuf,
    /// Write only the pose at this frame, as keys at frame 0
    #[arg(long, value_name = "F")]
    frame: Option<u32>,
    /// Store the names in this encoding, such as cp932 for Japanese MMD
    #[arg(long, value_name = "ENCODING")]
    to_encoding: Option<Encoding>,
}

pub fn run(args: &Args, reading: Reading) -> Outcome {
    let mut motion = if args.frame.is_some() {
        reading.read(&args.input)
    } else {
        reading.edit(&args.input, &args.output)
    }?;
    if let Some(frame) = args.frame {
        motion.trim(frame..=frame)?.iter().for_each(print_warning);
        motion.shift(-i64::from(frame))?;
    }
    if let Some(encoding) = args.to_encoding {
        motion.reencode(encoding)?.iter().for_each(print_warning);
    }
    file::write(&motion, &args.output)
}
