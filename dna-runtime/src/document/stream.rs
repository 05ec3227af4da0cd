//! Reads a large array by value, a batch at a time.

use std::vec::Vec;

use super::Document;
use super::pairs::Pairs;
use super::target::sealed::Target as _;
use crate::error::Result;
use crate::member::{Element, Ptr};
use crate::store::ViewKey;
use crate::value::source::Source;

const BATCH_BYTES: usize = 16 << 10;

/// The elements of an array, converted as they are read. [`Document::stream`] makes one.
pub struct Stream<'a, T> {
    /// What is already in the program's layout.
    ready: std::slice::Iter<'a, T>,
    /// The block, and which of its elements are still to be converted.
    block: Option<(&'a Document, usize, ViewKey)>,
    unconverted: std::ops::Range<usize>,
    batch: Vec<T>,
    next: usize,
}

crate::debug_by_name!(Stream<'a, T>);

impl Document {
    /// The elements of an array by value. Unlike [`Document::get`], this makes no second copy of the array.
    pub fn stream<T: Element>(&self, pointer: Ptr<[T]>) -> Result<Stream<'_, T>> {
        let mut stream =
            Stream { ready: [].iter(), block: None, unconverted: 0..0, batch: Vec::new(), next: 0 };
        if !pointer.is_null() {
            let (store, position) = (&self.store, self.position(pointer.handle())?);
            let key = self.route(position, <[T]>::want(&self.program)?)?;
            let count = self.pairs.way(store, key).and(Pairs::count(store, position, key.from))?;
            // An iterator has no way to report a failed read.
            let cannot_fail = store.at_hand(position).is_some()
                || (store.outdated_bytes(position).is_some() && store.check_upgrades().is_ok());
            if cannot_fail
                && store.first_view(position).is_none()
                && (store.is_foreign() || count.is_multiple_of(T::WIDTH))
            {
                (stream.block, stream.unconverted) = (Some((self, position, key)), 0..count / T::WIDTH);
                return Ok(stream);
            }
        }
        stream.ready = self.get(pointer)?.iter();
        Ok(stream)
    }
}

impl<T: Element> Stream<'_, T> {
    /// False once nothing is left to convert.
    fn refill(&mut self) -> bool {
        let count = self.unconverted.len().min(BATCH_BYTES.div_ceil(size_of::<T>()));
        let Some((doc, position, key)) = self.block.filter(|_| count > 0) else { return false };
        self.batch.resize(count, T::zeroed());
        let first = self.unconverted.start * T::WIDTH;
        (self.unconverted.start, self.next) = (self.unconverted.start + count, 0);
        doc.pairs
            .load_into(&doc.store, position, key, first, bytemuck::cast_slice_mut(&mut self.batch))
            .is_ok()
    }
}

impl<T: Element> Iterator for Stream<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        if self.next == self.batch.len() && !self.refill() {
            return self.ready.next().copied();
        }
        self.next += 1;
        Some(self.batch[self.next - 1])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.ready.len() + self.batch.len() - self.next + self.unconverted.len();
        (len, Some(len))
    }

    fn fold<B, F: FnMut(B, T) -> B>(mut self, mut state: B, mut step: F) -> B {
        loop {
            state = self.batch[self.next..].iter().copied().fold(state, &mut step);
            if !self.refill() {
                return self.ready.copied().fold(state, step);
            }
        }
    }
}

impl<T: Element> ExactSizeIterator for Stream<'_, T> {}
