//! Walks two values side by side, without recursion.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use dna_runtime::sdna::{Member, Struct, StructId};
use dna_runtime::value::Kind;
use dna_runtime::{File, Result, ValueRef};
use serde_json::Value as Json;

use super::{Change, ignored};
use crate::blend::Blend;
use crate::members::{behind, int};
use crate::rules::counts;
use crate::rules::properties::GROUP;

/// An array with more elements than this is long, and so many of its changes are listed.
pub(super) const FEW: usize = 16;

/// Two .blend files, and the ID of each that is being compared.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub old: &'a Blend,
    pub new: &'a Blend,
    pub pairs: &'a HashMap<usize, usize>,
    pub own: (usize, usize),
}

pub(super) enum Step<'a> {
    Member(&'a str),
    Text(String),
}

/// A step, the trail before it, and the long array that it is in.
pub(super) struct Trail<'a>(Step<'a>, Option<usize>, pub Option<usize>);

/// Two values, and their trail.
pub(super) type Task<'a> = (ValueRef<'a>, ValueRef<'a>, usize);

/// How one member is compared.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub is_ignored: bool,
    ignored_bits: i128,
    is_path: bool,
}

/// The rules for the members of each struct, by its schema's address.
pub(super) type Rules = RefCell<HashMap<(usize, StructId), Rc<[Rule]>>>;

pub(super) struct Walk<'a> {
    pub changes: Vec<Change>,
    pub sides: Option<Sides<'a>>,
    /// Equal bytes are equal values.
    pub is_one_schema: bool,
    pub trails: Vec<Trail<'a>>,
    pub pending: Vec<Task<'a>>,
    /// Pointers that may only refer to what something else owns. They wait until that has been paired.
    waiting: VecDeque<Task<'a>>,
    /// The new block for each old one that has been met.
    pub partners: HashMap<usize, Option<usize>>,
    pub met_in_new: HashSet<usize>,
    /// How many changes each long array has.
    crowds: HashMap<usize, usize>,
    /// How many bytes of a raw block are its array's, in each file.
    pub lengths: [HashMap<usize, usize>; 2],
    rules: &'a Rules,
}

impl<'a> Walk<'a> {
    pub fn new(sides: Option<Sides<'a>>, is_one_schema: bool, rules: &'a Rules) -> Self {
        let (changes, trails, pending, waiting, partners, met_in_new, crowds, lengths) = Default::default();
        Self {
            changes,
            sides,
            is_one_schema,
            trails,
            pending,
            waiting,
            partners,
            met_in_new,
            crowds,
            lengths,
            rules,
        }
    }

    /// Compares the two IDs of its `Sides`.
    pub fn id(&mut self, path: String) -> Result<()> {
        let Some(Sides { old, new, own, .. }) = self.sides else { return Ok(()) };
        for (side, (blend, id)) in [(old, own.0), (new, own.1)].into_iter().enumerate() {
            blend.blocks_of(id).try_for_each(|block| {
                counts::used_lengths(block).map(|lengths| self.lengths[side].extend(lengths))
            })?;
        }
        self.run(old.value(own.0)?, new.value(own.1)?, path)
    }

    /// Starts from the roots, and goes on with the blocks of each struct that those do not lead to.
    pub fn files(&mut self, old: &'a File, new: &'a File) -> Result<()> {
        if let Some((old_root, new_root)) = old.root().zip(new.root()) {
            let position = old
                .blocks()
                .filter(|block| block.type_name() == old_root.type_name())
                .take_while(|block| block.index() != old_root.index());
            let path =
                format!("{}[{}]", old_root.type_name(), position.map(|block| block.count()).sum::<usize>());
            self.run(old_root.value()?, new_root.value()?, path)?;
        }
        let mut rest = std::collections::BTreeMap::<_, [Vec<_>; 2]>::new();
        for (side, file) in [old, new].into_iter().enumerate() {
            let reached: HashSet<_> = file
                .root()
                .map(|_| file.walk(Some(usize::MAX)))
                .into_iter()
                .flatten()
                .map(|block| block.index())
                .collect();
            let mut counts = HashMap::<_, usize>::new();
            for block in file.walk(None).into_iter().filter(|block| block.code() != "DNA1") {
                let first = counts.entry(block.type_name()).or_default();
                let path =
                    format!("{}[{}]", block.type_name(), std::mem::replace(first, *first + block.count()));
                if !reached.contains(&block.index()) {
                    rest.entry((block.struct_type().is_none(), block.type_name())).or_default()[side]
                        .push((block, path));
                }
            }
        }
        for [olds, news] in rest.into_values() {
            let (mut olds, mut news) = (olds.into_iter(), news.into_iter());
            loop {
                let old = olds.find(|old| !self.partners.contains_key(&old.0.index()));
                let (kind, (block, path)) =
                    match (old, news.find(|new| !self.met_in_new.contains(&new.0.index()))) {
                        (Some(old), Some(new)) => {
                            let path = if old.0.count() > 1 && old.1.ends_with("[0]") {
                                old.0.type_name().into()
                            } else {
                                old.1
                            };
                            self.run(old.0.value()?, new.0.value()?, path)?;
                            continue;
                        }
                        (Some(old), None) => ("removed", old),
                        (None, Some(new)) => ("added", new),
                        (None, None) => break,
                    };
                self.trails.push(Trail(Step::Text(path), None, None));
                self.one_sided(kind, block.value()?, self.trails.len() - 1)?;
            }
        }
        Ok(())
    }

    fn run(&mut self, old: ValueRef<'a>, new: ValueRef<'a>, path: String) -> Result<()> {
        self.trails.push(Trail(Step::Text(path), None, None));
        self.pending.push((old, new, self.trails.len() - 1));
        loop {
            while let Some(task) = self.pending.pop() {
                let start = self.pending.len();
                self.compare(task)?;
                self.pending[start..].reverse();
            }
            let Some((old, new, trail)) = self.waiting.pop_front() else { break };
            match old.block_index().and_then(|block| self.partners.get(&block)) {
                Some(&partner) if partner == new.block_index() => {}
                None if new.block_index().is_none_or(|block| !self.met_in_new.contains(&block)) => {
                    self.pending.push((old, new, trail))
                }
                // Two blocks for what was one are no change, if they hold the same.
                _ if old.struct_type().is_some_and(|ty| !ty.has_pointers()) && old.bytes() == new.bytes() => {
                }
                _ => self.changed(old, new, trail)?,
            }
        }
        let crowds: BTreeSet<_> = self.crowds.drain().filter(|crowd| crowd.1 > FEW).collect();
        for (trail, count) in crowds {
            self.report(trail, "changed", Json::Null, format!("{} more changes", count - FEW).into());
        }
        Ok(())
    }

    pub(super) fn step(&mut self, before: usize, step: Step<'a>) -> usize {
        self.trails.push(Trail(step, Some(before), self.trails[before].2));
        self.trails.len() - 1
    }

    pub(super) fn report(&mut self, trail: usize, kind: &'static str, old: Json, new: Json) {
        if let Some(crowd) = self.trails[trail].2.filter(|&crowd| crowd != trail) {
            let count = self.crowds.entry(crowd).or_default();
            *count += 1;
            if *count > FEW {
                return;
            }
        }
        let steps: Vec<_> = std::iter::successors(Some(trail), |&at| self.trails[at].1).collect();
        let text = |&at: &usize| match &self.trails[at].0 {
            Step::Member(name) => [".", name],
            Step::Text(text) => ["", text],
        };
        self.changes.push(Change {
            id: None,
            path: steps.iter().rev().flat_map(text).collect(),
            kind,
            old,
            new,
        });
    }

    pub(super) fn changed(&mut self, old: ValueRef<'a>, new: ValueRef<'a>, trail: usize) -> Result<()> {
        let (old, new) = (self.shown(old, 0)?, self.shown(new, 1)?);
        self.report(trail, "changed", old, new);
        Ok(())
    }

    pub(super) fn one_sided(&mut self, kind: &'static str, value: ValueRef<'a>, trail: usize) -> Result<()> {
        let (is_new, block) =
            (kind == "added", value.follow()?.block_index().filter(|_| value.offset() == 0));
        let shown = self.shown(value, is_new.into())?;
        if is_new {
            self.met_in_new.extend(block)
        } else {
            self.partners
                .extend(block.filter(|block| !self.partners.contains_key(block)).map(|block| (block, None)))
        }
        let (old, new) = if is_new { (Json::Null, shown) } else { (shown, Json::Null) };
        self.report(trail, kind, old, new);
        Ok(())
    }

    pub(super) fn rules_of(&mut self, ty: Struct<'a>, value: ValueRef<'a>) -> Rc<[Rule]> {
        let is_blend = self.sides.is_some();
        let rule = |(member, _): (Member<'_>, _)| Rule {
            is_ignored: if is_blend {
                ignored::is_ignored(ty, member)
            } else {
                ty.is_list_node() && matches!(member.name(), "next" | "prev")
            },
            ignored_bits: if is_blend { ignored::ignored_bits(ty, member) } else { 0 },
            is_path: is_blend && ignored::is_path(ty, member),
        };
        self.rules
            .borrow_mut()
            .entry((std::ptr::from_ref(ty.sdna()).addr(), ty.id()))
            .or_insert_with(|| value.members().map(rule).collect())
            .clone()
    }

    fn compare(&mut self, task @ (old, new, trail): Task<'a>) -> Result<()> {
        match (old.kind(), new.kind()) {
            (Kind::Pointer, _) | (_, Kind::Pointer) => self.pointers(task),
            (Kind::Null, Kind::Null) => Ok(()),
            (Kind::List, Kind::List) => self.elements(task),
            (Kind::Struct, Kind::Struct) => self.structs(task),
            (Kind::Variant, Kind::Variant) => {
                match old.variant().zip(new.variant()).filter(|(old, new)| old.0 == new.0) {
                    Some((old, new)) => {
                        let trail = self.step(trail, Step::Member(old.0));
                        self.pending.push((old.1, new.1, trail));
                        Ok(())
                    }
                    None => self.changed(old, new, trail),
                }
            }
            (Kind::Map, Kind::Map) => self.maps(task),
            (Kind::Bytes, Kind::Bytes | Kind::Array | Kind::Struct | Kind::Text)
            | (Kind::Array | Kind::Struct | Kind::Text, Kind::Bytes) => self.raw(task),
            (Kind::Text, Kind::Text) if self.sides.is_some() && self.is_binary(task) => self.raw(task),
            (Kind::Array, Kind::Array | Kind::Struct) | (Kind::Struct, Kind::Array)
                if old.elements().and(new.elements()).is_ok() =>
            {
                self.arrays(task)
            }
            _ if self.is_same(old, new)? => Ok(()),
            _ => self.changed(old, new, trail),
        }
    }

    /// For values without pointers.
    pub(super) fn is_same(&mut self, old: ValueRef<'a>, new: ValueRef<'a>) -> Result<bool> {
        let mut pending = vec![(old, new)];
        while let Some((old, new)) = pending.pop() {
            let is_same = match (old.kind(), new.kind()) {
                (Kind::Text, Kind::Text) => old.text_bytes()? == new.text_bytes()?,
                (Kind::Int | Kind::Bool, Kind::Int | Kind::Bool) => {
                    old.as_int().ok().map_or(old.bytes() == new.bytes(), |old| new.as_int() == Ok(old))
                }
                (Kind::Int | Kind::Float, Kind::Int | Kind::Float) => {
                    let (old, new) = (old.as_f64()?, new.as_f64()?);
                    old == new || (old.is_nan() && new.is_nan())
                }
                (Kind::Struct, Kind::Struct) => {
                    let members = self.members(old, new).into_iter().filter_map(|(_, old, new)| old.zip(new));
                    pending.extend(members);
                    true
                }
                (Kind::Array, Kind::Array) if old.count()? == new.count()? => {
                    old.elements()?.zip(new.elements()?).try_for_each(|(old, new)| {
                        old.and_then(|old| {
                            let _: () = pending.push((old, new?));
                            Ok(())
                        })
                    })?;
                    true
                }
                _ => false,
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The members that count and may differ, by name.
    fn members(
        &mut self,
        old: ValueRef<'a>,
        new: ValueRef<'a>,
    ) -> Vec<(&'a str, Option<ValueRef<'a>>, Option<ValueRef<'a>>)> {
        let Some((ty, new_ty)) = old.struct_type().zip(new.struct_type()) else { return Vec::new() };
        let (rules, mut others, mut found) =
            (self.rules_of(ty, old), new.members().map(Some).collect::<Vec<_>>(), Vec::new());
        let owners = [old, new];
        let is_order_same = ty.sdna().endian() == new_ty.sdna().endian();
        for (position, ((member, old), rule)) in old.members().zip(rules.iter()).enumerate() {
            let is_it = |other: &Option<(Member<'_>, _)>| {
                other.is_some_and(|other| other.0.stored_name() == member.stored_name())
            };
            let at = Some(position)
                .filter(|&at| others.get(at).is_some_and(is_it))
                .or_else(|| others.iter().position(is_it));
            let other = at.and_then(|at| others[at].take());
            let is_same = other.is_some_and(|(other, new)| {
                let is_alike = is_order_same
                    && (other.stored_type_name(), other.dimensions())
                        == (member.stored_type_name(), member.dimensions());
                let slash = |byte: &u8| if *byte == b'\\' { b'/' } else { *byte };
                let has_meaning = member.is_pointer() || member.embedded().is_some();
                (is_alike && !has_meaning && old.bytes() == new.bytes())
                    || (member.is_pointer() && old.address() == Some(0) && new.address() == Some(0))
                    || (rule.ignored_bits != 0
                        && old.as_int().is_ok_and(|old| {
                            new.as_int().is_ok_and(|new| (old ^ new) & !rule.ignored_bits == 0)
                        }))
                    || (rule.is_path
                        && old.text_bytes().is_ok_and(|old| {
                            new.text_bytes().is_ok_and(|new| old.iter().map(slash).eq(new.iter().map(slash)))
                        }))
            });
            let is_derived =
                || self.sides.is_some() && owners.iter().all(|&owner| ignored::is_derived(owner, ty, member));
            found.extend((!rule.is_ignored && !is_same && !is_derived()).then_some((
                member.name(),
                Some(old),
                other.map(|other| other.1),
            )));
        }
        found.extend(others.into_iter().flatten().map(|(member, new)| (member.name(), None, Some(new))));
        found
    }

    fn structs(&mut self, (old, new, trail): Task<'a>) -> Result<()> {
        let names = [old, new].map(|value| value.struct_type().map_or("", Struct::stored_name));
        if let Some(block) = old.block_index().filter(|_| old.offset() == 0 && new.offset() == 0) {
            self.partners.entry(block).or_insert(new.block_index());
            self.met_in_new.extend(new.block_index());
        }
        if self.sides.is_some() && names[0] != names[1] && self.is_one_schema {
            return self.changed(old, new, trail);
        }
        // A property's bytes mean what its type says.
        let is_property = self.sides.is_some() && names == ["IDProperty"; 2];
        let is_plain = is_property && [old, new].map(|property| int(property, "type")) != [Some(GROUP); 2];
        if is_plain
            && self.shown(old, 0)? != self.shown(new, 1)?
            && !self.is_same_id(behind(old, "data.pointer")?, behind(new, "data.pointer")?)
        {
            self.changed(old, new, trail)?;
        }
        for (name, old, new) in self.members(old, new) {
            if is_property
                && (matches!(name, "type" | "subtype" | "len" | "totallen" | "saved")
                    || (is_plain && name == "data"))
            {
                continue;
            }
            let trail = self.step(trail, Step::Member(name));
            match (old, new) {
                (Some(old), Some(new)) => self.pending.push((old, new, trail)),
                _ if self.sides.is_some() => {}
                (Some(old), _) => self.one_sided("removed", old, trail)?,
                (_, new) => new.map_or(Ok(()), |new| self.one_sided("added", new, trail))?,
            }
        }
        Ok(())
    }

    fn is_same_id(&self, old: Option<ValueRef<'a>>, new: Option<ValueRef<'a>>) -> bool {
        let ids = old.and_then(|old| self.id_of(old, 0)).zip(new.and_then(|new| self.id_of(new, 1)));
        ids.zip(self.sides)
            .is_some_and(|(ids, sides)| ids == sides.own || sides.pairs.get(&ids.0) == Some(&ids.1))
    }

    fn pointers(&mut self, (old, new, trail): Task<'a>) -> Result<()> {
        let (old, new) = (old.follow()?, new.follow()?);
        let is_empty = |value: ValueRef<'_>| {
            value.kind() == Kind::Null
                || (value.kind() == Kind::Text && value.bytes().first().is_none_or(|&byte| byte == 0))
        };
        let is_bare_group = |value: ValueRef<'a>| {
            value.struct_type().is_some_and(|ty| ty.name() == "IDProperty")
                && int(value, "type") == Some(GROUP)
                && int(value, "len") == Some(0)
        };
        match (self.id_of(old, 0).or(self.id_of(new, 1)), old.kind(), new.kind()) {
            (Some(_), ..) if self.is_same_id(Some(old), Some(new)) => Ok(()),
            (Some(_), ..) => self.changed(old, new, trail),
            // Blender makes these when something first looks at them.
            (_, Kind::Null, _) | (_, _, Kind::Null)
                if self.sides.is_some()
                    && [old, new].into_iter().all(|value| is_empty(value) || is_bare_group(value)) =>
            {
                Ok(())
            }
            (_, Kind::Struct, Kind::Struct)
                if self.sides.is_none() || old.struct_type().is_some_and(Struct::has_pointers) =>
            {
                self.waiting.push_back((old, new, trail));
                Ok(())
            }
            (_, Kind::Array, Kind::Array)
                if has_pointers(old)
                    && old.size() > 0
                    && old
                        .block_index()
                        .is_some_and(|block| self.partners.get(&block) == Some(&new.block_index())) =>
            {
                Ok(())
            }
            _ => {
                self.pending.push((old, new, trail));
                Ok(())
            }
        }
    }
}

pub(super) fn has_pointers(value: ValueRef<'_>) -> bool {
    value.primitive().is_none()
        && value.kind() != Kind::Bytes
        && value.struct_type().is_none_or(Struct::has_pointers)
}
