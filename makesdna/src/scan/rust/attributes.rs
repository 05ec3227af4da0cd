//! The attributes of a Rust header's items and fields.

use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token, token};

use super::File;
use super::items::Items;
use crate::diagnostic::Fault;
use crate::expr::{Base, Expr, Type};
use crate::schema::{Doc, Name, Placement, Replaces};
use crate::source::Span;

/// Derives that generated types always have.
const BUILT_IN: [&str; 7] = ["Clone", "Copy", "PartialEq", "Debug", "Default", "Pod", "Zeroable"];
const OPTIONS: [&str; 5] = ["default", "stored_as", "skip", "replaces", "with"];
/// These change no layout.
const INERT: &str = "doc allow expect warn deny forbid must_use rustfmt clippy diagnostic deprecated non_exhaustive \
    stable unstable macro_use no_std feature";

#[derive(Default)]
pub(super) struct Attributes {
    /// Every `cfg` holds.
    pub enabled: bool,
    pub doc: Doc,
    pub derives: Vec<String>,
    /// One of them is not the standard library's, and may read attributes of its own.
    pub has_own_derive: bool,
    /// Attributes that follow such a derive.
    pub helpers: Vec<String>,
    /// The others that are not known, with their whole text.
    pub unknown: Vec<Name>,
    /// `repr(C)` or `repr(transparent)`.
    pub has_fixed_layout: bool,
    pub pack: Option<usize>,
    pub placement: Placement,
    pub repr_integer: Option<Type>,
    pub path: Option<String>,
    /// `#[dna(default)]`, with or without a value, or `#[default]` on a variant.
    pub optional: bool,
    pub default: Option<Expr>,
    pub stored_as: Option<String>,
    pub replaces: Vec<Replaces>,
    pub skip: bool,
    pub faults: Vec<Fault>,
    /// Each `#[dna(...)]` option that was given.
    options: Vec<(&'static str, Span)>,
}

fn text_of(value: &syn::Expr) -> Option<String> {
    if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = value {
        Some(text.value())
    } else {
        None
    }
}

impl Attributes {
    pub fn has_options(&self) -> bool {
        !self.options.is_empty()
    }

    /// On a type, an attribute that no derive reads is a macro, which can do anything to it.
    pub fn check_unknown(&mut self) {
        for Name { text, span } in &self.unknown {
            let name = text.split(['(', '=']).next().unwrap_or(text).replace(' ', "");
            let fault =
                Fault::new(*span, format!("the macro `#[{name}]` is not expanded, and may change a layout"));
            self.faults.push(
                fault
                    .help(
                        "if it does not, compare the result with `size_of` once; else declare what it makes",
                    )
                    .guess(),
            );
        }
    }

    /// Reports each option that `place` has no use for.
    pub fn allow_only(&mut self, allowed: &[&str], place: &str) {
        for &(option, span) in self.options.iter().filter(|option| !allowed.contains(&option.0)) {
            self.faults
                .push(Fault::new(span, format!("`{option}` does not apply to {place}")).help("remove it"));
        }
    }
}

impl File {
    pub fn doc(self, attributes: &[Attribute]) -> String {
        let mut lines = Vec::new();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
            if let Meta::NameValue(pair) = &attribute.meta
                && let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = &pair.value
            {
                let text = text.value();
                let is_block = text.contains('\n');
                lines.extend(text.split('\n').map(|line| {
                    let line = line.trim_start().strip_prefix('*').filter(|_| is_block).unwrap_or(line);
                    line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned()
                }));
            }
        }
        lines.join("\n").trim_matches('\n').into()
    }

    fn repr(self, meta: &ParseNestedMeta<'_>, found: &mut Attributes) -> syn::Result<()> {
        let (name, span) = (meta.path.to_token_stream().to_string(), self.span(&meta.path));
        let mut argument = None;
        if meta.input.peek(token::Paren) {
            let inner;
            syn::parenthesized!(inner in meta.input);
            argument = Some(inner.parse::<syn::LitInt>()?.base10_parse::<usize>()?);
        }
        match (name.as_str(), argument, super::types::primitive(&name)) {
            ("C" | "transparent", ..) => found.has_fixed_layout = true,
            ("Rust", ..) => {}
            ("packed", ..) if argument.is_none_or(usize::is_power_of_two) => found.pack = argument.or(Some(1)),
            ("align", Some(align), _) => found.placement.align.push(Expr::integer(align as i128, span)),
            (.., Some(integer @ (Base::Primitive(_) | Base::System(_)))) => found.repr_integer = Some(Type::plain(integer, span)),
            _ => found.faults.push(
                Fault::new(span, format!("this `repr({name})` cannot be stored"))
                    .help("a struct takes `C` or `transparent`, with `packed(N)` or `align(N)`; an enum takes an integer type"),
            ),
        }
        Ok(())
    }

    fn option(self, meta: &ParseNestedMeta<'_>, found: &mut Attributes) -> syn::Result<()> {
        let (name, span) = (meta.path.to_token_stream().to_string(), self.span(&meta.path));
        let value: Option<syn::Expr> =
            if meta.input.peek(token::Eq) { Some(meta.value()?.parse()?) } else { None };
        match (name.as_str(), value) {
            ("default", None) => {
                found.optional = true;
                found.options.push(("default", span));
            }
            ("default", Some(value)) => {
                (found.optional, found.default) = (true, Some(self.expression(&value)));
                found.options.push(("default = ...", span));
            }
            ("skip", None) => {
                found.skip = true;
                found.options.push(("skip", span));
            }
            ("stored_as", Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. })))
                if is_stored_name(&text.value()) =>
            {
                found.stored_as = Some(text.value());
                found.options.push(("stored_as", span));
            }
            ("stored_as", _) => found.faults.push(
                Fault::new(span, "`stored_as` needs a name in quotes")
                    .help("write `stored_as = \"old_name\"`"),
            ),
            ("replaces", Some(value)) if text_of(&value).is_some_and(|text| is_stored_name(&text)) => {
                found.replaces.push(Replaces {
                    old: Name { text: text_of(&value).unwrap_or_default(), span },
                    with: None,
                });
                found.options.push(("replaces", span));
            }
            ("with", Some(syn::Expr::Path(path)))
                if found.replaces.last().is_some_and(|last| last.with.is_none()) =>
            {
                let path = path.to_token_stream().to_string().replace(' ', "");
                found
                    .replaces
                    .iter_mut()
                    .next_back()
                    .into_iter()
                    .for_each(|last| last.with = Some(path.clone()));
            }
            ("replaces" | "with", _) => found.faults.push(
                Fault::new(span, "`replaces` takes a name in quotes, and then `with` a function")
                    .help("write `#[dna(replaces = \"old_name\", with = crate::convert)]`"),
            ),
            ("skip", _) => {
                found.faults.push(Fault::new(span, "`skip` takes no value").help("write `#[dna(skip)]`"))
            }
            _ => found.faults.push(Fault::new(span, format!("unknown attribute `dna({name})`")).suggest(
                &name,
                OPTIONS,
                "the options are `default`, `stored_as`, `replaces`, `with` and `skip`",
            )),
        }
        Ok(())
    }
}

fn is_stored_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ':')
}

impl Items<'_> {
    pub fn attributes(&self, attributes: &[Attribute]) -> Attributes {
        let doc = self.file.doc(attributes);
        let doc = if doc.is_empty() { Doc::None } else { Doc::Text(doc) };
        let mut found = Attributes { enabled: true, doc, ..Attributes::default() };
        for attribute in attributes {
            let parsed = self.attribute(&attribute.meta, &mut found);
            found.faults.extend(parsed.err().map(|error| self.file.syntax_fault(&error)));
        }
        found
    }

    fn attribute(&self, meta: &Meta, found: &mut Attributes) -> syn::Result<()> {
        let name = meta.path().segments.first().map(|first| first.ident.to_string()).unwrap_or_default();
        match name.as_str() {
            "doc" => {}
            "default" => found.optional = true,
            "path" => found.path = text_of(&meta.require_name_value()?.value),
            "repr" => meta.require_list()?.parse_nested_meta(|meta| self.file.repr(&meta, found))?,
            "dna" => meta.require_list()?.parse_nested_meta(|meta| self.file.option(&meta, found))?,
            "derive" => meta.require_list()?.parse_nested_meta(|meta| {
                let is = |names: &[&str]| {
                    meta.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
                };
                if !is(&BUILT_IN) {
                    found.has_own_derive |= !is(&["Eq", "Hash", "PartialOrd", "Ord"]);
                    found.derives.push(meta.path.to_token_stream().to_string());
                }
                Ok(())
            })?,
            "cfg" | "cfg_attr" => {
                meta.require_list()?.parse_args_with(|input: syn::parse::ParseStream<'_>| {
                    let mut guesses = Vec::new();
                    let holds = self.condition(input, &mut guesses)?;
                    // Derives and docs change no layout, whatever decides them.
                    let rest = input.fork().parse::<proc_macro2::TokenStream>()?.to_string();
                    let matters = name == "cfg"
                        || ["repr", "dna", "cfg", "path"].iter().any(|word| rest.contains(word));
                    found.faults.extend(guesses.into_iter().filter(|_| matters));
                    found.enabled &= holds || name == "cfg_attr";
                    input.parse::<Option<Token![,]>>()?;
                    if !holds {
                        return input.parse::<proc_macro2::TokenStream>().map(drop);
                    }
                    Punctuated::<Meta, Token![,]>::parse_terminated(input)?
                        .iter()
                        .try_for_each(|meta| self.attribute(meta, found))
                })?
            }
            _ if name.starts_with("rustc_") || INERT.split_whitespace().any(|inert| inert == name) => {}
            _ => {
                let alike = ["dna", "repr", "derive"]
                    .into_iter()
                    .filter(|known| known[..1].eq_ignore_ascii_case(name.get(..1).unwrap_or("")));
                let near = dna_runtime::internal::nearest(
                    &name,
                    alike.filter(|known| known.len().abs_diff(name.len()) < 2),
                );
                let (span, text) = (self.file.span(meta.path()), meta.to_token_stream().to_string());
                match near.first().filter(|_| !found.has_own_derive) {
                    Some(near) => found.faults.push(
                        Fault::new(span, format!("unknown attribute `{name}`"))
                            .help(format!("did you mean `{near}`?")),
                    ),
                    None if found.has_own_derive => found.helpers.push(text),
                    None => found.unknown.push(Name { text, span }),
                }
            }
        }
        Ok(())
    }

    /// Reads one condition of a `cfg`. A guess that decides it is added to `faults`.
    fn condition(&self, input: syn::parse::ParseStream<'_>, faults: &mut Vec<Fault>) -> syn::Result<bool> {
        let word = input.call(<syn::Ident as syn::ext::IdentExt>::parse_any)?;
        let name = word.to_string();
        if input.peek(token::Paren) {
            let (inner, mut all, mut guesses);
            syn::parenthesized!(inner in input);
            (all, guesses) = (Vec::new(), Vec::new());
            while !inner.is_empty() {
                let before = guesses.len();
                all.push((self.condition(&inner, &mut guesses)?, guesses.len() == before));
                inner.parse::<Option<Token![,]>>()?;
            }
            let decisive = match name.as_str() {
                "all" => false,
                "any" | "not" => true,
                _ => {
                    return Err(syn::Error::new(
                        word.span(),
                        format!("`{name}` is not `all`, `any` or `not`"),
                    ));
                }
            };
            faults.extend(guesses.into_iter().filter(|_| !all.contains(&(decisive, true))));
            return Ok(all.iter().any(|part| part.0 == decisive) == (name == "any"));
        }
        let value = match input.parse::<Option<Token![=]>>()? {
            Some(_) => input.parse::<syn::LitStr>()?.value(),
            None => String::new(),
        };
        Ok(name == "true" || self.cfg.holds(&name, &value).unwrap_or_else(|| {
            let (option, fix) = match name.as_str() {
                "feature" => (&value, "its crate has default features: name those that hold with `--features`, or say `--cfg 'not(feature)'`".into()),
                _ => (&name, format!("a build script gets it from Cargo; elsewhere say `--cfg {name}` or `--cfg 'not({name})'`")),
            };
            let message = format!("a layout depends on `{option}`, which is taken for unset");
            faults.push(Fault::new(self.file.at(word.span()), message).help(fix).guess());
            false
        }))
    }
}
