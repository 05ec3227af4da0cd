//! Python's values as ours, and ours as JSON.

use std::io::{self, Write};

use dna_runtime::json::Printer;
use dna_runtime::value::Selection;
use dna_runtime::{Error, ErrorKind, File, Result, Value};
use pyo3::exceptions::{PyRecursionError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::errors::exception;

const MOST_NESTED: usize = 100;
const MOST_JSON: usize = 1 << 31;

/// For any other type than the built-in ones, `other` gives `(True, a block of the file)` or `(False, a built-in value)`.
pub fn from_python(
    file: &File,
    object: &Bound<'_, PyAny>,
    other: &Bound<'_, PyAny>,
    depth: usize,
) -> PyResult<Value> {
    let inner = |item: Bound<'_, PyAny>| from_python(file, &item, other, depth + 1);
    Ok(if depth > MOST_NESTED {
        return Err(PyRecursionError::new_err(format!("the value is nested over {MOST_NESTED} deep")));
    } else if object.is_none() {
        Value::Null
    } else if object.is_instance_of::<PyBool>() {
        Value::Bool(object.extract()?)
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Value::Int).or_else(|_| PyResult::Ok(Value::Text(object.str()?.to_string())))?
    } else if object.is_instance_of::<PyFloat>() {
        Value::Float(object.extract()?)
    } else if object.is_instance_of::<PyString>() {
        Value::Text(object.extract()?)
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        bytes.as_bytes().to_vec().into()
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        Value::List(object.try_iter()?.map(|item| inner(item?)).collect::<PyResult<_>>()?)
    } else if let Ok(members) = object.cast::<PyDict>() {
        let member =
            |item: Bound<'_, PyAny>| Ok((item.get_item(0)?.str()?.to_string(), inner(item.get_item(1)?)?));
        Value::Struct(members.items().iter().map(member).collect::<PyResult<_>>()?)
    } else {
        match other.call1((object,))?.extract::<(bool, Bound<'_, PyAny>)>()? {
            (true, block) => {
                let pointer =
                    file.block(block.extract()?).and_then(|block| block.value().ok()?.block_pointer());
                pointer.ok_or_else(|| exception(object.py(), "PathError", "its block is gone".into()))?.into()
            }
            (false, plain) if !plain.is(object) => inner(plain)?,
            _ => {
                return Err(PyTypeError::new_err(format!(
                    "a `{}` cannot be stored",
                    object.get_type().name()?
                )));
            }
        }
    })
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > MOST_JSON || self.0.try_reserve(bytes.len()).is_err() {
            return Err(Error::new(
                ErrorKind::Limit,
                "the result is too large: ask for a part, or for an array",
            )
            .into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `makesdna get` prints.
pub fn to_json(selection: Selection<'_, '_>) -> Result<String> {
    let mut text = Bounded(Vec::new());
    Printer::new(&mut text)
        .float_words()
        .selection(selection)
        .map_err(|error| error.downcast().unwrap_or_else(Error::from))?;
    String::from_utf8(text.0).map_err(|error| Error::new(ErrorKind::Damaged, error.to_string()))
}
