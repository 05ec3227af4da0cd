//! Values of `#[derive(Dna)]` types, without those types: a tree of blocks, in which each pointer owns its block.
#![cfg_attr(not(feature = "derive"), allow(dead_code))]

mod check;
mod copy;
#[cfg(feature = "derive")]
pub(crate) mod draft;
mod pools;

pub(crate) use check::{Place, check};
#[cfg(feature = "derive")]
pub(crate) use copy::Keeper;
pub(crate) use copy::{Copier, Origin};
#[cfg(feature = "derive")]
pub(crate) use pools::Slot;
pub(crate) use pools::{Blocks, Pools, Table, elements, handle_in};
