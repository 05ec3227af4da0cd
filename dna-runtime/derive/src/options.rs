//! The `#[dna(...)]` attributes. Those that headers have too mean the same there.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, LitStr, Path, Result, Token};

#[derive(Default)]
pub struct Options {
    pub stored_as: Option<LitStr>,
    /// The inner `None` is a bare `default`.
    pub default: Option<Option<Expr>>,
    pub skip: bool,
    pub rest: bool,
    pub other: bool,
    pub with: Option<Path>,
    /// The newest first, each with its function.
    pub replaces: Vec<(LitStr, Option<Path>)>,
    pub removed: Vec<LitStr>,
    given: Vec<(String, Span)>,
}

fn name(meta: &ParseNestedMeta<'_>, option: &str) -> Result<LitStr> {
    let wrong = || meta.error(format!("`{option}` needs a name in quotes: write `{option} = \"old_name\"`"));
    let text: LitStr = meta.value().and_then(|value| value.parse()).map_err(|_| wrong())?;
    if text.value().is_empty()
        || !text.value().chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    {
        return Err(Error::new(text.span(), "a stored name has only letters, digits and `_`"));
    }
    Ok(text)
}

impl Options {
    /// `place` says what they are on, and `allowed` which options apply there.
    pub fn parse(attributes: &[Attribute], place: &str, allowed: &[&str]) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("dna")) {
            attribute.parse_nested_meta(|meta| options.add(&meta, place, allowed))?;
        }
        match options.replaces.iter().find(|replaces| replaces.1.is_none()) {
            Some((old, _)) => {
                let cause = format!(
                    "nothing says how `{}` is converted: add `with = function` after it",
                    old.value()
                );
                Err(Error::new(old.span(), cause))
            }
            None => Ok(options),
        }
    }

    fn add(&mut self, meta: &ParseNestedMeta<'_>, place: &str, allowed: &[&str]) -> Result<()> {
        let option = meta.path.get_ident().map(ToString::to_string).unwrap_or_default();
        if !allowed.contains(&&*option) {
            return Err(meta.error(format!("{place} takes only these options: `{}`", allowed.join("`, `"))));
        }
        let function =
            self.replaces.last_mut().map(|replaces| &mut replaces.1).filter(|function| function.is_none());
        let may_repeat = matches!(&*option, "replaces" | "removed")
            || (option == "with" && (function.is_some() || self.with.is_none()));
        if !may_repeat && self.given.iter().any(|given| given.0 == option) {
            return Err(meta.error(format!("`{option}` is given twice: remove one")));
        }
        match &*option {
            "stored_as" => self.stored_as = Some(name(meta, &option)?),
            "removed" => self.removed.push(name(meta, &option)?),
            "replaces" => self.replaces.push((name(meta, &option)?, None)),
            "default" => {
                self.default = Some(meta.input.peek(Token![=]).then(|| meta.value()?.parse()).transpose()?)
            }
            "with" => {
                let path = meta.value().and_then(|value| value.parse());
                *function.unwrap_or(&mut self.with) =
                    Some(path.map_err(|_| {
                        meta.error("`with` takes a path without quotes: write `with = module`")
                    })?);
            }
            "skip" => self.skip = true,
            "rest" => self.rest = true,
            _ => self.other = true,
        }
        self.given.push((option, meta.path.span()));
        Ok(())
    }

    /// Fails for an option that has no meaning beside `main`.
    pub fn allow_beside(&self, main: &str, allowed: &[&str]) -> Result<()> {
        match self.given.iter().find(|given| given.0 != main && !allowed.contains(&&*given.0)) {
            Some((option, span)) => {
                Err(Error::new(*span, format!("`{option}` has no meaning beside `{main}`: remove it")))
            }
            None => Ok(()),
        }
    }
}
