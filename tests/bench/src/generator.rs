//! The generator beside Blender's, and how it scales.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Outcome;
use crate::measure::{at_most, peak_memory, process, race};

const C_FILES: [&str; 3] = ["dna.c", "dna_type_offsets.h", "dna_verify.c"];

pub fn run() -> Outcome {
    let ours = env::current_exe()?.with_file_name("makesdna");
    let folder = tempfile::tempdir()?;
    match (env::var_os("BENCH_TREE"), env::var_os("BENCH_PEER")) {
        (Some(tree), Some(peer)) => beside_blender(&ours, peer.as_ref(), tree.as_ref(), folder.path()),
        _ => {
            println!("\nNOT RUN: the comparison with Blender's generator needs --blender TREE --peer PROGRAM")
        }
    }
    scaling(&ours, folder.path(), "h", "c")?;
    scaling(&ours, folder.path(), "rs", "rust,bin")
}

fn beside_blender(ours: &Path, peer: &Path, tree: &Path, folder: &Path) {
    let nested = tree.join("source/blender/makesdna/");
    let base = if nested.is_dir() { nested } else { tree.join("") };
    let outputs = C_FILES.map(|name| folder.join(name));
    let generate = |program: &Path| {
        // Ours leaves an unchanged file alone, which would flatter it.
        outputs.iter().for_each(|path| _ = fs::remove_file(path));
        process(Command::new(program).args(&outputs).arg(&base))
    };
    let [ours, peer] = race(
        "A Blender tree to the three C files, whole process",
        31,
        [("makesdna", &mut || generate(ours)), ("Blender's generator", &mut || generate(peer))],
    );
    at_most("time over Blender's", ours / peer, 1.0 / 12.0);
}

/// Structs of ten members, each with a pointer to the next.
fn write_header(folder: &Path, extension: &str, count: usize) -> Outcome<PathBuf> {
    let mut text = String::new();
    for index in 0..count {
        let next = (index + 1) % count;
        if extension == "h" {
            writeln!(
                text,
                "/** Number {index}. */\ntypedef struct S{index} {{\n  struct S{next} *next;\n  char name[64];"
            )?;
            writeln!(
                text,
                "  float loc[3], m[4][4];\n  int a{index}, b{index};\n  short c, d;\n  char e, f;\n}} S{index};"
            )?;
        } else {
            writeln!(
                text,
                "/// Number {index}.\n#[repr(C)]\npub struct S{index} {{\n  next: Ptr<S{next}>, name: Text<64>,"
            )?;
            writeln!(
                text,
                "  loc: [f32; 3], m: [[f32; 4]; 4], a{index}: i32, b{index}: i32, c: i16, d: i16, e: u8, f: u8,\n}}"
            )?;
        }
    }
    let path = folder.join(format!("structs{count}.{extension}"));
    fs::write(&path, text)?;
    Ok(path)
}

fn scaling(ours: &Path, folder: &Path, extension: &str, formats: &str) -> Outcome {
    let (small, large) = (write_header(folder, extension, 900)?, write_header(folder, extension, 9000)?);
    let generate = |header: &Path| {
        let (out, mut command) = (folder.join("out"), Command::new(ours));
        _ = fs::remove_dir_all(&out);
        command.arg("generate").arg(header).arg("--out").arg(out).args(["--emit", formats]);
        command
    };
    let [few, many] = race(
        &format!("One .{extension} header to `--emit {formats}`, whole process"),
        if extension == "h" { 21 } else { 3 },
        [
            ("900 structs", &mut || process(&mut generate(&small))),
            ("9,000 structs", &mut || process(&mut generate(&large))),
        ],
    );
    at_most("ten times the structs", many / few, 12.0);
    at_most("peak memory in MB", peak_memory(&generate(&large))? / 1e6, 100.0);
    Ok(())
}
