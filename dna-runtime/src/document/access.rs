//! Reading and changing blocks through pointers.

use std::boxed::Box;
use std::sync::atomic::Ordering;
use std::vec;

use super::route::Route;
use super::stored::{PlanRef, Stored};
use super::target::sealed::Target as _;
use super::target::{Length, Want, empty_block};
use super::working::Working;
use super::{Block, Document, Target, Type};
use crate::error::{Result, error};
use crate::member::{Element, Ptr};
use crate::reconstruct::{Hooks, Pointee, Report, Tally};
use crate::sdna::Primitive;
use crate::value::source::{self, Content, Source};

/// A stored block, ready to be converted.
pub(super) struct Load<'a> {
    pub plan: PlanRef<'a>,
    pub source: &'a [u8],
    pub hooks: ToHandles<'a>,
}

/// Turns a .blend's addresses into handles. A dangling one becomes null.
pub(super) struct ToHandles<'a> {
    doc: &'a Document,
    from: usize,
}

impl Hooks for ToHandles<'_> {
    fn relocate(&mut self, address: u64, pointee: Pointee) -> Option<u64> {
        let Some(stored) = self.doc.stored.as_ref().filter(|stored| stored.is_blend) else {
            return Some(address);
        };
        let Some(index) = stored.file.resolve(address, self.from) else { return Some(0) };
        if let Some(position) =
            pointee.and_then(|pointee| Primitive::ALL.iter().position(|&known| known == pointee))
        {
            // The first pointer decides, so that what has been read keeps its meaning.
            _ = self.doc.blocks[index].pointee.compare_exchange(
                0,
                position as u8 + 1,
                Ordering::Relaxed,
                Ordering::Relaxed,
            );
        }
        Some(index as u64 + 1)
    }
}

/// The bytes of a stored block that are read as `from`.
pub(super) fn source_of<'a>(stored: &'a Stored, entry: &source::Block, from: Content) -> Result<&'a [u8]> {
    let size = from.size(&stored.file.schema);
    let count = match (entry.content, from) {
        _ if entry.content == from => entry.count,
        (Content::Struct(_), Content::Struct(_)) => entry.count.min(1),
        _ => entry.len / size,
    };
    entry.payload(&stored.file.bytes, count, size)
}

impl Document {
    /// What a pointer points to: a value, an array or a text. A null array or text is empty.
    ///
    /// A stale pointer, or one to another type, is an error. A pointer to a struct also resolves when its
    /// block starts with that struct.
    #[inline]
    pub fn get<T: Target + ?Sized>(&self, pointer: Ptr<T>) -> Result<&T> {
        match T::null() {
            Some(empty) if pointer.is_null() => Ok(empty),
            _ => T::from_block(self.bytes(pointer.handle(), T::want(&self.program)?)?, self.length()),
        }
    }

    /// The first `count` elements. A .blend's raw block may be longer than its array, whose count is a member.
    pub fn get_first<T: Element>(&self, pointer: Ptr<[T]>, count: usize) -> Result<&[T]> {
        let all = self.get(pointer)?;
        all.get(..count)
            .ok_or_else(|| error!(Pointer, "{count} elements are wanted, but the block has {}", all.len()))
    }

    /// A value to change. For an array see [`Document::array_mut`], and for a text [`Document::set_text`].
    #[inline]
    pub fn get_mut<T: Element>(&mut self, pointer: Ptr<T>) -> Result<&mut T> {
        let bytes = self.bytes_mut(pointer.handle(), T::want(&self.program)?)?;
        bytes
            .get_mut(..size_of::<T>())
            .and_then(|bytes| bytemuck::try_from_bytes_mut(bytes).ok())
            .ok_or_else(empty_block)
    }

    /// A copy of a value. Unlike [`Document::get`], this keeps no converted block in memory.
    pub fn read<T: Element>(&self, pointer: Ptr<T>) -> Result<T> {
        let (want, block) = (T::want(&self.program)?, &self.blocks[self.position(pointer.handle())?]);
        let route = self.route(block, want)?;
        match self.load(block, route)?.filter(|_| route.ty == want.ty && block.working.get().is_none()) {
            Some(Load { plan, source, mut hooks }) => {
                let (mut value, source) =
                    (T::zeroed(), source.get(..plan.from.size * T::WIDTH).ok_or_else(empty_block)?);
                plan.run(source, bytemuck::bytes_of_mut(&mut value), &mut hooks);
                Ok(value)
            }
            None => self.get(pointer).copied(),
        }
    }

    /// Replaces a text. In a .blend the new text must fit in the old block.
    pub fn set_text(&mut self, pointer: Ptr<str>, text: &str) -> Result<()> {
        let (want, is_blend) = (str::want(&self.program)?, self.is_blend());
        let (working, _) = self.working_mut(self.position(pointer.handle())?, want)?;
        if !is_blend {
            working.resize(text.len());
            working.origins =
                Some(vec![super::working::ADDED; if working.from.is_some() { text.len() } else { 0 }]);
        } else if text.len() >= working.bytes().len() || text.contains('\0') {
            let room = working.bytes().len().saturating_sub(1);
            return Err(error!(
                Value,
                "{text:?} does not fit: this block of the .blend holds {room} bytes and no NUL"
            ));
        }
        working.bytes_mut().fill(0);
        working.bytes_mut()[..text.len()].copy_from_slice(text.as_bytes());
        Ok(())
    }

    /// The same handle as a pointer to `U`, if the block can be read as that.
    pub fn cast<U: Target + ?Sized>(&self, pointer: Ptr<impl ?Sized>) -> Result<Ptr<U>> {
        self.route(&self.blocks[self.position(pointer.handle())?], U::want(&self.program)?)?;
        Ok(pointer.cast())
    }

    /// What converting the file's structs to the program's defaults, drops, narrows or cuts.
    ///
    /// It reads every block whose struct the program knows, and the arrays of numbers that have been
    /// used, since only that tells their type. None of this is lost by saving.
    pub fn report(&self) -> Result<Report> {
        let Some(stored) = &self.stored else { return Ok(Report::default()) };
        let mut totals = std::collections::BTreeMap::new();
        let mut scratch = vec![0; 1 << 16];
        for entry in &stored.file.blocks {
            let (Content::Struct(id), Some(ty)) = (entry.content, stored.own_type(entry.content)) else {
                continue;
            };
            let plan = stored.plan(entry.content, ty, &self.program)?;
            let (_, count, tally): &mut (_, usize, Tally) =
                totals.entry(id).or_insert((ty, 0, Tally::default()));
            *count += entry.count;
            for source in
                source_of(stored, entry, entry.content)?.chunks(scratch.len() / plan.to.size * plan.from.size)
            {
                plan.run(
                    source,
                    &mut scratch[..source.len() / plan.from.size * plan.to.size],
                    &mut IgnoringPointers(tally),
                );
            }
        }
        let mut report = Report::default();
        for (block, working) in self.blocks.iter().filter_map(|block| Some((block, block.working.get()?))) {
            let route = Route { ty: working.ty, offset: 0, from: working.from };
            if let (Type::Primitive(_), Some(Load { plan, source, .. })) =
                (working.ty, self.load(block, route)?)
            {
                let mut tally = Tally::default();
                plan.run(source, &mut vec![0; source.len() / plan.from.size * plan.to.size], &mut tally);
                report.add(&plan, 1, &tally);
            }
        }
        for (id, (ty, count, tally)) in totals {
            report.add(&*stored.plan(Content::Struct(id), ty, &self.program)?, count, &tally);
        }
        Ok(report)
    }

    pub(super) fn length(&self) -> Length {
        if self.is_blend() { Length::UpperBound } else { Length::Exact }
    }

    pub(super) fn load(&self, block: &Block, route: Route) -> Result<Option<Load<'_>>> {
        let (Some((stored, entry)), Some(from)) = (self.stored_block(block), route.from) else {
            return Ok(None);
        };
        let (plan, source) = (stored.plan(from, route.ty, &self.program)?, source_of(stored, entry, from)?);
        Ok(Some(Load { plan, source, hooks: ToHandles { doc: self, from: block.stored as usize } }))
    }

    /// The block from the wanted value on.
    #[inline]
    pub(crate) fn bytes(&self, handle: usize, want: Want) -> Result<&[u8]> {
        let block = &self.blocks[self.position(handle)?];
        match block.working.get() {
            Some(working) if working.serves(want) => Ok(working.bytes()),
            _ => self.bytes_by_route(block, want),
        }
    }

    fn bytes_by_route<'a>(&'a self, block: &'a Block, want: Want) -> Result<&'a [u8]> {
        let route = self.route(block, want)?;
        if let (None, Some((stored, entry)), Some(from)) =
            (block.working.get(), self.stored_block(block), route.from)
            && stored.is_identity(from, route.ty, &self.program)
            && let Some(bytes) = source_of(stored, entry, from)?
                .get(route.offset..)
                .filter(|bytes| bytes.as_ptr().addr() % want.align == 0)
        {
            return Ok(bytes);
        }
        self.working(block, route)?.bytes().get(route.offset..).ok_or_else(empty_block)
    }

    /// The block's working copy along this route, converted now if it is not there.
    fn working<'a>(&self, block: &'a Block, route: Route) -> Result<&'a Working> {
        let mut slot = &block.working;
        loop {
            match slot.get() {
                Some(working) if working.ty == route.ty => return Ok(working),
                // Structs' copies cover different members, but two copies of the same numbers would disagree.
                Some(working)
                    if working.edited
                        && [working.ty, route.ty]
                            .iter()
                            .any(|ty| !matches!(ty, Type::Struct(_) | Type::Link)) =>
                {
                    let (edited, wanted) = (working.ty.name(&self.program), route.ty.name(&self.program));
                    return Err(error!(
                        Pointer,
                        "pointer #{} is to `{edited}`, not to `{wanted}`", block.handle
                    ));
                }
                Some(working) => slot = &working.other,
                None => {
                    let Load { plan, source, mut hooks } =
                        self.load(block, route)?.ok_or_else(empty_block)?;
                    let width = self.stored_block(block).map_or(1, |(_, entry)| entry.width);
                    let len = (source.len() / plan.from.size).saturating_mul(plan.to.size);
                    let mut working = Working::zeroed(&self.program, route.ty, width, route.from, len)?;
                    plan.run(source, working.bytes_mut(), &mut hooks);
                    // Another thread may have been first, with this type or another, so the slot is looked at again.
                    _ = slot.set(Box::new(working));
                }
            }
        }
    }

    #[inline]
    pub(crate) fn bytes_mut(&mut self, handle: usize, want: Want) -> Result<&mut [u8]> {
        let (working, offset) = self.working_mut(self.position(handle)?, want)?;
        working.bytes_mut().get_mut(offset..).ok_or_else(empty_block)
    }

    /// The working copy to edit, and the wanted value's offset in it.
    #[inline]
    pub(super) fn working_mut(&mut self, position: usize, want: Want) -> Result<(&mut Working, usize)> {
        let is_ready =
            self.blocks[position].working.get().is_some_and(|working| working.edited && working.serves(want));
        let offset = if is_ready { 0 } else { self.begin_edit(position, want)? };
        Ok((self.blocks[position].working.get_mut().ok_or_else(empty_block)?, offset))
    }

    /// Moves the wanted copy to the front of the block's chain, and marks it as edited.
    fn begin_edit(&mut self, position: usize, want: Want) -> Result<usize> {
        let route = self.route(&self.blocks[position], want)?;
        self.working(&self.blocks[position], route)?;
        let slot = &mut self.blocks[position].working;
        if let Some(first) =
            slot.get_mut().filter(|first| first.ty == route.ty && first.other.get().is_none())
        {
            first.edited = true;
            return Ok(route.offset);
        }
        let (mut chain, mut next) = (vec![], slot.take());
        while let Some(mut working) = next {
            next = working.other.take();
            working.edited |= working.ty == route.ty;
            // A copy that was only read can be made again, and might go out of date.
            chain.extend(working.edited.then_some(working));
        }
        chain.sort_by_key(|working| working.ty == route.ty);
        for mut working in chain {
            working.other = std::mem::take(slot);
            *slot = working.into();
        }
        Ok(route.offset)
    }
}

impl Working {
    #[inline]
    fn serves(&self, want: Want) -> bool {
        // A copy of only the start of a block is not the whole of it.
        self.ty == want.ty && self.width == want.width && (!want.whole || self.from.is_none())
    }
}

/// Pointers are handles to the program, so their width loses nothing.
struct IgnoringPointers<'a>(&'a mut Tally);

impl Hooks for IgnoringPointers<'_> {
    fn relocate(&mut self, _: u64, _: Pointee) -> Option<u64> {
        Some(0)
    }

    fn lost(&mut self, label: usize, kind: crate::reconstruct::ChangeKind, _: crate::sdna::primitive::Fit) {
        self.0.note(label, kind);
    }
}
