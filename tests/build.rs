//! Generates a module for each schema that the tests and examples use.

use std::path::Path;

const SCHEMAS: &[(&str, &[&str])] = &[
    ("features", &["headers/features.rs", "headers/features.h"]),
    ("blend", &["examples/blend/dna.rs"]),
    ("patch", &["headers/patch.rs"]),
    ("parts_old", &["headers/parts_old.h"]),
    ("parts_new", &["headers/parts_new.h"]),
    ("real", &["headers/real.rs"]),
    ("physics", &["headers/physics.rs"]),
    ("shop_old", &["headers/shop_old.rs"]),
    ("shop_new", &["headers/shop_new.rs"]),
    ("stats_old", &["headers/stats_old.rs"]),
    ("stats_new", &["headers/stats_new.rs"]),
    ("v1", &["examples/game/v1.rs"]),
    ("v2", &["examples/game/v2.rs"]),
    ("v3", &["examples/game/v3.rs"]),
];

const RANDOM_BUILDS: u64 = 12;

/// One version of two structs. A member keeps its kind and rank among them, but not its place, width or lengths.
fn random_header(seed: u64) -> String {
    // No type holds both a float and the `i64` that `u32` and `i32` meet in.
    const FAMILIES: [[&str; 6]; 2] =
        [["u8", "i8", "u16", "i16", "u32", "i32"], ["u8", "i8", "u16", "i16", "f32", "f64"]];
    let mut states = 0..;
    let mut below = |end: usize| {
        dna_runtime::internal::hash(seed, &states.next().unwrap_or(0_u64).to_le_bytes()) as usize % end
    };
    let mut text = String::new();
    for (name, last) in [("Inner", 11), ("Outer", 12)] {
        text += &format!("#[repr(C{})] pub struct {name} {{\n", if seed % 5 == 4 { ", packed" } else { "" });
        let mut ids: Vec<usize> = (0..=last).filter(|&id| id == 0 || below(4) > 0).collect();
        ids.sort_by_cached_key(|_| below(100));
        for id in ids {
            let (ty, default) = match id {
                11 => ("Ptr<Outer>", String::new()),
                12 => ("Inner", String::new()),
                _ => (FAMILIES[id % 2][below(6)], format!(", default = {}", id + 1)),
            };
            let ty =
                (0..id % 3 + id / 12).fold(ty.to_owned(), |inner, _| format!("[{inner}; {}]", 1 + below(4)));
            text += &format!(
                "#[dna(stored_as = \"m{id}\"{default})] pub {}{id}: {ty},\n",
                ["m", "new"][below(2)]
            );
        }
        text += "}\n";
    }
    text
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::env::var("OUT_DIR")?;
    for (name, headers) in SCHEMAS {
        let builder = headers.iter().fold(makesdna::Builder::new(), makesdna::Builder::header);
        builder.out_dir(Path::new(&out).join(name)).generate()?;
    }
    let rna =
        makesdna::Builder::new().header("rna/kinds.h").header("rna/kinds.rs").process_list("rna/process.txt");
    rna.out_dir(Path::new(&out).join("kinds")).generate()?;
    for build in 0..RANDOM_BUILDS {
        let builder = makesdna::Builder::new().header_text("random.rs", random_header(build));
        builder.out_dir(Path::new(&out).join(format!("random{build}"))).generate()?;
    }
    // The README's example includes this one.
    makesdna::Builder::new().header("headers/readme.rs").generate()?;
    Ok(())
}
