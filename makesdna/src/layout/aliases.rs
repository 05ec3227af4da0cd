//! Follows a name that is defined by another.

use crate::expr::Base;
use dna_runtime::internal::stack_address;

use super::resolve::fixed_width;
use super::resolve::{Mention, Use};
use super::{Portability, Resolved, Resolver};
use crate::diagnostic::Fault;
use crate::hash::HashMap;
use crate::source::Span;
use crate::threads::STACK_BYTES;

/// How many constants or aliases may each be defined by the next. Plain names for earlier aliases do not count.
const MAX_CHAIN: usize = 1000;
/// At this depth, the aliases that came before are resolved in their order.
const LONG_CHAIN: usize = 64;

/// The aliases that have been resolved with nothing to report. Without it, one that is used twice by the next would
/// double the work with each link.
#[derive(Default)]
pub(super) struct Known {
    types: HashMap<(usize, Use, Portability), Resolved>,
    /// How many aliases have been tried in order.
    tried: HashMap<(Use, Portability), usize>,
}

impl Resolver<'_> {
    /// Runs `work` one link further along a chain of definitions, where no generic parameter is in scope.
    pub(super) fn follow<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        // Each link may be an expression that is nested deeply itself.
        if self.depth >= MAX_CHAIN || stack_address().abs_diff(self.stack_start) > STACK_BYTES / 2 {
            let message = format!("this is defined by itself, or by a chain of over {} names", self.depth);
            return Err(Fault::new(span, message).help("define one of them directly").shared());
        }
        self.depth += 1;
        let outer = std::mem::take(&mut self.bindings);
        let result = work(self);
        (self.depth, self.bindings) = (self.depth - 1, outer);
        result
    }

    pub(super) fn alias(&mut self, index: usize, mention: Mention<'_>) -> Result<Resolved, Fault> {
        let (alias, usage) = (&self.schema.aliases[index], mention.usage);
        self.faults.extend(alias.doubt.clone().filter(|_| usage.needs_size()));
        let bindings = self.bind(&alias.parameters, mention)?;
        if self.depth == LONG_CHAIN {
            self.resolve_aliases_before(index, mention);
        }
        let (key, earlier) = ((index, usage, self.settings.portability), self.faults.len());
        if let Some(known) = self.aliases.types.get(&key) {
            return Ok(known.clone());
        }
        let expand = |resolver: &mut Self| {
            resolver.follow(mention.span, |resolver| {
                resolver.bindings = bindings.clone();
                resolver.resolve_as(&alias.ty, usage)
            })
        };
        // The C library makes `int64_t` a `long` where that is what it promises, and old code where it is not.
        let resolved = match fixed_width(alias.name.text.trim_start_matches('_'))
            .map(|fixed| (fixed, self.for_this_target(expand)))
        {
            Some((fixed, Ok(own))) if own.number().is_some_and(|own| own.size() == fixed.size()) => {
                Resolved { align: own.align, ..fixed.into() }
            }
            _ => expand(self)?,
        };
        if alias.parameters.is_empty() && self.faults.len() == earlier {
            self.aliases.types.insert(key, resolved.clone());
        }
        Ok(resolved)
    }

    /// Each plain one then finds the one before it known. What is wrong with one is reported if it is used.
    fn resolve_aliases_before(&mut self, end: usize, mention: Mention<'_>) {
        let tried = self.aliases.tried.entry((mention.usage, self.settings.portability)).or_default();
        let (start, earlier) = (std::mem::replace(tried, end.max(*tried)), self.faults.len());
        self.depth += 1;
        for (index, alias) in self.schema.aliases.iter().enumerate().take(end).skip(start) {
            if alias.parameters.is_empty()
                && alias.ty.layers.is_empty()
                && matches!(alias.ty.base, Base::Named(_) | Base::Primitive(_))
            {
                _ = self.alias(index, Mention { arguments: &[], ..mention });
            }
        }
        self.depth -= 1;
        self.faults.truncate(earlier);
    }
}
