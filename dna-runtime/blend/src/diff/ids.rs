//! Pairs the IDs of two files, and compares each pair.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use dna_runtime::{Error, Result};
use serde_json::Value as Json;

use super::shown::quoted;
use super::walk::{Rules, Sides, Walk};
use super::{Change, Diff};
use crate::blend::{Blend, FAKE_USER};
use crate::members::{elements, has_bits, int, target};

/// IDs without another sign of being the same are compared each with each, up to this many times.
const MOST_TRIES: usize = 2000;
const HIDDEN: i128 = 1 << 8;

fn compared(blend: &Blend) -> impl Iterator<Item = usize> {
    // Blender makes viewer images when it needs them.
    let is_viewer = |id: usize| {
        blend.ids[id].code() == "IM" && blend.value(id).is_ok_and(|image| int(image, "source") == Some(5))
    };
    (0..blend.ids.len()).filter(move |&id| !blend.ids[id].is_interface() && !is_viewer(id))
}

fn path_of(blend: &Blend, id: usize) -> String {
    format!("{}[{}]", blend.block(id).type_name(), quoted(&blend.ids[id].name()))
}

struct Pairing<'a> {
    old: &'a Blend,
    new: &'a Blend,
    /// From the old file's numbers to the new one's.
    pairs: HashMap<usize, usize>,
    is_one_schema: bool,
    rules: Rules,
    removed: BTreeSet<usize>,
    added: BTreeSet<usize>,
}

impl Pairing<'_> {
    fn changes(&self, old: usize, new: usize) -> Result<Vec<Change>> {
        let mut walk = Walk::new(
            Some(Sides { old: self.old, new: self.new, pairs: &self.pairs, own: (old, new) }),
            self.is_one_schema,
            &self.rules,
        );
        if !self.old.ids[old].is_placeholder
            && !self.new.ids[new].is_placeholder
            && !self.is_untouched(old, new)?
        {
            walk.id(path_of(self.old, old))?;
        }
        walk.changes.extend(self.hidden_objects(old, new)?);
        Ok(walk.changes.into_iter().map(|change| Change { id: Some(self.old.key(old)), ..change }).collect())
    }

    /// Blender rebuilds the list of a view layer's objects, and keeps only whether each is hidden.
    fn hidden_objects(&self, old: usize, new: usize) -> Result<Vec<Change>> {
        let bases = |blend: &Blend, id| {
            let mut all = BTreeMap::new();
            for layer in elements(blend.value(id)?, "view_layers")? {
                for (position, base) in elements(layer, "object_bases")?.into_iter().enumerate() {
                    let object = target(base, "object")?.and_then(|block| blend.id_at(block));
                    let key = layer.name().map(String::from).zip(object);
                    all.extend(key.map(|key| (key, (position, has_bits(base, "flag", HIDDEN)))));
                }
            }
            Ok::<_, Error>(all)
        };
        if self.old.ids[old].code() != "SC" {
            return Ok(Vec::new());
        }
        let after = bases(self.new, new)?;
        let change = |((layer, object), (position, was)): ((String, usize), (usize, bool))| {
            let path = format!(
                "{}.view_layers[{}].object_bases[{position}].flag",
                path_of(self.old, old),
                quoted(&layer)
            );
            let is = after.get(&(layer, *self.pairs.get(&object)?))?.1;
            let shown = |is_hidden| {
                format!("{} {}", self.old.key(object), if is_hidden { "hidden" } else { "shown" }).into()
            };
            (was != is).then(|| Change { id: None, path, kind: "changed", old: shown(was), new: shown(is) })
        };
        Ok(bases(self.old, old)?.into_iter().filter_map(change).collect())
    }

    /// Whether both have the same blocks, whose pointers lead to the same IDs. Most do, after a small edit.
    fn is_untouched(&self, old: usize, new: usize) -> Result<bool> {
        if !self.is_one_schema || !self.is_near(old, new) {
            return Ok(false);
        }
        for (a, b) in self.old.blocks_of(old).zip(self.new.blocks_of(new)) {
            if a.type_name() != b.type_name() || !a.has_same_bytes(b)? {
                return Ok(false);
            }
        }
        let (before, after) = (self.old.references(old)?, self.new.references(new)?);
        Ok(before.iter().map(|it| self.pairs.get(&it.target)).eq(after.iter().map(|it| Some(&it.target))))
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.pairs.insert(old, new);
        self.removed.remove(&old);
        self.added.remove(&new);
    }

    /// The paired IDs that this one points to, by their numbers in the new file.
    fn targets(&self, id: usize, is_old: bool) -> Result<Vec<usize>> {
        let references = if is_old { self.old } else { self.new }
            .references(id)?
            .into_iter()
            .map(|reference| reference.target);
        let paired = |id| {
            if is_old { self.pairs.get(&id).copied() } else { Some(id).filter(|id| !self.added.contains(id)) }
        };
        Ok(references.filter_map(paired).collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// An ID was renamed if it alone points to the same IDs as one that is gone, or has the same address too, or the same data.
    fn find_renames(&mut self) -> Result<()> {
        let mut tries = 0;
        for _ in 0..3 {
            let mut alike = HashMap::<_, [Vec<usize>; 2]>::new();
            for (side, (blend, ids)) in
                [(self.old, &self.removed), (self.new, &self.added)].into_iter().enumerate()
            {
                for &id in ids {
                    let library = blend.ids[id].library.map(|library| blend.ids[library].name());
                    alike.entry((blend.ids[id].code(), library, self.targets(id, side == 0)?)).or_default()
                        [side]
                        .push(id);
                }
            }
            let mut alike: Vec<_> = alike
                .into_iter()
                .map(|(key, ids)| {
                    (ids, key.2.is_empty() && key.0 != "LI", matches!(key.0, "OB" | "SC" | "GR" | "LI"))
                })
                .collect();
            alike.sort();
            for ([olds, news], is_lone, is_told_by_targets) in alike {
                let by_address: HashMap<_, _> =
                    news.iter().map(|&id| (self.new.block(id).address(), id)).collect();
                for &old in &olds {
                    let only = Some(&news)
                        .filter(|_| is_told_by_targets && !is_lone && olds.len() == 1 && news.len() == 1)
                        .map(|news| news[0]);
                    let same_place = by_address
                        .get(&self.old.block(old).address())
                        .copied()
                        .filter(|new| self.added.contains(new));
                    let mut found = only.or(same_place.filter(|&new| self.is_near(old, new)));
                    let candidates = news
                        .iter()
                        .filter(|new| self.added.contains(new) && !self.old.ids[old].is_placeholder);
                    for &new in candidates {
                        if found.is_some() || tries >= MOST_TRIES {
                            break;
                        }
                        tries += 1;
                        found = self.changes(old, new)?.is_empty().then_some(new);
                    }
                    found.into_iter().for_each(|new| self.pair(old, new));
                }
            }
        }
        Ok(())
    }

    /// An address may have been given out again, but then the data is laid out anew.
    fn is_near(&self, old: usize, new: usize) -> bool {
        let addresses = |blend: &Blend, id| {
            blend.blocks_of(id).map(|block| (block.address(), block.count())).collect::<Vec<_>>()
        };
        addresses(self.old, old) == addresses(self.new, new)
    }

    /// Whether Blender would drop all the IDs that are gone, just by saving.
    fn were_dropped(&self) -> Result<bool> {
        for id in 0..self.old.ids.len() {
            let is_kept = |reference: &crate::references::Reference<'_>| {
                reference.is_user && self.removed.contains(&reference.target)
            };
            if (self.removed.contains(&id) && self.old.stands_alone(id)?)
                || self.old.references(id)?.iter().any(is_kept)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub(super) fn compare(old: &Blend, new: &Blend) -> Result<Diff> {
    let (removed, added) = (compared(old).collect(), compared(new).collect());
    let (mut pairing, mut diff) = (
        Pairing {
            old,
            new,
            pairs: HashMap::new(),
            rules: Rules::default(),
            is_one_schema: old.file.schema() == new.file.schema(),
            removed,
            added,
        },
        Diff::default(),
    );
    let mut by_key = HashMap::<_, Vec<_>>::new();
    pairing
        .added
        .iter()
        .rev()
        .for_each(|&id| by_key.entry((new.ids[id].code(), key_of(new, id))).or_default().push(id));
    for id in compared(old) {
        by_key
            .get_mut(&(old.ids[id].code(), key_of(old, id)))
            .and_then(Vec::pop)
            .into_iter()
            .for_each(|same| pairing.pair(id, same));
    }
    pairing.find_renames()?;
    if !pairing.is_one_schema {
        diff.notices.push("the files are from different builds of Blender, and only the members that both have were compared".into());
    }
    for (blend, ids, word) in [(old, &mut pairing.removed, "no longer"), (new, &mut pairing.added, "now")] {
        for id in idle_links(blend, ids)? {
            ids.remove(&id);
            diff.notices
                .push(format!("{} is {word} linked, but nothing in the file points to it", blend.key(id)));
        }
    }
    let were_dropped = !pairing.removed.is_empty() && pairing.were_dropped()?;
    let whole = |blend: &Blend, id, kind, old, new| Change {
        id: Some(blend.key(id)),
        path: path_of(blend, id),
        kind,
        old,
        new,
    };
    for id in compared(old) {
        let Some(&same) = pairing.pairs.get(&id) else {
            match were_dropped {
                _ if !pairing.removed.contains(&id) => {}
                true => diff.notices.push(format!(
                    "{} is gone, but had no user, and Blender drops those whenever it saves",
                    old.key(id)
                )),
                false => diff.changes.push(whole(old, id, "removed", old.key(id).into(), Json::Null)),
            }
            continue;
        };
        if old.ids[id].whole_name != new.ids[same].whole_name {
            let change = whole(old, id, "renamed", old.ids[id].name().into(), new.ids[same].name().into());
            diff.changes.push(Change { path: format!("{}.id.name", change.path), ..change });
        }
        diff.changes.extend(pairing.changes(id, same)?);
    }
    diff.changes
        .extend(pairing.added.iter().map(|&id| whole(new, id, "added", Json::Null, new.key(id).into())));
    if let Some((before, after)) = old.active_scene()?.zip(new.active_scene()?)
        && pairing.pairs.get(&before).is_some_and(|&same| same != after)
    {
        let (path, old, new) =
            ("FileGlobal[0].curscene".into(), old.key(before).into(), new.key(after).into());
        diff.changes.push(Change { id: None, path, kind: "changed", old, new });
    }
    Ok(diff)
}

/// The placeholders among `ids` that nothing keeps. Blender writes them or not, by what it has loaded.
fn idle_links(blend: &Blend, ids: &BTreeSet<usize>) -> Result<BTreeSet<usize>> {
    let is_loose = |&id: &usize| blend.ids[id].is_placeholder && blend.ids[id].flag & FAKE_USER == 0;
    let mut idle: BTreeSet<_> = ids.iter().copied().filter(is_loose).collect();
    for id in 0..if idle.is_empty() { 0 } else { blend.ids.len() } {
        blend.references(id)?.iter().for_each(|reference| _ = idle.remove(&reference.target));
    }
    Ok(idle)
}

fn key_of(blend: &Blend, id: usize) -> (&[u8], Option<&[u8]>) {
    (&blend.ids[id].whole_name, blend.ids[id].library.map(|library| &blend.ids[library].whole_name[..]))
}
