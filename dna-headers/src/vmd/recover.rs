//! Finds the keys of a file whose counts are wrong, or that is cut short.

use std::ops::Range;

use dna_runtime::Result;

use super::header::{Header, UNPADDED_BY};
use super::plausible::looks_like_a_key;
use super::section::Count;
use super::view::{measure, record, take_property};
use super::{Motion, Section, Version, View, Warning, WarningKind, oddities};

/// This many records in a row that look like no key end a section. Of the small kinds, which other bytes
/// resemble easily, one does.
const GAP: usize = 3;
/// What follows a section can pass for a few more of its records, so this many of its possible ends are tried.
const ENDS: usize = 64;
/// After damage, this many keys in a row show where a section goes on.
const RUN: usize = 3;
/// Further gaps are only counted.
const LISTED_GAPS: usize = 5;

impl Motion {
    /// Reads what it can of a damaged file. A sound one reads as with [`Motion::parse`].
    ///
    /// A count that is too high or too low is replaced by the one with which the rest of the file fits. Of a file
    /// that is cut short or damaged inside, the whole keys are kept. [`Motion::warnings`] tells what was done.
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
            Ok(view) if view.tail().is_empty() && !view.bones().iter().any(oddities::is_blank) => {
                return view.try_to_motion();
            }
            Ok(view) => view.version(),
            Err(_) => header.version,
        };
        let (mended, messages) = if View::is_unpadded(bytes, header) {
            let (signature, rest) = bytes.split_at(Version::SIGNATURE_TEXT_LEN);
            let message = format!("the signature lacked {UNPADDED_BY} bytes of padding, which are put back");
            ([signature, &[0; UNPADDED_BY], rest].concat(), vec![message])
        } else if let Some(plain) = without_added_returns(bytes) {
            (
                plain,
                vec!["its line ends had been converted, as Git does to text, and are put back".to_owned()],
            )
        } else {
            let damaged = Damaged { bytes, version };
            damaged.with_one_count_mended().unwrap_or_else(|| damaged.around_the_damage())
        };
        let notes = messages.into_iter().map(|message| Warning::new(WarningKind::Recovered, message));
        Ok(Self { notes: notes.collect(), ..Self::parse(&mended)? })
    }
}

/// The file without the CR before each LF, if every LF has one and it is whole then.
fn without_added_returns(bytes: &[u8]) -> Option<Vec<u8>> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let lines = lines.map(|line| {
        if line.ends_with(b"\n") { Some([line.strip_suffix(b"\r\n")?, b"\n"]) } else { Some([line, b""]) }
    });
    let plain = lines.collect::<Option<Vec<_>>>()?.as_flattened().concat();
    (plain.len() < bytes.len() && View::parse(&plain).is_ok_and(|view| view.tail().is_empty()))
        .then_some(plain)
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

    /// The end of each record from `offset` on, and whether it looks like a key.
    fn records(self, section: Section, offset: usize) -> impl Iterator<Item = (usize, bool)> {
        let mut rest = self.bytes.get(offset..).unwrap_or_default();
        std::iter::from_fn(move || {
            let before = rest;
            let first = rest.get(..record(section, self.version).1)?;
            match section {
                Section::Property => _ = take_property(&mut rest)?,
                _ => rest = &before[first.len()..],
            }
            Some((self.bytes.len() - rest.len(), looks_like_a_key(section, first)))
        })
    }

    /// Where the section would end with no key, with one, and so on up to the last that looks like one.
    fn ends(self, section: Section, offset: usize) -> Vec<usize> {
        let (mut ends, mut kept) = (vec![offset], 1);
        for (end, is_key) in self.records(section, offset) {
            ends.push(end);
            kept = if is_key { ends.len() } else { kept };
            if ends.len() - kept == if section <= Section::Camera { GAP } else { 1 } {
                break;
            }
        }
        ends.truncate(kept);
        ends
    }

    /// Whether whole sections run from here to the end of the file.
    fn fits(self, next: Option<Section>, offset: usize) -> bool {
        let reached = self.starts(next, offset).try_fold(offset, |_, start| {
            start.end.filter(|_| {
                start.stated == 0 || self.has_keys(start.section, start.offset + size_of::<Count>(), 1)
            })
        });
        reached == Some(self.bytes.len())
    }

    fn with_one_count_mended(self) -> Option<Mended> {
        for Start { section, offset, stated, .. } in
            self.starts(Some(Section::Bone), self.version.header_len())
        {
            let ends = self.ends(section, offset + size_of::<Count>());
            let mut likely = ends.iter().enumerate().rev().take(ENDS);
            if let Some((count, _)) =
                likely.find(|&(count, &end)| count != stated && self.fits(section.next(), end))
            {
                let mut bytes = self.bytes.to_vec();
                bytes[offset..][..size_of::<Count>()].copy_from_slice(&(count as Count).to_le_bytes());
                return Some((
                    bytes,
                    vec![format!(
                        "the {section} count at offset {offset} says {stated}, but {count} are there"
                    )],
                ));
            } else if ends.len() <= stated {
                break;
            }
        }
        None
    }

    fn has_keys(self, section: Section, offset: usize, count: usize) -> bool {
        self.records(section, offset).take(count).take_while(|record| record.1).count() == count
    }

    /// Where the keys go on after damage at `offset`, and whether that is still in this section.
    fn resumption(self, section: Section, offset: usize) -> Option<(usize, bool)> {
        let mut later = (offset + 1..self.bytes.len()).take_while(|_| section <= Section::Camera);
        let same = later.clone().find(|&at| self.has_keys(section, at, RUN));
        // The damage may have ended inside the first of them.
        let same = same.map(|at| at + record(section, self.version).1);
        same.map(|at| (at, true)).or_else(|| Some((later.find(|&at| self.starts_next(section, at))?, false)))
    }

    /// Whether the section after this one starts at `offset`, with keys.
    fn starts_next(self, section: Section, offset: usize) -> bool {
        let (Some(next), Some(count)) = (section.next(), self.bytes[offset..].first_chunk()) else {
            return false;
        };
        match Count::from_le_bytes(*count) as usize {
            0 => false,
            count if count < RUN || next > Section::Camera => self.fits(Some(next), offset),
            count => count < self.bytes.len() && self.has_keys(next, offset + size_of::<Count>(), RUN),
        }
    }

    /// Takes each record that looks like a key, and passes over the stretches between them.
    fn around_the_damage(self) -> Mended {
        let (len, mut at) = (self.bytes.len(), self.version.header_len());
        let (mut mended, mut messages, mut gaps) = (self.bytes[..at].to_vec(), Vec::new(), Vec::new());
        for section in Section::ALL {
            let Some(Start { stated, .. }) = self.starts(Some(section), at).next() else { break };
            // Past the morphs, what holds no key is a tail, which is kept.
            if section > Section::Morph && stated > 0 && !self.has_keys(section, at + size_of::<Count>(), 1) {
                break;
            }
            at += size_of::<Count>();
            let (mut keys, mut is_whole) = (Vec::<Range<usize>>::new(), true);
            loop {
                let key = self.records(section, at).next().filter(|record| record.1);
                // Only a bone key is too particular for other bytes to pass for one.
                let is_counted =
                    is_whole && keys.len() >= stated && (key.is_none() || section != Section::Bone);
                match key {
                    _ if is_counted => break,
                    Some((end, _)) => keys.push(std::mem::replace(&mut at, end)..end),
                    None if self.records(section, at).next().is_none()
                        || self.starts_next(section, at)
                        || self.fits(section.next(), at) =>
                    {
                        break;
                    }
                    None => {
                        let (resumed, is_same) = self.resumption(section, at).unwrap_or((len, false));
                        // The damage may have begun inside the key before.
                        gaps.push(keys.pop_if(|key| key.end == at).map_or(at, |key| key.start)..resumed);
                        (at, is_whole) = (resumed, false);
                        if !is_same {
                            break;
                        }
                    }
                }
            }
            if keys.len() != stated {
                messages.push(format!("the {section} count says {stated}, but {} are there", keys.len()));
            }
            mended.extend((keys.len() as Count).to_le_bytes());
            keys.iter().for_each(|key| mended.extend(&self.bytes[key.clone()]));
            if keys.len() < stated && !self.starts_next(section, at) && !self.fits(section.next(), at) {
                break;
            }
        }
        if messages.is_empty() && gaps.is_empty() && View::parse(self.bytes).is_ok() {
            return (self.bytes.to_vec(), vec!["nothing in the tail is recovered".to_owned()]);
        }
        gaps.extend((at < len).then_some(at..len));
        let listed = gaps.iter().take(LISTED_GAPS).map(|gap| {
            format!("{} bytes from offset {} are not read as keys, and are dropped", gap.len(), gap.start)
        });
        messages.extend(
            listed.chain(
                gaps.get(LISTED_GAPS..)
                    .filter(|more| !more.is_empty())
                    .map(|more| format!("so are {} more stretches", more.len())),
            ),
        );
        (mended, messages)
    }
}
