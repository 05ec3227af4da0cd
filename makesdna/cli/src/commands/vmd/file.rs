//! Reads a motion, and prints its warnings.

use std::path::Path;

use dna_headers::vmd::{Encoding, Motion, WarningKind};

use crate::failure::{Failure, Outcome, print_warning};

pub fn parse_text<T>(path: &Path, parse: impl FnOnce(&[u8]) -> dna_runtime::Result<T>) -> Outcome<T> {
    let parsed = std::fs::read(path).map_err(Into::into).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| Failure::input(format_args!("cannot read {}: {cause}", path.display())))
}

/// Cut names and duplicates are in most real files and do no harm here, so only `info` lists them.
/// Spaces around a name in a text file are the exception, since they may be a slip of the hand.
pub fn read(path: &Path, encoding: Encoding) -> Outcome<Motion> {
    let motion = Motion::open_any(path, encoding)?;
    let is_text = Motion::is_text_path(path);
    for warning in motion.warnings() {
        let is_slip = is_text && warning.name().is_some_and(|name| name != name.trim());
        if is_slip || !matches!(warning.kind(), WarningKind::Name | WarningKind::Duplicate) {
            print_warning(format_args!("{}: {warning}", path.display()));
        }
    }
    Ok(motion)
}
