//! An old build edits a new file.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU32, Ordering};

use dna_runtime::{Dna, File, Rest, Result, Text, from_slice, to_vec};
use makesdna_tests::json;

use crate::{assert_fails, plain, read_as, report};

makesdna_tests::generated!(stats_old);
makesdna_tests::generated!(stats_new);

/// One field, and a `Rest` for its original.
#[derive(Dna, Clone, Debug, Default, PartialEq)]
struct Holder<T> {
    value: T,
    #[dna(rest)]
    rest: Rest,
}

/// What the new build finds after the old one has loaded `value` as its own type and edited that.
fn edited<Old: Dna, New: Dna>(value: New, edit: impl FnOnce(&mut Old)) -> New {
    let mut old: Holder<Old> = read_as(&Holder { value, rest: Rest::default() }).unwrap();
    edit(&mut old.value);
    read_as::<Holder<New>>(&old).unwrap().value
}

#[test]
fn a_narrowed_value_comes_back_unless_it_was_changed() {
    assert_eq!(edited(70_000_u32, |n: &mut u8| assert_eq!(*n, 255)), 70_000);
    assert_eq!(edited(70_000_u32, |n: &mut u8| *n = 7), 7);
    assert_eq!(edited(u64::MAX, |_: &mut i64| ()), u64::MAX);
    assert_eq!(edited([0.1_f64, 0.2, 0.3], |xy: &mut [f32; 2]| xy[0] = 8.0), [8.0, 0.2, 0.3]);
    assert_eq!(
        edited((0.1_f64, "a".to_owned()), |pair: &mut (f32, String)| pair.1.push('b')),
        (0.1, "ab".into())
    );
    let sort = |all: &mut Vec<u8>| {
        all.push(1);
        all.sort_unstable();
    };
    assert_eq!(edited(vec![300_u32, 5, 400], sort), [1, 5, 300, 400]);
    assert_eq!(
        edited((200..300).collect::<Vec<u32>>(), |all: &mut Vec<u8>| all.retain(|&n| n > 250)),
        (251..300).collect::<Vec<_>>()
    );
    let replace = |map: &mut HashMap<char, u8>| {
        map.remove(&'a');
        map.insert('0', 1);
    };
    assert_eq!(edited(BTreeMap::from([('a', 300_u32), ('b', 400)]), replace), [('0', 1), ('b', 400)].into());
}

#[test]
fn an_original_never_goes_to_another_element() {
    assert_eq!(edited(vec![900_u32, 5, 300], |all: &mut Vec<u8>| _ = all.remove(0)), [5, 255]);
    assert_eq!(edited(vec![900_u32, 5, 900], |all: &mut Vec<u8>| _ = all.remove(0)), [5, 900]);
    assert_eq!(edited(vec![900_u32, 300], |all: &mut Vec<u8>| all.push(255)), [900, 300, 255]);

    let units = || vec![('a', 0_u8, 900_u32), ('b', 0, 300)];
    let delete_and_edit = |all: &mut Vec<(char, u8, u8)>| {
        all.remove(0);
        all[0].1 = 1;
    };
    assert_eq!(edited(units(), delete_and_edit), [('b', 1, 255)]);
    assert_eq!(edited(units(), |all: &mut Vec<(char, u8, u8)>| all[1].1 = 1), [('a', 0, 900), ('b', 1, 300)]);
    assert_eq!(edited(units(), |all: &mut Vec<(char, u8, u8)>| _ = all.remove(0)), [('b', 0, 300)]);

    let bags = || vec![('a', vec![1_u8, 2])];
    assert_eq!(edited(bags(), |all: &mut Vec<(char, u8)>| *all = vec![('b', 7)]), [('b', vec![7])]);
    assert_eq!(
        edited(bags(), |all: &mut Vec<(char, u8)>| all.push(('b', 7))),
        [('a', vec![1, 2]), ('b', vec![7])]
    );
}

#[test]
fn the_rests_inside_an_element_tell_it_from_others() {
    #[derive(Dna, Debug, PartialEq)]
    struct Unit {
        value: u8,
        x: u8,
    }
    let unit = |x, gold: u32| (Unit { value: 1, x }, gold);
    let both = || vec![unit(10, 900), unit(20, 300)];
    assert_eq!(edited(both(), |_: &mut Vec<(Holder<u8>, u8)>| ()), both());
    assert_eq!(
        edited(both(), |all: &mut Vec<(Holder<u8>, u8)>| all.reverse()),
        [unit(20, 300), unit(10, 900)]
    );
    assert_eq!(edited(both(), |all: &mut Vec<(Holder<u8>, u8)>| _ = all.remove(0)), [unit(20, 300)]);

    #[derive(Dna, Debug, PartialEq)]
    enum New {
        Ore(u32),
        Gem(u8),
    }
    #[derive(Dna, Clone)]
    enum Bare {
        Ore(u8),
        #[dna(other)]
        Unknown(Rest),
    }
    #[derive(Dna, Clone)]
    enum Keeping {
        Ore(u8, #[dna(rest)] Rest),
        #[dna(other)]
        Unknown(Rest),
    }
    let hold = || vec![New::Ore(900), New::Gem(1), New::Ore(300)];
    assert_eq!(edited(hold(), |_: &mut Vec<Bare>| ()), hold());
    assert_eq!(edited(hold(), |all: &mut Vec<Bare>| _ = all.remove(0)), [New::Gem(1), New::Ore(255)]);
    let shuffle = |all: &mut Vec<Keeping>| *all = vec![all[2].clone(), all[1].clone(), all[2].clone()];
    assert_eq!(edited(hold(), shuffle), [New::Ore(300), New::Gem(1), New::Ore(300)]);
}

#[test]
fn a_newtype_can_have_a_rest() -> Result<()> {
    #[derive(Dna, Debug, PartialEq)]
    struct Gold(u8, #[dna(rest)] Rest);
    #[derive(Dna, Debug, PartialEq)]
    #[dna(stored_as = "Gold")]
    struct Grown(u32, String);
    assert_eq!((read_as::<Gold>(&7_u8)?.0, read_as::<u8>(&Gold(7, Rest::default()))?), (7, 7));
    assert_eq!(edited(900_u32, |gold: &mut Gold| assert_eq!(gold.0, 255)), 900);
    assert_eq!(read_as::<Grown>(&read_as::<Gold>(&Grown(900, "a".into()))?)?, Grown(900, "a".into()));
    Ok(())
}

#[test]
fn one_type_can_stand_for_two_with_other_defaults() -> Result<()> {
    #[derive(Dna)]
    struct Hero {
        value: u8,
        #[dna(default = 5)]
        speed: u8,
    }
    #[derive(Dna)]
    struct Monster {
        value: u8,
        #[dna(default = 9)]
        speed: u8,
    }
    let mut old: (Vec<Holder<u8>>, Vec<Holder<u8>>) =
        read_as(&(vec![Hero { value: 1, speed: 1 }], vec![Monster { value: 1, speed: 2 }]))?;
    [&mut old.0, &mut old.1].into_iter().for_each(|all| all.push(Holder::default()));
    let (heroes, monsters): (Vec<Hero>, Vec<Monster>) = read_as(&old)?;
    assert_eq!([heroes[0].speed, heroes[1].speed, monsters[0].speed, monsters[1].speed], [1, 5, 2, 9]);
    Ok(())
}

#[test]
fn a_key_is_never_narrowed() {
    let holder = |key: u32| Holder { value: BTreeMap::from([(key, 300_u32)]), rest: Rest::default() };
    assert_fails(read_as::<Holder<BTreeMap<u8, u8>>>(&holder(256)), &["256 does not fit"]);
    assert_eq!(
        edited(holder(9).value, |map: &mut BTreeMap<u8, u8>| _ = map.insert(1, 2)),
        [(1, 2), (9, 300)].into()
    );
    let remove = |pair: &mut (std::collections::BTreeSet<u8>, f32)| _ = pair.0.remove(&1);
    assert_eq!(edited((vec![3_u8, 1, 2], 0.1_f64), remove), (vec![2, 3], 0.1));
}

#[test]
fn what_does_not_fit_a_plain_field_comes_back() {
    assert_eq!(edited(None::<u8>, |n: &mut u8| assert_eq!(*n, 0)), None);
    assert_eq!(edited(None::<u8>, |n: &mut u8| *n = 1), Some(1));
    assert_eq!(edited(vec!["a".to_owned(), "b".into()], |text: &mut String| text.push('!')), ["a!", "b"]);
    assert_eq!(edited(vec![Some(1_u8), None], |all: &mut Vec<u8>| all.reverse()), [None, Some(1)]);
    assert_eq!(edited(vec![1_u8, 2], |first: &mut Option<u8>| *first = Some(9)), [9, 2]);
}

#[test]
fn a_headers_struct_is_kept_by_the_rest_around_it() -> Result<()> {
    let new = stats_new::Stats {
        title: Text::truncated("a long title"),
        level: 300,
        score: 1,
        luck: 0.25,
        ..Default::default()
    };
    let edit = |all: &mut Vec<stats_old::Stats>| {
        all[0].score = 2;
        all.push(Default::default());
    };
    assert_eq!(edited(vec![new], edit), [stats_new::Stats { score: 2, ..new }, Default::default()]);
    assert_fails(read_as::<stats_old::Stats>(&new), &["`Stats.", "does not fit"]);
    assert_eq!(read_as::<stats_new::Stats>(&stats_old::Stats { level: 3, ..Default::default() })?.luck, 0.5);
    Ok(())
}

#[test]
fn a_new_record_gets_the_files_defaults_or_else_the_new_builds() -> Result<()> {
    fn fresh_id() -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }
    #[derive(Dna)]
    struct New {
        value: u8,
        #[dna(default = 7)]
        level: u8,
        #[dna(default = vec![1, 2])]
        tags: Vec<u8>,
        #[dna(default = fresh_id())]
        id: u32,
    }
    let mut old: Vec<Holder<u8>> = read_as(&vec![New { value: 1, level: 2, tags: vec![], id: 0 }])?;
    old.extend([Holder::default(), Holder::default()]);
    let bytes = to_vec(&old)?;
    assert_eq!(json(File::from_bytes(&bytes)?.select("Vec_Holder_u8[0][*].level")), "[2, 7, 7]");
    assert_eq!(from_slice::<Vec<Holder<u8>>>(&bytes)?, old);
    let new: Vec<New> = read_as(&from_slice::<Vec<Holder<u8>>>(&bytes)?)?;
    assert_eq!(
        new.iter().map(|new| (new.level, new.tags.len())).collect::<Vec<_>>(),
        [(2, 0), (7, 2), (7, 2)]
    );
    assert!(new[0].id == 0 && new[1].id != new[2].id);
    Ok(())
}

#[test]
fn files_do_not_grow_and_deleted_values_leave_nothing() -> Result<()> {
    let original = to_vec(&plain::new_game())?;
    let mut sizes = Vec::new();
    let mut bytes = original;
    for round in 0..30 {
        let mut save: plain::v1::Save = from_slice(&bytes)?;
        save.items.rotate_left(round % 3);
        bytes = to_vec(&read_as::<plain::v2::Save>(&save)?)?;
        sizes.push(bytes.len());
    }
    assert!(sizes[2..].iter().all(|&size| size <= sizes[2] + 16), "{sizes:?}");
    let has = |bytes: &[u8], text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    assert!(has(&bytes, "Ada") && has(&bytes, "the king"));
    let mut save: plain::v1::Save = from_slice(&bytes)?;
    save.items.retain(|item| item.id != 30);
    save.quests.clear();
    assert!(!has(&to_vec(&save)?, "Ada") && !has(&to_vec(&save)?, "the king"));
    Ok(())
}

#[test]
fn values_of_several_files_can_be_saved_together() -> Result<()> {
    #[derive(Dna, Debug, Default, PartialEq)]
    struct Both<T> {
        value: u8,
        extra: T,
        note: String,
    }
    #[derive(Dna)]
    struct Other {
        value: u8,
        extra: i16,
    }
    let (a, b): (Holder<u8>, Holder<u8>) = (
        read_as(&Both { value: 1, extra: 200_u8, note: "a".into() })?,
        read_as(&Other { value: 2, extra: -5 })?,
    );
    let both = |value, extra, note: &str| Both { value, extra, note: note.into() };
    assert_eq!(
        read_as::<Vec<Both<i16>>>(&vec![a.clone(), b, a.clone()])?,
        [both(1, 200, "a"), both(2, -5, ""), both(1, 200, "a")]
    );
    let text: Holder<u8> = read_as(&Both { extra: "x".to_owned(), ..Default::default() })?;
    assert_fails(to_vec(&vec![a, text]), &["Holder_u8.extra", "no type holds both"]);
    Ok(())
}

#[allow(clippy::mutable_key_type, reason = "a `Rest` has a cache, which its hash does not depend on")]
#[test]
fn unknown_variants_are_values_like_any_other() -> Result<()> {
    #[derive(Dna, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    enum New {
        Gas,
        Ore,
        Gem(String),
    }
    #[derive(Dna, Clone, Debug, PartialEq, Eq, Hash)]
    enum Old {
        Ore,
        #[dna(other)]
        Unknown(Rest),
    }
    let new = BTreeMap::from([
        (New::Gas, 1),
        (New::Ore, 2),
        (New::Gem("ruby".into()), 3),
        (New::Gem("opal".into()), 4),
    ]);
    let old: HashMap<Old, i32> = read_as(&new)?;
    assert_eq!(read_as::<BTreeMap<New, i32>>(&old)?, new);
    assert_eq!(to_vec(&old)?, to_vec(&read_as::<HashMap<Old, i32>>(&new)?)?);
    assert_eq!(report::<HashMap<Old, i32>>(&new), ["New::Gas: kept (1)", "New::Gem: kept (2)"]);
    let Old::Unknown(gem) = read_as(&New::Gem("jet".into()))? else { panic!() };
    assert_eq!((gem.variant(), format!("{gem:?}")), (Some("Gem"), "Rest(Gem(\"jet\"))".into()));
    assert_fails(to_vec(&Old::Unknown(Rest::default())), &["`other` variant of `Old`"]);
    Ok(())
}

#[test]
fn removed_lets_data_go_even_with_a_rest() -> Result<()> {
    #[derive(Dna)]
    #[dna(removed = "maker")]
    struct Item {
        id: u16,
        #[dna(rest)]
        rest: Rest,
    }
    let items: Vec<plain::v3::Item> = read_as(&read_as::<Vec<Item>>(&plain::new_game().items)?)?;
    assert_eq!((items[0].count, &*items[0].maker), (70_000, "nobody"));
    Ok(())
}

#[test]
fn a_replaced_field_is_converted_once_whoever_wrote_the_record() -> Result<()> {
    #[derive(Dna, Default)]
    struct First {
        degrees: i32,
        #[dna(rest)]
        rest: Rest,
    }
    #[derive(Dna)]
    struct Second {
        #[dna(replaces = "degrees", with = to_turns)]
        turns: f64,
        #[dna(rest)]
        rest: Rest,
    }
    #[derive(Dna)]
    struct Third {
        #[dna(replaces = "turns", with = from_turns, replaces = "degrees", with = from_degrees)]
        label: String,
        #[dna(rest)]
        rest: Rest,
    }
    fn to_turns(degrees: i64) -> f64 {
        degrees as f64 / 360.0
    }
    fn from_turns(turns: f64) -> String {
        format!("{turns} turns")
    }
    fn from_degrees(degrees: i32) -> String {
        format!("{degrees} degrees")
    }
    let first = |degrees| First { degrees, ..Default::default() };
    let turns = |all: &[Second]| all.iter().map(|one| one.turns).collect::<Vec<_>>();
    assert_eq!(report::<Second>(&first(1)), ["Second.turns: converted (1)"]);
    let mut second: Vec<Second> = read_as(&vec![first(180), first(90)])?;
    second[0].turns = 3.0;
    second.extend([7.0, 8.0].map(|turns| Second { turns, rest: Rest::default() }));
    let mut old: Vec<First> = read_as(&second)?;
    (old[1].degrees, old[3].degrees) = (720, 36);
    old.push(first(360));
    let second: Vec<Second> = read_as(&read_as::<Vec<First>>(&old)?)?;
    assert_eq!(turns(&second), [3.0, 2.0, 7.0, 0.1, 1.0]);

    let mut third: Vec<Third> = read_as(&vec![first(90), first(90), first(90)])?;
    third[0].label = "edited".into();
    let mut second: Vec<Second> = read_as(&third)?;
    second[1].turns = 2.0;
    let mut old: Vec<First> = read_as(&second)?;
    old[2].degrees = 9;
    let labels: Vec<_> = read_as::<Vec<Third>>(&old)?.into_iter().map(|one| one.label).collect();
    assert_eq!(labels, ["edited", "2 turns", "9 degrees"]);
    Ok(())
}
