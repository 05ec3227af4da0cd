//! Containers: .blend files and save files, read without generated code.

pub(crate) mod atomic;
pub(crate) mod blend;
mod block;
mod compression;
pub(crate) mod native;
mod options;
mod set;

use std::path::Path;
use std::vec::Vec;
use std::{fmt, format};

use crate::error::{Error, ErrorKind, Result, error};
use crate::sdna::{Schema, Sdna};
use crate::value::path::{Step, Steps};
use crate::value::source::{self, Content, Source};
use crate::value::{Selection, ValueRef};
pub(crate) use atomic::replace;
pub use atomic::write_atomic;
pub use block::Block;
pub use compression::Compression;
pub use options::OpenOptions;

/// The kind of container that a [`File`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A .blend. Its version is Blender's: 249 for 2.49, and 304 for 3.4.
    Blend,
    /// One of this crate's save files. Its version is the program's own.
    Save,
    /// Records that the caller found in a format of its own.
    Records,
}

pub(crate) enum Container {
    Blend(blend::Addresses),
    Save(native::Header),
    Records,
}

/// A .blend or a save file, indexed but not converted.
///
/// ```no_run
/// let file = dna_runtime::File::open("scene.blend")?;
/// for object in file.get("Object")?.elements()? {
///     let object = object?;
///     println!("{} at x = {}", object.get("id.name")?.as_text()?, object.get("loc[0]")?.as_f64()?);
/// }
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub struct File {
    /// Decompressed.
    pub(crate) bytes: Vec<u8>,
    pub(crate) schema: Schema,
    pub(crate) blocks: Vec<source::Block>,
    pub(crate) container: Container,
    /// The compression around the whole container. A save file has its own inside.
    wrapper: Compression,
}

impl File {
    /// Reads a file, decompressing it if need be. [`OpenOptions`] sets the limit on that.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(path)
    }

    /// As [`File::open`], from a copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut copy = crate::raw::bytes_with_capacity(bytes.len())?;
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
        let (mut bytes, mut blocks) = (Vec::new(), Vec::new());
        for (name, run) in runs {
            let ty = schema.require_struct(name)?;
            let count = run.len().checked_div(ty.size()).filter(|count| count * ty.size() == run.len());
            let count = count
                .ok_or_else(|| error!(Value, "{} bytes are not a whole number of `{name}`", run.len()))?;
            let content = Content::Struct(ty.id());
            blocks.push(source::Block {
                offset: bytes.len(),
                len: run.len(),
                count,
                width: 1,
                address: 0,
                content,
                code: [0; 4],
            });
            bytes.extend_from_slice(run);
        }
        Ok(Self { bytes, schema, blocks, container: Container::Records, wrapper: Compression::None })
    }

    /// Whether a file that starts with these bytes is a .blend, a save file, or compressed. Eight are enough.
    pub fn recognises(start: &[u8]) -> bool {
        is_container(start) || Compression::of(start) != Compression::None
    }

    fn parse(bytes: Vec<u8>, limit: usize) -> Result<Self> {
        let wrapper = Compression::of(&bytes);
        let mut bytes = wrapper.unwrap(bytes, limit)?;
        let (schema, blocks, container);
        if bytes.starts_with(blend::MAGIC) {
            let addresses;
            (schema, blocks, addresses) = blend::index(&bytes)?;
            container = Container::Blend(addresses);
        } else if bytes.starts_with(&native::MAGIC) {
            let header = native::Header::decode(&bytes)?;
            bytes = header.unpack(bytes, limit)?;
            (schema, blocks) = native::index(&header, &bytes)?;
            native::verify(&header, &bytes, &blocks)?;
            container = Container::Save(header);
        } else {
            return Err(unknown_format(&bytes));
        }
        Ok(Self { bytes, schema, blocks, container, wrapper })
    }

    /// The file's own tables.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The kind of container.
    pub fn format(&self) -> Format {
        match self.container {
            Container::Blend(_) => Format::Blend,
            Container::Save(_) => Format::Save,
            Container::Records => Format::Records,
        }
    }

    /// The version that [`Format`] describes.
    pub fn version(&self) -> u32 {
        match &self.container {
            Container::Blend(addresses) => addresses.version,
            Container::Save(header) => header.version,
            Container::Records => 0,
        }
    }

    /// How it was compressed.
    pub fn compression(&self) -> Compression {
        match &self.container {
            Container::Save(header) if self.wrapper == Compression::None => header.compression,
            _ => self.wrapper,
        }
    }

    /// The whole file, decompressed. The offsets of blocks and of errors count these bytes.
    pub fn decompressed(&self) -> &[u8] {
        &self.bytes
    }

    /// The value at a path such as `Object["Cube"].loc[0]`. A bare struct name gives all its top-level blocks.
    pub fn get(&self, path: &str) -> Result<ValueRef<'_>> {
        self.select(path)?.one()
    }

    /// As [`File::get`], for a path that may have `[*]`.
    pub fn select<'p>(&self, path: &'p str) -> Result<Selection<'_, 'p>> {
        let mut steps = Steps::for_selection(path)?;
        let Some(Step::Name(name)) = steps.next()? else {
            return Err(error!(Path, "a path starts with the name of a struct, as in `Object[0].loc`"));
        };
        ValueRef::records(self, self.schema.require_struct(name)?.id()).walk(steps)
    }

    /// The file's bytes, compressed in the way that it was.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.pack(self.bytes.clone())
    }

    /// Compresses a patched copy of the file's bytes.
    pub(crate) fn pack(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        match &self.container {
            Container::Blend(_) => self.wrapper.wrap(bytes),
            Container::Save(header) => self.wrapper.wrap(header.pack(bytes)?),
            Container::Records => {
                Err(error!(Unsupported, "only the code that found these records can write them"))
            }
        }
    }

    /// Writes [`File::to_bytes`] as [`write_atomic`] does.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        match (self.compression(), self.format()) {
            (Compression::None, Format::Blend | Format::Save) => write_atomic(path, &self.bytes),
            _ => write_atomic(path, &self.to_bytes()?),
        }
    }
}

fn is_container(start: &[u8]) -> bool {
    start.starts_with(blend::MAGIC) || start.starts_with(&native::MAGIC)
}

fn unknown_format(bytes: &[u8]) -> Error {
    let cause = if bytes.starts_with(b"version https://git-lfs") {
        "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`".into()
    } else if bytes.is_empty() {
        "the file is empty".into()
    } else if blend::MAGIC.starts_with(bytes) || native::MAGIC.starts_with(bytes) {
        return Error::damaged(bytes.len(), "truncated: the file ends inside its magic number");
    } else {
        format!(
            "not a .blend or a save file: wrong magic number `{}`",
            bytes[..bytes.len().min(8)].escape_ascii()
        )
    };
    Error::at(ErrorKind::UnknownFormat, 0, cause)
}

impl Source for File {
    fn sdna(&self) -> &Sdna {
        &self.schema
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn blocks(&self) -> &[source::Block] {
        &self.blocks
    }

    fn resolve(&self, address: u64, from: usize) -> Option<usize> {
        match &self.container {
            Container::Blend(addresses) => addresses.resolve(&self.blocks, address, from),
            Container::Save(_) => native::find(&self.blocks, address, |block| block.address),
            Container::Records => None,
        }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File")
            .field("format", &self.format())
            .field("version", &self.version())
            .field("blocks", &self.blocks.len())
            .finish_non_exhaustive()
    }
}
