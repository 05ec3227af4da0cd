//! Writes a motion for other programs, with a pose for every frame.

mod bake;
mod bvh;
mod glb;

use std::path::Path;

use dna_runtime::Result;
use dna_runtime::file::write_atomic_with;

pub use bake::ExportOptions;

use super::error::error;
use super::{Model, Motion, Warning, WarningKind};

impl Motion {
    /// Writes a `.glb` with the skeleton, its animation and the camera, or a `.bvh` with the first two, atomically.
    ///
    /// The bones are posed as [`Player`](super::Player) poses them, and Z is mirrored, since both formats are
    /// right-handed. A camera needs no model. The warnings tell what is left out.
    pub fn export(
        &self,
        model: Option<&Model>,
        path: impl AsRef<Path>,
        options: ExportOptions,
    ) -> Result<Vec<Warning>> {
        let path = path.as_ref();
        let is_bvh = match &*path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "glb" => false,
            "bvh" => true,
            _ => {
                return Err(error!(
                    Unsupported,
                    "cannot write {}: the name must end in .glb or .bvh",
                    path.display()
                ));
            }
        };
        if model.is_none() && (is_bvh || !self.bones.is_empty()) {
            return Err(error!(
                Value,
                "bones need a model for their skeleton; name a .pmx or .pmd with `--model`"
            ));
        }
        let baked = bake::bake(self, model, !is_bvh, options)?;
        if self.bones.is_empty() && baked.camera.is_none() && (model.is_none() || self.morphs.is_empty()) {
            return Err(error!(
                Value,
                "the motion has no bone keys{} to export",
                if is_bvh { "" } else { " and no camera keys" }
            ));
        }
        write_atomic_with(
            path,
            |out| if is_bvh { bvh::write(&baked, out) } else { glb::write(&baked, out) },
        )?;

        let lost = [
            (is_bvh && !self.cameras.is_empty(), "BVH cannot hold the camera; a .glb can".to_owned()),
            (
                !is_bvh && self.cameras.iter().any(|key| key.orthographic != 0),
                "the camera has perspective throughout, since glTF cannot switch that off".to_owned(),
            ),
        ];
        let lost = lost.into_iter().filter(|lost| lost.0).map(|lost| Warning::new(WarningKind::Lost, lost.1));
        Ok(baked.warnings.into_iter().chain(lost).collect())
    }
}
