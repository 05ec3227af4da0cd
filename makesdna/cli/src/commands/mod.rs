//! One module a command.

pub mod blend;
pub mod completions;
pub mod diff;
pub mod dump;
pub mod generate;
pub mod get;
pub mod headers;
pub mod inspect;
pub mod ls;
pub mod positional;
pub mod set;
pub mod vmd;
