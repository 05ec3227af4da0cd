//! The blocks of a file or a document, with their schema. A block is copied when it is first written.
//!
//! A clone shares all that neither side changes afterwards, so it serves as a checkpoint. A block is named by its
//! *position* in the table, and to programs by its *handle*.

mod addresses;
mod aligned;
mod id_names;
mod image;
mod migrate;
mod owners;
mod payload;
mod pointers;
mod table;
mod view;

use std::format;
use std::ops::Range;
use std::sync::OnceLock;

use triomphe::Arc;

use crate::error::{Error, ErrorKind, Result, error};
use crate::sdna::{Schema, Sdna, Struct};
use crate::value::source::{Content, Entry, Source, Unique};
use crate::value::{Alias, Decoder};
use addresses::Addresses;
pub(crate) use addresses::Habits;
pub(crate) use aligned::{Aligned, Shuffle};
use id_names::IdNames;
pub(crate) use image::{Image, Medium};
use migrate::Layouts;
pub(crate) use migrate::{Boxing, ByContent, Unboxing, plan_between};
use owners::Owners;
use payload::Data;
pub(crate) use pointers::{Pointer, Role, Slot};
use table::Table;
pub(crate) use view::{Type, View, ViewKey};

#[derive(Clone)]
struct Block {
    entry: Entry,
    /// Its bytes, once they are not those of the file.
    data: Option<Arc<Data>>,
    /// Its bytes in other layouts.
    view: OnceLock<Arc<View>>,
}

#[derive(Clone)]
pub(crate) struct Store<'a> {
    pub schema: Schema,
    pub aliases: &'static [Alias],
    pub decoder: Option<Decoder>,
    /// The handle of the block that reading starts from, or 0.
    pub root: u64,
    pub version: u32,
    /// The highest handle that was ever given out.
    pub last_handle: u64,
    pub image: Arc<Image<'a>>,
    /// Whether any block may differ from the file's.
    pub is_edited: bool,
    /// Whether a block was added, resized or freed, or a pointer was given a target.
    pub is_relinked: bool,
    blocks: Table<Block>,
    freed: usize,
    layouts: Arc<Layouts>,
    /// Only in a store of another program's file. Elsewhere a pointer holds a handle.
    addresses: Option<Arc<Addresses>>,
    owners: Owners,
    id_names: IdNames,
}

/// The index of a file, while it is read.
pub(crate) struct Index(Table<Block>);

impl Index {
    pub fn new() -> Self {
        Self(Table::new())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push(&mut self, entry: Entry) -> Result<()> {
        if self.len() >= Entry::LOOSE as usize {
            return Err(error!(Limit, "there are more than {} blocks", Entry::LOOSE));
        }
        self.0.push(Block { entry, data: None, view: OnceLock::new() })
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.0.iter().map(|block| &block.entry)
    }

    #[inline]
    pub fn entry_mut(&mut self, position: usize) -> &mut Entry {
        &mut self.0[position].entry
    }
}

impl<'a> Store<'a> {
    /// With `habits`, pointers hold the addresses of another program. Without, they hold handles, which rise.
    pub fn new(schema: Schema, image: Image<'a>, index: Index, habits: Option<&'static Habits>) -> Self {
        Self {
            aliases: &[],
            decoder: None,
            root: 0,
            version: 0,
            last_handle: index.len() as u64,
            image: Arc::new(image),
            is_edited: false,
            is_relinked: false,
            freed: 0,
            layouts: Arc::new(Layouts::new(&schema)),
            addresses: habits.map(|habits| Arc::new(Addresses::new(habits, index.len()))),
            owners: Owners::default(),
            id_names: IdNames::default(),
            blocks: index.0,
            schema,
        }
    }

    /// Whether another program wrote it: its texts end in a NUL, its raw blocks may be longer than their arrays, and
    /// its schema cannot change.
    #[inline]
    pub fn is_foreign(&self) -> bool {
        self.addresses.is_some()
    }

    pub fn live_count(&self) -> usize {
        self.blocks.len() - self.freed
    }

    /// The positions of the blocks that are not freed.
    pub fn live(&self) -> impl Iterator<Item = usize> {
        self.blocks
            .iter()
            .enumerate()
            .filter(|(_, block)| !block.entry.is_freed())
            .map(|(position, _)| position)
    }

    /// Whether it has been written to, or is new.
    #[inline]
    pub fn is_changed(&self, position: usize) -> bool {
        self.blocks[position].data.is_some()
    }

    /// The position of a handle, even if its block is freed.
    #[inline(always)]
    fn find(&self, handle: u64) -> Option<usize> {
        // Until freed blocks are cleared away, a handle is its position plus one.
        let guess = usize::try_from(handle).ok()?.wrapping_sub(1);
        match self.blocks.get(guess) {
            Some(block) if block.entry.address == handle || self.is_foreign() => Some(guess),
            _ => self.search(handle),
        }
    }

    #[inline(never)]
    fn search(&self, handle: u64) -> Option<usize> {
        let (mut low, mut high) = (0, if self.is_foreign() { 0 } else { self.blocks.len() });
        while low < high {
            let middle = low.midpoint(high);
            match self.blocks[middle].entry.address.cmp(&handle) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    #[inline(always)]
    pub fn position(&self, handle: usize) -> Result<usize> {
        match self.find(handle as u64) {
            Some(position) if !self.blocks[position].entry.is_freed() => Ok(position),
            _ => Err(self.no_block(handle)),
        }
    }

    /// As `position`, but a freed block of a foreign store has one too.
    pub fn position_of_any(&self, handle: usize) -> Result<usize> {
        self.find(handle as u64).ok_or_else(|| self.no_block(handle))
    }

    #[cold]
    fn no_block(&self, handle: usize) -> Error {
        let cause = match handle {
            0 => "the pointer is null".into(),
            _ if handle as u64 <= self.last_handle => {
                format!("pointer #{handle} is stale: its block was freed")
            }
            _ => format!("pointer #{handle} is not from this document"),
        };
        Error::new(ErrorKind::Pointer, cause)
    }

    pub fn root_position(&self) -> Option<usize> {
        self.find(self.root).filter(|&position| !self.entry(position).is_freed())
    }

    /// The name of its struct or primitive, `pointer`, or `raw` if the file does not say.
    pub fn type_name(&self, position: usize) -> &str {
        match self.entry(position).content {
            Content::Raw | Content::Freed => "raw",
            Content::Struct(id) | Content::PointersTo(id) => self.schema.get(id).name(),
            Content::Primitive(primitive) => primitive.name(),
            Content::Pointers => "pointer",
        }
    }

    /// Adds a block of whole values, and returns its position.
    pub fn push(&mut self, content: Content, width: usize, bytes: Aligned) -> Result<usize> {
        let (position, len) = (self.blocks.len(), bytes.bytes().len());
        let most = u64::MAX >> (64 - 8 * self.schema.pointer_len().min(size_of::<usize>()));
        if self.last_handle >= most || position >= Entry::LOOSE as usize {
            return Err(error!(Limit, "every handle has been used"));
        }
        let mut entry = Entry::new(content, len, len / content.size(&self.schema));
        (entry.width, entry.address, entry.list) = (width, self.last_handle + 1, IN_NO_LIST);
        self.label_new(&mut entry, position)?;
        self.blocks.push(Block { entry, data: Some(Data::owned(bytes)), view: OnceLock::new() })?;
        (self.last_handle, self.is_edited, self.is_relinked) = (self.last_handle + 1, true, true);
        self.touch(position, 0..len);
        Ok(position)
    }

    /// Frees a block, and the blocks that are part of it. No position changes.
    pub fn free(&mut self, position: usize) -> Result<()> {
        self.check_free(position)?;
        self.parts_of(position).chain([position]).for_each(|position| self.forget(position));
        (self.is_edited, self.is_relinked) = (true, true);
        Ok(())
    }

    fn forget(&mut self, position: usize) {
        self.touch(position, 0..0);
        let entry = self.blocks[position].entry;
        self.freed += usize::from(!entry.is_freed());
        let entry = Entry { content: Content::Freed, len: 0, count: 0, ..entry };
        self.blocks[position] = Block { entry, data: None, view: OnceLock::new() };
    }

    /// Frees the blocks that were added since there were `len`.
    pub fn take_back(&mut self, len: usize) {
        (len..self.blocks.len()).for_each(|position| self.forget(position));
    }

    /// Whether [`Store::compact`] has work to do.
    pub fn is_sparse(&self) -> bool {
        !self.is_foreign() && self.freed > self.blocks.len() / 2
    }

    /// Clears freed blocks away once they are the majority, which changes positions.
    pub fn compact(&mut self) -> Result<()> {
        if self.is_sparse() {
            let mut blocks = Table::new();
            self.blocks
                .iter()
                .filter(|block| !block.entry.is_freed())
                .try_for_each(|block| blocks.push(block.clone()))?;
            (self.blocks, self.freed, self.owners) = (blocks, 0, Owners::default());
        }
        Ok(())
    }

    /// Goes back, or forward, to a clone. The handles that were given out meanwhile are stale, and are not used again.
    pub fn restore(&mut self, other: &Self) -> Result<()> {
        let mut restored = Self { last_handle: self.last_handle.max(other.last_handle), ..other.clone() };
        while self.is_foreign() && (restored.blocks.len() as u64) < restored.last_handle {
            let entry = Entry { scope: Entry::LOOSE, ..Entry::new(Content::Freed, 0, 0) };
            restored.blocks.push(Block { entry, data: None, view: OnceLock::new() })?;
            restored.freed += 1;
        }
        *self = restored;
        Ok(())
    }

    /// A clone with a table of its own, so that the views which it makes are not kept alive by this store.
    pub fn detached(&self) -> Result<Self> {
        let mut blocks = Table::new();
        self.blocks
            .iter()
            .try_for_each(|block| blocks.push(Block { view: OnceLock::new(), ..block.clone() }))?;
        Ok(Self { blocks, ..self.clone() })
    }

    pub fn set_list(&mut self, position: usize, list: u32) {
        if self.blocks[position].entry.list != list {
            self.blocks[position].entry.list = list;
        }
    }
}

/// In `Entry::list`, where 0 means that nothing is known.
pub(crate) const IN_NO_LIST: u32 = 1;

impl Source for Store<'_> {
    #[inline]
    fn sdna(&self) -> &Sdna {
        &self.schema
    }

    fn decoder(&self) -> Option<Decoder> {
        self.decoder
    }

    fn ids_by_name(&self, ty: Struct<'_>, list: &dyn Fn() -> Unique) -> Option<std::sync::Arc<Unique>> {
        self.unique_ids(ty, list)
    }

    fn aliases(&self) -> &[Alias] {
        self.aliases
    }

    #[inline]
    fn len(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn entry(&self, position: usize) -> &Entry {
        &self.blocks[position].entry
    }

    #[inline]
    fn handle(&self, position: usize) -> usize {
        if self.is_foreign() { position + 1 } else { self.entry(position).address as usize }
    }

    #[inline]
    fn resolve(&self, address: u64, from: usize) -> Option<usize> {
        self.resolve_any(address, from).filter(|&position| !self.entry(position).is_freed())
    }

    #[inline]
    fn at_hand(&self, position: usize) -> Option<&[u8]> {
        self.resident(&self.blocks[position])
    }

    fn load(&self, position: usize, range: Range<usize>) -> Result<&[u8]> {
        self.load_range(position, range)
    }

    fn read_into(&self, position: usize, offset: usize, out: &mut [u8]) -> Result<()> {
        self.read_range(position, offset, out)
    }
}
