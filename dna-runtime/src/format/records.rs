//! Runs of structs that a caller found in a format of its own.

use std::vec::Vec;

use super::{Container, Origin};
use crate::error::{Result, error};
use crate::sdna::Schema;
use crate::store::{Habits, Image, Index, Store};
use crate::value::source::{Content, Entry};

/// No pointer means anything.
static HABITS: Habits = Habits { is_global: |_| false, ..super::chunks::FIXED_BLOCKS };

pub(crate) fn read(schema: Schema, runs: &[(&str, &[u8])]) -> Result<Origin> {
    let (mut bytes, mut index) = (Vec::new(), Index::new());
    for (name, run) in runs {
        let ty = schema.require_struct(name)?;
        let count = run.len().checked_div(ty.size()).filter(|count| count * ty.size() == run.len());
        let count =
            count.ok_or_else(|| error!(Value, "{} bytes are not a whole number of `{name}`", run.len()))?;
        index
            .push(Entry { offset: bytes.len(), ..Entry::new(Content::Struct(ty.id()), run.len(), count) })?;
        bytes.extend_from_slice(run);
    }
    Ok(Origin::new(Store::new(schema, Image::Whole(bytes.into()), index, Some(&HABITS)), Container::Records))
}

pub(super) fn write() -> Result<()> {
    Err(error!(Unsupported, "only the code that found these records can write them"))
}
