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

/// Fills the start of `bytes`, if they are enough.
fn decode_hex(text: &str, bytes: &mut [u8]) -> Result<()> {
    let wrong = || error!(Value, "bytes are written as `{HEX}` and pairs of hexadecimal digits");
    let (pairs, []) = text.strip_prefix(HEX).ok_or_else(wrong)?.as_bytes().as_chunks() else {
        return Err(wrong());
    };
    if pairs.len() > bytes.len() {
        return Err(error!(Value, "there are more than {} bytes", bytes.len()));
    }
    let mut all_digits = true;
    for (byte, pair) in bytes.iter_mut().zip(pairs) {
        let [high, low]: [u8; 2] = pair.map(|digit: u8| {
            all_digits &= digit.is_ascii_hexdigit();
            (digit & 15) + 9 * (digit >> 6)
        });
        *byte = high << 4 | low;
    }
    all_digits.then_some(()).ok_or_else(wrong)
}

pub(super) fn bytes(text: &str) -> Result<Vec<u8>> {
    let mut bytes = vec![0; text.len().saturating_sub(HEX.len()) / 2];
    decode_hex(text, &mut bytes).map(|()| bytes)
}

/// Bytes, and then zeros.
pub(super) fn field<const N: usize>(text: &str) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    decode_hex(text, &mut bytes).map(|()| bytes)
}

#[inline]
pub(super) fn float(text: &str) -> Result<f32> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).map_or_else(|| unusual_float(text), Ok)
}

#[cold]
fn unusual_float(text: &str) -> Result<f32> {
    let bits = text.strip_prefix(NAN_BITS).and_then(|digits| u32::from_str_radix(digits, 16).ok());
    match bits.map(f32::from_bits).filter(|number| number.is_nan()).or_else(|| text.parse().ok()) {
        Some(number) if number.is_infinite() && text.contains(|letter: char| letter.is_ascii_digit()) => {
            Err(error!(Value, "`{text}` is too large for a 32-bit float"))
        }
        Some(number) => Ok(number),
        None => Err(error!(Value, "`{text}` is not a number")),
    }
}

#[inline]
pub(super) fn whole(text: &str, most: u32) -> Result<u32> {
    text.parse().ok().filter(|&number| number <= most).map_or_else(|| unusual_whole(text, most), Ok)
}

/// Takes `30.0` and `3E+01`, which spreadsheets and scripts write.
#[cold]
fn unusual_whole(text: &str, most: u32) -> Result<u32> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.fract() == 0.0 && (0.0..=most.into()).contains(number));
    number
        .map(|number| number as u32)
        .ok_or_else(|| error!(Value, "`{text}` is not a whole number from 0 to {most}"))
}

#[inline]
pub(super) fn byte(text: &str) -> Result<u8> {
    Ok(whole(text, u8::MAX.into())? as u8)
}

#[inline]
pub(super) fn flag(text: &str) -> Result<u8> {
    match text {
        "1" | "true" => Ok(1),
        "0" | "false" => Ok(0),
        _ => unusual_flag(text),
    }
}

/// A spreadsheet saves true and false in its own language.
#[cold]
fn unusual_flag(text: &str) -> Result<u8> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "wahr" | "vrai" | "verdadero" | "verdadeiro" | "vero" | "waar" | "истина" => {
            Ok(1)
        }
        "false" | "no" | "off" | "falsch" | "faux" | "falso" | "onwaar" | "ложь" => Ok(0),
        _ => byte(text).map_err(|_| error!(Value, "`{text}` is not true, false, 1 or 0")),
    }
}
