//! Pointers that Blender follows without looking, and links that must not form a loop.

use std::collections::{BTreeSet, HashSet};

use dna_runtime::file::Block;
use dna_runtime::value::Kind;
use dna_runtime::{Error, ErrorKind, Result, ValueRef};

use super::edit::{Edit, describe, refusal};
use crate::members::{behind, int};

/// The pointers that may not become null.
const NEEDED: &[(&str, &[&str])] = &[
    ("Object", &["data"]),
    ("Key", &["from", "refkey"]),
    ("Scene", &["master_collection", "view_layers.first"]),
    ("bNodeLink", &["fromnode", "tonode", "fromsock", "tosock"]),
    ("ParticleSystem", &["part"]),
];

/// From an ID with one of these structs, the paths that must not lead back to it.
const ACYCLIC: [(&str, &str); 2] = [("Object", "parent"), ("Collection", "children[*].collection")];

/// `blocks` are those of the IDs that changed. A block that was freed may have been pointed to from anywhere.
pub(crate) fn check(edit: &mut Edit<'_>, blocks: &[Block<'_>]) -> Result<()> {
    let (before, after) = (edit.before, edit.after);
    let freed: Vec<_> = before.blocks().filter(|block| after.block(block.index()).is_none()).collect();
    if freed.is_empty() {
        blocks.iter().try_for_each(|&block| check_needed(edit, block))?;
    } else {
        after.blocks().try_for_each(|block| check_needed(edit, block))?;
        note_dangling(edit, &freed)?;
    }
    for &block in blocks {
        check_key(edit, block)?;
        check_loop(block)?;
        check_modifiers(edit, block)?;
    }
    Ok(())
}

fn check_needed(edit: &Edit<'_>, block: Block<'_>) -> Result<()> {
    for path in NEEDED.iter().filter(|row| row.0 == block.type_name()).flat_map(|row| row.1) {
        let (now, old) = (block.value()?, edit.old(block));
        let is_empty_object = block.code() == "OB" && int(now, "type") == Some(0);
        let was_needed = match old {
            Some(old) => behind(old, path)?.is_some() || int(old, "type") != int(now, "type"),
            None => now.get(path).is_ok(),
        };
        if was_needed && !is_empty_object && behind(now, path)?.is_none() {
            let cause = format!(
                "Blender needs its `{path}`, which would be null: point it elsewhere, or remove this too"
            );
            return Err(refusal(block, cause));
        }
    }
    Ok(())
}

/// Says so where a pointer that no rule knows is left without its part of an ID.
fn note_dangling(edit: &mut Edit<'_>, freed: &[Block<'_>]) -> Result<()> {
    let owners: BTreeSet<_> = freed.iter().filter_map(|block| block.owner()).map(Block::index).collect();
    let (is_freed, mut notices) =
        (freed.iter().map(|block| block.index()).collect::<HashSet<_>>(), BTreeSet::new());
    for owner in owners.into_iter().filter_map(|index| edit.after.block(index)).filter(|id| id.code() != "TX")
    {
        for block in [owner].into_iter().chain(owner.parts()) {
            let Some(old) = edit.old(block).filter(|old| old.kind() == Kind::Struct) else { continue };
            for ((member, was), (_, now)) in old.members().zip(block.value()?.members()) {
                let is_left = now.address().is_some_and(|address| Some(address) == was.address());
                if is_left && was.follow()?.block_index().is_some_and(|target| is_freed.contains(&target)) {
                    notices.insert(format!(
                        "`{}` of {} pointed to what was removed, and is null",
                        member.name(),
                        describe(block)
                    ));
                }
            }
        }
    }
    edit.notices.extend(notices);
    Ok(())
}

/// Shape keys belong to one mesh, curve or lattice.
fn check_key(edit: &Edit<'_>, block: Block<'_>) -> Result<()> {
    if !block.is_changed() || !matches!(block.code(), "ME" | "CU" | "LT") {
        return Ok(());
    }
    let is_astray = |data: ValueRef<'_>| {
        let owner = behind(data, "key.from")?.and_then(ValueRef::block_index);
        Ok::<_, Error>(owner.is_some_and(|owner| owner != block.index()))
    };
    if is_astray(block.value()?)? && edit.old(block).map(is_astray).transpose()? != Some(true) {
        let how = "make it null, or duplicate the `Key` and set its `from`";
        return Err(refusal(block, format!("its `key` holds the shape keys of another ID: {how}")));
    }
    Ok(())
}

fn check_loop(block: Block<'_>) -> Result<()> {
    let Some((_, path)) = ACYCLIC.iter().find(|row| row.0 == block.type_name()) else { return Ok(()) };
    let (mut pending, mut seen) = (vec![block.value()?], HashSet::new());
    while let Some(value) = pending.pop() {
        for next in value.select(path).and_then(|all| all.into_vec()).unwrap_or_default() {
            let next = next.follow()?;
            match next.block_index() {
                Some(index) if index == block.index() => {
                    return Err(refusal(block, format!("its `{path}` leads back to itself")));
                }
                Some(index) if seen.insert(index) => pending.push(next),
                _ => {}
            }
        }
    }
    Ok(())
}

fn check_modifiers(edit: &Edit<'_>, block: Block<'_>) -> Result<()> {
    let repeated = |object: ValueRef<'_>| {
        let mut names = HashSet::new();
        let modifiers = object.get("modifiers").and_then(ValueRef::elements).into_iter().flatten().flatten();
        modifiers.filter_map(ValueRef::name).find(|name| !names.insert(name.clone())).map(String::from)
    };
    match (block.code() == "OB").then(|| block.value()).transpose()?.and_then(repeated) {
        Some(name) if edit.old(block).and_then(repeated).is_none() => {
            Err(refusal(block, format!("it has two modifiers called {name:?}")))
        }
        _ => Ok(()),
    }
}

/// The nodes of one list have one struct, or start with one.
pub(crate) fn check_last_node(list: ValueRef<'_>) -> Result<()> {
    let family = |node: ValueRef<'_>| Some(node.struct_type()?.bases().last()?.name().to_owned());
    let (Some(first), Some(last)) = (list.elements()?.next(), list.elements()?.last()) else { return Ok(()) };
    match family(first?).zip(family(last?)) {
        Some((first, last)) if first != last => {
            Err(Error::new(ErrorKind::Value, format!("{list} is a list of `{first}`, not of `{last}`")))
        }
        _ => Ok(()),
    }
}
