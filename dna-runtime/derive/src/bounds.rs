//! What the impl for a generic type asks of its parameters.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, Ident, Type, parse_quote};

use crate::model::Item;

/// Each identifier in it, and whether `::` follows.
fn idents(tokens: TokenStream, found: &mut Vec<(Ident, bool)>) {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(ident) => found.push((
                ident,
                matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':'),
            )),
            TokenTree::Group(group) => idents(group.stream(), found),
            _ => {}
        }
    }
}

fn idents_of(ty: &Type) -> Vec<(Ident, bool)> {
    let mut found = Vec::new();
    idents(ty.to_token_stream(), &mut found);
    found
}

/// The generics with their bounds, and the parameters that are stored.
///
/// A bound on a parameter suits recursive types. A field gets its own bound only where that would not be enough.
pub fn generics<'a>(item: &Item<'a>) -> (Generics, Vec<&'a Ident>) {
    let (input, records) = (item.input, item.records());
    let (mut generics, mut stored) = (input.generics.clone(), Vec::new());
    let parameters: Vec<_> = input.generics.type_params().map(|parameter| &parameter.ident).collect();
    let is_generic = |found: &[(Ident, bool)]| found.iter().any(|(ident, _)| parameters.contains(&ident));
    let predicates = &mut generics.make_where_clause().predicates;
    for field in records.iter().flat_map(|record| &record.stored).filter(|field| field.options.with.is_none())
    {
        let (ty, found) = (field.ty, idents_of(field.ty));
        let is_keyed = |ident: &Ident| ["Map", "Set"].iter().any(|end| ident.to_string().ends_with(end));
        let needs_more =
            found.iter().any(|(ident, is_path)| is_keyed(ident) || (*is_path && parameters.contains(&ident)));
        let is_recursive = found.iter().any(|(ident, _)| *ident == input.ident || ident == "Self");
        if is_generic(&found) && needs_more && !is_recursive {
            predicates.push(parse_quote!(#ty: ::dna_runtime::Dna));
        } else {
            stored
                .extend(parameters.iter().filter(|&&parameter| found.contains(&(parameter.clone(), false))));
        }
    }
    for field in records.iter().flat_map(|record| record.skipped.iter().chain(&record.stored)) {
        let (ty, is_skipped) = (field.ty, field.options.skip && field.options.default.is_none());
        if (is_skipped || matches!(field.options.default, Some(None))) && is_generic(&idents_of(ty)) {
            predicates.push(parse_quote!(#ty: ::core::default::Default));
        }
    }
    let stored: Vec<_> = parameters.iter().copied().filter(|parameter| stored.contains(parameter)).collect();
    predicates.extend(
        stored
            .iter()
            .map(|parameter| -> syn::WherePredicate { parse_quote!(#parameter: ::dna_runtime::Dna) }),
    );
    predicates.push(parse_quote!(Self: 'static));
    if !parameters.is_empty() && records.iter().any(|record| record.has_default) {
        predicates.push(parse_quote!(Self: ::core::default::Default));
    }
    (generics, stored)
}
