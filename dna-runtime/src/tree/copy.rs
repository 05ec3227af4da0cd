//! Copies a value into new pools, in a schema whose types hold all of it.

use std::collections::BTreeSet;

use super::pools::{Blocks, Pools, elements, handle_in};
use crate::depth::Depth;
use crate::error::{Result, error};
use crate::reconstruct::copy_short;
use crate::reconstruct::ways::{Hop, Step, Way, convert_number};
use crate::sdna::forms::Owns;
use crate::sdna::primitive::Fit;
use crate::sdna::shapes::{NodeId, Shape, Ty};

/// Writes the row of the element with this index.
type Fill<'f, C> = dyn FnMut(&mut C, usize, &mut [u8]) -> Result<()> + 'f;

/// Copies the structs and enums that have a `Rest`.
pub(crate) trait Keeper {
    fn copy(
        &self,
        copier: &mut Copier,
        origin: Origin<'_>,
        way: Way<'_>,
        row: &[u8],
        out: &mut [u8],
    ) -> Result<()>;
}

/// Where a value comes from.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub blocks: &'a dyn Blocks,
    pub keeper: Option<&'a dyn Keeper>,
}

pub(crate) struct Copier {
    pub pools: Pools,
    /// The fields that some record had no value for, and which cannot say so.
    pub lacking: BTreeSet<NodeId>,
    pub depth: Depth,
}

#[cold]
fn misfit(way: Way<'_>) -> crate::Error {
    let (from, to) = (way.from(), way.to());
    error!(
        Schema,
        "cannot save `{}`: no type holds both `{}` and `{}`",
        to.label(),
        from.spelled(),
        to.spelled()
    )
}

impl Copier {
    pub fn new() -> Self {
        Self { pools: Pools::default(), lacking: BTreeSet::new(), depth: Depth::new() }
    }

    /// `out` starts as zeros.
    #[inline]
    pub fn value(&mut self, origin: Origin<'_>, way: Way<'_>, row: &[u8], out: &mut [u8]) -> Result<()> {
        let from = way.from();
        match from.shape() {
            _ if way.is_same() && from.node.is_flat => {
                out[..from.size()].copy_from_slice(&row[..from.size()])
            }
            Shape::Pointer(Owns::Text) if way.is_same() => {
                self.plain(way.to(), elements(origin.blocks, from, row)?, 1, out)
            }
            _ => match origin.keeper.filter(|_| from.has_rest()) {
                Some(keeper) => return keeper.copy(self, origin, way, row, out),
                None => return self.parts(origin, way, row, out),
            },
        }
        Ok(())
    }

    /// Adds a block of values that own nothing, and have this size.
    #[inline]
    pub fn plain(&mut self, pointer: Ty<'_>, bytes: &[u8], size: usize, out: &mut [u8]) {
        if !bytes.is_empty() {
            let count = if size == 1 { bytes.len() } else { bytes.len() / size };
            self.pools.push(pointer.id, pointer.node.class, count, bytes, out);
        }
    }

    /// As `value`, without asking the keeper at this level.
    pub fn parts(&mut self, origin: Origin<'_>, way: Way<'_>, row: &[u8], out: &mut [u8]) -> Result<()> {
        let (from, to) = (way.from(), way.to());
        match way.step() {
            Step::Copy => out[..to.size()].copy_from_slice(&row[..to.size()]),
            Step::Number(_) if convert_number(from.shape(), row, to.shape(), out) == Fit::Exact => {}
            Step::Plan(plan, _)
                if plan.convert_into(&row[..from.size()], &mut out[..to.size()])?.is_lossless() => {}
            Step::Wrap(inner) => self.elements(origin, way, way.other(*inner), &row[..from.size()], out)?,
            Step::Elements(inner, _) => {
                self.elements(origin, way, way.other(*inner), elements(origin.blocks, from, row)?, out)?;
            }
            Step::Unwrap(inner) => {
                let (inner, bytes) = (way.other(*inner), elements(origin.blocks, from, row)?);
                if bytes.len() != inner.from().size() {
                    return Err(misfit(way));
                }
                self.depth.enter()?;
                self.value(origin, inner, bytes, out)?;
                self.depth.leave();
            }
            Step::Fields(fields) => {
                for (index, hop) in fields.hops.iter().enumerate() {
                    match hop {
                        Some(hop) if hop.is_there(row) => self.field(origin, way, hop, row, out)?,
                        _ => self.missing(to, index, hop.is_some(), out),
                    }
                }
            }
            Step::Variants(pairs) => {
                let tag = from.tag(row);
                let (new, inner) = pairs.get(tag).copied().flatten().ok_or_else(|| misfit(way))?;
                self.variant(origin, (from, tag, row), (to, new), way.other(inner), out)?;
            }
            _ => return Err(misfit(way)),
        }
        Ok(())
    }

    /// `way` is that between the fields of the two variants.
    pub fn variant(
        &mut self,
        origin: Origin<'_>,
        (from, old, row): (Ty<'_>, usize, &[u8]),
        (to, new): (Ty<'_>, usize),
        way: Way<'_>,
        out: &mut [u8],
    ) -> Result<()> {
        to.write_tag(new, out);
        let (source, pointer) = (from.variant(old), to.variant(new));
        if pointer.shape() == Shape::Nothing {
            return Ok(());
        }
        let fields = elements(origin.blocks, source, &row[from.tag_len()..])?;
        self.block(pointer, 1, &mut out[to.tag_len()..], &mut |copier, _, out| {
            copier.value(origin, way, fields, out)
        })
    }

    /// Copies a field from one struct's row to the other's. `hop` is among the same ways as `way`.
    #[inline(always)]
    pub fn field(
        &mut self,
        origin: Origin<'_>,
        way: Way<'_>,
        hop: &Hop,
        row: &[u8],
        out: &mut [u8],
    ) -> Result<()> {
        let (row, out) = (&row[hop.offset..], &mut out[hop.to.0..][..hop.to.1]);
        if !hop.is_copied {
            return self.value(origin, way.other(hop.way), row, out);
        }
        copy_short(&row[..out.len()], out);
        Ok(())
    }

    /// Gives the field at `index` of the struct in `out` its default, or else says that the record lacks it.
    pub fn missing(&mut self, owner: Ty<'_>, index: usize, must_lack: bool, out: &mut [u8]) {
        let Some((member, ty)) = owner.fields().nth(index) else { return };
        match owner.as_struct().and_then(|owner| owner.note().default.as_deref()) {
            _ if ty.shape() == Shape::Pointer(Owns::Maybe) => {}
            _ if must_lack || member.note().required => _ = self.lacking.insert(ty.id),
            Some(default) => out[member.range()].copy_from_slice(&default[member.range()]),
            None => {}
        }
    }

    fn elements(
        &mut self,
        origin: Origin<'_>,
        way: Way<'_>,
        inner: Way<'_>,
        bytes: &[u8],
        out: &mut [u8],
    ) -> Result<()> {
        let (to, size) = (way.to(), inner.from().size());
        let count = bytes.len() / size;
        match to.shape() {
            Shape::Array(len) if len as usize == count => {}
            Shape::Pointer(owns) if owns.allows(count) && inner.is_same() && inner.from().node.is_flat => {
                self.plain(to, bytes, size, out);
                return Ok(());
            }
            Shape::Pointer(owns) if owns.allows(count) => {}
            _ => return Err(misfit(way)),
        }
        self.block(to, count, out, &mut |copier, index, out| {
            copier.value(origin, inner, &bytes[index * size..][..size], out)
        })
    }

    /// Has `fill` write each element of an array, or of a new block for a pointer.
    pub fn block(
        &mut self,
        ty: Ty<'_>,
        count: usize,
        out: &mut [u8],
        fill: &mut Fill<'_, Self>,
    ) -> Result<()> {
        let size = ty.child().size();
        let mut fill_all = |copier: &mut Self, rows: &mut [u8]| {
            rows.chunks_exact_mut(size).enumerate().try_for_each(|(index, row)| fill(copier, index, row))
        };
        if matches!(ty.shape(), Shape::Array(_)) {
            return fill_all(self, &mut out[..ty.size()]);
        } else if count == 0 {
            return Ok(());
        }
        self.depth.enter()?;
        let pool = self.pools.open(ty.id, ty.node.class, count, out);
        let mut bytes = self.pools.lend(pool);
        let start = bytes.len();
        crate::raw::reserve(&mut bytes, count.saturating_mul(size))?;
        bytes.resize(start + count * size, 0);
        fill_all(self, &mut bytes[start..])?;
        self.pools.take_back(pool, bytes);
        self.depth.leave();
        Ok(())
    }
}

impl Hop {
    /// Whether the record in `row` has the field.
    #[inline(always)]
    pub(crate) fn is_there(self, row: &[u8]) -> bool {
        !self.is_maybe || handle_in(&row[self.offset..]) != 0
    }
}
