//! Two versions of a type, compared.

use std::panic::catch_unwind;

use dna_runtime::{Dna, File, Schema, assert_baseline, to_vec};
use makesdna::{Catalog, Diff};

use crate::plain::{v1, v2, v3};

fn schema<T: Dna>() -> Schema {
    File::from_vec(to_vec(&None::<T>).unwrap()).unwrap().schema().clone()
}

fn changes<Old: Dna, New: Dna>() -> Vec<String> {
    let json = Catalog::from_json(&Catalog::from(schema::<Old>()).to_json()).unwrap();
    let diff = Diff::between(&schema::<Old>(), &schema::<New>());
    assert_eq!(diff.changes(), Diff::between(json.schema(), &schema::<New>()).changes());
    let line = |change: &makesdna::Change| {
        format!(
            "{}{} {} ({})",
            if change.loss { "LOSS " } else { "" },
            change.kind,
            change.path,
            change.detail
        )
    };
    diff.changes().iter().map(line).collect()
}

#[test]
fn changes_are_told_in_the_programs_own_types() {
    assert_eq!(changes::<v3::Save, v3::Save>(), [""; 0]);
    assert_eq!(
        changes::<v1::Save, v2::Save>(),
        [
            "LOSS removed Save.cheats_used (u8)",
            "added Save.gold (u32)",
            "renamed Player.health (was hp)",
            "widened Player.health (i16 to i32)",
            "added Item.durability (f32)"
        ]
    );
    assert!(changes::<v2::Save, v3::Save>().iter().all(|line| !line.starts_with("LOSS")));
    assert!(changes::<v3::Quest, v1::Quest>().contains(&"LOSS removed Quest::Timed (variant)".into()));
}

#[test]
fn each_change_that_loses_is_a_loss() {
    #[derive(Dna)]
    struct Id(u32);
    #[derive(Dna)]
    struct Old {
        a: u32,
        b: Option<u8>,
        c: Vec<(u8, u16)>,
        d: String,
        e: [u8; 2],
        f: u8,
    }
    #[derive(Dna)]
    #[dna(removed = "f")]
    struct New {
        a: Vec<Id>,
        b: u8,
        c: Vec<(u8, u8)>,
        d: u32,
        e: [u8; 3],
        g: Id,
    }
    assert_eq!(
        changes::<Old, New>(),
        [
            "removed New.f (u8)",
            "widened New.a (u32 to Vec<Id>)",
            "LOSS narrowed New.b (Option<u8> to u8)",
            "LOSS narrowed New.c (Vec<(u8, u16)> to Vec<(u8, u8)>)",
            "LOSS retyped New.d (String to u32)",
            "resized New.e ([u8; 2] to [u8; 3])",
            "LOSS added New.g (Id)"
        ]
    );
    assert!(changes::<New, Old>().contains(&"LOSS retyped Old.f (its name was reserved)".into()));
}

#[test]
fn a_baseline_is_written_once_and_then_holds_the_type() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/save.sdna");
    let message = |check: fn(&std::path::Path)| {
        *catch_unwind(|| check(&path)).unwrap_err().downcast::<String>().unwrap()
    };
    assert!(message(|path| assert_baseline::<v2::Save>(path)).contains("commit it"));
    assert_baseline::<v2::Save>(&path);
    assert_baseline::<v3::Save>(&path);
    assert!(message(|path| assert_baseline::<v1::Save>(path)).contains("`Save.gold` is removed"));
}

#[test]
fn a_change_after_which_some_file_no_longer_loads_is_a_loss() {
    #[derive(Dna, PartialEq, Eq, PartialOrd, Ord)]
    struct Cell {
        x: u8,
        z: u8,
    }
    #[derive(Dna, PartialEq, Eq, PartialOrd, Ord, Default)]
    #[dna(removed = "z")]
    struct Column {
        x: u8,
    }
    use std::collections::{BTreeMap, BTreeSet};
    let is_loss = |changes: Vec<String>| changes.iter().any(|line| line.starts_with("LOSS"));
    assert!(is_loss(changes::<[Cell; 1], [Cell; 2]>()) && !is_loss(changes::<[Column; 1], [Column; 2]>()));
    assert!(is_loss(changes::<u8, std::num::NonZeroU8>()) && !is_loss(changes::<std::num::NonZeroU8, u8>()));
    assert!(is_loss(changes::<BTreeSet<Cell>, BTreeSet<Column>>()));
    assert!(is_loss(changes::<BTreeMap<Cell, u8>, BTreeMap<Column, u8>>()));
    assert!(!is_loss(changes::<BTreeMap<u8, Cell>, BTreeMap<u8, Column>>()));
}

#[test]
fn a_baseline_is_held_against_what_a_conversion_takes() -> dna_runtime::Result<()> {
    #[derive(Dna)]
    struct Old<T> {
        degrees: T,
    }
    #[derive(Dna)]
    struct New {
        #[dna(replaces = "degrees", with = f32::to_radians)]
        angle: f32,
    }
    #[derive(Dna)]
    struct First {
        #[dna(replaces = "degrees", with = first)]
        angle: u8,
    }
    fn first(all: (u8,)) -> u8 {
        all.0
    }
    let folder = tempfile::tempdir()?;
    let passes = |old: Vec<u8>, check: fn(std::path::PathBuf)| {
        let path = folder.path().join("old.sdna");
        std::fs::write(&path, old).unwrap();
        catch_unwind(|| check(path)).is_ok()
    };
    assert!(passes(to_vec(&Old { degrees: 1_i16 })?, assert_baseline::<New>));
    assert!(!passes(to_vec(&Old { degrees: 1.0_f64 })?, assert_baseline::<New>));
    assert!(!passes(to_vec(&Old { degrees: String::new() })?, assert_baseline::<New>));
    let pair = to_vec(&Old { degrees: (1_u8, 2_u8) })?;
    assert!(dna_runtime::LoadOptions::new().deny_loss(true).from_slice::<First>(&pair).is_err());
    assert!(!passes(pair, assert_baseline::<First>));
    Ok(())
}
