//! Replaces a file so that a crash leaves either the old contents or the new.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{format, process};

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
    let attempt = || -> Result<()> {
        let target = follow_links(path)?;
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // Renaming over a device or a pipe would replace the node itself.
            return fill(&mut OpenOptions::new().write(true).open(&target)?);
        }
        existing.as_ref().map_or(Ok(()), |metadata| require_writable(&target, metadata))?;
        let (temporary, file) = Temporary::beside(&target)?;
        if let Some(metadata) = existing {
            keep_owner(&file, &metadata);
            file.set_permissions(metadata.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        // On Apple's systems this is `F_FULLFSYNC`, which also empties the drive's own cache.
        out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        fs::rename(&temporary.0, &target)?;
        sync_folder(&target);
        Ok(())
    };
    attempt().map_err(|error: Error| error.within(format!("cannot write {}", path.display())))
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

/// Removes the file when dropped, which finds nothing after a successful rename.
struct Temporary(PathBuf);

impl Temporary {
    fn beside(target: &Path) -> io::Result<(Self, File)> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        loop {
            // The target's own name is left out: it may already be as long as a name can be.
            let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
            let name = OsString::from(format!(".dna-{}-{serial}.tmp", process::id()));
            let path = target.with_file_name(name);
            match OpenOptions::new().write(true).create_new(true).open(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                opened => return opened.map(|file| (Self(path), file)),
            }
        }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}
