//! Who uses an ID, what nothing uses, and what takes the room.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use dna_runtime::Result;

use crate::blend::{Blend, FAKE_USER, pick};
use crate::linked::{Loaded, Node};
use crate::members::int;

const VIEWER: i128 = 5;

/// The room that an ID takes with its data, before compression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// The ID, or the code of a block that belongs to none, such as `DNA1`.
    pub id: String,
    /// The ID's type, or `(file)`.
    pub ty: String,
    /// With the headers of its blocks.
    pub bytes: u64,
}

impl Blend {
    /// The IDs that point to this one, sorted. Linked ones count, as far as their libraries can be read.
    pub fn users(&self, id: &str) -> Result<Vec<String>> {
        let loaded = Loaded::of(self)?;
        let keys: BTreeMap<_, _> = loaded.nodes().map(|node| (node, loaded.key(node))).collect();
        let distinct: Vec<_> = keys.values().cloned().collect::<BTreeSet<_>>().into_iter().collect();
        let (wanted, mut users) = (&distinct[pick(id, &distinct)?], BTreeSet::new());
        let direct: HashSet<_> = self.with_code("LI").map(|library| &keys[&(0, library)]).collect();
        for (&node, key) in &keys {
            let mut targets: Vec<_> = loaded.references(node)?.into_iter().map(|target| target.0).collect();
            // To Blender, a library that only another one needs is a user of that one.
            let is_indirect = loaded.blend(node).ids[node.1].code() == "LI" && !direct.contains(key);
            targets.extend(loaded.files[node.0].via.filter(|_| is_indirect));
            users.extend(targets.iter().any(|target| keys.get(target) == Some(wanted)).then(|| key.clone()));
        }
        Ok(users.into_iter().collect())
    }

    /// What Blender's recursive purge would remove, sorted. That includes what it would no longer load from libraries.
    pub fn unused(&self) -> Result<Vec<String>> {
        let loaded = Loaded::of(self)?;
        let used = loaded.used()?;
        let mut unused: BTreeSet<_> = loaded.nodes().map(|node| loaded.key(node)).collect();
        used.iter().for_each(|&node| _ = unused.remove(&loaded.key(node)));
        Ok(unused.into_iter().collect())
    }

    /// What takes the room, the largest first.
    pub fn sizes(&self) -> Vec<Size> {
        let (mut sizes, mut end) = (Vec::<Size>::new(), 0);
        for block in self.file.blocks() {
            if block.is_top_level() || sizes.is_empty() {
                let id = self.id_at(block.index());
                let (id, ty) =
                    id.map_or((block.code().into(), "(file)"), |id| (self.key(id), self.type_name(id)));
                sizes.push(Size { id, ty: ty.into(), bytes: 0 });
            }
            let bytes = block.range().end - std::mem::replace(&mut end, block.range().end);
            sizes.last_mut().into_iter().for_each(|size| size.bytes += bytes as u64);
        }
        sizes.sort_by_key(|size| std::cmp::Reverse(size.bytes));
        sizes
    }

    /// Whether Blender keeps it though nothing uses it.
    pub(crate) fn stands_alone(&self, id: usize) -> Result<bool> {
        let own = &self.ids[id];
        Ok(own.is_interface()
            || own.flag & FAKE_USER != 0
            || match own.code() {
                "SC" | "LI" => true,
                // A group was kept for as long as it had objects.
                "GR" => self.file.version() < 280 && !own.is_placeholder,
                // Blender gives these a fake user when it opens the file.
                "TX" => self.file.version() < 300,
                "IM" => int(self.value(id)?, "source") == Some(VIEWER),
                _ => false,
            })
    }
}

impl Loaded {
    /// Each ID that this one points to, and whether that keeps it.
    fn references(&self, node: Node) -> Result<Vec<(Node, bool)>> {
        let references = self.blend(node).references(node.1)?.into_iter();
        Ok(references.map(|reference| (self.real((node.0, reference.target)), reference.is_user)).collect())
    }

    pub(crate) fn used(&self) -> Result<HashSet<Node>> {
        let mut pending = Vec::new();
        for node @ (file, id) in self.nodes() {
            let blend = self.blend(node);
            // Linking clears the fake user.
            let counts =
                (file == 0 && blend.ids[id].library.is_none()) || matches!(blend.ids[id].code(), "SC" | "LI");
            pending.extend((counts && blend.stands_alone(id)?).then_some(node));
        }
        let root = &self.files[0].blend;
        let kept = (0..root.ids.len())
            .filter(|&id| root.ids[id].library.is_some() && root.ids[id].flag & FAKE_USER != 0);
        pending.extend(kept.map(|id| self.real((0, id))));
        let mut used: HashSet<_> = pending.iter().copied().collect();
        while let Some(node) = pending.pop() {
            for (target, is_user) in self.references(node)? {
                let id = &self.blend(target).ids[target.1];
                // A linked object need not be in any collection.
                let is_linked_object = id.code() == "OB" && (target.0 > 0 || id.library.is_some());
                pending.extend(((is_user || is_linked_object) && used.insert(target)).then_some(target));
            }
        }
        Ok(used)
    }
}
