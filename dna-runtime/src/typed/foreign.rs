//! Types that are stored as another: some of the standard library's, other crates', and headers' structs.

use std::cell::Cell;
use std::fmt::Display;
use std::num::{NonZero, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::string::String;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::Pod;

use super::{Dna, Reader, Writer};
use crate::error::{Result, error};
use crate::reconstruct::ways::Way;
use crate::sdna::shapes::NodeId;
use crate::{Bool, Text};

/// For a field with `#[dna(with = module)]`, the size of what `to_stored` gives.
pub const fn stored_size<T, S: Dna>(_to_stored: fn(&T) -> S) -> usize {
    S::SIZE
}

/// The result of such a module's `from_stored`.
pub fn from_stored<T, E: Display>(result: Result<T, E>, field: &str) -> Result<T> {
    result.map_err(|cause| error!(Value, "`{field}`: {cause}"))
}

/// Implements `Dna` through another type. `$from` gives `None` for a stored value that is not valid.
#[doc(hidden)]
#[macro_export]
macro_rules! __stored_as {
    ($([$($generics:tt)*] $ty:ty, $stored:ty, |$value:ident| $to:expr, |$loaded:ident| $from:expr, $default:expr;)*) => {$(
        const _: () = {
            use $crate::__derive::{Describer, NodeId, Reader, Type, Way, Writer, not_valid};
            use $crate::{Dna, Result};

            impl<$($generics)*> Dna for $ty {
                const SIZE: usize = <$stored as Dna>::SIZE;
                const IS_ORDERED: bool = <$stored as Dna>::IS_ORDERED;

                fn describe(describer: &mut Describer) -> Type {
                    <$stored as Dna>::describe(describer)
                }

                #[inline(always)]
                fn write(&self, row: &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
                    let $value = self;
                    <$stored as Dna>::write(&$to, row, node, writer);
                }

                #[inline(always)]
                fn read(row: &[u8], node: NodeId, reader: &mut Reader<'_>) -> Result<Self> {
                    let $loaded = <$stored as Dna>::read(row, node, reader)?;
                    $from.ok_or_else(|| not_valid::<Self>(Some(reader.label(node))))
                }

                fn convert(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<Self> {
                    let $loaded = <$stored as Dna>::convert(row, way, reader)?;
                    $from.ok_or_else(|| not_valid::<Self>(None))
                }

                fn fallback() -> Option<Self> {
                    $default
                }

                fn order(&self, other: &Self) -> ::core::cmp::Ordering {
                    let stored = |$value: &Self| -> $stored { $to };
                    stored(self).order(&stored(other))
                }
            }
        };
    )*};
}
pub(super) use __stored_as as stored_as;

/// The error for a stored value that `T` has no place for.
#[cold]
pub fn not_valid<T>(field: Option<String>) -> crate::Error {
    let error = error!(Value, "the file's value is not a valid `{}`", std::any::type_name::<T>());
    field.into_iter().fold(error, |error, field| error.within(format_args!("`{field}`")))
}

mod stored {
    use crate::Dna;

    #[derive(Dna, Default)]
    pub struct Duration {
        pub secs: u64,
        pub nanos: u32,
    }

    /// From 1970.
    #[derive(Dna)]
    pub struct SystemTime {
        pub secs: i64,
        pub nanos: u32,
    }

    /// Its name tells a comparison that some numbers no longer load.
    #[derive(Dna)]
    pub struct NonZero<T>(pub T);

    #[derive(Dna)]
    pub struct Range<T> {
        pub start: T,
        pub end: T,
    }

    /// Its last field has another name than a `Range`'s, since it means something else.
    #[derive(Dna)]
    pub struct RangeInclusive<T> {
        pub start: T,
        pub last: T,
    }

    #[derive(Dna)]
    pub enum Result<T, E> {
        Ok(T),
        Err(E),
    }
}

const NANOS: i128 = 1_000_000_000;

fn stored_time(time: &SystemTime) -> stored::SystemTime {
    let nanos = time
        .duration_since(UNIX_EPOCH)
        .map_or_else(|before| -(before.duration().as_nanos() as i128), |after| after.as_nanos() as i128);
    stored::SystemTime { secs: nanos.div_euclid(NANOS) as i64, nanos: nanos.rem_euclid(NANOS) as u32 }
}

fn loaded_time(stored::SystemTime { secs, nanos }: stored::SystemTime) -> Option<SystemTime> {
    let whole = Duration::from_secs(secs.unsigned_abs());
    let time = if secs < 0 { UNIX_EPOCH.checked_sub(whole) } else { UNIX_EPOCH.checked_add(whole) }?;
    time.checked_add(Duration::from_nanos(nanos.into())).filter(|_| i128::from(nanos) < NANOS)
}

macro_rules! non_zero {
    ($($ty:ty)*) => {
        stored_as! {
            $([] NonZero<$ty>, stored::NonZero<$ty>, |value| stored::NonZero(value.get()), |stored| NonZero::new(stored.0), None;)*
        }
    };
}

macro_rules! as_text {
    ($($ty:ident)*) => {
        stored_as! { $([] std::net::$ty, String, |value| std::string::ToString::to_string(value), |stored| stored.parse().ok(), None;)* }
    };
}

as_text!(IpAddr Ipv4Addr Ipv6Addr SocketAddr);
non_zero!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize);

stored_as! {
    [] usize, u64, |value| *value as u64, |stored| usize::try_from(stored).ok(), Some(0);
    [] isize, i64, |value| *value as i64, |stored| isize::try_from(stored).ok(), Some(0);
    [T: Dna + Copy] Wrapping<T>, T, |value| value.0, |stored| Some(Wrapping(stored)), T::fallback().map(Wrapping);
    [] Duration, stored::Duration, |value| stored::Duration { secs: value.as_secs(), nanos: value.subsec_nanos() },
        |stored| (stored.nanos < 1_000_000_000).then(|| Duration::new(stored.secs, stored.nanos)), Some(Duration::ZERO);
    [] SystemTime, stored::SystemTime, |value| stored_time(value), |stored| loaded_time(stored), None;
    [T: Dna + Copy] Cell<T>, T, |value| value.get(), |stored| Some(Cell::new(stored)), T::fallback().map(Cell::new);
    [T: Dna + Clone] Range<T>, stored::Range<T>, |value| stored::Range { start: value.start.clone(), end: value.end.clone() },
        |stored| Some(stored.start..stored.end), T::fallback().map(|zero| zero.clone()..zero);
    [T: Dna + Clone] RangeInclusive<T>, stored::RangeInclusive<T>,
        |value| stored::RangeInclusive { start: value.start().clone(), last: value.end().clone() },
        |stored| Some(stored.start..=stored.last), None;
    [T: Dna + Clone, E: Dna + Clone] std::result::Result<T, E>, stored::Result<T, E>,
        |value| value.clone().map_or_else(stored::Result::Err, stored::Result::Ok),
        |stored| Some(match stored { stored::Result::Ok(value) => Ok(value), stored::Result::Err(error) => Err(error) }), None;
    [] Bool, bool, |value| bool::from(*value), |stored| Some(Bool::from(stored)), Some(false.into());
    [const N: usize] Text<N>, String, |value| std::string::ToString::to_string(value), |stored| Text::new(&stored).ok(), Some(Text::default());
}

/// Each is stored as the struct that a program without glam would write for it.
#[cfg(feature = "glam")]
mod vectors {
    macro_rules! structs {
        ($($name:ident as $stored:ident { $($field:ident),* }: $part:ty, $new:ident;)*) => {$(
            const _: () = {
                #[derive(crate::Dna, Default)]
                struct $stored { $($field: $part),* }
                super::stored_as! {
                    [] glam::$name, $stored, |value| $stored { $($field: value.$field),* },
                        |stored| Some(glam::$name::$new($(stored.$field),*)), Some(glam::$name::default());
                }
            };
        )*};
    }

    macro_rules! vectors {
        ($($part:ty: $two:ident $three:ident $four:ident;)*) => {
            structs! {$(
                $two as $two { x, y }: $part, new;
                $three as $three { x, y, z }: $part, new;
                $four as $four { x, y, z, w }: $part, new;
            )*}
        };
    }

    vectors! {
        f32: Vec2 Vec3 Vec4;
        f64: DVec2 DVec3 DVec4;
        i8: I8Vec2 I8Vec3 I8Vec4;
        u8: U8Vec2 U8Vec3 U8Vec4;
        i16: I16Vec2 I16Vec3 I16Vec4;
        u16: U16Vec2 U16Vec3 U16Vec4;
        i32: IVec2 IVec3 IVec4;
        u32: UVec2 UVec3 UVec4;
        i64: I64Vec2 I64Vec3 I64Vec4;
        u64: U64Vec2 U64Vec3 U64Vec4;
        bool: BVec2 BVec3 BVec4;
    }

    structs! {
        Vec3A as Vec3 { x, y, z }: f32, new;
        Quat as Quat { x, y, z, w }: f32, from_xyzw;
        DQuat as DQuat { x, y, z, w }: f64, from_xyzw;
        Mat2 as Mat2 { x_axis, y_axis }: glam::Vec2, from_cols;
        Mat3 as Mat3 { x_axis, y_axis, z_axis }: glam::Vec3, from_cols;
        Mat3A as Mat3 { x_axis, y_axis, z_axis }: glam::Vec3A, from_cols;
        Mat4 as Mat4 { x_axis, y_axis, z_axis, w_axis }: glam::Vec4, from_cols;
        DMat2 as DMat2 { x_axis, y_axis }: glam::DVec2, from_cols;
        DMat3 as DMat3 { x_axis, y_axis, z_axis }: glam::DVec3, from_cols;
        DMat4 as DMat4 { x_axis, y_axis, z_axis, w_axis }: glam::DVec4, from_cols;
        Affine2 as Affine2 { x_axis, y_axis, z_axis }: glam::Vec2, from_cols;
        Affine3A as Affine3 { x_axis, y_axis, z_axis, w_axis }: glam::Vec3A, from_cols;
    }
}

/// Writes a header's struct.
#[inline]
pub fn write_header<T: Pod>(value: &T, row: &mut [u8], node: NodeId, writer: &mut Writer<'_>) {
    row.copy_from_slice(bytemuck::bytes_of(value));
    writer.clear_padding(row, node);
}

/// Reads another version of one.
pub fn convert_header<T: Pod>(row: &[u8], way: Way<'_>, reader: &mut Reader<'_>) -> Result<T> {
    let mut value = T::zeroed();
    reader.plain(row, way, bytemuck::bytes_of_mut(&mut value)).map(|()| value)
}

/// Lets a generated struct without pointers, or a generated enum, be a field.
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    (enum $name:ident: $integer:ty) => {
        $crate::__stored_as! {
            [] $name, $integer, |value| value.0, |stored| ::core::option::Option::Some($name(stored)),
                ::core::option::Option::Some(::core::default::Default::default());
        }
    };
    (struct $name:ident: $schema:path) => {
        impl $crate::Dna for $name {
            const SIZE: usize = ::core::mem::size_of::<Self>();

            fn describe(describer: &mut $crate::__derive::Describer) -> $crate::__derive::Type {
                describer.header(&$schema(), <Self as $crate::DnaStruct>::STRUCT_INDEX)
            }

            #[inline]
            fn write(
                &self,
                row: &mut [u8],
                node: $crate::__derive::NodeId,
                writer: &mut $crate::__derive::Writer<'_>,
            ) {
                $crate::__derive::write_header(self, row, node, writer);
            }

            #[inline]
            fn read(
                row: &[u8],
                _: $crate::__derive::NodeId,
                _: &mut $crate::__derive::Reader<'_>,
            ) -> $crate::Result<Self> {
                ::core::result::Result::Ok($crate::bytemuck::pod_read_unaligned(row))
            }

            #[inline]
            fn convert(
                row: &[u8],
                way: $crate::__derive::Way<'_>,
                reader: &mut $crate::__derive::Reader<'_>,
            ) -> $crate::Result<Self> {
                $crate::__derive::convert_header(row, way, reader)
            }

            #[inline]
            fn fallback() -> ::core::option::Option<Self> {
                ::core::option::Option::Some(::core::default::Default::default())
            }
        }
    };
}
