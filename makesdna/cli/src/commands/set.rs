//! `makesdna set`.

use std::path::PathBuf;

use dna_runtime::Value;
use dna_runtime::file::Format;
use dna_runtime::value::Kind;

use crate::failure::{Failure, Outcome};
use crate::input::FileOptions;

/// Change values by path, and write a file in which no other byte differs
#[derive(clap::Args)]
#[command(after_help = "Pointers cannot be set, and blocks cannot be added or freed.

Example:
  makesdna set scene.blend 'Object[\"Cube\"].loc=[1, 2, 3]' 'Scene[*].r.sfra=10' -o patched.blend")]
pub struct Args {
    /// A .blend or a save file
    file: PathBuf,
    /// A value is a number, true or false, an enum item, text, or a JSON array
    #[arg(required = true, value_name = "PATH=VALUE")]
    assignments: Vec<String>,
    /// The file to write; it may be the input
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    #[command(flatten)]
    options: FileOptions,
}

/// Splits at the first `=` that is not inside a quoted name.
fn split(assignment: &str) -> Option<(&str, &str)> {
    let (mut quote, mut escaped) = (None, false);
    let at = assignment.find(|letter| {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
        quote.is_none() && letter == '='
    })?;
    Some((assignment[..at].trim(), &assignment[at + 1..]))
}

/// A bare word: a number in a form that JSON lacks, or else text.
fn word(text: &str, target: Kind) -> Value {
    let hex = text.strip_prefix("0x").and_then(|digits| i128::from_str_radix(digits, 16).ok());
    // A literal too large for any float must not pass for an infinity.
    let float =
        text.parse::<f64>().ok().filter(|number| number.is_finite() || !text.contains(char::is_numeric));
    let number = hex.or(text.parse().ok()).map(Value::Int).or(float.map(Value::Float));
    number.filter(|_| target != Kind::Text).unwrap_or_else(|| text.into())
}

fn from_json(json: &serde_json::Value, target: Kind) -> Value {
    match json {
        serde_json::Value::Bool(flag) => Value::Bool(*flag),
        serde_json::Value::Number(number) => word(&number.to_string(), Kind::Float),
        serde_json::Value::String(text) => word(text, target),
        serde_json::Value::Array(items) => {
            Value::List(items.iter().map(|item| from_json(item, target)).collect())
        }
        _ => Value::Null,
    }
}

pub fn run(args: &Args) -> Outcome {
    let mut file = args.options.open(&args.file)?;
    if file.format() == Format::Records {
        return Err(Failure::input(
            "`set` does not write VMD motions: convert to JSON with `makesdna vmd convert`, and edit that",
        ));
    }
    for assignment in &args.assignments {
        let (path, text) =
            split(assignment).ok_or_else(|| Failure::input(format!("`{assignment}` is not PATH=VALUE")))?;
        let targets = file.select(path)?.into_vec()?;
        let first = targets.first().ok_or_else(|| Failure::input(format!("`{path}` selects nothing")))?;
        let kind =
            if first.primitive() == Some(dna_runtime::sdna::Primitive::Char) && first.kind() != Kind::Int {
                Kind::Text
            } else {
                first.kind()
            };
        let value = match serde_json::from_str::<serde_json::Value>(text) {
            // For a text member, `12` and `true` are text.
            Ok(json) if kind != Kind::Text || json.is_string() || json.is_array() => from_json(&json, kind),
            _ => word(if kind == Kind::Text { text } else { text.trim() }, kind),
        };
        file.set(path, value)?;
    }
    Ok(file.save(&args.out)?)
}
