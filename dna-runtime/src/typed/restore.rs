//! Puts back the originals of narrowed values, wherever the program has left them as loading gave them.
//!
//! An element without a `Rest` has no identity. Where it is not clear which one it was, it is saved as the program has it.

use std::collections::HashMap;
use std::string::{String, ToString};
use std::vec::Vec;

use crate::Result;
use crate::reconstruct::ways::Way;
use crate::sdna::Struct;
use crate::sdna::forms::{Form, Owns};
use crate::sdna::shapes::{Shape, Ty};
use crate::tree::{Copier, Origin, Place};

/// A value, and the way from it to the merged type.
type Version<'a> = (Origin<'a>, Way<'a>, &'a [u8]);

/// Three versions of one field.
pub(super) struct Versions<'a> {
    pub current: Version<'a>,
    pub loaded: Version<'a>,
    /// `None` if that is no more than `loaded`.
    pub stored: Option<Version<'a>>,
}

/// `None` equals nothing.
fn text_of(place: Place<'_>) -> Option<String> {
    place.to_text().ok()
}

fn are_equal(a: Place<'_>, b: Place<'_>) -> bool {
    if a.ty.node.is_plain {
        return a.row[..a.ty.size()] == b.row[..a.ty.size()];
    }
    text_of(a).is_some_and(|text| Some(text) == text_of(b))
}

impl Versions<'_> {
    /// Writes the field, which has the type `ty`. Returns whether the program has changed it.
    pub fn restore(self, copier: &mut Copier, ty: Ty<'_>, out: &mut [u8]) -> Result<bool> {
        // In one type, the three can be compared part by part.
        let mut scratch = Copier { depth: copier.depth, ..Copier::new() };
        let mut widened = |(origin, way, row): Version<'_>| {
            let mut wide = std::vec![0; ty.size()];
            scratch.value(origin, way, row, &mut wide).map(|()| wide)
        };
        let (current, loaded, stored) =
            (widened(self.current)?, widened(self.loaded)?, self.stored.map(widened).transpose()?);
        if !scratch.lacking.is_empty() {
            copier.lacking.append(&mut scratch.lacking);
            return Ok(false);
        }
        let blocks = &scratch.pools.table(ty.sdna)?;
        let place = |row| Place { blocks, ty, row };
        let (current, loaded) = (place(&current[..]), place(&loaded[..]));
        merge(
            copier,
            current,
            stored.as_deref().map(|stored| Before { loaded, stored: place(stored), is_sure: true }),
            out,
        )?;
        Ok(!are_equal(current, loaded))
    }
}

/// What a value was.
#[derive(Clone, Copy)]
struct Before<'a> {
    loaded: Place<'a>,
    stored: Place<'a>,
    /// Otherwise it has only taken that one's place, and gets back no more than the parts that are still equal.
    is_sure: bool,
}

/// A newtype's `Rest` is not used where the file has the bare value.
fn looks_after_itself(ty: Ty<'_>) -> bool {
    ty.has_rest() && matches!(ty.form(), Some(Form::Record | Form::Tuple))
}

fn merge(copier: &mut Copier, current: Place<'_>, before: Option<Before<'_>>, out: &mut [u8]) -> Result<()> {
    let (ty, size) = (current.ty, current.ty.size());
    let (current, before) = match before {
        Some(before) if are_equal(current, before.loaded) => (before.stored, None),
        _ if looks_after_itself(ty) => (current, None),
        _ => (current, before),
    };
    match ty.shape() {
        Shape::Struct(_) => {
            let mut before = before.map(|all| {
                all.loaded.fields().zip(all.stored.fields()).map(move |(loaded, stored)| Before {
                    loaded,
                    stored,
                    ..all
                })
            });
            for ((member, _), field) in ty.fields().zip(current.fields()) {
                merge(copier, field, before.as_mut().and_then(Iterator::next), &mut out[member.range()])?;
            }
        }
        Shape::Enum(_) => {
            let (tag, fields) = current.variant()?;
            let same = |other| Place::variant(other).ok().filter(|other| other.0 == tag).map(|other| other.1);
            let before = before
                .and_then(|all| Some(Before { loaded: same(all.loaded)?, stored: same(all.stored)?, ..all }));
            ty.write_tag(tag, out);
            merge(copier, fields, before, &mut out[ty.tag_len()..])?;
        }
        Shape::Pointer(Owns::Text) => {
            copier.plain(ty, crate::tree::elements(current.blocks, ty, current.row)?, 1, out)
        }
        Shape::Array(_) | Shape::Pointer(_) => {
            let elements = pair_up(current, before)?;
            copier.block(ty, elements.len(), out, &mut |copier, index, out| {
                merge(copier, elements[index].0, elements[index].1, out)
            })?;
        }
        Shape::Header(id) => {
            out[..size].copy_from_slice(&before.map_or(current, |before| before.stored).row[..size]);
            before
                .into_iter()
                .for_each(|before| keep_edits(ty.sdna.get(id), current.row, before.loaded.row, out));
        }
        _ => out[..size].copy_from_slice(&current.row[..size]),
    }
    Ok(())
}

/// Writes the values of a header's struct that differ from what loading gave.
fn keep_edits(ty: Struct<'_>, current: &[u8], loaded: &[u8], out: &mut [u8]) {
    for member in ty.members() {
        let size =
            if member.is_text() || member.sealed().is_some() { member.size() } else { member.element_size() };
        for range in member.range().step_by(size).map(|start| start..start + size) {
            let (current, loaded, out) = (&current[range.clone()], &loaded[range.clone()], &mut out[range]);
            match member.embedded() {
                Some(inner) => keep_edits(inner, current, loaded, out),
                None if member.holds_bits() => (0..size).for_each(|at| {
                    let changed = current[at] ^ loaded[at];
                    out[at] = out[at] & !changed | current[at] & changed;
                }),
                None if current != loaded => out.copy_from_slice(current),
                None => {}
            }
        }
    }
}

/// Finds for each element the one that it was when it was loaded. The file's elements that the program never saw come last.
fn pair_up<'a>(
    current: Place<'a>,
    before: Option<Before<'a>>,
) -> Result<Vec<(Place<'a>, Option<Before<'a>>)>> {
    let now: Vec<_> = current.elements()?.collect();
    let Some(Before { loaded, stored, is_sure }) = before else {
        return Ok(now.into_iter().map(|element| (element, None)).collect());
    };
    let (loaded, stored): (Vec<_>, Vec<_>) = (loaded.elements()?.collect(), stored.elements()?.collect());
    let owns = if let Shape::Pointer(owns) = current.ty.shape() { owns } else { Owns::List };
    if matches!(owns, Owns::Map | Owns::Set) {
        let by_key = |all: &[Place<'a>]| -> HashMap<_, _> {
            all.iter().filter_map(|&element| Some((text_of(element.key(owns))?, element))).collect()
        };
        let (loaded, stored) = (by_key(&loaded), by_key(&stored));
        let before =
            |key: String| Some(Before { loaded: *loaded.get(&key)?, stored: *stored.get(&key)?, is_sure });
        return Ok(now
            .into_iter()
            .map(|element| (element, text_of(element.key(owns)).and_then(before)))
            .collect());
    }
    let was = |at: usize, is_sure| Some(Before { loaded: loaded[at], stored: *stored.get(at)?, is_sure });
    let mut earlier = std::vec![None; now.len()];
    let all: Vec<_> = (0..loaded.len()).map(|at| (loaded[at], stored.get(at).copied())).collect();
    let mut is_taken = std::vec![false; loaded.len()];
    for with_rests in [true, false] {
        match_equals(&now, &all, with_rests, &mut earlier, &mut is_taken);
    }
    let mut paired: Vec<_> = now
        .iter()
        .zip(&earlier)
        .map(|(&element, at)| (element, at.and_then(|at| was(at, is_sure))))
        .collect();
    // One element was changed where it stands.
    let mut left = (0..loaded.len()).filter(|&at| !is_taken[at]);
    let are_in_place = earlier.iter().enumerate().all(|(at, was)| was.is_none_or(|was| was == at));
    if let (Some(at), None, true) = (left.next(), left.next(), are_in_place && now.len() >= loaded.len()) {
        paired[at].1 = was(at, is_sure && owns.is_single());
    }
    let is_unchanged = are_in_place && now.len() == loaded.len() && !is_taken.contains(&false);
    if (is_sure || is_unchanged) && !owns.is_single() && !now.is_empty() {
        paired.extend(stored.iter().skip(loaded.len()).map(|&element| (element, None)));
    }
    Ok(paired)
}

/// Gives the elements of `now` that have no `earlier` yet an equal one of `all`, which are as loaded and as stored.
fn match_equals(
    now: &[Place<'_>],
    all: &[(Place<'_>, Option<Place<'_>>)],
    with_rests: bool,
    earlier: &mut [Option<usize>],
    is_taken: &mut [bool],
) {
    let mut groups = HashMap::<_, [Vec<usize>; 2]>::new();
    let ours = (0..now.len()).filter(|&at| earlier[at].is_none()).map(|at| (0, at, now[at], Some(now[at])));
    let theirs = (0..all.len()).filter(|&at| !is_taken[at]).map(|at| (1, at, all[at].0, all[at].1));
    for (side, at, seen, whole) in ours.chain(theirs) {
        let mut key = String::new();
        if identify(seen, whole, with_rests, &mut key).is_some() {
            groups.entry(key).or_default()[side].push(at);
        }
    }
    for [mut ours, theirs] in groups.into_values() {
        // Several values can have been narrowed to one. Those keep their order, unless it cannot be told which are left.
        let original = |at: &usize| all[*at].1.map(text_of);
        let first = theirs.first().map(original);
        let are_alike = theirs.iter().skip(1).all(|at| Some(original(at)) == first);
        if ours.len() > theirs.len() && theirs.iter().all(|at| ours.binary_search(at).is_ok()) {
            ours.clone_from(&theirs);
        }
        if are_alike || (with_rests && ours.len() == theirs.len()) {
            ours.into_iter()
                .zip(theirs)
                .for_each(|(at, was)| (earlier[at], is_taken[was]) = (Some(was), true));
        }
    }
}

/// Writes what tells an element from others: what the program has `seen` of it, and its `Rest`s, which only `whole` has.
fn identify(seen: Place<'_>, whole: Option<Place<'_>>, with_rests: bool, key: &mut String) -> Option<()> {
    let mut pending = std::vec![(seen, whole)];
    while let Some((seen, whole)) = pending.pop() {
        let mut parts = |seen: &mut dyn Iterator<Item = _>, whole: &mut dyn Iterator<Item = _>| {
            let before = pending.len();
            pending.extend(seen.map(|part| (part, whole.next())));
            (pending.len() - before).to_string()
        };
        *key += &match seen.ty.shape() {
            _ if looks_after_itself(seen.ty) => {
                if with_rests {
                    text_of(whole.unwrap_or(seen))?
                } else {
                    String::new()
                }
            }
            Shape::Struct(_) => parts(&mut seen.fields(), &mut whole.into_iter().flat_map(Place::fields)),
            Shape::Enum(_) => match seen.variant() {
                Ok((tag, fields)) => {
                    let same = whole.and_then(|whole| whole.variant().ok()).filter(|whole| whole.0 == tag);
                    pending.push((fields, same.map(|whole| whole.1)));
                    tag.to_string()
                }
                // The program knows it only as its `other` variant.
                Err(_) => {
                    let (tag, fields) = whole?.variant().ok()?;
                    pending.push((fields, Some(fields)));
                    tag.to_string()
                }
            },
            Shape::Nothing => String::new(),
            Shape::Pointer(Owns::Text) => text_of(seen)?,
            Shape::Array(_) | Shape::Pointer(_) if !seen.ty.child().node.is_plain => parts(
                &mut seen.elements().ok()?,
                &mut whole.and_then(|whole| whole.elements().ok()).into_iter().flatten(),
            ),
            _ => text_of(seen)?,
        };
        key.push(',');
    }
    Some(())
}
