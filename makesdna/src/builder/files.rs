//! Writes a run's files: all of them or none, and only those that changed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Fault};

/// A file's path and its new contents.
pub(crate) type File = (PathBuf, Vec<u8>);

pub(crate) fn is_current((path, bytes): &File) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|old| old == *bytes)
}

/// Writes every changed file under a temporary name before it renames the first.
///
/// Returns whether each one changed. Nothing is synced: a generated file can be made again.
pub(crate) fn write_all(files: &[File]) -> Result<Vec<bool>, Error> {
    let changed: Vec<_> = files.iter().map(|file| !is_current(file)).collect();
    let stale = || files.iter().zip(&changed).filter(|(_, changed)| **changed).map(|(file, _)| file);
    let staged = stale().try_for_each(|(path, bytes)| {
        let attempt = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            match fs::metadata(path) {
                Ok(existing) if existing.is_dir() => Err(std::io::ErrorKind::IsADirectory.into()),
                _ => fs::write(temporary(path), bytes),
            }
        };
        attempt().map_err(|cause| (path, cause))
    });
    let replace = |(path, bytes): &File| match fs::symlink_metadata(path) {
        // Renaming over a link or over `/dev/null` would replace the node itself.
        Ok(existing) if !existing.is_file() => {
            fs::remove_file(temporary(path)).and_then(|()| fs::write(path, bytes))
        }
        _ => fs::rename(temporary(path), path),
    };
    let renamed =
        staged.and_then(|()| stale().try_for_each(|file| replace(file).map_err(|cause| (&file.0, cause))));
    if let Err((path, cause)) = renamed {
        stale().for_each(|(path, _)| _ = fs::remove_file(temporary(path)));
        let fault = Fault::new(None, format!("cannot write `{}`: {cause}", path.display()));
        return Err(fault.help("check that the output folder is a folder, is writable, and has room").into());
    }
    Ok(changed)
}

fn temporary(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{}.tmp", std::process::id()));
    name.into()
}

/// Refuses an output that is an input, or that is named twice.
pub(crate) fn check_distinct<'p>(
    outputs: impl Iterator<Item = &'p PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), Fault> {
    let mut earlier = Vec::new();
    for output in outputs {
        let existing = fs::metadata(output).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            continue;
        }
        let mut same_size = inputs.iter().filter(|input| {
            existing
                .as_ref()
                .is_some_and(|own| fs::metadata(input).is_ok_and(|other| other.len() == own.len()))
        });
        if let Some(input) = same_size.find(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
            let message =
                format!("the output `{}` would replace the input `{}`", output.display(), input.display());
            return Err(Fault::new(None, message).help("write into another folder, or rename the input"));
        }
        let absolute = std::path::absolute(output).unwrap_or_default();
        if earlier.contains(&absolute) {
            return Err(Fault::new(None, format!("`{}` is named as two outputs", output.display()))
                .help("give each a name of its own"));
        }
        earlier.push(absolute);
    }
    Ok(())
}
