//! The C scanner: lexer, preprocessor and parser.

pub(super) mod comments;
mod condition;
mod constructor;
mod cursor;
mod declarator;
mod expression;
mod items;
mod literal;
mod macros;
mod members;
mod pack;
mod preprocess;
mod specifier;
mod structs;
mod system;

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::Scan;
use crate::input::Syntax;
use crate::lexer::Token;
use crate::schema::{Constant, ConstantType, Doc};
use crate::source::FileId;
use cursor::Parser;
use preprocess::Preprocessor;

/// Keeps text alive while tokens borrow from it, however many files are included on the way.
#[derive(Default)]
pub(crate) struct Texts(OnceCell<Box<(Arc<String>, Texts)>>);

impl Drop for Texts {
    // A loop, because the chain can be longer than the stack is deep.
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
    }
}

/// The free end of a [`Texts`].
struct Keeper<'s>(&'s Texts);

impl<'s> Keeper<'s> {
    fn keep(&mut self, text: Arc<String>) -> &'s str {
        let link = self.0.0.get_or_init(|| Box::new((text, Texts::default())));
        self.0 = &link.1;
        &link.0
    }
}

/// Scans the C headers of one run. Macros carry over from each header to the next.
pub(crate) struct Scanner<'s> {
    preprocessor: Preprocessor<'s>,
    tokens: Vec<Token<'s>>,
}

impl<'s> Scanner<'s> {
    pub fn new(texts: &'s Texts, defines: &str, scan: &mut Scan<'_>) -> Self {
        let mut preprocessor = Preprocessor::new(Keeper(texts));
        let file = scan.sources.add(Path::new("<command line>"), defines);
        preprocessor.run(file, Syntax::C, scan, &mut Vec::new());
        Self { preprocessor, tokens: Vec::new() }
    }

    pub fn scan(&mut self, file: FileId, syntax: Syntax, scan: &mut Scan<'_>) {
        self.tokens.clear();
        self.preprocessor.run(file, syntax, scan, &mut self.tokens);
        Parser::new(&self.tokens, scan).items();
    }

    /// Makes macros into constants, so that Rust headers and generated code can use them.
    pub fn finish(mut self, scan: &mut Scan<'_>) {
        for name in self.preprocessor.macros.object_names() {
            let Ok(tokens) = self.preprocessor.macros.value_of(name, scan.rules) else { continue };
            let mut parser = Parser::new(&tokens, scan);
            let Some(value) = parser.whole_initializer() else { continue };
            let doc = Doc::Comment(name.span);
            let ty = ConstantType::Macro;
            scan.schema.constants.push(Constant { name: name.name(), doc, ty, value, weak: true });
        }
    }
}
