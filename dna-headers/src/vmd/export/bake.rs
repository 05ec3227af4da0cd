//! Samples the bones and the camera, in right-handed axes.

use dna_runtime::Result;
use dna_runtime::internal::with_capacity;
use glam::{DQuat, DVec3, EulerRot, Quat, Vec3};

use crate::vmd::error::error;
use crate::vmd::{CameraPose, FRAMES_PER_SECOND, Model, Motion, Placement, Player, Warning};

/// Nine hours at 30 a second.
const MOST_POSES: f64 = 1e6;
/// Poses times bones. Each takes up to 28 bytes.
const MOST_SAMPLES: f64 = 3e7;
/// Rounding in the solver makes a bone that rests on its parent tremble by less than these.
const STILL_POSITION: f32 = 2e-5;
const STILL_ROTATION: f32 = 5e-7;

/// How [`Motion::export`] samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Poses a second. The default is 30.
    pub fps: f64,
    /// What one of MMD's units becomes. The default is 1, and 0.08 gives about metres.
    pub scale: f64,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { fps: FRAMES_PER_SECOND, scale: 1.0 }
    }
}

/// A value for each pose, or a single one if it never changes.
pub(super) struct Channel<const N: usize>(pub Vec<[f32; N]>);

impl<const N: usize> Channel<N> {
    fn set(&mut self, pose: usize, poses: usize, value: [f32; N], still: f32) -> Result<()> {
        if let [first] = self.0[..] {
            if first.iter().zip(value).all(|(first, now)| (first - now).abs() <= still) {
                return Ok(());
            }
            self.0 = with_capacity(poses)?;
            self.0.resize(pose, first);
        }
        self.0.push(value);
        Ok(())
    }

    pub fn at(&self, pose: usize) -> [f32; N] {
        self.0[pose.min(self.0.len() - 1)]
    }
}

/// A bone or the camera, relative to its parent.
pub(super) struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// At rest.
    pub offset: [f32; 3],
    pub translation: Channel<3>,
    pub rotation: Channel<4>,
}

impl Node {
    fn new(name: &str, parent: Option<usize>, offset: [f32; 3]) -> Self {
        let (translation, rotation) = (Channel(Vec::new()), Channel(Vec::new()));
        Self { name: name.to_owned(), parent, children: Vec::new(), offset, translation, rotation }
    }

    fn set(
        &mut self,
        pose: usize,
        poses: usize,
        (position, rotation): (DVec3, DQuat),
        scale: f64,
    ) -> Result<()> {
        let (position, rotation) = ((position * scale).as_vec3(), rotation.normalize().as_quat());
        // Of the two quaternions for a rotation, a player needs the one near the last.
        let last = self.rotation.0.last().map_or(Quat::IDENTITY, |&last| Quat::from_array(last));
        let rotation = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
        self.translation.set(pose, poses, position.into(), STILL_POSITION * scale as f32)?;
        self.rotation.set(pose, poses, rotation.into(), STILL_ROTATION)
    }

    /// Whether it is ever away from its rest position.
    pub fn slides(&self, scale: f64) -> bool {
        let still = STILL_POSITION * scale as f32;
        self.translation.0.len() > 1
            || !Vec3::from(self.translation.at(0)).abs_diff_eq(self.offset.into(), still)
    }
}

pub(super) struct Baked {
    pub options: ExportOptions,
    pub poses: usize,
    pub warnings: Vec<Warning>,
    pub bones: Vec<Node>,
    /// With its field of view from bottom to top, in radians.
    pub camera: Option<(Node, Channel<1>)>,
}

impl Baked {
    pub fn roots(&self) -> Vec<usize> {
        (0..self.bones.len()).filter(|&bone| self.bones[bone].parent.is_none()).collect()
    }
}

fn mirrored([x, y, z]: [f32; 3]) -> DVec3 {
    Vec3::new(x, y, -z).as_dvec3()
}

fn placed(Placement { position, rotation: [x, y, z, w] }: Placement) -> (DVec3, DQuat) {
    (mirrored(position), Quat::from_xyzw(-x, -y, z, w).as_dquat().normalize())
}

/// The camera stands at its distance from its target, and looks along its own -Z.
fn camera_placed(CameraPose { distance, target, rotation, .. }: CameraPose) -> (DVec3, DQuat) {
    let [x, y, z] = rotation.map(f64::from);
    let rotation = DQuat::from_euler(EulerRot::YXZ, y, x, -z);
    (mirrored(target) + rotation * DVec3::new(0.0, 0.0, -f64::from(distance)), rotation)
}

pub(super) fn bake(
    motion: &Motion,
    model: Option<&Model>,
    with_camera: bool,
    options: ExportOptions,
) -> Result<Baked> {
    let ExportOptions { fps, scale } = options;
    if !(1e-3..=1e4).contains(&fps) || !(1e-6..=1e6).contains(&scale) {
        return Err(error!(
            Value,
            "the rate must be from 0.001 to 10000, and the scale from 0.000001 to 1000000"
        ));
    }
    let (last, bones) = (motion.last_frame().unwrap_or(0), model.map_or(0, |model| model.bones().len()));
    // Rounded up, so that the last pose is the final one.
    let poses = (f64::from(last) * fps / FRAMES_PER_SECOND - 1e-9).ceil() + 1.0;
    if poses > MOST_POSES || poses * bones as f64 > MOST_SAMPLES {
        return Err(error!(
            Limit,
            "the last key is at frame {last}, which makes {poses} poses of {bones} bones; the limits are {MOST_POSES} poses and {MOST_SAMPLES} bones in all, so trim the motion"
        ));
    }
    let mut baked =
        Baked { options, poses: poses as usize, warnings: Vec::new(), bones: Vec::new(), camera: None };
    if let Some(model) = model {
        baked.add_bones(motion, model)?;
    }
    if with_camera {
        baked.add_camera(motion)?;
    }
    Ok(baked)
}

impl Baked {
    fn frame(&self, pose: usize) -> f64 {
        pose as f64 * FRAMES_PER_SECOND / self.options.fps
    }

    fn add_bones(&mut self, motion: &Motion, model: &Model) -> Result<()> {
        let (mut player, scale) = (Player::new(motion, model)?, self.options.scale);
        self.warnings = player.warnings();
        for (bone, name) in model.bones().enumerate() {
            self.bones.push(Node::new(
                name,
                model.parent(bone),
                (mirrored(model.offset(bone)) * scale).as_vec3().into(),
            ));
        }
        for (bone, parent) in (0..self.bones.len()).filter_map(|bone| Some((bone, model.parent(bone)?))) {
            self.bones[parent].children.push(bone);
        }
        for pose in 0..self.poses {
            let places: Vec<_> = player.pose(self.frame(pose))?.into_iter().map(placed).collect();
            for (node, &(position, rotation)) in self.bones.iter_mut().zip(&places) {
                let (origin, turn) =
                    node.parent.map_or((DVec3::ZERO, DQuat::IDENTITY), |parent| places[parent]);
                node.set(
                    pose,
                    self.poses,
                    (turn.inverse() * (position - origin), turn.inverse() * rotation),
                    scale,
                )?;
            }
        }
        Ok(())
    }

    fn add_camera(&mut self, motion: &Motion) -> Result<()> {
        let Some(track) = motion.tracks().camera else { return Ok(()) };
        for key in track.keys() {
            let numbers = [&[key.distance][..], &key.target(), &key.rotation()].concat();
            if !numbers.iter().all(|number| number.abs() < 1e30) || !(1..180).contains(&key.fov()) {
                return Err(error!(
                    Value,
                    "the camera key at frame {} needs finite numbers, and a field of view from 1 to 179 degrees",
                    key.frame()
                ));
            }
        }
        let (mut node, mut fov) = (Node::new("Camera", None, [0.0; 3]), Channel(Vec::new()));
        for pose in 0..self.poses {
            let camera = track.sample(self.frame(pose));
            node.set(pose, self.poses, camera_placed(camera), self.options.scale)?;
            fov.set(pose, self.poses, [camera.fov.to_radians()], 0.0)?;
        }
        self.camera = Some((node, fov));
        Ok(())
    }
}
