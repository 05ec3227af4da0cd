//! The commands on files of `#[derive(Dna)]` types.

mod running;

use std::collections::HashMap;

use dna_runtime::Dna;
use running::{parsed, printed, run};
use serde_json::json;
use tempfile::TempDir;

#[derive(Dna, Debug, PartialEq)]
enum Cargo {
    Empty,
    Ore(u32),
}

#[derive(Dna, Debug, PartialEq)]
struct Ship {
    name: String,
    pilot: Option<u32>,
    hold: Vec<Cargo>,
    prices: HashMap<String, f32>,
}

fn folder() -> TempDir {
    let (folder, prices) = (tempfile::tempdir().unwrap(), [("ore".into(), 1.5)].into());
    let ship = Ship { name: "Heron".into(), pilot: None, hold: vec![Cargo::Empty, Cargo::Ore(5)], prices };
    dna_runtime::save(folder.path().join("ship.sdna"), &ship).unwrap();
    folder
}

#[test]
fn values_are_shown_and_set_as_the_program_has_them() {
    let folder = folder();
    let ship = json!({"name": "Heron", "pilot": null, "hold": ["Empty", {"Ore": 5}], "prices": {"ore": 1.5}});
    assert_eq!(parsed(&folder, &["get", "ship.sdna", "Ship[0]"]), ship);
    let blocks = &parsed(&folder, &["dump", "ship.sdna"])["blocks"];
    assert_eq!((blocks.as_array().unwrap().len(), &blocks[0]["value"]), (1, &ship));
    assert!(printed(&folder, &["inspect", "ship.sdna"]).contains("Vec<Cargo>"));

    let edits = ["Ship[0].name=Egret", "Ship[0].pilot=7", r#"Ship[0].hold+={"Ore": 9}"#];
    let removals = ["--remove", "Ship[0].hold[0]", "--remove", r#"Ship[0].prices["ore"]"#];
    printed(&folder, &[&["set", "ship.sdna", "-o", "new.sdna"][..], &edits, &removals].concat());
    let hold = vec![Cargo::Ore(5), Cargo::Ore(9)];
    let expected = Ship { name: "Egret".into(), pilot: Some(7), hold, prices: HashMap::new() };
    assert_eq!(dna_runtime::load::<Ship>(folder.path().join("new.sdna")).unwrap(), expected);

    let (status, _, errors) =
        run(folder.path(), &["set", "ship.sdna", "Ship[0].hold[0]=Oer", "-o", "bad.sdna"]);
    assert!(status == 2 && errors.contains("`Ore`") && !folder.path().join("bad.sdna").exists(), "{errors}");
}

#[test]
fn diff_denies_a_loss_between_two_files() {
    #[derive(Dna, Default)]
    #[dna(stored_as = "Ship")]
    struct Smaller {
        name: String,
        pilot: Option<u32>,
    }
    let folder = folder();
    dna_runtime::save(folder.path().join("small.sdna"), &Smaller::default()).unwrap();
    let (status, out, _) = run(folder.path(), &["diff", "ship.sdna", "small.sdna", "--deny-loss"]);
    assert!(status == 1 && out.contains("hold") && out.contains("prices"), "{out}");
    assert_eq!(run(folder.path(), &["diff", "small.sdna", "ship.sdna", "--deny-loss"]).0, 0);
}
