//! Directives: conditionals, includes and pragmas, or what Blender does in their place.

use std::collections::HashSet;
use std::path::Path;

use super::macros::Macros;
use super::pack::Packing;
use super::{Keeper, condition, system};
use crate::diagnostic::Fault;
use crate::input::Syntax;
use crate::lexer::{Kind, Lexer, Token, tokenize};
use crate::scan::Scan;
use crate::source::{FileId, Span};

const LONG_RUN: usize = 2000;
const MAX_INCLUDE_DEPTH: usize = 200;
/// Headers without guards are read at each `#include`, which can double at every level.
const MAX_REREAD_BYTES: usize = 16 << 20;
/// In one header. A token of one byte takes over 100 in memory.
const MAX_TOKENS: usize = 2_000_000;

pub(super) struct Preprocessor<'s> {
    pub macros: Macros<'s>,
    seen: HashSet<FileId>,
    /// Files that are not read a second time: those with `#pragma once`, or with definitions.
    finished: HashSet<FileId>,
    open: Vec<FileId>,
    reread_bytes: usize,
    packing: Packing<'s>,
    system_groups: HashSet<system::Group>,
}

/// One open `#if`.
struct Conditional {
    span: Span,
    active: bool,
    /// No later branch can be active.
    settled: bool,
}

type Tokens<'s> = Vec<Token<'s>>;

impl<'s> Preprocessor<'s> {
    pub fn new(keeper: Keeper<'s>) -> Self {
        Self {
            macros: Macros::new(keeper),
            seen: HashSet::new(),
            finished: HashSet::new(),
            open: Vec::new(),
            reread_bytes: 0,
            packing: Packing::default(),
            system_groups: HashSet::new(),
        }
    }

    pub fn run(&mut self, file: FileId, syntax: Syntax, scan: &mut Scan<'_>, out: &mut Tokens<'s>) {
        if syntax == Syntax::Cxx {
            self.macros.define(&tokenize("__cplusplus 202002", file).tokens);
        }
        self.file(file, scan, out);
        if syntax == Syntax::Cxx {
            self.macros.undefine("__cplusplus");
        }
    }

    fn file(&mut self, file: FileId, scan: &mut Scan<'_>, out: &mut Tokens<'s>) {
        if self.finished.contains(&file) || self.open.contains(&file) {
            return;
        }
        let text = self.macros.keeper.keep(scan.sources.file(file).text.clone());
        if !self.seen.insert(file) {
            self.reread_bytes += text.len() + 100;
        }
        if text.len() > MAX_TOKENS
            && let Some(token) = Lexer::new(text, file).nth(MAX_TOKENS)
        {
            let fault = Fault::new(token.span, "this header has more than the limit of 2,000,000 tokens");
            return scan.faults.push(fault.help("split it into several"));
        }
        self.open.push(file);
        let mut conditionals = Vec::new();
        let (mut lexer, mut run) = (Lexer::new(text, file), Vec::new());
        let mut next = lexer.next();
        while let Some(first) = next {
            let active = conditionals.last().is_none_or(|open: &Conditional| open.active);
            run.clear();
            let outcome = if is_directive(&first) {
                run.push(first);
                next = take_until(&mut lexer, |token| token.starts_line, |token| run.push(token));
                if active && is_skip_marker(&run, next, text) {
                    out.push(Token { kind: Kind::SkipMarker, ..first });
                }
                self.directive(&run[1..], &mut conditionals, scan, out)
            } else if active && !scan.rules.is_blender() {
                run.push(first);
                next = take_run(&mut lexer, &mut run);
                self.text(&run, out)
            } else if active {
                next = self.unexpanded(first, &mut lexer, scan, out);
                Ok(())
            } else {
                next = take_until(&mut lexer, is_directive, drop);
                Ok(())
            };
            scan.faults.extend(outcome.err());
        }
        scan.faults.extend(lexer.fault);
        for open in conditionals {
            scan.faults.push(Fault::new(open.span, "this conditional is never closed").help("add `#endif`"));
        }
        self.open.pop();
    }

    /// Blender's way with the text up to the next directive, whose `#` is returned.
    fn unexpanded(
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

    /// A run of tokens between two directives.
    fn text(&mut self, tokens: &[Token<'s>], out: &mut Tokens<'s>) -> Result<(), Fault> {
        let mut expanded = Vec::with_capacity(tokens.len());
        self.macros.expand(tokens, &mut expanded)?;
        if expanded.iter().any(|token| token.text == ";") {
            self.finished.extend(self.open.last());
        }
        let mut rest = &expanded[..];
        while let [token, after @ ..] = rest {
            rest = after;
            match (token.text, after) {
                ("_Pragma", [_, quoted, _, after @ ..]) => {
                    let line = tokenize(quoted.text.trim_matches('"'), token.span.file).tokens;
                    self.pragma(&line, token.span)?;
                    rest = after;
                }
                ("__pragma", [_, after @ ..]) => {
                    let len = after.iter().position(|token| token.text == ")").map_or(0, |at| at + 1);
                    self.pragma(&after[..len], token.span)?;
                    let nested = after[..len].iter().any(|token| token.text == "(");
                    rest = after.get(len + usize::from(nested)..).unwrap_or_default();
                }
                _ => {
                    let kind = if token.kind == Kind::Frozen { Kind::Word } else { token.kind };
                    out.push(Token { kind, pack: self.packing.current, ..*token });
                }
            }
        }
        Ok(())
    }

    /// `line` is what follows the `#`.
    fn directive(
        &mut self,
        line: &[Token<'s>],
        conditionals: &mut Vec<Conditional>,
        scan: &mut Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Result<(), Fault> {
        let [name, arguments @ ..] = line else { return Ok(()) };
        let span = name.span.to(line[line.len() - 1].span);
        let active = conditionals.last().is_none_or(|open| open.active);
        let blender = scan.rules.is_blender();
        match name.text {
            // Blender evaluates nothing, but drops from a test for C++ to the very next `#endif`.
            "if" | "ifdef" if blender && active && tests_for_cxx(line) => {
                scan.schema.passed_over.push((span, "C++ only, up to the next #endif"));
                conditionals.push(Conditional { span, active: false, settled: true });
            }
            "endif" if blender => conditionals.clear(),
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" if blender => {}
            "if" | "ifdef" | "ifndef" => {
                conditionals.push(Conditional { span, active: false, settled: !active });
                self.branch(line, conditionals, scan)?;
            }
            "elif" | "elifdef" | "elifndef" | "else" => self.branch(line, conditionals, scan)?,
            "endif" => _ = conditionals.pop().ok_or_else(|| unmatched(name))?,
            _ if !active => {}
            "define" if !scan.reads_constants => scan.schema.passed_over.push((span, "a macro")),
            "define" => self.macros.define(arguments),
            "pragma" if arguments.first().is_some_and(|word| word.text == "once") => {
                self.finished.insert(span.file);
            }
            "pragma" => self.pragma(arguments, span)?,
            _ if blender => {}
            "undef" => self.macros.undefine(arguments.first().map_or("", |name| name.text)),
            "include" | "include_next" | "import" => self.include(arguments, span, scan, out)?,
            "error" => {
                return Err(Fault::new(span, format!("#{}", scan.sources.text(span)))
                    .help("define what the header expects with `-D NAME` or `Builder::define`"));
            }
            "warning" | "line" | "ident" => {}
            _ if name.kind == Kind::Number => {}
            _ => {
                let known = ["define", "include", "ifdef", "ifndef", "elif", "else", "endif", "pragma"];
                let fault = Fault::new(name.span, format!("unknown directive `#{}`", name.text));
                return Err(fault.suggest(name.text, known, "remove this line"));
            }
        }
        Ok(())
    }

    /// Enters the next branch of the innermost conditional.
    fn branch(
        &mut self,
        line: &[Token<'s>],
        open: &mut [Conditional],
        scan: &mut Scan<'_>,
    ) -> Result<(), Fault> {
        let conditional = open.last_mut().ok_or_else(|| unmatched(&line[0]))?;
        conditional.active = false;
        if !conditional.settled {
            let defined = line.get(1).is_some_and(|name| self.macros.is_defined(name.text));
            conditional.active = match line[0].text {
                "else" => true,
                "ifdef" | "elifdef" => defined,
                "ifndef" | "elifndef" => !defined,
                _ => condition::holds(line, &mut self.macros, scan)?,
            };
            conditional.settled = conditional.active;
        }
        if !conditional.active {
            let span = line[0].span.to(line[line.len() - 1].span);
            scan.schema.passed_over.push((span, "this branch is not taken"));
        }
        Ok(())
    }

    fn include(
        &mut self,
        line: &[Token<'s>],
        span: Span,
        scan: &mut Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Result<(), Fault> {
        let Some(quoted) = line.first().filter(|token| token.kind == Kind::Text) else {
            return self.system_include(line, span, scan, out);
        };
        if self.open.len() > MAX_INCLUDE_DEPTH || self.reread_bytes > MAX_REREAD_BYTES {
            return Err(Fault::new(span, "includes are nested too deeply, or repeated too often")
                .help("add `#pragma once` to the headers"));
        }
        let path = beside(quoted, scan);
        let wanted = Path::new(quoted.text.trim_matches('"'));
        let listed = scan.schema.headers.iter().find(|h| scan.sources.file(h.file).path.ends_with(wanted));
        let file = match listed.map(|header| header.file) {
            _ if path.is_file() => scan.load(&path).ok(),
            listed => listed,
        };
        let file = file.ok_or_else(|| {
            Fault::new(
                quoted.span,
                format!("cannot read {}, so its macros and types are unknown", quoted.text),
            )
            .help("add it to the include list, or write it in <> if no struct depends on it")
            .warning()
        })?;
        if Syntax::of(&scan.sources.file(file).path) != Some(Syntax::Rust) {
            self.file(file, scan, out);
        }
        Ok(())
    }

    fn pragma(&mut self, line: &[Token<'s>], span: Span) -> Result<(), Fault> {
        if line.first().is_none_or(|word| word.text != "pack") {
            return Ok(());
        }
        let mut arguments = Vec::new();
        self.macros.expand(&line[1..], &mut arguments)?;
        arguments.retain(|token| token.kind != Kind::Symbol);
        self.packing.pragma(&arguments, span)
    }

    /// A system header is not read, but those that change a layout have their effect.
    fn system_include(
        &mut self,
        line: &[Token<'s>],
        span: Span,
        scan: &mut Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Result<(), Fault> {
        let name: String =
            line.iter().map(|token| token.text).filter(|text| !matches!(*text, "<" | ">")).collect();
        match name.to_ascii_lowercase().as_str() {
            "poppack.h" => return self.packing.pop(None, span),
            name @ ("pshpack1.h" | "pshpack2.h" | "pshpack4.h" | "pshpack8.h") => {
                self.packing.push(None);
                self.packing.current = name.as_bytes()[7] - b'0';
                return Ok(());
            }
            _ => scan.schema.passed_over.push((span, "system headers are not read")),
        }
        for &group in system::groups_of(&name, scan.target) {
            if self.system_groups.insert(group) {
                let file = scan.sources.add(Path::new(&format!("<{name}>")), group.macros(scan.target));
                self.file(file, scan, out);
            }
        }
        Ok(())
    }
}

/// The path that a quoted include names, relative to the file that it stands in.
pub(super) fn beside(quoted: &Token<'_>, scan: &Scan<'_>) -> std::path::PathBuf {
    let folder = scan.sources.file(quoted.span.file).path.parent().unwrap_or(Path::new(""));
    folder.join(quoted.text.trim_matches('"').replace('\\', "/"))
}

/// Two `#` with nothing between them, not even a comment, and the second alone on its line.
fn is_skip_marker(line: &[Token<'_>], next: Option<Token<'_>>, text: &str) -> bool {
    let (first, second) = match (line, &next) {
        ([first], Some(second)) | ([first, second], _) if second.text == "#" => (first.span, second.span),
        _ => return false,
    };
    let after = Lexer::new(&text[second.start as usize..], second.file).nth(1);
    text[first.end as usize..second.start as usize].trim().is_empty()
        && after.is_none_or(|token| token.starts_line)
}

fn is_directive(token: &Token<'_>) -> bool {
    token.starts_line && token.text == "#"
}

/// Adds the tokens before the next directive to `run`, and returns the one after them.
///
/// Expansion copies a run several times, so a long one ends early, at a `;` that is in no macro's arguments.
fn take_run<'s>(lexer: &mut Lexer<'s>, run: &mut Tokens<'s>) -> Option<Token<'s>> {
    let mut open = run.iter().filter(|token| token.text == "(").count();
    loop {
        let token = lexer.next()?;
        let can_end = run.len() > LONG_RUN && open == 0 && run.last().is_some_and(|last| last.text == ";");
        if can_end || is_directive(&token) {
            return Some(token);
        }
        open = (open + usize::from(token.text == "(")).saturating_sub(usize::from(token.text == ")"));
        run.push(token);
    }
}

/// Hands over the tokens before the next one that `stops`, and returns that one.
fn take_until<'s>(
    lexer: &mut Lexer<'s>,
    stops: impl Fn(&Token<'s>) -> bool,
    mut take: impl FnMut(Token<'s>),
) -> Option<Token<'s>> {
    loop {
        match lexer.next()? {
            token if stops(&token) => return Some(token),
            token => take(token),
        }
    }
}

/// Whether the last token is the brace of `enum {`, `enum NAME {` or `enum NAME : TYPE {`.
fn opens_enum(tokens: &[Token<'_>]) -> bool {
    let before = tokens.iter().rev().skip(1).take(4);
    before.take_while(|token| token.kind == Kind::Word || token.text == ":").any(|token| token.text == "enum")
}

fn tests_for_cxx(line: &[Token<'_>]) -> bool {
    let starts_with =
        |words: &[&str]| line.iter().map(|t| t.text).take(words.len()).eq(words.iter().copied());
    starts_with(&["ifdef", "__cplusplus"]) || starts_with(&["if", "defined", "(", "__cplusplus", ")"])
}

fn unmatched(name: &Token<'_>) -> Fault {
    Fault::new(name.span, format!("`#{}` has no `#if`", name.text)).help("remove it, or add the `#if`")
}
