//! Every kind of property, over a C header.

use dna_runtime::rna::Kind;
use dna_runtime::{Document, Ptr, Result, Value};

use crate::dna::{self, Point, RNA, Shape};

fn document() -> (Document, Ptr<Shape>) {
    let mut doc = Document::new(dna::schema());
    let name = doc.alloc_text("tip");
    let outline = doc.alloc_array(&[Point::default(), Point { name, xy: [1, 2], ..Default::default() }]);
    let shape = doc.alloc(Shape { outline: outline.cast(), ..Default::default() });
    doc.set_root(shape);
    (doc, shape)
}

#[test]
fn the_tables_say_what_the_definitions_and_the_dna_do() -> Result<()> {
    let figure = RNA.find_struct("Figure").unwrap();
    assert_eq!((figure.label(), figure.tooltip()), ("A figure", "Has every kind of property."));
    let level = figure.property("level")?;
    assert_eq!((level.label(), level.tooltip(), level.kind()), ("Level", "How detailed it is.", Kind::Int));
    assert_eq!(
        (level.range(), level.soft_range(), level.step()),
        (Some((1.0, 9.0)), Some((1.0, 5.0)), Some(2.0))
    );
    assert_eq!(
        (figure.default_of("level")?, figure.default_of("mode")?),
        (Some(3.into()), Some("Fill".into()))
    );
    assert_eq!(figure.property("matrix")?.dimensions(), [2, 2]);
    let inherited: Vec<_> =
        RNA.find_struct("Tight").unwrap().properties().iter().map(|property| property.name()).collect();
    assert_eq!(inherited, ["label", "weight", "type", "inner"]);
    Ok(())
}

#[test]
fn typed_setters_clamp_and_keep_the_other_bits() {
    let mut shape = Shape { flag: 2, ..Default::default() };
    shape.set_level(100);
    shape.set_top(true);
    shape.set_open(false);
    shape.set_matrix([[f32::NAN, 0.0], [0.0; 2]]);
    shape.set_mode(3);
    assert_eq!(
        (shape.level(), shape.flag as u8, shape.open(), shape.mode(), shape.updates()),
        (9, 0x83, false, 2, 2)
    );
}

#[test]
fn each_kind_is_set_and_read_by_path() -> Result<()> {
    let (mut doc, shape) = document();
    let cases: [(&str, Value, &str, Value); 14] = [
        ("level", (-5).into(), "level", 1.into()),
        ("half_level", 2.into(), "level", 4.into()),
        ("top", true.into(), "top", true.into()),
        ("layers", ["LAYER_BACK", "LAYER_FRONT"].into(), "layers", ["LAYER_FRONT", "LAYER_BACK"].into()),
        ("mode", "Line".into(), "mode", "Line".into()),
        ("matrix[1]", [0.5, 7.0].into(), "matrix", [[0.0, 0.0], [0.5, 1.0]].into()),
        ("shown[1]", true.into(), "shown", [false, true].into()),
        ("corners[1].xy[0]", 99_999.into(), "corners[1].xy", [32_767, 0].into()),
        ("corners[0].name", "new".into(), "corners[\"new\"].name", "new".into()),
        ("outline[\"tip\"].xy[1]", 5.into(), "outline[1].xy", [1, 5].into()),
        ("owner", shape.into(), "owner.owner.level", 4.into()),
        ("serial", (u64::MAX - 1).into(), "serial", (u64::MAX - 1).into()),
        ("tight.weight", 3.into(), "tight.inner.weight", 1.0.into()),
        ("tight.inner.label", "abc".into(), "tight.label", "abc".into()),
    ];
    for (path, value, read, expected) in cases {
        RNA.set(&mut doc, path, value)?;
        assert_eq!(RNA.get(&doc, read)?, expected, "{path}");
    }
    assert_eq!((doc.get(shape)?.updates, doc.get(shape)?.mode, doc.get(shape)?.shown), (5, 5, [0, 1]));
    Ok(())
}

#[test]
fn an_error_changes_nothing_and_fires_no_hook() -> Result<()> {
    let (mut doc, shape) = document();
    let (before, point) = (doc.to_bytes()?, doc.get(shape)?.outline);
    let cases: [(&str, Value, &str); 13] = [
        ("levle", 1.into(), "did you mean `level`"),
        ("level", 1.5.into(), "takes an integer"),
        ("level[0]", 1.into(), "not an array"),
        ("matrix", [[0.5, 0.5], [0.5, f64::NAN]].into(), "not NaN"),
        ("matrix[2][0]", 1.into(), "out of range"),
        ("matrix[0]", [1].into(), "a list of 2"),
        ("mode", "Lime".into(), "did you mean `Line`"),
        ("layers", ["LAYER_FRONT", "x"].into(), "no item `x`"),
        ("updates", 1.into(), "read-only"),
        ("owner", point.into(), "not to `Shape`"),
        ("owner.level", 1.into(), "null"),
        ("outline[\"top\"].xy[0]", 1.into(), "did you mean `tip`"),
        ("tight.label", "long".into(), "holds 3"),
    ];
    for (path, value, words) in cases {
        let error = RNA.set(&mut doc, path, value).unwrap_err();
        assert!(error.to_string().contains(words), "{path}: {error}");
    }
    assert_eq!(doc.to_bytes()?, before);
    Ok(())
}

#[test]
fn a_resolved_path_fails_once_its_element_is_gone() -> Result<()> {
    let (mut doc, shape) = document();
    let resolved = RNA.resolve(&doc, "outline[1].xy[0]")?;
    resolved.set(&mut doc, 8)?;
    assert_eq!(resolved.get(&doc)?, 8.into());
    doc.array_mut(doc.get(shape)?.outline.as_array())?.pop();
    assert!(
        resolved.set(&mut doc, 1).is_err()
            && resolved.get(&Document::new(dna_headers::dna::schema())).is_err()
    );
    Ok(())
}

#[test]
fn functions_check_their_arguments() -> Result<()> {
    let (mut doc, _) = document();
    let mut describe =
        |layer: &str, times: i32| RNA.call(&mut doc, "describe", &["-".into(), layer.into(), times.into()]);
    assert_eq!(describe("LAYER_BACK", 2)?, "-LAYER_BACK-LAYER_BACK".into());
    assert!(describe("LAYER_BACK", 4).unwrap_err().to_string().contains("`times` must be from"));
    assert!(describe("BACK", 1).is_err());
    assert_eq!(RNA.call(&mut doc, "top_owner", &[])?, Value::Null);
    assert!(RNA.call(&mut doc, "tight.first_only", &[]).unwrap_err().to_string().contains("no function"));
    assert!(RNA.call(&mut doc, "describe", &[]).unwrap_err().to_string().contains("prefix, layer, times"));
    assert_eq!(
        (RNA.call(&mut doc, "tight.reset", &[])?, RNA.get(&doc, "tight.weight")?),
        (Value::Null, 0.5.into())
    );
    Ok(())
}

#[test]
fn the_reference_and_the_json_schema_describe_the_properties() {
    let schema: serde_json::Value =
        serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/kinds/rna.schema.json"))).unwrap();
    let figure = &schema["$defs"]["Figure"]["properties"];
    assert_eq!(
        [&figure["level"]["minimum"], &figure["level"]["maximum"], &figure["level"]["default"]],
        [1, 9, 3]
    );
    assert_eq!(
        (&figure["mode"]["enum"][1], &figure["outline"]["items"]["$ref"]),
        (&"Line".into(), &"#/$defs/Point".into())
    );
    let reference = include_str!(concat!(env!("OUT_DIR"), "/kinds/rna.md"));
    assert!(
        reference
            .contains("| `level` | Level | int | 1 to 9, soft 1 to 5, step 2 | `3` | How detailed it is. |"),
        "{reference}"
    );
}
