//! Single values as text, in both directions.

use std::fmt::{self, Write};

use dna_runtime::Result;

use crate::vmd::error::error;

/// Bytes start with a word so that a spreadsheet does not take `1414e0` for a number.
const HEX: &str = "hex:";
const NAN_BITS: &str = "nan:";

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Text(&'a str),
    Bytes(&'a [u8]),
    Whole(u32),
    Float(f32),
    /// A switch, which a file may store as any byte.
    Flag(u8),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => f.write_str(text),
            Self::Bytes(bytes) => {
                f.write_str(HEX)?;
                let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
                digits
                    .filter_map(|digit| char::from_digit(digit.into(), 16))
                    .try_for_each(|digit| f.write_char(digit))
            }
            Self::Whole(number) => write!(f, "{number}"),
            Self::Float(number) if number.is_nan() => write!(f, "{NAN_BITS}{:08x}", number.to_bits()),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Flag(byte @ 0..=1) => write!(f, "{}", byte == 1),
            Self::Flag(byte) => write!(f, "{byte}"),
        }
    }
}

pub(super) fn without_trailing_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

pub(super) fn bytes(text: &str) -> Result<Vec<u8>> {
    let digits = text.strip_prefix(HEX).map(|digits| digits.as_bytes().chunks(2));
    let digit = |pair: &[u8], at: usize| char::from(*pair.get(at)?).to_digit(16);
    let bytes = digits
        .and_then(|pairs| pairs.map(|pair| Some((digit(pair, 0)? * 16 + digit(pair, 1)?) as u8)).collect());
    bytes.ok_or_else(|| error!(Value, "bytes are written as `{HEX}` and pairs of hexadecimal digits"))
}

pub(super) fn float(text: &str) -> Result<f32> {
    let bits = text.strip_prefix(NAN_BITS).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    match bits.map(f32::from_bits).filter(|number| number.is_nan()).or_else(|| text.parse().ok()) {
        Some(number) if number.is_infinite() && text.contains(|letter: char| letter.is_ascii_digit()) => {
            Err(error!(Value, "`{text}` is too large for a 32-bit float"))
        }
        Some(number) => Ok(number),
        None => Err(error!(Value, "`{text}` is not a number")),
    }
}

/// Takes `30.0` and `3E+01` too, which spreadsheets and scripts write.
pub(super) fn whole(text: &str, most: u32) -> Result<u32> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.fract() == 0.0 && (0.0..=most.into()).contains(number));
    number
        .map(|number| number as u32)
        .ok_or_else(|| error!(Value, "`{text}` is not a whole number from 0 to {most}"))
}

pub(super) fn byte(text: &str) -> Result<u8> {
    Ok(whole(text, u8::MAX.into())? as u8)
}

/// A spreadsheet saves true and false in its own language.
pub(super) fn flag(text: &str) -> Result<u8> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "wahr" | "vrai" | "verdadero" | "verdadeiro" | "vero" | "waar" | "истина" => {
            Ok(1)
        }
        "false" | "no" | "off" | "falsch" | "faux" | "falso" | "onwaar" | "ложь" => Ok(0),
        _ => byte(text).map_err(|_| error!(Value, "`{text}` is not true, false, 1 or 0")),
    }
}
