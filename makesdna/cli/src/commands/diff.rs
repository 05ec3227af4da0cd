//! `makesdna diff`.

use std::io::Write;
use std::path::PathBuf;

use makesdna::Diff;
use serde_json::json;

use crate::failure::{Failure, Outcome};
use crate::schema::{SchemaOptions, console};

/// Show what changed between two schemas, and what that does to stored data
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  makesdna diff released/dna.json dna/includefiles.txt --deny-loss\n  makesdna diff old.blend new.blend"
)]
pub struct Args {
    /// The schema that files were written with: headers, a dna.bin or dna.json, a .blend, or a save file
    old: PathBuf,
    /// The schema that will read them
    new: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if the new schema would no longer read a stored value in full
    #[arg(long)]
    deny_loss: bool,
    #[command(flatten)]
    options: SchemaOptions,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let read = |path| args.options.catalog(path, console(args.json));
    let ((old, mut wanted), (new, more)) = (read(&args.old)?, read(&args.new)?);
    wanted.extend(more);
    let wanted: Vec<_> = wanted.iter().map(String::as_str).collect();
    let diff = Diff::of_structs(old.schema(), new.schema(), &wanted)?.with_retired(&old, new.schema());
    let losses = diff.losses().count();
    let printed = print(&diff, args, out);
    // The verdict stands even if the reader has closed the pipe.
    if args.deny_loss && losses > 0 {
        return Err(Failure::Check(format!("{losses} change(s) would lose stored values")));
    }
    printed
}

fn print(diff: &Diff, args: &Args, out: &mut dyn Write) -> Outcome {
    let losses = diff.losses().count();
    if args.json {
        let changes = diff.changes().iter().map(|change| {
            json!({
                "path": change.path, "kind": change.kind.to_string(), "detail": change.detail,
                "effect": change.effect, "loss": change.loss, "hint": change.hint,
            })
        });
        return Ok(writeln!(out, "{:#}", json!({"losses": losses, "changes": changes.collect::<Vec<_>>()}))?);
    }
    diff.changes().iter().try_for_each(|change| writeln!(out, "{change}"))?;
    Ok(match diff.changes().len() {
        0 => writeln!(out, "no changes"),
        count => writeln!(out, "{count} change(s), {losses} with loss"),
    }?)
}
