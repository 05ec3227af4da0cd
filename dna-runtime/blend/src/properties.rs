//! Custom properties: `IDProperty`, whose `len` Blender trusts.

use std::collections::HashSet;

use dna_runtime::file::Block;
use dna_runtime::{Result, ValueRef};

use crate::edit::{Edit, behind, int, refusal};

const STRING: i128 = 0;
const ARRAY: i128 = 5;
const GROUP: i128 = 6;
const LIST: i128 = 9;
/// The `subtype` of a string that is bytes, and has no NUL.
const BYTES: i128 = 1;

/// The size of an array's element, by its `subtype`.
fn element_size(subtype: i128, pointer_len: usize) -> usize {
    match subtype {
        8 => 8,
        10 => 1,
        GROUP => pointer_len,
        _ => 4,
    }
}

pub(crate) fn follow_values(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    if block.type_name() != "IDProperty" {
        return Ok(());
    }
    for (index, property) in block.value()?.elements()?.enumerate() {
        let (property, old) = (property?, edit.old(block).and_then(|old| old.index(index).ok()));
        let (stored, old_len) = (int(property, "len").unwrap_or(0), old.and_then(|old| int(old, "len")));
        let Some(len) =
            length(edit, block, property, old)?.map(|len| len as i128).filter(|&len| len != stored)
        else {
            continue;
        };
        if old_len.unwrap_or(0) != stored {
            return Err(refusal(
                block,
                format!("its `len` follows from its value, and is {len}, not {stored}"),
            ));
        }
        edit.fix(block, format!("[{index}].len"), len);
        if int(property, "type") != Some(GROUP) && int(property, "totallen").is_some() {
            edit.fix(block, format!("[{index}].totallen"), len);
        }
    }
    Ok(())
}

/// What `len` must be, if the edits have any bearing on it.
fn length(
    edit: &mut Edit<'_>,
    block: Block<'_>,
    property: ValueRef<'_>,
    old: Option<ValueRef<'_>>,
) -> Result<Option<usize>> {
    let (ty, subtype) = (int(property, "type").unwrap_or(-1), int(property, "subtype").unwrap_or(0));
    let is_same = old.is_some_and(|old| old.bytes() == property.bytes());
    if ty == GROUP {
        let (mut names, mut is_changed) = (HashSet::new(), !is_same);
        let children = property.get("data.group")?.elements()?.collect::<Result<Vec<_>>>()?;
        is_changed |= children.iter().any(|&child| edit.is_changed(child));
        for name in children.iter().filter(|_| is_changed).map(|child| child.name().unwrap_or_default()) {
            if !names.insert(name.clone()) {
                return Err(refusal(block, format!("it has two properties called {name:?}")));
            }
        }
        return Ok(is_changed.then_some(children.len()));
    }
    let data = behind(property, "data.pointer")?.filter(|_| [STRING, ARRAY, LIST].contains(&ty));
    let Some((data, index)) = data.and_then(|data| Some((data, data.block_index()?))) else {
        return Ok((!is_same && [STRING, ARRAY, LIST].contains(&ty)).then_some(0));
    };
    edit.counted.insert(index);
    if is_same && !edit.is_changed(data) {
        return Ok(None);
    }
    let size = match (ty, subtype) {
        (STRING, BYTES) if edit.texts.contains(&index) => return Ok(Some(data.text_bytes()?.len())),
        (STRING, BYTES) => 1,
        (STRING, _) => {
            let len = data.try_bytes()?.iter().position(|&byte| byte == 0).map(|end| end + 1);
            return len.map(Some).ok_or_else(|| refusal(block, "its text has no NUL"));
        }
        (ARRAY, _) => element_size(subtype, edit.after.schema().pointer_len()),
        _ => property.size(),
    };
    // An old raw block may be up to 3 bytes longer than its array.
    let stored = int(property, "len").and_then(|len| usize::try_from(len).ok());
    let fits = |len: &usize| {
        (old.is_none() || !edit.is_resized(index))
            && data.size().checked_sub(len.saturating_mul(size)).is_some_and(|spare| spare < 4)
    };
    match stored.filter(fits) {
        None if data.size() % size != 0 => {
            Err(refusal(block, format!("its array is not a whole number of elements of {size} bytes")))
        }
        len => Ok(len.or(Some(data.size() / size))),
    }
}
