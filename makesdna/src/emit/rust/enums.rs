//! An enum, as an open newtype with named constants.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::structs::derives;
use super::{Emitter, ident};
use crate::emit::names::rust_value;

impl Emitter<'_> {
    pub(super) fn enumeration(&mut self, index: usize) -> TokenStream {
        let (entry, Some(layout)) = (&self.dna.schema.enums[index], &self.dna.layout.enums[index]) else {
            return TokenStream::new();
        };
        let storage = format_ident!("{}", layout.storage.rust_name());
        let mut names = HashSet::new();
        let items = entry
            .items
            .iter()
            .zip(&layout.values)
            .filter(|(item, _)| names.insert(rust_value(&item.name.text)));
        let items: Vec<_> =
            items.map(|(item, &value)| (item, value, Literal::i128_unsuffixed(value))).collect();

        let Some(name) = self.enums[index].clone() else {
            let hidden = entry.items.iter().zip(&layout.exported).filter(|item| !item.1);
            let hidden: HashSet<_> = hidden.map(|item| &item.0.name.text).collect();
            let is_wanted = |name: &String| name.contains(char::is_uppercase) && !hidden.contains(name);
            let constants = items.iter().filter(|item| is_wanted(&item.0.name.text));
            let constants = constants.filter_map(|(item, _, value)| {
                let (name, doc) = (self.claim(&item.name.text)?, self.doc(&item.doc));
                Some(quote!(#doc pub const #name: #storage = #value;))
            });
            return constants.collect();
        };
        let constants = items.iter().map(|(item, _, value)| {
            let (name, doc) = (ident(&rust_value(&item.name.text)), self.doc(&item.doc));
            quote!(#doc pub const #name: Self = Self(#value);)
        });
        let mut values = HashSet::new();
        let table = items.iter().filter(|item| values.insert(item.1)).map(|(item, _, value)| {
            let label = &item.name.text;
            quote!((#value, #label))
        });
        let default = entry.default_item.and_then(|at| layout.values.get(at)).copied().unwrap_or(0);
        let default = Literal::i128_unsuffixed(default);
        let (doc, text) = (self.doc(&entry.doc), &entry.name.text);
        let extra = derives(&entry.derives, &["Eq", "Hash", "PartialOrd", "Ord"]);
        quote! {
            #doc
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash #(, #extra)*)]
            #[repr(transparent)]
            pub struct #name(pub #storage);

            impl #name { #(#constants)* }
            impl ::core::default::Default for #name {
                fn default() -> Self { Self(#default) }
            }
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::dna_runtime::internal::debug_enum(formatter, #text, self.0, &[#(#table),*])
                }
            }
            impl ::dna_runtime::Element for #name {
                const KIND: ::dna_runtime::internal::ElementKind = <#storage as ::dna_runtime::Element>::KIND;
            }
            ::dna_runtime::__pod!(#name { 0: #storage });
        }
    }
}
