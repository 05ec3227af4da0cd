//! What a [`Ptr`](crate::Ptr) can be resolved to.

use super::Type;
use crate::error::{Result, error};
use crate::member::Element;
use crate::sdna::{Primitive, Schema};
use crate::text::until_nul;

/// What a pointer points to: one [`Element`], an array of them, or `str`.
pub trait Target: sealed::Target {}

impl<T: sealed::Target + ?Sized> Target for T {}

/// How a block is asked for.
#[derive(Clone, Copy)]
pub struct Want {
    pub(crate) ty: Type,
    pub(crate) width: usize,
    pub(crate) align: usize,
    /// The whole block, which rules out reading it as a struct that it only starts with.
    pub(crate) whole: bool,
}

crate::debug_by_name!(Want);

impl Type {
    /// Asks for the bytes of one value, at any alignment.
    #[inline]
    pub(crate) const fn one(self) -> Want {
        Want { ty: self, width: 1, align: 1, whole: false }
    }

    /// Asks for the bytes of a whole array, at any alignment.
    #[inline]
    pub(crate) const fn all(self) -> Want {
        Want { whole: true, ..self.one() }
    }
}

impl Want {
    /// Rows can be read flat, and flat values as rows, but rows of 3 are not rows of 4.
    #[inline]
    pub(super) fn takes_rows_of(self, width: usize) -> bool {
        width == self.width || width == 1 || self.width == 1
    }
}

/// Whether a block's bytes are exactly its contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Exact,
    /// Blender rounds a raw block up with leftover bytes.
    UpperBound,
}

crate::debug_by_name!(Length);

pub(super) mod sealed {
    use super::{Length, Result, Schema, Want};

    pub trait Target {
        fn want(program: &Schema) -> Result<Want>;
        fn from_block(bytes: &[u8], length: Length) -> Result<&Self>;
        /// What a null pointer reads as.
        fn null<'a>() -> Option<&'a Self>;
    }
}

impl<T: Element> sealed::Target for T {
    #[inline]
    fn want(program: &Schema) -> Result<Want> {
        Ok(Want { ty: Type::of::<T>(program)?, width: T::WIDTH, align: align_of::<T>(), whole: T::WIDTH > 1 })
    }

    #[inline]
    fn from_block(bytes: &[u8], _: Length) -> Result<&Self> {
        bytes
            .get(..size_of::<T>())
            .and_then(|bytes| bytemuck::try_from_bytes(bytes).ok())
            .ok_or_else(empty_block)
    }

    fn null<'a>() -> Option<&'a Self> {
        None
    }
}

#[cold]
pub(super) fn empty_block() -> crate::Error {
    error!(Pointer, "the pointer is to an empty array, not to a value")
}

impl<T: Element> sealed::Target for [T] {
    #[inline]
    fn want(program: &Schema) -> Result<Want> {
        Ok(Want { whole: true, ..T::want(program)? })
    }

    fn from_block(bytes: &[u8], length: Length) -> Result<&Self> {
        let extra = if length == Length::Exact { 0 } else { bytes.len() % size_of::<T>() };
        if bytes.is_empty() {
            return Ok(&[]);
        }
        bytemuck::try_cast_slice(&bytes[..bytes.len() - extra]).map_err(|_| {
            error!(Pointer, "the block is not a whole number of `{}`", core::any::type_name::<T>())
        })
    }

    fn null<'a>() -> Option<&'a Self> {
        Some(&[])
    }
}

impl sealed::Target for str {
    fn want(_: &Schema) -> Result<Want> {
        Ok(Want { ty: Type::Primitive(Primitive::Char), width: 1, align: 1, whole: true })
    }

    fn from_block(bytes: &[u8], length: Length) -> Result<&Self> {
        str::from_utf8(if length == Length::Exact { bytes } else { until_nul(bytes) }).map_err(|cause| {
            error!(Value, "the text is not UTF-8 ({cause}); cast its pointer to `[u8]` for the bytes")
        })
    }

    fn null<'a>() -> Option<&'a Self> {
        Some("")
    }
}
