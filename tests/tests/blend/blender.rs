//! Blender opens the files that we grow. CI installs it and runs this.

use std::path::Path;
use std::process::Command;

use dna_blend::Editor;
use dna_runtime::file::OpenOptions;
use dna_runtime::{Document, File, Result, Value};
use makesdna_tests::outside::succeed;
use serde_json::json;

makesdna_tests::generated!(blend);

const BUILD: &str = "
cube = bpy.data.objects['Cube']
cube['status'], cube['weight'] = 'blocking', 2.5
cube.modifiers.new('First', 'SUBSURF'); cube.modifiers.new('Second', 'BEVEL')
cube.data.attributes.new('wet', 'FLOAT', 'POINT').data.foreach_set('value', range(8))
bpy.data.texts.new('notes').write('one\\ntwo')
bpy.ops.wm.save_as_mainfile(filepath=path, compress=COMPRESS)";

const REPORT: &str = "
bpy.ops.wm.open_mainfile(filepath=path)
bpy.context.view_layer.update()
plain = lambda value: value.to_list() if hasattr(value, 'to_list') else value
cube = bpy.data.objects['Cube']
print('SEEN', json.dumps({
    'objects': {o.name: [list(o.location), o.parent and o.parent.name, o.data and o.data.name] for o in bpy.context.scene.objects},
    'properties': {key: plain(cube[key]) for key in ('status', 'weight', 'sizes') if key in cube},
    'modifiers': [modifier.name for modifier in cube.modifiers],
    'materials': [slot.material and slot.material.name for slot in cube.material_slots],
    'markers': [[marker.name, marker.frame] for marker in bpy.context.scene.timeline_markers],
    'text': bpy.data.texts['notes'].as_string(),
    'wet': {mesh.name: sum(item.value for item in mesh.attributes['wet'].data) for mesh in bpy.data.meshes},
}))";

/// Debian's Blender, or a Python that has the module `bpy`.
fn run(python: Option<&str>, folder: &Path, script: &str) -> String {
    let mut command = Command::new(python.unwrap_or("blender"));
    match python {
        Some(_) => command.arg("-c"),
        None => {
            command.args(["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"])
        }
    };
    succeed(
        command
            .arg(format!("import bpy, json, os\npath = os.path.abspath('a.blend'){script}"))
            .current_dir(folder),
    )
}

fn grow(path: &Path) -> Result<()> {
    let original = OpenOptions::new().on_demand(true).open(path)?;
    let mut doc = Document::from_file(original.clone(), blend::schema())?;
    let cube = doc.value("Object[\"Cube\"]")?.block_pointer().unwrap().cast::<blend::Object>();
    let (twin, mesh) = (doc.duplicate(cube)?, doc.duplicate(doc.get(cube)?.data)?);
    doc.get_mut(mesh)?.name.set("METwin")?;
    let object = doc.get_mut(twin)?;
    object.id.name.set("OBTwin")?;
    (object.data, object.loc) = (mesh, [1.0, 2.0, 3.0]);

    let mut editor = Editor::resume(original, doc.to_file()?);
    let (group, material) = (
        "Object[\"Cube\"].id.properties.data.group",
        editor.file().get("Material[\"Material\"]")?.block_pointer().unwrap(),
    );
    editor.push("Collection[0].gobject", Value::members([("ob", twin.into())]))?;
    editor.set("Object[\"Camera\"].parent", twin)?;
    editor.set(&format!("{group}[\"status\"].data.pointer.char"), "waiting for the director")?;
    let doubles = Value::members([(
        "pointer",
        Value::members([("$type", "double".into()), ("$items", [0.5, 4.0].into())]),
    )]);
    editor.push(
        group,
        Value::members([
            ("name", "sizes".into()),
            ("type", 5.into()),
            ("subtype", 8.into()),
            ("data", doubles),
        ]),
    )?;
    editor.push(
        "Scene[0].markers",
        Value::members([("$type", "TimeMarker".into()), ("name", "cut".into()), ("frame", 24.into())]),
    )?;
    editor.push("Text[0].lines", Value::members([("line", "three".into())]))?;
    editor.push("Mesh[\"Cube\"].mat", material)?;
    editor.push("Object[\"Cube\"].mat", Value::Null)?;
    editor.set("Object[\"Cube\"].matbits", [0, 0])?;
    ["Mesh", "Object"]
        .into_iter()
        .try_for_each(|ty| editor.set(&format!("{ty}[\"Cube\"].totcol"), 2).map(drop))?;
    let wet = if editor.file().version() < 500 {
        "vdata.layers[\"wet\"].data[0].f"
    } else {
        "attribute_storage.dna_attributes[\"wet\"].data.data.float[0]"
    };
    editor.set(&format!("Mesh[\"Twin\"].{wet}"), 100)?;
    let removed = [
        &format!("{group}[\"weight\"]"),
        "Object[\"Cube\"].modifiers[\"First\"]",
        "Text[0].lines[0]",
        "Object[\"Light\"]",
    ];
    removed.into_iter().try_for_each(|path| editor.remove(path))?;
    editor.finish()?.file.save(path)
}

#[test]
#[ignore = "needs `blender`, and BPY_PYTHONS set to the Pythons that have `bpy`; CI runs it"]
fn blender_sees_exactly_what_we_added_resized_and_freed() -> Result<()> {
    let (folder, pythons) =
        (tempfile::tempdir()?, std::env::var("BPY_PYTHONS").expect("BPY_PYTHONS is not set"));
    let seen = |python| {
        let output = run(python, folder.path(), REPORT);
        assert!(
            !["error", "corrupt", "not freed"].iter().any(|word| output.to_lowercase().contains(word)),
            "{output}"
        );
        serde_json::from_str::<serde_json::Value>(
            output.lines().find_map(|line| line.strip_prefix("SEEN ")).unwrap(),
        )
        .unwrap()
    };
    for python in pythons.split_whitespace().map(Some).chain([None]) {
        for compress in ["False", "True"] {
            run(python, folder.path(), &BUILD.replace("COMPRESS", compress));
            let (path, mut expected) = (folder.path().join("a.blend"), seen(python));
            assert_eq!(File::open(&path)?.to_bytes()?, std::fs::read(&path)?);
            grow(&path)?;
            expected["objects"].as_object_mut().unwrap().remove("Light");
            (expected["objects"]["Twin"], expected["objects"]["Camera"][1]) =
                (json!([[1.0, 2.0, 3.0], null, "Twin"]), json!("Twin"));
            expected["properties"] = json!({"status": "waiting for the director", "sizes": [0.5, 4.0]});
            (expected["modifiers"], expected["materials"]) =
                (json!(["Second"]), json!(["Material", "Material"]));
            (expected["markers"], expected["text"], expected["wet"]["Twin"]) =
                (json!([["cut", 24]]), json!("two\nthree"), json!(128.0));
            assert_eq!(seen(python), expected, "{python:?}");
        }
    }
    Ok(())
}

const BUILD_DELICATE: &str = "
cube, data = bpy.data.objects['Cube'], bpy.data
cube['double'], cube['doubles'], cube['ints'], cube['text'], cube['int'] = 1.5, [1.0, 2.0], [1, 2, 3], 'hi', 3
cube.modifiers.new('First', 'SUBSURF'); cube.modifiers.new('Second', 'BEVEL')
cube.shape_key_add(name='Basis'); cube.shape_key_add(name='Smile')
data.objects['Light'].parent = cube
sign = data.curves.new('Sign', 'FONT'); sign.body = 'abc'; sign.body_format[1].use_bold = True
bpy.context.scene.collection.objects.link(data.objects.new('Sign', sign))
bpy.ops.wm.save_as_mainfile(filepath=path)";

const REPORT_DELICATE: &str = "
bpy.ops.wm.open_mainfile(filepath=path)
cube, sign = bpy.data.objects['Cube'], bpy.data.curves['Sign']
print('SEEN', cube['double'], list(cube['doubles']), list(cube['ints']), cube['text'], cube['int'],
    ascii(sign.body), [at for at, style in enumerate(sign.body_format) if style.use_bold])";

#[test]
#[ignore = "needs `blender`, and BPY_PYTHONS set to the Pythons that have `bpy`; CI runs it"]
fn what_would_crash_blender_is_refused_and_plain_values_arrive() -> Result<()> {
    let (folder, pythons) =
        (tempfile::tempdir()?, std::env::var("BPY_PYTHONS").expect("BPY_PYTHONS is not set"));
    let path = folder.path().join("a.blend");
    let property = |name: &str| format!("Object[\"Cube\"].id.properties.data.group[{name:?}]");
    for python in pythons.split_whitespace().map(Some).chain([None]) {
        run(python, folder.path(), BUILD_DELICATE);
        let file = File::open(&path)?;
        let pointer = |path| file.get(path).unwrap().block_pointer().unwrap();
        let refuses = |words: &str, edit: &dyn Fn(&mut Editor) -> Result<()>| {
            let mut editor = Editor::new(file.clone());
            let error = edit(&mut editor).and_then(|()| editor.finish()).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        };
        for (removed, words) in [
            ("Material[\"Material\"].nodetree.nodes[\"Principled BSDF\"]", "`fromnode`"),
            ("Key[0].block[0]", "`refkey`"),
            ("Mesh[\"Cube\"]", "which would be null"),
            ("Scene[0].view_layers[0]", "`view_layers.first`"),
            ("Scene[0].master_collection", "`master_collection`"),
        ] {
            refuses(words, &|editor| editor.remove(removed));
        }
        for (path, value, words) in [
            ("Object[\"Cube\"].parent".into(), pointer("Object[\"Light\"]").into(), "back to itself"),
            ("Object[\"Cube\"].modifiers[0].modifier.name".into(), "Second".into(), "two modifiers"),
            ("Curve[\"Sign\"].key".into(), pointer("Key[0]").into(), "shape keys of another"),
            (property("doubles") + ".data.pointer.float", [5.0, 6.0].into(), "does not keep its value"),
            (property("double") + ".data.val", 2.into(), "does not keep its value"),
            (property("text") + ".data.pointer", Value::Null, "without a text"),
            (property("int"), 2.5.into(), "another type"),
        ] {
            refuses(words, &|editor| editor.set(&path, Value::clone(&value)).map(drop));
        }
        let marker = Value::members([("$type", "TimeMarker".into())]);
        refuses("a list of `ModifierData`", &|editor| {
            editor.push("Object[\"Cube\"].modifiers", marker.clone())
        });

        let mut editor = Editor::new(file.clone());
        let values = [2.25.into(), [5, 6, 7].into(), [4].into(), "longer".into(), Value::from(-8)];
        for (name, value) in ["double", "doubles", "ints", "text", "int"].into_iter().zip(values) {
            editor.set(&property(name), value)?;
        }
        editor.set("Curve[\"Sign\"].str", "a longer café")?;
        editor.finish()?.file.save(&path)?;
        let seen = run(python, folder.path(), REPORT_DELICATE);
        assert!(seen.contains("SEEN 2.25 [5.0, 6.0, 7.0] [4] longer -8 'a longer caf\\xe9' [1]"), "{seen}");
    }
    Ok(())
}
