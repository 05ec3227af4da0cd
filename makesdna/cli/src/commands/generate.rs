//! `makesdna generate`.

use std::io::Write;
use std::path::PathBuf;

use makesdna::{Builder, Format};

use crate::failure::{Failure, Outcome};
use crate::schema::{self, HeaderOptions};

/// Generate the DNAStr, Rust, C or JSON from headers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  makesdna generate dna/includefiles.txt --out generated --emit rust,json
  makesdna generate blender/source/blender/makesdna --out build --emit bin")]
pub struct Args {
    /// An include list, a header, a folder, or source/blender/makesdna of a Blender tree
    source: PathBuf,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// What to write, out of rust, bin, c, json and rna
    #[arg(long, value_name = "FORMATS", value_delimiter = ',', default_value = "rust,bin", value_parser = schema::parse::<Format>)]
    emit: Vec<Format>,
    /// Also read this list of RNA definitions, and write rna.rs, rna.md and rna.schema.json
    #[arg(long, value_name = "PROCESS_LIST")]
    rna: Option<PathBuf>,
    /// Write nothing, and exit with 1 if an output is missing or out of date
    #[arg(long)]
    check: bool,
    /// Also write a Make rule that lists the inputs, for Make, Ninja and CMake's DEPFILE
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    headers: HeaderOptions,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let builder = args.depfile.iter().fold(args.headers.builder(&args.source), Builder::depfile);
    let dna = schema::load(&args.rna.iter().fold(builder, Builder::process_list))?;
    let formats: Vec<_> = args.emit.iter().copied().chain(args.rna.as_ref().map(|_| Format::Rna)).collect();
    if args.check {
        let stale: Vec<_> =
            dna.stale(&args.out, &formats)?.iter().map(|path| path.display().to_string()).collect();
        if !stale.is_empty() {
            return Err(Failure::Check(format!(
                "out of date: {}; run again without --check",
                stale.join(", ")
            )));
        }
        return Ok(writeln!(out, "{} is up to date", args.out.display())?);
    }
    let summary = dna.write(&args.out, &formats)?;
    Ok(writeln!(out, "{summary}")?)
}
