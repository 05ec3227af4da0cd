//! Reads values from a file that has another version of their types.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::format;
use std::string::String;
use std::sync::{Arc, OnceLock};
use std::vec::Vec;

use super::reader::{TAKEN, with_capacity};
use super::rest::{Held, Loaded, Rest, Snapshot, Source};
use super::{Dna, Reader, Writer};
use crate::error::{Error, Result, error};
use crate::format::save::pooled::ROOT;
use crate::reconstruct::ways::{Fields, Step, Way, Ways, convert_number};
use crate::reconstruct::{ChangeKind, Hooks, Plan, Report, Tally};
use crate::sdna::forms::Owns;
use crate::sdna::primitive::Fit;
use crate::sdna::shapes::{NodeId, Shape, Ty};
use crate::tree::{Place, Slot, Table};

/// The rows that conversion makes may take this many times the file's size, and this much more.
const GROWTH: (usize, usize) = (256, 16 << 20);
/// A plan converts this many bytes at a time.
const BATCH_BYTES: usize = 16 << 10;

/// The state of a load that converts.
pub(super) struct Converting<'a> {
    ways: &'a Arc<Ways>,
    source: Option<Arc<Source>>,
    /// How many records each way has converted.
    pub counts: Vec<u64>,
    /// What happened to single values, by the program's node or the file's.
    pub events: BTreeMap<(NodeId, ChangeKind), u64>,
    report: Report,
    /// How many of the structs that are being read have a `Rest`.
    pub keepers: usize,
    /// How many `Rest`s have been given something.
    holds: usize,
    /// Where the last of those had its row.
    last_pool: usize,
    /// A value was narrowed, and no `Rest` has taken its original yet.
    pub is_unkept: bool,
    /// How many such values the report does not have yet, since no field has been named.
    pub unnamed: u64,
    /// The error that is on its way up has the name of a field.
    pub is_named: bool,
    budget: usize,
    pub writer: Writer<'a>,
    pub snapshots: HashMap<Held, Vec<Snapshot>>,
    /// The ways to the arguments of `replaces`, by the file's node and the argument's type.
    pub arguments: BTreeMap<(NodeId, TypeId), Arc<Ways>>,
}

/// What the file has for an enum.
pub enum Variant<'r> {
    /// The program's variant with this number, with the row of its fields and the way to those.
    Known(usize, &'r [u8], Way<'r>),
    /// One that the program lacks.
    Unknown(Rest),
}

crate::debug_by_name!(Variant<'r>);

#[derive(Default)]
struct Losses {
    tally: Tally,
    count: u64,
    lost: Option<usize>,
}

impl Hooks for Losses {
    fn lost(&mut self, label: usize, kind: ChangeKind, fit: Fit) {
        self.tally.note(label, kind);
        self.count += 1;
        self.lost = self.lost.or((fit == Fit::Lost).then_some(label));
    }
}

#[cold]
fn does_not_fit(what: &str, to: Ty<'_>) -> Error {
    error!(
        Value,
        "{what} does not fit in `{}`; in a struct with a `Rest`, any value but a key is narrowed instead",
        to.spelled()
    )
}

impl<'a> Reader<'a> {
    pub(super) fn root<T: Dna>(&mut self, ways: &'a Arc<Ways>, file_len: usize) -> Result<T> {
        self.converting = Some(std::boxed::Box::new(Converting {
            ways,
            source: None,
            counts: std::vec![0; ways.all().len()],
            events: BTreeMap::new(),
            report: Report::default(),
            keepers: 0,
            holds: 0,
            last_pool: 0,
            is_unkept: false,
            unnamed: 0,
            is_named: false,
            budget: file_len.saturating_mul(GROWTH.0).saturating_add(GROWTH.1),
            writer: Writer::new(&ways.to),
            snapshots: HashMap::new(),
            arguments: BTreeMap::new(),
        }));
        let (rows, inner) = self.elements(&ROOT, ways.root())?;
        self.value(rows, inner)
    }

    #[inline(always)]
    pub(super) fn state(&mut self) -> &mut Converting<'a> {
        self.converting.as_mut().unwrap_or_else(|| unreachable!("only `root` leads to a conversion"))
    }

    /// Hands what loading gave to the `Rest`s, and says what happened if that is wanted.
    pub(super) fn finish(mut self, reports: bool) -> Result<Report> {
        let Some(mut state) = self.converting.take() else { return Ok(Report::default()) };
        if let Some(source) = state.source.take().filter(|_| !state.snapshots.is_empty()) {
            let table = state
                .writer
                .pools
                .table(&state.ways.to)
                .and_then(|table| table.to_owned(table.slots.clone()))?;
            _ = source.loaded.set(Loaded { fields: std::mem::take(&mut state.snapshots), table });
        }
        Ok(if reports { state.into_report() } else { Report::default() })
    }

    /// Reads any version of a value.
    #[inline(always)]
    pub(super) fn value<T: Dna>(&mut self, row: &[u8], way: Way<'_>) -> Result<T> {
        self.value_or(row, way, T::fallback)
    }

    #[inline(always)]
    pub(super) fn value_or<T: Dna>(
        &mut self,
        row: &[u8],
        way: Way<'_>,
        default: impl FnOnce() -> Option<T>,
    ) -> Result<T> {
        let found =
            if matches!(way.step(), Step::Unwrap(_)) { self.unwrapped(row, way)? } else { Some((row, way)) };
        match found {
            Some((row, way)) if way.is_same() => T::read(&row[..T::SIZE], way.source_node(), self),
            Some((row, way)) => T::convert(row, way, self),
            None => default().ok_or_else(|| {
                error!(Value, "the file has no value here, and `{}` has no default", way.to().spelled())
            }),
        }
    }

    /// Goes into the containers that the program no longer has. `None` if one is empty.
    #[inline(never)]
    fn unwrapped<'r>(&mut self, mut row: &'r [u8], mut way: Way<'r>) -> Result<Option<(&'r [u8], Way<'r>)>>
    where
        'a: 'r,
    {
        while let Step::Unwrap(inner) = way.step() {
            let (rows, to) = (self.rows_of(row, way.from())?, way.to());
            way = way.other(*inner);
            if rows.len() != way.from().size() {
                self.misfit(Fit::Lost, || does_not_fit(&count_text(rows.len() / way.from().size()), to))?;
            }
            if rows.is_empty() {
                return Ok(None);
            }
            row = rows;
        }
        Ok(Some((row, way)))
    }

    #[inline(always)]
    fn rows_of<'r>(&mut self, row: &'r [u8], ty: Ty<'_>) -> Result<&'r [u8]>
    where
        'a: 'r,
    {
        let Shape::Pointer(owns) = ty.shape() else { return Ok(&row[..ty.size()]) };
        let (rows, _) = self.block(row, ty.id)?;
        let fits = matches!(owns, Owns::List | Owns::Map | Owns::Set)
            || (owns.is_single() && rows.len() == ty.child().size())
            || owns.allows(rows.len() / ty.child().size());
        if fits { Ok(rows) } else { Err(ty.damaged("has a block of another length")) }
    }

    /// For a container: the rows of its elements, and the way to those.
    #[inline(always)]
    pub(super) fn elements<'r>(&mut self, row: &'r [u8], way: Way<'r>) -> Result<(&'r [u8], Way<'r>)>
    where
        'a: 'r,
    {
        let (rows, inner) = match way.step() {
            Step::Elements(inner, _) => (self.rows_of(row, way.from())?, way.other(*inner)),
            Step::Wrap(inner) => (&row[..way.from().size()], way.other(*inner)),
            _ => return Err(way.refusal()),
        };
        let (from, to) = (inner.from().size(), inner.to().size());
        if to > from {
            self.charge(if rows.len() == from { to } else { (rows.len() / from).saturating_mul(to) })?;
        }
        Ok((rows, inner))
    }

    #[inline]
    pub(super) fn charge(&mut self, bytes: usize) -> Result<()> {
        let budget = &mut self.state().budget;
        let left = budget.checked_sub(bytes);
        left.map(|left| *budget = left)
            .ok_or_else(|| error!(Limit, "the values would take over {} times the file's size", GROWTH.0))
    }

    /// The elements of a container, of which the program has room for `most`.
    pub(super) fn list<T: Dna>(&mut self, row: &[u8], way: Way<'_>, most: usize) -> Result<Vec<T>> {
        let (rows, inner) = self.elements(row, way)?;
        let size = inner.from().size();
        let count = rows.len() / size;
        if count > most {
            self.misfit(Fit::Lost, || does_not_fit(&count_text(count), way.to()))?;
        } else if count == 0 {
            return Ok(Vec::new());
        }
        let (rows, mut values) = (&rows[..count.min(most) * size], with_capacity(count.min(most))?);
        self.depth.enter()?;
        if inner.is_same() {
            T::read_all(rows, inner.source_node(), self, &mut values)?;
        } else if let (Step::Elements(_, Some(plan)), 16..) = (way.step(), count) {
            let batch = BATCH_BYTES.div_ceil(T::SIZE);
            let mut converted = std::vec![0; batch.min(count) * T::SIZE];
            for rows in rows.chunks(batch * size) {
                let converted = &mut converted[..rows.len() / size * T::SIZE];
                self.run(plan, inner, rows, converted)?;
                T::read_all(converted, inner.source_node(), self, &mut values)?;
            }
        } else {
            for row in rows.chunks_exact(size) {
                values.push(self.value(row, inner)?);
            }
        }
        self.depth.leave();
        Ok(values)
    }

    pub(super) fn all<T: Dna>(&mut self, row: &[u8], way: Way<'_>) -> Result<Vec<T>> {
        self.list(row, way, usize::MAX)
    }

    /// The elements of a set. An original is found again by its key, so no `Rest` around the set can keep one of those.
    pub(super) fn keys<T: Dna>(&mut self, row: &[u8], way: Way<'_>) -> Result<Vec<T>> {
        self.unkept(true, |reader| reader.all(row, way))
    }

    /// The entries of a map. For the same reason, the original of a value is kept only if its key came through as it was.
    pub(super) fn entries<K: Dna, V: Dna>(&mut self, row: &[u8], way: Way<'_>) -> Result<Vec<(K, V)>> {
        let inner = if let Step::Elements(inner, _) = way.step() { way.other(*inner) } else { way };
        let (Step::Fields(Fields { hops, .. }), false) = (inner.step(), inner.is_same()) else {
            return self.keys(row, way);
        };
        let is_exact = hops.first().copied().flatten().is_some_and(|key| is_exact(way.other(key.way), 0));
        let (rows, _) = self.elements(row, way)?;
        let entry = |reader: &mut Self, row| {
            let (mut record, holds) = (reader.record(row, inner, false)?, reader.state().holds);
            let key = reader.unkept(true, |reader| record.field(reader, 0, K::fallback))?;
            let is_lost = !is_exact || reader.state().holds != holds;
            Ok((key, reader.unkept(is_lost, |reader| record.field(reader, 1, V::fallback))?))
        };
        self.deeper(|reader| rows.chunks_exact(inner.from().size()).map(|row| entry(reader, row)).collect())
    }

    /// With `applies`, runs `read` as if no struct around it had a `Rest`.
    pub(super) fn unkept<T>(&mut self, applies: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let keepers = self.state().keepers;
        self.state().keepers = if applies { 0 } else { keepers };
        let value = read(self);
        self.state().keepers = keepers;
        value
    }

    /// The element of a container that has room for one.
    #[inline]
    pub(super) fn first<T: Dna>(&mut self, row: &[u8], way: Way<'_>) -> Result<Option<T>> {
        let (rows, inner) = self.elements(row, way)?;
        if rows.len() > inner.from().size() {
            self.misfit(Fit::Lost, || does_not_fit(&count_text(rows.len() / inner.from().size()), way.to()))?;
        }
        if rows.is_empty() { Ok(None) } else { self.deeper(|reader| reader.value(rows, inner)).map(Some) }
    }

    /// What stands for an element that a fixed array lacks.
    pub(super) fn missing_element<T: Dna>(&mut self, way: Way<'_>) -> Result<T> {
        self.event(way, way.to().id, ChangeKind::Defaulted);
        T::fallback().ok_or_else(|| {
            error!(
                Value,
                "the file has too few elements for `{}`, and those have no default",
                way.to().spelled()
            )
        })
    }

    /// Converts a number, or a header's struct, into `out`.
    #[inline]
    pub(super) fn plain(&mut self, row: &[u8], way: Way<'_>, out: &mut [u8]) -> Result<()> {
        match way.step() {
            Step::Number(_) => match convert_number(way.from().shape(), row, way.to().shape(), out) {
                Fit::Exact => Ok(()),
                fit => self.narrowed(fit, row, way),
            },
            Step::Plan(plan, _) => self.run(plan, way, &row[..way.from().size()], out),
            _ => Err(way.refusal()),
        }
    }

    #[cold]
    fn narrowed(&mut self, fit: Fit, row: &[u8], way: Way<'_>) -> Result<()> {
        let blocks = &Table::<&[u8]> { pools: Vec::new(), slots: Vec::new() };
        self.misfit(fit, || {
            does_not_fit(&Place { blocks, ty: way.from(), row }.to_text().unwrap_or_default(), way.to())
        })
    }

    /// Notes that a value did not come through whole. Unless it was only rounded, that needs a `Rest`.
    fn misfit(&mut self, fit: Fit, error: impl FnOnce() -> Error) -> Result<()> {
        let state = self.state();
        (state.is_unkept, state.unnamed) = (true, state.unnamed + 1);
        if fit == Fit::Lost && state.keepers == 0 { Err(error()) } else { Ok(()) }
    }

    fn run(&mut self, plan: &Plan, way: Way<'_>, rows: &[u8], out: &mut [u8]) -> Result<()> {
        let (mut losses, state) = (Losses::default(), self.state());
        plan.run(rows, out, &mut losses);
        let is_header = matches!(way.step(), Step::Plan(..));
        // A header's struct has no `Rest`, so the nearest one keeps what it drops, if the file's struct can hold an edit.
        let can_keep = state.keepers > 0
            && (!is_header
                || (plan.has_findings() || losses.count > 0) && matches!(way.step(), Step::Plan(_, true)));
        if let Some(label) = losses.lost.or(plan.cut().filter(|_| is_header)).filter(|_| !can_keep) {
            return Err(does_not_fit(&format!("a value of `{}`", plan.label(label)), way.to()));
        } else if way.to().as_struct().is_some() {
            state.report.add(plan, rows.len() / way.from().size(), &losses.tally);
        } else {
            state.unnamed += losses.count;
        }
        state.is_unkept |= can_keep && (losses.count > 0 || is_header);
        Ok(())
    }

    /// Only what the load itself converts is reported, and held. The argument of a `replaces` is not.
    #[inline(always)]
    pub(super) fn is_own(&mut self, way: Way<'_>) -> bool {
        std::ptr::eq(way.ways, &**self.state().ways)
    }

    pub(super) fn event(&mut self, way: Way<'_>, node: NodeId, kind: ChangeKind) {
        if self.is_own(way) {
            *self.state().events.entry((node, kind)).or_default() += 1;
        }
    }

    /// A struct that the file has as a header's.
    #[inline(always)]
    pub fn planned<T: Dna>(&mut self, row: &[u8], way: Way<'_>) -> Result<Option<T>> {
        if !matches!(way.step(), Step::Plan(..)) {
            return Ok(None);
        }
        let mut converted = std::vec![0; T::SIZE];
        self.plain(row, way, &mut converted)?;
        T::read(&converted, way.source_node(), self).map(Some)
    }

    /// Finds the variant of an enum.
    #[inline(always)]
    pub fn variant_of<'r>(&mut self, row: &'r [u8], way: Way<'r>) -> Result<Variant<'r>>
    where
        'a: 'r,
    {
        let (Step::Variants(pairs), from) = (way.step(), way.from()) else { return Err(way.refusal()) };
        let tag = from.tag(row);
        let Some((number, inner)) = *pairs.get(tag).ok_or_else(|| self.no_variant(from.id))? else {
            return self.unknown_variant(row, way, tag).map(Variant::Unknown);
        };
        let fields = self.rows_of(&row[from.tag_len()..], from.variant(tag))?;
        let inner = way.other(inner);
        let found = if matches!(inner.step(), Step::Unwrap(_)) {
            self.unwrapped(fields, inner)?
        } else {
            Some((fields, inner))
        };
        let (fields, inner) = found.ok_or_else(|| inner.refusal())?;
        Ok(Variant::Known(number, fields, inner))
    }

    fn unknown_variant(&mut self, row: &[u8], way: Way<'_>, tag: usize) -> Result<Rest> {
        if !way.to().has_rest() || !self.is_own(way) {
            let (name, owner) = (&way.from().variants()[tag].name, way.to().spelled());
            return Err(error!(
                Schema,
                "the file has the variant `{name}`, which `{owner}` lacks; a variant with `#[dna(other)]` would keep it"
            ));
        }
        self.event(way, way.from().variant(tag).id, ChangeKind::Kept);
        self.hold(row, way)
    }

    /// Runs `convert` one level deeper.
    #[inline]
    pub fn inside<T>(&mut self, convert: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.deeper(convert)
    }

    #[inline(always)]
    pub(super) fn hold(&mut self, row: &[u8], way: Way<'_>) -> Result<Rest> {
        let state = self.state();
        state.holds += 1;
        let (source, mut pool) = (state.source.clone(), state.last_pool);
        let offset_in = |pool: usize| {
            let bytes = self.table.pools.get(pool)?.1;
            Some(row.as_ptr().addr().wrapping_sub(bytes.as_ptr().addr()))
                .filter(|&offset| offset < bytes.len())
        };
        let offset = offset_in(pool).or_else(|| {
            pool = self.table.pools.partition_point(|pool| pool.1.as_ptr() <= row.as_ptr()).saturating_sub(1);
            offset_in(pool)
        });
        self.state().last_pool = pool;
        // A variant without fields has no row, and nothing is ever read of that.
        let held = Held { pool: pool as u32, offset: offset.unwrap_or(0) as u32, way: way.id };
        Ok(Rest(Some((source.map_or_else(|| self.new_source(), Ok)?, held))))
    }

    #[cold]
    fn new_source(&mut self) -> Result<Arc<Source>> {
        let slots = self.table.slots.iter().map(|slot| Slot { pool: slot.pool & !TAKEN, ..*slot }).collect();
        let table = self.table.to_owned(slots)?;
        let (state, loaded, checked) = (self.state(), OnceLock::new(), OnceLock::new());
        Ok(state.source.insert(Arc::new(Source { ways: state.ways.clone(), table, loaded, checked })).clone())
    }
}

/// Whether a value that goes this way without an error is equal to the stored one, if it is no unknown variant.
fn is_exact(way: Way<'_>, depth: usize) -> bool {
    let is_inner_exact = |id| depth < 4 && is_exact(way.other(id), depth + 1);
    way.is_same()
        || match way.step() {
            Step::Number(_) => true,
            Step::Fields(Fields { hops, unknown, .. }) => {
                unknown.is_empty() && hops.iter().all(|hop| hop.is_some_and(|hop| is_inner_exact(hop.way)))
            }
            Step::Variants(pairs) => pairs.iter().flatten().all(|pair| is_inner_exact(pair.1)),
            _ => false,
        }
}

fn count_text(count: usize) -> String {
    if count == 0 { "an absent value".into() } else { format!("a list of {count}") }
}

impl Converting<'_> {
    fn into_report(self) -> Report {
        let (mut report, ways) = (self.report, self.ways);
        for (way, &count) in ways.all().zip(&self.counts).filter(|(_, count)| **count > 0) {
            let Step::Fields(fields) = way.step() else { continue };
            let (from, to) = (way.from(), way.to());
            let is_replaced =
                |name: &str| to.fields().any(|new| new.0.extra().replaces.iter().any(|old| old == name));
            for ((member, ty), _) in to.fields().zip(&fields.hops).filter(|(_, hop)| hop.is_none()) {
                if !member.extra().replaces.iter().any(|old| from.field(old).is_some()) {
                    report.note(ty.label(), ChangeKind::Defaulted, count);
                }
            }
            let old: Vec<_> = from.fields().collect();
            for (_, ty) in
                fields.unknown.iter().map(|&at| old[at]).filter(|field| !is_replaced(field.0.stored_name()))
            {
                report.note(
                    ty.label(),
                    if to.has_rest() { ChangeKind::Kept } else { ChangeKind::Dropped },
                    count,
                );
            }
        }
        for ((node, kind), count) in self.events {
            let label =
                if kind == ChangeKind::Kept { variant_label(ways, node) } else { ways.to.ty(node).label() };
            report.note(label, kind, count);
        }
        if self.unnamed > 0 {
            report.note(ways.to.root_ty().child().spelled(), ChangeKind::Narrowed, self.unnamed);
        }
        report
    }
}

/// `Enum::Variant`, for the node of one of the file's variants.
fn variant_label(ways: &Ways, node: NodeId) -> String {
    let mut enums = ways.from.structs().map(|ty| ty.ty()).filter(|ty| matches!(ty.shape(), Shape::Enum(_)));
    let label = |ty: Ty<'_>| {
        Some(format!(
            "{}::{}",
            ty.spelled(),
            ty.variants().get(node.index().checked_sub(ty.node.child.index())?)?.name
        ))
    };
    enums.find_map(label).unwrap_or_default()
}
