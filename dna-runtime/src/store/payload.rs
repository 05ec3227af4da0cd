//! Reading and writing the bytes of a block.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::vec::Vec;

use triomphe::Arc;

use super::{Aligned, Block, Image, Shuffle, Store, ViewKey};
use crate::error::{Result, error};
use crate::value::source::{Content, Entry, PAGE_BYTES, Source};

/// Changes a piece of a block, given its offset.
type Change<'a, S> = dyn FnMut(&mut S, usize, &mut [u8]) -> Result<()> + 'a;

#[derive(Clone)]
pub(super) enum Data {
    Owned(Aligned, Option<Box<Ids>>),
    /// The pages that were written, of a large block that is otherwise on the disk.
    Patched(BTreeMap<usize, Box<[u8]>>),
}

/// A number for each struct of an array, which stays with it when it moves. Until one does, that is its position.
#[derive(Clone)]
pub(super) struct Ids {
    numbers: Aligned,
    next: u64,
}

impl Data {
    pub fn owned(bytes: Aligned) -> Arc<Self> {
        Arc::new(Self::Owned(bytes, None))
    }
}

impl Ids {
    fn all(&self) -> &[u64] {
        bytemuck::cast_slice(self.numbers.bytes())
    }

    /// Gives each of these a number that none has had.
    fn renew(&mut self, range: Range<usize>) {
        let numbers: &mut [u64] = bytemuck::cast_slice_mut(self.numbers.bytes_mut());
        numbers[range.clone()].iter_mut().zip(self.next..).for_each(|(number, next)| *number = next);
        self.next += range.len() as u64;
    }

    fn new(count: usize, next: u64) -> Result<Box<Self>> {
        let mut ids = Box::new(Self { numbers: Aligned::zeroed(8 * count, 8)?, next });
        ids.renew(0..count);
        Ok(ids)
    }
}

impl Store<'_> {
    /// A page holds whole elements.
    fn page_len(&self, entry: &Entry) -> usize {
        let element = entry.content.size(&self.schema).saturating_mul(entry.width).max(1);
        (PAGE_BYTES / element).max(1) * element
    }

    #[inline(always)]
    pub(super) fn resident<'s>(&'s self, block: &'s Block) -> Option<&'s [u8]> {
        match block.data.as_deref() {
            Some(Data::Owned(bytes, _)) => Some(bytes.bytes()),
            None => self.in_image(&block.entry),
            _ => None,
        }
    }

    fn in_image(&self, entry: &Entry) -> Option<&[u8]> {
        if self.is_outdated(entry) {
            None
        } else {
            self.image.at_hand(entry.offset..entry.offset + entry.len)
        }
    }

    /// The whole payload, which stays in memory.
    #[inline]
    pub fn bytes(&self, position: usize) -> Result<&[u8]> {
        self.at_hand(position).map_or_else(|| self.load_range(position, 0..self.entry(position).len), Ok)
    }

    pub(super) fn load_range(&self, position: usize, range: Range<usize>) -> Result<&[u8]> {
        let (Block { entry, data, .. }, in_file) = (&self.blocks[position], self.entry(position).offset);
        if let Some(bytes) = self.at_hand(position) {
            return Ok(&bytes[range]);
        }
        let page_len = self.page_len(entry);
        let (page, start) = (range.start / page_len, range.start / page_len * page_len);
        let end = (start + page_len).min(entry.len);
        let within = range.start - start..range.end - start;
        match data.as_deref() {
            _ if self.is_outdated(entry) && data.is_none() => {}
            Some(Data::Patched(pages)) if range.end <= end && pages.contains_key(&page) => {
                return Ok(&pages[&page][within]);
            }
            _ if range.end <= end => return Ok(&self.image.load(in_file + start..in_file + end)?[within]),
            None => return self.image.load(in_file + range.start..in_file + range.end),
            Some(_) => {}
        }
        let key = ViewKey { ty: None, from: entry.content };
        Ok(&self.view(position, key, &|| self.copy_of(position, 1))?.data.bytes()[range])
    }

    pub(super) fn read_range(&self, position: usize, offset: usize, out: &mut [u8]) -> Result<()> {
        let Block { entry, data, .. } = &self.blocks[position];
        match data.as_deref() {
            Some(Data::Owned(bytes, _)) => out.copy_from_slice(&bytes.bytes()[offset..][..out.len()]),
            None if self.is_outdated(entry) => self.read_outdated(entry, offset, out)?,
            None => self.image.read_into(entry.offset + offset, out)?,
            Some(Data::Patched(pages)) => {
                self.image.read_into(entry.offset + offset, out)?;
                let (page_len, end) = (self.page_len(entry), offset + out.len());
                for (page, bytes) in pages.range(offset / page_len..end.div_ceil(page_len)) {
                    let start = page * page_len;
                    let (from, to) = (start.max(offset), (start + bytes.len()).min(end));
                    out[from - offset..to - offset].copy_from_slice(&bytes[from - start..to - start]);
                }
            }
        }
        Ok(())
    }

    pub fn copy_of(&self, position: usize, align: usize) -> Result<Aligned> {
        let mut copy = Aligned::zeroed(self.entry(position).len, align)?;
        self.read_range(position, 0, copy.bytes_mut()).map(|()| copy)
    }

    /// Calls `visit` with each offset and piece of a range of a block, and keeps none. The pieces are whole `unit`s.
    pub fn visit(
        &self,
        position: usize,
        range: Range<usize>,
        unit: usize,
        visit: &mut dyn FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        if let Some(bytes) = self.at_hand(position) {
            return visit(range.start, &bytes[range]);
        }
        let step = (PAGE_BYTES / unit).max(1) * unit;
        let mut piece = std::vec![0; step.min(range.len())];
        range.clone().step_by(step).try_for_each(|start| {
            piece.truncate(range.end - start);
            self.read_range(position, start, &mut piece)?;
            visit(start, &piece)
        })
    }

    /// Where a block has been written to, if the rest of it is still that of the file.
    pub fn patches(&self, position: usize) -> Option<impl Iterator<Item = (usize, &[u8])>> {
        let Some(Data::Patched(pages)) = self.blocks[position].data.as_deref() else { return None };
        let page_len = self.page_len(self.entry(position));
        Some(pages.iter().map(move |(page, bytes)| (page * page_len, &**bytes)))
    }

    /// The bytes, to change within `touched`. The block's views are dropped.
    #[inline]
    pub fn bytes_mut(&mut self, position: usize, touched: Range<usize>, align: usize) -> Result<&mut [u8]> {
        self.touch(position, touched);
        let (bytes, _) = self.owned(position)?;
        bytes.require_align(align);
        Ok(bytes.bytes_mut())
    }

    #[inline(always)]
    fn owned(&mut self, position: usize) -> Result<(&mut Aligned, &mut Option<Box<Ids>>)> {
        if !matches!(self.blocks[position].data.as_deref(), Some(Data::Owned(..))) {
            self.take_copy(position)?;
        }
        self.is_edited = true;
        let block = &mut self.blocks[position];
        if block.view.get().is_some() {
            block.view = OnceLock::new();
        }
        match block.data.as_mut().map(super::table::own) {
            Some(Data::Owned(bytes, ids)) => Ok((bytes, ids)),
            _ => Err(error!(Pointer, "the block has no bytes")),
        }
    }

    #[cold]
    fn take_copy(&mut self, position: usize) -> Result<()> {
        self.copy_of(position, 1).map(|copy| self.blocks[position].data = Some(Data::owned(copy)))
    }

    /// Overwrites part of a block. Of a large block on the disk, only the pages that this touches are copied.
    pub fn write(&mut self, position: usize, offset: usize, bytes: &[u8]) -> Result<()> {
        self.check_write(position, offset, bytes)?;
        let (Block { entry, data, .. }, end) = (&self.blocks[position], offset + bytes.len());
        let is_paged = matches!(*self.image, Image::Paged(_)) && entry.len > PAGE_BYTES;
        if !is_paged || matches!(data.as_deref(), Some(Data::Owned(..))) {
            self.bytes_mut(position, offset..end, 1)?[offset..end].copy_from_slice(bytes);
            return Ok(());
        }
        let (page_len, entry) = (self.page_len(entry), *entry);
        self.touch(position, offset..end);
        self.is_edited = true;
        let block = &mut self.blocks[position];
        block.view = OnceLock::new();
        let data = block.data.get_or_insert_with(|| Arc::new(Data::Patched(BTreeMap::new())));
        let Data::Patched(pages) = Arc::make_mut(data) else { return Ok(()) };
        for page in offset / page_len..end.div_ceil(page_len) {
            let start = page * page_len;
            let page = match pages.entry(page) {
                std::collections::btree_map::Entry::Occupied(page) => page.into_mut(),
                std::collections::btree_map::Entry::Vacant(page) => {
                    let mut read: Vec<u8> = crate::raw::zeroed(page_len.min(entry.len - start))?;
                    self.image.read_into(entry.offset + start, &mut read)?;
                    page.insert(read.into())
                }
            };
            let (from, to) = (start.max(offset), (start + page.len()).min(end));
            page[from - start..to - start].copy_from_slice(&bytes[from - offset..to - offset]);
        }
        Ok(())
    }

    /// Lets `change` work on a copy of a range of whole `unit`s, a piece at a time, and writes what it changed.
    pub fn rewrite(
        &mut self,
        position: usize,
        range: Range<usize>,
        unit: usize,
        change: &mut Change<'_, Self>,
    ) -> Result<()> {
        let step = (PAGE_BYTES / unit).max(1) * unit;
        let mut buffer = std::vec![0; 2 * step.min(range.len())];
        range.clone().step_by(step).try_for_each(|start| {
            let len = step.min(range.end - start);
            let (old, new) = buffer[..2 * len].split_at_mut(len);
            self.read_range(position, start, old)?;
            new.copy_from_slice(old);
            change(self, start, new)?;
            if new == old { Ok(()) } else { self.write(position, start, new) }
        })
    }

    /// Gives a block other contents. Its old elements are gone, even where new ones have their place.
    pub fn replace(&mut self, position: usize, content: Content, width: usize, bytes: Aligned) -> Result<()> {
        let (len, old) = (bytes.bytes().len(), *self.entry(position));
        let count = len / content.size(&self.schema);
        let next = self.ids(position).map_or(old.count as u64, |ids| ids.next);
        let ids = matches!(content, Content::Struct(_)).then(|| Ids::new(count, next)).transpose()?;
        let entry = Entry { content, width, len, count, ..old };
        self.blocks[position] =
            Block { entry, data: Some(Arc::new(Data::Owned(bytes, ids))), view: OnceLock::new() };
        (self.is_edited, self.is_relinked) = (true, self.is_relinked || len != old.len);
        self.touch(position, 0..len);
        Ok(())
    }

    /// Records what a raw block holds, so that the pointers in it are known as such.
    pub fn give_type(&mut self, position: usize, content: Content) -> Result<()> {
        if self.entry(position).content == Content::Raw && content != Content::Raw {
            self.owned(position)?;
            self.touch(position, 0..0);
            let (size, entry) = (content.size(&self.schema), &mut self.blocks[position].entry);
            (entry.content, entry.count) = (content, entry.len / size);
        }
        Ok(())
    }

    /// Makes a block ready for [`Store::shuffle`], which then cannot fail.
    pub fn prepare_shuffle(&mut self, position: usize) -> Result<()> {
        let view = self.take_view(position);
        let owned = self.owned(position).map(drop);
        view.into_iter().for_each(|view| self.put_view(position, view));
        owned
    }

    /// Moves, adds or removes elements of `size` bytes. The block's views are dropped.
    pub fn shuffle(&mut self, position: usize, shuffle: &Shuffle<'_>, size: usize) -> Result<()> {
        let old = *self.entry(position);
        let value_size = old.content.size(&self.schema);
        let (bytes, ids) = self.owned(position)?;
        let appends = matches!(shuffle, Shuffle::Insert { at, .. } if at * size >= old.len);
        if matches!(old.content, Content::Struct(_))
            && size.is_multiple_of(value_size)
            && (ids.is_some() || !appends)
        {
            let (ids, width) = (
                match ids {
                    Some(ids) => ids,
                    None => ids.insert(Ids::new(old.len / value_size, 0)?),
                },
                size / value_size,
            );
            ids.numbers.shuffle(shuffle, 8 * width);
            if let Shuffle::Insert { at, count } = shuffle {
                ids.renew(at * width..(at + count) * width);
            }
        }
        bytes.shuffle(shuffle, size);
        let (len, entry) = (bytes.bytes().len(), &mut self.blocks[position].entry);
        if len != old.len {
            entry.len = len;
            entry.count = if old.content == Content::Raw { old.count } else { len / value_size };
            self.is_relinked = true;
        }
        let changed = shuffle.changed(len / size);
        self.touch(position, changed.start * size..changed.end * size);
        Ok(())
    }

    #[inline]
    fn ids(&self, position: usize) -> Option<&Ids> {
        if let Some(Data::Owned(_, ids)) = self.blocks[position].data.as_deref() {
            ids.as_deref()
        } else {
            None
        }
    }

    /// What tells the struct at `index` of an array from all that were or will be there.
    #[inline]
    pub fn element_id(&self, position: usize, index: usize) -> u64 {
        self.ids(position).and_then(|ids| ids.all().get(index).copied()).unwrap_or(index as u64)
    }

    /// Where that struct is now. `guess` is where it was.
    #[inline]
    pub fn element_index(&self, position: usize, id: u64, guess: usize) -> Option<usize> {
        match self.ids(position).map(Ids::all) {
            None => usize::try_from(id).ok(),
            Some(ids) if ids.get(guess) == Some(&id) => Some(guess),
            Some(ids) => ids.iter().position(|&other| other == id),
        }
    }
}
