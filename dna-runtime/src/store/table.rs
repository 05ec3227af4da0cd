//! A vector whose copies share all that neither has changed.

use std::vec::Vec;

use triomphe::Arc;

use crate::Result;
use crate::raw::reserve;

/// The first change after a copy clones one chunk, and the list of chunks.
const CHUNK: usize = 512;

#[derive(Clone)]
pub(super) struct Table<T> {
    chunks: Arc<Vec<Arc<Vec<T>>>>,
    len: usize,
}

impl<T: Clone> Table<T> {
    pub fn new() -> Self {
        Self { chunks: Arc::new(Vec::new()), len: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.chunks.get(index / CHUNK)?.get(index % CHUNK)
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        let chunks = own(&mut self.chunks);
        if self.len.is_multiple_of(CHUNK) {
            let mut chunk = Vec::new();
            reserve(&mut chunk, if self.len == 0 { 1 } else { CHUNK })?;
            reserve(chunks, 1)?;
            chunks.push(Arc::new(chunk));
        }
        own(&mut chunks[self.len / CHUNK]).push(item);
        self.len += 1;
        Ok(())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }
}

impl<T> std::ops::Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index / CHUNK][index % CHUNK]
    }
}

impl<T: Clone> std::ops::IndexMut<usize> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut own(&mut own(&mut self.chunks)[index / CHUNK])[index % CHUNK]
    }
}

/// As `Arc::make_mut`, which is too large to be inlined.
#[inline(always)]
pub(super) fn own<T: Clone>(shared: &mut Arc<T>) -> &mut T {
    #[cold]
    fn copy<T: Clone>(shared: &mut Arc<T>) {
        Arc::make_mut(shared);
    }
    if !shared.is_unique() {
        copy(shared);
    }
    Arc::get_mut(shared).unwrap_or_else(|| unreachable!("nobody else has a fresh copy"))
}
