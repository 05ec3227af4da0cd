//! Reads and writes data that carries its own description.
//!
//! The `makesdna` generator turns struct headers into a *DNAStr*: a few tables that list every struct,
//! member and size. [`Sdna`] decodes those tables, and with them this crate reads data that was written
//! by another version of a program, with another pointer size or in another byte order.
//!
//! | to | start at |
//! |---|---|
//! | save ordinary Rust types | `#[derive(Dna)]`, `save` and `load`, with the `derive` feature |
//! | save the structs of a header | `Document` |
//! | read or change a .blend, or any other file, by path | `File` |
#![no_std]
#![warn(missing_debug_implementations)]

extern crate alloc;
#[cfg(feature = "os")]
extern crate std;
// Derived code names this crate, and some of that is here.
#[cfg(feature = "derive")]
extern crate self as dna_runtime;

mod error;
mod member;
mod nearest;
#[cfg(feature = "os")]
mod os;
mod property_kind;
mod raw;
pub mod reconstruct;
pub mod sdna;
mod text;
pub mod value;

#[cfg(feature = "std")]
mod depth;
#[cfg(feature = "std")]
pub mod document;
#[cfg(feature = "std")]
mod edit;
#[cfg(feature = "std")]
pub mod file;
#[cfg(feature = "std")]
mod format;
#[cfg(feature = "json")]
pub mod json;
#[cfg(feature = "std")]
pub mod rna;
#[cfg(feature = "std")]
mod store;
#[cfg(feature = "std")]
mod tree;
#[cfg(feature = "derive")]
mod typed;

pub use bytemuck;
#[cfg(feature = "derive")]
pub use dna_derive::Dna;
#[cfg(feature = "std")]
pub use document::{Document, DocumentView};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "std")]
pub use file::File;
#[cfg(feature = "glam")]
pub use glam;
pub use member::{Bool, DnaStruct, Element, ListHead, Ptr, Text};
#[cfg(feature = "mmap")]
pub use memmap2;
pub use sdna::{Endian, PointerSize, Schema, Sdna};
#[cfg(feature = "derive")]
#[doc(hidden)]
pub use typed::internal as __derive;
#[cfg(feature = "derive")]
pub use typed::{
    Dna, LoadOptions, Rest, assert_baseline, from_slice, load, save, save_with, to_vec, to_vec_with,
};
pub use value::{Value, ValueRef};

/// Generated code calls this whether or not there is a `Dna` to implement.
#[cfg(not(feature = "derive"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    ($($ignored:tt)*) => {};
}

/// What generated code and the sibling packages need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::member::parts::{argument_of, convert, read_arm, read_bits, write_arm, write_bits};
    pub use crate::member::{ElementKind, debug_enum};
    pub use crate::nearest::{did_you_mean, nearest};
    #[cfg(feature = "os")]
    pub use crate::os::threads::stack_address;
    #[cfg(feature = "os")]
    pub use crate::os::{atomic, inputs, threads};
    pub use crate::property_kind::Kind as PropertyKind;
    #[cfg(feature = "std")]
    pub use crate::raw::with_capacity;
    pub use crate::reconstruct::compare::{Difference, compare};
    pub use crate::sdna::MAX_NAME_BYTES;
    pub use crate::sdna::build::{SdnaBuilder, check_default_bytes};
    pub use crate::sdna::forms::{Form, Forms, Owns, StructForm, Variant};
    pub use crate::sdna::names::hash;
    pub use crate::sdna::notes::{Extra, Meaning, MemberNote, StructNote};
    pub use crate::sdna::parts::{Bits, Sealed, SealedKind};
    pub use crate::sdna::primitive::{Fit, Number};
    pub use crate::sdna::schema::{Conversion, Embedded};
    pub use crate::sdna::{MAX_NESTING, NATIVE_TYPES};
    pub use crate::text::{printable, to_utf8};
}

/// `Debug` for a type whose fields would tell a user nothing.
macro_rules! debug_by_name {
    ($name:ident $(<$($lifetime:lifetime),* $(, $parameter:ident)*>)?) => {
        impl$(<$($lifetime,)* $($parameter),*>)? core::fmt::Debug for $name$(<$($lifetime,)* $($parameter),*>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use debug_by_name;
