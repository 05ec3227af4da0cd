//! Compares sampled poses with those of `mmd-anim-format` and `mmd-anim-runtime`: `vmd-oracle DATA_FOLDER`.
//!
//! The peer parses the same bytes itself. Where it departs from the format, a comment here says how that is met:
//! the order of camera curve bytes, cuts in the light, repeated frames, and its coarse curve solver.

use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;

use dna_headers::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame};
use dna_headers::vmd::{BoneCurves, CameraCurves, Curve, Motion, Physics, Tracks};
use mmd_anim_format::{normalize_vmd_name, vmd as peer};
use mmd_anim_runtime::{BoneIndex, BoneInit, ModelArena, MorphIndex};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const TOLERANCE: f32 = 1e-3;
/// The peer halves a curve's parameter 12 times and a curve's slope is at most 3, so its weight can be off by this.
const PEER_WEIGHT_ERROR: f32 = 3.0 / (2 << 12) as f32;

#[derive(Default)]
struct Tally {
    poses: usize,
    /// How many differ by more than the plain tolerance.
    coarse: usize,
    worst: f32,
    limit: f32,
    disagreements: Vec<String>,
}

impl Tally {
    /// `curved` lists, for each key, the values that follow curves. Their largest move scales the peer's error.
    fn expect_moves(&mut self, curved: impl Iterator<Item = Vec<f32>>) {
        let keys: Vec<_> = curved.collect();
        let moves = keys.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs()));
        self.limit = TOLERANCE.max(moves.fold(0.0, f32::max) * PEER_WEIGHT_ERROR);
    }

    fn compare(&mut self, track: &str, frame: f32, ours: &[f32], theirs: &[f32]) {
        let gaps = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs());
        let gap = gaps.max_by(f32::total_cmp).unwrap_or(f32::NAN);
        self.poses += 1;
        self.coarse += usize::from(gap > TOLERANCE);
        self.worst = self.worst.max(gap);
        if gap > self.limit || gap.is_nan() {
            self.disagreements
                .push(format!("{track} at frame {frame}: {ours:?}, but the peer has {theirs:?}"));
        }
    }
}

/// Each key, fractions of a frame around it, and points inside each interval.
fn probes(keys: impl Iterator<Item = u32>) -> Vec<f32> {
    let keys: Vec<_> = keys.map(|frame| frame as f32).collect();
    let near = keys.iter().flat_map(|key| [-0.25, 0.0, 0.5].map(|offset| key + offset));
    let between = keys
        .windows(2)
        .flat_map(|pair| [0.125, 0.375, 0.75].map(|share| pair[0] + (pair[1] - pair[0]) * share));
    near.chain(between).collect()
}

fn model_tracks(bytes: &[u8], tracks: &Tracks<'_>, tally: &mut Tally) -> Outcome {
    let bones = tracks.bones.iter().map(|track| normalize_vmd_name(track.keys()[0].name.as_bytes()));
    let morphs = tracks.morphs.iter().map(|track| normalize_vmd_name(track.keys()[0].name.as_bytes()));
    let bones: HashMap<_, _> = bones.zip((0..).map(BoneIndex)).collect();
    let morphs: HashMap<_, _> = morphs.zip((0..).map(MorphIndex)).collect();
    let model = ModelArena::new(vec![BoneInit::new(None, Default::default()); tracks.bones.len() + 1])?;
    // The peer's other clip builders read only the first row of the curve table.
    let clip = peer::build_mmd_registered_pair_clip(
        &model,
        &peer::import_vmd_motion(bytes)?,
        &bones,
        &morphs,
        &HashMap::new(),
        0,
    )?;
    if (clip.bone_tracks().len(), clip.morph_tracks().len()) != (tracks.bones.len(), tracks.morphs.len()) {
        return Err("the peer finds other tracks".into());
    }
    for theirs in clip.bone_tracks() {
        let ours = &tracks.bones[theirs.bone.0 as usize];
        tally.expect_moves(ours.keys().iter().map(|key| key.translation().into()));
        for frame in probes(ours.keys().iter().map(|key| key.frame)) {
            let (pose, (translation, rotation)) =
                (ours.sample(frame.into()), theirs.track.sample(frame).ok_or("no keys")?);
            let cosine: f32 = rotation.to_array().iter().zip(pose.rotation).map(|(a, b)| a * b).sum();
            let same_side = if cosine < 0.0 { -rotation } else { rotation };
            let theirs = [&translation.to_array()[..], &same_side.to_array()].concat();
            tally.compare(ours.name(), frame, &[&pose.translation[..], &pose.rotation].concat(), &theirs);
        }
    }
    tally.limit = TOLERANCE;
    for theirs in clip.morph_tracks() {
        let ours = &tracks.morphs[theirs.morph.0 as usize];
        for frame in probes(ours.keys().iter().map(|key| key.frame)) {
            tally.compare(
                ours.name(),
                frame,
                &[ours.sample(frame.into())],
                &[theirs.track.sample(frame).ok_or("no keys")?],
            );
        }
    }
    Ok(())
}

/// The peer reads a camera curve as x1, y1, x2, y2. Files hold x1, x2, y1, y2: MMD's straight default is stored
/// as 20, 107, 20, 107. So the two middle bytes are exchanged for it.
fn cameras(mut keys: Vec<peer::VmdParsedCameraFrame>) -> Vec<peer::VmdParsedCameraFrame> {
    keys.iter_mut().flat_map(|key| key.interpolation.chunks_mut(4)).for_each(|curve| curve.swap(1, 2));
    keys
}

fn scene_tracks(bytes: &[u8], tracks: &Tracks<'_>, tally: &mut Tally) -> Outcome {
    let parsed = peer::parse_vmd_animation(bytes)?;
    if let Some(ours) = &tracks.camera {
        let keys = cameras(parsed.camera_frames);
        tally.expect_moves(
            keys.iter()
                .map(|key| [&key.position[..], &key.rotation, &[key.distance, key.fov as f32]].concat()),
        );
        for frame in probes(ours.keys().iter().map(|key| key.frame)) {
            let (a, b) =
                (ours.sample(frame.into()), peer::sample_vmd_camera_frames(&keys, frame).ok_or("no camera")?);
            let ours = [a.target, a.rotation, [a.distance, a.fov, a.orthographic.into()]];
            let theirs = [b.position, b.rotation, [b.distance, b.fov, (!b.perspective).into()]];
            tally.compare("camera", frame, ours.as_flattened(), theirs.as_flattened());
        }
    }
    if let Some(ours) = &tracks.light {
        tally.limit = TOLERANCE;
        // The peer cuts between light keys one frame apart too, where we keep to a straight line.
        let has_key = |frame: f32| ours.keys().iter().any(|key| key.frame as f32 == frame);
        let in_cut = |frame: &f32| frame.fract() != 0.0 && has_key(frame.floor()) && has_key(frame.ceil());
        for frame in
            probes(ours.keys().iter().map(|key| key.frame)).into_iter().filter(|frame| !in_cut(frame))
        {
            let theirs = peer::sample_vmd_light_frames(&parsed.light_frames, frame).ok_or("no light")?;
            let pose = ours.sample(frame.into());
            tally.compare(
                "light",
                frame,
                &[pose.color, pose.direction].concat(),
                &[theirs.color, theirs.direction].concat(),
            );
        }
    }
    Ok(())
}

/// Bent curves on every channel, camera cuts and turns past a half, which few real files have.
///
/// No frame is repeated, because the peer runs up to the earlier of two such keys and leaves from the later.
fn made_up() -> Outcome<Vec<u8>> {
    let mut motion = Motion::default();
    let name = motion.encoding.encode("センター")?;
    let frames = [0, 7, 8, 30, 31, 32, 60, 45, 100];
    for (index, frame) in (0_u32..).zip(frames) {
        let wave = |phase: u32| ((index * 7 + phase) as f32 * 1.3).sin();
        let curve = |channel: u32| {
            let [x1, y1, x2, y2] =
                [17, 43, 71, 101].map(|stride| ((index * 6 + channel + 1) * stride % 128) as u8);
            Curve { x1, y1, x2, y2 }
        };
        let (place, axes) = ([0, 1, 2].map(|phase| wave(phase) * 5.0), [0, 1, 2].map(curve));
        let mut bone = VmdBoneFrame {
            translation: place,
            rotation: [3, 4, 5, 6].map(wave),
            ..VmdBoneFrame::new(name, frame)
        };
        bone.set_interpolation(BoneCurves { translation: axes, rotation: curve(3) });
        bone.set_physics(if index % 2 == 0 { Physics::Off } else { Physics::On });
        let mut camera =
            VmdCameraFrame { target: place, rotation: [3, 4, 5].map(wave), ..VmdCameraFrame::new(frame) };
        (camera.distance, camera.fov, camera.orthographic) =
            (wave(6) * 5.0 - 30.0, 30 + index % 4 * 3, (index % 3 == 0).into());
        camera.set_interpolation(CameraCurves {
            target: axes,
            rotation: curve(3),
            distance: curve(4),
            fov: curve(5),
        });
        motion.bones.push(bone);
        motion.cameras.push(camera);
        motion.morphs.push(VmdMorphFrame { name, frame, weight: wave(0) });
        motion.lights.push(VmdLightFrame { frame, color: [0, 1, 2].map(wave), direction: place });
    }
    Ok(motion.to_bytes()?)
}

fn check(name: &str, bytes: &[u8]) -> Outcome<usize> {
    let (motion, mut tally) = (Motion::parse(bytes)?, Tally::default());
    let tracks = motion.tracks();
    model_tracks(bytes, &tracks, &mut tally)?;
    scene_tracks(bytes, &tracks, &mut tally)?;
    let Tally { poses, coarse, worst, .. } = tally;
    println!("{name:<40} {poses:>6} poses, {coarse:>3} over {TOLERANCE}, largest difference {worst:.1e}");
    tally.disagreements.iter().take(5).for_each(|line| eprintln!("error: {name}: {line}"));
    Ok(tally.disagreements.len())
}

fn run(folder: &Path) -> Outcome<usize> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "vmd"));
    paths.sort();
    if paths.is_empty() {
        return Err("it has no .vmd files".into());
    }
    let mut disagreements = check("a motion with cuts and bent curves", &made_up()?)?;
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        disagreements += check(&name, &std::fs::read(&path)?).map_err(|cause| format!("{name}: {cause}"))?;
    }
    Ok(disagreements)
}

fn main() -> ExitCode {
    let Some(folder) = std::env::args_os().nth(1) else {
        eprintln!("usage: vmd-oracle DATA_FOLDER");
        return ExitCode::from(2);
    };
    match run(Path::new(&folder)) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(count) => {
            eprintln!("error: {count} poses differ by more than {TOLERANCE} and the peer's own error")
        }
        Err(cause) => eprintln!("error: {}: {cause}", folder.display()),
    }
    ExitCode::FAILURE
}
