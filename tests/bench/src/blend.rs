//! Reading a large .blend beside a plain read and the `blend` crate, as whole processes.

#[path = "../../examples/blend/vertices.rs"]
mod vertices;

use std::ffi::OsStr;
use std::process::Command;

use dna_runtime::Document;

use crate::measure::{at_most, peak_memory, process, race};
use crate::{Outcome, child};

mod dna {
    include!(concat!(env!("OUT_DIR"), "/blend/dna.rs"));
}

/// What one child process does. It prints a sum, by which the two readers are checked against each other.
pub fn task(name: &str, path: &OsStr) -> Outcome {
    let total = |xyz: &[f32]| xyz.iter().map(|&x| f64::from(x)).sum::<f64>();
    let mut sum = 0.0;
    if name == "read" {
        sum = std::hint::black_box(std::fs::read(path)?).len() as f64;
    } else if let Some(name) = name.strip_prefix("peer-") {
        let file = ::blend::Blend::from_path(path).map_err(|cause| format!("{cause:?}"))?;
        for block in file.instances_with_code(if name == "names" { *b"OB" } else { *b"ME" }) {
            sum += match name {
                "names" => block.get("id").get_string("name").len() as f64 + total(&block.get_f32_vec("loc")),
                _ => block.get_iter("mvert").map(|vertex| total(&vertex.get_f32_vec("co"))).sum(),
            };
        }
    } else if name == "names" {
        let doc = Document::open(path, dna::schema())?;
        for object in doc.all::<dna::Object>()? {
            let object = doc.read(object)?;
            sum += object.id.name.to_str()?.len() as f64 + total(&object.loc);
        }
    } else {
        let doc = Document::open(path, dna::schema())?;
        for mesh in doc.all::<dna::Mesh>()? {
            vertices::for_each_position(&doc, doc.get(mesh)?, |position| sum += total(&position))?;
        }
    }
    println!("{sum}");
    Ok(())
}

pub fn run() -> Outcome {
    let Some(path) = std::env::var_os("BENCH_BLEND") else {
        println!("\nNOT RUN: this group needs --blend FILE");
        return Ok(());
    };
    let size = std::fs::metadata(&path)?.len() as f64;
    for (title, task) in [("All names and locations", "names"), ("The sum of all vertices", "vertices")] {
        let (mut read, mut ours, mut peer) =
            (child("read", &path)?, child(task, &path)?, child(&format!("peer-{task}"), &path)?);
        let printed = |command: &mut Command| {
            command.output().map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let (sum, peer_sum) = (printed(&mut ours)?, printed(&mut peer)?);
        if sum.is_empty() || sum != peer_sum {
            return Err(format!("{title}: we get `{sum}`, but the peer gets `{peer_sum}`").into());
        }
        let [read, time, peer] = race(
            &format!("{title} ({sum}), whole process"),
            9,
            [
                ("a plain read", &mut || process(&mut read)),
                ("dna-runtime, typed", &mut || process(&mut ours)),
                ("blend", &mut || process(&mut peer)),
            ],
        );
        at_most("over a plain read", time / read, 1.5);
        at_most("over the blend crate", time / peer, 0.1);
        at_most("peak memory over the file's size", peak_memory(&ours)? / size, 1.3);
    }
    Ok(())
}
