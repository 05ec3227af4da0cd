//! No job is quadratic, and no nesting overflows the stack.

use dna_headers::dna::VmdIkState;
use dna_headers::vmd::{Motion, Property};

use makesdna_tests::blend_writer::with_paths;

use crate::Folder;
use crate::inputs::{RUST_STRUCT, bones, lines, nested};

#[test]
fn rust_that_is_nested_too_deeply_is_refused() {
    let links = [
        "!",
        "if true { 1 } else ",
        "{1}+",
        "|a,b|",
        "{1} as u8 + ",
        "#[a] |a,b|",
        "&&a::<b,",
        "return ",
        "a = ",
    ];
    let constants =
        links.map(|link| format!("pub const X: i32 = {}{{ 1 }};\n{RUST_STRUCT}", link.repeat(20_000)));
    let generics = format!(
        "#[repr(C)]\npub struct A {{ pub a: {}i32{} }}\n",
        "P<fn()->u8,".repeat(20_000),
        ">".repeat(20_000)
    );
    for text in constants.into_iter().chain([generics]) {
        Folder::with([("a.rs", text)]).says("makesdna inspect a.rs", 2, "nested too deeply");
    }
}

#[test]
fn rust_that_is_long_or_just_within_the_limit_is_read() {
    let deep = lines(&format!("pub const C@: i32 = {}1;", "!".repeat(900)), 0..30);
    let long = format!(
        "#[repr(u32)] pub enum E {{ {} }} impl A {{ {} }}",
        lines("I@ = @ << 1 | 1,", 0..2000),
        lines("/// Text.\nfn f@<T>() {}", 0..2000)
    );
    let pairs = "#[repr(C)] pub struct P<A, B>(Ptr<A>, Ptr<B>); pub type T0 = u8;".to_owned()
        + &lines("pub type T@ = P<T^, T^>;", 1..60);
    Folder::with([("a.rs", [deep, long, pairs, RUST_STRUCT.into()].concat())]).says(
        "makesdna inspect a.rs",
        0,
        "struct A",
    );
}

#[test]
fn a_value_that_is_too_deep_to_print_is_refused() {
    let folder = Folder::with([("a.blend", nested(&format!("a{}", "[1]".repeat(16)), 998, 1))]);
    folder.says("makesdna dump a.blend", 2, "ask for a part of it");
    folder.says("makesdna get a.blend 'S998[0]'", 2, "ask for a part of it");
}

#[test]
fn large_schemas_are_compared() {
    let members = lines("int m@;", 0..10).replace('\n', " ");
    let folder = Folder::with([
        ("old.h", lines(&format!("struct S@ {{ {members}}};"), 0..6000)),
        ("new.h", lines(&format!("struct T@ {{ {members}}};"), 0..6000)),
        ("enum.h", format!("enum E {{\n{}}};\nstruct A {{ enum E a; }};\n", lines("I@,", 0..60_000))),
        (
            "wide.h",
            format!(
                "struct A {{\n{}{}}};\n",
                lines("char m@;", 0..16_000),
                lines("unsigned b@ : 1;", 0..16_000)
            ),
        ),
    ]);
    folder.says("makesdna diff old.h new.h", 0, "12000 change(s), 6000 with loss");
    folder.says("makesdna diff enum.h enum.h && makesdna diff wide.h wide.h", 0, "no changes\nno changes");
}

#[test]
fn long_motions_are_joined_trimmed_and_renamed() {
    let mut switches = Motion::default();
    for frame in 0..40_000 {
        let ik = vec![VmdIkState {
            name: switches.encoding.encode(&format!("ik{frame}")).unwrap(),
            enabled: true.into(),
        }];
        switches.properties.push(Property { frame, visible: true.into(), ik });
    }
    let folder = Folder::with([
        ("part.vmd", bones((0..1000).map(|key| (format!("b{}", key % 100), key / 100 * 2)))),
        ("ik.vmd", switches.to_bytes().unwrap()),
        ("bones.vmd", bones((0..40_000).map(|key| (format!("bone{key}"), 0)))),
        ("map.csv", lines("bone@,x@", 0..40_000).into()),
    ]);
    folder.says(
        "makesdna vmd merge --append $(yes part.vmd | head -300) -o a.vmd && makesdna vmd info a.vmd",
        0,
        "300000 keys",
    );
    folder.run("makesdna vmd trim ik.vmd --from 39999 --to 40000 -o a.vmd", 0);
    assert_eq!(Motion::open(folder.path("a.vmd")).unwrap().properties[0].ik.len(), 40_000);
    folder.says(
        "makesdna vmd rename bones.vmd --map map.csv -o a.vmd && makesdna vmd info a.vmd",
        0,
        "x39999",
    );
}

#[test]
fn a_macro_that_runs_away_costs_no_other_constant() {
    let folder = Folder::with([(
        "a.h",
        format!(
            "#define M0 1\n{}#define LATER 7\nstruct A {{ int a[LATER]; }};\n",
            lines("#define M@ (M^ + M^)", 1..31)
        ),
    )]);
    folder.says("makesdna generate a.h --out g", 0, "`M30` expands to too much text");
    assert!(folder.text("g/dna.rs").contains("LATER"));
}

#[test]
fn a_chain_of_names_is_followed_and_a_long_name_has_its_place() {
    let folder = Folder::with([
        (
            "chain.h",
            format!("typedef int T0;\n{}struct A {{ T5000 a; }};\n", lines("typedef T^ T@;", 1..5001)),
        ),
        (
            "chain.rs",
            format!(
                "pub const C0: usize = 1;\n{}#[repr(C)] pub struct A([u8; C500]);",
                lines("pub const C@: usize = C^ + 1;", 1..501)
            ),
        ),
        ("long.h", format!("struct A {{\n  int {};\n}};\n", "a".repeat(1025))),
    ]);
    folder.says("makesdna inspect chain.h", 0, "struct A: size 4");
    folder.says("makesdna inspect chain.rs", 0, "struct A: size 501");
    folder.says("makesdna inspect long.h", 2, "long.h:2:7");
}

#[test]
fn many_images_are_found_and_set_by_name() {
    let images: Vec<_> = (0..4000).map(|at| (format!("m{at}"), format!("//old/{at}/diffuse.png"))).collect();
    let images: Vec<_> = images.iter().map(|(name, path)| (&**name, &**path)).collect();
    let folder = Folder::with([("a.blend", with_paths(&images))]);
    (0..4000).for_each(|at| folder.write(&format!("new/{at}/diffuse.png"), ""));
    folder.says(
        "makesdna blend remap a.blend --find new -o b.blend | tail -1",
        0,
        "//old/3999/diffuse.png -> //new/3999/diffuse.png",
    );
    folder.run(r#"makesdna set a.blend $(seq -f 'Image["m%g"].source=2' 0 3999) -o b.blend"#, 0);
    folder.says("makesdna get b.blend 'Image[3999].source'", 0, "2");
}
