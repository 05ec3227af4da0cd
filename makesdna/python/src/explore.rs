//! What a `Node` needs to know about a value.

use dna_runtime::file::Format;
use dna_runtime::value::{Kind, Selection};
use dna_runtime::{File, Result, ValueRef};

use crate::values::to_json;

/// `plain` with JSON, or else `struct`, `map` or `sequence` with a type and a name. If the value is a block that stands
/// alone or is in a list, paths can start at that, and its index comes last.
pub type Sight = (&'static str, String, Option<String>, Option<usize>);

pub fn look(file: &File, value: ValueRef<'_>) -> Result<Sight> {
    let target = value.follow()?;
    let is_short = value.kind() != Kind::Pointer
        && target.primitive().is_some()
        && target.size() <= 1024
        && !is_block(file, target);
    let kind = match target.kind() {
        Kind::Struct
            if target.members().next().is_some_and(|first| first.0.name() == "_0")
                && target.count().is_ok() =>
        {
            "sequence"
        }
        Kind::Struct => "struct",
        Kind::Map => "map",
        Kind::Bytes => "bytes",
        Kind::List | Kind::Array if !is_short => "sequence",
        _ => return Ok(("plain", to_json(Selection::One(value))?, None, None)),
    };
    let ty = target.struct_type().filter(|_| kind == "struct");
    let block = target.block_index().and_then(|block| file.block(block));
    let is_anchor = |block: &dna_runtime::file::Block<'_>| {
        // A value of a derived type moves to another block when it is set.
        let stays = file.format() != Format::Save || file.schema().forms().is_none();
        let is_whole = block.count() == 1
            && target.offset() == 0
            && ty.is_some()
            && block.struct_type().map(|ty| ty.id()) == ty.map(|ty| ty.id());
        stays && is_whole && (block.is_top_level() || ty.is_some_and(|ty| ty.is_list_node()))
    };
    let name = ty.and_then(|_| target.name()).map(Into::into);
    Ok((
        kind,
        ty.map_or_else(|| target.to_string(), |ty| ty.name().into()),
        name,
        block.filter(is_anchor).map(|block| block.index()),
    ))
}

fn is_block(file: &File, value: ValueRef<'_>) -> bool {
    value.block_index().and_then(|block| file.block(block)).is_some_and(|block| block.struct_type().is_none())
}

/// The names that can follow it in a path.
pub fn names(value: ValueRef<'_>) -> Result<Vec<String>> {
    let value = value.follow()?;
    if value.kind() == Kind::Map {
        return value.entries().map(|entry| to_json(Selection::One(entry.0))).collect();
    }
    Ok(value.members().map(|member| member.0.name().into()).collect())
}
