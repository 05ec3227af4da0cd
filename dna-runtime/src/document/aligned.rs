//! Bytes that start at a multiple of any alignment.

use std::vec::Vec;

use crate::Result;

pub(super) struct Aligned {
    /// Words, so that only a struct with `repr(align)` above 8 needs any spare ones.
    words: Vec<u64>,
    align: usize,
    start: usize,
    len: usize,
}

fn words_for(len: usize, align: usize) -> usize {
    len.div_ceil(8) + if align > align_of::<u64>() { align / 8 } else { 0 }
}

impl Aligned {
    pub fn zeroed(len: usize, align: usize) -> Result<Self> {
        let mut buffer = Self { words: crate::raw::zeroed(words_for(len, align))?, align, start: 0, len };
        buffer.start = buffer.first_aligned();
        Ok(buffer)
    }

    fn first_aligned(&self) -> usize {
        self.words.as_ptr().addr().wrapping_neg() % self.align
    }

    /// Moves the bytes back into line after the words have moved.
    fn realign(&mut self, len: usize) {
        let (from, to) = (self.start, self.first_aligned());
        if from != to {
            bytemuck::cast_slice_mut::<_, u8>(&mut self.words).copy_within(from..from + len, to);
            self.start = to;
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[self.start..self.start + self.len]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[self.start..self.start + self.len]
    }

    /// What the new bytes hold is not specified.
    pub fn resize(&mut self, len: usize) {
        self.words.resize(words_for(len, self.align), 0);
        self.realign(len.min(self.len));
        self.len = len;
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        let mut copy = Self { words: self.words.clone(), ..*self };
        copy.realign(self.len);
        copy
    }
}
