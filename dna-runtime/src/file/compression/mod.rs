//! gzip and zstd, around a whole file.

#[cfg(any(feature = "gzip", feature = "zstd"))]
mod stream;
#[cfg(feature = "zstd")]
mod zstd_frames;

use std::fmt;
use std::vec::Vec;

use crate::error::{Error, Result, error};

/// How a file is compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    #[default]
    None,
    /// gzip, as Blender wrote before 3.0.
    Gzip,
    /// zstd.
    Zstd,
}

impl Compression {
    pub(super) fn of(start: &[u8]) -> Self {
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            _ => Self::None,
        }
    }

    /// Decompresses a whole file.
    pub(super) fn unwrap(self, bytes: Vec<u8>, limit: usize) -> Result<Vec<u8>> {
        if self == Self::None { Ok(bytes) } else { self.decompress(&[], &bytes, limit) }
    }

    /// Returns `prefix`, and after it the decompressed bytes.
    #[cfg_attr(not(any(feature = "gzip", feature = "zstd")), expect(unused_variables))]
    pub(super) fn decompress(self, prefix: &[u8], packed: &[u8], limit: usize) -> Result<Vec<u8>> {
        match self {
            #[cfg(feature = "gzip")]
            Self::Gzip => {
                let decoder = flate2::bufread::MultiGzDecoder::new(packed);
                stream::read_all(
                    self,
                    decoder,
                    |decoder| packed.len() - decoder.get_ref().len(),
                    prefix,
                    limit,
                )
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd_frames::decompress(prefix, packed, limit),
            _ => Err(self.disabled()),
        }
    }

    pub(super) fn wrap(self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if self == Self::None { Ok(bytes) } else { self.compress(&bytes) }
    }

    #[cfg_attr(not(any(feature = "gzip", feature = "zstd")), expect(unused_variables))]
    pub(super) fn compress(self, bytes: &[u8]) -> Result<Vec<u8>> {
        match self {
            #[cfg(feature = "gzip")]
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
                std::io::Write::write_all(&mut encoder, bytes)?;
                Ok(encoder.finish()?)
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd_frames::compress(bytes),
            _ => Err(self.disabled()),
        }
    }

    fn disabled(self) -> Error {
        error!(Unsupported, "this needs the `{self}` feature of dna-runtime")
    }
}

pub(super) fn over_limit(limit: usize) -> Error {
    error!(
        Limit,
        "it decompresses to more than the limit of {limit} bytes; `OpenOptions::max_decompressed` or `--max-size` raises that"
    )
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        })
    }
}
