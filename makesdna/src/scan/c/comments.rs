//! Finds the comment that documents a declaration. Most outputs need no docs, so this runs on demand.

use crate::lexer;
use crate::schema::Doc;
use crate::source::{FileId, Sources, Span};

/// The comment of a declaration. That of one name among several comes before that of all.
fn find(doc: &Doc, sources: &Sources) -> Option<Span> {
    match *doc {
        Doc::Comment(declaration) => after(declaration, sources).or_else(|| above(declaration, sources)),
        Doc::Shared { own, all } => {
            let is_one_line = !sources.text(all).contains('\n');
            own_comment(own, sources)
                .or_else(|| after(all, sources).filter(|_| is_one_line))
                .or_else(|| above(all, sources))
        }
        Doc::None | Doc::Text(_) => None,
    }
}

fn own_comment(name: Span, sources: &Sources) -> Option<Span> {
    let is_next =
        |comment: &Span| sources.text(Span { start: name.end, end: comment.start, ..name }).trim().is_empty();
    after(name, sources).filter(is_next).or_else(|| above(name, sources))
}

/// The comments of a file, and the bytes between two places in it.
fn survey<'a>(file: FileId, sources: &'a Sources) -> (&'a [Span], impl Fn(u32, u32) -> &'a [u8]) {
    let source = sources.file(file);
    let comments = source.comments.get_or_init(|| lexer::comments(&source.text, file));
    (comments, |from: u32, to: u32| source.text.as_bytes().get(from as usize..to as usize).unwrap_or(b"\n\n"))
}

/// The comment that follows on its line, with no other declaration between.
fn after(declaration: Span, sources: &Sources) -> Option<Span> {
    let (comments, between) = survey(declaration.file, sources);
    let comment = *comments.get(comments.partition_point(|comment| comment.start < declaration.end))?;
    between(declaration.end, comment.start).iter().all(|byte| !b"\n;{}".contains(byte)).then_some(comment)
}

/// The comments on the lines directly above.
fn above(declaration: Span, sources: &Sources) -> Option<Span> {
    let (comments, between) = survey(declaration.file, sources);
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
pub(crate) fn doc_text(doc: &Doc, sources: &Sources) -> String {
    let lines = find(doc, sources).map_or("", |comment| sources.text(comment)).lines().map(|line| {
        let line = line.trim().trim_end_matches("*/").trim_start_matches('/');
        line.trim_start_matches(['*', '!']).trim_start_matches('<').trim_end_matches('*').trim()
    });
    lines.filter(|line| !line.starts_with(TAG)).collect::<Vec<_>>().join("\n").trim().into()
}

const TAG: &str = "@stored_as";

/// The name after `@stored_as` in the doc comment of a declaration.
pub(super) fn stored_as(doc: &Doc, sources: &Sources) -> Option<String> {
    let (Doc::Comment(declaration) | Doc::Shared { own: declaration, .. }) = *doc else { return None };
    let file = sources.file(declaration.file);
    file.has_tags.get_or_init(|| file.text.contains(TAG)).then_some(())?;
    // Two members cannot have one stored name, so a comment on several names only the one beside it.
    let comment =
        if let Doc::Shared { own, .. } = *doc { own_comment(own, sources) } else { find(doc, sources) }?;
    let after = sources.text(comment).split_once(TAG)?.1.trim_start();
    let name = after.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).next()?;
    (!name.is_empty()).then(|| name.into())
}
