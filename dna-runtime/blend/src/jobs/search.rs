//! Finds missing files by their names.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use dna_runtime::Result;

use crate::external::{External, Sequences, Shape, files_below};
use crate::locations::{absolute, around_number, bytes_of, split_name, tile_name};
use crate::members::within;

/// The files and folders below a folder, by [`key`]. Those of one key are sorted by their [`folders`].
pub(super) struct Catalogue(HashMap<Vec<u8>, Vec<PathBuf>>);

/// A name in lower case. As that of a frame or a tile, it has a slash for its number.
fn key(name: &[u8], is_numbered: bool) -> Vec<u8> {
    let parts = around_number(name).filter(|_| is_numbered);
    parts.map_or(name.to_vec(), |(head, tail)| [head, b"/", tail].concat()).to_ascii_lowercase()
}

/// The names of the folders around a path, from the innermost.
fn folders(path: &Path) -> impl Iterator<Item = &std::ffi::OsStr> {
    path.iter().rev().skip(1)
}

impl Catalogue {
    pub fn of(folder: &Path) -> Result<Self> {
        let (folder, mut all) = (absolute(folder)?, HashMap::<_, Vec<PathBuf>>::new());
        std::fs::read_dir(&folder).map_err(within(folder.display()))?;
        let files = files_below(&folder)?;
        let paths = files.iter().flat_map(|file| file.0.ancestors().take_while(|path| *path != folder));
        for path in paths.collect::<BTreeSet<_>>() {
            let name = split_name(bytes_of(path)).1;
            for key in BTreeSet::from([key(name, false), key(name, true)]) {
                all.entry(key).or_default().push(path.into());
            }
        }
        all.values_mut().for_each(|paths| paths.sort_by(|a, b| folders(a).cmp(folders(b))));
        Ok(Self(all))
    }

    /// Where the files of `old` are now. Of several places, those count that end most like it. Two are enough to tell.
    pub fn places(&self, external: &External, old: &Path, sequences: &mut Sequences) -> Vec<PathBuf> {
        let (name, shape) = (split_name(bytes_of(old)).1, external.kind.shape);
        let is_numbered = matches!(shape, Shape::Frames | Shape::Tiles);
        let sought = external.tiles.first().map_or(name.to_vec(), |&tile| tile_name(name, tile));
        let all = self.0.get(&key(&sought, is_numbered)).map_or(&[][..], Vec::as_slice);
        // Last comes a name that differs in its letter case.
        let tries = (0..=folders(old).count()).rev().map(|depth| (depth, true)).chain([(0, false)]);
        for (depth, is_exact) in tries {
            let order = |path: &PathBuf| folders(path).take(depth).cmp(folders(old).take(depth));
            let alike = all.partition_point(|path| order(path).is_lt())
                ..all.partition_point(|path| order(path).is_le());
            let (mut places, mut last) = (Vec::new(), None);
            for path in &all[alike] {
                let place = if is_numbered {
                    path.with_file_name(old.file_name().unwrap_or_default())
                } else {
                    path.clone()
                };
                let is_there = last.replace(place.clone()).as_ref() != Some(&place)
                    && (!is_exact || place.file_name() == old.file_name())
                    && (shape == Shape::Folder) == place.is_dir()
                    && external
                        .files(bytes_of(&place), sequences)
                        .is_ok_and(|files| files.iter().any(|file| file.1));
                places.extend(is_there.then_some(place));
                if places.len() == 2 {
                    break;
                }
            }
            if !places.is_empty() {
                places.sort();
                return places;
            }
        }
        Vec::new()
    }
}
