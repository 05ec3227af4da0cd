//! Paths show and change values as their program has them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use dna_runtime::{Dna, File, Result, from_slice, json, to_vec};

use crate::assert_fails;

#[derive(Dna, Debug, PartialEq, Default)]
struct Id(u32);

#[derive(Dna, Debug, PartialEq)]
enum Cargo {
    Empty,
    Ore(u32),
    Letter { text: String },
}

#[derive(Dna, Debug, PartialEq)]
struct Ship {
    name: String,
    #[dna(stored_as = "hull", default = 100)]
    armour: u32,
    pilot: Option<Id>,
    hold: Vec<Cargo>,
    #[dna(default = "none")]
    flag: String,
}

#[derive(Dna, Debug, PartialEq, Default)]
struct World {
    ships: Vec<Ship>,
    prices: BTreeMap<String, f32>,
    names: BTreeMap<u64, Option<String>>,
    tiles: BTreeMap<(i8, i8), bool>,
    tags: BTreeSet<String>,
    odd: (char, u128, [[f32; 2]; 2], Duration, uuid::Uuid),
    moon: Option<Box<World>>,
}

fn file() -> File {
    let hold = vec![Cargo::Empty, Cargo::Ore(5), Cargo::Letter { text: "a\0b".into() }];
    let world = World {
        ships: vec![
            Ship { name: "Heron".into(), armour: 80, pilot: Some(Id(7)), hold, flag: "red".into() },
            Ship { name: String::new(), armour: 1, pilot: None, hold: vec![], flag: String::new() },
        ],
        prices: [("ore".into(), 1.5)].into(),
        names: [(7, Some("Ada".into())), (9, None)].into(),
        tiles: [((0, -1), true)].into(),
        odd: ('é', u128::MAX, [[0.1, 2.0]; 2], Duration::from_millis(1500), uuid::Uuid::from_u128(255)),
        moon: Some(Box::default()),
        ..Default::default()
    };
    File::from_vec(to_vec(&world).unwrap()).unwrap()
}

fn get(file: &File, path: &str) -> String {
    makesdna_tests::json(file.select(&format!("World[0].{path}")))
}

/// As the command line takes it.
fn assign(file: &mut File, assignment: &str) -> Result<()> {
    let (path, text) = assignment.split_once('=').unwrap();
    let (is_push, path) = (path.ends_with('+'), format!("World[0].{}", path.trim_end_matches('+')));
    let target = file.select(&path)?.first()?.unwrap();
    let value = if is_push { json::parse_element(text, target) } else { json::parse(text, target) };
    if is_push { file.push(&path, value) } else { file.set(&path, value).map(drop) }
}

#[test]
fn get_shows_no_pools() -> Result<()> {
    let file = file();
    for (path, expected) in [
        ("ships[*].name", r#"["Heron", ""]"#),
        ("ships[*].pilot", "[7, null]"),
        ("ships[*].hold", r#"[["Empty", {"Ore": 5}, {"Letter": {"text": "a\u0000b"}}], []]"#),
        ("ships[\"Heron\"].hold[*].Ore", "[null, 5, null]"),
        ("ships[0].hold[*].Letter.text", r#"[null, null, "a\u0000b"]"#),
        ("ships[1]", r#"{"name": "", "armour": 1, "pilot": null, "hold": [], "flag": ""}"#),
        ("prices", r#"{"ore": 1.5}"#),
        ("prices[\"ore\"]", "1.5"),
        ("names", r#"{"7": "Ada", "9": null}"#),
        ("names[7]", r#""Ada""#),
        ("names[*]", r#"["Ada", null]"#),
        ("tiles", "[[[0, -1], true]]"),
        ("odd[1]", "340282366920938463463374607431768211455"),
        ("odd._2[*][0]", "[0.1, 0.1]"),
        ("odd[3]", r#"{"secs": 1, "nanos": 500000000}"#),
        ("odd[4]", r#""00000000-0000-0000-0000-0000000000ff""#),
        ("moon.prices", "{}"),
        ("moon.moon.ships[0].name", "null"),
    ] {
        assert_eq!(get(&file, path), expected, "{path}");
    }
    assert_eq!((file.get("World")?.count()?, file.get("Ship[0].armour")?.as_int()?), (1, 80));
    assert_eq!(
        (file.get("World[0].odd[0]")?.as_text()?, file.get("Ship[0].hold[0]")?.enum_item()),
        ("é".into(), Some("Empty"))
    );
    assert_fails(file.get("World[0].names[0]"), &["named \"0\""]);
    assert_fails(file.get("World[0].ships[0].hold[0].Oer"), &["did you mean `Ore`"]);
    assert_fails(file.get("World[0].moon.moon.ships[0].nmae"), &["did you mean `name`"]);
    assert_fails(file.select("World[0].ships[1].hold[*].Letter.txet"), &["did you mean `text`"]);
    Ok(())
}

#[test]
fn what_get_prints_can_be_set() -> Result<()> {
    let (source, mut file) = (file(), File::from_vec(to_vec(&World::default())?)?);
    for field in ["ships", "prices", "names", "tiles", "odd[0]", "odd[1]", "odd[2]", "odd[3]", "odd[4]"] {
        assign(&mut file, &format!("{field}={}", get(&source, field)))?;
    }
    assign(&mut file, "moon={}")?;
    assert_eq!(file.to_bytes()?, source.to_bytes()?);
    Ok(())
}

#[test]
fn set_adds_and_removes() -> Result<()> {
    let mut file = file();
    for assignment in [
        "ships[*].name=12",
        "ships[0].pilot=null",
        "ships[1].pilot=3",
        "ships[0].hold[1].Ore=6",
        "ships[0].hold[2]=Empty",
        r#"ships[1].hold+={"Letter": {"text": "new"}}"#,
        r#"ships+={"flag": "blue"}"#,
        r#"prices+={"gas": 2}"#,
        "names[9]=null or not",
        "tags+=7",
    ] {
        assign(&mut file, assignment)?;
    }
    ["ships[0].hold[0]", "prices[\"ore\"]", "names[7]", "moon"]
        .into_iter()
        .try_for_each(|path| file.remove(&format!("World[0].{path}")))?;
    let world: World = from_slice(&file.to_bytes()?)?;
    let ship = |name: &str, armour, pilot, hold, flag: &str| Ship {
        name: name.into(),
        armour,
        pilot,
        hold,
        flag: flag.into(),
    };
    assert_eq!(
        world.ships,
        [
            ship("12", 80, None, vec![Cargo::Ore(6), Cargo::Empty], "red"),
            ship("12", 1, Some(Id(3)), vec![Cargo::Letter { text: "new".into() }], ""),
            ship("", 100, None, vec![], "blue"),
        ]
    );
    assert_eq!(
        (&world.prices, &world.names),
        (&[("gas".into(), 2.0)].into(), &[(9, Some("null or not".into()))].into())
    );
    assert_eq!((world.tags.contains("7"), world.moon.is_none()), (true, true));
    assert_eq!(file.to_bytes()?, to_vec(&world)?);
    Ok(())
}

#[test]
fn set_refuses_what_the_program_could_not_load() {
    for (assignment, words) in [
        ("ships[0].armour=-1", "does not fit in `u32`"),
        ("ships[0].armour=null", "takes a number"),
        ("ships[0].hold[0]=Oer", "did you mean `Ore`"),
        ("ships[0].hold[0]=Ore", "has fields"),
        ("ships[0].hold[0].Ore=1", "another variant"),
        ("ships+={}", "needs a `flag`"),
        (r#"ships+={"flag": "", "nmae": 1}"#, "did you mean `name`"),
        ("odd[0]=ab", "spells one"),
        ("odd[2]=[[1, 2]]", "a list of 2"),
        ("odd[2]+=[1, 2]", "not a list"),
        (r#"prices+={"ore": 2}"#, "the key \"ore\" twice"),
    ] {
        let mut file = file();
        assert_fails(assign(&mut file, assignment).and_then(|()| file.to_bytes()), &[words]);
    }
}
