//! Members that one side holds in place, and the other behind a pointer.

use crate::sdna::{Endian, Member, PointerKind, Primitive};

/// The side that holds it in place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inline {
    pub ty: Primitive,
    pub endian: Endian,
    pub is_text: bool,
    /// What the other side points to.
    pub pointee: Primitive,
}

impl Inline {
    /// For `Text<N>` and `Ptr<str>`, and for numbers and a pointer to numbers.
    pub fn between(inline: Member<'_>, pointer: Member<'_>, endian: Endian) -> Option<Self> {
        let (ty, pointee, is_text) = (inline.primitive()?, pointer.primitive_type()?, inline.is_text());
        let is_plain =
            inline.dimensions().len() <= 1 && inline.sealed().is_none() && inline.note().bits.is_none();
        let is_flat = pointer.pointer_depth() == 1
            && pointer.dimensions().is_empty()
            && !pointer.is_function_pointer()
            && pointer.extra().row <= 1;
        let fits = match pointer.pointer_kind() {
            Some(PointerKind::Text) => is_text,
            Some(PointerKind::Array) => !is_text && pointee != Primitive::Char,
            Some(PointerKind::One) => inline.dimensions().is_empty() && pointee != Primitive::Char,
            None => is_text == (pointee == Primitive::Char),
        };
        (is_plain && is_flat && fits && pointee.join(ty).is_some()).then_some(Self {
            ty,
            endian,
            is_text,
            pointee,
        })
    }
}

impl Primitive {
    /// The smallest type that holds every value of both. Of two equal ones that is `self`.
    pub(crate) fn join(self, other: Self) -> Option<Self> {
        [self, other].into_iter().chain(Self::ALL).find(|wider| wider.holds(self) && wider.holds(other))
    }
}

impl Member<'_> {
    /// Whether one member of a file can hold the values of both.
    #[doc(hidden)]
    pub fn merges_with(self, other: Member<'_>) -> bool {
        let is_joined = self.primitive().zip(other.primitive()).is_none_or(|(a, b)| a.join(b).is_some());
        (self.converts_to(other) && is_joined) || self.moves_behind(other) || other.moves_behind(self)
    }

    /// Whether a document moves this member's value behind the pointer `other`.
    #[doc(hidden)]
    pub fn moves_behind(self, other: Member<'_>) -> bool {
        Inline::between(self, other, Endian::NATIVE).is_some()
    }
}
