//! Edits an array so that what the program does not know about each record moves with it.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut, Range};
use std::vec::Vec;

use super::Document;
use super::target::sealed::Target as _;
use super::working::{ADDED, Working};
use crate::error::{Result, error};
use crate::member::{Element, Ptr};

/// An array being edited. It reads as a slice.
///
/// Members that the program does not know belong to the slot. The methods here move them with their record;
/// plain assignment, as in `array[0] = array[1]`, leaves them where they are.
pub struct ArrayMut<'a, T> {
    working: &'a mut Working,
    len: usize,
    element: PhantomData<T>,
}

impl Document {
    /// An array to change. In a .blend, its length must be the same when it is saved.
    pub fn array_mut<T: Element>(&mut self, pointer: Ptr<[T]>) -> Result<ArrayMut<'_, T>> {
        if pointer.is_null() {
            return Err(error!(
                Pointer,
                "the array's pointer is null: give it a block with `alloc_array` first"
            ));
        }
        let (want, length) = (<[T]>::want(&self.program)?, self.length());
        let (working, _) = self.working_mut(self.position(pointer.handle())?, want)?;
        let len = <[T]>::from_block(working.bytes(), length)?.len();
        Ok(ArrayMut { working, len, element: PhantomData })
    }
}

impl<T: Element> ArrayMut<'_, T> {
    fn values(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.working.bytes_mut()[..self.len * size_of::<T>()])
    }

    /// `None` for an array that no file holds, which has nothing unknown to move.
    fn origins(&mut self) -> Option<&mut Vec<usize>> {
        let values = self.working.bytes().len() / (size_of::<T>() / T::WIDTH);
        self.working.from.map(|_| self.working.origins.get_or_insert_with(|| (0..values).collect()))
    }

    /// The origins of these elements.
    fn slots(range: Range<usize>) -> Range<usize> {
        range.start * T::WIDTH..range.end * T::WIDTH
    }

    /// Replaces `range` with `values`, whose slots are new unless `origins` says otherwise.
    fn splice(&mut self, range: Range<usize>, values: &[T], origins: &[usize]) {
        if let Some(all) = self.origins() {
            let added = origins.iter().copied().chain(std::iter::repeat(ADDED));
            all.splice(Self::slots(range.clone()), added.take(values.len() * T::WIDTH));
        }
        let (size, old) = (size_of::<T>(), self.working.bytes().len());
        let new = old - range.len() * size + size_of_val(values);
        self.working.resize(old.max(new));
        self.working.bytes_mut().copy_within(range.end * size..old, range.start * size + size_of_val(values));
        self.working.resize(new);
        self.len = self.len - range.len() + values.len();
        self.values()[range.start..][..values.len()].copy_from_slice(values);
    }

    /// Keeps the elements at these positions, in this order.
    fn reorder(&mut self, order: &[usize]) {
        let values: Vec<_> = order.iter().map(|&index| self[index]).collect();
        let origins = self.origins().map(|all| {
            order.iter().flat_map(|&index| &all[Self::slots(index..index + 1)]).copied().collect()
        });
        let origins: Vec<_> = origins.unwrap_or_default();
        self.splice(0..self.len, &values, &origins);
    }

    fn check(&self, index: usize, end: usize) -> Result<()> {
        if index < end {
            Ok(())
        } else {
            Err(error!(Value, "index {index} is out of range: the array has {} elements", self.len))
        }
    }

    /// The element at `index`, if there is one.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.values().get_mut(index)
    }

    /// Each element, to change in place.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        self.values().iter_mut()
    }

    /// Appends an element. Members that the program does not know get the file's defaults.
    pub fn push(&mut self, value: T) {
        self.extend_from_slice(&[value]);
    }

    /// Appends elements, as [`ArrayMut::push`] does.
    pub fn extend_from_slice(&mut self, values: &[T]) {
        self.splice(self.len..self.len, values, &[]);
    }

    /// Inserts an element before the one at `index`.
    pub fn insert(&mut self, index: usize, value: T) -> Result<()> {
        self.check(index, self.len + 1).map(|()| self.splice(index..index, &[value], &[]))
    }

    /// Appends a copy of the element at `index`, with the members that the program does not know.
    pub fn duplicate(&mut self, index: usize) -> Result<&mut T> {
        self.check(index, self.len)?;
        let (end, origins) =
            (self.len, self.origins().map(|all| all[Self::slots(index..index + 1)].to_vec()));
        self.splice(end..end, &[self[index]], &origins.unwrap_or_default());
        Ok(&mut self.values()[end])
    }

    /// Removes the element at `index`, and moves those after it up.
    pub fn remove(&mut self, index: usize) -> Result<T> {
        self.check(index, self.len)?;
        let value = self[index];
        self.splice(index..index + 1, &[], &[]);
        Ok(value)
    }

    /// Removes the last element.
    pub fn pop(&mut self) -> Option<T> {
        self.remove(self.len.checked_sub(1)?).ok()
    }

    /// Removes all but the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        self.splice(len.min(self.len)..self.len, &[], &[]);
    }

    /// Exchanges two elements.
    pub fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        self.check(a.max(b), self.len)?;
        if let Some(origins) = self.origins() {
            Self::slots(a..a + 1).zip(Self::slots(b..b + 1)).for_each(|(a, b)| origins.swap(a, b));
        }
        self.values().swap(a, b);
        Ok(())
    }

    /// Keeps the elements for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let order: Vec<_> = (0..self.len).filter(|&index| keep(&self[index])).collect();
        self.reorder(&order);
    }

    /// Sorts, keeping the order of equal elements.
    pub fn sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let (values, mut order): (&[T], Vec<_>) = (self, (0..self.len).collect());
        order.sort_by(|&a, &b| compare(&values[a], &values[b]));
        self.reorder(&order);
    }

    /// Sorts by a key, keeping the order of equal elements.
    pub fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T: Element> Deref for ArrayMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.working.bytes()[..self.len * size_of::<T>()])
    }
}

impl<T: Element, I: std::slice::SliceIndex<[T]>> Index<I> for ArrayMut<'_, T> {
    type Output = I::Output;

    fn index(&self, index: I) -> &I::Output {
        &(**self)[index]
    }
}

/// Like a slice's, it panics out of range; [`ArrayMut::get_mut`] does not.
impl<T: Element> IndexMut<usize> for ArrayMut<'_, T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.values()[index]
    }
}
