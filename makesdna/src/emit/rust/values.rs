//! Types and values as Rust spells them.

use dna_runtime::internal::Number;
use dna_runtime::sdna::{PointerKind, Primitive};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Emitter, ident, number};
use crate::emit::names::rust_value;
use crate::expr::Layer;
use crate::layout::{ConstantValue, Leaf, Resolved, StructLayout};

pub(crate) fn literal(value: Number, ty: Primitive) -> TokenStream {
    let name = format_ident!("{}", ty.rust_name());
    match value {
        Number::Int(n) => Literal::i128_unsuffixed(n).into_token_stream(),
        Number::Float(x) if x.is_nan() => quote!(#name::NAN),
        Number::Float(f64::INFINITY) => quote!(#name::INFINITY),
        Number::Float(f64::NEG_INFINITY) => quote!(#name::NEG_INFINITY),
        Number::Float(x) => {
            let text = if ty == Primitive::F32 { format!("{:?}", x as f32) } else { format!("{x:?}") };
            text.parse().unwrap_or_default()
        }
    }
}

impl Emitter<'_> {
    pub fn ty(&self, ty: &Resolved) -> TokenStream {
        let void = quote!(::core::ffi::c_void);
        match (ty.layers.first(), &ty.leaf) {
            (Some(&Layer::Array(len)), _) => {
                let (len, inner) = (number(len), self.ty(&ty.inner()));
                if ty.is_text() { quote!(::dna_runtime::Text<#len>) } else { quote!([#inner; #len]) }
            }
            (Some(Layer::Pointer(_)), _) => match (ty.pointer_kind(), self.ty(&ty.inner())) {
                (Some(PointerKind::Text), _) => quote!(::dna_runtime::Ptr<str>),
                (Some(PointerKind::Array), inner) => quote!(::dna_runtime::Ptr<[#inner]>),
                (_, inner) => quote!(::dna_runtime::Ptr<#inner>),
            },
            (Some(Layer::Function), _) | (None, Leaf::Void) => void,
            (None, Leaf::Primitive(primitive)) => {
                format_ident!("{}", primitive.rust_name()).into_token_stream()
            }
            (None, Leaf::Bool) => quote!(::dna_runtime::Bool),
            (None, Leaf::Enum(index, _)) => self.enums[*index].to_token_stream(),
            (None, Leaf::Struct(index)) => self.structs[*index].to_token_stream(),
            (None, Leaf::Opaque { name, .. }) => {
                self.opaque.get(name.as_str()).map_or(void, ToTokens::to_token_stream)
            }
        }
    }

    /// The body of `Default::default`.
    pub(super) fn struct_value(
        &self,
        index: usize,
        layout: &StructLayout,
        bytes: Option<&[u8]>,
    ) -> TokenStream {
        let zeroed = quote!(::dna_runtime::bytemuck::Zeroable::zeroed());
        let Some(bytes) = bytes else { return zeroed };
        let mut members = Vec::new();
        for (field, name) in layout.fields.iter().zip(self.field_names(index, layout)) {
            let bytes = &bytes[field.offset..][..field.size];
            if bytes.iter().any(|&byte| byte != 0) {
                let value = match field.ty.leaf {
                    // Spelling out each level of embedded defaults would take quadratic space.
                    Leaf::Struct(inner)
                        if self.dna.layout.structs[inner]
                            .as_ref()
                            .is_some_and(|l| l.default.as_deref() == Some(bytes))
                            && field.ty.layers.is_empty() =>
                    {
                        quote!(::core::default::Default::default())
                    }
                    _ => self.value(&field.ty, bytes),
                };
                members.push(quote!(#name: #value,));
            }
        }
        let rest = (members.len() < layout.fields.len()).then(|| quote!(..#zeroed));
        quote!(Self { #(#members)* #rest })
    }

    /// A constant expression with these bytes.
    fn value(&self, ty: &Resolved, bytes: &[u8]) -> TokenStream {
        let endian = self.dna.tables.endian();
        match (ty.layers.first(), &ty.leaf) {
            _ if ty.is_text() => match str::from_utf8(bytes).map(|text| text.trim_end_matches('\0')) {
                Ok(text) if text.len() < bytes.len() && !text.contains('\0') => {
                    quote!(::dna_runtime::Text::truncated(#text))
                }
                _ => {
                    let raw = Literal::byte_string(bytes);
                    quote!(::dna_runtime::Text::from_raw(*#raw))
                }
            },
            (Some(&Layer::Array(len)), _) => {
                let (inner, mut elements) = (ty.inner(), bytes.chunks(bytes.len() / len));
                if len > 1 && elements.clone().all(|element| bytes.starts_with(element)) {
                    let (first, len) = (elements.next().map(|first| self.value(&inner, first)), number(len));
                    return quote!([#first; #len]);
                }
                let elements = elements.map(|element| self.value(&inner, element));
                quote!([#(#elements),*])
            }
            (Some(_), _) | (None, Leaf::Void | Leaf::Opaque { .. }) => quote!(::dna_runtime::Ptr::NULL),
            (None, Leaf::Primitive(primitive)) => literal(primitive.read(bytes, endian), *primitive),
            (None, Leaf::Bool) if bytes[0] == 0 => quote!(::dna_runtime::Bool::FALSE),
            (None, Leaf::Bool) => quote!(::dna_runtime::Bool::TRUE),
            (None, &Leaf::Enum(index, storage)) => {
                let (name, value) = (&self.enums[index], storage.read(bytes, endian));
                let values = self.dna.layout.enums[index].iter().flat_map(|layout| &layout.values);
                let mut items = self.dna.schema.enums[index].items.iter().zip(values);
                match items
                    .find(|item| Number::Int(*item.1) == value)
                    .map(|item| ident(&rust_value(&item.0.name.text)))
                {
                    Some(item) => quote!(#name::#item),
                    None => {
                        let value = literal(value, storage);
                        quote!(#name(#value))
                    }
                }
            }
            (None, &Leaf::Struct(index)) => {
                let (name, Some(layout)) = (&self.structs[index], &self.dna.layout.structs[index]) else {
                    return quote!();
                };
                let values = layout.fields.iter().map(|field| match field.size {
                    len if field.ty.is_text() && field.stored_name.starts_with("_pad") => {
                        let len = number(len);
                        quote!([0; #len])
                    }
                    len => self.value(&field.ty, &bytes[field.offset..][..len]),
                });
                let names = self.field_names(index, layout);
                quote!(#name { #(#names: #values),* })
            }
        }
    }

    /// The type and the value. An integer too large for any stored type has none.
    pub(super) fn constant(&self, value: &ConstantValue) -> Option<(TokenStream, TokenStream)> {
        Some(match value {
            ConstantValue::Length(len) => (quote!(usize), number(*len).into_token_stream()),
            ConstantValue::Text(text) => (quote!(&str), quote!(#text)),
            ConstantValue::Stored(ty, bytes) => (self.ty(ty), self.value(ty, bytes)),
            &ConstantValue::Inferred(value) => {
                use Primitive::{F32, F64, I32, I64, U32, U64};
                let choices =
                    if matches!(value, Number::Int(_)) { &[I32, U32, I64, U64][..] } else { &[F32, F64] };
                let exact = |ty: &&Primitive| {
                    ty.write(value, &mut [0; 8], dna_runtime::Endian::NATIVE)
                        == dna_runtime::internal::Fit::Exact
                };
                let ty = *choices.iter().find(exact)?;
                (format_ident!("{}", ty.rust_name()).into_token_stream(), literal(value, ty))
            }
        })
    }
}
