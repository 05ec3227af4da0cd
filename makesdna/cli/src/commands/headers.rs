//! `makesdna headers`.

use std::io::Write;
use std::path::PathBuf;

use makesdna::{Console, Language};

use crate::failure::Outcome;
use crate::schema::SchemaOptions;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    Rust,
    C,
}

/// Write a schema back out as a Rust or C header
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  makesdna headers scene.blend --lang rust --struct Object,Mesh > dna/blend.rs"
)]
pub struct Args {
    /// Headers, a dna.bin or dna.json, a .blend, or a save file
    schema: PathBuf,
    /// The language to write
    #[arg(long)]
    lang: Lang,
    #[command(flatten)]
    options: SchemaOptions,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let language = match args.lang {
        Lang::Rust => Language::Rust,
        Lang::C => Language::C,
    };
    let (catalog, wanted) = args.options.catalog(&args.schema, Console::Stderr)?;
    let wanted: Vec<_> = wanted.iter().map(String::as_str).collect();
    Ok(out.write_all(catalog.headers(language, &wanted)?.as_bytes())?)
}
