//! Borrows a save file's blocks where they lie.

use std::vec::Vec;

use super::target::Length;
use super::{Target, Type};
use crate::error::{Result, error};
use crate::format::{Compression, save};
use crate::member::Ptr;
use crate::reconstruct::{Plan, Rules};
use crate::sdna::Schema;
use crate::store::{Image, Store};
use crate::value::source::{Content, Source};
use crate::value::{Selection, ValueRef};

const WAY_OUT: &str = "`Document::open` reads it";

/// A read-only document over a byte slice or a mapped file. Nothing is copied.
///
/// Making one checks the header, the schema and the index, in time that depends on the number of blocks but not on
/// their size. The blocks' own checksums are checked only by [`DocumentView::verify`].
///
/// ```
/// # use dna_headers::dna;
/// # let mut doc = dna_runtime::Document::new(dna::schema());
/// # let light = doc.alloc(dna::Light::default());
/// # doc.set_root(light);
/// # let saved = doc.to_bytes()?;
/// # let mut words = vec![0_u64; saved.len().div_ceil(8)];
/// # let bytes = &mut dna_runtime::bytemuck::cast_slice_mut(&mut words)[..saved.len()];
/// # bytes.copy_from_slice(&saved);
/// let view = dna_runtime::DocumentView::new(bytes, dna::schema())?; // bytes that are aligned to 8
/// let light: &dna::Light = view.get(view.root()?)?;
/// assert_eq!(light.power, 10.0);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub struct DocumentView<'a> {
    bytes: &'a [u8],
    program: Schema,
    header: save::Header,
    store: Store<'a>,
    /// The program's version of each struct of the file that a block has.
    structs: Vec<Option<Type>>,
}

impl<'a> DocumentView<'a> {
    /// Fails unless `bytes` are an uncompressed save file, aligned to 8, whose structs have the program's layout.
    pub fn new(bytes: &'a [u8], schema: Schema) -> Result<Self> {
        if !bytes.starts_with(&save::MAGIC) {
            return Err(error!(
                UnknownFormat,
                "only a save file can be viewed in place; if this is a .blend, {WAY_OUT}"
            ));
        }
        let header = save::Header::decode(bytes)?;
        if header.compression != Compression::None {
            return Err(error!(Unsupported, "a compressed file cannot be viewed in place; {WAY_OUT}"));
        } else if !bytes.as_ptr().addr().is_multiple_of(8) {
            return Err(error!(
                Unsupported,
                "the bytes are not aligned to 8, so they cannot be viewed in place; {WAY_OUT}"
            ));
        } else if (header.pointer_size, header.endian) != (schema.pointer_size(), schema.endian()) {
            return Err(error!(Schema, "the file has another pointer size or byte order; {WAY_OUT}"));
        }
        let (header, store) = save::read(Image::Whole(bytes.into()))?;
        let stored = &store.schema;
        let mut structs = std::vec![None; stored.structs().len()];
        for block in store.live().map(|position| store.entry(position)) {
            if let Content::Struct(id) = block.content
                && structs[id.index()].is_none()
                && let Some(ours) = schema.find_stored(stored.get(id).stored_name())
            {
                if !Plan::new(stored.get(id), ours, Rules::Native).is_identity() {
                    return Err(error!(
                        Schema,
                        "the file has another layout of `{}`; {WAY_OUT}",
                        ours.name()
                    ));
                }
                structs[id.index()] = Some(Type::Struct(ours.id()));
            }
        }
        Ok(Self { bytes, program: schema, header, store, structs })
    }

    /// Checks every block's checksum.
    pub fn verify(&self) -> Result<()> {
        save::verify(&self.header, &self.store)
    }

    /// The program's own version number.
    pub fn version(&self) -> u32 {
        self.header.version
    }

    /// The block that reading starts from.
    pub fn root<T: Target + ?Sized>(&self) -> Result<Ptr<T>> {
        let root = Ptr::from_handle(usize::try_from(self.header.root).unwrap_or(usize::MAX));
        if root.is_null() {
            return Err(error!(Pointer, "the document has no root"));
        }
        self.get(root).map(|_| root)
    }

    /// The value at a path, as [`File::get`](crate::File::get) gives it.
    pub fn value(&self, path: &str) -> Result<ValueRef<'_>> {
        self.select(path)?.one()
    }

    /// As [`DocumentView::value`], for a path that may have `[*]`.
    pub fn select<'p>(&self, path: &'p str) -> Result<Selection<'_, 'p>> {
        self.store.select(None, path, &mut ())
    }

    /// As [`Document::get`](super::Document::get), borrowed from the bytes.
    pub fn get<T: Target + ?Sized>(&self, pointer: Ptr<T>) -> Result<&'a T> {
        if let Some(empty) = T::null().filter(|_| pointer.is_null()) {
            return Ok(empty);
        }
        let (handle, want) = (pointer.handle(), T::want(&self.program)?);
        let block = self.store.entry(self.store.position(handle)?);
        let ty = match block.content {
            Content::Struct(id) => self.structs[id.index()],
            Content::Primitive(primitive) => Some(Type::Primitive(primitive)),
            _ => Some(Type::Pointer),
        };
        let fits = |ty: Type| ty == want.ty || (!want.whole && ty.starts_with(want.ty, &self.program));
        if !ty.is_some_and(fits) || !want.takes_rows_of(block.width) {
            let wanted = want.ty.name(&self.program);
            return Err(error!(
                Pointer,
                "pointer #{handle} is not to `{wanted}`; if another version wrote it, {WAY_OUT}"
            ));
        }
        T::from_block(&self.bytes[block.offset..][..block.len], Length::Exact)
    }
}

impl core::fmt::Debug for DocumentView<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("DocumentView").field("blocks", &self.store.len()).finish_non_exhaustive()
    }
}
