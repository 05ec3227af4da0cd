//! Threads with room for the parsers and the layout, which recurse to their stated limits.

use std::sync::Mutex;

use dna_runtime::internal::threads::beside;

use crate::diagnostic::Error;

pub(crate) const STACK_BYTES: usize = 128 << 20;

/// Runs `there` on a thread of its own while `here` runs on this one. Where no thread can start, `there` comes after.
pub(crate) fn both<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    let waiting = Mutex::new(Some(there));
    let run = || waiting.lock().ok().and_then(|mut waiting| waiting.take()).map(|there| there());
    let (first, second) = beside(STACK_BYTES, run, here);
    (first, second.flatten().or_else(run).expect("either the thread or this one takes the work"))
}

/// Runs `work` on a thread of its own, which also frees syn's record of the files that it parsed.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    beside(STACK_BYTES, work, || ()).1.ok_or_else(|| Error::new("cannot start a thread"))
}
