//! Saving and loading ordinary Rust types.
//!
//! ```
//! use dna_runtime::{Dna, Rest};
//!
//! #[derive(Dna, Debug, PartialEq)]
//! struct Ship {
//!     name: String,
//!     #[dna(stored_as = "hull", default = 100)]
//!     armour: u32,
//!     #[dna(rest)]
//!     rest: Rest,
//! }
//!
//! let ship = Ship { name: "Heron".into(), armour: 80, rest: Rest::default() };
//! let bytes = dna_runtime::to_vec(&ship)?;
//! assert_eq!(dna_runtime::from_slice::<Ship>(&bytes)?, ship);
//! # Ok::<(), dna_runtime::Error>(())
//! ```

mod collections;
mod convert;
mod describe;
mod files;
mod foreign;
mod keep;
mod merge;
mod own;
mod primitives;
mod reader;
mod record;
mod rest;
mod restore;
mod writer;

use std::cmp::Ordering;
use std::vec::Vec;

use crate::Result;
use crate::reconstruct::ways::Way;
use crate::sdna::shapes::NodeId;
use crate::tree::draft::Type;
use describe::{Describer, Names};
pub use files::{LoadOptions, assert_baseline, from_slice, load, save, save_with, to_vec, to_vec_with};
use reader::Reader;
use record::Record;
pub use rest::Rest;
use writer::Writer;

/// A type that can be saved, and loaded by any version of a program. Implement it with `#[derive(Dna)]`.
///
/// Its items serve the derive alone, and may change in any release.
///
/// ```
/// #[derive(dna_runtime::Dna, Debug, PartialEq)]
/// enum Cargo {
///     Ore { tons: u32 },
///     Passenger(String),
/// }
///
/// let hold = vec![Cargo::Ore { tons: 3 }, Cargo::Passenger("Ada".into())];
/// assert_eq!(dna_runtime::from_slice::<Vec<Cargo>>(&dna_runtime::to_vec(&hold)?)?, hold);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored",
    label = "this type does not implement `Dna`",
    note = "if it is your own type, add `#[derive(Dna)]` to it",
    note = "if it is another crate's, convert it with `#[dna(with = module)]`; or leave the field out with `#[dna(skip)]`",
    note = "a `Rest` needs `#[dna(rest)]`, and a header's struct can be a field only if it has no pointers"
)]
pub trait Dna: Sized + 'static {
    /// The bytes that it takes in its struct: its *row*.
    #[doc(hidden)]
    const SIZE: usize;
    /// Whether `order` is its own.
    #[doc(hidden)]
    const IS_ORDERED: bool = false;
    /// Whether `read` takes any bytes, which makes a faster loop.
    #[doc(hidden)]
    const NEVER_FAILS: bool = false;

    #[doc(hidden)]
    fn describe(describer: &mut Describer) -> Type;

    /// `row` starts as zeros.
    #[doc(hidden)]
    fn write(&self, row: &mut [u8], node: NodeId, writer: &mut Writer<'_>);

    /// Reads a row of just this type.
    #[doc(hidden)]
    fn read(row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self>;

    /// Reads a row of another version of it.
    #[doc(hidden)]
    fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self>;

    /// Its `Default`, if it has one.
    #[doc(hidden)]
    fn fallback() -> Option<Self>;

    /// The order of a hash map's keys in a file.
    #[doc(hidden)]
    fn order(&self, _other: &Self) -> Ordering {
        Ordering::Equal
    }

    /// The rows of these values, if their own bytes are those.
    #[doc(hidden)]
    #[inline(always)]
    fn as_rows(_values: &[Self]) -> Option<&[u8]> {
        None
    }

    /// Adds a field of this type to the struct that is being described.
    #[doc(hidden)]
    fn describe_field(
        describer: &mut Describer,
        names: Names,
        default: fn() -> Option<Self>,
        replaces: &[&str],
    ) {
        describer.field(names, default, replaces);
    }

    /// Writes the next field of `row`.
    #[doc(hidden)]
    #[inline(always)]
    fn write_field(&self, row: &mut &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
        let (field, others) = std::mem::take(row).split_at_mut(Self::SIZE);
        self.write(field, node, writer);
        *row = others;
    }

    /// Reads the next field of `row`.
    #[doc(hidden)]
    #[inline(always)]
    fn read_field(row: &mut &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
        let (field, others) = row.split_at(Self::SIZE);
        *row = others;
        Self::read(field, node, reader)
    }

    #[doc(hidden)]
    #[inline(always)]
    fn convert_field(
        record: &mut Record<'_>,
        reader: &mut Reader<'_>,
        index: usize,
        default: impl Fn() -> Option<Self>,
    ) -> Result<Self> {
        record.field(reader, index, default)
    }

    /// Reads whole rows.
    #[doc(hidden)]
    #[inline]
    fn read_all(rows: &[u8], node: NodeId, reader: &mut Reader<'_>, values: &mut Vec<Self>) -> Result<()> {
        if Self::NEVER_FAILS {
            let read = |row| Self::read(row, node, reader).unwrap_or_else(|_| unreachable!("it never fails"));
            values.extend(rows.chunks_exact(Self::SIZE).map(read));
            return Ok(());
        }
        for row in rows.chunks_exact(Self::SIZE) {
            values.push(Self::read(row, node, reader)?);
        }
        Ok(())
    }

    #[doc(hidden)]
    #[inline]
    fn read_array<const N: usize>(rows: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<[Self; N]> {
        collections::try_array(|index| Self::read(&rows[index * Self::SIZE..][..Self::SIZE], node, reader))
    }
}

/// What derived code needs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use super::convert::Variant;
    pub use super::describe::{Describer, HasDefault, LacksDefault, Names, Probe, Skipped};
    pub use super::foreign::{convert_header, from_stored, not_valid, stored_size, write_header};
    pub use super::reader::Reader;
    pub use super::record::Record;
    pub use super::writer::Writer;
    pub use crate::reconstruct::ways::Way;
    pub use crate::sdna::forms::Form;
    pub use crate::sdna::shapes::NodeId;
    pub use crate::tree::draft::{Type, enum_size};
}
