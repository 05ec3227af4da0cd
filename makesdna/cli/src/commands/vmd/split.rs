//! `makesdna vmd split`.

use std::io::Write;
use std::path::PathBuf;

use dna_headers::vmd::MMD_MOST_KEYS;
use serde_json::json;

use super::file::{self, Reading};
use crate::failure::{Outcome, plain, print_warning};
use crate::{guard, progress};

const EXAMPLES: &str = "\
Keys keep their frames, so load every part at frame 0.

Example:
  makesdna vmd split dance.vmd -o part.vmd";

/// Cut a motion by time into parts under a key limit, which play as the whole does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    /// The most keys in a part
    #[arg(long, value_name = "N", default_value_t = MMD_MOST_KEYS)]
    max_keys: usize,
    /// The name for the parts: part.vmd gives part_1.vmd, part_2.vmd and so on
    #[arg(short, long)]
    output: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, reading: Reading, out: &mut dyn Write) -> Outcome {
    let motion = reading.read(&args.file)?;
    let (parts, mut report) = (motion.split(args.max_keys)?, Vec::new());
    // Numbers of one width sort in order.
    let width = parts.len().to_string().len();
    let path = |number: usize, width: usize| {
        let mut name = args.output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{number:0width$}."));
        name.push(args.output.extension().unwrap_or_default());
        args.output.with_file_name(name)
    };
    let paths = (1..=parts.len()).map(|number| path(number, width));
    let mut others = (1..=6).map(|other| path(if other == width { parts.len() + 1 } else { 1 }, other));
    if let Some(other) = others.find(|other| other.exists()) {
        print_warning(format_args!(
            "{} is from an earlier run, and is not one of these parts",
            other.display()
        ));
    }
    paths.clone().try_for_each(|path| guard::check(&path))?;
    progress::count_files(parts.len());
    for (part, path) in parts.zip(paths).inspect(|_| progress::step()) {
        file::write(&part.motion, &path)?;
        let (path, keys, (from, to)) =
            (path.to_string_lossy(), part.motion.key_count(), part.frames.into_inner());
        if args.json {
            report.push(json!({"path": path, "from": from, "to": to, "keys": keys}));
        } else {
            writeln!(out, "{}: frames {from} to {to}, {keys} keys", plain(&path))?;
        }
    }
    if args.json {
        writeln!(out, "{:#}", json!(report))?;
    }
    Ok(())
}
