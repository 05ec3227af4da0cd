//! `makesdna get`.

use std::io::{self, Write};
use std::path::PathBuf;

use dna_runtime::sdna::Primitive;

use crate::failure::Outcome;
use crate::input::{FileOptions, printer};

/// This much is held back, so that an error in a short answer leaves no broken JSON.
const HELD_BYTES: usize = 1 << 20;

/// Print the value at a path, as JSON
#[derive(clap::Args)]
#[command(after_help = "Examples:
  makesdna get scene.blend 'Object[\"Cube\"].loc'
  makesdna get scene.blend 'Object[*].id.name'
  makesdna get a.vmd 'VmdBoneFrame[0].frame'")]
pub struct Args {
    /// A .blend, a .bullet, a save file or a VMD motion
    file: PathBuf,
    /// A struct's name, then .member, [position], ["name"] or [*]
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

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    // The process ends next, which frees the index faster.
    let file = std::mem::ManuallyDrop::new(args.options.open(&args.file)?);
    let mut out = HeldBack { out, held: Vec::new() };
    let mut json =
        args.read_as.into_iter().fold(printer(&file, &mut out), |json, primitive| json.read_as(primitive));
    json.selection(file.select(&args.path)?)?;
    Ok(out.write_all(b"\n").and_then(|()| out.flush())?)
}
