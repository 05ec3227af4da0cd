//! How a value is shown in a change, and what names it.

use dna_runtime::json::Printer;
use dna_runtime::sdna::Struct;
use dna_runtime::value::{Kind, Selection};
use dna_runtime::{Result, ValueRef};
use serde_json::Value as Json;

use super::walk::{Walk, has_pointers};
use crate::blend::Blend;
use crate::members::behind;

/// A value with more JSON than this is summarised.
const SHOWN_BYTES: usize = 400;

/// For nodes without a name: the paths of what tells them apart.
const LABELS: [(&str, &[&str]); 8] = [
    ("CollectionObject", &["ob"]),
    ("GroupObject", &["ob"]),
    ("CollectionChild", &["collection"]),
    ("LayerCollection", &["collection"]),
    ("FCurve", &["rna_path", "array_index"]),
    ("IDOverrideLibraryProperty", &["rna_path"]),
    ("bNodeSocket", &["identifier"]),
    ("bNodeLink", &["fromnode.name", "fromsock.identifier", "tonode.name", "tosock.identifier"]),
];

pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn printed(value: ValueRef<'_>) -> Option<Json> {
    let mut text = [0; SHOWN_BYTES];
    let mut rest = &mut text[..];
    Printer::new(&mut rest).selection(Selection::One(value)).ok()?;
    let len = SHOWN_BYTES - rest.len();
    // A JSON number would round an integer of 128 bits.
    let is_wide = value.kind() == Kind::Int && value.size() > 8;
    if is_wide {
        Some(String::from_utf8_lossy(&text[..len]).into())
    } else {
        serde_json::from_slice(&text[..len]).ok()
    }
}

/// What may lie after the NUL of a text is zeros, and the 3 stray bytes of an old raw block.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    bytes.get(end..bytes.len().saturating_sub(3)).is_none_or(|rest| rest.iter().all(|&byte| byte == 0))
}

impl<'a> Walk<'a> {
    pub(super) fn blend(&self, side: usize) -> Option<&'a Blend> {
        self.sides.map(|sides| [sides.old, sides.new][side])
    }

    /// The number of the ID that a value is the whole of.
    pub(super) fn id_of(&self, value: ValueRef<'a>, side: usize) -> Option<usize> {
        self.blend(side)?
            .id_at(value.block_index().filter(|_| value.offset() == 0 && value.kind() == Kind::Struct)?)
    }

    pub(super) fn shown(&self, value: ValueRef<'a>, side: usize) -> Result<Json> {
        let value = value.follow()?;
        let ty = value.struct_type().filter(|_| value.kind() == Kind::Struct).map(Struct::stored_name);
        Ok(match (self.blend(side), self.id_of(value, side), ty) {
            (Some(blend), Some(id), _) => blend.key(id).into(),
            (Some(blend), _, Some("IDProperty")) => crate::custom::plain(&blend.property_value(value)?),
            (Some(_), _, Some("TextLine")) => value.get("line")?.as_text()?.into(),
            (Some(_), _, Some(ty)) if has_pointers(value) => {
                self.label(value, side)?.map_or(ty.into(), |label| format!("{ty} {label}")).into()
            }
            _ if value.kind() == Kind::Text && value.size() < 100 * SHOWN_BYTES && is_text(value.bytes()) => {
                value.as_text()?.into()
            }
            _ => printed(value).unwrap_or_else(|| match value.count() {
                Ok(count) if value.kind() != Kind::Struct => format!("{count} element(s)").into(),
                _ => format!("{value} of {} bytes", value.size()).into(),
            }),
        })
    }

    /// What tells an element from the others of its list. An ID has the name that it has in the new file.
    pub(super) fn label(&self, value: ValueRef<'a>, side: usize) -> Result<Option<String>> {
        let value = value.follow()?;
        let ty = value.struct_type().filter(|_| self.sides.is_some()).map(Struct::stored_name);
        let Some((_, paths)) = LABELS.iter().find(|row| Some(row.0) == ty) else {
            return Ok(value
                .name()
                .filter(|_| value.kind() == Kind::Struct && self.id_of(value, side).is_none())
                .map(Into::into));
        };
        let mut parts = Vec::new();
        for part in paths.iter().map(|path| behind(value, path)) {
            parts.push(match (part?, self.sides) {
                (Some(part), Some(sides)) => match self.id_of(part, side) {
                    Some(id) => sides
                        .pairs
                        .get(&id)
                        .filter(|_| side == 0)
                        .map_or_else(|| [sides.old, sides.new][side].key(id), |&id| sides.new.key(id)),
                    None => part
                        .as_text()
                        .map(Into::into)
                        .or_else(|_| part.as_int().map(|number| number.to_string()))
                        .unwrap_or_default(),
                },
                _ => String::new(),
            });
        }
        Ok(Some(parts.join(" ")))
    }
}
