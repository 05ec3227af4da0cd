//! The grammar of paths such as `Object["Cube"].loc[0]`.

use alloc::borrow::Cow;
use alloc::string::String;

use crate::error::{Error, Result, error};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step<'p> {
    Name(&'p str),
    Index(usize),
    Key(Cow<'p, str>),
    All,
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
