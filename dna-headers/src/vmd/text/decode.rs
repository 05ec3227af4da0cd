//! Finds how a text file is encoded.

use std::borrow::Cow;

use dna_runtime::Result;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::vmd::Encoding;
use crate::vmd::error::error;

/// Takes UTF-8 and UTF-16, with or without a byte order mark, and otherwise `legacy`.
pub(super) fn decode(bytes: &[u8], legacy: Encoding) -> Result<Cow<'_, str>> {
    if crate::vmd::is_vmd(bytes) {
        return Err(error!(UnknownFormat, "this is a binary VMD motion, not text"));
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(error!(
            UnknownFormat,
            "this is a workbook or an archive, not text; save the sheet as CSV"
        ));
    }
    let (encoding, mark_len) =
        match encoding_rs::Encoding::for_bom(bytes).or_else(|| Some((unmarked_utf16(bytes)?, 0))) {
            Some(found) => found,
            None => match UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
                Some(text) => return Ok(text),
                None => (legacy.0, 0),
            },
        };
    let (text, malformed) = encoding.decode_without_bom_handling(&bytes[mark_len..]);
    if malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
        let tried =
            if encoding == legacy.0 { format!("UTF-8 or {legacy}") } else { encoding.name().to_owned() };
        return Err(error!(
            Damaged,
            "line {line}: the text is not {tried}; save it as UTF-8, or name its encoding"
        ));
    }
    Ok(text)
}

fn unmarked_utf16(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    // Delimiters and line ends are ASCII, so in UTF-16 the zeros gather in the high bytes.
    let zeros = |parity| bytes.iter().take(4096).skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        // A single zero is a stray byte.
        (even, odd) if even + odd < 2 => None,
        (even, odd) => Some(if even > odd { UTF_16BE } else { UTF_16LE }),
    }
}

/// The line that a byte is on, counted from 1, whichever of the three line ends the text has.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let count = |end: u8| before.iter().filter(|&&byte| byte == end).count();
    1 + count(b'\n').max(count(b'\r'))
}
