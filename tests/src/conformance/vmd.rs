//! Real VMD files: their counts, that each comes back byte for byte, and that `reduce` keeps its tolerance.

use std::error::Error;
use std::fs;
use std::path::Path;

use dna_headers::vmd::{Encoding, Motion, Section, Tolerance, Version, View, WarningKind};
use serde_json::{Map, Value, json};

pub(super) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Checks every `.vmd` in `folder` against its `expected.json`, and returns how many there are.
pub fn check(folder: &Path) -> Result<usize, String> {
    check_folder(folder, ".vmd", check_file)
}

pub(super) fn check_folder(
    folder: &Path,
    extension: &str,
    check_file: fn(&Path, &Value) -> Outcome,
) -> Result<usize, String> {
    let listing = folder.join("expected.json");
    let read = || -> Outcome<Map<String, Value>> { Ok(serde_json::from_slice(&fs::read(&listing)?)?) };
    let expected = read().map_err(|cause| format!("{}: {cause}", listing.display()))?;
    if expected.is_empty() {
        return Err(format!("{} lists no files", listing.display()));
    }
    let mut failures = Vec::new();
    for entry in fs::read_dir(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(extension) && !expected.contains_key(&name) {
            failures.push(format!("{name}: it is not in expected.json"));
        }
    }
    for (name, facts) in &expected {
        failures.extend(check_file(&folder.join(name), facts).err().map(|cause| format!("{name}: {cause}")));
    }
    if failures.is_empty() { Ok(expected.len()) } else { Err(failures.join("\n")) }
}

fn check_file(path: &Path, facts: &Value) -> Outcome {
    let bytes = fs::read(path)?;
    let view = View::parse(&bytes)?;
    let counts = Value::from_iter(Section::ALL.map(|section| (section.name(), json!(view.count(section)))));
    if counts != facts["counts"] {
        return Err(format!("the counts are {counts}, not {}", facts["counts"]).into());
    }
    if Motion::open(path)?.to_bytes()? != bytes {
        return Err("it changes when opened and written".into());
    }
    comes_back("as it is", &bytes)?;
    for appended in [&b"\0"[..], b"\0\0\0\0\0", b"\x01\0\0\0cut", b"made with some tool"] {
        comes_back(&format!("with \"{}\" appended", appended.escape_ascii()), &[&bytes, appended].concat())?;
    }
    for (section, end) in section_ends(&view, &bytes) {
        let cut = View::parse(&bytes[..end])?;
        if Section::ALL
            .iter()
            .any(|&other| cut.count(other) != view.count(other).filter(|_| other <= section))
        {
            return Err(format!("cut after the {section} section, it has other counts").into());
        }
        comes_back(&format!("cut after the {section} section"), &bytes[..end])?;
    }
    let motion = view.to_motion();
    if let Some(hint) = motion.warnings().iter().find(|warning| warning.kind() == WarningKind::Encoding) {
        return Err(format!("its Japanese names get a hint: {hint}").into());
    }
    if Motion::recover(&bytes)?.to_bytes()? != bytes {
        return Err("recovering changes it".into());
    }
    check_reduced(&motion)?;
    let mut old = view.to_motion();
    (old.version, old.model) = (Version::V1, old.encoding.encode("ミク")?);
    comes_back("as version 1", &old.to_bytes()?)
}

/// Compares every track on every frame, with the angle taken from the quaternions' product.
fn check_reduced(motion: &Motion) -> Outcome {
    let (mut reduced, tolerance) = (motion.clone(), Tolerance::default());
    reduced.reduce(tolerance)?;
    let reduced = Motion::parse(&reduced.to_bytes()?)?;
    let (ours, theirs) = (reduced.tracks(), motion.tracks());
    let dot = |one: &[f32], other: &[f32]| {
        one.iter().zip(other).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>()
    };
    for frame in (0..=motion.last_frame().unwrap_or(0)).map(f64::from) {
        let bones = ours.bones.iter().zip(&theirs.bones).map(|(ours, theirs)| {
            let (one, other) = (ours.sample(frame), theirs.sample(frame));
            let shift = [0, 1, 2].map(|axis| one.translation[axis] - other.translation[axis]);
            let (a, b) = (&one.rotation, &other.rotation);
            let angle = 2.0 * (dot(a, b).abs() / (dot(a, a) * dot(b, b)).sqrt()).min(1.0).acos().to_degrees();
            (ours.name(), (dot(&shift, &shift).sqrt() / tolerance.distance).max(angle / tolerance.angle))
        });
        let morphs = ours.morphs.iter().zip(&theirs.morphs).map(|(ours, theirs)| {
            (ours.name(), f64::from((ours.sample(frame) - theirs.sample(frame)).abs()) / tolerance.weight)
        });
        if let Some((name, share)) = bones.chain(morphs).find(|(_, share)| *share > 1.00001) {
            return Err(format!("reduced, {name} is off by {share} tolerances at frame {frame}").into());
        }
    }
    Ok(())
}

/// The runs of records are slices of the file, so their addresses give the offsets.
fn section_ends(view: &View<'_>, bytes: &[u8]) -> Vec<(Section, usize)> {
    let ends = view
        .records()
        .into_iter()
        .skip(1)
        .map(|(_, run)| run.as_ptr_range().end.addr() - bytes.as_ptr().addr());
    let mut ends: Vec<_> =
        Section::ALL.into_iter().zip(ends).filter(|end| end.0 != Section::Property).collect();
    ends.extend(view.count(Section::Property).map(|_| (Section::Property, bytes.len() - view.tail().len())));
    ends
}

fn comes_back(case: &str, bytes: &[u8]) -> Outcome {
    let motion = Motion::parse(bytes).map_err(|cause| format!("{case}: {cause}"))?;
    let (mut json, mut csv) = (Vec::new(), Vec::new());
    motion.write_json(&mut json)?;
    motion.write_csv(&mut csv)?;
    let routes = [
        ("through JSON", Motion::from_json(&json, Encoding::CP932)),
        ("through CSV", Motion::from_csv(&csv, Encoding::CP932)),
        ("directly", Ok(motion)),
    ];
    for (route, again) in routes {
        if again.and_then(|again| again.to_bytes()).map_err(|cause| format!("{case}, {route}: {cause}"))?
            != bytes
        {
            return Err(format!("{case}, it does not come back {route}").into());
        }
    }
    Ok(())
}
