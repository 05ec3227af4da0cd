//! Reads a list of old and new names.

use dna_runtime::Result;

use super::decode::decode;
use super::json_read::{Object, scalar};
use super::spreadsheet::{DELIMITERS, Line, lines, trim, unguard};
use crate::vmd::Encoding;
use crate::vmd::error::{error, within};

const OLD_TITLES: [&str; 7] = ["old", "from", "source", "before", "original", "変更前", "旧"];
const NEW_TITLES: [&str; 7] = ["new", "to", "target", "after", "renamed", "変更後", "新"];

/// Reads pairs for [`Motion::rename`](crate::vmd::Motion::rename).
///
/// A map is a JSON object, or has an old and a new name on each line, with a comma, semicolon, tab, `|` or `=`
/// between them. Blank lines, `#` comments and a row of column names such as `old,new` are skipped. The text may
/// be UTF-8, UTF-16 or in `encoding`.
///
/// ```
/// use dna_headers::vmd::{Encoding, parse_name_map};
///
/// let pairs = parse_name_map("old,new\r\nhead,頭\r\n".as_bytes(), Encoding::CP932)?;
/// assert_eq!(pairs, [("head".to_owned(), "頭".to_owned())]);
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub fn parse_name_map(bytes: &[u8], encoding: Encoding) -> Result<Vec<(String, String)>> {
    let text = decode(bytes, encoding)?;
    let pairs = if text.trim_start().starts_with('{') { from_json(&text)? } else { from_lines(&text)? };
    if pairs.is_empty() {
        return Err(error!(Value, "the map has no names; write `old,new` on each line"));
    }
    Ok(pairs)
}

fn from_json(text: &str) -> Result<Vec<(String, String)>> {
    let pairs = Object::parse(text)?.0.into_iter().map(|(old, new)| match scalar(new) {
        Ok(new) if new.is_empty() => Err(error!(Value, "the new name for `{old}` is empty")),
        Ok(new) => Ok((old, new.into_owned())),
        Err(cause) => Err(within(format_args!("the new name for `{old}`"), cause)),
    });
    pairs.collect()
}

fn names<'a>(line: &'a Line<'_>) -> Vec<&'a str> {
    line.cells.iter().map(trim).filter(|cell| !cell.is_empty()).collect()
}

fn from_lines(text: &str) -> Result<Vec<(String, String)>> {
    // A name may hold any of the delimiters, so the one that splits most lines in two is taken.
    let fit =
        |&delimiter: &u8| lines(text, delimiter).flatten().filter(|line| names(line).len() == 2).count();
    let delimiter = DELIMITERS.into_iter().chain(*b"=").rev().max_by_key(fit).unwrap_or(b',');
    let lines = lines(text, delimiter).collect::<Result<Vec<_>>>()?;

    let is_title = |name: &str, titles: &[&str]| {
        titles.contains(&name.to_lowercase().trim_end_matches("name").trim_end_matches([' ', '_', '名']))
    };
    let is_header = |line: &Line<'_>, [left, right]: [&[&str]; 2]| matches!(names(line)[..], [first, second] if is_title(first, left) && is_title(second, right));
    let (forward, backward) = ([&OLD_TITLES[..], &NEW_TITLES], [&NEW_TITLES[..], &OLD_TITLES]);
    let first_pair = lines.iter().position(|line| names(line).len() > 1);
    let header = first_pair.filter(|&at| is_header(&lines[at], forward) || is_header(&lines[at], backward));
    let order = if header.is_some_and(|at| is_header(&lines[at], backward)) { backward } else { forward };

    let rows = lines[header.unwrap_or(0)..].iter().filter(|line| !is_header(line, order));
    let pairs = rows.map(|line| match names(line)[..] {
        [old, new] if order == forward => Ok((unguard(old).to_owned(), unguard(new).to_owned())),
        [new, old] => Ok((unguard(old).to_owned(), unguard(new).to_owned())),
        ref found => Err(error!(
            Value,
            "line {}: an old and a new name are needed, but there is `{}`",
            line.number(),
            found.join("`, `")
        )),
    });
    pairs.collect()
}
