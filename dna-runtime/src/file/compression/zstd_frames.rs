//! zstd as Blender writes it: independent frames, and a seek table that lists their sizes.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;
use std::vec::Vec;

use super::{Compression, over_limit, stream};
use crate::error::Result;

const FRAME_BYTES: usize = 1 << 20;
const SKIPPABLE_FRAME: u32 = 0x184d_2a5e;
const SEEK_TABLE: u32 = 0x8f92_eab1;
/// The frame count, a flag byte and the magic number.
const FOOTER_BYTES: usize = 9;

fn word(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
}

/// Each frame's bytes and decompressed size, if the seek table is there and adds up.
fn frames(packed: &[u8]) -> Option<Vec<(&[u8], usize)>> {
    let (rest, footer) = packed.split_last_chunk::<FOOTER_BYTES>()?;
    let table_len = word(footer)?.checked_mul(8)?;
    let (mut data, table) = rest.split_at(rest.len().checked_sub(table_len.checked_add(8)?)?);
    let expected = [SKIPPABLE_FRAME as usize, table_len + FOOTER_BYTES, SEEK_TABLE as usize];
    if footer[4] != 0 || [word(table)?, word(&table[4..])?, word(&footer[5..])?] != expected {
        return None;
    }
    let frames =
        table[8..].chunks_exact(8).map(|entry| Some((data.split_off(..word(entry)?)?, word(&entry[4..])?)));
    frames.collect::<Option<_>>().filter(|_| data.is_empty())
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
    let decoder = zstd::stream::Decoder::with_buffer(packed)?;
    stream::read_all(
        Compression::Zstd,
        decoder,
        |decoder| packed.len() - decoder.get_ref().len(),
        prefix,
        limit,
    )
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
    thread::scope(|scope| {
        // Where no thread can start, this one does all the work.
        let others: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        others.into_iter().fold(work(), |all, other| other.join().is_ok_and(|done| done) && all)
    })
}

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut encoder, mut packed) = (zstd::bulk::Compressor::new(3)?, Vec::new());
    let count = bytes.len().div_ceil(FRAME_BYTES);
    let mut table = std::vec![SKIPPABLE_FRAME, (8 * count + FOOTER_BYTES) as u32];
    for plain in bytes.chunks(FRAME_BYTES) {
        let frame = encoder.compress(plain)?;
        table.extend([frame.len() as u32, plain.len() as u32]);
        packed.extend(frame);
    }
    packed.extend(table.into_iter().chain([count as u32]).flat_map(u32::to_le_bytes));
    packed.push(0);
    packed.extend(SEEK_TABLE.to_le_bytes());
    Ok(packed)
}
