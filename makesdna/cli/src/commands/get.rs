//! `makesdna get`.

use std::io::{self, Write};
use std::path::Path;

use dna_runtime::File;
use dna_runtime::json::Printer;
use dna_runtime::sdna::Primitive;

use crate::batch::{Files, Wanted};
use crate::failure::Outcome;
use crate::input::FileOptions;

/// This much is held back, so that an error in a short answer leaves no broken JSON.
const HELD_BYTES: usize = 1 << 20;

/// Print the value at a path, as JSON. For many files or a folder, print an array with an object for each
#[derive(clap::Args)]
#[command(after_help = "Examples:
  makesdna get scene.blend 'Object[\"Cube\"].loc'
  makesdna get scene.blend 'Object[*].id.name'
  makesdna get shots/ 'Scene[0].r.efra'
  makesdna get a.vmd 'VmdBoneFrame[0].frame'")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// A struct's name, then .member, [position], ["name"] or [*]
    #[arg(required = true)]
    path: String,
    /// Read the value's bytes as a flat array of this type, such as float, int or u8
    #[arg(long = "as", value_name = "TYPE", value_parser = parse_primitive)]
    read_as: Option<Primitive>,
    #[command(flatten)]
    options: FileOptions,
}

fn parse_primitive(name: &str) -> Result<Primitive, &'static str> {
    let from_stdint = name.strip_suffix("_t").map(|name| name.replace("uint", "u").replace("int", "i"));
    let found = Primitive::from_name(name)
        .or_else(|| Primitive::from_rust_name(from_stdint.as_deref().unwrap_or(name)));
    found.or((name == "uint").then_some(Primitive::U32)).ok_or("the types are char, uchar, short, ushort, int, uint, float, double, the stdint.h types, and Rust's u8 to f64")
}

struct HeldBack<'a> {
    out: &'a mut dyn Write,
    held: Vec<u8>,
}

impl Write for HeldBack<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.held.extend_from_slice(bytes);
        if self.held.len() < HELD_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.held).map(|()| self.held.clear())
    }
}

fn print(file: &File, args: &Args, out: &mut dyn Write) -> Outcome {
    let mut json =
        args.read_as.into_iter().fold(Printer::new(out), |json, primitive| json.read_as(primitive));
    Ok(json.selection(file.select(&args.path)?)?)
}

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    if let [path] = &args.files.paths[..]
        && !path.is_dir()
    {
        // The process ends next, which frees the index faster.
        let (file, mut out) =
            (std::mem::ManuallyDrop::new(args.options.open(path)?), HeldBack { out, held: Vec::new() });
        print(&file, args, &mut out)?;
        return Ok(out.write_all(b"\n").and_then(|()| out.flush())?);
    }
    let entry = |path: &Path, out: &mut dyn Write| {
        write!(out, "{{\"path\":{},\"value\":", serde_json::Value::from(path.to_string_lossy()))?;
        print(&args.options.open(path)?, args, out)?;
        Ok(out.write_all(b"}").map(|()| 0)?)
    };
    args.files.each((Wanted::AnyData, true), out, entry).map(drop)
}
