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

/// An item of an array. Most of a large file is these.
pub(super) trait Number: Copy + Default {
    /// The number that `text` starts with, if it is written in the plainest way, and what follows it.
    fn plain(text: &[u8]) -> Option<(Self, &[u8])>;
    fn parse(text: &str) -> Result<Self>;
}

/// Adds the digits that `text` starts with to the end of `number`, and gives what follows them.
#[inline(always)]
fn digits<'a>(mut text: &'a [u8], number: &mut u64) -> &'a [u8] {
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        (*number, text) = (number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), rest);
    }
    text
}

impl Number for u8 {
    #[inline(always)]
    fn plain(text: &[u8]) -> Option<(Self, &[u8])> {
        let mut number = 0;
        let rest = digits(text, &mut number);
        Some((number.try_into().ok()?, rest)).filter(|_| (1..=3).contains(&(text.len() - rest.len())))
    }

    fn parse(text: &str) -> Result<Self> {
        byte(text)
    }
}

impl Number for f32 {
    /// Fifteen digits and a power of ten are exact in 64 bits, so their quotient is rounded correctly. Narrowing it
    /// rounds again, which can only go wrong if it lies just between two 32-bit floats.
    #[inline(always)]
    fn plain(text: &[u8]) -> Option<(Self, &[u8])> {
        const POWERS: [f64; 15] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        const HALF: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1);
        let (unsigned, mut number) = (text.strip_prefix(b"-").unwrap_or(text), 0);
        let point = digits(unsigned, &mut number);
        let fraction = point.strip_prefix(b".").unwrap_or(point);
        let rest = digits(fraction, &mut number);
        let (whole_len, fraction_len) = (unsigned.len() - point.len(), fraction.len() - rest.len());
        let size = number.cast_signed() as f64 / POWERS.get(fraction_len)?;
        let is_exact =
            whole_len > 0 && whole_len + fraction_len <= POWERS.len() && size.to_bits() % (2 * HALF) != HALF;
        is_exact.then_some((if unsigned.len() < text.len() { -size } else { size } as f32, rest))
    }

    fn parse(text: &str) -> Result<Self> {
        float(text)
    }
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

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn a_plain_float_is_the_one_that_rust_parses() {
        let halfway = ["16777217", "16777217.0000001", "-0.0", "1.00000005960464", "1.00000005960465", "7."]
            .map(String::from);
        let spread =
            (0..200_000_u64).map(|at| format!("{:.*}", at as usize % 15, at.pow(3) as f64 / 1e13 - 9.0));
        let mut plain = 0;
        for text in halfway.into_iter().chain(spread) {
            if let Some((number, rest)) = f32::plain(text.as_bytes()) {
                assert_eq!(
                    (number.to_bits(), rest.len()),
                    (text.parse::<f32>().unwrap().to_bits(), 0),
                    "{text}"
                );
                plain += 1;
            }
        }
        assert!(plain > 150_000);
    }
}
