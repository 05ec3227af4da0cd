//! Dynamic values, and setting them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dna_runtime::sdna::Primitive;
use dna_runtime::value::Kind;
use dna_runtime::{File, Value};

use crate::{differences, files};

fn numbers(file: &File, path: &str) -> Vec<f64> {
    file.select(path).unwrap().into_vec().unwrap().into_iter().map(|value| value.as_f64().unwrap()).collect()
}

#[test]
fn members_pointers_lists_and_raw_blocks_read_alike_in_every_flavour() {
    for file in files() {
        let text = |path| file.get(path).unwrap().as_text().unwrap().into_owned();
        assert_eq!(numbers(&file, "Object[\"Cube\"].loc[*]"), [f64::from(0.1_f32), 2.0, 3.0]);
        assert_eq!(numbers(&file, "Object[0].weights[*]"), [0.5, 1.5]);
        assert_eq!(numbers(&file, "Object[0].modifiers[*].level"), [2.0, 3.0]);
        assert_eq!(numbers(&file, "Object[0].modifiers[\"Bend\"].prev.level"), [2.0]);
        assert_eq!(numbers(&file, "Object[0].flag"), [-2.0]);
        assert_eq!(
            [text("Object[1].parent.id.name"), text("Object[0].note"), text("Object[0].mat[0].id.name")],
            ["OBCube", "héllo", "MENear"]
        );
        let raw = file.get("Object[0].loc").unwrap().read_as(Primitive::U32).unwrap();
        assert_eq!(raw.index(1).unwrap().as_int().unwrap(), 2_f32.to_bits().into());
    }
}

#[test]
fn an_address_means_the_data_of_its_own_id() {
    for file in files() {
        assert_eq!(numbers(&file, "Mesh[*].mvert[*].co[2]"), [1.0, 2.0, 5.0]);
        assert_eq!(numbers(&file, "Object[0].data.totvert"), [2.0]);
    }
}

#[test]
fn all_behind_a_null_or_dangling_pointer_is_null() {
    let file = files().next().unwrap();
    for path in
        ["Object[0].parent", "Object[0].parent.loc[2]", "Object[1].data.mvert[*].co", "Object[0].mat[1].id"]
    {
        assert_eq!(file.get(path).unwrap().follow().unwrap().kind(), Kind::Null, "{path}");
    }
}

#[test]
fn wrong_paths_say_what_would_be_right() {
    let mut file = files().next().unwrap();
    file.set("Mesh[1].id.name", "MENear").unwrap();
    for (path, words) in [
        ("Objekt[0]", "did you mean `Object`"),
        ("Object[0].location", "did you mean `loc`"),
        ("Object[\"Cub\"]", "did you mean `Cube`"),
        ("Object[2]", "has 2 elements"),
        ("Object.loc", "pick with [0]"),
        ("Object[0].id[0]", "not an array"),
        ("Mesh[\"Near\"]", "matches twice"),
        ("Object[1].modifiers[99]", "loops"),
        ("Object[1].modifiers[*]", "loops"),
    ] {
        let error = file.select(path).and_then(|selection| selection.into_vec()).unwrap_err();
        assert!(error.to_string().contains(words), "{path}: {error}");
    }
}

#[test]
fn setting_changes_only_that_members_bytes() {
    for mut file in files() {
        let before = file.decompressed().to_vec();
        let start = file.get("Object[0].loc[1]").unwrap().bytes().as_ptr().addr()
            - file.decompressed().as_ptr().addr();
        assert_eq!(file.set("Object[0].loc[1]", -7.3).unwrap(), 1);
        assert_eq!(differences(&before, &file.to_bytes().unwrap()), Vec::from_iter(start..start + 4));
        assert_eq!(numbers(&file, "Object[0].loc[1]"), [f64::from(-7.3_f32)]);
    }
}

#[test]
fn a_refused_value_changes_nothing() {
    let mut file = files().next().unwrap();
    let before = file.decompressed().to_vec();
    let refused: [(&str, Value); 9] = [
        ("Object[0].id.name", "Box".into()),
        ("Object[*].flag", 40_000.into()),
        ("Object[0].flag", 1.5.into()),
        ("Object[0].loc[0]", 1e300.into()),
        ("Object[0].loc", [1, 2].into()),
        ("Object[0].id.name", "x".repeat(24).into()),
        ("Object[0].note", "a\0b".into()),
        ("Object[0].data", 5.into()),
        ("Object[*].data.totvert", 1.into()),
    ];
    for (path, value) in refused {
        assert!(file.set(path, value).is_err(), "{path}");
    }
    assert_eq!(file.decompressed(), before);
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[allow(unsafe_code)]
// SAFETY: both calls go straight to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn reading_a_member_allocates_nothing() {
    let file = files().next().unwrap();
    let read = || file.get("Object[\"Cube\"].data.mvert[1].co[2]").unwrap().as_f64().unwrap();
    // The first read builds the table of IDs.
    read();
    let before = ALLOCATIONS.get();
    assert_eq!((read(), ALLOCATIONS.get()), (5.0, before));
}

#[test]
fn a_raw_block_behind_a_void_pointer_takes_its_type_from_the_path() {
    let mut bytes = makesdna_tests::blend_writer::sample(makesdna_tests::blend_writer::FLAVOURS[3]);
    let file = File::from_bytes(&bytes).unwrap();
    let offset =
        file.get("Object[0].data").unwrap().bytes().as_ptr().addr() - file.decompressed().as_ptr().addr();
    bytes[offset..][..8]
        .copy_from_slice(&file.get("Object[0].weights").unwrap().address().unwrap().to_le_bytes());
    let mut file = File::from_vec(bytes).unwrap();
    assert!(file.get("Object[0].data[1]").unwrap_err().to_string().contains(".float[0]"));
    file.set("Object[0].data.float[1]", 9).unwrap();
    assert_eq!(numbers(&file, "Object[0].weights[*]"), [0.5, 9.0]);
}

#[test]
fn a_name_finds_the_id_that_has_it_now() -> dna_runtime::Result<()> {
    let mut file = File::from_bytes(&makesdna_tests::blend_writer::with_paths(&[
        ("a", "//a.png"),
        ("b", "//b.png"),
        ("c", "//c.png"),
    ]))?;
    // After a few searches, an index answers.
    let path = |file: &File, name: &str| {
        let found = [(); 12].map(|()| {
            file.get(&format!("Image[{name:?}].name")).and_then(|path| Ok(path.as_text()?.to_string()))
        });
        assert!(found.iter().all(|one| *one == found[0]));
        found[0].clone().unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(path(&file, "b"), "//b.png");
    let before = file.clone();
    file.set("Image[0].id.name", "IMb")?;
    assert!(path(&file, "b").contains("matches twice") && path(&file, "a").contains("nothing"));
    assert_eq!(path(&before, "a"), "//a.png");
    file.remove("Image[1]")?;
    assert_eq!(path(&file, "b"), "//a.png");
    file.remove("Image[\"c\"]")?;
    assert!(path(&file, "c").contains("nothing"));
    Ok(())
}
