//! The SDNA tables: every name, type, size and struct of a program or a file.

pub(crate) mod build;
mod by_name;
mod codec;
mod declarator;
mod entry;
pub(crate) mod forms;
pub(crate) mod names;
pub(crate) mod notes;
pub(crate) mod parts;
pub(crate) mod primitive;
pub(crate) mod reader;
pub(crate) mod schema;
pub(crate) mod sections;
pub(crate) mod shapes;
mod spelling;
mod validate;

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
#[doc(hidden)]
pub use codec::MAX_NAME_BYTES;
use core::fmt;

use crate::Result;
#[cfg(feature = "std")]
pub(crate) use codec::MAX_BYTES;
use codec::Tables;
use declarator::Declarator;
pub use entry::{Member, Struct};
use notes::Notes;
pub use notes::{Enum, PointerKind};
pub(crate) use parts::{Bits, SealedKind};
pub use primitive::{Endian, PointerSize, Primitive};
pub use schema::Schema;

/// How deep structs may be embedded in each other. Code that walks members recurses this far.
#[doc(hidden)]
pub const MAX_NESTING: usize = 1000;

/// The start of the type table under the native rules, which is that of Blender 4.3.
#[doc(hidden)]
pub const NATIVE_TYPES: [&str; 14] = [
    "char", "uchar", "short", "ushort", "int", "long", "ulong", "float", "double", "int64_t", "uint64_t",
    "void", "int8_t", "raw_data",
];

/// A position in the type table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub(crate) u16);

/// A position in the struct table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StructId(pub(crate) u16);

impl TypeId {
    /// The position as a number.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl StructId {
    /// The position as a number.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a name in the type table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Primitive(Primitive),
    Struct(StructId),
    /// `void`, or a type that is only pointed to.
    Opaque,
}

/// Decoded and validated SDNA tables.
///
/// Once built, every index is in range, every struct's members add up to its size, and no struct contains
/// itself.
///
/// ```
/// # fn show(dna_str: &[u8]) -> dna_runtime::Result<()> {
/// let sdna = dna_runtime::Sdna::from_data(dna_str)?;
/// for member in sdna.require_struct("ListBase")?.members() {
///     println!("{:4} {} {}", member.offset(), member.type_name(), member.declarator());
/// }
/// assert_eq!(sdna.to_bytes(), dna_str);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Sdna {
    tables: Tables,
    pointer_size: PointerSize,
    /// One for each name.
    declarators: Vec<Declarator>,
    dimensions: Vec<usize>,
    /// One for each type.
    classes: Vec<Class>,
    structs: Vec<StructLayout>,
    members: Vec<MemberLayout>,
    notes: Notes,
    /// The members of each wide struct in the order of their stored names, under the position of its first.
    by_name: BTreeMap<usize, Vec<usize>>,
}

#[derive(Clone)]
struct StructLayout {
    type_id: TypeId,
    members: core::ops::Range<usize>,
    /// They follow the stored members of all structs.
    parts: core::ops::Range<usize>,
    align: u8,
    has_pointers: bool,
    is_node: bool,
}

#[derive(Clone, Copy)]
struct MemberLayout {
    type_id: TypeId,
    name: u16,
    /// The name that holds the dimensions. It differs from `name` only for 2.4x's split `gravity [3]`.
    shape: u16,
    offset: u16,
    size: u16,
}

impl Sdna {
    /// Decodes a DNAStr of either byte order and either pointer size.
    pub fn from_data(data: &[u8]) -> Result<Self> {
        Self::from_data_at(data, 0)
    }

    /// `base` is where `data` starts in its file, for the offsets in errors.
    pub(crate) fn from_data_at(data: &[u8], base: usize) -> Result<Self> {
        Self::from_data_sized(data, base, PointerSize::Eight)
    }

    /// `likely` counts only for tables without a `ListBase`, which do not say their pointer size.
    pub(crate) fn from_data_sized(data: &[u8], base: usize, likely: PointerSize) -> Result<Self> {
        validate::link(Tables::decode(data, base)?, base, likely)
    }

    /// Encodes the tables again, to the bytes that they were decoded from.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.tables.encode()
    }

    /// The size of a pointer in bytes: 4 or 8.
    pub fn pointer_len(&self) -> usize {
        self.pointer_size.bytes()
    }

    /// The size of a pointer.
    pub fn pointer_size(&self) -> PointerSize {
        self.pointer_size
    }

    /// The byte order of the tables, and of the data that they describe.
    pub fn endian(&self) -> Endian {
        self.tables.endian
    }

    /// The name table: member declarators such as `*next` and `mat[4][4]`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.tables.names.iter()
    }

    /// The type table.
    pub fn types(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.tables.types.iter()
    }

    /// The size of each type. A type that is only pointed to has size 0.
    pub fn type_lengths(&self) -> &[u16] {
        &self.tables.lengths
    }

    /// The struct table.
    pub fn structs(&self) -> impl ExactSizeIterator<Item = Struct<'_>> + Clone {
        (0..self.structs.len()).map(|index| self.get(StructId(index as u16)))
    }

    /// The struct at this position of the struct table.
    pub fn struct_at(&self, index: usize) -> Option<Struct<'_>> {
        (index < self.structs.len()).then(|| self.get(StructId(index as u16)))
    }

    /// The struct with this current name, or else with this stored name.
    pub fn find_struct(&self, name: &str) -> Option<Struct<'_>> {
        let renamed = self.notes.renamed_structs.get(name);
        renamed.map(|&id| self.get(id)).or_else(|| self.find_stored(name))
    }

    /// As [`Sdna::find_struct`], with an error that offers the nearest names.
    pub fn require_struct(&self, name: &str) -> Result<Struct<'_>> {
        self.find_struct(name).ok_or_else(|| {
            let hint = crate::nearest::did_you_mean(name, self.structs().map(Struct::name));
            crate::error::error!(Path, "there is no struct `{name}`{hint}")
        })
    }

    /// The struct that is stored under this name, whatever it is called now.
    pub fn find_stored(&self, name: &str) -> Option<Struct<'_>> {
        match self.classes[self.tables.types.find(name)?] {
            Class::Struct(id) => Some(self.get(id)),
            _ => None,
        }
    }

    /// The enums that members refer to. A bare DNAStr has none.
    pub fn enums(&self) -> &[Enum] {
        &self.notes.enums
    }

    #[inline]
    pub(crate) fn get(&self, id: StructId) -> Struct<'_> {
        Struct { sdna: self, id }
    }

    pub(crate) fn class(&self, id: TypeId) -> Class {
        self.classes[id.index()]
    }
}

impl fmt::Debug for Sdna {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sdna")
            .field("names", &self.names().len())
            .field("types", &self.types().len())
            .field("structs", &self.structs.len())
            .field("pointer_len", &self.pointer_len())
            .field("endian", &self.endian())
            .finish()
    }
}
