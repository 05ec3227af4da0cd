//! Each file in `ui/headers` is bad input, and its snapshot in `ui/expected` is what the user reads.

use std::fs;

use crate::builder;

#[test]
fn bad_headers_give_these_diagnostics() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../ui/expected");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for entry in fs::read_dir("ui/headers").unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut builder = builder().source(&path).strict(name.starts_with("strict"));
        if name.starts_with("blender") {
            builder = builder.blender("3.6".parse().unwrap());
        }
        let text = builder.load().expect_err(name).to_string().replace('\\', "/");
        settings.bind(|| insta::assert_snapshot!(name, text));
    }
}

fn first_error(name: &str, text: &str) -> String {
    builder().header_text(name, text).load().unwrap_err().diagnostics()[0].message().into()
}

#[test]
fn the_largest_struct_is_65535_bytes() {
    assert_eq!(
        crate::c_header("struct A { char a[65535]; };").schema().require_struct("A").unwrap().size(),
        65535
    );
    assert!(first_error("a.h", "struct A { char a[65535], b; };").contains("65535 bytes"));
    assert!(first_error("a.h", "struct A { short a; char b[65533]; };").contains("65535 bytes"));
}

#[test]
fn the_tables_hold_65535_names_and_types() {
    let names: String = (0..66)
        .map(|s| {
            format!(
                "struct S{s} {{ {} }};\n",
                (0..1000).map(|m| format!("char m{s}_{m};")).collect::<String>()
            )
        })
        .collect();
    assert!(first_error("a.h", &names).contains("too many member names"));
    let types: String = (0..65530).map(|s| format!("struct S{s} {{ char m; }};\n")).collect();
    assert!(first_error("a.h", &types).contains("too many types"));
}

#[test]
fn runaway_nesting_is_an_error_not_a_crash() {
    let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
    assert!(first_error("a.h", &format!("struct A {{ int a[{open}1{close}]; }};")).contains("nested"));
    assert!(first_error("a.rs", &format!("const A: usize = {open}1{close};")).contains("nested"));
    assert!(first_error("a.rs", &format!("type A = {}u8;", "*mut ".repeat(100_000))).contains("nested"));
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    assert!(first_error("a.h", &format!("{doubling}M40")).contains("too much"));
    let chain: String = (0..5000).map(|n| format!("struct S{n} {{ struct S{} s; }};\n", n + 1)).collect();
    assert!(first_error("a.h", &(chain + "struct S5000 { char c; };")).contains("embedded over"));
}

#[test]
fn a_failed_run_leaves_old_outputs_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dna.rs"), "old").unwrap();
    fs::create_dir(folder.path().join("dna.bin")).unwrap();
    let error =
        builder().header_text("a.h", "struct A { int a; };").out_dir(folder.path()).generate().unwrap_err();
    assert!(error.to_string().contains("dna.bin"), "{error}");
    assert_eq!(fs::read_to_string(folder.path().join("dna.rs")).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_fault_deep_in_a_long_rust_header_has_its_own_line() {
    let structs: String =
        (0..2000).map(|n| format!("#[repr(C)]\npub struct S{n} {{\n    a: u8,\n}}\n")).collect();
    let text = format!("{structs}#[repr(C)] struct Last {{ a: Nope }}\n/*\n{structs}*/");
    let error = builder().header_text("a.rs", text).load().unwrap_err();
    assert_eq!(error.diagnostics().iter().map(|fault| fault.place().unwrap().1).collect::<Vec<_>>(), [8001]);
}
