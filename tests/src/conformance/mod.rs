//! Checks against real files, whose right values stand in an `expected.json` beside them.

pub mod blend;
pub mod bullet;
pub mod headers;
pub mod mmd;
#[path = "../../examples/blend/vertices.rs"]
mod vertices;
pub mod vmd;

use std::path::Path;

use serde_json::Value;

mod dna {
    include!(concat!(env!("OUT_DIR"), "/blend/dna.rs"));
}

type Check<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn ensure(holds: bool, otherwise: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(otherwise().into()) }
}

/// Checks each file that the folder's `expected.json` names, and returns how many those were.
fn check_each(folder: &Path, check: fn(&Path, &Value) -> Check) -> Result<usize, String> {
    let path = folder.join("expected.json");
    let read = || -> Check<serde_json::Map<_, _>> { Ok(serde_json::from_slice(&std::fs::read(&path)?)?) };
    let expected = read().map_err(|cause| format!("{}: {cause}", path.display()))?;
    let failures = expected.iter().filter_map(|(name, values)| {
        check(&folder.join(name), values).err().map(|cause| format!("{name}: {cause}"))
    });
    let failures: Vec<_> = failures.collect();
    if failures.is_empty() { Ok(expected.len()) } else { Err(failures.join("\n")) }
}

/// The expected values are rounded: positions to six decimals, and sums to four.
fn compare(place: &str, found: &Value, expected: &Value) -> Check {
    let differs = || format!("{place} is {found}, not {expected}");
    match (found, expected) {
        (_, Value::Object(members)) => {
            members.iter().try_for_each(|(key, value)| compare(&format!("{place}.{key}"), &found[key], value))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .try_for_each(|(index, (a, b))| compare(&format!("{place}[{index}]"), a, b)),
        (Value::Number(a), Value::Number(b)) if a.is_f64() => {
            let (a, b) = (a.as_f64().unwrap_or(f64::NAN), b.as_f64().unwrap_or(f64::NAN));
            ensure((a - b).abs() <= 1e-4 + 1e-6 * b.abs(), differs)
        }
        _ => ensure(found == expected, differs),
    }
}
