//! What the headers declare, with source positions. Both scanners produce this, and nothing is resolved yet.

use crate::diagnostic::Fault;
use crate::expr::{Expr, Type};
use crate::source::{FileId, Span};

#[derive(Default)]
pub(crate) struct Schema {
    /// The include list.
    pub headers: Vec<Header>,
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    pub aliases: Vec<Alias>,
    pub constants: Vec<Constant>,
    pub opaque: Vec<Opaque>,
    /// The namespaces, and the structs that declare a constant or an enum.
    pub regions: Vec<Region>,
    /// For the trace: each thing that was not stored, and why.
    pub passed_over: Vec<(Span, &'static str)>,
}

/// Text whose constants hide those of the same name outside it.
pub(crate) struct Region {
    pub name: String,
    pub span: Span,
    pub kind: RegionKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RegionKind {
    Namespace,
    Struct,
}

pub(crate) struct Header {
    /// As the list spells it.
    pub name: String,
    pub file: FileId,
    /// Whether a C compiler can include it.
    pub includable: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Doc {
    #[default]
    None,
    /// The C comment beside this declaration, looked up only when an output needs it.
    Comment(Span),
    Text(String),
}

#[derive(Default)]
pub(crate) struct Struct {
    pub name: Name,
    pub stored_as: Option<String>,
    pub doc: Doc,
    pub members: Vec<Member>,
    pub pack: Option<usize>,
    pub derives: Vec<String>,
    /// A .blend must have it. Its members say so for themselves.
    pub required: bool,
    pub c_name: CName,
    /// For each C++ constructor, the member that each parameter is copied to, where it does just that.
    pub constructors: Vec<Vec<Option<String>>>,
    /// Reported only if the struct is stored: one from a header outside the list may not be.
    pub faults: Vec<Fault>,
}

/// How C code can refer to a struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum CName {
    /// No C header declares it.
    #[default]
    Undeclared,
    /// It has neither a tag nor a typedef.
    Unnameable,
    Declared {
        tagged: bool,
        /// Empty, or ending in `::`.
        namespace: String,
    },
}

pub(crate) struct Member {
    pub name: Name,
    pub stored_as: Option<String>,
    pub doc: Doc,
    pub ty: Type,
    /// Boxed, because few members have one and a schema is mostly members.
    pub default: Option<Box<Expr>>,
    pub required: bool,
    /// It takes up room in the struct, but is stored as padding.
    pub skipped: bool,
    /// It shares its declaration with the member before it, as `b` in `int a, b;`.
    pub continues: bool,
    /// Before 2.50, Blender stored `gravity [3]` as two members, `gravity` and `[3]`.
    pub split: bool,
}

pub(crate) struct Enum {
    /// Empty if it only defines constants.
    pub name: Name,
    pub doc: Doc,
    pub storage: EnumStorage,
    pub items: Vec<EnumItem>,
    /// Its items are named only as `Enum::Item`.
    pub scoped: bool,
    pub default_item: Option<usize>,
    pub derives: Vec<String>,
    /// It is checked, and emitted, only if a member uses it or it causes no error.
    pub weak: bool,
}

pub(crate) enum EnumStorage {
    Declared(Type),
    /// The smallest type of at least this many bytes that holds the items.
    AtLeast(usize),
}

pub(crate) struct EnumItem {
    pub name: Name,
    pub doc: Doc,
    /// One more than the item before it, if absent.
    pub value: Option<Expr>,
}

pub(crate) struct Alias {
    pub name: Name,
    pub doc: Doc,
    pub ty: Type,
}

pub(crate) struct Constant {
    pub name: Name,
    pub doc: Doc,
    pub ty: ConstantType,
    pub value: Expr,
    /// It gives way to another of its name, and is dropped if it has no value: most macros have none.
    pub weak: bool,
}

pub(crate) enum ConstantType {
    Inferred,
    /// Inferred too. C text that names it has been expanded, so what is left there names something else.
    Macro,
    /// `isize`.
    Offset,
    /// `usize`, which no member can have.
    Length,
    Stored(Type),
}

/// A type that members can point to but not embed.
pub(crate) struct Opaque {
    pub name: Name,
    pub stored_as: Option<String>,
    /// Why it cannot be embedded, or `None` for a forward declaration.
    pub reason: Option<&'static str>,
}
