//! Writes a motion as VMD.

use std::borrow::Cow;
use std::path::Path;

use bytemuck::{bytes_of, cast_slice};
use dna_runtime::Result;

use super::error::error;
use super::header::Header;
use super::section::Count;
use super::{Motion, Section, Version, View};
use crate::dna::VmdPropertyFrame;

impl Motion {
    /// The bytes of the file.
    ///
    /// It fails if version 1 cannot hold the model name or a camera key, or if the [tail](Self::tail) would be
    /// read back as keys.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.pieces()?.concat())
    }

    /// Writes a VMD file. After a failure or a crash, an existing file is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        dna_runtime::file::write_atomic_with(path.as_ref(), |out| {
            self.pieces()?.iter().try_for_each(|piece| Ok(out.write_all(piece)?))
        })
    }

    /// The file in order. The large pieces are the motion's own memory.
    fn pieces(&self) -> Result<Vec<Cow<'_, [u8]>>> {
        let header = Header { version: self.version, signature_end: &self.signature_end, model: self.model };
        let mut pieces = vec![header.to_bytes(self.encoding)?.into()];
        // The same file without its bone and morph keys, which cannot change how the rest is read.
        let mut outline = pieces.clone();
        for section in Section::ALL {
            let Some(len) = self.count(section) else { break };
            let both = [count(section, len)?.to_le_bytes().to_vec().into(), self.records(section)?];
            if section <= Section::Morph {
                outline.push(Cow::Borrowed(&[0; size_of::<Count>()][..]));
            } else {
                outline.extend(both.clone());
            }
            pieces.extend(both);
        }
        if !self.tail.is_empty() || self.version != Version::V2 {
            outline.push(self.tail.as_slice().into());
            self.check_reads_back(&outline.concat())?;
        }
        pieces.push(self.tail.as_slice().into());
        Ok(pieces)
    }

    fn records(&self, section: Section) -> Result<Cow<'_, [u8]>> {
        let mut built = Vec::new();
        match section {
            Section::Bone => return Ok(cast_slice(&self.bones).into()),
            Section::Morph => return Ok(cast_slice(&self.morphs).into()),
            Section::Light => return Ok(cast_slice(&self.lights).into()),
            Section::Shadow => return Ok(cast_slice(&self.shadows).into()),
            Section::Camera if self.version != Version::V1ShortCamera => {
                return Ok(cast_slice(&self.cameras).into());
            }
            Section::Camera => {
                for key in &self.cameras {
                    let short = key.to_short().ok_or_else(|| {
                        error!(Value, "the camera key at frame {} has a field of view, a projection or several curves, which a short version 1 record cannot hold; use version 2", key.frame())
                    })?;
                    built.extend(bytes_of(&short));
                }
            }
            Section::Property => {
                for key in &self.properties {
                    let ik_count = count(section, key.ik.len())?;
                    built.extend(bytes_of(&VmdPropertyFrame {
                        frame: key.frame,
                        visible: key.visible,
                        ik_count,
                    }));
                    built.extend(cast_slice::<_, u8>(&key.ik));
                }
            }
        }
        Ok(built.into())
    }

    /// Neither a tail nor the size of version 1 camera records is marked, so a reader could mistake them.
    fn check_reads_back(&self, outline: &[u8]) -> Result<()> {
        let same = View::parse(outline).is_ok_and(|view| {
            view.tail().len() == self.tail.len()
                && (self.cameras.is_empty() || view.version() == self.version)
        });
        match self.tail.len() {
            _ if same => Ok(()),
            0 => Err(error!(
                Value,
                "these version 1 camera records would be read back at the other size; use version 2"
            )),
            len => Err(error!(
                Value,
                "the tail of {len} bytes would be read back as keys; remove it, or keep all six sections"
            )),
        }
    }
}

fn count(section: Section, len: usize) -> Result<Count> {
    Count::try_from(len).map_err(|_| error!(Limit, "{len} {section} records are more than a file can count"))
}
