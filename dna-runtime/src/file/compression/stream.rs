//! Drains a decoder whose output size is not known.

use std::format;
use std::io::{ErrorKind, Read};
use std::vec::Vec;

use super::{Compression, over_limit};
use crate::error::{Error, Result};
use crate::file::{is_container, unknown_format};

/// `position` tells how many compressed bytes the decoder has taken.
pub(super) fn read_all<D: Read>(
    kind: Compression,
    mut decoder: D,
    position: impl Fn(&D) -> usize,
    prefix: &[u8],
    limit: usize,
) -> Result<Vec<u8>> {
    let mut bytes = prefix.to_vec();
    loop {
        // Growing by a quarter keeps the unused room small when memory is short.
        let step = (bytes.len() / 4).max(1 << 20).min((limit - bytes.len().min(limit)).saturating_add(1));
        bytes.try_reserve_exact(step).map_err(|_| crate::raw::out_of_memory(bytes.len() + step))?;
        let read = decoder.by_ref().take(step as u64).read_to_end(&mut bytes).map_err(|cause| {
            let fault = if cause.kind() == ErrorKind::UnexpectedEof { "truncated" } else { "damaged" };
            Error::damaged(
                prefix.len() + position(&decoder),
                format!("the {kind} stream is {fault}: {cause}"),
            )
        })?;
        if bytes.len() > limit {
            return Err(over_limit(limit));
        } else if !is_container(&bytes) {
            return Err(unknown_format(&bytes).within(format!("inside the {kind} stream")));
        } else if read < step {
            return Ok(bytes);
        }
    }
}
