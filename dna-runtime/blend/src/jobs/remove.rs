//! Removes IDs, and what cannot do without them.

use std::collections::{BTreeSet, HashMap};

use dna_runtime::file::Block;
use dna_runtime::{File, Result, Value, ValueRef};

use crate::blend::Blend;
use crate::linked::Loaded;
use crate::members::{behind, elements, refused, target, text, text_value};
use crate::rules::{Edited, render};

/// The nodes that only stand for an ID, and their pointer to it.
const STAND_INS: [(&str, &str); 6] = [
    ("CollectionObject", "ob"),
    ("GroupObject", "ob"),
    ("Base", "object"),
    ("CollectionChild", "collection"),
    ("LayerCollection", "collection"),
    ("ParticleDupliWeight", "ob"),
];

impl Blend {
    /// Removes [`Blend::unused`].
    pub fn purge(&self) -> Result<Edited> {
        let loaded = Loaded::of(self)?;
        let used: BTreeSet<_> = loaded.used()?.into_iter().map(|node| loaded.key(node)).collect();
        self.without(
            (0..self.ids.len()).filter(|&id| !used.contains(&loaded.key(loaded.real((0, id))))).collect(),
        )
    }

    /// Removes these IDs and every reference to them.
    ///
    /// As in Blender, objects go with their data, shape keys with their owner, and linked IDs with their library.
    pub fn remove(&self, ids: &[impl AsRef<str>]) -> Result<Edited> {
        let keys = self.ids();
        let asked = self.find_all(ids)?;
        if let Some(&id) = asked.iter().find(|&&id| self.ids[id].is_interface()) {
            return Err(refused(format!(
                "{} is a part of Blender's windows, which only Blender can rearrange",
                keys[id]
            )));
        }
        let (mut followers, mut dependants) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (id, own) in self.ids.iter().enumerate() {
            let parent =
                if own.code() == "LI" { target(self.value(id)?, "archive_parent_library")? } else { None };
            own.library
                .or(parent.and_then(|block| self.id_at(block)))
                .into_iter()
                .for_each(|library| followers.entry(library).or_default().push(id));
            let is_override =
                !own.is_placeholder && behind(self.value(id)?, "id.override_library")?.is_some();
            for reference in self.references(id)? {
                let (other, is) = (reference.target, |places| reference.site.is_in(places));
                if is(&[("Object", "data")]) && self.ids[other].code() != "IM" {
                    followers.entry(other).or_default().push(id);
                } else if is(&[("*", "key")]) {
                    followers.entry(id).or_default().push(other);
                    dependants.extend(is_override.then_some((
                        id,
                        other,
                        "is an override, which cannot do without",
                    )));
                } else if is(&[("ParticleSystem", "part")]) {
                    dependants.push((id, other, "has a particle system that cannot do without"));
                } else if is_override
                    && (self.ids[other].library.is_some()
                        || behind(self.value(other)?, "id.override_library")?.is_some())
                {
                    dependants.push((id, other, "is an override, which Blender would rebuild with"));
                }
            }
        }
        let (mut gone, mut pending, mut notices) = (asked.clone(), Vec::from_iter(asked), Vec::new());
        while let Some(id) = pending.pop() {
            for follower in
                followers.remove(&id).into_iter().flatten().filter(|&follower| gone.insert(follower))
            {
                notices.push(format!("{} goes with {}", keys[follower], keys[id]));
                pending.push(follower);
            }
        }
        if let Some((user, id, cause)) =
            dependants.iter().find(|(user, id, _)| gone.contains(id) && !gone.contains(user))
        {
            return Err(refused(format!("{} {cause} {}: remove both, or neither", keys[*user], keys[*id])));
        }
        let mut edited = self.without(gone)?;
        edited.notices.splice(..0, notices);
        Ok(edited)
    }

    fn without(&self, gone: BTreeSet<usize>) -> Result<Edited> {
        let mut edited = Edited::of(self.file.clone());
        if let Some(&scene) = gone.iter().find(|&&id| self.ids[id].code() == "SC") {
            let heir = self.with_code("SC").find(|id| !gone.contains(id) && self.ids[*id].library.is_none());
            let heir = heir.ok_or_else(|| {
                refused(format!("{} is the last scene, and Blender needs one", self.key(scene)))
            })?;
            let is_gone = |block: Option<usize>| {
                block.and_then(|block| self.id_at(block)).is_some_and(|id| gone.contains(&id))
            };
            self.show_scene(&mut edited.file, heir, &is_gone)?;
        }
        let is_gone = |block| self.id_at(block).is_some_and(|id| gone.contains(&id));
        let staying = (0..self.ids.len()).filter(|id| !gone.contains(id));
        self.remove_stand_ins(&mut edited.file, staying, &|block| block.is_some_and(is_gone))?;
        for &id in &gone {
            edited.file.remove_block(self.ids[id].block)?;
            edited.changes.push(format!("removed {}", self.key(id)));
        }
        Ok(edited)
    }

    /// `is_gone` is asked about the block that a node points to.
    pub(super) fn remove_stand_ins(
        &self,
        file: &mut File,
        owners: impl Iterator<Item = usize>,
        is_gone: &dyn Fn(Option<usize>) -> bool,
    ) -> Result<()> {
        for block in owners.flat_map(|id| self.block(id).parts()) {
            let Some((_, pointer)) = STAND_INS.iter().find(|row| row.0 == block.type_name()) else {
                continue;
            };
            let is_set = block.value()?.get(pointer).is_ok_and(|pointer| pointer.address() != Some(0));
            // It may have gone with the node above it.
            if is_set && file.block(block.index()).is_some() && is_gone(target(block.value()?, pointer)?) {
                file.remove_block(block.index())?;
            }
        }
        Ok(())
    }

    /// Has the file and its windows show `heir`, where their scene `is_gone`.
    pub(super) fn show_scene(
        &self,
        file: &mut File,
        heir: usize,
        is_gone: &dyn Fn(Option<usize>) -> bool,
    ) -> Result<()> {
        let scene = self.value(heir)?;
        let layer = elements(scene, "view_layers")?.first().copied();
        let pointer = |value: Option<ValueRef<'_>>| {
            value.and_then(ValueRef::block_pointer).map_or(Value::Null, Value::from)
        };
        let interface =
            (0..self.ids.len()).filter(|&id| self.ids[id].is_interface()).flat_map(|id| self.blocks_of(id));
        let showing = interface.filter(|block| matches!(block.type_name(), "wmWindow" | "bScreen"));
        for (block, member) in
            showing.map(|block| (block, "scene")).chain(self.file.root().map(|root| (root, "curscene")))
        {
            let value = block.value()?;
            if value.get(member).is_ok_and(|own| own.address() != Some(0)) && is_gone(target(value, member)?)
            {
                file.set_in(block.index(), member, pointer(Some(scene)))?;
                if let Some((name, layer)) = value.get("view_layer_name").ok().zip(layer) {
                    file.set_in(block.index(), "view_layer_name", text_value(name, text(layer, "name")?)?)?;
                }
                if value.get("cur_view_layer").is_ok() {
                    file.set_in(block.index(), "cur_view_layer", pointer(layer))?;
                }
            }
        }
        let scene_of = |header: Block<'_>| {
            let name = render::scene_name(header)?;
            Ok(self.with_code("SC").find(|&id| self.ids[id].name() == name).map(|id| self.ids[id].block))
        };
        let headers: Vec<_> = self.file.blocks().filter(|block| block.code() == "REND").collect();
        let scenes = headers.iter().map(|&header| scene_of(header)).collect::<Result<Vec<_>>>()?;
        let mut needs_header = scenes.iter().all(|&scene| is_gone(scene));
        for (&header, _) in headers.iter().zip(scenes).filter(|(_, scene)| is_gone(*scene)) {
            if std::mem::take(&mut needs_header) {
                render::values(header, scene, None)?
                    .into_iter()
                    .try_for_each(|(path, value)| file.set_in(header.index(), &path, value).map(drop))?;
            } else {
                file.remove_block(header.index())?;
            }
        }
        Ok(())
    }
}
