//! Reads and writes a motion in the form that its extension names.

use std::path::Path;

use dna_headers::vmd::{Encoding, Motion, WarningKind};
use dna_runtime::file::write_atomic_with;

use crate::failure::{Failure, Outcome, print_warning};

enum Form {
    Vmd,
    Json,
    Csv,
}

impl Form {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "vmd" => Some(Self::Vmd),
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            _ => None,
        }
    }

    /// Spreadsheets save tab-separated text under other extensions.
    fn of_input(path: &Path) -> Self {
        let is_table = path
            .extension()
            .is_some_and(|found| ["tsv", "txt"].iter().any(|known| found.eq_ignore_ascii_case(known)));
        Self::of(path).unwrap_or(if is_table { Self::Csv } else { Self::Vmd })
    }
}

pub fn parse_text<T>(path: &Path, parse: impl FnOnce(&[u8]) -> dna_runtime::Result<T>) -> Outcome<T> {
    let parsed = std::fs::read(path).map_err(Into::into).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| Failure::input(format_args!("cannot read {}: {cause}", path.display())))
}

pub fn read_quietly(path: &Path, encoding: Encoding) -> Outcome<Motion> {
    match Form::of_input(path) {
        Form::Json => parse_text(path, |bytes| Motion::from_json(bytes, encoding)),
        Form::Csv => parse_text(path, |bytes| Motion::from_csv(bytes, encoding)),
        Form::Vmd => {
            let mut motion = Motion::open(path)?;
            motion.encoding = encoding;
            Ok(motion)
        }
    }
}

/// Cut names and duplicates are in most real files and do no harm here, so only `info` lists them.
/// Spaces around a name in a text file are the exception, since they may be a slip of the hand.
pub fn read(path: &Path, encoding: Encoding) -> Outcome<Motion> {
    let motion = read_quietly(path, encoding)?;
    let is_text = !matches!(Form::of_input(path), Form::Vmd);
    for warning in motion.warnings() {
        let is_slip = is_text && warning.name().is_some_and(|name| name != name.trim());
        if is_slip || !matches!(warning.kind(), WarningKind::Name | WarningKind::Duplicate) {
            print_warning(format_args!("{}: {warning}", path.display()));
        }
    }
    Ok(motion)
}

pub fn write(motion: &Motion, path: &Path) -> Outcome {
    let unknown = || {
        Failure::input(format_args!(
            "cannot write {}: the name must end in .vmd, .json or .csv",
            path.display()
        ))
    };
    Ok(match Form::of(path).ok_or_else(unknown)? {
        Form::Vmd => motion.save(path),
        Form::Json => write_atomic_with(path, |out| motion.write_json(out)),
        Form::Csv => write_atomic_with(path, |out| motion.write_csv(out)),
    }?)
}
