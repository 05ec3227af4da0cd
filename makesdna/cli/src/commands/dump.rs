//! `makesdna dump`.

use dna_runtime::json::Printer;
use std::io::Write;
use std::path::PathBuf;

use crate::failure::Outcome;
use crate::input::{FileOptions, summary};

/// Print every block as JSON, a block a line; a pointer is {"block": N}
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  makesdna dump scene.blend --depth 1 | jq '.blocks[] | select(.type == \"Object\")'"
)]
pub struct Args {
    /// A .blend, a .bullet, a save file or a VMD motion
    file: PathBuf,
    /// Keep only blocks within this many pointers of an ID, or of a save file's root
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    #[command(flatten)]
    options: FileOptions,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let file = args.options.open(&args.file)?;
    let mut blocks = file.walk(args.depth);
    // `inspect` shows the tables.
    blocks.retain(|block| block.code() != "DNA1");
    // Damage is found before any output, so that what is printed is whole.
    file.blocks().try_for_each(|block| block.visit(|_| Ok::<_, dna_runtime::Error>(())))?;

    let mut head = summary(&file);
    head.insert("root".into(), file.root().map(|root| root.index()).into());
    let head = serde_json::to_string(&head)?;
    write!(out, "{}, \"blocks\": [", head.trim_end_matches('}'))?;
    for (position, block) in blocks.into_iter().enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b", \n" })?;
        Printer::new(out).block(block)?;
    }
    Ok(out.write_all(b"\n]}\n")?)
}
