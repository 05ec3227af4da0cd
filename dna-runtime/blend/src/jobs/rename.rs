//! Renames an ID, and the placeholders for it in other files.

use dna_runtime::{File, Result, ValueRef};

use crate::blend::Blend;
use crate::external::Shape;
use crate::members::{elements, refused, target, text, text_value, within};
use crate::rules::{Edited, Editor};

/// The texts that can spell the name of an ID.
const SPELLED: [(&str, &str); 4] = [
    ("DriverVar", "targets[*].rna_path"),
    ("ChannelDriver", "expression"),
    ("TextLine", "line"),
    ("CryptomatteEntry", "name"),
];

impl Blend {
    /// Renames one of the file's own IDs. A name that is empty, taken or too long is an error, and is not adjusted.
    pub fn rename(&self, id: &str, name: &str) -> Result<Edited> {
        let id = self.find_local(id)?;
        if self.ids[id].code() == "LI" {
            return Err(refused("a library is named after its file: remap its path instead"));
        }
        let mut edited = self.renamed(id, name, "local")?;
        let old = self.ids[id].name();
        let spellings = [format!("\"{old}\""), format!("'{old}'")];
        for other in (0..self.ids.len()).filter(|_| old != name) {
            for block in self.blocks_of(other) {
                let Some((_, path)) = SPELLED.iter().find(|row| row.0 == block.type_name()) else { continue };
                for text in block.value()?.select(path).and_then(|all| all.into_vec()).unwrap_or_default() {
                    let text = text.as_text()?;
                    if text == old || spellings.iter().any(|spelling| text.contains(spelling)) {
                        edited.notices.push(format!(
                            "{} may spell the old name, in `{}`",
                            self.key(other),
                            text.trim()
                        ));
                    }
                }
            }
        }
        if self.externals(id)?.iter().any(|external| external.kind.shape == Shape::PointCache) {
            edited.notices.push(
                "a disk cache without a name of its own is found by its object's: bake it again".into(),
            );
        }
        Ok(edited)
    }

    /// Follows a [`Blend::rename`] of `id` in `library`, which is that file before it. `None` if this one does not link the ID.
    pub fn follow_rename(&self, library: &Self, id: &str, name: &str) -> Result<Option<Edited>> {
        let whole_name = &library.ids[library.find_local(id)?].whole_name;
        let mut result: Option<Edited> = None;
        for (number, own) in
            self.ids.iter().enumerate().filter(|(_, own)| own.is_placeholder && own.whole_name == *whole_name)
        {
            let Some(home) = own.library else { continue };
            // A packed copy of the library keeps the old name.
            if target(self.value(home)?, "packedfile")?.is_some() {
                continue;
            }
            let path = self.library_path(home)?;
            if path == library.path || same_file::is_same_file(&path, &library.path).unwrap_or(false) {
                let before = result.take().map(|edited| Self::new(edited.file, &self.path));
                result =
                    Some(before.transpose()?.as_ref().unwrap_or(self).renamed(number, name, "reference")?);
            }
        }
        Ok(result)
    }

    /// `side` says which of an override's two names for an item is that of this ID.
    fn renamed(&self, id: usize, name: &str, side: &str) -> Result<Edited> {
        let (own, key) = (&self.ids[id], self.key(id));
        let (whole_name, room) =
            (format!("{}{name}", own.code()), self.value(id)?.get("id.name")?.size().saturating_sub(3));
        let taken = (0..self.ids.len()).find(|&other| {
            other != id
                && self.ids[other].library == own.library
                && self.ids[other].whole_name == whole_name.as_bytes()
        });
        if name.is_empty() {
            return Err(refused(format!("{key}: an ID needs a name")));
        } else if name.len() > room {
            return Err(refused(format!(
                "{key}: the name has {} bytes, and this version of Blender holds {room}",
                name.len()
            )));
        } else if let Some(other) = taken {
            return Err(refused(format!("{key}: {} has that name already", self.key(other))));
        }
        let mut file = self.file.clone();
        file.set_in(own.block, "id.name", whole_name).map_err(within(&key))?;
        self.follow_overrides(&mut file, id, name, side)?;
        let changes = if own.name() == name { Vec::new() } else { vec![format!("renamed {key} to {name}")] };
        Ok(Edited { changes, ..Edited::of(Editor::resume(self.file.clone(), file).finish()?.file) })
    }

    /// An override names the objects and children of its collection.
    fn follow_overrides(&self, file: &mut File, id: usize, name: &str, side: &str) -> Result<()> {
        let (own, member) = (&self.ids[id], format!("subitem_{side}_name"));
        let list: &[u8] = if own.code() == "OB" { b"objects" } else { b"children" };
        for owner in self.with_code("GR").filter(|_| matches!(own.code(), "OB" | "GR")) {
            for property in elements(self.value(owner)?, "id.override_library.properties")? {
                let operations = if text(property, "rna_path")? == list {
                    elements(property, "operations")?
                } else {
                    Vec::new()
                };
                for operation in operations {
                    let is_another = target(operation, &format!("subitem_{side}_id"))?
                        .is_some_and(|block| block != own.block);
                    let block = ValueRef::block_index(operation)
                        .filter(|_| !is_another && self.may_hold(owner, id, side));
                    if let Some(block) = block
                        .filter(|_| text(operation, &member).is_ok_and(|old| *old == own.whole_name[2..]))
                    {
                        file.set_in(block, &member, text_value(operation.get(&member)?, name.as_bytes())?)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the override `owner` has the ID, or on the other side comes from the ID's library.
    fn may_hold(&self, owner: usize, id: usize, side: &str) -> bool {
        let references = self.references(owner).unwrap_or_default();
        references.iter().any(|reference| match side {
            "local" => reference.target == id,
            _ => {
                reference.site.is_in(&[("IDOverrideLibrary", "reference")])
                    && self.ids[reference.target].library == self.ids[id].library
            }
        })
    }
}
