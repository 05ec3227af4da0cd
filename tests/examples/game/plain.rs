//! The same game in ordinary types, with no header, no `build.rs` and no glue.

use dna_runtime::{Result, from_slice, to_vec};

use super::builds::Build;

pub mod v1 {
    use dna_runtime::{Dna, Rest};

    #[derive(Dna, Debug, PartialEq)]
    pub struct Save {
        pub player: Player,
        pub items: Vec<Item>,
        pub quests: Vec<Quest>,
        /// Gone in the second version.
        pub cheats_used: u8,
        #[dna(rest)]
        pub rest: Rest,
    }

    #[derive(Dna, Debug, PartialEq)]
    pub struct Player {
        pub name: String,
        #[dna(default = 100)]
        pub hp: i16,
        pub position: [f32; 2],
        #[dna(rest)]
        pub rest: Rest,
    }

    #[derive(Dna, Debug, Default, PartialEq)]
    pub struct Item {
        pub id: u16,
        pub count: u8,
        #[dna(rest)]
        pub rest: Rest,
    }

    #[derive(Dna, Debug, PartialEq)]
    pub enum Quest {
        Find(String),
        #[dna(other)]
        Unknown(Rest),
    }
}

pub mod v2 {
    pub use super::v1::Quest;
    use dna_runtime::{Dna, Rest};

    #[derive(Dna, Debug, PartialEq)]
    pub struct Save {
        pub player: Player,
        pub items: Vec<Item>,
        pub quests: Vec<Quest>,
        #[dna(default = 50)]
        pub gold: u32,
        #[dna(rest)]
        pub rest: Rest,
    }

    #[derive(Dna, Debug, PartialEq)]
    pub struct Player {
        pub name: String,
        #[dna(default = 100, stored_as = "hp")]
        pub health: i32,
        pub position: [f32; 2],
        #[dna(rest)]
        pub rest: Rest,
    }

    #[derive(Dna, Debug, PartialEq)]
    pub struct Item {
        pub id: u16,
        pub count: u8,
        #[dna(default = 1.0)]
        pub durability: f32,
        #[dna(rest)]
        pub rest: Rest,
    }
}

pub mod v3 {
    use std::collections::HashMap;
    use std::time::Duration;

    use dna_runtime::{Dna, Rest};

    #[derive(Dna, Debug, PartialEq)]
    pub struct Save {
        #[dna(default = 50)]
        pub gold: u64,
        pub quests: Vec<Quest>,
        pub pet: Option<Pet>,
        pub items: Vec<Item>,
        pub player: Player,
        #[dna(rest)]
        pub rest: Rest,
    }

    #[derive(Dna, Debug, PartialEq)]
    pub struct Player {
        pub position: [f64; 3],
        #[dna(default = 100, stored_as = "hp")]
        pub health: i32,
        pub name: String,
    }

    #[derive(Dna, Clone, Debug, PartialEq)]
    pub struct Item {
        #[dna(default = 1.0)]
        pub durability: f32,
        pub count: u32,
        pub id: u16,
        #[dna(default = Rarity::Common)]
        pub rarity: Rarity,
        #[dna(default = "nobody")]
        pub maker: String,
    }

    #[derive(Dna, Clone, Debug, PartialEq)]
    pub enum Rarity {
        Common,
        Rare,
    }

    #[derive(Dna, Debug, PartialEq)]
    pub enum Quest {
        Timed { limit: Duration, reward: Box<Item> },
        Find(String),
    }

    #[derive(Dna, Debug, PartialEq)]
    pub struct Pet {
        pub name: String,
        pub tricks: HashMap<String, usize>,
    }
}

pub const BUILDS: [Build; 3] = [first, second, third];

fn item(id: u16, count: u32, durability: f32, rarity: v3::Rarity, maker: &str) -> v3::Item {
    v3::Item { id, count, durability, rarity, maker: maker.into() }
}

/// A save of the newest build, with values that the older builds cannot hold.
pub fn new_game() -> v3::Save {
    use v3::Rarity::{Common, Rare};
    let reward = item(40, 1, 1.0, Rare, "the king").into();
    v3::Save {
        gold: 1 << 40,
        quests: vec![v3::Quest::Timed { limit: std::time::Duration::from_millis(60_500), reward }],
        pet: Some(v3::Pet { name: "Mochi".into(), tricks: [("sit".into(), 3), ("roll".into(), 1)].into() }),
        items: vec![
            item(30, 70_000, 0.5, Rare, "Ada"),
            item(10, 1, 0.25, Common, "Bo"),
            item(20, 2, 0.75, Rare, ""),
        ],
        player: v3::Player { name: "Wanderer of the Ré".into(), health: 90_000, position: [0.1, 0.2, 0.3] },
        rest: Default::default(),
    }
}

fn first(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut save: v1::Save = from_slice(bytes)?;
    save.player.position[0] = 8.0;
    save.cheats_used += 1;
    save.items.push(v1::Item { id: 15, count: 5, ..Default::default() });
    save.items.sort_by_key(|item| item.id);
    save.quests.push(v1::Quest::Find("the well".into()));
    to_vec(&save)
}

fn second(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut save: v2::Save = from_slice(bytes)?;
    save.player.health += 1;
    save.items.retain(|item| item.id != 10);
    save.items.iter_mut().filter(|item| item.id == 20).for_each(|item| item.count += 1);
    to_vec(&save)
}

fn third(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut save: v3::Save = from_slice(bytes)?;
    save.gold += 1;
    to_vec(&save)
}

/// Panics unless the newest build finds all its data, and the edits of the builds that `played`.
pub fn check(bytes: &[u8], played: &[usize]) -> Result<()> {
    let (mut found, mut expected) = (from_slice::<v3::Save>(bytes)?, new_game());
    for build in played {
        match build {
            0 => {
                expected.player.position[0] = 8.0;
                expected.items.push(item(15, 5, 1.0, v3::Rarity::Common, "nobody"));
                expected.items.sort_by_key(|item| item.id);
                expected.quests.push(v3::Quest::Find("the well".into()));
            }
            1 => {
                expected.player.health += 1;
                expected.items.retain(|item| item.id != 10);
                expected.items.iter_mut().filter(|item| item.id == 20).for_each(|item| item.count += 1);
            }
            _ => expected.gold += 1,
        }
    }
    // What is left there is the field that only the oldest build has.
    found.rest = Default::default();
    assert_eq!(found, expected, "{played:?}");
    let cheats = played.iter().filter(|&&build| build == 0).count();
    assert_eq!(usize::from(from_slice::<v1::Save>(bytes)?.cheats_used), cheats);
    Ok(())
}
