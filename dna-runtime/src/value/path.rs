//! The grammar of paths such as `Object["Cube"].loc[0]`, and the loop that follows one.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt::Display;

use crate::error::{Error, Result, error};
use crate::nearest::did_you_mean;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step<'p> {
    Name(&'p str),
    Index(usize),
    Key(Cow<'p, str>),
    All,
}

/// A position that a path moves: among stored values, or among RNA's properties.
pub(crate) trait Node {
    fn member(&mut self, name: &str) -> Result<()>;
    fn index(&mut self, index: usize) -> Result<()>;
    fn key(&mut self, name: &str) -> Result<()>;
    /// At `[*]`: whether the rest of the path is for the caller to follow in each element.
    fn stops_at_all(&mut self) -> Result<bool>;
}

/// Looks for the one element that has a name.
#[derive(Default)]
pub(crate) struct Matches {
    pub found: Option<usize>,
    seen: usize,
}

impl Matches {
    /// Takes note of the next element of `within`.
    pub fn next(&mut self, is_match: bool, name: &str, within: &dyn Display) -> Result<()> {
        let position = self.seen;
        self.seen += 1;
        match is_match.then(|| self.found.replace(position)).flatten() {
            Some(first) => {
                Err(error!(Path, "{name:?} matches twice in {within}: pick [{first}] or [{position}]"))
            }
            None => Ok(()),
        }
    }
}

#[cold]
pub(crate) fn no_such_name(within: &dyn Display, name: &str, names: &mut dyn Iterator<Item = &str>) -> Error {
    error!(Path, "nothing in {within} is named {name:?}{}", did_you_mean(name, names))
}

#[cold]
pub(crate) fn out_of_range(within: &dyn Display, index: usize, len: usize) -> Error {
    error!(Path, "index {index} is out of range: {within} has {len} elements")
}

/// Reads a path a step at a time. Only a key with escapes allocates.
#[derive(Clone)]
pub(crate) struct Steps<'p> {
    path: &'p str,
    position: usize,
}

impl<'p> Steps<'p> {
    pub fn new(path: &'p str) -> Self {
        Self { path, position: 0 }
    }

    /// As `new`, but fails now if any part is malformed.
    pub fn checked(path: &'p str) -> Result<Self> {
        let mut steps = Self::new(path);
        while steps.next()?.is_some() {}
        Ok(Self::new(path))
    }

    /// Moves `node` to the end of the path. True if it stopped at a `[*]` instead.
    #[inline(always)]
    pub fn lead(&mut self, node: &mut impl Node) -> Result<bool> {
        while let Some(step) = self.next()? {
            let moved = match step {
                Step::Name(name) => node.member(name),
                Step::Index(index) => node.index(index),
                Step::Key(name) => node.key(&name),
                Step::All => match node.stops_at_all() {
                    Ok(true) => return Ok(true),
                    other => other.map(drop),
                },
            };
            if let Err(error) = moved {
                return Err(error.within(format_args!("`{}`", self.so_far())));
            }
        }
        Ok(false)
    }

    /// The path without its last step, and that step.
    #[cfg(feature = "std")]
    pub fn split_last(path: &'p str) -> Result<(&'p str, Option<Step<'p>>)> {
        let (mut steps, mut last) = (Self::new(path), ("", None));
        while let (before, Some(step)) = (steps.so_far(), steps.next()?) {
            last = (before, Some(step));
        }
        Ok(last)
    }

    /// The part that has been read.
    pub fn so_far(&self) -> &'p str {
        &self.path[..self.position]
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Error {
        let column = self.so_far().chars().count() + 1;
        error!(Path, "in the path `{}`, at character {column}: expected {wanted}", self.path)
    }

    #[inline(always)]
    fn take(&mut self, accept: impl Fn(u8) -> bool) -> &'p str {
        let rest = &self.path[self.position..];
        let len = rest.bytes().position(|byte| !accept(byte)).unwrap_or(rest.len());
        self.position += len;
        &rest[..len]
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.path.as_bytes().get(self.position) == Some(&byte);
        self.position += usize::from(found);
        found
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Step<'p>>> {
        if self.position == self.path.len() {
            return Ok(None);
        }
        if self.eat(b'[') {
            let step = self.subscript()?;
            return if self.eat(b']') { Ok(Some(step)) } else { Err(self.expected("`]`")) };
        }
        if self.position > 0 && !self.eat(b'.') {
            return Err(self.expected("`.` or `[`"));
        }
        match self.take(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)) {
            "" => Err(self.expected("a name")),
            name => Ok(Some(Step::Name(name))),
        }
    }

    #[inline(always)]
    fn subscript(&mut self) -> Result<Step<'p>> {
        if self.eat(b'*') {
            return Ok(Step::All);
        }
        if let Some(quote) = [b'"', b'\''].into_iter().find(|&quote| self.eat(quote)) {
            return self.key(quote).map(Step::Key);
        }
        let digits = self.take(|byte| byte.is_ascii_digit());
        let index = digits
            .bytes()
            .try_fold(0_usize, |n, digit| n.checked_mul(10)?.checked_add((digit - b'0').into()));
        index
            .filter(|_| !digits.is_empty())
            .map(Step::Index)
            .ok_or_else(|| self.expected("a position, `*`, or a name in quotes (which a shell may remove)"))
    }

    #[inline(always)]
    fn key(&mut self, quote: u8) -> Result<Cow<'p, str>> {
        let mut key = Cow::Borrowed(self.take(|byte| byte != quote && byte != b'\\'));
        while self.eat(b'\\') {
            let escaped = [b'"', b'\'', b'\\'].into_iter().find(|&byte| self.eat(byte));
            let text: &mut String = key.to_mut();
            text.push(
                escaped.ok_or_else(|| self.expected("a quote or a backslash after the backslash"))?.into(),
            );
            text.push_str(self.take(|byte| byte != quote && byte != b'\\'));
        }
        if self.eat(quote) { Ok(key) } else { Err(self.expected("a closing quote")) }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn every_kind_of_step_is_read() {
        let mut steps = Steps::new(r#"Object["a\"].é"].m[12][*]['b']"#);
        let all: Vec<_> = core::iter::from_fn(|| steps.next().unwrap()).collect();
        let key = |text: &'static str| Step::Key(text.into());
        assert_eq!(
            all,
            [Step::Name("Object"), key("a\"].é"), Step::Name("m"), Step::Index(12), Step::All, key("b")]
        );
    }

    #[test]
    fn malformed_paths_are_refused() {
        for path in [
            "a.",
            ".a",
            "a..b",
            "a[",
            "a[-1]",
            "a[Cube]",
            "a[\"x]",
            "a[0]b",
            "a b",
            "a[99999999999999999999999]",
        ] {
            assert!(Steps::checked(path).is_err(), "{path}");
        }
    }
}
