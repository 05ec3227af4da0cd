//! Types as headers spell them. A type holds expressions, its lengths, and an expression can name a type.

use dna_runtime::sdna::{PointerKind, Primitive};

use super::Expr;
use crate::diagnostic::Fault;
use crate::source::Span;
use crate::target::SystemInteger;

#[derive(Clone, Debug)]
pub(crate) struct Type {
    pub base: Base,
    /// Outermost first: `*a[2]` is an array, then a pointer.
    pub layers: Vec<Layer<Expr>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Base {
    Primitive(Primitive),
    Bool,
    Void,
    Named(String),
    /// An error only once a stored member has this type.
    Unstorable(Fault),
    /// No member can have it either, but a cast can.
    Unportable(SystemInteger, Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer<Length> {
    Array(Length),
    /// A raw pointer does not say what kind it is.
    Pointer(Option<PointerKind>),
    /// A function that returns the rest.
    Function,
}

impl Type {
    pub fn plain(base: Base, span: Span) -> Self {
        Self { base, layers: Vec::new(), span }
    }

    pub fn unstorable(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::plain(Base::Unstorable(Fault::new(span, message).help(help)), span)
    }

    /// The same type inside one more layer.
    pub fn within(mut self, layer: Layer<Expr>) -> Self {
        self.layers.insert(0, layer);
        self
    }
}
