//! Decides whether a block can be read as a type, and where in it that type lies.

use std::string::ToString;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use super::stored::Stored;
use super::target::Want;
use super::{Block, Document};
use crate::error::{Error, Result, error};
use crate::member::{Element, ElementKind};
use crate::sdna::build::SdnaBuilder;
use crate::sdna::{Endian, PointerSize, Primitive, Schema, Sdna, Struct, StructId};
use crate::value::source::{self, Content};

/// A type in the program's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Struct(StructId),
    Primitive(Primitive),
    Pointer,
    /// `next` and `prev`, whether or not the program has a struct for them.
    Link,
}

/// Read the block as `ty`, and find the wanted value at `offset` in that.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub ty: Type,
    pub offset: usize,
    /// For a stored block: the part of it that becomes `ty`.
    pub from: Option<Content>,
}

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
    pub fn of<T: Element>(program: &Schema) -> Result<Self> {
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

    pub(super) fn size(self, program: &Sdna) -> usize {
        match self {
            Self::Struct(id) => program.get(id).size(),
            Self::Primitive(primitive) => primitive.size(),
            Self::Pointer => size_of::<usize>(),
            Self::Link => 2 * size_of::<usize>(),
        }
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
        match self {
            Self::Struct(id) => {
                program.get(id).stored_name() == "Link"
                    && program.get(id).members().len() == 2
                    && links_at(program.get(id)) == Some(0)
            }
            other => other == Self::Link,
        }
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

/// Where a struct has `next` and `prev` side by side.
fn links_at(ty: Struct<'_>) -> Option<usize> {
    let mut members = ty.members().skip_while(|member| member.stored_name() != "next");
    let (next, prev) = members.next().zip(members.next())?;
    (next.is_pointer_named("next") && prev.is_pointer_named("prev")).then(|| next.offset())
}

/// Follows the first members from `outer` down to `inner`, by name, in another version of `outer`.
pub(super) fn descend<'a>(
    outer: Struct<'_>,
    inner: StructId,
    mut other: Struct<'a>,
) -> Option<(Struct<'a>, usize)> {
    let mut offset = 0;
    for base in outer.bases().take_while(|base| base.id() != inner) {
        let first = base.members().next()?;
        let member = other.find_stored(first.stored_name()).filter(|member| first.converts_to(*member))?;
        (other, offset) = (member.embedded()?, offset + member.offset());
    }
    Some((other, offset))
}

impl Document {
    #[inline]
    pub(super) fn stored_block(&self, block: &Block) -> Option<(&Stored, &source::Block)> {
        let stored = self.stored.as_ref()?;
        Some((stored, stored.file.blocks.get(block.stored as usize)?))
    }

    pub(super) fn route(&self, block: &Block, want: Want) -> Result<Route> {
        let (route, width) = match (self.stored_block(block), block.working.get()) {
            (Some((stored, entry)), _) => (self.stored_route(stored, entry, block, want), entry.width),
            (None, Some(working)) => {
                let fits =
                    working.ty == want.ty || (!want.whole && working.ty.starts_with(want.ty, &self.program));
                (fits.then_some(Route { ty: working.ty, offset: 0, from: None }), working.width)
            }
            (None, None) => (None, 1),
        };
        route.filter(|_| want.takes_rows_of(width)).ok_or_else(|| {
            let rows = |name: &str, width| {
                if width == 1 { name.to_string() } else { std::format!("[{name}; {width}]") }
            };
            let (found, wanted) =
                (rows(self.type_name(block), width), rows(want.ty.name(&self.program), want.width));
            let linked =
                if self.is_blend() && found == "ID" { ": the data is linked from another file" } else { "" };
            error!(Pointer, "pointer #{} is to `{found}`, not to `{wanted}`{linked}", block.handle)
        })
    }

    pub(super) fn type_name<'a>(&'a self, block: &'a Block) -> &'a str {
        let Some((stored, entry)) = self.stored_block(block) else {
            return block.working.get().map_or("", |working| working.ty.name(&self.program));
        };
        match (stored.own_type(entry.content), entry.content) {
            (Some(ty), _) => ty.name(&self.program),
            (_, Content::Struct(id)) => stored.file.schema.get(id).name(),
            _ => "raw",
        }
    }

    fn stored_route(
        &self,
        stored: &Stored,
        entry: &source::Block,
        block: &Block,
        want: Want,
    ) -> Option<Route> {
        let sdna = &stored.file.schema;
        let from = match (entry.content, want.ty) {
            (Content::Struct(id), Type::Struct(wanted)) if stored.program_struct(id) == Some(wanted) => {
                entry.content
            }
            (Content::Struct(id), Type::Struct(_) | Type::Link) if !want.whole => {
                return self.base_route(stored, sdna.get(id), want.ty);
            }
            // Blender keeps plain numbers in structs such as `vec3f`.
            (Content::Struct(id), Type::Primitive(primitive)) if stored.is_blend => sdna
                .get(id)
                .members()
                .all(|member| member.primitive() == Some(primitive))
                .then_some(Content::Primitive(primitive))?,
            // Numbers may have been widened or narrowed since, but text is only ever bytes.
            (Content::Primitive(from), Type::Primitive(to)) => (![from, to].contains(&Primitive::Char)
                || from.size() == to.size())
            .then_some(entry.content)?,
            (Content::Raw | Content::Pointers, Type::Pointer) => Content::Pointers,
            (Content::Raw, Type::Primitive(primitive)) => {
                let said =
                    Primitive::ALL.get(usize::from(block.pointee.load(Ordering::Relaxed)).wrapping_sub(1));
                Content::Primitive(said.copied().unwrap_or(primitive))
            }
            (Content::Raw, Type::Struct(_) | Type::Link) => {
                let name =
                    if let Type::Struct(id) = want.ty { self.program.get(id).stored_name() } else { "Link" };
                Content::Struct(sdna.find_stored(name).filter(|ty| ty.size() > 0)?.id())
            }
            _ => return None,
        };
        Some(Route { ty: want.ty, offset: 0, from: Some(from) })
    }

    /// The way to a struct that `whole` starts with. It goes through the outermost struct that the program knows,
    /// so that a member has one working copy however it is reached.
    fn base_route(&self, stored: &Stored, whole: Struct<'_>, wanted: Type) -> Option<Route> {
        let route =
            |outer: Struct<'_>, ty, offset| Route { ty, offset, from: Some(Content::Struct(outer.id())) };
        if let Some(ours) = stored
            .program_struct(whole.id())
            .map(Type::Struct)
            .filter(|ours| ours.starts_with(wanted, &self.program))
        {
            return Some(route(whole, ours, 0));
        }
        let is_link = wanted.is_link(&self.program);
        let is_wanted = |base: &Struct<'_>| {
            if is_link {
                base.starts_with_links()
            } else {
                stored.program_struct(base.id()).map(Type::Struct) == Some(wanted)
            }
        };
        let base = whole.bases().find(is_wanted)?;
        let mut outers = whole.bases().take_while(|outer| outer.id() != base.id()).chain([base]);
        let through = outers.find_map(|outer| {
            let ours = self.program.get(stored.program_struct(outer.id())?);
            let (inner, offset) = descend(outer, base.id(), ours)?;
            Some(route(outer, Type::Struct(ours.id()), offset + if is_link { links_at(inner)? } else { 0 }))
        });
        through.or(is_link.then(|| route(base, Type::Link, 0)))
    }

    /// The program's struct for a block, if it has one.
    #[inline]
    pub(crate) fn own_struct(&self, handle: usize) -> Result<Option<StructId>> {
        let block = &self.blocks[self.position(handle)?];
        let ty = match self.stored_block(block) {
            Some((stored, entry)) => stored.own_type(entry.content),
            None => block.working.get().map(|working| working.ty),
        };
        Ok(if let Some(Type::Struct(id)) = ty { Some(id) } else { None })
    }

    /// The name of a block's type: a struct's, a Rust primitive's, `str`, `Ptr`, or `raw` in a .blend.
    pub fn type_of<T: ?Sized>(&self, block: crate::Ptr<T>) -> Result<&str> {
        Ok(self.type_name(&self.blocks[self.position(block.handle())?]))
    }
}
