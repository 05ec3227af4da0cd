//! What Blender needs of an edit, and what people expect of a path.

use dna_blend::{Edited, Editor};
use dna_runtime::sdna::Primitive;
use dna_runtime::{Document, File, Result, Value};
use makesdna_tests::blend_writer::{FLAVOURS, shot};
use makesdna_tests::json;

fn files() -> impl Iterator<Item = File> {
    FLAVOURS.into_iter().map(|flavour| File::from_vec(shot(flavour)).unwrap())
}

fn edited(file: File, edits: &[(&str, Value)]) -> Result<Edited> {
    let mut editor = Editor::new(file);
    for (path, value) in edits {
        match (path.strip_suffix('+'), path.strip_suffix('-')) {
            (Some(path), _) => editor.push(path, value.clone())?,
            (_, Some(path)) => editor.remove(path)?,
            _ => _ = editor.set(path, value.clone())?,
        }
    }
    let mut edited = editor.finish()?;
    edited.file = File::from_vec(edited.file.to_bytes()?)?;
    Ok(edited)
}

#[track_caller]
fn assert_gives(edits: &[(&str, Value)], expected: &[(&str, &str)]) {
    for file in files() {
        let file = edited(file, edits).unwrap().file;
        expected.iter().for_each(|(path, value)| assert_eq!(json(file.select(path)), *value, "{path}"));
    }
}

#[test]
fn an_edit_to_a_shared_array_reaches_only_the_layer_that_it_names() {
    // Ground has it twice under one address, as 4.2 writes it, and Rock once, as 5.0 does.
    assert_gives(
        &[("Mesh[\"Ground\"].vdata.layers[1].data[0].f", 9.into())],
        &[("Mesh[0].vdata.layers[*].data[*].f", "[[1.0, 2.0], [9.0, 2.0]]")],
    );
    assert_gives(
        &[("Mesh[\"Rock\"].vdata.layers[0].data.float[1]", 9.into())],
        &[("Mesh[1].vdata.layers[*].data.float", "[[3.0, 9.0], [3.0, 4.0]]")],
    );
    assert_gives(
        &[("Mesh[1].vdata.layers[*].data.float[0]", 0.into())],
        &[("Mesh[1].vdata.layers[*].data.float", "[[0.0, 4.0], [0.0, 4.0]]")],
    );
}

#[test]
fn a_typed_edit_to_a_shared_array_is_refused() -> Result<()> {
    let schema = makesdna::Builder::new()
        .header_text("a.h", "struct Unused { int a; };")
        .load()
        .unwrap()
        .schema()
        .clone();
    let mut doc = Document::from_file(files().nth(4).unwrap(), schema)?;
    let shared = doc.value("Mesh[1].vdata.layers[0].data")?.block_pointer().unwrap().cast::<[f32]>();
    assert!(doc.array_mut(shared).map(drop).unwrap_err().to_string().contains("two owners"));
    let copy = doc.duplicate(shared)?;
    doc.set("Mesh[1].vdata.layers[1].data", copy)?;
    doc.array_mut(shared)?[0] = 8.0;
    assert_eq!(
        json(File::from_vec(doc.to_bytes()?)?.select("Mesh[1].vdata.layers[*].data.float[0]")),
        "[8.0, 3.0]"
    );
    Ok(())
}

#[test]
fn what_blender_would_call_corrupt_is_refused() {
    let material = files().next().unwrap().get("Material[0]").unwrap().block_pointer().unwrap();
    let cases: [(&str, Value, &str); 11] = [
        ("Object[\"Flag\"].id.name", "OBCrate".into(), "Object[\"Crate\"] has that name already"),
        ("Object[\"Flag\"].id.name", "OB".into(), "needs a name after its code"),
        ("Object[\"Flag\"].id.name", "".into(), "two-letter code"),
        ("Material[\"Wood\"].nodetree.id.name", "Oak".into(), "as in `NTNewName`"),
        (
            "Object+",
            Value::members([("id", Value::members([("name", "MEWrong".into())]))]),
            "as in `OBNewName`",
        ),
        ("Mesh[0].totvert", 3.into(), "`vdata.layers[0].data` has 2"),
        ("Mesh[1].vdata.layers[0].data.float+", 5.into(), "`totvert` calls for a length of 2"),
        ("Object[\"Crate\"].data", material.into(), "the code `ME`"),
        (
            "Object[\"Crate\"].id.properties.data.group+",
            Value::members([("name", "status".into())]),
            "two properties called",
        ),
        ("Object[\"Crate\"].id.properties.data.group[0].len", 50.into(), "is 9, not 50"),
        ("Library[0]-", Value::Null, "free what is linked from it too"),
    ];
    for (path, value, words) in cases {
        let error = edited(files().next().unwrap(), &[(path, value)]).unwrap_err();
        assert!(error.to_string().contains(words), "{path}: {error}");
    }
}

#[test]
fn a_name_need_be_unique_only_in_its_library_and_a_rename_says_what_blender_will_show() -> Result<()> {
    assert_gives(&[("Mesh[0].id.name", "MEfox".into())], &[("Mesh[0].id.name", "\"MEfox\"")]);
    let notices =
        edited(files().next().unwrap(), &[("Material[\"Wood\"].id.name", "MAT_skin".into())])?.notices;
    assert!(notices.len() == 1 && notices[0].contains("is now called \"T_skin\""), "{notices:?}");
    Ok(())
}

#[test]
fn the_length_of_a_property_follows_its_value() {
    let (group, text) = (
        "Object[\"Crate\"].id.properties.data.group",
        "Object[\"Crate\"].id.properties.data.group[\"status\"].data.pointer.char",
    );
    let len = "Object[0].id.properties.data.group[*].len";
    assert_gives(&[(text, "ok".into())], &[(text, "\"ok\""), (len, "[3]")]);
    assert_gives(&[(text, "waiting for notes".into())], &[(text, "\"waiting for notes\""), (len, "[18]")]);
    let doubles = Value::members([(
        "pointer",
        Value::members([("$type", "double".into()), ("$items", [1, 2].into())]),
    )]);
    let array =
        Value::members([("name", "a".into()), ("type", 5.into()), ("subtype", 8.into()), ("data", doubles)]);
    assert_gives(&[(&format!("{group}+"), array)], &[(len, "[9, 2]"), ("Object[0].id.properties.len", "2")]);
}

#[test]
fn the_render_header_follows_its_scene() -> Result<()> {
    for file in files() {
        let edits = [
            ("Scene[0].r.sfra", 1001.into()),
            ("Scene[0].r.efra", 1048.into()),
            ("Scene[0].id.name", "SCsh11".into()),
        ];
        let file = edited(file, &edits)?.file;
        let header = file.blocks().next().unwrap().value()?;
        assert_eq!(
            (header.get("int[0]")?.as_int()?, header.get("int[1]")?.as_int()?, &header.bytes()[8..14]),
            (1001, 1048, &b"sh11\0\0"[..])
        );
    }
    Ok(())
}

#[test]
fn a_new_id_comes_before_the_libraries_and_a_linked_one_after_its_own() -> Result<()> {
    let file = files().nth(4).unwrap();
    let (named, library) =
        (|name: &str| ("name", Value::from(name)), file.get("Library[0]")?.block_pointer().unwrap());
    let edits = [
        ("ID+", Value::members([named("MAfur"), ("lib", library.into())])),
        ("Material+", Value::members([("id", Value::members([named("MANew")]))])),
    ];
    let file = edited(file, &edits)?.file;
    let codes: Vec<_> =
        file.blocks().filter(|block| block.is_top_level()).map(|block| block.code()).collect();
    assert_eq!(codes[codes.len() - 5..], ["MA", "LI", "ID", "ID", "DNA1"]);
    Ok(())
}

#[test]
fn paths_find_what_people_expect() {
    for mut file in files() {
        dna_blend::use_current_names(&mut file);
        for (path, expected) in [
            ("ChannelDriver[*].expression", r#"["a + 1", "a * 2"]"#),
            ("PackedFile[*].size", "[3]"),
            ("bNodeTree[*]", "[]"),
            ("Object[\"Flag\"].modifiers[\"Cache\"].frame", "4"),
            ("Object[*].data.id.name", r#"["MEGround", "MEfox"]"#),
            ("Library[0].filepath", "\"//fox.blend\""),
            ("Mesh[0].verts_num", "2"),
            ("Object[0].modifiers[*].frame", "[]"),
            ("Object[0].parent.data.totvert", "null"),
        ] {
            assert_eq!(json(file.select(path)), expected, "{path}");
        }
        for (path, words) in [
            ("Object[0].parent.id.nmae", "did you mean `name`"),
            ("Object[0].parent.data.totvret", "did you mean `totvert`"),
            ("Object[0].modifiers[*].farme", "did you mean `frame`"),
            ("Object[0].parent.type.x", "has no members"),
            ("Object[1].data.totvert", "linked from another file"),
            ("RenderData[*].sfra", "as in `Scene[*].r`"),
        ] {
            assert!(file.select(path).is_err_and(|error| error.to_string().contains(words)), "{path}");
        }
        let error = file.get("PackedFile[0].data").unwrap().read_as(Primitive::F64).unwrap_err();
        assert!(error.to_string().contains("4 bytes, which is not a whole number of `double`"), "{error}");
    }
}
