//! The signature and the model name, in both versions.

use std::mem::offset_of;

use bytemuck::bytes_of;
use dna_runtime::{DnaStruct, Result, Text};

use super::Encoding;
use super::encoding::padded;
use super::error::error;
use crate::dna::{VmdHeader, VmdHeaderV1};

// The records are cast from the file's bytes, so on a big-endian target every number would be wrong.
const _: () = assert!(cfg!(target_endian = "little"), "VMD records need a little-endian target");

const SIGNATURE_LEN: usize = offset_of!(VmdHeader, model);
pub(super) const MODEL_LEN: usize = offset_of!(VmdHeader, bone_count) - SIGNATURE_LEN;

/// What a writer leaves out if it stores the signature's text alone.
pub(super) const UNPADDED_BY: usize = SIGNATURE_LEN - Version::SIGNATURE_TEXT_LEN;

/// The layout of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Version {
    /// Version 1, whose model name is half as long.
    V1,
    /// Version 1 with short camera records: one curve a key, and no field of view.
    V1ShortCamera,
    /// Version 2, which nearly every file is.
    #[default]
    V2,
}

impl Version {
    pub(super) const SIGNATURE_TEXT_LEN: usize = 25;

    /// 1 or 2.
    pub const fn number(self) -> u8 {
        if matches!(self, Self::V2) { 2 } else { 1 }
    }

    /// The signature's field, zero-filled.
    fn signature(self) -> Text<SIGNATURE_LEN> {
        if self == Self::V2 { VmdHeader::default().signature } else { VmdHeaderV1::default().signature }
    }

    fn of(bytes: &[u8]) -> Option<Self> {
        [Self::V2, Self::V1].into_iter().find(|version| bytes.starts_with(version.signature().as_bytes()))
    }

    /// The header's length without the bone count.
    pub(super) fn header_len(self) -> usize {
        if self == Self::V2 { offset_of!(VmdHeader, bone_count) } else { offset_of!(VmdHeaderV1, bone_count) }
    }

    pub(super) fn header_name(self) -> &'static str {
        if self == Self::V2 { VmdHeader::NAME } else { VmdHeaderV1::NAME }
    }
}

/// Whether `bytes` start with the signature of either version.
///
/// ```
/// assert!(dna_headers::vmd::is_vmd(b"Vocaloid Motion Data 0002"));
/// assert!(!dna_headers::vmd::is_vmd(b"BLENDER"));
/// ```
pub fn is_vmd(bytes: &[u8]) -> bool {
    Version::of(bytes).is_some()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Header<'a> {
    pub version: Version,
    /// What follows the signature in its field.
    pub signature_end: &'a [u8],
    pub model: Text<MODEL_LEN>,
}

impl<'a> Header<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let Some(version) = Version::of(bytes) else {
            let expected = Version::V2.signature();
            let found = match bytes[..bytes.len().min(expected.as_bytes().len())].escape_ascii() {
                _ if bytes.is_empty() => "is empty".to_owned(),
                start => format!("starts with \"{start}\""),
            };
            return Err(error!(
                UnknownFormat,
                "header at offset 0: the signature of a VMD motion is \"{expected}\", but the file {found}"
            ));
        };
        let (len, found) = (version.header_len(), bytes.len());
        let model = bytes.get(SIGNATURE_LEN..len).and_then(padded).ok_or_else(|| {
            error!(Damaged, "header at offset 0: it takes {len} bytes, but the file ends at offset {found}")
        })?;
        Ok(Self {
            version,
            signature_end: &bytes[version.signature().as_bytes().len()..SIGNATURE_LEN],
            model,
        })
    }

    pub fn to_bytes(self, encoding: Encoding) -> Result<Vec<u8>> {
        let signature = [self.version.signature().as_bytes(), self.signature_end].concat();
        let signature: Text<SIGNATURE_LEN> = padded(&signature)
            .ok_or_else(|| error!(Value, "the signature and its end take more than {SIGNATURE_LEN} bytes"))?;
        let (len, room) = (self.model.as_bytes().len(), self.version.header_len() - SIGNATURE_LEN);
        if len > room {
            let name = encoding.decode(&self.model);
            return Err(error!(
                Value,
                "the model name `{name}` takes {len} bytes, but version 1 holds {room}"
            ));
        }
        Ok([bytes_of(&signature), &self.model.raw()[..room]].concat())
    }
}
