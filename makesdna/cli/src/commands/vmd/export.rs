//! `makesdna vmd export`.

use std::path::PathBuf;

use dna_headers::vmd::{ExportOptions, Model, WarningKind};

use super::file::Reading;
use crate::failure::{Outcome, print_warning};

const EXAMPLES: &str = "\
Examples:
  makesdna vmd export dance.vmd --model miku.pmx -o dance.bvh
  makesdna vmd export dance.vmd camera.vmd --model miku.pmx --scale 0.08 -o dance.glb";

/// Write a model's skeleton in motion, with IK solved, as glTF or BVH
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    first: PathBuf,
    /// Motions that play at the same time, such as the camera's
    others: Vec<PathBuf>,
    /// The .pmx or .pmd whose skeleton moves; a camera alone needs none
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Poses a second
    #[arg(long, value_name = "N", default_value_t = ExportOptions::default().fps)]
    fps: f64,
    /// What one of MMD's units becomes; 0.08 gives about metres
    #[arg(long, value_name = "FACTOR", default_value_t = ExportOptions::default().scale)]
    scale: f64,
    /// The .glb or .bvh to write
    #[arg(short, long)]
    output: PathBuf,
}

pub fn run(args: &Args, reading: Reading) -> Outcome {
    let mut motion = reading.read(&args.first)?;
    let others = args.others.iter().map(|path| reading.read(path)).collect::<Outcome<Vec<_>>>()?;
    let warnings = motion.merge_all(others)?.concat();
    warnings.iter().filter(|warning| warning.kind() == WarningKind::Duplicate).for_each(print_warning);

    let model = args.model.as_ref().map(Model::open).transpose()?;
    let mut options = ExportOptions::default();
    (options.fps, options.scale) = (args.fps, args.scale);
    motion.export(model.as_ref(), &args.output, options)?.iter().for_each(print_warning);
    Ok(())
}
