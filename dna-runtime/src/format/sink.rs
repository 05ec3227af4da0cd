//! Where a file is written to.

use std::io::Write;
use std::ops::Range;
use std::vec::Vec;

use crate::Result;
use crate::store::Image;

pub(crate) trait Sink {
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    /// Is told, before anything is written, about how many bytes will come.
    fn expect(&mut self, _len: usize) -> Result<()> {
        Ok(())
    }

    /// Writes bytes that are as they were in the file that was read.
    fn copy(&mut self, image: &Image<'_>, range: Range<usize>) -> Result<()> {
        image.visit(range, &mut |piece| self.write(piece))
    }
}

impl Sink for Vec<u8> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        crate::raw::reserve(self, bytes.len()).map(|()| self.extend_from_slice(bytes))
    }

    fn expect(&mut self, len: usize) -> Result<()> {
        if self.is_empty() {
            *self = crate::raw::with_capacity(len)?;
        }
        Ok(())
    }
}

pub(crate) struct Stream<'a>(pub &'a mut dyn Write);

impl Sink for Stream<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.0.write_all(bytes)?)
    }
}
