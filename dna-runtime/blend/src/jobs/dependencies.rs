//! The files that a .blend needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dna_runtime::Result;

use crate::blend::Blend;
use crate::external::Sequences;
use crate::linked::Loaded;
use crate::locations::absolute;
use crate::members::within;

/// One file that a stored path stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependency {
    /// Absolute and normalised.
    pub path: PathBuf,
    /// The path as it is stored, with U+FFFD for bytes that are not UTF-8.
    pub stored: String,
    /// What it is to Blender, such as `library`, `image` or `cache`.
    pub kind: &'static str,
    /// The .blend that stores the path.
    pub file: PathBuf,
    /// The IDs that have the path.
    pub used_by: Vec<String>,
    /// Whether there is no such file.
    pub missing: bool,
}

impl Blend {
    /// What it would no longer find if it were saved at `out`, with its paths as they are.
    pub fn losses_at(&self, out: impl AsRef<Path>) -> Vec<String> {
        let out = out.as_ref();
        let is_moved = absolute(out).is_ok_and(|out| {
            !out.parent().is_none_or(|folder| same_file::is_same_file(folder, self.folder()).unwrap_or(true))
        });
        let is_renamed = out.file_stem() != self.path.file_stem();
        let rows = if is_moved || is_renamed { self.dependencies().unwrap_or_default() } else { Vec::new() };
        let has = |start| rows.iter().any(|row| row.file == self.path && row.stored.starts_with(start));
        let (out, own, from) = (out.display(), self.path.display(), self.folder().display());
        let paths = format!(
            "{out} has relative paths that were made for {from}; `blend remap --relative -o` moves a file with its paths"
        );
        let caches = format!("{out} will not find its disk caches, whose folder is named after {own}");
        let losses = [(is_moved && has("//"), paths), (is_renamed && has("//blendcache_"), caches)];
        losses.into_iter().filter_map(|(is_lost, notice)| is_lost.then_some(notice)).collect()
    }

    /// Every file that Blender would read for this one, sorted by path. Of a library, only what is linked counts.
    ///
    /// A library that is there but cannot be read is an error, since the list would not be whole.
    pub fn dependencies(&self) -> Result<Vec<Dependency>> {
        Loaded::of(self)?.complete()?.dependencies()
    }
}

impl Loaded {
    pub(crate) fn dependencies(&self) -> Result<Vec<Dependency>> {
        let (mut rows, mut sequences) = (BTreeMap::new(), Sequences::default());
        for node in self.nodes() {
            let blend = self.blend(node);
            for external in blend.externals(node.1).map_err(within(blend.path.display()))? {
                for stored in &external.paths {
                    let (key, text) = (self.key(node), String::from_utf8_lossy(stored));
                    for (path, is_there) in external
                        .files(stored, &mut sequences)?
                        .into_iter()
                        .filter(|file| file.0 != self.files[0].blend.path)
                    {
                        let (kind, file, missing) = (external.kind.name, blend.path.clone(), !is_there);
                        let row =
                            rows.entry((path.clone(), node.0, text.to_string(), kind)).or_insert_with(|| {
                                Dependency {
                                    path,
                                    stored: text.to_string(),
                                    kind,
                                    file,
                                    used_by: Vec::new(),
                                    missing,
                                }
                            });
                        row.used_by.extend((row.used_by.last() != Some(&key)).then(|| key.clone()));
                    }
                }
            }
        }
        Ok(rows.into_values().collect())
    }
}
