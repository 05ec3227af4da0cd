//! The values in one JSON object.

use std::borrow::Cow;

use dna_runtime::{Error, Result};
use serde_json::value::RawValue;

use super::field::{Field, NAMES};
use super::row::Row;
use super::value::Number;
use crate::vmd::error::{error, within};

/// The JSON of each member, by its field.
pub(super) struct Members<'a>([Option<&'a str>; NAMES.len()]);

impl Default for Members<'_> {
    fn default() -> Self {
        Self([None; NAMES.len()])
    }
}

impl<'a> Members<'a> {
    #[inline]
    pub fn set(&mut self, field: Field, json: &'a str) -> Result<()> {
        self.0[field.id].replace(json).map_or(Ok(()), |_| Err(given_twice(field.name)))
    }

    #[inline]
    pub fn raw(&self, field: Field) -> Option<&'a str> {
        self.0[field.id].filter(|&json| json != "null")
    }
}

impl Row for Members<'_> {
    #[inline]
    fn text<T>(&self, field: Field, take: impl FnOnce(&str) -> T) -> Result<Option<T>> {
        let Some(json) = self.raw(field) else { return Ok(None) };
        Ok(Some(take(&scalar(json).map_err(|cause| within(field.name, cause))?)))
    }

    #[inline]
    fn optional<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.text(field, |text| parse(text.trim_ascii()).map_err(|cause| within(field.name, cause)))?
            .transpose()
    }

    #[inline(always)]
    fn array<T: Number, const N: usize>(&self, field: Field) -> Result<Option<[T; N]>> {
        let Some(json) = self.raw(field) else { return Ok(None) };
        plain_array(json).map_or_else(|| any_array(field, json), Ok).map(Some)
    }
}

#[inline(always)]
fn plain_array<T: Number, const N: usize>(json: &str) -> Option<[T; N]> {
    let (mut values, mut rest) = ([T::default(); N], json.as_bytes());
    for (part, value) in values.iter_mut().enumerate() {
        (*value, rest) =
            T::plain(rest.strip_prefix(if part == 0 { b"[" } else { b"," })?.trim_ascii_start())?;
    }
    (rest.trim_ascii_start() == b"]").then_some(values)
}

#[cold]
fn any_array<T: Number, const N: usize>(field: Field, json: &str) -> Result<[T; N]> {
    let items = serde_json::from_str::<Vec<&RawValue>>(json).ok().filter(|items| items.len() == N);
    let items = items.ok_or_else(|| error!(Value, "`{}` must be an array of {N} numbers", field.name))?;
    let mut values = [T::default(); N];
    for (part, (value, item)) in values.iter_mut().zip(items).enumerate() {
        *value = scalar(item.get())
            .and_then(|text| T::parse(text.trim()))
            .map_err(|cause| within(field.column(part), cause))?;
    }
    Ok(values)
}

/// The text of a string, a number or a boolean.
#[inline]
pub(super) fn scalar(json: &str) -> Result<Cow<'_, str>> {
    match json.as_bytes() {
        [b'"', text @ .., _] if !text.contains(&b'\\') => Ok(json[1..json.len() - 1].into()),
        [b'"', ..] => serde_json::from_str::<String>(json).map(Cow::Owned).map_err(invalid),
        [b'[' | b'{', ..] | b"null" => Err(error!(Value, "a single value is needed here")),
        _ => Ok(json.into()),
    }
}

#[cold]
pub(super) fn given_twice(name: &str) -> Error {
    error!(Value, "`{name}` is given twice")
}

pub(super) fn invalid(cause: serde_json::Error) -> Error {
    error!(Damaged, "invalid JSON: {cause}")
}
