//! What the data of a .blend means. `dna-runtime` reads and writes its blocks, and this crate keeps Blender's rules.
//!
//! ```no_run
//! let mut editor = dna_blend::Editor::new(dna_runtime::File::open("shot.blend")?);
//! editor.set("Scene[\"sh010\"].r.sfra", 1001)?;
//! editor.set("Image[\"wood\"].filepath", "//textures/oak.png")?;
//! let edited = editor.finish()?;
//! edited.file.save("out.blend")?;
//! # Ok::<(), dna_runtime::Error>(())
//! ```

mod aliases;
mod counts;
mod edit;
mod editor;
mod ids;
mod links;
mod properties;
mod render;
mod texts;

pub use aliases::use_current_names;
pub use editor::{Edited, Editor};
