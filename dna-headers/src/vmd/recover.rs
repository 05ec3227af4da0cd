//! Finds the keys of a file whose counts are wrong, or that is cut short.

use bytemuck::pod_read_unaligned as read;
use dna_runtime::Result;

use super::header::{Header, UNPADDED_BY};
use super::name::Name;
use super::section::Count;
use super::view::{measure, record, take_property};
use super::{Curve, Motion, Section, Version, View, Warning, WarningKind};
use crate::dna::{
    VmdBoneFrame, VmdCameraFrame, VmdCameraFrameV1, VmdLightFrame, VmdMorphFrame, VmdPropertyFrame,
    VmdShadowFrame,
};

/// This many records in a row that look like no key end a section. Of the small kinds, which other bytes
/// resemble easily, one does.
const GAP: usize = 3;
/// What follows a section can pass for a few more of its records, so this many of its possible ends are tried.
const ENDS: usize = 64;
/// Six days. A larger frame is other bytes, read at the wrong offset.
const LAST_FRAME: u32 = 1 << 24;

impl Motion {
    /// Reads what it can of a damaged file. A sound one reads as with [`Motion::parse`].
    ///
    /// A count that is too high or too low is replaced by the one with which the rest of the file fits. Of a file
    /// that is cut short, the whole keys are kept. [`Motion::warnings`] tells what was done.
    ///
    /// ```
    /// use dna_headers::{dna::VmdBoneFrame, vmd::Motion};
    ///
    /// let mut motion = Motion::default();
    /// motion.bones.push(VmdBoneFrame::new(motion.encoding.encode("頭")?, 5));
    /// let mut bytes = motion.to_bytes()?;
    /// bytes[50] = 99;
    /// assert!(Motion::parse(&bytes).is_err());
    /// assert_eq!(Motion::recover(&bytes)?.to_bytes()?, motion.to_bytes()?);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn recover(bytes: &[u8]) -> Result<Self> {
        let header = Header::read(bytes)?;
        let version = match View::parse(bytes) {
            Ok(view) if view.tail().is_empty() => return view.try_to_motion(),
            Ok(view) => view.version(),
            Err(_) => header.version,
        };
        let (mended, messages) = if View::is_unpadded(bytes, header) {
            let (signature, rest) = bytes.split_at(Version::SIGNATURE_TEXT_LEN);
            let message = format!("the signature lacked {UNPADDED_BY} bytes of padding, which are put back");
            ([signature, &[0; UNPADDED_BY], rest].concat(), vec![message])
        } else {
            let damaged = Damaged { bytes, version };
            damaged.with_one_count_mended().unwrap_or_else(|| damaged.up_to_the_damage())
        };
        let notes = messages.into_iter().map(|message| Warning::new(WarningKind::Recovered, message));
        Ok(Self { notes: notes.collect(), ..Self::parse(&mended)? })
    }
}

#[derive(Clone, Copy)]
struct Damaged<'a> {
    bytes: &'a [u8],
    version: Version,
}

/// Where a section starts, and what its count says.
#[derive(Clone, Copy)]
struct Start {
    section: Section,
    offset: usize,
    stated: usize,
    /// `None` if the file is too short for that count.
    end: Option<usize>,
}

type Mended = (Vec<u8>, Vec<String>);

impl Damaged<'_> {
    /// The sections from one on, up to the first that does not fit.
    fn starts(self, first: Option<Section>, offset: usize) -> impl Iterator<Item = Start> {
        let start = move |section, offset| {
            let rest: &[u8] = &self.bytes[offset..];
            let stated = Count::from_le_bytes(*rest.first_chunk()?) as usize;
            let end = measure(section, self.version, rest, offset).ok().map(|(_, len)| offset + len);
            Some(Start { section, offset, stated, end })
        };
        let first = first.and_then(|section| start(section, offset));
        std::iter::successors(first, move |last| start(last.section.next()?, last.end?))
    }

    fn all_starts(self) -> impl Iterator<Item = Start> {
        self.starts(Some(Section::Bone), self.version.header_len())
    }

    /// The end of each record that follows a count, whatever that says, and whether it looks like a key.
    fn records(self, start: Start) -> impl Iterator<Item = (usize, bool)> {
        let mut rest = &self.bytes[start.offset + size_of::<Count>()..];
        std::iter::from_fn(move || {
            let before = rest;
            let first = rest.get(..record(start.section, self.version).1)?;
            match start.section {
                Section::Property => _ = take_property(&mut rest)?,
                _ => rest = &before[first.len()..],
            }
            Some((self.bytes.len() - rest.len(), looks_like_a_key(start.section, first)))
        })
    }

    /// Where the section would end with no key, with one, and so on up to the last that looks like one.
    fn ends(self, start: Start) -> Vec<usize> {
        let (mut ends, mut kept) = (vec![start.offset + size_of::<Count>()], 1);
        for (end, is_key) in self.records(start) {
            ends.push(end);
            kept = if is_key { ends.len() } else { kept };
            if ends.len() - kept == if start.section <= Section::Camera { GAP } else { 1 } {
                break;
            }
        }
        ends.truncate(kept);
        ends
    }

    /// Whether whole sections run from here to the end of the file.
    fn fits(self, next: Option<Section>, offset: usize) -> bool {
        let reached = self.starts(next, offset).try_fold(offset, |_, start| {
            start.end.filter(|_| start.stated == 0 || self.records(start).next().is_some_and(|first| first.1))
        });
        reached == Some(self.bytes.len())
    }

    fn with_one_count_mended(self) -> Option<Mended> {
        self.all_starts().find_map(|start| {
            let mut ends = self.ends(start).into_iter().enumerate().rev().take(ENDS);
            let (count, _) =
                ends.find(|&(count, end)| count != start.stated && self.fits(start.section.next(), end))?;
            Some(self.recounted(start, count, self.bytes.len()))
        })
    }

    fn up_to_the_damage(self) -> Mended {
        let mut end = self.version.header_len();
        for start in self.all_starts() {
            let ends = self.ends(start);
            let count = ends.len() - 1;
            // Only a bone key is too particular for other bytes to pass for one.
            let is_too_low = start.section == Section::Bone && count > start.stated;
            match start.end {
                Some(stated_end) if !is_too_low => end = stated_end,
                _ if count == 0 && start.section > Section::Morph => break,
                _ => return self.recounted(start, count, ends[count]),
            }
        }
        // What is left past the morph section is a tail, which is kept.
        if View::parse(self.bytes).is_ok() {
            return (self.bytes.to_vec(), vec!["nothing in the tail looks like a key".to_owned()]);
        }
        (self.bytes[..end].to_vec(), self.dropped(end).into_iter().collect())
    }

    fn recounted(self, Start { section, offset, stated, .. }: Start, count: usize, end: usize) -> Mended {
        let mut bytes = self.bytes[..end].to_vec();
        bytes[offset..][..size_of::<Count>()].copy_from_slice(&(count as Count).to_le_bytes());
        let message = format!("the {section} count at offset {offset} says {stated}, but {count} are there");
        (bytes, [message].into_iter().chain(self.dropped(end)).collect())
    }

    fn dropped(self, offset: usize) -> Option<String> {
        let len = self.bytes.len() - offset;
        (len > 0).then(|| {
            format!("the last {len} bytes, from offset {offset}, are not read as keys and are dropped")
        })
    }
}

/// Bytes that are read at the wrong offset give huge or tiny numbers, and control characters in names.
fn looks_like_a_key(section: Section, record: &[u8]) -> bool {
    let within = |most: f32, numbers: &[f32]| {
        numbers.iter().all(|&number| number == 0.0 || (1e-30..=most).contains(&number.abs()))
    };
    let is_name = |name| {
        Name::<{ super::name::NAME_LEN }>::of(name).bytes().split_first().is_some_and(|(&first, rest)| {
            (first == 0 || first >= b' ') && rest.iter().all(|&byte| byte >= b' ')
        })
    };
    let (frame, is_sound) = match section {
        Section::Bone => {
            let VmdBoneFrame { name, frame, translation, rotation, .. } = read(record);
            let length: f32 = rotation.iter().map(|part| part * part).sum();
            let turns = rotation == [0.0; 4] || (0.25..4.0).contains(&length);
            (frame, is_name(name) && within(1e7, &translation) && turns)
        }
        Section::Morph => {
            let VmdMorphFrame { name, frame, weight } = read(record);
            (frame, is_name(name) && within(1e3, &[weight]))
        }
        Section::Camera => {
            let short: VmdCameraFrameV1 = read(&record[..size_of::<VmdCameraFrameV1>()]);
            let full = bytemuck::try_pod_read_unaligned(record).unwrap_or(VmdCameraFrame::from_short(&short));
            let VmdCameraFrame { frame, distance, target, rotation, curves, fov, orthographic } = full;
            let has_lens = (1..=180).contains(&fov) && orthographic <= 1;
            let numbers = [&[distance][..], &target, &rotation].concat();
            (frame, has_lens && within(1e7, &numbers) && curves.iter().all(|&at| at <= Curve::END))
        }
        Section::Light => {
            let VmdLightFrame { frame, color, direction } = read(record);
            (frame, within(1e2, &color) && within(1e2, &direction) && direction != [0.0; 3])
        }
        Section::Shadow => {
            let VmdShadowFrame { frame, mode, distance } = read(record);
            (frame, mode <= 2 && within(1.0, &[distance]))
        }
        Section::Property => {
            let VmdPropertyFrame { frame, visible, .. } = read(record);
            (frame, visible.0 <= 1)
        }
    };
    is_sound && frame <= LAST_FRAME && record.iter().any(|&byte| byte != 0)
}
