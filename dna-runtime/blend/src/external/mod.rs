//! The paths in a file, and the files that each stands for.

mod kinds;
mod sequences;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use dna_runtime::{Error, File, Result, ValueRef};

use crate::blend::Blend;
use crate::locations::{bytes_of, joined, path_of, resolve, split_name, tile_name};
use crate::members::{behind, elements, has_bits, int, refused, text, text_value, within};
use kinds::When;
pub(crate) use kinds::{KINDS, Kind, Need, Shape};
pub(crate) use sequences::Sequences;

const STRIP_NAMES: &str = "strip.stripdata";
const STRIP_HAS_VIEWS: i128 = 1 << 29;
const SCENE_HAS_VIEWS: i128 = 1 << 21;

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
    /// What ends the name of each view's file, in a stereo strip.
    views: Vec<Vec<u8>>,
    /// What starts the names of a point cache's files, in a folder that all of a .blend share.
    start: Vec<u8>,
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
                    && self.holds(kind, kind.when, id, value)?
                {
                    found.push(self.external(kind, id, value).map_err(within(self.key(id)))?);
                }
            }
        }
        found.retain(|external| !external.paths.is_empty());
        Ok(found)
    }

    fn holds(&self, kind: &Kind, all: &[When], id: usize, value: ValueRef<'_>) -> Result<bool> {
        for &when in all {
            let holds = match when {
                // Before there was a `source`, every image was a file.
                When::OneOf(member, values) => int(value, member)
                    .or((member == "source").then_some(0))
                    .is_some_and(|own| values.contains(&own)),
                When::Bits(member, bits) => has_bits(value, member, bits),
                When::Null(member) => behind(value, member)?.is_none(),
                When::Unless(path) => text(value, kind.member)? != path.as_bytes(),
                When::Starts(member, start) => text(value, member)?.starts_with(start.as_bytes()),
                When::Code(code) => self.ids[id].code() == code,
                When::Owner(all) => self.holds(kind, all, id, self.value(id)?)?,
                When::AllPacked => self.all_packed().contains(&id),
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
        let is_stereo = kind.owner == "Sequence"
            && has_bits(value, "flag", STRIP_HAS_VIEWS)
            && int(value, "views_format") == Some(0);
        let views = if is_stereo { view_suffixes(self.value(id)?)? } else { Vec::new() };
        let owner = self.ids[id].name();
        let start = match text(value, "name") {
            _ if kind.shape != Shape::PointCache => Vec::new(),
            Ok(name @ [_, ..]) => [name, b"_"].concat(),
            // Releases differ in how they spell other bytes.
            _ if !owner.is_ascii() => Vec::new(),
            _ => owner.bytes().flat_map(|byte| format!("{byte:02X}").into_bytes()).chain(*b"_").collect(),
        };
        Ok(External { kind, id, block, paths, folder, tiles, views, start })
    }
}

/// Of the views that a scene renders.
fn view_suffixes(scene: ValueRef<'_>) -> Result<Vec<Vec<u8>>> {
    let mut suffixes = Vec::new();
    for view in
        elements(scene, "r.views")?.into_iter().filter(|_| has_bits(scene, "r.scemode", SCENE_HAS_VIEWS))
    {
        let is_eye = matches!(text(view, "name")?, b"left" | b"right");
        if !has_bits(view, "viewflag", 1) && (is_eye || int(scene, "r.views_format") == Some(1)) {
            suffixes.push(text(view, "suffix")?.into());
        }
    }
    Ok(suffixes)
}

impl External {
    /// The files that Blender would read for this path.
    pub fn files(&self, stored: &[u8], sequences: &mut Sequences) -> Result<Vec<Found>> {
        let path = resolve(stored, &self.folder)?;
        let (folder, name) = (path.parent().unwrap_or(&path), split_name(bytes_of(&path)).1);
        let mut paths = match self.kind.shape {
            _ if self.kind.need == Need::Unread => return Ok(Vec::new()),
            Shape::Folder if path.is_dir() => return files_below(&path),
            Shape::PointCache if path.is_dir() => {
                let all = files_below(&path)?.into_iter().map(|file| file.0);
                all.filter(|file| split_name(bytes_of(file)).1.starts_with(&self.start)).collect()
            }
            Shape::Names(_) => {
                let (stem, extension) =
                    name.split_at(name.iter().rposition(|&byte| byte == b'.').unwrap_or(name.len()));
                let shared = self.views.iter().find_map(|suffix| stem.strip_suffix(&**suffix));
                let names =
                    self.views.iter().filter_map(|suffix| Some([shared?, suffix, extension].concat()));
                names.map(|name| folder.join(path_of(name))).collect()
            }
            Shape::Tiles => {
                self.tiles.iter().map(|&tile| folder.join(path_of(tile_name(name, tile)))).collect()
            }
            Shape::Frames if folder.is_dir() => sequences.frames(folder, name)?,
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
            // Behind a pointer a text has any length, though the path must give its block a type.
            let member = owner.get(path.trim_end_matches(".char"))?;
            let value = (text(owner, path)? != new).then(|| text_value(member, new)).transpose()?;
            value.map_or(Ok(0), |value| file.set_in(block, path, value)).map(drop)
        };
        let Shape::Names(_) = self.kind.shape else {
            set(self.kind.member, &paths[0])?;
            let lengths = ["len", "totallen"].into_iter().filter(|_| self.kind.owner == "IDProperty");
            return lengths
                .into_iter()
                .try_for_each(|member| file.set_in(block, member, paths[0].len() as i128 + 1).map(drop));
        };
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
