//! A property editor that knows no struct: it lists, sets, calls and saves through RNA alone.
//!
//! `cargo run --example editor [FILE]`. Without a file it edits a copy of a small scene.

use std::path::PathBuf;

use dna_headers::dna::{RNA, schema};
use dna_runtime::rna::Kind;
use dna_runtime::{Document, Result};

/// Prints every property below `path`. Pointers are not followed, so this ends.
fn list(doc: &Document, path: &str) -> Result<()> {
    for property in RNA.resolve(doc, path)?.struct_type(doc)?.properties() {
        let path = format!("{path}{}{}", if path.is_empty() { "" } else { "." }, property.name());
        match property.kind() {
            Kind::Struct => list(doc, &path)?,
            Kind::Collection => (0..RNA.resolve(doc, &path)?.len(doc)?)
                .try_for_each(|index| list(doc, &format!("{path}[{index}]")))?,
            _ => {
                let range = property
                    .soft_range()
                    .filter(|range| range.1 < 1e9)
                    .map(|(min, max)| format!("{min:.2} to {max:.2}"));
                let value = format!("{} {}", RNA.get(doc, &path)?, property.unit().unwrap_or(""));
                println!("{path:28} {:14} {value:24} {}", property.label(), range.unwrap_or_default());
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = std::env::args_os().nth(1).map_or_else(|| folder.path().join("scene.sdna"), PathBuf::from);
    if !path.exists() {
        std::fs::write(&path, include_bytes!("../fixtures/scene.sdna"))?;
    }
    let mut doc = Document::open(&path, schema())?;
    RNA.set(&mut doc, "objects[\"Key\"].location[0]", 2.5)?;
    RNA.set(&mut doc, "objects[\"Key\"].light.kind", "Sun")?;
    RNA.set(&mut doc, "render.fps", 5000)?;
    println!("the power is now {}\n", RNA.call(&mut doc, "objects[\"Key\"].light.expose", &[1.into()])?);
    doc.save(&path)?;

    let doc = Document::open(&path, schema())?;
    list(&doc, "")?;
    list(&doc, "objects[0].light")
}
