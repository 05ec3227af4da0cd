//! `cargo xtask conformance`.

use std::path::{Path, PathBuf};

use makesdna::{Builder, Endian, Output, PointerSize, Target};
use sha2::{Digest, Sha256};

use crate::{Failure, Outcome, cargo};

/// What Blender's own generator emits, little-endian. `docs/blender-generator.md` names the trees.
const KNOWN: [(&str, PointerSize, &str); 5] = [
    ("2.77", PointerSize::Eight, "4f70ec1edeca28e6abf84406abcd280d6acac4b358815700565e092cdbaa484e"),
    ("2.77", PointerSize::Four, "a8b6289556b7b1f5891354c88efb9a1d6a08dcce2482e7a8cd4af4038df6d637"),
    ("3.6", PointerSize::Eight, "90a55e76e1a2fef3b5832b18b60ab40386fc64a241bd502833a4d0c50fc689a0"),
    ("5.2", PointerSize::Eight, "ccc489895441f6b48b04ef27de6003869001c02fe3e85c472c7b2b24eed7ea83"),
    ("5.3", PointerSize::Eight, "fde1d7bb17eead3f928a077b49331432917496b960c0172125cc02dfeb5db1d3"),
];

#[derive(clap::Args)]
#[group(required = true)]
pub struct Args {
    /// A folder with blend/, vmd/, bullet/, vpd/ and pmx/, each holding real files and their expected.json
    data: Option<PathBuf>,
    /// A Blender source tree whose DNAStr is known; may be repeated
    #[arg(long, value_name = "TREE")]
    blender: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    args.blender.iter().try_for_each(|tree| check_tree(tree))?;
    args.data.iter().try_for_each(|data| {
        cargo::run(
            cargo::command("run --quiet --package makesdna-tests --bin conformance --")
                .arg(cargo::absolute(data)),
        )
    })
}

fn check_tree(tree: &Path) -> Outcome {
    let mut checked = 0;
    for pointer_size in [PointerSize::Eight, PointerSize::Four] {
        let mut target = Target::host();
        (target.pointer_size, target.endian) = (pointer_size, Endian::Little);
        let dna = Builder::new().source(tree).target(target).load()?;
        let release = dna
            .blender()
            .ok_or_else(|| Failure::Check(format!("{} is not a Blender tree", tree.display())))?;
        let found: String =
            Sha256::digest(dna.render(Output::Bin)?).iter().map(|byte| format!("{byte:02x}")).collect();
        let label = format!("Blender {release}, {}-byte pointers: {found}", pointer_size.bytes());
        match KNOWN.iter().find(|known| known.0 == release.to_string() && known.1 == pointer_size) {
            Some(known) if known.2 == found => {
                println!("{label} matches");
                checked += 1;
            }
            Some(known) => return Err(Failure::Check(format!("{label} differs from {}", known.2))),
            None => println!("{label} has no known value"),
        }
    }
    if checked == 0 {
        return Err(Failure::Check("no hash is known for this release, so nothing was checked".into()));
    }
    Ok(())
}
