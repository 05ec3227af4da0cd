//! The Rust scanner. Headers are parsed with syn, never compiled.

mod attributes;
mod expression;
mod items;
mod modules;
mod nesting;
mod types;

use proc_macro2::{Delimiter, LexError, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;

use crate::diagnostic::Fault;
use crate::expr::ScopeId;
use crate::schema::Name;
use crate::source::{FileId, Sources, Span};
pub(crate) use items::CFG_IS_OFF;
pub(super) use modules::Modules;
pub(crate) use modules::crate_roots;
pub(crate) use modules::has_default_features;

/// Tokens take thirty times the room of their text, so a long header is tokenized in pieces of about this size.
const PIECE_BYTES: usize = 32 << 10;

/// The file that syn's spans point into, and the module that is being read.
#[derive(Clone, Copy)]
pub(crate) struct File {
    id: FileId,
    /// Where in the file the spans count from.
    offset: usize,
    scope: ScopeId,
}

impl File {
    pub fn new(id: FileId) -> Self {
        Self { id, offset: 0, scope: ScopeId::GLOBAL }
    }

    fn at(self, span: proc_macro2::Span) -> Span {
        let range = span.byte_range();
        Span::new(self.id, self.offset + range.start..self.offset + range.end)
    }

    pub fn span(self, node: &impl Spanned) -> Span {
        self.at(node.span())
    }

    pub fn name(self, ident: &syn::Ident) -> Name {
        Name { text: ident.unraw().to_string(), span: self.at(ident.span()) }
    }

    pub fn fault(self, node: &impl Spanned, message: impl Into<String>) -> Fault {
        Fault::new(self.span(node), message)
    }

    pub fn syntax_fault(self, error: &syn::Error) -> Fault {
        Fault::new(self.at(error.span()), error.to_string()).help("correct the Rust syntax here")
    }

    fn check_nesting(self, tokens: &TokenStream) -> Result<(), Fault> {
        nesting::check(tokens.clone(), 0).map_err(|span| {
            Fault::new(self.at(span), "this is nested too deeply").help("give its parts names")
        })
    }

    fn unbalanced(self, error: &LexError) -> Fault {
        Fault::new(self.at(error.span()), "unbalanced bracket, or text that is not Rust")
            .help("close each bracket, quote and comment")
    }

    /// Parses the file an item at a time, so that one syntax error hides no other.
    pub fn for_each_item(self, sources: &Sources, visit: impl FnMut(Result<syn::Item, Fault>)) {
        self.items_of(sources.file(self.id).text[self.offset..].parse(), visit);
    }

    /// The tokens of the next whole items, and where they end, unless the rest of the file is short.
    fn next_piece(self, text: &str) -> Option<(TokenStream, usize)> {
        let mut ends = text[self.offset..].match_indices("\n}\n").map(|(at, _)| self.offset + at + 2);
        let starts_item = |end: usize| text[end..].trim_start().starts_with(['#', '/', 'p']);
        let end = ends.find(|&end| end - self.offset >= PIECE_BYTES && starts_item(end))?;
        // A cut inside a comment or a bracket does not tokenize.
        Some((text[self.offset..end].parse().ok()?, end))
    }

    fn items_of(
        self,
        tokens: Result<TokenStream, LexError>,
        mut visit: impl FnMut(Result<syn::Item, Fault>),
    ) {
        let tokens = match tokens {
            Ok(tokens) => tokens,
            Err(error) => return visit(Err(self.unbalanced(&error))),
        };
        if let Err(fault) = self.check_nesting(&tokens) {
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
}

fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(punct) => punct.as_char() == ';',
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => false,
    }
}
