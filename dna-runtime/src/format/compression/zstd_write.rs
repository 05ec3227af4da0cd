//! Writes zstd as Blender does: independent frames, and a seek table that lists their sizes.

use std::ops::Range;
use std::vec::Vec;

use super::Tally;
use super::zstd_read::{FOOTER_BYTES, SEEK_TABLE, SKIPPABLE_FRAME};
use crate::Result;
use crate::format::Sink;
use crate::store::Image;

const FRAME_BYTES: usize = 1 << 20;
const PADDING_FRAME: u32 = 0x184d_2a50;

pub(super) struct Encoder<'a> {
    out: &'a mut dyn Sink,
    compressor: zstd::bulk::Compressor<'static>,
    plain: Vec<u8>,
    /// The packed and the plain size of each frame.
    sizes: Vec<u32>,
    tally: Tally,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &'a mut dyn Sink) -> Result<Self> {
        Ok(Self {
            out,
            compressor: zstd::bulk::Compressor::new(3)?,
            plain: Vec::new(),
            sizes: Vec::new(),
            tally: Tally::default(),
        })
    }

    fn frame(&mut self, packed: &[u8], plain: usize) -> Result<()> {
        self.tally = Tally { plain: self.tally.plain + plain, packed: self.tally.packed + packed.len() };
        // Any reader passes over a skippable frame. In the seek table it counts as the end of the frame before it.
        let padding = self.tally.shortfall();
        let skipped =
            [[PADDING_FRAME, padding as u32].map(u32::to_le_bytes).concat(), std::vec![0; padding]].concat();
        let skipped = if padding == 0 { &[][..] } else { &skipped };
        self.tally.packed += skipped.len();
        self.sizes.extend([(packed.len() + skipped.len()) as u32, plain as u32]);
        self.out.write(packed).and_then(|()| self.out.write(skipped))
    }

    fn flush(&mut self) -> Result<()> {
        if self.plain.is_empty() {
            return Ok(());
        }
        let packed = self.compressor.compress(&self.plain)?;
        self.frame(&packed, self.plain.len()).map(|()| self.plain.clear())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.flush()?;
        let (len, count) = ((4 * self.sizes.len() + FOOTER_BYTES) as u32, self.sizes.len() as u32 / 2);
        let words = [SKIPPABLE_FRAME, len].into_iter().chain(self.sizes.drain(..)).chain([count]);
        self.out.write(
            &words.flat_map(u32::to_le_bytes).chain([0]).chain(SEEK_TABLE.to_le_bytes()).collect::<Vec<_>>(),
        )
    }
}

impl Sink for Encoder<'_> {
    fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let (piece, rest) = bytes.split_at(bytes.len().min(FRAME_BYTES - self.plain.len()));
            self.plain.extend_from_slice(piece);
            bytes = rest;
            if self.plain.len() == FRAME_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// A frame in which nothing changed is not compressed again.
    fn copy(&mut self, image: &Image<'_>, mut range: Range<usize>) -> Result<()> {
        while let Image::Paged(paged) = image
            && let Some(frame) = paged.medium.frame_at(range.start).filter(|_| !range.is_empty())
        {
            let end = frame.end.min(range.end);
            if frame == (range.start..end) {
                self.flush()?;
                self.frame(&paged.medium.packed_frame(frame.start)?, frame.len())?;
            } else {
                image.visit(range.start..end, &mut |piece| self.write(piece))?;
            }
            range.start = end;
        }
        image.visit(range, &mut |piece| self.write(piece))
    }
}
