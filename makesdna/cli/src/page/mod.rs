//! The page that `inspect --html` writes.
//!
//! Untrusted text enters it in one place, as JSON, and the scripts turn it only into text nodes and attribute
//! values. Structs are drawn when they are opened, so a large schema costs little more than its parsing.

/// The scripts share one scope. Only the last one runs anything.
const SCRIPT: &str = concat!(
    include_str!("schema.js"),
    include_str!("dom.js"),
    include_str!("route.js"),
    include_str!("search.js"),
    include_str!("byte_map.js"),
    include_str!("struct_view.js"),
    include_str!("overview.js"),
    include_str!("main.js"),
);

/// A self-contained page for `dna_json`, the text of a `dna.json`.
pub fn render(title: &str, dna_json: &str) -> String {
    let data = format!("{{\"title\":{},\"dna\":{dna_json}}}", serde_json::Value::from(title));
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        // Only a `<` can end a script element or open a comment in it, and JSON has it only inside strings.
        data = data.replace('<', "\\u003c"),
        script = SCRIPT,
    )
}
