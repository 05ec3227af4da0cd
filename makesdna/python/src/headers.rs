//! The layout of a struct in headers.

use std::path::PathBuf;

use makesdna::{Builder, Console};
use pyo3::prelude::*;

use crate::arrays::layout;
use crate::errors::exception;

/// The layout, and the warnings.
#[pyfunction]
pub fn header_layout(
    py: Python<'_>,
    source: PathBuf,
    name: String,
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    system_includes: bool,
    target: Option<String>,
) -> PyResult<(String, Vec<String>)> {
    let read = py.detach(|| {
        let mut builder = Builder::new()
            .source(source)
            .only([&name])
            .system_includes(system_includes)
            .console(Console::Stderr);
        builder = include_dirs.iter().fold(builder, Builder::include_dir);
        builder = defines.iter().fold(builder, |builder, definition| builder.define(definition));
        builder = target.map(|triple| triple.parse()).transpose()?.into_iter().fold(builder, Builder::target);
        let dna = builder.load()?;
        let chosen = dna.chosen().next().and_then(|name| dna.schema().find_struct(name));
        Ok::<_, makesdna::Error>((
            chosen.map(layout),
            dna.warnings().iter().map(ToString::to_string).collect(),
        ))
    });
    match read {
        Ok((Some(layout), warnings)) => Ok((layout, warnings)),
        Ok((None, _)) => Err(exception(py, "HeaderError", format!("there is no struct `{name}`"))),
        Err(error) => Err(exception(py, "HeaderError", error.to_string())),
    }
}
