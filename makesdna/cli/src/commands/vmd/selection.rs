//! The options that pick one track.

use dna_headers::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame};
use dna_headers::vmd::{Track, Tracks};

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Selection {
    /// A bone's track
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub bone: Option<String>,
    /// A morph's track
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    morph: Option<String>,
    /// The camera's track
    #[arg(long)]
    camera: bool,
    /// The light's track
    #[arg(long)]
    light: bool,
}

#[derive(Clone, Copy)]
pub enum Selected<'a> {
    Bone(&'a Track<'a, VmdBoneFrame>),
    Morph(&'a Track<'a, VmdMorphFrame>),
    Camera(&'a Track<'a, VmdCameraFrame>),
    Light(&'a Track<'a, VmdLightFrame>),
}

impl Selection {
    pub fn find<'a>(&self, tracks: &'a Tracks<'a>) -> Outcome<Option<Selected<'a>>> {
        let no_keys = |section| Failure::input(format_args!("the motion has no {section} keys"));
        Ok(Some(match self {
            Self { bone: Some(name), .. } => Selected::Bone(tracks.bone(name)?),
            Self { morph: Some(name), .. } => Selected::Morph(tracks.morph(name)?),
            Self { camera: true, .. } => {
                Selected::Camera(tracks.camera.as_ref().ok_or_else(|| no_keys("camera"))?)
            }
            Self { light: true, .. } => {
                Selected::Light(tracks.light.as_ref().ok_or_else(|| no_keys("light"))?)
            }
            _ => return Ok(None),
        }))
    }
}
