//! What the headers declare, with source positions. Both scanners produce this, and nothing is resolved yet.

use std::path::Path as FilePath;

use crate::diagnostic::Fault;
use crate::expr::{Argument, Expr, Path, ScopeId, Type};
use crate::hash::{HashMap, HashSet};
use crate::source::{FileId, Span};

pub(crate) struct Schema {
    /// The include list.
    pub headers: Vec<Header>,
    /// The place in the list of each header, and of each module that one of them declares.
    pub listed: HashMap<FileId, usize>,
    /// The files that only a search of folders or of a crate brought in. Generated code gets only what it needs of them.
    pub distant: HashSet<FileId>,
    /// The first is the global one.
    pub scopes: Vec<Scope>,
    pub imports: Vec<Import>,
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    pub aliases: Vec<Alias>,
    pub constants: Vec<Constant>,
    pub opaque: Vec<Opaque>,
    /// The included headers that were not read, and that are no part of the C standard.
    pub unread: Vec<Name>,
    /// Enum items that a macro of the same name gives another value.
    pub redefined: HashSet<String>,
    /// What is wrong with declarations that no struct may need.
    pub faults: Vec<Fault>,
    /// For the trace: each thing that was not stored, and why.
    pub passed_over: Vec<(Span, &'static str)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Syntax {
    #[default]
    Rust,
    C,
    Cxx,
}

pub(crate) struct Header {
    /// As the list spells it.
    pub name: String,
    pub file: FileId,
    pub syntax: Syntax,
}

/// Somewhere that names are declared.
pub(crate) struct Scope {
    /// A struct's scope has none of its own.
    pub name: String,
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Global,
    Namespace,
    /// The body of the C struct at this position.
    Struct(usize),
    /// A Rust header of the list. It has a parent once another file declares it as a module.
    Header,
    Module,
    /// The constants of `impl Name`.
    Impl,
}

/// `use`, `using`, or a base class.
pub(crate) struct Import {
    pub scope: ScopeId,
    /// Without one, it brings in every name.
    pub name: Option<String>,
    pub path: Path,
    pub span: Span,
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
    /// One of several names in a declaration: its own comment, or else the declaration's.
    Shared {
        own: Span,
        all: Span,
    },
    Text(String),
}

/// A struct or a union.
#[derive(Default)]
pub(crate) struct Struct {
    pub name: Name,
    pub naming: Naming,
    pub scope: ScopeId,
    /// The scope of its body, if it has one.
    pub inner: Option<ScopeId>,
    pub syntax: Syntax,
    pub is_union: bool,
    pub stored_as: Option<String>,
    pub doc: Doc,
    pub parameters: Vec<Parameter>,
    pub members: Vec<Member>,
    /// The most that a member is aligned to: `#pragma pack`, or `repr(packed)`.
    pub pack: Option<usize>,
    pub placement: Placement,
    /// The alignment of the typedef that is its only name.
    pub typedef_align: Vec<Expr>,
    /// Whether it says to place bit-fields as Microsoft does.
    pub microsoft_bits: Option<bool>,
    pub tail: Tail,
    /// Whether C++ hides some of its members.
    pub has_private: bool,
    pub derives: Vec<String>,
    /// The attributes that its derives read.
    pub helpers: Vec<String>,
    /// A .blend must have it. Its members say so for themselves.
    pub required: bool,
    /// The C++ namespaces around it: empty, or ending in `::`.
    pub namespace: String,
    /// For each C++ constructor, the member that each parameter is copied to, where it does just that.
    pub constructors: Vec<Vec<Option<String>>>,
    /// Reported only if the struct is needed.
    pub faults: Vec<Fault>,
}

/// Where a struct has its name from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Naming {
    /// Its tag, or its name in Rust.
    #[default]
    Own,
    Typedef,
    /// The generator made it up, so C code cannot refer to it.
    MadeUp,
    /// It has none: its members are those of the struct around it, or it is the type of a variable.
    Anonymous,
}

/// Whether C++ may put members of a derived struct into the padding at a struct's end.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tail {
    #[default]
    Kept,
    /// Compilers and language versions disagree.
    Disputed,
    Reused,
}

/// What attributes say about the place of a struct or a member.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    pub packed: bool,
    /// It is aligned to at least each of these.
    pub align: Vec<Expr>,
}

pub(crate) struct Parameter {
    pub name: String,
    pub is_value: bool,
    pub default: Option<Argument>,
}

/// A member, by the position of its struct and its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MemberId {
    pub owner: u32,
    pub position: u32,
}

pub(crate) struct Member {
    /// Empty for a bit-field or a union without a name.
    pub name: Name,
    pub role: Role,
    pub doc: Doc,
    pub ty: Type,
    /// Boxed, because few members have one and a schema is mostly members.
    pub default: Option<Box<Expr>>,
    pub rare: Option<Box<Rare>>,
    pub required: bool,
    /// It takes up room in the struct, but is stored as padding.
    pub skipped: bool,
    /// It shares its declaration with the member before it, as `b` in `int a, b;`.
    pub continues: bool,
    /// Before 2.50, Blender stored `gravity [3]` as two members, `gravity` and `[3]`.
    pub split: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// A struct or a union whose members count as its owner's.
    Anonymous,
    Base,
}

/// A member of earlier builds that this one takes its value from.
pub(crate) struct Replaces {
    pub old: Name,
    /// The path of the function that converts it.
    pub with: Option<String>,
}

/// What few members have.
#[derive(Default)]
pub(crate) struct Rare {
    pub stored_as: Option<String>,
    /// The newest first.
    pub replaces: Vec<Replaces>,
    /// The bits of a bit-field.
    pub width: Option<Expr>,
    pub placement: Placement,
    pub helpers: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Enum {
    /// Empty if it only defines constants.
    pub name: Name,
    pub naming: Naming,
    pub scope: ScopeId,
    pub syntax: Syntax,
    pub doc: Doc,
    pub storage: EnumStorage,
    pub items: Vec<EnumItem>,
    /// Its items are named only as `Enum::Item`.
    pub scoped: bool,
    pub default_item: Option<usize>,
    pub derives: Vec<String>,
    /// Reported only if the enum is needed.
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub(crate) enum EnumStorage {
    Declared(Type),
    /// What the target's C compiler chooses.
    #[default]
    Usual,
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
    pub scope: ScopeId,
    pub doc: Doc,
    pub parameters: Vec<Parameter>,
    pub ty: Type,
    /// The warning for a struct that depends on it.
    pub doubt: Option<Fault>,
}

/// One that has no value is dropped: most macros have none, and most constants of a crate are none of ours.
pub(crate) struct Constant {
    pub name: Name,
    pub scope: ScopeId,
    pub syntax: Syntax,
    pub doc: Doc,
    pub ty: ConstantType,
    pub value: Expr,
    /// The warning for a struct that depends on it.
    pub doubt: Option<Fault>,
}

pub(crate) enum ConstantType {
    Inferred,
    /// Inferred too. C text that names it has been expanded, so what is left there names something else.
    Macro,
    /// `isize`.
    Offset,
    /// `usize`.
    Length,
    Stored(Type),
}

/// A type that members can point to but not embed.
pub(crate) struct Opaque {
    pub name: Name,
    pub scope: ScopeId,
    pub stored_as: Option<String>,
    pub reason: Reason,
}

/// Why a type is opaque.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    OnlyDeclared,
    MarkedInC,
    MarkedInRust,
    Class,
    NoRepr,
    NoEnumRepr,
    EnumWithData,
    Unsized,
}

impl Reason {
    /// The reason, and the fix.
    pub fn explain(self) -> (&'static str, &'static str) {
        match self {
            Self::OnlyDeclared => ("it is only declared", "define it, or point to it"),
            Self::MarkedInC => ("it is marked to be skipped", "point to it, or remove the two `#` lines"),
            Self::MarkedInRust => ("it is marked `#[dna(skip)]`", "point to it, or remove that attribute"),
            Self::Class => ("it is a class", "point to it, or declare it with `struct`"),
            Self::NoRepr => ("it lacks `#[repr(C)]`, so its layout is not fixed", "add `#[repr(C)]` to it"),
            Self::NoEnumRepr => {
                ("it does not say how many bytes it has", "add `#[repr(u8)]` to it, or another integer type")
            }
            Self::EnumWithData => {
                ("it has a variant with data", "keep the data in members beside an enum without any")
            }
            Self::Unsized => ("it ends in a slice, so it has no size", "end it in `Ptr<[T]>` or in an array"),
        }
    }
}

impl Default for Schema {
    fn default() -> Self {
        Self {
            redefined: HashSet::default(),
            headers: Vec::new(),
            listed: HashMap::default(),
            distant: HashSet::default(),
            scopes: vec![Scope { name: String::new(), parent: None, kind: ScopeKind::Global }],
            imports: Vec::new(),
            structs: Vec::new(),
            enums: Vec::new(),
            aliases: Vec::new(),
            constants: Vec::new(),
            opaque: Vec::new(),
            unread: Vec::new(),
            faults: Vec::new(),
            passed_over: Vec::new(),
        }
    }
}

impl Schema {
    pub fn is_listed(&self, span: Span) -> bool {
        self.listed.contains_key(&span.file)
    }

    pub fn is_rust(&self, span: Span) -> bool {
        self.listed.get(&span.file).is_some_and(|&position| self.headers[position].syntax == Syntax::Rust)
    }

    pub fn member(&self, id: MemberId) -> &Member {
        &self.structs[id.owner as usize].members[id.position as usize]
    }

    pub fn scope_name(&self, id: ScopeId) -> &str {
        match self.scope(id) {
            Scope { kind: ScopeKind::Struct(index), .. } => &self.structs[*index].name.text,
            Scope { name, .. } => name,
        }
    }

    /// A name after those of the modules, namespaces and structs around it, joined by `_`.
    ///
    /// The name of the outermost file counts only where there is no other.
    pub fn qualified(&self, scope: ScopeId, name: &str) -> String {
        let outer =
            self.outwards(scope).filter(|&outer| outer == scope || self.scope(outer).parent.is_some());
        let parts = outer.map(|outer| self.scope_name(outer)).filter(|part| !part.is_empty());
        parts.fold(name.into(), |path, outer| format!("{outer}_{path}"))
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }

    pub fn add_scope(&mut self, name: String, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.scopes.push(Scope { name, parent, kind });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// A scope, then the one around it, and so on.
    pub fn outwards(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.scope(id).parent)
    }
}

impl Syntax {
    pub fn of(path: &FilePath) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "rs" => Some(Self::Rust),
            "h" => Some(Self::C),
            "hh" | "hpp" | "hxx" => Some(Self::Cxx),
            _ => None,
        }
    }
}

impl Member {
    pub fn new(name: Name, role: Role, ty: Type) -> Self {
        let (doc, default, rare) = Default::default();
        Self {
            name,
            role,
            doc,
            ty,
            default,
            rare,
            required: false,
            skipped: false,
            continues: false,
            split: false,
        }
    }

    pub fn stored_as(&self) -> Option<&String> {
        self.rare.as_ref()?.stored_as.as_ref()
    }

    pub fn replaces(&self) -> &[Replaces] {
        self.rare.as_ref().map_or(&[], |rare| &rare.replaces)
    }

    pub fn width(&self) -> Option<&Expr> {
        self.rare.as_ref()?.width.as_ref()
    }
}
