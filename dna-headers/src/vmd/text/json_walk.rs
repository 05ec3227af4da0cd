//! Finds the members of objects and the items of arrays, as slices of the text.
//!
//! Through serde's visitors, that alone takes longer than all the rest of reading a motion. `serde_json` still reads
//! strings with escapes and whatever is nested, and says what is wrong with text that is not JSON.

use std::borrow::Cow;

use dna_runtime::{Error, Result};
use memchr::{memchr2, memchr3};
use serde::de::IgnoredAny;

use super::decode::line_at;
use super::json_row::{invalid, scalar};
use crate::vmd::error::error;

#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Walk<'a> {
    /// Walks all of `text` with `read`. If that fails on text that is not JSON, the error is about that.
    pub fn all<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut walk = Self::new(text);
        let read =
            read(&mut walk).and_then(|read| walk.peek().map_or(Ok(read), |_| Err(unexpected("the end"))));
        read.map_err(|cause| serde_json::from_str::<IgnoredAny>(text).map_or_else(invalid, |_| cause))
    }

    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// That of what comes next.
    pub fn line(mut self) -> usize {
        self.peek();
        line_at(self.text, self.at)
    }

    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn skips(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.at += usize::from(is_next);
        is_next
    }

    /// Calls `item` in front of each item, which it must pass.
    #[inline(always)]
    fn between(
        &mut self,
        [open, close]: [u8; 2],
        what: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !self.skips(open) {
            return Err(unexpected(what));
        }
        let mut is_first = true;
        while !self.skips(close) {
            if !std::mem::take(&mut is_first) && !self.skips(b',') {
                return Err(unexpected("a comma"));
            }
            item(self)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn items(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.between(*b"[]", "an array", item)
    }

    /// `member` must pass a [name](Self::name) and its value.
    #[inline(always)]
    pub fn members(&mut self, member: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.between(*b"{}", "an object", member)
    }

    pub fn name(&mut self) -> Result<Cow<'a, str>> {
        let name = self.value()?;
        if name.starts_with('"') && self.skips(b':') { scalar(name) } else { Err(unexpected("a name")) }
    }

    /// Passes the name if it is this one, written in the usual way.
    #[inline(always)]
    pub fn skips_name(&mut self, name: &str) -> bool {
        let rest = (self.peek() == Some(b'"')).then(|| &self.text.as_bytes()[self.at + 1..]);
        let is_next =
            rest.and_then(|rest| rest.split_at_checked(name.len())).is_some_and(|(found, after)| {
                after.starts_with(b"\":")
                    && found.iter().zip(name.bytes()).all(|(&found, wanted)| found == wanted)
            });
        self.at += if is_next { name.len() + 3 } else { 0 };
        is_next
    }

    /// The next value's text. A number or a flat array is not checked here, but by whoever reads it.
    #[inline(always)]
    pub fn value(&mut self) -> Result<&'a str> {
        let first = self.peek();
        let rest = &self.text.as_bytes()[self.at..];
        let closed_by =
            |mark, found: Option<usize>| found.filter(|&at| rest[at + 1] == mark).map(|at| at + 2);
        let len = match first {
            Some(b'"') => closed_by(b'"', memchr2(b'"', b'\\', &rest[1..])),
            Some(b'[') => closed_by(b']', memchr3(b']', b'[', b'"', &rest[1..])),
            _ => rest
                .iter()
                .position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))
                .filter(|&len| len > 0),
        };
        let start = self.at;
        self.at += len.map_or_else(|| len_of_any(rest), Ok)?;
        Ok(&self.text[start..self.at])
    }
}

#[cold]
fn len_of_any(json: &[u8]) -> Result<usize> {
    let mut values = serde_json::Deserializer::from_slice(json).into_iter::<IgnoredAny>();
    values.next().ok_or_else(|| unexpected("a value"))?.map_err(invalid)?;
    Ok(values.byte_offset())
}

#[cold]
fn unexpected(what: &str) -> Error {
    error!(Value, "{what} is needed here")
}
