//! The build's check against a committed `dna.json`.

use std::path::Path;

use dna_runtime::Sdna;

use super::Diff;
use crate::catalog::Catalog;
use crate::diagnostic::Fault;
use crate::schema::Schema;
use crate::source::{Sources, Span};

impl Diff {
    /// An error for each loss, at the place in the headers that causes it.
    pub(crate) fn faults(baseline: &Path, new: &Sdna, schema: &Schema, sources: &mut Sources) -> Vec<Fault> {
        let name = baseline.display();
        let text = sources
            .load(baseline)
            .map(|file| sources.file(file).text.clone())
            .map_err(|cause| cause.to_string());
        let old = text.and_then(|text| {
            Catalog::from_json(&text).map_err(|error| error.diagnostics()[0].message().into())
        });
        let diff =
            match old {
                Ok(old) => Self::between(old.schema(), new).with_retired(&old, new),
                Err(cause) => {
                    let fault = Fault::new(None, format!("cannot check against `{name}`: {cause}"));
                    return vec![fault.help(
                        "write it with `makesdna generate SOURCE --emit json --out DIR`, and commit it",
                    )];
                }
            };
        let faults = diff.losses().map(|change| {
            let accept = || format!("undo the change, or accept the loss by generating `{name}` again");
            Fault::new(
                place(&change.path, schema),
                format!("`{}` is {} since `{name}` ({})", change.path, change.kind, change.detail),
            )
            .label(change.effect)
            .help(change.hint.clone().unwrap_or_else(accept))
        });
        faults.collect()
    }
}

/// The declaration that a change's path names, or else the one that held it.
fn place(path: &str, schema: &Schema) -> Option<Span> {
    if let Some((owner, item)) = path.split_once("::") {
        let entry = schema.enums.iter().find(|entry| entry.name.text == owner)?;
        return Some(
            entry
                .items
                .iter()
                .map(|item| &item.name)
                .find(|name| name.text == item)
                .unwrap_or(&entry.name)
                .span,
        );
    }
    let (owner, member) = path.split_once('.')?;
    let entry = schema.structs.iter().find(|entry| entry.name.text == owner)?;
    Some(
        entry
            .members
            .iter()
            .map(|member| &member.name)
            .find(|name| name.text == member)
            .unwrap_or(&entry.name)
            .span,
    )
}
