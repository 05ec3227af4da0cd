//! What Blender needs of any edit. `Editor` holds a file to these rules.

pub(crate) mod counts;
mod edit;
mod editor;
mod ids;
mod links;
pub(crate) mod properties;
pub(crate) mod render;
mod texts;

pub use editor::{Edited, Editor};
pub(crate) use ids::data_code;
