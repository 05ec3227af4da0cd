//! Reads and writes a motion, and prints the warnings.

use std::ffi::OsStr;
use std::path::Path;

use dna_headers::vmd::{Encoding, Motion, WarningKind};

use crate::failure::{Failure, Outcome, print_warning};
use crate::guard;

pub fn parse<T>(path: &Path, parse: impl FnOnce(&[u8]) -> dna_runtime::Result<T>) -> Outcome<T> {
    let parsed =
        dna_runtime::internal::inputs::read(path).map_err(Into::into).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| Failure::input(format_args!("cannot read {}: {cause}", path.display())))
}

#[derive(clap::Args, Clone, Copy)]
pub struct Reading {
    /// How names are stored: cp932, gbk, big5, euc-kr, utf-8... A .json or .csv may state its own
    #[arg(long, global = true, default_value = "cp932", display_order = 100)]
    encoding: Encoding,
    /// Read the keys that a damaged .vmd still has: one with a wrong count, or one that is cut short
    #[arg(long, global = true, display_order = 100)]
    recover: bool,
}

impl Reading {
    pub fn open(self, path: &Path) -> Outcome<Motion> {
        if !self.recover || Motion::is_text_path(path) {
            return Ok(Motion::open_any(path, self.encoding)?);
        }
        let mut motion = parse(path, Motion::recover)?;
        motion.encoding = self.encoding;
        Ok(motion)
    }

    /// As `read`, for a command whose output may be this motion again. Recovering, or writing it in another form
    /// through a link, would not be an edit.
    pub fn edit(self, path: &Path, output: &Path) -> Outcome<Motion> {
        if !self.recover
            && path.extension().map(OsStr::to_ascii_lowercase)
                == output.extension().map(OsStr::to_ascii_lowercase)
        {
            guard::will_edit(path);
        }
        self.read(path)
    }

    /// Cut names and duplicates are in most real files and do no harm here, so only `info` lists them.
    /// Spaces around a name in a text file are the exception, since they may be a slip of the hand.
    pub fn read(self, path: &Path) -> Outcome<Motion> {
        let (motion, is_text) = (self.open(path)?, Motion::is_text_path(path));
        for warning in motion.warnings() {
            let is_slip = is_text && warning.name().is_some_and(|name| name != name.trim());
            if is_slip || !matches!(warning.kind(), WarningKind::Name | WarningKind::Duplicate) {
                print_warning(format_args!("{}: {warning}", path.display()));
            }
        }
        Ok(motion)
    }
}

pub fn write(motion: &Motion, path: &Path) -> Outcome {
    motion.save_any(path)?;
    motion.losses_in(path).iter().for_each(print_warning);
    Ok(())
}
