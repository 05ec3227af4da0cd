//! Members that some versions of a struct lack.

use dna_runtime::value::Kind;
use dna_runtime::{Error, ErrorKind, Result, Value, ValueRef};

pub(crate) fn int(value: ValueRef<'_>, path: &str) -> Option<i128> {
    value.get(path).and_then(ValueRef::as_int).ok()
}

pub(crate) fn has_bits(value: ValueRef<'_>, path: &str, bits: i128) -> bool {
    int(value, path).is_some_and(|flags| flags & bits == bits)
}

/// What a pointer member points to. `None` if it is null, or if this version lacks it.
pub(crate) fn behind<'a>(value: ValueRef<'a>, path: &str) -> Result<Option<ValueRef<'a>>> {
    let Ok(pointer) = value.get(path) else { return Ok(None) };
    Ok(Some(pointer.follow()?).filter(|target| target.kind() != Kind::Null))
}

/// The index of the block that a pointer member points to.
pub(crate) fn target(value: ValueRef<'_>, path: &str) -> Result<Option<usize>> {
    Ok(behind(value, path)?.and_then(ValueRef::block_index))
}

/// A text in an array or behind a pointer. It is empty if there is none.
pub(crate) fn text<'a>(value: ValueRef<'a>, path: &str) -> Result<&'a [u8]> {
    behind(value, path)?.map_or(Ok(&[]), ValueRef::text_bytes)
}

/// The nodes of a list, or the elements of an array.
pub(crate) fn elements<'a>(value: ValueRef<'a>, path: &str) -> Result<Vec<ValueRef<'a>>> {
    behind(value, path)?.map_or(Ok(Vec::new()), |all| all.elements()?.collect())
}

/// What sets `member` to a text that need not be UTF-8.
pub(crate) fn text_value(member: ValueRef<'_>, text: &[u8]) -> Result<Value> {
    let size = if member.kind() == Kind::Pointer { text.len() + 1 } else { member.size() };
    if text.len() >= size || text.contains(&0) {
        let (text, room) = (String::from_utf8_lossy(text), size.saturating_sub(1));
        return Err(refused(format!(
            "{text:?} does not fit in {member}, which holds {room} bytes and no NUL"
        )));
    }
    let padded = || text.iter().copied().chain(std::iter::repeat(0)).take(size).collect::<Vec<_>>().into();
    Ok(str::from_utf8(text).map_or_else(|_| padded(), Value::from))
}

pub(crate) fn refused(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Value, cause)
}

/// Puts a place in front of an error.
pub(crate) fn within<E: Into<Error>>(place: impl std::fmt::Display) -> impl FnOnce(E) -> Error {
    move |error| error.into().within(place)
}
