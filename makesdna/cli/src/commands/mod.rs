//! One module a command.

pub mod completions;
pub mod generate;
pub mod headers;
pub mod inspect;
pub mod positional;
pub mod vmd;
