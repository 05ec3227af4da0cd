//! What Blender's generator does in place of preprocessing.

use super::{Preprocessor, Tokens, is_directive};
use crate::lexer::{Kind, Lexer, Token};
use crate::scan::Scan;

impl<'s> Preprocessor<'s> {
    /// Takes the text up to the next directive, whose `#` is returned.
    pub(super) fn unexpanded(
        &self,
        first: Token<'s>,
        lexer: &mut Lexer<'s>,
        scan: &Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Option<Token<'s>> {
        let mut token = first;
        loop {
            if token.text != "DNA_DEPRECATED" {
                out.push(Token { pack: self.packing.current, ..token });
            }
            // Enum items are a third of Blender's tokens, and the first pass has no use for them.
            if token.text == "{" && !scan.reads_constants && opens_enum(out) {
                lexer.skip_plain_body();
            }
            token = lexer.next()?;
            if is_directive(&token) {
                return Some(token);
            }
        }
    }
}

/// Whether the last token is the brace of `enum {`, `enum NAME {` or `enum NAME : TYPE {`.
fn opens_enum(tokens: &[Token<'_>]) -> bool {
    let before = tokens.iter().rev().skip(1).take(4);
    before.take_while(|token| token.kind == Kind::Word || token.text == ":").any(|token| token.text == "enum")
}

pub(super) fn tests_for_cxx(line: &[Token<'_>]) -> bool {
    let starts_with =
        |words: &[&str]| line.iter().map(|t| t.text).take(words.len()).eq(words.iter().copied());
    starts_with(&["ifdef", "__cplusplus"]) || starts_with(&["if", "defined", "(", "__cplusplus", ")"])
}
