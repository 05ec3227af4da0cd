//! Saving.

use std::path::Path;
use std::sync::PoisonError;
use std::vec::Vec;

use super::Document;
use crate::error::{Result, error};
use crate::file::{Compression, File};
use crate::format::Changes;
use crate::reconstruct::merge::Merge;
use crate::sdna::{Endian, PointerSize};

/// How a file is written. The default is this build's layout, compressed as the file was.
///
/// ```
/// # use dna_headers::dna;
/// # let mut doc = dna_runtime::Document::new(dna::schema());
/// # let light = doc.alloc(dna::Light::default());
/// # doc.set_root(light);
/// use dna_runtime::document::SaveOptions;
/// use dna_runtime::{Endian, File};
///
/// let bytes = doc.to_bytes_with(SaveOptions::new().endian(Endian::Big))?;
/// assert_eq!(File::from_bytes(&bytes)?.schema().endian(), Endian::Big);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SaveOptions {
    pointer_size: Option<PointerSize>,
    endian: Option<Endian>,
    compression: Option<Compression>,
}

impl SaveOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes for this pointer size. Any build can read any size, but only its own without converting.
    pub fn pointer_size(self, pointer_size: PointerSize) -> Self {
        Self { pointer_size: Some(pointer_size), ..self }
    }

    /// Writes in this byte order.
    pub fn endian(self, endian: Endian) -> Self {
        Self { endian: Some(endian), ..self }
    }

    /// A save file takes [`Compression::None`] or [`Compression::Zstd`], and a .blend what its Blender reads.
    pub fn compression(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }

    #[cfg(feature = "derive")]
    pub(crate) fn compression_alone(self) -> Result<Compression> {
        if self.pointer_size.is_some() || self.endian.is_some() {
            return Err(error!(
                Unsupported,
                "a `#[derive(Dna)]` type has the same bytes on every target: set only the compression"
            ));
        }
        Ok(self.compression.unwrap_or(Compression::None))
    }
}

impl Document {
    /// Saves as [`write_atomic`](crate::file::write_atomic) does. In a .blend, only what changed differs.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, SaveOptions::new())
    }

    /// As [`Document::save`], for another target or compression.
    pub fn save_with(&self, path: impl AsRef<Path>, options: SaveOptions) -> Result<()> {
        let (file, changes) = self.prepare(options)?;
        file.save_as(path.as_ref(), &changes)
    }

    /// The bytes that [`Document::save`] writes. The same document always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.to_bytes_with(SaveOptions::new())
    }

    /// The bytes that [`Document::save_with`] writes.
    pub fn to_bytes_with(&self, options: SaveOptions) -> Result<Vec<u8>> {
        let (file, changes) = self.prepare(options)?;
        file.encode(&changes)
    }

    fn prepare(&self, options: SaveOptions) -> Result<(File, Changes)> {
        if let Some(error) = self.failed_allocation.lock().unwrap_or_else(PoisonError::into_inner).take() {
            return Err(crate::Error::new(
                error.kind(),
                std::format!("{error}; it gave a null pointer, which the next save accepts"),
            ));
        }
        let (file, own) = (self.to_file()?, &self.store.schema);
        let target =
            (options.pointer_size.unwrap_or(own.pointer_size()), options.endian.unwrap_or(own.endian()));
        let schema = match (target == (own.pointer_size(), own.endian()), self.store.is_foreign()) {
            (true, true) => return Ok((file, Changes { schema: None, compression: options.compression })),
            (false, true) => {
                return Err(error!(
                    Unsupported,
                    "the file of another program keeps its pointer size and byte order"
                ));
            }
            (true, false) => own.clone(),
            (false, false) => Merge::of(own, target.0, target.1).build()?.0.into(),
        };
        let is_compressed = file.compression() != Compression::None && cfg!(feature = "zstd");
        let compression =
            options.compression.unwrap_or(if is_compressed { Compression::Zstd } else { Compression::None });
        Ok((file, Changes { schema: Some(schema), compression: Some(compression) }))
    }
}
