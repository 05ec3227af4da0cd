//! Copies of blocks with all that they own, in one store or from another.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::vec::Vec;

use crate::error::{Result, error};
use crate::sdna::{Sdna, Struct, StructId};
use crate::store::{Aligned, Image, Index, Pointer, Role, Store};
use crate::value::source::{Content, Entry, Source as _};

/// Blocks with what each holds, and the pointers in them with the block that each means.
type Reach = (Vec<(usize, Content)>, Vec<(Pointer, usize)>);

/// Some values of a block, and which of their pointers may own what they point to.
pub(crate) struct Original<'f> {
    pub position: usize,
    pub range: Range<usize>,
    pub content: Content,
    pub follows: &'f dyn Fn(&Pointer) -> bool,
}

/// Blocks on their way into a store.
struct Parcel {
    blocks: Vec<(Entry, Aligned)>,
    /// A block of the parcel, an offset in it, and what the pointer there is to mean.
    pointers: Vec<(usize, usize, Meant)>,
}

#[derive(Clone, Copy)]
enum Meant {
    Null,
    Inside(usize),
    /// A position in the store that the parcel came from.
    Outside(usize),
}

fn is_link(pointer: &Pointer) -> bool {
    matches!(pointer.slot.role, Role::Next | Role::Prev)
}

impl Store<'_> {
    /// The blocks that `source` leads to, in the order in which they are met, and the pointers between them.
    fn reached_from(&self, source: &Original<'_>, enters: &dyn Fn(usize) -> bool) -> Result<Reach> {
        let (mut blocks, mut edges) = (std::vec![(source.position, source.content)], Vec::new());
        let (mut seen, mut next) = (HashSet::from([source.position]), 0);
        while let Some(&(owner, content)) = blocks.get(next) {
            let range = if next == 0 { source.range.clone() } else { 0..self.entry(owner).len };
            self.pointers_in(owner, content, range, &mut |pointer| {
                let is_followed = next > 0 || (!is_link(&pointer) && (source.follows)(&pointer));
                let target =
                    self.resolve(pointer.address, owner).filter(|_| is_followed && !pointer.slot.is_arm);
                edges.extend(target.map(|target| (pointer, target)));
                let new = target.filter(|&target| enters(target) && seen.insert(target));
                blocks.extend(new.map(|target| (target, self.content_behind(pointer.slot, target))));
                Ok(())
            })?;
            next += 1;
        }
        blocks.remove(0);
        Ok((blocks, edges))
    }

    /// The blocks that nothing leads to but through `source`.
    pub fn owned_behind(&mut self, source: &Original<'_>) -> Result<Vec<(usize, Content)>> {
        let root = self.root_position();
        let enters =
            |target| Some(target) != root && !(self.is_foreign() && self.entry(target).is_top_level());
        let (mut blocks, edges) = self.reached_from(source, &enters)?;
        if blocks.is_empty()
            || (self.is_foreign() && self.entry(source.position).is_top_level() && source.range.start == 0)
        {
            return Ok(blocks);
        }
        let mut owned: HashSet<_> = blocks.iter().map(|block| block.0).collect();
        let inside: HashSet<_> = edges.iter().map(|(pointer, _)| (pointer.owner, pointer.offset)).collect();
        let (mut shared, mut onward) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for &(pointer, target) in &edges {
            onward.entry(pointer.owner).or_default().push(target);
            shared.extend((is_link(&pointer) && !owned.contains(&target)).then_some(pointer.owner));
        }
        for &(position, _) in &blocks {
            let is_outside = |pointer: &Pointer| {
                !pointer.slot.is_arm && !inside.contains(&(pointer.owner, pointer.offset))
            };
            shared.extend(self.owners_of(position)?.iter().any(is_outside).then_some(position));
        }
        while let Some(position) = shared.pop() {
            if owned.remove(&position) {
                shared.extend(onward.remove(&position).unwrap_or_default());
            }
        }
        blocks.retain(|block| owned.contains(&block.0));
        Ok(blocks)
    }

    /// With `unlinks`, the first block leaves its list, unless its neighbours come along.
    fn pack(&self, blocks: &[(usize, Content)], unlinks: bool) -> Result<Parcel> {
        let numbers: HashMap<_, _> =
            blocks.iter().enumerate().map(|(number, block)| (block.0, number)).collect();
        let mut parcel = Parcel { blocks: Vec::new(), pointers: Vec::new() };
        for (number, &(position, content)) in blocks.iter().enumerate() {
            let entry = *self.entry(position);
            // The copy of a raw block has the type that its pointer gave, where that fits.
            let content =
                if entry.len.is_multiple_of(content.size(&self.schema)) { content } else { entry.content };
            parcel.blocks.push((Entry { content, ..entry }, self.copy_of(position, 1)?));
            self.pointers_of(position, content, &mut |pointer| {
                let target = self.resolve(pointer.address, position);
                let meant = match target.map(|target| (target, numbers.get(&target))) {
                    _ if pointer.slot.is_arm => return Ok(()),
                    Some((_, Some(&number))) => Meant::Inside(number),
                    Some(_) if number == 0 && unlinks && is_link(&pointer) => Meant::Null,
                    Some((target, None)) => Meant::Outside(target),
                    // A dangling address might come alive elsewhere.
                    None => Meant::Null,
                };
                parcel.pointers.push((number, pointer.offset, meant));
                Ok(())
            })?;
        }
        Ok(parcel)
    }

    /// Adds the blocks, whose positions follow each other, and returns the first.
    fn unpack(&mut self, parcel: Parcel) -> Result<usize> {
        let first = self.len();
        let add = |store: &mut Self| {
            for (entry, bytes) in parcel.blocks {
                let position = store.push(entry.content, entry.width, bytes)?;
                store.label_as(position, &entry);
            }
            parcel.pointers.into_iter().try_for_each(|(number, offset, meant)| match meant {
                Meant::Null => store.point(first + number, offset, None),
                Meant::Inside(target) => store.point(first + number, offset, Some(first + target)),
                Meant::Outside(target) => store.point(first + number, offset, Some(target)),
            })
        };
        add(self).inspect_err(|_| self.take_back(first)).map(|()| first)
    }

    /// Copies a block, and what it owns through the pointers that `follows` picks.
    pub fn duplicate(
        &mut self,
        position: usize,
        content: Content,
        follows: &dyn Fn(&Pointer) -> bool,
    ) -> Result<usize> {
        let mut blocks =
            self.owned_behind(&Original { position, range: 0..self.entry(position).len, content, follows })?;
        blocks.insert(0, (position, content));
        self.unpack(self.pack(&blocks, true)?)
    }

    /// Copies what `source` owns, and returns the bytes of `source` with its pointers to the copies.
    pub fn duplicate_values(&mut self, source: &Original<'_>) -> Result<Vec<u8>> {
        let blocks = self.owned_behind(source)?;
        let first = self.unpack(self.pack(&blocks, false)?)?;
        let copies: HashMap<_, _> = blocks.iter().zip(first..).map(|(block, copy)| (block.0, copy)).collect();
        let mut bytes = std::vec![0; source.range.len()];
        self.read_into(source.position, source.range.start, &mut bytes)?;
        self.pointers_in(source.position, source.content, source.range.clone(), &mut |pointer| {
            let copy = self.resolve(pointer.address, source.position).and_then(|target| copies.get(&target));
            let Some(&copy) = copy.filter(|_| !pointer.slot.is_arm) else { return Ok(()) };
            let out = &mut bytes[pointer.offset - source.range.start..][..self.schema.pointer_len()];
            self.address_of(copy, source.position).map(|address| self.schema.endian().write(out, address))
        })?;
        Ok(bytes)
    }

    /// A block and all that it leads to.
    fn pack_all_from(&self, position: usize) -> Result<Parcel> {
        let (content, range) = (self.entry(position).content, 0..self.entry(position).len);
        let (mut blocks, _) =
            self.reached_from(&Original { position, range, content, follows: &|_| true }, &|_| true)?;
        blocks.insert(0, (position, content));
        for &(owner, content) in &blocks {
            self.pointers_of(owner, content, &mut |pointer| match self.resolve(pointer.address, owner) {
                Some(_) if pointer.slot.is_arm => Err(error!(
                    Unsupported,
                    "cannot import a `{}`: a union in it may hold a pointer",
                    self.type_name(owner)
                )),
                _ => Ok(()),
            })?;
        }
        self.pack(&blocks, true)
    }

    /// Copies a block of `other`, and all that it leads to. This store's schema holds all that the other's does.
    pub fn import(&mut self, other: &Store<'_>, position: usize) -> Result<usize> {
        let mut parcel = other.pack_all_from(position)?;
        if other.schema != self.schema {
            let mut between =
                Store::new(other.schema.clone(), Image::Whole(Vec::new().into()), Index::new(), None);
            between.unpack(parcel)?;
            parcel = between.migrated(self.schema.clone())?.pack_all_from(0)?;
        }
        self.unpack(parcel)
    }

    /// Copies top-level blocks of another foreign store with their parts, and returns the positions of the copies.
    /// `outside` gives the block that stands for any other top-level one.
    pub fn import_some(
        &mut self,
        other: &Store<'_>,
        tops: &[usize],
        outside: &dyn Fn(usize) -> Option<usize>,
    ) -> Result<Range<usize>> {
        let mut blocks: Vec<_> = tops.iter().map(|&top| (top, other.entry(top).content)).collect();
        for &position in tops {
            let (content, range) = (other.entry(position).content, 0..other.entry(position).len);
            let whole = Original { position, range, content, follows: &|_| true };
            let (parts, _) = other.reached_from(&whole, &|target| !other.entry(target).is_top_level())?;
            other.check_no_hidden_pointers(position, &parts)?;
            blocks.extend(parts);
        }
        let (mut parcel, mut alike) = (other.pack(&blocks, false)?, HashMap::new());
        for (entry, _) in &mut parcel.blocks {
            if let Content::Struct(id) = &mut entry.content {
                let own =
                    *alike.entry(*id).or_insert_with(|| same_struct(&self.schema, other.schema.get(*id)));
                let name = other.schema.get(*id).name();
                *id = own.ok_or_else(|| error!(Unsupported, "the two files lay out `{name}` differently"))?;
            }
        }
        for (.., meant) in &mut parcel.pointers {
            if let Meant::Outside(target) = *meant {
                *meant = outside(target).map_or(Meant::Null, Meant::Outside);
            }
        }
        let first = self.unpack(parcel)?;
        let mut pointers = Vec::new();
        self.scan(&mut (first..self.len()), &mut |pointer| {
            pointers.push(pointer);
            Ok(())
        })?;
        // What the other file's writer shared, ours may not.
        for Pointer { owner, offset, address, slot } in pointers.into_iter().rev() {
            if let Some(target) = self.resolve(address, owner).filter(|&target| self.is_array(slot, target)) {
                self.unshare_one(owner, offset, slot, target)?;
            }
        }
        Ok(first..first + tops.len())
    }

    /// Fails if a block without a type seems to lead to a part of `top` that nothing else leads to.
    fn check_no_hidden_pointers(&self, top: usize, reached: &[(usize, Content)]) -> Result<()> {
        let known: HashSet<_> = reached.iter().map(|block| self.entry(block.0).address).collect();
        if self.parts_of(top).all(|part| known.contains(&self.entry(part).address)) {
            return Ok(());
        }
        let is_hidden = |target: usize| {
            !self.entry(target).is_top_level() && !known.contains(&self.entry(target).address)
        };
        reached.iter().filter(|block| block.1 == Content::Raw).try_for_each(|&(owner, _)| {
            self.pointers_of(owner, Content::Pointers, &mut |pointer| match self
                .resolve(pointer.address, owner)
            {
                Some(target) if is_hidden(target) => Err(error!(
                    Unsupported,
                    "a `{}` has pointers in a block without a type",
                    self.type_name(top)
                )),
                _ => Ok(()),
            })
        })
    }
}

/// The struct of `sdna` that has the name and the layout of `other`.
fn same_struct(sdna: &Sdna, other: Struct<'_>) -> Option<StructId> {
    let own =
        sdna.find_stored(other.stored_name()).filter(|own| own.members().len() == other.members().len())?;
    let is_same = own.members().zip(other.members()).all(|(a, b)| {
        (a.declarator(), a.stored_type_name(), a.size()) == (b.declarator(), b.stored_type_name(), b.size())
            && b.embedded().is_none_or(|inner| same_struct(sdna, inner).is_some())
    });
    is_same.then(|| own.id())
}
