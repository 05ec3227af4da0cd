//! Gathers a .blend and all that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use dna_runtime::{ErrorKind, Result};

use super::remap::change;
use crate::blend::Blend;
use crate::external::Need;
use crate::linked::Loaded;
use crate::locations::{absolute, ending_as, is_relative, is_slash, path_of, relative, resolve};
use crate::members::{refused, within};
use crate::output::{Bundle, Contents};

/// The folder for what lies outside the project.
const OUTSIDE: &str = "_outside";

struct Layout(PathBuf);

impl Layout {
    /// Where a file goes.
    fn place(&self, path: &Path) -> PathBuf {
        let name = |part| match part {
            Component::Normal(name) => Some(PathBuf::from(name)),
            Component::Prefix(drive) => {
                Some(drive.as_os_str().to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "").into())
            }
            _ => None,
        };
        path.strip_prefix(&self.0).map_or_else(
            |_| [OUTSIDE.into()].into_iter().chain(path.components().filter_map(name)).collect(),
            Into::into,
        )
    }

    /// The path that leads from the place of `folder` to that of what `stored` means. That is `stored`, if it does.
    fn path(&self, stored: &[u8], folder: &Path) -> Result<Vec<u8>> {
        let (from, to) = (self.place(folder), self.place(&resolve(stored, folder)?));
        let mut reached = Some(from.clone()).filter(|_| is_relative(stored));
        for part in stored.split(is_slash).filter(|part| !matches!(*part, b"" | b".")) {
            reached = reached.and_then(|mut at| {
                if part == b".." { at.pop().then_some(at) } else { Some(at.join(path_of(part.into()))) }
            });
        }
        let [from, new] = [&from, &to].map(|place| Path::new("/").join(place));
        Ok(if reached == Some(to) { stored.into() } else { ending_as(relative(&new, &from), stored) })
    }
}

impl Blend {
    /// This file and its [`Blend::dependencies`], with paths that hold wherever they are put.
    ///
    /// What lies below `project` keeps its place there, and the rest goes below `_outside`. Only a path that would no
    /// longer lead to its file is changed.
    pub fn pack(&self, project: impl AsRef<Path>) -> Result<Bundle<'static>> {
        let layout = Layout(self.as_ancestor(project.as_ref())?);
        let (loaded, mut notices) = (Loaded::of(self)?.complete()?, Vec::new());
        let (mut present, mut missing, mut edited) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
        let mut sequences = crate::external::Sequences::default();
        for node @ (file, id) in loaded.nodes() {
            let blend = loaded.blend(node);
            for external in blend.externals(id)? {
                let (mut paths, mut is_there) = (Vec::new(), false);
                for stored in &external.paths {
                    for (path, exists) in external.files(stored, &mut sequences)? {
                        is_there |= exists;
                        if exists {
                            present.insert(path)
                        } else {
                            missing.insert(path)
                        };
                    }
                    paths.push(layout.path(stored, &external.folder)?);
                }
                // The paths in packed data start from where its library was, so that must move along.
                let is_packed_library = external.kind.is_input() && external.kind.need == Need::Unread;
                if !(is_there || is_packed_library) || paths == external.paths {
                    continue;
                }
                let key = loaded.key(node);
                if loaded.files[file].is_packed || blend.ids[id].library.is_some() {
                    let (path, cause) = (
                        String::from_utf8_lossy(&external.paths[0]),
                        "is in packed linked data, which cannot be changed",
                    );
                    return Err(dna_runtime::Error::new(
                        ErrorKind::Unsupported,
                        format!("{key}: the path {path} {cause}"),
                    ));
                }
                let copy = edited.entry(blend.path.clone()).or_insert_with(|| blend.file.clone());
                external.write(copy, external.block, &paths).map_err(within(&key))?;
                notices.push(change(&key, &external, &paths));
            }
        }
        notices.extend(
            loaded
                .broken
                .iter()
                .map(|&node| format!("{} is linked, but its library lacks it", loaded.key(node))),
        );
        // It comes last, so that a pack which was cut short lacks it.
        present.remove(&self.path);
        let inputs: Vec<_> = present.into_iter().chain([self.path.clone()]).collect();
        let mut places = BTreeMap::new();
        let mut entry = |path: &PathBuf| {
            if let Some(other) = places.insert(layout.place(path), path.clone()) {
                return Err(refused(format!(
                    "{} and {} would go to one place",
                    other.display(),
                    path.display()
                )));
            }
            let own = (*path == self.path && !self.is_on_disk).then(|| self.file.clone());
            let contents = edited
                .remove(path)
                .or(own)
                .map_or(Contents::CopyOf(path.clone()), |file| Contents::Blend(file.into()));
            Ok((layout.place(path), contents))
        };
        let files = inputs.iter().map(&mut entry).collect::<Result<_>>()?;
        Ok(Bundle { files, inputs, missing: missing.into_iter().collect(), notices })
    }

    /// The project's folder as this file's path spells it, which may be through a symbolic link.
    fn as_ancestor(&self, project: &Path) -> Result<PathBuf> {
        let whole = absolute(project)?;
        let mut folders = self.folder().ancestors();
        let found = folders.clone().find(|folder| *folder == whole);
        let found = found
            .or_else(|| folders.find(|folder| same_file::is_same_file(folder, project).unwrap_or(false)));
        found.map(Into::into).ok_or_else(|| {
            refused(format!("{} is not below the project's folder {}", self.path.display(), whole.display()))
        })
    }
}
