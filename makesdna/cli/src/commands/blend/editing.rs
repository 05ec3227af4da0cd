//! The commands that change a file.

use std::io::Write;
use std::path::PathBuf;

use dna_blend::{Blend, Edited, Remap as Step};
use serde_json::Value;

use super::saving::{Destination, folder_of};
use crate::batch::{Files, Wanted};
use crate::failure::{Failure, Outcome, plain, print_note};
use crate::input::{BlendFile, FileOptions};

#[derive(clap::Args)]
struct Edit {
    #[command(flatten)]
    file: BlendFile,
    #[command(flatten)]
    to: Destination,
}

impl Edit {
    fn run(&self, out: &mut dyn Write, job: impl FnOnce(&Blend) -> dna_runtime::Result<Edited>) -> Outcome {
        let blend = self.to.will_edit(&self.file.path).and_then(|()| self.file.open())?;
        self.to.save_beside((&blend, &self.file.path), &job(&blend)?, out)
    }
}

/// Change path prefixes, make paths relative or absolute, or find missing files
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("how").args(["from", "find", "relative", "absolute"]).required(true).multiple(true))]
#[command(after_help = "Examples:
  makesdna blend remap shot.blend --from 'P:\\film' --to /mnt/film --relative --in-place
  makesdna blend remap shot.blend --find /mnt/film/textures --dry-run")]
pub struct Remap {
    #[command(flatten)]
    edit: Edit,
    /// A folder or a file, as paths are stored with it; either slash matches. It may be repeated with --to
    #[arg(long, value_name = "OLD", requires = "to")]
    from: Vec<String>,
    /// What takes its place
    #[arg(long, value_name = "NEW", requires = "from")]
    to: Vec<String>,
    /// Match OLD against where a path leads, however it is stored. A relative path stays relative
    #[arg(long, requires = "from")]
    resolved: bool,
    /// Look for missing files by name below this folder
    #[arg(long, value_name = "DIR")]
    find: Vec<PathBuf>,
    /// Then make paths relative to the file that is written
    #[arg(long, conflicts_with = "absolute")]
    relative: bool,
    /// Then make paths absolute
    #[arg(long)]
    absolute: bool,
}

impl Remap {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let Edit { file, to } = &self.edit;
        if self.from.len() != self.to.len() {
            return Err(Failure::input("each --from needs one --to"));
        }
        let prefix = |(from, to): (&String, &String)| {
            if self.resolved {
                Step::Moved(from.into(), to.into())
            } else {
                Step::Prefix(from.clone(), to.clone())
            }
        };
        let mut steps: Vec<_> = self
            .from
            .iter()
            .zip(&self.to)
            .map(prefix)
            .chain(self.find.iter().cloned().map(Step::Find))
            .collect();
        steps.extend(
            self.relative.then(|| Step::Relative(folder_of(to.out.as_ref().unwrap_or(&file.path)).into())),
        );
        steps.extend(self.absolute.then_some(Step::Absolute));
        if !self.relative && !self.absolute {
            return self.edit.run(out, |blend| blend.remap(&steps));
        }
        to.will_edit(&file.path)?;
        to.save(&file.path, &file.open()?.remap(&steps)?, out)
    }
}

/// Rename an ID, and mend the files that link to it
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  makesdna blend rename fox.blend Collection/fox CH_fox --in-place --linked-from shots/"
)]
pub struct Rename {
    #[command(flatten)]
    edit: Edit,
    /// Such as Object/Cube
    id: String,
    /// The name that Blender is to show
    new_name: String,
    /// A file, or a folder of files, that may link to the ID. Each that does is changed in place
    #[arg(long, value_name = "PATH", conflicts_with = "out")]
    linked_from: Vec<PathBuf>,
}

impl Rename {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let Edit { file, to } = &self.edit;
        let library = to.will_edit(&file.path).and_then(|()| file.open())?;
        let renamed = library.rename(&self.id, &self.new_name)?;
        let follow = |path: &PathBuf| -> Outcome<_> {
            let followed = file.options.blend(path)?.follow_rename(&library, &self.id, &self.new_name);
            followed.map_err(|cause| Failure::input(format!("{}: {cause}", path.display())))
        };
        // All are tried before any is written.
        let (mut linking, mut seen) =
            (Vec::new(), std::collections::HashSet::from([file.path.canonicalize()?]));
        for (path, unreadable) in
            (Files { paths: self.linked_from.clone(), backups: false }).expand(Wanted::Blends)
        {
            unreadable.map_or(Ok(()), |cause| Err(Failure::Input(cause)))?;
            if follow(&path)?.is_some() && seen.insert(path.canonicalize()?) {
                if !to.dry_run
                    && std::fs::OpenOptions::new()
                        .write(true)
                        .open(&path)
                        .and_then(|file| file.metadata())
                        .map_or(true, |own| own.permissions().readonly())
                {
                    return Err(Failure::input(format!(
                        "{} links to {}, but is read-only",
                        path.display(),
                        self.id
                    )));
                }
                linking.push(path);
            }
        }
        // The library comes last, so that the same command can go on after an interruption.
        for path in &linking {
            writeln!(out, "{}:", plain(&path.to_string_lossy()))?;
            to.will_edit(path)?;
            follow(path)?.map_or(Ok(()), |edited| to.save(path, &edited, out))?;
        }
        if !self.linked_from.is_empty() {
            linking.is_empty().then(|| print_note(format!("none of those files links to {}", self.id)));
            writeln!(out, "{}:", plain(&file.path.to_string_lossy()))?;
        }
        to.save_beside((&library, &file.path), &renamed, out)
    }
}

/// Print, set or remove the custom properties of an ID
#[derive(clap::Args)]
#[command(
    after_help = "A value is JSON, or else plain text. {\"id\": \"Object/Cube\"} points to an ID, and {\"bytes\": \"00ff\"} is bytes.

Examples:
  makesdna blend props shot.blend Object/Crate
  makesdna blend props shot.blend Object/Crate weight=4.5 status=final pipeline.version=13 --remove note --in-place"
)]
pub struct Props {
    #[command(flatten)]
    edit: Edit,
    /// Such as Object/Cube
    id: String,
    /// A property to set or add; GROUP.KEY is one inside a group
    #[arg(value_name = "KEY=JSON")]
    assignments: Vec<String>,
    /// A property to remove, after the assignments
    #[arg(long, value_name = "KEY")]
    remove: Vec<String>,
    /// Also print the settings of Cycles and of add-ons
    #[arg(long)]
    all: bool,
    /// It always prints JSON
    #[arg(long, hide = true)]
    json: bool,
}

fn assignment(text: &str) -> Outcome<(String, Option<Value>)> {
    let (key, value) =
        text.split_once('=').ok_or_else(|| Failure::input(format!("`{text}` is not KEY=JSON")))?;
    let value = match serde_json::from_str(value) {
        Err(cause) if value.trim_start().starts_with(['[', '{', '"']) => {
            return Err(Failure::input(format!("the value of `{key}` is not JSON: {cause}")));
        }
        Err(_) if matches!(value, "True" | "False" | "None") => {
            return Err(Failure::input(format!(
                "`{text}`: JSON writes true, false and null; for a text, write \"{value}\" in quotes"
            )));
        }
        parsed => parsed.unwrap_or_else(|_| value.into()),
    };
    Ok((key.into(), Some(value)))
}

impl Props {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let mut changes =
            self.assignments.iter().map(|text| assignment(text)).collect::<Outcome<Vec<_>>>()?;
        changes.extend(self.remove.iter().map(|key| (key.clone(), None)));
        match (changes.is_empty(), self.edit.to.is_given()) {
            (true, false) => Ok(writeln!(
                out,
                "{:#}",
                Value::from(self.edit.file.open()?.properties(&self.id, self.all)?)
            )?),
            (true, true) => Err(Failure::input("there is nothing to write: give KEY=JSON or --remove KEY")),
            _ => self.edit.run(out, |blend| blend.set_properties(&self.id, &changes)),
        }
    }
}

/// Remove what Blender's recursive purge would
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend purge shot.blend --in-place")]
pub struct Purge {
    #[command(flatten)]
    edit: Edit,
}

impl Purge {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        self.edit.run(out, Blend::purge)
    }
}

/// Remove IDs, and every reference to them
#[derive(clap::Args)]
#[command(after_help = "As in Blender, an object goes with its data, and linked IDs with their library.

Example:\n  makesdna blend rm shot.blend Object/Proxy Text/setup.py -o clean.blend")]
pub struct Rm {
    #[command(flatten)]
    edit: Edit,
    /// Such as Object/Cube
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

impl Rm {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        self.edit.run(out, |blend| blend.remove(&self.ids))
    }
}

/// Copy IDs, with all that they need, from a file of the same version
#[derive(clap::Args)]
#[command(
    after_help = "An object or a collection goes into the active scene, and anything else gets a fake user.

Example:\n  makesdna blend append shot.blend lamp.blend Collection/PR_lamp --in-place"
)]
pub struct Append {
    #[command(flatten)]
    edit: Edit,
    /// The .blend to copy from
    source: PathBuf,
    /// Such as Object/Cube
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
}

impl Append {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        let source = self.edit.file.options.blend(&self.source)?;
        self.edit.run(out, |blend| blend.append(&source, &self.ids))
    }
}

/// Write what can be saved of a cut or damaged file, and say what is lost
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna blend recover cut.blend -o saved.blend")]
pub struct Recover {
    /// The damaged .blend
    file: PathBuf,
    /// Any .blend from the same Blender, for the tables that a cut file lacks [default: one in FILE's folder]
    #[arg(long, value_name = "FILE")]
    like: Option<PathBuf>,
    #[command(flatten)]
    to: Destination,
    #[command(flatten)]
    options: FileOptions,
}

impl Recover {
    pub fn run(&self, out: &mut dyn Write) -> Outcome {
        // What it cannot save may still be of use, so it is replaced only where a backup keeps it.
        if self.to.in_place { self.to.will_edit(&self.file) } else { self.to.require() }?;
        let backup = PathBuf::from([self.file.as_os_str(), "1".as_ref()].join(std::ffi::OsStr::new("")));
        if self.to.in_place && !self.to.dry_run && backup.exists() {
            return Err(Failure::input(format!(
                "{} may be the last good copy, and --in-place would replace it: use -o",
                backup.display()
            )));
        }
        self.to.save(
            &self.file,
            &dna_blend::recover(&self.file, self.like.as_deref(), &self.options.limits())?,
            out,
        )
    }
}
