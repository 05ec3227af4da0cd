//! Checks the part of a path that lies behind a null pointer, or in an empty array, against the schema alone.

use super::{Type, ValueRef};
use crate::error::{Result, error};
use crate::nearest::did_you_mean;
use crate::sdna::{Class, Member, Primitive, Struct, StructId};

/// What a value would be, if it were there.
#[derive(Clone, Copy)]
pub(crate) enum Expected {
    Anything,
    Number,
    Exactly(StructId),
    /// A pointer may be to any struct that starts with the declared one.
    StartingWith(StructId),
    /// A type of `#[derive(Dna)]`.
    Shaped(crate::sdna::shapes::NodeId),
}

impl Expected {
    pub fn behind(target: Class) -> Self {
        match target {
            Class::Primitive(_) => Self::Number,
            Class::Struct(id) => Self::StartingWith(id),
            Class::Opaque => Self::Anything,
        }
    }

    fn of(member: Member<'_>) -> Self {
        member.embedded().map_or(Self::behind(member.class()), |inner| Self::Exactly(inner.id()))
    }
}

impl<'a> ValueRef<'a> {
    pub(super) fn absent(self, expected: Expected) -> Self {
        Self { ty: Type::Null(expected), aliases: self.aliases, ..Self::null(self.sdna) }
    }

    /// An element that this value does not have.
    pub(super) fn absent_element(self) -> Self {
        match (self.shaped(), self.ty) {
            (Some(ty), _) => return self.absent_shaped_element(ty),
            (_, Type::Null(Expected::Shaped(id))) => return self.absent_shaped_element(self.sdna.ty(id)),
            (_, Type::Records(id)) if self.sdna.forms().is_some() => {
                return self.absent(Expected::Shaped(self.sdna.get(id).ty().id));
            }
            _ => {}
        }
        self.absent(match self.ty {
            Type::Struct(id) | Type::Null(Expected::Exactly(id) | Expected::StartingWith(id))
                if self.sdna.get(id).stored_name() == "ListBase" =>
            {
                Expected::Anything
            }
            Type::Null(expected) => expected,
            Type::Struct(id) | Type::Records(id) => Expected::Exactly(id),
            Type::Primitive(_) => Expected::Number,
            Type::Pointer { target, .. } => Expected::behind(target),
            Type::Bytes => Expected::Anything,
        })
    }

    pub(super) fn absent_member(self, expected: Expected, name: &str) -> Result<Self> {
        let has = |ty: Struct<'a>| self.member_called(ty, name).is_some();
        let declared = match expected {
            Expected::Shaped(id) => return self.absent_shaped_member(self.sdna.ty(id), name),
            Expected::Number => {
                return Err(error!(Path, "a number or a text has no members, so no `{name}`"));
            }
            Expected::Exactly(id) | Expected::StartingWith(id) => self.sdna.get(id),
            Expected::Anything if Primitive::from_any_name(name).is_some() => {
                return Ok(self.absent(Expected::Number));
            }
            Expected::Anything if name == "id" || self.sdna.structs().any(has) => return Ok(self),
            Expected::Anything => {
                let names = self.sdna.structs().flat_map(Struct::data_members).map(Member::name);
                return Err(error!(Path, "no struct has a member `{name}`{}", did_you_mean(name, names)));
            }
        };
        let can_stand_in = |other: Struct<'_>| {
            other.bases().any(|base| base.id() == declared.id())
                || (declared.stored_name() == "Link" && other.is_list_node())
        };
        match self.member_called(declared, name) {
            Some(member) => Ok(self.absent(Expected::of(member))),
            None if name == "id" && declared.stored_name() == "ID" => Ok(self),
            None if matches!(expected, Expected::StartingWith(_))
                && self.sdna.structs().any(|other| can_stand_in(other) && has(other)) =>
            {
                Ok(self.absent(Expected::Anything))
            }
            None => declared.require_member(name).map(|_| self),
        }
    }
}
