//! `#pragma pack` and its stack.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;

use super::doubts::DoubtId;
use crate::diagnostic::Fault;
use crate::lexer::{Kind, Token};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Packing<'s> {
    /// The largest alignment, or 0 for no limit.
    pub current: u8,
    /// The guess that it rests on, and the position of the first token that it applies to.
    pub doubt: Option<(usize, DoubtId)>,
    /// Each saved value, with the label that it was pushed under.
    stack: Vec<(u8, Option<&'s str>)>,
}

impl<'s> Packing<'s> {
    pub fn is_in_use(&self) -> bool {
        self.current != 0 || !self.stack.is_empty()
    }

    pub fn push(&mut self, label: Option<&'s str>) {
        self.stack.push((self.current, label));
    }

    /// With a label, this also drops everything that was pushed after it.
    pub fn pop(&mut self, label: Option<&str>, span: Span) -> Result<(), Fault> {
        if let Some(label) = label {
            let at = self.stack.iter().rposition(|saved| saved.1 == Some(label)).ok_or_else(|| {
                Fault::new(span, format!("nothing was pushed as `{label}`"))
                    .help(format!("add `#pragma pack(push, {label})` before it, or remove the label"))
            })?;
            self.stack.truncate(at + 1);
        }
        self.current = self.stack.pop().map_or(self.current, |saved| saved.0);
        Ok(())
    }

    /// `arguments` are those of `pack(...)`, without punctuation.
    pub fn pragma(&mut self, arguments: &[Token<'s>], span: Span) -> Result<(), Fault> {
        let (mut values, mut label) = (arguments, None);
        match arguments {
            [] => self.current = 0,
            [operation, rest @ ..] if matches!(operation.text, "push" | "pop") => {
                values = rest;
                if let Some(word) = rest.iter().find(|token| token.kind == Kind::Word) {
                    label = Some(word.text);
                }
                if operation.text == "push" { self.push(label) } else { self.pop(label, span)? }
            }
            _ => {}
        }
        for value in values.iter().filter(|token| Some(token.text) != label) {
            self.current = match crate::scan::c::literal::number(value.text, Primitive::I32, Primitive::I64) {
                Some((Number::Int(limit @ (0 | 1 | 2 | 4 | 8 | 16)), _)) => limit as u8,
                _ => {
                    return Err(Fault::new(span, format!("cannot pack to `{}`", value.text))
                        .help("write 1, 2, 4, 8 or 16"));
                }
            };
        }
        Ok(())
    }
}
