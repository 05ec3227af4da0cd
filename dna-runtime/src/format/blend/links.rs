//! Makes the pointers of an edited store ones that Blender can follow, or says why they cannot be.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::format;
use std::string::String;
use std::vec::Vec;

use crate::error::{Error, Result, error};
use crate::sdna::Class;
use crate::store::{Pointer, Role, Store};
use crate::value::ValueRef;
use crate::value::source::{Content, Source};

/// For each top-level block, the new blocks that are written as parts of it.
pub(super) type NewParts = BTreeMap<usize, Vec<usize>>;

pub(super) fn describe(store: &Store<'_>, position: usize) -> String {
    let name = ValueRef::of_block(store, position, None)
        .ok()
        .and_then(|value| value.name().map(|name| format!(" {name:?}")));
    format!("`{}`{} (block {position})", store.type_name(position), name.unwrap_or_default())
}

/// A new part that nothing leads to is left out, as Blender would drop it.
pub(super) fn relink(store: &mut Store<'_>, opened: &Store<'_>) -> Result<NewParts> {
    let changed: Vec<_> = store.live().filter(|&position| store.is_changed(position)).collect();
    let mut resized =
        changed.iter().filter(|&&at| at < opened.len() && store.entry(at).len != opened.entry(at).len);
    resized.try_for_each(|&position| store.check_resize(position))?;
    // An empty array has no block, and a null pointer.
    let empty: Vec<_> = changed
        .iter()
        .copied()
        .filter(|&at| store.entry(at).len == 0 && !store.entry(at).is_top_level())
        .collect();
    empty.into_iter().try_for_each(|position| store.free(position))?;

    let (parts, mut rewrites) = place(store, &changed)?;
    let freed = (0..opened.len()).filter(|&position| store.entry(position).is_freed());
    let mut scopes: BTreeSet<_> =
        changed.iter().copied().chain(freed).filter_map(|at| store.scope_of(at)).collect();
    let blocks_of = |scope: usize| {
        store.parts_of(scope).chain([scope]).chain(parts.get(&scope).into_iter().flatten().copied())
    };
    for &scope in scopes.iter().filter(|&&scope| !store.entry(scope).is_freed()) {
        let before = if scope < opened.len() {
            owner_counts(opened, &mut opened.parts_of(scope).chain([scope]))?
        } else {
            HashMap::new()
        };
        let now = owner_counts(store, &mut blocks_of(scope))?;
        if let Some(&(target, _)) = now
            .iter()
            .filter(|(key, count)| **count > before.get(key).map_or(1, |&had| had))
            .map(|(key, _)| key)
            .min()
        {
            let (array, owner) = (describe(store, target), describe(store, scope));
            return Err(error!(
                Pointer,
                "two pointers in {owner} own the array {array}, and Blender would free it twice: give each a copy"
            ));
        }
    }
    if scopes.iter().any(|&scope| store.entry(scope).is_freed()) {
        scopes = store.live().filter(|&position| store.entry(position).is_top_level()).collect();
    }
    store.scan(&mut scopes.into_iter().flat_map(blocks_of), &mut |pointer| match store
        .resolve_any(pointer.address, pointer.owner)
        .filter(|&target| store.entry(target).is_freed())
    {
        Some(target)
            if matches!(pointer.slot.role, Role::First | Role::Next)
                && !store.entry(target).is_top_level() =>
        {
            let owner = describe(store, pointer.owner);
            Err(error!(
                Pointer,
                "a node was freed while it was in a list, which would end at {owner}: remove it first"
            ))
        }
        freed => {
            rewrites.extend(freed.map(|_| (pointer, 0)));
            Ok(())
        }
    })?;
    rewrites
        .into_iter()
        .try_for_each(|(pointer, address)| store.write_pointer(pointer.owner, pointer.offset, address))?;
    Ok(parts)
}

/// Gives each new part to the ID that leads to it, and finds the pointers that hold an old block's spare address.
fn place(store: &Store<'_>, changed: &[usize]) -> Result<(NewParts, Vec<(Pointer, u64)>)> {
    let (mut homes, mut rewrites) = (BTreeMap::new(), Vec::new());
    let mut pending: Vec<_> =
        changed.iter().filter_map(|&position| Some((position, store.scope_of(position)?))).collect();
    while let Some((owner, scope)) = pending.pop() {
        let astray = |target| -> Error {
            let (from, to) = (describe(store, owner), describe(store, target));
            error!(
                Pointer,
                "{from} cannot point to {to}: a .blend can only point to an ID, or to data of the same ID"
            )
        };
        store.pointers_of(owner, store.entry(owner).content, &mut |pointer| {
            let Some(target) = store.resolve(pointer.address, owner) else { return Ok(()) };
            let address = store.entry(target).address;
            if store.scope_of(target).is_none() && !store.sees_all(owner) {
                match homes.insert(target, scope) {
                    None => pending.push((target, scope)),
                    Some(home) if home != scope => return Err(astray(target)),
                    Some(_) => {}
                }
            } else if pointer.address != address {
                (store.resolve_any(address, scope) == Some(target))
                    .then_some(())
                    .ok_or_else(|| astray(target))?;
                rewrites.push((pointer, address));
            }
            Ok(())
        })?;
    }
    let mut parts = NewParts::new();
    homes.into_iter().for_each(|(part, home)| parts.entry(home).or_default().push(part));
    Ok((parts, rewrites))
}

/// For each array and kind of pointer, how many own it.
fn owner_counts(
    store: &Store<'_>,
    blocks: &mut dyn Iterator<Item = usize>,
) -> Result<HashMap<(usize, bool), usize>> {
    let mut counts = HashMap::new();
    store.scan(blocks, &mut |pointer| {
        let target = store
            .resolve(pointer.address, pointer.owner)
            .filter(|&target| store.is_array(pointer.slot, target));
        // A `void` pointer to one struct may as well refer to it.
        let target = target.filter(|&at| {
            !matches!(store.entry(at).content, Content::Struct(_)) || store.entry(at).count != 1
        });
        target.into_iter().for_each(|target| {
            *counts.entry((target, pointer.slot.target == Class::Opaque)).or_default() += 1
        });
        Ok(())
    })?;
    Ok(counts)
}
