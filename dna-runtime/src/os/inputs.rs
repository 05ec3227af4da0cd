//! Keeps a job from writing over what it has read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;
use std::{fs, io};

use crate::error::{Result, error};

/// What all names of one file share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Identity(#[cfg(unix)] [u64; 2], #[cfg(not(unix))] PathBuf);

/// A file at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Stamp {
    identity: Identity,
    len: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    /// `None` for what is not there, and for a folder, a device or a pipe.
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            Identity([metadata.dev(), metadata.ino()])
        };
        #[cfg(not(unix))]
        let identity = Identity(path.canonicalize().ok()?);
        Some(Self { identity, len: metadata.len(), modified: metadata.modified().ok() })
    }
}

/// The path without links, also if the file has gone.
fn real(path: &Path) -> PathBuf {
    let by_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.into())
}

/// The files that a job reads, and those that it is meant to edit.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    read: HashMap<Identity, PathBuf>,
    /// As each was before it was read.
    edited: HashMap<PathBuf, Stamp>,
}

impl Inputs {
    /// No output may be this file, under any name, unless it is also [edited](Self::edit).
    pub fn read(&mut self, path: &Path) {
        if let Some(stamp) = Stamp::of(path) {
            self.read.entry(stamp.identity).or_insert_with(|| path.into());
        }
    }

    /// This file may be replaced, as long as it stays as it is now. Call it before the file is read.
    pub fn edit(&mut self, path: &Path) {
        self.edited.extend(Stamp::of(path).map(|stamp| (real(path), stamp)));
    }

    /// Takes note that the job itself has replaced this file.
    pub fn wrote(&mut self, path: &Path) {
        if self.edited.contains_key(&real(path)) {
            self.edit(path);
        }
    }

    /// Fails if writing `output` would lose an input, or what another program has done to it.
    pub fn check(&self, output: &Path) -> Result<()> {
        let now = Stamp::of(output);
        match (self.edited.get(&real(output)), now) {
            (Some(then), now) if Some(then) != now.as_ref() => Err(error!(
                Io,
                "another program has changed it since it was read; that change is kept, so do the edit again"
            )),
            (None, Some(Stamp { identity, .. })) => match self.read.get(&identity) {
                Some(input) if self.edited.values().all(|edited| edited.identity != identity) => {
                    Err(error!(Value, "that would replace the input `{}`", input.display()))
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }
}

impl<P: AsRef<Path>> FromIterator<P> for Inputs {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut inputs = Self::default();
        paths.into_iter().for_each(|path| inputs.read(path.as_ref()));
        inputs
    }
}

/// The inputs of a process that does one job, as a command does. Every atomic write is checked against them.
///
/// It is `None` unless the process puts some there, so a program that uses the library may write what it likes.
pub fn of_process() -> MutexGuard<'static, Option<Inputs>> {
    static INPUTS: Mutex<Option<Inputs>> = Mutex::new(None);
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens a file for reading, as one of the [inputs of the process](of_process).
pub fn open(path: &Path) -> io::Result<fs::File> {
    of_process().iter_mut().for_each(|inputs| inputs.read(path));
    fs::File::open(path)
}

/// All the bytes of a file, likewise.
pub fn read(path: &Path) -> io::Result<std::vec::Vec<u8>> {
    let mut bytes = std::vec::Vec::new();
    io::Read::read_to_end(&mut open(path)?, &mut bytes).map(|_| bytes)
}
