//! Numbers, `bool`, `char` and text.

use std::cmp::Ordering;
use std::string::String;

use super::{Describer, Dna, Reader, Writer};
use crate::Result;
use crate::reconstruct::ways::{Step, Way};
use crate::sdna::Primitive;
use crate::sdna::forms::Atom;
use crate::sdna::shapes::{NodeId, POINTER_BYTES, Shape};
use crate::tree::draft::Type;

#[inline(always)]
fn first<const N: usize>(row: &[u8]) -> [u8; N] {
    bytemuck::pod_read_unaligned(&row[..N])
}

macro_rules! numbers {
    ($($ty:ty: $described:expr, $order:ident;)*) => {$(
        impl Dna for $ty {
            const SIZE: usize = size_of::<Self>();
            const IS_ORDERED: bool = true;
            const NEVER_FAILS: bool = true;

            fn describe(_: &mut Describer) -> Type {
                $described
            }

            #[inline(always)]
            fn write(&self, row: &mut [u8], _: NodeId, _: &mut Writer<'_>) {
                row.copy_from_slice(&self.to_le_bytes());
            }

            #[inline(always)]
            fn read(row: &[u8], _: NodeId, _: &mut Reader<'_>) -> Result<Self> {
                Ok(Self::from_le_bytes(bytemuck::pod_read_unaligned(row)))
            }

            #[inline]
            fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
                if let (Step::Number(true), Shape::Number(from)) = (way.step(), way.from().shape()) {
                    return Ok(match from {
                        Primitive::U8 | Primitive::Char => row[0] as Self,
                        Primitive::I8 => row[0] as i8 as Self,
                        Primitive::U16 => u16::from_le_bytes(first(row)) as Self,
                        Primitive::I16 => i16::from_le_bytes(first(row)) as Self,
                        Primitive::U32 => u32::from_le_bytes(first(row)) as Self,
                        Primitive::I32 => i32::from_le_bytes(first(row)) as Self,
                        Primitive::U64 => u64::from_le_bytes(first(row)) as Self,
                        Primitive::I64 => i64::from_le_bytes(first(row)) as Self,
                        Primitive::F32 => f32::from_le_bytes(first(row)) as Self,
                        Primitive::F64 => f64::from_le_bytes(first(row)) as Self,
                    });
                }
                let mut own = [0; size_of::<Self>()];
                reader.plain(row, way, &mut own).map(|()| Self::from_le_bytes(own))
            }

            #[inline]
            fn fallback() -> Option<Self> {
                Some(Self::default())
            }

            #[inline]
            fn order(&self, other: &Self) -> Ordering {
                self.$order(other)
            }

            #[inline(always)]
            fn as_rows(values: &[Self]) -> Option<&[u8]> {
                cfg!(target_endian = "little").then(|| bytemuck::cast_slice(values))
            }

            #[inline(always)]
            fn read_array<const N: usize>(rows: &[u8], _: NodeId, _: &mut Reader<'_>) -> Result<[Self; N]> {
                let rows = &rows.as_chunks().0[..N];
                Ok(std::array::from_fn(|index| Self::from_le_bytes(rows[index])))
            }
        }
    )*};
}

numbers! {
    u8: Type::Number(Primitive::U8), cmp;
    i8: Type::Number(Primitive::I8), cmp;
    u16: Type::Number(Primitive::U16), cmp;
    i16: Type::Number(Primitive::I16), cmp;
    u32: Type::Number(Primitive::U32), cmp;
    i32: Type::Number(Primitive::I32), cmp;
    u64: Type::Number(Primitive::U64), cmp;
    i64: Type::Number(Primitive::I64), cmp;
    u128: Type::Atom(Atom::U128), cmp;
    i128: Type::Atom(Atom::I128), cmp;
    f32: Type::Number(Primitive::F32), total_cmp;
    f64: Type::Number(Primitive::F64), total_cmp;
}

/// A type that no other converts to.
macro_rules! leaf {
    ($ty:ty, $size:expr, $described:expr, |$value:ident, $row:ident, $node:pat_param, $io:pat_param| $write:expr, $read:expr) => {
        impl Dna for $ty {
            const SIZE: usize = $size;
            const IS_ORDERED: bool = true;

            fn describe(_: &mut Describer) -> Type {
                $described
            }

            #[inline(always)]
            fn write(&self, $row: &mut [u8], $node: NodeId, $io: &mut Writer<'_>) {
                let $value = self;
                $write;
            }

            #[inline(always)]
            fn read($row: &[u8], $node: NodeId, $io: &mut Reader<'_>) -> Result<Self> {
                $read
            }

            fn convert(_: &[u8], way: Way<'_>, _: &mut Reader<'_>) -> Result<Self> {
                Err(way.refusal())
            }

            #[inline]
            fn fallback() -> Option<Self> {
                Some(Self::default())
            }

            #[inline]
            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }
        }
    };
}

leaf!(bool, 1, Type::Bool, |value, row, _, _| row[0] = (*value).into(), Ok(row[0] != 0));
leaf!(char, 4, Type::Atom(Atom::Char), |value, row, _node, _io| value.encode_utf8(row), {
    crate::value::atom::read_char(row).ok_or_else(|| _io.invalid(_node, "is no `char`"))
});
#[cfg(feature = "uuid")]
leaf!(uuid::Uuid, 16, Type::Atom(Atom::Uuid), |value, row, _, _| row.copy_from_slice(value.as_bytes()), {
    Ok(Self::from_bytes(bytemuck::pod_read_unaligned(row)))
});

leaf!(
    std::path::PathBuf,
    POINTER_BYTES,
    Type::text(),
    |value, row, node, io| io.path(value, row, node),
    io.text(row, node).map(Into::into)
);

macro_rules! texts {
    ($($ty:ty: |$text:ident| $own:expr;)*) => {$(
        leaf!($ty, POINTER_BYTES, Type::text(), |value, row, node, io| io.rows(value.as_bytes(), value.len(), row, node), {
            io.text(row, node).map(|$text| $own)
        });
    )*};
}

texts! {
    String: |text| text.into();
    std::boxed::Box<str>: |text| text.into();
    std::sync::Arc<str>: |text| text.into();
    std::rc::Rc<str>: |text| text.into();
    std::borrow::Cow<'static, str>: |text| String::from(text).into();
}
