//! What changed between two versions of a `#[derive(Dna)]` type, read off the ways by which one would load the other.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::ways::{Fields, Step, Way, WayId, Ways};
use crate::Result;
use crate::reconstruct::{ChangeKind, Plan};
use crate::sdna::forms::{Form, Owns};
use crate::sdna::shapes::{Shape, Ty};
use crate::sdna::{Member, Schema, StructId};

/// One change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    /// `Struct.field` or `Enum::Variant`.
    pub path: String,
    /// The word that `makesdna diff` has for it.
    pub kind: &'static str,
    /// The old and the new type or name.
    pub detail: String,
    /// What the new type makes of old data.
    pub effect: &'static str,
    /// Whether some stored value is no longer read in full.
    pub is_loss: bool,
}

/// A kind, an effect, and whether that is a loss.
type Verdict = (&'static str, &'static str, bool);

const NARROWED: Verdict =
    ("narrowed", "a value that does not fit is an error, unless a `Rest` keeps it", true);
const WIDENED: Verdict = ("widened", "every stored value fits", false);
const RETYPED: Verdict = ("retyped", "a file with such a value no longer loads", true);
const UNREAD: Verdict = ("removed", "stored values are no longer read", true);
const GIVEN_UP: Verdict = ("removed", "its name is reserved, and stored values are let go", false);
const RENAMED: Verdict = ("renamed", "stored values are read as before", false);

/// For a struct and a field that it replaces, the schema of what its function takes. A file does not tell that.
type Arguments<'a> = &'a dyn Fn(StructId, &str) -> Option<Schema>;

struct Comparison<'a> {
    arguments: Arguments<'a>,
    found: Vec<Difference>,
    seen: BTreeSet<Difference>,
}

/// Both schemas have forms.
pub fn compare(old: &Schema, new: &Schema) -> Result<Vec<Difference>> {
    compare_with(old, new, &|_, _| None)
}

pub(crate) fn compare_with(old: &Schema, new: &Schema, arguments: Arguments<'_>) -> Result<Vec<Difference>> {
    let (ways, (found, seen)) = (Ways::between_roots(old.clone(), new.clone())?, Default::default());
    let (root, mut comparison) = (ways.root(), Comparison { arguments, found, seen });
    comparison.value(&root.to().child().spelled(), (root.from().child(), root.to().child()), root);
    comparison.all(&ways).map(|()| comparison.found)
}

fn lacks_default(ty: Ty<'_>) -> bool {
    let mut pending = alloc::vec![ty];
    for _ in 0..ty.size().max(64) {
        let Some(ty) = pending.pop() else { break };
        match ty.shape() {
            Shape::Array(_) | Shape::Pointer(Owns::Box | Owns::Array(1..)) => pending.push(ty.child()),
            Shape::Struct(_) if ty.spelled().starts_with('(') => {
                pending.extend(ty.fields().map(|field| field.1))
            }
            _ if ty.as_struct().is_some_and(|ty| ty.form().lacks_default) => return true,
            _ => {}
        }
    }
    false
}

/// Whether two values that differ can become equal on this way, since a field of theirs is let go.
fn merges_values(start: Way<'_>) -> bool {
    let (mut pending, mut seen) = (alloc::vec![start.id], BTreeSet::new());
    while let Some(way) = pending.pop().map(|id| start.other(id)) {
        match way.step() {
            _ if way.is_same() || !seen.insert(way.id.0) => {}
            Step::Fields(fields) => {
                let kept = fields.hops.iter().flatten().count()
                    + if way.to().has_rest() { fields.unknown.len() } else { 0 };
                if kept < way.from().fields().count() && !is_anonymous(way) {
                    return true;
                }
                pending.extend(fields.hops.iter().flatten().map(|hop| hop.way));
            }
            Step::Variants(pairs) => pending.extend(pairs.iter().flatten().map(|pair| pair.1)),
            Step::Elements(inner, _) | Step::Wrap(inner) | Step::Unwrap(inner) => pending.push(*inner),
            _ => {}
        }
    }
    false
}

/// Whether the keys of a set or a map can become equal.
fn merges_keys(way: Way<'_>) -> bool {
    let Step::Elements(inner, _) = way.step() else { return false };
    match (way.to().shape(), way.other(*inner).step()) {
        (Shape::Pointer(Owns::Set), _) => merges_values(way.other(*inner)),
        (Shape::Pointer(Owns::Map), Step::Fields(entry)) => {
            entry.hops.first().copied().flatten().is_some_and(|key| merges_values(way.other(key.way)))
        }
        _ => false,
    }
}

/// A newtype or a tuple that only changes inside. That is told of the field which has it.
fn is_anonymous(way: Way<'_>) -> bool {
    let Step::Fields(fields) = way.step() else { return false };
    let is_tuple = way.to().spelled().starts_with('(');
    let is_new_newtype = way.to().form() == Some(Form::Newtype) && way.from().form() != Some(Form::Newtype);
    (is_tuple || is_new_newtype) && fields.unknown.is_empty() && fields.hops.iter().all(Option::is_some)
}

/// The least and the most elements that a container has.
fn lengths(ty: Ty<'_>) -> (usize, usize) {
    match ty.shape() {
        Shape::Array(len) | Shape::Pointer(Owns::Array(len)) => (len as usize, len as usize),
        Shape::Pointer(Owns::Option) => (0, 1),
        Shape::Pointer(Owns::List | Owns::Set | Owns::Map) => (0, usize::MAX),
        _ => (1, 1),
    }
}

/// The worst that happens between here and the next named structs.
fn judge(start: Way<'_>) -> Option<Verdict> {
    let (mut pending, mut seen, mut worst) = (alloc::vec![start], BTreeSet::new(), None);
    while let Some(way) = pending.pop() {
        let (from, to) = (way.from(), way.to());
        let is_unique = |ty: Ty<'_>| matches!(ty.shape(), Shape::Pointer(Owns::Set | Owns::Map));
        let resized = |had: (usize, usize), has: (usize, usize)| match had == has {
            _ if had.1 > has.1 || (had.0 < has.0 && had.0 != had.1) => Some(NARROWED),
            _ if had.1 > 1 && is_unique(to) && from.shape() != to.shape() => Some(NARROWED),
            false if had.0 < has.0 && lacks_default(to) => {
                Some(("resized", "the new elements have no default, so old files no longer load", true))
            }
            false if had.0 < has.0 => Some(("resized", "the new elements have their type's default", false)),
            is_equal => (!is_equal).then_some(WIDENED),
        };
        let (verdict, inner) = match way.step() {
            _ if way.is_same() || !seen.insert(way.id.0) => continue,
            Step::Refuse => return Some(RETYPED),
            _ if merges_keys(way) => {
                return Some(("narrowed", "a file in which two keys become equal no longer loads", true));
            }
            Step::Fields(_) if is_anonymous(way) && to.spelled().starts_with("NonZero_") => {
                return Some(RETYPED);
            }
            &Step::Number(fits) => (Some(if fits { WIDENED } else { NARROWED }), Vec::new()),
            Step::Elements(inner, _) => (resized(lengths(from), lengths(to)), alloc::vec![*inner]),
            Step::Wrap(inner) => (resized((1, 1), lengths(to)), alloc::vec![*inner]),
            Step::Unwrap(inner) => (resized(lengths(from), (1, 1)), alloc::vec![*inner]),
            Step::Fields(fields) if is_anonymous(way) => {
                (None, fields.hops.iter().flatten().map(|hop| hop.way).collect())
            }
            _ => continue,
        };
        worst = worst.filter(|worst: &Verdict| worst.2).or(verdict).or(worst);
        pending.extend(inner.into_iter().map(|id| way.other(id)));
    }
    worst
}

impl Comparison<'_> {
    fn all(&mut self, ways: &Ways) -> Result<()> {
        for way in ways.all() {
            match way.step() {
                Step::Fields(fields) if !is_anonymous(way) => self.fields(way, fields)?,
                Step::Variants(pairs) => self.variants(way, pairs),
                Step::Plan(plan, _) => self.planned(plan),
                _ => {}
            }
        }
        Ok(())
    }

    /// Compares a field with the argument of the function that converts it.
    fn argument(&mut self, path: &str, way: Way<'_>, (old, ty): (&str, Ty<'_>)) -> Result<()> {
        let Some(schema) = way.to().as_struct().and_then(|owner| (self.arguments)(owner.id(), old)) else {
            return Ok(());
        };
        let (mut ways, wanted) = (Ways::new(way.ways.from.clone(), schema.clone()), schema.root_ty().child());
        let first = ways.bind(ty.id, wanted.id)?;
        self.value(path, (ty, wanted), ways.get(first));
        let arguments = core::mem::replace(&mut self.arguments, &|_, _| None);
        self.all(&ways).map(|()| self.arguments = arguments)
    }

    fn push(&mut self, path: &str, detail: impl Into<String>, (kind, effect, is_loss): Verdict) {
        let difference = Difference { path: path.into(), kind, detail: detail.into(), effect, is_loss };
        if self.seen.insert(difference.clone()) {
            self.found.push(difference);
        }
    }

    fn value(&mut self, path: &str, (old, new): (Ty<'_>, Ty<'_>), way: Way<'_>) {
        judge(way)
            .into_iter()
            .for_each(|verdict| self.push(path, format!("{} to {}", old.spelled(), new.spelled()), verdict));
    }

    fn fields(&mut self, way: Way<'_>, fields: &Fields) -> Result<()> {
        let (from, to) = (way.from(), way.to());
        let owner = to.as_struct().or(from.as_struct()).map_or("", |ty| ty.name());
        let path = |member: Member<'_>| format!("{owner}.{}", member.name());
        let [reserved, removed] =
            [from, to].map(|ty| ty.as_struct().map_or(&[][..], |ty| &ty.form().removed));
        let successor =
            |old: &str| to.fields().find(|new| new.0.extra().replaces.iter().any(|name| name == old));
        for (old, ty) in from.fields() {
            let name = old.stored_name();
            let heir = match (to.field(name), successor(name)) {
                (Some(same), _) => Some(same),
                (_, Some(new)) => {
                    self.push(
                        &path(old),
                        format!("by {}", new.0.name()),
                        ("replaced", "each stored value goes through the program's function", false),
                    );
                    self.argument(&path(old), way, (name, ty))?;
                    Some(new)
                }
                _ => {
                    // A file can have an old member only because a `Rest` kept it beside the one that replaces it.
                    let is_spent =
                        from.fields().any(|other| other.0.extra().replaces.iter().any(|old| old == name));
                    let is_let_go = is_spent || removed.iter().any(|gone| gone == name);
                    self.push(&path(old), ty.spelled(), if is_let_go { GIVEN_UP } else { UNREAD });
                    None
                }
            };
            let Some((new, _)) = heir else { continue };
            for lost in old
                .extra()
                .replaces
                .iter()
                .filter(|name| !new.extra().replaces.contains(name) && !removed.contains(name))
            {
                self.push(&path(new), format!("its conversion from `{lost}`"), UNREAD);
            }
        }
        for ((new, ty), hop) in to.fields().zip(&fields.hops) {
            let is_converted = new.extra().replaces.iter().any(|name| from.field(name).is_some());
            match from.field(new.stored_name()).zip(*hop) {
                Some(((old, old_ty), hop)) => {
                    if old.name() != new.name() {
                        self.push(&path(new), format!("was {}", old.name()), RENAMED);
                    }
                    self.value(&path(new), (old_ty, ty), way.other(hop.way));
                }
                None if reserved.iter().any(|name| name == new.stored_name()) => {
                    self.push(
                        &path(new),
                        "its name was reserved",
                        ("retyped", "older files have something else under that name", true),
                    );
                }
                None if is_converted => {}
                None if to.as_struct().is_some_and(|owner| {
                    owner.form().essential.iter().any(|name| name == new.stored_name())
                }) =>
                {
                    self.push(
                        &path(new),
                        ty.spelled(),
                        ("added", "it has no default, so old files no longer load", true),
                    );
                }
                None => {
                    self.push(&path(new), ty.spelled(), ("added", "old files give it its default", false))
                }
            }
        }
        Ok(())
    }

    fn variants(&mut self, way: Way<'_>, pairs: &[Option<(usize, WayId)>]) {
        let (from, to) = (way.from(), way.to());
        let path = |name: &str| format!("{}::{name}", to.spelled());
        let [reserved, removed] =
            [from, to].map(|ty| ty.as_struct().map_or(&[][..], |ty| &ty.form().removed));
        for (tag, (old, pair)) in from.variants().iter().zip(pairs).enumerate() {
            let Some((new, inner)) = *pair else {
                let verdict = match to.has_rest() {
                    true if removed.contains(&old.stored) => {
                        ("removed", "its values become the `other` variant", false)
                    }
                    true => ("removed", "its values become the `other` variant", true),
                    false => ("removed", RETYPED.1, true),
                };
                self.push(&path(&old.name), "variant", verdict);
                continue;
            };
            let name = &to.variants()[new].name;
            if *name != old.name {
                self.push(&path(name), format!("was {}", old.name), RENAMED);
            }
            self.value(
                &path(name),
                (from.variant_fields(tag).bare(), to.variant_fields(new).bare()),
                way.other(inner),
            );
        }
        let matched: BTreeSet<_> = pairs.iter().flatten().map(|pair| pair.0).collect();
        for (_, new) in to.variants().iter().enumerate().filter(|(tag, _)| !matched.contains(tag)) {
            match reserved.contains(&new.stored) {
                true => self.push(
                    &path(&new.name),
                    "its name was reserved",
                    ("retyped", "older files have something else under that name", true),
                ),
                false => self.push(&path(&new.name), "variant", ("added", "old files have none", false)),
            }
        }
    }

    fn planned(&mut self, plan: &Plan) {
        for change in plan.risks().changes() {
            let verdict = match change.kind {
                ChangeKind::Defaulted => ("added", "old files give it its default", false),
                ChangeKind::Dropped => UNREAD,
                ChangeKind::Renumbered => ("renumbered", "stored values now mean something else", true),
                _ => NARROWED,
            };
            self.push(change.member, "in a header's struct", verdict);
        }
    }
}
