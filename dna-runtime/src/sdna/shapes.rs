//! The structs of `#[derive(Dna)]` types, seen as those types again.
//!
//! Each struct, member and variant has a *node*, and so has each level of an array or a pointer. The fields of a
//! struct, and the variants of an enum, are neighbours.
#![cfg_attr(not(feature = "derive"), allow(dead_code))]

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::forms::{Atom, Form, Forms, Owns, Variant};
use super::{Class, Endian, Member, PointerSize, Primitive, Sdna, Struct, StructId};
use crate::{Error, Result};

/// A pointer is a handle of this size in every build.
pub(crate) const POINTER_BYTES: usize = 4;
/// How deep types may lie in each other with no block between them, or wrappers point to each other.
const MAX_INLINE: u8 = 64;
const MAX_FIELDS: usize = 2048;
const MAX_NODES: usize = 1 << 18;

/// A position among the nodes of a schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// The fields of a variant that has none.
    Nothing,
    Number(Primitive),
    Bool,
    Atom(Atom),
    Array(u32),
    Pointer(Owns),
    Struct(StructId),
    Enum(StructId),
    Header(StructId),
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub shape: Shape,
    pub size: u32,
    /// Its element, or its first field or variant.
    pub child: NodeId,
    /// For a pointer, what its block holds, as [`Class::code`] gives it.
    pub class: u32,
    /// Where it lies in its struct, and for a struct how many fields it has.
    pub offset: u16,
    fields: u16,
    /// The position of the member that it belongs to, for errors.
    member: u32,
    depth: u8,
    /// Any bytes are valid for it, they mean the same anywhere, and it has no `Rest`.
    pub is_plain: bool,
    /// The same, but it may have values that are not valid.
    pub is_flat: bool,
    pub has_rest: bool,
}

#[derive(Clone)]
pub(crate) struct Tree {
    pub forms: Forms,
    pub nodes: Vec<Node>,
}

impl NodeId {
    /// The node of the field or variant that is this many further on.
    #[inline(always)]
    #[must_use]
    pub fn plus(self, steps: usize) -> Self {
        Self(self.0.wrapping_add(steps as u32))
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Class {
    const FIRST_PRIMITIVE: u32 = 1 << 16;

    #[inline]
    pub fn code(self) -> u32 {
        match self {
            Self::Struct(id) => id.0.into(),
            Self::Primitive(primitive) => Self::FIRST_PRIMITIVE + primitive as u32,
            Self::Opaque => u32::MAX,
        }
    }

    pub fn of_code(code: u32) -> Self {
        let primitive =
            Primitive::ALL.into_iter().find(|&primitive| Self::Primitive(primitive).code() == code);
        primitive.map_or(Self::Struct(StructId(code as u16)), Self::Primitive)
    }
}

/// A node with its schema.
#[derive(Clone, Copy)]
pub(crate) struct Ty<'a> {
    pub sdna: &'a Sdna,
    pub id: NodeId,
    pub node: &'a Node,
}

impl Sdna {
    /// Empty unless it has forms.
    #[inline]
    pub(crate) fn nodes(&self) -> &[Node] {
        self.notes.tree.as_deref().map_or(&[], |tree| &tree.nodes)
    }

    #[inline]
    pub(crate) fn ty(&self, id: NodeId) -> Ty<'_> {
        Ty { sdna: self, id, node: &self.nodes()[id.index()] }
    }

    /// The pointer that the root would have.
    pub(crate) fn root_ty(&self) -> Ty<'_> {
        self.ty(NodeId(self.nodes().len() as u32 - 1))
    }

    /// Adds forms, which start at `at` in their file, and checks that they fit the structs.
    #[doc(hidden)]
    pub fn with_forms(mut self, forms: Forms, at: usize) -> Result<Self> {
        let nodes = Builder::run(&self, &forms).map_err(|cause| Error::damaged(at, cause))?;
        self.notes.tree = Some(Tree { forms, nodes }.into());
        Ok(self)
    }
}

impl<'a> Struct<'a> {
    pub(crate) fn ty(self) -> Ty<'a> {
        self.sdna.ty(NodeId(self.id.0.into()))
    }
}

impl<'a> Member<'a> {
    /// `None` for a member of a header's struct.
    pub(crate) fn ty(self) -> Option<Ty<'a>> {
        let id = self.sdna.structs.len() + self.index;
        let node = self.sdna.nodes().get(id).filter(|_| self.index < self.sdna.members.len())?;
        (node.shape != Shape::Nothing).then_some(Ty { sdna: self.sdna, id: NodeId(id as u32), node })
    }
}

impl<'a> Ty<'a> {
    #[inline]
    pub fn shape(self) -> Shape {
        self.node.shape
    }

    #[inline]
    pub fn size(self) -> usize {
        self.node.size as usize
    }

    #[inline]
    pub fn child(self) -> Self {
        self.sdna.ty(self.node.child)
    }

    pub fn as_struct(self) -> Option<Struct<'a>> {
        match self.shape() {
            Shape::Struct(id) | Shape::Enum(id) | Shape::Header(id) => Some(self.sdna.get(id)),
            _ => None,
        }
    }

    pub fn form(self) -> Option<Form> {
        self.as_struct().map(|ty| ty.form().form)
    }

    #[inline]
    pub fn has_rest(self) -> bool {
        self.node.has_rest
    }

    /// The kind of container that it is. An array or a set counts as a list.
    pub fn container(self) -> Option<Owns> {
        match self.shape() {
            Shape::Array(_) | Shape::Pointer(Owns::Array(_) | Owns::Set) => Some(Owns::List),
            Shape::Pointer(Owns::Maybe) => Some(Owns::Box),
            Shape::Pointer(owns) if owns != Owns::Text => Some(owns),
            _ => None,
        }
    }

    /// What lies inside its newtypes, which has the same bytes.
    pub fn bare(mut self) -> Self {
        while self.form() == Some(Form::Newtype) {
            self = self.child();
        }
        self
    }

    /// Empty unless it is a struct.
    #[inline]
    pub fn fields(self) -> impl Iterator<Item = (Member<'a>, Self)> + Clone {
        let range = if let Shape::Struct(id) = self.shape() {
            self.sdna.structs[id.index()].members.clone()
        } else {
            0..0
        };
        range
            .map(move |index| Member { sdna: self.sdna, index })
            .filter_map(|member| Some((member, member.ty()?)))
    }

    /// As `fields`, without their members.
    #[inline]
    pub fn field_types(self) -> impl Iterator<Item = Self> {
        let (first, count) = (
            self.node.child,
            if matches!(self.shape(), Shape::Struct(_)) { self.node.fields.into() } else { 0 },
        );
        let nodes = self.sdna.nodes().get(first.index()..first.index() + count).unwrap_or_default();
        nodes.iter().enumerate().map(move |(index, node)| Self { id: first.plus(index), node, ..self })
    }

    pub fn field(self, stored_name: &str) -> Option<(Member<'a>, Self)> {
        self.fields().find(|field| field.0.stored_name() == stored_name)
    }

    pub fn variants(self) -> &'a [Variant] {
        self.as_struct().map_or(&[], |ty| &ty.form().variants)
    }

    /// The pointer to the fields of a variant, or else `Nothing`.
    #[inline]
    pub fn variant(self, tag: usize) -> Self {
        self.sdna.ty(self.node.child.plus(tag))
    }

    /// The struct of a variant's fields, or else `Nothing`.
    pub fn variant_fields(self, tag: usize) -> Self {
        let pointer = self.variant(tag);
        if pointer.shape() == Shape::Nothing { pointer } else { pointer.child() }
    }

    /// The size of an enum's tag. The pointer comes after it.
    #[inline]
    pub fn tag_len(self) -> usize {
        self.size() % POINTER_BYTES
    }

    #[inline]
    pub fn tag(self, bytes: &[u8]) -> usize {
        if self.tag_len() == 1 { bytes[0].into() } else { u16::from_le_bytes([bytes[0], bytes[1]]).into() }
    }

    pub fn write_tag(self, tag: usize, out: &mut [u8]) {
        Endian::Little.write(&mut out[..self.tag_len()], tag as u64);
    }

    /// `Struct.member`, or the name of a struct.
    pub fn label(self) -> String {
        let (sdna, index) = (self.sdna, self.node.member as usize);
        match sdna.struct_at(sdna.structs.partition_point(|entry| entry.members.end <= index)) {
            Some(owner) if matches!(owner.form().form, Form::Wrapper | Form::Enum) => owner.name().into(),
            Some(owner) => format!("{}.{}", owner.name(), Member { sdna, index }.name()),
            None => self.spelled(),
        }
    }

    /// As Rust has it.
    pub fn spelled(self) -> String {
        self.spell(&mut 40)
    }

    fn spell(self, budget: &mut usize) -> String {
        let Some(left) = budget.checked_sub(1) else { return "..".into() };
        *budget = left;
        let fields = |ty: Self, budget: &mut usize| {
            ty.fields().take(16).map(|field| field.1.spell(budget)).collect::<Vec<_>>().join(", ")
        };
        match self.shape() {
            Shape::Nothing => "()".into(),
            Shape::Number(primitive) => primitive.rust_name().into(),
            Shape::Bool => "bool".into(),
            Shape::Atom(Atom::Uuid) => "Uuid".into(),
            Shape::Atom(atom) => Form::Atom(atom).name().into(),
            Shape::Array(len) | Shape::Pointer(Owns::Array(len)) => {
                format!("[{}; {len}]", self.child().spell(budget))
            }
            Shape::Pointer(Owns::Text) => "String".into(),
            Shape::Pointer(Owns::Maybe) => self.child().spell(budget),
            Shape::Pointer(Owns::Map) => format!("Map<{}>", fields(self.child(), budget)),
            Shape::Pointer(Owns::List) => format!("Vec<{}>", self.child().spell(budget)),
            Shape::Pointer(owns) => format!("{owns:?}<{}>", self.child().spell(budget)),
            Shape::Struct(id) if self.sdna.get(id).name().starts_with(TUPLE) => {
                format!("({})", fields(self, budget))
            }
            Shape::Struct(id) | Shape::Enum(id) | Shape::Header(id) => self.sdna.get(id).name().into(),
        }
    }
}

/// How the name of a tuple's struct starts.
pub(crate) const TUPLE: &str = "Tuple_";

struct Builder<'a> {
    sdna: &'a Sdna,
    forms: &'a Forms,
    nodes: Vec<Node>,
    is_built: Vec<bool>,
}

const NOTHING: Node = Node {
    shape: Shape::Nothing,
    size: 0,
    child: NodeId(0),
    class: 0,
    offset: 0,
    fields: 0,
    member: u32::MAX,
    depth: 0,
    is_plain: true,
    is_flat: true,
    has_rest: false,
};

impl<'a> Builder<'a> {
    fn run(sdna: &'a Sdna, forms: &'a Forms) -> Result<Vec<Node>, String> {
        let (structs, root) = (sdna.structs.len(), u32::from(forms.root));
        if (sdna.pointer_size(), sdna.endian(), forms.structs.len())
            != (PointerSize::Four, Endian::Little, structs)
            || root as usize >= structs
        {
            return Err("the forms do not fit the DNAStr".into());
        }
        let mut builder = Self { sdna, forms, nodes: Vec::new(), is_built: alloc::vec![false; structs] };
        (0..structs + sdna.members.len()).try_for_each(|_| builder.add(NOTHING).map(drop))?;
        sdna.structs().try_for_each(|ty| builder.build(ty, 0))?;
        let (shape, size) = (Shape::Pointer(Owns::Box), POINTER_BYTES as u32);
        builder.add(Node {
            shape,
            size,
            child: NodeId(root),
            class: root,
            is_plain: false,
            is_flat: false,
            ..NOTHING
        })?;
        Ok(builder.nodes)
    }

    fn add(&mut self, node: Node) -> Result<NodeId, String> {
        self.nodes.push(node);
        let is_within = self.nodes.len() <= MAX_NODES;
        is_within
            .then(|| NodeId(self.nodes.len() as u32 - 1))
            .ok_or(format!("the types have over {MAX_NODES} parts"))
    }

    fn build(&mut self, ty: Struct<'a>, level: u8) -> Result<(), String> {
        let (id, notes) = (ty.id(), &self.forms.structs[ty.id().index()]);
        let too_deep = || format!("`{}` is nested over {MAX_INLINE} deep", ty.name());
        if self.is_built[id.index()] {
            return Ok(());
        } else if level > MAX_INLINE {
            return Err(too_deep());
        }
        let (members, first) =
            (ty.members().collect::<Vec<_>>(), self.sdna.structs[id.index()].members.start);
        let child = NodeId((self.sdna.structs.len() + first) as u32);
        let mut node = Node {
            shape: Shape::Struct(id),
            size: ty.size() as u32,
            child,
            is_plain: !notes.has_rest,
            is_flat: !notes.has_rest,
            has_rest: notes.has_rest,
            ..NOTHING
        };
        let is_scalar = |member: &Member<'_>| member.dimensions().is_empty();
        let fits = notes.pointers.len() == members.iter().filter(|member| member.is_pointer()).count()
            && ty.size() > 0
            && members.len().max(notes.removed.len()).max(notes.essential.len()) <= MAX_FIELDS
            && (notes.form == Form::Header || ty.parts().next().is_none())
            && (notes.form == Form::Enum || notes.variants.is_empty())
            && !(notes.has_rest && matches!(notes.form, Form::Header | Form::Wrapper | Form::Atom(_)))
            && match (notes.form, &members[..]) {
                (Form::Header, _) => {
                    node.shape = Shape::Header(id);
                    let mut inner = ty.declared_members().filter_map(Member::embedded);
                    !ty.has_pointers()
                        && inner.all(|inner| self.forms.structs[inner.id().index()].form == Form::Header)
                }
                (Form::Atom(atom), _) => {
                    (node.shape, node.is_plain) = (Shape::Atom(atom), atom != Atom::Char);
                    ty.size() == atom.size() && !ty.has_pointers()
                }
                (Form::Enum, [tag, pointer @ ..]) => {
                    (node.shape, node.is_plain, node.child) =
                        (Shape::Enum(id), false, NodeId(self.nodes.len() as u32));
                    node.is_flat &= pointer.is_empty();
                    self.add_variants(&notes.variants, first, !pointer.is_empty())?
                        && matches!(
                            (tag.primitive(), notes.variants.len()),
                            (Some(Primitive::U8), ..256) | (Some(Primitive::U16), _)
                        )
                        && members.iter().all(is_scalar)
                        && pointer.len() <= 1
                        && pointer.iter().all(|pointer| pointer.is_pointer())
                }
                (Form::Record | Form::Tuple, [only]) if only.is_padding() => !only.is_pointer(),
                (Form::Record | Form::Tuple, _) | (Form::Newtype | Form::Wrapper, [_]) => {
                    let mut pointers = notes.pointers.iter().copied();
                    for &member in &members {
                        let owns = member.is_pointer().then(|| pointers.next()).flatten();
                        let field = self.member(member, owns, (level, notes.form == Form::Wrapper))?;
                        (node.depth, node.is_plain) =
                            (node.depth.max(field.depth + 1), node.is_plain && field.is_plain);
                        self.nodes[self.sdna.structs.len() + member.index] =
                            Node { offset: member.offset() as u16, ..field };
                        (node.fields, node.is_flat) = (node.fields + 1, node.is_flat && field.is_flat);
                    }
                    if notes.form == Form::Wrapper {
                        node = Node { depth: node.depth, ..self.nodes[child.index()] };
                    }
                    let mut names: Vec<_> = members.iter().map(|member| member.stored_name()).collect();
                    names.sort_unstable();
                    names.windows(2).all(|pair| pair[0] != pair[1])
                        && members.iter().all(|member| !member.is_padding())
                }
                _ => false,
            };
        if node.depth > MAX_INLINE {
            return Err(too_deep());
        }
        (self.nodes[id.index()], self.is_built[id.index()]) = (node, true);
        fits.then_some(()).ok_or_else(|| format!("`{}` does not fit its form", ty.name()))
    }

    fn add_variants(
        &mut self,
        variants: &[Variant],
        member: usize,
        has_pointer: bool,
    ) -> Result<bool, String> {
        let mut names = alloc::collections::BTreeSet::new();
        for variant in variants {
            let form =
                variant.fields.map(|id| self.forms.structs.get(usize::from(id)).map(|notes| notes.form));
            let fits = matches!(form, None | Some(Some(Form::Record | Form::Tuple | Form::Newtype)));
            if !fits || (form.is_some() && !has_pointer) || !names.insert(&variant.stored) {
                return Ok(false);
            }
            let pointer = |id: u16| {
                let (shape, size, child) =
                    (Shape::Pointer(Owns::Box), POINTER_BYTES as u32, NodeId(id.into()));
                Node {
                    shape,
                    size,
                    child,
                    class: id.into(),
                    member: member as u32,
                    is_plain: false,
                    is_flat: false,
                    ..NOTHING
                }
            };
            self.add(variant.fields.map_or(NOTHING, pointer))?;
        }
        Ok(true)
    }

    fn member(
        &mut self,
        member: Member<'a>,
        owns: Option<Owns>,
        (level, in_wrapper): (u8, bool),
    ) -> Result<Node, String> {
        let misfit = || format!("the member `{}` does not fit the form of its struct", member.name());
        let blank = Node { member: member.index as u32, ..NOTHING };
        let number = |primitive: Primitive| Node {
            shape: Shape::Number(primitive),
            size: primitive.size() as u32,
            ..blank
        };
        let mut node = match (member.class(), owns) {
            _ if member.pointer_depth() > 1 || member.is_function_pointer() || member.sealed().is_some() => {
                return Err(misfit());
            }
            (Class::Primitive(_), None) if member.is_bool() => Node { shape: Shape::Bool, size: 1, ..blank },
            (Class::Primitive(primitive), None) if primitive != Primitive::Char => number(primitive),
            (Class::Struct(id), None) => {
                self.build(self.sdna.get(id), level + 1)?;
                Node { member: blank.member, ..self.nodes[id.index()] }
            }
            (class, Some(owns)) => {
                let (child, depth) = match (class, owns) {
                    // Only a whole field can be absent.
                    (_, Owns::Maybe) if in_wrapper || !member.dimensions().is_empty() => return Err(misfit()),
                    (Class::Primitive(primitive), _)
                        if (primitive == Primitive::Char) == (owns == Owns::Text) && owns != Owns::Map =>
                    {
                        (self.add(number(primitive))?, 0)
                    }
                    (Class::Struct(id), _) if owns != Owns::Text => {
                        let (inner, form) = (self.sdna.get(id), self.forms.structs[id.index()].form);
                        if owns == Owns::Map && (form, inner.members().len()) != (Form::Tuple, 2) {
                            return Err(misfit());
                        } else if form == Form::Wrapper && in_wrapper {
                            // So no chain of wrappers is long, or a circle.
                            self.build(inner, level + 1)?;
                        }
                        (
                            NodeId(id.0.into()),
                            if form == Form::Wrapper && in_wrapper {
                                self.nodes[id.index()].depth
                            } else {
                                0
                            },
                        )
                    }
                    _ => return Err(misfit()),
                };
                let (shape, size) = (Shape::Pointer(owns), POINTER_BYTES as u32);
                Node {
                    shape,
                    size,
                    child,
                    class: class.code(),
                    depth,
                    is_plain: false,
                    is_flat: false,
                    ..blank
                }
            }
            _ => return Err(misfit()),
        };
        for &len in member.dimensions().iter().rev() {
            let (shape, size) = (Shape::Array(len as u32), node.size * len as u32);
            node =
                Node { shape, size, child: self.add(node)?, depth: node.depth + 1, has_rest: false, ..node };
        }
        Ok(node)
    }
}
