//! Rows, arrays of text, and collections that grow.

use dna_runtime::{Document, Result, Value};

use crate::dna::{self, Board, Point, RNA};

fn board() -> Document {
    let mut doc = Document::new(dna::schema());
    let (path, name) = (doc.alloc_array(&[[1.0_f32, 2.0], [3.0, 4.0]]), doc.alloc_text("shared"));
    let points = doc.alloc_array(&[0, 1, 2].map(|x| Point { name, xy: [x, 0], ..Default::default() }));
    let board = doc.alloc(Board { path, points, titles: [name; 2], ..Default::default() });
    doc.set_root(board);
    doc
}

#[test]
fn an_array_of_rows_keeps_its_shape() -> Result<()> {
    let mut doc = board();
    RNA.set(&mut doc, "path[1]", [5, 50])?;
    RNA.set(&mut doc, "path[0][1]", 6)?;
    assert_eq!(RNA.push(&mut doc, "path")?.len(&doc)?, 2);
    assert_eq!(RNA.get(&doc, "path")?, [[1.0, 6.0], [5.0, 9.0], [1.0, 1.0]].into());
    assert!(["path[3]", "path[0][2]", "path[0][0][0]"].iter().all(|path| RNA.get(&doc, path).is_err()));
    assert!(RNA.set(&mut doc, "path[0]", 1).is_err());
    let schema = include_str!(concat!(env!("OUT_DIR"), "/kinds/rna.md"));
    assert!(schema.contains("| float\\[\\]\\[2\\] |"), "{schema}");
    Ok(())
}

#[test]
fn every_kind_of_array_of_text_is_a_property() -> Result<()> {
    let mut doc = board();
    for path in ["words", "words", "lines", "lines"] {
        RNA.push(&mut doc, path)?;
    }
    for path in ["fixed", "titles", "words", "lines"] {
        RNA.set(&mut doc, path, ["a", "b"])?;
        RNA.set(&mut doc, &format!("{path}[1]"), "é")?;
        assert_eq!(RNA.set(&mut doc, path, ["a", "too long"]).is_err(), path == "fixed" || path == "words");
        RNA.set(&mut doc, &format!("{path}[1]"), "é")?;
        let doc = Document::from_bytes(&doc.to_bytes()?, dna::schema())?;
        assert_eq!(
            (RNA.get(&doc, path)?, RNA.get(&doc, &format!("{path}[0]"))?),
            (["a", "é"].into(), "a".into())
        );
    }
    Ok(())
}

#[test]
fn a_text_changes_only_for_the_one_that_is_set() -> Result<()> {
    let mut doc = board();
    RNA.set(&mut doc, "points[1].name", "mine")?;
    let blocks = doc.block_count();
    RNA.set(&mut doc, "points[1].name", "still mine")?;
    let names = ["points[0].name", "points[1].name", "titles[0]"].map(|path| RNA.get(&doc, path).unwrap());
    assert_eq!((names, doc.block_count()), (["shared", "still mine", "shared"].map(Value::from), blocks));
    Ok(())
}

#[test]
fn a_collection_grows_and_shrinks() -> Result<()> {
    let mut doc = board();
    let cards = RNA.resolve(&doc, "cards")?;
    for rank in [7, 8] {
        cards.push(&mut doc)?.resolve(&doc, "rank")?.set(&mut doc, rank)?;
    }
    cards.push(&mut doc)?;
    cards.remove(&mut doc, 1)?;
    RNA.push(&mut doc, "points")?;
    assert_eq!(makesdna_tests::json(doc.select("Card[*].rank")), "[7, 3]");
    assert_eq!((cards.len(&doc)?, RNA.resolve(&doc, "points")?.len(&doc)?), (2, 4));
    assert!(cards.remove(&mut doc, 2).is_err() && RNA.push(&mut doc, "fixed").is_err());
    assert!(cards.push_node(&mut doc, RNA.find_struct("Point").unwrap()).is_err());
    Ok(())
}

#[test]
fn a_resolved_path_stays_with_its_element() -> Result<()> {
    let mut doc = board();
    let [first, second, third] =
        [0, 1, 2].map(|index| RNA.resolve(&doc, &format!("points[{index}].xy[1]")).unwrap());
    let points = doc.get(doc.root::<Board>()?)?.points;
    doc.array_mut(points)?.remove(0)?;
    doc.array_mut(points)?.push(Point::default());
    second.set(&mut doc, 10)?;
    doc.array_mut(points)?.swap(0, 1)?;
    third.set(&mut doc, 20)?;
    assert!(first.set(&mut doc, 30).unwrap_err().to_string().contains("no longer has the element"));
    assert_eq!(doc.get(points)?.iter().map(|point| point.xy).collect::<Vec<_>>(), [[2, 20], [1, 10], [0, 0]]);
    Ok(())
}
