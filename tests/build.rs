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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::env::var("OUT_DIR")?;
    for (name, headers) in SCHEMAS {
        let builder = headers.iter().fold(makesdna::Builder::new(), makesdna::Builder::header);
        builder.out_dir(Path::new(&out).join(name)).generate()?;
    }
    let rna =
        makesdna::Builder::new().header("rna/kinds.h").header("rna/kinds.rs").process_list("rna/process.txt");
    rna.out_dir(Path::new(&out).join("kinds")).generate()?;
    // The README's example includes this one.
    makesdna::Builder::new().header("headers/readme.rs").generate()?;
    Ok(())
}
