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
