//! The pages of the manual, and their examples.

use std::fs;

use crate::outside::workspace;

/// One fenced block.
pub struct Example {
    /// The path of its page.
    pub page: String,
    /// What follows the opening fence.
    pub language: String,
    /// Its lines.
    pub code: String,
}

/// The path and the text of the README and of each page in `docs`.
pub fn pages() -> Vec<(String, String)> {
    let names = fs::read_dir(workspace().join("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".md")).chain(["README.md".into()]).collect();
    names.sort();
    names
        .into_iter()
        .map(|name| (fs::read_to_string(workspace().join(&name)).unwrap(), name))
        .map(|(text, name)| (name, text))
        .collect()
}

/// Those of every page, in order.
pub fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for (page, text) in pages() {
        for (language, code) in
            text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            examples.push(Example {
                page: page.clone(),
                language: language.into(),
                code: format!("{code}\n"),
            });
        }
    }
    examples
}
