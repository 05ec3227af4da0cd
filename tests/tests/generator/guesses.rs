//! A layout that rests on something unread or unknown gets one warning, and no other layout gets any.

use makesdna::Builder;

use crate::builder;

fn assert_guess(builder: Builder, line: usize, cause: &str) {
    let dna = builder.load().unwrap();
    let [warning] = dna.warnings() else { panic!("{cause}: {:?}", dna.warnings()) };
    assert!(warning.message().contains(cause) && warning.place().unwrap().1 == line, "{warning}");
    assert_eq!(builder.strict(true).load().unwrap_err().diagnostics()[0].message(), warning.message());
}

#[test]
fn a_guess_of_the_preprocessor_follows_what_it_decided() {
    for (line, cause, text) in [
        (3, "`WIDE`", "struct A { int a;\n#ifdef WIDE\nint b;\n#endif\n};"),
        (
            3,
            "`LEVEL`",
            "struct A { int a;\n#if LEVEL < 2\nint b;\n#endif\n}; struct B { int a;\n#if LEVEL\n#endif\n};",
        ),
        (
            2,
            "`LEN`",
            "#ifndef LEN\n#define LEN 4\n#endif\n#define TWICE (2 * LEN)\nstruct A { char a[TWICE]; };",
        ),
        (
            3,
            "`BIG`",
            "#define N 4\n#ifdef BIG\n#undef N\n#define N 8\n#endif\nenum { M = N };\nstruct A { char a[M]; };",
        ),
        (
            2,
            "`BIG`",
            "#ifdef BIG\ntypedef double real;\n#else\ntypedef float real;\n#endif\nstruct A { real a; };",
        ),
        (2, "`PACKED`", "#ifndef PACKED\n#define PACKED\n#endif\nstruct A { int a; } PACKED;"),
        (2, "`PACKED`", "#ifndef PACKED\n#define PACKED\n#endif\nstruct A { PACKED int a; };"),
        (2, "`TIGHT`", "#ifdef TIGHT\n#pragma pack(1)\n#endif\nstruct A { int a; };"),
        (
            2,
            "`GCC`",
            "#ifdef GCC\n#define P __attribute__((packed))\n#else\n#define P\n#endif\nstruct A { int a; } P;",
        ),
        (
            3,
            "whether there is a <extra.h>",
            "struct A { int a;\n#if __has_include(<extra.h>)\nint b;\n#endif\n};",
        ),
        (3, "`__has_builtin(rare)`", "struct A { int a;\n#if __has_builtin(rare)\nint b;\n#endif\n};"),
        (2, "`BYTE_ALIGNED` looks like a macro", "struct A { int a; } BYTE_ALIGNED;"),
        (2, "`ALIGNED` looks like a macro", "struct A { int a; } ALIGNED(16);"),
        (2, "`TIGHT` looks like a macro", "TIGHT struct A { int a; };"),
        (2, "`PACK_PUSH` looks like a macro", "PACK_PUSH(1);\nint f(void);\ntypedef struct { int a; } A;"),
        (2, "may pack the structs", "#include <pack_on.h>\nstruct A { int a; };"),
    ] {
        assert_guess(builder().header_text("a.h", format!("#include <vendor.h>\n{text}")), line, cause);
    }
    assert_guess(
        builder().header_text(
            "a.h",
            "#include <stdio.h>\nstruct A { int a;\n#ifdef __GLIBC__\nint b;\n#endif\n};",
        ),
        3,
        "GLIBC",
    );
}

#[test]
fn what_no_unread_header_can_change_is_no_guess() {
    for text in [
        "#include <stdint.h>\nstruct A { int a;\n#ifdef MY_FEATURE\nint b;\n#endif\n};",
        "#include <vendor.h>\n#ifndef A_H\n#define A_H\nstruct A { int a; };\n#endif",
        "#include <vendor.h>\n#ifdef VERBOSE\nvoid trace(void);\n#endif\nstruct A { int a; };\n#ifdef X\n#define UNUSED 1\n#endif",
        "#include <vendor.h>\nstruct A { int a;\n#if defined(_WIN32) && WIDE\nint b;\n#elif defined __cplusplus\n#endif\n};",
        "#include <vendor.h>\n#undef WIDE\nstruct A { int a;\n#ifdef WIDE\nint b;\n#endif\n};",
        "API int f(struct A *a);\nG_BEGIN_DECLS\nstruct A { int a; } packet;\nextern struct B { int b; } b;",
    ] {
        builder()
            .header_text("a.h", text)
            .strict(true)
            .load()
            .unwrap_or_else(|error| panic!("{text}\n{error}"));
    }
}

#[test]
fn a_type_that_only_its_last_part_matches_is_a_guess() {
    let beside = |name: &str, text: &str| {
        builder().header_text("math.rs", "#[repr(C)] struct Vec3([f32; 3]);").header_text(name, text)
    };
    assert_guess(beside("a.rs", "#[repr(C)] struct A { v: glam::Vec3 }"), 1, "`glam::Vec3` is taken for");
    assert_guess(
        beside("a.rs", "use crate::dna::Vec3;\n#[repr(C)] struct A { v: Vec3 }"),
        2,
        "`crate::dna::Vec3`",
    );
    assert_guess(beside("a.rs", "use glam::*;\n#[repr(C)] struct A { v: Vec3 }"), 2, "`Vec3` is taken for");
    assert_guess(beside("a.hh", "struct A { glm::Vec3 v; };"), 1, "`glm::Vec3`");
    assert_guess(
        beside("a.rs", "#[bitfield]\n#[repr(C)] struct A { v: u8 }"),
        1,
        "`#[bitfield]` is not expanded",
    );
    assert_guess(
        beside("a.rs", "#[repr(C)] struct A { v: u8, #[cfg(debug_assertions)] w: u8 }"),
        1,
        "`debug_assertions`",
    );
    for text in [
        "#[repr(C)] struct A { v: Vec3 }",
        "use crate::dna::math::Vec3 as V; #[repr(C)] struct A { v: V, p: Ptr<glam::Vec3> }",
    ] {
        beside("a.rs", &text.replace("v: V,", "v: [V; 2],")).strict(true).load().unwrap();
    }
}

#[test]
fn one_cause_gives_one_error() {
    let header = "#include <vendor.h>\nstruct A { handle a, b; char c[LEN]; }; struct B { handle a; struct A b; char c[LEN]; };";
    let error = builder().header_text("a.h", header).load().unwrap_err();
    assert_eq!(
        error.diagnostics().iter().map(|found| found.message()).collect::<Vec<_>>(),
        ["unknown type `handle`", "unknown constant `LEN`"]
    );
    assert!(error.to_string().contains("<vendor.h> was not read"), "{error}");
}

#[test]
fn an_option_that_only_the_build_knows_can_be_settled_either_way() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("src/lib.rs");
    std::fs::create_dir(folder.path().join("src")).unwrap();
    std::fs::write(folder.path().join("Cargo.toml"), "[features]\ndefault = [\"wide\"]\nwide = []").unwrap();
    let text = "#[cfg_attr(feature = \"serde\", derive(Hash))] #[repr(C)] struct A { a: u8, #[cfg(feature = \"wide\")] b: u8 }";
    std::fs::write(&path, text).unwrap();
    assert_guess(builder().header(&path), 1, "`wide`");
    for (option, size) in [("feature=\"wide\"", 2), ("not(feature)", 1)] {
        let dna = builder().header(&path).cfg(option).strict(true).load().unwrap();
        assert_eq!(dna.schema().require_struct("A").unwrap().size(), size);
    }
}

#[test]
fn data_that_is_named_like_padding_gets_a_warning() {
    let dna = builder()
        .header_text("a.h", "struct A { int _paddle, _padding_mode, _pad, _pad1, _padding2, _pad_x; };");
    assert_eq!(dna.load().unwrap().warnings().len(), 2);
}
