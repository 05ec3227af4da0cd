//! Many small blocks in few large ones. A *pool* has the blocks of one pointer member, one after the other, and a
//! *directory* says for each handle which pool has its block, and how long that is.

use std::cell::RefCell;
use std::vec::Vec;

use crate::error::{Error, Result, error};
use crate::raw::reserve;
use crate::sdna::forms::Owns;
use crate::sdna::shapes::{NodeId, POINTER_BYTES, Shape, Ty};
use crate::sdna::{Class, Sdna};

/// Blocks by their handles.
pub(crate) trait Blocks {
    /// What it holds, as `Class::code` gives it, and its bytes.
    fn block(&self, handle: u32) -> Option<(u32, &[u8])>;
}

#[inline(always)]
pub(crate) fn handle_in(row: &[u8]) -> u32 {
    u32::from_le_bytes(bytemuck::pod_read_unaligned(&row[..POINTER_BYTES]))
}

/// The bytes of the elements of an array, or of those behind a pointer.
#[inline]
pub(crate) fn elements<'a>(blocks: &'a dyn Blocks, ty: Ty<'_>, row: &'a [u8]) -> Result<&'a [u8]> {
    let Shape::Pointer(owns) = ty.shape() else { return Ok(&row[..ty.size()]) };
    let bytes = match handle_in(row) {
        0 => Some(&[][..]),
        handle => blocks.block(handle).filter(|block| block.0 == ty.node.class).map(|block| block.1),
    };
    let is_any_length = matches!(owns, Owns::Text | Owns::List | Owns::Set | Owns::Map);
    bytes
        .filter(|bytes| is_any_length || owns.allows(bytes.len() / ty.child().size()))
        .ok_or_else(|| ty.damaged("has no block that fits it"))
}

impl Ty<'_> {
    #[cold]
    pub(crate) fn damaged(self, cause: &str) -> Error {
        error!(Damaged, "the file is damaged: a value of `{}` {cause}", self.label())
    }
}

pub(crate) struct Pool {
    pub class: u32,
    pub first_handle: u32,
    pub bytes: Vec<u8>,
    /// Its bytes are being written, so the blocks of a recursive type that come meanwhile go to the next.
    pub is_lent: bool,
    next: u32,
}

/// Blocks that are being written. Their handles count from 1.
#[derive(Default)]
pub(crate) struct Pools {
    pub pools: Vec<Pool>,
    pub directory: Vec<u8>,
    pub count: u64,
    /// For each node, its first pool.
    by_node: Vec<u32>,
}

const NO_POOL: u32 = u32::MAX;
/// A thread keeps this much of the memory of its last pools, since growing new ones takes as long as filling them.
const SPARE_BYTES: usize = 16 << 20;

std::thread_local! {
    /// Empty buffers, with the one to use next last.
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

fn spare_buffer() -> Vec<u8> {
    SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_default()
}

impl Drop for Pools {
    fn drop(&mut self) {
        if self.pools.is_empty() {
            return;
        }
        let buffers =
            self.pools.drain(..).rev().map(|pool| pool.bytes).chain([std::mem::take(&mut self.directory)]);
        _ = SPARE.try_with(|spare| {
            let spare = &mut *spare.borrow_mut();
            let mut room = SPARE_BYTES.saturating_sub(spare.iter().map(Vec::capacity).sum());
            for mut buffer in
                buffers.take(256_usize.saturating_sub(spare.len())).filter(|buffer| buffer.capacity() > 0)
            {
                if let Some(left) = room.checked_sub(buffer.capacity()) {
                    buffer.clear();
                    spare.push(buffer);
                    room = left;
                }
            }
        });
    }
}

#[inline(always)]
fn push_varint(out: &mut Vec<u8>, mut value: usize) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

impl Pools {
    /// Adds a block of `count` values, which is not 0, and writes its handle to `pointer`. Returns its pool, to
    /// which its bytes must go next.
    #[inline(always)]
    pub fn open(&mut self, node: NodeId, class: u32, count: usize, pointer: &mut [u8]) -> usize {
        self.count += 1;
        pointer[..POINTER_BYTES].copy_from_slice(&(self.count as u32).to_le_bytes());
        let mut pool = self.by_node.get(node.index()).map_or(NO_POOL, |&pool| pool) as usize;
        if self.pools.get(pool).is_none_or(|pool| pool.is_lent) {
            pool = self.free_pool(node, class);
        }
        if count == 1 {
            push_varint(&mut self.directory, 2 * pool);
        } else if pool < 0x40 && count < 0x80 {
            self.directory.extend_from_slice(&[2 * pool as u8 + 1, count as u8]);
        } else {
            push_varint(&mut self.directory, 2 * pool + 1);
            push_varint(&mut self.directory, count);
        }
        pool
    }

    fn free_pool(&mut self, node: NodeId, class: u32) -> usize {
        if self.pools.is_empty() {
            self.directory = spare_buffer();
        }
        if self.by_node.len() <= node.index() {
            self.by_node.resize(node.index() + 32, NO_POOL);
        }
        let (mut pool, mut before, new) = (self.by_node[node.index()], None, self.pools.len() as u32);
        while pool != NO_POOL {
            if !self.pools[pool as usize].is_lent {
                return pool as usize;
            }
            (before, pool) = (Some(pool as usize), self.pools[pool as usize].next);
        }
        match before {
            Some(before) => self.pools[before].next = new,
            None => self.by_node[node.index()] = new,
        }
        self.pools.push(Pool {
            class,
            first_handle: self.count as u32,
            bytes: spare_buffer(),
            is_lent: false,
            next: NO_POOL,
        });
        new as usize
    }

    /// Adds a block whose values own nothing.
    #[inline(always)]
    pub fn push(&mut self, node: NodeId, class: u32, count: usize, bytes: &[u8], pointer: &mut [u8]) {
        let pool = self.open(node, class, count, pointer);
        self.pools[pool].bytes.extend_from_slice(bytes);
    }

    /// The bytes of a pool, so that other blocks can be added while these are written.
    #[inline(always)]
    pub fn lend(&mut self, pool: usize) -> Vec<u8> {
        let pool = &mut self.pools[pool];
        pool.is_lent = true;
        std::mem::take(&mut pool.bytes)
    }

    #[inline(always)]
    pub fn take_back(&mut self, pool: usize, bytes: Vec<u8>) {
        let pool = &mut self.pools[pool];
        // What it replaces is the empty vector that `lend` left.
        std::mem::forget(std::mem::replace(&mut pool.bytes, bytes));
        pool.is_lent = false;
    }

    pub fn check_limits(&self) -> Result<()> {
        if self.count >= u32::MAX.into()
            || self.pools.iter().any(|pool| u32::try_from(pool.bytes.len()).is_err())
        {
            return Err(error!(
                Limit,
                "one member's values take over 4 GiB, or there are over 4 billion strings and lists"
            ));
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.pools.iter().map(|pool| pool.bytes.len()).sum::<usize>() + self.directory.len()
    }

    /// The blocks, to read them again.
    pub fn table(&self, sdna: &Sdna) -> Result<Table<&[u8]>> {
        self.check_limits()?;
        Table::new(
            sdna,
            self.pools.iter().map(|pool| (pool.class, &pool.bytes[..])).collect(),
            &self.directory,
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub pool: u32,
    pub start: u32,
    pub len: u32,
}

/// Pools with their directory decoded.
pub(crate) struct Table<B> {
    /// The class and the bytes of each.
    pub pools: Vec<(u32, B)>,
    /// By handle, less one.
    pub slots: Vec<Slot>,
}

#[inline(always)]
fn read_varint(bytes: &mut std::slice::Iter<'_, u8>) -> Option<u64> {
    let first = *bytes.next()?;
    if first < 0x80 {
        return Some(first.into());
    }
    let mut value = u64::from(first & 0x7f);
    for (shift, &byte) in (7..35).step_by(7).zip(bytes) {
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

impl<B: AsRef<[u8]>> Table<B> {
    pub fn new(sdna: &Sdna, pools: Vec<(u32, B)>, directory: &[u8]) -> Result<Self> {
        let damaged = || error!(Damaged, "the file is damaged: its directory does not fit its pools");
        // For each pool: the size of a value, how far it has been dealt out, and its length.
        let measure = |(class, bytes): &(u32, B)| {
            let size = match Class::of_code(*class) {
                Class::Struct(id) => sdna.get(id).size(),
                Class::Primitive(primitive) => primitive.size(),
                Class::Opaque => 1,
            };
            u32::try_from(bytes.as_ref().len()).ok().map(|len| [size as u32, 0, len])
        };
        let mut cursors = pools.iter().map(measure).collect::<Option<Vec<_>>>().ok_or_else(damaged)?;
        let (mut slots, mut bytes) = (Vec::new(), directory.iter());
        reserve(&mut slots, directory.len())?;
        let mut next = |bytes: &mut std::slice::Iter<'_, u8>| {
            let code = read_varint(bytes)?;
            let count = if code & 1 == 0 { 1 } else { read_varint(bytes).filter(|&count| count > 0)? };
            let [size, start, end] = cursors.get_mut(usize::try_from(code >> 1).ok()?)?;
            let len = Some(count * u64::from(*size)).filter(|&len| len <= (*end - *start).into())? as u32;
            *start += len;
            Some(Slot { pool: (code >> 1) as u32, start: *start - len, len })
        };
        while bytes.len() > 0 {
            slots.push(next(&mut bytes).ok_or_else(damaged)?);
        }
        if cursors.iter().any(|[_, start, end]| start != end) {
            return Err(damaged());
        }
        Ok(Self { pools, slots })
    }
}

impl Table<&[u8]> {
    /// With bytes of its own. `slots` take the place of its own.
    pub fn to_owned(&self, slots: Vec<Slot>) -> Result<Table<Vec<u8>>> {
        let copy = |&(class, bytes): &(u32, &[u8])| {
            let mut copy = crate::raw::with_capacity(bytes.len())?;
            copy.extend_from_slice(bytes);
            Ok((class, copy))
        };
        Ok(Table { pools: self.pools.iter().map(copy).collect::<Result<_>>()?, slots })
    }
}

impl<B: AsRef<[u8]>> Blocks for Table<B> {
    #[inline]
    fn block(&self, handle: u32) -> Option<(u32, &[u8])> {
        let Slot { pool, start, len } = *self.slots.get((handle as usize).wrapping_sub(1))?;
        let (class, bytes) = self.pools.get(pool as usize)?;
        Some((*class, &bytes.as_ref()[start as usize..][..len as usize]))
    }
}
