//! The one way in which a thread is started, and its stack.

use std::thread;

/// Runs `there` on a new thread while `here` runs on this one. Where no thread can start, only `here` runs.
///
/// `stack` is the new thread's, in bytes. A panic there goes on here.
pub fn beside<A, B: Send>(
    stack: usize,
    there: impl FnOnce() -> B + Send,
    here: impl FnOnce() -> A,
) -> (A, Option<B>) {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(stack).spawn_scoped(scope, there).ok();
        (here(), thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    })
}

/// What a thread gets unless it asks for more.
pub const USUAL_STACK: usize = 2 << 20;

/// Where this thread's stack is now. The distance between two of these is how much a recursion has used.
///
/// AddressSanitizer moves locals to a heap area for each size of frame. In a frame of its own, the marker is always
/// in one such area, which is at most 1 MiB long.
#[inline(never)]
pub fn stack_address() -> usize {
    let marker = 0_u8;
    std::hint::black_box(&raw const marker).addr()
}
