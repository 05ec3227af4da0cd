//! The values of `#[derive(Dna)]` types that SDNA has no primitive for.
#![cfg_attr(not(feature = "std"), allow(dead_code))]

use alloc::format;
use alloc::string::{String, ToString};

use crate::sdna::forms::Atom;

/// A `char` is its UTF-8, and then zeros.
pub(crate) fn read_char(bytes: &[u8]) -> Option<char> {
    let mut letters = str::from_utf8(bytes).ok()?.chars();
    letters.next().filter(|_| letters.all(|letter| letter == '\0'))
}

impl Atom {
    /// `None` if the bytes are not valid.
    pub(crate) fn to_text(self, bytes: &[u8]) -> Option<String> {
        Some(match self {
            Self::Char => read_char(bytes)?.into(),
            Self::U128 => u128::from_le_bytes(bytes.try_into().ok()?).to_string(),
            Self::I128 => i128::from_le_bytes(bytes.try_into().ok()?).to_string(),
            Self::Uuid => {
                let hex = format!("{:032x}", u128::from_be_bytes(bytes.try_into().ok()?));
                [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-")
            }
        })
    }

    /// The way back.
    pub(crate) fn write_text(self, text: &str, out: &mut [u8]) -> Option<()> {
        match self {
            Self::Char => {
                out.fill(0);
                text.parse::<char>().ok()?.encode_utf8(out);
            }
            Self::U128 => out.copy_from_slice(&text.parse::<u128>().ok()?.to_le_bytes()),
            Self::I128 => out.copy_from_slice(&text.parse::<i128>().ok()?.to_le_bytes()),
            Self::Uuid => {
                let hex =
                    Some(text.replace('-', "")).filter(|hex| hex.len() == 32 && !hex.starts_with('+'))?;
                out.copy_from_slice(&u128::from_str_radix(&hex, 16).ok()?.to_be_bytes());
            }
        }
        Some(())
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Self::U128 | Self::I128)
    }
}
