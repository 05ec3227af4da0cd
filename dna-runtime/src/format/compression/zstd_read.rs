//! Reads zstd. Blender writes independent frames and a seek table, so they can be read in parallel, or one alone.

use std::format;
use std::num::NonZero;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::vec::Vec;

use super::{Compression, over_limit, stream};
use crate::error::{Error, Result};
use crate::format::Disk;
use crate::os::threads::{USUAL_STACK, beside};
use crate::store::Medium;

pub(super) const SKIPPABLE_FRAME: u32 = 0x184d_2a5e;
pub(super) const SEEK_TABLE: u32 = 0x8f92_eab1;
/// The frame count, a flag byte and the magic number.
pub(super) const FOOTER_BYTES: usize = 9;
/// A file with larger frames is read whole.
const LARGEST_FRAME: usize = 32 << 20;

fn word(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
}

/// The length of the seek table that `end` ends with.
fn table_len(end: &[u8]) -> Option<usize> {
    let footer = end.last_chunk::<FOOTER_BYTES>().filter(|footer| footer[4] == 0)?;
    (word(&footer[5..])? == SEEK_TABLE as usize)
        .then_some(word(footer)?.checked_mul(8)?.checked_add(8 + FOOTER_BYTES)?)
}

/// Where each frame starts in the packed and in the plain bytes, and where the last ends, if the table adds up.
fn starts(table: &[u8], file_len: usize) -> Option<Vec<(usize, usize)>> {
    let mut starts = std::vec![(0_usize, 0_usize)];
    for entry in table[8..table.len() - FOOTER_BYTES].chunks_exact(8) {
        let (packed, plain) = *starts.last()?;
        starts.push((packed.checked_add(word(entry)?)?, plain.checked_add(word(&entry[4..])?)?));
    }
    let expected = [SKIPPABLE_FRAME as usize, table.len() - 8, file_len - table.len()];
    ([word(table)?, word(&table[4..])?, starts.last()?.0] == expected).then_some(starts)
}

/// Each frame's bytes and decompressed size.
fn frames(packed: &[u8]) -> Option<Vec<(&[u8], usize)>> {
    let packed = &packed[..=packed.iter().rposition(|&byte| byte != 0)?];
    let starts = starts(&packed[packed.len().checked_sub(table_len(packed)?)?..], packed.len())?;
    Some(starts.windows(2).map(|pair| (&packed[pair[0].0..pair[1].0], pair[1].1 - pair[0].1)).collect())
}

pub(super) fn decompress(prefix: &[u8], packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    if let Some(frames) = frames(packed) {
        let total = frames.iter().fold(prefix.len(), |total, frame| total.saturating_add(frame.1));
        if total > limit {
            return Err(over_limit(limit));
        }
        let mut bytes = crate::raw::zeroed::<u8>(total)?;
        let (start, rest) = bytes.split_at_mut(prefix.len());
        start.copy_from_slice(prefix);
        if in_parallel(&frames, rest) {
            return Ok(bytes);
        }
    }
    // Also after a failure above: this way finds where the fault is.
    let mut context = zstd::zstd_safe::DCtx::create();
    stream::read_all(Compression::Zstd, packed, prefix, limit, &mut |rest, drain| {
        drain(&mut zstd::stream::Decoder::with_context(rest, &mut context).single_frame())
    })
}

/// Each run of frames that can be decoded. Of a frame that is only cut, the start counts too.
pub(super) fn remains(mut packed: &[u8], limit: usize) -> Result<Vec<Vec<u8>>> {
    let (mut runs, mut run, mut done) = (Vec::new(), Vec::new(), 0);
    let mut context = zstd::zstd_safe::DCtx::create();
    while !packed.is_empty() {
        let (mut rest, before) = (packed, run.len());
        _ = context.reset(zstd::zstd_safe::ResetDirective::SessionOnly);
        let mut decoder = zstd::stream::Decoder::with_context(&mut rest, &mut context).single_frame();
        let failure =
            stream::read_some(&mut decoder, &mut run, limit - done).map_err(|_| over_limit(limit))?;
        if failure.is_none() && rest.len() < packed.len() {
            packed = rest;
            continue;
        }
        let next = packed.windows(4).skip(1).position(|magic| magic == [0x28, 0xb5, 0x2f, 0xfd]);
        done += run.len();
        if next.is_some() || failure != Some(std::io::ErrorKind::UnexpectedEof) {
            run.truncate(before);
        }
        runs.extend(Some(std::mem::take(&mut run)).filter(|run| !run.is_empty() || runs.is_empty()));
        packed = next.map_or(&[], |next| &packed[next + 1..]);
    }
    runs.extend(Some(run).filter(|run| !run.is_empty()));
    Ok(runs)
}

/// Whether every frame gave exactly the bytes that the table promised.
fn in_parallel(frames: &[(&[u8], usize)], mut out: &mut [u8]) -> bool {
    let jobs = Mutex::new(frames.iter().map_while(|&(frame, len)| Some((frame, out.split_off_mut(..len)?))));
    let work = || {
        let Ok(mut decoder) = zstd::bulk::Decompressor::new() else { return false };
        let mut taken = std::iter::from_fn(|| jobs.lock().ok()?.next());
        taken.all(|(frame, out)| decoder.decompress_to_buffer(frame, out).is_ok_and(|len| len == out.len()))
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(frames.len());
    on_threads(threads, &work)
}

fn on_threads(count: usize, work: &(dyn Fn() -> bool + Sync)) -> bool {
    if count <= 1 {
        return work();
    }
    // Where no thread can start, this one does all the work.
    let (here, there) = beside(USUAL_STACK, || on_threads(count - 1, work), work);
    here && there != Some(false)
}

/// The plain bytes of a file on the disk, of which only the frames that are asked for are decompressed.
pub(super) struct Frames {
    disk: Disk,
    starts: Vec<(usize, usize)>,
    limit: usize,
    last: Mutex<Last>,
}

struct Last {
    decoder: zstd::bulk::Decompressor<'static>,
    frame: Option<usize>,
    plain: Vec<u8>,
    /// Which frames have ever been decompressed, and their size together.
    seen: Vec<bool>,
    total: usize,
}

impl Frames {
    pub fn of(disk: Disk, limit: usize) -> Result<Option<Self>> {
        let tail = |len: usize| -> Result<Vec<u8>> {
            let mut bytes = crate::raw::zeroed(len)?;
            disk.read_at(disk.len() - len, &mut bytes, len).map(|_| bytes)
        };
        let Some(len) = table_len(&tail(FOOTER_BYTES.min(disk.len()))?).filter(|&len| len <= disk.len())
        else {
            return Ok(None);
        };
        let is_small = |starts: &Vec<(usize, usize)>| {
            starts.windows(2).all(|pair| pair[1].1 - pair[0].1 <= LARGEST_FRAME)
        };
        let Some(starts) = starts(&tail(len)?, disk.len()).filter(is_small) else { return Ok(None) };
        let (decoder, seen) = (zstd::bulk::Decompressor::new()?, std::vec![false; starts.len()]);
        let last = Mutex::new(Last { decoder, frame: None, plain: Vec::new(), seen, total: 0 });
        Ok(Some(Self { disk, starts, limit, last }))
    }

    fn number_at(&self, offset: usize) -> Option<usize> {
        Some(self.starts.partition_point(|start| start.1 <= offset) - 1)
            .filter(|&number| number + 1 < self.starts.len())
    }

    fn decode(&self, number: usize, last: &mut Last) -> Result<()> {
        let [(at, start), (_, end)] = [self.starts[number], self.starts[number + 1]];
        last.total += if std::mem::replace(&mut last.seen[number], true) { 0 } else { end - start };
        if last.total > self.limit {
            return Err(over_limit(self.limit));
        }
        last.frame = None;
        last.plain.clear();
        crate::raw::reserve(&mut last.plain, end - start)?;
        match last.decoder.decompress_to_buffer(&self.packed_frame(start)?, &mut last.plain) {
            Ok(len) if len == end - start => {
                last.frame = Some(number);
                Ok(())
            }
            Ok(len) => Err(Error::damaged(
                at,
                format!("a zstd frame has {len} bytes, but the seek table says {}", end - start),
            )),
            Err(cause) => Err(Error::damaged(at, format!("the zstd stream is damaged: {cause}"))),
        }
    }
}

impl Medium for Frames {
    fn len(&self) -> usize {
        self.starts.last().map_or(0, |end| end.1)
    }

    fn read_at(&self, offset: usize, out: &mut [u8], least: usize) -> Result<usize> {
        let (mut last, mut done) = (self.last.lock().unwrap_or_else(PoisonError::into_inner), 0);
        while let Some(number) = self.number_at(offset + done).filter(|_| done < least) {
            if last.frame != Some(number) {
                self.decode(number, &mut last)?;
            }
            let rest = &last.plain[offset + done - self.starts[number].1..];
            let len = rest.len().min(out.len() - done);
            out[done..][..len].copy_from_slice(&rest[..len]);
            done += len;
        }
        Ok(done)
    }

    /// Each frame is checked when it is read.
    fn check_unchanged(&self) -> Result<()> {
        Ok(())
    }

    fn frame_at(&self, offset: usize) -> Option<Range<usize>> {
        self.number_at(offset).map(|number| self.starts[number].1..self.starts[number + 1].1)
    }

    fn packed_frame(&self, offset: usize) -> Result<Vec<u8>> {
        let range =
            self.number_at(offset).map_or(0..0, |number| self.starts[number].0..self.starts[number + 1].0);
        let mut packed = crate::raw::zeroed(range.len())?;
        self.disk.read_at(range.start, &mut packed, range.len())?;
        self.disk.check_unchanged().map(|()| packed)
    }
}
