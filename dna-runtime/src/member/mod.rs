//! The types that members of generated structs have, and the traits that generated code implements.

mod boolean;
pub(crate) mod parts;
mod ptr;
mod text;

use bytemuck::Pod;

use crate::sdna::Primitive;
pub use boolean::Bool;
pub use ptr::Ptr;
pub use text::Text;

/// A type that a block can hold: a generated struct or enum, a number, a pointer, or an array of those.
pub trait Element: Pod {
    #[doc(hidden)]
    const KIND: ElementKind;
    /// How many stored values make up one `Self`: 3 for `[f32; 3]`.
    #[doc(hidden)]
    const WIDTH: usize = 1;
}

/// How an [`Element`] is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    /// A number, or a byte of text.
    Primitive(Primitive),
    /// A handle.
    Pointer,
    /// A generated struct.
    Struct {
        /// The fingerprint of the schema that it was generated with.
        schema: u64,
        /// Its position in that schema.
        index: u16,
    },
}

/// A struct that the generator emitted.
pub trait DnaStruct: Element + Default {
    /// Its name in the header.
    const NAME: &'static str;
    /// Its position in the struct table of `DNA_STR`.
    const STRUCT_INDEX: usize;
}

/// The generated `ListBase`: the two ends of a doubly linked list.
pub trait ListHead: Pod {}

macro_rules! primitive_elements {
    ($($ty:ty => $primitive:ident),*) => {$(
        impl Element for $ty {
            const KIND: ElementKind = ElementKind::Primitive(Primitive::$primitive);
        }
    )*};
}

primitive_elements!(
    u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32, u64 => U64, i64 => I64,
    f32 => F32, f64 => F64, Bool => U8
);

impl<T: ?Sized + 'static> Element for Ptr<T> {
    const KIND: ElementKind = ElementKind::Pointer;
}

impl<const N: usize> Element for Text<N> {
    const KIND: ElementKind = ElementKind::Primitive(Primitive::Char);
    const WIDTH: usize = N;
}

impl<T: Element, const N: usize> Element for [T; N] {
    const KIND: ElementKind = T::KIND;
    const WIDTH: usize = N * T::WIDTH;
}

/// `Debug` for a generated enum: the item's name, or `Name(value)` for a value without one.
pub fn debug_enum<T: PartialEq + core::fmt::Debug>(
    f: &mut core::fmt::Formatter<'_>,
    name: &str,
    value: T,
    items: &[(T, &str)],
) -> core::fmt::Result {
    match items.iter().find(|item| item.0 == value) {
        Some((_, item)) => f.write_str(item),
        None => f.debug_tuple(name).field(&value).finish(),
    }
}
