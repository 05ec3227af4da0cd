//! The IDs of a foreign store by name, so that many paths such as `Object["Cube"]` do not each search all of them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Store;
use crate::sdna::{Struct, StructId};
use crate::value::source::{Source, Unique};

/// An index costs a few searches to make, so it waits for this many.
const PATIENCE: usize = 8;

#[derive(Clone, Default)]
struct Known {
    searches: usize,
    names: HashMap<StructId, Arc<Unique>>,
}

#[derive(Default)]
pub(super) struct IdNames(Mutex<Known>);

impl Clone for IdNames {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl Store<'_> {
    pub(super) fn unique_ids(&self, ty: Struct<'_>, list: &dyn Fn() -> Unique) -> Option<Arc<Unique>> {
        let mut known = self.is_foreign().then(|| self.id_names.0.lock().ok())??;
        known.searches = known.searches.saturating_add(1);
        (known.searches > PATIENCE)
            .then(|| known.names.entry(ty.id()).or_insert_with(|| Arc::new(list())).clone())
    }

    /// Comes with every change to a block's bytes, and with a change to what it is.
    #[inline]
    pub(super) fn touch(&mut self, position: usize, range: Range<usize>) {
        let is_indexed = self.id_names.0.get_mut().is_ok_and(|known| !known.names.is_empty());
        if is_indexed && self.entry(position).is_top_level() {
            let id = self.schema.find_stored("ID").and_then(|id| id.find_stored("name"));
            if id.is_none_or(|name| range.start < name.range().end) {
                self.id_names = IdNames::default();
            }
        }
        self.owners.touch(position, range);
    }
}
