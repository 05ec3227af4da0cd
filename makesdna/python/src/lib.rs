//! The native part of the Python package. `python/makesdna/_native.pyi` describes it, and the modules beside that give
//! it its public face.

mod arrays;
mod errors;
mod explore;
mod handle;
mod headers;
mod jobs;
mod motion;
mod values;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        arrays::Memory,
        handle::Handle,
        headers::header_layout,
        jobs::{check, recover},
        motion::Motion,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| makesdna_cli::run(&arguments))
    }
}
