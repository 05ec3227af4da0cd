//! Finds the comment that documents a declaration.

use std::collections::HashMap;

use crate::schema::Doc;
use crate::source::{FileId, Sources, Span};

/// The comments of each file, in order.
#[derive(Default)]
pub(super) struct Comments(pub HashMap<FileId, Vec<Span>>);

impl Comments {
    /// The comment after `last` on its line, or else the comments on the lines directly above `first`.
    pub fn doc(&self, first: Span, last: Span, sources: &Sources) -> Doc {
        let Some(comments) = self.0.get(&first.file) else { return Doc::None };
        let text = sources.file(first.file).text.as_bytes();
        let between = |from: u32, to: u32| text.get(from as usize..to as usize).unwrap_or(b"\n\n");

        let after = comments.partition_point(|comment| comment.start < last.end);
        if let Some(&comment) = comments.get(after).filter(|_| last.file == first.file)
            && !between(last.end, comment.start).iter().any(|byte| b"\n;{}".contains(byte))
        {
            return Doc::Comment(comment);
        }

        let line_start =
            |at: u32| between(0, at).iter().rposition(|&byte| byte == b'\n').map_or(0, |n| n + 1);
        let mut run = None;
        let mut next = first.start;
        for &comment in comments[..comments.partition_point(|c| c.start < first.start)].iter().rev() {
            let gap = between(comment.end, next);
            let mut lines = gap.split(|&byte| byte == b'\n');
            // `#define` stands between a macro's comment and its name.
            let blank = |line: &[u8]| matches!(line.trim_ascii(), b"" | b"#define");
            let adjacent = gap.len() < 80 && lines.by_ref().take(2).all(blank) && lines.next().is_none();
            if !adjacent || !between(line_start(comment.start) as u32, comment.start).trim_ascii().is_empty()
            {
                break;
            }
            run = Some(run.map_or(comment, |run| comment.to(run)));
            next = comment.start;
        }
        run.map_or(Doc::None, Doc::Comment)
    }
}

/// The name after `@stored_as` in a doc comment.
pub(super) fn stored_as(doc: &Doc, sources: &Sources) -> Option<String> {
    let Doc::Comment(span) = doc else { return None };
    let text = sources.text(*span);
    let after = text[text.find('@')?..].split_once("@stored_as")?.1.trim_start();
    let name = after.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).next()?;
    (!name.is_empty()).then(|| name.into())
}
