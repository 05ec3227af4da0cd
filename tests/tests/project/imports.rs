//! The imports between a package's modules run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

const PACKAGES: [&str; 7] = [
    "dna-runtime",
    "dna-runtime/blend",
    "dna-runtime/derive",
    "makesdna",
    "makesdna/cli",
    "makesdna/python",
    "dna-headers",
];

/// Without comments and strings.
fn code_of(path: &Path) -> String {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.map(|entry| code_of(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text
        .lines()
        .filter(|line| path.extension().is_some_and(|it| it == "rs") && !line.trim_start().starts_with("//"));
    lines.flat_map(|line| line.split('"').step_by(2).chain(["\n"])).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that starts at the crate's root.
fn used(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(group) => {
            group.split(';').next().unwrap().split(',').filter_map(|path| words(path).next()).collect()
        }
        None => Vec::from_iter(words(path).next()),
    })
}

#[test]
fn no_module_is_in_a_circle() {
    for package in PACKAGES {
        let source = makesdna_tests::outside::workspace().join(package).join("src");
        let entries = fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path());
        let mut modules: BTreeMap<_, _> = entries
            .map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code_of(&path)))
            .collect();
        // A name that the root exports stands for its module.
        let (root, mut homes) = (modules.remove("lib").unwrap(), BTreeMap::new());
        for line in root.split("\npub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
            homes.extend(words(line).map(|name| (name, words(line).next().unwrap())));
        }
        let imports = modules.iter().map(|(module, code)| {
            let others = used(code).map(|name| {
                if modules.contains_key(name) { name } else { homes.get(name).copied().unwrap_or(name) }
            });
            (module.as_str(), others.filter(|other| other != module).collect::<BTreeSet<_>>())
        });
        let mut left: BTreeMap<_, _> = imports.collect();
        assert!(left.values().any(|others| !others.is_empty()), "{package}");
        while let Some((&free, _)) =
            left.iter().find(|(_, others)| others.iter().all(|other| !left.contains_key(other)))
        {
            left.remove(free);
        }
        assert!(left.is_empty(), "in {package}, these are in a circle or above one: {left:?}");
    }
}
