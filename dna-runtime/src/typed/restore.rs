//! Puts back the originals of narrowed values, wherever the program has left them as loading gave them.

use std::collections::{HashMap, VecDeque};
use std::string::String;
use std::vec::Vec;

use crate::Result;
use crate::reconstruct::ways::Way;
use crate::sdna::Struct;
use crate::sdna::forms::Owns;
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
        merge(copier, current, stored.as_deref().map(|stored| (loaded, place(stored))), out)?;
        Ok(!are_equal(current, loaded))
    }
}

/// What loading gave, and what the file had.
type Before<'a> = Option<(Place<'a>, Place<'a>)>;

fn merge(copier: &mut Copier, current: Place<'_>, before: Before<'_>, out: &mut [u8]) -> Result<()> {
    let (ty, size) = (current.ty, current.ty.size());
    let (current, before) = match before {
        Some((loaded, stored)) if are_equal(current, loaded) => (stored, None),
        // It has looked after itself.
        _ if ty.has_rest() && matches!(ty.shape(), Shape::Struct(_)) => (current, None),
        _ => (current, before),
    };
    match ty.shape() {
        Shape::Struct(_) => {
            let mut before = before.map(|(loaded, stored)| loaded.fields().zip(stored.fields()));
            for ((member, _), field) in ty.fields().zip(current.fields()) {
                merge(copier, field, before.as_mut().and_then(Iterator::next), &mut out[member.range()])?;
            }
        }
        Shape::Enum(_) => {
            let (tag, fields) = current.variant()?;
            let same = |other| Place::variant(other).ok().filter(|other| other.0 == tag).map(|other| other.1);
            ty.write_tag(tag, out);
            merge(
                copier,
                fields,
                before.and_then(|(loaded, stored)| same(loaded).zip(same(stored))),
                &mut out[ty.tag_len()..],
            )?;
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
            out[..size].copy_from_slice(&before.map_or(current, |before| before.1).row[..size]);
            before
                .into_iter()
                .for_each(|(loaded, _)| keep_edits(ty.sdna.get(id), current.row, loaded.row, out));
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

/// Finds for each element the one that it was when it was loaded: an equal one, or else the one in its place.
/// The file's elements that the program never saw come last.
fn pair_up<'a>(current: Place<'a>, before: Before<'a>) -> Result<Vec<(Place<'a>, Before<'a>)>> {
    let now: Vec<_> = current.elements()?.collect();
    let Some((loaded, stored)) = before else {
        return Ok(now.into_iter().map(|element| (element, None)).collect());
    };
    let (loaded, stored): (Vec<_>, Vec<_>) = (loaded.elements()?.collect(), stored.elements()?.collect());
    let owns = if let Shape::Pointer(owns) = current.ty.shape() { owns } else { Owns::List };
    let is_keyed = matches!(owns, Owns::Map | Owns::Set);
    let originals = if is_keyed {
        matches(&loaded, &stored, owns, false)
    } else {
        (0..loaded.len()).map(|at| (at < stored.len()).then_some(at)).collect()
    };
    let earlier = matches(&now, &loaded, owns, !is_keyed);
    let before = |at: Option<usize>| Some((loaded[at?], stored[originals[at?]?]));
    let mut paired: Vec<_> = now.iter().zip(earlier).map(|(&element, at)| (element, before(at))).collect();
    if !is_keyed && !owns.is_single() && !now.is_empty() {
        paired.extend(stored.iter().skip(loaded.len()).map(|&element| (element, None)));
    }
    Ok(paired)
}

/// For each of `these`, a different one of `those` with an equal key, or else with `by_place` the one in its place.
fn matches(these: &[Place<'_>], those: &[Place<'_>], owns: Owns, by_place: bool) -> Vec<Option<usize>> {
    let keys = |all: &[Place<'_>]| all.iter().map(|element| text_of(element.key(owns))).collect::<Vec<_>>();
    let (ours, theirs) = (keys(these), keys(those));
    // Several values can have been narrowed to one, so an element that has stayed in its place comes first.
    let mut found: Vec<_> = (0..ours.len())
        .map(|at| (these.len() == those.len() && ours[at] == theirs[at]).then_some(at))
        .collect();
    let mut is_free: Vec<_> = (0..those.len()).map(|at| found.get(at).is_none_or(Option::is_none)).collect();
    let mut by_key = HashMap::<_, VecDeque<_>>::new();
    theirs
        .iter()
        .enumerate()
        .filter(|(at, key)| is_free[*at] && key.is_some())
        .for_each(|(at, key)| by_key.entry(key).or_default().push_back(at));
    for (found, key) in found.iter_mut().zip(&ours).filter(|pair| pair.0.is_none()) {
        *found = by_key.get_mut(key).and_then(VecDeque::pop_front).inspect(|&at| is_free[at] = false);
    }
    for (at, found) in found.iter_mut().enumerate().filter(|pair| by_place && pair.1.is_none()) {
        *found = is_free.get(at).filter(|is_free| **is_free).map(|_| at);
    }
    found
}
