//! Splits C text into tokens in one pass.

use crate::diagnostic::Fault;
use crate::schema::Name;
use crate::source::{FileId, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    Text,
    Character,
    Symbol,
    /// Two lines holding only `#`: the next struct is not stored.
    SkipMarker,
    /// A word that names a macro but must not be expanded again.
    Frozen,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'s> {
    pub text: &'s str,
    /// For a token that a macro produced, where the macro was used.
    pub span: Span,
    pub kind: Kind,
    pub starts_line: bool,
    /// The `#pragma pack` in force, or 0.
    pub pack: u8,
}

impl Token<'_> {
    pub fn end(span: Span) -> Self {
        Self { text: "", span, kind: Kind::End, starts_line: true, pack: 0 }
    }

    pub fn name(&self) -> Name {
        Name { text: self.text.into(), span: self.span }
    }
}

#[derive(Default)]
pub(crate) struct Lexed<'s> {
    pub tokens: Vec<Token<'s>>,
    pub comments: Vec<Span>,
    pub fault: Option<Fault>,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

pub(crate) fn tokenize(text: &str, file: FileId) -> Lexed<'_> {
    let bytes = text.as_bytes();
    let mut lexed = Lexed { tokens: Vec::with_capacity(text.len() / 8), ..Lexed::default() };
    let (mut at, mut starts_line) = (0, true);
    while let Some(&byte) = bytes.get(at) {
        let (start, rest) = (at, &bytes[at..]);
        let (kind, len) = match (byte, rest.get(1)) {
            (b'\n', _) => {
                (at, starts_line) = (at + 1, true);
                continue;
            }
            (0..=b' ', _) => {
                at += 1;
                continue;
            }
            (b'\\', _) if continuation(rest) > 0 => {
                at += continuation(rest);
                continue;
            }
            (b'/', Some(b'/' | b'*')) => {
                at += comment_len(&text[at..]).unwrap_or_else(|| {
                    let fault = Fault::new(Span::new(file, at..at + 2), "this comment is never closed");
                    lexed.fault = Some(fault.help("end it with `*/`"));
                    rest.len()
                });
                lexed.comments.push(Span::new(file, start..at));
                continue;
            }
            (b'0'..=b'9', _) | (b'.', Some(b'0'..=b'9')) => (Kind::Number, number_len(rest)),
            (b'"', _) => quoted_len(rest).map_or((Kind::Symbol, 1), |len| (Kind::Text, len)),
            (b'\'', _) => quoted_len(rest).map_or((Kind::Symbol, 1), |len| (Kind::Character, len)),
            _ if is_word_byte(byte) => (Kind::Word, word_len(&text[at..])),
            (0x80.., _) => match text[at..].chars().next().unwrap_or_default() {
                // Pasted code brings no-break spaces, and joined files a second BOM.
                space if space.is_whitespace() || space == '\u{feff}' => {
                    at += space.len_utf8();
                    continue;
                }
                letter if letter.is_alphabetic() => (Kind::Word, word_len(&text[at..])),
                other => (Kind::Symbol, other.len_utf8()),
            },
            _ => (Kind::Symbol, symbol_len(rest)),
        };
        at += len;
        let span = Span::new(file, start..at);
        lexed.tokens.push(Token { text: &text[start..at], span, kind, starts_line, pack: 0 });
        starts_line = false;
    }
    lexed
}

fn word_len(text: &str) -> usize {
    let ascii = text.bytes().take_while(|&byte| is_word_byte(byte)).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())
}

/// The length of a backslash that joins two lines, or 0.
fn continuation(bytes: &[u8]) -> usize {
    let blanks = bytes[1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    if bytes.get(1 + blanks) == Some(&b'\n') { blanks + 2 } else { 0 }
}

fn comment_len(text: &str) -> Option<usize> {
    if text.starts_with("/*") {
        // Comments are full of stars but have few slashes.
        let mut slashes = text[2..].match_indices('/').map(|(at, _)| at + 2);
        return slashes.find(|&at| at > 2 && text.as_bytes()[at - 1] == b'*').map(|at| at + 1);
    }
    // A trailing backslash continues the comment, unless it is the second byte of a legacy
    // character such as Shift-JIS's 表.
    let continued = |line: &str| line.ends_with('\\') && !line.ends_with("\u{fffd}\\");
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    Some(ends.find(|&at| !continued(&text[..at])).unwrap_or(text.len()))
}

fn number_len(bytes: &[u8]) -> usize {
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' if bytes.get(1).is_some_and(|x| x.eq_ignore_ascii_case(&b'x')) => {
            bytes[at - 1].eq_ignore_ascii_case(&b'p')
        }
        b'+' | b'-' => bytes[at - 1].eq_ignore_ascii_case(&b'e'),
        b'\'' => bytes.get(at + 1).is_some_and(u8::is_ascii_hexdigit),
        byte => is_word_byte(byte) || byte == b'.',
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

/// `None` if the quote is not closed on its line, as an apostrophe in `#if 0` prose.
fn quoted_len(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn symbol_len(bytes: &[u8]) -> usize {
    match bytes {
        [b'.', b'.', b'.', ..] => 3,
        [first @ (b'<' | b'>' | b'&' | b'|' | b':' | b'#'), second, ..] if first == second => 2,
        [b'<' | b'>' | b'=' | b'!', b'=', ..] => 2,
        _ => 1,
    }
}
