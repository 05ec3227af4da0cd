//! Commands that take many files and folders.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use dna_runtime::internal::printable;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Outcome, print_error, print_warning};
use crate::input::first_bytes;
use crate::progress;

/// How many files each core works ahead of the output.
const AHEAD: usize = 32;
/// A file whose output is longer than this waits for its turn, and is then printed as it is read.
const MOST_HELD: usize = 1 << 20;

/// `None` where the files are better read in turn.
fn threads_for(files: usize) -> Option<ThreadPool> {
    // Under a cap such as `ulimit -v`, a large file could take the memory that another thread needs, which would abort.
    #[cfg(unix)]
    if rlimit::Resource::AS.get_soft().is_ok_and(|cap| cap < rlimit::INFINITY) {
        return None;
    }
    (files > 1).then(|| ThreadPoolBuilder::new().build().ok())?
}

/// Holds output, up to a limit.
struct Held(Vec<u8>, bool);

impl Write for Held {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.1 |= self.0.len() + bytes.len() > MOST_HELD;
        if self.1 { Err(std::io::ErrorKind::StorageFull.into()) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Files {
    /// Files, or folders to search
    #[arg(required = true, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// In a folder, also take Blender's backups, such as .blend1
    #[arg(long)]
    pub backups: bool,
}

/// What a folder is searched for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Blends,
    /// Also .bullet files and save files.
    AnyData,
}

/// A file, or a folder with the reason why it gives none.
pub type Entry = (PathBuf, Option<String>);

impl Files {
    /// In the order given, with each folder's sorted.
    pub fn expand(&self, wanted: Wanted) -> Vec<Entry> {
        self.paths
            .iter()
            .flat_map(
                |path| if path.is_dir() { self.search(path, wanted) } else { vec![(path.clone(), None)] },
            )
            .collect()
    }

    fn search(&self, folder: &Path, wanted: Wanted) -> Vec<Entry> {
        let is_wanted = |path: &Path| {
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let is_blend = extension
                .strip_prefix("blend")
                .is_some_and(|number| number.is_empty() || (self.backups && number.parse::<u8>().is_ok()));
            let is_other =
                || matches!(&*extension, "bullet" | "sdna") || first_bytes(path).starts_with(b"\x89DNA");
            // macOS leaves such a file beside each one on a foreign disk.
            let is_fork = || {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
                    && first_bytes(path).starts_with(b"\0\x05\x16\x07")
            };
            path.is_file() && (is_blend || (wanted == Wanted::AnyData && is_other())) && !is_fork()
        };
        // A link to a folder is followed, unless that one is searched already.
        let mut searched = BTreeSet::from_iter(folder.canonicalize());
        let is_new = |entry: &DirEntry| {
            let is_link = entry.depth() > 0 && entry.path_is_symlink() && entry.file_type().is_dir();
            !is_link
                || entry.path().canonicalize().is_ok_and(|real| {
                    !real.ancestors().any(|above| searched.contains(above)) && searched.insert(real)
                })
        };
        let walk =
            WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_new);
        let entries = walk.filter_map(|entry| match entry {
            Ok(entry) => is_wanted(entry.path()).then(|| (entry.into_path(), None)),
            Err(cause) if cause.loop_ancestor().is_some() => None,
            Err(cause) if cause.path().is_some_and(|path| path.is_symlink() && !path.exists()) => {
                print_warning(format!(
                    "{} is a link to nothing, and is passed over",
                    cause.path()?.display()
                ));
                None
            }
            Err(cause) => Some((cause.path().unwrap_or(folder).into(), Some(cause.to_string()))),
        });
        let mut found: Vec<_> = entries.collect();
        found.sort();
        if found.is_empty() {
            let kinds = if wanted == Wanted::Blends { ".blend" } else { ".blend, .bullet or save file" };
            found.push((folder.into(), Some(format!("{}: this folder has no {kinds}", folder.display()))));
        }
        found
    }

    /// Runs `work` on all cores, and prints what it writes in the order of the files. With `is_json`, each writes one
    /// element of an array. Returns the sum of what it returns, or fails at the end if a file could not be read.
    pub fn each(
        &self,
        (wanted, is_json): (Wanted, bool),
        out: &mut dyn Write,
        work: impl Fn(&Path, &mut dyn Write) -> Outcome<usize> + Sync,
    ) -> Outcome<usize> {
        let files = self.expand(wanted);
        progress::count_files(files.len());
        // `None` for a file that must be read again. A pipe waits from the start, and so does a lone file.
        let ahead = |(path, unreadable): &Entry| match unreadable {
            Some(cause) => Some(Err(Failure::input(cause))),
            None if files.len() == 1 && !is_json || !path.is_file() && path.exists() => None,
            None => {
                let mut held = Held(Vec::new(), false);
                let outcome = work(path, &mut held);
                (!held.1).then(|| outcome.map(|count| (count, held.0))).inspect(|_| progress::step())
            }
        };
        let (mut total, mut failed, mut separator) = (0, 0, "[");
        let pool = threads_for(files.len());
        for chunk in files.chunks(AHEAD * pool.as_ref().map_or(1, ThreadPool::current_num_threads)) {
            let outcomes: Vec<_> = match &pool {
                Some(pool) => pool.install(|| chunk.par_iter().with_max_len(1).map(ahead).collect()),
                None => chunk.iter().map(ahead).collect(),
            };
            for ((path, _), outcome) in chunk.iter().zip(outcomes) {
                is_json.then(|| writeln!(out, "{}", std::mem::replace(&mut separator, ","))).transpose()?;
                let outcome = match outcome {
                    Some(outcome) => {
                        outcome.and_then(|(count, text)| Ok(out.write_all(&text).map(|()| count)?))
                    }
                    None => work(path, out).inspect(|_| progress::step()),
                };
                match outcome {
                    Ok(count) => total += count,
                    Err(Failure::Input(message)) => {
                        let name = path.to_string_lossy();
                        let message = if message.contains(&*printable(&name)) {
                            message
                        } else {
                            format!("{name}: {message}")
                        };
                        failed += 1;
                        out.flush().map(|()| print_error(&message))?;
                        is_json
                            .then(|| write!(out, "{}", json!({"path": name, "error": message})))
                            .transpose()?;
                    }
                    Err(other) => return Err(other),
                }
            }
            out.flush()?;
        }
        is_json.then(|| writeln!(out, "\n]")).transpose()?;
        if failed > 0 {
            Err(Failure::input(format!("{failed} of {} files could not be read", files.len())))
        } else {
            Ok(total)
        }
    }
}
