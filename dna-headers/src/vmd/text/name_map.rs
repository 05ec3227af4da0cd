//! Reads a list of old and new names.

use std::collections::HashSet;

use dna_runtime::Result;

use super::csv_lines::{Line, check_width, lines, trim};
use super::decode::decode;
use super::json_row::{given_twice, scalar};
use super::json_walk::Walk;
use super::spreadsheet::{DELIMITERS, check_formula, unguard};
use crate::vmd::Encoding;
use crate::vmd::error::{error, within};

const OLD_TITLES: [&str; 7] = ["old", "from", "source", "before", "original", "変更前", "旧"];
const NEW_TITLES: [&str; 7] = ["new", "to", "target", "after", "renamed", "変更後", "新"];

/// Reads pairs for [`Motion::rename`](crate::vmd::Motion::rename).
///
/// A map is a JSON object, or has an old and a new name on each line, with a comma, semicolon, tab, `|` or `=`
/// between them. Blank lines and `#` comments are skipped. A row of column names such as `old,new,notes` may
/// come first. The text may be UTF-8, UTF-16 or in `encoding`.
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
    let (mut pairs, mut seen) = (Vec::new(), HashSet::new());
    let pair = |walk: &mut Walk<'_>| {
        let old = walk.name()?.into_owned();
        match scalar(walk.value()?)
            .map_err(|cause| within(format_args!("the new name for `{old}`"), cause))?
        {
            _ if !seen.insert(old.clone()) => return Err(given_twice(&old)),
            new if new.is_empty() => return Err(error!(Value, "the new name for `{old}` is empty")),
            new => pairs.push((old, new.into_owned())),
        }
        Ok(())
    };
    Walk::all(text, |walk| walk.members(pair))?;
    Ok(pairs)
}

fn names<'a>(line: &'a Line<'_>) -> Vec<&'a str> {
    line.cells().iter().map(trim).filter(|cell| !cell.is_empty()).collect()
}

/// The columns of the old and the new name, if this row names them.
fn titled_columns(line: &Line<'_>) -> Option<[usize; 2]> {
    let column = |titles: [&str; 7]| {
        line.cells().iter().position(|cell| {
            titles.contains(
                &trim(cell).to_lowercase().trim_end_matches("name").trim_end_matches([' ', '_', '名']),
            )
        })
    };
    Some([column(OLD_TITLES)?, column(NEW_TITLES)?])
}

fn from_lines(text: &str) -> Result<Vec<(String, String)>> {
    check_width(text, &DELIMITERS)?;
    // A name may hold any of the delimiters. One that gives column names is taken, or else the one that splits
    // most lines in two.
    let fit = |&delimiter: &u8| {
        let lines = || lines(text, delimiter).flatten().filter(|line| line.comment().is_none());
        (
            lines().any(|line| titled_columns(&line).is_some()),
            lines().filter(|line| names(line).len() == 2).count(),
        )
    };
    let delimiter = DELIMITERS.into_iter().chain(*b"=").rev().max_by_key(fit).unwrap_or(b',');
    let mut lines = lines(text, delimiter).collect::<Result<Vec<_>>>()?;
    lines.retain(|line| line.comment().is_none());

    // Only titles may come before the column names.
    let first_pair = lines.iter().position(|line| names(line).len() > 1).unwrap_or_default();
    let columns = lines.get(first_pair).and_then(titled_columns);
    let rows = lines[columns.map_or(0, |_| first_pair)..].iter();
    let pairs =
        rows.filter(|line| columns.is_none() || titled_columns(line) != columns).map(|line| {
            let cell = |column| line.cells().get(column).map(trim).filter(|cell| !cell.is_empty());
            match columns
                .map_or_else(|| names(line), |columns| columns.into_iter().filter_map(cell).collect())[..]
            {
                [old, new] => {
                    check_formula(old)
                        .and(check_formula(new))
                        .map_err(|cause| within(format_args!("line {}", line.number()), cause))?;
                    Ok((unguard(old).to_owned(), unguard(new).to_owned()))
                }
                _ => {
                    let (number, found) = (line.number(), names(line).join("`, `"));
                    Err(error!(
                        Value,
                        "line {number}: an old and a new name are needed, but there is `{found}`"
                    ))
                }
            }
        });
    pairs.collect()
}
