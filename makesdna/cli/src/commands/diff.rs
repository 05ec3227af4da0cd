//! `makesdna diff`.

use std::io::Write;
use std::path::PathBuf;

use makesdna::Diff;
use serde_json::json;

use crate::failure::{Failure, Outcome, plain, print_note};
use crate::input::is_data_file;
use crate::schema::{SchemaOptions, console};

/// Show what changed between two schemas, and what that does to stored data; or with --data, between two files
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  makesdna diff released/dna.json dna/includefiles.txt --deny-loss\n  makesdna diff old.blend new.blend --data"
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
    /// Compare the data of two .blend files or save files, and not their schemas
    #[arg(long, conflicts_with = "deny_loss")]
    data: bool,
    /// With --data, exit with 1 if anything changed
    #[arg(long, requires = "data")]
    exit_code: bool,
    #[command(flatten)]
    options: SchemaOptions,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    if args.data {
        return compare_data(args, out);
    }
    let read = |path| args.options.catalog(path, console(args.json));
    let ((old, mut wanted), (new, more)) = (read(&args.old)?, read(&args.new)?);
    wanted.extend(more);
    let wanted: Vec<_> = wanted.iter().map(String::as_str).collect();
    let diff = Diff::of_structs(old.schema(), new.schema(), &wanted)?.with_retired(&old, new.schema());
    let losses = diff.losses().count();
    print(&diff, args, out)?;
    if is_data_file(&args.old) && is_data_file(&args.new) {
        out.flush()?;
        print_note("only the schemas were compared; --data compares the values");
    }
    if args.deny_loss && losses > 0 {
        return Err(Failure::Check(format!("{losses} change(s) would lose stored values")));
    }
    Ok(())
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

fn compare_data(args: &Args, out: &mut dyn Write) -> Outcome {
    let (old, new) = (args.options.file.open(&args.old)?, args.options.file.open(&args.new)?);
    let diff = dna_blend::diff(&old, &new)?;
    print_data(&diff.changes, args.json, out)?;
    out.flush()?;
    diff.notices.iter().for_each(print_note);
    if args.exit_code && !diff.changes.is_empty() {
        Err(Failure::Check("the data differs".into()))
    } else {
        Ok(())
    }
}

fn print_data(changes: &[dna_blend::Change], is_json: bool, out: &mut dyn Write) -> Outcome {
    if is_json {
        let row = |change: &dna_blend::Change| json!({"path": change.path, "kind": change.kind, "old": change.old, "new": change.new, "id": change.id});
        return Ok(writeln!(out, "{:#}", json!({"changes": changes.iter().map(row).collect::<Vec<_>>()}))?);
    }
    for dna_blend::Change { path, kind, old, new, .. } in changes {
        let line = match *kind {
            "added" => format!("+ {path}: {new}"),
            "removed" => format!("- {path}: {old}"),
            "reordered" => format!("~ {path}: the order {old} -> {new}"),
            _ => format!("~ {path}: {old} -> {new}"),
        };
        writeln!(out, "{}", plain(&line))?;
    }
    Ok(if changes.is_empty() {
        writeln!(out, "no changes")
    } else {
        writeln!(out, "{} change(s)", changes.len())
    }?)
}
