//! `makesdna vmd reduce`.

use std::io::Write;
use std::path::PathBuf;

use dna_headers::vmd::{Deviation, Section, Tolerance};
use serde_json::{Map, json};

use super::file::{self, Reading};
use crate::failure::Outcome;

const EXAMPLES: &str = "\
Examples:
  makesdna vmd reduce baked.vmd -o light.vmd
  makesdna vmd reduce capture.vmd --angle 1 --distance 0.05 -o light.vmd";

/// Drop keys and fit curves, so that no frame changes by more than a tolerance
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    /// How far a bone or the camera may move, in MMD's units of about 8 cm
    #[arg(long, value_name = "UNITS", default_value_t = Tolerance::default().distance)]
    distance: f64,
    /// How far a bone or the camera may turn
    #[arg(long, value_name = "DEGREES", default_value_t = Tolerance::default().angle)]
    angle: f64,
    /// How much a morph's weight or the light may change
    #[arg(long, value_name = "N", default_value_t = Tolerance::default().weight)]
    weight: f64,
    /// The .vmd, .json or .csv to write
    #[arg(short, long)]
    output: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, reading: Reading, out: &mut dyn Write) -> Outcome {
    let mut motion = reading.edit(&args.file, &args.output)?;
    let (before, mut tolerance) = (motion.key_count(), Tolerance::default());
    (tolerance.distance, tolerance.angle, tolerance.weight) = (args.distance, args.angle, args.weight);
    let worst = motion.reduce(tolerance)?;
    file::write(&motion, &args.output)?;

    let after = motion.key_count();
    let kinds = [
        ("distance", args.distance, worst.distance),
        ("angle", args.angle, worst.angle),
        ("weight", args.weight, worst.weight),
    ];
    if args.json {
        let worst = Map::from_iter(kinds.map(|(kind, tolerance, worst)| {
            let report = match worst {
                Some(Deviation { error, section, name, frame, .. }) => {
                    json!({"tolerance": tolerance, "error": error, "type": section.name(), "name": name, "frame": frame})
                }
                None => json!({"tolerance": tolerance, "error": 0.0, "type": null, "name": null, "frame": null}),
            };
            (kind.to_owned(), report)
        }));
        return Ok(writeln!(
            out,
            "{:#}",
            json!({"keys_before": before, "keys_after": after, "worst": worst})
        )?);
    }
    writeln!(out, "{after} of {before} keys are kept")?;
    for (kind, tolerance, worst) in kinds {
        write!(out, "worst {kind:<9}{:.6} of {tolerance}", worst.as_ref().map_or(0.0, |worst| worst.error))?;
        match worst {
            Some(Deviation { section, name, frame, .. }) if section <= Section::Morph => {
                writeln!(out, ", {section} {name:?} at frame {frame}")?
            }
            Some(Deviation { section, frame, .. }) => writeln!(out, ", {section} at frame {frame}")?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}
