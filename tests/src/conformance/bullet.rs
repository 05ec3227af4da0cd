//! Every value of `bullet/expected.json`.

use std::collections::BTreeMap;
use std::path::Path;

use dna_runtime::File;
use serde_json::{Value, json};

use super::{Check, compare, ensure, headers};

/// Returns how many files were checked.
pub fn check(folder: &Path) -> Result<usize, String> {
    super::check_each(folder, check_file)
}

fn check_file(path: &Path, expected: &Value) -> Check {
    let (file, mut blocks) = (File::open(path)?, BTreeMap::<_, usize>::new());
    file.blocks().for_each(|block| *blocks.entry(block.type_name()).or_default() += 1);
    blocks.remove("raw");
    ensure(json!(blocks) == expected["blocks"], || format!("the blocks are {blocks:?}"))?;
    let paths = expected["values"].as_object().ok_or("it has no `values`")?.keys();
    let values = paths.map(|path| Ok((path.clone(), serde_json::from_str(&crate::json(file.select(path)))?)));
    let (values, sdna) = (values.collect::<Check<serde_json::Map<_, _>>>()?, file.schema());
    compare(
        "by path",
        &json!({"structs": sdna.structs().len(), "pointer_size": sdna.pointer_len(), "blocks": blocks, "values": values}),
        expected,
    )?;
    file.walk(None)
        .into_iter()
        .try_for_each(|block| dna_runtime::json::Printer::new(&mut std::io::sink()).block(block))?;
    ensure(file.to_bytes()? == std::fs::read(path)?, || "saving changed the file".into())?;
    headers::round_trip(sdna)
}
