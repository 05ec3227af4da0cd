//! Finds the comment that documents a declaration. Most outputs need no docs, so this runs on demand.

use crate::lexer;
use crate::source::{Sources, Span};

/// The comment after `declaration` on its line, or else the comments on the lines directly above it.
fn find(declaration: Span, sources: &Sources) -> Option<Span> {
    let file = sources.file(declaration.file);
    let comments = file.comments.get_or_init(|| lexer::comments(&file.text, declaration.file));
    let between =
        |from: u32, to: u32| file.text.as_bytes().get(from as usize..to as usize).unwrap_or(b"\n\n");

    let after = comments.partition_point(|comment| comment.start < declaration.end);
    if let Some(&comment) = comments.get(after)
        && !between(declaration.end, comment.start).iter().any(|byte| b"\n;{}".contains(byte))
    {
        return Some(comment);
    }

    let starts_line = |comment: Span| {
        let before = between(0, comment.start).iter().rev();
        before.take_while(|&&byte| byte != b'\n').all(u8::is_ascii_whitespace)
    };
    let (mut run, mut next) = (None, declaration.start);
    for &comment in comments[..comments.partition_point(|c| c.start < declaration.start)].iter().rev() {
        let gap = between(comment.end, next);
        let mut lines = gap.split(|&byte| byte == b'\n');
        // `#define` stands between a macro's comment and its name.
        let blank = |line: &[u8]| matches!(line.trim_ascii(), b"" | b"#define");
        let adjacent = gap.len() < 80 && lines.by_ref().take(2).all(blank) && lines.next().is_none();
        if !adjacent || !starts_line(comment) {
            break;
        }
        run = Some(run.map_or(comment, |run| comment.to(run)));
        next = comment.start;
    }
    run
}

/// The doc comment of a declaration, without comment markers and tags.
pub(crate) fn doc_text(declaration: Span, sources: &Sources) -> String {
    let lines = find(declaration, sources).map_or("", |comment| sources.text(comment)).lines().map(|line| {
        let line = line.trim().trim_end_matches("*/").trim_start_matches('/');
        line.trim_start_matches(['*', '!']).trim_start_matches('<').trim_end_matches('*').trim()
    });
    lines.filter(|line| !line.starts_with(TAG)).collect::<Vec<_>>().join("\n").trim().into()
}

const TAG: &str = "@stored_as";

/// The name after `@stored_as` in the doc comment of a declaration.
pub(super) fn stored_as(declaration: Span, sources: &Sources) -> Option<String> {
    let file = sources.file(declaration.file);
    let comment =
        file.has_tags.get_or_init(|| file.text.contains(TAG)).then(|| find(declaration, sources))??;
    let after = sources.text(comment).split_once(TAG)?.1.trim_start();
    let name = after.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).next()?;
    (!name.is_empty()).then(|| name.into())
}
