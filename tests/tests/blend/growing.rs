//! Blocks that are added, resized and freed.

use dna_runtime::document::SaveOptions;
use dna_runtime::file::Compression;
use dna_runtime::{Document, File, Ptr, Result, Text, Value};
use makesdna_tests::json;
use proptest::prelude::*;

use crate::files;
use crate::typed::patch::{self, ID, Modifier, Object};

fn reopened(bytes: Result<Vec<u8>>) -> File {
    File::from_vec(bytes.unwrap()).unwrap()
}

fn read<const N: usize>(file: &File, paths: [&str; N]) -> [String; N] {
    paths.map(|path| json(file.select(path)))
}

fn codes(file: &File) -> String {
    file.blocks()
        .map(|block| if block.is_top_level() { block.code() } else { "." })
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn typed_edits_add_resize_and_free_blocks_in_every_flavour() -> Result<()> {
    for file in files() {
        let mut doc = Document::from_file(file, patch::schema())?;
        let [cube, looping] = doc.all::<Object>()?[..] else { panic!() };
        let object = *doc.get(cube)?;
        doc.array_mut(object.weights)?.push(2.5);
        doc.array_mut(object.mat)?.insert(0, object.data)?;
        doc.set_text(object.note, "longer than the block was")?;
        let node = doc.alloc(Modifier { level: 9 });
        doc.list_mut(cube, |object| &mut object.modifiers).insert_after(object.modifiers.first, node)?;
        let (weights, note) = (doc.alloc_array(&[0.25, 8.0]), doc.alloc_text("new"));
        doc.alloc(Object {
            id: ID { name: Text::new("OBNew")? },
            parent: cube,
            weights,
            note,
            ..Default::default()
        });
        doc.get_mut(cube)?.parent = looping;
        doc.alloc_text("nothing points to this");
        doc.free(looping)?;

        let file = reopened(doc.to_bytes());
        assert_eq!(codes(&file), "REND OB . . . . . . ME . ME . OB . . DNA1");
        assert_eq!(
            read(
                &file,
                [
                    "Object[*].weights",
                    "Object[*].note",
                    "Object[*].parent.id.name",
                    "Object[0].mat[*].id.name"
                ]
            ),
            [
                "[[0.5, 1.5, 2.5], [0.25, 8.0]]",
                r#"["longer than the block was", "new"]"#,
                r#"[null, "OBCube"]"#,
                r#"["MEFar", "MENear", null]"#
            ]
        );
        assert_eq!(
            read(&file, ["Object[0].modifiers[*].level", "Object[0].modifiers[*].prev.level"]),
            ["[2, 9, 3]", "[null, 2, 9]"]
        );
        assert_eq!(file.get("Object[0].parent")?.address(), Some(0));
    }
    Ok(())
}

#[test]
fn paths_add_resize_and_free_blocks_in_every_flavour() -> Result<()> {
    for mut file in files() {
        file.push("Mesh[0].mvert", Value::members([("co", [7, 8, 9].into())]))?;
        file.remove("Mesh[1].mvert[0]")?;
        file.push("Object[0].modifiers", Value::members([("name", "New".into())]))?;
        file.remove("Object[0].modifiers[\"Sub\"]")?;
        file.set("Object[0].weights", Vec::<f32>::new())?;
        file.remove("Object[0].note")?;
        file.push("Object[1].weights", 4)?;
        file.push("Object[1].mat", file.get("Mesh[1]")?.block_pointer().unwrap())?;
        let paths = [
            "Mesh[*].mvert[*].co[2]",
            "Object[0].modifiers[*].name",
            "Object[1].weights",
            "Object[1].mat[0].totvert",
            "Object[0].note",
        ];
        let expected = ["[[1.0, 9.0], [5.0]]", r#"["Bend", "New"]"#, "[4.0]", "2", "null"];
        assert_eq!(read(&file, paths), expected);
        for block in file.blocks().filter(|block| block.type_name() == "MVert") {
            assert_eq!(&file.decompressed()[block.range()], block.value()?.bytes());
        }
        let file = reopened(file.to_bytes());
        assert_eq!(
            (read(&file, paths), file.get("Object[0].weights")?.address()),
            (expected.map(String::from), Some(0))
        );
        assert_eq!(codes(&file), "REND OB . . . OB . . . ME . ME . DNA1");
    }
    Ok(())
}

#[test]
fn a_new_block_takes_no_address_that_a_dangling_pointer_holds() -> Result<()> {
    let mut file = files().nth(3).unwrap();
    file.set("Object[1].note", "first")?;
    let (address, mut bytes) =
        (file.get("Object[1].note")?.address().unwrap(), files().nth(3).unwrap().to_bytes()?);
    let at = bytes.windows(8).position(|word| word == 0xdead_u64.to_le_bytes()).unwrap();
    bytes[at..][..8].copy_from_slice(&address.to_le_bytes());
    let mut file = File::from_vec(bytes)?;
    file.set("Object[1].note", "first")?;
    assert!(file.get("Object[1].note")?.address().is_some_and(|new| new != address && new % 16 == 0));
    assert_eq!(read(&reopened(file.to_bytes()), ["Object[0].parent"]), ["null"]);
    Ok(())
}

#[test]
fn a_duplicated_or_imported_id_has_data_of_its_own() -> Result<()> {
    let source = Document::from_file(files().nth(1).unwrap(), patch::schema())?;
    let mut doc = Document::from_file(files().nth(1).unwrap(), patch::schema())?;
    let cube = doc.all::<Object>()?[0];
    let copies = [doc.duplicate(cube)?, doc.import(&source, cube)?];
    for (copy, weight) in copies.into_iter().zip([5.0, 6.0]) {
        doc.array_mut(doc.get(copy)?.weights)?[0] = weight;
    }
    assert_eq!(
        read(
            &reopened(doc.to_bytes()),
            [
                "Object[*].weights[0]",
                "Object[3].modifiers[1].prev.name",
                "Object[3].data.mvert[1].co",
                "Mesh[*].totvert"
            ]
        ),
        ["[0.5, null, 5.0, 6.0]", "\"Sub\"", "[3.0, 4.0, 5.0]", "[1, 2, 2, 1]"]
    );
    let other = Document::from_file(files().nth(2).unwrap(), patch::schema())?;
    assert!(doc.import(&other, cube).unwrap_err().to_string().contains("its own schema and version"));
    Ok(())
}

#[test]
fn collecting_garbage_frees_only_data_that_nothing_points_to() -> Result<()> {
    let mut doc = Document::from_file(files().nth(3).unwrap(), patch::schema())?;
    assert_eq!(doc.collect_garbage()?, 0);
    doc.get_mut(doc.all::<Object>()?[0])?.weights = Ptr::NULL;
    assert_eq!(
        (doc.collect_garbage()?, codes(&reopened(doc.to_bytes()))),
        (1, "REND OB . . . . OB . ME . ME . DNA1".into())
    );
    Ok(())
}

#[test]
fn the_compression_can_change_to_one_that_the_version_reads() -> Result<()> {
    let save = |flavour, compression| {
        Document::from_file(files().nth(flavour).unwrap(), patch::schema())?
            .to_bytes_with(SaveOptions::new().compression(compression))
    };
    assert_eq!(
        [
            reopened(save(2, Compression::Gzip)).compression(),
            reopened(save(3, Compression::Zstd)).compression()
        ],
        [Compression::Gzip, Compression::Zstd]
    );
    assert!(save(2, Compression::Zstd).unwrap_err().to_string().contains("from 3.0"));
    Ok(())
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(200))]

    /// The model has the weights and the modifiers' levels of each object.
    #[test]
    fn no_run_of_edits_checkpoints_and_saves_loses_a_value(
        flavour in 0..5_usize,
        steps in prop::collection::vec((0..11_u8, 0..100_usize), 1..40),
    ) {
        let open = |file| Document::from_file(file, patch::schema()).unwrap();
        let mut doc = open(files().nth(flavour).unwrap());
        doc.remove("Object[\"Loop\"]").unwrap();
        let (mut model, mut checkpoints) = (vec![(vec![0.5, 1.5], vec![2, 3])], Vec::new());
        for (kind, n) in steps.into_iter().chain([(10, 0)]) {
            let (which, len) = (n % model.len(), model.len());
            let (pointer, (weights, levels)) = (doc.all::<Object>().unwrap()[which], &mut model[which]);
            let object = *doc.get(pointer).unwrap();
            match kind {
                0 if !object.weights.is_null() => {
                    doc.array_mut(object.weights).unwrap().insert(0, n as f64).unwrap();
                    weights.insert(0, n as f64);
                }
                0 | 1 => doc.push(&format!("Object[{which}].weights"), n as u64).map(|()| weights.push(n as f64)).unwrap(),
                2 if !weights.is_empty() => doc.remove(&format!("Object[{which}].weights[0]")).map(|()| _ = weights.remove(0)).unwrap(),
                3 => {
                    let node = doc.alloc(Modifier { level: n as i32 });
                    doc.list_mut(pointer, |object| &mut object.modifiers).push_front(node).unwrap();
                    levels.insert(0, n as i32);
                }
                4 if !levels.is_empty() => {
                    doc.remove(&format!("Object[{which}].modifiers[{}]", n % levels.len())).unwrap();
                    levels.remove(n % levels.len());
                }
                5 => doc.duplicate(pointer).map(|_| model.push(model[which].clone())).unwrap(),
                6 if len > 1 => doc.free(pointer).map(|()| _ = model.remove(which)).unwrap(),
                7 => checkpoints.push((doc.checkpoint(), model.clone())),
                8 if !checkpoints.is_empty() => {
                    let (checkpoint, then) = &checkpoints[n % checkpoints.len()];
                    model = doc.restore(checkpoint).map(|()| then.clone()).unwrap();
                }
                9 => _ = doc.collect_garbage().unwrap(),
                _ => {
                    (doc, checkpoints) = (open(reopened(doc.to_bytes())), Vec::new());
                    let found = doc.all::<Object>().unwrap().into_iter().map(|object| {
                        let object = doc.get(object).unwrap();
                        let levels = doc.list::<Modifier>(&object.modifiers).map(|node| doc.get(node.unwrap()).unwrap().level);
                        (doc.get(object.weights).unwrap().to_vec(), levels.collect::<Vec<_>>())
                    });
                    prop_assert_eq!(&found.collect::<Vec<_>>(), &model);
                }
            }
        }
    }
}
