//! What generated RNA code is written in. It may change in any release.
#![allow(missing_docs)]

pub use std::borrow::Cow;
use std::string::String;
pub use std::vec::Vec;

use bytemuck::Pod;

use super::{Function, Item, Kind, Property, Struct, Subtype};
use crate::sdna::Primitive;
pub use crate::sdna::primitive::Number;
use crate::{Document, Ptr, Result, Text, Value};

pub struct About {
    pub name: &'static str,
    pub label: &'static str,
    pub tooltip: &'static str,
}

crate::debug_by_name!(About);

pub struct RegistryDef {
    pub structs: &'static [&'static Struct],
    pub fingerprint: u64,
}

crate::debug_by_name!(RegistryDef);

pub struct StructDef {
    pub about: About,
    pub base: Option<&'static Struct>,
    pub properties: &'static [Property],
    pub functions: &'static [Function],
    pub dna_index: u16,
    pub size: usize,
    pub default: fn() -> Vec<u8>,
    /// Compares its `name` property without allocating.
    pub has_name: Option<fn(&[u8], &str) -> bool>,
}

crate::debug_by_name!(StructDef);

/// What a property's member only points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behind {
    Text,
    Numbers(Primitive),
    /// An array of fixed texts.
    Texts,
    /// An array of pointers to texts.
    TextPointers,
    Structs,
    ListNodes,
}

crate::debug_by_name!(Behind);

/// Takes the owner's bytes, the first element to set, and values that have been checked.
pub type Setter = fn(&mut [u8], usize, &[Value]) -> Result<()>;

pub struct PropertyDef {
    pub about: About,
    pub kind: Kind,
    pub dimensions: &'static [usize],
    pub range: Option<(Number, Number)>,
    pub soft_range: Option<(f64, f64)>,
    pub step: Option<f64>,
    pub subtype: Option<Subtype>,
    pub unit: Option<&'static str>,
    pub items: &'static [Item],
    pub target: Option<&'static Struct>,
    /// The DNA struct that a pointer must resolve to.
    pub pointee: Option<u16>,
    /// With this, `get` and `set` are those of the pointer.
    pub behind_pointer: Option<Behind>,
    /// The dimensions of one element of an array of values behind a pointer.
    pub row: &'static [usize],
    /// In an array of fixed texts, the bytes of each. Otherwise 0.
    pub text_len: usize,
    /// Where an embedded struct or a collection lies.
    pub offset: usize,
    /// Takes the owner's bytes and an element's position, and gives enums and flags as numbers.
    pub get: fn(&[u8], usize) -> Value,
    pub set: Option<Setter>,
}

crate::debug_by_name!(PropertyDef);

impl PropertyDef {
    pub const PLAIN: Self = Self {
        about: About { name: "", label: "", tooltip: "" },
        kind: Kind::Int,
        dimensions: &[],
        range: None,
        soft_range: None,
        step: None,
        subtype: None,
        unit: None,
        items: &[],
        target: None,
        pointee: None,
        behind_pointer: None,
        row: &[],
        text_len: 0,
        offset: 0,
        get: |_, _| Value::Null,
        set: None,
    };
}

/// The checked arguments, flattened.
pub type Arguments<'a, 'b> = &'a mut std::slice::Iter<'b, Value>;

/// Each returns the elements of its result.
pub enum Call {
    Shared(fn(&[u8], Arguments<'_, '_>) -> Result<Vec<Value>>),
    Exclusive(fn(&mut [u8], Arguments<'_, '_>) -> Result<Vec<Value>>),
    InDocument(fn(&mut Document, Ptr<core::ffi::c_void>, Arguments<'_, '_>) -> Result<Vec<Value>>),
}

crate::debug_by_name!(Call);

pub struct FunctionDef {
    pub about: About,
    pub parameters: &'static [Property],
    pub result: Option<Property>,
    pub call: Call,
}

crate::debug_by_name!(FunctionDef);

/// A Rust type that a property or a parameter can have, as a flat run of values.
pub trait Plain: Sized {
    const COUNT: usize = 1;

    fn element(&self, at: usize) -> Value;

    /// The values are of the right kind. A number saturates.
    fn take(values: Arguments<'_, '_>) -> Self;

    #[inline]
    fn put(&mut self, _at: usize, value: &Value) {
        *self = Self::take(&mut std::slice::from_ref(value).iter());
    }

    fn elements(&self) -> Vec<Value> {
        (0..Self::COUNT).map(|at| self.element(at)).collect()
    }
}

macro_rules! plain {
    ($($ty:ty),* => |$value:pat_param| $convert:expr) => {$(
        impl Plain for $ty {
            #[inline]
            fn element(&self, _: usize) -> Value {
                self.clone().into()
            }

            #[inline]
            fn take(values: Arguments<'_, '_>) -> Self {
                if let Some($value) = values.next() { $convert } else { Self::default() }
            }
        }
    )*};
}

plain!(u8, i8, u16, i16, u32, i32, u64, i64 => |&Value::Int(n)| n.clamp(Self::MIN.into(), Self::MAX.into()) as Self);
plain!(f32 => |&Value::Float(x)| if x.is_finite() { x.clamp(Self::MIN.into(), Self::MAX.into()) } else { x } as Self);
plain!(f64 => |&Value::Float(x)| x);
plain!(bool => |&Value::Bool(flag)| flag);
plain!(String => |Value::Text(text)| text.clone());

impl<const N: usize> Plain for Text<N> {
    fn element(&self, _: usize) -> Value {
        self.to_string_lossy().into_owned().into()
    }

    fn take(values: Arguments<'_, '_>) -> Self {
        Self::truncated(values.next().and_then(Value::as_str).unwrap_or_default())
    }
}

impl Plain for () {
    const COUNT: usize = 0;

    fn element(&self, _: usize) -> Value {
        Value::Null
    }

    fn take(_: Arguments<'_, '_>) {}
}

impl<T: ?Sized> Plain for Ptr<T> {
    #[inline]
    fn element(&self, _: usize) -> Value {
        (*self).into()
    }

    fn take(values: Arguments<'_, '_>) -> Self {
        if let Some(Value::Pointer(pointer)) = values.next() { pointer.cast() } else { Self::NULL }
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    const COUNT: usize = N * T::COUNT;

    #[inline]
    fn element(&self, at: usize) -> Value {
        self[at / T::COUNT].element(at % T::COUNT)
    }

    fn take(values: Arguments<'_, '_>) -> Self {
        std::array::from_fn(|_| T::take(values))
    }

    #[inline]
    fn put(&mut self, at: usize, value: &Value) {
        self[at / T::COUNT].put(at % T::COUNT, value);
    }
}

/// `current`, with the elements from `start` on replaced.
#[inline]
pub fn replaced<T: Plain>(mut current: T, start: usize, values: &[Value]) -> T {
    values.iter().zip(start..).for_each(|(value, at)| current.put(at, value));
    current
}

/// `bytes` are exactly one `S`. Inside a packed struct they may be unaligned, and then a copy is read.
#[inline]
pub fn read<S: Pod, R>(bytes: &[u8], visit: impl FnOnce(&S) -> R) -> R {
    match bytemuck::try_from_bytes(bytes) {
        Ok(aligned) => visit(aligned),
        Err(_) => visit(&bytemuck::pod_read_unaligned(bytes)),
    }
}

/// As [`read`], writing a copy back.
#[inline]
pub fn edit<S: Pod, R>(bytes: &mut [u8], visit: impl FnOnce(&mut S) -> R) -> R {
    if let Ok(aligned) = bytemuck::try_from_bytes_mut(bytes) {
        return visit(aligned);
    }
    let mut copy = bytemuck::pod_read_unaligned(bytes);
    let result = visit(&mut copy);
    bytes.copy_from_slice(bytemuck::bytes_of(&copy));
    result
}

pub fn default_bytes<S: Pod + Default>() -> Vec<u8> {
    bytemuck::bytes_of(&S::default()).into()
}
