//! Names, numbers and types as tokens, and tokens as formatted text.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;
use proc_macro2::{Ident, Literal, Span, TokenStream};

use super::Writer;
use crate::diagnostic::Error;
use crate::layout::Resolved;

pub(super) fn ident(name: &str) -> Ident {
    match name.strip_prefix("r#") {
        Some(keyword) => Ident::new_raw(keyword, Span::call_site()),
        None => Ident::new(name, Span::call_site()),
    }
}

pub(super) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

pub(super) fn literal(value: Number, ty: Primitive) -> TokenStream {
    crate::emit::rust::literal(value, ty).parse().unwrap_or_default()
}

impl Writer<'_> {
    pub(super) fn ty(&self, ty: &Resolved) -> TokenStream {
        self.types.ty(ty).parse().unwrap_or_default()
    }
}

/// Formats items one group at a time, so that memory stays flat however many structs there are.
pub(super) fn print(items: TokenStream, out: &mut String) -> Result<(), Error> {
    if items.is_empty() {
        return Ok(());
    }
    let file = syn::parse2(items)
        .map_err(|cause| Error::new(format!("the generated Rust does not parse: {cause}")))?;
    out.push('\n');
    for line in prettyplease::unparse(&file).lines() {
        out.extend([if line.is_empty() { "" } else { "    " }, line, "\n"]);
    }
    Ok(())
}
