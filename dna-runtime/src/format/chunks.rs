//! Files that are a row of chunks, each with a code, a length, an address, a struct and a count.

use std::format;
use std::vec::Vec;

use super::{Placed, Sink};
use crate::error::{Error, Result, error};
use crate::sdna::{Endian, Sdna, Struct};
use crate::store::{Habits, Image, Index, Store};
use crate::value::source::{Content, Entry, Source};

fn fixed<T>() -> Result<T> {
    Err(error!(
        Unsupported,
        "blocks of this format cannot be added, resized or freed: only their values can change"
    ))
}

/// For a format whose addresses are unique, and which is only ever patched.
pub(super) const FIXED_BLOCKS: Habits = Habits {
    is_global: |_| true,
    sees_all: |_| false,
    label: |_| fixed(),
    check_free: |_| fixed(),
    check_write: |_, _, _, _| Ok(()),
};

#[derive(Clone, Copy)]
pub(super) struct Framing {
    pub pointer_len: usize,
    pub endian: Endian,
    /// Headers have 32 bytes, with 64-bit lengths.
    pub is_wide: bool,
    /// Where the last chunk ends.
    pub end: usize,
}

/// The fields of a header after its code, each as an offset and a length.
struct Fields {
    len: (usize, usize),
    address: (usize, usize),
    index: (usize, usize),
    count: (usize, usize),
}

impl Framing {
    /// From the two letters that Blender and Bullet both use.
    pub fn of(width: u8, order: u8) -> Option<Self> {
        let pointer_len = [(b'_', 4), (b'-', 8)].into_iter().find(|pair| pair.0 == width)?.1;
        let endian =
            [(b'v', Endian::Little), (b'V', Endian::Big)].into_iter().find(|pair| pair.0 == order)?.1;
        Some(Self { pointer_len, endian, is_wide: false, end: 0 })
    }

    #[inline]
    pub fn header_len(self) -> usize {
        if self.is_wide { 32 } else { 16 + self.pointer_len }
    }

    #[inline]
    fn fields(self) -> Fields {
        match self.pointer_len {
            _ if self.is_wide => Fields { len: (16, 8), address: (8, 8), index: (4, 4), count: (24, 8) },
            size => Fields { len: (4, 4), address: (8, size), index: (8 + size, 4), count: (12 + size, 4) },
        }
    }

    /// The chunk at `start`. Until the schema is known, its `width` holds its struct index.
    #[inline]
    pub fn read_chunk(self, image: &mut Image<'_>, start: usize) -> Result<Entry> {
        let (offset, file_len) = (start + self.header_len(), image.len());
        let head = image.peek(start, self.header_len())?;
        if head.len() < self.header_len() {
            let cause = format!(
                "truncated: a block header needs {} bytes, but only {} are left",
                self.header_len(),
                head.len()
            );
            return Err(Error::damaged(start, cause));
        }
        let (entry, left) = (self.decode(head, start), file_len - offset);
        if entry.len > left {
            let (code, len) = (entry.code.escape_ascii(), entry.len);
            let cause = format!(
                "truncated or damaged: block `{code}` has length {len}, but only {left} bytes are left"
            );
            return Err(Error::damaged(start, cause));
        }
        Ok(entry)
    }

    /// What the whole header of the chunk at `start` says, unchecked.
    #[inline]
    pub fn decode(self, head: &[u8], start: usize) -> Entry {
        let (fields, field) =
            (self.fields(), |(at, len): (usize, usize)| self.endian.read(&head[at..at + len]));
        let code = match [head[0], head[1], head[2], head[3]] {
            [0, 0, a, b] => [a, b, 0, 0],
            code => code,
        };
        let [len, count] =
            [fields.len, fields.count].map(|at| usize::try_from(field(at)).unwrap_or(usize::MAX));
        let (offset, address, width) =
            (start + self.header_len(), field(fields.address), field(fields.index) as usize);
        Entry { offset, width, address, code, ..Entry::new(Content::Raw, len, count) }
    }

    /// The struct of a chunk that `read_chunk` gave.
    #[inline]
    pub fn struct_of<'a>(self, entry: &Entry, sdna: &'a Sdna, file_len: usize) -> Result<Struct<'a>> {
        let (index, fault) = (entry.width, |cause| Error::damaged(entry.offset - self.header_len(), cause));
        let ty = sdna.struct_at(index).ok_or_else(|| {
            fault(format!("a block has struct index {index}, but there are {} structs", sdna.structs().len()))
        })?;
        // A count that only its own block is too short for is an error when that block is read.
        if entry.count.saturating_mul(ty.size().max(1)) > file_len {
            return Err(fault(format!("a count of {} `{}` is beyond the file", entry.count, ty.name())));
        }
        Ok(ty)
    }

    /// Decodes the tables at this place.
    pub fn read_tables(self, image: &Image<'_>, offset: usize, len: usize) -> Result<Sdna> {
        let sdna =
            Sdna::from_data_at(image.load(offset..offset + len.min(crate::sdna::MAX_BYTES + 1))?, offset)?;
        if (sdna.pointer_len(), sdna.endian()) != (self.pointer_len, self.endian) {
            return Err(Error::damaged(
                offset,
                "the DNA1 block and the file header disagree on pointer size or byte order",
            ));
        }
        Ok(sdna)
    }

    /// A header. `ty` is a struct index with a count, or `None` for raw bytes.
    pub fn header(self, entry: &Entry, ty: Option<(usize, usize)>) -> Result<Vec<u8>> {
        if !self.is_wide && i32::try_from(entry.len).is_err() {
            return Err(error!(Limit, "a block of {} bytes is too large for this file's headers", entry.len));
        }
        let (mut head, fields, (index, count)) =
            (std::vec![0; self.header_len()], self.fields(), ty.unwrap_or((0, 1)));
        head[..4].copy_from_slice(&match (entry.code, self.endian) {
            ([a, b, 0, 0], Endian::Big) => [0, 0, a, b],
            (code, _) => code,
        });
        let values = [entry.len as u64, entry.address, index as u64, count as u64];
        for ((at, len), value) in
            [fields.len, fields.address, fields.index, fields.count].into_iter().zip(values)
        {
            self.endian.write(&mut head[at..at + len], value);
        }
        Ok(head)
    }
}

/// Makes each chunk that `is_part` a part of the chunk before it that is not.
pub(super) fn assign_scopes(
    index: &mut Index,
    is_part: impl Fn(&Entry) -> bool,
    mut each: impl FnMut(&mut Entry) -> Result<()>,
) -> Result<()> {
    let mut scope = 0;
    (0..index.len()).try_for_each(|position| {
        let entry = index.entry_mut(position);
        if is_part(entry) {
            entry.scope = scope
        } else {
            scope = position as u32
        }
        each(entry).map(|()| entry.width = 1)
    })
}

/// Writes a file as it was read, but for the places that it is told of.
pub(super) struct Splicer<'a, 's> {
    store: &'a Store<'s>,
    out: &'a mut dyn Sink,
    placed: Placed<'a>,
    /// How far the old file has been dealt with, and how long the new one is.
    done: usize,
    written: usize,
}

impl<'a, 's> Splicer<'a, 's> {
    pub fn new(store: &'a Store<'s>, out: &'a mut dyn Sink, placed: Placed<'a>) -> Result<Self> {
        out.expect(store.image.len()).map(|()| Self { store, out, placed, done: 0, written: 0 })
    }

    pub fn copy_to(&mut self, offset: usize) -> Result<()> {
        let range = std::mem::replace(&mut self.done, offset)..offset;
        self.written += range.len();
        if range.is_empty() { Ok(()) } else { self.out.copy(&self.store.image, range) }
    }

    /// Leaves the old file's bytes out, from `start` to `end`.
    pub fn leave_out(&mut self, start: usize, end: usize) -> Result<()> {
        self.copy_to(start).map(|()| self.done = end)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written += bytes.len();
        self.out.write(bytes)
    }

    /// Writes a payload where the output has got to.
    pub fn payload(&mut self, position: usize) -> Result<()> {
        let store = self.store;
        (self.placed)(position, self.written);
        store.visit(position, 0..store.entry(position).len, 1, &mut |_, piece| self.write(piece))
    }

    /// Deals with a block that has the place and the length that it had.
    #[inline]
    pub fn in_place(&mut self, position: usize) -> Result<()> {
        let (store, &Entry { offset, len, .. }) = (self.store, self.store.entry(position));
        (self.placed)(position, self.written + offset - self.done);
        if !store.is_changed(position) {
            Ok(())
        } else if let Some(mut patches) = store.patches(position) {
            patches.try_for_each(|(at, bytes)| {
                self.leave_out(offset + at, offset + at + bytes.len()).and_then(|()| self.write(bytes))
            })
        } else {
            self.leave_out(offset, offset + len).and_then(|()| self.payload(position))
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.copy_to(self.store.image.len())
    }
}

/// The writer of a format with [`FIXED_BLOCKS`].
pub(super) fn write_in_place(
    store: &Store<'_>,
    opened: &Store<'_>,
    out: &mut dyn Sink,
    placed: Placed<'_>,
) -> Result<()> {
    let mut splicer = Splicer::new(store, out, placed)?;
    for position in 0..opened.len() {
        if store.entry(position).len != opened.entry(position).len {
            return fixed();
        }
        splicer.in_place(position)?;
    }
    splicer.finish()
}
