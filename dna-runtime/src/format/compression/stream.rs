//! Drains decoders whose output size is not known.

use std::format;
use std::io::{self, ErrorKind, Read};
use std::vec::Vec;

use super::{Compression, over_limit};
use crate::error::{Error, Result};
use crate::format::{is_container, unknown_format};

/// Hands a decoder for the first member or frame of some bytes to a function that drains it.
type Decode<'a> =
    &'a mut dyn FnMut(&mut &[u8], &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> io::Result<()>;

/// Zeros after the last member are no fault: tapes and some file systems fill a file up with them.
pub(super) fn read_all(
    kind: Compression,
    packed: &[u8],
    prefix: &[u8],
    limit: usize,
    decode: Decode<'_>,
) -> Result<Vec<u8>> {
    let (mut bytes, mut rest) = (prefix.to_vec(), packed);
    let not_ours = |bytes: &[u8]| unknown_format(bytes).within(format!("inside the {kind} stream"));
    while rest.iter().any(|&byte| byte != 0) {
        let mut refusal = None;
        let decoded = decode(&mut rest, &mut |decoder| loop {
            // Growing by a quarter keeps the unused room small when memory is short.
            let more = if bytes.capacity() == bytes.len() { (bytes.len() / 4).max(1 << 20) } else { 0 };
            let reserved =
                bytes.try_reserve_exact(more).map_err(|_| crate::raw::out_of_memory(bytes.len() + more));
            let step =
                (bytes.capacity() - bytes.len()).min((limit - bytes.len().min(limit)).saturating_add(1));
            let read = decoder.take(step as u64).read_to_end(&mut bytes)?;
            refusal = reserved.err().or_else(|| (bytes.len() > limit).then(|| over_limit(limit)));
            refusal = refusal
                .take()
                .or_else(|| (bytes.len() >= 32 && !is_container(&bytes)).then(|| not_ours(&bytes)));
            if read < step || refusal.is_some() {
                return Ok(());
            }
        });
        decoded.map_err(|cause| {
            let fault = if cause.kind() == ErrorKind::UnexpectedEof { "truncated" } else { "damaged" };
            Error::damaged(
                prefix.len() + packed.len() - rest.len(),
                format!("the {kind} stream is {fault}: {cause}"),
            )
        })?;
        refusal.map_or(Ok(()), Err)?;
    }
    if is_container(&bytes) { Ok(bytes) } else { Err(not_ours(&bytes)) }
}

/// Adds what a decoder gives before it fails, and returns the kind of that failure.
pub(super) fn read_some(
    decoder: &mut dyn Read,
    plain: &mut Vec<u8>,
    limit: usize,
) -> Result<Option<ErrorKind>> {
    let failure = decoder.take(limit.saturating_sub(plain.len()) as u64 + 1).read_to_end(plain).err();
    if plain.len() > limit { Err(over_limit(limit)) } else { Ok(failure.map(|cause| cause.kind())) }
}
