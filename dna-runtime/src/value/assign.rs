//! Encodes a plain value as the bytes of a member.
#![cfg(feature = "std")]

use super::{Kind, Type, Value, ValueRef};
use crate::error::{Result, error};
use crate::member::until_nul;
use crate::nearest::did_you_mean;
use crate::sdna::primitive::{Fit, Number};

impl ValueRef<'_> {
    /// `out` starts as a copy of this value's bytes. After an error it is of no use.
    pub(crate) fn encode(self, value: &Value, out: &mut [u8]) -> Result<()> {
        match (self.kind(), self.ty, value) {
            (_, Type::Pointer { .. }, _) => {
                Err(error!(Value, "{self} cannot be set: only a `Document` changes pointers"))
            }
            (Kind::Null, ..) => Err(error!(Pointer, "the path goes through a null pointer")),
            (Kind::Text, _, Value::Text(text)) => {
                if text.len() >= out.len() || text.contains('\0') {
                    let room = out.len().saturating_sub(1);
                    return Err(error!(
                        Value,
                        "{value} does not fit in {self}, which holds {room} bytes and no NUL"
                    ));
                }
                if until_nul(out) != text.as_bytes() {
                    out.fill(0);
                    out[..text.len()].copy_from_slice(text.as_bytes());
                }
                Ok(())
            }
            (Kind::Array | Kind::Text, Type::Primitive(_), Value::List(items))
                if Some(items.len()) == self.len =>
            {
                let size = out.len().checked_div(items.len()).unwrap_or(1);
                let mut parts = items.iter().zip(out.chunks_mut(size)).enumerate();
                parts.try_for_each(|(index, (item, out))| self.element(index).encode(item, out))
            }
            (Kind::Array, Type::Primitive(_), _) => {
                Err(error!(Value, "{self} takes a list of {} values, not {value}", self.len.unwrap_or(0)))
            }
            (Kind::Bool | Kind::Int | Kind::Float, Type::Primitive(primitive), _) => {
                let (number, endian) = (self.number_for(value)?, self.sdna.endian());
                let fit = match self.bits() {
                    Some(bits) => bits.write(primitive, number, out, endian),
                    None => primitive.write(number, out, endian),
                };
                if fit == Fit::Lost {
                    return Err(error!(Value, "{value} does not fit in {self}"));
                }
                Ok(())
            }
            (Kind::Text, ..) => Err(error!(Value, "{self} takes text, not {value}")),
            _ => Err(error!(Value, "{self} cannot be set as a whole: set its members")),
        }
    }

    fn number_for(self, value: &Value) -> Result<Number> {
        let enumeration = self.member.and_then(|member| member.enumeration());
        match (self.kind(), value, enumeration) {
            (Kind::Bool | Kind::Int, &Value::Bool(flag), _) => Ok(Number::Int(flag.into())),
            (Kind::Bool, &Value::Int(n @ (0 | 1)), _) | (Kind::Int, &Value::Int(n), _) => Ok(Number::Int(n)),
            (Kind::Float, &Value::Int(n), _) => Ok(Number::Float(n as f64)),
            (Kind::Int | Kind::Float, &Value::Float(x), _) => Ok(Number::Float(x)),
            (_, Value::Text(name), Some(enumeration)) => {
                enumeration.value_of(name).map(Number::Int).ok_or_else(|| {
                    let hint = did_you_mean(name, enumeration.items.iter().map(|item| item.0.as_str()));
                    error!(Value, "`{}` has no item `{name}`{hint}", enumeration.name)
                })
            }
            (Kind::Bool, ..) => Err(error!(Value, "{self} takes true or false, not {value}")),
            _ => Err(error!(Value, "{self} takes a number, not {value}")),
        }
    }
}
