//! Finds the pointers in blocks.

use std::boxed::Box;
use std::collections::HashSet;
use std::ops::Range;
use std::vec::Vec;

use super::Store;
use crate::Result;
use crate::sdna::{Class, Member, PointerKind, Sdna, Struct};
use crate::value::source::{Content, Source};
use crate::value::{self, ValueRef, Via};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    First,
    Last,
    Next,
    Prev,
}

/// What the schema says about a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub target: Class,
    pub stars: u8,
    pub kind: Option<PointerKind>,
    pub role: Role,
    /// It is an arm of a union, so its bytes may be something else.
    pub is_arm: bool,
}

/// One that is not null.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    /// The position of the block that it lies in.
    pub owner: usize,
    pub offset: usize,
    pub address: u64,
    pub slot: Slot,
}

impl Slot {
    const UNTYPED: Self =
        Self { target: Class::Opaque, stars: 1, kind: None, role: Role::Plain, is_arm: false };

    fn of_member(member: Member<'_>) -> Self {
        let roles =
            [("first", Role::First), ("last", Role::Last), ("next", Role::Next), ("prev", Role::Prev)];
        let role =
            roles.into_iter().find(|role| member.is_pointer_named(role.0)).map_or(Role::Plain, |role| role.1);
        let stars = member.pointer_depth().min(u8::MAX.into()) as u8;
        Self {
            target: member.class(),
            stars,
            kind: member.pointer_kind(),
            role,
            is_arm: member.note().in_union,
        }
    }

    pub fn of(pointer: ValueRef<'_>) -> Self {
        match (pointer.member, pointer.ty) {
            (Some(member), _) => Self::of_member(member),
            (_, value::Type::Pointer { stars, target }) => {
                Self { target, stars: stars as u8, ..Self::UNTYPED }
            }
            _ => Self::UNTYPED,
        }
    }

    pub fn via(self) -> Via {
        Via { stars: self.stars.into(), target: self.target, kind: self.kind }
    }

    /// What it says that its block holds.
    pub fn content(self, sdna: &Sdna) -> Content {
        match self.target {
            _ if self.stars > 1 => Content::Pointers,
            Class::Primitive(primitive) => Content::Primitive(primitive),
            Class::Struct(id) if sdna.get(id).size() > 0 => Content::Struct(id),
            // Struct 0 of an old .blend is `Link`, and a block of it cannot be told from a raw one.
            _ if self.role != Role::Plain => {
                sdna.find_stored("Link").map_or(Content::Raw, |link| Content::Struct(link.id()))
            }
            _ => Content::Raw,
        }
    }
}

fn collect(ty: Struct<'_>, start: usize, is_arm: bool, slots: &mut Vec<(u32, Slot)>) {
    for member in ty.declared_members().filter(|member| member.size() > 0) {
        let offsets =
            (0..member.count()).map(|index| start + member.offset() + index * member.element_size());
        let is_arm = is_arm || member.note().in_union;
        if member.is_pointer() {
            let mut slot = Slot { is_arm, ..Slot::of_member(member) };
            let is_link = if matches!(slot.role, Role::First | Role::Last) {
                ty.stored_name() == "ListBase"
            } else {
                true
            };
            slot.role = if is_link { slot.role } else { Role::Plain };
            slots.extend(offsets.map(|offset| (offset as u32, slot)));
        } else if let Some(inner) = member.embedded().filter(|inner| inner.has_pointers()) {
            offsets.for_each(|offset| collect(inner, offset, is_arm, slots));
        }
    }
}

type Visitor<'a> = &'a mut dyn FnMut(Pointer) -> Result<()>;

impl Store<'_> {
    /// The pointers in one value, with their offsets.
    pub fn slots(&self, content: Content) -> &[(u32, Slot)] {
        match content {
            Content::Struct(id) if self.schema.get(id).has_pointers() => self.layouts.slots[id.index()]
                .get_or_init(|| {
                    let mut slots = Vec::new();
                    collect(self.schema.get(id), 0, false, &mut slots);
                    Box::from(slots)
                }),
            Content::Pointers | Content::PointersTo(_) => &[(0, Slot::UNTYPED)],
            _ => &[],
        }
    }

    /// What a block holds, to a pointer to it.
    pub fn content_behind(&self, slot: Slot, target: usize) -> Content {
        match self.entry(target).content {
            Content::Raw => slot.content(&self.schema),
            content => content,
        }
    }

    /// The pointers in the values of `content` that touch a range of a block.
    pub fn pointers_in(
        &self,
        owner: usize,
        content: Content,
        range: Range<usize>,
        visit: Visitor<'_>,
    ) -> Result<()> {
        let slots = self.slots(content);
        if slots.is_empty() {
            return Ok(());
        }
        let (size, len, endian) =
            (content.size(&self.schema), self.schema.pointer_len(), self.schema.endian());
        let end = range.end.div_ceil(size).min(self.entry(owner).len / size) * size;
        self.visit(owner, (range.start / size * size).min(end)..end, size, &mut |start, piece| {
            for (index, value) in piece.chunks_exact(size).enumerate() {
                for &(offset, slot) in slots {
                    let address = endian.read(&value[offset as usize..][..len]);
                    if address != 0 {
                        visit(Pointer {
                            owner,
                            offset: start + index * size + offset as usize,
                            address,
                            slot,
                        })?;
                    }
                }
            }
            Ok(())
        })
    }

    pub fn pointers_of(&self, owner: usize, content: Content, visit: Visitor<'_>) -> Result<()> {
        self.pointers_in(owner, content, 0..self.entry(owner).len, visit)
    }

    /// The pointers in these blocks, and in the raw blocks that those say hold pointers.
    pub fn scan(&self, positions: &mut dyn Iterator<Item = usize>, visit: Visitor<'_>) -> Result<()> {
        let (mut seen, mut pending) = (HashSet::new(), Vec::new());
        while let Some((owner, content)) = pending
            .pop()
            .or_else(|| positions.next().map(|position| (position, self.entry(position).content)))
        {
            self.pointers_of(owner, content, &mut |pointer| {
                if self.is_foreign()
                    && (pointer.slot.stars > 1 || pointer.slot.role != Role::Plain)
                    && let Some(target) = self.resolve(pointer.address, owner)
                    && self.entry(target).content == Content::Raw
                    && seen.insert(target)
                {
                    pending.push((target, pointer.slot.content(&self.schema)));
                }
                visit(pointer)
            })?;
        }
        Ok(())
    }

    pub fn write_pointer(&mut self, owner: usize, offset: usize, address: u64) -> Result<()> {
        let bytes = &mut [0; 8][..self.schema.pointer_len()];
        self.schema.endian().write(bytes, address);
        self.write(owner, offset, bytes)
    }

    /// Makes the pointer at this place mean `target`, or null.
    pub fn point(&mut self, owner: usize, offset: usize, target: Option<usize>) -> Result<()> {
        let address = target.map_or(Ok(0), |target| self.address_of(target, owner))?;
        self.is_relinked |= target.is_some();
        self.write_pointer(owner, offset, address)
    }

    /// The address at this place, or 0 if the block is too short.
    pub fn read_pointer(&self, owner: usize, offset: usize) -> Result<u64> {
        let end = offset + self.schema.pointer_len();
        if end > self.entry(owner).len {
            return Ok(0);
        }
        Ok(self.schema.endian().read(self.load(owner, offset..end)?))
    }
}
