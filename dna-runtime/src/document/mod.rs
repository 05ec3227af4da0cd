//! A program's own structs, in blocks that can be saved, opened and edited by any of its versions.

mod access;
mod array;
mod blocks;
mod list;
mod pairs;
mod paths;
mod records;
mod replaced;
mod report;
mod route;
mod save;
mod schemas;
mod stream;
mod target;
mod view;

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};
use std::vec::Vec;

use triomphe::Arc;

use crate::error::{Error, Result, error};
use crate::file::File;
use crate::format::Origin;
use crate::member::Ptr;
use crate::sdna::Schema;
use crate::store::Store;
pub(crate) use crate::store::Type;
pub use array::{ArrayMut, Record};
pub(crate) use array::{RawArray, Removed};
pub(crate) use list::OwnList;
pub use list::{List, ListMut};
use pairs::Pairs;
pub use save::SaveOptions;
use schemas::Losses;
pub use stream::Stream;
pub use target::Target;
pub(crate) use target::Want;
pub use view::DocumentView;

/// Blocks of structs, numbers and text, linked by [`Ptr`] handles.
///
/// A document that was opened from a file converts each block when it is first used, and keeps whatever the
/// program's schema does not know, so that saving loses nothing.
///
/// ```
/// use dna_headers::dna; // or your own generated module
/// use dna_runtime::Document;
///
/// let mut doc = Document::new(dna::schema());
/// let light = doc.alloc(dna::Light { power: 40.0, ..Default::default() });
/// doc.set_root(light);
/// let bytes = doc.to_bytes()?;
///
/// let doc = Document::from_bytes(&bytes, dna::schema())?;
/// assert_eq!(doc.get(doc.root::<dna::Light>()?)?.power, 40.0);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub struct Document {
    program: Schema,
    /// In a schema that holds both the file's members and the program's, or else in a foreign file's own.
    store: Store<'static>,
    pairs: Arc<Pairs>,
    /// The positions of the blocks whose views have edits that the store lacks.
    dirty: Vec<usize>,
    /// The store with those edits, for what cannot change the document. The next edit drops it.
    settled: OnceLock<std::boxed::Box<Result<Store<'static>>>>,
    losses: Losses,
    file: Option<File>,
    origin: Arc<Origin>,
    /// The handles above this were given out to the program.
    last_stored_handle: u64,
    removed: Removed,
    /// What each [`Record`] points to.
    held: Mutex<Vec<std::sync::Weak<[usize]>>>,
    /// Why an allocation, which cannot fail, gave a null pointer. The next save reports it.
    failed_allocation: Mutex<Option<Error>>,
    id: u64,
}

/// A state of a [`Document`] to go back to. It shares with the document all that has not changed since.
#[derive(Clone)]
pub struct Checkpoint {
    store: Store<'static>,
    pairs: Arc<Pairs>,
    dirty: Vec<usize>,
    losses: Losses,
    document: u64,
}

impl Document {
    /// An empty document for the structs of a generated module.
    pub fn new(schema: Schema) -> Self {
        let mut doc = Self::around(File::of(Origin::empty(schema.clone())), schema);
        doc.losses.blocked = doc.take_over().err();
        doc.file = None;
        doc
    }

    fn around(file: File, program: Schema) -> Self {
        static DOCUMENTS: AtomicU64 = AtomicU64::new(0);
        Self {
            pairs: Arc::new(Pairs::none(&program)),
            program,
            store: file.store.clone(),
            dirty: Vec::new(),
            settled: OnceLock::new(),
            losses: Losses::default(),
            origin: file.origin.clone(),
            file: Some(file),
            last_stored_handle: 0,
            removed: Removed::default(),
            held: Mutex::default(),
            failed_allocation: Mutex::new(None),
            id: DOCUMENTS.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// Opens a save file, a .blend or a .bullet. Every checksum of a save file is verified.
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
        let mut doc = Self::around(file, schema);
        doc.take_over().map(|()| doc)
    }

    /// The program's schema.
    #[inline]
    pub fn schema(&self) -> &Schema {
        &self.program
    }

    /// The file as it was opened. It shows no edits; [`Document::value`] and [`Document::to_file`] do.
    pub fn file(&self) -> Option<&File> {
        self.file.as_ref()
    }

    /// The block that reading starts from. In a .blend that is `FileGlobal`.
    pub fn root<T: Target + ?Sized>(&self) -> Result<Ptr<T>> {
        self.cast(self.root_block()?).map_err(|error| error.within("the root"))
    }

    #[inline]
    pub(crate) fn root_block(&self) -> Result<Ptr<()>> {
        Some(Ptr::from_handle(self.store.root as usize))
            .filter(|root| !root.is_null())
            .ok_or_else(|| error!(Pointer, "the document has no root"))
    }

    /// Makes this block the root. A .blend cannot store another root.
    pub fn set_root<T: ?Sized>(&mut self, root: Ptr<T>) {
        self.begin_edit();
        self.store.root = root.handle() as u64;
    }

    /// The program's own version number, for changes of meaning that no schema shows. In a .blend it is Blender's.
    pub fn version(&self) -> u32 {
        self.store.version
    }

    /// Raises the version number. It never goes down, so an old build cannot make a new one migrate twice.
    pub fn set_version(&mut self, version: u32) {
        self.begin_edit();
        self.store.version = self.store.version.max(version);
    }

    /// How many blocks there are, whether or not the program knows their types.
    pub fn block_count(&self) -> usize {
        self.store.live_count()
    }

    /// The present state, for [`Document::restore`]. It costs the blocks that change afterwards.
    ///
    /// ```
    /// # fn undo(doc: &mut dna_runtime::Document) -> dna_runtime::Result<()> {
    /// let before = doc.checkpoint();
    /// doc.set("Light[0].power", 5.0)?;
    /// let after = doc.checkpoint();
    /// doc.restore(&before)?; // undo
    /// doc.restore(&after)?; // redo
    /// # Ok(()) }
    /// ```
    pub fn checkpoint(&self) -> Checkpoint {
        let (store, pairs, dirty) = (self.store.clone(), self.pairs.clone(), self.dirty.clone());
        Checkpoint { store, pairs, dirty, losses: self.losses.clone(), document: self.id }
    }

    /// Goes back, or forward, to a checkpoint of this document. A handle to a block that the checkpoint lacks is stale.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.document != self.id {
            return Err(error!(Value, "the checkpoint is of another document"));
        }
        self.settled.take();
        self.store.restore(&checkpoint.store)?;
        (self.pairs, self.dirty) = (checkpoint.pairs.clone(), checkpoint.dirty.clone());
        (self.losses, self.removed) = (checkpoint.losses.clone(), Removed::default());
        // If an edit does not fit, saving says so. Until then, the next checkpoint need not carry these along.
        _ = self.settle();
        Ok(())
    }

    /// Comes before every change.
    #[inline]
    fn begin_edit(&mut self) {
        self.drop_settled();
        self.removed.clear();
    }

    #[inline]
    fn drop_settled(&mut self) {
        if self.settled.get().is_some() {
            self.settle_for_good();
        }
    }

    /// What was settled once would be settled again at each read, so the store now takes it in.
    #[cold]
    fn settle_for_good(&mut self) {
        if self.settled.take().is_some_and(|settled| settled.is_ok()) {
            _ = self.settle();
        }
    }

    /// Writes the edits of all views to the store.
    fn settle(&mut self) -> Result<()> {
        self.settled.take();
        while let Some(&position) = self.dirty.last() {
            self.pairs.settle(&mut self.store, position)?;
            self.dirty.pop();
        }
        Ok(())
    }

    /// The store with every edit, to change directly.
    pub(crate) fn store_mut(&mut self) -> Result<&mut Store<'static>> {
        self.removed.clear();
        self.settle().map(|()| &mut self.store)
    }

    /// The store with every edit.
    fn settled(&self) -> Result<&Store<'static>> {
        if self.dirty.is_empty() {
            return Ok(&self.store);
        }
        let settled = self.settled.get_or_init(|| {
            let mut store = self.store.clone();
            self.dirty
                .iter()
                .rev()
                .try_for_each(|&position| self.pairs.settle(&mut store, position))
                .map(|()| store)
                .into()
        });
        (**settled).as_ref().map_err(Error::clone)
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("blocks", &self.block_count())
            .field("version", &self.version())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").field("blocks", &self.store.live_count()).finish_non_exhaustive()
    }
}
