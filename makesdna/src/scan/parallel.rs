//! The first pass under Blender's rules. It follows no include and keeps no macro, so threads can share the list.

use std::collections::HashMap;
use std::ops::Range;
use std::thread;

use super::Scan;
use crate::input::Syntax;
use crate::schema::Schema;

/// With less text than this, a thread saves less time than it takes to start.
const BYTES_PER_THREAD: usize = 256 << 10;
/// Room for the deepest nesting that the parsers accept.
const STACK_BYTES: usize = 128 << 20;

pub(super) fn read_headers(scan: &mut Scan<'_>, syntaxes: &[Syntax]) {
    let mut shares = shares(scan).into_iter();
    let first = shares.next().unwrap_or_default();
    let Scan { rules, target, long, .. } = *scan;
    thread::scope(|scope| {
        let start = |share| {
            let mut sources = scan.sources.share();
            let schema = Schema { headers: scan.schema.headers.clone(), ..Schema::default() };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let mut faults = Vec::new();
                let mut scan = Scan {
                    sources: &mut sources,
                    faults: &mut faults,
                    schema,
                    rules,
                    target,
                    long,
                    reads_constants: false,
                    needs_second_pass: false,
                    files: HashMap::new(),
                };
                scan.read_headers(share, syntaxes, "");
                (!scan.needs_second_pass).then_some((scan.schema, faults))
            })
        };
        let threads: Vec<_> = shares.map(start).collect();
        scan.read_headers(first, syntaxes, "");
        for thread in threads {
            // The second pass also makes up for a thread that could not start.
            match thread.ok().and_then(|thread| thread.join().ok()).flatten() {
                Some((schema, faults)) => {
                    scan.schema.append(schema);
                    scan.faults.extend(faults);
                }
                None => scan.needs_second_pass = true,
            }
        }
    });
}

/// Runs of the list with about the same amount of text, one for each thread.
fn shares(scan: &Scan<'_>) -> Vec<Range<usize>> {
    let sizes = scan.schema.headers.iter().map(|header| scan.sources.file(header.file).text.len());
    let total: usize = sizes.clone().sum();
    let count = match total / BYTES_PER_THREAD {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, |cores| cores.get().min(most)),
    };
    let (mut shares, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (position, size) in sizes.enumerate() {
        if bytes > total / count * (shares.len() + 1) && shares.len() + 1 < count {
            shares.push(start..position);
            start = position;
        }
        bytes += size;
    }
    shares.push(start..scan.schema.headers.len());
    shares
}
