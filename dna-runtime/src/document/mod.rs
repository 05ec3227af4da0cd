//! A program's own structs, in blocks that can be saved, opened and edited by any of its versions.

mod access;
mod aligned;
mod array;
mod list;
mod patch_blend;
mod route;
mod save;
mod stored;
mod stream;
mod target;
mod view;
mod working;

use std::collections::BTreeSet;
use std::path::Path;
use std::string::String;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::vec::Vec;
use std::{fmt, format};

use crate::error::{Error, Result, error};
use crate::file::{Container, File, native};
use crate::member::{DnaStruct, Element, Ptr};
use crate::reconstruct::merge::Unused;
use crate::sdna::{Primitive, Schema};
pub use array::ArrayMut;
pub use list::{List, ListMut};
pub(crate) use route::Type;
pub use save::SaveOptions;
use stored::Stored;
pub use stream::Stream;
pub use target::Target;
pub(crate) use target::Want;
pub use view::DocumentView;
use working::Working;

/// Blocks of structs, numbers and text, linked by [`Ptr`] handles.
///
/// A document that was opened from a file converts each block when it is first used, and keeps whatever the
/// program's schema does not know, so that saving loses nothing.
///
/// ```
/// # fn edit<Light: dna_runtime::DnaStruct>(schema: dna_runtime::Schema) -> dna_runtime::Result<()> {
/// use dna_runtime::Document;
///
/// let mut doc = Document::new(schema.clone());
/// let light = doc.alloc(Light::default());
/// doc.set_root(light);
/// doc.save("scene.sdna")?;
///
/// let doc = Document::open("scene.sdna", schema)?;
/// let light: &Light = doc.get(doc.root()?)?;
/// # Ok(()) }
/// ```
pub struct Document {
    program: Schema,
    stored: Option<Stored>,
    /// In order of handle. Freed ones stay until they are the majority.
    blocks: Vec<Block>,
    freed: usize,
    last_handle: usize,
    root: usize,
    version: u32,
    /// Stored names of structs and members whose values in the file may be lost.
    discards: BTreeSet<(String, String)>,
    unused: Unused,
    /// Why an allocation, which cannot fail, gave a null pointer. Saving reports it.
    failed_allocation: Option<Error>,
}

struct Block {
    handle: usize,
    /// Its position in the file, or `NEW` or `FREED`.
    stored: u32,
    /// For a .blend's raw block: what a pointer to it said that it holds.
    pointee: AtomicU8,
    /// Its contents in the program's layout, once those differ from the file's bytes.
    working: OnceLock<std::boxed::Box<Working>>,
}

impl Block {
    const NEW: u32 = u32::MAX;
    const FREED: u32 = u32::MAX - 1;

    fn new(handle: usize, stored: u32, working: Option<Working>) -> Self {
        let working = working.map_or_else(OnceLock::new, |working| std::boxed::Box::new(working).into());
        Self { handle, stored, pointee: AtomicU8::new(0), working }
    }

    fn edits(&self) -> impl Iterator<Item = &Working> {
        self.working.get().into_iter().flat_map(|working| working.chain()).filter(|working| working.edited)
    }
}

impl Document {
    /// An empty document for the structs of a generated module.
    pub fn new(schema: Schema) -> Self {
        Self {
            program: schema,
            stored: None,
            blocks: Vec::new(),
            freed: 0,
            last_handle: 0,
            root: 0,
            version: 0,
            discards: BTreeSet::new(),
            unused: Unused::Keep,
            failed_allocation: None,
        }
    }

    /// Opens a save file or a .blend. Every checksum of a save file is verified.
    pub fn open(path: impl AsRef<Path>, schema: Schema) -> Result<Self> {
        let path = path.as_ref();
        Self::from_file(File::open(path)?, schema).map_err(|error| error.within(path.display()))
    }

    /// As [`Document::open`], from a copy of `bytes`.
    pub fn from_bytes(bytes: &[u8], schema: Schema) -> Result<Self> {
        Self::from_file(File::from_bytes(bytes)?, schema)
    }

    /// As [`Document::open`], from a file that is already indexed.
    pub fn from_file(file: File, schema: Schema) -> Result<Self> {
        let mut doc = Self::new(schema);
        let (last_handle, root) = match &file.container {
            Container::Save(header) => (header.last_handle, header.root),
            _ => (file.blocks.len() as u64, file.root().map_or(0, |root| root.index() as u64 + 1)),
        };
        let too_many = || error!(Limit, "the file has used more handles than a pointer of this build holds");
        doc.last_handle = usize::try_from(last_handle)
            .ok()
            .filter(|_| file.blocks.len() < Block::FREED as usize)
            .ok_or_else(too_many)?;
        (doc.root, doc.version) = (usize::try_from(root).map_err(|_| too_many())?, file.version());
        let is_save = matches!(file.container, Container::Save(_));
        let handles = file
            .blocks
            .iter()
            .zip(1..)
            .map(|(block, position)| if is_save { block.address as usize } else { position });
        doc.blocks = handles.zip(0..).map(|(handle, stored)| Block::new(handle, stored, None)).collect();
        doc.stored = Some(Stored::new(file, &doc.program)?);
        Ok(doc)
    }

    /// The program's schema.
    pub fn schema(&self) -> &Schema {
        &self.program
    }

    /// The file as it was opened, for reading by path what the program has no structs for. It shows no edits.
    pub fn file(&self) -> Option<&File> {
        self.stored.as_ref().map(|stored| &stored.file)
    }

    /// The block that reading starts from. In a .blend that is `FileGlobal`.
    pub fn root<T: Target + ?Sized>(&self) -> Result<Ptr<T>> {
        self.cast(self.root_block()?).map_err(|error| error.within("the root"))
    }

    #[inline]
    pub(crate) fn root_block(&self) -> Result<Ptr<()>> {
        Some(Ptr::from_handle(self.root))
            .filter(|root| !root.is_null())
            .ok_or_else(|| error!(Pointer, "the document has no root"))
    }

    /// Makes this block the root. A .blend cannot store another root.
    pub fn set_root<T: ?Sized>(&mut self, root: Ptr<T>) {
        self.root = root.handle();
    }

    /// The program's own version number, for changes of meaning that no schema shows. In a .blend it is Blender's.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Raises the version number. It never goes down, so an old build cannot make a new one migrate twice.
    pub fn set_version(&mut self, version: u32) {
        self.version = self.version.max(version);
    }

    /// How many blocks there are, whether or not the program knows their types.
    pub fn block_count(&self) -> usize {
        self.blocks.len() - self.freed
    }

    /// Adds a block with one value.
    ///
    /// A struct from another generated module gives a null pointer, and makes saving fail with the reason.
    pub fn alloc<T: Element>(&mut self, value: T) -> Ptr<T> {
        self.alloc_array(&[value]).cast()
    }

    /// Adds a block with a copy of `values`.
    pub fn alloc_array<T: Element>(&mut self, values: &[T]) -> Ptr<[T]> {
        let working = Type::of::<T>(&self.program)
            .and_then(|ty| Working::new(&self.program, ty, T::WIDTH, bytemuck::cast_slice(values)));
        self.push(Block::NEW, working.map(Some))
    }

    /// Adds a block of text.
    pub fn alloc_text(&mut self, text: &str) -> Ptr<str> {
        self.push(
            Block::NEW,
            Working::new(&self.program, Type::Primitive(Primitive::Char), 1, text.as_bytes()).map(Some),
        )
    }

    fn push<T: ?Sized>(&mut self, stored: u32, working: Result<Option<Working>>) -> Ptr<T> {
        let handle =
            self.last_handle.checked_add(1).ok_or_else(|| error!(Limit, "every handle has been used"));
        match handle.and_then(|handle| Ok(Block::new(handle, stored, working?))) {
            Ok(block) => {
                self.last_handle = block.handle;
                self.blocks.push(block);
                Ptr::from_handle(self.last_handle)
            }
            Err(error) => {
                self.failed_allocation.get_or_insert(error.within("an allocation failed"));
                Ptr::NULL
            }
        }
    }

    /// Adds a copy of a block, with the members that the program does not know. A list node's copy is in no list.
    pub fn duplicate<T: ?Sized>(&mut self, original: Ptr<T>) -> Result<Ptr<T>> {
        self.refuse_in_blend("adding")?;
        let block = &self.blocks[self.position(original.handle())?];
        let copy = self.push(block.stored, Ok(block.working.get().map(|working| (**working).clone())));
        self.position(copy.handle())?;
        if self.links(copy.handle()).is_ok_and(|links| links != [0, 0]) {
            self.set_links(copy.handle(), [0, 0])?;
        }
        Ok(copy)
    }

    /// Removes a block, but not those that it points to. Other pointers to it become stale.
    pub fn free<T: ?Sized>(&mut self, block: Ptr<T>) -> Result<()> {
        self.refuse_in_blend("freeing")?;
        let position = self.position(block.handle())?;
        self.blocks[position] = Block::new(block.handle(), Block::FREED, None);
        self.freed += 1;
        if self.freed > self.blocks.len() / 2 {
            self.blocks.retain(|block| block.stored != Block::FREED);
            self.freed = 0;
        }
        Ok(())
    }

    fn is_blend(&self) -> bool {
        self.stored.as_ref().is_some_and(|stored| stored.is_blend)
    }

    pub(crate) fn refuse_in_blend(&self, doing: &str) -> Result<()> {
        if self.is_blend() {
            return Err(error!(
                Unsupported,
                "{doing} blocks in a .blend is not supported: only existing values can be changed"
            ));
        }
        Ok(())
    }

    #[inline]
    fn position(&self, handle: usize) -> Result<usize> {
        match native::find(&self.blocks, handle as u64, |block| block.handle as u64) {
            Some(position) if self.blocks[position].stored != Block::FREED => Ok(position),
            _ => Err(no_block(handle, self.last_handle)),
        }
    }
}

#[cold]
fn no_block(handle: usize, last_handle: usize) -> Error {
    let cause = match handle {
        0 => "the pointer is null".into(),
        _ if handle <= last_handle => format!("pointer #{handle} is stale: its block was freed"),
        _ => format!("pointer #{handle} is not from this document"),
    };
    Error::new(crate::ErrorKind::Pointer, cause)
}

impl Document {
    /// Every block of exactly this struct, in order. In a .blend, as in a path, those are its IDs.
    pub fn all<T: DnaStruct>(&self) -> Result<Vec<Ptr<T>>> {
        let ty = Type::of::<T>(&self.program)?;
        if let (Some(stored), Type::Struct(id)) = (&self.stored, ty) {
            stored.require(self.program.get(id))?;
        }
        let matches = move |block: &&Block| match self.stored_block(block) {
            Some((stored, entry)) => entry.is_top_level() && stored.own_type(entry.content) == Some(ty),
            None => block.working.get().is_some_and(|working| working.ty == ty),
        };
        Ok(self.blocks.iter().filter(matches).map(|block| Ptr::from_handle(block.handle)).collect())
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("blocks", &self.block_count())
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}

/// The root, as the bytes of an array of one struct, for tests of schemas that have no generated code.
/// A document without a root gets `count` defaults.
#[doc(hidden)]
pub fn records_mut(doc: &mut Document, id: crate::sdna::StructId, count: usize) -> Result<&mut [u8]> {
    let ty = Type::Struct(id);
    if doc.root == 0 {
        let entry = doc
            .program
            .struct_at(id.index())
            .ok_or_else(|| error!(Schema, "the struct is from another schema"))?;
        let working = Working::new(&doc.program, ty, 1, &entry.default_bytes().repeat(count));
        doc.root = doc.push::<u8>(Block::NEW, working.map(Some)).handle();
    }
    doc.bytes_mut(doc.root, ty.all())
}
