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

/// Implements `Pod` for a generated type, given the types of all its fields, and checks their offsets.
///
/// A macro, so that crates with `#![forbid(unsafe_code)]` can include generated code.
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($name:ident: $size:literal { $($field:tt: $ty:ty = $offset:literal),* $(,)? }) => {
        $crate::__pod!($name { $($field: $ty),* });
        const _: () = {
            ::core::assert!(
                ::core::mem::size_of::<$name>() == $size,
                ::core::concat!("size of ", ::core::stringify!($name)),
            );
            $(::core::assert!(
                ::core::mem::offset_of!($name, $field) == $offset,
                ::core::concat!("offset of ", ::core::stringify!($name), ".", ::core::stringify!($field)),
            );)*
        };
    };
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

#[cfg(feature = "std")]
pub use buffers::*;

/// Large buffers. Their sizes come from files, so running out of memory is an error, not an abort.
#[cfg(feature = "std")]
mod buffers {
    use alloc::vec::Vec;

    use crate::error::{Error, Result, error};

    pub fn out_of_memory(bytes: usize) -> Error {
        error!(Limit, "there is not enough memory for {bytes} bytes")
    }

    /// An empty list with room for `len` items, in huge pages where the system gives them.
    pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
        let mut values = Vec::new();
        values.try_reserve_exact(len).map_err(|_| out_of_memory(len.saturating_mul(size_of::<T>())))?;
        prefer_huge_pages(values.spare_capacity_mut());
        Ok(values)
    }

    /// Room for `more` items, in a table that can be several times larger than the bytes it describes.
    #[inline]
    pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
        items
            .try_reserve(more)
            .map_err(|_| out_of_memory((items.len() + more).saturating_mul(size_of::<T>())))
    }

    pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
        let mut values = bytemuck::allocation::try_zeroed_vec(len)
            .map_err(|()| out_of_memory(len.saturating_mul(size_of::<T>())))?;
        prefer_huge_pages(&mut values);
        Ok(values)
    }

    /// Most of the time that filling fresh memory takes goes to page faults, and a huge page saves 511 of 512.
    #[cfg(all(target_os = "linux", not(miri)))]
    fn prefer_huge_pages<T>(buffer: &mut [T]) {
        const HUGE_PAGE: usize = 2 << 20;
        let (start, len) = (buffer.as_mut_ptr().cast::<u8>(), size_of_val(buffer));
        let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
        let whole = len.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: the range lies within `buffer`, and this advice changes no contents. A refusal is harmless.
            unsafe { libc::madvise(start.wrapping_add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
        }
    }

    #[cfg(not(all(target_os = "linux", not(miri))))]
    fn prefer_huge_pages<T>(_: &mut [T]) {}
}

/// Waits until no other process has locked this file, and holds it until it is closed. It is only advice to those
/// that ask too, so a system that has no such locks does without.
#[cfg(feature = "os")]
#[cfg_attr(not(all(unix, feature = "std", not(miri))), allow(unused_variables))]
pub(crate) fn lock(file: &std::fs::File) {
    #[cfg(all(unix, feature = "std", not(miri)))]
    // SAFETY: the descriptor is open for as long as `file` is borrowed, and no memory is passed.
    unsafe {
        libc::flock(std::os::fd::AsRawFd::as_raw_fd(file), libc::LOCK_EX);
    }
}
