//! Settings for opening a file.

use std::io::{Read, Seek};
use std::path::Path;
use std::vec::Vec;

use super::File;
use crate::error::Result;
use crate::format::{Disk, Origin, default_limit, unknown_format};

/// Opens a [`File`] with other limits than the default, or without reading all of it.
///
/// ```no_run
/// let file = dna_runtime::file::OpenOptions::new().max_decompressed(8 << 30).open("city.blend")?;
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    max_decompressed: Option<u64>,
    on_demand: bool,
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

    /// Reads only the headers of the blocks on opening, and each block when it is needed. The file stays open.
    ///
    /// If another program changes the file meanwhile, reading gives an error. A save file is still read whole, as
    /// is a compressed one without a seek table. With one, the limit counts only the frames that are decompressed.
    pub fn on_demand(mut self, on_demand: bool) -> Self {
        self.on_demand = on_demand;
        self
    }

    /// Reads the file at `path`.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<File> {
        self.read(path.as_ref()).map_err(|error| error.within(path.as_ref().display()))
    }

    /// Takes over the bytes of a file.
    pub fn from_vec(&self, bytes: Vec<u8>) -> Result<File> {
        let limit = self.limit(bytes.len());
        Origin::read(bytes, limit).map(File::of)
    }

    /// Reads what is left of a cut or damaged .blend. Its [`File::warnings`] say what was wrong. One that
    /// is about missing data ends in `is lost`.
    ///
    /// Each ID is there with all its blocks or not at all, so pointers to the others dangle. The tables that describe
    /// the structs are at a file's end. If they are lost, those of the first of `donors` that fit are taken.
    pub fn salvage(&self, bytes: &[u8], donors: impl IntoIterator<Item = File>) -> Result<File> {
        let mut donors = donors.into_iter().map(|donor| (*donor.origin).clone());
        Origin::salvage(bytes, self.limit(bytes.len()), &mut donors).map(File::of)
    }

    pub(crate) fn limit(&self, len: usize) -> usize {
        match self.max_decompressed {
            Some(limit) => usize::try_from(limit).unwrap_or(usize::MAX),
            None => default_limit(len),
        }
    }

    fn read(&self, path: &Path) -> Result<File> {
        let mut file = crate::os::inputs::open(path)?;
        // The start is looked at first, so that a huge file of another kind is not read whole.
        let mut start = Vec::new();
        file.by_ref().take(32).read_to_end(&mut start)?;
        if !File::recognises(&start) {
            return Err(unknown_format(&start));
        }
        let metadata = file.metadata()?;
        let len = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        if self.on_demand && metadata.is_file() {
            if let Some(origin) =
                Origin::read_on_demand(Disk::new(file.try_clone()?)?, &start, self.limit(len))?
            {
                return Ok(File::of(origin));
            }
            file.seek(std::io::SeekFrom::Start(start.len() as u64))?;
        }
        let mut bytes = crate::raw::with_capacity(len.max(start.len()))?;
        bytes.extend(start);
        file.read_to_end(&mut bytes)?;
        self.from_vec(bytes)
    }
}
