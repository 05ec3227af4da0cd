//! Custom properties: `IDProperty`, whose `len` Blender trusts.

use std::collections::HashSet;

use dna_runtime::file::Block;
use dna_runtime::sdna::Primitive;
use dna_runtime::{Endian, Error, ErrorKind, File, Result, Value, ValueRef};

use super::edit::{Edit, refusal};
use crate::members::{behind, int};

pub(crate) const STRING: i128 = 0;
pub(crate) const INT: i128 = 1;
pub(crate) const FLOAT: i128 = 2;
pub(crate) const ARRAY: i128 = 5;
pub(crate) const GROUP: i128 = 6;
pub(crate) const ID: i128 = 7;
pub(crate) const DOUBLE: i128 = 8;
pub(crate) const LIST: i128 = 9;
pub(crate) const BOOL: i128 = 10;
/// The `subtype` of a string that is bytes, and has no NUL.
pub(crate) const BYTES: i128 = 1;

/// What the raw block of a string or an array holds. `None` for pointers, and for a property without such a block.
pub(crate) fn element(property: ValueRef<'_>) -> Option<Primitive> {
    match (int(property, "type")?, int(property, "subtype")?) {
        (STRING, _) => Some(Primitive::Char),
        (ARRAY, INT) => Some(Primitive::I32),
        (ARRAY, FLOAT) => Some(Primitive::F32),
        (ARRAY, DOUBLE) => Some(Primitive::F64),
        (ARRAY, BOOL) => Some(Primitive::I8),
        _ => None,
    }
}

fn selected<'a>(file: &'a File, (block, path): (Option<usize>, &str)) -> Vec<ValueRef<'a>> {
    let is_property = |value: &ValueRef<'_>| {
        value.kind() == dna_runtime::value::Kind::Struct
            && value.struct_type().is_some_and(|ty| ty.name() == "IDProperty")
    };
    let mut found = Vec::new();
    // A path that is wrong fails when it is set.
    _ = file
        .select_in(block, path)
        .and_then(|all| all.for_each(&mut |value| found.extend(Some(value).filter(is_property))));
    found
}

fn wrong_type(property: ValueRef<'_>, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Value, format!("the property {:?} {cause}", property.name().unwrap_or_default()))
}

/// Refuses a path that would write the bytes of a property as another type than it has.
pub(crate) fn check_path(file: &File, block: Option<usize>, path: &str) -> Result<()> {
    let at_start = || path.strip_prefix("data.").filter(|_| block.is_some()).map(|inside| ("", inside));
    let Some((owner, inside)) = path.rsplit_once(".data.").or_else(at_start) else { return Ok(()) };
    let named = inside.strip_prefix("pointer.").and_then(|rest| rest.split('[').next());
    let named = named.and_then(|name| Primitive::from_name(name).or(Primitive::from_rust_name(name)));
    for property in selected(file, (block, owner)) {
        let is_wrong = match (named, element(property)) {
            (Some(named), Some(own)) => (named.size(), named.is_float()) != (own.size(), own.is_float()),
            _ => inside.starts_with("val") && matches!(int(property, "type"), Some(FLOAT | DOUBLE)),
        };
        if is_wrong {
            return Err(wrong_type(
                property,
                format!("does not keep its value as `{inside}`: assign to `{owner}` itself"),
            ));
        }
    }
    Ok(())
}

/// For a plain value that is given to a whole property: where and how the property's type keeps it.
pub(crate) fn redirect(
    file: &File,
    block: Option<usize>,
    path: &str,
    value: Value,
) -> Result<(String, Value)> {
    let properties =
        if matches!(value, Value::Struct(_)) { Vec::new() } else { selected(file, (block, path)) };
    let Some(&property) = properties.first() else { return Ok((path.into(), value)) };
    let kind = |property: &ValueRef<'_>| (int(*property, "type"), element(*property));
    if properties.iter().any(|other| kind(other) != kind(&property)) {
        return Err(wrong_type(property, "has another type than others that the path selects"));
    }
    let data = if path.is_empty() { "data".into() } else { format!("{path}.data") };
    let half = |bits: u64| Value::from(bits as u32 as i32);
    let (member, value) = match (kind(&property), value.as_f64(), value) {
        ((Some(STRING), _), _, text @ Value::Text(_)) => ("pointer.char".into(), text),
        ((Some(ARRAY), Some(own)), _, list @ Value::List(_)) => (format!("pointer.{}", own.name()), list),
        ((Some(INT), _), _, value @ Value::Int(_)) | ((Some(INT | BOOL), _), _, value @ Value::Bool(_)) => {
            ("val".into(), value)
        }
        ((Some(FLOAT), _), Some(number), _) => ("val".into(), half((number as f32).to_bits().into())),
        ((Some(DOUBLE), _), Some(number), _) => {
            let shift = if file.schema().endian() == Endian::Big { 32 } else { 0 };
            let bits = number.to_bits().rotate_left(shift);
            return Ok((data, Value::members([("val", half(bits)), ("val2", half(bits >> 32))])));
        }
        (.., value) => return Err(wrong_type(property, format!("is of another type than {value}"))),
    };
    Ok((format!("{data}.{member}"), value))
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
        if ty == STRING && !is_same {
            return Err(refusal(block, "a string without a text crashes Blender: give it an empty one"));
        }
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
        (ARRAY, _) => element(property).map_or(edit.after.schema().pointer_len(), Primitive::size),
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
