//! The output files.

pub(crate) mod c;
pub(crate) mod names;
pub(crate) mod rust;
pub(crate) mod verify;

pub(crate) use crate::source::NOTICE;
