//! Finds the headers of a run, in order, from whatever the user named.

mod blender;
mod list;
mod renames;

use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::Fault;
use crate::rules::Release;
use crate::schema::Syntax;
use crate::source::{NOTICE, Sources, Span};
pub(crate) use list::rows;
pub(crate) use renames::Renames;

#[derive(Clone, Debug)]
pub(crate) enum Input {
    List(PathBuf),
    Header(PathBuf),
    /// A list, a header, a folder or a Blender tree, told apart by looking.
    Any(PathBuf),
    /// A header as text, under a name that gives its language.
    Text(PathBuf, Vec<u8>),
}

/// One row of the include list.
pub(crate) struct Entry {
    pub name: String,
    pub path: PathBuf,
    /// Where a list names it.
    pub span: Option<Span>,
    pub text: Option<String>,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub entries: Vec<Entry>,
    pub in_tree: bool,
    /// Set when the headers lie in a Blender tree that gives its version.
    pub release: Option<Release>,
    pub tree_renames: Option<PathBuf>,
}

impl Entry {
    fn in_folder(folder: &Path, name: &str, span: Option<Span>) -> Self {
        Self { name: name.into(), path: folder.join(name), span, text: None }
    }

    fn file(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self { name, path: path.into(), span: None, text: None }
    }

    /// The error for a file that could not be read, with the nearest names beside it.
    pub fn unreadable(&self, cause: std::io::Error) -> Fault {
        let siblings = files_in(self.path.parent().unwrap_or(Path::new("")));
        let wanted = self.path.file_name().unwrap_or_default().to_string_lossy();
        let others = siblings.iter().map(String::as_str).filter(|name| *name != wanted);
        let fault =
            Fault::new(self.span, format!("cannot read `{}`: {cause}", self.path.display())).caused_by(cause);
        let fix = match self.span {
            // The cause says what is wrong with a file that is there.
            _ if self.path.exists() && !self.path.is_dir() => return fault,
            Some(_) => "paths are relative to the list's folder; correct this one, or remove the line",
            None => "check the path; a relative one starts at the working directory",
        };
        fault.suggest(&wanted, others, fix)
    }
}

impl Inputs {
    pub fn add(&mut self, input: &Input, sources: &mut Sources) -> Result<(), Fault> {
        match input {
            Input::Text(path, bytes) => {
                let text = Some(crate::source::decode(bytes.clone()));
                self.entries.push(Entry { text, ..Entry::file(path) });
            }
            Input::Header(path) => self.entries.push(Entry::file(path)),
            Input::Any(path) if path.is_dir() => self.add_folder(path, sources)?,
            Input::Any(path) if Syntax::of(path).is_some() => self.entries.push(Entry::file(path)),
            Input::List(path) | Input::Any(path) => self.entries.extend(list::read(path, sources)?),
        }
        Ok(())
    }

    /// Takes the rules and the renames of the tree that `folder` belongs to, but not its include list.
    pub fn adopt_tree(&mut self, folder: &Path, sources: &mut Sources) {
        self.release = blender::release(folder, sources);
        let renames = folder.join("intern/dna_rename_defs.h");
        self.tree_renames = renames.is_file().then_some(renames);
    }

    fn add_folder(&mut self, folder: &Path, sources: &mut Sources) -> Result<(), Fault> {
        let list = folder.join("includefiles.txt");
        if list.is_file() {
            return self.add(&Input::List(list), sources);
        }
        let nested = folder.join("source/blender/makesdna");
        let tree = if nested.is_dir() { &nested } else { folder };
        if let Some(entries) = blender::include_list(tree, sources) {
            self.entries.extend(entries);
            self.in_tree = true;
            self.adopt_tree(tree, sources);
            return Ok(());
        }
        sources.watched.push(folder.into());
        let mut names = files_in(folder);
        names.retain(|name| Syntax::of(Path::new(name)).is_some() && !name.starts_with('.'));
        names.retain(|name| !is_generated(&folder.join(name)));
        if names.is_empty() {
            return Err(Fault::new(None, format!("`{}` has no headers", folder.display()))
                .help("name a folder with .rs or .h files, or with an includefiles.txt"));
        }
        self.entries.extend(names.iter().map(|name| Entry::in_folder(folder, name, None)));
        Ok(())
    }
}

/// The names of the files directly in `folder`, sorted.
fn files_in(folder: &Path) -> Vec<String> {
    let entries = WalkDir::new(Path::new(".").join(folder)).min_depth(1).max_depth(1).into_iter();
    let files = entries.flatten().filter(|entry| entry.path().is_file() || !entry.path().exists());
    let mut names: Vec<_> = files.map(|entry| entry.file_name().to_string_lossy().into()).collect();
    names.sort();
    names
}

/// Whether an earlier run wrote this file, which its first line tells.
fn is_generated(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(NOTICE.len() as u64 + 8).read_to_end(&mut start));
    String::from_utf8_lossy(&start).contains(NOTICE)
}
