//! Turns a text file into text.

use std::borrow::Cow;

use dna_runtime::Result;
use dna_runtime::internal::to_utf8;
use encoding_rs::UTF_8;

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
    let unicode = to_utf8(bytes);
    let is_unmarked = matches!(unicode, Cow::Borrowed(same) if same.len() == bytes.len());
    let (text, is_malformed) = match unicode {
        Cow::Borrowed(bytes) => UTF_8.decode_without_bom_handling(bytes),
        Cow::Owned(bytes) => String::from_utf8(bytes).map_or_else(
            |invalid| (String::from_utf8_lossy(invalid.as_bytes()).into_owned().into(), true),
            |text| (text.into(), false),
        ),
    };
    let (text, is_malformed) = if is_malformed && is_unmarked {
        legacy.0.decode_without_bom_handling(bytes)
    } else {
        (text, is_malformed)
    };
    if is_malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
        let tried = if is_unmarked { format!("UTF-8 or {legacy}") } else { "valid Unicode".to_owned() };
        return Err(error!(
            Damaged,
            "line {line}: the text is not {tried}; save it as UTF-8, or name its encoding"
        ));
    }
    Ok(text)
}

/// The line that a byte is on, counted from 1, whichever of the three line ends the text has.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let count = |end: u8| before.iter().filter(|&&byte| byte == end).count();
    1 + count(b'\n').max(count(b'\r'))
}
