//! Types as headers spell them. A type holds expressions, its lengths, and an expression can name a type.

use dna_runtime::sdna::{PointerKind, Primitive};

use super::Expr;
use crate::diagnostic::Fault;
use crate::source::Span;
use crate::target::SystemNumber;

/// A position among the schema's namespaces and modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub u32);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name as it is written, such as `Vec` or `screen::Vec`, and where.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub text: String,
    pub scope: ScopeId,
    pub kind: PathKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PathKind {
    Rust,
    C,
    /// It follows `struct`, `union` or `enum`.
    Tag,
}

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
    System(SystemNumber),
    Bool,
    Void,
    Named(Path),
    /// A name with arguments in `<>`.
    Applied(Box<(Path, Vec<Argument>)>),
    /// One that is defined right here, by its position in the schema.
    Struct(usize),
    Enum(usize),
    Adjusted(Box<(Type, Adjustment)>),
    /// An error only once a stored member has this type.
    Unstorable(Fault),
    /// Not even a raw pointer to it can be stored, since that holds a length too.
    Unsized(Fault),
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// A lone name is one of these, even if it names a constant.
    Type(Type),
    Value(Expr),
}

/// What an attribute or a keyword makes of a C type.
#[derive(Clone, Debug)]
pub(crate) enum Adjustment {
    /// On a typedef, where it can lower the alignment too.
    Aligned(Expr),
    /// An integer of this many bytes.
    Mode(usize),
    /// A vector of this many bytes.
    Vector(Expr),
    /// `std::array` around this array.
    Wrapped,
    Atomic,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Layer<Length> {
    Array(Length),
    /// A raw pointer does not say what kind it is.
    Pointer(Option<PointerKind>),
    /// A function that returns the rest.
    Function,
}

impl Path {
    pub fn last(&self) -> &str {
        last_part(&self.text)
    }
}

pub(crate) fn last_part(path: &str) -> &str {
    path.rfind(':').map_or(path, |at| &path[at + 1..])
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
        self.layers.reserve_exact(1);
        self.layers.insert(0, layer);
        self
    }

    pub fn adjusted(self, adjustment: Adjustment) -> Self {
        let span = self.span;
        Self::plain(Base::Adjusted(Box::new((self, adjustment))), span)
    }

    /// The name, if the type is no more than that.
    pub fn path(&self) -> Option<&Path> {
        match &self.base {
            Base::Named(path) if self.layers.is_empty() => Some(path),
            _ => None,
        }
    }
}
