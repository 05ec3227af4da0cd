//! What a pointer means in the file of another program, which stores the addresses that it had in memory.
//!
//! Such an address may be unique only among the parts of one top-level block. So each position also has a *spare*
//! address, which no pointer of the file holds, and which means it from anywhere. A new block has no other.

use std::boxed::Box;
use std::ops::Range;
use std::sync::OnceLock;
use std::vec::Vec;

use elsa::sync::FrozenMap;

use super::Store;
use crate::error::{Result, error};
use crate::sdna::Struct;
use crate::value::source::{Entry, Source};

/// The code and the scope of a block.
type Label = ([u8; 4], u32);

/// Up to this many blocks are searched without a table.
const FEW_BLOCKS: usize = 16;
/// Spare addresses are multiples of 16, in the stretches of this length below 2³² that hold no other.
const STRETCH: u64 = 1 << 16;
const PER_STRETCH: usize = (STRETCH / 16) as usize;

/// What the format of a foreign store asks of it.
pub(crate) struct Habits {
    /// Whether a pointer in another block can mean this one.
    pub is_global: fn(&Entry) -> bool,
    /// Whether the pointers in this one can mean any part of any block.
    pub sees_all: fn(&Entry) -> bool,
    /// The code and the scope of a new block of this struct, or of plain values.
    pub label: fn(Option<Struct<'_>>) -> Result<Label>,
    /// Fails if the block may not be freed.
    pub check_free: fn(&Entry) -> Result<()>,
    /// Fails if these bytes may not be written at this offset of this block.
    pub check_write: fn(&Store<'_>, usize, usize, &[u8]) -> Result<()>,
}

/// Addresses with their blocks, sorted.
type Sorted = Box<[(u64, usize)]>;

pub(super) struct Addresses {
    habits: &'static Habits,
    /// How many blocks the file has. Their addresses and scopes never change.
    stored: usize,
    globals: OnceLock<Sorted>,
    /// For each top-level block with many parts, once a pointer has needed it.
    scopes: FrozenMap<usize, Sorted>,
    stretches: OnceLock<Box<[u16]>>,
}

impl Addresses {
    pub fn new(habits: &'static Habits, stored: usize) -> Self {
        Self {
            habits,
            stored,
            globals: OnceLock::new(),
            scopes: FrozenMap::new(),
            stretches: OnceLock::new(),
        }
    }

    fn spare_position(&self, address: u64) -> Option<usize> {
        let stretch = self.stretches.get()?.binary_search(&u16::try_from(address / STRETCH).ok()?).ok()?;
        address.is_multiple_of(16).then_some(stretch * PER_STRETCH + (address % STRETCH / 16) as usize)
    }
}

/// Of two blocks with one address, the later counts.
fn last_with(table: &[(u64, usize)], address: u64) -> Option<usize> {
    let (found, position) = *table[..table.partition_point(|entry| entry.0 <= address)].last()?;
    (found == address).then_some(position)
}

impl Store<'_> {
    /// How many of its positions are those of a foreign file's blocks.
    pub fn stored_count(&self) -> usize {
        self.addresses.as_ref().map_or(0, |addresses| addresses.stored)
    }

    /// The position of the top-level block that it is, or is part of. A new part has none until it is written.
    #[inline]
    pub fn scope_of(&self, position: usize) -> Option<usize> {
        match self.entry(position).scope {
            Entry::TOP => Some(position),
            Entry::LOOSE => None,
            scope => Some(scope as usize),
        }
    }

    /// The blocks that the file has as parts of this one.
    pub fn parts_of(&self, scope: usize) -> Range<usize> {
        let start = scope + usize::from(self.entry(scope).is_top_level());
        let is_part =
            |position: usize| position < self.stored_count() && self.entry(position).scope as usize == scope;
        // They follow it without a gap, so doubling and then halving finds their end.
        let (mut count, mut step) = (0, 1);
        while is_part(start + count + step - 1) {
            (count, step) = (count + step, 2 * step);
        }
        while step > 1 {
            step /= 2;
            count += if is_part(start + count + step - 1) { step } else { 0 };
        }
        start..start + count
    }

    fn sorted(&self, positions: impl Iterator<Item = usize>) -> Sorted {
        let mut table: Vec<_> = positions.map(|position| (self.entry(position).address, position)).collect();
        table.sort_unstable();
        table.into()
    }

    /// As `resolve`, but a freed block counts too.
    #[inline]
    pub fn resolve_any(&self, address: u64, from: usize) -> Option<usize> {
        match &self.addresses {
            None => self.find(address),
            Some(addresses) => self.resolve_foreign(addresses, address, from),
        }
    }

    /// Among the parts of the same top-level block first, then in the whole file. Only an exact match counts.
    fn resolve_foreign(&self, addresses: &Addresses, address: u64, from: usize) -> Option<usize> {
        if let Some(position) = addresses.spare_position(address) {
            return (position < self.len()).then_some(position);
        }
        let has_address = |&position: &usize| self.entry(position).address == address;
        let local = self.scope_of(from).and_then(|scope| match self.parts_of(scope) {
            parts if parts.len() <= FEW_BLOCKS => parts.rev().find(has_address),
            parts => {
                let known = addresses.scopes.get(&scope);
                last_with(
                    known.unwrap_or_else(|| addresses.scopes.insert(scope, self.sorted(parts))),
                    address,
                )
            }
        });
        let stored = || 0..addresses.stored;
        let is_global = |&position: &usize| (addresses.habits.is_global)(self.entry(position));
        local
            .or_else(|| {
                last_with(addresses.globals.get_or_init(|| self.sorted(stored().filter(is_global))), address)
            })
            .or_else(|| {
                let mut parts = stored().filter(|&position| !self.entry(position).is_top_level());
                (addresses.habits.sees_all)(self.entry(from)).then(|| parts.rfind(has_address))?
            })
    }

    /// What a pointer in the block `from` must hold to mean `target`.
    pub fn address_of(&self, target: usize, from: usize) -> Result<u64> {
        let address = self.entry(target).address;
        if !self.is_foreign() || (address != 0 && self.resolve_any(address, from) == Some(target)) {
            return Ok(address);
        }
        self.spare_address(target)
    }

    fn spare_address(&self, position: usize) -> Result<u64> {
        let Some(addresses) = &self.addresses else { return Ok(0) };
        if addresses.stretches.get().is_none() {
            let mut taken = std::vec![false; 1 << 16];
            let mut take = |address: u64| {
                usize::try_from(address / STRETCH)
                    .ok()
                    .and_then(|at| taken.get_mut(at))
                    .map(|taken| *taken = true)
            };
            (0..addresses.stored).for_each(|position| _ = take(self.entry(position).address));
            self.scan(&mut self.live(), &mut |pointer| Ok(_ = take(pointer.address)))?;
            _ = addresses.stretches.set((1..=u16::MAX).filter(|&at| !taken[usize::from(at)]).collect());
        }
        let stretch = addresses.stretches.get().and_then(|stretches| stretches.get(position / PER_STRETCH));
        let stretch = stretch.ok_or_else(|| error!(Limit, "the file has no free address left"))?;
        Ok(u64::from(*stretch) * STRETCH + 16 * (position % PER_STRETCH) as u64)
    }

    pub(super) fn label_new(&self, entry: &mut Entry, position: usize) -> Result<()> {
        if let Some(addresses) = &self.addresses {
            (entry.code, entry.scope) = (addresses.habits.label)(entry.content.struct_in(&self.schema))?;
            entry.address = self.spare_address(position)?;
        }
        Ok(())
    }

    /// Labels a new block as the one that it is a copy of.
    pub fn label_as(&mut self, position: usize, original: &Entry) {
        let entry = &mut self.blocks[position].entry;
        (entry.code, entry.list) = (original.code, 0);
        entry.scope = if original.is_top_level() { Entry::TOP } else { Entry::LOOSE };
        self.id_names = Default::default();
    }

    pub(super) fn check_free(&self, position: usize) -> Result<()> {
        self.addresses
            .as_ref()
            .map_or(Ok(()), |addresses| (addresses.habits.check_free)(self.entry(position)))
    }

    /// Fails if a block must keep its length.
    pub fn check_resize(&self, position: usize) -> Result<()> {
        if self.is_foreign() && self.entry(position).is_top_level() {
            return Err(error!(
                Unsupported,
                "a top-level block of `{}` cannot change its length",
                self.type_name(position)
            ));
        }
        self.check_free(position)
    }

    pub fn check_write(&self, position: usize, offset: usize, bytes: &[u8]) -> Result<()> {
        self.addresses
            .as_ref()
            .map_or(Ok(()), |addresses| (addresses.habits.check_write)(self, position, offset, bytes))
    }

    /// Whether a pointer in `from` may mean a part of any block.
    pub fn sees_all(&self, from: usize) -> bool {
        self.addresses.as_ref().is_none_or(|addresses| (addresses.habits.sees_all)(self.entry(from)))
    }
}
