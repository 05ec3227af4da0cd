//! Names as text.

use std::fmt;
use std::str::FromStr;

use dna_runtime::{Error, Result, Text};

use super::error::error;

/// How the bytes of names are read as text. A file does not say, so the user chooses.
///
/// ```
/// use dna_headers::{dna::VmdMorphFrame, vmd::Encoding};
///
/// let mut key = VmdMorphFrame::default();
/// key.name = Encoding::CP932.encode("あ")?;
/// assert_eq!(key.name.as_bytes(), [0x82, 0xA0]);
///
/// let chinese: Encoding = "gbk".parse()?;
/// key.name = chinese.encode("眨眼")?;
/// assert_eq!(chinese.decode(&key.name), "眨眼");
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl Encoding {
    /// Japanese Windows text, which is what MMD writes. This is the default.
    pub const CP932: Self = Self(encoding_rs::SHIFT_JIS);

    /// The text before the name's first NUL, with U+FFFD for bytes that make no character.
    pub fn decode<const N: usize>(self, name: &Text<N>) -> String {
        self.0.decode_without_bom_handling(name.as_bytes()).0.into_owned()
    }

    /// A name that holds `text`, which may fill all `N` bytes. It fails rather than cut or replace anything.
    pub fn encode<const N: usize>(self, text: &str) -> Result<Text<N>> {
        let bytes = self.bytes(text)?;
        padded(&bytes).ok_or_else(|| {
            error!(Value, "the name `{text}` takes {} bytes in {self}, but the field holds {N}", bytes.len())
        })
    }

    pub(super) fn bytes(self, text: &str) -> Result<Vec<u8>> {
        let (bytes, _, unmappable) = self.0.encode(text);
        if !unmappable && !bytes.contains(&0) {
            return Ok(bytes.into_owned());
        }
        let culprit = text.chars().find(|&letter| self.0.encode(letter.encode_utf8(&mut [0; 4])).2);
        Err(match culprit {
            Some(letter) => {
                let code = u32::from(letter);
                error!(
                    Value,
                    "the name `{text}` has `{letter}` (U+{code:04X}), which {self} lacks; choose another name or encoding"
                )
            }
            None => error!(Value, "the name {text:?} has a NUL, which would end it"),
        })
    }

    /// Another encoding that the names seem to be in. This is only ever a hint: short names can fit several.
    pub(super) fn likelier(self, names: &[u8]) -> Option<Self> {
        use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
        use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, UTF_8};

        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(names, true);
        let guess = detector.guess(None, Utf8Detection::Allow);
        // The detector takes any half-width katakana for another language, so names must first fail to be words:
        // by a byte that makes no character, a character for private use, or half-width punctuation.
        let is_odd = |letter| matches!(letter, '\u{FFFD}' | '\u{E000}'..='\u{F8FF}' | '｡'..='､');
        let is_garbled = self.0.decode_without_bom_handling(names).0.contains(is_odd);
        let is_likelier = if guess == UTF_8 {
            !names.is_ascii()
        } else {
            is_garbled && [SHIFT_JIS, GBK, BIG5, EUC_KR].contains(&guess)
        };
        (is_likelier && guess != self.0).then_some(Self(guess))
    }
}

/// `bytes` and then zeros, if they fit.
pub(super) fn padded<const N: usize>(bytes: &[u8]) -> Option<Text<N>> {
    let mut raw = [0; N];
    raw.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some(Text::from_raw(raw))
}

impl Default for Encoding {
    fn default() -> Self {
        Self::CP932
    }
}

impl FromStr for Encoding {
    type Err = Error;

    /// Takes a WHATWG label such as `gbk`, or the Windows code page of an East Asian language, such as `cp932`.
    fn from_str(label: &str) -> Result<Self> {
        let found = match label.trim().to_ascii_lowercase().as_str() {
            "cp932" => Some(encoding_rs::SHIFT_JIS),
            "cp936" => Some(encoding_rs::GBK),
            "cp949" => Some(encoding_rs::EUC_KR),
            "cp950" => Some(encoding_rs::BIG5),
            other => encoding_rs::Encoding::for_label(other.as_bytes()),
        };
        // A name ends at its first zero byte, which rules out UTF-16.
        found.filter(|found| found.is_ascii_compatible()).map(Self).ok_or_else(|| {
            error!(Value, "`{label}` is not an encoding for names; try cp932, gbk, big5, euc-kr or utf-8")
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::CP932 { "CP932" } else { self.0.name() })
    }
}
