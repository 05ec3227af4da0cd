//! `makesdna vmd sample`.

use std::io::Write;
use std::path::PathBuf;

use dna_headers::vmd::{FRAMES_PER_SECOND, Model, Motion, Placement, Player, Tracks};
use serde_json::Value;

use super::file::Reading;
use super::selection::{Selected, Selection};
use crate::failure::{Outcome, print_warning};

const EXAMPLES: &str = "\
Without a track, every track is printed.

Examples:
  makesdna vmd sample dance.vmd --bone センター --frame 12.5
  makesdna vmd sample camera.vmd --camera --fps 60
  makesdna vmd sample dance.vmd --model miku.pmx --bone 左足首 --frame 30";

/// Print the pose at a frame, or through the whole motion, as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("time").required(true))]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Print where this .pmx or .pmd has its bones, in its own space and with IK solved
    #[arg(long, value_name = "FILE", conflicts_with_all = ["morph", "camera", "light"])]
    model: Option<PathBuf>,
    /// The time, at 30 frames a second; it may have a fraction
    #[arg(long, group = "time", value_name = "F", value_parser = finite, allow_negative_numbers = true)]
    frame: Option<f64>,
    /// Print an array of N poses a second, from frame 0 to the motion's last key
    #[arg(long, group = "time", value_name = "N", value_parser = rate, allow_negative_numbers = true)]
    fps: Option<f64>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("a number such as 12.5 is needed")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|rate| (1e-3..=1e4).contains(rate)).ok_or("a rate from 0.001 to 10000 is needed")
}

pub fn run(args: &Args, reading: Reading, out: &mut dyn Write) -> Outcome {
    let motion = reading.read(&args.file)?;
    if let Some(path) = &args.model {
        let model = Model::open(path)?;
        let bone = args.selection.bone.as_ref().map(|name| model.bone(name)).transpose()?;
        let mut player = Player::new(&motion, &model)?;
        player.warnings().iter().for_each(print_warning);
        return print(args, &motion, out, |frame| {
            let places = player.pose(frame)?;
            Ok(bone.map_or_else(|| every_place(&model, &places), |bone| place(&places[bone])))
        });
    }
    let tracks = motion.tracks();
    let selected = args.selection.find(&tracks)?;
    print(args, &motion, out, |frame| {
        Ok(selected.map_or_else(|| every_pose(&tracks, frame), |track| pose(track, frame)))
    })
}

fn print(
    args: &Args,
    motion: &Motion,
    out: &mut dyn Write,
    mut members: impl FnMut(f64) -> Outcome<String>,
) -> Outcome {
    let Some(fps) = args.fps else {
        return Ok(writeln!(out, "{{{}}}", members(args.frame.unwrap_or_default())?)?);
    };
    // Rounded up, so that the last sample has the final pose.
    let steps = (f64::from(motion.last_frame().unwrap_or(0)) * fps / FRAMES_PER_SECOND - 1e-9).ceil() as u64;
    for step in 0..=steps {
        let frame = step as f64 * FRAMES_PER_SECOND / fps;
        write!(out, "{}\n  {{\"frame\": {frame}, {}}}", if step == 0 { '[' } else { ',' }, members(frame)?)?;
    }
    Ok(writeln!(out, "\n]")?)
}

/// Printed from 32 bits, since a JSON value would widen 0.1 to 0.10000000149011612.
fn number(value: f32) -> String {
    if value.is_finite() { format!("{value:?}") } else { format!("\"{value}\"") }
}

fn array(values: &[f32]) -> String {
    format!("[{}]", values.iter().copied().map(number).collect::<Vec<_>>().join(", "))
}

/// The members of a JSON object, without its braces.
fn pose(track: Selected<'_>, frame: f64) -> String {
    match track {
        Selected::Bone(track) => {
            let pose = track.sample(frame);
            format!(r#""translation": {}, "rotation": {}"#, array(&pose.translation), array(&pose.rotation))
        }
        Selected::Morph(track) => format!(r#""weight": {}"#, number(track.sample(frame))),
        Selected::Camera(track) => {
            let pose = track.sample(frame);
            let (distance, target, rotation) =
                (number(pose.distance), array(&pose.target), array(&pose.rotation));
            let (fov, orthographic) = (number(pose.fov), pose.orthographic);
            format!(
                r#""distance": {distance}, "target": {target}, "rotation": {rotation}, "fov": {fov}, "orthographic": {orthographic}"#
            )
        }
        Selected::Light(track) => {
            let pose = track.sample(frame);
            format!(r#""color": {}, "direction": {}"#, array(&pose.color), array(&pose.direction))
        }
    }
}

/// Named tracks are arrays, because two names can differ in their bytes and still read alike.
fn every_pose(tracks: &Tracks<'_>, frame: f64) -> String {
    let named = |name: &str, track| format!(r#"{{"name": {}, {}}}"#, Value::from(name), pose(track, frame));
    let single =
        |track: Option<_>| track.map_or("null".to_owned(), |track| format!("{{{}}}", pose(track, frame)));
    let bones: Vec<_> = tracks.bones.iter().map(|track| named(track.name(), Selected::Bone(track))).collect();
    let morphs: Vec<_> =
        tracks.morphs.iter().map(|track| named(track.name(), Selected::Morph(track))).collect();
    let camera = single(tracks.camera.as_ref().map(Selected::Camera));
    let light = single(tracks.light.as_ref().map(Selected::Light));
    format!(
        r#""bone": [{}], "morph": [{}], "camera": {camera}, "light": {light}"#,
        bones.join(", "),
        morphs.join(", ")
    )
}

fn place(place: &Placement) -> String {
    format!(r#""position": {}, "rotation": {}"#, array(&place.position), array(&place.rotation))
}

fn every_place(model: &Model, places: &[Placement]) -> String {
    let bones = model
        .bones()
        .zip(places)
        .map(|(name, at)| format!(r#"{{"name": {}, {}}}"#, Value::from(name), place(at)));
    format!(r#""bone": [{}]"#, bones.collect::<Vec<_>>().join(", "))
}
