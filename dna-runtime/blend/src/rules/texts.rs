//! The lines of a `Text`, and the body of a text object.

use dna_runtime::file::Block;
use dna_runtime::{Result, Value, ValueRef};

use super::edit::{Edit, refusal};
use crate::members::{behind, int};

pub(crate) fn follow_lines(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    match block.type_name() {
        "TextLine" => follow_line(edit, block),
        "Text" => follow_cursor(edit, block),
        "Curve" => follow_body(edit, block),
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

/// The body has a length in bytes, one in characters, and a style for each character and for the end.
fn follow_body(edit: &mut Edit<'_>, block: Block<'_>) -> Result<()> {
    let curve = block.value()?;
    let Some(body) = behind(curve, "str")?.filter(|&body| edit.is_changed(body)) else { return Ok(()) };
    let text = body.as_text()?;
    let letters = text.chars().count();
    // Before there were two lengths, a character was a byte.
    let letters = if int(curve, "len_wchar").is_some() { letters } else { text.len() };
    for (member, most) in [("len", text.len()), ("len_wchar", letters)] {
        int(curve, member).into_iter().for_each(|_| edit.fix(block, member, most as u64));
    }
    for member in ["pos", "selstart", "selend"] {
        int(curve, member).into_iter().for_each(|at| edit.fix(block, member, at.min(letters as i128)));
    }
    let Some(styles) = behind(curve, "strinfo")? else { return Ok(()) };
    let copy = |style: ValueRef<'_>| {
        Value::members(
            style.members().filter_map(|(member, value)| Some((member.name(), value.as_f64().ok()?.into()))),
        )
    };
    let mut styles = styles.elements()?.map(|style| style.map(copy)).collect::<Result<Vec<_>>>()?;
    styles.resize(letters + 1, styles.first().cloned().unwrap_or(Value::members([])));
    edit.fix(block, "strinfo", styles);
    Ok(())
}
