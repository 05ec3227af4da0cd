//! The rows of `docs/limits.md`: an input at the limit is read, and one past it is refused.

use makesdna_tests::blend_writer::with_paths;

use crate::Folder;
use crate::inputs::{RUST_STRUCT, lines, mesh};

/// `text` makes a header of a size, which is tried at `limit` and one past it.
#[track_caller]
fn holds(name: &'static str, limit: usize, words: &str, text: impl Fn(usize) -> String) {
    Folder::with([(name, text(limit))]).says(&format!("makesdna diff {name} {name}"), 0, "no changes");
    let said = Folder::with([(name, text(limit + 1))]).run(&format!("makesdna inspect {name}"), 2);
    assert!(said.contains(words) && said.contains(name), "{said:.2000}");
}

fn each(template: &str, first: i32, end: usize) -> String {
    lines(template, first..end as i32)
}

#[test]
fn of_a_struct() {
    holds("a.h", 65_535, "65535 bytes", |len| format!("struct A {{ char a[{len}]; }};"));
    holds("a.h", 16, "16 dimensions", |rank| format!("struct A {{ char a{}; }};", "[1]".repeat(rank)));
    holds("a.h", 15, "alignment", |power| format!("struct A {{ _Alignas(1 << {power}) char a; }};"));
    holds("a.h", 1000, "1000 deep", |depth| {
        format!("struct S0 {{ char a; }};\n{}", each("struct S@ { struct S^ a; };", 1, depth))
    });
    holds("a.h", 21, "4194304 values", |depth| {
        format!("union U0 {{ char a; }};\n{}", each("union U@ { union U^ a, b; };", 1, depth))
    });
}

#[test]
fn of_c() {
    holds("a.h", 248, "nested over 500", |depth| {
        format!("struct A {{ char a[{}1{}]; }};", "(".repeat(depth), ")".repeat(depth))
    });
    holds("a.h", 200, "too much text", |depth| {
        format!("#define M0 1\n{}struct A {{ char a[M{depth}]; }};", each("#define M@ M^", 1, depth + 1))
    });
    let folder = Folder::with([("a.h", "#include \"1.h\"\nstruct A { T a; };\n")]);
    (1..=201).for_each(|at| folder.write(&format!("{at}.h"), format!("#include \"{}.h\"\n", at + 1)));
    folder.says("makesdna inspect a.h", 2, "includes are nested too deeply");
    folder.says("echo 'typedef int T;' > 200.h && makesdna inspect a.h", 0, "struct A");

    folder.write("often.h", " ".repeat(1 << 20));
    folder.write("a.h", "#include \"often.h\"\n".repeat(20) + "struct A { int a; };\n");
    folder.says("makesdna inspect a.h", 2, "repeated too often");
    folder.says("truncate -s 65M a.h && makesdna inspect a.h", 2, "64 MiB");
}

#[test]
fn of_rust() {
    holds("a.rs", 100, "100 deep", |depth| "pub mod a {".repeat(depth) + RUST_STRUCT + &"}".repeat(depth));
    holds("a.rs", 1000, "imported whole", |count| each("pub mod m@ {} use m@::*;", 0, count) + RUST_STRUCT);
    holds("a.rs", 1000, "over 1000 names", |len| {
        let chain = each("pub const C@: usize = C^ * 1;", 1, len);
        format!("pub const C0: usize = 1;\n{chain}#[repr(C)] pub struct A([u8; C{}]);", len - 1)
    });
}

#[test]
fn of_generic_structs() {
    let uses = each("#[repr(C)] pub struct S@(G<@>);", 0, 20_001);
    let folder = Folder::with([("a.rs", format!("#[repr(C)] pub struct G<const N: usize>(u8);\n{uses}"))]);
    folder.says("makesdna inspect a.rs", 2, "too many instances");
}

#[test]
fn of_a_path() {
    let folder = Folder::with([("a.blend", mesh(1))]);
    folder.says(&format!("makesdna get a.blend 'Mesh{}'", "[*]".repeat(17)), 2, "at most 16");
}

#[test]
fn of_libraries() {
    let links: Vec<_> = (0..10_001).map(|at| (format!("m{at}"), format!("a@//{at}.blend"))).collect();
    let links: Vec<_> = links.iter().map(|(name, link)| (&**name, &**link)).collect();
    let folder = Folder::with([("many.blend", with_paths(&links))]);
    // Those that are missing do not count.
    folder.says("makesdna blend deps many.blend --check", 1, "10000.blend");
    let library = with_paths(&[("a", "//a.png")]);
    (0..10_001).for_each(|at| folder.write(&format!("{at}.blend"), &library));
    folder.says("makesdna blend deps many.blend", 2, "over 10000 libraries");
}
