//! The named fields of one key, between a record and its JSON object or CSV row.

use std::borrow::Cow;

use dna_runtime::internal::did_you_mean;
use dna_runtime::{Result, Text};

use super::value::{self, Value, without_trailing_zeros};
use crate::vmd::encoding::padded;
use crate::vmd::error::{error, within};
use crate::vmd::{Curve, Encoding};

/// A JSON member. In CSV it is a column, or one for each of its parts.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Field {
    pub name: &'static str,
    /// The names of an array's items. A single value has none.
    pub parts: &'static [&'static str],
}

impl Field {
    pub const fn single(name: &'static str) -> Self {
        Self { name, parts: &[] }
    }

    pub const fn curve(name: &'static str) -> Self {
        Self { name, parts: &["x1", "y1", "x2", "y2"] }
    }

    pub fn width(self) -> usize {
        self.parts.len().max(1)
    }

    pub fn column(self, part: usize) -> String {
        self.parts.get(part).map_or(self.name.to_owned(), |part| format!("{}_{part}", self.name))
    }

    /// The field of that name, or an error with the nearest ones.
    pub fn find(fields: &[Self], name: &str) -> Result<Self> {
        fields.iter().find(|field| field.name == name).copied().ok_or_else(|| {
            error!(
                Value,
                "there is no field `{name}`{}",
                did_you_mean(name, fields.iter().map(|field| field.name))
            )
        })
    }
}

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

/// The values of a key that is being read, each with its field and its position in that.
#[derive(Default)]
pub(super) struct Row<'a>(pub Vec<(Field, usize, Cow<'a, str>)>);

impl Row<'_> {
    fn cell(&self, field: Field, part: usize) -> Option<&str> {
        self.0.iter().find(|cell| cell.1 == part && cell.0.name == field.name).map(|cell| &*cell.2)
    }

    /// All parts of a field, or none. Some without the others are an error.
    pub fn array<T: Copy + Default, const N: usize>(
        &self,
        field: Field,
        parse: impl Fn(&str) -> Result<T>,
    ) -> Result<Option<[T; N]>> {
        if (0..N).all(|part| self.cell(field, part).is_none()) {
            return Ok(None);
        }
        let mut values = [T::default(); N];
        for (part, value) in values.iter_mut().enumerate() {
            let text =
                self.cell(field, part).ok_or_else(|| error!(Value, "`{}` is missing", field.column(part)))?;
            *value = parse(text.trim()).map_err(|cause| within(field.column(part), cause))?;
        }
        Ok(Some(values))
    }

    pub fn optional<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.cell(field, 0)
            .map(|text| parse(text.trim()).map_err(|cause| within(field.name, cause)))
            .transpose()
    }

    pub fn required<T>(&self, field: Field, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
        self.optional(field, parse)?.ok_or_else(|| error!(Value, "`{}` is missing", field.name))
    }

    pub fn floats<const N: usize>(&self, field: Field) -> Result<[f32; N]> {
        self.array(field, value::float)?.ok_or_else(|| error!(Value, "`{}` is missing", field.name))
    }

    /// A curve that is left out is MMD's default.
    pub fn curves<const N: usize>(&self, fields: [Field; N]) -> Result<[Curve; N]> {
        let mut curves = [Curve::LINEAR; N];
        for (curve, field) in curves.iter_mut().zip(fields) {
            *curve = self.array(field, value::byte)?.map_or(Curve::LINEAR, Curve::from_coordinates);
        }
        Ok(curves)
    }

    pub fn raw<const N: usize>(&self, field: Field) -> Result<Option<Text<N>>> {
        self.optional(field, |text| {
            padded(&value::bytes(text)?).ok_or_else(|| error!(Value, "there are more than {N} bytes"))
        })
    }

    /// The bytes count only while the text agrees with them, so that an edit to the text takes effect.
    pub fn name<const N: usize>(
        &self,
        [text_field, bytes_field]: [Field; 2],
        encoding: Encoding,
    ) -> Result<Option<Text<N>>> {
        match (self.cell(text_field, 0), self.raw(bytes_field)?) {
            (Some(text), Some(raw)) if survives_as(&encoding.decode(&raw), text) => Ok(Some(raw)),
            (Some(text), _) => encoding.encode(text).map(Some),
            (None, raw) => Ok(raw),
        }
    }
}

/// Saving in a code page turns the characters that it lacks into question marks, which is no edit.
fn survives_as(original: &str, saved: &str) -> bool {
    original.chars().count() == saved.chars().count()
        && original.chars().zip(saved.chars()).all(|(was, is)| was == is || (is == '?' && !was.is_ascii()))
}
