//! What the data of a .blend means. `dna-runtime` reads and writes its blocks, and this crate keeps Blender's rules.
//!
//! [`Editor`] changes any value by path. [`Blend`] has a studio's jobs, such as listing dependencies and packing a shot:
//!
//! ```no_run
//! let shot = dna_blend::Blend::open("shot.blend")?;
//! shot.pack(".")?.write("farm.zip", false, &mut || ())?;
//! # Ok::<(), dna_runtime::Error>(())
//! ```
#![warn(missing_debug_implementations)]

mod aliases;
mod blend;
mod custom;
mod diff;
mod drivers;
mod external;
mod jobs;
mod linked;
mod locations;
mod members;
mod output;
mod packed;
mod references;
mod rules;

pub use aliases::use_current_names;
pub use blend::Blend;
pub use diff::{Change, Diff, diff};
pub use jobs::check::{Finding, check};
pub use jobs::dependencies::Dependency;
pub use jobs::recover::recover;
pub use jobs::remap::Remap;
pub use jobs::usage::Size;
pub use output::Bundle;
pub use rules::{Edited, Editor};
