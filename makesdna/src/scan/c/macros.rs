//! `#define`, and the expansion of macros.

use std::rc::Rc;

use super::Keeper;
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::lexer::{Kind, Token, tokenize};
use crate::rules::Rules;

/// How many tokens macros may produce in one run. Nested macros can double at every level.
const MAX_PRODUCED: usize = 4_000_000;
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

pub(super) struct Macros<'s> {
    pub keeper: Keeper<'s>,
    defined: HashMap<&'s str, Rc<Macro<'s>>>,
    /// The macros being expanded, which do not expand again inside themselves.
    active: Vec<&'s str>,
    produced: usize,
}

impl<'s> Macros<'s> {
    pub fn new(keeper: Keeper<'s>) -> Self {
        Self { keeper, defined: HashMap::default(), active: Vec::new(), produced: 0 }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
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
        names.sort_by_key(|name| name.span);
        names
    }

    pub fn value_of(&mut self, name: Token<'s>, rules: Rules) -> Result<Vec<Token<'s>>, Fault> {
        if rules.is_blender() {
            return Ok(self.defined[name.text].body.clone());
        }
        let mut tokens = Vec::new();
        self.expand(&[name], &mut tokens).map(|()| tokens)
    }

    pub fn expand(&mut self, tokens: &[Token<'s>], out: &mut Vec<Token<'s>>) -> Result<(), Fault> {
        self.active.clear();
        self.expand_at(tokens, out, 0)
    }

    fn expand_at(
        &mut self,
        tokens: &[Token<'s>],
        out: &mut Vec<Token<'s>>,
        depth: usize,
    ) -> Result<(), Fault> {
        // A stack, so that an expansion is rescanned with what follows it. `End` closes an expansion.
        let mut input: Vec<_> = tokens.iter().rev().copied().collect();
        while let Some(token) = self.pop(&mut input) {
            let found = self.defined.get(token.text).filter(|_| token.kind == Kind::Word);
            let Some(definition) = found.cloned() else {
                out.push(token);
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
            let body = self.substitute(&definition, &arguments, token, depth)?;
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
    ) -> Result<Vec<Token<'s>>, Fault> {
        let argument = |token: &Token<'_>| {
            let position = definition.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            Some(&arguments[position][..])
        };
        let mut out: Vec<Token<'s>> = Vec::new();
        let mut body = definition.body.iter().peekable();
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
                let words: Vec<_> = words.iter().map(|word| word.text).collect();
                let text = self.keep(format!("{:?}", words.join(" ")));
                out.push(Token { text, kind: Kind::Text, ..call });
            } else if let Some(words) = argument(token) {
                if pasting || body.peek().is_some_and(|next| next.text == "##") {
                    out.extend(words);
                } else {
                    self.expand_at(words, &mut out, depth + 1)?;
                }
            } else {
                out.push(Token { span: call.span, ..*token });
            }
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

fn runaway(call: Token<'_>) -> Fault {
    Fault::new(call.span, "macros expand to too much text here")
        .help("the limits are 200 levels and 4,000,000 tokens a run; write the result out")
}
