//! Pairs the elements of two lists.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, capture_diff_slices_deadline};

/// After this, what is left of two lists is paired by position.
const PATIENCE: Duration = Duration::from_secs(2);

/// A position in the old list and one in the new. An element that only one has lacks the other.
pub(super) type Pair = (Option<usize>, Option<usize>);

/// `None` unless each element has a name of its own.
pub(super) fn by_name(old: &[Option<String>], new: &[Option<String>]) -> Option<Vec<Pair>> {
    fn positions(names: &[Option<String>]) -> Option<HashMap<&str, usize>> {
        let all = names
            .iter()
            .enumerate()
            .map(|(at, name)| Some((name.as_deref()?, at)))
            .collect::<Option<HashMap<_, _>>>()?;
        (all.len() == names.len()).then_some(all)
    }
    let (in_old, in_new) = (positions(old)?, positions(new)?);
    let find = |all: &HashMap<&str, usize>, name: &Option<String>| all.get(name.as_deref()?).copied();
    let kept = old.iter().enumerate().map(|(at, name)| (Some(at), find(&in_new, name)));
    let added = new.iter().enumerate().filter(|(_, name)| find(&in_old, name).is_none());
    Some(kept.chain(added.map(|(at, _)| (None, Some(at)))).collect())
}

/// Runs of equal hashes are paired, and what lies between them by position.
pub(super) fn by_content(old: &[u64], new: &[u64]) -> Vec<Pair> {
    let operations =
        capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    let pairs = operations.into_iter().flat_map(|operation| {
        let (mut old, mut new) = (operation.old_range(), operation.new_range());
        std::iter::from_fn(move || Some((old.next(), new.next())).filter(|pair| *pair != (None, None)))
    });
    pairs.collect()
}
