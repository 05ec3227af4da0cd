//! A plain value that borrows nothing.

use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::c_void;
use core::fmt;

use crate::Ptr;

/// What is set by path, in a file or through RNA, and what RNA returns.
///
/// ```
/// # use dna_headers::dna;
/// # let mut doc = dna_runtime::Document::new(dna::schema());
/// # let light = doc.alloc(dna::Light::default());
/// # doc.set_root(light);
/// # let mut file = doc.to_file()?;
/// use dna_runtime::Value;
///
/// file.set("Light[0]", Value::members([("power", 40.0.into()), ("color", [1.0, 0.5, 0.0].into())]))?;
/// assert_eq!(file.get("Light[0].power")?.as_f64()?, 40.0);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A null pointer, or the result of a function that returns nothing.
    Null,
    /// True or false.
    Bool(bool),
    /// An integer of any width and sign.
    Int(i128),
    /// A floating-point number.
    Float(f64),
    /// Text, or the name of an enum item.
    Text(String),
    /// The elements of an array, or the names in a set of flags.
    List(Vec<Value>),
    /// A pointer that is not null.
    Pointer(Ptr<c_void>),
    /// Some members of a struct, by name. For a new block, the member `$type` can name its struct.
    Struct(Vec<(String, Value)>),
}

impl Value {
    /// Any number, as the nearest `f64`.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// A [`Value::Struct`] with these members.
    pub fn members<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Struct(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// The text, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

macro_rules! from {
    ($variant:ident: $($ty:ty),*) => {$(
        impl From<$ty> for Value {
            #[inline]
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(Bool: bool, crate::Bool);
from!(Int: u8, i8, u16, i16, u32, i32, u64, i64, i128);
from!(Float: f32, f64);
from!(Text: &str, String);

impl<T: ?Sized> From<Ptr<T>> for Value {
    #[inline]
    fn from(pointer: Ptr<T>) -> Self {
        if pointer.is_null() { Self::Null } else { Self::Pointer(pointer.untyped()) }
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Null
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            // A value that came from an `f32` is shown as that `f32`: 0.1, not 0.10000000149011612.
            Self::Float(value) if f64::from(*value as f32) == *value => write!(f, "{:?}", *value as f32),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Pointer(pointer) => write!(f, "{pointer:?}"),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if index > 0 { ", " } else { "" })?;
                }
                f.write_str("]")
            }
            Self::Struct(members) => {
                f.write_str("{")?;
                for (index, (name, value)) in members.iter().enumerate() {
                    write!(f, "{}{name:?}: {value}", if index > 0 { ", " } else { "" })?;
                }
                f.write_str("}")
            }
        }
    }
}
