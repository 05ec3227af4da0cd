//! Dynamic values: any member of any block, by name or by path, without generated code.

mod absent;
#[cfg(feature = "std")]
mod array;
pub(crate) mod atom;
mod elements;
mod names;
mod owned;
pub(crate) mod path;
mod select;
mod shaped;
pub(crate) mod source;

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;

use crate::error::{Result, error};
use crate::member::Ptr;
use crate::sdna::primitive::Number;
use crate::sdna::shapes::{NodeId, Shape};
use crate::sdna::{Bits, Class, Member, PointerKind, Primitive, Sdna, Struct, StructId};
use crate::text::until_nul;
use absent::Expected;
#[cfg(feature = "std")]
pub use array::Array;
pub use elements::Elements;
#[cfg(feature = "std")]
pub(crate) use elements::LoopCheck;
pub use owned::Value;
#[cfg(feature = "std")]
pub(crate) use select::Observer;
pub use select::{Each, Selection};
pub use source::{Alias, Decoder};
use source::{Content, PAGE_BYTES, Source};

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
    /// An enum of a `#[derive(Dna)]` type. [`ValueRef::variant`] looks into it.
    Variant,
    /// A map of such a type. Its elements are its values, and [`ValueRef::entries`] has the keys too.
    Map,
}

#[derive(Clone, Copy)]
pub(crate) enum Type {
    Null(Expected),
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

/// What a pointer says about its block.
#[derive(Clone, Copy)]
pub(crate) struct Via {
    pub stars: usize,
    pub target: Class,
    pub kind: Option<PointerKind>,
}

/// A typed view of some bytes of a file. Reading through it allocates nothing, once those bytes are in memory.
///
/// Methods that look inside a value follow pointers first. Everything behind a null pointer is null too, but a
/// member that could not be there is an error.
///
/// ```
/// # use dna_headers::dna;
/// # let mut doc = dna_runtime::Document::new(dna::schema());
/// # let light = doc.alloc(dna::Light::default());
/// # doc.set_root(light);
/// # let file = doc.to_file()?;
/// let light = file.get("Light[0]")?;
/// assert_eq!(light.get("color[1]")?.as_f64()?, 1.0);
/// assert!(light.get("colour").is_err());
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    sdna: &'a Sdna,
    aliases: &'a [Alias],
    /// The blocks, and the position of the one that it lies in.
    home: Option<(&'a dyn Source, usize)>,
    /// Empty for a large block that has not been read.
    bytes: &'a [u8],
    /// Where it lies in its block.
    pub(crate) offset: usize,
    size: usize,
    /// The type of one element.
    pub(crate) ty: Type,
    /// The outermost dimension, if this is an array.
    pub(crate) len: Option<usize>,
    inner: &'a [usize],
    pub(crate) member: Option<Member<'a>>,
    /// It is a whole block. One that holds a single struct is both that struct and an array of it.
    pub(crate) is_block: bool,
    /// Its type, in a file of `#[derive(Dna)]` types. A followed list has that of its pointer.
    node: Option<NodeId>,
}

impl<'a> ValueRef<'a> {
    /// A view of one struct outside any file. Its pointers read as null.
    pub fn new(ty: Struct<'a>, bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() != ty.size() {
            return Err(error!(Value, "`{}` has {} bytes, not {}", ty.name(), ty.size(), bytes.len()));
        }
        Ok(Self { bytes, size: ty.size(), ty: Type::Struct(ty.id()), ..Self::null(ty.sdna()) })
    }

    fn null(sdna: &'a Sdna) -> Self {
        Self {
            sdna,
            aliases: &[],
            home: None,
            bytes: &[],
            offset: 0,
            size: 0,
            ty: Type::Null(Expected::Anything),
            len: None,
            inner: &[],
            member: None,
            is_block: false,
            node: None,
        }
    }

    #[cfg(feature = "std")]
    pub(crate) fn records(source: &'a dyn Source, ty: StructId) -> Self {
        Self {
            home: Some((source, 0)),
            ty: Type::Records(ty),
            aliases: source.aliases(),
            ..Self::null(source.sdna())
        }
    }

    /// A whole block. `via` is a pointer to it, which gives a raw block its type.
    pub(crate) fn of_block(source: &'a dyn Source, position: usize, via: Option<Via>) -> Result<Self> {
        let block = Self::unread_block(source, position, via)?;
        let is_large = block.size > PAGE_BYTES && (block.len.is_some() || block.kind() == Kind::Bytes);
        if is_large { Ok(block) } else { block.loaded() }
    }

    #[inline]
    pub(crate) fn unread_block(source: &'a dyn Source, position: usize, via: Option<Via>) -> Result<Self> {
        let (sdna, block) = (source.sdna(), source.entry(position));
        let pointers = |stars, target| (Type::Pointer { stars, target }, sdna.pointer_len());
        let (ty, size) = match (block.content, via) {
            (Content::Raw | Content::Pointers, Some(Via { stars: stars @ 2.., target, .. })) => {
                pointers(stars - 1, target)
            }
            (Content::Pointers, _) => pointers(1, Class::Opaque),
            (Content::PointersTo(id), _) => pointers(1, Class::Struct(id)),
            (Content::Primitive(primitive), _)
            | (Content::Raw, Some(Via { target: Class::Primitive(primitive), .. })) => {
                (Type::Primitive(primitive), primitive.size())
            }
            (Content::Struct(id), _) | (Content::Raw, Some(Via { target: Class::Struct(id), .. }))
                if sdna.get(id).size() > 0 =>
            {
                (Type::Struct(id), sdna.get(id).size())
            }
            _ => (Type::Bytes, 1),
        };
        let count = if matches!(block.content, Content::Raw) { block.len / size } else { block.count };
        let size = block.len_of(count, size)?;
        let bytes = source.at_hand(position).map_or(&[][..], |bytes| &bytes[..size]);
        let kind = via.and_then(|pointer| pointer.kind);
        let (len, inner) = match ty {
            Type::Bytes => (None, &[][..]),
            _ if block.width > 1 && count.is_multiple_of(block.width) => {
                (Some(count / block.width), core::slice::from_ref(&block.width))
            }
            Type::Struct(_) if count == 1 && kind != Some(PointerKind::Array) => (None, &[][..]),
            _ if count == 1 && kind == Some(PointerKind::One) => (None, &[][..]),
            _ => (Some(count), &[][..]),
        };
        let (home, aliases) = (Some((source, position)), source.aliases());
        Ok(Self {
            sdna,
            aliases,
            home,
            bytes,
            offset: 0,
            size,
            ty,
            len,
            inner,
            member: None,
            is_block: true,
            node: None,
        }
        .shaped_block())
    }

    /// The `ListBase` at this offset of a block.
    #[cfg(feature = "std")]
    pub(crate) fn list_at(source: &'a dyn Source, position: usize, offset: usize) -> Result<Self> {
        let ty = source.sdna().require_struct("ListBase")?;
        let list = Self::new(ty, source.load(position, offset..offset + ty.size())?)?;
        Ok(Self { home: Some((source, position)), offset, ..list })
    }

    #[inline]
    fn is_read(self) -> bool {
        self.bytes.len() == self.size
    }

    /// The same value, with its bytes in memory.
    #[inline]
    pub(crate) fn loaded(self) -> Result<Self> {
        match self.home {
            Some((source, position)) if !self.is_read() => {
                Ok(Self { bytes: source.load(position, self.offset..self.offset + self.size)?, ..self })
            }
            _ => Ok(self),
        }
    }

    /// What it holds.
    pub fn kind(self) -> Kind {
        if let Some(ty) = self.shaped() {
            return self.shaped_kind(ty);
        }
        match (self.ty, self.len) {
            (Type::Primitive(Primitive::Char), Some(_)) if self.inner.is_empty() => Kind::Text,
            (Type::Records(_), _) | (_, Some(_)) => Kind::Array,
            (Type::Null(_), _) => Kind::Null,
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
    ///
    /// In a file that is read on demand this reads them, and is empty if that fails. [`ValueRef::try_bytes`] says why.
    pub fn bytes(self) -> &'a [u8] {
        self.try_bytes().unwrap_or_default()
    }

    /// As [`ValueRef::bytes`], with the error of a file that has changed or cannot be read.
    pub fn try_bytes(self) -> Result<&'a [u8]> {
        Ok(self.loaded()?.bytes)
    }

    /// Where it lies in its block.
    pub fn offset(self) -> usize {
        self.offset
    }

    /// How many bytes it has.
    pub fn size(self) -> usize {
        self.size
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

    /// A pointer to the block that it lies in, or else that it points to. It serves as a [`Value`], and in a
    /// document of the same file.
    pub fn block_pointer(self) -> Option<Ptr<core::ffi::c_void>> {
        let (source, position) =
            if self.is_pointer() { self.target()? } else { (self.home?.0, self.block_index()?) };
        Some(Ptr::from_handle(source.handle(position)))
    }

    #[inline]
    pub(crate) fn is_pointer(self) -> bool {
        matches!((self.ty, self.len), (Type::Pointer { .. }, None))
    }

    /// The stored address or handle, if this is a pointer.
    pub fn address(self) -> Option<u64> {
        self.is_pointer().then(|| self.sdna.endian().read(self.bytes))
    }

    /// The block that this pointer resolves to.
    pub(crate) fn target(self) -> Option<(&'a dyn Source, usize)> {
        let (source, from) = self.home?;
        Some((source, source.resolve(self.address().filter(|&address| address != 0)?, from)?))
    }

    /// What this pointer points to. Any other value is returned as it is.
    #[inline]
    pub fn follow(self) -> Result<Self> {
        match (self.ty, self.len) {
            (Type::Pointer { .. }, None) if self.node.is_some() => self.follow_shaped(),
            (Type::Pointer { stars, target }, None) => match self.target() {
                Some((source, position)) => {
                    let kind = self.member.and_then(Member::pointer_kind);
                    Self::of_block(source, position, Some(Via { stars, target, kind }))
                }
                None => Ok(self.absent(Expected::behind(target))),
            },
            _ => Ok(self),
        }
    }

    #[inline]
    fn field(self, member: Member<'a>) -> Self {
        if let Some(ty) = self.node.and_then(|_| member.ty()) {
            return Self { member: Some(member), ..self.part(ty, member.offset()) };
        }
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
            offset: self.offset + member.offset(),
            size: member.size(),
            ty,
            len,
            inner,
            member: Some(member),
            is_block: false,
            node: None,
            ..self
        }
    }

    fn single_struct(self) -> Option<Struct<'a>> {
        let (Type::Struct(id), None) = (self.ty, self.len) else { return None };
        self.shaped().is_none_or(|ty| ty.shape() == Shape::Struct(id)).then(|| self.sdna.get(id))
    }

    #[inline]
    fn member_called(self, ty: Struct<'a>, name: &str) -> Option<Member<'a>> {
        ty.find_member(name).or_else(|| {
            let mut aliases =
                self.aliases.iter().filter(|alias| (alias.0, alias.1) == (ty.stored_name(), name));
            aliases.find_map(|alias| ty.find_stored(alias.2))
        })
    }

    /// The member with this name.
    pub fn member(self, name: &str) -> Result<Self> {
        let value = self.follow()?;
        if let Some(ty) = value.shaped() {
            return value.shaped_member(ty, name);
        }
        let Some(ty) = value.single_struct() else {
            return match (value.ty, Primitive::from_any_name(name)) {
                (Type::Null(expected), _) => value.absent_member(expected, name),
                (Type::Bytes, Some(primitive)) => value.read_as(primitive),
                (Type::Bytes, None) => Err(value.needs_type()),
                // A raw block that has been resized knows its type.
                (Type::Primitive(own), Some(named)) if value.is_block && own.size() == named.size() => {
                    value.read_as(named)
                }
                _ if value.kind() == Kind::Array => Err(value.needs_index(name)),
                _ => Err(error!(Path, "{value} has no members, so no `{name}`")),
            };
        };
        match value.member_called(ty, name) {
            Some(member) if member.size() == 0 => {
                Err(error!(Path, "`{name}` has no size, so it holds nothing"))
            }
            Some(member) => Ok(value.field(member)),
            None if value.kind() == Kind::List => Err(value.needs_index(name)),
            // Linked data is a bare ID, where a local one would be a struct that starts with it.
            None if name == "id" && ty.stored_name() == "ID" => Ok(value),
            None if value.is_block && ty.stored_name() == "ID" && ty.find_stored("lib").is_some() => ty
                .require_member(name)
                .map(|_| value)
                .map_err(|error| error.within("the data is linked from another file")),
            None => ty.require_member(name).map(|_| value),
        }
    }

    pub(crate) fn needs_type(self) -> crate::Error {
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

    /// The same bytes as a flat array of `primitive`, of which they must be a whole number.
    pub fn read_as(self, primitive: Primitive) -> Result<Self> {
        let value = self.follow()?;
        match value.ty {
            Type::Null(_) => Ok(value),
            Type::Records(_) => Err(error!(Path, "{value} is not one run of bytes: pick a member first")),
            _ if !value.size.is_multiple_of(primitive.size()) => {
                let (size, name) = (value.size, primitive.name());
                Err(error!(Value, "{value} has {size} bytes, which is not a whole number of `{name}`"))
            }
            _ => {
                let (ty, len) = (Type::Primitive(primitive), Some(value.size / primitive.size()));
                Ok(Self { ty, len, inner: &[], member: None, node: None, ..value })
            }
        }
    }

    /// For a flat array of floats, their type and byte order.
    #[cfg(feature = "json")]
    pub(crate) fn flat_floats(self) -> Option<(Primitive, crate::Endian)> {
        Some((self.primitive().filter(|ty| ty.is_float() && self.inner.is_empty())?, self.sdna.endian()))
    }

    /// Whether it is a text, an array of texts, or a pointer to one.
    pub fn holds_text(self) -> bool {
        match self.ty {
            _ if self.node.is_some() => self.shaped().is_some_and(|ty| Self::shaped_text(ty)[0]),
            Type::Pointer { target, .. } => target == Class::Primitive(Primitive::Char),
            _ => self.primitive() == Some(Primitive::Char) && self.len.is_some(),
        }
    }

    /// Whether null is a value of it.
    #[cfg(feature = "json")]
    pub(crate) fn takes_null(self) -> bool {
        self.shaped().map_or(self.is_pointer(), |ty| Self::shaped_text(ty)[1])
    }

    /// The text of a `char`, a UUID or a 128-bit integer.
    pub(crate) fn atom_text(self) -> Option<String> {
        if let Shape::Atom(atom) = self.shaped()?.shape() { atom.to_text(self.bytes) } else { None }
    }

    pub(crate) fn bits(self) -> Option<Bits> {
        self.member?.note().bits
    }

    fn number(self) -> Result<Number> {
        match self.follow()? {
            Self { ty: Type::Primitive(primitive), len: None, bytes, .. } => Ok(match self.bits() {
                Some(bits) => Number::Int(bits.read(primitive, bytes, self.sdna.endian())),
                None => primitive.read(bytes, self.sdna.endian()),
            }),
            wide if wide.kind() == Kind::Int => {
                let text = wide.atom_text().unwrap_or_default();
                Ok(text.parse().map_or_else(|_| Number::Float(text.parse().unwrap_or(f64::NAN)), Number::Int))
            }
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
            Number::Float(_) if self.follow()?.kind() == Kind::Int => {
                Err(error!(Value, "{self} does not fit in an `i128`"))
            }
            Number::Float(_) => Err(error!(Value, "{self} is not an integer")),
        }
    }

    /// The name of the enum item that it holds, if it is an enum and the value has one.
    pub fn enum_item(self) -> Option<&'a str> {
        if self.node.is_some() {
            return self.variant().filter(|variant| variant.1.kind() == Kind::Null).map(|variant| variant.0);
        }
        self.member?.enumeration()?.name_of(self.as_int().ok()?)
    }

    /// The bytes of a text, up to its first NUL. Null is empty.
    pub fn text_bytes(self) -> Result<&'a [u8]> {
        let value = self.follow()?;
        match value.kind() {
            Kind::Text if value.len.is_some() && value.node.is_some() => value.try_bytes(),
            Kind::Text | Kind::Bytes | Kind::Null => Ok(until_nul(value.try_bytes()?)),
            _ => Err(error!(Value, "{value} is not text")),
        }
    }

    /// A text, with U+FFFD in place of bytes that are not UTF-8.
    pub fn as_text(self) -> Result<Cow<'a, str>> {
        match self
            .node
            .and_then(|_| self.follow().ok().filter(|value| value.kind() == Kind::Text)?.atom_text())
        {
            Some(text) => Ok(text.into()),
            None => self.text_bytes().map(|bytes| self.decoder()(bytes).0),
        }
    }

    /// Calls `visit` with each pointer in it, however deeply embedded. No pointer is followed.
    pub fn for_each_pointer(self, visit: &mut dyn FnMut(Self) -> Result<()>) -> Result<()> {
        match (self.ty, self.len) {
            (Type::Pointer { .. }, None) => visit(self),
            (Type::Struct(id), _) if !self.sdna.get(id).has_pointers() => Ok(()),
            (Type::Struct(_), None) => {
                self.members().try_for_each(|(_, value)| value.for_each_pointer(visit))
            }
            (Type::Struct(_) | Type::Pointer { .. }, Some(_)) => {
                self.elements()?.try_for_each(|element| element?.for_each_pointer(visit))
            }
            _ => Ok(()),
        }
    }

    /// `index` is below `len`. If this value has not been read, neither has the result.
    #[inline]
    fn element(self, index: usize) -> Self {
        if let Some(ty) = self.shaped() {
            return self.shaped_element(ty, index);
        }
        let size = self.size / self.len.unwrap_or(1);
        let (len, inner) =
            self.inner.split_first().map_or((None, &[][..]), |(len, inner)| (Some(*len), inner));
        let (start, is_block) = (index * size, false);
        let bytes = self.bytes.get(start..start + size).unwrap_or_default();
        let element = Self { bytes, offset: self.offset + start, size, len, inner, is_block, ..self };
        if self.is_block { element.shaped_block() } else { element }
    }
}

/// Says what it is, for an error: `` `loc` (float[3]) ``.
impl fmt::Display for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.member.map_or(Ok(()), |member| write!(f, "`{}` (", member.name()))?;
        if let Some(ty) = self.shaped() {
            return write!(f, "{}{}", ty.spelled(), if self.member.is_some() { ")" } else { "" });
        }
        match self.ty {
            Type::Null(_) => f.write_str("null"),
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
