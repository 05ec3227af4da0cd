//! List files: a path a line, with `#` comments.

use std::path::Path;

use super::Entry;
use crate::diagnostic::Fault;
use crate::source::{Sources, Span};

/// The rows of a list, without comments and blank lines. Each is split into cells by `split`.
pub(crate) fn rows(
    path: &Path,
    sources: &mut Sources,
    split: impl Fn(&str) -> Vec<&str>,
) -> Result<Vec<Vec<Entry>>, Fault> {
    let file = sources.load(path).map_err(|cause| Entry::file(path).unreadable(cause))?;
    let text = &sources.file(file).text;
    let folder = path.parent().unwrap_or(Path::new(""));
    let entry = |cell: &str| {
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\"',;\u{feff}".contains(c));
        let start = cell.as_ptr().addr() - text.as_ptr().addr();
        let span = Span::new(file, start..start + cell.len());
        (!cell.is_empty()).then(|| Entry::in_folder(folder, &cell.replace('\\', "/"), Some(span)))
    };
    let rows = text.lines().map(|line| split(without_comment(line)).into_iter().filter_map(entry));
    Ok(rows.map(Vec::from_iter).filter(|row| !row.is_empty()).collect())
}

pub(super) fn read(path: &Path, sources: &mut Sources) -> Result<Vec<Entry>, Fault> {
    let entries: Vec<_> = rows(path, sources, |line| vec![line])?.into_iter().flatten().collect();
    if entries.is_empty() {
        return Err(Fault::new(None, format!("`{}` lists no headers", path.display()))
            .help("name one .rs or .h file a line"));
    }
    Ok(entries)
}

/// A `#` starts a comment at the start of a line or after a space, so `C#/types.h` is a path.
fn without_comment(line: &str) -> &str {
    let starts_comment = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices('#').map(|(at, _)| at).find(starts_comment).map_or(line, |at| &line[..at])
}
