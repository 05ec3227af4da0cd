//! Small inputs that would take great time or memory, were it not for `docs/limits.md`.

use dna_runtime::{ErrorKind, Sdna};
use makesdna::Builder;

#[track_caller]
fn assert_refused(header: &str, words: &str) {
    let error = Builder::new().header_text("a.h", header).load().unwrap_err();
    assert!(error.diagnostics().iter().any(|found| found.message().contains(words)), "{error}");
}

fn nested(call: &str, depth: usize, inner: &str) -> String {
    format!("{}{inner}{}", format!("{call}(").repeat(depth), ")".repeat(depth))
}

#[test]
fn macros_that_copy_a_long_word_are_stopped() {
    let copies = nested("TWICE", 17, &"a".repeat(100_000));
    let macros = "#define TWICE(x) x x\n#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\n";
    assert_refused(&format!("{macros}struct S {{ int TEXT({copies}); }};"), "too much text");
}

#[test]
fn nested_macro_arguments_are_stopped() {
    let header = format!("#define SAME(x) x\nstruct S {{ int {}; }};", nested("SAME", 100_000, "a"));
    assert_refused(&header, "too much text");
}

#[test]
fn a_header_of_too_many_tokens_is_refused() {
    assert_refused(&";".repeat(2_000_001), "2,000,000 tokens");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let error = Builder::new().header_text("a.h", "#error no\n".repeat(1500)).load().unwrap_err();
    assert_eq!(error.diagnostics().len(), 1001);
    assert!(error.diagnostics()[1000].message().starts_with("500 more"));
}

#[test]
fn a_huge_name_or_dnastr_is_refused() {
    let with_name = |len: usize| {
        let name = [vec![b']'; len], vec![0; 4 - len % 4]].concat();
        Sdna::from_data(&[b"SDNANAME\x01\0\0\0", &name[..], b"TYPE\0\0\0\0TLENSTRC\0\0\0\0"].concat())
    };
    assert!(with_name(1024).is_ok());
    for (len, words) in [(1025, "1024 bytes"), (16 << 20, "16 MiB")] {
        let error = with_name(len).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(words), "{error}");
    }
    assert_refused(&format!("struct S {{ int {}; }};", "a".repeat(1025)), "1024 bytes");
}
