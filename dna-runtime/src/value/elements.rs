//! The elements of arrays and lists.

use alloc::vec;
use alloc::vec::Vec;

use super::source::PAGE_BYTES;
use super::{Kind, Type, ValueRef};
use crate::error::{Error, Result, error};
use crate::sdna::StructId;

/// Notices a loop in constant memory, by Brent's method: within two laps it meets its own marker.
#[derive(Clone, Default)]
pub(crate) struct LoopCheck {
    marker: Option<usize>,
    steps: usize,
}

impl LoopCheck {
    #[inline]
    pub fn has_looped(&mut self, node: usize) -> bool {
        let looped = self.marker == Some(node);
        self.steps += 1;
        if self.steps.is_power_of_two() {
            self.marker = Some(node);
        }
        looped
    }
}

/// The elements of an array, or the nodes of a list. A list that loops ends with an error.
#[derive(Clone)]
pub struct Elements<'a>(State<'a>);

crate::debug_by_name!(Elements<'a>);

#[derive(Clone)]
enum State<'a> {
    Array(ValueRef<'a>, core::ops::Range<usize>),
    /// The position of the next field.
    Tuple(ValueRef<'a>, usize),
    /// The pointer to the next node.
    List(ValueRef<'a>, LoopCheck),
    /// The rest of the current block, and where to look for the next.
    Records {
        all: ValueRef<'a>,
        ty: StructId,
        current: Option<(ValueRef<'a>, usize)>,
        next_block: usize,
    },
    Done,
}

impl<'a> Iterator for Elements<'a> {
    type Item = Result<ValueRef<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let item = self.skip_over(n).and_then(|()| self.advance()?.map(ValueRef::loaded).transpose());
        if !matches!(item, Ok(Some(_))) {
            self.0 = State::Done;
        }
        item.transpose()
    }
}

impl<'a> Elements<'a> {
    fn skip_over(&mut self, count: usize) -> Result<()> {
        if let State::Array(_, range) = &mut self.0 {
            range.start = range.start.saturating_add(count).min(range.end);
            return Ok(());
        }
        for _ in 0..count {
            if self.advance()?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// The next element, whose bytes may not have been read.
    #[inline]
    fn advance(&mut self) -> Result<Option<ValueRef<'a>>> {
        match &mut self.0 {
            State::Done => Ok(None),
            State::Array(array, range) => Ok(range.next().map(|index| array.element(index))),
            State::Tuple(tuple, index) => {
                Ok(tuple.members().nth(core::mem::replace(index, *index + 1)).map(|field| field.1))
            }
            State::List(pointer, check) => {
                let Some((source, index)) = pointer.target() else { return Ok(None) };
                let (node, offset) = (pointer.follow()?, source.entry(index).offset);
                if check.has_looped(index) {
                    return Err(Error::damaged(offset, "the list loops back to this node"));
                }
                *pointer = node
                    .link("next")
                    .ok_or_else(|| Error::damaged(offset, "this list node has no `next` pointer"))?;
                Ok(Some(node))
            }
            State::Records { all, ty, current, next_block } => loop {
                if let Some((block, index)) =
                    current.as_mut().filter(|(block, index)| *index < block.len.unwrap_or(1))
                {
                    *index += 1;
                    return Ok(Some(block.element(*index - 1)));
                }
                let (Some((source, _)), ty) = (all.home, all.sdna.get(*ty)) else { return Ok(None) };
                // The root is the only one of its struct that is listed, and it comes first.
                let mut rest = *next_block..if all.sdna.root_struct() == Some(ty.id()) {
                    source.len().min(1)
                } else {
                    source.len()
                };
                let Some(position) = rest.find(|&position| source.entry(position).is_listed_as(ty)) else {
                    *next_block = source.len();
                    return Ok(None);
                };
                let block = ValueRef::unread_block(source, position, None)?;
                *next_block = position + 1;
                if block.len.is_none() || block.node.is_some() {
                    return Ok(Some(ValueRef { is_block: false, ..block }));
                }
                *current = Some((block, 0));
            },
        }
    }

    /// The array, if these are all of one.
    #[cfg(feature = "std")]
    pub(super) fn whole_array(&self) -> Option<ValueRef<'a>> {
        match &self.0 {
            State::Array(array, range) if range.start == 0 => Some(*array),
            _ => None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self.clone().advance(), Ok(None))
    }

    /// How many are left, without reading an array's.
    pub(crate) fn total(mut self) -> Result<usize> {
        if let State::Array(_, range) = &self.0 {
            return Ok(range.len());
        }
        core::iter::from_fn(|| self.advance().transpose()).try_fold(0, |count, item| item.map(|_| count + 1))
    }

    /// Calls `visit` with each. Unlike iterating, this keeps nothing that it had to read from the disk.
    pub fn visit<E: From<Error>>(
        mut self,
        mut visit: impl FnMut(ValueRef<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        // The block and the offset that `page` was read from.
        let (mut page, mut start): (Vec<u8>, _) = (Vec::new(), (usize::MAX, 0));
        while let Some(element) = self.advance()? {
            let Some((source, position)) = element.home.filter(|_| !element.is_read()) else {
                visit(element)?;
                continue;
            };
            let (offset, size) = (element.offset, element.size);
            if position != start.0 || offset < start.1 || offset + size > start.1 + page.len() {
                page.resize(PAGE_BYTES.max(size).min(source.entry(position).len - offset), 0);
                source.read_into(position, offset, &mut page)?;
                start = (position, offset);
            }
            visit(ValueRef { bytes: &page[offset - start.1..][..size], ..element })?;
        }
        Ok(())
    }
}

impl<'a> ValueRef<'a> {
    /// The `next` or the `prev` of a list node.
    pub(crate) fn link(self, name: &str) -> Option<Self> {
        let is_array = self.len.is_some_and(|len| len > 0);
        let mut value = if is_array { self.element(0).loaded().ok()? } else { self };
        if let Type::Bytes = value.ty {
            // Struct 0 of an old .blend is `Link`, and a block of it cannot be told from a raw one.
            let (ty, size) =
                (Type::Pointer { stars: 1, target: crate::sdna::Class::Opaque }, self.sdna.pointer_len());
            let offset = if name == "next" { 0 } else { size };
            return Some(Self { bytes: value.bytes.get(offset..offset + size)?, ty, offset, size, ..value });
        }
        loop {
            let ty = value.single_struct()?;
            let named = ty.find_stored(name).filter(|link| link.is_pointer() && ty.base().is_none());
            let member = named.or(ty.members().next().filter(|first| name == "next" || !first.is_pointer()));
            value = value.field(member?);
            if value.kind() == Kind::Pointer {
                return Some(value);
            }
        }
    }

    /// The elements of an array, or the nodes of a `ListBase`. Null has none.
    pub fn elements(self) -> Result<Elements<'a>> {
        let value = self.follow()?;
        Ok(Elements(match (value.ty, value.len, value.kind()) {
            (Type::Records(ty), ..) => State::Records { all: value, ty, current: None, next_block: 0 },
            (_, Some(len), _) => State::Array(value, 0..len),
            (.., Kind::Null) => State::Done,
            _ if value.is_tuple() => State::Tuple(value, 0),
            (.., Kind::List) => State::List(value.member("first")?, LoopCheck::default()),
            (.., Kind::Bytes) => return Err(value.needs_type()),
            _ if value.is_block => State::Array(value, 0..1),
            _ => return Err(error!(Path, "{value} is not an array or a list")),
        }))
    }

    /// How many [`ValueRef::elements`] it has. An array's are not read for this.
    pub fn count(self) -> Result<usize> {
        self.elements()?.total()
    }

    /// The element at this position.
    pub fn index(self, index: usize) -> Result<Self> {
        let value = self.follow()?;
        if value.kind() == Kind::Null {
            return Ok(value.absent_element());
        }
        value.nth(value.position_at(index)?)
    }

    pub(super) fn nth(self, index: usize) -> Result<Self> {
        self.elements()?
            .nth(index)
            .unwrap_or_else(|| Err(super::path::out_of_range(&self, index, self.count()?)))
    }

    /// Calls `visit` with the same value, whose bytes are read for that call alone. A large array stays unread.
    #[cfg(feature = "std")]
    pub(crate) fn with_bytes<T, E: From<Error>>(
        self,
        visit: impl FnOnce(ValueRef<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let Some((source, position)) = self.home.filter(|_| !self.is_read() && self.size <= PAGE_BYTES)
        else {
            return visit(self);
        };
        let mut bytes = vec![0; self.size];
        source.read_into(position, self.offset, &mut bytes)?;
        visit(ValueRef { bytes: &bytes, ..self })
    }

    /// Calls `visit` with its bytes, a piece at a time, and keeps none of them.
    #[cfg_attr(not(feature = "json"), expect(dead_code))]
    pub(crate) fn visit_bytes<E: From<Error>>(
        self,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some((source, position)) = self.home.filter(|_| !self.is_read()) else {
            return visit(self.bytes);
        };
        let mut page = vec![0; PAGE_BYTES];
        (0..self.size).step_by(PAGE_BYTES).try_for_each(|start| {
            let piece = &mut page[..PAGE_BYTES.min(self.size - start)];
            source.read_into(position, self.offset + start, piece)?;
            visit(piece)
        })
    }
}
