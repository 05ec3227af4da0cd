//! Typed getters and setters. The tables call these too, so both ways in clamp and fire hooks alike.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Writer;
use super::tokens::{ident, literal, number};
use crate::emit::names::rust_value;
use crate::layout::{Field, Leaf};
use crate::rna::model::{Kind, Property, Struct};

/// Applies `convert`, which reads `element`, to each element of `value`.
fn each(value: TokenStream, rank: usize, convert: &TokenStream) -> TokenStream {
    let inner = (1..rank).fold(convert.clone(), |inner, _| quote!(element.map(|element| #inner)));
    if rank == 0 { quote!({ let element = #value; #inner }) } else { quote!(#value.map(|element| #inner)) }
}

/// Whether `test`, which reads `element`, holds for any element of `new_value`.
fn any(rank: usize, test: &TokenStream) -> TokenStream {
    let inner = (0..rank).fold(test.clone(), |inner, _| quote!(element.into_iter().any(|element| #inner)));
    quote!({ let element = new_value; #inner })
}

fn path(text: &str) -> TokenStream {
    text.parse().unwrap_or_default()
}

impl Property {
    pub(super) fn has_accessors(&self) -> bool {
        !matches!(self.kind, Kind::Struct | Kind::Collection)
    }

    /// Whether its accessors take and give text, not a pointer to it.
    pub(super) fn is_inline_text(&self) -> bool {
        self.kind == Kind::String && self.behind.is_none() && self.text_len.is_none()
    }
}

impl Writer<'_> {
    pub(super) fn field(&self, entry: &Struct, position: usize) -> Option<(Ident, &Field)> {
        let layout = self.dna.layout.structs[entry.dna].as_ref()?;
        Some((ident(&self.types.field_names(layout)[position]), &layout.fields[position]))
    }

    fn is_packed(&self, entry: &Struct) -> bool {
        self.dna.layout.structs[entry.dna].as_ref().is_some_and(|layout| layout.pack.is_some())
    }

    /// The getter and the setter. A packed struct has unchecked ones of the plain names already.
    pub(super) fn method_names(&self, entry: &Struct, property: &Property) -> (Ident, Ident) {
        let (prefix, name) = (if self.is_packed(entry) { "rna_" } else { "" }, &property.about.name.text);
        (ident(&rust_value(&format!("{prefix}{name}"))), ident(&rust_value(&format!("{prefix}set_{name}"))))
    }

    /// The struct that declares a property that `entry` has.
    pub(super) fn declarer<'s>(&'s self, entry: &'s Struct, property: &Property) -> &'s Struct {
        let bases = std::iter::successors(Some(entry), |entry| Some(&self.rna.structs[entry.base?.0]));
        bases
            .take_while(|base| {
                base.properties.iter().any(|own| own.about.name.text == property.about.name.text)
            })
            .last()
            .unwrap_or(entry)
    }

    fn value_type(&self, entry: &Struct, property: &Property) -> TokenStream {
        let stored = property.field.and_then(|position| self.field(self.declarer(entry, property), position));
        let leaf = match (property.kind, property.enumeration.zip(property.storage), stored) {
            (Kind::Pointer, _, Some((_, field))) => return self.ty(&field.ty),
            (_, _, Some((_, field))) if property.behind.is_some() || property.text_len.is_some() => {
                return self.ty(&field.ty);
            }
            (Kind::Bool, ..) => quote!(bool),
            (Kind::Pointer, ..) => property
                .pointee
                .map(|dna| ident(&self.types.structs[dna]))
                .map_or(quote!(), |name| quote!(::dna_runtime::Ptr<#name>)),
            (Kind::Enum, Some((index, storage)), _) => self.ty(&Leaf::Enum(index, storage).into()),
            _ => path(property.storage.map_or("u8", Primitive::rust_name)),
        };
        property
            .dimensions
            .iter()
            .rev()
            .map(|&len| number(len))
            .fold(leaf, |inner, len| quote!([#inner; #len]))
    }

    pub(super) fn accessors(&self, entry: &Struct) -> TokenStream {
        let methods = entry.properties.iter().filter(|property| property.has_accessors()).map(|property| {
            let ((getter, setter), ty) = (self.method_names(entry, property), self.value_type(entry, property));
            let (get, set) = match entry.base.filter(|_| property.inherited_at.is_some()) {
                Some((base, position)) => self.delegated(entry, &self.rna.structs[base], position, property),
                None => (self.get_body(entry, property), self.set_body(entry, property)),
            };
            let (label, tooltip) = (&property.about.label, &property.about.tooltip);
            let (get_doc, set_doc) = (format!(" {label}. {tooltip}"), format!(" Sets {label}, within what its definition allows."));
            let [get_doc, set_doc] = [get_doc, set_doc].map(|doc| dna_runtime::internal::printable(&doc).into_owned());
            let (given, taken, result) = match property.is_inline_text() {
                true => (quote!(glue::Cow<'_, str>), quote!(&str), quote!(-> ::dna_runtime::Result<()>)),
                false => (ty.clone(), ty, quote!()),
            };
            let setter = (!property.read_only).then(|| quote!(#[doc = #set_doc] #[inline] pub fn #setter(&mut self, new_value: #taken) #result { #set }));
            quote!(#[doc = #get_doc] #[inline] pub fn #getter(&self) -> #given { #get } #setter)
        });
        let owner = self.owner(entry);
        quote!(impl #owner { #(#methods)* })
    }

    fn delegated(
        &self,
        entry: &Struct,
        base: &Struct,
        position: usize,
        property: &Property,
    ) -> (TokenStream, TokenStream) {
        let ((getter, setter), member) =
            (self.method_names(base, property), self.field(entry, position).map(|field| field.0));
        if !self.is_packed(entry) {
            return (quote!(self.#member.#getter()), quote!(self.#member.#setter(new_value)));
        }
        // A packed member cannot be borrowed, so a copy is read, or edited and put back.
        let (owned, check, done) = if property.is_inline_text() {
            (quote!(.into_owned().into()), quote!(?), quote!(Ok(())))
        } else {
            Default::default()
        };
        (
            quote!(let base = self.#member; base.#getter() #owned),
            quote!(let mut base = self.#member; base.#setter(new_value) #check; self.#member = base; #done),
        )
    }

    fn get_body(&self, entry: &Struct, property: &Property) -> TokenStream {
        if let Some(getter) = property.getter.as_deref().map(path) {
            return if property.is_inline_text() {
                quote!(glue::Cow::from(#getter(self)))
            } else {
                quote!(#getter(self))
            };
        }
        let member = property.field.and_then(|position| self.field(entry, position)).map(|field| field.0);
        let (rank, inner) = (property.dimensions.len(), property.enumeration.map(|_| quote!(.0)));
        let compare = if property.inverted { quote!(==) } else { quote!(!=) };
        let convert = match (property.kind, property.mask.map(Literal::i128_unsuffixed), property.storage) {
            _ if property.is_inline_text() => return quote!(self.#member.to_string_lossy()),
            (Kind::Bool, Some(mask), _) => quote!(element #inner & #mask #compare 0),
            (Kind::Bool, None, Some(_)) => quote!(element #inner #compare 0),
            (Kind::Bool, None, None) => quote!(element.0 #compare 0),
            (Kind::Flags, ..) => {
                let all = Literal::i128_unsuffixed(property.all_flags());
                quote!(element #inner & #all)
            }
            (Kind::Int, ..) if inner.is_some() => quote!(element.0),
            _ => return quote!(self.#member),
        };
        each(quote!(self.#member), rank, &convert)
    }

    fn set_body(&self, entry: &Struct, property: &Property) -> TokenStream {
        let member = property.field.and_then(|position| self.field(entry, position)).map(|field| field.0);
        let (setter, update) = (
            property.setter.as_deref().map(path),
            property.update.as_deref().map(path).map(|update| quote!(#update(self);)),
        );
        if property.is_inline_text() {
            let store =
                setter.map_or(quote!(self.#member.set(new_value)), |setter| quote!(#setter(self, new_value)));
            return quote!(#store?; #update Ok(()));
        }
        let (rank, inner) = (property.dimensions.len(), property.enumeration.map(|_| quote!(.0)));
        let values = property.items.iter().map(|item| Literal::i128_unsuffixed(item.value));
        let refused = match property.kind {
            _ if property.behind.is_some() => None,
            Kind::Float => Some(any(rank, &quote!(element.is_nan()))),
            Kind::Enum => Some(any(rank, &quote!(![#(#values),*].contains(&element #inner)))),
            _ => None,
        };
        let refused = refused.map(|test| quote!(let is_refused = #test; if is_refused { return; }));
        let clamp = property.range.zip(property.storage).filter(|_| property.behind.is_none()).map(
            |((min, max), storage)| {
                let (min, max) = (literal(min, storage), literal(max, storage));
                let clamped = each(quote!(new_value), rank, &quote!(element.clamp(#min, #max)));
                quote!(let new_value = #clamped;)
            },
        );
        let store = setter.map_or_else(
            || self.store(property, &quote!(self.#member)),
            |setter| quote!(#setter(self, new_value);),
        );
        quote!(#refused #clamp #store #update)
    }

    /// Puts `new_value`, which has been checked, into the member at `place`.
    fn store(&self, property: &Property, place: &TokenStream) -> TokenStream {
        let (rank, inner) = (property.dimensions.len(), property.enumeration.map(|_| quote!(.0)));
        let is_on = if property.inverted { quote!(!element) } else { quote!(element) };
        let wrap = |number: TokenStream| match property.enumeration.zip(property.storage) {
            Some((index, storage)) => {
                let name = self.ty(&Leaf::Enum(index, storage).into());
                quote!(#name(#number))
            }
            None => number,
        };
        let bits = |value: i128| {
            property.storage.map(|storage| {
                let (value, ty) =
                    (literal(Number::Int(value), storage), format_ident!("{}", storage.rust_name()));
                quote!(const BITS: #ty = #value;)
            })
        };
        let (constant, convert) = match (property.kind, property.mask) {
            (Kind::Bool, Some(mask)) => {
                (bits(mask), wrap(quote!(if #is_on { #place #inner | BITS } else { #place #inner & !BITS })))
            }
            (Kind::Bool, None) => (None, wrap(quote!(::core::convert::From::from(#is_on)))),
            // Bits that are not among the flags may belong to other properties.
            (Kind::Flags, _) if rank == 0 => {
                (bits(property.all_flags()), wrap(quote!((#place #inner & !BITS) | (element & BITS))))
            }
            (Kind::Flags, _) => (bits(property.all_flags()), wrap(quote!(element & BITS))),
            (Kind::Int, _) if inner.is_some() => (None, wrap(quote!(element))),
            _ => return quote!(#place = new_value;),
        };
        let converted = each(quote!(new_value), rank, &convert);
        quote!(#constant #place = #converted;)
    }
}
