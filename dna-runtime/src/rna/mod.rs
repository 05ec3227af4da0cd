//! Properties: what stored members mean, so that an editor or a script can list and set them safely by name.
//!
//! The generator emits a static [`Registry`] named `RNA`. Nothing is registered at start-up.

mod behind;
mod check;
#[doc(hidden)]
pub mod glue;
mod resolve;
mod resolved;
mod tables;

pub use resolved::Resolved;
pub use tables::{Function, Item, Kind, Property, Registry, Struct, Subtype};
