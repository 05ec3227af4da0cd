//! The command line of Blender's own generator, so that this one can stand in for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use makesdna::{Builder, Console, Output};

use crate::failure::{Failure, Outcome};
use crate::schema;

const OUTPUTS: [Output; 5] =
    [Output::DnaC, Output::TypeOffsets, Output::Verify, Output::StructIds, Output::Defaults];
const USAGE: &str = "Blender's form is: makesdna [--depfile FILE] [--include-file NAME]... dna.c \
                     [dna_type_offsets.h dna_verify.c [dna_struct_ids.cc [dna_defaults.cc]]] BASE_DIR";

fn is_c_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["c", "cc", "cpp", "h", "hh"].iter().any(|known| extension == *known))
}

pub fn recognises(arguments: &[OsString]) -> bool {
    // A header in first place is a forgotten `generate`, and must not be overwritten.
    let is_dna_c = |path: &Path| is_c_file(path) && path.extension().is_some_and(|e| e != "h" && e != "hh");
    let is_flag =
        |word: &OsString| word == "--include-file" || word.as_encoded_bytes().starts_with(b"--depfile");
    arguments.first().is_some_and(|first| is_flag(first) || is_dna_c(Path::new(first)))
}

pub fn run(arguments: &[OsString]) -> Outcome {
    let (mut builder, mut words) = (Builder::new().console(Console::Stdout), arguments.iter());
    let (mut headers, mut paths) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| Failure::input(USAGE));
        match word.to_str().unwrap_or("") {
            "--include-file" => headers.push(value()?),
            "--depfile" => builder = builder.depfile(value()?),
            text if text.starts_with("--") => {
                builder =
                    builder.depfile(text.strip_prefix("--depfile=").ok_or_else(|| Failure::input(USAGE))?);
            }
            _ => paths.push(PathBuf::from(word)),
        }
    }
    // Without a base, Blender's generator takes itself to be run in `makesdna/intern`.
    let base = paths.pop_if(|last| !is_c_file(last)).unwrap_or_else(|| "..".into());
    if paths.is_empty() || paths.len() > OUTPUTS.len() || !paths.iter().all(|path| is_c_file(path)) {
        return Err(Failure::input(USAGE));
    }
    let builder = match headers.as_slice() {
        [] => builder.source(&base),
        names => names
            .iter()
            .fold(builder.blender_rules_of(&base), |builder, name| builder.header(base.join(name))),
    };
    schema::load(&builder)?.write_files(&OUTPUTS.into_iter().zip(paths).collect::<Vec<_>>())?;
    Ok(())
}
