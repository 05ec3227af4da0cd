//! The FILE argument: a .blend, a .bullet, a save file or a VMD motion.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use dna_blend::Blend;
use dna_headers::vmd;
use dna_runtime::file::{Format, OpenOptions};
use dna_runtime::internal::inputs;
use dna_runtime::sdna::Struct;
use dna_runtime::{File, Sdna};

use crate::failure::{Failure, Outcome, print_warning};

const START_BYTES: u64 = 64;
/// Past the limit for a text input, so that the reader of the text refuses it.
const MOST_PIPED_TEXT: u64 = 65 << 20;

#[derive(clap::Args)]
pub struct FileOptions {
    /// The most that a compressed file may grow to, such as 800M or 4G [default: 32 times its size, at least 512M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
}

#[derive(clap::Args)]
pub struct BlendFile {
    /// A .blend
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    #[command(flatten)]
    pub options: FileOptions,
}

impl BlendFile {
    pub fn open(&self) -> Outcome<Blend> {
        self.options.blend(&self.path)
    }
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let shift = match unit.to_ascii_uppercase().trim_end_matches("IB").trim_end_matches('B') {
        "" => Some(0),
        "K" => Some(10),
        "M" => Some(20),
        "G" => Some(30),
        _ => None,
    };
    let size = shift
        .zip(text[..text.len() - unit.len()].parse::<u64>().ok())
        .and_then(|(shift, number)| number.checked_mul(1 << shift));
    size.ok_or("write a whole number of bytes, or one with K, M or G")
}

/// All that a pipe gives, or `None` for anything else. It is kept, since looking into a pipe takes its bytes away.
pub fn piped(path: &Path) -> Option<Arc<Vec<u8>>> {
    static PIPES: Mutex<BTreeMap<PathBuf, Arc<Vec<u8>>>> = Mutex::new(BTreeMap::new());
    path.metadata().ok().filter(|metadata| !metadata.is_file() && !metadata.is_dir())?;
    let mut pipes = PIPES.lock().unwrap_or_else(PoisonError::into_inner);
    if !pipes.contains_key(path) {
        let (mut pipe, mut bytes) = (std::fs::File::open(path).ok()?, Vec::new());
        pipe.by_ref().take(START_BYTES).read_to_end(&mut bytes).ok()?;
        // A device such as /dev/zero has no end.
        let most = if File::recognises(&bytes) || vmd::is_vmd(&bytes) { u64::MAX } else { MOST_PIPED_TEXT };
        pipe.take(most).read_to_end(&mut bytes).ok()?;
        pipes.insert(path.into(), bytes.into());
    }
    pipes.get(path).cloned()
}

pub fn all_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    piped(path).map_or_else(|| inputs::read(path), |bytes| Ok(bytes.to_vec()))
}

/// The first bytes of a file, or none if it cannot be read. Whoever opens it next reports that.
pub fn first_bytes(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    _ = match piped(path) {
        Some(bytes) => bytes.take(START_BYTES).read_to_end(&mut start),
        None => std::fs::File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)),
    };
    start
}

/// Whether this is a data file, by its first bytes or, so that a damaged one gets the right error, by its name.
pub fn is_data_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let start = first_bytes(path);
    matches!(extension.trim_end_matches(char::is_numeric), "blend" | "bullet" | "sdna" | "vmd")
        && !path.is_dir()
        || File::recognises(&start)
        || vmd::is_vmd(&start)
}

impl FileOptions {
    pub fn open(&self, path: &Path) -> Outcome<File> {
        let start = first_bytes(path);
        if vmd::is_vmd(&start)
            || (path.extension().is_some_and(|name| name.eq_ignore_ascii_case("vmd"))
                && !File::recognises(&start))
        {
            let within =
                |cause: &dyn std::fmt::Display| Failure::input(format!("{}: {cause}", path.display()));
            let bytes = all_bytes(path).map_err(|cause| within(&cause))?;
            let view = vmd::View::parse(&bytes).map_err(|cause| within(&cause))?;
            view.warnings()
                .iter()
                .for_each(|warning| print_warning(format!("{}: {warning}", path.display())));
            return Ok(view.to_file()?);
        }
        let mut file = match piped(path) {
            Some(bytes) => {
                self.limits().from_vec(bytes.to_vec()).map_err(|cause| cause.within(path.display()))?
            }
            None => self.limits().open(path)?,
        };
        print_warnings(&file, path);
        dna_blend::use_current_names(&mut file);
        Ok(file)
    }

    pub fn blend(&self, path: &Path) -> Outcome<Blend> {
        Ok(Blend::open_with(path, &self.limits()).inspect(|blend| print_warnings(blend.file(), path))?)
    }

    pub fn limits(&self) -> OpenOptions {
        self.max_size.into_iter().fold(OpenOptions::new().on_demand(true), OpenOptions::max_decompressed)
    }
}

fn print_warnings(file: &File, path: &Path) {
    file.warnings().iter().for_each(|warning| print_warning(format!("{}: {warning}", path.display())));
}

/// What `ls` and `dump` say about a file as a whole.
pub fn summary(file: &File) -> serde_json::Map<String, serde_json::Value> {
    let format = match file.format() {
        Format::Blend => "blend",
        Format::Bullet => "bullet",
        Format::Save => "save",
        _ => "vmd",
    };
    let sdna = file.schema();
    let fields: [(_, serde_json::Value); 6] = [
        ("format", format.into()),
        ("version", file.version().into()),
        ("pointer_size", sdna.pointer_len().into()),
        ("endian", sdna.endian().to_string().into()),
        ("compression", file.compression().to_string().into()),
        ("structs", if format == "vmd" { motion_structs(sdna).count() } else { sdna.structs().len() }.into()),
    ];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// A motion's own structs. All tables also have the two that lists and untyped blocks need.
pub fn motion_structs(sdna: &Sdna) -> impl Iterator<Item = Struct<'_>> {
    sdna.structs().filter(|entry| entry.name().starts_with("Vmd"))
}
