//! A DNAStr or a `dna.json`, and all that is worked out from one.

use dna_runtime::Sdna;
use dna_runtime::reconstruct::{Plan, Rules};
use makesdna::{Catalog, Diff, Language};

use super::save::{v1, v3};
use super::values;
use crate::blend_writer::{FLAVOURS, sample};

crate::generated!(features);

pub fn seeds() -> Vec<Vec<u8>> {
    let blends =
        FLAVOURS[..4].iter().map(|&flavour| values::open(&sample(flavour)).unwrap().schema().clone());
    let tables =
        blends.chain([v1::schema(), v3::schema(), features::schema()]).map(|schema| schema.to_bytes());
    // Without its indentation, so that mutations land on something.
    let json = |schema| Catalog::from(schema).to_json().replace([' ', '\n'], "").into();
    tables.chain([v3::schema(), features::schema()].map(json)).collect()
}

pub fn run(bytes: &[u8]) -> bool {
    let Ok(sdna) = Sdna::from_data(bytes) else {
        return Catalog::from_json(&String::from_utf8_lossy(bytes)).map(|catalog| describe(&catalog)).is_ok();
    };
    assert_eq!(sdna.to_bytes(), bytes);
    let known = v3::schema();
    for (index, from) in sdna.structs().enumerate().take(16) {
        let source: Vec<_> = bytes.iter().copied().cycle().take(from.size()).collect();
        assert_eq!(Plan::new(from, from, Rules::Native).convert(&source).unwrap().0.len(), from.size());
        let rules = [Rules::Native, Rules::FromBlend, Rules::ToBlend][(index + bytes.len()) % 3];
        for to in sdna.struct_at(index + 1).into_iter().chain(known.find_stored(from.stored_name())) {
            let plan = Plan::new(from, to, rules);
            _ = (plan.risks(), plan.convert(&source).unwrap());
            Plan::new(to, from, rules).convert(&to.default_bytes()).unwrap();
        }
    }
    describe(&sdna.into());
    true
}

/// What `inspect`, `headers` and `diff` do with a schema.
pub fn describe(catalog: &Catalog) {
    let json = catalog.to_json();
    serde_json::from_str::<serde_json::Value>(&json).unwrap();
    if let Ok(again) = Catalog::from_json(&json) {
        let sizes = |catalog: &Catalog| Vec::from_iter(catalog.schema().structs().map(|entry| entry.size()));
        assert_eq!(sizes(&again), sizes(catalog));
    }
    for language in [Language::Rust, Language::C] {
        super::headers::assert_printable(
            &catalog.headers(language, &[]).unwrap_or_else(|error| error.to_string()),
        );
    }
    let (sdna, known) = (catalog.schema(), v1::schema());
    for (old, new) in [(sdna, sdna), (sdna, &known), (&known, sdna)] {
        Diff::between(old, new)
            .changes()
            .iter()
            .for_each(|change| super::headers::assert_printable(&change.to_string()));
    }
}
