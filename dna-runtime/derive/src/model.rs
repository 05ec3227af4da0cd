//! What is to be stored of a type, and the errors in that.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Ident, LitStr, Member, Result, Type};

use crate::options::Options;

pub struct Item<'a> {
    pub input: &'a DeriveInput,
    pub names: Names,
    pub body: Body<'a>,
    pub removed: Vec<LitStr>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each run")]
pub enum Body<'a> {
    Struct(Record<'a>),
    /// The stored variants, and the `other` one.
    Enum(Vec<Variant<'a>>, Option<(&'a Ident, Member)>),
}

pub struct Names {
    pub current: String,
    pub stored: String,
    span: Span,
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    pub names: Names,
    pub record: Record<'a>,
}

/// The fields of a struct or of a variant.
pub struct Record<'a> {
    pub stored: Vec<Field<'a>>,
    pub skipped: Vec<Field<'a>>,
    pub rest: Option<Field<'a>>,
    pub removed: Vec<LitStr>,
    is_tuple: bool,
    /// Missing fields come from the `Default` of the whole.
    pub has_default: bool,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub names: Names,
    pub options: Options,
}

impl Names {
    fn new(current: String, span: Span, options: &Options) -> Self {
        let stored = options.stored_as.as_ref();
        Self {
            stored: stored.map_or(current.clone(), LitStr::value),
            span: stored.map_or(span, LitStr::span),
            current,
        }
    }
}

impl<'a> Item<'a> {
    pub fn of(input: &'a DeriveInput) -> Result<Self> {
        let (options, body) = match &input.data {
            Data::Struct(data) => {
                let options = Options::parse(&input.attrs, "a struct", &["stored_as", "default", "removed"])?;
                if let Some(Some(value)) = &options.default {
                    return Err(Error::new_spanned(
                        value,
                        "on a struct, `default` takes no value: it uses the struct's `Default`",
                    ));
                }
                let record = Record::of(&data.fields, &options)?;
                (options, Body::Struct(record))
            }
            Data::Enum(data) => {
                let options = Options::parse(&input.attrs, "an enum", &["stored_as", "removed"])?;
                let body = variants(data, &options)?;
                (options, body)
            }
            Data::Union(data) => {
                return Err(Error::new(
                    data.union_token.span,
                    "a union cannot be stored, since nothing says which arm is in use: make it an enum",
                ));
            }
        };
        let names = Names::new(input.ident.unraw().to_string(), input.ident.span(), &options);
        Ok(Self { input, names, body, removed: options.removed })
    }

    pub fn records(&self) -> Vec<&Record<'a>> {
        match &self.body {
            Body::Struct(record) => vec![record],
            Body::Enum(variants, _) => variants.iter().map(|variant| &variant.record).collect(),
        }
    }
}

fn variants<'a>(data: &'a syn::DataEnum, outer: &Options) -> Result<Body<'a>> {
    let (mut variants, mut other) = (Vec::new(), None);
    for variant in &data.variants {
        let (ident, options) = (
            &variant.ident,
            Options::parse(&variant.attrs, "a variant", &["stored_as", "other", "removed"])?,
        );
        if !options.other {
            let names = Names::new(ident.unraw().to_string(), ident.span(), &options);
            variants.push(Variant { ident, names, record: Record::of(&variant.fields, &options)? });
            continue;
        }
        options.allow_beside("other", &[])?;
        let (1, Some(member)) = (variant.fields.len(), variant.fields.members().next()) else {
            return Err(Error::new(
                ident.span(),
                format!("the `other` variant holds what was stored: write `{ident}(Rest)`"),
            ));
        };
        if other.replace((ident, member)).is_some() {
            return Err(Error::new(ident.span(), "only one variant can be the `other`"));
        }
    }
    check_names(variants.iter().map(|variant| &variant.names), &outer.removed)?;
    Ok(Body::Enum(variants, other))
}

fn check_names<'n>(all: impl Iterator<Item = &'n Names>, removed: &[LitStr]) -> Result<()> {
    let mut taken = std::collections::HashSet::new();
    for Names { stored, span, .. } in all {
        let cause = if removed.iter().any(|name| name.value() == *stored) {
            "was removed, and old files have something else under that name"
        } else if !taken.insert(stored) {
            "is the stored name of another"
        } else {
            continue;
        };
        return Err(Error::new(
            *span,
            format!("`{stored}` {cause}: give this one `#[dna(stored_as = \"{stored}2\")]`"),
        ));
    }
    Ok(())
}

fn last_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Path(path) => Some(path.path.segments.last()?.ident.to_string()),
        Type::Group(group) => last_name(&group.elem),
        _ => None,
    }
}

/// The first thing in a type that can never be stored, with what to do about it.
fn unstorable(tokens: TokenStream) -> Option<&'static str> {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_pointer =
            matches!(tokens.peek(), Some(TokenTree::Ident(next)) if next == "const" || next == "mut");
        let found = match token {
            TokenTree::Punct(punct) if punct.as_char() == '&' => {
                Some("a reference cannot be loaded: own the value, as a `String` or a `Vec` does")
            }
            TokenTree::Punct(punct) if punct.as_char() == '*' && is_pointer => {
                Some("a pointer means nothing in a file: store an index, or a `Box`")
            }
            TokenTree::Ident(ident) if ident == "dyn" || ident == "fn" => {
                Some("code cannot be stored: use an enum that says which is meant")
            }
            // A length may be any expression.
            TokenTree::Punct(punct) if punct.as_char() == ';' => return None,
            TokenTree::Group(group) if group.delimiter() != proc_macro2::Delimiter::Brace => {
                unstorable(group.stream())
            }
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

impl<'a> Record<'a> {
    fn of(fields: &'a Fields, outer: &Options) -> Result<Self> {
        let (is_tuple, has_default) = (!matches!(fields, Fields::Named(_)), outer.default.is_some());
        let mut record = Self {
            stored: Vec::new(),
            skipped: Vec::new(),
            rest: None,
            removed: outer.removed.clone(),
            is_tuple,
            has_default,
        };
        for (field, member) in fields.iter().zip(fields.members()) {
            let options = Options::parse(
                &field.attrs,
                "a field",
                &["stored_as", "default", "skip", "rest", "with", "replaces"],
            )?;
            let name = field
                .ident
                .as_ref()
                .map_or_else(|| format!("_{}", record.stored.len()), |ident| ident.unraw().to_string());
            let names = Names::new(name, field.ident.as_ref().map_or(field.ty.span(), Ident::span), &options);
            record.add(Field { member, ty: &field.ty, names, options })?;
        }
        check_names(record.stored.iter().map(|field| &field.names), &record.removed)?;
        let mut replaced = std::collections::HashSet::new();
        for (old, _) in record.stored.iter().flat_map(|field| &field.options.replaces) {
            if record.stored.iter().any(|field| field.names.stored == old.value()) {
                return Err(Error::new(
                    old.span(),
                    "a field is still stored under this name: remove it, or give it another",
                ));
            } else if !replaced.insert(old.value()) {
                return Err(Error::new(
                    old.span(),
                    "only one field can replace this: convert it to a struct or a tuple",
                ));
            }
        }
        Ok(record)
    }

    fn add(&mut self, field: Field<'a>) -> Result<()> {
        let (options, name) = (&field.options, last_name(field.ty));
        let refuse = |cause: &str| Err(Error::new_spanned(field.ty, cause));
        if options.rest {
            options.allow_beside("rest", &[])?;
            if self.rest.is_some() {
                return refuse("one `Rest` keeps all unknown fields: remove this one");
            }
            self.rest = Some(field);
        } else if options.skip || matches!(name.as_deref(), Some("PhantomData" | "PhantomPinned")) {
            options.allow_beside("skip", &["default"])?;
            self.skipped.push(field);
        } else if let Some(cause) = unstorable(field.ty.to_token_stream()).filter(|_| options.with.is_none())
        {
            return refuse(&format!("{cause}; or leave the field out with `#[dna(skip)]`"));
        } else if field.names.stored.starts_with("_pad") {
            let cause = "a name that starts with `_pad` means padding in a file: give it `#[dna(stored_as = \"...\")]`, or `#[dna(skip)]`";
            return Err(Error::new(field.names.span, cause));
        } else {
            self.stored.push(field);
        }
        Ok(())
    }

    /// Its `Form`.
    pub fn form(&self) -> &'static str {
        match &self.stored[..] {
            _ if !self.is_tuple => "Record",
            [only]
                if only.names.stored == "_0"
                    && only.options.replaces.is_empty()
                    && self.removed.is_empty() =>
            {
                "Newtype"
            }
            _ => "Tuple",
        }
    }

    /// Whether a variant with these fields needs no block.
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty() && self.rest.is_none() && self.removed.is_empty()
    }
}
