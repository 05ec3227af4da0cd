//! The lines of a `Text`.

use dna_runtime::file::Block;
use dna_runtime::{Result, Value};

use crate::edit::{Edit, behind, int, refusal};

pub(crate) fn follow_lines(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    match block.type_name() {
        "TextLine" => follow_line(edit, block),
        "Text" => follow_cursor(edit, block),
        _ => Ok(()),
    }
}

fn follow_line(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    let line = block.value()?;
    let Some(text) = behind(line, "line")? else {
        return if block.is_changed() {
            Err(refusal(block, "a line without a text crashes Blender: give it an empty one"))
        } else {
            Ok(())
        };
    };
    let bytes = text.text_bytes()?;
    if (block.is_changed() || edit.is_changed(text)) && int(line, "len") != Some(bytes.len() as i128) {
        edit.fix(block, "len", bytes.len() as u64);
    }
    Ok(())
}

/// The cursor and the selection must each lie within a line that is still there.
fn follow_cursor(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    let text = block.value()?;
    let Some(first) = behind(text, "lines.first")?.and_then(|first| first.block_pointer()) else {
        return Ok(());
    };
    for (line, column) in [("curl", "curc"), ("sell", "selc")] {
        let len =
            behind(text, line)?.map(|line| line.get("line")?.text_bytes().map(<[u8]>::len)).transpose()?;
        let had_line =
            edit.old(block).map(|old| behind(old, line)).transpose()?.is_none_or(|line| line.is_some());
        if len.is_none() && had_line {
            edit.fix(block, line, Value::Pointer(first));
        }
        if int(text, column).is_some_and(|column| column > len.unwrap_or(0) as i128) && had_line {
            edit.fix(block, column, len.unwrap_or(0) as u64);
        }
    }
    Ok(())
}
