//! A VMD motion, to sample.

use std::path::PathBuf;

use dna_headers::vmd::{self, Tracks};
use dna_runtime::{Error, ErrorKind};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::released;

self_cell::self_cell! {
    struct Grouped {
        owner: vmd::Motion,
        #[covariant]
        dependent: Tracks,
    }
}

#[pyclass(frozen, module = "makesdna._native")]
pub struct Motion(Grouped);

#[pymethods]
impl Motion {
    #[new]
    fn new(
        py: Python<'_>,
        path: Option<PathBuf>,
        data: Option<PyBackedBytes>,
        encoding: &str,
        recover: bool,
    ) -> PyResult<Self> {
        released(py, || {
            let encoding = encoding.parse()?;
            let motion = match &path {
                Some(path) if !recover || vmd::Motion::is_text_path(path) => {
                    vmd::Motion::open_any(path, encoding)?
                }
                _ => {
                    let read = path.as_ref().map(std::fs::read).transpose()?;
                    let bytes = read.as_deref().or(data.as_deref()).unwrap_or_default();
                    let mut motion =
                        if recover { vmd::Motion::recover(bytes) } else { vmd::Motion::parse(bytes) }?;
                    motion.encoding = encoding;
                    motion
                }
            };
            Ok(Self(Grouped::new(motion, vmd::Motion::tracks)))
        })
    }

    fn facts(&self) -> (Vec<&str>, Vec<&str>, Option<u32>, String) {
        let (motion, tracks) = (self.0.borrow_owner(), self.0.borrow_dependent());
        let (bones, morphs) =
            (tracks.bones.iter().map(|track| track.name()), tracks.morphs.iter().map(|track| track.name()));
        (bones.collect(), morphs.collect(), motion.last_frame(), motion.encoding.to_string())
    }

    /// Cut names and duplicates are in most real files, and do no harm.
    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let is_news =
            |it: &&vmd::Warning| !matches!(it.kind(), vmd::WarningKind::Name | vmd::WarningKind::Duplicate);
        released(py, || {
            Ok(self.0.borrow_owner().warnings().iter().filter(is_news).map(ToString::to_string).collect())
        })
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        released(py, || self.0.borrow_owner().to_bytes())
    }

    /// The members of each pose, one after the other, as 32-bit floats.
    fn sample(&self, py: Python<'_>, section: &str, name: &str, frames: Vec<f64>) -> PyResult<Vec<u8>> {
        released(py, || {
            let (tracks, mut out) = (self.0.borrow_dependent(), Vec::new());
            let no_keys = || Error::new(ErrorKind::Path, format!("the motion has no {section} keys"));
            let mut add = |parts: &[&[f32]]| {
                out.extend(parts.iter().copied().flatten().flat_map(|number| number.to_ne_bytes()))
            };
            if !frames.iter().all(|frame| frame.is_finite()) {
                return Err(Error::new(ErrorKind::Value, "a frame must be a finite number"));
            }
            match section {
                "bone" => {
                    let track = tracks.bone(name)?;
                    frames
                        .iter()
                        .map(|&frame| track.sample(frame))
                        .for_each(|pose| add(&[&pose.translation, &pose.rotation]));
                }
                "morph" => {
                    let track = tracks.morph(name)?;
                    frames.iter().for_each(|&frame| add(&[&[track.sample(frame)]]));
                }
                "camera" => {
                    let track = tracks.camera.as_ref().ok_or_else(no_keys)?;
                    for pose in frames.iter().map(|&frame| track.sample(frame)) {
                        add(&[
                            &[pose.distance],
                            &pose.target,
                            &pose.rotation,
                            &[pose.fov, u8::from(pose.orthographic).into()],
                        ]);
                    }
                }
                _ => {
                    let track = tracks.light.as_ref().ok_or_else(no_keys)?;
                    frames
                        .iter()
                        .map(|&frame| track.sample(frame))
                        .for_each(|pose| add(&[&pose.color, &pose.direction]));
                }
            }
            Ok(out)
        })
    }
}
