//! C as people write it, under the native rules.

use std::fs;

use crate::{builder, c_header, members};

#[test]
fn declarators_keep_their_stars_and_dimensions() {
    let dna = c_header(
        "struct A { float* p; int a, *b, c[2][3]; void (*fn)(int, char *); char *(*get)(void);
                    double (*rows)[3]; const struct B *const *list[2]; void (*table[2])(void); };",
    );
    assert_eq!(
        members(dna.schema(), "A"),
        "float *p; int a; char _pad0[4]; int *b; int c[2][3]; void (*fn)(); char *(*get)(); double (*rows)(); \
         B **list[2]; void (*table[2])()"
    );
}

#[test]
fn signedness_is_kept() {
    let dna = c_header(
        "struct A { unsigned long long a; int64_t b; unsigned c; uint32_t d; unsigned short int e; int16_t f;
                    signed char g; unsigned char h; bool i; char j; };",
    );
    assert_eq!(
        members(dna.schema(), "A"),
        "uint64_t a; int64_t b; ulong c; ulong d; ushort e; short f; int8_t g; uchar h; uchar i; char j"
    );
}

#[test]
fn lengths_are_constant_expressions() {
    let dna = c_header(
        "#define N 3\n#define TWICE(x) ((x) * 2)\n#define SUM 1 + 2\nenum { A, B, C = B + 4, D };
         static const int K = 010;
         struct S { char a[2*2], b[0x10], c[TWICE(N + 1)], d[D], e[SUM * 2], f[sizeof(short) << 1],
                         g[N > 2 ? 1u : 9], h[K], i[(int)2.9], j['b' - 'a']; };",
    );
    let lengths: Vec<_> =
        dna.schema().require_struct("S").unwrap().members().map(|member| member.size()).collect();
    assert_eq!(lengths, [4, 16, 8, 6, 5, 4, 1, 8, 2, 1]);
}

#[test]
fn typedefs_resolve_to_what_they_name() {
    let dna = c_header(
        "typedef float vec3[3]; typedef unsigned long never_used; typedef struct node_s node_t, *node_p;
         typedef int (*compare)(const void *, const void *); typedef void handler(int);
         typedef struct { int x; struct { short y, z; } inner; } Plain;
         struct node_s { node_p next; compare order; handler *done; vec3 corners[2]; node_t *prev; Plain plain; };",
    );
    assert_eq!(
        members(dna.schema(), "node_s"),
        "node_s *next; int (*order)(); void (*done)(); float corners[2][3]; node_s *prev; Plain plain"
    );
    assert_eq!(members(dna.schema(), "Plain"), "int x; Plain_inner inner");
}

#[test]
fn conditionals_follow_the_defines() {
    let header = "struct A {\n#if defined(WIDE) && LEVEL >= 2\n int64_t a;\n#elif defined WIDE\n int a;\n#else\n\
                  #  if 0\n don't read this\n#  endif\n char a;\n#endif\n};";
    for (defines, expected) in
        [(&[][..], "char a"), (&["WIDE"], "int a"), (&["WIDE", "LEVEL=2"], "int64_t a")]
    {
        let builder = defines.iter().fold(builder(), |builder, definition| builder.define(definition));
        assert_eq!(members(builder.header_text("a.h", header).load().unwrap().schema(), "A"), expected);
    }
}

#[test]
fn every_spelling_of_packing_counts() {
    let dna = c_header(
        "#ifdef __GNUC__\n#define PACKED __attribute__((__packed__))\n#endif
         #define TIGHT(d) _Pragma(\"pack(push, 1)\") d _Pragma(\"pack(pop)\")
         #pragma pack(push, 2)\nstruct A { char c; int i; };\n#pragma pack(pop)
         struct PACKED B { char c; int i; };
         typedef struct { char c; int i; } PACKED C;
         TIGHT(struct D { char c; int i; };)
         struct E { char c; int i; };",
    );
    assert_eq!(
        ["A", "B", "C", "D", "E"].map(|name| dna.schema().require_struct(name).unwrap().size()),
        [6, 5, 5, 5, 8]
    );
}

#[test]
fn functions_are_passed_over() {
    let dna = c_header(
        "#ifdef __cplusplus\nextern \"C\" {\n#endif
         extern \"C\" { struct A { int a; int twice() const { return a * 2; } A() : a(1) {} }; }
         struct A *make(struct A a, int n);
         static inline int f(void) { struct Local { long l; } x; return '}'; }
         static const struct A table[] = { {1}, {2} };
         #define LINKS(T) struct T *next, *prev
         struct B { LINKS(B); };",
    );
    let names: Vec<_> = dna.schema().structs().map(|entry| entry.name()).collect();
    assert_eq!(names, ["raw_data", "A", "B", "ListBase"]);
    assert_eq!(members(dna.schema(), "B"), "B *next; B *prev");
}

#[test]
fn an_include_brings_only_what_is_embedded_and_keeps_the_lists_order() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("includefiles.txt", "a.h\nb.h\n");
    write(
        "a.h",
        "#include \"b.h\"\n#include \"other.h\"\nstruct A { struct B b; struct Used u; char c[N]; };",
    );
    write("b.h", "struct B { char b; };");
    write("other.h", "#define N 2\nstruct Used { char u; };\nunion Unused { long l; };");
    let dna = builder().source(folder.path()).load().unwrap();
    let structs: Vec<_> = dna.schema().structs().map(|entry| (entry.name(), entry.size())).collect();
    assert_eq!(structs, [("raw_data", 0), ("A", 4), ("B", 1), ("Used", 1), ("ListBase", 16)]);
    assert!(dna.inputs().iter().any(|path| path.ends_with("other.h")));
}

#[test]
fn a_comment_documents_and_renames() {
    let dna = c_header(
        "/** A lamp.\n * @stored_as Lamp */\nstruct Light {\n  float power; // Watts. @stored_as energy\n  int x;\n};",
    );
    let (catalog, light) = (dna.catalog(), dna.schema().require_struct("Light").unwrap());
    assert_eq!((light.stored_name(), catalog.doc(light, None)), ("Lamp", Some("A lamp.")));
    assert_eq!(members(dna.schema(), "Light"), "float energy; int x");
    assert_eq!(catalog.doc(light, light.find_member("x")), None);
}

#[test]
fn a_labelled_pop_goes_back_to_its_push() {
    let dna = c_header(
        "#pragma pack(push, outer, 2)\n#pragma pack(push, 1)\n#pragma pack(pop, outer)\nstruct A { char c; int i; };",
    );
    assert_eq!(dna.schema().require_struct("A").unwrap().size(), 8);
}

#[test]
fn system_headers_define_the_targets_macros() {
    let holds = |target: &str, header: &str, condition: &str| {
        let text = format!(
            "#include <{header}>\n#if {condition}\nstruct A {{ int a; }};\n#endif\nstruct B {{ int b; }};"
        );
        let dna = builder().target(target.parse().unwrap()).header_text("a.h", text).load().unwrap();
        dna.schema().require_struct("A").is_ok()
    };
    let targets = ["x86_64-unknown-linux-gnu", "powerpc-unknown-linux-gnu", "x86_64-pc-windows-msvc"];
    for (header, condition, expected) in [
        ("endian.h", "__BYTE_ORDER == __BIG_ENDIAN", [false, true, false]),
        ("sys/param.h", "BYTE_ORDER == LITTLE_ENDIAN", [true, false, true]),
        ("limits.h", "ULONG_MAX > 0xffffffffUL", [true, false, false]),
        ("limits.h", "defined(__WORDSIZE) && __WORDSIZE == 64", [true, false, false]),
        ("stdint.h", "defined(UINT64_MAX) && SIZE_MAX == UINT64_MAX", [true, false, true]),
        ("stdbool.h", "defined(bool) && __bool_true_false_are_defined", [true; 3]),
        ("stddef.h", "defined(bool) || defined(UINT64_MAX)", [false; 3]),
        ("stddef.h", "(1 << 31) > 0 && 0xFFFFFFFF > -1 && -1 > 0u", [true; 3]),
    ] {
        assert_eq!(targets.map(|target| holds(target, header, condition)), expected, "{condition}");
    }
}

#[test]
fn methods_and_nested_classes_take_no_room() {
    let header = "struct A { int_least16_t a; float &operator[](int i) { return x; } void operator()() const;
                  class X { int q; }; std::byte b[6]; int f(), g(), c; constexpr operator bool() const { return a; }
                  A &operator=(const A &); A *operator->(); bool operator<(const A &) const;
                  decltype(a) h() noexcept; auto k() -> int; float d; intmax_t e; };";
    let dna = builder().header_text("a.hpp", header).load().unwrap();
    assert_eq!(members(dna.schema(), "A"), "short a; uchar b[6]; int c; float d; int64_t e");
}

#[test]
fn a_default_can_call_a_constructor_that_copies_its_parameters() {
    let header = "struct V { char x = 9, y; V() = default; constexpr V(char b, char a) : x(a), y{b} {} };
                  struct A { V p = V(1, 2); V q{3, 4}; V s = V(); };";
    let dna = builder().header_text("a.hpp", header).load().unwrap();
    assert_eq!(*dna.schema().require_struct("A").unwrap().default_bytes(), [2, 1, 4, 3, 9, 0]);
}
