//! Which definition a name means, and arithmetic in the operands' types. The values are gcc's and rustc's.

use makesdna::{Dna, Output};

use crate::{builder, members};

fn load(name: &str, text: &str) -> Dna {
    builder().header_text(name, text).load().unwrap()
}

fn sizes<const N: usize>(dna: &Dna, names: [&str; N]) -> [usize; N] {
    names.map(|name| dna.schema().require_struct(name).unwrap().size())
}

fn code(dna: &Dna) -> String {
    String::from_utf8(dna.render(Output::Rust).unwrap()).unwrap()
}

#[test]
fn a_name_means_its_nearest_definition() {
    let dna = load(
        "a.hpp",
        "constexpr int N = 1;
         struct A { enum { N = 2 }; char v[N]; };
         struct B { static constexpr int M = 3, N = 8; char v[N]; struct Inner { char v[N]; }; };
         struct C { char v[N]; };
         namespace x { struct Early { char v[N]; }; constexpr int N{5}; struct D { char v[N]; }; }
         namespace y { namespace x { enum { N = 7 }; } struct E { char v[x::N]; }; }
         namespace x { struct F { char v[N + A::N + y::x::N]; }; }",
    );
    assert_eq!(sizes(&dna, ["A", "B", "Inner", "C", "Early", "D", "E", "F"]), [2, 8, 8, 1, 1, 5, 7, 14]);
    assert!(code(&dna).contains("pub const N: i32 = 1;"));
}

#[test]
fn each_header_means_its_own_constant_and_a_third_must_not_guess() {
    let both = builder()
        .header_text("a.h", "enum { N = 2 }; struct A { char v[N]; };")
        .header_text("b.rs", "pub const N: usize = 8; #[repr(C)] struct B { v: [u8; N] }");
    let dna = both.load().unwrap();
    assert_eq!(sizes(&dna, ["A", "B"]), [2, 8]);
    assert!(code(&dna).contains("pub const N: usize = 8;"));
    let unclear = both.header_text("c.h", "enum { N = 3 };").header_text("d.h", "struct D { char v[N]; };");
    assert!(unclear.load().unwrap_err().to_string().contains("`N` has more than one value"));
}

#[test]
fn an_alias_can_differ_only_between_scopes() {
    let scoped = load("a.hpp", "struct A { typedef char V[2]; V v; }; struct B { typedef char V[3]; V v; };");
    assert_eq!(sizes(&scoped, ["A", "B"]), [2, 3]);
    let header = "typedef char V[2]; typedef char V[3]; struct B { V v; };";
    let error = builder().header_text("a.hpp", header).load().unwrap_err();
    assert!(error.to_string().contains("`V` is defined twice"), "{error}");
}

#[test]
fn c_arithmetic_follows_the_operands_types() {
    let cases: [(&str, i128); 18] = [
        ("~(1u << 3)", 4_294_967_287),
        ("0xFFFFFFFFu << 8", 4_294_967_040),
        ("0u - 1", 4_294_967_295),
        ("-1 < 0u", 0),
        ("-1 < 0", 1),
        ("-1L < 0u", 1),
        ("1 << 31", -2_147_483_648),
        ("~0xFFFFFFFF", 0),
        ("~4294967295", -4_294_967_296),
        ("UINT32_MAX + 1u", 0),
        ("~(uint8_t)1", -2),
        ("(unsigned long)-1 >> 60", 15),
        ("(size_t)-1 >> 62", 3),
        ("sizeof(int) - 5 > 0", 1),
        ("1 ? -1 : 0u", 4_294_967_295),
        ("UINT64_C(1) << 40", 1_099_511_627_776),
        ("WIDE << 40", 1_099_511_627_776),
        ("NARROW + 1", 256),
    ];
    for (expression, value) in cases {
        let header = format!(
            "static const uint64_t WIDE = 1; static const uint8_t NARROW = ~0; struct A {{ int a; }};\n#define VALUE ({expression})"
        );
        let code = code(&load("a.h", &header));
        let line = code.lines().find(|line| line.contains("const VALUE")).expect(expression);
        assert!(line.replace('_', "").ends_with(&format!("= {value};")), "{expression}: {line}");
    }
}

#[test]
fn an_enum_is_as_wide_as_its_items_types_need() {
    let dna = load(
        "a.h",
        "typedef enum { TOP = 1 << 31, ALL = ~0 } E; typedef enum { HIGH = 1u << 31, LESS = -1 } F;
         struct A { E e; }; struct B { F f; }; struct C { uint8_t mask = ~(1u << 3); };",
    );
    assert_eq!(sizes(&dna, ["A", "B"]), [4, 8]);
    assert_eq!(*dna.schema().require_struct("C").unwrap().default_bytes(), [0xf7]);
}

/// The generator must give each expression the value that this compiler gives it.
macro_rules! agrees_with_rustc {
    ($($ty:ty = $value:expr;)*) => {$({
        const VALUE: $ty = $value;
        let (ty, text) = (stringify!($ty), stringify!($value));
        let dna = load("a.rs", &format!(
            "const K: {ty} = {text}; #[repr({ty})] enum E {{ #[default] I = {text} }}
             #[repr(C)] struct A {{ #[dna(default = K)] k: {ty}, #[dna(default = {text})] d: {ty}, e: E }}"
        ));
        assert_eq!(*dna.schema().require_struct("A").unwrap().default_bytes(), VALUE.to_le_bytes().repeat(3), "{text}");
    })*};
}

#[test]
#[allow(clippy::nonminimal_bool, clippy::unnecessary_cast)]
fn rust_arithmetic_follows_the_inferred_types() {
    agrees_with_rustc! {
        u32 = !0u32 >> 28;
        u32 = !0 >> 1;
        u64 = !0 / 2;
        u8 = !0 >> 4;
        u8 = 0xFF << 4;
        i8 = 1 << 7;
        i16 = !0 >> 4;
        u32 = (!0 >> 28) as u32;
        u64 = (1 << 31) as u64;
        u64 = 4_000_000_000 as u64;
        u16 = (!0 ^ 1u8) as u16;
        u8 = !true as u8;
        u32 = if !0 > 1u8 { 1 } else { 2 };
        u32 = 100u32.div_ceil(8) + 2u32.pow(3) + 5u32.next_multiple_of(4);
    }
}

#[test]
fn rust_lengths_take_methods_and_conditions() {
    let dna = load(
        "a.rs",
        "const N: usize = 9; #[repr(C)] struct A { a: [u8; (!0u8 >> 4) as usize], b: [u8; N.min(4)],
         c: [u8; N.max(4)], d: [u8; align_of::<[u16; 3]>()], e: [u8; if N < 2 { 1 } else if N < 10 { 3 } else { 5 }],
         f: [u8; !0 >> 62], g: [u8; N.div_ceil(2)] }",
    );
    let expected = "uchar a[15]; uchar b[4]; uchar c[9]; uchar d[2]; uchar e[3]; uchar f[3]; uchar g[5]";
    assert_eq!(members(dna.schema(), "A"), expected);
    let overflow = builder().header_text("a.rs", "const A: u8 = (200 + 100) / 2;").load().unwrap_err();
    assert!(overflow.to_string().contains("no result"), "{overflow}");
}

#[test]
fn sizeof_takes_strings_and_members() {
    let dna = load(
        "a.h",
        "#define MAGIC \"RI\" \"FF\"\nstruct H { int a; char b[6]; }; struct G { struct H h; };
         struct A { char m[sizeof(MAGIC) - 1], b[sizeof(((struct H *)0)->b)], a[sizeof(((struct G *)0)->h.a)]; };",
    );
    assert_eq!(members(dna.schema(), "A"), "char m[4]; char b[6]; char a[4]");
}
