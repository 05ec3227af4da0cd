//! The C compiler is the judge of every size and offset.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use makesdna::{Builder, Format};
use makesdna_tests::outside::{c_compiler, succeed};
use proptest::prelude::*;

const TYPES: [&str; 16] = [
    "char",
    "signed char",
    "unsigned char",
    "bool",
    "short",
    "unsigned short int",
    "int",
    "unsigned",
    "float",
    "double",
    "long long",
    "uint64_t",
    "int32_t",
    "enum Plain",
    "Small",
    "vec3",
];
const DECLARATORS: [&str; 10] =
    ["@", "@", "@", "*@", "**@", "@[3]", "@[2][N]", "*@[0x2]", "(*@)[4]", "@[(N << 1) - LAST]"];
const PRELUDE: &str = "#include <stdbool.h>\n#include <stdint.h>\n#define N 3\nenum Plain { FIRST, LAST };
typedef enum __attribute__((packed)) { TINY = 300 } Small;\ntypedef float vec3[3];\n";

/// For each struct: how it is packed, and for each declaration its type and its declarators.
type Shapes = Vec<(u8, Vec<(usize, Vec<usize>)>)>;

fn header(shapes: &Shapes) -> String {
    let mut text = String::from(PRELUDE);
    for (index, (packing, declarations)) in shapes.iter().enumerate() {
        if *packing < 4 {
            writeln!(text, "#pragma pack(push, {})", 1 << packing).unwrap();
        }
        text += "typedef struct {\n";
        for (line, (ty, declarators)) in declarations.iter().enumerate() {
            let name = |at: usize| format!("m{line}_{at}");
            let names: Vec<_> = declarators
                .iter()
                .enumerate()
                .map(|(at, &d)| DECLARATORS[d].replace('@', &name(at)))
                .collect();
            match (TYPES.get(*ty), index) {
                (Some(ty), _) => writeln!(text, "  {ty} {};", names.join(", ")),
                (None, 0) => writeln!(text, "  int (*{})(void *, int);", name(0)),
                (None, _) => writeln!(text, "  S{} {};", ty % index, name(0)),
            }
            .unwrap();
        }
        writeln!(text, "}} {} S{index};", if *packing == 4 { "__attribute__((packed))" } else { "" })
            .unwrap();
        text += if *packing < 4 { "#pragma pack(pop)\n" } else { "" };
    }
    text
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(40))]

    #[test]
    fn the_c_compiler_agrees_with_every_size_and_offset(shapes in prop::collection::vec(
        (0..12_u8, prop::collection::vec((0..TYPES.len() + 2, prop::collection::vec(0..DECLARATORS.len(), 1..3)), 1..7)),
        1..20,
    )) {
        let text = header(&shapes);
        let dna = Builder::new().header_text("random.h", &text).load().unwrap();
        let (mut program, mut expected) = (text + "#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n", String::new());
        for entry in dna.schema().structs().filter(|entry| entry.name().starts_with('S')) {
            let s = entry.name();
            writeln!(program, "printf(\"{s} %zu %zu\\n\", sizeof({s}), _Alignof({s}));").unwrap();
            writeln!(expected, "{s} {} {}", entry.size(), entry.align()).unwrap();
            for member in entry.data_members() {
                let m = member.name();
                writeln!(program, "printf(\"{m} %zu %zu\\n\", offsetof({s}, {m}), sizeof((({s} *)0)->{m}));").unwrap();
                writeln!(expected, "{m} {} {}", member.offset(), member.size()).unwrap();
            }
        }
        prop_assert_eq!(expected.matches('S').count(), shapes.len());
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("main.c"), program + "}\n").unwrap();
        succeed(c_compiler().current_dir(folder.path()).args(["main.c", "-o", "main"]));
        prop_assert_eq!(succeed(&mut Command::new(folder.path().join("main"))), expected);
    }
}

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
