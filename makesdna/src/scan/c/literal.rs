//! The values of C's number, character and string literals.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

/// The value, and its type unless that is `int` or `double`. `int` and `long` are those types' signed forms.
pub(super) fn number(text: &str, int: Primitive, long: Primitive) -> Option<(Number, Option<Primitive>)> {
    if let Ok(small) = text.parse::<i32>()
        && (small == 0 || !text.starts_with('0'))
    {
        return Some((Number::Int(small.into()), None));
    }
    let text = text.replace('\'', "").to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ if text.contains(['.', 'e']) => {
            let value = match text.strip_suffix('f') {
                Some(single) => single.parse::<f32>().ok()?.into(),
                None => text.trim_end_matches('l').parse().ok()?,
            };
            return Some((Number::Float(value), text.ends_with('f').then_some(Primitive::F32)));
        }
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    let bare = digits.trim_end_matches(['u', 'l']);
    let (value, suffix) = (u64::from_str_radix(bare, radix).ok()?, &digits[bare.len()..]);
    let least = [int.size(), long.size()].get(suffix.matches('l').count()).copied().unwrap_or(8);
    // A decimal literal becomes unsigned only when it is told to, or when nothing else holds it.
    let allowed = |ty: &Primitive| {
        if ty.is_signed() { !suffix.contains('u') } else { suffix.contains('u') || radix != 10 }
    };
    let mut types = [Primitive::I32, Primitive::U32, Primitive::I64].into_iter().filter(allowed);
    let ty = types
        .find(|ty| ty.size() >= least && i128::from(value) <= ty.integer_range().1)
        .unwrap_or(Primitive::U64);
    Some((Number::Int(value.into()), (ty != Primitive::I32).then_some(ty)))
}

/// The bytes between the quotes, with escapes resolved.
pub(super) fn unquote(quoted: &str) -> Option<Vec<u8>> {
    let mut rest = quoted.get(1..quoted.len().checked_sub(1)?)?;
    // The original bytes of a string that was not UTF-8 are gone, so its value is unknown.
    if rest.contains('\u{fffd}') {
        return None;
    }
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let digits = |skip: usize, most: usize, radix: u32| {
            let len = escaped[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
            Some((u32::from_str_radix(&escaped[skip..skip + len], radix).ok()?, skip + len))
        };
        let first = *escaped.as_bytes().first()?;
        let (code, len) = match first {
            b'0'..=b'7' => digits(0, 3, 8)?,
            b'x' | b'U' => digits(1, 8, 16)?,
            b'u' => digits(1, 4, 16)?,
            b'\\' | b'\'' | b'"' | b'?' => (first.into(), 1),
            _ => (7 + "abtnvfr".find(char::from(first))? as u32, 1),
        };
        match first {
            b'u' | b'U' => bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes()),
            _ => bytes.push(code.try_into().ok()?),
        }
        rest = &escaped[len..];
    }
    bytes.extend(rest.as_bytes());
    Some(bytes)
}
