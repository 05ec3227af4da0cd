//! A struct, its impls and its assertions.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, ident, number};
use crate::emit::names::{Unique, rust_value};
use crate::expr::Layer;
use crate::layout::{Field, StructLayout};
use crate::schema::Struct;

/// The paths of pass-through derives, without those in `built_in`.
pub(super) fn derives(paths: &[String], built_in: &[&str]) -> Vec<TokenStream> {
    let is_new = |path: &&String| !built_in.contains(&path.rsplit(' ').next().unwrap_or(path));
    paths.iter().filter(is_new).filter_map(|path| path.parse().ok()).collect()
}

fn is_padding(entry: &Struct, field: &Field) -> bool {
    field.stored_name.starts_with("_pad") && field.member.is_none_or(|at| !entry.members[at].skipped)
}

impl Emitter<'_> {
    pub fn field_names(&self, index: usize, layout: &StructLayout) -> Vec<Ident> {
        let (members, mut taken) = (&self.dna.schema.structs[index].members, Unique::default());
        let names = layout
            .fields
            .iter()
            .map(|field| field.member.map_or(&field.stored_name, |at| &members[at].name.text));
        names.map(|name| ident(&taken.take(rust_value(name)))).collect()
    }

    pub(super) fn structure(&self, index: usize, layout: &StructLayout, id: usize) -> TokenStream {
        let (entry, name) = (&self.dna.schema.structs[index], &self.structs[index]);
        let names = self.field_names(index, layout);
        let types: Vec<_> = layout.fields.iter().map(|field| self.field_type(entry, field)).collect();
        let docs = layout.fields.iter().map(|field| match field.member {
            Some(position) => self.doc(&entry.members[position].doc),
            None => quote!(#[doc = " Padding. `..Default::default()` fills it in."]),
        });
        let repr = match layout.pack.map(|pack| (pack, number(pack))) {
            None => quote!(C),
            Some((1, _)) => quote!(C, packed),
            Some((_, pack)) => quote!(C, packed(#pack)),
        };
        let (doc, extra) = (self.doc(&entry.doc), derives(&entry.derives, &[]));
        let default = self.struct_value(index, layout, layout.default.as_deref());
        let visible = |&(field, _): &(&Field, _)| !is_padding(entry, field);
        let (shown, shown_types): (Vec<_>, Vec<_>) =
            layout.fields.iter().zip(names.iter().zip(&types)).filter(visible).map(|(_, pair)| pair).unzip();
        let labels = shown.iter().map(|name| name.to_string().trim_start_matches("r#").to_owned());
        // A packed member cannot be borrowed, so braces copy it first.
        let borrowed = shown
            .iter()
            .map(|name| if layout.pack.is_some() { quote!(&{ self.#name }) } else { quote!(&self.#name) });
        let accessors = layout.pack.map(|_| accessors(name, &shown, &shown_types));
        let list_head =
            (entry.name.text == "ListBase").then(|| quote!(impl ::dna_runtime::ListHead for #name {}));
        let (text, id_literal, position) = (&entry.name.text, Literal::u16_unsuffixed(id as u16), number(id));
        let assertions = assertions(entry, name, layout, &names);
        quote! {
            #doc
            #[derive(Clone, Copy, PartialEq #(, #extra)*)]
            #[repr(#repr)]
            pub struct #name { #(#docs pub #names: #types,)* }

            impl #name {
                /// Its position in the struct table of `DNA_STR`.
                pub const STRUCT_INDEX: usize = #position;
            }
            #accessors
            impl ::core::default::Default for #name {
                fn default() -> Self { #default }
            }
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    let mut formatter = formatter.debug_struct(#text);
                    #(formatter.field(#labels, #borrowed);)*
                    formatter.finish()
                }
            }
            impl ::dna_runtime::Element for #name {
                const KIND: ::dna_runtime::internal::ElementKind =
                    ::dna_runtime::internal::ElementKind::Struct { schema: DNA_FINGERPRINT, index: #id_literal };
            }
            impl ::dna_runtime::DnaStruct for #name {
                const NAME: &'static str = #text;
                const STRUCT_INDEX: usize = #position;
            }
            #list_head
            ::dna_runtime::__pod!(#name { #(#names: #types),* });
            #assertions
        }
    }

    fn field_type(&self, entry: &Struct, field: &Field) -> TokenStream {
        match field.ty.layers[..] {
            [Layer::Array(len)] if field.ty.is_text() && is_padding(entry, field) => {
                let len = number(len);
                quote!([u8; #len])
            }
            _ => self.ty(&field.ty),
        }
    }
}

/// By-value access, because a packed member cannot be borrowed.
fn accessors(owner: &Ident, names: &[&Ident], types: &[&TokenStream]) -> TokenStream {
    let methods = names.iter().zip(types).map(|(&name, ty)| {
        let bare = name.to_string().trim_start_matches("r#").to_owned();
        let (get_doc, set_doc) = (format!(" The value of `{bare}`."), format!(" Sets `{bare}`."));
        let setter = format_ident!("set_{bare}");
        let setter = (!names.contains(&&setter)).then(|| {
            quote!(#[doc = #set_doc] #[inline] pub const fn #setter(&mut self, new_value: #ty) { self.#name = new_value; })
        });
        quote!(#[doc = #get_doc] #[inline] pub const fn #name(&self) -> #ty { self.#name } #setter)
    });
    quote!(impl #owner { #(#methods)* })
}

fn assertions(entry: &Struct, name: &Ident, layout: &StructLayout, names: &[Ident]) -> TokenStream {
    let (size, size_label) = (number(layout.size), format!("size of {}", entry.name.text));
    let offsets = layout.fields.iter().zip(names).map(|(field, member)| {
        let (offset, label) = (number(field.offset), format!("offset of {}.{member}", entry.name.text));
        quote!(assert!(::core::mem::offset_of!(#name, #member) == #offset, #label);)
    });
    quote! {
        const _: () = {
            assert!(::core::mem::size_of::<#name>() == #size, #size_label);
            #(#offsets)*
        };
    }
}
