//! Files that are packed into a .blend.

use dna_runtime::sdna::Primitive;
use dna_runtime::{Error, ErrorKind, Result, ValueRef};

use crate::members::int;

/// The bytes of a `PackedFile`, whose block may be longer than they are.
pub(crate) fn contents(packed: ValueRef<'_>) -> Result<&[u8]> {
    let (bytes, size) =
        (packed.get("data")?.read_as(Primitive::U8)?.try_bytes()?, int(packed, "size").unwrap_or(0));
    usize::try_from(size).ok().and_then(|size| bytes.get(..size)).ok_or_else(|| {
        Error::new(ErrorKind::Damaged, format!("a packed file of {size} bytes has only {}", bytes.len()))
    })
}
