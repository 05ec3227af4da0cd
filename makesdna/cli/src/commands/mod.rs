//! One module a command.

pub mod completions;
pub mod generate;
pub mod headers;
pub mod inspect;
pub mod positional;
pub mod vmd;
pub mod diff;
pub mod dump;
pub mod get;
pub mod ls;
pub mod set;
