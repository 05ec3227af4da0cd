//! C and C++ as people write them. The sizes and offsets are those of gcc 12 for x86_64 Linux.

use std::fs;

use makesdna::{Builder, Dna, Language, Output};
use makesdna_tests::outside::{c_compiler, succeed};

use crate::builder;

/// `size name@offset ...`, where a bit-field has its bit.
fn places(dna: &Dna, name: &str) -> String {
    let entry = dna.schema().require_struct(name).unwrap();
    let members = entry.declared_members().filter(|member| !member.is_padding());
    let place =
        |member: dna_runtime::sdna::Member<'_>| member.bit_range().map_or(member.offset(), |bits| bits.start);
    members
        .fold(entry.size().to_string(), |text, member| format!("{text} {}@{}", member.name(), place(member)))
}

fn case(name: &str) -> Builder {
    builder().source(format!("headers/cases/{name}")).include_dir("headers/cases/included")
}

#[test]
fn each_kind_of_header_has_its_layout() {
    for (file, name, expected) in [
        ("anonymous_union_in_include.h", "Reading", "24 sample@0 sensor@16"),
        (
            "second_include.h",
            "Levels",
            "28 red_low@0 green_low@4 blue_low@8 red_high@12 green_high@16 blue_high@20 flags@24",
        ),
        ("angle_include_condition.h", "Context", "24 id@0 lock@8 state@16"),
        ("trailing_macro.h", "Record", "5 tag@0 length@1"),
        ("computed_include.h", "Player", "68 name@0 score@64"),
        ("qualified_name.hh", "Marker", "24 position@0 id@16"),
        ("qualified_name.hh", "Vec", "4 x@0 y@2"),
        ("has_attribute.h", "Guarded", "8 canary@0 value@4"),
        ("has_include.h", "Options", "8 version@0 flags@4"),
        ("push_macro.h", "Inventory", "20 slots@0 gold@16"),
        ("mode_attribute.h", "Step", "2 facing@0 distance@1"),
        ("own_uint32_t.h", "Chunk", "16 length@0 kind@8"),
        ("final_with_base.hh", "Circle", "8 base@0 radius@4"),
        ("predefined_macros.h", "Build", "12 version@0 compiler_minor@4 section@8"),
        ("union.h", "Value", "24 kind@0 number@8 code@16 low@16 high@17"),
        ("bit_field.h", "Flags", "16 kind@0 visible@8 layer@9 bias@32 spill@64 after@12"),
        ("long_and_size_t.h", "Buffer", "24 kind@0 position@8 length@16"),
        ("flexible_array.h", "Packet", "4 length@0 words@4"),
        ("gnu_signed.h", "Offset", "8 shift@0 distance@4"),
        ("include_folder.h", "Pen", "8 colour@0 width@4"),
        ("rust/use_as", "Body", "24 position@0 mass@16"),
        ("rust/impl_and_fn.rs", "Size", "4 width@0 height@2"),
        ("rust/tuple_struct.rs", "Entity", "12 alive@0 id@4 cell@8"),
        ("rust/module.rs", "Line", "8 from@0 to@4"),
        ("rust/cfg.rs", "Window", "12 id@0 high@4 flags@8"),
        ("rust/usize.rs", "Span", "24 kind@0 start@8 step@16"),
        ("rust/generic.rs", "Clip", "24 frames@0 time@8"),
        ("rust/union.rs", "Value", "16 kind@0 number@8"),
        ("rust/enum_without_values.rs", "Step", "4 facing@0 distance@2"),
        ("rust/unstored_types.rs", "Score", "4 points@0"),
    ] {
        assert_eq!(places(&case(file).load().unwrap(), name), expected, "{file}");
    }
    for (file, cause) in
        [("no_structs.h", "no struct was found"), ("rust/qualified_path.rs", "unknown type `glam::Vec3`")]
    {
        assert!(case(file).load().unwrap_err().to_string().contains(cause), "{file}");
    }
}

#[test]
#[cfg(unix)]
fn a_condition_can_depend_on_the_c_library() {
    let dna = Builder::new()
        .header("headers/cases/system_include_condition.h")
        .system_includes(true)
        .load()
        .unwrap();
    assert_eq!(places(&dna, "Handle"), "12 descriptor@0 close_on_exec@4 mode@8");
}

#[test]
fn each_target_has_its_own_macros() {
    for (triple, member) in [
        ("x86_64-pc-windows-gnu", "mingw"),
        ("x86_64-pc-windows-msvc", "msvc_x64"),
        ("wasm32-unknown-unknown", "wasm32"),
        ("aarch64-linux-android", "android"),
    ] {
        let dna = case("target_macros.h").target(triple.parse().unwrap()).load().unwrap();
        assert_eq!(places(&dna, "Platform"), format!("8 always@0 {member}@4"));
    }
}

#[test]
fn a_comment_at_the_end_of_a_line_is_about_the_member_before_it() {
    let dna = case("trailing_comment.h").load().unwrap();
    let (catalog, light) = (dna.catalog(), dna.schema().require_struct("Light").unwrap());
    assert_eq!(crate::members(dna.schema(), "Light"), "float radius; float energy");
    assert_eq!(catalog.doc(light, light.find_member("radius")), Some("In metres."));
}

#[test]
fn a_floating_literal_is_a_double_unless_it_says_otherwise() {
    let code =
        String::from_utf8(case("double_constant.h").load().unwrap().render(Output::Rust).unwrap()).unwrap();
    ["HALF: f64 = 0.5", "TENTH: f64 = 0.1", "TENTH_F: f32 = 0.1"]
        .iter()
        .for_each(|line| assert!(code.contains(line), "{line}"));
}

#[test]
fn cxx_has_scopes_and_reuses_the_padding_of_some_bases() {
    let header = "struct Plain { int a; char b; }; struct Built { int a; char b; Built() {} }; struct Empty {};
        struct A : Plain { char c; }; struct B : public Built { char c; }; struct C : A { char d; }; struct D : Empty { int e; };
        namespace outer { inline namespace v2 { struct Inner { short s; using Wide = long; }; } namespace alias = v2; }
        using outer::Inner; struct E { Inner i; outer::alias::Inner::Wide w; std::array<std::array<char, 3>, 2> grid; };";
    let dna = builder().header_text("a.hpp", header).load().unwrap();
    assert_eq!(
        ["A", "B", "C", "D", "Empty", "E"].map(|name| places(&dna, name)),
        ["12 base@0 c@8", "8 a@0 b@4 c@5", "12 base@0 c@8 d@9", "4 e@0", "1", "24 i@0 w@8 grid@16"]
    );
}

#[test]
fn macros_work_as_in_the_kernel() {
    let header = "#define GROUP(tag, ...) union { struct { __VA_ARGS__ }; struct { __VA_ARGS__ } tag; }
        #define JOIN2(a, b) a##b\n#define JOIN(a, b) JOIN2(a, b)\n#define MORE(first, rest...) char first, ## rest
        #define HAS_WIDE defined(WIDE)\n#define OPTION(a, ...) short a __VA_OPT__(,) __VA_ARGS__
        struct A { GROUP(head, char x;\n#if HAS_WIDE\n long y;\n#else\n char y;\n#endif\n);
        char JOIN(spare, __LINE__); MORE(one); MORE(two, three); OPTION(four); OPTION(five, six); char unix; };";
    assert_eq!(
        places(&crate::c_header(header), "A"),
        "14 x@0 y@1 head@0 spare14@2 one@3 two@4 three@5 four@6 five@8 six@10 unix@12"
    );
}

#[test]
fn includes_are_searched_in_order_and_a_repeated_one_is_harmless() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("first/config.h", "#define A 1\n#include_next <config.h>"),
        ("second/config.h", "#define B 2"),
        ("unguarded.h", "typedef struct { char c; } Twice; enum { C = 3 };"),
        (
            "a.h",
            "#define QUOTE(x) #x\n#include <config.h>\n#include QUOTE(unguarded.h)\n#include \"unguarded.h\"\nstruct S { char a[A], b[B], c[C]; Twice d; };",
        ),
    ] {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    }
    let searching =
        builder().include_dir(folder.path().join("first")).include_dir(folder.path().join("second"));
    assert_eq!(
        places(&searching.header(folder.path().join("a.h")).load().unwrap(), "S"),
        "7 a@0 b@1 c@3 d@6"
    );
}

#[test]
fn only_the_chosen_structs_must_be_storable() {
    let header =
        "struct Bad { Unknown u; }; typedef struct tag { struct Bad *bad; struct { int x; } inner; } Good;";
    let dna = builder().header_text("a.h", header).only(["Good"]).load().unwrap();
    assert_eq!(
        dna.schema().structs().map(|entry| entry.name()).collect::<Vec<_>>(),
        ["raw_data", "tag", "tag_inner", "ListBase"]
    );
    let error = builder().header_text("a.h", header).only(["tagg"]).load().unwrap_err();
    assert!(error.diagnostics().len() == 1 && error.to_string().contains("did you mean `tag`"), "{error}");
}

#[test]
fn a_written_c_header_keeps_enums_and_defaults_and_compiles() {
    let dna = Builder::new()
        .header("headers/features.rs")
        .header("headers/features.h")
        .header("headers/parts_old.h")
        .load()
        .unwrap();
    let (written, folder) = (dna.catalog().headers(Language::C, &[]).unwrap(), tempfile::tempdir().unwrap());
    let again = Builder::new().header_text("a.h", &written).load().unwrap();
    for entry in dna.schema().structs() {
        let other = again.schema().require_struct(entry.name()).unwrap();
        assert_eq!(entry.default_bytes(), other.default_bytes(), "{}", entry.name());
        assert!(
            entry
                .declared_members()
                .filter_map(|m| m.enumeration())
                .eq(other.declared_members().filter_map(|m| m.enumeration()))
        );
    }
    assert!(!again.schema().enums().is_empty());
    fs::write(folder.path().join("a.h"), written).unwrap();
    fs::write(folder.path().join("a.c"), "#include \"a.h\"\n").unwrap();
    succeed(c_compiler().current_dir(folder.path()).args(["-std=c11", "-Werror", "-c", "a.c"]));
    assert!(dna.catalog().headers(Language::Rust, &["Flags"]).unwrap_err().to_string().contains("--lang c"));
}

#[test]
fn a_smaller_order_is_suggested_only_where_there_is_one() {
    let dna = crate::c_header(
        "struct A { char a; double b; char c; }; struct B { double b; char a; };
         struct N { struct N *next, *prev; char a; void *p; short s; };",
    );
    let order = |name: &str| {
        let (members, size) = dna.catalog().smaller_order(dna.schema().require_struct(name).unwrap())?;
        Some(members.iter().fold(size.to_string(), |text, member| format!("{text} {}", member.name())))
    };
    assert_eq!(
        ["A", "B", "N"].map(order),
        [Some("16 b a c".into()), None, Some("32 next prev p s a".into())]
    );
}

#[test]
fn a_header_that_only_cxx_takes_follows_its_rules_whatever_its_name() {
    let header =
        "namespace n { struct Tag {}; struct S { Tag t; char a;\n#ifdef __cplusplus\nchar b;\n#endif\n}; }";
    assert_eq!(places(&crate::c_header(header), "S"), "3 t@0 a@1 b@2");
}

#[test]
fn a_wide_character_has_the_sign_of_wchar_t() {
    let header = "struct S { char a[L'\\x03'];\n#if L'\\0' - 1 > 0\nchar is_unsigned;\n#endif\n};";
    assert_eq!(places(&crate::c_header(header), "S"), "3 a@0");
    let arm = Builder::new().target("aarch64-unknown-linux-gnu".parse().unwrap()).header_text("a.h", header);
    assert_eq!(places(&arm.load().unwrap(), "S"), "4 a@0 is_unsigned@3");
}

#[test]
fn a_macro_hides_an_enum_item_in_generated_code_too() {
    let dna = crate::c_header(
        "enum { M = 5, SAME = 2, LAST = 4 };\n#define M 7\n#define SAME SAME\n#define LAST (LAST - 1)\nstruct S { char x[M]; };",
    );
    let code = String::from_utf8(dna.render(Output::Rust).unwrap()).unwrap();
    let value = |name: &str| {
        code.split_once(&format!("pub const {name}:"))?.1.split([';', '=']).nth(1).map(str::trim)
    };
    assert_eq!([value("M"), value("SAME")], [Some("7"), Some("2")]);
    assert_ne!(value("LAST"), Some("4"));
}
