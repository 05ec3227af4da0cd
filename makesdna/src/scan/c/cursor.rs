//! The parser's state, and moving through tokens.

use super::preprocess::Doubts;
use crate::diagnostic::Fault;
use crate::expr::{Language, ScopeId};
use crate::lexer::{Kind, Token};
use crate::scan::Scan;
use crate::schema::{Doc, ScopeKind, Syntax};
use crate::source::Span;

/// How deep parentheses, operators and structs may nest. Parsing and evaluation recurse this far.
const MAX_DEPTH: usize = 500;

pub(super) type Parse<T> = Result<T, Fault>;

pub(super) struct Parser<'p, 's, 'a> {
    tokens: &'p [Token<'s>],
    pub position: usize,
    end: Token<'s>,
    pub scan: &'p mut Scan<'a>,
    pub depth: usize,
    /// The open namespaces, each followed by `::`.
    pub namespace: String,
    pub skip_next_struct: bool,
    pub language: Language,
    pub syntax: Syntax,
    pub scope: ScopeId,
    pub doubts: Option<&'p Doubts<'s>>,
    /// The fault for a struct that follows right away, and the one for every struct from here on.
    pub macro_before: Option<Fault>,
    pub packing_macro: Option<Fault>,
    /// A `>>` has closed one list of template arguments, and is yet to close another.
    half_closed: bool,
}

impl<'p, 's, 'a> Parser<'p, 's, 'a> {
    pub fn new(tokens: &'p [Token<'s>], scan: &'p mut Scan<'a>) -> Self {
        let end = Token::end(tokens.last().map(|last| last.span).unwrap_or_default());
        let namespace = String::new();
        Self {
            tokens,
            position: 0,
            end,
            scan,
            depth: 0,
            namespace,
            skip_next_struct: false,
            language: Language::C,
            syntax: Syntax::C,
            scope: ScopeId::GLOBAL,
            doubts: None,
            macro_before: None,
            packing_macro: None,
            half_closed: false,
        }
    }

    #[inline]
    pub fn ahead(&self, distance: usize) -> &Token<'s> {
        self.tokens.get(self.position + distance).unwrap_or(&self.end)
    }

    pub fn token_at(&self, position: usize) -> &Token<'s> {
        self.tokens.get(position).unwrap_or(&self.end)
    }

    #[inline]
    pub fn peek(&self) -> &Token<'s> {
        self.ahead(0)
    }

    #[inline]
    pub fn previous(&self) -> &Token<'s> {
        self.tokens.get(self.position.wrapping_sub(1)).unwrap_or(&self.end)
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.peek().text == text
    }

    #[inline]
    pub fn bump(&mut self) -> Token<'s> {
        let token = *self.peek();
        self.position = (self.position + 1).min(self.tokens.len());
        token
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.position += usize::from(found);
        found
    }

    #[inline]
    pub fn word(&mut self) -> Option<Token<'s>> {
        (self.peek().kind == Kind::Word).then(|| self.bump())
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Parse<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn unexpected(&self, wanted: &str) -> Fault {
        let token = self.peek();
        let found = if self.at_end() { "the end of the file".into() } else { format!("`{}`", token.text) };
        let is_macro = |t: &Token<'_>| t.kind == Kind::Word && !t.text.contains(char::is_lowercase);
        let help = match [token, self.previous()].into_iter().find(|token| is_macro(token)) {
            Some(name) => format!("if `{0}` is a macro, define it, for example with `-D {0}=`", name.text),
            None => format!("write {wanted} here"),
        };
        // Something left out at the end of a line is best shown on that line.
        let span = if token.starts_line && wanted == "`;`" { self.previous().span } else { token.span };
        Fault::new(span, format!("expected {wanted}, found {found}")).help(help)
    }

    /// Counts one level of nesting. The caller restores `depth`.
    pub fn descend(&mut self) -> Parse<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Fault::new(self.peek().span, format!("this is nested over {MAX_DEPTH} deep"))
                .help("give its parts names"));
        }
        Ok(())
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let depth = self.depth;
        let result = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    /// Passes over one token, or over a whole bracketed group. Returns what was passed.
    pub fn skip_tree(&mut self) -> &'p [Token<'s>] {
        let (start, mut level) = (self.position, 0_usize);
        loop {
            match self.bump().text {
                "(" | "[" | "{" => level += 1,
                ")" | "]" | "}" => level = level.saturating_sub(1),
                _ => {}
            }
            if level == 0 || self.at_end() {
                return &self.tokens[start..self.position];
            }
        }
    }

    /// Passes over `<...>`, if it is there.
    pub fn skip_template_arguments(&mut self) {
        let mut level = 0;
        while (level > 0 || self.is("<")) && !self.at_end() && !self.is(";") {
            match self.skip_tree()[0].text {
                "<" => level += 1,
                ">" => level -= 1,
                ">>" => level -= 2,
                _ => {}
            }
        }
    }

    pub fn close_template(&mut self) -> Parse<()> {
        if !self.is(">>") {
            return self.expect(">");
        }
        self.position += usize::from(self.half_closed);
        self.half_closed = !self.half_closed;
        Ok(())
    }

    /// Passes over everything before the next of `stops`, or before the end of the enclosing group.
    pub fn skip_until(&mut self, stops: &[&str]) {
        while !self.at_end()
            && !stops.contains(&self.peek().text)
            && !matches!(self.peek().text, ")" | "]" | "}")
        {
            self.skip_tree();
        }
    }

    /// Passes over the rest of a declaration, up to its `;` or through a function's body.
    pub fn skip_declaration(&mut self) {
        while !self.at_end() && !self.is("}") {
            let first = self.skip_tree()[0].text;
            if first == ";" || (first == "{" && !self.is(",") && !self.is("{")) {
                self.eat(";");
                return;
            }
        }
    }

    pub fn pass_over(&mut self, span: Span, reason: &'static str) {
        self.scan.schema.passed_over.push((span, reason));
    }

    pub fn stored_as(&self, doc: &Doc) -> Option<String> {
        super::comments::stored_as(doc, self.scan.sources)
    }

    /// The warning for a declaration, if the preprocessor had to guess at any of these tokens.
    pub fn doubt(&self, tokens: std::ops::Range<usize>) -> Option<Fault> {
        self.doubts?.within(tokens)
    }

    /// Notes that this word starts a type, and no value.
    pub fn declare_type(&mut self, name: &str) {
        if !self.is_blender() && !name.is_empty() {
            self.scan.type_names.insert(name.into());
        }
    }

    pub fn is_in_struct(&self) -> bool {
        matches!(self.scan.schema.scope(self.scope).kind, ScopeKind::Struct(_))
    }

    pub fn is_blender(&self) -> bool {
        self.scan.rules.is_blender()
    }
}
