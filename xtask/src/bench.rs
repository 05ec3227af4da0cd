//! `cargo xtask bench`. The benchmarks themselves are in `tests/bench`.

use std::path::PathBuf;

use crate::{Outcome, cargo};

#[derive(clap::Args)]
pub struct Args {
    /// The groups to run, out of generator, blend, on-demand, studio, python, save, derive, vmd and rna [default: all]
    groups: Vec<String>,
    /// A Blender source tree, for the generator group
    #[arg(long, value_name = "TREE", requires = "peer")]
    blender: Option<PathBuf>,
    /// Blender's own generator, built from that tree
    #[arg(long, value_name = "PROGRAM", requires = "blender")]
    peer: Option<PathBuf>,
    /// The 64 MB .blend; docs/performance.md describes these files
    #[arg(long, value_name = "FILE")]
    blend: Option<PathBuf>,
    /// The 1 GB .blend
    #[arg(long, value_name = "FILE")]
    large: Option<PathBuf>,
    /// The 1 GB .blend, as Blender compresses it
    #[arg(long, value_name = "FILE")]
    large_zstd: Option<PathBuf>,
    /// A film project with shots/sh010/shot.blend; `bat`, of blender-asset-tracer, must be on the PATH
    #[arg(long, value_name = "DIR")]
    studio: Option<PathBuf>,
    /// A Python that has makesdna, blender-asset-tracer and bpy
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    cargo::run(&mut cargo::command("build --release --package makesdna-cli"))?;
    let mut bench = cargo::command("run --release --package makesdna-bench --features peers --bin bench --");
    let inputs = [
        ("BENCH_TREE", &args.blender),
        ("BENCH_PEER", &args.peer),
        ("BENCH_BLEND", &args.blend),
        ("BENCH_LARGE", &args.large),
        ("BENCH_LARGE_ZSTD", &args.large_zstd),
        ("BENCH_STUDIO", &args.studio),
        ("BENCH_PYTHON", &args.python),
    ];
    bench.envs(inputs.into_iter().filter_map(|(name, path)| Some((name, cargo::absolute(path.as_ref()?)))));
    cargo::run(bench.args(&args.groups))
}
