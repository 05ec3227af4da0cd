//! Reading and writing one key of `dna.json`.

use dna_runtime::sdna::PointerKind;
use jzon::JsonValue;

pub(super) const POINTER_KINDS: [(PointerKind, &str); 3] =
    [(PointerKind::One, "one"), (PointerKind::Array, "array"), (PointerKind::Text, "text")];

/// Sets `key` only where there is something to say.
pub(super) fn set(object: &mut JsonValue, key: &str, value: Option<impl Into<JsonValue>>) {
    if let Some(value) = value {
        object[key] = value.into();
    }
}

pub(super) fn text<'a>(json: &'a JsonValue, key: &str) -> Result<&'a str, String> {
    json[key]
        .as_str()
        .filter(|text| !text.contains('\0'))
        .ok_or_else(|| format!("`{key}` is missing from {:.80}", json.dump()))
}
