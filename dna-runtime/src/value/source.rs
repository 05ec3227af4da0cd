//! What a value needs to know about the blocks that it lies among.
#![cfg_attr(not(feature = "std"), allow(dead_code))]

use alloc::borrow::Cow;
use alloc::format;
use core::ops::Range;

use crate::sdna::{Primitive, Sdna, Struct, StructId};
use crate::{Error, Result};

/// A block above this size is read a page at a time, unless it is in memory already.
pub(crate) const PAGE_BYTES: usize = 64 << 10;

/// The position of the block that has each name, or `None` if several have it.
pub(crate) type Unique = alloc::collections::BTreeMap<alloc::boxed::Box<[u8]>, Option<usize>>;

/// What a block says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    /// The member that points to it gives the type.
    Raw,
    Struct(StructId),
    Primitive(Primitive),
    Pointers,
    /// Pointers, in a block that its file labels with the struct that they point to.
    PointersTo(StructId),
    Freed,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// Where the payload lay in the file. That range has been checked.
    pub offset: usize,
    pub len: usize,
    pub count: usize,
    /// How many values make up one element: 3 for an array of `[f32; 3]`.
    pub width: usize,
    /// What a pointer to it holds.
    pub address: u64,
    pub content: Content,
    /// The block code of a format that has them, with an ID's two letters first.
    pub code: [u8; 4],
    /// The position of the top-level block that it is part of, or `TOP` or `LOOSE`.
    pub scope: u32,
    /// What is known about the list that it is in.
    pub list: u32,
}

/// A struct, the name that people use for one of its members, and the stored name. With an empty struct, the
/// names are those of a struct.
pub type Alias = (&'static str, &'static str, &'static str);

/// Turns stored text into a string, and says whether encoding that gives the same bytes again.
pub type Decoder = fn(&[u8]) -> (Cow<'_, str>, bool);

pub(crate) fn utf8(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let text = alloc::string::String::from_utf8_lossy(bytes);
    let is_exact = matches!(text, Cow::Borrowed(_));
    (text, is_exact)
}

pub(crate) trait Source: Sync {
    /// `None` for UTF-8.
    fn decoder(&self) -> Option<Decoder>;
    fn sdna(&self) -> &Sdna;
    fn aliases(&self) -> &[Alias];
    /// What `list` gives, which is kept until an ID's name may have changed. `None` where a search serves as well.
    fn ids_by_name(&self, ty: Struct<'_>, list: &dyn Fn() -> Unique) -> Option<alloc::sync::Arc<Unique>>;
    /// The number of positions, which counts freed blocks too.
    fn len(&self) -> usize;
    fn entry(&self, position: usize) -> &Entry;
    fn handle(&self, position: usize) -> usize;
    /// The block that `address` means to a pointer in the block `from`.
    fn resolve(&self, address: u64, from: usize) -> Option<usize>;
    /// The whole payload, if that takes no reading.
    fn at_hand(&self, position: usize) -> Option<&[u8]>;
    /// Part of a payload, which stays in memory.
    fn load(&self, position: usize, range: Range<usize>) -> Result<&[u8]>;
    fn read_into(&self, position: usize, offset: usize, out: &mut [u8]) -> Result<()>;
}

impl Content {
    /// The size of one value.
    #[inline]
    pub fn size(self, sdna: &Sdna) -> usize {
        match self {
            Self::Raw | Self::Freed => 1,
            Self::Struct(id) => sdna.get(id).size(),
            Self::Primitive(primitive) => primitive.size(),
            Self::Pointers | Self::PointersTo(_) => sdna.pointer_len(),
        }
    }

    #[inline]
    pub fn struct_in(self, sdna: &Sdna) -> Option<Struct<'_>> {
        if let Self::Struct(id) = self { Some(sdna.get(id)) } else { None }
    }
}

impl Struct<'_> {
    pub(crate) fn starts_with_id(self) -> bool {
        self.bases().any(|base| base.stored_name() == "ID")
    }
}

impl Entry {
    pub const TOP: u32 = u32::MAX;
    /// A new block, which becomes part of the top-level block that points to it.
    pub const LOOSE: u32 = u32::MAX - 1;

    /// A top-level block that is in no file.
    pub const fn new(content: Content, len: usize, count: usize) -> Self {
        Self { offset: 0, len, count, width: 1, address: 0, content, code: [0; 4], scope: Self::TOP, list: 0 }
    }

    #[inline]
    pub fn is_top_level(&self) -> bool {
        self.scope == Self::TOP
    }

    #[inline]
    pub fn is_freed(&self) -> bool {
        matches!(self.content, Content::Freed)
    }

    /// Whether the name of `ty` selects it. An ID inside another is a part of that one, and is not listed.
    #[inline]
    pub fn is_listed_as(&self, ty: Struct<'_>) -> bool {
        self.content == Content::Struct(ty.id()) && (self.is_top_level() || !ty.starts_with_id())
    }

    /// The length of the first `count` values of `size` bytes.
    #[inline]
    pub fn len_of(&self, count: usize, size: usize) -> Result<usize> {
        count.checked_mul(size).filter(|&len| len <= self.len).ok_or_else(|| self.too_short(count, size))
    }

    #[cold]
    fn too_short(&self, count: usize, size: usize) -> Error {
        Error::damaged(
            self.offset,
            format!("a count of {count} structs of {size} bytes is beyond the block's {} bytes", self.len),
        )
    }
}
