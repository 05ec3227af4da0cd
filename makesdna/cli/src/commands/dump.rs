//! `makesdna dump`.

use std::io::Write;
use std::path::PathBuf;

use crate::failure::Outcome;
use crate::input::FileOptions;
use crate::json::{Json, Style, summary};

/// Print every block as JSON, a block a line; a pointer is {"block": N}
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  makesdna dump scene.blend --depth 1 | jq '.blocks[] | select(.type == \"Object\")'"
)]
pub struct Args {
    /// A .blend, a save file or a VMD motion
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
    file.blocks().try_for_each(|block| block.value().map(drop))?;

    let mut head = summary(&file);
    head.insert("root".into(), file.root().map(|root| root.index()).into());
    let head = serde_json::to_string(&head)?;
    let mut json = Json { out, file: &file, style: Style::Complete };
    write!(json.out, "{}, \"blocks\": [", head.trim_end_matches('}'))?;
    json.separated(blocks, |json, block| {
        write!(json.out, "\n{{\"block\": {}, ", block.index())?;
        if !block.code().is_empty() {
            write!(json.out, "\"code\": {}, ", serde_json::Value::from(block.code()))?;
        }
        write!(
            json.out,
            "\"type\": {}, \"count\": {}, \"value\": ",
            serde_json::Value::from(block.type_name()),
            block.count()
        )?;
        json.value(block.value()?)?;
        json.raw("}")
    })?;
    json.raw("\n]}\n")
}
