//! Memory stays in step with the input, and running out of it is an error.

use crate::Folder;
use crate::inputs::{blend, block, lines, mesh, nested};

#[test]
fn a_blend_of_countless_empty_blocks_is_refused_and_the_next_is_listed() {
    // Every 20 zeros are a block, whose entry in the index is three times that size.
    let folder = Folder::with([("a.blend", b"BLENDER_v279".to_vec()), ("b.blend", mesh(1))]);
    std::fs::File::options().write(true).open(folder.path("a.blend")).unwrap().set_len(100 << 20).unwrap();
    for kilobytes in [250_000, 400_000] {
        let text = folder.run(&format!("ulimit -v {kilobytes} && makesdna ls ."), 2);
        assert!(text.contains("not enough memory") && text.contains("b.blend: Blender"), "{text}");
    }
}

#[test]
fn a_long_listing_and_a_long_value_are_streamed() {
    let folder = Folder::with([
        ("many/a.blend", blend(&[], &block(b"OB\0\0", 0, 0, 0, &[]).repeat(300_000))),
        ("many/b.blend", mesh(1)),
        ("long.blend", nested(&"a".repeat(1000), 200, 100_000)),
    ]);
    folder.says("makesdna ls many | wc -l", 0, "300003");
    // The whole value would take 20 GB.
    for files in ["long.blend", "long.blend many/b.blend"] {
        folder.says(&format!("makesdna get {files} S200 | head -c 50000000 | wc -c"), 0, "50000000");
    }
}

#[test]
fn setting_many_values_holds_no_list_of_them() {
    let folder = Folder::with([("a.blend", mesh(200_000))]);
    folder.run("ulimit -v 200000 && makesdna set a.blend 'Mesh[0].mvert[*].co[*]=1' -o b.blend", 0);
    folder.says("makesdna get b.blend 'Mesh[0].mvert[199999].co'", 0, "[1.0, 1.0, 1.0]");
}

#[test]
fn a_table_of_countless_columns_is_refused() {
    let folder =
        Folder::with([("a.csv", format!("type,name,frame,weight{}\nmorph,a,1,1\n", ",".repeat(20_000_000)))]);
    folder.says(
        "ulimit -v 300000 && makesdna vmd info a.csv",
        2,
        "line 1: there are more than 65536 columns",
    );
}

#[test]
fn defaults_do_not_multiply() {
    let many = "struct D { char a = 1; };\nstruct E { struct D d[65000]; };\n".to_owned()
        + &lines("struct S@ { struct E e; };", 0..3000);
    let (chain, value) =
        (lines("struct S@ { struct S^ a; };", 1..201), format!("{}1{}", "{".repeat(202), "}".repeat(202)));
    let folder = Folder::with([
        ("many.h", many),
        (
            "deep.h",
            format!("struct S0 {{ char a; }};\n{chain}struct T {{ struct S200 e[65000] = {value}; }};\n"),
        ),
    ]);
    folder.says("makesdna generate many.h --out g", 2, "more than the limit of 8 MiB");
    folder.run(
        "makesdna inspect deep.h --json > dna.json && makesdna generate deep.h --out g --emit rust,c",
        0,
    );
    folder.says("makesdna diff deep.h dna.json", 0, "no changes");
    folder.says("makesdna headers deep.h --lang c", 2, "too many structs in each other");
}

#[test]
fn a_large_file_is_compared_in_little_memory_and_recovered_or_refused() {
    let folder = Folder::with([("a.blend", mesh(8_000_000))]);
    folder.says("ulimit -v 350000 && makesdna diff --data a.blend a.blend", 0, "no changes");
    folder.says("ulimit -v 400000 && makesdna blend recover a.blend --dry-run", 2, "memory");
}
