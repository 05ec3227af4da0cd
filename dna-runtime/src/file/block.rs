//! The blocks of a file, one by one.

use std::collections::VecDeque;
use std::vec;
use std::vec::Vec;

use super::{Container, File};
use crate::Result;
use crate::member::until_nul;
use crate::value::ValueRef;
use crate::value::source::{self, Content, Source};

/// One block of a [`File`].
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    file: &'a File,
    index: usize,
    /// A pointer to it, which gives a raw block its type.
    via: Option<ValueRef<'a>>,
}

impl<'a> Block<'a> {
    fn entry(self) -> &'a source::Block {
        &self.file.blocks[self.index]
    }

    /// Its position in the file.
    pub fn index(self) -> usize {
        self.index
    }

    /// A .blend's block code, such as `OB`, `DATA` or `GLOB`. It is empty in other files.
    pub fn code(self) -> &'a str {
        str::from_utf8(until_nul(&self.entry().code)).unwrap_or("?")
    }

    /// Whether a path can start at it: in a .blend, anything but `DATA`.
    pub fn is_top_level(self) -> bool {
        self.entry().is_top_level()
    }

    /// The name of its struct or primitive, `pointer`, or `raw` if the file does not say.
    pub fn type_name(self) -> &'a str {
        match self.entry().content {
            Content::Raw => "raw",
            Content::Struct(id) => self.file.schema.get(id).name(),
            Content::Primitive(primitive) => primitive.name(),
            Content::Pointers => "pointer",
        }
    }

    /// How many values of that type it holds.
    pub fn count(self) -> usize {
        self.entry().count
    }

    /// The address or handle by which pointers name it.
    pub fn address(self) -> u64 {
        self.entry().address
    }

    /// Where its payload lies in [`File::decompressed`].
    pub fn range(self) -> core::ops::Range<usize> {
        self.entry().offset..self.entry().offset + self.entry().len
    }

    /// Its contents. This fails if the block is shorter than its count says.
    pub fn value(self) -> Result<ValueRef<'a>> {
        ValueRef::of_block(self.file, self.index, self.via)
    }
}

impl File {
    /// Every block, in file order.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'_>> {
        (0..self.blocks.len()).map(|index| Block { file: self, index, via: None })
    }

    /// The root of a save file, or the `GLOB` block of a .blend.
    pub fn root(&self) -> Option<Block<'_>> {
        let index = match &self.container {
            Container::Save(header) => self.resolve(header.root, 0),
            _ => self.blocks.iter().position(|block| block.code == *b"GLOB"),
        };
        Some(Block { file: self, index: index?, via: None })
    }

    /// The blocks in file order, with each raw one typed by a pointer to it.
    ///
    /// With a `depth`, only those within that many pointers of a save file's root, or else of a top-level block.
    pub fn walk(&self, depth: Option<usize>) -> Vec<Block<'_>> {
        let root = self.root().filter(|_| matches!(self.container, Container::Save(_)) && depth.is_some());
        let is_start = |block: &Block<'_>| match (root, depth) {
            (Some(root), _) => block.index == root.index,
            (_, Some(_)) => block.is_top_level(),
            _ => block.entry().content != Content::Raw,
        };
        let reached = self.reach(self.blocks().filter(is_start), depth.unwrap_or(usize::MAX));
        reached
            .into_iter()
            .zip(self.blocks())
            .filter_map(|(reached, block)| reached.or(depth.is_none().then_some(block)))
            .collect()
    }

    /// For each block, whether and how it is reached from `starts` within `depth` pointers.
    pub(crate) fn reach<'a>(
        &'a self,
        starts: impl Iterator<Item = Block<'a>>,
        depth: usize,
    ) -> Vec<Option<Block<'a>>> {
        let (mut reached, mut queue) = (vec![None; self.blocks.len()], VecDeque::new());
        for block in starts {
            reached[block.index] = Some(block);
            queue.push_back((block.index, 0));
        }
        while let Some((index, distance)) = queue.pop_front().filter(|entry| entry.1 < depth) {
            let Some(Ok(value)) = reached[index].map(Block::value) else { continue };
            value.for_each_pointer(&mut |pointer| {
                if let Some((_, index)) = pointer.target().filter(|target| reached[target.1].is_none()) {
                    reached[index] = Some(Block { file: self, index, via: Some(pointer) });
                    queue.push_back((index, distance + 1));
                }
            });
        }
        reached
    }
}
