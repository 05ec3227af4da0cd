//! A stranger's text stays text.

use crate::Folder;
use crate::inputs::{FIRST, blend, block, bones, declare, id};

/// A terminal that obeys it changes its window's title.
const TITLE: &str = "\x1b]0;TITLE\x07";

#[test]
fn no_control_character_reaches_the_terminal() {
    let structs =
        [declare("Object", 88, &[("ID", "id")]), declare(&format!("A{TITLE}\u{9b}"), 4, &[("int", "a")])];
    let folder = Folder::with([
        ("a.blend", blend(&structs, &block(b"OB\0\0", 4096, FIRST, 1, &id(&format!("OBx{TITLE}\u{9b}"))))),
        ("plain.blend", blend(&[], &[])),
        ("a.vmd", bones([(TITLE.into(), 0)])),
        ("long.csv", format!("type,name,frame,weight\nmorph,{TITLE}{TITLE},0,1\n").into()),
        ("odd/\x1b]0;TITLE\x07.blend", Vec::new()),
        ("odd/\x1b]0;TITLE\x07.h", format!("#error {TITLE}\u{9b}\n").into()),
    ]);
    for (command, status) in [
        ("get a.blend 'Object[\"y\"]'", 2),
        ("get a.blend 'Object[0].id.name'", 0),
        ("dump a.blend", 0),
        ("diff a.blend plain.blend", 0),
        ("inspect a.blend", 0),
        ("headers a.blend --lang c", 0),
        ("headers a.blend --lang rust", 0),
        ("vmd info a.vmd", 0),
        ("vmd sample a.vmd --bone q --frame 0", 2),
        ("vmd rename a.vmd q=r -o b.vmd", 2),
        ("vmd info long.csv", 2),
        ("ls odd", 2),
        ("inspect odd --debug 4", 2),
    ] {
        let text = folder.run(&format!("makesdna {command}"), status);
        assert!(text.contains("TITLE") && !text.contains(['\x1b', '\x07', '\u{9b}']), "{command}: {text:?}");
    }
    let name: String =
        serde_json::from_str(&folder.run("makesdna get a.blend 'Object[0].id.name'", 0)).unwrap();
    assert!(name.ends_with(&format!("x{TITLE}\u{9b}")));
}

#[test]
fn no_c_comment_swallows_the_next_line() {
    let folder = Folder::with([
        ("a.blend", blend(&[declare("A", 12, &[("int", "a"), ("int", "b\\"), ("int", "c")])], &[])),
        ("a.h", "struct A {\n  int a;\n  int b; /* what??/ */\n  int c; /* and \\ */\n};\n".into()),
    ]);
    for input in ["a.blend", "a.h"] {
        let check = "echo '_Static_assert(sizeof(A) == 12, \"\");' >> b.c && ${CC:-cc} -std=c11 -c b.c";
        folder.run(&format!("makesdna headers {input} --lang c > b.c && {check}"), 0);
    }
}

#[test]
fn no_direction_mark_reaches_generated_rust() {
    let rna = "/// Left \u{202e} right.\npub struct A {\n    /// Up \u{2066} down.\n    pub a: _,\n}\n";
    let folder = Folder::with([
        ("a.h", "/* left \u{202e} right */\nstruct A { int a; };\n#define T \"\u{202e}\"\n"),
        ("list.txt", "rna_a.rs"),
        ("rna_a.rs", rna),
    ]);
    folder
        .run("makesdna generate a.h --out g --rna list.txt && makesdna headers a.h --lang rust > g/a.rs", 0);
    for name in ["g/dna.rs", "g/rna.rs", "g/a.rs"] {
        let code = folder.text(name);
        assert!(code.contains("right") && !code.contains(['\u{202e}', '\u{2066}']), "{code}");
    }
}

#[test]
fn a_colon_in_a_depfile_is_escaped() {
    let folder = Folder::with([("co:lon/a.h", "struct A { int a; };\n")]);
    folder.run("makesdna generate co:lon/a.h --out g --depfile d.d", 0);
    assert!(folder.text("d.d").contains("/co\\:lon/a.h"));
}

#[test]
fn a_path_that_c_cannot_include_is_refused() {
    let folder = Folder::with([("a\"b.h", "struct A { int a; };")]);
    folder.says("makesdna generate a*.h --out g --emit c", 2, "C cannot include it");
    folder.run("makesdna generate a*.h --out g --emit rust", 0);
}
