//! Replaces a file so that a crash leaves either the old contents or the new.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;
use std::{format, process};

use super::inputs;
use crate::{Error, Result};

const MOST_LINKS: usize = 40;

/// Writes `bytes` to a temporary file beside `path`, syncs it, and renames it over `path`.
///
/// After a failure or a kill, the old file is whole. An existing file keeps its permissions, and its owner as far
/// as the system lets this user give files away. One that is read-only is refused. A symbolic link is followed,
/// even if its target does not exist yet. Another hard link to the old file keeps the old contents.
pub fn write_atomic(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_atomic_with(path.as_ref(), |out| Ok(out.write_all(bytes)?))
}

/// As [`write_atomic`], for contents that are produced piece by piece.
pub fn write_atomic_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    Staged::write(path, Durability::Synced, |out| fill(out))?.commit()
}

/// Whether a write waits for the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// It survives a loss of power.
    Synced,
    /// For a file that can be made again.
    Cached,
}

/// A file's new contents under a temporary name. Dropping it leaves the file as it was.
#[derive(Debug)]
pub struct Staged {
    /// As the caller named it.
    path: PathBuf,
    target: PathBuf,
    /// A device or a pipe has none, since renaming over it would replace the node itself.
    temporary: Option<Temporary>,
    durability: Durability,
}

fn cannot_write(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("cannot write {}", path.display()))
}

impl Staged {
    /// The first half of [`write_atomic_with`].
    pub fn write(
        path: &Path,
        durability: Durability,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
    ) -> Result<Self> {
        let attempt = || {
            let target = follow_links(path)?;
            inputs::of_process().iter().try_for_each(|inputs| inputs.check(&target))?;
            let (temporary, file) = match fs::metadata(&target) {
                Ok(existing) if !existing.is_file() => (None, OpenOptions::new().write(true).open(&target)?),
                existing => {
                    existing.iter().try_for_each(|existing| require_writable(&target, existing))?;
                    let (temporary, file) = Temporary::beside(&target, |path| File::create_new(path))?;
                    if let Ok(existing) = existing {
                        keep_owner(&file, &existing);
                        file.set_permissions(existing.permissions())?;
                    }
                    (Some(temporary), file)
                }
            };
            let mut out = BufWriter::with_capacity(1 << 16, file);
            fill(&mut out)?;
            let file = out.into_inner().map_err(io::IntoInnerError::into_error)?;
            if durability == Durability::Synced && temporary.is_some() {
                // On Apple's systems this is `F_FULLFSYNC`, which also empties the drive's own cache.
                file.sync_all()?;
            }
            Ok(Self { path: path.into(), target, temporary, durability })
        };
        attempt().map_err(cannot_write(path))
    }

    /// What `source` holds now, as the new contents of `path`. They are linked where the system can.
    pub fn copy(source: &Path, path: &Path) -> Result<Self> {
        let attempt = || {
            let source = source.canonicalize()?;
            let linked = Temporary::beside(path, |temporary| fs::hard_link(&source, temporary));
            let (temporary, ()) = linked.or_else(|_| -> io::Result<_> {
                let (temporary, _) = Temporary::beside(path, |path| File::create_new(path))?;
                fs::copy(&source, &temporary.0).map(|_| (temporary, ()))
            })?;
            inputs::of_process().iter().try_for_each(|inputs| inputs.check(path))?;
            Ok(Self {
                path: path.into(),
                target: path.into(),
                temporary: Some(temporary),
                durability: Durability::Synced,
            })
        };
        attempt().map_err(cannot_write(path))
    }

    /// Renames it into place.
    pub fn commit(self) -> Result<()> {
        let Some(temporary) = &self.temporary else { return Ok(()) };
        let attempt = || {
            let mut inputs = inputs::of_process();
            // With the lock, no other command replaces the file between the check and the rename.
            let _lock = inputs.as_ref().and_then(|_| File::open(&self.target).ok()).inspect(crate::raw::lock);
            inputs.iter().try_for_each(|inputs| inputs.check(&self.target))?;
            fs::rename(&temporary.0, &self.target)?;
            inputs.iter_mut().for_each(|inputs| inputs.wrote(&self.target));
            Ok(())
        };
        attempt().map_err(cannot_write(&self.path))?;
        if self.durability == Durability::Synced {
            sync_folder(&self.target);
        }
        Ok(())
    }
}

fn follow_links(path: &Path) -> io::Result<PathBuf> {
    // `/dev/stdout` and its like are links that only the system can follow.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(path.into());
    }
    let mut target = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&target) {
            Ok(next) => target = target.parent().unwrap_or(Path::new("")).join(next),
            Err(_) => return Ok(target),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// A rename needs only the folder's permission, and would go round that of the file.
fn require_writable(target: &Path, metadata: &Metadata) -> io::Result<()> {
    let is_denied = || {
        OpenOptions::new()
            .write(true)
            .open(target)
            .is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
    };
    if metadata.permissions().readonly() || is_denied() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(())
}

/// Only root may give a file away, but a member of its group may keep that.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

/// Makes the rename itself durable. Not every system can, and the data is safe without it.
fn sync_folder(file: &Path) {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    if let Ok(folder) = File::open(folder.unwrap_or(Path::new("."))) {
        _ = folder.sync_all();
    }
}

/// The temporary files that exist now.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How much has been written to files that are not in place yet.
pub fn unfinished_bytes() -> u64 {
    unfinished().iter().filter_map(|path| fs::metadata(path).ok()).map(|metadata| metadata.len()).sum()
}

/// Removes every temporary file, for a process that is about to end. A write that goes on then waits for ever.
pub fn abandon() {
    let paths = unfinished();
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    core::mem::forget(paths);
}

/// Removes the file when dropped, which finds nothing after a successful rename.
#[derive(Debug)]
struct Temporary(PathBuf);

impl Temporary {
    fn beside<T>(target: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        let mut unfinished = unfinished();
        loop {
            // The target's own name is left out: it may already be as long as a name can be.
            let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
            let path = target.with_file_name(format!(".dna-{}-{serial}.tmp", process::id()));
            match create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => {
                    let created = created?;
                    unfinished.push(path.clone());
                    return Ok((Self(path), created));
                }
            }
        }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        _ = fs::remove_file(&self.0);
        unfinished.retain(|path| *path != self.0);
    }
}
