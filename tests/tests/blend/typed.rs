//! Partial structs, read and patched.

use dna_runtime::reconstruct::ChangeKind;
use dna_runtime::{Document, ErrorKind, File, Ptr, Result};
use makesdna::Builder;
use makesdna_tests::blend_writer::{FLAVOURS, sample};

use crate::{differences, files};

makesdna_tests::generated!(pub patch);
use patch::{ID, Lamp, Link, Modifier, Object};

fn documents() -> impl Iterator<Item = (Document, Ptr<Object>)> {
    files().map(|file| Document::from_file(file, patch::schema()).unwrap()).map(|doc| {
        let cube = doc.all::<Object>().unwrap()[0];
        (doc, cube)
    })
}

#[test]
fn partial_structs_convert_and_their_pointers_resolve() -> Result<()> {
    for (doc, cube) in documents() {
        let object = doc.get(cube)?;
        assert_eq!(
            (object.id.name.to_str()?, object.loc, object.added),
            ("OBCube", [0.1_f32.into(), 2.0], 7)
        );
        assert_eq!((object.flag, object.tint, object.parent), (0xfffe, 0.2, Ptr::NULL));
        assert_eq!((doc.get(object.weights)?, doc.get(object.note)?), (&[0.5, 1.5][..], "héllo"));
        assert_eq!(doc.stream(object.weights)?.collect::<Vec<_>>(), [0.5, 1.5]);
        // The program has no `Mesh`, but a mesh starts with an `ID`.
        assert_eq!((doc.type_of(object.data)?, doc.get(object.data)?.name.to_str()?), ("Mesh", "MEFar"));
        assert_eq!(doc.get(doc.get_first(object.mat, 1)?[0])?.name, "MENear");
        assert_eq!(doc.get(doc.cast::<ID>(cube)?)?.name, "OBCube");
        assert_eq!(doc.cast::<Object>(object.data).unwrap_err().kind(), ErrorKind::Pointer);
        let levels = doc.list::<Modifier>(&object.modifiers).map(|node| Ok(doc.get(node?)?.level));
        assert_eq!(levels.collect::<Result<Vec<_>>>()?, [2, 3]);
        assert!(doc.get(object.modifiers.first.cast::<Link>())?.prev.is_null());
        assert_eq!(doc.read(cube)?, *object);
        let looping = doc.get(doc.all::<Object>()?[1])?.modifiers;
        assert!(doc.list::<Modifier>(&looping).last().unwrap().is_err());
    }
    Ok(())
}

#[test]
fn the_report_names_what_was_defaulted_dropped_and_cut() {
    let report = documents().next().unwrap().0.report().unwrap();
    let changes: Vec<_> = report
        .changes()
        .map(|change| (change.member, change.kind))
        .filter(|change| !change.0.starts_with("Modifier"))
        .collect();
    let dropped = ChangeKind::Dropped;
    assert_eq!(
        changes,
        [
            ("ID.next", dropped),
            ("ID.prev", dropped),
            ("Object.added", ChangeKind::Defaulted),
            ("Object.loc", ChangeKind::Cut)
        ]
    );
}

#[test]
fn a_typo_in_a_rust_header_is_an_error_with_the_nearest_name() {
    let open = |name: &str, header: &str| {
        let schema = Builder::new().header_text(name, header).load().unwrap().schema().clone();
        Document::from_bytes(&sample(FLAVOURS[3]), schema).map(drop).map_err(|error| error.to_string())
    };
    assert!(
        open("a.rs", "#[repr(C)] struct Object { lco: f32 }").unwrap_err().contains("did you mean `loc`")
    );
    assert!(open("a.rs", "#[repr(C)] struct Object { parent: u64 }").unwrap_err().contains("cannot become"));
    assert_eq!(open("a.rs", "#[repr(C)] #[dna(default)] struct Object { lco: f32 }"), Ok(()));
    assert_eq!(open("a.h", "struct Object { float lco; };"), Ok(()));
    assert!(
        documents().next().unwrap().0.all::<Lamp>().unwrap_err().to_string().contains("no struct `Lamp`")
    );
}

#[test]
fn patching_writes_only_what_changed() -> Result<()> {
    for (mut doc, cube) in documents() {
        let before = doc.file().unwrap().decompressed().to_vec();
        *doc.get_mut(cube)? = *doc.get(cube)?;
        assert_eq!(doc.to_bytes()?, before);
        doc.get_mut(cube)?.loc[1] = -7.3;
        assert_eq!(differences(&before, &doc.to_bytes()?).len(), 4);

        let object = *doc.get(cube)?;
        (doc.get_mut(cube)?.flag, doc.get_mut(cube)?.tint, doc.get_mut(cube)?.data) =
            (0xffff, 1.0, doc.get(object.mat)?[0]);
        doc.get_mut(object.data)?.name.set("MERenamed")?;
        doc.array_mut(object.weights)?.swap(0, 1)?;
        doc.set_text(object.note, "bye")?;
        doc.list_mut(cube, |object| &mut object.modifiers).remove(object.modifiers.first)?;
        let file = File::from_vec(doc.to_bytes()?)?;
        let numbers = ["flag", "tint", "data.totvert", "weights[0]", "modifiers[0].level"]
            .map(|path| file.get("Object[0]")?.get(path)?.as_f64());
        assert_eq!(numbers.map(Result::unwrap), [-1.0, 255.0, 1.0, 1.5, 3.0]);
        assert_eq!(
            [file.get("Mesh[1].id.name")?.as_text()?, file.get("Object[0].note")?.as_text()?],
            ["MERenamed", "bye"]
        );
        assert_eq!(file.get("Object[0].parent")?.address(), Some(0xdead));
    }
    Ok(())
}

#[test]
fn what_a_blend_cannot_hold_is_refused() {
    type Edit = fn(&mut Document, Ptr<Object>) -> Result<()>;
    let edits: [(Edit, &str); 12] = [
        (|doc, cube| doc.get_mut(cube)?.id.name.set("Box"), "two-letter code"),
        (|doc, _| Ok(doc.version() + 1).map(|version| doc.set_version(version)), "own version"),
        (
            |doc, cube| doc.get_mut(cube).map(|object| object.flag = 0x1_0000),
            "`Object.flag`: the value does not fit",
        ),
        (|doc, cube| doc.get_mut(cube)?.id.name.set(&"OB".repeat(12)), "`ID.name`"),
        (|doc, cube| doc.get_mut(cube).map(|object| object.added = 8), "`Object.added` was changed"),
        (|doc, cube| doc.free(doc.get(cube)?.modifiers.last), "freed while it was in a list"),
        (|doc, cube| doc.get_mut(cube).map(|object| object.mat = object.weights.cast()), "own the array"),
        (|doc, _| Ok(_ = doc.alloc(Object::default())), "as in `OBNewName`"),
        (|doc, _| doc.try_alloc(Lamp::default()).map(drop), "no struct `Lamp`"),
        (
            |doc, cube| doc.array_mut(cube.as_array()).map(|mut all| all.push(all[0])),
            "cannot change its length",
        ),
        (
            |doc, cube| {
                let (note, other) = (doc.alloc_text("for both"), doc.all::<Object>()?[1]);
                [cube, other]
                    .into_iter()
                    .try_for_each(|object| doc.get_mut(object).map(|object| object.note = note))
            },
            "data of the same ID",
        ),
        (
            |doc, cube| {
                let (note, other) = (doc.get(cube)?.note, doc.all::<Object>()?[1]);
                doc.get_mut(other).map(|object| object.note = note)
            },
            "data of the same ID",
        ),
    ];
    for (edit, words) in edits {
        let (mut doc, cube) = documents().next().unwrap();
        let error = edit(&mut doc, cube).and_then(|()| doc.to_bytes()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
