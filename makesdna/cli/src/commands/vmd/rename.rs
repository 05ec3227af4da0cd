//! `makesdna vmd rename`.

use std::path::PathBuf;

use dna_headers::vmd::{WarningKind, parse_name_map};

use super::file::{self, Reading};
use crate::failure::{Failure, Outcome, print_warning};

const EXAMPLES: &str = "\
A pair that matches nothing is an error. In a map, which may serve many motions, it is a warning
unless the whole map matches nothing.

Examples:
  makesdna vmd rename dance.vmd center=センター head=頭 -o fixed.vmd
  makesdna vmd rename dance.vmd --map names.csv -o fixed.vmd";

/// Rename bones, morphs and IK switches, to fit a motion to a model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("names").required(true).multiple(true))]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    /// An old and a new name; all pairs apply at once, so two names can be swapped
    #[arg(group = "names", value_name = "OLD=NEW", value_parser = pair)]
    pairs: Vec<(String, String)>,
    /// A file with an old and a new name on each line (CSV, tabs or OLD=NEW), or a JSON object
    #[arg(long, group = "names", value_name = "FILE")]
    map: Option<PathBuf>,
    /// A new name for the model
    #[arg(long, group = "names", value_name = "NAME")]
    model: Option<String>,
    /// The .vmd, .json, .csv or .vpd to write
    #[arg(short, long)]
    output: PathBuf,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    // An input method for Japanese types the wide sign.
    let names = text.split_once('=').or_else(|| text.split_once('＝')).filter(|(_, new)| !new.is_empty());
    names.map(|(old, new)| (old.to_owned(), new.to_owned())).ok_or("write OLD=NEW, or give a file with --map")
}

pub fn run(args: &Args, reading: Reading) -> Outcome {
    let mut motion = reading.edit(&args.file, &args.output)?;
    let mapped =
        args.map.as_ref().map(|path| file::parse(path, |bytes| parse_name_map(bytes, motion.encoding)));
    let mapped = mapped.transpose()?.unwrap_or_default();

    let warnings = motion.rename(&[&args.pairs[..], &mapped].concat())?;

    let unmatched: Vec<_> =
        warnings.iter().filter(|warning| warning.kind() == WarningKind::Unmatched).collect();
    let typed =
        unmatched.iter().filter(|warning| args.pairs.iter().any(|(old, _)| warning.name() == Some(old)));
    let typed: Vec<_> = typed.map(ToString::to_string).collect();
    if !typed.is_empty() {
        return Err(Failure::input(typed.join("\n     ")));
    }
    warnings.iter().for_each(print_warning);
    if !mapped.is_empty() && unmatched.len() == mapped.len() {
        return Err(Failure::input("no name in the map is in the motion; the old names go first"));
    }
    if let Some(model) = &args.model {
        motion.model = motion.encoding.encode(model)?;
    }
    file::write(&motion, &args.output)
}
