//! Dynamic values: any member of any block, by name or by path, without generated code.

mod assign;
mod elements;
mod owned;
pub(crate) mod path;
mod select;
pub(crate) mod source;

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;

use crate::error::{Result, error};
use crate::member::until_nul;
use crate::sdna::primitive::Number;
use crate::sdna::{Bits, Class, Member, PointerKind, Primitive, Sdna, Struct, StructId};
pub use elements::Elements;
#[cfg(feature = "std")]
pub(crate) use elements::LoopCheck;
pub use owned::Value;
pub use select::{Each, Selection};
use source::{Content, Source};

/// What a [`ValueRef`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// What lies behind a null or dangling pointer.
    Null,
    /// A member that its header declared as a bool.
    Bool,
    /// An integer, or an enum.
    Int,
    /// A `float` or a `double`.
    Float,
    /// An array of `char`.
    Text,
    /// A struct other than `ListBase`.
    Struct,
    /// A `ListBase`. It has elements, like an array.
    List,
    /// An array, or the blocks of one type.
    Array,
    /// A pointer that has not been followed.
    Pointer,
    /// A block whose type is not stored. [`ValueRef::read_as`] gives it one.
    Bytes,
}

#[derive(Clone, Copy)]
enum Type {
    Null,
    Bytes,
    Primitive(Primitive),
    Struct(StructId),
    /// `stars` counts this pointer too.
    Pointer {
        stars: usize,
        target: Class,
    },
    /// The top-level records of one struct.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    Records(StructId),
}

/// A typed view of some bytes of a file. Reading through it allocates nothing.
///
/// Methods that look inside a value follow pointers first. Everything behind a null pointer is null too.
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    sdna: &'a Sdna,
    /// The file, and the block of it that `bytes` lie in.
    home: Option<(&'a dyn Source, usize)>,
    bytes: &'a [u8],
    /// The type of one element.
    ty: Type,
    /// The outermost dimension, if this is an array.
    len: Option<usize>,
    inner: &'a [usize],
    member: Option<Member<'a>>,
    /// It is a whole block. One that holds a single struct is both that struct and an array of it.
    is_block: bool,
}

impl<'a> ValueRef<'a> {
    /// A view of one struct outside any file. Its pointers read as null.
    pub fn new(ty: Struct<'a>, bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() != ty.size() {
            return Err(error!(Value, "`{}` has {} bytes, not {}", ty.name(), ty.size(), bytes.len()));
        }
        Ok(Self { bytes, ty: Type::Struct(ty.id()), ..Self::null(ty.sdna()) })
    }

    fn null(sdna: &'a Sdna) -> Self {
        Self {
            sdna,
            home: None,
            bytes: &[],
            ty: Type::Null,
            len: None,
            inner: &[],
            member: None,
            is_block: false,
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn records(source: &'a dyn Source, ty: StructId) -> Self {
        Self { home: Some((source, 0)), ty: Type::Records(ty), ..Self::null(source.sdna()) }
    }

    /// A whole block. `via` is a pointer to it, which gives a raw block its type.
    pub(crate) fn of_block(source: &'a dyn Source, index: usize, via: Option<Self>) -> Result<Self> {
        let (sdna, block) = (source.sdna(), &source.blocks()[index]);
        let pointers = |stars, target| (Type::Pointer { stars, target }, sdna.pointer_len());
        let (ty, size) = match (block.content, via.map(|pointer| pointer.ty)) {
            (Content::Raw | Content::Pointers, Some(Type::Pointer { stars: stars @ 2.., target })) => {
                pointers(stars - 1, target)
            }
            (Content::Pointers, _) => pointers(1, Class::Opaque),
            (Content::Primitive(primitive), _)
            | (Content::Raw, Some(Type::Pointer { target: Class::Primitive(primitive), .. })) => {
                (Type::Primitive(primitive), primitive.size())
            }
            (Content::Struct(id), _)
            | (Content::Raw, Some(Type::Pointer { target: Class::Struct(id), .. }))
                if sdna.get(id).size() > 0 =>
            {
                (Type::Struct(id), sdna.get(id).size())
            }
            _ => (Type::Bytes, 1),
        };
        let count = if matches!(block.content, Content::Raw) { block.len / size } else { block.count };
        let bytes = block.payload(source.bytes(), count, size)?;
        let kind = via.filter(|pointer| !pointer.is_block).and_then(|pointer| pointer.member?.pointer_kind());
        let (len, inner) = match ty {
            Type::Bytes => (None, &[][..]),
            _ if block.width > 1 => (Some(count / block.width), core::slice::from_ref(&block.width)),
            Type::Struct(_) if count == 1 && kind != Some(PointerKind::Array) => (None, &[][..]),
            _ if count == 1 && kind == Some(PointerKind::One) => (None, &[][..]),
            _ => (Some(count), &[][..]),
        };
        Ok(Self { sdna, home: Some((source, index)), bytes, ty, len, inner, member: None, is_block: true })
    }

    /// What it holds.
    pub fn kind(self) -> Kind {
        match (self.ty, self.len) {
            (Type::Primitive(Primitive::Char), Some(_)) if self.inner.is_empty() => Kind::Text,
            (Type::Records(_), _) | (_, Some(_)) => Kind::Array,
            (Type::Null, _) => Kind::Null,
            (Type::Bytes, _) => Kind::Bytes,
            (Type::Pointer { .. }, _) => Kind::Pointer,
            (Type::Struct(id), _) if self.sdna.get(id).stored_name() == "ListBase" => Kind::List,
            (Type::Struct(_), _) => Kind::Struct,
            (Type::Primitive(primitive), _) if primitive.is_float() => Kind::Float,
            (Type::Primitive(_), _) if self.member.is_some_and(Member::is_bool) => Kind::Bool,
            (Type::Primitive(_), _) => Kind::Int,
        }
    }

    /// Its bytes as they are stored, in the file's byte order.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Its struct, or that of its elements.
    pub fn struct_type(self) -> Option<Struct<'a>> {
        match self.ty {
            Type::Struct(id) | Type::Records(id) => Some(self.sdna.get(id)),
            _ => None,
        }
    }

    /// Its primitive type, or that of its elements.
    pub fn primitive(self) -> Option<Primitive> {
        if let Type::Primitive(primitive) = self.ty { Some(primitive) } else { None }
    }

    /// The position in its file of the block that it lies in.
    pub fn block_index(self) -> Option<usize> {
        self.home.filter(|_| !matches!(self.ty, Type::Records(_))).map(|home| home.1)
    }

    /// The stored address or handle, if this is a pointer.
    pub fn address(self) -> Option<u64> {
        (self.kind() == Kind::Pointer).then(|| self.sdna.endian().read(self.bytes))
    }

    /// The block that this pointer resolves to.
    pub(crate) fn target(self) -> Option<(&'a dyn Source, usize)> {
        let (source, from) = self.home?;
        Some((source, source.resolve(self.address().filter(|&address| address != 0)?, from)?))
    }

    /// What this pointer points to. Any other value is returned as it is.
    pub fn follow(self) -> Result<Self> {
        match (self.ty, self.len) {
            (Type::Pointer { .. }, None) => match self.target() {
                Some((source, index)) => Self::of_block(source, index, Some(self)),
                None => Ok(Self::null(self.sdna)),
            },
            _ => Ok(self),
        }
    }

    fn field(self, member: Member<'a>) -> Self {
        let ty = match member.class() {
            target if member.is_pointer() => Type::Pointer { stars: member.pointer_depth(), target },
            Class::Primitive(primitive) => Type::Primitive(primitive),
            Class::Struct(id) => Type::Struct(id),
            Class::Opaque => Type::Bytes,
        };
        let (len, inner) =
            member.dimensions().split_first().map_or((None, &[][..]), |(len, inner)| (Some(*len), inner));
        Self {
            bytes: &self.bytes[member.range()],
            ty,
            len,
            inner,
            member: Some(member),
            is_block: false,
            ..self
        }
    }

    fn single_struct(self) -> Option<Struct<'a>> {
        if let (Type::Struct(id), None) = (self.ty, self.len) { Some(self.sdna.get(id)) } else { None }
    }

    /// The member with this name.
    pub fn member(self, name: &str) -> Result<Self> {
        let value = self.follow()?;
        match (value.single_struct(), value.kind()) {
            (Some(ty), Kind::List) if ty.find_member(name).is_none() => Err(value.needs_index(name)),
            (Some(ty), _) => match ty.require_member(name)? {
                member if member.size() == 0 => {
                    Err(error!(Path, "`{name}` has no size, so it holds nothing"))
                }
                member => Ok(value.field(member)),
            },
            (_, Kind::Null) => Ok(value),
            (_, Kind::Bytes) => {
                match Primitive::from_name(name).or_else(|| Primitive::from_rust_name(name)) {
                    Some(primitive) => value.read_as(primitive),
                    None => Err(value.needs_type()),
                }
            }
            (_, Kind::Array) => Err(value.needs_index(name)),
            _ => Err(error!(Path, "{value} has no members, so no `{name}`")),
        }
    }

    fn needs_type(self) -> crate::Error {
        error!(Path, "this is {self}: give it a type in the path, as in `.float[0]`, or read it `--as float`")
    }

    fn needs_index(self, name: &str) -> crate::Error {
        error!(Path, "{self} has many elements: pick with [0], [\"name\"] or [*] before `.{name}`")
    }

    /// Each member that is not padding, if this is a struct. No pointer is followed.
    pub fn members(self) -> impl Iterator<Item = (Member<'a>, Self)> {
        self.single_struct()
            .into_iter()
            .flat_map(Struct::declared_members)
            .filter(|member| !member.is_padding() && member.size() > 0)
            .map(move |member| (member, self.field(member)))
    }

    /// The same bytes as a flat array of `primitive`. Bytes after the last whole number are left out.
    pub fn read_as(self, primitive: Primitive) -> Result<Self> {
        let value = self.follow()?;
        match value.ty {
            Type::Null => Ok(value),
            Type::Records(_) => Err(error!(Path, "{value} is not one run of bytes: pick a member first")),
            _ => {
                let len = value.bytes.len() / primitive.size();
                let bytes = &value.bytes[..len * primitive.size()];
                Ok(Self {
                    bytes,
                    ty: Type::Primitive(primitive),
                    len: Some(len),
                    inner: &[],
                    member: None,
                    ..value
                })
            }
        }
    }

    fn bits(self) -> Option<Bits> {
        self.member?.note().bits
    }

    fn number(self) -> Result<Number> {
        match self.follow()? {
            Self { ty: Type::Primitive(primitive), len: None, bytes, .. } => Ok(match self.bits() {
                Some(bits) => Number::Int(bits.read(primitive, bytes, self.sdna.endian())),
                None => primitive.read(bytes, self.sdna.endian()),
            }),
            other => Err(error!(Value, "{other} is not a number")),
        }
    }

    /// Any number, as the nearest `f64`.
    pub fn as_f64(self) -> Result<f64> {
        self.number().map(Number::to_f64)
    }

    /// An integer, a bool or an enum. A .blend does not record `unsigned`, so its `short` and `int` read as signed.
    pub fn as_int(self) -> Result<i128> {
        match self.number()? {
            Number::Int(value) => Ok(value),
            Number::Float(_) => Err(error!(Value, "{self} is not an integer")),
        }
    }

    /// The name of the enum item that it holds, if it is an enum and the value has one.
    pub fn enum_item(self) -> Option<&'a str> {
        self.member?.enumeration()?.name_of(self.as_int().ok()?)
    }

    /// The bytes of a text, up to its first NUL. Null is empty.
    pub fn text_bytes(self) -> Result<&'a [u8]> {
        let value = self.follow()?;
        match value.kind() {
            Kind::Text | Kind::Bytes | Kind::Null => Ok(until_nul(value.bytes)),
            _ => Err(error!(Value, "{value} is not text")),
        }
    }

    /// A text, with U+FFFD in place of bytes that are not UTF-8.
    pub fn as_text(self) -> Result<Cow<'a, str>> {
        self.text_bytes().map(String::from_utf8_lossy)
    }

    /// Calls `visit` with each pointer in it, however deeply embedded.
    #[cfg(feature = "std")]
    pub(crate) fn for_each_pointer(self, visit: &mut dyn FnMut(Self)) {
        match (self.ty, self.len) {
            (Type::Pointer { .. }, None) => visit(self),
            (Type::Struct(id), _) if !self.sdna.get(id).has_pointers() => {}
            (Type::Struct(_), None) => self.members().for_each(|(_, value)| value.for_each_pointer(visit)),
            (Type::Struct(_) | Type::Pointer { .. }, Some(len)) => {
                (0..len).for_each(|index| self.element(index).for_each_pointer(visit));
            }
            _ => {}
        }
    }

    /// `index` is below `len`.
    fn element(self, index: usize) -> Self {
        let size = self.bytes.len() / self.len.unwrap_or(1);
        let (len, inner) =
            self.inner.split_first().map_or((None, &[][..]), |(len, inner)| (Some(*len), inner));
        Self { bytes: &self.bytes[index * size..][..size], len, inner, is_block: false, ..self }
    }
}

/// Says what it is, for an error: `` `loc` (float[3]) ``.
impl fmt::Display for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.member.map_or(Ok(()), |member| write!(f, "`{}` (", member.name()))?;
        match self.ty {
            Type::Null => f.write_str("null"),
            Type::Bytes => f.write_str("a block of raw bytes"),
            Type::Pointer { .. } => f.write_str("pointer"),
            Type::Primitive(primitive) => {
                f.write_str(self.member.map_or(primitive.name(), |member| member.primitive_name(primitive)))
            }
            Type::Struct(id) => f.write_str(self.sdna.get(id).name()),
            Type::Records(id) => write!(f, "`{}`", self.sdna.get(id).name()),
        }?;
        self.len.iter().chain(self.inner).try_for_each(|len| write!(f, "[{len}]"))?;
        self.bits().map_or(Ok(()), |bits| write!(f, " : {}", bits.len))?;
        self.member.map_or(Ok(()), |_| f.write_str(")"))
    }
}

impl fmt::Debug for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
