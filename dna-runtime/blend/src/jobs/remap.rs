//! Changes the paths in a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use dna_runtime::Result;

use super::search::Catalogue;
use crate::blend::Blend;
use crate::external::{External, Need, Sequences};
use crate::locations::{
    absolute, bytes_of, ending_as, has_drive, is_relative, is_slash, joined, relative, resolve,
};
use crate::members::{refused, within};
use crate::rules::Edited;

/// One way to change paths.
///
/// ```no_run
/// let shot = dna_blend::Blend::open("shot.blend")?;
/// shot.remap(&[dna_blend::Remap::Find("textures".into())])?.file.save("shot.blend")?;
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Remap {
    /// A path that is stored with the first folder or file gets the second. Either slash matches.
    Prefix(String, String),
    /// The same for any path that leads below the first, however it is stored. A relative one stays relative.
    Moved(PathBuf, PathBuf),
    /// A missing file is looked for by its name, anywhere below this folder.
    Find(PathBuf),
    /// What Blender reads is named from this folder, where the file is to lie.
    Relative(PathBuf),
    /// What Blender reads is named by its whole path.
    Absolute,
}

/// What follows `prefix` in `stored`, if that is a whole folder or file of it.
fn after_prefix<'a>(stored: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let is_windows = has_drive(prefix) || prefix.starts_with(br"\\");
    let is_same = |(a, b): (&u8, &u8)| {
        a == b || (is_slash(a) && is_slash(b)) || (is_windows && a.eq_ignore_ascii_case(b))
    };
    let len = prefix.iter().rposition(|byte| !is_slash(byte)).map_or(prefix.len(), |last| last + 1);
    let (head, rest) = stored.split_at_checked(len).filter(|_| is_relative(stored) == is_relative(prefix))?;
    let is_whole = rest.first().is_none_or(is_slash) || head.last().is_some_and(is_slash);
    (is_whole && head.iter().zip(prefix).all(is_same))
        .then(|| &rest[rest.iter().take_while(|byte| is_slash(byte)).count()..])
}

struct Remapper<'a> {
    step: &'a Remap,
    catalogue: Option<Catalogue>,
    sequences: Sequences,
    matches: usize,
    /// How many paths lead below a prefix that they are not stored with.
    near_misses: usize,
}

impl Remapper<'_> {
    fn apply(
        &mut self,
        external: &External,
        stored: &[u8],
        notice: &mut dyn FnMut(String),
    ) -> Result<Option<Vec<u8>>> {
        let (path, is_read) = (resolve(stored, &external.folder)?, external.kind.is_input());
        let like_stored = |path: &Path| {
            if is_relative(stored) { relative(path, &external.folder) } else { bytes_of(path).into() }
        };
        let new = match (self.step, &self.catalogue) {
            (Remap::Prefix(from, to), _) => {
                let rest = after_prefix(stored, from.as_bytes());
                self.near_misses += usize::from(
                    is_read
                        && rest.is_none()
                        && path.starts_with(resolve(from.as_bytes(), &external.folder)?),
                );
                let slash =
                    if to.contains('\\') && !to.trim_start_matches('/').contains('/') { b'\\' } else { b'/' };
                rest.map(|rest| {
                    let mut new = joined(to.as_bytes(), rest);
                    new[to.len()..].iter_mut().filter(|byte| is_slash(byte)).for_each(|byte| *byte = slash);
                    new
                })
            }
            (Remap::Moved(from, to), _) => match path.strip_prefix(absolute(from)?) {
                Ok(rest) => Some(like_stored(&absolute(&to.join(rest))?)),
                Err(_) => None,
            },
            (Remap::Relative(folder), _)
                if is_read && (cfg!(windows) || !has_drive(stored)) && !stored.starts_with(br"\\") =>
            {
                let folder = absolute(folder)?;
                (!is_relative(stored) || folder != external.folder).then(|| relative(&path, &folder))
            }
            (Remap::Relative(_), _) if is_read => {
                notice(format!(
                    "{} is on another system's drive, and stays as it is",
                    String::from_utf8_lossy(stored)
                ));
                None
            }
            (Remap::Absolute, _) if is_read && is_relative(stored) => Some(bytes_of(&path).into()),
            (_, Some(catalogue)) => {
                let files = external.files(stored, &mut self.sequences)?;
                if files.is_empty() || files.iter().any(|file| file.1) {
                    return Ok(None);
                }
                match &catalogue.places(external, &path, &mut self.sequences)[..] {
                    [place] => return Ok(Some(ending_as(like_stored(place), stored))),
                    [] => notice(format!("{} was not found", path.display())),
                    [a, b, ..] => notice(format!(
                        "{} could be {} or {}, and stays as it is",
                        path.display(),
                        a.display(),
                        b.display()
                    )),
                }
                None
            }
            _ => None,
        };
        self.matches += usize::from(new.is_some());
        Ok(new.map(|new| ending_as(new, stored)))
    }
}

impl Blend {
    /// Takes each of the file's own paths through `steps`. Of the prefixes, only the first that matches changes it.
    pub fn remap(&self, steps: &[Remap]) -> Result<Edited> {
        let (mut edited, mut remappers) = (Edited::of(self.file.clone()), Vec::new());
        for step in steps {
            if matches!(step, Remap::Prefix(from, _) if from.is_empty()) {
                return Err(refused("the prefix to replace is empty"));
            }
            let catalogue = if let Remap::Find(folder) = step { Some(Catalogue::of(folder)?) } else { None };
            remappers.push(Remapper {
                step,
                catalogue,
                sequences: Sequences::default(),
                matches: 0,
                near_misses: 0,
            });
        }
        let mut libraries = HashMap::from([(self.path.clone(), None)]);
        for id in (0..self.ids.len()).filter(|&id| self.ids[id].library.is_none()) {
            for external in self.externals(id)?.iter().filter(|external| external.is_stored()) {
                let (key, mut paths) = (self.key(id), external.paths.clone());
                for path in &mut paths {
                    let (mut has_moved, stored) = (false, path.clone());
                    for remapper in &mut remappers {
                        let is_prefix = matches!(remapper.step, Remap::Prefix(..) | Remap::Moved(..));
                        let mut notice = |notice| edited.notices.push(format!("{key}: {notice}"));
                        if is_prefix && has_moved {
                            if let Some(other) = remapper.apply(external, &stored, &mut notice)? {
                                let other = String::from_utf8_lossy(&other);
                                notice(format!(
                                    "an earlier prefix matches too, so it does not become {other}"
                                ));
                            }
                        } else if let Some(new) = remapper.apply(external, path, &mut notice)? {
                            (*path, has_moved) = (new, has_moved || is_prefix);
                        }
                    }
                }
                let is_changed = paths != external.paths;
                if external.kind.owner == "Library" && external.kind.need == Need::Needed {
                    let path = resolve(&paths[0], self.folder())?;
                    if libraries
                        .insert(path.clone(), Some(is_changed))
                        .is_some_and(|other| is_changed || other == Some(true))
                    {
                        return Err(refused(format!(
                            "{key}: {} would be open twice, which Blender reports as an error",
                            path.display()
                        )));
                    }
                }
                if is_changed {
                    external.write(&mut edited.file, external.block, &paths).map_err(within(&key))?;
                    edited.changes.push(change(&key, external, &paths));
                }
            }
        }
        for Remapper { step, matches, near_misses, .. } in remappers {
            edited.notices.extend(match step {
                Remap::Prefix(from, _) if near_misses > 0 => {
                    Some(format!("{near_misses} path(s) lead below {from} but are stored in another form, and stay as they are"))
                }
                Remap::Prefix(from, _) if matches == 0 => Some(format!("no path starts with the whole folder or file {from}")),
                Remap::Moved(from, _) if matches == 0 => Some(format!("no path leads below {}", from.display())),
                _ => None,
            });
        }
        Ok(edited)
    }
}

pub(super) fn change(key: &str, external: &External, paths: &[Vec<u8>]) -> String {
    let [old, new] = [&external.paths[0], &paths[0]].map(|path| String::from_utf8_lossy(path));
    let more = if paths.len() > 1 { format!(", and {} more", paths.len() - 1) } else { String::new() };
    format!("{key}: {old} -> {new}{more}")
}
