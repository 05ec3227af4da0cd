//! The names of IDs, and the kind of data that an object has.

use std::collections::HashMap;

use dna_runtime::file::Block;
use dna_runtime::{Result, ValueRef};

use super::edit::{Edit, describe, refusal};
use crate::members::{behind, int};

/// The code of the data of each `Object.type`.
#[rustfmt::skip]
const OBJECT_DATA: [(i128, &str); 17] = [
    (0, "IM"), (1, "ME"), (2, "CU"), (3, "CU"), (4, "CU"), (5, "MB"), (10, "LA"), (11, "CA"), (12, "SK"), (13, "LP"),
    (22, "LT"), (25, "AR"), (26, "GD"), (27, "CV"), (28, "PT"), (29, "VO"), (30, "GP"),
];

/// The code of the data that an object of this type has.
pub(crate) fn data_code(ty: i128) -> Option<&'static str> {
    OBJECT_DATA.iter().find(|row| row.0 == ty).map(|row| row.1)
}

fn is_id(block: &Block<'_>) -> bool {
    block.code().len() == 2
}

/// With its two-letter code.
fn whole_name(id: ValueRef<'_>) -> Result<Vec<u8>> {
    Ok(id.get("id.name")?.text_bytes()?.into())
}

pub(crate) fn check(edit: &mut Edit<'_>, blocks: &[Block<'_>]) -> Result<()> {
    let mut renamed = Vec::new();
    for &block in blocks.iter().filter(|block| is_id(block) && block.is_changed()) {
        let (id, old) = (block.value()?, edit.old(block));
        check_data(block, id, old)?;
        let name = whole_name(id)?;
        if old.map(whole_name).transpose()?.as_ref() == Some(&name) {
            continue;
        }
        let code = String::from_utf8_lossy(&name[..name.len().min(2)]);
        match str::from_utf8(name.get(2..).unwrap_or_default()) {
            _ if id.get("id.name")?.size() == name.len() => {
                return Err(refusal(block, "its name has no room left for a NUL"));
            }
            Ok("") => {
                return Err(refusal(
                    block,
                    format!("an ID needs a name after its code, as in `{code}NewName`"),
                ));
            }
            Ok(shown) => edit.notices.extend(old.and_then(ValueRef::name).map(|old| {
                format!(
                    "{}[{old:?}] is now called {shown:?}: Blender leaves out the code `{code}`",
                    block.type_name()
                )
            })),
            Err(_) => return Err(refusal(block, "its name is not UTF-8")),
        }
        renamed.push(block.index());
    }
    for gone in edit.before.blocks().filter(|block| is_id(block) && edit.after.block(block.index()).is_none())
    {
        edit.notices.push(format!("{} was removed, and every pointer to it is null", describe(gone)));
    }
    if renamed.is_empty() { Ok(()) } else { check_unique(edit, &renamed) }
}

/// A name is unique among the IDs of one type and one library.
fn check_unique(edit: &Edit<'_>, renamed: &[usize]) -> Result<()> {
    let (mut names, mut last_library) = (HashMap::new(), None);
    for block in edit.after.blocks().filter(is_id) {
        last_library = if block.code() == "LI" { Some(block.index()) } else { last_library };
        let key = block.visit(|id| {
            let library = behind(id, "id.lib")?.and_then(ValueRef::block_index);
            Ok::<_, dna_runtime::Error>((
                library.or(last_library.filter(|_| block.code() == "ID")),
                whole_name(id)?,
            ))
        })?;
        let Some(other) = names.insert(key, block) else { continue };
        let (moved, holder) = if renamed.contains(&block.index()) { (block, other) } else { (other, block) };
        if renamed.contains(&moved.index()) {
            let cause = format!(
                "{} has that name already, and Blender calls a file with two corrupt",
                describe(holder)
            );
            return Err(refusal(edit.before.block(moved.index()).unwrap_or(moved), cause));
        }
    }
    Ok(())
}

/// `Object.data` has no type of its own, and Blender takes it for what `Object.type` says.
fn check_data(block: Block<'_>, object: ValueRef<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
    let state = |object| {
        Ok::<_, dna_runtime::Error>((
            int(object, "type"),
            behind(object, "data")?.and_then(ValueRef::block_index),
        ))
    };
    if block.code() != "OB" || old.map(state).transpose()? == Some(state(object)?) {
        return Ok(());
    }
    let wanted = int(object, "type").and_then(|ty| Some((ty, data_code(ty)?)));
    match wanted.zip(behind(object, "data")?) {
        Some(((ty, code), data)) if !whole_name(data).is_ok_and(|name| name.starts_with(code.as_bytes())) => {
            Err(refusal(
                block,
                format!("its `type` is {ty}, so its `data` must be an ID with the code `{code}`"),
            ))
        }
        _ => Ok(()),
    }
}
