//! The generator's imports run one way.

use std::fs;
use std::path::Path;

/// A module may use only those before it.
const ORDER: &str = "hash source diagnostic threads target rules expr schema lexer input scan layout dna emit catalog diff rna builder";

fn code_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path.with_extension("rs")).unwrap(),
    }
}

#[test]
fn a_module_uses_only_those_before_it() {
    let (source, order) = (Path::new("../makesdna/src"), ORDER.split(' ').collect::<Vec<_>>());
    let root = code_of(&source.join("lib"));
    assert_eq!(root.lines().filter(|line| line.starts_with("mod ")).count(), order.len());
    for (position, module) in order.iter().enumerate() {
        let code = code_of(&source.join(module));
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for path in line.split('"').step_by(2).flat_map(|code| code.split("crate::").skip(1)) {
                let group =
                    path.strip_prefix('{').map_or_else(|| vec![path], |list| list.split(", ").collect());
                let mut used =
                    group.iter().flat_map(|path| path.split(|c: char| !c.is_alphanumeric()).next());
                assert!(used.all(|used| order[..=position].contains(&used)), "`{module}` has: {line}");
            }
        }
    }
}
