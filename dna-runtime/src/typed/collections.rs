//! Options, boxes, arrays, tuples, lists, sets and maps.

use std::boxed::Box;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::vec::Vec;

use super::describe::Names;
use super::{Describer, Dna, Reader, Writer};
use crate::error::{Error, Result, error};
use crate::reconstruct::ways::Way;
use crate::sdna::forms::{Form, Owns};
use crate::sdna::shapes::{NodeId, POINTER_BYTES};
use crate::tree::draft::Type;
use crate::tree::handle_in;

/// A larger array has a block of its own, since a struct has at most 65,535 bytes.
const INLINE_BYTES: usize = 1024;

fn pointer<T: Dna>(owns: Owns, describer: &mut Describer) -> Type {
    Type::Pointer(owns, T::describe(describer).into())
}

impl<T: Dna> Dna for Option<T> {
    const SIZE: usize = POINTER_BYTES;

    fn describe(describer: &mut Describer) -> Type {
        pointer::<T>(Owns::Option, describer)
    }

    #[inline]
    fn write(&self, row: &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
        if let Some(value) = self {
            writer.one(value, row, node);
        }
    }

    #[inline]
    fn read(row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
        if handle_in(row) == 0 { Ok(None) } else { reader.one(row, node).map(Some) }
    }

    fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
        reader.first(row, way)
    }

    fn fallback() -> Option<Self> {
        Some(None)
    }
}

impl<T: Dna> Dna for Box<T> {
    const SIZE: usize = POINTER_BYTES;

    fn describe(describer: &mut Describer) -> Type {
        pointer::<T>(Owns::Box, describer)
    }

    #[inline]
    fn write(&self, row: &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
        writer.one(&**self, row, node);
    }

    #[inline]
    fn read(row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
        reader.one(row, node).map(Self::new)
    }

    fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
        reader.first(row, way)?.map(Self::new).ok_or_else(|| way.refusal())
    }

    fn fallback() -> Option<Self> {
        T::fallback().map(Self::new)
    }
}

#[inline(always)]
pub(super) fn try_array<T, const N: usize>(mut element: impl FnMut(usize) -> Result<T>) -> Result<[T; N]> {
    let mut failure = None;
    let all: [_; N] = std::array::from_fn(|index| {
        if failure.is_some() { None } else { element(index).map_err(|error| failure = Some(error)).ok() }
    });
    failure.map_or_else(|| Ok(all.map(|value| value.unwrap_or_else(|| unreachable!("none has failed")))), Err)
}

const fn is_inline(len: usize, size: usize) -> bool {
    len > 0 && len.saturating_mul(size) <= INLINE_BYTES
}

impl<T: Dna, const N: usize> Dna for [T; N] {
    const SIZE: usize = if is_inline(N, T::SIZE) { N * T::SIZE } else { POINTER_BYTES };
    const IS_ORDERED: bool = T::IS_ORDERED;
    const NEVER_FAILS: bool = T::NEVER_FAILS && is_inline(N, T::SIZE);

    fn describe(describer: &mut Describer) -> Type {
        let (len, element) = (u32::try_from(N).unwrap_or(u32::MAX), T::describe(describer).into());
        if is_inline(N, T::SIZE) {
            Type::Array(len, element)
        } else {
            Type::Pointer(Owns::Array(len), element)
        }
    }

    #[inline(always)]
    fn write(&self, row: &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
        if !is_inline(N, T::SIZE) {
            return writer.slice(self, row, node);
        }
        let child = writer.child(node);
        row.chunks_exact_mut(T::SIZE).zip(self).for_each(|(row, value)| value.write(row, child, writer));
    }

    #[inline(always)]
    fn read(row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
        if is_inline(N, T::SIZE) {
            return T::read_array(row, reader.child(node), reader);
        }
        reader.many(row, node)?.try_into().map_err(|_| reader.invalid(node, "has a block of another length"))
    }

    fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
        let mut values = reader.list(row, way, N)?;
        while values.len() < N {
            values.push(reader.missing_element(way)?);
        }
        values.try_into().map_err(|_| way.refusal())
    }

    fn fallback() -> Option<Self> {
        (0..N).map(|_| T::fallback()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn order(&self, other: &Self) -> Ordering {
        self.iter().zip(other).map(|(a, b)| a.order(b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    #[inline(always)]
    fn as_rows(values: &[Self]) -> Option<&[u8]> {
        T::as_rows(values.as_flattened()).filter(|_| is_inline(N, T::SIZE))
    }
}

macro_rules! tuples {
    ($(($($name:ident $index:tt)*))*) => {$(
        #[allow(unused_variables, unused_mut, clippy::unused_unit)]
        impl<$($name: Dna),*> Dna for ($($name,)*) {
            const SIZE: usize = if 0 $(+ $name::SIZE)* == 0 { 1 } else { 0 $(+ $name::SIZE)* };
            const IS_ORDERED: bool = true $(&& $name::IS_ORDERED)*;
            const NEVER_FAILS: bool = true $(&& $name::NEVER_FAILS)*;

            fn describe(describer: &mut Describer) -> Type {
                let arguments = [$($name::describe(describer)),*];
                let name = if arguments.is_empty() { "Tuple_" } else { "Tuple" };
                describer.define::<Self>(Names(name, name), &arguments, Form::Tuple, |describer| {
                    $(describer.field(Names(concat!("_", $index), concat!("_", $index)), $name::fallback, &[]);)*
                })
            }

            #[inline(always)]
            fn write(&self, mut row: &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
                let first = writer.child(node);
                $(self.$index.write_field(&mut row, first.plus($index), writer);)*
            }

            #[inline(always)]
            fn read(mut row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
                let first = reader.child(node);
                Ok(($($name::read_field(&mut row, first.plus($index), reader)?,)*))
            }

            fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
                let mut record = reader.record(row, way, false)?;
                Ok(($(record.field(reader, $index, $name::fallback)?,)*))
            }

            fn fallback() -> Option<Self> {
                Some(($($name::fallback()?,)*))
            }

            fn order(&self, other: &Self) -> Ordering {
                Ordering::Equal$(.then_with(|| self.$index.order(&other.$index)))*
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

/// `$element` is what its block holds, `$convert` reads other versions of those, and `$build` makes it of those. It is `None` if two were equal.
macro_rules! collections {
    ($([$($generics:tt)*] $ty:ty, $owns:ident of $element:ty, $convert:ident, |$all:ident, $row:ident, $node:ident, $writer:ident| $write:expr, $build:expr;)*) => {$(
        impl<$($generics)*> Dna for $ty {
            const SIZE: usize = POINTER_BYTES;

            fn describe(describer: &mut Describer) -> Type {
                pointer::<$element>(Owns::$owns, describer)
            }

            #[inline]
            fn write(&self, $row: &mut [u8], $node: NodeId, $writer: &mut Writer<'_>) {
                let $all = self;
                $write
            }

            #[inline]
            fn read(row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
                let $all = reader.many::<$element>(row, node)?;
                $build.ok_or_else(|| reader.invalid(node, "has a key twice"))
            }

            fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
                let $all: Vec<$element> = reader.$convert(row, way)?;
                $build.ok_or_else(|| equal_keys(way))
            }

            fn fallback() -> Option<Self> {
                Some(Self::default())
            }
        }
    )*};
}

collections! {
    [T: Dna] Vec<T>, List of T, all, |all, row, node, writer| writer.slice(all, row, node), Some(all);
    [T: Dna] Box<[T]>, List of T, all, |all, row, node, writer| writer.slice(all, row, node), Some(Self::from(all));
    [T: Dna] VecDeque<T>, List of T, all,
        |all, row, node, writer| writer.many(all.iter(), T::SIZE, row, node, T::write), Some(Self::from(all));
    [T: Dna + Ord] BTreeSet<T>, Set of T, keys,
        |all, row, node, writer| writer.many(all.iter(), T::SIZE, row, node, T::write), distinct(all, Self::len);
    [T: Dna + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S>, Set of T, keys,
        |all, row, node, writer| {
            let keys = sorted(all.iter().collect(), |key| *key, writer.child(node), writer);
            writer.many(keys.into_iter(), T::SIZE, row, node, T::write)
        },
        distinct(all, Self::len);
    [K: Dna + Ord, V: Dna] BTreeMap<K, V>, Map of (K, V), entries,
        |all, row, node, writer| write_entries(all.iter(), row, node, writer), distinct(all, Self::len);
    [K: Dna + Eq + Hash, V: Dna, S: BuildHasher + Default + 'static] HashMap<K, V, S>, Map of (K, V), entries,
        |all, row, node, writer| {
            let entries = sorted(all.iter().collect(), |entry| entry.0, writer.child(writer.child(node)), writer);
            write_entries(entries.into_iter(), row, node, writer)
        },
        distinct(all, Self::len);
}

fn distinct<T, C: FromIterator<T>>(elements: Vec<T>, len: fn(&C) -> usize) -> Option<C> {
    let count = elements.len();
    Some(elements.into_iter().collect()).filter(|collection| len(collection) == count)
}

#[cold]
fn equal_keys(way: Way<'_>) -> Error {
    error!(
        Value,
        "two of the file's values are one key of `{}`, so one of them would be lost",
        way.to().spelled()
    )
}

/// A hash map's own order differs from run to run.
fn sorted<'a, T, K: Dna>(
    mut items: Vec<T>,
    key: impl Fn(&T) -> &'a K,
    node: NodeId,
    writer: &Writer<'_>,
) -> Vec<T> {
    if K::IS_ORDERED {
        items.sort_unstable_by(|a, b| key(a).order(key(b)));
    } else {
        items.sort_by_cached_key(|item| writer.sort_key(key(item), node));
    }
    items
}

#[inline]
fn write_entries<'a, K: Dna, V: Dna>(
    entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    row: &mut [u8],
    node: NodeId,
    writer: &mut Writer<'_>,
) {
    writer.many(entries, K::SIZE + V::SIZE, row, node, |(key, value), mut row, node, writer| {
        let first = writer.child(node);
        key.write_field(&mut row, first, writer);
        value.write_field(&mut row, first.plus(1), writer);
    });
}

super::foreign::stored_as! {
    [T: ?Sized + 'static] PhantomData<T>, (), |_value| (), |_stored| Some(PhantomData), Some(PhantomData);
}
