//! The impl. It names each field once for each method, and leaves all else to the runtime.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Ident, Lit, Member};

use crate::model::{Body, Field, Item, Names, Record, Variant};

/// The bodies of the trait's items.
struct Methods {
    size: TokenStream,
    form: Ident,
    describe: TokenStream,
    write: TokenStream,
    read: TokenStream,
    convert: TokenStream,
    /// Whole items, where the trait's own will not do.
    more: TokenStream,
}

pub fn item(item: &Item<'_>) -> TokenStream {
    let (generics, arguments) = crate::bounds::generics(item);
    let ((parameters, own_arguments, bounds), ident, names) =
        (generics.split_for_impl(), &item.input.ident, names(&item.names));
    let Methods { size, form, describe, write, read, convert, more } = match &item.body {
        Body::Struct(record) => structure(item, record),
        Body::Enum(variants, other) => enumeration(item, variants, other.as_ref()),
    };
    quote! {
        #[allow(unused_imports, unused_variables, unused_mut, unreachable_code, deprecated, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::core::option::Option::{None as __None, Some as __Some};
            use ::core::result::Result::Ok as __Ok;
            use ::dna_runtime::__derive::{self as __dna, HasDefault as _, LacksDefault as _};

            #[automatically_derived]
            impl #parameters ::dna_runtime::Dna for #ident #own_arguments #bounds {
                const SIZE: ::core::primitive::usize = #size;

                fn describe(__describer: &mut __dna::Describer) -> __dna::Type {
                    let __arguments = [#(<#arguments as ::dna_runtime::Dna>::describe(__describer)),*];
                    __describer.define::<Self>(#names, &__arguments, __dna::Form::#form, |__describer| {
                        __describer.has_default((&__dna::Probe::<Self>::NEW).has_default());
                        #describe
                    })
                }

                #[inline]
                fn write(&self, __row: &mut [::core::primitive::u8], __node: __dna::NodeId, __writer: &mut __dna::Writer<'_>) {
                    let mut __row = &mut __row[..<Self as ::dna_runtime::Dna>::SIZE];
                    #write
                }

                #[inline]
                fn read(__row: &[::core::primitive::u8], __node: __dna::NodeId, __reader: &mut __dna::Reader<'_>) -> ::dna_runtime::Result<Self> {
                    let mut __row = &__row[..<Self as ::dna_runtime::Dna>::SIZE];
                    #read
                }

                #[inline]
                fn convert(__row: &[::core::primitive::u8], __way: __dna::Way<'_>, __reader: &mut __dna::Reader<'_>) -> ::dna_runtime::Result<Self> {
                    #convert
                }

                fn fallback() -> ::core::option::Option<Self> {
                    (&__dna::Probe::<Self>::NEW).default_value()
                }

                #more
            }
        };
    }
}

fn names(Names { current, stored, .. }: &Names) -> TokenStream {
    quote!(__dna::Names(#current, #stored))
}

fn structure(item: &Item<'_>, record: &Record<'_>) -> Methods {
    let (path, owner) = (quote!(Self), &item.names.current);
    let (pattern, write, read, convert) =
        (record.pattern(&path), record.write(), record.read(&path, owner), record.convert(&path, owner));
    let order = match &record.stored[..] {
        [Field { member, ty, options, .. }]
            if record.form() == "Newtype" && options.with.is_none() && record.rest.is_none() =>
        {
            quote! {
                const IS_ORDERED: ::core::primitive::bool = <#ty as ::dna_runtime::Dna>::IS_ORDERED;

                #[inline]
                fn order(&self, __other: &Self) -> ::core::cmp::Ordering {
                    <#ty as ::dna_runtime::Dna>::order(&self.#member, &__other.#member)
                }
            }
        }
        _ => TokenStream::new(),
    };
    let never_fail = record.stored.iter().map(|field| match (&field.options.with, as_dna(field.ty)) {
        (None, ty) => quote!(#ty::NEVER_FAILS),
        _ => quote!(false),
    });
    Methods {
        size: record.size(),
        form: format_ident!("{}", record.form()),
        describe: record.describe(),
        write: quote!(let #pattern = self; #write),
        read: quote!(let __first = __reader.child(__node); #read),
        convert: quote! {
            if let __Some(__value) = __reader.planned(__row, __way)? {
                return __Ok(__value);
            }
            #convert
        },
        more: quote!(#order const NEVER_FAILS: ::core::primitive::bool = true #(&& #never_fail)*;),
    }
}

fn enumeration(item: &Item<'_>, variants: &[Variant<'_>], other: Option<&(&Ident, Member)>) -> Methods {
    let (count, has_fields) = (variants.len(), variants.iter().any(|variant| !variant.record.is_empty()));
    let (has_other, removed) = (other.is_some(), &item.removed);
    let [mut describe, mut write, mut read, mut convert] = [(); 4].map(|()| TokenStream::new());
    for (tag, Variant { ident, names: own_names, record }) in variants.iter().enumerate() {
        let (path, owner, names) = (
            quote!(Self::#ident),
            format!("{}::{}", item.names.current, own_names.current),
            names(own_names),
        );
        let (pattern, size, reading, converting) =
            (record.pattern(&path), record.size(), record.read(&path, &owner), record.convert(&path, &owner));
        convert.extend(
            quote!(__dna::Variant::Known(#tag, __row, __way) => __reader.inside(|__reader| { #converting }),),
        );
        if record.is_empty() {
            describe.extend(quote!(__describer.variant(#names, __None);));
            write.extend(quote!(#pattern => __writer.tag::<Self>(#tag, __row),));
            read.extend(quote!(#tag => { #reading }));
            continue;
        }
        let (form, fields, writing) = (format_ident!("{}", record.form()), record.describe(), record.write());
        describe.extend(
            quote!(__describer.variant(#names, __Some((__dna::Form::#form, |__describer| { #fields })));),
        );
        write.extend(quote! {
            #pattern => __writer.variant::<Self>((#tag, #size), __row, __node, |mut __row, __node, __writer| { #writing }),
        });
        read.extend(quote!(#tag => __reader.variant((#tag, #size), __row, __node, |mut __row, __first, __reader| { #reading }),));
    }
    if let Some((ident, member)) = other {
        write.extend(quote!(Self::#ident { #member: __rest } => __writer.other::<Self>(__rest, #count, __row, __node),));
        convert.extend(quote!(__dna::Variant::Unknown(__rest) => __Ok(Self::#ident { #member: __rest }),));
    }
    let value = if count == 0 && !has_other { quote!(*self) } else { quote!(self) };
    let invalid = quote!(_ => ::core::result::Result::Err(__reader.no_variant(__node)));
    Methods {
        size: quote!(__dna::enum_size(#count, #has_fields)),
        form: format_ident!("Enum"),
        describe: quote!(__describer.notes(#has_other, &[#(#removed),*]); #describe),
        write: quote!(match #value { #write }),
        read: quote!(match __reader.tag::<Self>(__row) { #read #invalid }),
        convert: quote!(let __node = __way.source_node(); match __reader.variant_of(__row, __way)? { #convert #invalid }),
        more: TokenStream::new(),
    }
}

/// Spelled the same each time, a type that cannot be stored gives one error.
fn as_dna(ty: &syn::Type) -> TokenStream {
    quote_spanned!(ty.span()=> <#ty as ::dna_runtime::Dna>)
}

fn binding(index: usize) -> Ident {
    Ident::new(&format!("__field{index}"), Span::call_site())
}

impl Field<'_> {
    /// What its calls go to.
    fn stored_type(&self) -> TokenStream {
        let ty = self.ty;
        if self.options.with.is_some() { quote!(<_ as ::dna_runtime::Dna>) } else { as_dna(ty) }
    }

    /// From a reference to its value, to one to what is stored.
    fn to_stored(&self, value: TokenStream) -> TokenStream {
        self.options.with.as_ref().map_or(value.clone(), |module| quote!(&#module::to_stored(#value)))
    }

    /// The way back.
    fn loaded(&self, stored: TokenStream, owner: &str) -> TokenStream {
        let label = format!("{owner}.{}", self.names.current);
        self.options.with.as_ref().map_or(
            stored.clone(),
            |module| quote!(__dna::from_stored(#module::from_stored(#stored), #label)?),
        )
    }

    fn declared_default(&self, record: &Record<'_>) -> Option<TokenStream> {
        let (ty, member) = (self.ty, &self.member);
        match &self.options.default {
            Some(Some(text @ Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))) => {
                Some(quote!(::core::convert::Into::<#ty>::into(#text)))
            }
            Some(Some(value)) => Some(quote!(#value)),
            Some(None) => Some(quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default())),
            None => record.has_default.then(|| quote!(<Self as ::core::default::Default>::default().#member)),
        }
    }

    /// A closure for its default as that is stored, if it has one.
    fn default(&self, record: &Record<'_>) -> TokenStream {
        let (ty, stored) = (self.ty, self.stored_type());
        let value = match (self.declared_default(record), &self.options.with) {
            (Some(value), _) => quote!(__Some::<#ty>(#value)),
            (None, Some(_)) => quote!((&__dna::Probe::<#ty>::NEW).default_value()),
            (None, None) => {
                quote!((&__dna::Probe::<#ty>::NEW).default_value().or_else(|| #stored::fallback()))
            }
        };
        self.options
            .with
            .as_ref()
            .map_or(quote!(|| #value), |module| quote!(|| #value.map(|__value| #module::to_stored(&__value))))
    }
}

impl Record<'_> {
    fn size(&self) -> TokenStream {
        let sizes = self.stored.iter().map(|Field { ty, options, .. }| match &options.with {
            Some(module) => quote!(__dna::stored_size::<#ty, _>(|__value| #module::to_stored(__value))),
            None => {
                let ty = as_dna(ty);
                quote!(#ty::SIZE)
            }
        });
        if self.stored.is_empty() { quote!(1) } else { quote!(#(#sizes)+*) }
    }

    fn describe(&self) -> TokenStream {
        let (has_rest, removed) = (self.rest.is_some(), &self.removed);
        let fields = self.stored.iter().map(|field| {
            let (ty, names, default) = (field.stored_type(), names(&field.names), field.default(self));
            let (replaced, functions): (Vec<_>, Vec<_>) = field.options.replaces.iter().cloned().unzip();
            let own = field.ty;
            quote! {
                #ty::describe_field(__describer, #names, #default, &[#(#replaced),*]);
                #(__describer.converter::<_, #own>(#replaced, #functions);)*
            }
        });
        quote!(__describer.notes(#has_rest, &[#(#removed),*]); #(#fields)*)
    }

    fn pattern(&self, path: &TokenStream) -> TokenStream {
        let (members, bindings) =
            (self.stored.iter().map(|field| &field.member), (0..self.stored.len()).map(binding));
        let rest = self.rest.iter().map(|rest| &rest.member);
        quote!(#path { #(#members: #bindings,)* #(#rest: __rest,)* .. })
    }

    fn write(&self) -> TokenStream {
        let rest = self.rest.as_ref().map(|_| quote!(__writer.rest(__rest, __node);));
        let fields = self.stored.iter().enumerate().map(|(index, field)| {
            let (ty, binding) = (field.stored_type(), binding(index));
            let value = field.to_stored(quote!(#binding));
            quote!(#ty::write_field(#value, &mut __row, __first.plus(#index), __writer);)
        });
        quote!(let __first = __writer.child(__node); #rest #(#fields)*)
    }

    /// The value, with its stored fields in their order and its `Rest` after them.
    fn build(
        &self,
        path: &TokenStream,
        values: impl Iterator<Item = TokenStream>,
        rest: TokenStream,
    ) -> TokenStream {
        let (members, rest_member) =
            (self.stored.iter().map(|field| &field.member), self.rest.iter().map(|rest| &rest.member));
        let skipped = self.skipped.iter().map(|field| {
            let (member, ty) = (&field.member, field.ty);
            let value = field
                .declared_default(self)
                .unwrap_or(quote_spanned!(ty.span()=> <#ty as __dna::Skipped>::skipped()));
            quote!(#member: #value)
        });
        quote!(__Ok(#path { #(#members: #values,)* #(#skipped,)* #(#rest_member: #rest)* }))
    }

    fn read(&self, path: &TokenStream, owner: &str) -> TokenStream {
        let values = self.stored.iter().enumerate().map(|(index, field)| {
            let ty = field.stored_type();
            field.loaded(quote!(#ty::read_field(&mut __row, __first.plus(#index), __reader)?), owner)
        });
        self.build(path, values, quote!(::core::default::Default::default()))
    }

    fn convert(&self, path: &TokenStream, owner: &str) -> TokenStream {
        let values = self.stored.iter().enumerate().map(|(index, field)| {
            let (ty, own, default) = (field.stored_type(), field.ty, field.default(self));
            let plain = quote!(#ty::convert_field(&mut __record, __reader, #index, #default)?);
            let converted = field.options.replaces.iter().rfold(plain, |otherwise, (old, function)| {
                let stored = field
                    .options
                    .with
                    .as_ref()
                    .map_or(quote!(__value), |module| quote!(#module::to_stored(&__value)));
                quote! {
                    match __record.replaced(__reader, #index, #old)? {
                        __Some(__old) => {
                            let __value: #own = #function(__old);
                            __record.converted(__reader, #index, __Ok(#stored))?
                        }
                        __None => #otherwise,
                    }
                }
            });
            field.loaded(converted, owner)
        });
        let (has_rest, value) =
            (self.rest.is_some(), self.build(path, values, quote!(__record.rest(__reader)?)));
        quote!(let mut __record = __reader.record(__row, __way, #has_rest)?; #value)
    }
}
