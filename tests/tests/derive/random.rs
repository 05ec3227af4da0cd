//! Three builds make random edits to random values. The model is the newest build, making them all in memory.

use std::collections::{BTreeMap, HashMap, VecDeque};

use dna_runtime::{Dna, File, Rest, from_slice, to_vec};
use makesdna_tests::seeded;
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Edit {
    Add(u16),
    Delete(usize),
    Clone(usize),
    Sort,
    Rename(usize, String),
    Count(usize, u8),
    Tag(usize, u8),
    SwapKinds(usize, usize),
    ToQueue(usize),
    ToChest(usize, u8),
    ToHand(usize),
    Nest(usize, usize),
    Unpack,
}

/// The part that all builds share, with each build's own fields and variants.
macro_rules! build {
    ($module:ident, count: $count:ty, owner: $owner:ty, tags: $tag:ty, { $($field:tt)* }, { $($variant:tt)* }, $new:expr) => {
        mod $module {
            use super::*;

            #[derive(Dna, Clone, Debug, Default, PartialEq)]
            pub struct World {
                pub bag: Vec<Item>,
                pub queue: VecDeque<(u8, Item)>,
                pub chests: HashMap<u8, Vec<Item>>,
                pub hand: Option<Box<Item>>,
            }

            #[derive(Dna, Clone, Debug, Default, PartialEq)]
            pub struct Item {
                $($field)*
                pub id: u16,
                pub name: String,
                pub count: $count,
                pub owner: $owner,
                pub tags: Vec<$tag>,
                pub kind: Kind,
                pub inside: Vec<Item>,
                #[dna(rest)]
                pub rest: Rest,
            }

            #[derive(Dna, Clone, Debug, Default, PartialEq)]
            pub enum Kind {
                $($variant)*
                #[default]
                Plain,
                #[dna(other)]
                Unknown(Rest),
            }

            pub fn apply(world: &mut World, edit: &Edit) {
                let (bag, len) = (&mut world.bag, world.queue.len() as u8);
                let at = { let len = bag.len(); move |index: usize| index % len };
                match *edit {
                    Edit::Add(id) => bag.push(Item { id, ..$new }),
                    Edit::Unpack => {
                        bag.extend(world.queue.drain(..).map(|entry| entry.1).chain(world.hand.take().map(|item| *item)));
                        bag.extend(world.chests.drain().collect::<BTreeMap<_, _>>().into_values().flatten());
                        bag.extend(bag.clone().into_iter().take(1).flat_map(|item| item.inside));
                    }
                    _ if bag.is_empty() => {}
                    Edit::Delete(index) => drop(bag.remove(at(index))),
                    Edit::Clone(index) => bag.push(bag[at(index)].clone()),
                    Edit::Sort => bag.sort_by_key(|item| item.id),
                    Edit::Rename(index, ref name) => bag[at(index)].name.clone_from(name),
                    Edit::Count(index, count) => bag[at(index)].count = count.into(),
                    Edit::Tag(index, tag) => bag[at(index)].tags.insert(0, tag.into()),
                    Edit::SwapKinds(a, b) => {
                        let kind = bag[at(a)].kind.clone();
                        bag[at(a)].kind = std::mem::replace(&mut bag[at(b)].kind, kind);
                    }
                    Edit::ToQueue(index) => world.queue.push_front((len, bag.remove(at(index)))),
                    Edit::ToChest(index, chest) => world.chests.entry(chest).or_default().push(bag.remove(at(index))),
                    Edit::ToHand(index) => world.hand = Some(bag.remove(at(index)).into()),
                    Edit::Nest(a, b) => {
                        let item = bag[at(a)].clone();
                        bag[at(b)].inside = vec![item];
                    }
                }
            }

            pub fn play(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
                let mut world: World = from_slice(bytes).unwrap();
                edits.iter().for_each(|edit| apply(&mut world, edit));
                to_vec(&world).unwrap()
            }
        }
    };
}

build!(first, count: u8, owner: u32, tags: u8, {}, {}, Item::default());
build!(
    second, count: u16, owner: Option<u32>, tags: u8,
    { #[dna(default = 1.5)] pub weight: f32, },
    { Gem { carats: u8, #[dna(rest)] rest: Rest }, },
    Item { weight: 1.5, owner: Some(0), ..Default::default() }
);
build!(
    third, count: u64, owner: Vec<u32>, tags: i32,
    { #[dna(default = "lost")] pub story: String, #[dna(default = 1.5)] pub weight: f64, pub spare: Option<Box<Item>>, },
    { Box(Vec<Item>), Gem { colour: String, carats: u32 }, Dust, },
    Item { weight: 1.5, owner: vec![0], story: "lost".into(), ..Default::default() }
);

fn item() -> impl Strategy<Value = third::Item> {
    let number = || prop_oneof![0..200_u32, 200..100_000_u32];
    let tags = prop::collection::vec(prop_oneof![1..200, -300..0, 300..9000], 0..4);
    let kind = prop_oneof![
        Just(third::Kind::Plain),
        Just(third::Kind::Dust),
        ("[a-c]{0,3}", number()).prop_map(|(colour, carats)| third::Kind::Gem { colour, carats })
    ];
    let parts = (
        any::<u16>(),
        "\\PC{0,4}",
        number(),
        prop::collection::vec(number(), 0..3),
        tags,
        kind,
        "[x-z]{0,2}",
        0.0..9.0,
    );
    let leaf = parts.prop_map(|(id, name, count, owner, tags, kind, story, weight)| third::Item {
        id,
        name,
        count: count.into(),
        owner,
        tags,
        kind,
        story,
        weight,
        ..Default::default()
    });
    leaf.prop_recursive(2, 6, 2, |inner| {
        (inner.clone(), prop::collection::vec(inner, 1..3), 0..3).prop_map(|(mut item, mut others, place)| {
            match place {
                0 => item.inside = others,
                1 => item.spare = others.pop().map(Box::new),
                _ => item.kind = third::Kind::Box(others),
            }
            item
        })
    })
}

fn edit() -> impl Strategy<Value = Edit> {
    // An edit to the very value that loading narrowed to is no edit, so these stay away from 0 and 255.
    (0..13, 0..20_usize, 0..20_usize, 1..255_u8).prop_map(|(kind, a, b, small)| match kind {
        0 => Edit::Add(small.into()),
        1 => Edit::Delete(a),
        2 => Edit::Clone(a),
        3 => Edit::Sort,
        4 => Edit::Rename(a, small.to_string()),
        5 => Edit::Count(a, small),
        6 => Edit::Tag(a, small),
        7 => Edit::SwapKinds(a, b),
        8 => Edit::ToQueue(a),
        9 => Edit::ToChest(a, small % 3),
        10 => Edit::ToHand(a),
        11 => Edit::Nest(a, b),
        _ => Edit::Unpack,
    })
}

proptest! {
    #![proptest_config(seeded::config(200))]

    #[test]
    fn the_newest_build_finds_its_data_with_the_right_owners(
        bag in prop::collection::vec(item(), 0..6),
        turns in prop::collection::vec((0..3_usize, prop::collection::vec(edit(), 0..5)), 1..7),
    ) {
        let mut model = third::World { bag, ..Default::default() };
        let mut bytes = to_vec(&model)?;
        for (build, edits) in turns {
            bytes = [first::play, second::play, third::play][build](&bytes, &edits);
            edits.iter().for_each(|edit| third::apply(&mut model, edit));
            prop_assert_eq!(&from_slice::<third::World>(&bytes)?, &model);
            prop_assert_eq!(File::from_bytes(&bytes)?.get("World[0].bag")?.count()?, model.bag.len());
        }
        prop_assert_eq!(third::play(&bytes, &[]), to_vec(&model)?);
    }
}
