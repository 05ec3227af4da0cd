//! Types and values as Rust spells them.

use crate::emit::is_fit_for_text;
use dna_runtime::Endian;
use dna_runtime::internal::{Fit, Number, SealedKind};
use dna_runtime::sdna::{PointerKind, Primitive};

use super::Emitter;
use super::structs::Spelled;
use crate::emit::names::rust_value;
use crate::expr::{Layer, NumberType, Value};
use crate::layout::{ConstantValue, Leaf, Resolved, StructLayout};

const VOID: &str = "::core::ffi::c_void";

pub(crate) fn literal(value: Number, ty: Primitive) -> String {
    let name = ty.rust_name();
    match value {
        Number::Int(n) => n.to_string(),
        Number::Float(x) if x.is_nan() => format!("{name}::NAN"),
        Number::Float(f64::INFINITY) => format!("{name}::INFINITY"),
        Number::Float(f64::NEG_INFINITY) => format!("{name}::NEG_INFINITY"),
        Number::Float(x) if ty == Primitive::F32 => format!("{:?}", x as f32),
        Number::Float(x) => format!("{x:?}"),
    }
}

impl Emitter<'_> {
    pub fn ty(&self, ty: &Resolved) -> String {
        match (ty.layers.first(), &ty.leaf) {
            (Some(&Layer::Array(len)), _) if ty.is_text() && len > 0 => format!("::dna_runtime::Text<{len}>"),
            (Some(Layer::Array(len)), _) => format!("[{}; {len}]", self.ty(&ty.inner())),
            (Some(Layer::Pointer(_)), _) => match ty.pointer_kind() {
                Some(PointerKind::Text) => "::dna_runtime::Ptr<str>".into(),
                Some(PointerKind::Array) => format!("::dna_runtime::Ptr<[{}]>", self.ty(&ty.inner())),
                _ => format!("::dna_runtime::Ptr<{}>", self.ty(&ty.inner())),
            },
            (Some(Layer::Function), _) | (None, Leaf::Void) => VOID.into(),
            (None, Leaf::Primitive(primitive)) => primitive.rust_name().into(),
            (None, Leaf::Bool) => "::dna_runtime::Bool".into(),
            (None, Leaf::Sealed { kind: SealedKind::I128, .. }) => "i128".into(),
            (None, Leaf::Sealed { kind: SealedKind::U128, .. }) => "u128".into(),
            (None, Leaf::Sealed { size, .. }) => format!("[u8; {size}]"),
            (None, Leaf::Enum(index, _)) => self.enums[*index].clone(),
            (None, Leaf::Struct(index)) => {
                Some(&*self.structs[*index]).filter(|name| !name.is_empty()).unwrap_or(VOID).into()
            }
            (None, Leaf::Opaque(ty)) => self.opaque.get(ty.name.as_str()).map_or(VOID, String::as_str).into(),
        }
    }

    /// The body of `Default::default`.
    pub(super) fn struct_value(&self, layout: &StructLayout, fields: &[Spelled<'_>]) -> String {
        const ZEROED: &str = "::dna_runtime::bytemuck::Zeroable::zeroed()";
        let Some(bytes) = &layout.default else { return ZEROED.into() };
        let stored = |name: &str| self.dna.tables.find_stored(&layout.stored_name)?.find_stored(name);
        let mut lines = Vec::new();
        for Spelled { field, name, .. } in fields {
            let bytes = &bytes[field.offset..field.end()];
            let inner = field.ty.embedded().and_then(|inner| self.dna.layout.structs[inner].as_ref());
            // Spelling out each level of embedded defaults would take quadratic space.
            if field.ty.layers.is_empty()
                && inner.is_some_and(|inner| inner.default.as_deref() == Some(bytes))
            {
                lines.push(format!("{name}: ::core::default::Default::default(),"));
            } else if bytes.iter().all(|&byte| byte == 0) {
                continue;
            } else if inner.is_some()
                && stored(&field.stored_name).is_some_and(|member| !is_fit_for_text(member))
            {
                lines.push(format!(
                    "{name}: ::dna_runtime::bytemuck::pod_read_unaligned(b\"{}\"),",
                    bytes.escape_ascii()
                ));
            } else {
                lines.push(format!("{name}: {},", self.value(&field.ty, bytes)));
            }
        }
        lines.extend((lines.len() < fields.len()).then(|| format!("..{ZEROED}")));
        format!("Self {{\n                {}\n            }}", lines.join("\n                "))
    }

    /// A constant expression with these bytes.
    fn value(&self, ty: &Resolved, bytes: &[u8]) -> String {
        let endian = self.dna.tables.endian();
        match (ty.layers.first(), &ty.leaf) {
            (Some(Layer::Array(0)), _) => "[]".into(),
            _ if ty.is_text() => match str::from_utf8(bytes).map(|text| text.trim_end_matches('\0')) {
                Ok(text) if text.len() < bytes.len() && !text.contains('\0') => {
                    format!("::dna_runtime::Text::truncated({text:?})")
                }
                _ => format!("::dna_runtime::Text::from_raw(*b\"{}\")", bytes.escape_ascii()),
            },
            (Some(&Layer::Array(len)), _) => {
                let (inner, size) = (ty.inner(), bytes.len() / len);
                if size == 0 || (len > 1 && bytes.chunks(size).all(|element| bytes.starts_with(element))) {
                    return format!("[{}; {len}]", self.value(&inner, &bytes[..size]));
                }
                format!(
                    "[{}]",
                    bytes
                        .chunks(size)
                        .map(|element| self.value(&inner, element))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            (Some(_), _) | (None, Leaf::Void | Leaf::Opaque(_)) => "::dna_runtime::Ptr::NULL".into(),
            (None, Leaf::Primitive(primitive)) => literal(primitive.read(bytes, endian), *primitive),
            (None, Leaf::Bool) if bytes[0] == 0 => "::dna_runtime::Bool::FALSE".into(),
            (None, Leaf::Bool) => "::dna_runtime::Bool::TRUE".into(),
            (None, Leaf::Sealed { kind: SealedKind::I128 | SealedKind::U128, .. }) => {
                format!("{}::from_ne_bytes({bytes:?})", self.ty(ty))
            }
            (None, Leaf::Sealed { .. }) => format!("{bytes:?}"),
            (None, &Leaf::Enum(index, storage)) => {
                let (name, value) = (&self.enums[index], storage.read(bytes, endian));
                let values = self.dna.layout.enums[index].iter().flat_map(|layout| &layout.values);
                match self.dna.schema.enums[index]
                    .items
                    .iter()
                    .zip(values)
                    .find(|item| Number::Int(*item.1) == value)
                {
                    Some((item, _)) => format!("{name}::{}", rust_value(&item.name.text)),
                    None => format!("{name}({})", literal(value, storage)),
                }
            }
            (None, &Leaf::Struct(index)) => {
                let members = self.dna.layout.structs[index]
                    .iter()
                    .flat_map(|layout| layout.fields.iter().zip(self.field_names(layout)));
                let members = members.map(|(field, name)| match field.size {
                    len if field.ty.is_text() && self.is_padding(field) => format!("{name}: [0; {len}]"),
                    _ => format!("{name}: {}", self.value(&field.ty, &bytes[field.offset..field.end()])),
                });
                format!("{} {{ {} }}", self.structs[index], members.collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// The type and the value. An integer too large for any stored type has none.
    pub(super) fn constant(&self, value: &ConstantValue) -> Option<(String, String)> {
        use Primitive::{F32, F64, I32, I64, U32, U64};
        let (number, ty) = match *value {
            ConstantValue::Length(len) => return Some(("usize".into(), len.to_string())),
            ConstantValue::Text(ref text) => return Some(("&str".into(), format!("{text:?}"))),
            ConstantValue::Stored(ref ty, ref bytes) => return Some((self.ty(ty), self.value(ty, bytes))),
            ConstantValue::Inferred(Value { number: number @ Number::Float(_), ty }) => {
                (number, if ty == NumberType::Of(F32) { F32 } else { F64 })
            }
            ConstantValue::Inferred(Value { number, .. }) => (
                number,
                [I32, U32, I64, U64]
                    .into_iter()
                    .find(|ty| ty.write(number, &mut [0; 8], Endian::NATIVE) == Fit::Exact)?,
            ),
        };
        Some((ty.rust_name().into(), literal(number, ty)))
    }
}
