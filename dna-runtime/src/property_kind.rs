//! The kinds of RNA property. The generator needs them too, and builds without the rest of RNA.

#[cfg(doc)]
use crate::value::Value;

/// What a property holds, and so which [`Value`] it takes and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// [`Value::Bool`].
    Bool,
    /// [`Value::Int`].
    Int,
    /// [`Value::Float`]. It also takes an integer.
    Float,
    /// [`Value::Text`].
    String,
    /// The name of one item, as [`Value::Text`]. A stored value without an item reads as [`Value::Int`].
    Enum,
    /// A [`Value::List`] of the names of items.
    Flags,
    /// [`Value::Pointer`] or [`Value::Null`]. A path goes on through it.
    Pointer,
    /// An embedded struct. A path goes on through it.
    Struct,
    /// A list or an array of structs. A path picks one by position or by name.
    Collection,
}
