//! Each file in `ui/rna` has faulty definitions over `rna/kinds.*`, and its snapshot is what the user reads.

use std::fs;

#[test]
fn bad_definitions_give_these_diagnostics() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../ui/expected");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let lists = fs::read_dir("ui/rna").unwrap().map(|entry| entry.unwrap().path());
    let lists: Vec<_> = lists.filter(|path| path.extension().unwrap() == "txt").collect();
    assert!(!lists.is_empty());
    for list in lists {
        let name = format!("rna_{}", list.file_stem().unwrap().to_str().unwrap());
        let error = makesdna::Builder::new()
            .header("rna/kinds.h")
            .header("rna/kinds.rs")
            .process_list(&list)
            .load()
            .expect_err(&name);
        settings.bind(|| insta::assert_snapshot!(name.as_str(), error.to_string().replace('\\', "/")));
    }
}
