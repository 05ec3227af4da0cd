//! Changes the schema of a store. An array of structs that is still the file's is converted when it is read.

use std::boxed::Box;
use std::collections::HashMap;
use std::sync::OnceLock;
use std::vec::Vec;

use triomphe::Arc;

use super::{Aligned, Block, Data, Owners, Slot, Store};
use crate::error::{Error, Result, error};
use crate::reconstruct::{ChangeKind, Hooks, Inline, Plan, Pointers, Rules, Side, copy_text};
use crate::sdna::primitive::Fit;
use crate::sdna::{Primitive, Schema, Sdna, Struct, StructId};
use crate::text::until_nul;
use crate::value::source::{Content, Entry, Source};

/// The pointers of a struct, by their offsets.
type Slots = Box<[(u32, Slot)]>;

/// What is worked out once for a schema.
pub(super) struct Layouts {
    pub slots: Box<[OnceLock<Slots>]>,
    /// For each struct, the way from the file's layout, where that is another.
    upgrades: Vec<Option<Box<(StructId, Plan)>>>,
    /// The schema that those ways start from.
    outdated: Option<Schema>,
    /// The bytes of a new value, where those are not the schema's default.
    blanks: HashMap<StructId, Box<[u8]>>,
    /// Whether a program sees, in place, what some pointer points to.
    is_bridged: bool,
}

impl Layouts {
    pub fn new(schema: &Sdna) -> Self {
        let slots = schema.structs().map(|_| OnceLock::new()).collect();
        Self { slots, upgrades: Vec::new(), outdated: None, blanks: HashMap::new(), is_bridged: false }
    }
}

impl Content {
    pub(crate) fn side(self, sdna: &Sdna) -> Side<'_> {
        match self {
            Self::Struct(id) => Side::Struct(sdna.get(id)),
            Self::Primitive(primitive) => Side::Primitive(primitive, sdna),
            Self::Raw | Self::Freed => Side::Primitive(Primitive::U8, sdna),
            Self::Pointers | Self::PointersTo(_) => Side::Pointer(sdna),
        }
    }

    /// The same content in another schema. No block can hold an empty struct, which is what `raw_data` always is.
    pub(crate) fn namesake(self, from: &Sdna, to: &Sdna) -> Option<Self> {
        let Self::Struct(id) = self else { return Some(self) };
        Some(Self::Struct(to.find_stored(from.get(id).stored_name()).filter(|ty| ty.size() > 0)?.id()))
    }
}

/// Something that is worked out once for each kind of content.
pub(crate) struct ByContent<T>(Box<[OnceLock<Box<T>>]>);

impl<T> ByContent<T> {
    const PLAIN: usize = Primitive::ALL.len() + 3;

    pub fn new(schema: &Sdna) -> Self {
        Self((0..Self::PLAIN + schema.structs().len()).map(|_| OnceLock::new()).collect())
    }

    #[inline]
    pub fn get_or_try(&self, content: Content, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let slot = &self.0[match content {
            Content::Raw => 0,
            Content::Freed => 1,
            Content::Pointers | Content::PointersTo(_) => 2,
            Content::Primitive(primitive) => 3 + primitive as usize,
            Content::Struct(id) => Self::PLAIN + id.index(),
        }];
        match slot.get() {
            Some(known) => Ok(known),
            None => make().map(|made| &**slot.get_or_init(|| Box::new(made))),
        }
    }
}

/// It may still refuse its data, which `Plan::check_convertible` tells.
pub(crate) fn plan_between(from: Side<'_>, to: Side<'_>, rules: Rules) -> Result<Plan> {
    let pointers = if rules == Rules::Native { Pointers::Bridge } else { Pointers::Relocate };
    Plan::between(from, to, rules, pointers)
        .ok_or_else(|| error!(Pointer, "the block holds another kind of value"))
}

/// Reads, in place, the text or the numbers that a pointer leads to.
pub(crate) struct Unboxing<'s, 'a>(pub &'s Store<'a>);

impl Unboxing<'_, '_> {
    fn behind(&self, pointer: u64) -> Option<(Primitive, &[u8])> {
        let position = self.0.resolve(pointer, 0)?;
        let Content::Primitive(primitive) = self.0.entry(position).content else { return None };
        Some((primitive, self.0.bytes(position).ok()?))
    }
}

impl Hooks for Unboxing<'_, '_> {
    fn unbox(&mut self, pointer: u64, inline: Inline, out: &mut [u8]) -> Option<ChangeKind> {
        out.fill(0);
        let (primitive, bytes) = self.behind(pointer)?;
        if inline.is_text {
            return (copy_text(bytes, out) == Fit::Lost).then_some(ChangeKind::Cut);
        }
        let (values, mut fit) = (bytes.chunks_exact(primitive.size()), Fit::Exact);
        let is_cut = values.len() > out.len() / inline.ty.size();
        for (value, out) in values.zip(out.chunks_exact_mut(inline.ty.size())) {
            fit = fit.max(inline.ty.write(primitive.read(value, self.0.schema.endian()), out, inline.endian));
        }
        if is_cut { Some(ChangeKind::Cut) } else { (fit != Fit::Exact).then_some(ChangeKind::Narrowed) }
    }
}

/// Gives text and numbers a block.
pub(crate) struct Boxing<'s, 'a> {
    pub store: &'s mut Store<'a>,
    /// The blocks that new ones took the place of.
    pub replaced: Vec<usize>,
    pub failure: Option<Error>,
}

impl<'s, 'a> Boxing<'s, 'a> {
    pub fn new(store: &'s mut Store<'a>) -> Self {
        Self { store, replaced: Vec::new(), failure: None }
    }

    fn numbers(&self, pointer: u64, inline: Inline, value: &[u8]) -> (Primitive, Vec<u8>) {
        let (mut unboxing, mut seen, endian) =
            (Unboxing(self.store), value.to_vec(), self.store.schema.endian());
        unboxing.unbox(pointer, inline, &mut seen);
        let (old_ty, old) = unboxing.behind(pointer).unwrap_or((inline.pointee, &[]));
        let ty = old_ty.join(inline.ty).unwrap_or(inline.ty);
        let mut numbers: Vec<_> =
            old.chunks_exact(old_ty.size()).map(|old| old_ty.read(old, endian)).collect();
        let size = inline.ty.size();
        for (index, (new, seen)) in value.chunks_exact(size).zip(seen.chunks_exact(size)).enumerate() {
            match numbers.get_mut(index) {
                None => numbers.push(inline.ty.read(new, inline.endian)),
                Some(number) if new != seen => *number = inline.ty.read(new, inline.endian),
                Some(_) => {}
            }
        }
        let mut bytes = std::vec![0; numbers.len() * ty.size()];
        bytes
            .chunks_exact_mut(ty.size())
            .zip(numbers)
            .for_each(|(out, number)| _ = ty.write(number, out, endian));
        (ty, bytes)
    }
}

impl Hooks for Boxing<'_, '_> {
    fn unbox(&mut self, pointer: u64, inline: Inline, out: &mut [u8]) -> Option<ChangeKind> {
        Unboxing(self.store).unbox(pointer, inline, out)
    }

    fn rebox(&mut self, pointer: u64, inline: Inline, value: &[u8]) -> u64 {
        let (ty, bytes) = if inline.is_text {
            (Primitive::Char, until_nul(value).into())
        } else {
            self.numbers(pointer, inline, value)
        };
        self.replaced.extend(self.store.resolve(pointer, 0));
        match Aligned::copy_of(&bytes, 1).and_then(|bytes| self.store.push(Content::Primitive(ty), 1, bytes))
        {
            Ok(position) => self.store.entry(position).address,
            Err(error) => {
                self.failure = Some(error);
                0
            }
        }
    }
}

impl Store<'_> {
    /// Whether the file has a block's struct in another layout than the store's.
    #[inline]
    pub fn is_outdated(&self, entry: &Entry) -> bool {
        self.upgrade(entry).is_some()
    }

    #[inline]
    fn upgrade(&self, entry: &Entry) -> Option<&(StructId, Plan)> {
        let Content::Struct(id) = entry.content else { return None };
        self.layouts.upgrades.get(id.index())?.as_deref()
    }

    /// For a block that is not converted yet: the struct that it has in the file, and its bytes there.
    pub fn outdated_bytes(&self, position: usize) -> Option<(Struct<'_>, &[u8])> {
        let entry = self.entry(position);
        let (id, plan) = self.upgrade(entry).filter(|_| !self.is_changed(position))?;
        Some((
            self.layouts.outdated.as_ref()?.get(*id),
            self.image.at_hand(entry.offset..entry.offset + entry.count * plan.from.size)?,
        ))
    }

    pub(super) fn read_outdated(&self, entry: &Entry, offset: usize, out: &mut [u8]) -> Result<()> {
        let Some((_, plan)) = self.upgrade(entry) else { return Ok(()) };
        plan.check_convertible()?;
        let (first, end) = (offset / plan.to.size, (offset + out.len()).div_ceil(plan.to.size));
        let source =
            self.image.load(entry.offset + first * plan.from.size..entry.offset + end * plan.from.size)?;
        if out.len() == (end - first) * plan.to.size {
            plan.run(source, out, &mut ());
        } else {
            let mut whole = std::vec![0; (end - first) * plan.to.size];
            plan.run(source, &mut whole, &mut ());
            out.copy_from_slice(&whole[offset % plan.to.size..][..out.len()]);
        }
        Ok(())
    }

    /// Fails if a block cannot be converted to the store's schema.
    pub fn check_upgrades(&self) -> Result<()> {
        if self.layouts.upgrades.iter().flatten().all(|upgrade| upgrade.1.check_convertible().is_ok()) {
            return Ok(());
        }
        let mut unconverted = self.live().filter(|&position| !self.is_changed(position));
        unconverted.try_for_each(|position| {
            self.upgrade(self.entry(position)).map_or(Ok(()), |way| way.1.check_convertible())
        })
    }

    /// The bytes of a new value.
    pub fn blank(&self, content: Content) -> std::borrow::Cow<'_, [u8]> {
        match content {
            Content::Struct(id) => self
                .layouts
                .blanks
                .get(&id)
                .map_or_else(|| self.schema.get(id).default_bytes(), |blank| (**blank).into()),
            _ => [0; 8][..content.size(&self.schema)].into(),
        }
    }

    pub fn blanks(&self, content: Content, count: usize) -> Result<Aligned> {
        let blank = self.blank(content);
        let mut bytes = Aligned::zeroed(count.saturating_mul(blank.len()), 1)?;
        bytes.bytes_mut().chunks_exact_mut(blank.len()).for_each(|value| value.copy_from_slice(&blank));
        Ok(bytes)
    }

    /// Whether its schema is another than the file's.
    pub fn is_migrated(&self) -> bool {
        self.layouts.outdated.is_some()
    }

    pub fn is_bridged(&self) -> bool {
        self.layouts.is_bridged
    }

    /// Says what the program that holds this store needs of it.
    pub fn adapt(&mut self, blanks: HashMap<StructId, Box<[u8]>>, is_bridged: bool) {
        let (upgrades, outdated) = (self.layouts.upgrades.clone(), self.layouts.outdated.clone());
        self.layouts =
            Arc::new(Layouts { upgrades, outdated, blanks, is_bridged, ..Layouts::new(&self.schema) });
    }

    /// The same blocks in the schema `to`. One whose struct that lacks becomes raw. No view may be dirty.
    pub fn migrated(&self, to: Schema) -> Result<Self> {
        let mut layouts = Layouts { outdated: Some(self.schema.clone()), ..Layouts::new(&to) };
        layouts.upgrades.resize_with(to.structs().len(), || None);
        let (blocks, owners) = (super::Table::new(), Owners::default());
        let mut new =
            Self { schema: to.clone(), layouts: Arc::new(Layouts::new(&to)), blocks, owners, ..self.clone() };
        let is_first = self.layouts.upgrades.iter().all(Option::is_none);
        let (ways, mut now) = (ByContent::new(&self.schema), Vec::new());
        for (position, block) in self.blocks.iter().enumerate() {
            let (from, mut entry) = (block.entry.content, block.entry);
            let way = ways.get_or_try(from, || {
                let Some(content) = from.namesake(&self.schema, &to) else { return Ok(None) };
                Ok(Some((content, plan_between(from.side(&self.schema), content.side(&to), Rules::Native)?)))
            })?;
            match way {
                None => entry.content = Content::Raw,
                Some((content, plan)) => {
                    (entry.content, entry.len) = (*content, entry.count.saturating_mul(plan.to.size));
                    match (from, *content) {
                        _ if plan.is_identity() && !self.is_outdated(&block.entry) => {}
                        (Content::Struct(from), Content::Struct(id))
                            if is_first && block.data.is_none() && !plan.has_bridges() =>
                        {
                            layouts.upgrades[id.index()]
                                .get_or_insert_with(|| Box::new((from, plan.clone())));
                        }
                        _ => now.push(position),
                    }
                }
            }
            new.blocks.push(Block { entry, data: block.data.clone(), view: OnceLock::new() })?;
        }
        for position in now {
            let (entry, mut boxing) = (self.entry(position), Boxing::new(&mut new));
            let Some((_, plan)) = ways.get_or_try(entry.content, || Ok(None))? else { continue };
            plan.check_convertible()?;
            let mut bytes = Aligned::zeroed(entry.count.saturating_mul(plan.to.size), 1)?;
            self.visit(position, 0..entry.len, plan.from.size, &mut |start, piece| {
                let out = &mut bytes.bytes_mut()[start / plan.from.size * plan.to.size..];
                plan.run(piece, &mut out[..piece.len() / plan.from.size * plan.to.size], &mut boxing);
                Ok(())
            })?;
            boxing.failure.map_or(Ok(()), Err)?;
            let ids = if let Some(Data::Owned(_, ids)) = self.blocks[position].data.as_deref() {
                ids.clone()
            } else {
                None
            };
            new.blocks[position].data = Some(Arc::new(Data::Owned(bytes, ids)));
        }
        new.layouts = Arc::new(layouts);
        Ok(new)
    }
}
