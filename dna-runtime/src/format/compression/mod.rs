//! gzip and zstd, around a whole file.

#[cfg(any(feature = "gzip", feature = "zstd"))]
mod stream;
#[cfg(feature = "zstd")]
mod zstd_read;
#[cfg(feature = "zstd")]
mod zstd_write;

use std::boxed::Box;
use std::fmt;
use std::vec::Vec;

use super::{Disk, Sink};
use crate::error::{Error, Result, error};
use crate::store::Medium;

const LEAST_DEFAULT_LIMIT: usize = 512 << 20;
const DEFAULT_RATIO: usize = 32;

/// The most that a compressed file of this size may grow to, unless the reader allows more.
pub(crate) fn default_limit(packed: usize) -> usize {
    packed.saturating_mul(DEFAULT_RATIO).max(LEAST_DEFAULT_LIMIT)
}

/// What an encoder has taken and given. What is saved must open with the default limit, so it is not packed tighter.
#[cfg(any(feature = "gzip", feature = "zstd"))]
#[derive(Default)]
struct Tally {
    plain: usize,
    packed: usize,
}

#[cfg(any(feature = "gzip", feature = "zstd"))]
impl Tally {
    /// How many more bytes the file needs. The margin is for a save file's header, which is not compressed.
    fn shortfall(&self) -> usize {
        let plain = self.plain.saturating_add(1 << 10);
        if plain <= default_limit(self.packed) { 0 } else { plain.div_ceil(DEFAULT_RATIO) - self.packed }
    }
}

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

#[cfg_attr(not(all(feature = "gzip", feature = "zstd")), allow(unused_variables))]
impl Compression {
    pub(super) fn of(start: &[u8]) -> Self {
        match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            _ => Self::None,
        }
    }

    /// Returns `prefix`, and after it the decompressed bytes.
    pub(super) fn decompress(self, prefix: &[u8], packed: &[u8], limit: usize) -> Result<Vec<u8>> {
        match self {
            #[cfg(feature = "gzip")]
            Self::Gzip => stream::read_all(self, packed, prefix, limit, &mut |rest, drain| {
                drain(&mut flate2::bufread::GzDecoder::new(rest))
            }),
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd_read::decompress(prefix, packed, limit),
            _ => Err(self.disabled()),
        }
    }

    /// The runs of plain bytes that a damaged file still gives. Between two of them, something is missing.
    pub(super) fn remains(self, packed: &[u8], limit: usize) -> Result<Vec<Vec<u8>>> {
        match self {
            Self::None => {
                let mut plain = crate::raw::with_capacity(packed.len())?;
                plain.extend_from_slice(packed);
                Ok(std::vec![plain])
            }
            #[cfg(feature = "gzip")]
            Self::Gzip => {
                let mut plain = Vec::new();
                let mut decoder = flate2::bufread::GzDecoder::new(packed);
                match stream::read_some(&mut decoder, &mut plain, limit)? {
                    Some(std::io::ErrorKind::UnexpectedEof) | None => Ok(std::vec![plain]),
                    // Deflate goes on for a while after a fault, and gives bytes that look right.
                    Some(_) => Err(error!(
                        Damaged,
                        "the gzip stream is damaged, and does not tell where, so none of it can be trusted"
                    )),
                }
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd_read::remains(packed, limit),
            #[cfg(not(all(feature = "gzip", feature = "zstd")))]
            _ => Err(self.disabled()),
        }
    }

    /// The plain bytes of a file, if any of them can be had without reading all.
    pub(super) fn medium(self, disk: Disk, limit: usize) -> Result<Option<Box<dyn Medium>>> {
        Ok(match self {
            Self::None => Some(Box::new(disk)),
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd_read::Frames::of(disk, limit)?.map(|frames| Box::new(frames) as _),
            _ => None,
        })
    }

    /// Compresses what `fill` writes.
    pub(super) fn encode(
        self,
        out: &mut dyn Sink,
        fill: &mut dyn FnMut(&mut dyn Sink) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::None => fill(out),
            #[cfg(feature = "gzip")]
            Self::Gzip => {
                let mut encoder = Gzip(
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3)),
                    out,
                    Tally::default(),
                );
                fill(&mut encoder)?;
                encoder.pad()?;
                encoder.1.write(&encoder.0.finish()?)
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => {
                let mut encoder = zstd_write::Encoder::new(out)?;
                fill(&mut encoder).and_then(|()| encoder.finish())
            }
            #[cfg(not(all(feature = "gzip", feature = "zstd")))]
            _ => Err(self.disabled()),
        }
    }

    fn disabled(self) -> Error {
        error!(Unsupported, "this needs the `{self}` feature of dna-runtime")
    }
}

#[cfg(feature = "gzip")]
struct Gzip<'a>(flate2::write::GzEncoder<Vec<u8>>, &'a mut dyn Sink, Tally);

#[cfg(feature = "gzip")]
impl Gzip<'_> {
    fn pad(&mut self) -> Result<()> {
        const EMPTY_BLOCK: [u8; 5] = [0, 0, 0, 0xff, 0xff];
        if self.2.shortfall() > 0 {
            // After a flush, the stream is between two blocks and at the start of a byte.
            std::io::Write::flush(&mut self.0)?;
            self.0.get_mut().extend(EMPTY_BLOCK.repeat(self.2.shortfall().div_ceil(EMPTY_BLOCK.len())));
        }
        Ok(())
    }
}

#[cfg(feature = "gzip")]
impl Sink for Gzip<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        bytes.chunks(1 << 20).try_for_each(|piece| {
            std::io::Write::write_all(&mut self.0, piece)?;
            self.2 =
                Tally { plain: self.2.plain + piece.len(), packed: self.2.packed + self.0.get_ref().len() };
            self.1.write(self.0.get_ref()).map(|()| self.0.get_mut().clear())
        })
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
