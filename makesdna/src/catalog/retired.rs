//! Members that earlier schemas had. Files keep them, so their names are not free for any type.

use dna_runtime::internal::{Meaning, MemberNote, SdnaBuilder};
use dna_runtime::sdna::{Member, PointerKind, Primitive, Struct};
use dna_runtime::{Endian, PointerSize, Sdna};
use jzon::{JsonValue, object};

use super::Catalog;
use super::keys::{POINTER_KINDS, text};

/// All in stored names.
#[derive(Clone, Debug)]
pub(crate) struct Retired {
    pub owner: String,
    pub name: String,
    ty: String,
    declarator: String,
    pointer: Option<PointerKind>,
}

impl Retired {
    fn of(owner: Struct<'_>, member: Member<'_>) -> Self {
        Self {
            owner: owner.stored_name().into(),
            name: member.stored_name().into(),
            ty: member.stored_type_name().into(),
            declarator: member.declarator().into(),
            pointer: member.pointer_kind(),
        }
    }

    pub(super) fn to_json(&self) -> JsonValue {
        let mut json = object! { struct: &*self.owner, name: &*self.name, type: &*self.ty, declarator: &*self.declarator };
        POINTER_KINDS
            .iter()
            .filter(|kind| Some(kind.0) == self.pointer)
            .for_each(|kind| json["pointer"] = kind.1.into());
        json
    }

    pub(super) fn from_json(json: &JsonValue) -> Result<Self, String> {
        let field = |key| text(json, key).map(String::from);
        let pointer = POINTER_KINDS.iter().find(|kind| json["pointer"] == kind.1).map(|kind| kind.0);
        Ok(Self {
            owner: field("struct")?,
            name: field("name")?,
            ty: field("type")?,
            declarator: field("declarator")?,
            pointer,
        })
    }

    /// Tables whose last struct has only this member. A struct that it embeds is one byte there.
    pub fn tables(&self) -> Option<Sdna> {
        let (mut builder, is_pointer) =
            (SdnaBuilder::new(Endian::NATIVE, &["char", &self.ty]), self.declarator.contains('*'));
        let primitive = Primitive::from_name(&self.ty);
        if primitive.is_none() && !is_pointer {
            builder.begin_struct(&self.ty, 1, Default::default());
            builder.member("char", "_pad", Default::default());
        }
        let lengths = self.declarator.split(['[', ']']).skip(1).step_by(2).map(|len| len.parse::<u16>().ok());
        let size = if is_pointer { 8 } else { primitive.map_or(1, Primitive::size) as u16 };
        builder.begin_struct(
            "retired",
            lengths.into_iter().try_fold(size, |size, len| size.checked_mul(len?))?,
            Default::default(),
        );
        let meaning = self.pointer.map_or(Meaning::Plain, Meaning::Pointer);
        builder.member(&self.ty, &self.declarator, MemberNote { meaning, ..Default::default() });
        builder.finish(PointerSize::Eight).ok()
    }
}

impl Catalog {
    /// Remembers the members that `earlier` had or remembered, and that this schema lacks.
    pub(crate) fn succeeding(mut self, earlier: &Self) -> Self {
        let members = earlier
            .schema
            .structs()
            .flat_map(|owner| owner.matched_members().map(move |member| Retired::of(owner, member)));
        let is_gone = |old: &Retired| {
            self.schema.find_stored(&old.owner).and_then(|owner| owner.find_matched(&old.name)).is_none()
        };
        self.retired = earlier.retired.iter().cloned().chain(members).filter(is_gone).collect();
        self
    }
}
