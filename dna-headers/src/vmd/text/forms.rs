//! Reads and writes a motion in the form that its extension names.

use std::path::Path;

use dna_runtime::file::write_atomic_with;
use dna_runtime::{Error, Result};

use crate::vmd::error::error;
use crate::vmd::{Encoding, Motion, Warning};

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Motion {
    /// Whether [`Motion::open_any`] takes this file for text.
    pub fn is_text_path(path: impl AsRef<Path>) -> bool {
        // Spreadsheets save tab-separated text under other extensions.
        matches!(&*extension(path.as_ref()), "json" | "vpd" | "csv" | "tsv" | "txt")
    }

    /// Reads a `.json`, a `.vpd`, a `.csv`, `.tsv` or `.txt`, or else a VMD. Names have this encoding, unless the file states its own.
    pub fn open_any(path: impl AsRef<Path>, encoding: Encoding) -> Result<Self> {
        let path = path.as_ref();
        if !Self::is_text_path(path) {
            return Ok(Self { encoding, ..Self::open(path)? });
        }
        let parse = match &*extension(path) {
            "json" => Self::from_json,
            "vpd" => Self::from_vpd,
            _ => Self::from_csv,
        };
        let parsed = dna_runtime::internal::inputs::read(path)
            .map_err(Error::from)
            .and_then(|bytes| parse(&bytes, encoding));
        parsed.map_err(|cause| cause.within(format_args!("cannot read {}", path.display())))
    }

    /// What [`Motion::save_any`] leaves out of this file. Only a pose leaves out anything.
    pub fn losses_in(&self, path: impl AsRef<Path>) -> Vec<Warning> {
        if extension(path.as_ref()) == "vpd" { self.lost_in_vpd() } else { Vec::new() }
    }

    /// Writes a `.vmd`, a `.json`, a `.csv` or a `.vpd`, atomically.
    pub fn save_any(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match &*extension(path) {
            "vmd" => self.save(path),
            "json" => write_atomic_with(path, |out| self.write_json(out)),
            "csv" => write_atomic_with(path, |out| self.write_csv(out)),
            "vpd" => write_atomic_with(path, |out| self.write_vpd(out)),
            _ => Err(error!(
                Unsupported,
                "cannot write {}: the name must end in .vmd, .json or .csv, or in .vpd for a pose",
                path.display()
            )),
        }
    }
}
