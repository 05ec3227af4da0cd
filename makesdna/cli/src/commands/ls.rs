//! `makesdna ls`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use dna_runtime::File;
use dna_runtime::file::Format;
use indicatif::ProgressBar;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::failure::{Failure, Outcome, print_error};
use crate::input::{FileOptions, first_bytes};
use crate::json::summary;

/// List what files hold: a .blend's IDs, or the blocks of each type
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  makesdna ls scene.blend\n  makesdna ls assets/ --json")]
pub struct Args {
    /// Files, or folders to search for .blend files and save files
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Print a JSON array with an object for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: FileOptions,
}

/// Each file to list, or why a folder could not be read.
fn expand(path: &Path) -> Vec<(PathBuf, Option<String>)> {
    if !path.is_dir() {
        return vec![(path.into(), None)];
    }
    let wanted = |path: &Path| {
        let named = path.extension().is_some_and(|extension| {
            ["blend", "sdna"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        path.is_file() && (named || first_bytes(path).starts_with(b"\x89DNA"))
    };
    let entries = WalkDir::new(path).into_iter().filter_map(|entry| match entry {
        Ok(entry) => wanted(entry.path()).then(|| (entry.path().into(), None)),
        Err(cause) => Some((path.into(), Some(cause.to_string()))),
    });
    let mut found: Vec<_> = entries.collect();
    found.sort();
    if found.is_empty() {
        found
            .push((path.into(), Some(format!("{}: this folder has no .blend or save file", path.display()))));
    }
    found
}

fn describe(path: &Path, file: &File) -> Outcome<Value> {
    let (mut ids, mut types) = (Vec::new(), BTreeMap::<_, (usize, usize)>::new());
    for block in file.blocks() {
        if file.format() != Format::Blend {
            let total = types.entry(block.type_name()).or_default();
            *total = (total.0 + 1, total.1 + block.count());
        } else if block.code().len() == 2 {
            let value =
                block.value().map_err(|cause| Failure::input(format!("{}: {cause}", path.display())))?;
            ids.push(json!({"code": block.code(), "type": block.type_name(), "name": value.name()}));
        }
    }
    let types = types
        .into_iter()
        .map(|(name, (blocks, count))| json!({"type": name, "blocks": blocks, "count": count}));
    let mut object: serde_json::Map<_, _> =
        [("path".into(), path.to_string_lossy().into())].into_iter().chain(summary(file)).collect();
    object.insert("blocks".into(), file.blocks().len().into());
    match file.format() {
        Format::Blend => object.insert("ids".into(), ids.into()),
        _ => object.insert("types".into(), types.collect()),
    };
    Ok(object.into())
}

fn print(listing: &Value, out: &mut dyn Write) -> Outcome {
    // A name from a file must not be able to steer the terminal.
    let text = |value: &Value| value.as_str().unwrap_or("").replace(char::is_control, "\u{fffd}");
    let version = listing["version"].as_u64().unwrap_or(0);
    let kind = match &*text(&listing["format"]) {
        "blend" if version < 300 => format!("Blender {}.{:02}", version / 100, version % 100),
        "blend" => format!("Blender {}.{}", version / 100, version % 100),
        "save" => format!("save file, version {version}"),
        _ => "VMD motion".into(),
    };
    write!(
        out,
        "{}: {kind}, {}-byte pointers, {}-endian",
        text(&listing["path"]),
        listing["pointer_size"],
        text(&listing["endian"])
    )?;
    let compression =
        if listing["compression"] == "none" { "uncompressed".into() } else { text(&listing["compression"]) };
    writeln!(out, ", {compression}, {} blocks, {} structs", listing["blocks"], listing["structs"])?;
    for id in listing["ids"].as_array().into_iter().flatten() {
        writeln!(out, "  {} {:20} {}", text(&id["code"]), text(&id["type"]), text(&id["name"]))?;
    }
    for total in listing["types"].as_array().into_iter().flatten() {
        writeln!(out, "  {:23} {} in {} block(s)", text(&total["type"]), total["count"], total["blocks"])?;
    }
    Ok(())
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let files: Vec<_> = args.paths.iter().flat_map(|path| expand(path)).collect();
    // indicatif draws only if standard error is a terminal.
    let progress = if files.len() > 1 { ProgressBar::new(files.len() as u64) } else { ProgressBar::hidden() };
    let mut failed = 0;
    for (position, (path, unreadable)) in files.iter().enumerate() {
        let opened =
            unreadable.as_ref().map_or_else(|| args.options.open(path), |cause| Err(Failure::input(cause)));
        let listing = match opened.and_then(|file| describe(path, &file)) {
            Err(Failure::Input(message)) => {
                failed += 1;
                progress.suspend(|| print_error(&message));
                json!({"path": path.to_string_lossy(), "error": message})
            }
            other => other?,
        };
        progress.suspend(|| -> Outcome {
            if args.json {
                write!(out, "{}\n{listing}", if position == 0 { "[" } else { "," })?;
            } else if listing.get("error").is_none() {
                print(&listing, out)?;
            }
            Ok(out.flush()?)
        })?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    if args.json {
        writeln!(out, "\n]")?;
    }
    if failed > 0 {
        Err(Failure::input(format!("{failed} of {} files could not be read", files.len())))
    } else {
        Ok(())
    }
}
