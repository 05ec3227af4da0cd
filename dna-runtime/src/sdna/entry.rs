//! Views of one struct and one member of an [`Sdna`].

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec;
use core::fmt;

use super::notes::{Extra, Meaning, MemberNote, StructNote};
use super::{
    Class, Declarator, Enum, MemberLayout, PointerKind, Primitive, Sdna, StructId, StructLayout, TypeId,
};
use crate::error::{Result, error};
use crate::nearest::did_you_mean;

/// One entry of the struct table.
#[derive(Clone, Copy)]
pub struct Struct<'a> {
    pub(super) sdna: &'a Sdna,
    pub(super) id: StructId,
}

/// One member of a [`Struct`].
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub(super) sdna: &'a Sdna,
    pub(super) index: usize,
}

/// The largest power of two up to `natural` that divides `position`.
fn honoured_alignment(natural: usize, position: usize) -> usize {
    1 << (natural | position).trailing_zeros()
}

impl<'a> Struct<'a> {
    #[inline]
    fn layout(self) -> &'a StructLayout {
        &self.sdna.structs[self.id.index()]
    }

    #[doc(hidden)]
    pub fn note(self) -> &'a StructNote {
        static NONE: StructNote = StructNote::NONE;
        self.sdna.notes.structs.get(self.id.index()).unwrap_or(&NONE)
    }

    /// The tables that it belongs to.
    pub fn sdna(self) -> &'a Sdna {
        self.sdna
    }

    /// Its position in the struct table.
    pub fn id(self) -> StructId {
        self.id
    }

    /// Its position in the type table.
    pub fn type_id(self) -> TypeId {
        self.layout().type_id
    }

    /// Its current name. Where no rename is known, that is the stored name.
    pub fn name(self) -> &'a str {
        self.note().name.as_deref().unwrap_or_else(|| self.stored_name())
    }

    /// Its name in the DNAStr, by which two versions of it are matched.
    pub fn stored_name(self) -> &'a str {
        self.sdna.tables.types.get(self.type_id().index())
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.sdna.tables.lengths[self.type_id().index()].into()
    }

    /// Its alignment. A bare DNAStr does not record packing, so there it is inferred from the offsets.
    pub fn align(self) -> usize {
        if self.note().align != 0 {
            return self.note().align.into();
        }
        let natural = honoured_alignment(self.layout().align.into(), self.size());
        self.members().fold(natural, |align, member| {
            let wanted = member.natural_align();
            let honoured = honoured_alignment(wanted, member.offset());
            if honoured < wanted { align.min(honoured) } else { align }
        })
    }

    /// Whether it, or a struct that it embeds, has a pointer.
    pub fn has_pointers(self) -> bool {
        self.layout().has_pointers
    }

    /// Whether it, or a struct that it starts with, starts with the pointers `next` and `prev`.
    #[inline]
    pub fn is_list_node(self) -> bool {
        self.layout().is_node
    }

    pub(crate) fn starts_with_links(self) -> bool {
        let mut members = self.members();
        ["next", "prev"]
            .into_iter()
            .all(|name| members.next().is_some_and(|member| member.is_pointer_named(name)))
    }

    /// Its stored members in order, padding included.
    pub fn members(self) -> impl ExactSizeIterator<Item = Member<'a>> + Clone {
        let sdna = self.sdna;
        self.layout().members.clone().map(move |index| Member { sdna, index })
    }

    /// Its members in order, without padding.
    pub fn data_members(self) -> impl Iterator<Item = Member<'a>> + Clone {
        self.members().filter(|member| !member.is_padding())
    }

    /// The first member with this current name, or else with this stored name. It may be a bit-field or a union's arm.
    pub fn find_member(self, name: &str) -> Option<Member<'a>> {
        let all = || self.members().chain(self.parts());
        let is_called = |member: &Member<'_>| {
            member.note().name.as_deref().map_or_else(|| member.is_stored_as(name), |current| current == name)
        };
        let current = (!self.sdna.notes.members.is_empty()).then(|| all().find(is_called));
        current.flatten().or_else(|| all().find(|member| member.is_stored_as(name)))
    }

    /// As [`Struct::find_member`], with an error that offers the nearest names.
    pub fn require_member(self, name: &str) -> Result<Member<'a>> {
        self.find_member(name).ok_or_else(|| {
            let hint = did_you_mean(
                name,
                self.declared_members().filter(|member| !member.is_padding()).map(Member::name),
            );
            error!(Path, "`{}` has no member `{name}`{hint}", self.name())
        })
    }

    /// The first member that is stored under this name.
    pub fn find_stored(self, name: &str) -> Option<Member<'a>> {
        self.sdna.find_among(self.layout().members.clone(), name, |_| true)
    }

    /// The struct that it starts with, and so inherits from.
    pub fn base(self) -> Option<Struct<'a>> {
        self.members().next().filter(|first| first.dimensions().is_empty())?.embedded()
    }

    /// Itself, then its [`Struct::base`], then that one's, and so on.
    pub fn bases(self) -> impl Iterator<Item = Struct<'a>> {
        core::iter::successors(Some(self), |entry| entry.base())
    }

    /// The bytes of a new value: the declared defaults, and zero elsewhere.
    pub fn default_bytes(self) -> Cow<'a, [u8]> {
        self.note().default.as_deref().map_or_else(|| vec![0; self.size()].into(), Cow::Borrowed)
    }
}

impl<'a> Member<'a> {
    fn layout(self) -> &'a MemberLayout {
        &self.sdna.members[self.index]
    }

    fn parsed(self) -> &'a Declarator {
        &self.sdna.declarators[usize::from(self.layout().name)]
    }

    fn shape(self) -> &'a Declarator {
        &self.sdna.declarators[usize::from(self.layout().shape)]
    }

    #[doc(hidden)]
    pub fn note(self) -> &'a MemberNote {
        static NONE: MemberNote = MemberNote::NONE;
        self.sdna.notes.members.get(self.index).unwrap_or(&NONE)
    }

    #[inline]
    pub(super) fn is_stored_as(self, name: &str) -> bool {
        self.parsed().name.len() == name.len() && super::names::is_same(self.stored_name(), name)
    }

    /// What only some members have a note on.
    #[doc(hidden)]
    pub fn extra(self) -> &'a Extra {
        static NONE: Extra = Extra { row: 0, replaces: alloc::vec::Vec::new() };
        self.sdna.notes.extras.get(&self.index).unwrap_or(&NONE)
    }

    pub(crate) fn is_pointer_named(self, name: &str) -> bool {
        self.is_pointer() && self.count() == 1 && self.stored_name() == name
    }

    pub(crate) fn class(self) -> Class {
        self.sdna.class(self.type_id())
    }

    /// Its current bare name: `loc` for `loc[3]`. Where no rename is known, that is the stored name.
    pub fn name(self) -> &'a str {
        self.note().name.as_deref().unwrap_or_else(|| self.stored_name())
    }

    /// Its bare name in the DNAStr, by which two versions of it are matched.
    pub fn stored_name(self) -> &'a str {
        &self.sdna.tables.names.get(self.layout().name.into())[self.parsed().name.clone()]
    }

    /// Its stored name with stars and dimensions, such as `*tex[18]`.
    pub fn declarator(self) -> Cow<'a, str> {
        let (names, layout) = (&self.sdna.tables.names, self.layout());
        let name = names.get(layout.name.into());
        if layout.shape == layout.name {
            return name.into();
        }
        format!("{name}{}", names.get(layout.shape.into())).into()
    }

    /// The position of its type, or of the type that it points to, in the type table.
    pub fn type_id(self) -> TypeId {
        self.layout().type_id
    }

    /// The current name of its type, without stars or dimensions.
    pub fn type_name(self) -> &'a str {
        self.struct_type().map_or_else(|| self.stored_type_name(), Struct::name)
    }

    /// The name of its type in the DNAStr.
    pub fn stored_type_name(self) -> &'a str {
        self.sdna.tables.types.get(self.type_id().index())
    }

    /// Its type, or the type that it points to, if that is a primitive.
    pub fn primitive_type(self) -> Option<Primitive> {
        match self.class() {
            Class::Primitive(primitive) => Some(primitive),
            _ => None,
        }
    }

    /// Its type, or the type that it points to, if that is a struct.
    pub fn struct_type(self) -> Option<Struct<'a>> {
        match self.class() {
            Class::Struct(id) => Some(self.sdna.get(id)),
            _ => None,
        }
    }

    /// The primitive that it holds by value, alone or as an array.
    pub fn primitive(self) -> Option<Primitive> {
        self.primitive_type().filter(|_| !self.is_pointer())
    }

    /// The struct that it holds by value, alone or as an array.
    pub fn embedded(self) -> Option<Struct<'a>> {
        self.struct_type().filter(|_| !self.is_pointer())
    }

    /// Its offset from the start of its struct.
    pub fn offset(self) -> usize {
        self.layout().offset.into()
    }

    /// Its size in bytes, all elements together.
    pub fn size(self) -> usize {
        self.layout().size.into()
    }

    /// Its bytes within its struct.
    pub fn range(self) -> core::ops::Range<usize> {
        self.offset()..self.offset() + self.size()
    }

    /// The alignment that its type asks for, before any packing.
    pub fn natural_align(self) -> usize {
        match self.class() {
            _ if self.is_pointer() => self.sdna.pointer_len(),
            Class::Primitive(primitive) => primitive.size(),
            Class::Struct(id) => match self.sdna.get(id) {
                inner if inner.note().align != 0 => inner.note().align.into(),
                inner => honoured_alignment(inner.layout().align.into(), inner.size()),
            },
            Class::Opaque => 1,
        }
    }

    /// Its array dimensions, outermost first. A scalar has none.
    pub fn dimensions(self) -> &'a [usize] {
        &self.sdna.dimensions[self.shape().dimensions.clone()]
    }

    /// How many elements it has: the product of its dimensions.
    pub fn count(self) -> usize {
        self.shape().count
    }

    /// The size of one element.
    pub fn element_size(self) -> usize {
        self.size().checked_div(self.count()).unwrap_or(0)
    }

    /// How many stars it has.
    pub fn pointer_depth(self) -> usize {
        self.parsed().stars
    }

    /// Whether it is a pointer or an array of pointers.
    pub fn is_pointer(self) -> bool {
        self.pointer_depth() > 0
    }

    /// Whether it is stored as `(*name)()`. Blender stores a pointer to arrays that way too.
    pub fn is_function_pointer(self) -> bool {
        self.is_pointer() && self.parsed().parenthesised
    }

    /// What it points to, if the header said so.
    pub fn pointer_kind(self) -> Option<PointerKind> {
        match self.note().meaning {
            Meaning::Pointer(kind) => Some(kind),
            _ => None,
        }
    }

    /// Whether it is an array of `char`.
    pub fn is_text(self) -> bool {
        self.primitive() == Some(Primitive::Char) && !self.dimensions().is_empty()
    }

    /// Whether the header declared it as a bool.
    pub fn is_bool(self) -> bool {
        self.note().meaning == Meaning::Bool
    }

    /// The enum that the header declared it as.
    pub fn enumeration(self) -> Option<&'a Enum> {
        match self.note().meaning {
            Meaning::Enum(index) => self.sdna.enums().get(usize::from(index)),
            _ => None,
        }
    }

    /// Whether its stored name starts with `_pad`. Such a member is never matched, kept or reported.
    pub fn is_padding(self) -> bool {
        self.stored_name().starts_with("_pad")
    }
}

impl fmt::Debug for Struct<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {} ({} bytes)", self.name(), self.size())
    }
}

impl fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} at {}", self.type_name(), self.declarator(), self.offset())
    }
}
