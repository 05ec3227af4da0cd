//! The changes within one struct.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::discriminant;

use dna_runtime::Sdna;
use dna_runtime::internal::nearest;
use dna_runtime::reconstruct::{self, Plan};
use dna_runtime::sdna::{Enum, Member, PointerKind, Struct};

use super::Effect::{Keeps, Loses};
use super::{ChangeKind, Diff, rename_hint};
use crate::catalog::Catalog;

/// The pairs of enums that have been compared, by name.
type Enums = BTreeSet<(String, String)>;

fn has_notes(entry: Struct<'_>) -> bool {
    entry.note().align != 0
}

/// A member's type as its header spelled it, as far as that is known.
fn spelled(member: Member<'_>) -> String {
    let text = member.header_type();
    let named = member.enumeration().map(|entry| entry.name.as_str());
    named.map_or(text.clone(), |name| format!("{name} as {text}"))
}

/// The members that replace others, by the stored names of those.
fn successors<'a>(owner: Struct<'a>) -> HashMap<&'a str, Member<'a>> {
    owner.members().flat_map(|new| new.extra().replaces.iter().map(move |old| (old.as_str(), new))).collect()
}

/// Whether it is what a file has beside a member that replaces another.
fn is_marker(member: Member<'_>, successors: &HashMap<&str, Member<'_>>) -> bool {
    member.stored_name().strip_prefix("_seen_").is_some_and(|old| successors.contains_key(old))
}

impl Diff {
    /// Counts as a loss each name that `old` remembers as removed, and that `new` has with a type that files cannot be saved with.
    ///
    /// A `dna.json` remembers what the files that it was written over had.
    #[must_use]
    pub fn with_retired(mut self, old: &Catalog, new: &Sdna) -> Self {
        for retired in &old.retired {
            let Some((owner, now)) = new
                .find_stored(&retired.owner)
                .and_then(|owner| Some((owner, owner.find_matched(&retired.name)?)))
            else {
                continue;
            };
            let tables = retired.tables();
            let Some(was) = tables.iter().flat_map(Sdna::structs).last().and_then(|ty| ty.members().next())
            else {
                continue;
            };
            let path = format!("{}.{}", owner.name(), now.name());
            let is_compared = self.changes.iter().any(|change| {
                change.kind == ChangeKind::Added && [&*path, owner.name()].contains(&&*change.path)
            });
            if is_compared
                && (!was.merges_with(now)
                    || (was.is_pointer()
                        && now.is_pointer()
                        && matches!(pointer_change(was, now), Some((ChangeKind::Retyped, _)))))
            {
                self.changes.retain(|change| change.path != path);
                let detail =
                    format!("it was removed as {}, and is back as {}", was.full_type(), spelled(now));
                let effect = Loses("files that still hold the old member cannot be saved, or read");
                self.push(&path, ChangeKind::Retyped, detail, effect).hint = Some(format!(
                    "give it another stored name, as with `#[dna(stored_as = \"{}2\")]`",
                    retired.name
                ));
            }
        }
        self
    }

    /// `pointees` are the types that the old schema points to.
    pub(super) fn members(
        &mut self,
        before: Struct<'_>,
        after: Struct<'_>,
        pointees: &HashSet<&str>,
        enums: &mut Enums,
    ) {
        // The plan that would load the old struct is the authority on what is lost.
        let plan = Plan::of_document(before, after);
        let risks = plan.risks();
        let old_defaults =
            plan.convert(&before.default_bytes()).map(|(bytes, _)| bytes.into_owned()).unwrap_or_default();
        let label = |member: Member<'_>| format!("{}.{}", after.name(), member.name());
        let path = |member: Member<'_>| {
            if after.is_union() && member.holds_arms() { after.name().into() } else { label(member) }
        };
        let added: Vec<_> =
            after.matched_members().filter(|new| before.find_matched(new.stored_name()).is_none()).collect();
        let (mut offsets, mut hinted) = (Vec::new(), HashSet::new());
        let (successors, earlier_successors, new_defaults) =
            (successors(after), successors(before), after.default_bytes());
        let risks: HashSet<_> =
            risks.changes().map(|risk| (risk.member.to_string(), discriminant(&risk.kind))).collect();
        for old in before.matched_members() {
            let successor = successors.get(old.stored_name()).copied();
            if let Some(new) = successor.or(after.find_matched(old.stored_name())) {
                self.conversions(&path(new), old, new);
            }
            if let Some(new) = successor {
                let detail = format!("by {}", new.name());
                self.push(
                    &path(old),
                    ChangeKind::Replaced,
                    detail,
                    Keeps("each stored value is converted once"),
                );
                continue;
            } else if is_marker(old, &successors) {
                continue;
            }
            let Some(new) = after.find_matched(old.stored_name()) else {
                // Telling how near two names are takes far longer than telling whether they are the same.
                let candidates =
                    if self.spend(10 * added.len() + before.members().len()) { &added[..] } else { &[] };
                let change = self.push(
                    &path(old),
                    ChangeKind::Removed,
                    spelled(old),
                    Loses("stored values are kept in files, but no longer read"),
                );
                let likely = likely_member(
                    before,
                    after,
                    old,
                    candidates.iter().copied().filter(|new| !hinted.contains(new.name())),
                );
                hinted.extend(likely.map(Member::name));
                change.hint = likely.map(|new| rename_hint(new.name(), old.stored_name()));
                continue;
            };
            let path = path(new);
            offsets.push(new.offset());
            if old.name() != new.name() {
                self.renamed(&path, old.name());
            }
            self.types(&path, old, new, |kind| risks.contains(&(label(new), discriminant(&kind))));
            if let Some((old, new)) = old.enumeration().zip(new.enumeration())
                && enums.insert((old.name.clone(), new.name.clone()))
            {
                self.items(old, new);
            }
            let comparable = has_notes(before) && has_notes(after) && new.embedded().is_none();
            let value = |bytes: &[u8]| {
                let own = bytes.get(new.range())?;
                let bits = new
                    .note()
                    .bits
                    .zip(new.primitive())
                    .map(|(bits, ty)| bits.read(ty, own, after.sdna().endian()));
                Some(bits.ok_or_else(|| own.to_vec()))
            };
            if comparable
                && old.is_pointer() == new.is_pointer()
                && !old_defaults.is_empty()
                && value(&old_defaults) != value(&new_defaults)
            {
                self.push(
                    &path,
                    ChangeKind::Default,
                    "another default",
                    Keeps("stored values stay; new records get it"),
                );
            }
        }
        for new in added.into_iter().filter(|&new| !is_marker(new, &earlier_successors)) {
            self.push(&path(new), ChangeKind::Added, spelled(new), Keeps("old files give it its default"));
        }
        if let Some(base) = lost_base(before, after, pointees) {
            let effect = Loses("pointers and lists no longer reach its blocks through that");
            self.push(
                after.name(),
                ChangeKind::Reordered,
                format!("it no longer starts with {base}"),
                effect,
            );
        } else if !offsets.is_sorted() {
            self.push(after.name(), ChangeKind::Reordered, "its members", Keeps("they are matched by name"));
        }
    }

    /// A file from before `old` has only what that replaced, and `new` must still convert it.
    fn conversions(&mut self, path: &str, old: Member<'_>, new: Member<'_>) {
        for name in old.extra().replaces.iter().filter(|name| !new.extra().replaces.contains(name)) {
            let effect = Loses("the values that older builds wrote there are no longer converted");
            self.push(path, ChangeKind::Removed, format!("its conversion from `{name}`"), effect).hint =
                Some(format!("add `replaces = \"{name}\", with = FUNCTION` after the others"));
        }
    }

    fn types(
        &mut self,
        path: &str,
        old: Member<'_>,
        new: Member<'_>,
        risks: impl Fn(reconstruct::ChangeKind) -> bool,
    ) {
        let is_union = old.holds_arms() && new.holds_arms();
        let detail =
            if is_union { "its arms differ".into() } else { format!("{} to {}", spelled(old), spelled(new)) };
        if risks(reconstruct::ChangeKind::Incompatible) {
            self.push(
                path,
                ChangeKind::Retyped,
                detail,
                Loses("it reads as its default, and saving an old file fails until it is discarded"),
            );
            return;
        }
        if old.moves_behind(new) {
            let effect = match risks(reconstruct::ChangeKind::Narrowed) {
                true => Loses("a value that does not fit reads as the nearest that does"),
                false => Keeps("each stored value gets a block of its own"),
            };
            self.push(path, ChangeKind::Resized, detail, effect);
            return;
        } else if new.moves_behind(old) {
            self.push(
                path,
                ChangeKind::Resized,
                detail,
                Loses("what does not fit is kept in files, but no longer read"),
            );
            return;
        }
        let bits = |member: Member<'_>| member.bit_range().map_or(usize::MAX, |bits| bits.len());
        let number = match old.primitive().zip(new.primitive()) {
            _ if risks(reconstruct::ChangeKind::Narrowed) => Some((
                ChangeKind::Narrowed,
                Loses("a value that does not fit reads as the nearest that does"),
            )),
            Some((from, to)) if !from.holds(to) || bits(old) < bits(new) => {
                Some((ChangeKind::Widened, Keeps("every stored value fits")))
            }
            _ if old.is_pointer() => pointer_change(old, new),
            _ => None,
        };
        let rank = |member: Member<'_>| member.dimensions().len();
        let rows_shift = rank(old) != rank(new)
            && rank(old).max(rank(new)) > 1
            && (old.is_text() || rank(old).min(rank(new)) > 1);
        let shape =
            (old.dimensions() != new.dimensions()).then(|| match risks(reconstruct::ChangeKind::Cut) {
                false if rows_shift => {
                    (ChangeKind::Resized, Loses("elements are read in flat order, so rows shift"))
                }
                true if old.is_text() => (ChangeKind::Resized, Loses("longer text is cut")),
                true => (ChangeKind::Resized, Loses("the last elements are no longer read")),
                false => (ChangeKind::Resized, Keeps("every stored element has a place")),
            });
        for (kind, effect) in number.into_iter().chain(shape) {
            self.push(path, kind, &detail, effect);
        }
    }

    fn items(&mut self, old: &Enum, new: &Enum) {
        let path = |item: &str| format!("{}::{item}", new.name);
        let [before, now] = [old, new]
            .map(|all| all.items.iter().rev().map(|(name, value)| (name, *value)).collect::<HashMap<_, _>>());
        let added = || new.items.iter().filter(|item| !before.contains_key(&item.0));
        let (mut by_value, mut renamed) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        added().rev().for_each(|(name, value)| by_value.entry(value).or_default().push(name));
        for (name, value) in &old.items {
            let now = now.get(name).copied();
            match (now, by_value.get_mut(value).filter(|_| now.is_none()).and_then(Vec::pop)) {
                (Some(now), _) if now == *value => {}
                (Some(now), _) => {
                    self.push(
                        &path(name),
                        ChangeKind::Renumbered,
                        format!("{value} to {now}"),
                        Loses("stored values now mean something else"),
                    );
                }
                (None, Some(successor)) => {
                    renamed.insert(successor);
                    self.renamed(&path(successor), name);
                }
                (None, None) => {
                    _ = self.push(
                        &path(name),
                        ChangeKind::Removed,
                        format!("item {value}"),
                        Keeps("stored values keep their number"),
                    )
                }
            }
        }
        for (name, value) in added().filter(|item| !renamed.contains(&item.0)) {
            self.push(
                &path(name),
                ChangeKind::Added,
                format!("item {value}"),
                Keeps("old builds keep its number"),
            );
        }
    }
}

/// A plan copies any pointer, but the block behind it must still be readable as the new type.
fn pointer_change(old: Member<'_>, new: Member<'_>) -> Option<(ChangeKind, super::Effect)> {
    let unreadable = (ChangeKind::Retyped, Loses("the blocks that it points to cannot be read as that"));
    let is_text = |member: Member<'_>| member.pointer_kind() == Some(PointerKind::Text);
    let starts_with_new = old
        .struct_type()
        .into_iter()
        .flat_map(Struct::bases)
        .any(|base| base.stored_name() == new.stored_type_name());
    match (old.primitive_type().zip(new.primitive_type()), old.pointer_kind(), new.pointer_kind()) {
        _ if new.stored_type_name() == "void" && old.stored_type_name() != "void" => {
            Some((ChangeKind::Widened, Keeps("it can point to anything")))
        }
        _ if old.pointer_depth() != new.pointer_depth() => Some(unreadable),
        _ if old.extra().row.min(new.extra().row) > 1 && old.extra().row != new.extra().row => Some((
            ChangeKind::Resized,
            Loses("the arrays that it points to have rows of another length, and cannot be read"),
        )),
        (_, Some(PointerKind::Array), Some(PointerKind::One)) => {
            Some((ChangeKind::Resized, Loses("only the first element is read")))
        }
        (Some((from, to)), ..) if (is_text(old) || is_text(new)) && from.size() != to.size() => {
            Some(unreadable)
        }
        (Some((from, to)), ..) if !to.holds(from) => {
            Some((ChangeKind::Narrowed, Loses("an element that does not fit reads as the nearest that does")))
        }
        (Some((from, to)), ..) if !from.holds(to) => {
            Some((ChangeKind::Widened, Keeps("every stored element fits")))
        }
        (None, ..) if old.stored_type_name() != new.stored_type_name() => Some(if starts_with_new {
            (ChangeKind::Widened, Keeps("its blocks start with that struct"))
        } else {
            unreadable
        }),
        (_, Some(PointerKind::One), Some(PointerKind::Array)) => {
            Some((ChangeKind::Resized, Keeps("one value reads as an array of one")))
        }
        _ => None,
    }
}

/// The added member that an old one most likely became: one with its type, by place, by name, or as the only one.
fn likely_member<'a>(
    before: Struct<'_>,
    after: Struct<'a>,
    old: Member<'_>,
    added: impl Iterator<Item = Member<'a>>,
) -> Option<Member<'a>> {
    let position = |owner: Struct<'_>, member: Member<'_>| {
        owner
            .matched_members()
            .position(|other| other.name() == member.name() && other.offset() == member.offset())
    };
    let fitting: Vec<_> = added.filter(|new| old.converts_to(*new)).collect();
    let near = nearest(old.name(), fitting.iter().map(|new| new.name())).first().copied();
    let same_type: Vec<_> =
        fitting.iter().copied().filter(|new| new.header_type() == old.header_type()).collect();
    let by_name = fitting.iter().copied().find(|new| Some(new.name()) == near);
    let in_its_place = || after.matched_members().nth(position(before, old)?);
    let in_its_place = same_type.first().and_then(|_| in_its_place()).map(Member::name);
    let by_place = same_type.iter().copied().find(|new| Some(new.name()) == in_its_place);
    by_name.or(by_place).or(if let [only] = same_type[..] { Some(only) } else { None })
}

/// What pointers or lists may have known the old struct as, if the new one no longer starts with that.
fn lost_base<'a>(before: Struct<'a>, after: Struct<'_>, pointees: &HashSet<&str>) -> Option<&'a str> {
    let kept: HashSet<_> = after.bases().map(Struct::stored_name).collect();
    before
        .bases()
        .find(|base| !kept.contains(base.stored_name()) && pointees.contains(base.stored_name()))
        .map(Struct::name)
        .or((before.is_list_node() && !after.is_list_node()).then_some("`next` and `prev`"))
}
