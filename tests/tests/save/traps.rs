//! Ways in which a program once lost data without being told.

use dna_runtime::reconstruct::ChangeKind;
use dna_runtime::{Document, File, Ptr, Result, Text};
use makesdna::{Builder, Catalog, Diff, Format};

use crate::shop::{as_new, as_old, json, new, old, stocked};

fn turns(doc: &Document) -> [String; 2] {
    ["Shop[0].sign.turns", "Shop[0].shelf[*].sign.turns"].map(|path| json(doc, path))
}

fn old_ware(degrees: f32) -> old::Ware {
    old::Ware { sign: old::Sign { degrees }, name: Text::truncated("old"), price: 12, ..Default::default() }
}

fn old_shop() -> Document {
    let mut doc = Document::new(old::schema());
    let (shelf, tags) =
        (doc.alloc_array(&[old_ware(180.0), old_ware(0.0)]), doc.alloc_array(&[Text::truncated("tag")]));
    let shop = doc.alloc(old::Shop { shelf, tags, ..Default::default() });
    doc.set_root(shop);
    doc
}

fn kinds_of(doc: &Document, member: &str) -> Vec<ChangeKind> {
    doc.report()
        .unwrap()
        .changes()
        .filter(|change| change.member == member)
        .map(|change| change.kind)
        .collect()
}

#[test]
fn a_replaced_member_is_converted_once_whoever_wrote_the_record() -> Result<()> {
    let (mut doc, shop) = as_new(&old_shop())?;
    assert_eq!(
        (turns(&doc), kinds_of(&doc, "Sign.turns")),
        (["0.25".into(), "[0.5, 0.0]".into()], vec![ChangeKind::Converted])
    );
    let mut shelf = doc.array_mut(shop.shelf)?;
    shelf[0].sign.turns = 3.0;
    shelf.push(new::Ware::default());
    shelf.push(new::Ware::default());
    assert_eq!(turns(&as_new(&doc)?.0), ["0.25", "[3.0, 0.0, 0.5, 0.5]"]);

    let (mut doc, shop) = as_old(&doc)?;
    let mut shelf = doc.array_mut(shop.shelf)?;
    (shelf[1].sign.degrees, shelf[3].sign.degrees) = (720.0, 36.0);
    shelf.extend_from_slice(&[old_ware(360.0), old_ware(90.0)]);
    let (doc, _) = as_new(&doc)?;
    assert_eq!(turns(&doc), ["0.25", "[3.0, 2.0, 0.5, 0.1, 1.0, 0.25]"]);
    assert_eq!(turns(&as_new(&as_old(&doc)?.0)?.0), turns(&doc));
    Ok(())
}

#[test]
fn an_old_builds_default_does_not_overwrite_what_a_new_one_wrote() -> Result<()> {
    let (mut purged, _) = as_new(&old_shop())?;
    purged.set("Shop[0].sign.turns", 4)?;
    purged.purge_unknown()?;
    for (doc, expected) in [(stocked()?.0, ["0.5", "[0.5, 0.5, 0.5]"]), (purged, ["4.0", "[0.5, 0.0]"])] {
        assert_eq!(turns(&as_new(&as_old(&doc)?.0)?.0), expected);
    }
    let diff = Diff::of_structs(&old::schema(), &new::schema(), &["Sign"]).unwrap();
    assert_eq!((diff.changes()[0].kind, diff.losses().count()), (makesdna::ChangeKind::Replaced, 0));
    Ok(())
}

#[test]
fn a_replacement_of_a_replacement_must_convert_both() {
    let schema = |members| header(members).load().unwrap().schema().clone();
    let second = schema(r#"#[dna(replaces = "a", with = f)] b: u8"#);
    let losses = |third| Diff::between(&second, &schema(third)).losses().count();
    assert_eq!(losses(r#"#[dna(replaces = "b", with = g)] c: u8"#), 1);
    assert_eq!(losses("b: u8"), 1);
    assert_eq!(losses(r#"#[dna(replaces = "b", with = g, replaces = "a", with = h)] c: u8"#), 0);
}

#[test]
fn a_replacement_that_cannot_work_is_an_error_in_the_header() {
    for (members, words) in [
        (r#"#[dna(replaces = "a")] b: u8"#, "nothing says how `a` is converted"),
        (r#"a: u8, #[dna(replaces = "a", with = f)] b: u8"#, "still stored as `a`"),
        (
            r#"#[dna(replaces = "a", with = f)] b: u8, #[dna(replaces = "a", with = g)] c: u8"#,
            "one member only",
        ),
        ("#[dna(with = f)] b: u8", "takes a name in quotes"),
    ] {
        let error = Builder::new()
            .header_text("a.rs", format!("#[repr(C)] struct A {{ {members} }}"))
            .load()
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_record_keeps_its_unknown_members_in_another_array() -> Result<()> {
    let (mut doc, shop) = as_old(&stocked()?.0)?;
    let plain = doc.array_mut(shop.shelf)?.remove(1)?;
    doc.array_mut(shop.cellar)?.push(plain);
    let mut taken = doc.array_mut(shop.shelf)?.take(0)?;
    taken.id = 11;
    assert_eq!(doc.collect_garbage()?, 0);
    let alone = doc.alloc_record(&taken)?;
    let record = doc.record(alone)?;
    doc.array_mut(shop.cellar)?.put(0, record)?;
    // After other edits, an equal value is a new record.
    let last = doc.array_mut(shop.shelf)?.pop().unwrap();
    doc.get_mut(alone)?.id = 12;
    doc.array_mut(shop.cellar)?.push(last);
    let (doc, _) = as_new(&doc)?;
    let read = |path: &str| json(&doc, &format!("Shop[0].cellar[*].{path}"));
    assert_eq!(
        [read("id"), read("quality"), read("story.text")],
        ["[11, 2, 3]", "[101, 102, 7]", r#"["story 1", "story 2", null]"#]
    );
    assert!(as_old(&doc)?.0.alloc_record(&taken).unwrap_err().to_string().contains("another document"));
    Ok(())
}

#[test]
fn a_duplicate_gets_its_own_of_what_unknown_pointers_own() -> Result<()> {
    let (mut doc, shop) = as_old(&stocked()?.0)?;
    doc.array_mut(shop.shelf)?.duplicate(0)?.id = 4;
    let copy = doc.duplicate(shop.shelf)?;
    let (doc, shop) = as_new(&doc)?;
    let wares = [doc.get(shop.shelf)?[0], doc.get(shop.shelf)?[3], doc.get(copy.cast::<[new::Ware]>())?[0]];
    for (position, ware) in wares.iter().enumerate() {
        let story = doc.get(ware.story)?;
        assert_eq!(
            (doc.get(story.text)?, story.again, story.shop, doc.get(ware.name)?),
            ("story 1", ware.story, doc.root()?, "ware number 1")
        );
        for other in &wares[..position] {
            assert!(
                other.story != ware.story
                    && other.name != ware.name
                    && doc.get(other.story)?.text != story.text
            );
        }
    }
    Ok(())
}

#[test]
fn text_and_numbers_move_behind_a_pointer_and_an_old_build_still_edits_them() -> Result<()> {
    let (doc, shop) = as_new(&old_shop())?;
    let ware = doc.get(shop.shelf)?[1];
    assert_eq!(
        (doc.get(ware.name)?, doc.get(ware.price)?, kinds_of(&doc, "Ware.name")),
        ("old", &[12][..], vec![])
    );

    let (mut doc, shop) = as_old(&stocked()?.0)?;
    let (ware, blocks) = (doc.get(shop.shelf)?[0], doc.block_count());
    assert_eq!(
        (ware.name.to_str()?, ware.price, kinds_of(&doc, "Ware.name")),
        ("ware nu", 10, vec![ChangeKind::Cut])
    );
    let mut shelf = doc.array_mut(shop.shelf)?;
    (shelf[0].price, shelf[1].name) = (11, Text::truncated("short"));
    shelf.push(old_ware(0.0));
    let (doc, _) = as_new(&doc)?;
    assert_eq!(json(&doc, "Ware[*].name"), r#"["ware number 1", "short", "ware number 3", "old"]"#);
    assert_eq!(
        (json(&doc, "Ware[*].price"), doc.block_count()),
        ("[[11, 70000], [20, 70000], [30, 70000], [12]]".into(), blocks + 2)
    );
    assert_eq!(Diff::of_structs(&old::schema(), &new::schema(), &["Ware"]).unwrap().losses().count(), 0);
    Ok(())
}

fn header(members: &str) -> Builder {
    Builder::new().header_text("a.rs", format!("#[repr(C)] struct Ware {{ {members} }}"))
}

#[test]
fn what_cannot_be_saved_is_known_on_opening() -> Result<()> {
    let mut doc = Document::from_bytes(
        &old_shop().to_bytes()?,
        header("id: Ptr<Ware>").load().unwrap().schema().clone(),
    )?;
    assert_eq!(kinds_of(&doc, "Ware.id"), [ChangeKind::Incompatible, ChangeKind::Unsaveable]);
    assert!(doc.can_save().unwrap_err().to_string().contains("discard(\"Ware\", \"id\")"));
    doc.discard("Ware", "id")?;
    assert_eq!(File::from_vec(doc.to_bytes()?)?.get("Ware[1].price")?.as_int()?, 12);

    let mut doc = Document::from_bytes(
        &old_shop().to_bytes()?,
        header("id: u32, large: [u8; 65520]").load().unwrap().schema().clone(),
    )?;
    assert!(doc.can_save().unwrap_err().to_string().contains("65535 bytes"));
    doc.discard("Ware", "name")?;
    assert_eq!(File::from_vec(doc.to_bytes()?)?.get("Ware[1].price")?.as_int()?, 12);
    Ok(())
}

#[test]
fn rows_of_another_length_are_reported_and_are_a_loss() -> Result<()> {
    assert_eq!(kinds_of(&as_new(&old_shop())?.0, "Shop.tags"), [ChangeKind::Incompatible]);
    let stored = File::from_vec(old_shop().to_bytes()?)?.schema_with_rows()?;
    let json = Catalog::from_json(&Catalog::from(old::schema()).to_json()).unwrap();
    for old in [&stored, json.schema()] {
        let diff = Diff::between(old, &new::schema());
        assert_eq!(
            diff.losses().map(|change| &*change.detail).collect::<Vec<_>>(),
            ["Ptr<[Text<4>]> to Ptr<[Text<8>]>"]
        );
    }
    let schema = |members| header(members).load().unwrap().schema().clone();
    assert_eq!(
        Diff::between(&schema("a: Ptr<[[f32; 2]]>"), &schema("a: Ptr<[[f32; 3]]>")).losses().count(),
        1
    );
    Ok(())
}

#[test]
fn a_baseline_remembers_a_removed_name() {
    let folder = tempfile::tempdir().unwrap();
    for members in ["id: u8, count: i64, label: Text<4>", "id: u8", "id: u16"] {
        header(members).out_dir(folder.path()).emit([Format::Json]).generate().unwrap();
    }
    let checked = |members| {
        header(members)
            .deny_loss(folder.path().join("dna.json"))
            .load()
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert!(checked("id: u16, count: u64").unwrap_err().contains("removed as int64_t, and is back as u64"));
    assert!(checked("id: u16, label: Ptr<Ware>").is_err());
    assert_eq!(checked("id: u16, count: i32, label: Ptr<str>"), Ok(()));
}

#[test]
fn a_failed_allocation_fails_one_save() -> Result<()> {
    let (mut doc, _) = stocked()?;
    assert!(doc.try_alloc(old::Sign::default()).is_err() && doc.to_bytes().is_ok());
    assert!(doc.alloc(old::Sign::default()).is_null() && doc.to_bytes().is_err());
    doc.to_bytes().map(drop)
}

#[test]
fn a_second_purge_frees_nothing() -> Result<()> {
    let (mut doc, _) = as_old(&stocked()?.0)?;
    let (text, before) = (doc.alloc_text("not linked yet"), doc.block_count());
    doc.purge_unknown()?;
    let once = (doc.block_count(), doc.to_bytes()?);
    doc.purge_unknown()?;
    assert_eq!((once.0, doc.to_bytes()?, doc.get(text)?), (before - 12, once.1, "not linked yet"));
    Ok(())
}

#[test]
fn a_list_refuses_the_nodes_of_another() -> Result<()> {
    let mut doc = old_shop();
    let (shop, nodes) = (doc.root::<old::Shop>()?, [(); 5].map(|()| doc.alloc(old::Order::default())));
    nodes[..3].iter().try_for_each(|&node| doc.list_mut(shop, |shop| &mut shop.orders).push_back(node))?;
    doc.list_mut(shop, |shop| &mut shop.returns).push_back(nodes[3])?;
    for mut doc in [as_old(&doc)?.0, doc] {
        assert!(
            doc.list_mut(shop, |shop| &mut shop.orders)
                .push_back(nodes[3])
                .unwrap_err()
                .to_string()
                .contains("already in a list")
        );
        let mut returns = doc.list_mut(shop, |shop| &mut shop.returns);
        assert!(returns.remove(nodes[1]).is_err() && returns.insert_after(nodes[1], nodes[4]).is_err());
        assert!(doc.push("Shop[0].orders", nodes[3]).is_err());
        // The heads change places, and each node goes by its new list.
        let both = doc.get_mut(shop)?;
        (both.orders, both.returns) = (both.returns, both.orders);
        doc.list_mut(shop, |shop| &mut shop.returns).remove(nodes[1])?;
        doc.list_mut(shop, |shop| &mut shop.orders).push_front(nodes[1])?;
        assert_eq!(doc.list(&doc.get(shop)?.orders).collect::<Result<Vec<Ptr<_>>>>()?, [nodes[1], nodes[3]]);
    }
    Ok(())
}
