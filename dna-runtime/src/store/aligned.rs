//! Bytes that start at a multiple of any alignment.

use std::ops::Range;
use std::vec::Vec;

use crate::Result;

pub(crate) struct Aligned {
    /// Words, so that only a struct with `repr(align)` above 8 needs any spare ones.
    words: Vec<u64>,
    len: usize,
    align: u16,
    start: u16,
}

/// A change to the order or the number of an array's elements.
#[derive(Clone)]
pub(crate) enum Shuffle<'a> {
    /// Makes room for `count` elements, which start as zeros.
    Insert {
        at: usize,
        count: usize,
    },
    Remove(Range<usize>),
    Swap(usize, usize),
    /// Keeps the elements at these positions, in this order.
    Gather(&'a [usize]),
}

fn words_for(len: usize, align: u16) -> usize {
    len.div_ceil(8) + if usize::from(align) > align_of::<u64>() { usize::from(align) / 8 } else { 0 }
}

impl Aligned {
    pub fn zeroed(len: usize, align: usize) -> Result<Self> {
        let align = align.max(1) as u16;
        let mut buffer = Self { words: crate::raw::zeroed(words_for(len, align))?, align, start: 0, len };
        buffer.start = buffer.first_aligned();
        Ok(buffer)
    }

    pub fn copy_of(bytes: &[u8], align: usize) -> Result<Self> {
        let mut buffer = Self::zeroed(bytes.len(), align)?;
        buffer.bytes_mut().copy_from_slice(bytes);
        Ok(buffer)
    }

    fn first_aligned(&self) -> u16 {
        (self.words.as_ptr().addr().wrapping_neg() % usize::from(self.align)) as u16
    }

    /// Moves the bytes back into line after the words have moved.
    fn realign(&mut self, len: usize) {
        let (from, to) = (usize::from(self.start), self.first_aligned());
        if from != usize::from(to) {
            bytemuck::cast_slice_mut::<_, u8>(&mut self.words).copy_within(from..from + len, to.into());
            self.start = to;
        }
    }

    #[inline]
    pub fn require_align(&mut self, align: usize) {
        if align > align_of::<u64>() && align > self.align.into() {
            self.align = align as u16;
            self.resize(self.len);
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[self.start.into()..][..self.len]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[self.start.into()..][..self.len]
    }

    /// What the new bytes hold is not specified.
    fn resize(&mut self, len: usize) {
        self.words.resize(words_for(len, self.align), 0);
        self.realign(len.min(self.len));
        self.len = len;
    }

    /// Each element has `size` bytes. Bytes after the last whole one stay at the end.
    pub fn shuffle(&mut self, shuffle: &Shuffle<'_>, size: usize) {
        let len = self.len;
        match *shuffle {
            Shuffle::Insert { at, count } => {
                self.resize(len + count * size);
                self.bytes_mut().copy_within(at * size..len, (at + count) * size);
                self.bytes_mut()[at * size..][..count * size].fill(0);
            }
            Shuffle::Remove(Range { start, end }) => {
                self.bytes_mut().copy_within(end * size..len, start * size);
                self.resize(len - (end - start) * size);
            }
            Shuffle::Swap(a, b) if a != b => {
                let (low, high) = self.bytes_mut().split_at_mut(a.max(b) * size);
                low[a.min(b) * size..][..size].swap_with_slice(&mut high[..size]);
            }
            Shuffle::Swap(..) => {}
            Shuffle::Gather(order) => {
                let old = self.bytes().to_vec();
                let kept = order.iter().map(|&index| &old[index * size..][..size]);
                self.bytes_mut()
                    .chunks_exact_mut(size)
                    .zip(kept)
                    .for_each(|(to, from)| to.copy_from_slice(from));
                self.shuffle(&Shuffle::Remove(order.len()..len / size), size);
            }
        }
    }
}

impl Shuffle<'_> {
    /// The elements that differ afterwards, of `len`.
    pub fn changed(&self, len: usize) -> Range<usize> {
        match *self {
            Self::Insert { at, .. } | Self::Remove(Range { start: at, .. }) => at..len,
            Self::Swap(a, b) => a.min(b)..a.max(b) + 1,
            Self::Gather(_) => 0..len,
        }
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        let mut copy = Self { words: self.words.clone(), ..*self };
        copy.realign(self.len);
        copy
    }
}
