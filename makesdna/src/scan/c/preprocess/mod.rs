//! Directives: conditionals, macros and includes.

mod blender;
mod compiler;
mod condition;
mod doubts;
mod include;
mod macros;
mod pack;
mod pragma;
mod system;

pub(super) use macros::{MAX_PRODUCED, RUNAWAY};
use std::path::Path;

use super::Keeper;
use crate::diagnostic::Fault;
use crate::hash::{HashMap, HashSet};
use crate::lexer::{Kind, Lexer, Token, tokenize};
use crate::scan::Scan;
use crate::schema::Syntax;
use crate::source::{FileId, Span};
use compiler::Compiler;
pub(crate) use compiler::variables as compiler_variables;
use doubts::DoubtId;
pub(crate) use doubts::{Doubts, READ_IT};
use include::Found;
use macros::Macros;
use pack::Packing;

const LONG_RUN: usize = 2000;
/// In one header. A token of one byte takes over 100 in memory.
const MAX_TOKENS: usize = 2_000_000;

pub(super) struct Preprocessor<'s> {
    pub macros: Macros<'s>,
    pub doubts: Doubts<'s>,
    /// The guess that decided whether the current text is read.
    doubt: Option<DoubtId>,
    /// The language of the last header, whose predefined macros are in force.
    syntax: Option<Syntax>,
    compiler: Option<Compiler>,
    answers: HashMap<String, Option<i128>>,
    /// Each file that has been read, with the macro that guards all of it.
    seen: HashMap<FileId, Option<&'s str>>,
    once: HashSet<FileId>,
    open: Vec<Found>,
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
    /// Its own guess, and the one that was in force before it.
    doubt: Option<DoubtId>,
    outer_doubt: Option<DoubtId>,
    /// How many tokens came before it.
    start: usize,
}

type Tokens<'s> = Vec<Token<'s>>;

impl<'s> Preprocessor<'s> {
    pub fn new(keeper: Keeper<'s>) -> Self {
        Self {
            macros: Macros::new(keeper),
            doubts: Doubts::default(),
            doubt: None,
            syntax: None,
            compiler: None,
            answers: HashMap::default(),
            seen: HashMap::default(),
            once: HashSet::default(),
            open: Vec::new(),
            reread_bytes: 0,
            packing: Packing::default(),
            system_groups: HashSet::default(),
        }
    }

    /// Reads a header of the list, unless another has included it already.
    pub fn run(
        &mut self,
        file: FileId,
        syntax: Syntax,
        scan: &mut Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Result<(), Fault> {
        self.start(syntax, scan)?;
        self.doubts.start_header();
        if !self.seen.contains_key(&file) {
            self.file(Found { file, folder: None }, scan, out);
        }
        self.doubt_packing(None, out.len());
        scan.has_packing |= self.packing.is_in_use();
        Ok(())
    }

    pub fn has_started(&self) -> bool {
        self.syntax.is_some()
    }

    /// Defines what a compiler for this language starts with.
    pub fn start(&mut self, syntax: Syntax, scan: &mut Scan<'_>) -> Result<(), Fault> {
        let before = self.syntax.replace(syntax);
        if before == Some(syntax) {
            return Ok(());
        }
        let mut predefined = String::from("#define __MAKESDNA__ 1\n");
        if scan.settings.system_includes && !scan.rules.is_blender() {
            predefined += &self.compiler.insert(Compiler::find(scan.settings.target, syntax)?).macros;
        } else if before.is_none() && !scan.rules.is_blender() {
            predefined += &scan.settings.target.predefined_macros();
        }
        self.macros.undefine("__cplusplus");
        if syntax == Syntax::Cxx && !predefined.contains("#define __cplusplus ") {
            predefined += "#define __cplusplus 202002L\n";
        }
        let file = scan.sources.add(Path::new("<predefined>"), predefined);
        self.macros.predefined.push(file);
        self.file(Found { file, folder: None }, scan, &mut Vec::new());
        if before.is_none() || scan.settings.system_includes {
            let file = scan.sources.add(Path::new("<command line>"), scan.settings.defines);
            self.file(Found { file, folder: None }, scan, &mut Vec::new());
        }
        Ok(())
    }

    fn file(&mut self, found: Found, scan: &mut Scan<'_>, out: &mut Tokens<'s>) {
        let file = found.file;
        let guard = self.seen.get(&file);
        if self.once.contains(&file)
            || guard.copied().flatten().is_some_and(|name| self.macros.is_defined(name))
        {
            return;
        }
        let text = self.macros.keeper.keep(scan.sources.file(file).text.clone());
        if self.seen.insert(file, None).is_some() {
            self.reread_bytes += text.len() + 100;
        }
        if text.len() > MAX_TOKENS
            && let Some(token) = Lexer::new(text, file).nth(MAX_TOKENS)
        {
            let fault = Fault::new(token.span, "this header has more than the limit of 2,000,000 tokens");
            return scan.faults.push(fault.help("split it into several"));
        }
        self.open.push(found);
        let outer_doubt = self.doubt;
        let guard = self.lines(Lexer::new(text, file), text, scan, out);
        self.seen.insert(file, guard);
        self.doubt = outer_doubt;
        self.open.pop();
    }

    /// Returns the macro that guards the whole file, if one does.
    fn lines(
        &mut self,
        mut lexer: Lexer<'s>,
        text: &'s str,
        scan: &mut Scan<'_>,
        out: &mut Tokens<'s>,
    ) -> Option<&'s str> {
        let (mut conditionals, mut line, mut run) = (Vec::<Conditional>::new(), Vec::new(), Run::default());
        let (mut next, mut guard, mut is_first) = (lexer.next(), None, true);
        while let Some(first) = next {
            let active = conditionals.last().is_none_or(|open| open.active);
            guard = guard.filter(|_| !conditionals.is_empty());
            let outcome = if is_directive(&first) {
                line.clear();
                next = take_until(&mut lexer, |token| token.starts_line, |token| line.push(token));
                if active && is_skip_marker(first, &line, next, text) {
                    out.push(Token { kind: Kind::SkipMarker, ..first });
                }
                match line[..] {
                    [test, name] if test.text == "ifndef" && !scan.rules.is_blender() => {
                        guard = if is_first { Some(name.text) } else { guard };
                        if active && defines_flag(name, next, text, is_first) {
                            self.doubts.guarded(name.text, name.span, self.macros.is_defined(name.text));
                        }
                    }
                    [test, ..] if test.text.starts_with("el") && conditionals.len() == 1 => guard = None,
                    _ => {}
                }
                // The arguments of a macro go on across a conditional.
                let is_conditional =
                    line.first().is_some_and(|name| matches!(name.text.get(..2), Some("if" | "el" | "en")));
                if run.open == 0 || !is_conditional {
                    scan.faults.extend(self.text(&mut run, scan, out).err());
                }
                let outcome = self.directive(&line, &mut conditionals, scan, out);
                run.doubt = run.doubt.or(self.doubt.filter(|_| run.open > 0));
                outcome
            } else if !active {
                next = take_until(&mut lexer, is_directive, drop);
                Ok(())
            } else if scan.rules.is_blender() {
                next = self.unexpanded(first, &mut lexer, scan, out);
                Ok(())
            } else {
                next = run.take(first, &mut lexer);
                if run.open == 0 { self.text(&mut run, scan, out) } else { Ok(()) }
            };
            scan.faults.extend(outcome.err());
            is_first = false;
        }
        scan.faults.extend(self.text(&mut run, scan, out).err().into_iter().chain(lexer.fault));
        for open in conditionals {
            scan.faults.push(Fault::new(open.span, "this conditional is never closed").help("add `#endif`"));
        }
        guard
    }

    /// Expands a run of tokens, and leaves it empty.
    fn text(&mut self, run: &mut Run<'s>, scan: &Scan<'_>, out: &mut Tokens<'s>) -> Result<(), Fault> {
        if run.tokens.is_empty() {
            return Ok(());
        }
        let (Run { tokens, doubt, .. }, start) = (std::mem::take(run), out.len());
        let mut expanded = Vec::with_capacity(tokens.len());
        let doubtful = self.macros.expand_text(&tokens, &mut expanded, &self.doubts, scan.sources)?;
        let (mut rest, mut doubtful) = (&expanded[..], doubtful.into_iter().peekable());
        loop {
            while let Some((_, doubt)) = doubtful.next_if(|used| used.0 <= expanded.len() - rest.len()) {
                self.doubts.mark(out.len()..out.len() + 1, doubt);
            }
            let [token, after @ ..] = rest else { break };
            if token.text.starts_with('_')
                && let Some(after) = self.pragma_operator(rest, out)?
            {
                rest = after;
                continue;
            }
            let kind = if token.kind == Kind::Frozen { Kind::Word } else { token.kind };
            out.push(Token { kind, pack: self.packing.current, ..*token });
            rest = after;
        }
        doubt.inspect(|&doubt| self.doubts.mark(start..out.len(), doubt));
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
        let (blender, subject) = (scan.rules.is_blender(), arguments.first().map_or("", |word| word.text));
        let opened = Conditional {
            span,
            active: false,
            settled: true,
            doubt: None,
            outer_doubt: self.doubt,
            start: out.len(),
        };
        match name.text {
            // Blender evaluates nothing, but drops from a test for C++ to the very next `#endif`.
            "if" | "ifdef" if blender && active && blender::tests_for_cxx(line) => {
                scan.schema.passed_over.push((span, "C++ only, up to the next #endif"));
                conditionals.push(opened);
            }
            "endif" if blender => conditionals.clear(),
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" if blender => {}
            "if" | "ifdef" | "ifndef" => {
                conditionals.push(Conditional { settled: !active, ..opened });
                self.branch(line, conditionals, scan)?;
            }
            "elif" | "elifdef" | "elifndef" | "else" => self.branch(line, conditionals, scan)?,
            "endif" => {
                let closed = conditionals.pop().ok_or_else(|| unmatched(name))?;
                closed.doubt.inspect(|&doubt| self.doubts.mark(closed.start..out.len(), doubt));
                self.doubt = closed.outer_doubt;
            }
            _ if !active => {
                // It counts only if the guess is all that keeps it from being read.
                let doubt = conditionals.iter().find(|open| !open.active).and_then(|open| open.doubt);
                match name.text {
                    "define" | "undef" if doubt.is_some() => self.doubts.changed(subject, doubt),
                    "pragma" if doubt.is_some() && subject == "pack" => self.doubt_packing(doubt, out.len()),
                    _ => {}
                }
            }
            "define" if !scan.reads_constants => scan.schema.passed_over.push((span, "a macro")),
            "define" => {
                self.macros.define(arguments);
                self.doubts.changed(subject, self.doubt);
            }
            "pragma" => self.pragma(arguments, span, out.len())?,
            _ if blender => {}
            "undef" => {
                self.macros.undefine(subject);
                self.doubts.changed(subject, self.doubt);
            }
            "include" | "include_next" | "import" => self.include(name, arguments, scan, out)?,
            "error" => {
                let fault = Fault::new(span, format!("#{}", scan.sources.text(span)));
                let define = "define what the header expects with `-D NAME` or `Builder::define`";
                return Err(match (self.doubt, scan.schema.unread.last()) {
                    (Some(_), Some(header)) => {
                        fault.help(format!("{} was not read: {READ_IT};\nor {define}", header.text))
                    }
                    _ => fault.help(define),
                });
            }
            "warning" | "line" | "ident" | "sccs" => {}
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
            // After a condition that cannot be read, no branch is: each would only add errors.
            conditional.settled = true;
            let (holds, doubt) = match (line[0].text, line.get(1)) {
                ("else", _) => (true, None),
                ("ifdef" | "elifdef", Some(name)) => self.test_defined(name),
                ("ifndef" | "elifndef", Some(name)) => {
                    let (defined, doubt) = self.test_defined(name);
                    (!defined, doubt)
                }
                _ => self.test(line, scan)?,
            };
            (conditional.active, conditional.settled, conditional.doubt) =
                (holds, holds, conditional.doubt.or(doubt));
            self.doubt = conditional.outer_doubt.or(conditional.doubt);
        }
        if !conditional.active {
            let span = line[0].span.to(line[line.len() - 1].span);
            scan.schema.passed_over.push((span, "this branch is not taken"));
        }
        Ok(())
    }
}

/// Text that has yet to be expanded.
#[derive(Default)]
struct Run<'s> {
    tokens: Tokens<'s>,
    /// How many of its parentheses are open.
    open: usize,
    doubt: Option<DoubtId>,
}

impl<'s> Run<'s> {
    /// Adds the tokens before the next directive, and returns the one after them.
    ///
    /// Expansion copies a run several times, so a long one ends early, at a `;` that is in no macro's arguments.
    fn take(&mut self, mut token: Token<'s>, lexer: &mut Lexer<'s>) -> Option<Token<'s>> {
        loop {
            self.open =
                (self.open + usize::from(token.text == "(")).saturating_sub(usize::from(token.text == ")"));
            self.tokens.push(token);
            let can_end = self.tokens.len() > LONG_RUN && self.open == 0 && token.text == ";";
            token = lexer.next()?;
            if can_end || is_directive(&token) {
                return Some(token);
            }
        }
    }
}

/// Whether the line at `next` defines `name` as an include guard does. No other header would define that.
fn defines_flag(name: Token<'_>, next: Option<Token<'_>>, text: &str, starts_file: bool) -> bool {
    let line = next.and_then(|next| text[next.span.start as usize..].lines().next()).unwrap_or("");
    let words: Vec<_> = tokenize(line, name.span.file).tokens.iter().map(|token| token.text).collect();
    words == ["#", "define", name.text] || (starts_file && words == ["#", "define", name.text, "1"])
}

/// Two `#` with nothing between them, not even a comment, and the second alone on its line.
fn is_skip_marker(first: Token<'_>, line: &[Token<'_>], next: Option<Token<'_>>, text: &str) -> bool {
    let second = match (line, &next) {
        ([], Some(second)) | ([second], _) if second.text == "#" => second.span,
        _ => return false,
    };
    let after = Lexer::new(&text[second.start as usize..], second.file).nth(1);
    text[first.span.end as usize..second.start as usize].trim().is_empty()
        && after.is_none_or(|token| token.starts_line)
}

fn is_directive(token: &Token<'_>) -> bool {
    token.starts_line && token.text == "#"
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

fn unmatched(name: &Token<'_>) -> Fault {
    Fault::new(name.span, format!("`#{}` has no `#if`", name.text)).help("remove it, or add the `#if`")
}
