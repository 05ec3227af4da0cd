//! Between the values that callers see and those that generated accessors take.

use std::vec::Vec;

use super::{Kind, Property};
use crate::document::{Document, Type};
use crate::error::{Error, Result, error};
use crate::nearest::did_you_mean;
use crate::sdna::StructId;
use crate::value::Value;

impl Property {
    /// The array of these dimensions whose first element is at `start`, or that one element.
    #[inline]
    pub(super) fn gather(
        &self,
        dimensions: &[usize],
        start: usize,
        element: &impl Fn(usize) -> Value,
    ) -> Value {
        if dimensions.is_empty() {
            self.present(element(start))
        } else {
            self.gather_rows(dimensions, start, element)
        }
    }

    fn gather_rows(&self, dimensions: &[usize], start: usize, element: &impl Fn(usize) -> Value) -> Value {
        let stride: usize = dimensions[1..].iter().product();
        Value::List(
            (0..dimensions[0])
                .map(|row| self.gather(&dimensions[1..], start + row * stride, element))
                .collect(),
        )
    }

    #[inline]
    fn present(&self, stored: Value) -> Value {
        let items = || self.items().iter();
        match (self.kind(), &stored) {
            (Kind::Enum, &Value::Int(n)) => {
                items().find(|item| item.value == n).map_or(stored, |item| item.name.into())
            }
            (Kind::Flags, &Value::Int(n)) => Value::List(
                items().filter(|item| n & item.value == item.value).map(|item| item.name.into()).collect(),
            ),
            _ => stored,
        }
    }

    /// Checks each element of `value`, and appends it in the form that is stored.
    pub(super) fn flatten(
        &self,
        dimensions: &[usize],
        value: &Value,
        doc: &Document,
        out: &mut Vec<Value>,
    ) -> Result<()> {
        match (dimensions, value) {
            ([], _) => out.push(self.accept(value, doc)?),
            ([len, inner @ ..], Value::List(rows)) if rows.len() == *len => {
                rows.iter().try_for_each(|row| self.flatten(inner, row, doc, out))?;
            }
            ([len, ..], _) => {
                return Err(error!(Value, "`{}` takes a list of {len} values, not {value}", self.name()));
            }
        }
        Ok(())
    }

    /// One element, in the form that is stored.
    #[inline]
    pub(super) fn accept(&self, value: &Value, doc: &Document) -> Result<Value> {
        match (self.kind(), value) {
            (Kind::Float, &Value::Float(x)) if !x.is_nan() => Ok(Value::Float(x)),
            (Kind::Int, &Value::Int(n)) => Ok(Value::Int(n)),
            (Kind::Bool, &Value::Bool(flag)) => Ok(Value::Bool(flag)),
            _ => self.accept_other(value, doc),
        }
    }

    fn accept_other(&self, value: &Value, doc: &Document) -> Result<Value> {
        match (self.kind(), value) {
            (Kind::Float, &Value::Int(n)) => Ok(Value::Float(n as f64)),
            (Kind::String, Value::Text(text))
                if self.0.text_len > 0 && (text.len() >= self.0.text_len || text.contains('\0')) =>
            {
                Err(error!(
                    Value,
                    "{value} does not fit in `{}`, which holds {} bytes and no NUL",
                    self.name(),
                    self.0.text_len - 1
                ))
            }
            (Kind::String, Value::Text(_)) | (Kind::Pointer, Value::Null) => Ok(value.clone()),
            (Kind::Enum, Value::Text(name)) => self.item(name).map(Value::Int),
            (Kind::Enum, &Value::Int(n)) if self.items().iter().any(|item| item.value == n) => {
                Ok(Value::Int(n))
            }
            (Kind::Flags, Value::List(names)) => {
                let flags =
                    names.iter().map(|name| self.item(name.as_str().ok_or_else(|| self.wrong_type(value))?));
                flags.into_iter().try_fold(0, |all, flag| Ok(all | flag?)).map(Value::Int)
            }
            (Kind::Pointer, Value::Pointer(pointer)) => {
                match self.0.pointee {
                    Some(index) => doc.bytes(pointer.handle(), Type::Struct(StructId(index)).one()).map(drop),
                    None => doc.type_of(*pointer).map(drop),
                }
                .map_err(|error| error.within(std::format!("`{}`", self.name())))?;
                Ok(value.clone())
            }
            _ => Err(self.wrong_type(value)),
        }
    }

    fn item(&self, name: &str) -> Result<i128> {
        self.items().iter().find(|item| item.name == name).map(|item| item.value).ok_or_else(|| {
            error!(
                Value,
                "`{}` has no item `{name}`{}",
                self.name(),
                did_you_mean(name, self.items().iter().map(|item| item.name))
            )
        })
    }

    #[cold]
    fn wrong_type(&self, value: &Value) -> Error {
        let wanted = match self.kind() {
            Kind::Bool => "true or false",
            Kind::Int => "an integer",
            Kind::Float => "a number",
            Kind::String => "text",
            Kind::Enum => "the name of one of its items",
            Kind::Flags => "a list of the names of its flags",
            Kind::Pointer => "a pointer or null",
            Kind::Struct | Kind::Collection => "no value of its own",
        };
        error!(Value, "`{}` takes {wanted}, not {value}", self.name())
    }

    /// An argument is refused where a property would be clamped: the call might mean something else.
    pub(super) fn require_in_range(&self, value: &Value) -> Result<()> {
        use crate::sdna::primitive::Number::Int;
        let inside = match (value, self.0.range) {
            (Value::Int(n), Some((Int(min), Int(max)))) => (min..=max).contains(n),
            (Value::Float(x), Some((min, max))) => (min.to_f64()..=max.to_f64()).contains(x),
            _ => true,
        };
        let shown = |end| if let Int(n) = end { Value::Int(n) } else { Value::Float(end.to_f64()) };
        match self.0.range.filter(|_| !inside) {
            Some((min, max)) => Err(error!(
                Value,
                "`{}` must be from {} to {}, not {value}",
                self.name(),
                shown(min),
                shown(max)
            )),
            None => Ok(()),
        }
    }
}
