//! Writes a .blend: the file that was read, with the blocks that changed put in.

use std::collections::BTreeMap;
use std::vec::Vec;

use super::ids::{LIBRARY, PLACEHOLDER, check_new, is_id};
use super::links::{NewParts, describe, relink};
use crate::error::{Result, error};
use crate::format::chunks::{Framing, Splicer};
use crate::format::{Placed, Sink};
use crate::store::Store;
use crate::value::ValueRef;
use crate::value::source::{Content, Entry, Source};

pub(in crate::format) fn write(
    framing: Framing,
    store: &Store<'_>,
    opened: &Store<'_>,
    out: &mut dyn Sink,
    placed: Placed<'_>,
) -> Result<()> {
    let mut store = store.clone();
    let parts = if store.is_relinked { relink(&mut store, opened)? } else { NewParts::new() };
    let (store, mut additions) = (&store, additions(&store, opened, &parts)?);
    let mut splicer = Splicer::new(store, out, placed)?;
    for position in 0..=opened.len() {
        let start = if position < opened.len() {
            opened.entry(position).offset - framing.header_len()
        } else {
            framing.end
        };
        if let Some(new) = additions.first_entry().filter(|new| *new.key() == position) {
            splicer.copy_to(start)?;
            new.remove()
                .into_iter()
                .try_for_each(|new| write_block(framing, store, new, false, &mut splicer))?;
        }
        if position == opened.len() {
            break;
        }
        let (old, now) = (opened.entry(position), store.entry(position));
        if now.len == old.len && !now.is_freed() {
            splicer.in_place(position)?;
            continue;
        }
        splicer.leave_out(start, old.offset + old.len)?;
        if !now.is_freed() {
            write_block(framing, store, position, old.content == Content::Raw, &mut splicer)?;
        }
    }
    splicer.finish()
}

fn write_block(
    framing: Framing,
    store: &Store<'_>,
    position: usize,
    is_raw: bool,
    splicer: &mut Splicer<'_, '_>,
) -> Result<()> {
    let entry = store.entry(position);
    let ty = entry.content.struct_in(&store.schema).filter(|_| !is_raw);
    if ty.is_some_and(|ty| entry.count * ty.size() != entry.len) {
        return Err(error!(
            Value,
            "{} is no longer a whole number of that struct",
            describe(store, position)
        ));
    }
    splicer.write(&framing.header(entry, ty.map(|ty| (ty.id().index(), entry.count)))?)?;
    splicer.payload(position)
}

/// The new blocks in their order, by the position of the old block that they go before.
fn additions(store: &Store<'_>, opened: &Store<'_>, parts: &NewParts) -> Result<BTreeMap<usize, Vec<usize>>> {
    let mut additions = BTreeMap::<_, Vec<_>>::new();
    let parts_of = |scope| parts.get(&scope).into_iter().flatten().copied();
    for &scope in parts.keys().filter(|&&scope| scope < opened.len()) {
        additions.entry(opened.parts_of(scope).end).or_default().extend(parts_of(scope));
    }
    if !store.is_relinked {
        return Ok(additions);
    }
    check_libraries(store, opened)?;
    let find =
        |wanted: &dyn Fn(&Entry) -> bool| (0..opened.len()).rfind(|&position| wanted(opened.entry(position)));
    let after_ids = find(&is_id)
        .map_or(find(&|entry| entry.code == *b"DNA1").unwrap_or(0), |last| opened.parts_of(last).end);
    // Blender takes an ID after a library for a part of that library.
    let after_local =
        (0..opened.len()).find(|&position| opened.entry(position).code == LIBRARY).unwrap_or(after_ids);

    let mut new = Vec::new();
    for id in (opened.len()..store.len())
        .filter(|&at| store.entry(at).is_top_level() && !store.entry(at).is_freed())
    {
        check_new(store, id).map_err(|error| error.within(describe(store, id)))?;
        new.push(match store.entry(id).code {
            LIBRARY => ((after_ids, id), id),
            PLACEHOLDER => match library_of(store, id)? {
                library if library < opened.len() => ((opened.parts_of(library).end, 0), id),
                library => ((after_ids, library), id),
            },
            _ => ((after_local, 0), id),
        });
    }
    new.sort_by_key(|&(place, id)| (place, store.entry(id).code == PLACEHOLDER));
    for ((before, _), id) in new {
        additions.entry(before).or_default().extend([id].into_iter().chain(parts_of(id)));
    }
    Ok(additions)
}

fn library_of(store: &Store<'_>, placeholder: usize) -> Result<usize> {
    let library =
        ValueRef::of_block(store, placeholder, None)?.member("lib")?.target().map(|target| target.1);
    library.filter(|&library| store.entry(library).code == LIBRARY).ok_or_else(|| {
        error!(
            Pointer,
            "{} stands for linked data, so its `lib` must point to a library",
            describe(store, placeholder)
        )
    })
}

/// A linked ID belongs to the library before it, and would pass to another if that one went.
fn check_libraries(store: &Store<'_>, opened: &Store<'_>) -> Result<()> {
    let mut is_orphan = false;
    (0..opened.len()).try_for_each(|position| match store.entry(position) {
        entry if entry.code == LIBRARY => {
            is_orphan = entry.is_freed();
            Ok(())
        }
        entry if entry.code == PLACEHOLDER && is_orphan && !entry.is_freed() => Err(error!(
            Pointer,
            "the library of {} was freed: free what is linked from it too",
            describe(store, position)
        )),
        _ => Ok(()),
    })
}
