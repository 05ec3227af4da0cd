//! The C scanner: lexer, preprocessor and parser.

mod attributes;
pub(super) mod comments;
mod constructor;
mod cursor;
mod declarator;
mod definitions;
mod enums;
mod expression;
mod items;
mod literal;
mod members;
mod preprocess;
mod specifier;
mod structs;

use std::cell::OnceCell;
use std::sync::Arc;

use super::Scan;
use crate::diagnostic::Fault;
use crate::expr::ScopeId;
use crate::lexer::Token;
use crate::schema::{Constant, ConstantType, Doc, Naming, Schema, ScopeKind, Syntax};
use crate::source::FileId;
use cursor::Parser;
use preprocess::Preprocessor;
pub(crate) use preprocess::{READ_IT, compiler_variables};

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
    pub fn new(texts: &'s Texts) -> Self {
        Self { preprocessor: Preprocessor::new(Keeper(texts)), tokens: Vec::new() }
    }

    /// An error is one that no header can be read after.
    pub fn scan(&mut self, file: FileId, syntax: Syntax, scan: &mut Scan<'_>) -> Result<(), Fault> {
        self.tokens.clear();
        self.preprocessor.run(file, syntax, scan, &mut self.tokens)?;
        let is_cxx = |run: &[Token<'_>]| {
            matches!(
                [0, 1, 2].map(|at| run[at].text),
                ["namespace", _, "{"] | ["template", "<", _] | ["std", "::", _]
            )
        };
        if syntax == Syntax::C && !scan.rules.is_blender() && self.tokens.windows(3).any(is_cxx) {
            scan.found_cxx.push(file);
        }
        let mut parser = Parser::new(&self.tokens, scan);
        (parser.syntax, parser.doubts) = (syntax, Some(&self.preprocessor.doubts));
        parser.items();
        Ok(())
    }

    /// Makes macros into constants, so that Rust headers and generated code can use them.
    pub fn finish(mut self, scan: &mut Scan<'_>) -> Result<(), Fault> {
        if !scan.settings.defines.is_empty() && !self.preprocessor.has_started() {
            self.preprocessor.start(Syntax::C, scan)?;
        }
        let Preprocessor { macros, doubts, .. } = &mut self.preprocessor;
        let mut budget = preprocess::MAX_PRODUCED;
        for name in macros.object_names() {
            let (tokens, doubt) = match macros.value_of(name, scan.rules, doubts, &mut budget) {
                Ok(value) => value,
                Err(fault) if fault.message() == preprocess::RUNAWAY && scan.schema.is_listed(name.span) => {
                    let message = format!(
                        "`{}` expands to too much text, so it is left out of the constants",
                        name.text
                    );
                    scan.faults.push(Fault::new(name.span, message).help("write its value out").warning());
                    continue;
                }
                Err(_) => continue,
            };
            // Such a macro is about an enum item. `#define A A` only makes that known to `#ifdef`.
            if tokens.iter().any(|token| token.text == name.text) {
                let changes_it = tokens.iter().any(|token| !token.text.is_empty() && token.text != name.text);
                scan.schema.redefined.extend(changes_it.then(|| name.text.to_owned()));
                continue;
            }
            // A macro that declares a type is no value, and must leave no type behind.
            let declares = tokens.windows(3).any(|run| {
                matches!(run[0].text, "struct" | "union" | "enum") && run[1..].iter().any(|t| t.text == "{")
            });
            let Some(value) = (!declares).then(|| Parser::new(&tokens, scan).whole_initializer()).flatten()
            else {
                continue;
            };
            let (doc, scope, ty) = (Doc::Comment(name.span), ScopeId::GLOBAL, ConstantType::Macro);
            scan.schema.constants.push(Constant {
                name: name.name(),
                scope,
                syntax: Syntax::C,
                doc,
                ty,
                value,
                doubt,
            });
        }
        complete_names(&mut scan.schema);
        Ok(())
    }
}

/// The type of a member `pos` of `A` is `A_pos`, if it has no name of its own. `A` may get its name after its body.
fn complete_names(schema: &mut Schema) {
    let owner = |schema: &Schema, scope| {
        let owners = schema.outwards(scope).filter_map(|scope| match schema.scope(scope).kind {
            ScopeKind::Struct(index) => Some(schema.structs[index].name.text.as_str()),
            _ => None,
        });
        owners.into_iter().find(|name| !name.is_empty()).map(|name| format!("{name}_"))
    };
    for index in 0..schema.structs.len() {
        if schema.structs[index].naming == Naming::MadeUp
            && let Some(prefix) = owner(schema, schema.structs[index].scope)
        {
            schema.structs[index].name.text.insert_str(0, &prefix);
        }
    }
    for index in 0..schema.enums.len() {
        if schema.enums[index].naming == Naming::MadeUp
            && let Some(prefix) = owner(schema, schema.enums[index].scope)
        {
            schema.enums[index].name.text.insert_str(0, &prefix);
        }
    }
}
