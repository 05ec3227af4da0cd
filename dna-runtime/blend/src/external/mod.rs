//! The paths in a file, and the files that each stands for.

mod kinds;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use dna_runtime::{Error, File, Result, ValueRef};

use crate::blend::Blend;
use crate::locations::{bytes_of, is_frame_of, joined, path_of, resolve, split_name, tile_name};
use crate::members::{behind, elements, has_bits, int, refused, text, text_value, within};
use kinds::When;
pub(crate) use kinds::{KINDS, Kind, Need, Shape};

const STRIP_NAMES: &str = "strip.stripdata";

static BY_OWNER: LazyLock<HashMap<&str, Vec<&Kind>>> = LazyLock::new(|| {
    let mut all = HashMap::<_, Vec<_>>::new();
    KINDS.iter().for_each(|kind| all.entry(kind.owner).or_default().push(kind));
    all
});

/// One member that holds a path.
pub(crate) struct External {
    pub kind: &'static Kind,
    pub id: usize,
    pub block: usize,
    /// As stored. A strip has one for each of its names, and any other has one.
    pub paths: Vec<Vec<u8>>,
    /// What `//` means.
    pub folder: PathBuf,
    pub tiles: Vec<i128>,
}

/// A file on the disk, and whether it is there.
pub(crate) type Found = (PathBuf, bool);

impl Blend {
    pub(crate) fn externals(&self, id: usize) -> Result<Vec<External>> {
        let mut found = Vec::<External>::new();
        for block in self.blocks_of(id) {
            let Some(kinds) = BY_OWNER.get(block.type_name()) else { continue };
            let (first, value) = (found.len(), block.value()?);
            for &kind in kinds {
                let is_done = found[first..].iter().any(|other| other.kind.member == kind.member);
                if !is_done
                    && value.kind() == dna_runtime::value::Kind::Struct
                    && self.holds(kind, id, value)?
                {
                    found.push(self.external(kind, id, value).map_err(within(self.key(id)))?);
                }
            }
        }
        found.retain(|external| !external.paths.is_empty());
        Ok(found)
    }

    fn holds(&self, kind: &Kind, id: usize, value: ValueRef<'_>) -> Result<bool> {
        for &when in kind.when {
            let holds = match when {
                // Before there was a `source`, every image was a file.
                When::OneOf(member, values) => int(value, member)
                    .or((member == "source").then_some(0))
                    .is_some_and(|own| values.contains(&own)),
                When::Bits(member, bits) => has_bits(value, member, bits),
                When::Null(member) => behind(value, member)?.is_none(),
                When::Unless(path) => text(value, kind.member)? != path.as_bytes(),
                When::OwnerIs(code, ty) => {
                    self.ids[id].code() == code && int(self.value(id)?, "type") == Some(ty)
                }
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn external(&self, kind: &'static Kind, id: usize, value: ValueRef<'_>) -> Result<External> {
        let home =
            self.ids[id].library.map_or(Ok(self.path.clone()), |library| self.library_path(library))?;
        let stored = text(value, kind.member)?;
        let mut paths = match kind.shape {
            Shape::Names(most) => {
                let names =
                    elements(value, STRIP_NAMES)?.into_iter().take(most).map(|element| text(element, "name"));
                names.map(|name| Ok(joined(stored, name?))).collect::<Result<_>>()?
            }
            Shape::PointCache => {
                vec![[b"//blendcache_", bytes_of(home.file_stem().unwrap_or_default().as_ref())].concat()]
            }
            _ => vec![stored.to_vec()],
        };
        if paths.iter().all(Vec::is_empty) {
            paths.clear();
        }
        let tiles = if kind.shape == Shape::Tiles { elements(value, "tiles")? } else { Vec::new() };
        let tiles = tiles.into_iter().filter_map(|tile| int(tile, "tile_number")).collect();
        let (block, folder) =
            (value.block_index().unwrap_or_default(), home.parent().unwrap_or(&home).into());
        Ok(External { kind, id, block, paths, folder, tiles })
    }
}

impl External {
    /// The files that Blender would read for this path.
    pub fn files(&self, stored: &[u8]) -> Result<Vec<Found>> {
        let path = resolve(stored, &self.folder)?;
        let (folder, name) = (path.parent().unwrap_or(&path), split_name(bytes_of(&path)).1);
        let mut paths = match self.kind.shape {
            _ if self.kind.need == Need::Unread => return Ok(Vec::new()),
            Shape::Folder | Shape::PointCache if path.is_dir() => return files_below(&path),
            Shape::Tiles => {
                self.tiles.iter().map(|&tile| folder.join(path_of(tile_name(name, tile)))).collect()
            }
            Shape::Frames if folder.is_dir() => {
                let names = std::fs::read_dir(folder)
                    .and_then(|all| all.map(|entry| Ok(entry?.file_name())).collect());
                let names: Vec<_> = names.map_err(within(folder.display()))?;
                names
                    .iter()
                    .filter(|other| is_frame_of(name, other.as_encoded_bytes()))
                    .map(|name| folder.join(name))
                    .collect()
            }
            _ => Vec::new(),
        };
        paths.sort();
        paths.dedup();
        if paths.is_empty() {
            paths.push(path);
        }
        let found = paths.into_iter().map(|path| (path.is_file(), path));
        Ok(found
            .filter(|found| found.0 || self.kind.need == Need::Needed)
            .map(|found| (found.1, found.0))
            .collect())
    }

    /// Whether a member holds it, which can be changed.
    pub fn is_stored(&self) -> bool {
        self.kind.shape != Shape::PointCache
    }

    /// Stores other `paths` in the block `block` of `file`, which is this one's or a copy of it.
    pub fn write(&self, file: &mut File, block: usize, paths: &[Vec<u8>]) -> Result<()> {
        let mut set = |path: &str, new: &[u8]| {
            let owner = file.block(block).ok_or_else(|| refused("its block is gone"))?.value()?;
            let value = (text(owner, path)? != new).then(|| text_value(owner.get(path)?, new)).transpose()?;
            value.map_or(Ok(0), |value| file.set_in(block, path, value)).map(drop)
        };
        let Shape::Names(_) = self.kind.shape else { return set(self.kind.member, &paths[0]) };
        let folder = split_name(&paths[0]).0;
        for (index, path) in paths.iter().enumerate() {
            let (own, name) = split_name(path);
            if own != folder {
                return Err(refused("the images of one strip must be in one folder"));
            }
            set(&format!("{STRIP_NAMES}[{index}].name"), name)?;
        }
        set(self.kind.member, folder)
    }
}

/// Symbolic links to folders are followed, but not round a loop.
pub(crate) fn files_below(folder: &Path) -> Result<Vec<Found>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| (entry.into_path(), true))),
            Err(cause)
                if cause.io_error().is_none_or(|cause| cause.kind() == std::io::ErrorKind::NotFound) => {}
            Err(cause) => return Err(Error::from(std::io::Error::from(cause))),
        }
    }
    Ok(files)
}
