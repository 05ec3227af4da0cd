//! `cargo xtask bench`. The benchmarks themselves are in `tests/bench`.

use std::path::PathBuf;

use crate::{Outcome, cargo};

#[derive(clap::Args)]
pub struct Args {
    /// The groups to run, out of generator, blend, save, vmd and rna [default: all]
    groups: Vec<String>,
    /// A Blender source tree, for the generator group
    #[arg(long, value_name = "TREE", requires = "peer")]
    blender: Option<PathBuf>,
    /// Blender's own generator, built from that tree
    #[arg(long, value_name = "PROGRAM", requires = "blender")]
    peer: Option<PathBuf>,
    /// The large file for the blend group; docs/performance.md describes it
    #[arg(long, value_name = "FILE")]
    blend: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    cargo::run(&mut cargo::command("build --release --package makesdna-cli"))?;
    let mut bench = cargo::command("run --release --package makesdna-bench --features peers --bin bench --");
    let inputs = [("BENCH_TREE", &args.blender), ("BENCH_PEER", &args.peer), ("BENCH_BLEND", &args.blend)];
    bench.envs(inputs.into_iter().filter_map(|(name, path)| Some((name, cargo::absolute(path.as_ref()?)))));
    cargo::run(bench.args(&args.groups))
}
