//! `#define`, and the expansion of macros.

use std::rc::Rc;

use super::doubts::{DoubtId, Doubts};
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::lexer::{Kind, Token, tokenize};
use crate::rules::Rules;
use crate::scan::c::Keeper;
use crate::source::{FileId, Sources};

/// How many tokens macros may produce in one run. Nested macros can double at every level.
pub(in crate::scan::c) const MAX_PRODUCED: usize = 4_000_000;
/// What one macro may expand to when it is made a constant: while as many again last, and afterwards.
const MOST_FOR_A_CONSTANT: usize = 100_000;
const LEAST_FOR_A_CONSTANT: usize = 500;
/// A long token counts once more for each this many bytes, since what follows copies its text.
const TOKEN_BYTES: usize = 32;
const MAX_DEPTH: usize = 200;

struct Macro<'s> {
    name: Token<'s>,
    /// `None` for an object-like macro.
    parameters: Option<Vec<&'s str>>,
    variadic: bool,
    body: Vec<Token<'s>>,
}

/// Where an expansion takes place.
#[derive(Clone, Copy)]
struct Context<'c, 's> {
    doubts: &'c Doubts<'s>,
    /// Absent in a condition, where the operand of `defined` stays as it is.
    sources: Option<&'c Sources>,
}

pub(in crate::scan::c) struct Macros<'s> {
    pub(super) keeper: Keeper<'s>,
    /// The texts that hold the compiler's own macros.
    pub(super) predefined: Vec<FileId>,
    saved: HashMap<&'s str, Vec<Option<Rc<Macro<'s>>>>>,
    counter: usize,
    /// Where in the output of this expansion a macro that rests on a guess was used.
    doubtful: Vec<(usize, DoubtId)>,
    defined: HashMap<&'s str, Rc<Macro<'s>>>,
    /// The macros being expanded, which do not expand again inside themselves.
    active: Vec<&'s str>,
    produced: usize,
}

impl<'s> Macros<'s> {
    pub fn new(keeper: Keeper<'s>) -> Self {
        let (predefined, saved, doubtful, defined, active) = Default::default();
        Self { keeper, predefined, saved, counter: 0, doubtful, defined, active, produced: 0 }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Its value, if it is one plain number.
    pub fn number(&self, name: &str) -> Option<u32> {
        self.defined.get(name)?.body.first()?.text.parse().ok()
    }

    /// `#pragma push_macro`.
    pub fn push(&mut self, name: &'s str) {
        self.saved.entry(name).or_default().push(self.defined.get(name).cloned());
    }

    /// `#pragma pop_macro`.
    pub fn pop_saved(&mut self, name: &'s str) {
        match self.saved.get_mut(name).and_then(Vec::pop) {
            Some(Some(definition)) => _ = self.defined.insert(name, definition),
            Some(None) => self.undefine(name),
            None => {}
        }
    }

    /// `line` is what follows `#define`.
    pub fn define(&mut self, line: &[Token<'s>]) {
        let [name, rest @ ..] = line else { return };
        let mut definition = Macro { name: *name, parameters: None, variadic: false, body: Vec::new() };
        let mut body = rest;
        if rest.first().is_some_and(|open| open.text == "(" && open.span.start == name.span.end) {
            let close = rest.iter().position(|token| token.text == ")").unwrap_or(rest.len());
            let list = rest[1..close].split(|token| token.text == ",").filter_map(|tokens| tokens.first());
            let names = list.map(|token| if token.text == "..." { "__VA_ARGS__" } else { token.text });
            definition.parameters = Some(names.collect());
            definition.variadic = rest[close - 1].text == "...";
            body = rest.get(close + 1..).unwrap_or_default();
        }
        definition.body = body.into();
        self.defined.insert(name.text, Rc::new(definition));
    }

    /// The names of the object-like macros that have a body, in source order.
    pub fn object_names(&self) -> Vec<Token<'s>> {
        let objects = self.defined.values().filter(|m| m.parameters.is_none() && !m.body.is_empty());
        let mut names: Vec<_> = objects.map(|definition| definition.name).collect();
        names.retain(|name| !self.predefined.contains(&name.span.file));
        names.sort_by_key(|name| name.span);
        names
    }

    /// Its tokens, and the warning for a struct that depends on them.
    pub fn value_of(
        &mut self,
        name: Token<'s>,
        rules: Rules,
        doubts: &Doubts<'s>,
        budget: &mut usize,
    ) -> Result<(Vec<Token<'s>>, Option<Fault>), Fault> {
        if rules.is_blender() {
            return Ok((self.defined[name.text].body.clone(), None));
        }
        let mut tokens = Vec::new();
        // One macro that runs away must leave room for the others.
        let start = MAX_PRODUCED - (*budget).clamp(LEAST_FOR_A_CONSTANT, MOST_FOR_A_CONSTANT);
        self.produced = start;
        let expanded = self.expand_condition(&[name], &mut tokens, doubts);
        *budget = budget.saturating_sub(self.produced - start);
        Ok((tokens, expanded?.map(|doubt| doubts.fault(doubt))))
    }

    /// Returns where in `out` each macro that rests on a guess was used.
    pub(super) fn expand_text(
        &mut self,
        tokens: &[Token<'s>],
        out: &mut Vec<Token<'s>>,
        doubts: &Doubts<'s>,
        sources: &Sources,
    ) -> Result<Vec<(usize, DoubtId)>, Fault> {
        self.expand(tokens, out, Context { doubts, sources: Some(sources) })
    }

    /// Returns a guess that the result rests on.
    pub(super) fn expand_condition(
        &mut self,
        tokens: &[Token<'s>],
        out: &mut Vec<Token<'s>>,
        doubts: &Doubts<'s>,
    ) -> Result<Option<DoubtId>, Fault> {
        Ok(self.expand(tokens, out, Context { doubts, sources: None })?.first().map(|used| used.1))
    }

    fn expand(
        &mut self,
        tokens: &[Token<'s>],
        out: &mut Vec<Token<'s>>,
        context: Context<'_, 's>,
    ) -> Result<Vec<(usize, DoubtId)>, Fault> {
        self.active.clear();
        self.doubtful.clear();
        self.expand_at(tokens, out, 0, context).map(|()| std::mem::take(&mut self.doubtful))
    }

    /// A word that no `#define` names.
    fn plain(
        &mut self,
        token: Token<'s>,
        input: &mut Vec<Token<'s>>,
        out: &mut Vec<Token<'s>>,
        context: Context<'_, 's>,
    ) {
        let number = match (token.text, context.sources) {
            ("__LINE__", Some(sources)) => sources.file(token.span.file).line_of(token.span.start as usize).0,
            ("__COUNTER__", _) => {
                self.counter += 1;
                self.counter - 1
            }
            ("defined" | "__has_include" | "__has_include_next", None) => {
                out.push(token);
                let mut upcoming =
                    input.iter().rev().filter(|next| next.kind != Kind::End).map(|next| next.text);
                let last = match (token.text, upcoming.next(), upcoming.next()) {
                    ("defined", Some("("), _) | (_, _, Some("<")) => ")",
                    ("defined", Some(name), _) => name,
                    _ => return,
                };
                while let Some(next) = self.pop(input) {
                    out.push(if next.kind == Kind::Word {
                        Token { kind: Kind::Frozen, ..next }
                    } else {
                        next
                    });
                    if next.text == last {
                        break;
                    }
                }
                return;
            }
            _ => return out.push(token),
        };
        out.push(Token { text: self.keep(number.to_string()), kind: Kind::Number, ..token });
    }

    fn expand_at(
        &mut self,
        tokens: &[Token<'s>],
        out: &mut Vec<Token<'s>>,
        depth: usize,
        context: Context<'_, 's>,
    ) -> Result<(), Fault> {
        // A stack, so that an expansion is rescanned with what follows it. `End` closes an expansion.
        let mut input: Vec<_> = tokens.iter().rev().copied().collect();
        while let Some(token) = self.pop(&mut input) {
            if token.kind != Kind::Word {
                out.push(token);
                continue;
            }
            // A compiler in its strict mode lacks these, and headers for it use them as names.
            let is_name = |definition: &&Rc<Macro<'s>>| {
                matches!(token.text, "linux" | "unix" | "i386")
                    && context.sources.is_some()
                    && self.predefined.contains(&definition.name.span.file)
            };
            let Some(definition) = self.defined.get(token.text).filter(|found| !is_name(found)).cloned()
            else {
                self.plain(token, &mut input, out, context);
                continue;
            };
            if self.active.contains(&token.text) {
                out.push(Token { kind: Kind::Frozen, ..token });
                continue;
            }
            let mut arguments = Vec::new();
            if definition.parameters.is_some() {
                if input.iter().rfind(|next| next.kind != Kind::End).is_none_or(|next| next.text != "(") {
                    out.push(token);
                    continue;
                }
                arguments = self.arguments(&definition, token, &mut input)?;
            }
            if depth + self.active.len() > MAX_DEPTH || self.produced > MAX_PRODUCED {
                return Err(runaway(token));
            }
            let earlier = self.doubtful.len();
            self.doubtful.extend(context.doubts.of_expansion(token.text).map(|doubt| (0, doubt)));
            let body = self.substitute(&definition, &arguments, token, depth, context)?;
            self.doubtful[earlier..].iter_mut().for_each(|used| used.0 = out.len());
            self.active.push(token.text);
            input.push(Token::end(token.span));
            input.extend(body.into_iter().rev());
        }
        Ok(())
    }

    fn pop(&mut self, input: &mut Vec<Token<'s>>) -> Option<Token<'s>> {
        loop {
            match input.pop()? {
                token if token.kind == Kind::End => self.active.pop(),
                token => return Some(token),
            };
        }
    }

    fn arguments(
        &mut self,
        definition: &Macro<'s>,
        call: Token<'s>,
        input: &mut Vec<Token<'s>>,
    ) -> Result<Vec<Vec<Token<'s>>>, Fault> {
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let (mut arguments, mut current, mut level) = (Vec::new(), Vec::new(), 0);
        self.pop(input);
        loop {
            let token = self.pop(input).ok_or_else(|| {
                Fault::new(call.span, format!("the arguments of `{}` are never closed", call.text))
                    .help("add the missing `)`")
            })?;
            self.produced += 1;
            match token.text {
                ")" if level == 0 => break,
                "," if level == 0 && !(definition.variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => level += 1,
                ")" => level -= 1,
                _ => {}
            }
            current.push(token);
        }
        arguments.push(current);
        arguments.resize(wanted.max(arguments.len()), Vec::new());
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        definition: &Macro<'s>,
        arguments: &[Vec<Token<'s>>],
        call: Token<'s>,
        depth: usize,
        context: Context<'_, 's>,
    ) -> Result<Vec<Token<'s>>, Fault> {
        let argument = |token: &Token<'_>| {
            let position = definition.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            Some(&arguments[position][..])
        };
        let mut out: Vec<Token<'s>> = Vec::new();
        let lacks_rest = definition.variadic && arguments.last().is_none_or(Vec::is_empty);
        let chosen = definition.variadic.then(|| with_options(&definition.body, lacks_rest));
        let mut body = chosen.as_ref().unwrap_or(&definition.body).iter().peekable();
        // Where the previous operand starts in `out`, and whether `##` joins the next one to it.
        let (mut operand, mut pasting) = (0, false);
        while let Some(token) = body.next() {
            let start = out.len();
            if token.text == "##" {
                pasting = true;
                continue;
            } else if token.text == "#"
                && let Some(words) = body.peek().and_then(|next| argument(next))
            {
                body.next();
                let text = self.keep(quoted(words));
                out.push(Token { text, kind: Kind::Text, ..call });
            } else if let Some(words) = argument(token) {
                let is_rest =
                    definition.variadic && definition.parameters.iter().flatten().last() == Some(&token.text);
                // In `, ## __VA_ARGS__` nothing is joined, and without arguments the comma goes.
                if pasting && is_rest && out.last().is_some_and(|last| last.text == ",") {
                    pasting = false;
                    if lacks_rest {
                        out.pop();
                        continue;
                    }
                }
                if pasting || body.peek().is_some_and(|next| next.text == "##") {
                    out.extend(words);
                } else {
                    self.expand_at(words, &mut out, depth + 1, context)?;
                }
            } else {
                out.push(Token { span: call.span, ..*token });
            }
            // Looking among very many parameters is work too.
            self.produced += arguments.len() / 64;
            self.produced += 1 + out[start..].iter().map(|t| 1 + t.text.len() / TOKEN_BYTES).sum::<usize>();
            if self.produced > MAX_PRODUCED {
                return Err(runaway(call));
            }
            if !std::mem::take(&mut pasting) {
                operand = start;
            } else if operand < start && start < out.len() {
                let text = self.keep(format!("{}{}", out[start - 1].text, out[start].text));
                let joined = tokenize(text, call.span.file).tokens;
                out.splice(start - 1..=start, joined.into_iter().map(|t| Token { span: call.span, ..t }));
            }
        }
        Ok(out)
    }

    fn keep(&mut self, text: String) -> &'s str {
        self.produced += text.len();
        self.keeper.keep(text.into())
    }
}

/// `body` with what each `__VA_OPT__(...)` holds, or without it.
fn with_options<'s>(body: &[Token<'s>], lacks_rest: bool) -> Vec<Token<'s>> {
    let (mut chosen, mut tokens) = (Vec::new(), body.iter().copied());
    while let Some(token) = tokens.next() {
        if token.text != "__VA_OPT__" {
            chosen.push(token);
            continue;
        }
        let mut level = 1;
        let inside = tokens.by_ref().skip(1).take_while(|token| {
            level += i32::from(token.text == "(") - i32::from(token.text == ")");
            level > 0
        });
        chosen.extend(inside.filter(|_| !lacks_rest));
    }
    chosen
}

/// What `#` makes of an argument.
fn quoted(words: &[Token<'_>]) -> String {
    let (mut text, mut end) = (String::new(), None);
    for word in words {
        // Tokens from one macro all have its place, and those are most often parts of a path.
        let is_apart = end.is_some_and(|(file, end)| file == word.span.file && end < word.span.start);
        text.extend([if is_apart { " " } else { "" }, word.text]);
        end = Some((word.span.file, word.span.end));
    }
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(in crate::scan::c) const RUNAWAY: &str = "macros expand to too much text here";

fn runaway(call: Token<'_>) -> Fault {
    Fault::new(call.span, RUNAWAY)
        .help("the limits are 200 levels and 4,000,000 tokens a run; write the result out")
        .shared()
}
