//! `makesdna get`.

use std::io::Write;
use std::path::PathBuf;

use dna_runtime::sdna::Primitive;
use dna_runtime::value::Selection;

use crate::failure::Outcome;
use crate::input::FileOptions;
use crate::json::{Json, Style};

/// Print the value at a path, as JSON
#[derive(clap::Args)]
#[command(after_help = "Examples:
  makesdna get scene.blend 'Object[\"Cube\"].loc'
  makesdna get scene.blend 'Object[*].id.name'
  makesdna get a.vmd 'VmdBoneFrame[0].frame'")]
pub struct Args {
    /// A .blend, a save file or a VMD motion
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

pub fn run(args: &Args, out: &mut dyn Write) -> Outcome {
    let file = args.options.open(&args.file)?;
    // Held back, so that an error halfway leaves no broken JSON.
    let mut text = Vec::new();
    write(
        file.select(&args.path)?,
        args.read_as,
        &mut Json { out: &mut text, file: &file, style: Style::Readable },
    )?;
    text.push(b'\n');
    Ok(out.write_all(&text)?)
}

fn write(selection: Selection<'_, '_>, read_as: Option<Primitive>, json: &mut Json<'_>) -> Outcome {
    match (selection, read_as) {
        // A `char` array would print as text, and stop at its first zero.
        (Selection::One(value), Some(Primitive::Char)) => json.result(value.read_as(Primitive::U8)?),
        (Selection::One(value), Some(primitive)) => json.result(value.read_as(primitive)?),
        (Selection::One(value), None) => json.result(value),
        (Selection::Each(each), _) => {
            json.raw("[")?;
            json.separated(each, |json, selection| write(selection?, read_as, json))?;
            json.raw("]")
        }
    }
}
