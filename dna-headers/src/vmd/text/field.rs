//! The names of a key's values, in JSON and CSV.

use dna_runtime::Result;
use dna_runtime::internal::did_you_mean;

use crate::vmd::error::error;

#[rustfmt::skip]
pub(super) const NAMES: [&str; 39] = [
    "name", "frame", "translation", "rotation", "physics", "curve_x", "curve_y", "curve_z",
    "curve_rotation", "curve_distance", "curve_fov", "name_bytes", "curve_bytes", "weight", "distance", "target",
    "fov", "orthographic", "color", "direction", "mode", "visible", "enabled", "ik",
    "type", "model", "model_bytes", "version", "short_camera", "encoding", "signature_end", "tail",
    "last_section", "bone", "morph", "camera", "light", "shadow", "property",
];
/// A quaternion and a curve have this many.
pub(super) const MOST_PARTS: usize = 4;

/// A JSON member. In CSV it is a column, or one for each of its parts.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Field {
    pub name: &'static str,
    /// The names of an array's items. A single value has none.
    pub parts: &'static [&'static str],
    /// The name's position in [`NAMES`], by which a row finds the field without a search.
    pub id: usize,
}

impl Field {
    pub const fn array(name: &'static str, parts: &'static [&'static str]) -> Self {
        let mut id = 0;
        while !same(NAMES[id].as_bytes(), name.as_bytes()) {
            id += 1;
        }
        Self { name, parts, id }
    }

    pub const fn single(name: &'static str) -> Self {
        Self::array(name, &[])
    }

    pub const fn curve(name: &'static str) -> Self {
        Self::array(name, &["x1", "y1", "x2", "y2"])
    }

    pub fn width(self) -> usize {
        self.parts.len().max(1)
    }

    pub fn column(self, part: usize) -> String {
        self.parts.get(part).map_or(self.name.to_owned(), |part| format!("{}_{part}", self.name))
    }

    /// The field of that name, or an error with the nearest ones.
    pub fn find(fields: &[Self], name: &str) -> Result<Self> {
        fields.iter().find(|field| field.name == name).copied().ok_or_else(|| {
            error!(
                Value,
                "there is no field `{name}`{}",
                did_you_mean(name, fields.iter().map(|field| field.name))
            )
        })
    }
}

const fn same(one: &[u8], other: &[u8]) -> bool {
    match (one, other) {
        ([first, one @ ..], [second, other @ ..]) => *first == *second && same(one, other),
        _ => one.is_empty() && other.is_empty(),
    }
}
