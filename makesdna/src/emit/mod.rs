//! The output files.

pub(crate) mod c;
pub(crate) mod names;
pub(crate) mod rust;
pub(crate) mod verify;

mod weight;

pub(crate) use weight::is_fit_for_text;

pub(crate) use crate::source::NOTICE;
