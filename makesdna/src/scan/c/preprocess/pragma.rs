//! `#pragma`, `_Pragma` and `__pragma`.

use super::{Preprocessor, Tokens};
use crate::diagnostic::Fault;
use crate::lexer::{Kind, Token, tokenize};
use crate::source::Span;

impl<'s> Preprocessor<'s> {
    /// `position` is that of the next token.
    pub(super) fn pragma(&mut self, line: &[Token<'s>], span: Span, position: usize) -> Result<(), Fault> {
        let word = |at: usize| line.get(at).map_or("", |token| token.text);
        match (word(0), word(1)) {
            ("once", _) => self.once.extend(self.open.last().map(|found| found.file)),
            ("push_macro", _) => self.macros.push(word(2).trim_matches('"')),
            ("pop_macro", _) => self.macros.pop_saved(word(2).trim_matches('"')),
            ("pack", _) => {
                let mut arguments = Vec::new();
                let doubt = self.macros.expand_condition(&line[1..], &mut arguments, &self.doubts)?;
                arguments.retain(|token| token.kind != Kind::Symbol);
                self.doubt_packing(self.doubt.or(doubt), position);
                return self.packing.pragma(&arguments, span);
            }
            ("ms_struct", "on") | ("options", "align") | ("scalar_storage_order", "big" | "little") => {
                return Err(Fault::new(
                    span,
                    format!("`#pragma {}` changes layouts in a way that is not supported", word(0)),
                )
                .help("remove it; for packing, use `#pragma pack`"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Carries out the pragma that `tokens` start with, if they do, and returns the tokens after it.
    pub(super) fn pragma_operator<'t>(
        &mut self,
        tokens: &'t [Token<'s>],
        out: &Tokens<'s>,
    ) -> Result<Option<&'t [Token<'s>]>, Fault> {
        Ok(match tokens {
            [name, _, quoted, _, after @ ..] if name.text == "_Pragma" && quoted.kind == Kind::Text => {
                let text = self
                    .macros
                    .keeper
                    .keep(quoted.text[1..quoted.text.len() - 1].replace("\\\"", "\"").into());
                let line = tokenize(text, name.span.file)
                    .tokens
                    .into_iter()
                    .map(|token| Token { span: name.span, ..token });
                self.pragma(&line.collect::<Vec<_>>(), name.span, out.len())?;
                Some(after)
            }
            [name, _, after @ ..] if name.text == "__pragma" => {
                let len = after.iter().position(|token| token.text == ")").map_or(0, |at| at + 1);
                self.pragma(&after[..len], name.span, out.len())?;
                let nested = after[..len].iter().any(|token| token.text == "(");
                Some(after.get(len + usize::from(nested)..).unwrap_or_default())
            }
            _ => None,
        })
    }

    /// The packing changes, or might have, before the token at `position`.
    pub(super) fn doubt_packing(&mut self, doubt: Option<super::doubts::DoubtId>, position: usize) {
        if let Some((start, earlier)) = self.packing.doubt.take() {
            self.doubts.mark(start..position, earlier);
        }
        self.packing.doubt = doubt.map(|doubt| (position, doubt));
    }
}
