//! Real VMD files: their counts, and that each comes back byte for byte.

use std::error::Error;
use std::fs;
use std::path::Path;

use dna_headers::vmd::{Encoding, Motion, Section, Version, View};
use serde_json::{Map, Value, json};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Checks every `.vmd` in `folder` against its `expected.json`, and returns how many there are.
pub fn check(folder: &Path) -> Result<usize, String> {
    let listing = folder.join("expected.json");
    let read = || -> Outcome<Map<String, Value>> { Ok(serde_json::from_slice(&fs::read(&listing)?)?) };
    let expected = read().map_err(|cause| format!("{}: {cause}", listing.display()))?;
    if expected.is_empty() {
        return Err(format!("{} lists no files", listing.display()));
    }
    let mut failures = Vec::new();
    for entry in fs::read_dir(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".vmd") && !expected.contains_key(&name) {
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
    let mut old = view.to_motion();
    (old.version, old.model) = (Version::V1, old.encoding.encode("ミク")?);
    comes_back("as version 1", &old.to_bytes()?)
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
