//! Random structs, unions and bit-fields, judged by C compilers.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use dna_runtime::reconstruct::{Plan, Rules};
use makesdna::{Builder, Catalog, Dna, Language, Target};
use makesdna_tests::c_oracle::assert_agreement;
use makesdna_tests::outside::c_compiler;
use proptest::prelude::*;

/// The first eleven can be bit-fields of up to so many bits.
const TYPES: [(&str, usize); 21] = [
    ("char", 8),
    ("signed char", 8),
    ("unsigned char", 8),
    ("_Bool", 1),
    ("short", 16),
    ("unsigned short int", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long long", 64),
    ("unsigned long long", 64),
    ("enum Plain", 32),
    ("float", 0),
    ("double", 0),
    ("Small", 0),
    ("vec3", 0),
    ("loose", 0),
    ("tiny", 0),
    ("_Complex float", 0),
    ("long", 0),
    ("__SIZE_TYPE__", 0),
    ("long double", 0),
];
const DECLARATORS: [&str; 12] =
    ["@", "@", "@", "@", "*@", "**@", "@[3]", "@[2][N]", "*@[0x2]", "(*@)[4]", "@[(N << 1) - LAST]", "@[0]"];
const PRELUDE: &str = "#define N 3\nenum Plain { FIRST, LAST };\ntypedef enum __attribute__((packed)) { TINY = 300 } Small;
typedef float vec3[3];\ntypedef int loose __attribute__((aligned(2)));\ntypedef int tiny __attribute__((mode(QI)));\n";

#[derive(Clone, Debug)]
enum Member {
    Plain {
        ty: usize,
        declarator: usize,
        attribute: u8,
    },
    Bits {
        ty: usize,
        width: usize,
        is_named: bool,
        is_packed: bool,
    },
    /// One of the structs before its own.
    Embedded(usize),
    Anonymous(Body),
}

#[derive(Clone, Debug)]
struct Body {
    is_union: bool,
    attribute: u8,
    members: Vec<Member>,
}

/// Each with its `#pragma pack`.
type Shapes = Vec<(u8, Body)>;

fn body(member: impl Strategy<Value = Member>) -> impl Strategy<Value = Body> {
    (prop::bool::weighted(0.25), 0..16_u8, prop::collection::vec(member, 1..7))
        .prop_map(|(is_union, attribute, members)| Body { is_union, attribute, members })
}

/// Only the first `types` of the types are used.
fn shapes(types: usize) -> impl Strategy<Value = Shapes> {
    let leaf = prop_oneof![
        4 => (0..types, 0..DECLARATORS.len(), 0..24_u8).prop_map(|(ty, declarator, attribute)| Member::Plain { ty, declarator, attribute }),
        5 => (0..11_usize, prop_oneof![0..9_usize, 0..65_usize], prop::bool::weighted(0.85), prop::bool::weighted(0.05))
            .prop_map(|(ty, width, is_named, is_packed)| Member::Bits { ty, width, is_named, is_packed }),
        1 => (0..100_usize).prop_map(Member::Embedded),
    ];
    let member = leaf.prop_recursive(
        2,
        8,
        3,
        |inner| prop_oneof![4 => inner.clone(), 1 => body(inner).prop_map(Member::Anonymous)],
    );
    prop::collection::vec((0..16_u8, body(member)), 1..12)
}

fn attribute(choice: u8) -> &'static str {
    [
        "__attribute__((packed))",
        "__attribute__((aligned(4)))",
        "__attribute__((aligned(32)))",
        "__attribute__((packed, aligned(2)))",
    ]
    .get(usize::from(choice))
    .unwrap_or(&"")
}

fn write_body(body: &Body, earlier: usize, count: &mut usize, text: &mut String) {
    *text += if body.is_union { "union { " } else { "struct { " };
    for member in &body.members {
        *count += 1;
        let name = format!("m{count}");
        match *member {
            Member::Plain { ty, declarator, attribute: choice } => {
                write!(
                    text,
                    "{} {} {}; ",
                    TYPES[ty].0,
                    DECLARATORS[declarator].replace('@', &name),
                    attribute(choice)
                )
            }
            Member::Bits { ty, width, is_named, is_packed } => {
                let width = width % (TYPES[ty].1 + 1);
                let name = if is_named && width > 0 { &name } else { "" };
                write!(
                    text,
                    "{} {name} : {width} {}; ",
                    TYPES[ty].0,
                    attribute(if is_packed { 0 } else { u8::MAX })
                )
            }
            Member::Embedded(_) if earlier == 0 => write!(text, "int (*{name})(void *, int); "),
            Member::Embedded(which) => write!(text, "S{} {name}; ", which % earlier),
            Member::Anonymous(ref inner) => {
                write_body(inner, earlier, count, text);
                write!(text, "; ")
            }
        }
        .unwrap();
    }
    write!(text, "}} {}", attribute(body.attribute)).unwrap();
}

fn header(shapes: &Shapes) -> String {
    let mut text = String::from(PRELUDE);
    for (index, (packing, body)) in shapes.iter().enumerate() {
        let pack = if *packing < 4 { (1 << packing).to_string() } else { String::new() };
        write!(text, "#pragma pack({pack})\ntypedef ").unwrap();
        write_body(body, index, &mut 0, &mut text);
        writeln!(text, " S{index};").unwrap();
    }
    text + "#pragma pack()\n"
}

fn judge(shapes: &Shapes, target: Target, compiler: &mut Command) -> Dna {
    let (mut text, folder) = (header(shapes), tempfile::tempdir().unwrap());
    // Microsoft's compiler lets no typedef lower an alignment, and clang copies that except for arrays.
    if format!("{target:?}").contains("msvc") {
        text = text.replace("loose __attribute__((aligned(2)))", "loose __attribute__((aligned(4)))");
    }
    let path = folder.path().join("random.h");
    fs::write(&path, &text).unwrap();
    let dna = Builder::new().target(target).header(&path).load().unwrap_or_else(|error| panic!("{error}"));
    let structs = (0..shapes.len())
        .map(|index| (format!("S{index}"), dna.schema().require_struct(&format!("S{index}")).unwrap()));
    let structs: Vec<_> = structs.collect();
    if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| assert_agreement(compiler, &path, &structs)))
        .is_err()
    {
        panic!("{compiler:?} disagrees on:\n{text}");
    }
    dna
}

proptest! {
    #![proptest_config(makesdna_tests::seeded::config(60))]

    #[test]
    fn the_c_compiler_agrees_with_every_size_offset_and_bit(shapes in shapes(TYPES.len())) {
        let dna = judge(&shapes, Target::host(), &mut c_compiler());
        prop_assert!(Catalog::from_json(&dna.catalog().to_json()).unwrap().schema() == dna.schema());

        let written = dna.catalog().headers(Language::C, &[]).unwrap();
        let again = Builder::new().header_text("again.h", &written).load().unwrap_or_else(|error| panic!("{error}"));
        for entry in dna.schema().structs().skip(1) {
            let other = again.schema().require_struct(entry.name()).unwrap();
            let places = [entry, other].map(|entry| {
                let members = entry.declared_members().filter(|member| !member.is_padding());
                let mut places: Vec<_> = members.map(|m| (m.name(), m.offset(), m.size(), m.bit_range().map(|bits| bits.start))).collect();
                places.sort();
                (entry.size(), entry.align(), places)
            });
            prop_assert_eq!(&places[0], &places[1], "{}\n{}", header(&shapes), written);
            prop_assert!(Plan::new(entry, other, Rules::Native).risks().is_empty(), "{}\n{}", header(&shapes), written);
        }
    }

    /// With this flag the host's gcc places bit-fields as mingw's does. `long` and what follows it differ there.
    #[test]
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    fn gcc_agrees_with_the_bit_fields_of_mingw(shapes in shapes(18)) {
        let target: Target = "x86_64-pc-windows-gnu".parse().unwrap();
        let loaded = Builder::new().target(target.clone()).header_text("a.h", header(&shapes)).load();
        prop_assume!(!loaded.is_err_and(|error| error.to_string().contains("aligned member after a bit-field")));
        judge(&shapes, target, c_compiler().arg("-mms-bitfields"));
    }

    #[test]
    #[ignore = "needs `clang`; CI runs it"]
    fn clang_agrees_for_other_targets(shapes in shapes(TYPES.len() - 2), with_long_double in any::<bool>()) {
        let mut shapes = shapes;
        shapes[0].1.members.extend(with_long_double.then_some(Member::Plain { ty: TYPES.len() - 1, declarator: 0, attribute: u8::MAX }));
        for triple in [
            "x86_64-pc-windows-msvc", "i686-pc-windows-msvc", "aarch64-pc-windows-msvc", "i686-unknown-linux-gnu",
            "x86_64-unknown-linux-gnux32", "aarch64-apple-darwin", "x86_64-apple-darwin", "aarch64-linux-android",
            "i686-linux-android", "armv7-unknown-linux-gnueabihf", "wasm32-unknown-unknown", "powerpc-unknown-linux-gnu",
            "powerpc64-unknown-linux-gnu", "s390x-unknown-linux-gnu", "riscv64-unknown-linux-gnu", "mips-unknown-linux-gnu",
        ] {
            judge(&shapes, triple.parse().unwrap(), Command::new("clang").arg(format!("--target={triple}")));
        }
    }
}
