//! The contents of `#[rna(...)]`.

use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Expr};

use crate::diagnostic::Fault;
use crate::scan::rust::File;
use crate::source::Span;

pub(super) enum Argument {
    None,
    Value(Box<Expr>),
    /// `items(name = value, ...)`.
    Pairs(Vec<(syn::Ident, Expr)>),
}

pub(super) struct Options {
    pub file: File,
    given: Vec<(&'static str, Span, Argument)>,
}

impl Options {
    /// Reports each option that is not among `known`, and each attribute that is not `rna` or a doc.
    pub fn parse(
        file: File,
        attributes: &[Attribute],
        known: &[&'static str],
        faults: &mut Vec<Fault>,
    ) -> Self {
        let mut options = Self { file, given: Vec::new() };
        for attribute in attributes.iter().filter(|attribute| !attribute.path().is_ident("doc")) {
            if !attribute.path().is_ident("rna") {
                faults.push(
                    file.fault(attribute.path(), "unknown attribute")
                        .help("a definition takes `#[rna(...)]` and doc comments"),
                );
            } else if let Err(error) = attribute.parse_nested_meta(|meta| options.add(&meta, known, faults)) {
                faults.push(file.syntax_fault(&error));
            }
        }
        options
    }

    fn add(
        &mut self,
        meta: &ParseNestedMeta<'_>,
        known: &[&'static str],
        faults: &mut Vec<Fault>,
    ) -> syn::Result<()> {
        let (name, span) = (meta.path.to_token_stream().to_string(), self.file.span(&meta.path));
        let mut argument = Argument::None;
        if meta.input.peek(syn::token::Eq) {
            argument = Argument::Value(meta.value()?.parse()?);
        } else if meta.input.peek(syn::token::Paren) {
            let mut pairs = Vec::new();
            meta.parse_nested_meta(|pair| {
                pairs.push((pair.path.require_ident()?.clone(), pair.value()?.parse()?));
                Ok(())
            })?;
            argument = Argument::Pairs(pairs);
        }
        let is_switch = matches!(name.as_str(), "invert" | "read_only");
        match known.iter().find(|known| **known == name) {
            None => {
                let fault = Fault::new(span, format!("unknown option `{name}`"));
                faults.push(fault.suggest(
                    &name,
                    known.iter().copied(),
                    format!("the options here are {}", known.join(", ")),
                ));
            }
            Some(name) if self.span(name).is_some() => {
                faults.push(Fault::new(span, format!("`{name}` is given twice")).help("remove one"))
            }
            Some(name)
                if is_switch != matches!(argument, Argument::None)
                    || (matches!(argument, Argument::Pairs(_)) && *name != "items") =>
            {
                let form =
                    if is_switch { format!("write just `{name}`") } else { format!("write `{name} = ...`") };
                faults.push(Fault::new(span, format!("`{name}` has the wrong form")).help(form));
            }
            Some(name) => self.given.push((name, span, argument)),
        }
        Ok(())
    }

    pub fn span(&self, name: &str) -> Option<Span> {
        self.given.iter().find(|option| option.0 == name).map(|option| option.1)
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.given.iter().find(|option| option.0 == name).map(|option| &option.2)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        if let Argument::Value(value) = self.argument(name)? { Some(value) } else { None }
    }

    /// A name or a path, with or without quotes.
    pub fn word(&self, name: &str) -> Option<(String, Span)> {
        let value = self.value(name)?;
        let text = match value {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => text.value(),
            _ => value.to_token_stream().to_string(),
        };
        Some((text.trim_start_matches("r#").into(), self.file.span(value)))
    }
}
