//! Replaces a file so that a crash leaves either the old contents or the new.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{format, process};

use crate::{Error, Result};

/// Writes `bytes` to a temporary file beside `path`, syncs it, and renames it over `path`.
///
/// An existing file keeps its permissions, and a symbolic link keeps pointing to the file. After a failure
/// or a kill, the old file is whole.
pub fn write_atomic(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    replace(path.as_ref(), |out| Ok(out.write_all(bytes)?))
}

/// As [`write_atomic`], for contents that are produced piece by piece.
pub fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // Renaming over a device or a pipe would replace the node itself.
            return fill(&mut OpenOptions::new().write(true).open(&target)?);
        }
        let (temporary, file) = Temporary::beside(&target)?;
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        fs::rename(&temporary.0, &target)?;
        sync_folder(&target);
        Ok(())
    };
    attempt().map_err(|error: Error| error.within(format!("cannot write {}", path.display())))
}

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
