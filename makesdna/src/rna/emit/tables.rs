//! The static tables.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Writer;
use super::tokens::{ident, literal, number};
use crate::emit::names::rust_value;
use crate::rna::model::{About, Behind, Function, Property, Receiver, Struct};

fn about(about: &About) -> TokenStream {
    let About { name, label, tooltip } = about;
    let name = &name.text;
    quote!(about: glue::About { name: #name, label: #label, tooltip: #tooltip })
}

fn float(value: f64) -> TokenStream {
    literal(Number::Float(value), Primitive::F64)
}

fn any_number(value: Number) -> TokenStream {
    let (variant, value) = (
        if matches!(value, Number::Int(_)) { quote!(Int) } else { quote!(Float) },
        literal(value, Primitive::F64),
    );
    quote!(glue::Number::#variant(#value))
}

/// `name: Some(value),` where there is a value.
fn optional(name: &str, value: Option<TokenStream>) -> Option<TokenStream> {
    let name = ident(name);
    value.map(|value| quote!(#name: Some(#value),))
}

impl Writer<'_> {
    pub(super) fn struct_table(&self, index: usize) -> TokenStream {
        let entry = &self.rna.structs[index];
        let (name, owner, about) =
            (format_ident!("RNA_STRUCT_{index}"), self.owner(entry), about(&entry.about));
        let base =
            entry.base.map(|(base, _)| self.table(base)).map_or(quote!(None), |base| quote!(Some(&#base)));
        let properties =
            entry.properties.iter().map(|property| self.property(property, &self.access(entry, property)));
        let functions = entry.functions.iter().map(|function| self.function(function));
        let key = entry
            .properties
            .iter()
            .find(|property| property.about.name.text == "name" && property.is_inline_text());
        let has_name = key.map(|key| self.method_names(entry, key).0).map_or(
            quote!(None),
            |getter| quote!(Some(|bytes, name| glue::read(bytes, |this: &#owner| this.#getter() == name))),
        );
        let dna_index = self.dna_index(entry.dna);
        quote! {
            pub(super) static #name: ::dna_runtime::rna::Struct = ::dna_runtime::rna::Struct(glue::StructDef {
                #about,
                base: #base,
                properties: &[#(#properties),*],
                functions: &[#(#functions),*],
                dna_index: #dna_index,
                size: ::core::mem::size_of::<#owner>(),
                default: glue::default_bytes::<#owner>,
                has_name: #has_name,
            });
        }
    }

    /// `access` is the fields that say how its value is reached.
    fn property(&self, property: &Property, access: &TokenStream) -> TokenStream {
        let (about, kind) = (about(&property.about), format_ident!("{}", format!("{:?}", property.kind)));
        let dimensions = property.dimensions.iter().map(|&len| number(len));
        let pair = |ends: [TokenStream; 2]| quote!((#(#ends),*));
        let items = property.items.iter().map(|item| {
            let (name, value, tooltip) = (&item.name, Literal::i128_unsuffixed(item.value), &item.tooltip);
            quote!(::dna_runtime::rna::Item::new(#name, #value, #tooltip))
        });
        let subtype =
            property.subtype.map(|name| format_ident!("{}{}", name[..1].to_uppercase(), &name[1..]));
        let behind = property.behind.map(|behind| match behind {
            Behind::Text => quote!(Text),
            Behind::Texts => quote!(Texts),
            Behind::TextPointers => quote!(TextPointers),
            Behind::Structs => quote!(Structs),
            Behind::ListNodes => quote!(ListNodes),
            Behind::Numbers(primitive) => {
                let primitive = format_ident!("{}", format!("{primitive:?}"));
                quote!(Numbers(::dna_runtime::sdna::Primitive::#primitive))
            }
        });
        let optional = [
            optional("range", property.hard_range().map(|(min, max)| pair([min, max].map(any_number)))),
            optional(
                "soft_range",
                property.soft_range.map(|(min, max)| pair([min, max].map(|end| float(end.to_f64())))),
            ),
            optional("step", property.step.map(float)),
            optional("subtype", subtype.map(|subtype| quote!(::dna_runtime::rna::Subtype::#subtype))),
            optional("unit", property.unit.as_ref().map(|unit| quote!(#unit))),
            optional("target", property.target.map(|target| self.table(target)).map(|table| quote!(&#table))),
            optional("pointee", property.pointee.map(|dna| self.dna_index(dna)).map(|index| quote!(#index))),
            optional("behind_pointer", behind.map(|behind| quote!(glue::Behind::#behind))),
            property.text_len.map(number).map(|len| quote!(text_len: #len,)),
            Some(property.row.iter().map(|&len| number(len)))
                .filter(|row| row.len() > 0)
                .map(|row| quote!(row: &[#(#row),*],)),
        ];
        quote! {
            ::dna_runtime::rna::Property(glue::PropertyDef {
                #about,
                kind: ::dna_runtime::rna::Kind::#kind,
                dimensions: &[#(#dimensions),*],
                items: &[#(#items),*],
                #(#optional)*
                #access
                ..glue::PropertyDef::PLAIN
            })
        }
    }

    fn access(&self, entry: &Struct, property: &Property) -> TokenStream {
        if !property.has_accessors() {
            let field =
                property.field.and_then(|position| self.field(self.declarer(entry, property), position));
            let offset =
                number(property.inherited_at.unwrap_or(0) + field.map_or(0, |(_, field)| field.offset));
            return quote!(offset: #offset,);
        }
        let (owner, (getter, setter)) = (self.owner(entry), self.method_names(entry, property));
        let (get, set) = if property.is_inline_text() {
            (
                quote!(|bytes, _| glue::read(bytes, |this: &#owner| this.#getter().into_owned().into())),
                quote!(|bytes, _, values| glue::edit(bytes, |this: &mut #owner| this.#setter(values[0].as_str().unwrap_or_default()))),
            )
        } else {
            (
                quote!(|bytes, at| glue::read(bytes, |this: &#owner| glue::Plain::element(&this.#getter(), at))),
                quote!(|bytes, start, values| {
                    glue::edit(bytes, |this: &mut #owner| this.#setter(glue::replaced(this.#getter(), start, values)));
                    Ok(())
                }),
            )
        };
        let set = optional("set", (!property.read_only).then_some(set));
        quote!(get: #get, #set)
    }

    fn function(&self, function: &Function) -> TokenStream {
        let (owner, name) =
            (self.owner(&self.rna.structs[function.owner]), ident(&rust_value(&function.about.name.text)));
        let arguments = function.parameters.iter().map(|&(_, is_borrowed)| {
            if is_borrowed {
                quote!(&<::std::string::String as glue::Plain>::take(arguments))
            } else {
                quote!(glue::Plain::take(arguments))
            }
        });
        let receiver =
            if function.receiver == Receiver::Document { quote!(doc, this.cast()) } else { quote!(this) };
        let (call, check) =
            (quote!(#owner::#name(#receiver #(, #arguments)*)), function.is_fallible.then(|| quote!(?)));
        let body = match &function.result {
            None => quote!({ #call #check; Ok(glue::Vec::new()) }),
            Some(result) if result.is_inline_text() => {
                quote!(Ok(glue::Vec::from([::dna_runtime::Value::from(#call #check)])))
            }
            Some(_) => quote!(Ok(glue::Plain::elements(&#call #check))),
        };
        let (offset, given) = (
            number(function.offset),
            if function.parameters.is_empty() { quote!(_) } else { quote!(arguments) },
        );
        let part = quote!(bytes[#offset..][..::core::mem::size_of::<#owner>()]);
        let call = match function.receiver {
            Receiver::Shared => quote!(Shared(|bytes, #given| glue::read(&#part, |this: &#owner| #body))),
            Receiver::Exclusive => {
                quote!(Exclusive(|bytes, #given| glue::edit(&mut #part, |this: &mut #owner| #body)))
            }
            Receiver::Document => quote!(InDocument(|doc, this, #given| #body)),
        };
        let (about, parameters) = (
            about(&function.about),
            function.parameters.iter().map(|(parameter, _)| self.property(parameter, &quote!())),
        );
        let result = function
            .result
            .as_ref()
            .map(|result| self.property(result, &quote!()))
            .map_or(quote!(None), |result| quote!(Some(#result)));
        quote!(::dna_runtime::rna::Function(glue::FunctionDef { #about, parameters: &[#(#parameters),*], result: #result, call: glue::Call::#call }))
    }
}
