//! MikuMikuDance motions (`.vmd`), read and written without changing a byte.
//!
//! A [`View`] borrows the records from a file's bytes. A [`Motion`] owns them, to edit and save. Its
//! [`Tracks`] give the pose at any frame. The records are the `Vmd*` structs of [`crate::dna`].
//!
//! ```
//! use dna_headers::dna::VmdBoneFrame;
//! use dna_headers::vmd::Motion;
//!
//! let mut motion = Motion::default();
//! let name = motion.encoding.encode("センター")?;
//! motion.bones.push(VmdBoneFrame::new(name, 0));
//! motion.bones.push(VmdBoneFrame { translation: [0.0, 8.0, 0.0], ..VmdBoneFrame::new(name, 20) });
//!
//! let again = Motion::parse(&motion.to_bytes()?)?;
//! assert_eq!(again.tracks().bone("センター")?.sample(2.5).translation, [0.0, 1.0, 0.0]);
//! # Ok::<(), dna_runtime::Error>(())
//! ```
//!
//! JSON, CSV, VPD poses and name maps need the `vmd-text` feature. Models and export need `vmd-model`.

mod append;
mod curve;
mod encoding;
mod error;
#[cfg(feature = "vmd-model")]
mod export;
mod fit;
mod header;
mod key;
mod merge;
#[cfg(feature = "vmd-model")]
mod model;
mod motion;
mod name;
mod oddities;
mod plausible;
mod plot;
mod pose;
mod property;
mod read;
mod recover;
mod reduce;
mod rename;
mod section;
mod split;
#[cfg(feature = "vmd-text")]
mod text;
mod track;
mod trim;
mod view;
mod warning;
mod write;

pub use curve::{BoneCurves, CameraCurves, Curve, Physics};
pub use encoding::Encoding;
#[cfg(feature = "vmd-model")]
pub use export::ExportOptions;
pub use header::{Version, is_vmd};
#[cfg(feature = "vmd-model")]
pub use model::{Missing, Model, Placement, Player};
pub use motion::Motion;
pub use pose::{BonePose, CameraPose, LightPose};
pub use property::Property;
pub use reduce::{Deviation, Reduction, Tolerance};
pub use section::Section;
pub use split::Part;
#[cfg(feature = "vmd-text")]
pub use text::parse_name_map;
pub use track::{Track, Tracks};
pub use view::View;
pub use warning::{Warning, WarningKind};

/// How many frames make a second.
pub const FRAMES_PER_SECOND: f64 = 30.0;

/// The most keys that MMD is reported to load from one file. [`Motion::split`] cuts a motion down to that.
pub const MMD_MOST_KEYS: usize = 20_000;
