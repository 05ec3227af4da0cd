//! Values of `#[derive(Dna)]` types, as their program has them: options, lists, maps and variants.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::absent::Expected;
use super::path::no_such_name;
use super::{Kind, Type, ValueRef};
use crate::error::{Result, error};
use crate::nearest::did_you_mean;
use crate::sdna::forms::{Form, Owns};
use crate::sdna::shapes::{Shape, Ty};
use crate::sdna::{Class, Primitive};

fn type_of(ty: Ty<'_>) -> Type {
    match ty.bare().shape() {
        Shape::Number(primitive) => Type::Primitive(primitive),
        Shape::Bool => Type::Primitive(Primitive::U8),
        Shape::Struct(id) | Shape::Enum(id) | Shape::Header(id) => Type::Struct(id),
        _ => Type::Bytes,
    }
}

impl Ty<'_> {
    /// What lies inside its newtypes, boxes and options. A circle of those ends somewhere.
    fn innermost(self) -> Self {
        let inner = |ty: &Self| {
            matches!(ty.shape(), Shape::Pointer(owns) if owns.is_single()).then(|| ty.child().bare())
        };
        core::iter::successors(Some(self.bare()), inner).take(64).last().unwrap_or(self)
    }

    /// The type of what indexing gives.
    pub(crate) fn element(self) -> Self {
        let child = self.child();
        child
            .fields()
            .nth(1)
            .filter(|_| self.shape() == Shape::Pointer(Owns::Map))
            .map_or(child, |value| value.1)
    }

    /// The number of the variant with this current name, or else stored name.
    pub(crate) fn variant_called(self, name: &str) -> Result<usize> {
        let variants = self.variants();
        let found = variants.iter().position(|variant| variant.name == name);
        found.or_else(|| variants.iter().position(|variant| variant.stored == name)).ok_or_else(|| {
            let hint = did_you_mean(name, variants.iter().map(|variant| &*variant.name));
            error!(Path, "`{}` has no variant `{name}`{hint}", self.spelled())
        })
    }
}

impl<'a> ValueRef<'a> {
    /// Its type, if that is not a header's.
    #[inline]
    pub(crate) fn shaped(self) -> Option<Ty<'a>> {
        self.node.map(|id| self.sdna.ty(id))
    }

    /// The value of this type that starts at `start` in this one.
    pub(super) fn part(self, ty: Ty<'a>, start: usize) -> Self {
        let (ty, size) = (ty.bare(), ty.size());
        let (own, len) = match ty.shape() {
            Shape::Array(len) => (type_of(ty.child()), Some(len as usize)),
            Shape::Pointer(_) => (Type::Pointer { stars: 1, target: Class::of_code(ty.node.class) }, None),
            _ => (type_of(ty), None),
        };
        let node = (!matches!(ty.shape(), Shape::Header(_))).then_some(ty.id);
        let bytes = self.bytes.get(start..start + size).unwrap_or_default();
        Self {
            bytes,
            offset: self.offset + start,
            size,
            ty: own,
            len,
            inner: &[],
            is_block: false,
            node,
            ..self
        }
    }

    /// A whole block, of which nothing more is known than its struct.
    pub(super) fn shaped_block(self) -> Self {
        match self.struct_type().filter(|_| self.sdna.forms().is_some()) {
            Some(ty) if self.len.is_none() => self.part(ty.ty(), 0),
            _ => self,
        }
    }

    pub(super) fn shaped_kind(self, ty: Ty<'_>) -> Kind {
        match ty.shape() {
            Shape::Number(primitive) if primitive.is_float() => Kind::Float,
            Shape::Number(_) => Kind::Int,
            Shape::Bool => Kind::Bool,
            Shape::Atom(atom) => {
                if atom.is_number() {
                    Kind::Int
                } else {
                    Kind::Text
                }
            }
            Shape::Pointer(_) if self.len.is_none() => Kind::Pointer,
            Shape::Pointer(Owns::Text) => Kind::Text,
            Shape::Pointer(Owns::Map) => Kind::Map,
            Shape::Pointer(_) | Shape::Array(_) => Kind::Array,
            Shape::Enum(_) => Kind::Variant,
            Shape::Struct(_) | Shape::Header(_) => Kind::Struct,
            Shape::Nothing => Kind::Null,
        }
    }

    /// A null text or list is an empty one, and an option is its value or null.
    pub(super) fn follow_shaped(mut self) -> Result<Self> {
        while let Some((ty, Shape::Pointer(owns))) =
            self.shaped().filter(|_| self.len.is_none()).map(|ty| (ty, ty.shape()))
        {
            let (bytes, home) = match self.target() {
                Some((source, position)) => {
                    (source.load(position, 0..source.entry(position).len)?, Some((source, position)))
                }
                None if owns.is_single() => return Ok(self.absent(Expected::Shaped(ty.node.child))),
                None => (&[][..], None),
            };
            let block = Self { bytes, home, offset: 0, size: bytes.len(), ..self };
            self = match owns.is_single() {
                true => block.part(ty.child(), 0),
                false => Self {
                    ty: type_of(ty.child()),
                    len: Some(bytes.len() / ty.child().size()),
                    is_block: true,
                    ..block
                },
            };
        }
        Ok(self)
    }

    /// Of a map, this gives the value.
    pub(super) fn shaped_element(self, ty: Ty<'a>, index: usize) -> Self {
        let (row, element) = (ty.child().size(), ty.element());
        self.part(element, (index + 1) * row - element.size())
    }

    pub(super) fn shaped_member(self, ty: Ty<'a>, name: &str) -> Result<Self> {
        match (ty.shape(), self.variant()) {
            (Shape::Enum(_), Some((_, fields))) => {
                let tag = ty.variant_called(name)?;
                Ok(if tag == ty.tag(self.bytes) {
                    fields
                } else {
                    self.absent(Expected::Shaped(ty.variant_fields(tag).id))
                })
            }
            (Shape::Struct(id), _) => self.sdna.get(id).require_member(name).map(|member| self.field(member)),
            _ if matches!(self.kind(), Kind::Array | Kind::Map) => Err(self.needs_index(name)),
            _ => Err(error!(Path, "{self} has no members, so no `{name}`")),
        }
    }

    /// For an enum of a `#[derive(Dna)]` type: the name of its variant, and that one's fields, which may be null.
    pub fn variant(self) -> Option<(&'a str, Self)> {
        let value = self.follow().ok()?;
        let ty = value.shaped().filter(|ty| matches!(ty.shape(), Shape::Enum(_)))?;
        let tag = ty.tag(value.bytes);
        let name = &ty.variants().get(tag)?.name;
        match ty.variant(tag) {
            pointer if pointer.shape() == Shape::Nothing => {
                Some((name, value.absent(Expected::Shaped(pointer.id))))
            }
            pointer => Some((name, value.part(pointer, ty.tag_len()))),
        }
    }

    /// Each key with its value, if this is a map. No pointer is followed.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let map = self.shaped().filter(|ty| ty.shape() == Shape::Pointer(Owns::Map));
        let key = map.and_then(|ty| ty.child().fields().next()).map(|key| key.1);
        map.zip(key).into_iter().flat_map(move |(ty, key)| {
            (0..self.len.unwrap_or(0))
                .map(move |index| (self.part(key, index * ty.child().size()), self.shaped_element(ty, index)))
        })
    }

    /// Whether it is a map whose every key has a `key_text`, whatever its values are.
    #[cfg(feature = "json")]
    pub(crate) fn has_plain_keys(self) -> bool {
        let key = self.shaped().and_then(|ty| ty.child().fields().next()).map(|key| key.1.bare());
        key.is_some_and(|key| match key.shape() {
            Shape::Number(primitive) => !primitive.is_float(),
            Shape::Enum(_) => key.variants().iter().all(|variant| variant.fields.is_none()),
            shape => matches!(shape, Shape::Atom(_) | Shape::Bool | Shape::Pointer(Owns::Text)),
        })
    }

    /// Whether it is a list or a set of texts.
    #[cfg(feature = "json")]
    pub(crate) fn takes_texts(self) -> bool {
        let list = self.shaped().map(Ty::innermost).filter(|ty| ty.container() == Some(Owns::List));
        list.is_some_and(|ty| Self::shaped_text(ty.child().bare()) == [true, false])
    }

    /// Whether it is a struct whose fields have no names.
    pub(crate) fn is_tuple(self) -> bool {
        self.shaped().is_some_and(|ty| ty.form() == Some(Form::Tuple))
    }

    /// A key as a path and a JSON object have it, if it is text, a number, a bool, or a variant without fields.
    pub(crate) fn key_text(self) -> Option<String> {
        let (key, ty) = (self, self.shaped()?);
        match ty.shape() {
            Shape::Atom(atom) => atom.to_text(key.bytes),
            Shape::Bool => Some(format!("{}", key.as_int().ok()? != 0)),
            Shape::Number(_) => Some(format!("{}", key.as_int().ok()?)),
            Shape::Pointer(Owns::Text) => key.as_text().ok().map(Into::into),
            _ => key.enum_item().map(Into::into),
        }
    }

    pub(super) fn position_of_key(self, name: &str) -> Result<usize> {
        let keys = || self.entries().map(|(key, _)| key.key_text());
        keys().position(|key| key.as_deref() == Some(name)).ok_or_else(|| {
            no_such_name(&self, name, &mut keys().flatten().collect::<Vec<_>>().iter().map(|key| &**key))
        })
    }

    /// In a map whose keys are numbers, a number in a path is a key.
    pub(crate) fn position_at(self, index: usize) -> Result<usize> {
        let is_by_number = self.entries().next().is_some_and(|(key, _)| key.kind() == Kind::Int);
        if is_by_number { self.position_of_key(&format!("{index}")) } else { Ok(index) }
    }

    /// Whether it takes text, and whether it takes null.
    pub(super) fn shaped_text(ty: Ty<'_>) -> [bool; 2] {
        let is_text = match ty.innermost().shape() {
            Shape::Atom(atom) => !atom.is_number(),
            shape => shape == Shape::Pointer(Owns::Text),
        };
        let inner = |ty: &Ty<'_>| ty.shape() == Shape::Pointer(Owns::Box);
        [
            is_text,
            matches!(
                if inner(&ty) { ty.child().bare() } else { ty }.shape(),
                Shape::Pointer(Owns::Option | Owns::Maybe)
            ),
        ]
    }

    /// The member that a value of this type would have.
    pub(super) fn absent_shaped_member(self, ty: Ty<'a>, name: &str) -> Result<Self> {
        let ty = ty.innermost();
        Ok(self.absent(match ty.shape() {
            Shape::Enum(_) => Expected::Shaped(ty.variant_fields(ty.variant_called(name)?).id),
            Shape::Struct(id) => self
                .sdna
                .get(id)
                .require_member(name)?
                .ty()
                .map_or(Expected::Number, |ty| Expected::Shaped(ty.id)),
            Shape::Header(id) => return self.absent_member(Expected::Exactly(id), name),
            _ => return Err(error!(Path, "`{}` has no members, so no `{name}`", ty.spelled())),
        }))
    }

    /// The same for an element.
    pub(super) fn absent_shaped_element(self, ty: Ty<'a>) -> Self {
        let ty = ty.innermost();
        self.absent(if ty.container().is_some() {
            Expected::Shaped(ty.element().id)
        } else {
            Expected::Anything
        })
    }
}
