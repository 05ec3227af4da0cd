//! The jobs on a [`Blend`](crate::Blend), a file each.

mod append;
pub(crate) mod check;
pub(crate) mod dependencies;
mod extract;
mod pack;
mod properties;
pub(crate) mod recover;
pub(crate) mod remap;
mod remove;
mod rename;
mod search;
pub(crate) mod usage;
