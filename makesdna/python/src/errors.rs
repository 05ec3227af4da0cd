//! Our errors as exceptions.

use dna_runtime::{Error, ErrorKind};
use pyo3::prelude::*;

const ENOENT: i32 = 2;

/// One of the classes of `_errors.py`.
pub fn exception(py: Python<'_>, class: &str, message: String) -> PyErr {
    let made = py.import("makesdna._errors").and_then(|module| module.getattr(class)?.call1((message,)));
    made.map_or_else(|error| error, PyErr::from_value)
}

pub fn raise(py: Python<'_>, error: Error) -> PyErr {
    let class = match error.kind() {
        ErrorKind::NotFound => {
            return pyo3::exceptions::PyFileNotFoundError::new_err((ENOENT, error.to_string()));
        }
        ErrorKind::Io => {
            let source =
                std::error::Error::source(&error).and_then(|source| source.downcast_ref::<std::io::Error>());
            // Given its number, `OSError` becomes the subclass for that. Windows has other numbers.
            return match source.and_then(std::io::Error::raw_os_error).filter(|_| cfg!(unix)) {
                Some(number) => pyo3::exceptions::PyOSError::new_err((number, error.to_string())),
                None => pyo3::exceptions::PyOSError::new_err(error.to_string()),
            };
        }
        ErrorKind::UnknownFormat | ErrorKind::Damaged => "FormatError",
        ErrorKind::Unsupported => "UnsupportedError",
        ErrorKind::Limit => "LimitError",
        ErrorKind::Path => "PathError",
        ErrorKind::Pointer | ErrorKind::Value | ErrorKind::Schema => "RefusedError",
        _ => "Error",
    };
    exception(py, class, error.to_string())
}

/// Does `work` while other threads run Python.
pub fn released<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> dna_runtime::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(|error| raise(py, error))
}
