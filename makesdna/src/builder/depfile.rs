//! A Make rule that lists a run's inputs, written so that both Make and Ninja read it.

use std::path::{Path, PathBuf};

use crate::diagnostic::Fault;

fn escape(path: &Path) -> Result<Vec<u8>, Fault> {
    let (bytes, mut out) = (path.as_os_str().as_encoded_bytes(), Vec::new());
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\\' if cfg!(windows) => out.push(b'/'),
            b':' if cfg!(windows) && at == 1 => out.push(byte),
            b' ' | b'#' | b':' => {
                let backslashes = out.iter().rev().take_while(|&&before| before == b'\\').count();
                out.extend(std::iter::repeat_n(b'\\', backslashes + 1).chain([byte]));
            }
            b'$' => out.extend(b"$$"),
            ..b' ' | b';' | b'|' => {
                let message = format!(
                    "a depfile cannot name {path:?}: Make and Ninja read no `{}` alike",
                    byte.escape_ascii()
                );
                return Err(Fault::new(None, message).help("rename it, or do without the depfile"));
            }
            _ => out.push(byte),
        }
    }
    Ok(out)
}

pub(super) fn render<'p>(
    outputs: impl Iterator<Item = &'p PathBuf>,
    inputs: &[PathBuf],
) -> Result<Vec<u8>, Fault> {
    let mut inputs: Vec<_> =
        inputs.iter().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone())).collect();
    inputs.sort();
    inputs.dedup();
    let mut inputs = inputs.iter().map(|path| escape(path)).collect::<Result<Vec<_>, _>>()?;
    // Make takes a first word with `=` for the setting of a variable. The generator itself is an input too.
    if inputs.first().is_some_and(|first| first.contains(&b'=')) {
        inputs.splice(..0, std::env::current_exe().ok().and_then(|program| escape(&program).ok()));
    }
    let targets = outputs.map(|path| escape(path)).collect::<Result<Vec<_>, _>>()?.join(&b' ');
    let mut rule = [&targets[..], b": \\\n  ", &inputs.join(&b" \\\n  "[..]), b"\n\n"].concat();
    // The empty rules keep Make going after an input is deleted. With `%` or `=` one would be something else.
    for input in inputs.iter().filter(|input| !input.contains(&b'%') && !input.contains(&b'=')) {
        rule.extend(input.iter().chain(b":\n"));
    }
    Ok(rule)
}
