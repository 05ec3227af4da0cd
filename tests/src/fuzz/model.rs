//! A model, with a dance on it.

use std::sync::LazyLock;

use dna_headers::vmd::{Encoding, ExportOptions, Model, Motion, Player};

use crate::rig;

static DANCE: LazyLock<Motion> =
    LazyLock::new(|| Motion::from_json(rig::dance().as_bytes(), Encoding::CP932).unwrap());

pub fn seeds() -> Vec<Vec<u8>> {
    vec![rig::pmx(), rig::pmd(), include_bytes!("../../fixtures/vmd/model.pmx").into()]
}

pub fn run(bytes: &[u8]) -> bool {
    let Ok(model) = Model::parse(bytes) else { return false };
    let missing = DANCE.missing_in(&model);
    assert!(missing.iter().all(|track| model.bone(&track.name).is_err()), "{missing:?}");
    let Ok(places) = Player::new(&DANCE, &model).and_then(|mut player| player.pose(45.0)) else {
        return true;
    };
    assert_eq!(places.len(), model.bones().len());
    assert!(
        places
            .iter()
            .flat_map(|place| place.position.iter().chain(&place.rotation))
            .all(|number| number.is_finite())
    );

    let (folder, mut options) = (tempfile::tempdir().unwrap(), ExportOptions::default());
    options.fps = 0.5;
    let path = folder.path().join(["a.bvh", "a.glb"][bytes.len() % 2]);
    if crc32fast::hash(bytes).is_multiple_of(8) && DANCE.export(Some(&model), &path, options).is_ok() {
        let file = std::fs::read(path).unwrap();
        match file.split_first_chunk::<20>().filter(|_| file.starts_with(b"glTF")) {
            Some((head, rest)) => {
                let len = u32::from_le_bytes(*head[12..].first_chunk().unwrap()) as usize;
                serde_json::from_slice::<serde_json::Value>(&rest[..len]).unwrap();
            }
            None => assert_eq!(
                str::from_utf8(&file).unwrap().matches('{').count(),
                str::from_utf8(&file).unwrap().matches('}').count()
            ),
        }
    }
    true
}
