//! Real poses and models.

use std::path::Path;

use dna_headers::vmd::{Encoding, Model, Motion, Player};
use serde_json::{Value, json};

use super::vmd::{Outcome, check_folder};

fn same(found: Value, expected: Value) -> Outcome {
    if found == expected { Ok(()) } else { Err(format!("it has {found}, not {expected}").into()) }
}

fn narrowed(numbers: &Value) -> Outcome<Value> {
    Ok(json!(serde_json::from_value::<Vec<f32>>(numbers.clone())?))
}

/// Checks every `.vpd` in `folder` against its `expected.json`, and returns how many there are.
pub fn check_poses(folder: &Path) -> Result<usize, String> {
    check_folder(folder, ".vpd", |path, facts| {
        let (pose, first) = (Motion::open_any(path, Encoding::CP932)?, &facts["first"]);
        let key = pose.bones.first().ok_or("it has no bone")?;
        same(
            json!([
                pose.bones.len(),
                pose.morphs.len(),
                pose.encoding.decode(&key.name),
                key.translation(),
                key.rotation()
            ]),
            json!([
                facts["bones"],
                facts["morphs"],
                first["name"],
                narrowed(&first["position"])?,
                narrowed(&first["rotation"])?
            ]),
        )?;
        let mut text = Vec::new();
        pose.write_vpd(&mut text)?;
        same(
            json!(Motion::from_vpd(&text, pose.encoding)?.tracks().bones.len()),
            json!(pose.tracks().bones.len()),
        )
    })
}

/// Likewise for every `.pmx`.
pub fn check_models(folder: &Path) -> Result<usize, String> {
    check_folder(folder, ".pmx", |path, facts| {
        let (model, rest) = (Model::open(path)?, Motion::default());
        let positions: Vec<_> =
            Player::new(&rest, &model)?.pose(0.0)?.iter().map(|bone| bone.position).collect();
        same(
            json!([Vec::from_iter(model.bones()), Vec::from_iter(model.morphs()), positions]),
            json!([facts["bones"], facts["morphs"], facts["positions"]]),
        )
    })
}
