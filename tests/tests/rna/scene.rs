//! The RNA of dna-headers, and a user's own.

use dna_headers::dna::{self, RNA, VmdMorphFrame};
use dna_runtime::{Document, Result, Value};
use makesdna_tests::outside::{UserCrate, succeed, workspace};

#[test]
fn a_saved_scene_is_edited_through_lists_pointers_and_inherited_names() -> Result<()> {
    let mut doc = Document::from_bytes(include_bytes!("../../fixtures/scene.sdna"), dna::schema())?;
    RNA.call(&mut doc, "add_light", &["Fill".into(), "Sun".into()])?;
    RNA.call(&mut doc, "objects[\"Fill\"].translate", &[[1, 2, 3].into()])?;
    RNA.set(&mut doc, "objects[\"Key\"].name", "Main")?;
    RNA.set(&mut doc, "objects[0].light.falloff[1]", 7)?;
    let doc = Document::from_bytes(&doc.to_bytes()?, dna::schema())?;
    assert_eq!(RNA.get(&doc, "objects[1].location")?, Value::from([1.0, 2.0, 3.0]));
    assert_eq!(RNA.get(&doc, "objects[\"Main\"].light.falloff")?, Value::from([0.5, 1.0]));
    assert_eq!(RNA.get(&doc, "objects[\"Fill\"].revision")?, 1.into());
    assert_eq!(doc.file().unwrap().get("Object[0].id.name")?.as_text()?, "OBMain");
    Ok(())
}

#[test]
fn a_packed_vmd_frame_has_properties() -> Result<()> {
    let mut doc = Document::new(dna::schema());
    let key = doc.alloc(VmdMorphFrame::default());
    RNA.resolve_from(&doc, key, "name")?.set(&mut doc, "あ")?;
    assert_eq!((doc.get(key)?.name.as_bytes(), &*doc.get(key)?.rna_name()), (&b"\x82\xa0"[..], "あ"));
    Ok(())
}

#[test]
fn a_crate_made_of_the_manuals_code_blocks_builds_and_runs() {
    let (manual, user) =
        (std::fs::read_to_string(workspace().join("docs/rna.md")).unwrap(), UserCrate::new("rna-user"));
    let blocks = manual.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
    let paths = [
        "dna/lamp.rs",
        "rna/process.txt",
        "rna/rna_lamp.rs",
        "rna/rna_lamp_api.rs",
        "build.rs",
        "src/main.rs",
    ];
    paths.into_iter().zip(blocks).for_each(|(path, code)| user.write(path, code));
    assert_eq!(succeed(&mut user.cargo("run --quiet")), "500.0\n");
}
