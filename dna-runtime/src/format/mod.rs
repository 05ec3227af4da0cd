//! From bytes to a store and back. Only these modules know a container.

mod blend;
mod bullet;
mod chunks;
mod compression;
mod disk;
pub(crate) mod records;
pub(crate) mod save;
mod sink;

use std::borrow::Cow;
use std::format;
use std::string::String;
use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result, error};
use crate::sdna::Schema;
use crate::store::{Image, Store};
pub use compression::Compression;
pub(crate) use compression::default_limit;
pub(crate) use disk::Disk;
pub(crate) use sink::{Sink, Stream};

/// The kind of container that a [`File`](crate::File) came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A .blend. Its version is Blender's: 249 for 2.49, and 304 for 3.4.
    Blend,
    /// One of this crate's save files. Its version is the program's own.
    Save,
    /// Records that the caller found in a format of its own.
    Records,
    /// A .bullet file of the Bullet physics library. Its version is Bullet's: 289 for 2.89.
    Bullet,
}

#[derive(Clone)]
enum Container {
    Blend(chunks::Framing),
    Bullet,
    Save(save::Header),
    Records,
}

/// A file as it was read: all that writing a store of its blocks needs, beside that store.
#[derive(Clone)]
pub(crate) struct Origin {
    pub store: Store<'static>,
    pub warnings: Vec<String>,
    container: Container,
    /// The compression around the whole container. A save file has its own inside.
    wrapper: Compression,
    /// The bytes of a compressed file, which compressing again would not give.
    packed: Option<triomphe::Arc<Vec<u8>>>,
}

/// What differs from the file as it was read.
#[derive(Default)]
pub(crate) struct Changes {
    /// Blocks are converted to this schema, and their padding is cleared.
    pub schema: Option<Schema>,
    pub compression: Option<Compression>,
}

/// Is told the offset at which each block is written.
pub(crate) type Placed<'a> = &'a mut dyn FnMut(usize, usize);

const MAGICS: [&[u8]; 3] = [blend::MAGIC, bullet::MAGIC, &save::MAGIC];

fn is_container(start: &[u8]) -> bool {
    MAGICS.iter().any(|magic| start.starts_with(magic))
}

pub(crate) fn recognises(start: &[u8]) -> bool {
    is_container(start) || Compression::of(start) != Compression::None
}

pub(crate) fn unknown_format(bytes: &[u8]) -> Error {
    let cause = if bytes.starts_with(b"version https://git-lfs") {
        "this is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`".into()
    } else if bytes.is_empty() {
        "the file is empty".into()
    } else if MAGICS.iter().any(|magic| magic.starts_with(bytes)) {
        return Error::damaged(bytes.len(), "truncated: the file ends inside its magic number");
    } else {
        format!(
            "not a .blend, a .bullet or a save file: wrong magic number `{}`",
            bytes[..bytes.len().min(8)].escape_ascii()
        )
    };
    Error::at(ErrorKind::UnknownFormat, 0, cause)
}

impl Origin {
    fn new(store: Store<'static>, container: Container) -> Self {
        Self { store, container, warnings: Vec::new(), wrapper: Compression::None, packed: None }
    }

    /// A save file without blocks.
    pub fn empty(schema: Schema) -> Self {
        let header = save::Header::empty(&schema);
        Self::new(
            Store::new(schema, Image::Whole(Cow::Borrowed(&[])), crate::store::Index::new(), None),
            Container::Save(header),
        )
    }

    /// `limit` is the most that decompressing may give.
    pub fn read(bytes: Vec<u8>, limit: usize) -> Result<Self> {
        let wrapper = Compression::of(&bytes);
        let (mut plain, mut packed) = match wrapper {
            Compression::None => (bytes, None),
            _ => (wrapper.decompress(&[], &bytes, limit)?, Some(bytes)),
        };
        if let Some(unpacked) =
            plain.starts_with(&save::MAGIC).then(|| save::unpack(&plain, limit)).transpose()?.flatten()
        {
            packed = packed.or(Some(std::mem::replace(&mut plain, unpacked)));
        }
        Ok(Self {
            wrapper,
            packed: packed.map(triomphe::Arc::new),
            ..Self::index(Image::Whole(plain.into()))?
        })
    }

    /// The parts of a .blend that are whole.
    pub fn salvage(bytes: &[u8], limit: usize, donors: &mut dyn Iterator<Item = Self>) -> Result<Self> {
        let (bytes, wrapper, warnings) = blend::salvage(bytes, limit, donors)?;
        Ok(Self { wrapper, warnings, ..Self::index(Image::Whole(bytes.into()))? })
    }

    /// Reads only the headers of blocks. `None` for a file that can only be read whole.
    pub fn read_on_demand(disk: Disk, start: &[u8], limit: usize) -> Result<Option<Self>> {
        let wrapper = Compression::of(start);
        let Some(medium) = wrapper.medium(disk, limit)? else { return Ok(None) };
        let mut image = Image::paged(medium)?;
        let indexed = match image.peek(0, save::MAGIC.len()) {
            Ok(start) if start == save::MAGIC => return Ok(None),
            start => start.map(drop).and_then(|()| Self::index(image)),
        };
        match indexed {
            // The seek table may be what is wrong, and the frames can be read without it.
            Err(error) if wrapper != Compression::None && error.kind() == ErrorKind::Damaged => Ok(None),
            indexed => Ok(Some(Self { wrapper, ..indexed? })),
        }
    }

    fn index(mut image: Image<'static>) -> Result<Self> {
        match image.peek(0, 32)? {
            start if start.starts_with(blend::MAGIC) => blend::read(image),
            start if start.starts_with(bullet::MAGIC) => bullet::read(image),
            start if start.starts_with(&save::MAGIC) => {
                let (header, store) = save::read(image)?;
                save::verify(&header, &store).map(|()| Self::new(store, Container::Save(header)))
            }
            start => Err(unknown_format(start)),
        }
    }

    pub fn format(&self) -> Format {
        match self.container {
            Container::Blend(_) => Format::Blend,
            Container::Bullet => Format::Bullet,
            Container::Save(_) => Format::Save,
            Container::Records => Format::Records,
        }
    }

    pub fn compression(&self) -> Compression {
        match &self.container {
            Container::Save(header) if self.wrapper == Compression::None => header.compression,
            _ => self.wrapper,
        }
    }

    /// Writes `store`, which has this file's blocks or their successors.
    pub fn write(&self, store: &Store<'_>, changes: &Changes, out: &mut dyn Sink) -> Result<()> {
        let is_same = !store.is_edited
            && (store.root, store.version, store.last_handle)
                == (self.store.root, self.store.version, self.store.last_handle)
            && changes.schema.as_ref().is_none_or(|schema| *schema == self.store.schema)
            && changes.compression.is_none_or(|compression| compression == self.compression());
        if let Some(packed) = self.packed.as_ref().filter(|_| is_same) {
            return out.write(packed);
        }
        let (wrapper, inside) = match (&self.container, changes.compression) {
            (Container::Save(_), Some(inside)) => (Compression::None, Some(inside)),
            (Container::Blend(_), Some(Compression::Zstd)) if store.version < 300 => {
                return Err(error!(Unsupported, "Blender reads zstd from 3.0 on; this file is older"));
            }
            (_, wrapper) => (wrapper.unwrap_or(self.wrapper), None),
        };
        wrapper.encode(out, &mut |out| match &self.container {
            Container::Save(header) => {
                let header =
                    save::Header { compression: inside.unwrap_or(header.compression), ..header.clone() };
                save::pack(&header, out, &mut |out| {
                    save::write(&header, store, changes.schema.as_ref(), out, &mut |_, _| {})
                })
            }
            _ => self.write_plain(store, out, &mut |_, _| {}),
        })
    }

    /// As `write`, with no change of schema and no compression.
    pub fn write_plain(&self, store: &Store<'_>, out: &mut dyn Sink, placed: Placed<'_>) -> Result<()> {
        if store.is_foreign() && (store.root, store.version) != (self.store.root, self.store.version) {
            return Err(error!(
                Unsupported,
                "the file of another program keeps its own version number and root"
            ));
        }
        match &self.container {
            Container::Blend(framing) => blend::write(*framing, store, &self.store, out, placed),
            Container::Bullet => chunks::write_in_place(store, &self.store, out, placed),
            Container::Save(header) => save::write(header, store, None, out, placed),
            Container::Records => records::write(),
        }
    }

    /// As `write_plain`, but also for records, which come out as they went in.
    pub fn render(&self, store: &Store<'_>, out: &mut dyn Sink, placed: Placed<'_>) -> Result<()> {
        match self.container {
            Container::Records => chunks::write_in_place(store, &self.store, out, placed),
            _ => self.write_plain(store, out, placed),
        }
    }
}
