//! `makesdna vmd info`.

use std::io::Write;
use std::path::PathBuf;

use dna_headers::vmd::{FRAMES_PER_SECOND, MMD_MOST_KEYS, Motion, Section, Track};
use serde_json::{Map, json};

use super::file::Reading;
use crate::failure::{Outcome, plain, print_warning};

/// Show a motion's version, model, length and tracks, and what is odd about it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  makesdna vmd info dance.vmd --json")]
pub struct Args {
    /// A .vmd, .json, .csv or .vpd
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A track's section, name and number of keys.
type Summary = (Section, String, usize);

fn summaries(motion: &Motion) -> Vec<Summary> {
    fn of<K>(section: Section, tracks: &[Track<'_, K>]) -> Vec<Summary> {
        tracks.iter().map(|track| (section, track.name().to_owned(), track.keys().len())).collect()
    }
    let tracks = motion.tracks();
    [
        of(Section::Bone, &tracks.bones),
        of(Section::Morph, &tracks.morphs),
        of(Section::Camera, tracks.camera.as_slice()),
        of(Section::Light, tracks.light.as_slice()),
        of(Section::Shadow, tracks.shadow.as_slice()),
        of(Section::Property, tracks.property.as_slice()),
    ]
    .concat()
}

pub fn run(args: &Args, reading: Reading, out: &mut dyn Write) -> Outcome {
    let motion = reading.open(&args.file)?;
    let (keys, tracks) = (motion.key_count(), summaries(&motion));
    let mut warnings: Vec<_> = motion.warnings().iter().map(ToString::to_string).collect();
    warnings.extend((keys > MMD_MOST_KEYS).then(|| {
        format!("there are {keys} keys, and MMD is reported to load at most {MMD_MOST_KEYS} at once; `vmd reduce` or `vmd split` helps")
    }));
    let (model, last_frame) = (motion.encoding.decode(&motion.model), motion.last_frame());
    let seconds = f64::from(last_frame.unwrap_or(0)) / FRAMES_PER_SECOND;
    if args.json {
        let counts =
            Map::from_iter(Section::ALL.map(|section| (section.to_string(), json!(motion.count(section)))));
        let tracks = tracks
            .iter()
            .map(|(section, name, keys)| json!({"type": section.name(), "name": name, "keys": keys}));
        let report = json!({
            "version": motion.version.number(),
            "model": model,
            "last_frame": last_frame,
            "seconds": seconds,
            "counts": counts,
            "tail_bytes": motion.tail.len(),
            "tracks": tracks.collect::<Vec<_>>(),
            "warnings": warnings,
        });
        writeln!(out, "{report:#}")?;
    } else {
        writeln!(out, "version   {}\nmodel     {}", motion.version.number(), plain(&model))?;
        writeln!(out, "length    {} frames, {seconds:.2} s", last_frame.unwrap_or(0))?;
        for section in Section::ALL {
            match motion.count(section) {
                None => writeln!(out, "{section:<10}absent")?,
                Some(count) => {
                    writeln!(out, "{section:<10}{count} key{}", if count == 1 { "" } else { "s" })?
                }
            }
            for (_, name, keys) in
                tracks.iter().filter(|track| track.0 == section && section <= Section::Morph)
            {
                writeln!(out, "{keys:>13}  {}", plain(name))?;
            }
        }
    }
    // Flushed first, so that on a terminal a long list does not push the warnings out of sight.
    out.flush()?;
    warnings.iter().for_each(print_warning);
    Ok(())
}
