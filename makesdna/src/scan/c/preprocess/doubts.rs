//! Follows each guess of the preprocessor to the tokens that it decided.
//!
//! A guess costs a warning only if a stored struct depends on such a token.

use std::ops::Range;

use super::system;
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct DoubtId(usize);

pub(crate) const READ_IT: &str = "let it be read, with `-I DIR` or `--system-includes` (`Builder::include_dir`, `Builder::system_includes`)";

#[derive(Default)]
pub(crate) struct Doubts<'s> {
    faults: Vec<Fault>,
    /// The latest header that was not read, as it was written: one of the C standard, and any other.
    standard: Option<String>,
    foreign: Option<String>,
    /// What is known of these macros rests on a guess, or with `None` is certain until the next unread header.
    macros: HashMap<&'s str, Option<DoubtId>>,
    /// Macros that were defined as nothing where they were not defined yet, as `PACKED` often is.
    fallbacks: HashMap<&'s str, DoubtId>,
    /// For the header being read. Token `n` is at `2n + 1`, and the gap before it at `2n`.
    marks: Vec<Option<DoubtId>>,
}

impl<'s> Doubts<'s> {
    pub(super) fn add(&mut self, fault: Fault) -> DoubtId {
        self.faults.push(fault.guess());
        DoubtId(self.faults.len() - 1)
    }

    pub(super) fn unread(&mut self, written: String, is_standard: bool) {
        *if is_standard { &mut self.standard } else { &mut self.foreign } = Some(written);
        self.macros.retain(|_, doubt| doubt.is_some());
    }

    /// A `#define` or `#undef` was met, or was passed over, under `doubt`.
    pub(super) fn changed(&mut self, name: &'s str, doubt: Option<DoubtId>) {
        if doubt.is_some() || self.foreign.is_some() || self.standard.is_some() || !self.macros.is_empty() {
            self.macros.insert(name, doubt);
        }
    }

    pub(super) fn of_macro(&self, name: &str) -> Option<DoubtId> {
        *self.macros.get(name)?
    }

    /// `#ifndef name` is followed by `#define name`. An include guard is only tested, so that alone is no guess.
    pub(super) fn guarded(&mut self, name: &'s str, span: Span, is_defined: bool) {
        let doubt = (!is_defined).then(|| self.of_undefined(name, span)).flatten();
        self.fallbacks.extend(doubt.map(|doubt| (name, doubt)));
        self.changed(name, self.of_macro(name));
    }

    /// The doubt in what a macro expands to.
    pub(super) fn of_expansion(&self, name: &str) -> Option<DoubtId> {
        self.of_macro(name).or_else(|| self.fallbacks.get(name).copied())
    }

    /// The doubt in taking `name` for undefined.
    pub(super) fn of_undefined(&mut self, name: &str, span: Span) -> Option<DoubtId> {
        if let Some(&known) = self.macros.get(name) {
            return known;
        }
        let standard = self.standard.as_ref().filter(|_| system::may_be_standard(name));
        let header = self.foreign.as_ref().or(standard).filter(|_| !system::is_set_by_compilers(name))?;
        let fault = Fault::new(span, format!("a layout depends on `{name}`, which is taken for undefined"))
            .label(format!("{header} was not read, and may define it"))
            .help(format!("{READ_IT};\nor settle it with `-D {name}` or `#undef {name}`"));
        Some(self.add(fault))
    }

    /// Marks these tokens, or the gap where there are none.
    pub(super) fn mark(&mut self, tokens: Range<usize>, doubt: DoubtId) {
        let places = if tokens.is_empty() {
            2 * tokens.start..2 * tokens.start + 1
        } else {
            2 * tokens.start + 1..2 * tokens.end
        };
        self.marks.resize(self.marks.len().max(places.end), None);
        self.marks[places].iter_mut().for_each(|mark| _ = mark.get_or_insert(doubt));
    }

    pub(super) fn start_header(&mut self) {
        self.marks.clear();
    }

    /// The warning for a declaration that consists of these tokens.
    pub fn within(&self, tokens: Range<usize>) -> Option<Fault> {
        let marks = self.marks.get(2 * tokens.start + 1..(2 * tokens.end).min(self.marks.len()))?;
        marks.iter().flatten().next().map(|&doubt| self.fault(doubt))
    }

    pub(super) fn fault(&self, doubt: DoubtId) -> Fault {
        self.faults[doubt.0].clone()
    }
}
