//! How the values of one schema's types become those of another's.
//!
//! A [`Plan`] converts what has a fixed size: headers' structs, and arrays of numbers and of plain structs. Ways
//! lead to those through what a plan cannot follow: options, lists and variants. Loading, saving with a `Rest`
//! and comparing schemas all go by them.
#![cfg_attr(not(feature = "derive"), allow(dead_code))]

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::error::{Result, error};
use crate::reconstruct::{ChangeKind, Plan, Pointers, Rules, Side};
use crate::sdna::forms::{Atom, Form, Owns};
use crate::sdna::primitive::{Fit, Number};
use crate::sdna::shapes::{Node, NodeId, Shape, Ty};
use crate::sdna::{Endian, Member, Primitive, Schema};

/// A file's types could otherwise pair with a program's in very many ways.
const MAX_WORK: usize = 1 << 21;
/// How many containers inside each other are looked at, to tell which one was added.
const MAX_LAYERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WayId(pub u32);

pub(crate) enum Step {
    /// Two bools, texts or atoms of one kind, or nothing on either side.
    Copy,
    /// With `true`, every value fits.
    Number(bool),
    /// One side is a header's struct. With `true`, both are, and the source's holds all of the destination's.
    Plan(Box<Plan>, bool),
    /// Both sides are arrays or pointers. A plan, if there is one, converts many elements at once.
    Elements(WayId, Option<Box<Plan>>),
    /// The value becomes the only element.
    Wrap(WayId),
    /// The first element becomes the value.
    Unwrap(WayId),
    Fields(Fields),
    /// For each variant of the source: the destination's, and the way between their fields.
    Variants(Vec<Option<(usize, WayId)>>),
    Refuse,
}

/// Where a field lies in its source.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub offset: usize,
    pub way: WayId,
    /// A null pointer there says that the record lacks the field.
    pub is_maybe: bool,
    /// The source's node, if the field needs no converting and nothing replaces it.
    pub same: Option<NodeId>,
    /// Where it lies in the destination, and whether it is just copied there.
    pub to: (usize, usize),
    pub is_copied: bool,
}

impl Hop {
    fn new(offset: usize, way: WayId, is_maybe: bool, to: core::ops::Range<usize>) -> Self {
        Self { offset, way, is_maybe, same: None, to: (to.start, to.len()), is_copied: false }
    }
}

pub(crate) struct Fields {
    /// For each field of the destination.
    pub hops: Vec<Option<Hop>>,
    /// The positions of the source's fields that the destination neither has nor has given up.
    pub unknown: Vec<usize>,
    /// For each field of the destination, whether one of those replaces it.
    pub is_replaced: Vec<bool>,
}

struct Entry {
    from: NodeId,
    to: NodeId,
    /// Copies of those nodes, which are at hand sooner.
    nodes: [Node; 2],
    step: Step,
    is_same: bool,
}

/// All ways from one schema to another that have been asked for.
pub(crate) struct Ways {
    pub from: Schema,
    pub to: Schema,
    entries: Vec<Entry>,
    known: BTreeMap<(NodeId, NodeId), WayId>,
    work: usize,
}

/// The way from one type to another.
#[derive(Clone, Copy)]
pub struct Way<'a> {
    pub(crate) ways: &'a Ways,
    pub(crate) id: WayId,
    entry: &'a Entry,
}

crate::debug_by_name!(Way<'a>);

impl<'a> Way<'a> {
    #[inline(always)]
    pub(crate) fn step(self) -> &'a Step {
        &self.entry.step
    }

    /// Whether both types have the same bytes and blocks.
    #[inline(always)]
    pub(crate) fn is_same(self) -> bool {
        self.entry.is_same
    }

    /// The node of the type that it starts from.
    #[inline(always)]
    pub fn source_node(self) -> NodeId {
        self.entry.from
    }

    #[inline(always)]
    pub(crate) fn from(self) -> Ty<'a> {
        Ty { sdna: &self.ways.from, id: self.entry.from, node: &self.entry.nodes[0] }
    }

    #[inline(always)]
    pub(crate) fn to(self) -> Ty<'a> {
        Ty { sdna: &self.ways.to, id: self.entry.to, node: &self.entry.nodes[1] }
    }

    #[inline(always)]
    pub(crate) fn other(self, id: WayId) -> Self {
        self.ways.get(id)
    }

    #[cold]
    pub(crate) fn refusal(self) -> crate::Error {
        let how = "give the field another stored name, or convert it with `replaces`";
        error!(
            Schema,
            "the file has `{}`, which cannot become `{}`; {how}",
            self.from().spelled(),
            self.to().spelled()
        )
    }
}

/// Which side has a container around it that the other lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layer {
    Neither,
    From,
    To,
}

/// A box says nothing about a value, so only a box is paired with it. Of the other containers, `from` and `to`
/// give the kinds from the outside in.
pub(crate) fn extra_layer(is_box: [bool; 2], from: &[Owns], to: &[Owns]) -> Layer {
    let is_outermost = |more: &[Owns], fewer: &[Owns]| {
        fewer.first().is_none_or(|first| {
            more[0].is_single() != first.is_single() || (more[0] == Owns::Map) != (*first == Owns::Map)
        }) || more.ends_with(fewer)
    };
    match is_box {
        [true, true] => Layer::Neither,
        [true, false] => Layer::From,
        [false, true] => Layer::To,
        _ if from.len() > to.len() && is_outermost(from, to) => Layer::From,
        _ if to.len() > from.len() && is_outermost(to, from) => Layer::To,
        _ => Layer::Neither,
    }
}

impl Ty<'_> {
    pub(crate) fn layers(self) -> Vec<Owns> {
        let inwards =
            core::iter::successors(Some(self.bare()), |ty| ty.container().map(|_| ty.child().bare()));
        inwards.take(MAX_LAYERS).filter_map(Ty::container).filter(|&owns| owns != Owns::Box).collect()
    }

    /// Whether a plan can convert it: it is made of numbers, arrays and structs alone.
    fn suits_plan(self) -> bool {
        self.node.is_plain
            && match self.shape() {
                Shape::Number(_) | Shape::Header(_) => true,
                Shape::Array(_) => self.child().suits_plan(),
                Shape::Struct(id) => {
                    self.sdna.get(id).form().removed.is_empty()
                        && self
                            .fields()
                            .all(|(member, ty)| member.extra().replaces.is_empty() && ty.suits_plan())
                }
                _ => false,
            }
    }
}

/// Whether a newtype and a tuple struct are two versions of one struct, and the one is not a newtype of the other.
pub(crate) fn is_grown_newtype(inner_is_tuple: bool, names: [&str; 2]) -> bool {
    !inner_is_tuple || names[0] == names[1]
}

fn name_of<'a>(ty: Ty<'a>) -> &'a str {
    ty.as_struct().map_or("", |ty| ty.stored_name())
}

/// Whether the one field of `newtype` is matched with a field of `other`, and not with all of it.
fn pairs_by_field(newtype: Ty<'_>, other: Ty<'_>) -> bool {
    match other.form() {
        Some(Form::Newtype) => true,
        Some(Form::Tuple) => {
            is_grown_newtype(newtype.bare().form() == Some(Form::Tuple), [newtype, other].map(name_of))
        }
        _ => other.shape() == Shape::Nothing,
    }
}

pub(crate) fn is_number(shape: Shape) -> bool {
    matches!(shape, Shape::Number(_) | Shape::Atom(Atom::U128 | Atom::I128))
}

/// Whether every value of the number `from` is one of `to`.
pub(crate) fn holds(to: Shape, from: Shape) -> bool {
    match (to, from) {
        (Shape::Number(to), Shape::Number(from)) => to.holds(from),
        (Shape::Atom(atom), Shape::Number(from)) => {
            !from.is_float() && (atom == Atom::I128 || !from.is_signed())
        }
        _ => to == from,
    }
}

/// Writes the nearest value of `to`.
pub(crate) fn convert_number(from: Shape, row: &[u8], to: Shape, out: &mut [u8]) -> Fit {
    let wide = || u128::from_le_bytes(bytemuck::pod_read_unaligned(&row[..16]));
    let (number, fit) = match from {
        Shape::Number(primitive) => (primitive.read(row, Endian::Little), Fit::Exact),
        Shape::Atom(Atom::U128) if wide() > i128::MAX as u128 => (Number::Int(i128::MAX), Fit::Lost),
        _ => (Number::Int(wide() as i128), Fit::Exact),
    };
    let written = match to {
        Shape::Number(primitive) => primitive.write(number, out, Endian::Little),
        _ => {
            let whole = match number {
                Number::Int(value) => value,
                Number::Float(value) => value as i128,
            };
            let near = if to == Shape::Atom(Atom::U128) { whole.max(0) } else { whole };
            out[..16].copy_from_slice(&near.to_le_bytes());
            let is_exact = near == whole && !matches!(number, Number::Float(value) if whole as f64 != value);
            if is_exact { Fit::Exact } else { Fit::Lost }
        }
    };
    if fit == Fit::Lost { fit } else { written }
}

impl Ways {
    pub fn new(from: Schema, to: Schema) -> Self {
        Self { from, to, entries: Vec::new(), known: BTreeMap::new(), work: 0 }
    }

    /// The ways from one root to the other. The first is that between the roots' own pointers.
    pub fn between_roots(from: Schema, to: Schema) -> Result<Self> {
        let (mut ways, roots) = (Self::new(from.clone(), to.clone()), (from.root_ty().id, to.root_ty().id));
        ways.bind(roots.0, roots.1).map(|_| ways)
    }

    #[inline(always)]
    pub fn get(&self, id: WayId) -> Way<'_> {
        Way { ways: self, id, entry: &self.entries[id.0 as usize] }
    }

    pub fn root(&self) -> Way<'_> {
        self.get(WayId(0))
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Way<'_>> {
        (0..self.entries.len() as u32).map(|id| self.get(WayId(id)))
    }

    /// Works out a way, and all that it leads to.
    pub fn bind(&mut self, from: NodeId, to: NodeId) -> Result<WayId> {
        let (old, new, start) = (self.from.clone(), self.to.clone(), self.entries.len());
        let id = self.way(old.ty(from), new.ty(to));
        let mut next = start;
        while let Some(entry) = self.entries.get(next) {
            let (from, to) = (old.ty(entry.from), new.ty(entry.to));
            self.entries[next].step = self.step(from, to);
            self.work +=
                1 + from.fields().count() + to.fields().count() + from.variants().len() + from.size() / 8;
            if self.work > MAX_WORK {
                return Err(error!(Limit, "the file's types and the program's pair in too many ways"));
            }
            next += 1;
        }
        self.find_same(start);
        self.add_plans(start);
        self.finish_hops(start);
        Ok(id)
    }

    fn way(&mut self, mut from: Ty<'_>, to: Ty<'_>) -> WayId {
        while from.form() == Some(Form::Newtype) && !pairs_by_field(from, to) {
            from = from.child();
        }
        *self.known.entry((from.id, to.id)).or_insert_with(|| {
            self.entries.push(Entry {
                from: from.id,
                to: to.id,
                nodes: [*from.node, *to.node],
                step: Step::Refuse,
                is_same: false,
            });
            WayId(self.entries.len() as u32 - 1)
        })
    }

    fn step(&mut self, from: Ty<'_>, to: Ty<'_>) -> Step {
        if to.form() == Some(Form::Newtype) && !pairs_by_field(to, from) {
            let hop = Hop::new(0, self.way(from, to.child()), false, 0..to.size());
            return Step::Fields(Fields {
                hops: alloc::vec![Some(hop)],
                unknown: Vec::new(),
                is_replaced: alloc::vec![false],
            });
        }
        let containers = [from, to].map(Ty::container);
        if containers != [None; 2] {
            return match extra_layer(
                containers.map(|owns| owns == Some(Owns::Box)),
                &from.layers(),
                &to.layers(),
            ) {
                Layer::From if containers[0] != Some(Owns::Map) => Step::Unwrap(self.way(from.child(), to)),
                Layer::To if containers[1] != Some(Owns::Map) => Step::Wrap(self.way(from, to.child())),
                Layer::Neither if !containers.contains(&None) => {
                    Step::Elements(self.way(from.child(), to.child()), None)
                }
                _ => Step::Refuse,
            };
        }
        match (from.shape(), to.shape()) {
            (Shape::Header(_), _) | (_, Shape::Header(_)) => {
                let fits =
                    from.suits_plan() && to.suits_plan() && is_akin(from, to) && !lacks_default(from, to);
                let back = || {
                    plan(to, from)
                        .filter(|_| from.form() == to.form())
                        .is_some_and(|plan| plan.risks().is_lossless())
                };
                fits.then(|| plan(from, to)).flatten().map_or(Step::Refuse, |plan| Step::Plan(plan, back()))
            }
            (Shape::Nothing, Shape::Nothing) => Step::Copy,
            (Shape::Struct(_) | Shape::Nothing, Shape::Struct(_) | Shape::Nothing) if is_akin(from, to) => {
                self.fields(from, to)
            }
            (Shape::Enum(_), Shape::Enum(_)) => {
                let tags: BTreeMap<_, _> =
                    to.variants().iter().map(|variant| &variant.stored).zip(0..).collect();
                let pairs = from.variants().iter().enumerate().map(|(old, variant)| {
                    let new = *tags.get(&variant.stored)?;
                    Some((new, self.way(from.variant_fields(old), to.variant_fields(new))))
                });
                Step::Variants(pairs.collect())
            }
            (Shape::Struct(_), _) => Step::Refuse,
            (from, to) if from == to => Step::Copy,
            (from, to) if is_number(from) && is_number(to) => Step::Number(holds(to, from)),
            _ => Step::Refuse,
        }
    }

    /// The way from one field to another.
    pub fn hop(&mut self, member: Member<'_>, to_member: Member<'_>) -> Result<Hop> {
        let [from, to] = [member, to_member].map(|member| member.ty().map_or(NodeId(0), |ty| ty.id));
        let is_maybe = self.from.ty(from).shape() == Shape::Pointer(Owns::Maybe);
        self.bind(from, to)
            .map(|way| self.finished(Hop::new(member.offset(), way, is_maybe, to_member.range()), false))
    }

    fn fields(&mut self, from: Ty<'_>, to: Ty<'_>) -> Step {
        let mut unmatched: BTreeMap<_, _> =
            from.fields().enumerate().map(|(at, field)| (field.0.stored_name(), (at, field))).collect();
        let mut hop = |(member, ty): (Member<'_>, Ty<'_>)| {
            let (_, (old, from)) = unmatched.remove(member.stored_name())?;
            Some(Hop::new(
                old.offset(),
                self.way(from, ty),
                from.shape() == Shape::Pointer(Owns::Maybe),
                member.range(),
            ))
        };
        let hops = to.fields().map(&mut hop).collect();
        to.as_struct()
            .iter()
            .flat_map(|ty| &ty.form().removed)
            .for_each(|name| _ = unmatched.remove(&**name));
        let replaced: alloc::collections::BTreeSet<_> =
            unmatched.values().flat_map(|(_, field)| &field.0.extra().replaces).map(|name| &**name).collect();
        let is_replaced = to.fields().map(|field| replaced.contains(field.0.stored_name())).collect();
        let mut unknown: Vec<_> = unmatched.into_values().map(|(at, _)| at).collect();
        unknown.sort_unstable();
        Step::Fields(Fields { hops, unknown, is_replaced })
    }

    /// A way is the same unless it differs itself, or leads to one that does.
    fn find_same(&mut self, start: usize) {
        let (mut parents, mut differing) = (alloc::vec![Vec::new(); self.entries.len() - start], Vec::new());
        for id in start..self.entries.len() {
            let (is_alike, children) = looks_alike(self.get(WayId(id as u32)));
            let is_old_and_other = |child: &WayId| (child.0 as usize) < start && !self.get(*child).is_same();
            self.entries[id].is_same = is_alike && !children.iter().any(is_old_and_other);
            differing.extend((!self.entries[id].is_same).then_some(id));
            children
                .iter()
                .filter_map(|child| (child.0 as usize).checked_sub(start))
                .for_each(|child| parents[child].push(id));
        }
        while let Some(id) = differing.pop() {
            let was_same = |&parent: &usize| core::mem::take(&mut self.entries[parent].is_same);
            differing.extend(parents[id - start].iter().copied().filter(was_same));
        }
    }

    fn finished(&self, hop: Hop, is_replaced: bool) -> Hop {
        let way = self.get(hop.way);
        let same = (way.is_same() && !hop.is_maybe && !is_replaced).then(|| way.source_node());
        Hop { same, is_copied: same.is_some() && way.from().node.is_flat, ..hop }
    }

    fn finish_hops(&mut self, start: usize) {
        for id in start..self.entries.len() {
            let Step::Fields(Fields { hops, is_replaced, .. }) = &self.entries[id].step else { continue };
            let finished = hops
                .iter()
                .zip(is_replaced)
                .map(|(hop, &is_replaced)| Some(self.finished((*hop)?, is_replaced)))
                .collect();
            if let Step::Fields(fields) = &mut self.entries[id].step {
                fields.hops = finished;
            }
        }
    }

    fn add_plans(&mut self, start: usize) {
        for id in start..self.entries.len() {
            let &Step::Elements(inner, _) = &self.entries[id].step else { continue };
            let element = self.get(inner);
            if self.work < MAX_WORK && !element.is_same() {
                let plan = is_as_planned(element).then(|| plan(element.from(), element.to())).flatten();
                self.work += element.from().size() / 8;
                self.entries[id].step = Step::Elements(inner, plan);
            }
        }
    }
}

/// Structs that share neither their name nor a field are not two versions of one.
fn is_akin(from: Ty<'_>, to: Ty<'_>) -> bool {
    let (Some(old), Some(new)) = (from.as_struct(), to.as_struct()) else { return true };
    let is_shared = |member: Member<'_>| {
        let replaced = member.extra().replaces.iter().map(|name| &**name);
        replaced.chain([member.stored_name()]).any(|name| old.find_stored(name).is_some())
    };
    let is_successor =
        |member: Member<'_>| member.extra().replaces.iter().any(|name| new.find_stored(name).is_some());
    old.stored_name() == new.stored_name()
        || old.data_members().next().is_none()
        || new.data_members().next().is_none()
        || new.data_members().any(is_shared)
        || old.data_members().any(is_successor)
}

/// Whether a plan would have to make up a value.
fn lacks_default(from: Ty<'_>, to: Ty<'_>) -> bool {
    fn lacks(from: Option<crate::sdna::Struct<'_>>, to: Ty<'_>) -> bool {
        to.fields().any(|(member, ty)| match from.and_then(|from| from.find_matched(member.stored_name())) {
            Some(old) => lacks(old.embedded(), ty),
            None => member.note().required,
        })
    }
    lacks(from.as_struct(), to)
}

/// Whether a plan would do just what the way says. A field that has no stored default needs the program's.
fn is_as_planned(way: Way<'_>) -> bool {
    let (from, to) = (way.from(), way.to());
    from.suits_plan()
        && to.suits_plan()
        && match way.step() {
            Step::Copy | Step::Number(_) => true,
            Step::Elements(element, _) => from.shape() == to.shape() && is_as_planned(way.other(*element)),
            Step::Fields(fields) => {
                from.form() == to.form()
                    && to.fields().zip(&fields.hops).all(|((member, _), hop)| match hop {
                        Some(hop) => {
                            let inner = way.other(hop.way);
                            from.field(member.stored_name())
                                .is_some_and(|old| old.1.id == inner.source_node())
                                && is_as_planned(inner)
                        }
                        None => !member.note().required,
                    })
            }
            _ => false,
        }
}

/// `None` if some member could not be converted.
pub(crate) fn plan(from: Ty<'_>, to: Ty<'_>) -> Option<Box<Plan>> {
    fn side(ty: Ty<'_>) -> Option<Side<'_>> {
        let number = |primitive: Primitive| Side::Primitive(primitive, ty.sdna);
        if let Shape::Number(primitive) = ty.shape() {
            Some(number(primitive))
        } else {
            ty.as_struct().map(Side::Struct)
        }
    }
    let plan = Plan::between(side(from)?, side(to)?, Rules::Native, Pointers::None)?;
    let is_whole = plan.risks().changes().all(|change| change.kind != ChangeKind::Incompatible);
    (is_whole && plan.check_convertible().is_ok()).then(|| plan.into())
}

/// Whether both sides agree at this level, and the ways at the next.
fn looks_alike(way: Way<'_>) -> (bool, Vec<WayId>) {
    let (from, to) = (way.from(), way.to());
    let (is_alike, children) = match way.step() {
        Step::Copy => (true, Vec::new()),
        Step::Plan(plan, _) => (
            plan.is_identity() && matches!((from.shape(), to.shape()), (Shape::Header(_), Shape::Header(_))),
            Vec::new(),
        ),
        Step::Elements(element, _) => (
            from.shape() == to.shape() && way.other(*element).source_node() == from.child().id,
            alloc::vec![*element],
        ),
        Step::Fields(fields) => {
            let mut pairs = from.fields().zip(to.fields()).zip(&fields.hops);
            let is_in_place = pairs.all(|(((_, old), _), hop)| {
                hop.is_some_and(|hop| way.other(hop.way).source_node() == old.id)
            });
            let is_alike =
                is_in_place && from.form() == to.form() && from.fields().count() == fields.hops.len();
            (is_alike, fields.hops.iter().flatten().map(|hop| hop.way).collect())
        }
        Step::Variants(pairs) => {
            let is_in_place = |(old, pair): (usize, &Option<(usize, WayId)>)| {
                pair.is_some_and(|(new, id)| {
                    new == old && way.other(id).source_node() == from.variant_fields(old).id
                })
            };
            let is_alike = pairs.len() == to.variants().len() && pairs.iter().enumerate().all(is_in_place);
            (is_alike, pairs.iter().flatten().map(|pair| pair.1).collect())
        }
        Step::Number(_) | Step::Wrap(_) | Step::Unwrap(_) | Step::Refuse => (false, Vec::new()),
    };
    (is_alike && from.size() == to.size(), children)
}
