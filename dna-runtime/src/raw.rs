//! All of the crate's `unsafe` code.
#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

use crate::{Bool, Ptr, Text};

// SAFETY: `Ptr` is a transparent `usize`; its marker takes no space.
unsafe impl<T: ?Sized> Zeroable for Ptr<T> {}
// SAFETY: as above. Every handle is checked by the document that resolves it.
unsafe impl<T: ?Sized + 'static> Pod for Ptr<T> {}
// SAFETY: `Text` is a transparent byte array, and does not assume UTF-8.
unsafe impl<const N: usize> Zeroable for Text<N> {}
// SAFETY: as above.
unsafe impl<const N: usize> Pod for Text<N> {}
// SAFETY: `Bool` is a transparent `u8` that gives every value a meaning.
unsafe impl Zeroable for Bool {}
// SAFETY: as above.
unsafe impl Pod for Bool {}

/// Implements `Pod` for a generated type, given the types of all its fields.
///
/// A macro, so that crates with `#![forbid(unsafe_code)]` can include generated code.
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($name:ident { $($field:tt: $ty:ty),* $(,)? }) => {
        const _: () = {
            const fn is_pod<T: $crate::bytemuck::Pod>() {}
            $(is_pod::<$ty>();)*
            // Compiles only if these are all the fields, with exactly these types.
            let _ = |whole: $name| {
                let $name { $($field: _),* } = whole;
                $(let _: $ty = whole.$field;)*
            };
            ::core::assert!(
                ::core::mem::size_of::<$name>() == 0 $(+ ::core::mem::size_of::<$ty>())*,
                ::core::concat!("`", ::core::stringify!($name), "` has padding that the generator did not expect"),
            );
            // SAFETY: every field is `Pod` and they fill the whole size, as asserted above.
            unsafe impl $crate::bytemuck::Zeroable for $name {}
            // SAFETY: as above.
            unsafe impl $crate::bytemuck::Pod for $name {}
        };
    };
}
