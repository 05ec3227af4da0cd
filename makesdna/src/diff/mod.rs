//! What changed between two schemas, and what that does to stored data.

mod baseline;
mod derived;
mod members;

use std::collections::BTreeSet;
use std::fmt;

use dna_runtime::Sdna;
use dna_runtime::internal::printable;
use dna_runtime::sdna::{Member, Struct};

use crate::diagnostic::Error;

/// The changes from an old schema to a new one. Structs and members are matched by their stored names.
///
/// ```
/// use makesdna::{Builder, Diff};
///
/// let schema = |text: &str| Builder::new().header_text("a.h", text).load().map(|dna| dna.schema().clone());
/// let (old, new) = (schema("struct A { int hp; };")?, schema("struct A { short hp; };")?);
/// let diff = Diff::between(&old, &new);
/// assert_eq!(diff.losses().next().unwrap().path, "A.hp");
/// # Ok::<(), makesdna::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Diff {
    changes: Vec<Change>,
    /// How many names have been compared for hints.
    compared: usize,
}

/// The search for likely renames compares each removed name with each added one, so it ends after this many.
const MOST_COMPARED: usize = 4_000_000;

/// One line of a [`Diff`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// `Struct`, `Struct.member` or `Enum::Item`.
    pub path: String,
    /// What happened to it.
    pub kind: ChangeKind,
    /// The old and the new type, name or value.
    pub detail: String,
    /// What a program with the new schema makes of old data.
    pub effect: &'static str,
    /// Whether the new schema no longer reads every stored value in full.
    pub loss: bool,
    /// For a likely rename: the `stored_as` that keeps the data.
    pub hint: Option<String>,
}

/// What happened to a struct, a member or an enum item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Only the new schema has it.
    Added,
    /// Only the old schema has it.
    Removed,
    /// It has another name, and the same stored name or value.
    Renamed,
    /// Its new type holds every value of the old.
    Widened,
    /// Its new type does not hold every value of the old.
    Narrowed,
    /// It has other dimensions.
    Resized,
    /// It is another kind of thing, or points to one.
    Retyped,
    /// An enum item has another value.
    Renumbered,
    /// A struct's members are in another order.
    Reordered,
    /// It has another default.
    Default,
    /// A new member takes its value from it.
    Replaced,
}

/// Whether the new schema still reads all of a stored value.
#[derive(Clone, Copy)]
enum Effect {
    Keeps(&'static str),
    Loses(&'static str),
}

impl Diff {
    /// Compares two schemas. Enum items, defaults and renames are compared only if both know them.
    pub fn between(old: &Sdna, new: &Sdna) -> Self {
        Self::among(old, new, &|_| true)
    }

    /// Compares only the `wanted` structs and what they embed, or every struct if none is named.
    pub fn of_structs(old: &Sdna, new: &Sdna, wanted: &[&str]) -> Result<Self, Error> {
        let mut pending = Vec::new();
        for name in wanted {
            let named = new.require_struct(name).or_else(|error| old.find_struct(name).ok_or(error));
            pending.push(named.map_err(|cause| Error::new(cause.to_string()))?.stored_name());
        }
        let mut names = BTreeSet::new();
        while let Some(name) = pending.pop() {
            let versions = [old, new].into_iter().filter_map(|sdna| sdna.find_stored(name));
            if names.insert(name) {
                pending.extend(
                    versions
                        .flat_map(Struct::declared_members)
                        .filter_map(Member::embedded)
                        .map(Struct::stored_name),
                );
            }
        }
        Ok(Self::among(old, new, &|name| names.is_empty() || names.contains(name)))
    }

    fn among(old: &Sdna, new: &Sdna, is_wanted: &dyn Fn(&str) -> bool) -> Self {
        if old.forms().or(new.forms()).is_some() {
            return Self::of_derived(old, new, is_wanted);
        }
        let mut diff = Self::default();
        let has_data = |entry: &Struct<'_>| entry.size() > 0 && is_wanted(entry.stored_name());
        let added: Vec<_> = new
            .structs()
            .filter(|entry| has_data(entry) && old.find_stored(entry.stored_name()).is_none())
            .collect();
        let (mut enums, added_members) =
            (BTreeSet::new(), added.iter().map(|entry| entry.members().len()).sum());
        let pointers = old.structs().flat_map(Struct::members).filter(|member| member.is_pointer());
        let pointees = pointers.map(Member::stored_type_name).collect();
        for before in old.structs().filter(has_data) {
            let Some(after) = new.find_stored(before.stored_name()) else {
                let may_search = diff.spend(added_members);
                let change = diff.push(
                    before.name(),
                    ChangeKind::Removed,
                    "struct",
                    Effect::Loses("its blocks are kept in files, but no longer read"),
                );
                let likely = may_search.then(|| likely_struct(before, &added)).flatten();
                change.hint = likely.map(|after| rename_hint(after.name(), before.stored_name()));
                continue;
            };
            if before.name() != after.name() {
                diff.renamed(after.name(), before.name());
            }
            diff.members(before, after, &pointees, &mut enums);
        }
        for after in added {
            diff.push(after.name(), ChangeKind::Added, "struct", Effect::Keeps("old files have none"));
        }
        diff
    }

    fn spend(&mut self, comparisons: usize) -> bool {
        self.compared = self.compared.saturating_add(comparisons);
        self.compared <= MOST_COMPARED
    }

    fn push(
        &mut self,
        path: &str,
        kind: ChangeKind,
        detail: impl Into<String>,
        effect: Effect,
    ) -> &mut Change {
        let (Effect::Keeps(text) | Effect::Loses(text)) = effect;
        let (position, loss) = (self.changes.len(), matches!(effect, Effect::Loses(_)));
        self.changes.push(Change {
            path: path.into(),
            kind,
            detail: detail.into(),
            effect: text,
            loss,
            hint: None,
        });
        &mut self.changes[position]
    }

    fn renamed(&mut self, path: &str, before: &str) {
        self.push(
            path,
            ChangeKind::Renamed,
            format!("was {before}"),
            Effect::Keeps("stored values are read as before"),
        );
    }

    /// Every change, in the old schema's order, with added structs last.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The changes after which some stored value is no longer read in full.
    pub fn losses(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.loss)
    }
}

fn rename_hint(current: &str, stored: &str) -> String {
    format!(
        "if this was renamed to `{current}`, keep its data by giving that `#[dna(stored_as = \"{stored}\")]` (in C: `@stored_as {stored}` in its comment)"
    )
}

/// The added struct that has most of this one's members, if one has over half.
fn likely_struct<'a>(before: Struct<'_>, added: &[Struct<'a>]) -> Option<Struct<'a>> {
    let names: BTreeSet<_> = before.data_members().map(Member::stored_name).collect();
    let shared = |after: Struct<'_>| {
        after.data_members().filter(|member| names.contains(member.stored_name())).count()
    };
    let best = added.iter().rev().copied().max_by_key(|&after| shared(after))?;
    (2 * shared(best) > names.len().max(best.data_members().count())).then_some(best)
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.loss { "LOSS" } else { "ok" };
        let plain = |text: &str| printable(text).replace('\n', "\\n");
        write!(
            f,
            "{mark:4}  {:10}  {} ({}): {}",
            self.kind,
            plain(&self.path),
            plain(&self.detail),
            self.effect
        )?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n      help: {}", plain(hint)))
    }
}
