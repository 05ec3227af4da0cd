//! The C compiler takes the C outputs.

use std::fs;
use std::process::Command;

use makesdna::{Builder, Format};
use makesdna_tests::outside::{c_compiler, succeed};

#[test]
fn the_c_outputs_compile_for_mixed_headers_and_catch_a_changed_one() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("a.h", "typedef struct { char c[N]; Inner inner; Kind kind; } Outer;");
    write("b.rs", "const N: usize = 3; #[repr(u8)] enum Kind { A = 0 } #[repr(C, packed(2))] struct Inner { a: u8, b: f64 }
                   #[repr(C)] struct Top { outer: Outer, list: ListBase }");
    write("main.c", "#include <stdio.h>\n#include \"dna_type_offsets.h\"\nextern const unsigned char DNAstr[]; extern const int DNAlen;
                     int main(void) { printf(\"%.4s %d %d\", DNAstr, DNAlen, SDNA_TYPE_FROM_STRUCT(Top)); }");
    let builder = Builder::new().header(folder.path().join("a.h")).header(folder.path().join("b.rs"));
    let summary = builder.out_dir(folder.path()).emit([Format::C]).generate().unwrap();
    succeed(c_compiler().current_dir(folder.path()).args([
        "-Wall",
        "-Werror",
        "main.c",
        "dna.c",
        "dna_verify.c",
        "-o",
        "main",
    ]));
    let printed = succeed(&mut Command::new(folder.path().join("main")));
    assert_eq!(printed, format!("SDNA {} 3", summary.schema().to_bytes().len()));

    write("a.h", "typedef struct { char c[N + 2]; Inner inner; Kind kind; } Outer;");
    let output = c_compiler().current_dir(folder.path()).args(["-c", "dna_verify.c"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("another offset for inner"));
}

#[test]
fn the_checks_compile_beside_a_headers_own_bool_and_integers() {
    let folder = tempfile::tempdir().unwrap();
    let header = "typedef enum { false, true } bool; typedef unsigned long uint32_t;
                  union U { bool b; uint32_t n; }; struct A { bool on : 1; union { union U u; char c; }; int tail[]; };";
    fs::write(folder.path().join("a.h"), header).unwrap();
    let builder = Builder::new().header(folder.path().join("a.h")).header("headers/real.rs");
    builder.out_dir(folder.path()).emit([Format::C]).generate().unwrap();
    succeed(c_compiler().current_dir(folder.path()).args([
        "-std=c11",
        "-Wall",
        "-Werror",
        "-c",
        "dna_verify.c",
    ]));
}
