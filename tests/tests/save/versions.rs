//! Builds with different schemas share one file.

use dna_runtime::{Document, File, Result};
use makesdna::Builder;

use crate::builds::{BUILDS, check, every_order, new_game, v1, v2, v3};

#[test]
fn three_builds_pass_every_order_of_load_edit_and_save() -> Result<()> {
    assert_eq!(
        every_order((&BUILDS, check), &new_game()?.to_bytes()?, &mut Vec::new())?,
        1 + 3 + 9 + 27 + 81
    );
    Ok(())
}

#[test]
fn files_of_format_1_still_open() -> Result<()> {
    check(include_bytes!("../../fixtures/format1.sdna"), &[])?;
    check(include_bytes!("../../fixtures/format1_be32_zstd.sdna"), &[0, 1])
}

#[test]
fn a_catalog_of_format_1_still_opens() {
    let catalog = makesdna::Catalog::from_json(include_str!("../../fixtures/format1.dna.json")).unwrap();
    assert_eq!(makesdna::Diff::between(catalog.schema(), &v3::schema()).changes(), []);
}

#[test]
fn a_new_build_gives_an_old_file_its_defaults() -> Result<()> {
    let mut old = Document::new(v1::schema());
    let items = old.alloc_array(&[v1::Item { id: 4, count: 255, ..Default::default() }]);
    let save = old.alloc(v1::Save { items, ..Default::default() });
    old.set_root(save);
    let new = Document::from_bytes(&old.to_bytes()?, v3::schema())?;
    let save = new.get(new.root::<v3::Save>()?)?;
    assert_eq!((save.gold, save.player.health, save.pet.is_null()), (50, 100, true));
    assert_eq!(new.get(save.items)?, [v3::Item { id: 4, count: 255, durability: 1.0, ..Default::default() }]);
    Ok(())
}

#[test]
fn unknown_members_follow_their_record_but_not_an_assignment() -> Result<()> {
    let mut old = Document::from_bytes(&new_game()?.to_bytes()?, v1::schema())?;
    let pointer = old.get(old.root::<v1::Save>()?)?.items;
    let copy = old.duplicate(pointer)?;
    let mut items = old.array_mut(pointer)?;
    items.swap(0, 2)?;
    items.duplicate(2)?.id = 31;
    items.remove(1)?;
    items.insert(0, v1::Item { id: 1, ..Default::default() })?;
    items.push(items[1]);
    items[1] = items[0];
    assert!(items.remove(9).is_err() && items.swap(0, 9).is_err() && items.insert(9, items[0]).is_err());

    let new = Document::from_bytes(&old.to_bytes()?, v3::schema())?;
    let rows = |pointer| {
        new.get::<[v3::Item]>(pointer)
            .map(|items| items.iter().map(|item| (item.id, item.count, item.durability)).collect::<Vec<_>>())
    };
    assert_eq!(
        rows(pointer.cast())?,
        [(1, 0, 1.0), (1, 0, 0.75), (30, 70_000, 0.5), (31, 70_000, 0.5), (20, 2, 1.0)]
    );
    assert_eq!(rows(copy.cast())?, [(30, 70_000, 0.5), (10, 1, 0.25), (20, 2, 0.75)]);
    Ok(())
}

#[test]
fn an_old_build_keeps_current_names_and_a_changed_text_replaces_all_of_it() -> Result<()> {
    let mut old = Document::from_bytes(&new_game()?.to_bytes()?, v1::schema())?;
    let player = &mut old.get_mut(old.root::<v1::Save>()?)?.player;
    assert_eq!((player.name.to_str()?, player.hp), ("Wandere", i16::MAX));
    player.name.set("Bo")?;
    let file = File::from_vec(old.to_bytes()?)?;
    assert_eq!(
        (&*file.get("Save[0].player.name")?.as_text()?, file.get("Save[0].player.health")?.as_int()?),
        ("Bo", 90_000)
    );
    Ok(())
}

#[test]
fn a_member_without_a_common_type_fails_to_save_until_it_is_discarded() -> Result<()> {
    let schema = Builder::new()
        .header_text("a.rs", "#[repr(C)] struct Save { gold: i64 }")
        .load()
        .unwrap()
        .schema()
        .clone();
    let mut doc = Document::from_bytes(&new_game()?.to_bytes()?, schema)?;
    assert!(doc.to_bytes().unwrap_err().to_string().contains("`Save.gold`"));
    assert!(doc.discard("Save", "glod").is_err());
    doc.discard("Save", "gold")?;
    let file = File::from_vec(doc.to_bytes()?)?;
    assert_eq!(
        (file.get("Save[0].gold")?.as_int()?, &*file.get("Save[0].pet.name")?.as_text()?),
        (1 << 40, "Mochi")
    );
    Ok(())
}

#[test]
fn purging_drops_unknown_members_and_what_only_they_led_to() -> Result<()> {
    let mut doc = Document::from_bytes(&new_game()?.to_bytes()?, v2::schema())?;
    doc.purge_unknown()?;
    let file = File::from_vec(doc.to_bytes()?)?;
    // The unknown quest is still in a known list.
    assert_eq!(
        file.blocks().map(|block| block.type_name()).collect::<Vec<_>>(),
        ["Item", "Save", "TimedQuest"]
    );
    assert!(file.get("Item[0].rarity").is_err() && file.schema().find_struct("Pet").is_none());
    assert_eq!(file.get("Item[0].count")?.as_int()?, 255);
    Ok(())
}

#[test]
fn an_array_of_numbers_can_be_narrowed_and_keeps_its_untouched_elements() -> Result<()> {
    let mut new = Document::new(v3::schema());
    let (wide, rows) = (new.alloc_array(&[0.1_f64, 0.2]), new.alloc_array(&[[1_u8; 3]; 4]));
    let mut old = Document::from_bytes(&new.to_bytes()?, v1::schema())?;
    old.array_mut(wide.cast::<[f32]>())?[1] = 0.5;
    assert_eq!(old.report()?.to_string(), "an array of numbers: narrowed (2)\n");
    assert!(old.get(rows.cast::<[[u8; 4]]>()).is_err());
    assert_eq!(Document::from_bytes(&old.to_bytes()?, v3::schema())?.get(wide)?, [0.1, 0.5]);
    Ok(())
}
