//! Converts the fields of one struct or variant, and fills its `Rest`.

use std::any::TypeId;
use std::vec::Vec;

use super::own::Own;
use super::rest::{Rest, Snapshot};
use super::{Dna, Reader, Writer};
use crate::error::{Error, Result, error};
use crate::reconstruct::ChangeKind;
use crate::reconstruct::ways::{Fields, Hop, Step, Way, WayId, Ways};
use crate::sdna::forms::{Form, Owns};
use crate::sdna::shapes::{NodeId, Shape};
use crate::tree::handle_in;

/// A record that is being converted.
pub struct Record<'r> {
    row: &'r [u8],
    way: Way<'r>,
    fields: &'r Fields,
    keeps: bool,
    snapshots: Vec<Snapshot>,
}

crate::debug_by_name!(Record<'r>);

impl Reader<'_> {
    /// Starts to convert a struct, or the fields of a variant.
    #[inline(always)]
    pub fn record<'r>(&mut self, row: &'r [u8], way: Way<'r>, has_rest: bool) -> Result<Record<'r>> {
        static NONE: Fields = Fields { hops: Vec::new(), unknown: Vec::new(), is_replaced: Vec::new() };
        let fields = match way.step() {
            Step::Fields(fields) => fields,
            Step::Copy => &NONE,
            _ => return Err(way.refusal()),
        };
        let is_own = self.is_own(way);
        let (state, keeps) = (self.state(), has_rest && is_own && !is_transparent(way));
        state.keepers += usize::from(keeps);
        if is_own {
            state.counts[way.id.0 as usize] += 1;
        }
        Ok(Record { row, way, fields, keeps, snapshots: Vec::new() })
    }
}

/// Whether it leads to a newtype from the bare value.
fn is_transparent(way: Way<'_>) -> bool {
    let is_bare = || {
        way.from().field("_0").is_none_or(|field| {
        matches!(way.step(), Step::Fields(Fields { hops, .. }) if hops[0].is_some_and(|hop| way.other(hop.way).from().bare().id != field.1.bare().id))
    })
    };
    way.to().form() == Some(Form::Newtype) && way.from().shape() != Shape::Nothing && is_bare()
}

#[cold]
fn lacks_default() -> Error {
    error!(Schema, "the file lacks this field, and it has no default; give it `#[dna(default = ...)]`")
}

impl Record<'_> {
    fn node(&self, index: usize) -> NodeId {
        self.way.to().node.child.plus(index)
    }

    /// The field at `index`, or else its default.
    #[inline(always)]
    pub fn field<T: Dna>(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        default: impl Fn() -> Option<T>,
    ) -> Result<T> {
        match &self.fields.hops[index] {
            &Some(Hop { same: Some(node), offset, .. }) => {
                T::read(&self.row[offset..][..T::SIZE], node, reader)
            }
            Some(hop) if hop.is_there(self.row) => {
                let was_unkept = std::mem::take(&mut reader.state().is_unkept);
                let value = reader.value_or(&self.row[hop.offset..], self.way.other(hop.way), default);
                self.after(reader, index, value, was_unkept)
            }
            hop => {
                if hop.is_some() {
                    reader.event(self.way, self.node(index), ChangeKind::Defaulted);
                }
                self.converted(reader, index, default().ok_or_else(lacks_default))
            }
        }
    }

    /// The value of the field `old`, which the field at `index` replaces, if the record has only the former.
    pub fn replaced<T: Dna>(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        old: &str,
    ) -> Result<Option<T>> {
        let has_own = self.fields.hops[index].is_some_and(|hop| hop.is_there(self.row));
        let Some((member, ty)) = (!has_own).then(|| self.way.from().field(old)).flatten() else {
            return Ok(None);
        };
        let row = &self.row[member.range()];
        if ty.shape() == Shape::Pointer(Owns::Maybe) && handle_in(row) == 0 {
            return Ok(None);
        }
        let key = (ty.id, TypeId::of::<T>());
        let ways = match reader.state().arguments.get(&key) {
            Some(ways) => ways.clone(),
            None => {
                let own = Own::of::<T>()?.schema();
                let mut ways = Ways::new(self.way.ways.from.clone(), own.clone());
                ways.bind(ty.id, own.root_ty().child().id)?;
                reader.state().arguments.entry(key).or_insert(ways.into()).clone()
            }
        };
        // The argument is no part of the value, so no `Rest` can keep what it would lose.
        let was_unkept = reader.state().is_unkept;
        let value = reader.unkept(true, |reader| reader.value(row, ways.get(WayId(0))));
        reader.state().is_unkept = was_unkept;
        reader.event(self.way, self.node(index), ChangeKind::Converted);
        if ways.all().any(|way| matches!(way.step(), Step::Fields(fields) if !fields.unknown.is_empty())) {
            reader.event(self.way, self.node(index), ChangeKind::Narrowed);
        }
        value
            .map(Some)
            .map_err(|error| self.named(reader, index, error.within(format_args!("converting `{old}`"))))
    }

    /// Takes a value for the field at `index` that does not come from the file's field of that name.
    #[inline(always)]
    pub fn converted<T: Dna>(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        value: Result<T>,
    ) -> Result<T> {
        if value.is_ok() && !self.fields.is_replaced[index] {
            return value;
        }
        let was_unkept = std::mem::take(&mut reader.state().is_unkept);
        self.after(reader, index, value, was_unkept)
    }

    #[cold]
    fn named(&self, reader: &mut Reader<'_>, index: usize, error: Error) -> Error {
        let is_anonymous = self.way.to().spelled().starts_with('(') || is_transparent(self.way);
        if is_anonymous
            || error.kind() == crate::ErrorKind::Damaged
            || std::mem::replace(&mut reader.state().is_named, true)
        {
            return error;
        }
        error.within(format_args!("`{}`", self.way.ways.to.ty(self.node(index)).label()))
    }

    #[inline(always)]
    fn after<T: Dna>(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        value: Result<T>,
        was_unkept: bool,
    ) -> Result<T> {
        let value = value.map_err(|error| self.named(reader, index, error))?;
        let state = reader.state();
        if state.is_unkept || state.unnamed > 0 || self.fields.is_replaced[index] {
            self.remember(reader, index, T::SIZE, &|row, node, writer| value.write(row, node, writer))?;
        }
        reader.state().is_unkept |= was_unkept;
        Ok(value)
    }

    #[cold]
    fn remember(
        &mut self,
        reader: &mut Reader<'_>,
        index: usize,
        size: usize,
        write: &dyn Fn(&mut [u8], NodeId, &mut Writer<'_>),
    ) -> Result<()> {
        let (node, is_own) = (self.node(index), reader.is_own(self.way));
        let state = reader.state();
        if is_own && state.unnamed > 0 && self.way.to().form() == Some(Form::Record) {
            *state.events.entry((node, ChangeKind::Narrowed)).or_default() +=
                std::mem::take(&mut state.unnamed);
        }
        if !self.keeps || !(state.is_unkept || self.fields.is_replaced[index]) {
            return Ok(());
        }
        let (mut row, before) = (std::vec![0; size], state.writer.pools.len());
        write(&mut row, node, &mut state.writer);
        // Those would keep their own source alive.
        state.writer.drop_rests();
        state.writer.error.take().map_or(Ok(()), Err)?;
        self.snapshots.push(Snapshot {
            field: index,
            row,
            is_narrowed: std::mem::take(&mut state.is_unkept),
        });
        let written = state.writer.pools.len() - before;
        reader.charge(written)
    }

    /// Ends a record that has a `Rest`.
    #[inline(always)]
    pub fn rest(self, reader: &mut Reader<'_>) -> Result<Rest> {
        reader.state().keepers -= usize::from(self.keeps);
        if !self.keeps || (self.fields.unknown.is_empty() && self.snapshots.is_empty()) {
            return Ok(Rest::default());
        }
        let rest = reader.hold(self.row, self.way)?;
        if let Some((_, held)) = rest.0.as_ref().filter(|_| !self.snapshots.is_empty()) {
            reader.state().snapshots.insert(*held, self.snapshots);
        }
        Ok(rest)
    }
}
