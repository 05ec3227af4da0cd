//! Copies IDs from another file.

use std::collections::{BTreeSet, HashMap, HashSet};

use dna_runtime::{Error, ErrorKind, File, Result, Value, ValueRef};

use crate::blend::{Blend, FAKE_USER};
use crate::external::Shape;
use crate::locations::{ending_as, is_relative, relative, resolve};
use crate::members::{behind, elements, int, refused, target, text, text_value, within};
use crate::rules::Edited;

/// What puts an object or a collection in a collection.
const PLACES: &[(&str, &str)] =
    &[("CollectionObject", "ob"), ("GroupObject", "ob"), ("CollectionChild", "collection")];

/// What is copied from a source.
#[derive(Default)]
struct Needed {
    ids: BTreeSet<usize>,
    /// Those that another of them keeps.
    used: HashSet<usize>,
}

/// As Blender does it: `Cube`, `Cube.001`, `Cube.002`.
fn unique_name(name: &[u8], room: usize, taken: &mut HashMap<Vec<u8>, usize>) -> Vec<u8> {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let stem = name[..name.len() - digits].strip_suffix(b".").filter(|_| digits > 0).unwrap_or(name);
    let (mut own, mut number) = (name.to_vec(), taken.get(name).copied().unwrap_or(0));
    while taken.contains_key(&own) {
        number += 1;
        let suffix = format!(".{number:03}");
        let mut len = stem.len().min(room.saturating_sub(suffix.len()));
        while stem.get(len).is_some_and(|byte| byte & 0xc0 == 0x80) && len > 0 {
            len -= 1;
        }
        own = [&stem[..len], suffix.as_bytes()].concat();
    }
    taken.insert(name.into(), number);
    taken.entry(own.clone()).or_default();
    own
}

fn value_at(file: &File, block: usize) -> Result<ValueRef<'_>> {
    file.block(block).ok_or_else(|| refused(format!("there is no block {block}")))?.value()
}

fn pointer_to(file: &File, block: usize) -> Result<Value> {
    Ok(value_at(file, block)?.block_pointer().map_or(Value::Null, Value::from))
}

impl Blend {
    /// Copies these IDs of `source`, with all that they point to. What it links stays linked.
    ///
    /// Both files must be from one version of Blender. An object or a collection goes into the active scene, and any
    /// other ID that would have no user gets a fake one. A name that is taken gets a number, as in Blender.
    pub fn append(&self, source: &Self, ids: &[impl AsRef<str>]) -> Result<Edited> {
        self.check_alike(source)?;
        let keys = source.ids();
        let asked = source.find_all(ids)?;
        let (needed, mut edited) = (source.needed(&asked)?, Edited::of(self.file.clone()));
        let own = self.counterparts(source, &needed.ids)?;
        let new: Vec<_> = needed.ids.iter().copied().filter(|id| !own.contains_key(id)).collect();
        let (blocks, file): (Vec<_>, _) =
            (new.iter().map(|&id| source.ids[id].block).collect(), &mut edited.file);

        // The paths are changed in a copy of the source, where their blocks are known.
        let mut rebased = source.file.clone();
        for external in
            new.iter().map(|&id| source.externals(id)).collect::<Result<Vec<_>>>()?.iter().flatten()
        {
            let rebase = |stored: &Vec<u8>| match is_relative(stored) && source.folder() != self.folder() {
                true => Ok(ending_as(relative(&resolve(stored, source.folder())?, self.folder()), stored)),
                false => Ok(stored.clone()),
            };
            if external.kind.shape == Shape::PointCache && source.path != self.path {
                edited.notices.push(format!(
                    "the disk cache of {} stays with its own file: bake it again",
                    keys[external.id]
                ));
            } else if external.is_stored() && external.kind.name != "output" {
                let paths = external.paths.iter().map(rebase).collect::<Result<Vec<_>>>()?;
                external.write(&mut rebased, external.block, &paths).map_err(within(&keys[external.id]))?;
            }
        }
        let outside = |block| source.id_at(block).and_then(|id| own.get(&id)).map(|&id| self.ids[id].block);
        let copies: HashMap<_, _> =
            new.iter().copied().zip(file.import(&rebased, &blocks, outside)?).collect();
        let block_of =
            |id: usize| copies.get(&id).copied().or_else(|| own.get(&id).map(|&id| self.ids[id].block));

        let mut taken =
            self.ids.iter().filter(|id| id.library.is_none()).map(|id| (id.whole_name.clone(), 0)).collect();
        for &id in &new {
            let (original, copy) = (&source.ids[id], copies[&id]);
            if let Some(library) = original.library.and_then(block_of) {
                file.set_in(copy, "lib", pointer_to(file, library)?)?;
                edited.changes.push(format!("linked {}", keys[id]));
                continue;
            }
            let member = value_at(file, copy)?.get("id.name")?;
            let name = unique_name(&original.whole_name, member.size().saturating_sub(1), &mut taken);
            let value = text_value(member, &name)?;
            file.set_in(copy, "id.name", value)?;
            let renamed =
                (name != original.whole_name).then(|| format!(" as {}", String::from_utf8_lossy(&name[2..])));
            edited.changes.push(format!("appended {}{}", keys[id], renamed.unwrap_or_default()));
        }

        let (scene, inside) = (self.stage()?, source.inside(&asked)?);
        for &id in new.iter().filter(|&&id| source.ids[id].library.is_none()) {
            let (code, is_asked, is_used) =
                (source.ids[id].code(), asked.contains(&id), needed.used.contains(&id));
            let is_placed = inside.contains(&id);
            let wants_place =
                !is_placed && ((code == "OB" && (is_asked || !is_used)) || (code == "GR" && is_asked));
            for (own, list) in [("rigidbody_object", "group"), ("rigidbody_constraint", "constraints")] {
                let Some(scene) = scene.filter(|_| code == "OB") else { break };
                if behind(source.value(id)?, own)?.is_none() {
                    continue;
                }
                match target(self.value(scene)?, &format!("rigidbody_world.{list}"))?
                    .filter(|&block| file.block(block).is_some_and(|block| block.code() == "GR"))
                {
                    Some(world) => {
                        let ty = if self.file.version() < 280 { "GroupObject" } else { "CollectionObject" };
                        let node =
                            Value::members([("$type", ty.into()), ("ob", pointer_to(file, copies[&id])?)]);
                        file.push_in(world, "gobject", node)?;
                    }
                    None => edited.notices.push(format!(
                        "{} is not simulated until it is in the scene's rigid body world",
                        keys[id]
                    )),
                }
            }
            match scene.filter(|_| wants_place) {
                Some(scene) => self.put_in_scene(file, scene, copies[&id])?,
                None if matches!(code, "SC" | "LI") || (is_used && (!is_asked || is_placed)) => {}
                None => _ = file.set_in(copies[&id], "id.flag", source.ids[id].flag | FAKE_USER)?,
            }
        }
        Ok(edited)
    }

    /// Blender upgrades data by the version of its file, so data of another version would be taken for what it is not.
    fn check_alike(&self, source: &Self) -> Result<()> {
        let describe = |blend: &Self| {
            let (file, root) = (&blend.file, blend.file.root().map(|root| root.value()).transpose()?);
            let (version, subversion) =
                (file.version(), root.and_then(|root| int(root, "subversion")).unwrap_or(0));
            let colours = root.map_or(Ok(&[][..]), |root| text(root, "colorspace_scene_linear_name"))?;
            let colours = if colours.is_empty() {
                String::new()
            } else {
                format!(", {}", String::from_utf8_lossy(colours))
            };
            let (size, order) = (file.schema().pointer_len(), file.schema().endian());
            Ok::<_, Error>(format!(
                "{}.{} subversion {subversion}, {size}-byte pointers, {order}-endian{colours}",
                version / 100,
                version % 100
            ))
        };
        let (own, other) = (describe(self)?, describe(source)?);
        let (name, source) = (self.path.display(), source.path.display());
        let cause = format!(
            "{name} is from Blender {own}, and {source} from {other}: save both with one Blender first"
        );
        if own == other { Ok(()) } else { Err(Error::new(ErrorKind::Unsupported, cause)) }
    }

    fn needed(&self, asked: &BTreeSet<usize>) -> Result<Needed> {
        let (mut needed, mut pending) =
            (Needed { ids: asked.clone(), ..Needed::default() }, Vec::from_iter(asked.iter().copied()));
        while let Some(id) = pending.pop() {
            let own = &self.ids[id];
            let obstacle = match (own.code(), asked.contains(&id)) {
                _ if own.is_interface() => Some("is a part of Blender's windows"),
                _ if own.library.is_some() && !own.is_placeholder => Some("is packed linked data"),
                (_, true) if own.is_placeholder => Some("is linked: append it from its library"),
                ("KE", true) => Some("comes only with its mesh, curve or lattice"),
                ("LI", true) => Some("comes only with what is linked from it"),
                _ => None,
            };
            obstacle.map_or(Ok(()), |cause| {
                Err(refused(format!("{} cannot be appended: it {cause}", self.key(id))))
            })?;
            let references = self.references(id)?;
            let kept = references.iter().filter(|reference| reference.is_user && reference.target != id);
            needed.used.extend(kept.map(|reference| reference.target));
            let next = references.iter().map(|reference| reference.target).chain(own.library);
            pending.extend(next.filter(|&id| needed.ids.insert(id)));
        }
        Ok(needed)
    }

    /// What the collections among `asked` have, however deep.
    fn inside(&self, asked: &BTreeSet<usize>) -> Result<HashSet<usize>> {
        let (mut pending, mut inside) = (Vec::from_iter(asked.iter().copied()), HashSet::new());
        while let Some(id) = pending.pop() {
            let references = if self.ids[id].code() == "GR" { self.references(id)? } else { Vec::new() };
            let members = references.iter().filter(|reference| reference.site.is_in(PLACES));
            pending.extend(members.map(|reference| reference.target).filter(|&member| inside.insert(member)));
        }
        Ok(inside)
    }

    /// For the libraries and the linked IDs among `ids`: this file's ID that is the same.
    fn counterparts(&self, source: &Self, ids: &BTreeSet<usize>) -> Result<HashMap<usize, usize>> {
        let (mut own, mut homes) = (HashMap::new(), HashMap::new());
        let by_name: HashMap<_, _> =
            self.ids.iter().enumerate().map(|(number, id)| ((id.library, &id.whole_name), number)).collect();
        let paths = self
            .with_code("LI")
            .map(|library| Ok((self.library_path(library)?, library)))
            .collect::<Result<Vec<_>>>()?;
        for &library in ids.iter().filter(|&&id| source.ids[id].code() == "LI") {
            let path = source.library_path(library)?;
            let same = paths.iter().find(|own| own.0 == path).map(|own| own.1);
            homes.extend((same.is_some() || path == self.path).then_some((library, same)));
            // What is linked from this very file needs no library, so any ID may stand for that.
            own.extend(same.or((path == self.path).then_some(0)).map(|same| (library, same)));
        }
        for &id in ids {
            let Some(&home) = source.ids[id].library.and_then(|library| homes.get(&library)) else {
                continue;
            };
            match by_name.get(&(home, &source.ids[id].whole_name)) {
                Some(&same) => _ = own.insert(id, same),
                None if home.is_none() => {
                    return Err(refused(format!(
                        "{} is linked from this very file, which lacks it",
                        source.key(id)
                    )));
                }
                None => {}
            }
        }
        Ok(own)
    }

    /// The active scene, if it has a place for objects.
    pub(super) fn stage(&self) -> Result<Option<usize>> {
        let Some(scene) = self.active_scene()? else { return Ok(None) };
        let is_old = self.file.version() < 280 && self.value(scene)?.get("base").is_ok();
        Ok((is_old || behind(self.value(scene)?, "master_collection")?.is_some()).then_some(scene))
    }

    /// Blender makes the rest of what a scene has for it.
    pub(super) fn put_in_scene(&self, file: &mut File, scene: usize, block: usize) -> Result<()> {
        let (id, is_object) =
            (pointer_to(file, block)?, file.block(block).is_some_and(|block| block.code() == "OB"));
        if behind(self.value(scene)?, "master_collection")?.is_some() {
            let (list, ty, member) = if is_object {
                ("gobject", "CollectionObject", "ob")
            } else {
                ("children", "CollectionChild", "collection")
            };
            let node = Value::members([("$type", ty.into()), (member, id)]);
            return file.push_in(self.ids[scene].block, &format!("master_collection.{list}"), node);
        }
        // Before 2.80 a scene has only objects.
        let members = elements(value_at(file, block)?, "gobject")?.into_iter().map(|node| target(node, "ob"));
        let objects = if is_object { vec![Some(block)] } else { members.collect::<Result<_>>()? };
        for object in objects.into_iter().flatten() {
            let layers = int(self.value(scene)?, "lay").unwrap_or(1);
            let base = Value::members([
                ("$type", "Base".into()),
                ("object", pointer_to(file, object)?),
                ("lay", layers.into()),
            ]);
            file.push_in(self.ids[scene].block, "base", base)?;
        }
        Ok(())
    }
}
