//! Edits an array so that what the program does not know about each record moves with it.

use std::boxed::Box;
use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};
use std::sync::PoisonError;
use std::vec::Vec;

use triomphe::Arc;

use super::access::Opened;
use super::target::sealed::Target as _;
use super::{Document, Type, Want};
use crate::edit::Original;
use crate::error::{Result, error};
use crate::member::{Element, Ptr};
use crate::sdna::{Schema, Struct};
use crate::store::{Shuffle, ViewKey};
use crate::value::ValueRef;
use crate::value::source::Source;

/// An array being edited. It reads as a slice.
///
/// Members that the program does not know belong to the slot. The methods here move them with their record;
/// plain assignment, as in `array[0] = array[1]`, leaves them where they are.
///
/// ```
/// # use dna_headers::dna;
/// let mut doc = dna_runtime::Document::new(dna::schema());
/// let falloff = doc.alloc_array(&[1.0_f32, 0.5]);
/// doc.array_mut(falloff)?.push(0.25);
/// assert_eq!(doc.get(falloff)?, [1.0, 0.5, 0.25]);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub struct ArrayMut<'a, T> {
    raw: RawArray<'a>,
    element: PhantomData<T>,
}

crate::debug_by_name!(ArrayMut<'a, T>);

/// A value together with the members that the program does not know. It reads as the value.
///
/// While it exists, [`Document::collect_garbage`] spares the blocks that it pointed to when it was taken.
#[derive(Clone, Debug)]
pub struct Record<T> {
    value: T,
    stored: Option<Box<[u8]>>,
    schema: Schema,
    document: u64,
    _held: Held,
}

/// The handles of blocks that something outside the document points to.
type Held = std::sync::Arc<[usize]>;

/// The stored bytes of the records that were just removed, by their values. Adding such a value brings them back.
#[derive(Default)]
pub(crate) struct Removed(Option<Box<ByValue>>);

type ByValue = HashMap<(Type, Box<[u8]>), VecDeque<Box<[u8]>>>;

impl Removed {
    #[inline]
    pub fn clear(&mut self) {
        if self.0.is_some() {
            self.0 = None;
        }
    }

    #[inline]
    pub fn claim(&mut self, ty: Type, value: &[u8]) -> Option<Box<[u8]>> {
        self.0.as_mut()?.get_mut(&(ty, value.into()))?.pop_front()
    }
}

/// An array being edited, whose elements are known only by their size.
pub(crate) struct RawArray<'a> {
    doc: &'a mut Document,
    opened: Opened,
    ty: Type,
    /// The size of an element in the program's layout, and in the store's.
    size: usize,
    stored_size: usize,
    pub len: usize,
}

impl Document {
    /// An array to change.
    ///
    /// In a .blend, keep the member that counts it right, and first truncate a raw block to that count.
    pub fn array_mut<T: Element>(&mut self, pointer: Ptr<[T]>) -> Result<ArrayMut<'_, T>> {
        if pointer.is_null() {
            return Err(error!(
                Pointer,
                "the array's pointer is null: give it a block with `alloc_array` first"
            ));
        }
        let (want, length) = (<[T]>::want(&self.program)?, self.length());
        let raw = RawArray::new(self, pointer.handle(), want, size_of::<T>())?;
        <[T]>::from_block(raw.all_bytes(), length)?;
        Ok(ArrayMut { raw, element: PhantomData })
    }

    /// Adds a block with a record that [`ArrayMut::take`] or [`Document::record`] gave.
    pub fn alloc_record<T: Element>(&mut self, record: &Record<T>) -> Result<Ptr<T>> {
        let (ty, stored) = (Type::of::<T>(&self.program)?, record.stored_in(self)?);
        self.add_block(ty, T::WIDTH, bytemuck::bytes_of(&record.value), stored).map(Ptr::from_handle)
    }

    /// The value of a block as a record, to move it into an array. Its pointers stay as they are.
    pub fn record<T: Element>(&self, pointer: Ptr<T>) -> Result<Record<T>> {
        let position = self.position(pointer.handle())?;
        let key = self.route(position, <[T]>::want(&self.program)?)?;
        let (value, mut stored) =
            (self.read(pointer)?, std::vec![0; key.from.size(&self.store.schema) * T::WIDTH]);
        self.store.read_into(position, 0, &mut stored)?;
        let stored = matches!(key.ty, Some(Type::Struct(_))).then(|| stored.into());
        self.record_of(value, stored, position, key)
    }

    /// `stored` is from the block at `position`, which is read by `key`.
    fn record_of<T: Element>(
        &self,
        value: T,
        stored: Option<Box<[u8]>>,
        position: usize,
        key: ViewKey,
    ) -> Result<Record<T>> {
        let mut handles = Vec::new();
        let mut collect = |ty: Option<Struct<'_>>, bytes: &[u8], handle: &dyn Fn(u64) -> Option<usize>| {
            let Some(ty) = ty.filter(|ty| ty.has_pointers()) else { return Ok(()) };
            bytes.chunks_exact(ty.size()).try_for_each(|bytes| {
                ValueRef::new(ty, bytes)?.for_each_pointer(&mut |pointer| {
                    handles.extend(pointer.address().and_then(handle));
                    Ok(())
                })
            })
        };
        let store = &self.store;
        let in_store = |address| Some(store.handle(store.resolve(address, position)?));
        collect(key.from.struct_in(&store.schema), stored.as_deref().unwrap_or_default(), &in_store)?;
        let (own, bytes) = (Type::of::<T>(&self.program)?, bytemuck::bytes_of(&value));
        match own {
            Type::Struct(id) => collect(Some(self.program.get(id)), bytes, &|handle| handle.try_into().ok())?,
            Type::Pointer => handles
                .extend(bytes.chunks_exact(size_of::<usize>()).map(bytemuck::pod_read_unaligned::<usize>)),
            _ => {}
        }
        let (held, mut all) = (Held::from(handles), self.held.lock().unwrap_or_else(PoisonError::into_inner));
        if all.len() == all.capacity() {
            all.retain(|held| held.strong_count() > 0);
        }
        all.push(std::sync::Arc::downgrade(&held));
        Ok(Record { value, stored, schema: store.schema.clone(), document: self.id, _held: held })
    }
}

impl<T> Record<T> {
    fn stored_in(&self, doc: &Document) -> Result<Option<&[u8]>> {
        if self.document != doc.id {
            return Err(error!(
                Value,
                "the record is from another document: `import` copies between documents"
            ));
        } else if self.schema != doc.store.schema {
            return Err(error!(Schema, "the document's members have changed since the record was taken"));
        }
        Ok(self.stored.as_deref())
    }
}

impl<T> Deref for Record<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Record<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<'a> RawArray<'a> {
    pub fn new(doc: &'a mut Document, handle: usize, want: Want, size: usize) -> Result<Self> {
        doc.drop_settled();
        let opened = doc.open_block(doc.position(handle)?, want)?;
        doc.store.prepare_shuffle(opened.position)?;
        doc.opened_mut(opened, 0..0)?;
        let stored_size = opened.key.from.size(&doc.store.schema) * want.width;
        let len = super::Pairs::count(&doc.store, opened.position, opened.key.from)? / want.width;
        Ok(Self { doc, opened, ty: want.ty, size, stored_size, len })
    }

    #[inline]
    fn all_bytes(&self) -> &[u8] {
        let (store, position) = (&self.doc.store, self.opened.position);
        let view = self.opened.view_size.and(store.first_view(position)).map(|view| view.data.bytes());
        view.or_else(|| store.at_hand(position)).unwrap_or_default()
    }

    /// These elements, to change. The block is in memory, so nothing can fail here or in what follows.
    #[inline]
    fn elements_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        let range = range.start * self.size..range.end * self.size;
        self.doc.opened_mut(self.opened, range.clone()).map_or(&mut [], |bytes| &mut bytes[range])
    }

    /// What the store has for a struct, if the program's layout does not hold all of that.
    fn stored(&self, index: usize) -> Option<Box<[u8]>> {
        let bytes =
            self.doc.store.at_hand(self.opened.position).filter(|_| self.opened.view_size.is_some())?;
        matches!(self.ty, Type::Struct(_))
            .then(|| bytes[index * self.stored_size..][..self.stored_size].into())
    }

    /// `fill` gives new elements their bytes in the store.
    fn shuffle(&mut self, shuffle: &Shuffle<'_>, fill: Option<&[u8]>) {
        let (store, Opened { position, view_size, .. }) = (&mut self.doc.store, self.opened);
        let view = view_size.and_then(|_| store.take_view(position));
        _ = store.shuffle(position, shuffle, self.stored_size);
        self.len = match *shuffle {
            Shuffle::Insert { count, .. } => self.len + count,
            Shuffle::Remove(ref range) => self.len - range.len(),
            Shuffle::Swap(..) => self.len,
            Shuffle::Gather(order) => order.len(),
        };
        let Some((mut view, value_size)) = view.zip(view_size) else { return };
        if let &Shuffle::Insert { at, count } = shuffle {
            let (blank, range) = (
                store.blank(self.opened.key.from).into_owned(),
                at * self.stored_size..(at + count) * self.stored_size,
            );
            let (fill, new) = (
                fill.unwrap_or(&blank),
                store.bytes_mut(position, range.clone(), 1).map_or(&mut [][..], |bytes| &mut bytes[range]),
            );
            new.chunks_exact_mut(fill.len()).for_each(|value| value.copy_from_slice(fill));
        }
        let (unique, changed, width) =
            (Arc::make_mut(&mut view), shuffle.changed(self.len), self.size / value_size);
        unique.data.shuffle(shuffle, self.size);
        if !unique.dirty.is_empty() {
            let end = unique.dirty.end.max(changed.end * width).min(unique.data.bytes().len() / value_size);
            unique.dirty = unique.dirty.start.min(changed.start * width)..end;
        }
        store.put_view(position, view);
    }

    pub fn insert(&mut self, at: usize, values: &[u8], stored: Option<&[u8]>) {
        let count = values.len() / self.size;
        self.shuffle(&Shuffle::Insert { at, count }, stored);
        self.elements_mut(at..at + count).copy_from_slice(values);
    }

    /// As `insert`, for values that may be those of records which were just removed.
    fn insert_removed(&mut self, at: usize, values: &[u8]) {
        if self.doc.removed.0.is_none() {
            return self.insert(at, values, None);
        }
        for (value, at) in values.chunks_exact(self.size).zip(at..) {
            let stored = self.doc.removed.claim(self.ty, value);
            self.insert(at, value, stored.as_deref());
        }
    }

    pub fn remove(&mut self, range: Range<usize>) {
        self.shuffle(&Shuffle::Remove(range), None);
    }

    pub fn check(&self, index: usize, end: usize) -> Result<()> {
        if index < end {
            Ok(())
        } else {
            Err(error!(Value, "index {index} is out of range: the array has {} elements", self.len))
        }
    }
}

impl<T: Element> ArrayMut<'_, T> {
    #[inline]
    fn values(&mut self, range: Range<usize>) -> &mut [T] {
        self.raw.doc.removed.clear();
        bytemuck::try_cast_slice_mut(self.raw.elements_mut(range)).unwrap_or_default()
    }

    fn reorder(&mut self, shuffle: &Shuffle<'_>) {
        self.raw.doc.removed.clear();
        self.raw.shuffle(shuffle, None);
    }

    /// The element at `index`, if there is one.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        if index < self.raw.len { self.values(index..index + 1).first_mut() } else { None }
    }

    /// Each element, to change in place.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        self.values(0..self.raw.len).iter_mut()
    }

    /// Appends an element. Members that the program does not know get the file's defaults.
    ///
    /// But if [`ArrayMut::remove`] or [`ArrayMut::pop`] gave this very value, and the document has only had elements
    /// and blocks added and elements removed since, the record comes back with those that it had.
    pub fn push(&mut self, value: T) {
        self.extend_from_slice(&[value]);
    }

    /// Appends elements, as [`ArrayMut::push`] does.
    pub fn extend_from_slice(&mut self, values: &[T]) {
        self.raw.insert_removed(self.raw.len, bytemuck::cast_slice(values));
    }

    /// Inserts an element before the one at `index`, as [`ArrayMut::push`] does at the end.
    pub fn insert(&mut self, index: usize, value: T) -> Result<()> {
        self.raw
            .check(index, self.raw.len + 1)
            .map(|()| self.raw.insert_removed(index, bytemuck::bytes_of(&value)))
    }

    /// Appends a copy of the element at `index`, as [`Document::duplicate`] copies a block.
    pub fn duplicate(&mut self, index: usize) -> Result<&mut T> {
        self.raw.check(index, self.raw.len)?;
        let RawArray { doc, opened, stored_size, len, .. } = &mut self.raw;
        let (Opened { position, key, .. }, end, mut value) = (*opened, *len, T::zeroed());
        let (range, follows) =
            (index * *stored_size..(index + 1) * *stored_size, doc.unknown_pointers(key.from));
        let stored = doc.store_mut()?.duplicate_values(&Original {
            position,
            range,
            content: key.from,
            follows: &follows,
        })?;
        doc.pairs.load_records(
            &doc.store,
            position,
            doc.pairs.way(&doc.store, key)?,
            &stored,
            bytemuck::bytes_of_mut(&mut value),
        );
        *opened = doc.open_block(position, <[T]>::want(&doc.program)?)?;
        self.raw.insert(end, bytemuck::bytes_of(&value), Some(&stored));
        Ok(&mut self.values(end..end + 1)[0])
    }

    /// Removes the element at `index`, and moves those after it up.
    pub fn remove(&mut self, index: usize) -> Result<T> {
        self.raw.check(index, self.raw.len)?;
        let (value, stored) = (self[index], self.raw.stored(index));
        self.raw.remove(index..index + 1);
        if let Some(stored) = stored {
            let key = (self.raw.ty, bytemuck::bytes_of(&value).into());
            self.raw.doc.removed.0.get_or_insert_default().entry(key).or_default().push_back(stored);
        }
        Ok(value)
    }

    /// As [`ArrayMut::remove`], keeping the members that the program does not know for [`ArrayMut::put`].
    pub fn take(&mut self, index: usize) -> Result<Record<T>> {
        self.raw.check(index, self.raw.len)?;
        let Opened { position, key, .. } = self.raw.opened;
        let record = self.raw.doc.record_of(self[index], self.raw.stored(index), position, key)?;
        self.raw.remove(index..index + 1);
        Ok(record)
    }

    /// Inserts a record of this document before the element at `index`.
    pub fn put(&mut self, index: usize, record: Record<T>) -> Result<()> {
        self.raw.check(index, self.raw.len + 1)?;
        self.raw.insert(index, bytemuck::bytes_of(&record.value), record.stored_in(self.raw.doc)?);
        Ok(())
    }

    /// Removes the last element.
    pub fn pop(&mut self) -> Option<T> {
        self.remove(self.raw.len.checked_sub(1)?).ok()
    }

    /// Removes all but the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        self.reorder(&Shuffle::Remove(len.min(self.raw.len)..self.raw.len));
    }

    /// Exchanges two elements.
    pub fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        self.raw.check(a.max(b), self.raw.len).map(|()| self.reorder(&Shuffle::Swap(a, b)))
    }

    /// Keeps the elements for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let order: Vec<_> =
            self.iter().enumerate().filter(|(_, value)| keep(value)).map(|(index, _)| index).collect();
        self.reorder(&Shuffle::Gather(&order));
    }

    /// Sorts, keeping the order of equal elements.
    pub fn sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let (values, mut order): (&[T], Vec<_>) = (self, (0..self.raw.len).collect());
        order.sort_by(|&a, &b| compare(&values[a], &values[b]));
        self.reorder(&Shuffle::Gather(&order));
    }

    /// Sorts by a key, keeping the order of equal elements.
    pub fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T: Element> Deref for ArrayMut<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::try_cast_slice(&self.raw.all_bytes()[..self.raw.len * size_of::<T>()]).unwrap_or_default()
    }
}

impl<T: Element, I: std::slice::SliceIndex<[T]>> Index<I> for ArrayMut<'_, T> {
    type Output = I::Output;

    #[inline]
    fn index(&self, index: I) -> &I::Output {
        &(**self)[index]
    }
}

/// Like a slice's, it panics out of range; [`ArrayMut::get_mut`] does not.
impl<T: Element> IndexMut<usize> for ArrayMut<'_, T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let len = self.raw.len;
        self.get_mut(index)
            .unwrap_or_else(|| panic!("index out of bounds: the len is {len} but the index is {index}"))
    }
}
