//! The attributes of a Rust header's items and fields.

use dna_runtime::sdna::Primitive;
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Meta, token};

use super::File;
use crate::diagnostic::Fault;
use crate::expr::Expr;
use crate::schema::Doc;
use crate::source::Span;

/// Derives that generated types always have.
const BUILT_IN: [&str; 7] = ["Clone", "Copy", "PartialEq", "Debug", "Default", "Pod", "Zeroable"];
const OPTIONS: [&str; 3] = ["default", "stored_as", "skip"];

#[derive(Default)]
pub(super) struct Attributes {
    pub doc: Doc,
    pub derives: Vec<String>,
    pub repr_c: bool,
    pub pack: Option<usize>,
    pub repr_integer: Option<Primitive>,
    /// `#[dna(default)]`, with or without a value, or `#[default]` on a variant.
    pub optional: bool,
    pub default: Option<Expr>,
    pub stored_as: Option<String>,
    pub skip: bool,
    pub faults: Vec<Fault>,
    /// Each `#[dna(...)]` option that was given.
    options: Vec<(&'static str, Span)>,
}

impl Attributes {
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

    pub(super) fn attributes(self, attributes: &[Attribute]) -> Attributes {
        let doc = self.doc(attributes);
        let mut found = Attributes {
            doc: if doc.is_empty() { Doc::None } else { Doc::Text(doc) },
            ..Attributes::default()
        };
        for attribute in attributes {
            let name = attribute.path().segments.first().map(|s| s.ident.to_string()).unwrap_or_default();
            let parsed = match name.as_str() {
                "doc" | "allow" | "expect" | "warn" | "deny" | "must_use" | "rustfmt" | "clippy" => Ok(()),
                "default" => {
                    found.optional = true;
                    Ok(())
                }
                "derive" => attribute.parse_nested_meta(|meta| {
                    if meta
                        .path
                        .segments
                        .last()
                        .is_some_and(|last| !BUILT_IN.iter().any(|name| last.ident == name))
                    {
                        found.derives.push(meta.path.to_token_stream().to_string());
                    }
                    Ok(())
                }),
                "repr" => attribute.parse_nested_meta(|meta| self.repr(&meta, &mut found)),
                "dna" => attribute.parse_nested_meta(|meta| self.option(&meta, &mut found)),
                "cfg" | "cfg_attr" => {
                    let fault = self.fault(attribute, format!("`{name}` cannot be used in a header"));
                    found.faults.push(
                        fault.help("every build stores the same structs; choose between headers in build.rs"),
                    );
                    Ok(())
                }
                _ => {
                    let fault = self.fault(attribute.path(), format!("unknown attribute `{name}`"));
                    let help =
                        "a header takes `dna`, `repr`, `derive`, lints and doc comments; remove this one";
                    found.faults.push(fault.suggest(&name, ["dna", "repr", "derive"], help));
                    Ok(())
                }
            };
            found.faults.extend(parsed.err().map(|error| self.syntax_fault(&error)));
        }
        found
    }

    fn repr(self, meta: &ParseNestedMeta<'_>, found: &mut Attributes) -> syn::Result<()> {
        let name = meta.path.to_token_stream().to_string();
        let mut argument = None;
        if meta.input.peek(token::Paren) {
            let inner;
            syn::parenthesized!(inner in meta.input);
            argument = Some(inner.parse::<syn::LitInt>()?.base10_parse::<usize>()?);
        }
        match (name.as_str(), Primitive::from_rust_name(&name)) {
            ("C", _) => found.repr_c = true,
            ("packed", _) if argument.is_none_or(usize::is_power_of_two) => found.pack = argument.or(Some(1)),
            (_, Some(integer)) if !integer.is_float() => found.repr_integer = Some(integer),
            _ => found.faults.push(
                self.fault(&meta.path, format!("this `repr({name})` cannot be stored"))
                    .help("a struct takes `C`, with `packed` or `packed(N)` for N of 1, 2, 4 or 8; an enum takes `u8` to `i64`"),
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
            ("skip", _) => {
                found.faults.push(Fault::new(span, "`skip` takes no value").help("write `#[dna(skip)]`"))
            }
            _ => found.faults.push(Fault::new(span, format!("unknown attribute `dna({name})`")).suggest(
                &name,
                OPTIONS,
                "the options are `default`, `stored_as` and `skip`",
            )),
        }
        Ok(())
    }
}

fn is_stored_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == ':')
}
