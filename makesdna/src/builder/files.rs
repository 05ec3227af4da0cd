//! Writes a run's files: all of them or none, and only those that changed.

use std::cell::LazyCell;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use dna_runtime::internal::atomic::{Durability, Staged};
use dna_runtime::internal::inputs::Inputs;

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
    let stage = |(path, bytes): &File| {
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.map_err(|cause| {
            dna_runtime::Error::from(cause).within(format_args!("cannot write {}", path.display()))
        })?;
        Staged::write(path, Durability::Cached, |out| Ok(out.write_all(bytes)?))
    };
    let staged = stale().map(stage).collect::<Result<Vec<_>, _>>();
    staged.and_then(|staged| staged.into_iter().try_for_each(Staged::commit)).map_err(|cause| {
        let fault = Fault::new(None, cause.to_string()).caused_by(cause);
        Error::from(fault.help("check that the output folder is a folder, is writable, and has room"))
    })?;
    Ok(changed)
}

/// Refuses an output that is an input, or that is named twice.
pub(crate) fn check_distinct<'p>(
    outputs: impl Iterator<Item = &'p PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), Fault> {
    let (inputs, mut earlier) = (LazyCell::new(|| Inputs::from_iter(inputs)), Vec::new());
    for output in outputs {
        match fs::metadata(output) {
            Ok(existing) if !existing.is_file() => continue,
            Ok(_) => inputs.check(output).map_err(|cause| {
                Fault::new(None, format!("cannot write {}: {cause}", output.display()))
                    .help("write into another folder, or rename the input")
            })?,
            Err(_) => {}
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
