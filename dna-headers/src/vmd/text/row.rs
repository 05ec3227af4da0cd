//! The named fields of one key, between a record and its JSON object or CSV row.

use std::collections::HashMap;

use dna_runtime::{Error, Result, Text};

use super::field::Field;
use super::value::{self, Number, Value, without_trailing_zeros};
use crate::vmd::encoding::padded;
use crate::vmd::error::error;
use crate::vmd::{Curve, Encoding};

/// Takes the fields of a key that is being written.
pub(super) trait Sink {
    fn put(&mut self, field: Field, values: &[Value<'_>]);

    fn floats<const N: usize>(&mut self, field: Field, values: [f32; N]) {
        self.put(field, &values.map(Value::Float));
    }

    fn curves(&mut self, fields: &[Field], curves: &[Curve]) {
        for (&field, curve) in fields.iter().zip(curves) {
            self.put(field, &curve.coordinates().map(|coordinate| Value::Whole(coordinate.into())));
        }
    }

    fn name<const N: usize>(
        &mut self,
        [text_field, bytes_field]: [Field; 2],
        name: Text<N>,
        encoding: Encoding,
    ) {
        let text = encoding.decode(&name);
        self.put(text_field, &[Value::Text(&text)]);
        if !encoding.encode(&text).is_ok_and(|again: Text<N>| again.raw() == name.raw()) {
            self.put(bytes_field, &[Value::Bytes(without_trailing_zeros(name.raw()))]);
        }
    }
}

#[cold]
pub(super) fn missing(name: &str) -> Error {
    error!(Value, "`{name}` is missing")
}

/// The values of a key that is being read.
pub(super) trait Row {
    /// A name, with its spaces.
    fn text<T>(&self, field: Field, take: impl FnOnce(&str) -> T) -> Result<Option<T>>;

    /// A single value.
    fn optional<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>>;

    /// All parts of a field, or none. Some without the others are an error.
    fn array<T: Number, const N: usize>(&self, field: Field) -> Result<Option<[T; N]>>;

    fn required<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
        self.optional(field, parse)?.ok_or_else(|| missing(field.name))
    }

    #[inline(always)]
    fn floats<const N: usize>(&self, field: Field) -> Result<[f32; N]> {
        self.array(field)?.ok_or_else(|| missing(field.name))
    }

    /// A curve that is left out is MMD's default.
    #[inline(always)]
    fn curves<const N: usize>(&self, fields: &[Field; N]) -> Result<[Curve; N]> {
        let mut curves = [Curve::LINEAR; N];
        for (curve, &field) in curves.iter_mut().zip(fields) {
            *curve = self.array(field)?.map_or(Curve::LINEAR, Curve::from_coordinates);
        }
        Ok(curves)
    }

    /// The bytes count only while the text agrees with them, so that an edit to the text takes effect.
    #[inline(always)]
    fn name<const N: usize>(
        &self,
        [text_field, bytes_field]: [Field; 2],
        names: &mut Encoder,
    ) -> Result<Option<Text<N>>> {
        let raw = self.optional(bytes_field, value::field)?.map(Text::from_raw);
        Ok(self.text(text_field, |text| names.stored(text, raw))?.transpose()?.or(raw))
    }
}

/// Stores names. It remembers them, since a motion repeats a few, and encoding one takes longer than reading its key.
pub(super) struct Encoder {
    pub encoding: Encoding,
    known: HashMap<String, Option<Vec<u8>>>,
}

impl Encoder {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, known: HashMap::new() }
    }

    fn stored<const N: usize>(&mut self, text: &str, raw: Option<Text<N>>) -> Result<Text<N>> {
        let encoding = self.encoding;
        let encoded = match self.known.get(text) {
            Some(known) => known,
            None => self.known.entry(text.to_owned()).or_insert(encoding.bytes(text).ok()),
        };
        let agrees = |raw: &Text<N>| {
            encoded.as_deref() == Some(raw.as_bytes()) || survives_as(&encoding.decode(raw), text)
        };
        if let Some(raw) = raw.filter(agrees) {
            return Ok(raw);
        }
        encoded.as_deref().and_then(padded).map_or_else(|| encoding.encode(text), Ok)
    }
}

/// Saving in a code page turns the characters that it lacks into question marks, which is no edit.
fn survives_as(original: &str, saved: &str) -> bool {
    original.chars().count() == saved.chars().count()
        && original.chars().zip(saved.chars()).all(|(was, is)| was == is || (is == '?' && !was.is_ascii()))
}
