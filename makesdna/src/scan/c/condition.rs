//! The condition of an `#if`.

use dna_runtime::internal::Number;

use super::cursor::Parser;
use super::macros::Macros;
use super::preprocess::beside;
use super::system;
use crate::diagnostic::Fault;
use crate::expr::{self, Environment, Language, Type};
use crate::lexer::{Kind, Token};
use crate::scan::Scan;
use crate::source::Span;

/// `line` is what follows the `#`.
pub(super) fn holds<'s>(
    line: &[Token<'s>],
    macros: &mut Macros<'s>,
    scan: &mut Scan<'_>,
) -> Result<bool, Fault> {
    let (mut tokens, mut expanded) = (Vec::new(), Vec::new());
    let mut words = line[1..].iter();
    while let Some(&token) = words.next() {
        let holds = if token.text == "defined" {
            let mut name = words.next();
            if name.is_some_and(|open| open.text == "(") {
                (name, _) = (words.next(), words.next());
            }
            name.is_some_and(|name| macros.is_defined(name.text) || name.text.starts_with("__has_"))
        } else if token.text.starts_with("__has_") {
            let asked: Vec<_> = words.by_ref().take_while(|word| word.text != ")").collect();
            asked.last().is_some_and(|last| match last.kind {
                Kind::Text => beside(last, scan).is_file(),
                _ => last.text == ">" || last.text.contains("packed"),
            })
        } else {
            tokens.push(token);
            continue;
        };
        tokens.push(Token { text: if holds { "1" } else { "0" }, kind: Kind::Number, ..token });
    }
    macros.expand(&tokens, &mut expanded)?;
    expanded.iter_mut().filter(|t| t.kind == Kind::Frozen).for_each(|t| t.kind = Kind::Word);
    let mut parser = Parser::new(&expanded, scan);
    parser.language = Language::Preprocessor;
    let condition = parser.whole_initializer().ok_or_else(|| {
        Fault::new(line[0].span.to(line[line.len() - 1].span), "cannot read this condition")
            .help("use numbers, macros, `defined` and C's operators")
    })?;
    condition.evaluate(&mut UnknownIsZero).map(expr::is_true)
}

struct UnknownIsZero;

impl Environment for UnknownIsZero {
    fn constant(&mut self, name: &str, span: Span) -> Result<Number, Fault> {
        // Another system header may well define it for the compiler, so 0 would be a guess.
        if let Some(header) = system::header_of(name) {
            return Err(Fault::new(span, format!("the system macro `{name}` is not defined here"))
                .help(format!("include <{header}> first, or give its value with `-D`")));
        }
        let from_limits =
            name == "true" || name == "CHAR_BIT" || name.ends_with("_MAX") || name.ends_with("_MIN");
        Ok(expr::standard_constant(name).filter(|_| from_limits).unwrap_or(Number::Int(0)))
    }

    fn size_of(&mut self, ty: &Type) -> Result<usize, Fault> {
        Err(Fault::new(ty.span, "a condition cannot use `sizeof`").help("test `__SIZEOF_POINTER__`"))
    }

    fn cast(&mut self, value: Number, _: &Type) -> Result<Number, Fault> {
        Ok(value)
    }
}
