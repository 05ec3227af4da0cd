//! Three builds of a game, each with its own version of the save's structs.

use dna_runtime::{Document, Result, Text};

pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/v1/dna.rs"));
}
pub mod v2 {
    include!(concat!(env!("OUT_DIR"), "/v2/dna.rs"));
}
pub mod v3 {
    include!(concat!(env!("OUT_DIR"), "/v3/dna.rs"));
}

/// Loads a save, plays a little, and saves.
pub type Build = fn(&[u8]) -> Result<Vec<u8>>;

pub const BUILDS: [Build; 3] = [first, second, third];

/// A save of the newest build, with values that the older builds cannot hold.
pub fn new_game() -> Result<Document> {
    let mut doc = Document::new(v3::schema());
    let item =
        |id, count, durability, rarity| v3::Item { id, count, durability, rarity, ..Default::default() };
    let items = doc.alloc_array(&[
        item(30, 70_000, 0.5, v3::Rarity::Rare),
        item(10, 1, 0.25, v3::Rarity::Common),
        item(20, 2, 0.75, v3::Rarity::Rare),
    ]);
    let player = v3::Player {
        name: Text::new("Wanderer of the Ré")?,
        health: 90_000,
        position: [0.1, 0.2, 0.3],
        ..Default::default()
    };
    let save = doc.alloc(v3::Save { gold: 1 << 40, items, player, ..Default::default() });
    let (name, path) = (doc.alloc_text("Mochi"), doc.alloc_array(&[[1.0, 2.0], [3.0, 4.0]]));
    doc.get_mut(save)?.pet = doc.alloc(v3::Pet { name, home: save, path });
    let timed = doc.alloc(v3::TimedQuest { seconds: 60, ..Default::default() });
    doc.list_mut(save, |save| &mut save.quests).push_back(timed)?;
    doc.set_root(save);
    doc.set_version(3);
    Ok(doc)
}

fn first(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut doc = Document::from_bytes(bytes, v1::schema())?;
    let save = doc.root::<v1::Save>()?;
    doc.get_mut(save)?.player.position[0] = 8.0;
    doc.get_mut(save)?.cheats_used += 1;
    let mut items = doc.array_mut(doc.get(save)?.items)?;
    items.push(v1::Item { id: 15, count: 5, ..Default::default() });
    items.sort_by_key(|item| item.id);
    let title = doc.alloc_text("Find the well");
    let quest = doc.alloc(v1::Quest { title, ..Default::default() });
    doc.list_mut(save, |save| &mut save.quests).push_back(quest)?;
    doc.set_version(1);
    doc.to_bytes()
}

fn second(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut doc = Document::from_bytes(bytes, v2::schema())?;
    let save = doc.root::<v2::Save>()?;
    doc.get_mut(save)?.player.health += 1;
    let mut items = doc.array_mut(doc.get(save)?.items)?;
    items.retain(|item| item.id != 10);
    items.iter_mut().filter(|item| item.id == 20).for_each(|item| item.count += 1);
    doc.to_bytes()
}

fn third(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut doc = Document::from_bytes(bytes, v3::schema())?;
    doc.get_mut(doc.root::<v3::Save>()?)?.gold += 1;
    doc.to_bytes()
}

/// Panics unless the newest build finds all its data, and the edits of the builds that `played`.
pub fn check(bytes: &[u8], played: &[usize]) -> Result<()> {
    let times = |build| played.iter().filter(|&&other| other == build).count();
    let doc = Document::from_bytes(bytes, v3::schema())?;
    let root = doc.root::<v3::Save>()?;
    let save = doc.get(root)?;
    assert_eq!((doc.version(), save.gold), (3, (1 << 40) + times(2) as u64));
    assert_eq!(
        (save.player.name.to_str()?, save.player.health),
        ("Wanderer of the Ré", 90_000 + times(1) as i32)
    );
    assert_eq!(save.player.position, [if times(0) > 0 { 8.0 } else { 0.1 }, 0.2, 0.3]);

    let mut items: Vec<_> =
        doc.get(save.items)?.iter().map(|item| (item.id, item.count, item.durability, item.rarity)).collect();
    items.sort_by_key(|item| item.0);
    let mut expected = vec![(10, 1, 0.25, v3::Rarity::Common); usize::from(times(1) == 0)];
    expected.extend(vec![(15, 5, 1.0, v3::Rarity::Common); times(0)]);
    expected.extend([(20, 2 + times(1) as u32, 0.75, v3::Rarity::Rare), (30, 70_000, 0.5, v3::Rarity::Rare)]);
    assert_eq!(items, expected);

    let pet = doc.get(save.pet)?;
    assert_eq!(
        (doc.get(pet.name)?, pet.home, doc.get(pet.path)?),
        ("Mochi", root, &[[1.0, 2.0], [3.0, 4.0]][..])
    );
    let quests = doc.list::<v3::Quest>(&save.quests).collect::<Result<Vec<_>>>()?;
    assert_eq!((quests.len(), doc.get(doc.cast::<v3::TimedQuest>(quests[0])?)?.seconds), (1 + times(0), 60));
    for &quest in &quests[1..] {
        assert_eq!(doc.get(doc.get(quest)?.title)?, "Find the well");
    }
    // Even the member that only the oldest build has is still there.
    let cheats = doc.file().and_then(|file| file.get("Save[0].cheats_used").ok());
    assert_eq!(cheats.map_or(Ok(0), |value| value.as_int())?, times(0) as i128);
    Ok(())
}

/// Builds, and the check of what they have saved.
pub type Game<'a> = (&'a [Build], fn(&[u8], &[usize]) -> Result<()>);

/// Plays every order of up to four builds, checks each result, and returns how many those were.
pub fn every_order((builds, check): Game<'_>, bytes: &[u8], played: &mut Vec<usize>) -> Result<usize> {
    check(bytes, played)?;
    let mut orders = 1;
    for (index, build) in builds.iter().enumerate().take(if played.len() < 4 { 3 } else { 0 }) {
        played.push(index);
        orders += every_order((builds, check), &build(bytes)?, played)?;
        played.pop();
    }
    Ok(orders)
}
