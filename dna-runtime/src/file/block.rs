//! The blocks of a file, one by one.

use std::vec::Vec;

use super::File;
use crate::Result;
use crate::sdna::Struct;
use crate::store::Slot;
use crate::text::until_nul;
use crate::value::ValueRef;
use crate::value::source::{Entry, PAGE_BYTES, Source};

/// One block of a [`File`].
#[derive(Clone, Copy)]
pub struct Block<'a> {
    file: &'a File,
    index: usize,
    /// A pointer to it, which gives a raw block its type.
    via: Option<Slot>,
}

/// A pointer that is not null.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Link<'a> {
    /// The block that it lies in.
    pub holder: Block<'a>,
    /// Where it lies in that block.
    pub offset: usize,
    /// The block that it points to, unless it dangles.
    pub target: Option<Block<'a>>,
}

impl<'a> Block<'a> {
    fn entry(self) -> &'a Entry {
        self.file.store.entry(self.index)
    }

    /// Its position in the file as that was read. New blocks come after all others.
    pub fn index(self) -> usize {
        self.index
    }

    /// The block code of a .blend or a .bullet, such as `OB`, `DATA` or `GLOB`. It is empty in other files.
    pub fn code(self) -> &'a str {
        str::from_utf8(until_nul(&self.entry().code)).unwrap_or("?")
    }

    /// Whether it stands alone, and is not a part of another: in a .blend, anything but `DATA`.
    pub fn is_top_level(self) -> bool {
        self.entry().is_top_level()
    }

    /// The top-level block that it is, or is a part of. A new part has none until the file is written.
    pub fn owner(self) -> Option<Self> {
        self.file.block(self.file.store.scope_of(self.index)?)
    }

    /// The blocks that the file has as parts of this one.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.file.store.parts_of(self.index).filter_map(|index| self.file.block(index))
    }

    /// Calls `visit` with each pointer in it and in its [`Block::parts`]. Those in a raw array come after the pointer to it.
    pub fn for_each_link(self, mut visit: impl FnMut(Link<'a>) -> Result<()>) -> Result<()> {
        let (store, at) = (&self.file.store, |index| Self { index, via: None, ..self });
        store.scan(&mut [self.index].into_iter().chain(store.parts_of(self.index)), &mut |pointer| {
            let target = store.resolve(pointer.address, pointer.owner).map(at);
            visit(Link { holder: at(pointer.owner), offset: pointer.offset, target })
        })
    }

    /// Its struct, if the file says that it has one.
    pub fn struct_type(self) -> Option<Struct<'a>> {
        self.entry().content.struct_in(self.file.schema())
    }

    /// Whether it is new, or has been written to since the file was read.
    pub fn is_changed(self) -> bool {
        self.file.store.is_changed(self.index)
    }

    /// The name of its struct or primitive, `pointer`, or `raw` if the file does not say.
    pub fn type_name(self) -> &'a str {
        self.file.store.type_name(self.index)
    }

    /// How many values of that type it holds.
    pub fn count(self) -> usize {
        self.entry().count
    }

    /// The address or handle by which pointers name it.
    pub fn address(self) -> u64 {
        self.entry().address
    }

    /// Where its payload lies in [`File::decompressed`]. That is nowhere for a block that writing leaves out.
    pub fn range(self) -> core::ops::Range<usize> {
        let Entry { offset, len, .. } = *self.entry();
        let moved = self.file.store.is_relinked.then(|| self.file.rendered().1.get(self.index).copied());
        moved
            .unwrap_or(Some(offset))
            .filter(|&offset| offset != usize::MAX)
            .map_or(0..0, |offset| offset..offset + len)
    }

    /// Its contents. This fails if the block is shorter than its count says.
    pub fn value(self) -> Result<ValueRef<'a>> {
        ValueRef::of_block(&self.file.store, self.index, self.via.map(Slot::via))
    }

    /// Calls `visit` with its contents. Unlike [`Block::value`], this keeps nothing that it had to read from the disk.
    pub fn visit<T, E: From<crate::Error>>(
        self,
        visit: impl FnOnce(ValueRef<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        ValueRef::unread_block(&self.file.store, self.index, self.via.map(Slot::via))?.with_bytes(visit)
    }

    /// Compares a page at a time, and keeps none.
    #[doc(hidden)]
    pub fn has_same_bytes(self, other: Block<'_>) -> Result<bool> {
        let len = self.entry().len;
        let (mut ours, mut theirs) = (std::vec![0; len.min(PAGE_BYTES)], std::vec![0; len.min(PAGE_BYTES)]);
        let mut is_same = len == other.entry().len;
        for start in (0..len).step_by(PAGE_BYTES) {
            if !is_same {
                break;
            }
            let end = PAGE_BYTES.min(len - start);
            self.file.store.read_into(self.index, start, &mut ours[..end])?;
            other.file.store.read_into(other.index, start, &mut theirs[..end])?;
            is_same = ours == theirs;
        }
        Ok(is_same)
    }
}

impl core::fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "block {} ({} x {})", self.index, self.count(), self.type_name())
    }
}

impl File {
    /// Every block, in file order.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'_>> {
        let mut live = self.store.live();
        (0..self.store.live_count()).map(move |_| Block {
            file: self,
            index: live.next().unwrap_or(0),
            via: None,
        })
    }

    /// The block with this [`Block::index`], unless it has been freed.
    pub fn block(&self, index: usize) -> Option<Block<'_>> {
        (index < self.store.len() && !self.store.entry(index).is_freed()).then_some(Block {
            file: self,
            index,
            via: None,
        })
    }

    /// The root of a save file, or the `GLOB` block of a .blend.
    pub fn root(&self) -> Option<Block<'_>> {
        self.block(self.store.root_position()?)
    }

    /// The blocks in file order, with each raw one typed by a pointer to it.
    ///
    /// With a `depth`, only those within that many pointers of a save file's root, or else of a top-level block.
    /// If a file that is read on demand has changed, this has every block, and reading them gives the error.
    ///
    /// In a file of `#[derive(Dna)]` types, the root's value has all the rest, so this has the root alone.
    pub fn walk(&self, depth: Option<usize>) -> Vec<Block<'_>> {
        if self.schema().forms().is_some() {
            return self.root().into_iter().collect();
        }
        let root = self.store.root_position().filter(|_| !self.store.is_foreign() && depth.is_some());
        let is_start = |&position: &usize| match (root, depth) {
            (Some(root), _) => position == root,
            (_, Some(_)) => self.store.entry(position).is_top_level(),
            _ => self.is_typed(position),
        };
        let Ok(reached) = self.store.reach(self.store.live().filter(is_start), depth.unwrap_or(usize::MAX))
        else {
            return self.blocks().collect();
        };
        let typed = |block: Block<'_>| reached[block.index].or(depth.is_none().then_some(None));
        self.blocks().filter_map(|block| Some(Block { via: typed(block)?, ..block })).collect()
    }
}
