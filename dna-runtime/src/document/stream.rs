//! Reads a large array by value, a batch at a time.

use std::vec::Vec;

use super::Document;
use super::access::Load;
use super::target::sealed::Target as _;
use crate::error::Result;
use crate::member::{Element, Ptr};

const BATCH_BYTES: usize = 16 << 10;

/// The elements of an array, converted as they are read. [`Document::stream`] makes one.
pub struct Stream<'a, T> {
    /// What is already in the program's layout.
    ready: std::slice::Iter<'a, T>,
    /// What is still to be converted.
    load: Option<Load<'a>>,
    batch: Vec<T>,
    next: usize,
}

impl Document {
    /// The elements of an array by value. Unlike [`Document::get`], this makes no second copy of the array.
    pub fn stream<T: Element>(&self, pointer: Ptr<[T]>) -> Result<Stream<'_, T>> {
        let mut stream = Stream { ready: [].iter(), load: None, batch: Vec::new(), next: 0 };
        if !pointer.is_null() {
            let block = &self.blocks[self.position(pointer.handle())?];
            let route = self.route(block, <[T]>::want(&self.program)?)?;
            let is_whole = |load: &Load<'_>| {
                self.is_blend() || load.source.len().is_multiple_of(load.plan.from.size * T::WIDTH)
            };
            stream.load =
                self.load(block, route)?.filter(|load| block.working.get().is_none() && is_whole(load));
        }
        if stream.load.is_none() {
            stream.ready = self.get(pointer)?.iter();
        }
        Ok(stream)
    }
}

impl<T: Element> Stream<'_, T> {
    fn unconverted(&self) -> usize {
        self.load.as_ref().map_or(0, |load| load.source.len() / (load.plan.from.size * T::WIDTH))
    }

    /// False once nothing is left to convert.
    fn refill(&mut self) -> bool {
        let count = self.unconverted().min(BATCH_BYTES.div_ceil(size_of::<T>()));
        let Some(load) = self.load.as_mut().filter(|_| count > 0) else { return false };
        let (source, rest) = load.source.split_at(count * load.plan.from.size * T::WIDTH);
        self.batch.resize(count, T::zeroed());
        load.plan.run(source, bytemuck::cast_slice_mut(&mut self.batch), &mut load.hooks);
        (load.source, self.next) = (rest, 0);
        true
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
        let len = self.ready.len() + self.batch.len() - self.next + self.unconverted();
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
