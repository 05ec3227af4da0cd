//! `makesdna vmd check`.

use std::io::Write;
use std::path::PathBuf;

use dna_headers::vmd::{Missing, Model, Section};
use serde_json::json;

use super::file::Reading;
use crate::failure::{Failure, Outcome, plain};

/// List the bones and morphs that a model lacks, and exit with 1 if there are any
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna vmd check dance.vmd --model miku.pmx")]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    /// A .pmx or .pmd
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// Pass over tracks that stay in the rest pose
    #[arg(long)]
    moving: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn kind(section: Section) -> &'static str {
    if section == Section::Property { "ik" } else { section.name() }
}

pub fn run(args: &Args, reading: Reading, out: &mut dyn Write) -> Outcome {
    let (motion, model) = (reading.read(&args.file)?, Model::open(&args.model)?);
    let (mut missing, tracks) = (motion.missing_in(&model), motion.tracks());
    missing.retain(|track| track.moves || !args.moving);
    let all = tracks.bones.len() + tracks.morphs.len();
    if args.json {
        let missing = missing.iter().map(|Missing { section, name, keys, moves, nearest, .. }| {
            json!({"type": kind(*section), "name": name, "keys": keys, "moves": moves, "nearest": nearest})
        });
        writeln!(out, "{:#}", json!({"tracks": all, "missing": missing.collect::<Vec<_>>()}))?;
    } else if missing.is_empty() {
        writeln!(
            out,
            "the model lacks none of the {all} bones and morphs{}",
            if args.moving { " that moves" } else { "" }
        )?;
    } else {
        for Missing { section, name, keys, moves, nearest, .. } in &missing {
            let (plural, rest) = (if *keys == 1 { "" } else { "s" }, if *moves { "" } else { ", at rest" });
            let hint =
                if nearest.is_empty() { String::new() } else { format!("; nearest: {}", nearest.join(", ")) };
            writeln!(
                out,
                "{:<6}\"{}\" ({keys} key{plural}{rest}){}",
                kind(*section),
                plain(name),
                plain(&hint)
            )?;
        }
    }
    out.flush()?;
    match missing.len() {
        0 => Ok(()),
        count => Err(Failure::Check(format!(
            "{} lacks {count} of the names that the motion uses",
            args.model.display()
        ))),
    }
}
