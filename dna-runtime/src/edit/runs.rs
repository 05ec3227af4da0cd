//! A log of writes that stays small when one value goes to many places.

use std::vec::Vec;

use crate::Result;
use crate::store::Store;

/// Neighbouring writes are joined up to this length.
const MOST_JOINED: usize = 4 << 10;

/// The same bytes, `count` times.
struct Run {
    position: usize,
    offset: usize,
    stride: usize,
    count: usize,
    /// Where they are in the log.
    start: usize,
    len: usize,
}

#[derive(Default)]
pub(super) struct Runs {
    runs: Vec<Run>,
    bytes: Vec<u8>,
}

impl Runs {
    pub fn push(&mut self, position: usize, offset: usize, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some(open)
                if (open.position, open.offset + open.len) == (position, offset)
                    && open.len < MOST_JOINED =>
            {
                open.len += bytes.len();
            }
            _ => {
                self.fold_last();
                self.runs.push(Run {
                    position,
                    offset,
                    stride: 0,
                    count: 1,
                    start: self.bytes.len(),
                    len: bytes.len(),
                });
            }
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Makes the last run one more repeat of the run before it, if it is that.
    fn fold_last(&mut self) {
        let [.., before, last] = &mut self.runs[..] else { return };
        let stride =
            if before.count == 1 { last.offset.saturating_sub(before.offset) } else { before.stride };
        if (last.position, last.offset) == (before.position, before.offset + before.count * stride)
            && self.bytes[before.start..][..before.len] == self.bytes[last.start..]
        {
            (before.stride, before.count) = (stride, before.count + 1);
            self.bytes.truncate(last.start);
            self.runs.pop();
        }
    }

    pub fn apply(&self, store: &mut Store<'_>) -> Result<()> {
        self.runs.iter().try_for_each(|run| {
            let bytes = &self.bytes[run.start..][..run.len];
            (0..run.count)
                .try_for_each(|index| store.write(run.position, run.offset + index * run.stride, bytes))
        })
    }
}
