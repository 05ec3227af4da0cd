//! Finds the sections in a file's bytes.

use std::cmp::Reverse;

use bytemuck::{Pod, bytes_of, cast_slice};
use dna_runtime::internal::with_capacity;
use dna_runtime::{DnaStruct, Error, Result, Text};

use super::error::error;
use super::header::{Header, MODEL_LEN, UNPADDED_BY};
use super::section::Count;
use super::{Motion, Property, Section, Version};
use crate::dna::{
    VmdBoneFrame, VmdCameraFrame, VmdCameraFrameV1, VmdIkState, VmdLightFrame, VmdMorphFrame,
    VmdPropertyFrame, VmdShadowFrame,
};

/// A motion that borrows its records from the file's bytes, at any alignment.
///
/// Making one allocates nothing and looks at no bone key. An absent section is an empty slice; [`View::count`]
/// tells the two apart.
///
/// ```
/// use dna_headers::dna::VmdCameraFrame;
/// use dna_headers::vmd::{Motion, Section, View};
///
/// let mut motion = Motion::default();
/// motion.cameras.push(VmdCameraFrame::new(12));
/// motion.last_section = Some(Section::Camera);
/// let bytes = motion.to_bytes()?;
///
/// let view = View::parse(&bytes)?;
/// assert_eq!(view.cameras().next().map(|key| key.frame), Some(12));
/// assert_eq!((view.count(Section::Bone), view.count(Section::Light)), (Some(0), None));
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    bytes: &'a [u8],
    header: Header<'a>,
    runs: [Option<Run>; Section::ALL.len()],
    tail_start: usize,
}

const RECOVER: &str = "; with `--recover`, a `vmd` command looks for the keys that are there";

/// The tables of the VMD structs alone.
#[allow(dead_code, unreachable_pub)]
mod tables {
    include!(concat!(env!("OUT_DIR"), "/vmd/dna.rs"));
}

/// Where a section's records are.
#[derive(Clone, Copy, Debug)]
struct Run {
    count: usize,
    start: usize,
    end: usize,
}

impl<'a> View<'a> {
    /// Finds the sections.
    ///
    /// A wrong signature, or a bone or morph section that is cut short, is an error. A later section that
    /// cannot be read becomes the [tail](Self::tail), because real files have those.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::read(bytes)?;
        let view = Self::with_header(bytes, header).map_err(|cause| {
            if !Self::is_unpadded(bytes, header) {
                return cause;
            }
            let len = Version::SIGNATURE_TEXT_LEN;
            error!(
                Damaged,
                "header at offset 0: the signature has {len} bytes, not {}{RECOVER}",
                len + UNPADDED_BY
            )
        })?;
        if header.version != Version::V1 {
            return Ok(view);
        }
        // Version 1 does not say how long its camera records are, so the size that explains more wins.
        let short = Self::with_header(bytes, Header { version: Version::V1ShortCamera, ..header })?;
        let fit = |view: &Self| (view.tail().is_empty(), view.last_section(), Reverse(view.tail().len()));
        let both_whole = view.tail().is_empty() && short.tail().is_empty();
        Ok(if !both_whole && fit(&short) > fit(&view) { short } else { view })
    }

    fn with_header(bytes: &'a [u8], header: Header<'a>) -> Result<Self> {
        Self::starting_at(header.version.header_len(), bytes, header)
    }

    /// Whether a file that does not fit would do so if its signature were padded.
    pub(super) fn is_unpadded(bytes: &'a [u8], header: Header<'a>) -> bool {
        Self::starting_at(header.version.header_len() - UNPADDED_BY, bytes, header)
            .is_ok_and(|view| view.tail().is_empty() && Self::with_header(bytes, header).is_err())
    }

    fn starting_at(offset: usize, bytes: &'a [u8], header: Header<'a>) -> Result<Self> {
        let mut view = Self { bytes, header, runs: Default::default(), tail_start: offset };
        for section in Section::ALL {
            if view.tail().is_empty() {
                break;
            }
            match measure(section, header.version, view.tail(), view.tail_start) {
                Ok((count, len)) => {
                    let (start, end) = (view.tail_start + size_of::<Count>(), view.tail_start + len);
                    view.runs[section as usize] = Some(Run { count, start, end });
                    view.tail_start = end;
                }
                Err(fault) if section <= Section::Morph => return Err(fault.into()),
                Err(_) => break,
            }
        }
        Ok(view)
    }

    /// The file's layout.
    pub fn version(&self) -> Version {
        self.header.version
    }

    /// The model that the motion was made for.
    pub fn model(&self) -> Text<MODEL_LEN> {
        self.header.model
    }

    /// How many keys a section has, or `None` if the file ends before it.
    pub fn count(&self, section: Section) -> Option<usize> {
        self.runs[section as usize].map(|run| run.count)
    }

    fn last_section(&self) -> Option<Section> {
        Section::ALL.into_iter().rfind(|&section| self.count(section).is_some())
    }

    pub(super) fn range(&self, section: Section) -> std::ops::Range<usize> {
        self.runs[section as usize].map_or(0..0, |run| run.start..run.end)
    }

    fn section(&self, section: Section) -> &'a [u8] {
        &self.bytes[self.range(section)]
    }

    /// The bone keys, in file order.
    pub fn bones(&self) -> &'a [VmdBoneFrame] {
        cast_slice(self.section(Section::Bone))
    }

    /// The morph keys, in file order.
    pub fn morphs(&self) -> &'a [VmdMorphFrame] {
        cast_slice(self.section(Section::Morph))
    }

    /// The camera keys, in file order. They come by value, because a short version 1 record is widened.
    pub fn cameras(&self) -> impl Iterator<Item = VmdCameraFrame> + use<'a> {
        let bytes = self.section(Section::Camera);
        let (full, short): (&[VmdCameraFrame], &[VmdCameraFrameV1]) = match self.version() {
            Version::V1ShortCamera => (&[], cast_slice(bytes)),
            _ => (cast_slice(bytes), &[]),
        };
        full.iter().copied().chain(short.iter().map(VmdCameraFrame::from_short))
    }

    /// The light keys, in file order.
    pub fn lights(&self) -> &'a [VmdLightFrame] {
        cast_slice(self.section(Section::Light))
    }

    /// The self-shadow keys, in file order.
    pub fn shadows(&self) -> &'a [VmdShadowFrame] {
        cast_slice(self.section(Section::Shadow))
    }

    /// The property keys, in file order, each with its IK switches.
    pub fn properties(&self) -> impl Iterator<Item = (&'a VmdPropertyFrame, &'a [VmdIkState])> + use<'a> {
        let mut rest = self.section(Section::Property);
        std::iter::from_fn(move || take_property(&mut rest))
    }

    /// The bytes after the last section that could be read.
    pub fn tail(&self) -> &'a [u8] {
        &self.bytes[self.tail_start..]
    }

    /// Each run of records in file order: the name of its DNA struct, and its bytes.
    ///
    /// There is one for the header, one for each section that is present, and two for each property key: the
    /// key and its IK switches. The header's struct ends with the bone count, so a file without one has no runs.
    pub fn records(&self) -> Vec<(&'static str, &'a [u8])> {
        let Some(bones) = self.runs[Section::Bone as usize] else { return Vec::new() };
        let mut records = vec![(self.version().header_name(), &self.bytes[..bones.start])];
        for section in Section::ALL.into_iter().filter(|&section| section != Section::Property) {
            records.extend(
                self.count(section).map(|_| (record(section, self.version()).0, self.section(section))),
            );
        }
        for (key, states) in self.properties() {
            records.extend([(VmdPropertyFrame::NAME, bytes_of(key)), (VmdIkState::NAME, cast_slice(states))]);
        }
        records
    }

    /// Its [`View::records`], for paths. Names are read as CP932.
    pub fn to_file(&self) -> Result<dna_runtime::File> {
        let mut file = dna_runtime::File::from_records(tables::schema(), &self.records())?;
        file.set_decoder(|bytes| {
            let (text, _) = encoding_rs::SHIFT_JIS.decode_without_bom_handling(bytes);
            let is_exact = encoding_rs::SHIFT_JIS.encode(&text).0 == bytes;
            (text, is_exact)
        });
        Ok(file)
    }

    /// Copies the records.
    pub fn to_motion(&self) -> Motion {
        self.to_motion_with(self.bones().to_vec(), self.morphs().to_vec())
    }

    /// Asks for huge pages, and fails if there is no memory.
    pub(super) fn try_to_motion(&self) -> Result<Motion> {
        fn copy<T: Copy>(records: &[T]) -> Result<Vec<T>> {
            let mut copy = with_capacity(records.len())?;
            copy.extend_from_slice(records);
            Ok(copy)
        }
        Ok(self.to_motion_with(copy(self.bones())?, copy(self.morphs())?))
    }

    /// The bone and morph keys are most of a file, so the caller chooses their memory.
    pub(super) fn to_motion_with(self, bones: Vec<VmdBoneFrame>, morphs: Vec<VmdMorphFrame>) -> Motion {
        let property = |(key, ik): (&VmdPropertyFrame, &[VmdIkState])| Property {
            frame: key.frame,
            visible: key.visible,
            ik: ik.to_vec(),
        };
        Motion {
            version: self.version(),
            model: self.model(),
            encoding: Default::default(),
            bones,
            morphs,
            cameras: self.cameras().collect(),
            lights: self.lights().to_vec(),
            shadows: self.shadows().to_vec(),
            properties: self.properties().map(property).collect(),
            last_section: self.last_section(),
            tail: self.tail().to_vec(),
            signature_end: self.header.signature_end.to_vec(),
            notes: Vec::new(),
        }
    }
}

/// The name and size of a section's record.
pub(super) fn record(section: Section, version: Version) -> (&'static str, usize) {
    fn of<T: DnaStruct>() -> (&'static str, usize) {
        (T::NAME, size_of::<T>())
    }
    match section {
        Section::Bone => of::<VmdBoneFrame>(),
        Section::Morph => of::<VmdMorphFrame>(),
        Section::Camera if version == Version::V1ShortCamera => of::<VmdCameraFrameV1>(),
        Section::Camera => of::<VmdCameraFrame>(),
        Section::Light => of::<VmdLightFrame>(),
        Section::Shadow => of::<VmdShadowFrame>(),
        Section::Property => of::<VmdPropertyFrame>(),
    }
}

fn take<'a, T: Pod>(rest: &mut &'a [u8], count: Count) -> Option<&'a [T]> {
    let len = usize::try_from(count).ok()?.checked_mul(size_of::<T>())?;
    rest.split_off(..len).map(cast_slice)
}

pub(super) fn take_property<'a>(rest: &mut &'a [u8]) -> Option<(&'a VmdPropertyFrame, &'a [VmdIkState])> {
    let key: &VmdPropertyFrame = take(rest, 1)?.first()?;
    Some((key, take(rest, key.ik_count)?))
}

/// Why a section cannot be read. It holds no text, so that finding a tail allocates nothing.
pub(super) struct Fault {
    section: Section,
    offset: usize,
    left: usize,
    cause: Cause,
}

enum Cause {
    CutCount,
    TooMany { count: Count, size: usize },
    CutProperty { index: Count },
}

impl From<Fault> for Error {
    fn from(Fault { section, offset, left, cause }: Fault) -> Self {
        let cause = match cause {
            Cause::CutCount => format!("the file ends {left} bytes into its count"),
            Cause::TooMany { count, size } => {
                let (whole, needed) = (left / size, u64::from(count) * size as u64);
                let cut = offset + size_of::<Count>() + whole * size;
                format!(
                    "its count of {count} needs {needed} bytes, but {left} are left, so record {whole} at offset {cut} is cut short{RECOVER}"
                )
            }
            Cause::CutProperty { index } => {
                format!(
                    "record {index} and its IK switches need more than the {left} bytes that are left{RECOVER}"
                )
            }
        };
        error!(Damaged, "{section} section at offset {offset}: {cause}")
    }
}

/// The count of the section that `bytes` start with, and its length including the count.
pub(super) fn measure(
    section: Section,
    version: Version,
    bytes: &[u8],
    offset: usize,
) -> Result<(usize, usize), Fault> {
    let fault = |left, cause| Fault { section, offset, left, cause };
    let (count, mut rest) = bytes.split_first_chunk().ok_or(fault(bytes.len(), Cause::CutCount))?;
    let (count, size) = (Count::from_le_bytes(*count), record(section, version).1);
    if count as usize > rest.len() / size {
        return Err(fault(rest.len(), Cause::TooMany { count, size }));
    }
    if section == Section::Property {
        for index in 0..count {
            let left = rest.len();
            take_property(&mut rest).ok_or(fault(left, Cause::CutProperty { index }))?;
        }
    } else {
        rest = &rest[count as usize * size..];
    }
    Ok((count as usize, bytes.len() - rest.len()))
}
