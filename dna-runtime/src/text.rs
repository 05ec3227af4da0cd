//! Text that comes from a file, or goes to a terminal.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

/// How much of a file is looked at to tell UTF-16 that has no mark.
const SAMPLE: usize = 4096;

/// A text file's bytes without a byte order mark, and converted if they are UTF-16.
///
/// They are not checked: what was no character before is an invalid byte afterwards.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (units, is_big) = match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => return rest.into(),
        [0xff, 0xfe, rest @ ..] => (rest, false),
        [0xfe, 0xff, rest @ ..] => (rest, true),
        _ => match unmarked_order(&bytes[..bytes.len().min(SAMPLE)]) {
            Some(is_big) => (bytes, is_big),
            None => return bytes.into(),
        },
    };
    let ((pairs, odd), mut text) = (units.as_chunks(), Vec::with_capacity(units.len() / 2));
    let unit = if is_big { u16::from_be_bytes } else { u16::from_le_bytes };
    for letter in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match letter {
            Ok(letter) => text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(_) => text.push(0xff),
        }
    }
    text.extend(odd.iter().map(|_| 0xff));
    text.into()
}

/// Punctuation and line ends are ASCII, so in UTF-16 the zeros gather in the high bytes. They start in the first line.
fn unmarked_order(sample: &[u8]) -> Option<bool> {
    let before = &sample[..sample.iter().position(|&byte| byte == 0)?];
    let [even, odd] =
        [0, 1].map(|first| sample.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count());
    let starts_as_ascii = before.len() > 3 && before.is_ascii() && before.contains(&b'\n');
    (!starts_as_ascii && even.max(odd) > 2 * even.min(odd) + 1).then_some(even > odd)
}

/// Whether a character steers a terminal, or changes the order in which the text around it is shown.
fn steers(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\n' | '\t'))
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each such character as an escape like `\u001b`, which inside a JSON string still means that character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        // Writing to a string cannot fail.
        _ = if steers(letter) {
            write!(shown, "\\u{:04x}", u32::from(letter))
        } else {
            shown.write_char(letter)
        };
    }
    shown.into()
}

pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    core::ffi::CStr::from_bytes_until_nul(bytes).map_or(bytes, core::ffi::CStr::to_bytes)
}
