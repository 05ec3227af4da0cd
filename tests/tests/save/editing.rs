//! Paths on a document, checkpoints, copies between documents, and garbage.

use dna_runtime::{Document, ErrorKind, File, Ptr, Result, Value};

use crate::shop::{as_new, as_old, json, new, old, stocked};

#[test]
fn paths_see_typed_edits_and_types_see_those_by_path() -> Result<()> {
    let (mut doc, shop) = as_old(&stocked()?.0)?;
    doc.array_mut(shop.shelf)?[1].id = 20;
    assert_eq!(json(&doc, "Shop[0].shelf[*].id"), "[1, 20, 3]");
    assert_eq!(doc.set("Shop[0].shelf[*].quality", 9)?, 3);
    doc.set("Shop[0].shelf[2].name", "last")?;
    doc.array_mut(shop.shelf)?[0].id = 10;
    assert_eq!(
        doc.get(shop.shelf)?.iter().map(|ware| (ware.id, ware.name.to_string())).next_back(),
        Some((3, "last".into()))
    );
    assert_eq!(json(&as_new(&doc)?.0, "Shop[0].shelf[*].quality"), "[9, 9, 9]");
    assert_eq!(
        (doc.file().unwrap().get("Ware[0].id")?.as_int()?, doc.value("Ware[0].id")?.as_int()?),
        (1, 10)
    );
    Ok(())
}

#[test]
fn a_path_adds_removes_and_points() -> Result<()> {
    let (mut doc, shop) = stocked()?;
    doc.push(
        "Shop[0].cellar",
        Value::members([("id", 4.into()), ("name", "new".into()), ("price", [1, 2, 3].into())]),
    )?;
    doc.push("Shop[0].cellar[0].price", 4)?;
    doc.remove("Shop[0].cellar[\"new\"].price[0]")?;
    doc.remove("Shop[0].shelf[\"ware number 2\"]")?;
    doc.set("Shop[0].cellar[0].story", doc.get(doc.get(shop)?.shelf)?[0].story)?;
    doc.set("Shop[0].tags", ["a", "bb"])?;
    doc.push("Shop[0].orders", Value::members([("$type", "Order".into()), ("number", 1.into())]))?;
    (2..5).try_for_each(|number| doc.push("Shop[0].orders", Value::members([("number", number.into())])))?;
    doc.remove("Shop[0].orders[1]")?;
    let (doc, shop) = as_new(&doc)?;
    let ware = doc.get(shop.cellar)?[0];
    assert_eq!(
        (doc.get(ware.price)?, ware.quality, doc.get(doc.get(ware.story)?.text)?),
        (&[2, 3, 4][..], 7, "story 1")
    );
    assert_eq!(
        ["shelf[*].id", "orders[*].number", "orders.last.prev.number", "tags"]
            .map(|path| json(&doc, &format!("Shop[0].{path}"))),
        ["[1, 3]", "[1, 3, 4]", "3", r#"["a", "bb"]"#]
    );
    assert_eq!((doc.get(shop.tags)?[1].to_str()?, doc.all::<new::Order>()?.len()), ("bb", 3));
    Ok(())
}

#[test]
fn a_refused_edit_by_path_changes_no_value() -> Result<()> {
    let (mut doc, shop) = stocked()?;
    let before = (json(&doc, "Shop[0].shelf"), doc.block_count());
    let bad = || {
        Value::members([
            ("id", 9.into()),
            ("story", Value::members([("$type", "Story".into()), ("text", "x".into()), ("txt", 1.into())])),
        ])
    };
    for (error, words) in [
        (doc.set("Shop[0].shelf[0]", bad()).map(drop), "did you mean `text`"),
        (doc.push("Shop[0].shelf", bad()), "did you mean `text`"),
        (doc.set("Shop[0].shelf[0].story", shop).map(drop), "is to `Story`, not to `Shop`"),
        (doc.set("Shop[0].shelf[*].price", [1, -1, 1]).map(drop), "does not fit"),
        (doc.push("Shop[0].orders", Value::members([])), "name the type"),
        (doc.push("Shop[0].sign", 1), "not a list"),
        (doc.remove("Shop[0].shelf[3]"), "out of range"),
        (doc.remove("Shop[0].sign"), "cannot be removed"),
        (doc.value("Sign[0]").map(drop), "it lies inside others"),
        (doc.select("Shop[0].cellar[*].qualty").map(drop), "did you mean `quality`"),
    ] {
        assert!(error.as_ref().is_err_and(|error| error.to_string().contains(words)), "{words}: {error:?}");
    }
    assert_eq!((json(&doc, "Shop[0].shelf"), doc.block_count()), before);
    Ok(())
}

#[test]
fn a_path_changes_only_the_owner_that_it_names() -> Result<()> {
    let (mut doc, shop) = stocked()?;
    doc.get_mut(shop)?.cellar = doc.get(shop)?.shelf;
    doc.set("Shop[0].cellar[0].name", "moved")?;
    doc.set("Shop[0].cellar[1].price[0]", 1)?;
    // One struct that two pointers refer to is the same for both.
    doc.set("Shop[0].cellar[2].story.text", "retold")?;
    let read = |place: &str| {
        ["[0].name", "[1].price[0]", "[2].story.text"]
            .map(|path| json(&doc, &format!("Shop[0].{place}{path}")))
    };
    assert_eq!(read("cellar"), ["\"moved\"", "1", "\"retold\""]);
    assert_eq!(read("shelf"), ["\"ware number 1\"", "20", "\"retold\""]);
    Ok(())
}

#[test]
fn for_each_mut_meets_blocks_elements_and_embedded_structs_once() -> Result<()> {
    let mut doc = Document::new(old::schema());
    let (shelf, lone) = (doc.alloc_array(&[old::Ware::default(); 2]), doc.alloc(old::Sign::default()));
    doc.alloc(old::Shop { shelf, ..Default::default() });
    let mut met = 0;
    doc.for_each_mut(|sign: &mut old::Sign| (met, sign.degrees) = (met + 1, sign.degrees * 2.0))?;
    assert_eq!(
        (met, doc.get(lone)?.degrees, json(&doc, "Ware[*].sign.degrees")),
        (4, 180.0, "[180.0, 180.0]".into())
    );

    let (mut doc, _) = as_old(&stocked()?.0)?;
    doc.for_each_mut(|ware: &mut old::Ware| ware.id += 10)?;
    assert_eq!(
        ["id", "quality"].map(|path| json(&doc, &format!("Ware[*].{path}"))),
        ["[11, 12, 13]", "[101, 102, 103]"]
    );
    Ok(())
}

#[test]
fn a_checkpoint_undoes_and_redoes_and_no_handle_is_used_twice() -> Result<()> {
    let (mut doc, shop) = as_old(&stocked()?.0)?;
    doc.array_mut(shop.shelf)?[0].id = 5;
    let before = doc.checkpoint();
    doc.array_mut(shop.shelf)?.remove(0)?;
    let added = doc.alloc(old::Order::default());
    doc.purge_unknown()?;
    let after = doc.checkpoint();
    doc.restore(&before)?;
    assert_eq!([json(&doc, "Ware[*].id"), json(&doc, "Ware[0].story.text")], ["[5, 2, 3]", "\"story 1\""]);
    assert!(
        doc.get(added).unwrap_err().to_string().contains("stale")
            && doc.alloc(old::Order::default()) != added
    );
    doc.restore(&after)?;
    assert!(
        json(&doc, "Ware[*].id") == "[2, 3]" && doc.get(added).is_ok() && doc.value("Ware[0].story").is_err()
    );
    assert_eq!(Document::new(old::schema()).restore(&before).unwrap_err().kind(), ErrorKind::Value);
    Ok(())
}

#[test]
fn import_keeps_cycles_sharing_and_what_neither_program_knows() -> Result<()> {
    let (mut first, shop) = stocked()?;
    first.get_mut(shop)?.cellar = first.get(shop)?.shelf;
    let (source, _) = as_old(&first)?;
    let mut target = Document::new(old::schema());
    let own = target.alloc_array(&[old::Ware { id: 8, price: 80, ..Default::default() }]);
    let copy: Ptr<old::Shop> = target.import(&source, source.root()?)?;
    target.set_root(copy);
    assert_eq!((target.block_count(), target.get(own)?[0].price), (source.block_count() + 2, 80));

    let (doc, shop) = as_new(&target)?;
    let ware = doc.get(shop.shelf)?[2];
    let story = doc.get(ware.story)?;
    assert_eq!(
        (shop.cellar, story.again, story.shop, ware.quality),
        (shop.shelf, ware.story, doc.root()?, 103)
    );
    assert_eq!(
        (doc.get(story.text)?, doc.get(ware.price)?, ware.sign.turns),
        ("story 3", &[30, 70_000][..], 0.5)
    );
    assert_eq!(doc.get(own.cast::<[new::Ware]>())?[0].sign.turns, 0.25);
    Ok(())
}

#[test]
fn an_old_builds_autosaves_do_not_grow_a_file_that_collects_its_garbage() -> Result<()> {
    let mut bytes = stocked()?.0.to_bytes()?;
    let mut sizes = Vec::new();
    for _ in 0..50 {
        let mut doc = Document::from_bytes(&bytes, old::schema())?;
        let mut shelf = doc.array_mut(doc.get(doc.root::<old::Shop>()?)?.shelf)?;
        shelf.duplicate(0)?;
        shelf.remove(0)?;
        assert_eq!(doc.collect_garbage()?, 4);
        bytes = doc.to_bytes()?;
        sizes.push(bytes.len());
    }
    assert!(sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
    assert_eq!(
        makesdna_tests::json(File::from_vec(bytes)?.select("Ware[*].story.again.text")),
        r#"["story 3", "story 1", "story 2"]"#
    );
    assert!(Document::new(old::schema()).collect_garbage().unwrap_err().to_string().contains("no root"));
    Ok(())
}
