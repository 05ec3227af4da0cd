//! Which declaration a name stands for: by the rules of its language, and else in the namespace that all
//! headers share.

use crate::diagnostic::Fault;
use crate::expr::{Path, PathKind, ScopeId, last_part};
use crate::hash::{HashMap, HashSet};
use crate::rules::Rules;
use crate::schema::{ConstantType, Name, Naming, Reason, Schema, ScopeKind, Syntax};
use crate::source::{Sources, Span};

/// How many imports one name may be followed through.
const MAX_STEPS: usize = 100_000;
const MOST_GLOBS: usize = 1000;
/// The crates whose items are built in.
const LIBRARIES: [&str; 6] = ["std", "core", "alloc", "libc", "cty", "dna_runtime"];

/// A position in one of the schema's lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Struct(usize),
    Enum(usize),
    Alias(usize),
    Opaque(usize),
    Constant(usize),
    /// The enum, then the item.
    Item(usize, usize),
    Scope(u32),
    Import(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    Type,
    Value,
    /// What can stand before `::`.
    Owner,
}

/// The declarations that a name can mean, none of which has a better claim than another.
pub(super) enum Found {
    Sure(Vec<Meaning>),
    /// No header declares this path, which is the name after its imports. These have its last part.
    Outside(String, Vec<Meaning>),
}

pub(super) struct Names<'a> {
    schema: &'a Schema,
    /// Blender's generator knows no scopes.
    is_flat: bool,
    by_name: HashMap<&'a str, Vec<Meaning>>,
    by_scope: HashMap<(ScopeId, &'a str), Vec<Meaning>>,
    globs: HashMap<ScopeId, Vec<usize>>,
}

/// One lookup.
struct Walk<'n, 'a> {
    names: &'n Names<'a>,
    used_at: Span,
    /// The searches through globs that are going on or have failed.
    visited: HashSet<(ScopeId, String, Wanted)>,
    steps: usize,
    depth: usize,
}

/// The error is the path as far as it could be followed.
type Walked = Result<Vec<Meaning>, String>;

pub(crate) fn defined_twice(what: &str, again: &Name, first: &Name, sources: &Sources) -> Fault {
    Fault::new(again.span, format!("{what} `{}` is defined twice", again.text))
        .label(format!("first defined at {}", sources.place(first.span)))
        .help("rename or remove one of the two")
}

pub(super) fn is_of_a_library(path: &str) -> bool {
    path.split_once("::").is_some_and(|(first, _)| LIBRARIES.contains(&first))
}

pub(super) fn is_of_this_crate(path: &str) -> bool {
    path.split_once("::").is_some_and(|(first, _)| matches!(first, "crate" | "super" | "self"))
}

impl<'a> Names<'a> {
    pub fn new(schema: &'a Schema, rules: Rules) -> Self {
        let by_name =
            HashMap::with_capacity_and_hasher(schema.structs.len() + schema.enums.len(), Default::default());
        let (by_scope, globs) = Default::default();
        let mut names = Self { schema, is_flat: rules.is_blender(), by_name, by_scope, globs };
        let unscoped = schema.enums.iter().enumerate().filter(|entry| !entry.1.scoped);
        let declared =
            (0..schema.structs.len())
                .map(Meaning::Struct)
                .chain((0..schema.enums.len()).map(Meaning::Enum))
                .chain((0..schema.aliases.len()).map(Meaning::Alias))
                .chain((0..schema.opaque.len()).map(Meaning::Opaque))
                .chain(unscoped.flat_map(|(index, entry)| {
                    (0..entry.items.len()).map(move |at| Meaning::Item(index, at))
                }))
                .chain((0..schema.constants.len()).map(Meaning::Constant));
        for meaning in declared {
            let (name, scope) = names.declaration(meaning);
            if !name.text.is_empty() && schema.scope(scope).kind != ScopeKind::Impl {
                names.by_name.entry(&name.text).or_default().push(meaning);
            }
            names.declare(scope, &name.text, meaning);
        }
        for (scope, index) in schema.scopes.iter().zip(0..) {
            // A header that is nobody's module is found by its file's name, from any other.
            names.declare(scope.parent.unwrap_or(ScopeId(u32::MAX)), &scope.name, Meaning::Scope(index));
        }
        for (index, import) in schema.imports.iter().enumerate() {
            match &import.name {
                Some(name) => names.declare(import.scope, name, Meaning::Import(index)),
                None => names.globs.entry(import.scope).or_default().push(index),
            }
        }
        names
    }

    /// Each name that a scope does not declare is looked for through all of its globs.
    pub fn too_many_globs(&self) -> impl Iterator<Item = Fault> {
        self.globs.values().filter_map(|globs| globs.get(MOST_GLOBS)).map(|&glob| {
            Fault::new(
                self.schema.imports[glob].span,
                format!("more than {MOST_GLOBS} modules or namespaces are imported whole here"),
            )
            .help("import the names that are needed")
        })
    }

    fn declare(&mut self, scope: ScopeId, name: &'a str, meaning: Meaning) {
        if !self.is_flat && !name.is_empty() {
            self.by_scope.entry((scope, name)).or_default().push(meaning);
        }
    }

    /// The name and the scope of a type or a value.
    pub fn declaration(&self, meaning: Meaning) -> (&'a Name, ScopeId) {
        static NONE: Name = Name { text: String::new(), span: Span::NOWHERE };
        let schema = self.schema;
        match meaning {
            Meaning::Struct(index) => (&schema.structs[index].name, schema.structs[index].scope),
            Meaning::Enum(index) => (&schema.enums[index].name, schema.enums[index].scope),
            Meaning::Alias(index) => (&schema.aliases[index].name, schema.aliases[index].scope),
            Meaning::Opaque(index) => (&schema.opaque[index].name, schema.opaque[index].scope),
            Meaning::Constant(index) => (&schema.constants[index].name, schema.constants[index].scope),
            Meaning::Item(index, at) => (&schema.enums[index].items[at].name, schema.enums[index].scope),
            Meaning::Scope(_) | Meaning::Import(_) => (&NONE, ScopeId::GLOBAL),
        }
    }

    /// Every declaration with this name, wherever it is.
    pub fn all(&self, name: &str, wanted: Wanted) -> impl Iterator<Item = Meaning> {
        self.by_name.get(name).into_iter().flatten().copied().filter(move |&meaning| wanted.takes(meaning))
    }

    pub fn known(&self, wanted: Wanted) -> impl Iterator<Item = &'a str> {
        self.by_name
            .iter()
            .filter(move |entry| entry.1.iter().any(|&meaning| wanted.takes(meaning)))
            .map(|entry| *entry.0)
    }

    /// Whether every header can use its bare name.
    pub fn is_shared(&self, meaning: Meaning) -> bool {
        let mut scopes =
            self.schema.outwards(self.declaration(meaning).1).map(|scope| self.schema.scope(scope).kind);
        let outer = scopes.find(|kind| !matches!(*kind, ScopeKind::Struct(index) if self.schema.structs[index].syntax == Syntax::C));
        self.is_flat || matches!(outer, Some(ScopeKind::Global | ScopeKind::Header))
    }

    /// Under Blender's rules, the type with this name if there is just one. That is nearly every lookup.
    pub fn sole_type(&self, name: &str) -> Option<Meaning> {
        match self.by_name.get(name).filter(|_| self.is_flat)?[..] {
            [sole] if Wanted::Type.takes(sole) => Some(sole),
            _ => None,
        }
    }

    pub fn find(&self, path: &Path, wanted: Wanted, used_at: Span) -> Found {
        let mut walk = Walk { names: self, used_at, visited: HashSet::default(), steps: 0, depth: 0 };
        let walked = if self.is_flat { Err(path.text.clone()) } else { walk.path(path, wanted) };
        let full = match walked {
            Ok(found) => return Found::Sure(self.best(found, path.kind, used_at)),
            Err(full) => full,
        };
        let name = if self.is_flat && wanted == Wanted::Type { &full } else { last_part(&full) };
        let mut alike: Vec<_> = self.all(name, wanted).collect();
        let is_bare = name.len() == full.len();
        if (is_bare || self.is_flat)
            && alike.iter().any(|&meaning| self.is_shared(meaning))
            && !self.has_foreign_glob(path)
        {
            alike.retain(|&meaning| self.is_shared(meaning));
            return Found::Sure(self.best(alike, path.kind, used_at));
        }
        // Another crate's or another namespace's type can be one that a header of its own stands in for, and no other.
        if !is_bare && !is_of_this_crate(&full) {
            let is_elsewhere = |meaning| {
                path.kind != PathKind::Rust || self.declaration(meaning).0.span.file != used_at.file
            };
            alike.retain(|&meaning| self.is_shared(meaning) && is_elsewhere(meaning));
        }
        Found::Outside(full, self.best(alike, path.kind, used_at))
    }

    /// Whether the name may come from `use other_crate::*`.
    fn has_foreign_glob(&self, path: &Path) -> bool {
        let mut globs =
            self.globs.get(&path.scope).into_iter().flatten().map(|&index| &self.schema.imports[index]);
        globs.any(|glob| {
            let mut walk =
                Walk { names: self, used_at: glob.span, visited: HashSet::default(), steps: 0, depth: 0 };
            let outside = walk.path(&glob.path, Wanted::Owner).err().map(|full| full + "::");
            path.kind == PathKind::Rust
                && outside.is_some_and(|full| !is_of_a_library(&full) && !is_of_this_crate(&full))
        })
    }

    /// Those with the best claim.
    fn best(&self, mut found: Vec<Meaning>, kind: PathKind, used_at: Span) -> Vec<Meaning> {
        if found.len() < 2 {
            return found;
        }
        let (schema, in_rust) = (self.schema, kind == PathKind::Rust);
        let by_naming = |naming| if (naming == Naming::Own) == (kind == PathKind::Tag) { 1 } else { 2 };
        let rank = |meaning| match meaning {
            Meaning::Alias(_) if kind == PathKind::Tag => 3,
            Meaning::Struct(index) => by_naming(schema.structs[index].naming),
            Meaning::Enum(index)
                if schema.enums[index].items.is_empty()
                    && self.schema.enums[index].syntax != Syntax::Rust =>
            {
                4
            }
            Meaning::Enum(index) => by_naming(schema.enums[index].naming),
            Meaning::Opaque(index) if schema.opaque[index].reason == Reason::OnlyDeclared => 6,
            Meaning::Opaque(_) => 5,
            Meaning::Constant(index)
                if !in_rust && matches!(schema.constants[index].ty, ConstantType::Macro) =>
            {
                1
            }
            _ => 0,
        };
        let is_rust = |meaning| matches!(meaning, Meaning::Constant(index) if schema.constants[index].syntax == Syntax::Rust);
        let claim = |&meaning: &Meaning| {
            let is_value = Wanted::Value.takes(meaning);
            (
                rank(meaning),
                is_value && self.declaration(meaning).0.span.file != used_at.file,
                is_value && is_rust(meaning) != in_rust,
            )
        };
        let best = found.iter().map(claim).min();
        found.retain(|meaning| Some(claim(meaning)) == best);
        found.sort();
        found.dedup();
        found
    }

    /// Whether generated code gives the bare name to this value: a Rust constant, or else the first global one.
    pub fn is_exported(&self, value: Meaning) -> bool {
        let name = &self.declaration(value).0;
        if self.schema.redefined.contains(&name.text) && !self.schema.is_rust(name.span) {
            return false;
        }
        let rivals: Vec<_> = self.all(&name.text, Wanted::Value).collect();
        let kind = |&rival: &Meaning| self.schema.scope(self.declaration(rival).1).kind;
        let in_rust = rivals.iter().find(|rival| kind(rival) == ScopeKind::Header);
        // A macro hides an enum item of its name.
        let globals = rivals.iter().filter(|rival| kind(rival) == ScopeKind::Global);
        let chosen = in_rust.or_else(|| globals.min_by_key(|rival| matches!(rival, Meaning::Item(..))));
        rivals == [value]
            || chosen == Some(&value)
            || matches!(value, Meaning::Item(index, _) if self.schema.enums[index].scoped)
    }
}

impl Wanted {
    fn takes(self, meaning: Meaning) -> bool {
        match meaning {
            Meaning::Constant(_) | Meaning::Item(..) => self == Self::Value,
            Meaning::Scope(_) => self == Self::Owner,
            Meaning::Import(_) => false,
            _ => self != Self::Value,
        }
    }
}

impl Walk<'_, '_> {
    fn path(&mut self, path: &Path, wanted: Wanted) -> Walked {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        let is_in_time = self.steps < MAX_STEPS && self.depth < 100;
        let result =
            if is_in_time { self.segments(path, &path.text, wanted) } else { Err(path.text.clone()) };
        self.depth -= 1;
        result
    }

    /// `text` is the start of the path.
    fn segments(&mut self, path: &Path, text: &str, wanted: Wanted) -> Walked {
        let Some((prefix, name)) = text.rsplit_once("::") else { return self.first(path, text, wanted) };
        let schema = self.names.schema;
        let owners = self.segments(path, prefix, Wanted::Owner);
        let outside = match &owners {
            Err(full) if full.is_empty() => name.into(),
            Err(full) => format!("{full}::{name}"),
            Ok(_) => text.trim_start_matches(':').into(),
        };
        let mut found = Vec::new();
        for &owner in owners.iter().flatten() {
            // A header that is not `lib.rs` may be the root of its crate, or any module of it.
            let is_root = |scope| matches!(&*schema.scope(ScopeId(scope)).name, "lib" | "main");
            if prefix != "crate"
                || wanted == Wanted::Owner
                || matches!(owner, Meaning::Scope(scope) if is_root(scope))
            {
                found.extend(self.inside(owner, name, wanted)?);
            }
        }
        if found.is_empty() && wanted == Wanted::Owner && is_of_this_crate(&outside) {
            found = self.header_named(name);
        }
        if found.is_empty() { Err(outside) } else { Ok(found) }
    }

    fn header_named(&self, name: &str) -> Vec<Meaning> {
        self.names.by_scope.get(&(ScopeId(u32::MAX), name)).cloned().unwrap_or_default()
    }

    fn first(&mut self, path: &Path, name: &str, wanted: Wanted) -> Walked {
        let schema = self.names.schema;
        let scope = |id: Option<ScopeId>| id.map(|id| vec![Meaning::Scope(id.0)]).ok_or_else(|| name.into());
        if path.kind != PathKind::Rust {
            return if name.is_empty() {
                scope(Some(ScopeId::GLOBAL))
            } else {
                self.outwards(path.scope, name, wanted)
            };
        }
        let own = schema.scope(path.scope);
        let module = own.parent.filter(|_| own.kind == ScopeKind::Impl).unwrap_or(path.scope);
        let root = schema.outwards(module).last();
        match name {
            "Self" if own.kind == ScopeKind::Impl => return self.first(path, &own.name, wanted),
            "self" => return scope(Some(module)),
            "super" => return scope(schema.scope(module).parent),
            "crate" => return scope(root),
            // In the 2015 edition this is the crate's root, and since then the place of other crates.
            "" => return scope(root.filter(|&root| root != module)),
            _ => {}
        }
        let mut found = self.members(module, name, wanted)?;
        if found.is_empty() && wanted == Wanted::Owner && !LIBRARIES.contains(&name) {
            // From the root, as in the 2015 edition; a header of the list; or a type or a namespace of any header.
            for place in root.into_iter().chain([ScopeId(u32::MAX), ScopeId::GLOBAL]) {
                found = self.names.by_scope.get(&(place, name)).cloned().unwrap_or_default();
                found.retain(|&meaning| matches!(meaning, Meaning::Scope(scope) if scope != module.0));
                if !found.is_empty() {
                    break;
                }
            }
            found.extend(self.names.all(name, wanted).filter(|&meaning| self.names.is_shared(meaning)));
        }
        if found.is_empty() { Err(name.into()) } else { Ok(found) }
    }

    /// C looks in each scope around, at what came before. A struct's initializers see all of it.
    fn outwards(&mut self, start: ScopeId, name: &str, wanted: Wanted) -> Walked {
        let (names, used_at, mut later) = (self.names, self.used_at, Vec::new());
        for scope in names.schema.outwards(start) {
            let found = self.members(scope, name, wanted)?;
            let sees_all =
                wanted == Wanted::Value && matches!(names.schema.scope(scope).kind, ScopeKind::Struct(_));
            let came_before = |&meaning: &Meaning| {
                let defined = names.declaration(meaning).0.span;
                sees_all || defined.file != used_at.file || defined.start <= used_at.start
            };
            if found.iter().any(came_before) {
                return Ok(found.into_iter().filter(came_before).collect());
            } else if later.is_empty() {
                later = found;
            }
        }
        if later.is_empty() && wanted == Wanted::Owner {
            later.extend(names.all(name, wanted).filter(|&meaning| names.is_shared(meaning)));
        }
        if later.is_empty() { Err(name.into()) } else { Ok(later) }
    }

    /// What `owner::name` can mean. It is empty if the owner has no such thing.
    fn inside(&mut self, owner: Meaning, name: &str, wanted: Wanted) -> Walked {
        let (names, schema) = (self.names, self.names.schema);
        let mut found = match owner {
            Meaning::Scope(scope) if name == "super" => {
                return Ok(Vec::from_iter(
                    schema.scope(ScopeId(scope)).parent.map(|parent| Meaning::Scope(parent.0)),
                ));
            }
            Meaning::Scope(scope) => return self.members(ScopeId(scope), name, wanted),
            Meaning::Struct(index) => schema.structs[index]
                .inner
                .map_or(Ok(Vec::new()), |inner| self.members(inner, name, wanted))?,
            Meaning::Enum(index) if wanted == Wanted::Value => {
                let position = schema.enums[index].items.iter().position(|item| item.name.text == name);
                Vec::from_iter(position.map(|at| Meaning::Item(index, at)))
            }
            Meaning::Alias(index) => match &schema.aliases[index].ty {
                ty if !ty.layers.is_empty() => Vec::new(),
                ty => match &ty.base {
                    &crate::expr::Base::Struct(index) => self.inside(Meaning::Struct(index), name, wanted)?,
                    &crate::expr::Base::Enum(index) => self.inside(Meaning::Enum(index), name, wanted)?,
                    crate::expr::Base::Named(path) => self
                        .path(&Path { text: format!("{}::{name}", path.text), ..*path }, wanted)
                        .unwrap_or_default(),
                    _ => Vec::new(),
                },
            },
            _ => Vec::new(),
        };
        // The impls beside a type hold its constants.
        let (declared, scope) = names.declaration(owner);
        for &beside in names.by_scope.get(&(scope, declared.text.as_str())).into_iter().flatten() {
            if let Meaning::Scope(inner) = beside
                && schema.scope(ScopeId(inner)).kind == ScopeKind::Impl
            {
                found.extend(self.members(ScopeId(inner), name, wanted)?);
            }
        }
        Ok(found)
    }

    /// What a scope declares or imports under this name. An import of something outside is the error.
    fn members(&mut self, scope: ScopeId, name: &str, wanted: Wanted) -> Walked {
        let (names, imports) = (self.names, &self.names.schema.imports);
        let declared = names.by_scope.get(&(scope, name)).map_or(&[][..], Vec::as_slice);
        let mut found: Vec<_> = declared.iter().copied().filter(|&meaning| wanted.takes(meaning)).collect();
        let globs = names.globs.get(&scope).map_or(&[][..], Vec::as_slice);
        if !found.is_empty() || (declared.is_empty() && globs.is_empty()) {
            return Ok(found);
        }
        let key = (scope, name.to_owned(), wanted);
        if !self.visited.insert(key.clone()) {
            return Ok(found);
        }
        let mut outside = None;
        for &meaning in declared {
            if let Meaning::Import(index) = meaning {
                self.path(&imports[index].path, wanted)
                    .map_or_else(|full| outside = Some(full), |more| found.extend(more));
            }
        }
        if found.is_empty() && outside.is_none() {
            for &glob in globs.iter().filter(|_| globs.len() <= MOST_GLOBS) {
                for owner in self.path(&imports[glob].path, Wanted::Owner).unwrap_or_default() {
                    self.depth += 1;
                    if self.depth < 100 {
                        self.inside(owner, name, wanted)
                            .map_or_else(|full| outside = Some(full), |more| found.extend(more));
                    }
                    self.depth -= 1;
                }
            }
        }
        if !found.is_empty() || outside.is_some() {
            self.visited.remove(&key);
        }
        outside.filter(|_| found.is_empty()).map_or(Ok(found), Err)
    }
}
