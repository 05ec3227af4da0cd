//! The Rust scanner. Headers are parsed with syn, never compiled.

mod attributes;
mod expression;
mod items;
mod types;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;

use super::Scan;
use crate::diagnostic::Fault;
use crate::schema::Name;
use crate::source::{FileId, Sources, Span};

/// syn recurses once for each bracket, and for each operator of a chain, so both are bounded first.
const MAX_COMPLEXITY: usize = 1000;

/// The file that syn's spans point into.
#[derive(Clone, Copy)]
pub(crate) struct File(pub FileId);

impl File {
    pub fn span(self, node: &impl Spanned) -> Span {
        Span::new(self.0, node.span().byte_range())
    }

    pub fn name(self, ident: &syn::Ident) -> Name {
        Name { text: ident.unraw().to_string(), span: Span::new(self.0, ident.span().byte_range()) }
    }

    pub fn fault(self, node: &impl Spanned, message: impl Into<String>) -> Fault {
        Fault::new(self.span(node), message)
    }

    pub fn syntax_fault(self, error: &syn::Error) -> Fault {
        Fault::new(Span::new(self.0, error.span().byte_range()), error.to_string())
            .help("correct the Rust syntax here")
    }

    /// Parses the file an item at a time, so that one syntax error hides no other.
    pub fn for_each_item(self, sources: &Sources, mut visit: impl FnMut(Result<syn::Item, Fault>)) {
        let text = &sources.file(self.0).text;
        let tokens = match text.parse::<TokenStream>() {
            Ok(tokens) => tokens,
            Err(error) => {
                let span = Span::new(self.0, error.span().byte_range());
                let fault = Fault::new(span, "unbalanced bracket, or text that is not Rust");
                return visit(Err(fault.help("close each bracket, quote and comment")));
            }
        };
        if let Err(fault) = self.check_complexity(tokens.clone(), 0) {
            return visit(Err(fault));
        }
        let items = |input: ParseStream<'_>| {
            input.call(syn::Attribute::parse_inner)?;
            while !input.is_empty() {
                let attempt = input.fork();
                match attempt.parse() {
                    Ok(item) => {
                        input.advance_to(&attempt);
                        visit(Ok(item));
                    }
                    Err(error) => {
                        visit(Err(self.syntax_fault(&error)));
                        while !input.is_empty() && !ends_item(&input.parse()?) {}
                    }
                }
            }
            Ok(())
        };
        if let Err(error) = items.parse2(tokens) {
            visit(Err(self.syntax_fault(&error)));
        }
    }

    fn check_complexity(self, tokens: TokenStream, outer: usize) -> Result<(), Fault> {
        let (mut run, mut angles, mut in_attribute) = (0, 0_usize, false);
        for token in tokens {
            match &token {
                TokenTree::Punct(punct) => match punct.as_char() {
                    ';' => (run, angles) = (0, 0),
                    ',' => run = 0,
                    '<' => angles += 1,
                    '>' => angles = angles.saturating_sub(1),
                    '#' => {}
                    _ => run += 1,
                },
                TokenTree::Group(group) if outer + run + angles <= MAX_COMPLEXITY => {
                    self.check_complexity(group.stream(), outer + run + angles + 1)?;
                    run = if outer == 0 && ends_item(&token) { 0 } else { run + usize::from(!in_attribute) };
                }
                _ => run += 1,
            }
            in_attribute = matches!(&token, TokenTree::Punct(punct) if matches!(punct.as_char(), '#' | '!'));
            run -= usize::from(matches!(&token, TokenTree::Punct(p) if p.as_char() == '!' && outer == 0));
            if outer + run + angles > MAX_COMPLEXITY {
                let span = Span::new(self.0, token.span().byte_range());
                return Err(Fault::new(span, "this is nested too deeply").help("give its parts names"));
            }
        }
        Ok(())
    }
}

fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(punct) => punct.as_char() == ';',
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => false,
    }
}

pub(super) fn scan(file: FileId, scan: &mut Scan<'_>) {
    let Scan { sources, faults, schema, .. } = scan;
    File(file).for_each_item(sources, |item| match item {
        Ok(item) => items::Items { file: File(file), schema, faults }.add(&item),
        Err(fault) => faults.push(fault),
    });
}
