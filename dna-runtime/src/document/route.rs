//! Decides whether a block can be read as a type.

use std::string::ToString;
use std::sync::OnceLock;

use super::target::Want;
use super::{Document, Type};
use crate::error::{Error, Result, error};
use crate::member::{Element, ElementKind};
use crate::sdna::build::SdnaBuilder;
use crate::sdna::{Endian, PointerSize, Primitive, Schema, Sdna, Struct, StructId};
use crate::store::ViewKey;
use crate::value::source::{Content, Source};

pub(super) fn link_schema() -> &'static Sdna {
    static SCHEMA: OnceLock<Sdna> = OnceLock::new();
    SCHEMA.get_or_init(|| {
        let mut builder = SdnaBuilder::new(Endian::NATIVE, &["void"]);
        builder.begin_struct("Link", 2 * size_of::<usize>() as u16, Default::default());
        builder.member("void", "*next", Default::default());
        builder.member("void", "*prev", Default::default());
        builder.finish(PointerSize::NATIVE).expect("two pointers fill twice the size of one")
    })
}

impl Type {
    #[inline]
    pub(super) fn of<T: Element>(program: &Schema) -> Result<Self> {
        match T::KIND {
            _ if size_of::<T>() == 0 => Err(foreign::<T>("has no size")),
            ElementKind::Primitive(primitive) => Ok(Self::Primitive(primitive)),
            ElementKind::Pointer => Ok(Self::Pointer),
            ElementKind::Struct { schema, index } if schema == program.fingerprint() => {
                Ok(Self::Struct(StructId(index)))
            }
            ElementKind::Struct { .. } => {
                Err(foreign::<T>("was generated with another schema than this document's"))
            }
        }
    }

    pub(super) fn align(self, program: &Sdna) -> usize {
        if let Self::Struct(id) = self { program.get(id).note().align.into() } else { 1 }
    }

    pub(super) fn name(self, program: &Sdna) -> &str {
        match self {
            Self::Struct(id) => program.get(id).name(),
            Self::Primitive(Primitive::Char) => "str",
            Self::Primitive(primitive) => primitive.rust_name(),
            Self::Pointer => "Ptr",
            Self::Link => "Link",
        }
    }

    /// Whether any struct that starts with `next` and `prev` will do.
    fn is_link(self, program: &Sdna) -> bool {
        let Self::Struct(id) = self else { return self == Self::Link };
        let ty = program.get(id);
        ty.stored_name() == "Link" && ty.members().len() == 2 && ty.starts_with_links()
    }

    /// Whether a value of this type starts with a `wanted`.
    pub(super) fn starts_with(self, wanted: Self, program: &Sdna) -> bool {
        let Self::Struct(id) = self else { return self == wanted };
        if wanted.is_link(program) {
            return program.get(id).is_list_node();
        }
        program.get(id).bases().any(|base| Self::Struct(base.id()) == wanted)
    }
}

#[cold]
fn foreign<T>(cause: &str) -> Error {
    error!(Schema, "`{}` {cause}", core::any::type_name::<T>())
}

impl Document {
    /// The view of a block that starts with the wanted value.
    pub(super) fn route(&self, position: usize, want: Want) -> Result<ViewKey> {
        let width = self.store.entry(position).width;
        let found = self.find_route(position, want).filter(|_| want.takes_rows_of(width));
        found.map(|(ty, from)| ViewKey { ty: Some(ty), from }).ok_or_else(|| {
            let rows = |name: &str, width| {
                if width == 1 { name.to_string() } else { std::format!("[{name}; {width}]") }
            };
            let (found, wanted) =
                (rows(self.type_name(position), width), rows(want.ty.name(&self.program), want.width));
            let is_linked = self.store.is_foreign() && found == "ID";
            let linked = if is_linked { ": the data is linked from another file" } else { "" };
            error!(
                Pointer,
                "pointer #{} is to `{found}`, not to `{wanted}`{linked}",
                self.store.handle(position)
            )
        })
    }

    fn type_name(&self, position: usize) -> &str {
        let own = self.pairs.own_type(self.store.entry(position).content);
        own.map_or_else(|| self.store.type_name(position), |ty| ty.name(&self.program))
    }

    fn find_route(&self, position: usize, want: Want) -> Option<(Type, Content)> {
        let (sdna, content) = (&self.store.schema, self.store.entry(position).content);
        let from = match (content, want.ty) {
            (Content::Struct(id), Type::Struct(wanted)) if self.pairs.ours(id) == Some(wanted) => content,
            (Content::Struct(id), Type::Struct(_) | Type::Link) if !want.whole => {
                return self.base_route(sdna.get(id), want.ty);
            }
            // Blender keeps plain numbers in structs such as `vec3f`.
            (Content::Struct(id), Type::Primitive(primitive)) if self.store.is_foreign() => {
                let is_plain = sdna.get(id).members().all(|member| member.primitive() == Some(primitive));
                is_plain.then_some(Content::Primitive(primitive))?
            }
            // Numbers may have been widened or narrowed since, but text is only ever bytes.
            (Content::Primitive(from), Type::Primitive(to)) => {
                (![from, to].contains(&Primitive::Char) || from.size() == to.size()).then_some(content)?
            }
            (Content::Raw | Content::Pointers | Content::PointersTo(_), Type::Pointer) => Content::Pointers,
            (Content::Raw, Type::Primitive(primitive)) => {
                Content::Primitive(self.pairs.pointee(position).unwrap_or(primitive))
            }
            (Content::Raw, Type::Struct(id)) => Content::Struct(self.pairs.theirs(id)?),
            (Content::Raw, Type::Link) => {
                Content::Struct(sdna.find_stored("Link").filter(|ty| ty.size() > 0)?.id())
            }
            _ => return None,
        };
        Some((want.ty, from))
    }

    /// The way to a struct that `whole` starts with: through the program's version of `whole` if that starts so too.
    fn base_route(&self, whole: Struct<'_>, wanted: Type) -> Option<(Type, Content)> {
        let ours = |ty: Struct<'_>| self.pairs.ours(ty.id()).map(Type::Struct);
        if let Some(ours) = ours(whole).filter(|ours| ours.starts_with(wanted, &self.program)) {
            return Some((ours, Content::Struct(whole.id())));
        } else if wanted.is_link(&self.program) {
            return whole
                .bases()
                .find(|base| base.starts_with_links())
                .map(|base| (Type::Link, Content::Struct(base.id())));
        }
        whole
            .bases()
            .find(|&base| ours(base) == Some(wanted))
            .map(|base| (wanted, Content::Struct(base.id())))
    }

    /// The program's struct for a block, if it has one.
    #[inline]
    pub(crate) fn own_struct(&self, position: usize) -> Option<StructId> {
        if let Content::Struct(id) = self.store.entry(position).content { self.pairs.ours(id) } else { None }
    }

    /// The name of a block's type: a struct's, a Rust primitive's, `str`, `Ptr`, or `raw` in a .blend.
    pub fn type_of<T: ?Sized>(&self, block: crate::Ptr<T>) -> Result<&str> {
        Ok(self.type_name(self.store.position(block.handle())?))
    }
}
