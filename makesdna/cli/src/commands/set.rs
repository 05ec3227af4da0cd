//! `makesdna set`.

use std::path::PathBuf;

use dna_blend::{Blend, Editor};
use dna_runtime::file::Format;
use dna_runtime::value::Kind;
use dna_runtime::{File, Value, ValueRef, json};

use crate::failure::{Failure, Outcome, print_note};
use crate::guard;
use crate::input::FileOptions;

/// Change values by path, add to lists and arrays, and write a file in which nothing else differs
#[derive(clap::Args)]
#[command(after_help = "PATH+=VALUE adds an element to a list, or to an array behind a pointer.
A pointer takes null, &PATH for the block at that path, or the text, array or object that it is to point to.

Examples:
  makesdna set scene.blend 'Object[\"Cube\"].loc=[1, 2, 3]' 'Scene[*].r.sfra=10' -o patched.blend
  makesdna set scene.blend 'Object[\"Cube\"].parent=&Object[\"Camera\"]' --remove 'Object[\"Cube\"].modifiers[0]' -o out.blend
  makesdna set scene.blend 'Scene[0].markers+={\"$type\": \"TimeMarker\", \"name\": \"cut\", \"frame\": 24}' -o out.blend")]
pub struct Args {
    /// A .blend, a .bullet or a save file
    file: PathBuf,
    /// A value is a number, true or false, an enum item, text, or a JSON array or object
    #[arg(required_unless_present = "remove", value_name = "PATH=VALUE")]
    assignments: Vec<String>,
    /// After the assignments, take this element out of its list or array, or free this block. Positions are
    /// those before any removal
    #[arg(long, value_name = "PATH")]
    remove: Vec<String>,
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

/// `&PATH`, where a pointer to anything but text is wanted.
fn reference(file: &File, text: &str, target: ValueRef<'_>) -> Outcome<Option<Value>> {
    let Some(path) = text.trim().strip_prefix('&').filter(|_| !target.holds_text()) else { return Ok(None) };
    let value = file.get(path)?.follow()?;
    match value.block_pointer() {
        None if value.kind() == Kind::Null => Ok(Some(Value::Null)),
        Some(pointer) if value.offset() == 0 => Ok(Some(pointer.into())),
        _ => {
            Err(Failure::input(format!("`{path}` is not a block of its own, so no pointer can point to it")))
        }
    }
}

/// The same for the members of a new struct. There, text that names no block stays text.
fn resolve_members(file: &File, value: &mut Value) {
    match value {
        Value::Struct(members) => members.iter_mut().for_each(|member| resolve_members(file, &mut member.1)),
        Value::Text(text) => {
            let target = text.strip_prefix('&').and_then(|path| file.get(path).ok()?.follow().ok());
            let pointer = target.filter(|target| target.offset() == 0).and_then(ValueRef::block_pointer);
            pointer.into_iter().for_each(|pointer| *value = pointer.into());
        }
        _ => {}
    }
}

/// Deeper paths and later positions come first, so that no removal moves what another one names.
fn in_removal_order(paths: &[String]) -> Outcome<Vec<&str>> {
    let mut paths: Vec<_> = paths.iter().map(|path| path.trim()).collect();
    paths.sort_by_key(|&path| {
        let (parent, last) = path.rsplit_once('[').filter(|_| path.ends_with(']')).unwrap_or((path, ""));
        let position = last.trim_end_matches(']').parse::<usize>().ok();
        std::cmp::Reverse((parent.matches('[').count(), position, path))
    });
    match paths.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Failure::input(format!("`{}` is removed twice", pair[0]))),
        None => Ok(paths),
    }
}

fn assign(editor: &mut Editor, assignment: &str) -> Outcome {
    let (path, text) =
        split(assignment).ok_or_else(|| Failure::input(format!("`{assignment}` is not PATH=VALUE")))?;
    let (is_push, path, file) = (path.ends_with('+'), path.trim_end_matches('+').trim_end(), editor.file());
    let target =
        file.select(path)?.first()?.ok_or_else(|| Failure::input(format!("`{path}` selects nothing")))?;
    let parse = || if is_push { json::parse_element(text, target) } else { json::parse(text, target) };
    let mut value = reference(file, text, target)?.unwrap_or_else(parse);
    if matches!(value, Value::Struct(_)) {
        resolve_members(file, &mut value);
    }
    Ok(if is_push { editor.push(path, value) } else { editor.set(path, value).map(drop) }?)
}

pub fn run(args: &Args) -> Outcome {
    guard::will_edit(&args.file);
    let file = args.options.open(&args.file)?;
    if file.format() == Format::Records {
        return Err(Failure::input(
            "`set` does not write VMD motions: convert to JSON with `makesdna vmd convert`, and edit that",
        ));
    }
    if guard::replaces_another(&args.out, &args.file) {
        Blend::new(file.clone(), &args.file).iter().for_each(guard::keep_dependencies);
    }
    let mut editor = Editor::new(file);
    args.assignments.iter().try_for_each(|assignment| assign(&mut editor, assignment))?;
    in_removal_order(&args.remove)?.into_iter().try_for_each(|path| editor.remove(path))?;
    let edited = editor.finish()?;
    edited.file.save(&args.out)?;
    edited.notices.iter().for_each(print_note);
    Ok(())
}
