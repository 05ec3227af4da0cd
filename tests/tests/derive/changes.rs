//! A new build reads an old file.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use dna_runtime::{Dna, LoadOptions, Result, to_vec};

use crate::{assert_fails, read_as, report};

mod old {
    #[derive(dna_runtime::Dna)]
    pub struct Ship {
        pub name: String,
        pub hull: u8,
        pub crew: Vec<String>,
    }

    #[derive(dna_runtime::Dna)]
    pub enum Cargo {
        Empty,
        Stone(u16),
        Letter { text: String },
        Spice,
    }
}

fn ship() -> old::Ship {
    old::Ship { name: "Heron".into(), hull: 80, crew: vec!["Ada".into()] }
}

#[derive(Dna, Debug, PartialEq)]
struct Metres<T>(T);

#[test]
fn fields_are_added_removed_reordered_and_renamed() -> Result<()> {
    #[derive(Dna, Debug, PartialEq)]
    #[dna(stored_as = "Ship")]
    struct Vessel {
        #[dna(default = "none")]
        flag: String,
        #[dna(stored_as = "hull")]
        armour: u64,
        speed: (f32, [u8; 40]),
        name: String,
    }
    let expected = Vessel { flag: "none".into(), armour: 80, speed: (0.0, [0; 40]), name: "Heron".into() };
    assert_eq!(read_as::<Vessel>(&ship())?, expected);
    assert_eq!(
        report::<Vessel>(&ship()),
        ["Ship.crew: dropped (1)", "Vessel.flag: defaulted (1)", "Vessel.speed: defaulted (1)"]
    );
    let strict = LoadOptions::new().deny_loss(true);
    assert_fails(strict.from_slice::<Vessel>(&to_vec(&ship())?), &["`Ship.crew` would be dropped"]);

    #[derive(Dna)]
    #[dna(removed = "crew", removed = "hull", default)]
    struct Ship {
        name: String,
        volume: f32,
    }
    impl Default for Ship {
        fn default() -> Self {
            Self { name: "new".into(), volume: 0.8 }
        }
    }
    let (loaded, _) = strict.from_slice::<Ship>(&to_vec(&ship())?)?;
    assert_eq!((&*loaded.name, loaded.volume), ("Heron", 0.8));
    Ok(())
}

#[test]
fn what_cannot_be_read_names_the_field() {
    #[derive(Dna)]
    struct Ship {
        name: String,
        length: Metres<f32>,
    }
    #[derive(Dna)]
    struct Retyped {
        name: u32,
    }
    #[derive(Dna)]
    struct Colour {
        red: u8,
    }
    assert_fails(read_as::<Vec<Ship>>(&vec![ship()]), &["`Ship.length`", "no default"]);
    assert_fails(read_as::<Retyped>(&ship()), &["`Retyped.name`", "`String`", "`u32`"]);
    assert_fails(read_as::<Colour>(&ship()), &["`Ship`", "`Colour`"]);
    assert!(read_as::<Vec<Retyped>>(&Vec::<old::Ship>::new()).is_ok());
}

#[test]
fn variants_are_matched_by_name() -> Result<()> {
    #[derive(Dna, Debug, PartialEq)]
    enum Cargo {
        Letter {
            #[dna(default = true)]
            is_sealed: bool,
            text: String,
        },
        New,
        #[dna(stored_as = "Stone")]
        Ore(u32, i8),
        Empty(Option<u8>),
    }
    let old = vec![old::Cargo::Empty, old::Cargo::Stone(7), old::Cargo::Letter { text: "hi".into() }];
    let expected =
        [Cargo::Empty(None), Cargo::Ore(7, 0), Cargo::Letter { is_sealed: true, text: "hi".into() }];
    assert_eq!(read_as::<Vec<Cargo>>(&old)?, expected);
    assert_fails(read_as::<Cargo>(&old::Cargo::Spice), &["`Spice`", "#[dna(other)]"]);
    Ok(())
}

#[test]
fn numbers_widen_and_narrow_where_they_fit() -> Result<()> {
    assert_eq!(
        read_as::<(u128, f64, i16, u8, f32)>(&(u64::MAX, -3_i32, 200_u8, 255_u128, 0.5_f64))?,
        (u64::MAX.into(), -3.0, 200, 255, 0.5)
    );
    let many: Vec<u16> = (0..5000).collect();
    assert_eq!(read_as::<Vec<i64>>(&many)?, (0..5000).collect::<Vec<_>>());
    assert_fails(read_as::<Vec<u8>>(&many), &["does not fit", "`u8`"]);
    assert_fails(read_as::<u32>(&-1_i8), &["-1 does not fit in `u32`"]);
    assert_fails(read_as::<i128>(&u128::MAX), &["does not fit"]);
    assert_fails(read_as::<i32>(&1.5_f32), &["does not fit"]);
    assert_fails(read_as::<bool>(&1_u8), &["cannot become"]);
    assert_eq!(report::<Vec<f32>>(&vec![0.1_f64, 0.5, 0.3]), ["Vec<f32>: narrowed (2)"]);
    Ok(())
}

#[test]
fn a_plan_converts_many_structs_as_one_is_converted() -> Result<()> {
    #[derive(Dna)]
    struct Old {
        at: [u8; 2],
        size: Metres<f32>,
        gone: u64,
    }
    #[derive(Dna, Debug, PartialEq)]
    struct New {
        #[dna(default = -1)]
        added: i32,
        size: Metres<f64>,
        at: [u32; 2],
    }
    for count in [3, 3000] {
        let old: Vec<_> =
            (0..count).map(|n| Old { at: [n as u8, 1], size: Metres(n as f32), gone: 9 }).collect();
        let new: Vec<_> =
            (0..count).map(|n| New { added: -1, at: [n % 256, 1], size: Metres(n.into()) }).collect();
        assert_eq!(read_as::<Vec<New>>(&old)?, new);
        assert_eq!(
            report::<Vec<New>>(&old),
            [format!("New.added: defaulted ({count})"), format!("Old.gone: dropped ({count})")]
        );
    }
    Ok(())
}

#[test]
fn a_value_moves_into_a_container_and_back() -> Result<()> {
    let text = || "a".to_owned();
    assert_eq!(
        read_as::<(Option<u32>, Vec<String>, Metres<f64>, Box<u8>)>(&(1_u8, text(), 2.0_f32, 3_u8))?,
        (Some(1), vec![text()], Metres(2.0), 3.into())
    );
    assert_eq!(
        read_as::<(u8, String, f32, u8)>(&(Some(1_u32), vec![text()], Metres(2.0), Box::new(3)))?,
        (1, text(), 2.0, 3)
    );
    assert_eq!(read_as::<Option<Vec<u8>>>(&vec![1_u8, 2])?, Some(vec![1, 2]));
    assert_eq!(read_as::<Vec<Option<u8>>>(&vec![1_u8, 2])?, [Some(1), Some(2)]);
    assert_eq!(read_as::<Vec<Vec<u8>>>(&vec![1_u8, 2])?, [[1, 2]]);
    assert_eq!(read_as::<Vec<Metres<u8>>>(&vec![1_u8, 2])?, [Metres(1), Metres(2)]);
    assert_eq!(read_as::<Metres<(u8, u8)>>(&(1_u8, 2_u8))?, Metres((1, 2)));
    assert_eq!(
        read_as::<(Vec<u8>, Option<u8>, [u8; 3], VecDeque<u8>)>(&(
            None::<u8>,
            vec![4_u8],
            [1_u8, 2],
            [5_u8; 2]
        ))?,
        (vec![], Some(4), [1, 2, 0], [5, 5].into())
    );
    assert_eq!(read_as::<Vec<old::Ship>>(&ship())?[0].crew, ["Ada"]);
    assert_eq!(read_as::<HashMap<u64, Vec<char>>>(&BTreeMap::from([(1_u8, 'a')]))?, [(1, vec!['a'])].into());

    assert_fails(read_as::<u8>(&None::<u8>), &["an absent value does not fit"]);
    assert_fails(read_as::<Option<u8>>(&vec![1_u8, 2]), &["a list of 2 does not fit"]);
    assert_fails(read_as::<[u8; 1]>(&[1_u8, 2]), &["does not fit"]);
    assert_fails(read_as::<BTreeSet<u8>>(&vec![1_u8, 1]), &["would be lost"]);
    Ok(())
}
