//! Settings for opening a file.

use std::io::Read;
use std::path::Path;
use std::vec::Vec;

use super::{File, unknown_format};
use crate::error::{Error, Result};

const LEAST_DEFAULT_LIMIT: usize = 512 << 20;
const DEFAULT_RATIO: usize = 32;

/// Opens a [`File`] with other limits than the default.
///
/// ```no_run
/// let file = dna_runtime::file::OpenOptions::new().max_decompressed(8 << 30).open("city.blend")?;
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    max_decompressed: Option<u64>,
}

impl OpenOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most bytes that a compressed file may grow to. The default is 32 times its size, and at least 512 MiB.
    pub fn max_decompressed(mut self, bytes: u64) -> Self {
        self.max_decompressed = Some(bytes);
        self
    }

    /// Reads the file at `path`.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<File> {
        let path = path.as_ref();
        read(path).and_then(|bytes| self.from_vec(bytes)).map_err(|error| error.within(path.display()))
    }

    /// Takes over the bytes of a file.
    pub fn from_vec(&self, bytes: Vec<u8>) -> Result<File> {
        let limit = match self.max_decompressed {
            Some(limit) => usize::try_from(limit).unwrap_or(usize::MAX),
            None => bytes.len().saturating_mul(DEFAULT_RATIO).max(LEAST_DEFAULT_LIMIT),
        };
        File::parse(bytes, limit)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut file = std::fs::File::open(path)?;
    // The start is looked at first, so that a huge file of another kind is not read whole.
    let mut start = Vec::new();
    file.by_ref().take(32).read_to_end(&mut start)?;
    if !File::recognises(&start) {
        return Err(unknown_format(&start));
    }
    let len = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let mut bytes = crate::raw::bytes_with_capacity(len.max(start.len()))?;
    bytes.extend(start);
    file.read_to_end(&mut bytes).map_err(Error::from)?;
    Ok(bytes)
}
