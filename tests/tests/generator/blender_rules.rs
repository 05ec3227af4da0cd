//! Blender's rules, on headers of our own making.

use std::fs;

use dna_runtime::{PointerSize, Schema};
use makesdna::Target;

use crate::{builder, members};

fn under(version: &str, text: &str) -> Schema {
    builder().blender(version.parse().unwrap()).header_text("a.h", text).load().unwrap().schema().clone()
}

#[test]
fn the_type_table_starts_as_the_release_has_it() {
    for (version, rest) in [
        ("2.49", "void A"),
        ("2.77", "int64_t uint64_t void A"),
        ("3.6", "int64_t uint64_t void int8_t A"),
        ("4.3", "int64_t uint64_t void int8_t raw_data A"),
    ] {
        let types = under(version, "struct A { int a; };").types().collect::<Vec<_>>().join(" ");
        assert_eq!(types, format!("char uchar short ushort int long ulong float double {rest}"));
    }
}

#[test]
fn words_are_dropped_and_types_are_mapped() {
    let sdna = under(
        "5.2",
        "namespace blender { struct ListBase { void *first, *last; };
         struct A { DNA_DEFINE_CXX_METHODS(A)
           ListBaseT<struct A> list = {nullptr, nullptr}; bke::Runtime *runtime; float (*rows)[3]; const bool *flags;
           unsigned short a DNA_DEPRECATED, b; uint32_t c = f(1, 2); char name[/*MAX*/ 2*2], hex[0x4]; }; }",
    );
    assert_eq!(
        members(&sdna, "A"),
        "ListBase list; bke::Runtime *runtime; float (*rows)(); bool *flags; short a; short b; int c; char name[4]; char hex[4]"
    );
}

#[test]
fn newer_releases_store_enums_and_vectors_as_numbers() {
    let sdna =
        under("5.3", "enum E : short { X }; struct A { float4x4 m; float3 *p, *q; float3 v[2]; E e[4]; };");
    assert_eq!(members(&sdna, "A"), "float m[4][4]; float *p; float *q; float v[2][3]; short e[4]");
}

#[test]
fn only_cxx_blocks_and_marked_structs_are_left_out() {
    let sdna = under(
        "3.6",
        "#if 0\nstruct Kept { int a; };\n#endif
         #ifdef __cplusplus\nstruct Cxx { int a; };\n#else\nstruct Else { int a; };\n#endif
         #\n#\nstruct Marked { long a; };
         # /* not */\n# /* a marker */\nstruct Commented { int a; };",
    );
    assert_eq!(sdna.structs().map(|entry| entry.name()).collect::<Vec<_>>(), ["Kept", "Commented"]);
}

#[test]
fn a_named_length_is_looked_up() {
    assert_eq!(
        members(&under("3.6", "#define N 4\nenum { M = 8 };\nstruct A { char a[N], b[M]; };"), "A"),
        "char a[4]; char b[8]"
    );
}

#[test]
fn with_4_byte_pointers_nothing_is_aligned_to_8() {
    let mut target = Target::host();
    target.pointer_size = PointerSize::Four;
    let builder = builder().target(target).blender("2.77".parse().unwrap());
    let dna = builder.header_text("a.h", "struct A { double d; void *p; };").load().unwrap();
    assert_eq!(dna.schema().require_struct("A").unwrap().size(), 12);
}

#[test]
fn a_tree_gives_version_list_and_renames_and_a_rename_applies_once() {
    let tree = tempfile::tempdir().unwrap();
    for (path, text) in [
        (
            "blenkernel/BKE_blender_version.h",
            "#define BLENDER_VERSION_PATCH 1\n#define BLENDER_VERSION 404\n",
        ),
        (
            "CMakeLists.txt",
            "set(SRC_DNA_INC\n  ${DIR}/makesdna/b.h\n  # ${DIR}/makesdna/gone.h\n  ${DIR}/makesdna/a.h\n)\n",
        ),
        ("makesdna/a.h", "struct Strip { struct StripData *data; int channel, pad_rot; };"),
        ("makesdna/b.h", "struct StripData { int x; };"),
        (
            "makesdna/intern/dna_rename_defs.h",
            "DNA_STRUCT_RENAME(Sequence, Strip)\nDNA_STRUCT_RENAME(Strip, StripData)\nDNA_STRUCT_RENAME_MEMBER(Strip, machine, channel)",
        ),
    ] {
        let path = tree.path().join("source/blender").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let dna = builder().source(tree.path().join("source/blender/makesdna")).load().unwrap();
    assert_eq!(
        dna.schema().structs().map(|entry| entry.stored_name()).collect::<Vec<_>>(),
        ["raw_data", "Strip", "Sequence"]
    );
    assert_eq!(members(dna.schema(), "Strip"), "Strip *data; int machine; int pad_rot");
    let offsets = String::from_utf8(dna.render(makesdna::Output::TypeOffsets).unwrap()).unwrap();
    assert!(
        offsets.contains("_SDNA_TYPE_StripData = 1,\n  _SDNA_TYPE_Strip = 2,\n  SDNA_TYPE_MAX = 3"),
        "{offsets}"
    );
}

#[test]
fn a_namespace_that_only_cxx_sees_still_qualifies_its_structs() {
    let shared = "#ifdef __cplusplus\nnamespace blender {\n#endif\nstruct B { int b; };\n#ifdef __cplusplus\n}\n#endif\n";
    let builder = builder()
        .blender("5.2".parse().unwrap())
        .header_text("a.h", "namespace blender { struct A { int a; }; }");
    let ids = builder.header_text("b.h", shared).load().unwrap().render(makesdna::Output::StructIds).unwrap();
    assert!(String::from_utf8(ids).unwrap().contains("sdna_struct_id_get<::blender::B>() { return 2; }"));
}

/// Blender 3.6's own generator, built for 8-byte pointers, refuses each of the first and takes each of the second.
#[test]
fn what_blender_refuses_is_refused_and_the_help_mends_it() {
    for (refused, help, mended) in [
        ("void *p; double d;", "`void *_pad0[1];` before", "void *p; void *_pad0[1]; double d;"),
        ("double d; void *p;", "`void *_pad0[1];` after", "double d; void *p; void *_pad0[1];"),
        ("int i; struct Two t;", "`char _pad0[4];` before", "int i; char _pad0[4]; struct Two t;"),
        ("short s[3];", "`char _pad0[2];` after", "short s[3]; char _pad0[2];"),
        ("int i, pad2;", "`_pad2`", "int i, _pad2;"),
        ("int _hidden;", "remove the underscore", "int hidden, padding, pad_rot;"),
    ] {
        let header = |members| format!("struct Two {{ int a, b; }}; struct A {{ {members} }};");
        let error =
            builder().blender("3.6".parse().unwrap()).header_text("a.h", header(refused)).load().unwrap_err();
        assert!(error.diagnostics().len() == 1 && error.to_string().contains(help), "{error}");
        under("3.6", &header(mended));
    }
    under("2.77", "struct A { void *p; double d; int pad, _hidden; };");
}

#[test]
fn from_5_3_the_defaults_have_a_pointer_to_each_member() {
    let header =
        "namespace blender { struct A { int a = 7; float b[2]; int _pad0; }; struct B { int c = 9; }; }";
    let defaults = |version: &str| {
        let dna = builder().blender(version.parse().unwrap()).header_text("a.h", header).load().unwrap();
        String::from_utf8(dna.render(makesdna::Output::Defaults).unwrap()).unwrap()
    };
    assert!(
        defaults("5.3").contains(
            "members_of_A[] = {\n  &default_of_A.a,\n  &default_of_A.b,\n  &default_of_A._pad0,\n}"
        )
    );
    assert!(defaults("5.3").contains("DNA_member_default_table[] = {\n  members_of_A,\n  members_of_B,\n}"));
    assert!(!defaults("5.2").contains("DNA_member_default_table"));
}

/// A long list is read in two halves at once, unless the second needs something from the first.
#[test]
fn many_headers_give_what_one_with_all_their_text_gives() {
    for (first, last) in [
        ("", "int last;"),
        ("#define LEN 8\n", "char last[LEN];"),
        ("enum Kind : short { A };\n", "Kind last[2];"),
        ("#pragma pack(1)\n", "int last;"),
        ("namespace a { struct Inner { int i; }; }\n", "a::Inner *last;"),
    ] {
        let text = |index: usize| match index {
            0 => format!("{first}struct S0 {{ void *p; }};\n"),
            39 => format!("struct S39 {{ {last} }};\n"),
            _ => format!(
                "namespace n {{ struct S{index} {{ struct S{} before; struct S39 *end; }}; }}\n",
                index - 1
            ),
        };
        let start = || builder().blender("5.3".parse().unwrap());
        let apart = (0..40).fold(start(), |all, index| all.header_text(format!("{index}.h"), text(index)));
        let together = start().header_text("all.h", (0..40).map(text).collect::<String>());
        assert!(apart.load().unwrap().schema() == together.load().unwrap().schema(), "{first}");
        let error = apart.header_text("bad.h", "\nstruct Bad { Unknown u; };").load().unwrap_err();
        assert!(error.to_string().contains("bad.h:2:14"), "{error}");
    }
}
