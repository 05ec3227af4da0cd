//! The values of two save files, compared.

use std::collections::BTreeMap;

use dna_headers::dna::{self, Light, Object, Scene};
use dna_runtime::{Dna, Document, File, Result, to_vec};

fn changes(old: Vec<u8>, new: Vec<u8>) -> Result<Vec<String>> {
    let changes = dna_blend::diff(&File::from_vec(old)?, &File::from_vec(new)?)?.changes.into_iter();
    let mut lines: Vec<_> = changes
        .map(|change| format!("{} {} {} {}", change.path, change.kind, change.old, change.new))
        .collect();
    lines.sort();
    Ok(lines)
}

#[derive(Dna, Clone)]
enum Cargo {
    Empty,
    Ore(u32),
}

#[derive(Dna, Clone)]
struct Ship {
    name: String,
    hold: Vec<Cargo>,
    pilot: Option<u8>,
}

#[derive(Dna, Clone)]
struct World {
    ships: Vec<Ship>,
    prices: BTreeMap<String, f32>,
    log: Vec<String>,
    heights: Vec<f32>,
    tiles: Vec<u8>,
    odd: (char, u128),
}

#[test]
fn derived_values_are_compared_as_the_program_has_them() -> Result<()> {
    let ship = |name: &str| Ship { name: name.into(), hold: vec![Cargo::Ore(1), Cargo::Empty], pilot: None };
    let old = World {
        ships: vec![ship("Heron"), ship("Egret")],
        prices: [("gas".into(), 1.0), ("ore".into(), 2.0)].into(),
        log: ["a", "b", "c"].map(Into::into).into(),
        heights: vec![f32::NAN; 1000],
        tiles: vec![0; 1000],
        odd: ('a', u128::MAX),
    };
    assert_eq!(changes(to_vec(&old)?, to_vec(&old)?)?, [""; 0]);
    let mut new = old.clone();
    new.ships.remove(0);
    (new.ships[0].hold, new.ships[0].pilot) = (vec![Cargo::Ore(2), Cargo::Ore(3)], Some(7));
    (new.prices, new.heights[500], new.odd) = ([("ore".into(), 2.5)].into(), 1.0, ('b', u128::MAX - 1));
    new.tiles[100..200].fill(1);
    new.log.insert(1, "new".into());
    let found = changes(to_vec(&old)?, to_vec(&new)?)?;
    let expected = [
        r#"heights[500] changed "NaN" 1.0"#,
        r#"log[1] added null "new""#,
        r#"odd._0 changed "a" "b""#,
        r#"odd._1 changed "340282366920938463463374607431768211455" "340282366920938463463374607431768211454""#,
        r#"prices["gas"] removed 1.0 null"#,
        r#"prices["ore"] changed 2.0 2.5"#,
        r#"ships["Egret"].hold[0].Ore changed 1 2"#,
        r#"ships["Egret"].hold[1] changed "Empty" {"Ore":3}"#,
        r#"ships["Egret"].pilot changed null 7"#,
        r#"ships["Heron"] removed {"name":"Heron","hold":[{"Ore":1},"Empty"],"pilot":null} null"#,
        r#"tiles changed "1000 elements" "1000 elements, of which 100 differ from [100] on""#,
    ];
    assert_eq!(found, expected.map(|line| format!("World[0].{line}")));
    Ok(())
}

#[test]
fn handles_are_no_change_but_another_target_is() -> Result<()> {
    let save = |spare_blocks: usize, parent: usize, notes: &str, loose: f32| {
        let mut doc = Document::new(dna::schema());
        (0..spare_blocks)
            .map(|_| doc.alloc(Light::default()))
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|spare| doc.free(spare))?;
        let (scene, notes) = (doc.alloc(Scene::default()), doc.alloc_text(notes));
        let light = doc.alloc(Light { notes, ..Default::default() });
        let objects = [(); 3].map(|()| doc.alloc(Object { light, ..Default::default() }));
        for (object, name) in objects.into_iter().zip(["OBa", "OBb", "OBc"]) {
            doc.get_mut(object)?.id.name.set(name)?;
            doc.list_mut(scene, |scene| &mut scene.objects).push_back(object)?;
        }
        doc.get_mut(objects[0])?.parent = objects[parent];
        doc.alloc(Light { spot_angle: loose, ..Default::default() });
        doc.set_root(scene);
        doc.to_bytes()
    };
    assert_eq!(changes(save(0, 1, "a", 1.0)?, save(5, 1, "a", 1.0)?)?, [""; 0]);
    let found = changes(save(0, 1, "a", 1.0)?, save(5, 2, "b", 2.0)?)?;
    let paths: Vec<_> = found.iter().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(
        paths,
        ["Light[1].spot_angle", r#"Scene[0].objects["a"].light.notes"#, r#"Scene[0].objects["a"].parent"#]
    );
    Ok(())
}
