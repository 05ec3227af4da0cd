//! .blend files, .bullet files and save files, read and edited without generated code.

mod block;
mod options;

use std::fmt;
use std::path::Path;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use triomphe::Arc;

use crate::error::{Result, error};
use crate::format::{Changes, Origin, Stream, records};
pub use crate::format::{Compression, Format};
pub use crate::os::atomic::{write_atomic, write_atomic_with};
use crate::sdna::Schema;
use crate::store::Store;
use crate::value::source::{Content, Source};
use crate::value::{Alias, Decoder, Selection, Value, ValueRef};
pub use block::{Block, Link};
pub use options::OpenOptions;

/// A .blend, a .bullet or a save file, indexed but not converted.
///
/// A clone shares all that neither side changes afterwards, and takes constant time.
///
/// ```no_run
/// let file = dna_runtime::File::open("scene.blend")?;
/// for object in file.get("Object")?.elements()? {
///     let object = object?;
///     println!("{} at x = {}", object.get("id.name")?.as_text()?, object.get("loc[0]")?.as_f64()?);
/// }
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct File {
    pub(crate) store: Store<'static>,
    pub(crate) origin: Arc<Origin>,
    /// The edited file, with the offset of each block in it.
    rendered: OnceLock<Arc<(Vec<u8>, Vec<usize>)>>,
}

impl File {
    /// Reads a file, decompressing it if need be. [`OpenOptions`] sets the limit on that, or reads only what is needed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(path)
    }

    /// As [`File::open`], from a copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut copy = crate::raw::with_capacity(bytes.len())?;
        copy.extend_from_slice(bytes);
        Self::from_vec(copy)
    }

    /// As [`File::open`], taking over `bytes` without a copy.
    pub fn from_vec(bytes: Vec<u8>) -> Result<Self> {
        OpenOptions::new().from_vec(bytes)
    }

    /// Presents runs of structs as top-level blocks, so that paths work on a foreign format.
    ///
    /// Each run is a struct's name and the bytes of a whole number of them. Pointers read as null.
    pub fn from_records(schema: Schema, runs: &[(&str, &[u8])]) -> Result<Self> {
        records::read(schema, runs).map(Self::of)
    }

    pub(crate) fn of(origin: Origin) -> Self {
        Self::with(origin.store.clone(), Arc::new(origin))
    }

    pub(crate) fn with(store: Store<'static>, origin: Arc<Origin>) -> Self {
        Self { store, origin, rendered: OnceLock::new() }
    }

    /// Whether a file that starts with these bytes is a .blend, a .bullet, a save file, or compressed. Eight are enough.
    pub fn recognises(start: &[u8]) -> bool {
        crate::format::recognises(start)
    }

    /// The file's own tables.
    pub fn schema(&self) -> &Schema {
        &self.store.schema
    }

    /// As [`File::schema`], with the length of the rows behind each pointer, which only a save file's blocks tell.
    #[doc(hidden)]
    pub fn schema_with_rows(&self) -> Result<Schema> {
        let rows = self.store.rows()?;
        if rows.is_empty() {
            return Ok(self.schema().clone());
        }
        let mut sdna = (**self.schema()).clone();
        rows.into_iter().for_each(|(owner, position, row)| sdna.set_row(owner, position, row as u32));
        Ok(sdna.into())
    }

    /// The kind of container.
    pub fn format(&self) -> Format {
        self.origin.format()
    }

    /// The version that [`Format`] describes.
    pub fn version(&self) -> u32 {
        self.store.version
    }

    /// How it was compressed.
    pub fn compression(&self) -> Compression {
        self.origin.compression()
    }

    /// What is wrong with the file, but did not keep it from being read.
    pub fn warnings(&self) -> &[String] {
        &self.origin.warnings
    }

    /// Whether it may differ from the file that was read.
    pub fn is_edited(&self) -> bool {
        self.store.is_edited
    }

    /// Lets paths use other names than the stored ones. A stored name always comes first.
    pub fn set_aliases(&mut self, aliases: &'static [Alias]) {
        self.store.aliases = aliases;
    }

    /// Has its texts and names read in another encoding than UTF-8.
    pub fn set_decoder(&mut self, decoder: Decoder) {
        self.store.decoder = Some(decoder);
    }

    /// The whole file, decompressed. The offsets of blocks and of errors count these bytes.
    ///
    /// For a file that was edited, or is read on demand, this makes a copy. It is empty if that fails, and
    /// [`File::to_bytes`] then says why.
    pub fn decompressed(&self) -> &[u8] {
        let unedited = (!self.store.is_edited).then(|| self.store.image.load(0..self.store.image.len()));
        unedited.map_or_else(|| &self.rendered().0[..], Result::unwrap_or_default)
    }

    fn rendered(&self) -> &(Vec<u8>, Vec<usize>) {
        self.rendered.get_or_init(|| {
            let (mut bytes, mut offsets) = (Vec::new(), std::vec![usize::MAX; self.store.len()]);
            let written = self
                .origin
                .render(&self.store, &mut bytes, &mut |position, offset| offsets[position] = offset);
            Arc::new(if written.is_ok() { (bytes, offsets) } else { Default::default() })
        })
    }

    /// An edit that fails may have used up handles, or copied a shared array. That changes no value, but it must
    /// not change the bytes of a file that had no edit.
    fn edit<T>(&mut self, job: impl FnOnce(&mut Store<'static>) -> Result<T>) -> Result<T> {
        self.rendered = OnceLock::new();
        let unedited = (!self.store.is_edited).then(|| self.store.clone());
        let result = job(&mut self.store);
        if let (Err(_), Some(unedited)) = (&result, unedited) {
            self.store = unedited;
        }
        result
    }

    /// The value at a path such as `Object["Cube"].loc[0]`. A bare struct name gives all its blocks.
    pub fn get(&self, path: &str) -> Result<ValueRef<'_>> {
        self.select(path)?.one()
    }

    /// As [`File::get`], for a path that may have `[*]`.
    pub fn select<'p>(&self, path: &'p str) -> Result<Selection<'_, 'p>> {
        self.store.select(None, path, &mut ())
    }

    /// As [`File::select`]. With `block`, the path starts at the block with that [`Block::index`].
    pub fn select_in<'p>(&self, block: Option<usize>, path: &'p str) -> Result<Selection<'_, 'p>> {
        self.store.select(block.map(|block| self.require_block(block)).transpose()?, path, &mut ())
    }

    /// Sets every value that `path` selects, and returns how many those are. After an error nothing has changed.
    ///
    /// A pointer takes null, a pointer to a block, or the text, list or struct that it is to point to. An array
    /// that has another owner is copied first. Otherwise no byte changes but those of the values.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<usize> {
        self.edit(|store| store.set(None, path, &value.into()))
    }

    /// As [`File::set`], for a path that starts at the block with this [`Block::index`].
    pub fn set_in(&mut self, block: usize, path: &str, value: impl Into<Value>) -> Result<usize> {
        let block = self.require_block(block)?;
        self.edit(|store| store.set(Some(block), path, &value.into()))
    }

    /// Gives the values that `path` selects these bytes, which are laid out as a packed copy of their [`Array`] is.
    ///
    /// With `block`, the path starts there. A value that holds a pointer is refused.
    ///
    /// [`Array`]: crate::value::Array
    pub fn set_bytes(&mut self, block: Option<usize>, path: &str, bytes: &[u8]) -> Result<()> {
        let block = block.map(|block| self.require_block(block)).transpose()?;
        self.edit(|store| store.set_bytes(block, path, bytes))
    }

    /// Adds an element at the end of a list, or of an array behind a pointer. For a bare struct name, adds a block.
    ///
    /// ```no_run
    /// use dna_runtime::{File, Value};
    ///
    /// let mut file = File::open("scene.blend")?;
    /// let marker = Value::members([("$type", "TimeMarker".into()), ("name", "cut".into()), ("frame", 24.into())]);
    /// file.push("Scene[0].markers", marker)?;
    /// file.remove("Scene[0].markers[0]")?;
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn push(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        self.edit(|store| store.append(None, path, &value.into()))
    }

    /// As [`File::push`], for a path that starts at the block with this [`Block::index`].
    pub fn push_in(&mut self, block: usize, path: &str, value: impl Into<Value>) -> Result<()> {
        let block = self.require_block(block)?;
        self.edit(|store| store.append(Some(block), path, &value.into()))
    }

    /// Frees the block with this [`Block::index`], as [`File::remove`] does. A node leaves its list first.
    pub fn remove_block(&mut self, block: usize) -> Result<()> {
        let block = self.require_block(block)?;
        self.edit(|store| store.remove_block(block))
    }

    /// Copies these IDs of another .blend of the same version with their data, and returns the indices of the copies.
    ///
    /// A pointer to any other ID of `source` becomes one to the block that `outside` gives for that, or null. After an
    /// error nothing has changed.
    pub fn import(
        &mut self,
        source: &Self,
        ids: &[usize],
        outside: impl Fn(usize) -> Option<usize>,
    ) -> Result<std::ops::Range<usize>> {
        let form = |file: &Self| {
            (file.format(), file.version(), file.schema().pointer_len(), file.schema().endian())
        };
        if self.format() != Format::Blend || form(self) != form(source) {
            return Err(error!(
                Unsupported,
                "IDs go only between .blend files of one version, pointer size and byte order"
            ));
        } else if let Some(part) =
            ids.iter().find(|&&id| source.block(id).is_none_or(|id| id.code().len() != 2))
        {
            return Err(error!(Pointer, "block {part} is not an ID"));
        }
        let mut store = self.store.clone();
        let outside = |block| outside(block).filter(|&own| self.block(own).is_some());
        let copies = store.import_some(&source.store, ids, &outside)?;
        (self.store, self.rendered) = (store, OnceLock::new());
        Ok(copies)
    }

    fn require_block(&self, index: usize) -> Result<usize> {
        self.block(index).map(Block::index).ok_or_else(|| error!(Pointer, "there is no block {index}"))
    }

    /// Takes an element out of its list or array, frees a block such as `Object["Cube"]`, or makes a pointer null.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        self.edit(|store| store.remove(path))
    }

    /// The file's bytes, compressed in the way that it was. Without edits, they are those that were read.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.encode(&Changes::default())
    }

    pub(crate) fn encode(&self, changes: &Changes) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.origin.write(&self.store, changes, &mut bytes).map(|()| bytes)
    }

    /// Writes [`File::to_bytes`] as [`write_atomic`] does, a piece at a time.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_as(path.as_ref(), &Changes::default())
    }

    /// Writes [`File::to_bytes`] a piece at a time.
    pub fn write_to(&self, out: &mut dyn std::io::Write) -> Result<()> {
        self.origin.write(&self.store, &Changes::default(), &mut Stream(out))
    }

    pub(crate) fn save_as(&self, path: &Path, changes: &Changes) -> Result<()> {
        write_atomic_with(path, |out| self.origin.write(&self.store, changes, &mut Stream(out)))
    }

    fn is_typed(&self, position: usize) -> bool {
        self.store.entry(position).content != Content::Raw
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File")
            .field("format", &self.format())
            .field("version", &self.version())
            .field("blocks", &self.store.live_count())
            .finish_non_exhaustive()
    }
}
