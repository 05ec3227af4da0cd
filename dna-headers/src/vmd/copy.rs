//! Copies a run of records into new memory.

use std::sync::Mutex;
use std::thread;

use bytemuck::Pod;

/// The bytes that one thread takes at a time. Below two of these, starting a thread does not pay.
const SHARE: usize = 8 << 20;
/// More than this would only wait for memory.
const MOST_THREADS: usize = 4;

/// Most of a large copy's time goes to faulting in the new pages, which threads can do side by side.
pub(super) fn to_vec<T: Pod + Send + Sync>(records: &[T]) -> Vec<T> {
    let threads = match size_of_val(records) / SHARE {
        0 | 1 => 1,
        shares => thread::available_parallelism().map_or(1, usize::from).min(shares).min(MOST_THREADS),
    };
    if threads == 1 {
        return records.to_vec();
    }
    let (mut copy, len) = (bytemuck::zeroed_vec(records.len()), SHARE / size_of::<T>());
    let shares = Mutex::new(copy.chunks_mut(len).zip(records.chunks(len)));
    let next = || shares.lock().ok()?.next();
    let work = || std::iter::from_fn(next).for_each(|(to, from)| to.copy_from_slice(from));
    thread::scope(|scope| {
        for _ in 1..threads {
            // A thread that cannot start leaves its shares to the others.
            _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    copy
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_several_uneven_shares_is_whole() {
        let records: Vec<[u64; 3]> = (0..SHARE as u64 / 10).map(|index| [index, 1, !index]).collect();
        assert!(to_vec(&records) == records);
    }
}
