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

pub(crate) struct Lexed<'s> {
    pub tokens: Vec<Token<'s>>,
}

const WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// What can close a body, or hide or change its end.
const STOP_BYTES: [bool; 256] = {
    let (stops, mut table, mut at) = (b"{}/#'\";", [false; 256], 0);
    while at < stops.len() {
        table[stops[at] as usize] = true;
        at += 1;
    }
    table
};

fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

pub(crate) fn tokenize(text: &str, file: FileId) -> Lexed<'_> {
    Lexed { tokens: Lexer::new(text, file).collect() }
}

/// Where each comment is.
pub(crate) fn comments(text: &str, file: FileId) -> Vec<Span> {
    let mut lexer = Lexer { comments: Some(Vec::new()), ..Lexer::new(text, file) };
    lexer.by_ref().for_each(drop);
    lexer.comments.unwrap_or_default()
}

/// Gives one token at a time, so that no header's tokens are stored twice.
pub(crate) struct Lexer<'s> {
    text: &'s str,
    file: FileId,
    at: usize,
    starts_line: bool,
    /// Kept only if they are asked for.
    comments: Option<Vec<Span>>,
    pub fault: Option<Fault>,
}

impl<'s> Lexer<'s> {
    pub fn new(text: &'s str, file: FileId) -> Self {
        Self { text, file, at: 0, starts_line: true, comments: None, fault: None }
    }

    /// Moves to the `}` of a body that has just been opened, unless only its tokens can tell where that is.
    pub fn skip_plain_body(&mut self) {
        let (bytes, mut at) = (self.text.as_bytes(), self.at);
        while let Some(len) = bytes[at..].iter().position(|&byte| STOP_BYTES[usize::from(byte)]) {
            at += len;
            match bytes[at..] {
                [b'}', ..] => return self.at = at,
                [b'/', b'/' | b'*', ..] => match comment_len(&self.text[at..]) {
                    Some(len) => at += len,
                    None => return,
                },
                _ => return,
            }
        }
    }

    /// Returns where the comment at `start` ends.
    fn comment(&mut self, start: usize) -> usize {
        let len = comment_len(&self.text[start..]);
        if len.is_none() {
            let fault = Fault::new(Span::new(self.file, start..start + 2), "this comment is never closed");
            self.fault = Some(fault.help("end it with `*/`"));
        }
        let end = len.map_or(self.text.len(), |len| start + len);
        if let Some(comments) = &mut self.comments {
            comments.push(Span::new(self.file, start..end));
        }
        end
    }
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Token<'s>;

    // A call for each token would cost as much as reading it.
    #[inline(always)]
    fn next(&mut self) -> Option<Token<'s>> {
        let (text, bytes, mut at) = (self.text, self.text.as_bytes(), self.at);
        let (kind, len) = loop {
            let Some(&byte) = bytes.get(at) else {
                self.at = at;
                return None;
            };
            if byte <= b' ' {
                self.starts_line |= byte == b'\n';
                at += 1;
                continue;
            }
            let rest = &bytes[at..];
            if is_word_byte(byte) {
                break if byte.is_ascii_digit() {
                    (Kind::Number, number_len(rest))
                } else {
                    (Kind::Word, word_len(text, at))
                };
            }
            match (byte, rest.get(1)) {
                (b'\\', _) if continuation(rest) > 0 => at += continuation(rest),
                (b'/', Some(b'/' | b'*')) => at = self.comment(at),
                (b'.', Some(b'0'..=b'9')) => break (Kind::Number, number_len(rest)),
                (b'"', _) => break quoted_len(rest).map_or((Kind::Symbol, 1), |len| (Kind::Text, len)),
                (b'\'', _) => break quoted_len(rest).map_or((Kind::Symbol, 1), |len| (Kind::Character, len)),
                (0x80.., _) => match text[at..].chars().next().unwrap_or_default() {
                    // Pasted code brings no-break spaces, and joined files a second BOM.
                    space if space.is_whitespace() || space == '\u{feff}' => at += space.len_utf8(),
                    letter if letter.is_alphabetic() => break (Kind::Word, word_len(text, at)),
                    other => break (Kind::Symbol, other.len_utf8()),
                },
                _ => break (Kind::Symbol, symbol_len(rest)),
            }
        };
        self.at = at + len;
        let (span, starts_line) = (Span::new(self.file, at..self.at), std::mem::take(&mut self.starts_line));
        Some(Token { text: &text[at..self.at], span, kind, starts_line, pack: 0 })
    }
}

#[inline(always)]
fn word_len(text: &str, start: usize) -> usize {
    let bytes = &text.as_bytes()[start..];
    // Eight bytes are classified without a branch for each, since no one can predict where a word ends.
    let mut len = 0;
    while let Some(chunk) = bytes[len..].first_chunk::<8>() {
        let mask = chunk.iter().rev().fold(0_u32, |mask, &byte| mask << 1 | u32::from(is_word_byte(byte)));
        len += mask.trailing_ones() as usize;
        if mask != 0xff {
            return if bytes[len].is_ascii() { len } else { any_word_len(&text[start..]) };
        }
    }
    any_word_len(&text[start..])
}

#[cold]
fn any_word_len(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())
}

/// The length of a backslash that joins two lines, or 0.
fn continuation(bytes: &[u8]) -> usize {
    let blanks = bytes[1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    if bytes.get(1 + blanks) == Some(&b'\n') { blanks + 2 } else { 0 }
}

fn comment_len(text: &str) -> Option<usize> {
    if let Some(body) = text.strip_prefix("/*") {
        // Comments are full of stars but have few slashes.
        let mut at = 0;
        loop {
            at += find_slash(&body.as_bytes()[at..])? + 1;
            if body.as_bytes()[..at].ends_with(b"*/") {
                return Some(at + 2);
            }
        }
    }
    // A trailing backslash continues the comment, unless it is the second byte of a legacy
    // character such as Shift-JIS's 表.
    let continued = |line: &str| line.ends_with('\\') && !line.ends_with("\u{fffd}\\");
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    Some(ends.find(|&at| !continued(&text[..at])).unwrap_or(text.len()))
}

/// Comments are half of a header and most are short, so this looks at eight bytes at a time from the first.
fn find_slash(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'/'));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return Some(8 * index + zeros.trailing_zeros() as usize / 8);
        }
    }
    tail.iter().position(|&byte| byte == b'/').map(|at| 8 * words.len() + at)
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
