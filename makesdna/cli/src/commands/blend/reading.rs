//! The commands that only report.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use clap::builder::PossibleValuesParser;
use dna_blend::{Dependency, Finding};
use indicatif::HumanBytes;
use serde_json::{Value, json};

use crate::batch::{Files, Wanted};
use crate::failure::{Failure, Outcome, plain};
use crate::input::{BlendFile, FileOptions};

const BAR: usize = 24;

/// List every file that Blender would read, through all libraries
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend deps shot.blend --check")]
pub struct Deps {
    #[command(flatten)]
    files: Files,
    /// Print a JSON array with an object for each file
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a file is missing
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    options: FileOptions,
}

fn dependency_json(row: &Dependency) -> Value {
    json!({
        "path": row.path.to_string_lossy(), "stored": row.stored, "kind": row.kind,
        "file": row.file.to_string_lossy(), "used_by": row.used_by, "missing": row.missing,
    })
}

impl Deps {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let missing = self.files.each((Wanted::Blends, self.json), out, |path, out| {
            let (rows, name) = (self.options.blend(path)?.dependencies()?, path.to_string_lossy());
            let count = |rows: &mut dyn Iterator<Item = &Dependency>| rows.map(|row| &row.path).collect::<BTreeSet<_>>().len();
            let missing = count(&mut rows.iter().filter(|row| row.missing));
            if self.json {
                write!(out, "{}", json!({"path": name, "dependencies": rows.iter().map(dependency_json).collect::<Vec<_>>()}))?;
                return Ok(missing);
            }
            writeln!(out, "{}: {} file(s), {missing} missing", plain(&name), count(&mut rows.iter()))?;
            for row in &rows {
                let (mark, path) = (if row.missing { "MISSING" } else { "" }, row.path.to_string_lossy());
                writeln!(out, "  {mark:7} {:8} {}  ({})", row.kind, plain(&path), plain(&row.used_by.join(", ")))?;
            }
            Ok(missing)
        })?;
        if self.check && missing > 0 {
            Err(Failure::Check(format!("{missing} file(s) are missing")))
        } else {
            Ok(())
        }
    }
}

/// Audit files: damage, duplicate names, absolute or missing paths, and code that runs on opening
#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if there is a finding other than simple-driver.

Example:\n  makesdna blend check assets/ shots/ --allow absolute-path")]
pub struct Check {
    #[command(flatten)]
    files: Files,
    /// Print a JSON array with an object for each file
    #[arg(long)]
    json: bool,
    /// Leave out findings of these kinds
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = PossibleValuesParser::new(Finding::KINDS))]
    allow: Vec<String>,
    #[command(flatten)]
    options: FileOptions,
}

impl Check {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let faults = self.files.each((Wanted::Blends, self.json), out, |path, out| {
            let (mut findings, name) = (dna_blend::check(path, &self.options.limits())?, path.to_string_lossy());
            findings.retain(|finding| !self.allow.iter().any(|kind| kind == finding.kind));
            let faults = findings.iter().filter(|finding| finding.is_fault()).count();
            if self.json {
                let row = |finding: &Finding| json!({"kind": finding.kind, "id": finding.id, "message": finding.message, "fault": finding.is_fault()});
                write!(out, "{}", json!({"path": name, "findings": findings.iter().map(row).collect::<Vec<_>>()}))?;
                return Ok(faults);
            }
            writeln!(out, "{}: {}", plain(&name), if faults == 0 { "ok".into() } else { format!("{faults} finding(s)") })?;
            for Finding { kind, id, message, .. } in &findings {
                let id = id.as_ref().map(|id| format!("{id}: ")).unwrap_or_default();
                writeln!(out, "  {kind:14} {}{}", plain(&id), plain(message))?;
            }
            Ok(faults)
        })?;
        if faults > 0 { Err(Failure::Check(format!("{faults} finding(s)"))) } else { Ok(()) }
    }
}

fn print_ids(ids: &[String], is_json: bool, out: &mut dyn Write) -> Outcome {
    Ok(if is_json {
        writeln!(out, "{}", json!(ids))
    } else {
        ids.iter().try_for_each(|id| writeln!(out, "{}", plain(id)))
    }?)
}

/// List the IDs that point to one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend users shot.blend Material/Wood")]
pub struct Users {
    #[command(flatten)]
    file: BlendFile,
    /// Such as Material/Wood, or Mesh/Fox@fox.blend for a linked one
    id: String,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl Users {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        print_ids(&self.file.open()?.users(&self.id)?, self.json, out)
    }
}

/// List the IDs that Blender's recursive purge would remove
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend unused shot.blend")]
pub struct Unused {
    #[command(flatten)]
    file: BlendFile,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl Unused {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        print_ids(&self.file.open()?.unused()?, self.json, out)
    }
}

/// Show what takes the room, before compression, by type and by ID
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend du shot.blend --top 50")]
pub struct Du {
    #[command(flatten)]
    file: BlendFile,
    /// How many IDs to show; JSON has all
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Du {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let (sizes, mut types) = (self.file.open()?.sizes(), BTreeMap::<_, (u64, usize)>::new());
        for size in &sizes {
            let sum = types.entry(&size.ty).or_default();
            *sum = (sum.0 + size.bytes, sum.1 + 1);
        }
        let (mut types, total) = (Vec::from_iter(types), sizes.iter().map(|size| size.bytes).sum::<u64>());
        types.sort_by_key(|entry| std::cmp::Reverse(entry.1));
        if self.json {
            let types: Vec<_> = types
                .iter()
                .map(|(ty, (bytes, count))| json!({"type": ty, "count": count, "bytes": bytes}))
                .collect();
            let ids: Vec<_> = sizes
                .iter()
                .map(|size| json!({"id": size.id, "type": size.ty, "bytes": size.bytes}))
                .collect();
            return Ok(writeln!(out, "{}", json!({"bytes": total, "types": types, "ids": ids}))?);
        }
        let line = |bytes: u64, name: &str| {
            let share = bytes as f64 / total as f64;
            let bar = "#".repeat((share * BAR as f64).round() as usize);
            format!("{:>11} {:5.1}% {bar:BAR$} {}", HumanBytes(bytes).to_string(), 100.0 * share, plain(name))
        };
        writeln!(out, "{} in all\n\nBy type:", HumanBytes(total))?;
        types.iter().try_for_each(|(ty, (bytes, count))| writeln!(out, "{} ({count})", line(*bytes, ty)))?;
        writeln!(out, "\nBy ID:")?;
        sizes.iter().take(self.top).try_for_each(|size| writeln!(out, "{}", line(size.bytes, &size.id)))?;
        let rest = sizes.get(self.top..).filter(|rest| !rest.is_empty());
        Ok(rest.map_or(Ok(()), |rest| {
            writeln!(
                out,
                "{}",
                line(rest.iter().map(|size| size.bytes).sum(), &format!("{} more", rest.len()))
            )
        })?)
    }
}
