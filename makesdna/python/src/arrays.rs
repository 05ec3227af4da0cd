//! Bytes for numpy, and what it must know of them.

use std::borrow::Cow;

use dna_runtime::sdna::{Member, Primitive, Struct};
use dna_runtime::value::Array;
use dna_runtime::{Endian, Error, File, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Map, Value, json};

self_cell::self_cell! {
    struct Held {
        owner: File,
        #[covariant]
        dependent: Array,
    }
}

/// numpy keeps this alive for as long as any array of it, and nothing can change its file.
#[pyclass(frozen, module = "makesdna._native")]
pub struct Memory(Held);

impl Memory {
    pub fn of(file: File, block: Option<usize>, path: &str) -> Result<Self> {
        let named = |error: Error| error.within(format_args!("`{path}`"));
        Held::try_new(file, |file| file.select_in(block, path)?.into_array().map_err(named)).map(Self)
    }
}

#[pymethods]
impl Memory {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (array, interface) = (self.0.borrow_dependent(), PyDict::new(py));
        let (mut shape, mut strides): (Vec<_>, Vec<_>) = array.dimensions.iter().copied().unzip();
        let format = match (array.primitive, array.record) {
            (Some(Primitive::Char), _) if shape.last().is_some_and(|&len| len > 0) => {
                strides.pop();
                format!("|S{}", shape.pop().unwrap_or(1))
            }
            (Some(primitive), _) => number(primitive, array.is_bool, self.0.borrow_owner().schema().endian()),
            (_, Some(record)) => format!("|V{}", record.size()),
            _ => "<f8".into(),
        };
        interface.set_item("version", 3)?;
        interface.set_item("typestr", format)?;
        interface.set_item("shape", pyo3::types::PyTuple::new(py, shape)?)?;
        interface.set_item("strides", pyo3::types::PyTuple::new(py, strides)?)?;
        interface.set_item("data", (array.bytes.as_ptr().expose_provenance(), true))?;
        Ok(interface)
    }

    #[getter]
    fn layout(&self) -> Option<String> {
        self.0.borrow_dependent().record.map(layout)
    }

    #[getter]
    fn is_copy(&self) -> bool {
        matches!(self.0.borrow_dependent().bytes, Cow::Owned(_))
    }
}

fn number(primitive: Primitive, is_bool: bool, endian: Endian) -> String {
    let kind = match primitive {
        _ if is_bool && primitive.size() == 1 => 'b',
        _ if primitive.is_float() => 'f',
        _ if primitive.is_signed() => 'i',
        _ => 'u',
    };
    format!("{}{kind}{}", if endian == Endian::Big { '>' } else { '<' }, primitive.size())
}

/// The struct and those that it embeds, as JSON. Each comes after those that it needs.
pub fn layout(ty: Struct<'_>) -> String {
    let (mut done, mut pending) = (Map::new(), vec![ty]);
    while let Some(&ty) = pending.last() {
        // numpy has no bit-fields, so the numbers that hold them stand for them.
        let holders = ty.members().filter(|member| member.holds_bits());
        let members = ty.declared_members().filter(|member| member.note().bits.is_none()).chain(holders);
        let mut members: Vec<_> =
            members.filter(|member| !member.is_padding() && member.size() > 0).collect();
        members.sort_by_key(|member| member.offset());
        let needed = members
            .iter()
            .filter_map(|member| member.embedded())
            .find(|inner| !done.contains_key(inner.stored_name()));
        match needed {
            Some(inner) => pending.push(inner),
            None => {
                let fields: Vec<_> = members.into_iter().map(|member| field(ty, member)).collect();
                done.insert(ty.stored_name().into(), json!([ty.size(), fields]));
                pending.pop();
            }
        }
    }
    Value::from(done).to_string()
}

/// A name, an offset, a shape, and a format or else the name of a struct.
fn field(owner: Struct<'_>, member: Member<'_>) -> Value {
    let (endian, mut shape) = (owner.sdna().endian(), member.dimensions().to_vec());
    let format = match member.primitive() {
        _ if member.sealed().is_some() => Some(format!("V{}", member.size())).inspect(|_| shape.clear()),
        _ if member.is_pointer() => Some(number(
            if member.element_size() == 4 { Primitive::U32 } else { Primitive::U64 },
            false,
            endian,
        )),
        Some(Primitive::Char) if !shape.is_empty() => shape.pop().map(|len| format!("S{len}")),
        Some(primitive) => Some(number(primitive, member.is_bool(), endian)),
        None => member.embedded().is_none().then(|| format!("V{}", member.element_size())),
    };
    json!([member.name(), member.offset(), shape, format, member.stored_type_name()])
}
