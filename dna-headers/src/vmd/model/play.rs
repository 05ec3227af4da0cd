//! Poses a model.

use std::collections::HashMap;
use std::fmt;

use dna_runtime::Result;
use glam::{Quat, Vec3};
use mmd_anim_runtime::{BoneIndex, IkSolveOptions, MorphIndex, RuntimeInstance};

use super::leg::{self, rotation_of};
use super::rig::{FARTHEST, Label, Model, positions};
use crate::dna::{VmdBoneFrame, VmdMorphFrame};
use crate::vmd::error::error;
use crate::vmd::name::{IK_NAME_LEN, Name};
use crate::vmd::{Encoding, Motion, Section, Track, Warning, WarningKind};

/// Models ask for about 40. This keeps one that asks for billions from taking that long.
const MOST_IK_STEPS: u32 = 1024;
/// MMD starts some chains from where the frame before left them. A second pass gives that for a pose that stands still.
const PASSES: usize = 2;
/// How many names a warning lists.
const LISTED: usize = 5;

/// Where a bone is in the model's space, with MMD's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Its origin.
    pub position: [f32; 3],
    /// How it has turned from rest, as a unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

/// Plays a motion on a [`Model`], with its IK, inherited moves and bone morphs, but without physics.
///
/// ```no_run
/// use dna_headers::vmd::{Model, Motion, Player};
///
/// let (motion, model) = (Motion::open("dance.vmd")?, Model::open("miku.pmx")?);
/// let (mut player, head) = (Player::new(&motion, &model)?, model.bone("頭")?);
/// for frame in 0..30 {
///     println!("{:?}", player.pose(frame.into())?[head].position);
/// }
/// # Ok::<(), dna_runtime::Error>(())
/// ```
pub struct Player<'a> {
    motion: &'a Motion,
    model: &'a Model,
    solver: RuntimeInstance,
    bones: Vec<(usize, Track<'a, VmdBoneFrame>)>,
    morphs: Vec<(usize, Track<'a, VmdMorphFrame>)>,
    /// For each chain, the frames on which it is switched on or off.
    switches: Vec<Vec<(u32, bool)>>,
}

impl fmt::Debug for Player<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player").field("model", self.model).finish_non_exhaustive()
    }
}

fn bound<'a, K>(
    tracks: Vec<Track<'a, K>>,
    labels: &[Label],
    encoding: Encoding,
) -> Vec<(usize, Track<'a, K>)> {
    let known = positions(labels.iter(), encoding);
    tracks.into_iter().filter_map(|track| Some((*known.get(&track.stored_name())?, track))).collect()
}

impl<'a> Player<'a> {
    /// Tracks that the model [lacks](Motion::missing_in) are passed over.
    ///
    /// It fails if that leaves no bone, or if a key's number is not finite.
    pub fn new(motion: &'a Motion, model: &'a Model) -> Result<Self> {
        let (tracks, encoding) = (motion.tracks(), motion.encoding);
        let chains = model.chains();
        let goals: HashMap<Name<IK_NAME_LEN>, _> = positions(chains.iter(), encoding);
        let mut switches = vec![Vec::new(); chains.len()];
        for key in tracks.property.iter().flat_map(Track::keys) {
            for state in &key.ik {
                if let Some(&chain) = goals.get(&Name::of(state.name)) {
                    switches[chain].push((key.frame, state.enabled.get()));
                }
            }
        }
        // Before the first key, that one holds.
        let first = tracks.property.as_ref().map(|track| track.frames[0]);
        switches
            .iter_mut()
            .flatten()
            .filter(|switch| Some(switch.0) == first)
            .for_each(|switch| switch.0 = 0);

        let (bones, morphs) =
            (bound(tracks.bones, &model.bones, encoding), bound(tracks.morphs, &model.morphs, encoding));
        if bones.is_empty() && !motion.bones.is_empty() {
            return Err(error!(
                Value,
                "none of the motion's bones is in the model; `makesdna vmd check` shows the nearest names"
            ));
        }
        let is_wild = |numbers: &[f32]| !numbers.iter().all(|number| number.abs() <= FARTHEST);
        let wild_bones = bones.iter().filter_map(|(_, track)| {
            let key =
                track.keys().iter().find(|key| is_wild(&key.translation()) || is_wild(&key.rotation()))?;
            Some((track.name(), key.frame))
        });
        let wild_morphs = morphs.iter().filter_map(|(_, track)| {
            Some((track.name(), track.keys().iter().find(|key| is_wild(&[key.weight]))?.frame))
        });
        if let Some((name, frame)) = wild_bones.chain(wild_morphs).next() {
            return Err(error!(
                Value,
                "the key of {name:?} at frame {frame} has a number that is not finite, or is above {FARTHEST}"
            ));
        }
        Ok(Self { motion, model, solver: RuntimeInstance::new(model.arena.clone()), bones, morphs, switches })
    }

    /// Names the bones that move, and the IK chains that are switched off, but are not in the model.
    pub fn warnings(&self) -> Vec<Warning> {
        let missing = self.motion.missing_in(self.model);
        let kinds =
            [(Section::Bone, "bones that move"), (Section::Property, "IK chains that are switched off")];
        let warnings = kinds.into_iter().filter_map(|(section, what)| {
            let lost = missing.iter().filter(|track| track.moves && track.section == section);
            let (count, names) =
                (lost.clone().count(), lost.take(LISTED).map(|track| format!("\"{}\"", track.name)));
            let (names, more) =
                (names.collect::<Vec<_>>().join(", "), if count > LISTED { ", ..." } else { "" });
            let message = format!(
                "{what} but are not in the model: {count} ({names}{more}); `makesdna vmd check` lists them"
            );
            (count > 0).then(|| Warning::new(WarningKind::Lost, message))
        });
        warnings.collect()
    }

    /// Each of [`Model::bones`] at any frame. The result does not depend on earlier calls.
    pub fn pose(&mut self, frame: f64) -> Result<Vec<Placement>> {
        self.solver.reset_ik_history();
        for _ in 0..PASSES {
            self.set_keys(frame);
            self.solver.expand_morphs();
            self.solve();
        }
        self.finish_legs();
        let placements =
            self.solver.pose().world_matrices().iter().zip(self.model.bones()).map(|(matrix, name)| {
                let rotation = rotation_of(matrix).ok_or_else(|| {
                    error!(Value, "the model gives the bone {name:?} no finite place at frame {frame}")
                })?;
                Ok(Placement { position: matrix.w_axis.truncate().into(), rotation: rotation.into() })
            });
        placements.collect()
    }

    fn solve(&mut self) {
        let options = IkSolveOptions { max_iterations_cap: Some(MOST_IK_STEPS), ..IkSolveOptions::default() };
        self.solver.evaluate_current_pose_with_ik_options(options);
    }

    fn finish_legs(&mut self) {
        let (arena, world) = (&self.model.arena, self.solver.pose().world_matrices());
        let chains =
            arena.ik_solvers().iter().zip(self.solver.ik_enabled()).filter(|(_, is_on)| **is_on != 0);
        let turns: Vec<_> =
            chains.filter_map(|(chain, _)| leg::finish(chain, arena, world)).flatten().collect();
        if !turns.is_empty() {
            turns
                .into_iter()
                .for_each(|(bone, rotation)| self.solver.pose_mut().set_local_rotation(bone, rotation));
            self.solve();
        }
    }

    fn set_keys(&mut self, frame: f64) {
        let pose = self.solver.pose_mut();
        pose.reset_local_pose();
        for (bone, track) in &self.bones {
            let (bone, key) = (BoneIndex(*bone as u32), track.sample(frame));
            let rotation = Quat::from_array(key.rotation);
            pose.set_local_position_offset(bone, key.translation.into());
            pose.set_local_rotation(
                bone,
                self.model.arena.fixed_axis(bone).map_or(rotation, |axis| about(axis.into(), rotation)),
            );
        }
        for (morph, track) in &self.morphs {
            pose.set_morph_weight(MorphIndex(*morph as u32), track.sample(frame));
        }
        for (chain, switches) in self.switches.iter().enumerate() {
            let passed =
                &switches[..switches.partition_point(|switch| f64::from(switch.0) <= frame.max(0.0))];
            pose.set_ik_enabled(chain, passed.last().is_none_or(|switch| switch.1));
        }
    }
}

/// A bone with a fixed axis turns about that by the key's angle.
fn about(axis: Vec3, rotation: Quat) -> Quat {
    let (axis, turn) = (axis.normalize_or(Vec3::X), rotation.xyz());
    Quat::from_vec4((axis * turn.length().copysign(axis.dot(turn))).extend(rotation.w))
}
