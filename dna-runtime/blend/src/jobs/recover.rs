//! Saves what can be saved of a cut or damaged file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use dna_runtime::file::{Block, OpenOptions};
use dna_runtime::{File, Result, Value};

use crate::blend::{Blend, FAKE_USER};
use crate::members::{behind, elements, int, target, within};
use crate::references::ALWAYS_SAVED;
use crate::rules::Edited;

/// A sound ID seldom has a part that nothing leads to. With this many, and this many zeros in a row, it is damaged.
const HOLE: (usize, usize) = (2, 2048);
/// How many neighbours are tried for their tables.
const MOST_NEIGHBOURS: usize = 100;

/// The .blend files beside one: its backups first.
fn neighbours(path: &Path) -> Vec<PathBuf> {
    let entries = crate::locations::absolute(path)
        .ok()
        .and_then(|path| path.parent()?.read_dir().ok())
        .into_iter()
        .flatten();
    let is_blend = |other: &PathBuf| {
        other.extension().is_some_and(|own| own.to_string_lossy().starts_with("blend")) && other.is_file()
    };
    let mut all: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_blend).collect();
    all.sort_by_key(|other| (other.file_stem() != path.file_stem(), other.clone()));
    all.truncate(MOST_NEIGHBOURS);
    all
}

/// Makes a file that Blender opens of the IDs that are whole. The notices say what was wrong, and what is lost.
///
/// A cut file lacks the tables that describe its structs. They are taken from `donor`, which is any file from the same
/// Blender, or else from a backup or another .blend in its folder. Damage inside an array or a number is not found.
pub fn recover(path: impl AsRef<Path>, donor: Option<&Path>, options: &OpenOptions) -> Result<Edited> {
    let (path, options) = (path.as_ref(), options.clone().on_demand(true));
    let named = donor.map(|donor| options.open(donor)).transpose()?;
    let others = if donor.is_some() { Vec::new() } else { neighbours(path) };
    let donors = named.into_iter().chain(others.iter().filter_map(|other| options.open(other).ok()));
    let salvage = || {
        let file = options.salvage(&dna_runtime::internal::inputs::read(path)?, donors)?;
        let mut edited = Edited { notices: file.warnings().to_vec(), ..Edited::of(file) };
        let blend = Blend::new(edited.file.clone(), path)?;
        for id in 0..blend.ids.len() {
            if blend.has_hole(id)? {
                edited.file.remove_block(blend.ids[id].block)?;
                edited
                    .notices
                    .push(format!("{} has zeros in place of its pointers, and is lost", blend.key(id)));
            }
        }
        if !edited.notices.is_empty() {
            edited.changes.push(format!("kept {} IDs", Blend::new(edited.file.clone(), path)?.ids.len()));
        }
        if edited.notices.iter().any(|notice| notice.ends_with("is lost")) {
            Blend::new(edited.file.clone(), path)?.mend(&mut edited)?;
            Blend::new(edited.file.clone(), path)?.adopt(&mut edited)?;
        }
        Ok::<_, dna_runtime::Error>(edited)
    };
    salvage().map_err(within(path.display()))
}

impl Blend {
    /// Whether zeros have been written over the middle of a struct, so that nothing leads to several parts of the ID.
    pub(super) fn has_hole(&self, id: usize) -> Result<bool> {
        let mut reached = HashSet::new();
        self.block(id).for_each_link(|link| {
            reached.extend(link.target.map(Block::address));
            Ok(())
        })?;
        let structs =
            || self.blocks_of(id).filter(|block| block.struct_type().is_some_and(|ty| ty.has_pointers()));
        // Blender writes a second copy of these settings for each asset shelf, and points to none.
        let parts = structs().skip(1).filter(|part| part.type_name() != "AssetShelfSettings");
        if parts.filter(|part| !reached.contains(&part.address())).count() < HOLE.0 {
            return Ok(false);
        }
        let has_zeros = |bytes: &[u8]| bytes.split(|&byte| byte != 0).any(|zeros| zeros.len() >= HOLE.1);
        structs().try_fold(false, |found, block| Ok(found || has_zeros(block.value()?.try_bytes()?)))
    }

    /// Does for the IDs that are lost what removing them would have done.
    fn mend(&self, edited: &mut Edited) -> Result<()> {
        edited.file = self.file.clone();
        let file = &mut edited.file;
        self.remove_stand_ins(file, 0..self.ids.len(), &|target| target.is_none())?;
        match self.active_scene()? {
            Some(scene) => self.show_scene(file, scene, &|target| target.is_none())?,
            None => edited
                .notices
                .push("no scene is left, so Blender opens it as a library with an empty one".into()),
        }
        for id in (0..self.ids.len()).filter(|&id| !self.ids[id].is_placeholder) {
            let (value, block) = (self.value(id)?, self.ids[id].block);
            let record = target(value, "id.override_library")?;
            let lacks_key = value.get("key").is_ok_and(|key| key.address() != Some(0))
                && target(value, "key") == Ok(None);
            if let Some(record) =
                record.filter(|_| lacks_key || target(value, "id.override_library.reference") == Ok(None))
            {
                file.set_in(block, "id.override_library", Value::Null)
                    .and_then(|_| file.remove_block(record))?;
                edited
                    .notices
                    .push(format!("{} has lost what its override needs, and is now local", self.key(id)));
            }
            match self.ids[id].code() {
                "KE" if behind(value, "from")?.is_none() => {
                    file.remove_block(block)?;
                    edited.notices.push(format!("{} is lost with its owner", self.key(id)));
                }
                "OB" => {
                    let is_empty = int(value, "type") != Some(0) && behind(value, "data")?.is_none();
                    let systems = elements(value, "particlesystem")?;
                    let lacks_particles = systems.iter().any(|system| target(*system, "part") == Ok(None));
                    let mut nodes = if is_empty || lacks_particles { systems } else { Vec::new() };
                    let modifiers = elements(value, "modifiers")?.into_iter();
                    nodes.splice(
                        ..0,
                        modifiers
                            .filter(|modifier| is_empty || (lacks_particles && modifier.get("psys").is_ok())),
                    );
                    for node in nodes.iter().filter_map(|node| node.block_index()) {
                        file.block(node).is_some().then(|| file.remove_block(node)).transpose()?;
                    }
                    if is_empty {
                        file.set_in(
                            block,
                            "",
                            Value::members(
                                [("type", 0.into()), ("data", Value::Null), ("mode", 0.into())]
                                    .into_iter()
                                    .filter(|member| value.get(member.0).is_ok()),
                            ),
                        )?;
                        value
                            .get("pose")
                            .is_ok()
                            .then(|| file.set_in(block, "pose", Value::Null))
                            .transpose()?;
                        edited
                            .notices
                            .push(format!("{} has lost its data, and is now an empty", self.key(id)));
                    } else if lacks_particles {
                        edited.notices.push(format!("{} has lost its particles", self.key(id)));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn clear_lost_pointers(&self, file: &mut File, id: usize) -> Result<()> {
        let mut places = Vec::new();
        self.for_each_site(
            id,
            |link| link.target.is_none(),
            |link, site| {
                let (name, slot) = (site.member.name(), link.offset / self.file.schema().pointer_len());
                places.extend(match link.holder.struct_type() {
                    _ if !site.is_in(ALWAYS_SAVED) => None,
                    Some(ty) if ty.id() == site.owner.id() && link.holder.count() == 1 => {
                        Some((link.holder.index(), name.into()))
                    }
                    None if site.owner.name() == self.type_name(id) => {
                        Some((self.ids[id].block, format!("{name}[{slot}]")))
                    }
                    _ => None,
                });
            },
        )?;
        places.iter().try_for_each(|(block, path)| file.set_in(*block, path, Value::Null).map(drop))
    }

    /// Blender would drop what has lost its last user at the next save.
    fn adopt(&self, edited: &mut Edited) -> Result<()> {
        let (mut has_user, mut file, scene) = (vec![false; self.ids.len()], self.file.clone(), self.stage()?);
        for id in 0..self.ids.len() {
            self.clear_lost_pointers(&mut file, id)?;
            self.references(id)?
                .iter()
                .filter(|other| other.is_user && other.target != id)
                .for_each(|other| has_user[other.target] = true);
        }
        for id in (0..self.ids.len()).filter(|&id| !has_user[id] && self.ids[id].library.is_none()) {
            match scene.filter(|_| matches!(self.ids[id].code(), "OB" | "GR")) {
                _ if self.stands_alone(id)? => continue,
                Some(scene) => self.put_in_scene(&mut file, scene, self.ids[id].block)?,
                None => _ = file.set_in(self.ids[id].block, "id.flag", self.ids[id].flag | FAKE_USER)?,
            }
            edited.changes.push(format!("gave {} a user", self.key(id)));
        }
        edited.file = file;
        Ok(())
    }
}
