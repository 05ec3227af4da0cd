//! Writes values into pools, in the layout of their own types.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::vec::Vec;

use super::Dna;
use super::rest::{Held, Rest, Source};
use crate::depth::Depth;
use crate::error::{Error, error};
use crate::sdna::shapes::{Node, NodeId, Shape};
use crate::sdna::{Sdna, Struct, StructId};
use crate::tree::Pools;

/// A row up to this size is put together on the stack, where the compiler can keep it in registers.
const SMALL_ROW: usize = 128;

/// Appends a row of `size` bytes, which `fill` gets as zeros.
#[inline(always)]
fn append(rows: &mut Vec<u8>, size: usize, fill: impl FnOnce(&mut [u8])) {
    let (mut small, start) = ([0; SMALL_ROW], rows.len());
    if size > SMALL_ROW {
        rows.resize(start + size, 0);
    }
    fill(if size > SMALL_ROW { &mut rows[start..][..size] } else { &mut small[..size] });
    if size <= SMALL_ROW {
        rows.extend_from_slice(&small[..size]);
    }
}

/// A `Rest` that has something, and where it was met.
pub(super) struct Met {
    /// How many came before it, empty ones included.
    pub number: usize,
    pub node: NodeId,
    pub source: usize,
    pub held: Held,
}

/// What `Dna::write` writes to. After an error it goes on, but no deeper.
pub struct Writer<'a> {
    sdna: Option<&'a Sdna>,
    nodes: &'a [Node],
    pub(super) pools: Pools,
    pub(super) error: Option<Error>,
    depth: Depth,
    rests: usize,
    pub(super) held: Vec<Met>,
    pub(super) sources: Vec<Arc<Source>>,
    source_numbers: Option<HashMap<usize, usize>>,
    paddings: Vec<(StructId, Vec<Range<usize>>)>,
}

crate::debug_by_name!(Writer<'a>);

impl<'a> Writer<'a> {
    pub(super) fn new(sdna: &'a Sdna) -> Self {
        Self::of(Some(sdna), Depth::new())
    }

    fn of(sdna: Option<&'a Sdna>, depth: Depth) -> Self {
        let (pools, held, sources, paddings) = Default::default();
        let nodes = sdna.map_or(&[][..], Sdna::nodes);
        Self {
            sdna,
            nodes,
            pools,
            error: None,
            depth,
            rests: 0,
            held,
            sources,
            source_numbers: None,
            paddings,
        }
    }

    /// The row that `write` gives, if it needs no block.
    pub(super) fn row_alone(write: impl FnOnce(&mut [u8], &mut Writer<'_>), size: usize) -> Option<Vec<u8>> {
        let (mut row, mut writer) = (std::vec![0; size], Writer::of(None, Depth::new()));
        write(&mut row, &mut writer);
        (writer.error.is_none() && writer.held.is_empty()).then_some(row)
    }

    /// Bytes that tell a value from all others, and are the same for equal ones.
    pub(super) fn sort_key<T: Dna>(&self, value: &T, node: NodeId) -> Vec<u8> {
        let (mut key, mut writer) = (std::vec![0; T::SIZE], Self::of(self.sdna, self.depth));
        value.write(&mut key, node, &mut writer);
        key.extend(&writer.pools.directory);
        writer.pools.pools.iter().for_each(|pool| key.extend(&pool.bytes));
        writer.held.iter().for_each(|met| key.extend(writer.sources[met.source].text(met.held).bytes()));
        key
    }

    /// Forgets the `Rest`s that it has met.
    pub(super) fn drop_rests(&mut self) {
        (self.held, self.sources, self.source_numbers) = Default::default();
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// The element of an array or a pointer, or the first field or variant.
    #[inline(always)]
    pub fn child(&self, node: NodeId) -> NodeId {
        self.nodes.get(node.index()).map_or(node, |node| node.child)
    }

    /// Comes before the fields of a struct that has a `Rest`.
    #[inline]
    pub fn rest(&mut self, rest: &Rest, node: NodeId) {
        if let Some((source, held)) = &rest.0 {
            self.hold(source, *held, node);
        }
        self.rests += 1;
    }

    fn hold(&mut self, source: &Arc<Source>, held: Held, node: NodeId) {
        let last =
            self.held.last().map(|met| met.source).filter(|&last| Arc::ptr_eq(&self.sources[last], source));
        let source = last.unwrap_or_else(|| {
            *self.source_numbers.get_or_insert_default().entry(Arc::as_ptr(source).addr()).or_insert_with(
                || {
                    self.sources.push(source.clone());
                    self.sources.len() - 1
                },
            )
        });
        self.held.push(Met { number: self.rests, node, source, held });
    }

    /// Writes the tag of an enum of `SIZE` bytes.
    #[inline(always)]
    pub fn tag<T: Dna>(&mut self, tag: usize, row: &mut [u8]) {
        if T::SIZE % 4 == 1 {
            row[0] = tag as u8
        } else {
            row[..2].copy_from_slice(&(tag as u16).to_le_bytes())
        }
    }

    /// Writes a variant that has fields, which take `size` bytes. `fill` gets the node of their struct.
    #[inline(always)]
    pub fn variant<T: Dna>(
        &mut self,
        (tag, size): (usize, usize),
        row: &mut [u8],
        node: NodeId,
        fill: impl FnOnce(&mut [u8], NodeId, &mut Self),
    ) {
        self.tag::<T>(tag, row);
        self.single(self.child(node).plus(tag), size, &mut row[T::SIZE % 4..], fill);
    }

    /// Writes the `other` variant of an enum that has `count` more.
    pub fn other<T: Dna>(&mut self, rest: &Rest, count: usize, row: &mut [u8], node: NodeId) {
        if !rest.0.as_ref().is_some_and(|(source, held)| source.is_variant(*held)) {
            let name = self.sdna.map(|sdna| sdna.ty(node).spelled()).unwrap_or_default();
            self.fail(error!(Value, "the `other` variant of `{name}` cannot be saved, since its `Rest` is not that of a loaded variant"));
        }
        self.tag::<T>(count, row);
        self.rest(rest, node);
    }

    #[inline(always)]
    fn block(
        &mut self,
        node: NodeId,
        count: usize,
        pointer: &mut [u8],
        fill: impl FnOnce(&mut Self, &mut Vec<u8>, NodeId),
    ) {
        let Some((pool, child)) = self.open(node, count, pointer) else { return };
        let mut rows = self.pools.lend(pool);
        fill(self, &mut rows, child);
        self.pools.take_back(pool, rows);
        self.depth.leave();
    }

    /// Goes one level deeper, into a new block. Returns its pool and the node of its values.
    #[inline(always)]
    fn open(&mut self, node: NodeId, count: usize, pointer: &mut [u8]) -> Option<(usize, NodeId)> {
        let Some(&Node { class, child, .. }) = self.nodes.get(node.index()) else {
            self.no_blocks();
            return None;
        };
        self.depth.enter().map_err(|error| self.fail(error)).ok()?;
        Some((self.pools.open(node, class, count, pointer), child))
    }

    #[cold]
    fn no_blocks(&mut self) {
        self.fail(Error::new(crate::ErrorKind::Value, ""));
    }

    /// Writes a pointer to values that are their own rows.
    #[inline(always)]
    pub(super) fn rows(&mut self, bytes: &[u8], count: usize, pointer: &mut [u8], node: NodeId) {
        match self.nodes.get(node.index()) {
            _ if count == 0 => {}
            Some(entry) => self.pools.push(node, entry.class, count, bytes, pointer),
            None => self.no_blocks(),
        }
    }

    pub(super) fn path(&mut self, path: &std::path::Path, pointer: &mut [u8], node: NodeId) {
        match path.to_str() {
            Some(text) => self.rows(text.as_bytes(), text.len(), pointer, node),
            None => self.fail(error!(
                Value,
                "the path {} is not UTF-8, so not every system could load it",
                path.display()
            )),
        }
    }

    /// Writes a pointer to one value.
    #[inline]
    pub(super) fn one<T: Dna>(&mut self, value: &T, pointer: &mut [u8], node: NodeId) {
        if let Some(bytes) = T::as_rows(std::slice::from_ref(value)) {
            return self.rows(bytes, 1, pointer, node);
        }
        self.single(node, T::SIZE, pointer, |row, child, writer| value.write(row, child, writer));
    }

    /// Writes a pointer to one row of `size` bytes.
    #[inline(always)]
    fn single(
        &mut self,
        node: NodeId,
        size: usize,
        pointer: &mut [u8],
        fill: impl FnOnce(&mut [u8], NodeId, &mut Self),
    ) {
        if size > SMALL_ROW {
            return self.block(node, 1, pointer, |writer, rows, child| {
                append(rows, size, |row| fill(row, child, writer))
            });
        }
        let Some((pool, child)) = self.open(node, 1, pointer) else { return };
        let mut row = [0; SMALL_ROW];
        self.pools.pools[pool].is_lent = true;
        fill(&mut row[..size], child, self);
        let pool = &mut self.pools.pools[pool];
        pool.bytes.extend_from_slice(&row[..size]);
        pool.is_lent = false;
        self.depth.leave();
    }

    #[inline]
    pub(super) fn slice<T: Dna>(&mut self, values: &[T], pointer: &mut [u8], node: NodeId) {
        match T::as_rows(values) {
            Some(bytes) => self.rows(bytes, values.len(), pointer, node),
            None => self.many(values.iter(), T::SIZE, pointer, node, T::write),
        }
    }

    /// Writes a pointer to rows of `size` bytes.
    #[inline(always)]
    pub(super) fn many<I: ExactSizeIterator>(
        &mut self,
        items: I,
        size: usize,
        pointer: &mut [u8],
        node: NodeId,
        write: impl Fn(I::Item, &mut [u8], NodeId, &mut Self),
    ) {
        let count = items.len();
        if count == 0 {
            return;
        }
        self.block(node, count, pointer, |writer, rows, child| {
            match crate::raw::reserve(rows, count.saturating_mul(size)) {
                Ok(()) => items.for_each(|item| append(rows, size, |row| write(item, row, child, writer))),
                Err(error) => writer.fail(error),
            }
        });
    }

    /// Makes the padding of a header's struct zero.
    pub(super) fn clear_padding(&mut self, row: &mut [u8], node: NodeId) {
        fn collect(ty: Struct<'_>, start: usize, ranges: &mut Vec<Range<usize>>) {
            for member in ty.members() {
                let start = start + member.offset();
                if member.is_padding() {
                    ranges.push(start..start + member.size());
                } else if let Some(inner) = member.embedded() {
                    (0..member.count())
                        .for_each(|index| collect(inner, start + index * inner.size(), ranges));
                }
            }
        }
        let (Some(sdna), Some(&Node { shape: Shape::Header(id), .. })) =
            (self.sdna, self.nodes.get(node.index()))
        else {
            return;
        };
        let known = self.paddings.iter().position(|known| known.0 == id).unwrap_or_else(|| {
            let mut ranges = Vec::new();
            collect(sdna.get(id), 0, &mut ranges);
            self.paddings.push((id, ranges));
            self.paddings.len() - 1
        });
        self.paddings[known].1.iter().for_each(|range| row[range.clone()].fill(0));
    }
}
