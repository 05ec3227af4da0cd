//! Which structs are stored, and under which names.

use super::names::{Meaning, Wanted, defined_twice};
use super::resolve::{Mention, Use};
use super::{Leaf, Memo, Resolver};
use crate::diagnostic::Fault;
use crate::expr::{Layer, Path, PathKind, ScopeId};
use crate::hash::{HashMap, HashSet};
use crate::schema::{Naming, Reason};

impl Resolver<'_> {
    fn is_root(&self, index: usize) -> bool {
        let entry = &self.schema.structs[index];
        entry.naming != Naming::Anonymous
            && entry.parameters.is_empty()
            && self.schema.is_listed(entry.name.span)
    }

    /// The structs that were asked for, or else those of the listed headers.
    pub(super) fn roots(&mut self) -> Vec<usize> {
        if self.settings.only.is_empty() {
            return (0..self.schema.structs.len()).filter(|&index| self.is_root(index)).collect();
        }
        let mut roots = Vec::new();
        for name in self.settings.only {
            self.chosen(name).map_or_else(|fault| self.faults.push(fault), |found| roots.extend(found));
        }
        roots
    }

    /// What a user can mean by a name: a tag, a typedef, a path, or a stored name.
    fn chosen(&mut self, name: &str) -> Result<Vec<usize>, Fault> {
        let (schema, path) =
            (self.schema, Path { text: name.into(), scope: ScopeId::GLOBAL, kind: PathKind::Rust });
        let has_name = |&index: &usize| {
            let entry = &schema.structs[index];
            let stored = entry
                .stored_as
                .as_deref()
                .unwrap_or_else(|| self.settings.renames.stored_type(&entry.name.text));
            entry.parameters.is_empty()
                && (stored == name || schema.qualified(entry.scope, &entry.name.text) == name)
        };
        let owners = name.trim_start_matches("crate::").rsplit("::").skip(1);
        let is_inside = |&meaning: &Meaning| {
            let around =
                schema.outwards(self.names.declaration(meaning).1).map(|scope| schema.scope_name(scope));
            around.take(owners.clone().count()).eq(owners.clone())
        };
        let mut meanings: Vec<_> = self.names.all(path.last(), Wanted::Type).filter(is_inside).collect();
        if meanings.is_empty() {
            meanings.extend((0..schema.structs.len()).filter(has_name).map(Meaning::Struct));
        }
        let is_listed = |&meaning: &Meaning| schema.is_listed(self.names.declaration(meaning).0.span);
        let (listed, others): (Vec<_>, Vec<_>) = meanings.into_iter().partition(is_listed);
        let (mut found, mut failure) = (Vec::new(), None);
        for meanings in [listed, others] {
            for meaning in meanings.into_iter().take(if found.is_empty() { usize::MAX } else { 0 }) {
                let span = self.names.declaration(meaning).0.span;
                match self
                    .meaning(meaning, Mention { path: &path, arguments: &[], usage: Use::Embedded, span })
                {
                    Ok(ty) => found.extend(ty.embedded().filter(|_| ty.layers.is_empty())),
                    Err(fault) => failure = Some(fault),
                }
            }
        }
        found.dedup();
        if !found.is_empty() {
            return Ok(found);
        }
        let known = schema.structs.iter().map(|entry| entry.name.text.as_str());
        Err(failure.unwrap_or_else(|| {
            Fault::new(None, format!("there is no struct `{name}`")).suggest(
                name,
                known,
                "name a struct that the headers declare",
            )
        }))
    }

    /// Places these structs, and the instances that they have a `Ptr` to. Adds all that they embed to `stored`.
    pub(super) fn store_all(&mut self, mut pending: Vec<usize>, stored: &mut HashSet<usize>) {
        pending.reverse();
        while let Some(index) = pending.pop() {
            let span = self.declaration(index).name.span;
            let Some(layout) =
                stored.insert(index).then(|| self.checked(|resolver| resolver.place(index, span))).flatten()
            else {
                continue;
            };
            for ty in layout.fields.iter().chain(&layout.parts).map(|field| &field.ty) {
                let has_handle = ty.layers.iter().any(|layer| matches!(layer, Layer::Pointer(Some(_))));
                match ty.leaf {
                    Leaf::Struct(inner) if ty.embedded().is_some() => pending.push(inner),
                    Leaf::Struct(inner)
                        if has_handle
                            && inner >= self.schema.structs.len()
                            && self.settings.only.is_empty() =>
                    {
                        pending.push(inner);
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn no_struct(&self) -> Fault {
        let schema = self.schema;
        let unfixed = schema
            .opaque
            .iter()
            .find(|entry| entry.reason == Reason::NoRepr && schema.is_listed(entry.name.span));
        let other = schema
            .structs
            .iter()
            .filter(|entry| entry.naming != Naming::Anonymous && entry.name.text != "ListBase")
            .min_by_key(|entry| entry.name.text.starts_with('_'));
        let (span, help) = match (unfixed, other) {
            (Some(entry), _) => {
                (Some(entry.name.span), "add `#[repr(C)]` to each struct that is to be stored".into())
            }
            (_, Some(entry)) if entry.parameters.is_empty() => (
                None,
                format!(
                    "those of included headers are stored only if they are named, as in `--struct {}`",
                    entry.name.text
                ),
            ),
            (_, Some(entry)) => (
                Some(entry.name.span),
                "a generic struct is stored once a member or an alias gives it arguments".into(),
            ),
            _ if !schema.unread.is_empty() => (
                None,
                format!(
                    "{} was not read, and may be needed: {}",
                    schema.unread[0].text,
                    crate::scan::READ_IT
                ),
            ),
            _ => (None, "name a header that defines one; `--debug 4` shows what was passed over".into()),
        };
        let place = match &schema.headers[..] {
            [only] => format!("`{}`", only.name),
            _ => "the headers".into(),
        };
        Fault::new(span, format!("no struct was found in {place}")).help(help)
    }

    /// Where several structs have one name, it goes to the one with the best claim. The others get their path.
    pub(super) fn settle_struct_names(&mut self, stored: &HashSet<usize>) {
        let mut rivals =
            HashMap::<&str, Vec<usize>>::with_capacity_and_hasher(self.structs.len(), Default::default());
        for (index, name) in self.struct_names.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            rivals.entry(name).or_default().push(index);
        }
        let mut taken: HashSet<String> = HashSet::default();
        let mut contests: Vec<_> = rivals.values().filter(|rivals| rivals.len() > 1).cloned().collect();
        contests.sort();
        taken.extend(rivals.keys().filter(|_| !contests.is_empty()).map(|&name| name.into()));
        for rivals in contests {
            let claim = |&index: &usize| {
                let entry = self.declaration(index);
                let is_top = self.schema.scope(entry.scope).parent.is_none()
                    || self.names.is_shared(Meaning::Struct(self.origins[index].0));
                let is_made_up = entry.naming == Naming::MadeUp || index >= self.schema.structs.len();
                (!stored.contains(&index), is_made_up, !self.schema.is_listed(entry.name.span), !is_top)
            };
            let best = rivals.iter().map(claim).min().unwrap_or_default();
            let winners: Vec<_> = rivals.iter().copied().filter(|index| claim(index) == best).collect();
            let first = self.declaration(winners[0]);
            for &other in winners[1..].iter().filter(|_| !best.0 && !best.1) {
                let again = self.declaration(other);
                self.faults.push(if !best.3 && first.naming == again.naming {
                    defined_twice("struct", &again.name, &first.name, self.sources)
                } else {
                    Fault::new(
                        again.name.span,
                        format!(
                            "several structs are called `{}`, so each gets its path as a prefix",
                            again.name.text
                        ),
                    )
                    .label(format!("another is at {}", self.sources.place(first.name.span)))
                    .help("if one was stored under the plain name before, keep its data with `stored_as`")
                    .warning()
                    .shared()
                });
            }
            for index in rivals.into_iter().filter(|&index| winners != [index]) {
                let mut name =
                    self.schema.qualified(self.declaration(index).scope, &self.struct_names[index]);
                if taken.contains(&name) {
                    name = format!("{name}_{}", taken.len());
                }
                taken.insert(name.clone());
                self.struct_names[index] = name.into();
            }
        }
    }

    /// A name for each enum that no other has. One that a stored member has keeps its own if it can.
    pub(super) fn enum_names(&self, stored: &HashSet<usize>) -> Vec<String> {
        let layouts = stored.iter().filter_map(|&index| {
            if let Memo::Known(Ok(layout)) = &self.structs[index] { Some(layout) } else { None }
        });
        let leaves =
            layouts.flat_map(|layout| layout.fields.iter().chain(&layout.parts)).map(|field| &field.ty.leaf);
        let used: HashSet<_> = leaves
            .filter_map(|leaf| if let Leaf::Enum(index, _) = leaf { Some(*index) } else { None })
            .collect();
        let mut order: Vec<_> = (0..self.enums.len()).filter(|&index| self.enums[index].is_some()).collect();
        order.sort_by_key(|index| (!used.contains(index), !self.names.is_shared(Meaning::Enum(*index))));
        let (mut names, mut taken) = (vec![String::new(); self.enums.len()], HashSet::default());
        for (index, entry) in order
            .into_iter()
            .map(|index| (index, &self.schema.enums[index]))
            .filter(|entry| !entry.1.name.text.is_empty())
        {
            let mut choices = std::iter::once(entry.name.text.clone())
                .chain(std::iter::once_with(|| self.schema.qualified(entry.scope, &entry.name.text)))
                .chain((index..).map(|number| format!("{}_{number}", entry.name.text)));
            names[index] = choices.find(|name| taken.insert(name.clone())).unwrap_or_default();
        }
        names
    }
}
