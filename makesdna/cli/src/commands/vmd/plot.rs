//! `makesdna vmd plot`.

use std::io::Write;
use std::path::PathBuf;

use dna_runtime::file::write_atomic;

use super::file::Reading;
use super::selection::{Selected, Selection};
use crate::failure::{Failure, Outcome};

/// Draw one track's values over time as SVG
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna vmd plot dance.vmd --bone センター -o center.svg")]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// The .svg to write [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,
}

pub fn run(args: &Args, reading: Reading, out: &mut dyn Write) -> Outcome {
    let extension = args.output.as_ref().and_then(|path| path.extension());
    if let Some(other) = extension.filter(|extension| !extension.eq_ignore_ascii_case("svg")) {
        return Err(Failure::input(format_args!(
            "a plot is SVG, so its name must end in .svg, not .{}",
            other.display()
        )));
    }
    let motion = reading.read(&args.file)?;
    let svg = match args.selection.find(&motion.tracks())? {
        Some(Selected::Bone(track)) => track.to_svg(),
        Some(Selected::Morph(track)) => track.to_svg(),
        Some(Selected::Camera(track)) => track.to_svg(),
        Some(Selected::Light(track)) => track.to_svg(),
        None => {
            return Err(Failure::input(
                "choose a track with --bone, --morph, --camera or --light; `vmd info` lists them",
            ));
        }
    };
    match &args.output {
        Some(path) => Ok(write_atomic(path, svg.as_bytes())?),
        None => Ok(out.write_all(svg.as_bytes())?),
    }
}
