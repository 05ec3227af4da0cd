//! Edits by path that leave a file which Blender accepts.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use dna_runtime::file::Format;
use dna_runtime::internal::atomic::Staged;
use dna_runtime::value::Kind;
use dna_runtime::{File, Result, Value, ValueRef};

use super::edit::Edit;
use super::{counts, ids, links, properties, render, texts};

/// Edits a file by path. [`Editor::finish`] then brings up to date what follows from the edits, and refuses what
/// Blender would call corrupt. A file that is not a .blend has no such rules.
///
/// ```no_run
/// let mut editor = dna_blend::Editor::new(dna_runtime::File::open("shot.blend")?);
/// editor.set("Scene[0].r.sfra", 1001)?;
/// editor.finish()?.file.save("out.blend")?;
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Editor {
    before: File,
    file: File,
    texts: BTreeSet<usize>,
}

/// A file that is ready to be saved.
#[derive(Debug)]
#[non_exhaustive]
pub struct Edited {
    /// The file with all edits.
    pub file: File,
    /// What the edits mean, where that may not be what was meant: the name that Blender will show, for one.
    pub notices: Vec<String>,
    /// What a job of [`Blend`](crate::Blend) did, a line for each thing. It is empty if there was nothing to do.
    pub changes: Vec<String>,
}

impl Edited {
    pub(crate) fn of(file: File) -> Self {
        Self { file, notices: Vec::new(), changes: Vec::new() }
    }

    /// Saves it over `path` as [`File::save`] does, and keeps the old file as `.blend1`, as Blender does.
    pub fn save_with_backup(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        // The last backup stays until the save has worked.
        let backup = Staged::copy(path, [path.as_os_str(), "1".as_ref()].join(OsStr::new("")).as_ref())?;
        self.file.save(path).and_then(|()| backup.commit())
    }
}

impl Editor {
    /// Starts from a file as it was read. Paths may use Blender's current names.
    pub fn new(file: File) -> Self {
        Self::resume(file.clone(), file)
    }

    /// Goes on from `edited`, which is `original` after edits that were made elsewhere, such as in a `Document`.
    pub fn resume(original: File, mut edited: File) -> Self {
        crate::aliases::use_current_names(&mut edited);
        Self { before: original, file: edited, texts: BTreeSet::new() }
    }

    /// The file with the edits so far.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// As [`File::set`]. A custom property also takes a plain value of its type.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<usize> {
        self.assign(None, path, value.into())
    }

    /// As [`Editor::set`], for a path that starts at a block.
    pub fn set_in(&mut self, block: usize, path: &str, value: impl Into<Value>) -> Result<usize> {
        self.assign(Some(block), path, value.into())
    }

    fn assign(&mut self, block: Option<usize>, path: &str, value: Value) -> Result<usize> {
        let is_blend = self.file.format() == Format::Blend;
        is_blend.then(|| properties::check_path(&self.file, block, path)).transpose()?;
        let (path, value) = if is_blend {
            properties::redirect(&self.file, block, path, value)?
        } else {
            (path.into(), value)
        };
        let is_text = value.as_str().is_some();
        let count = match block {
            Some(block) => self.file.set_in(block, &path, value),
            None => self.file.set(&path, value),
        }?;
        if is_text && is_blend {
            let mut note =
                |text: ValueRef<'_>| self.texts.extend(text.follow().ok().and_then(ValueRef::block_index));
            _ = self.file.select_in(block, &path).and_then(|texts| texts.for_each(&mut note));
        }
        Ok(count)
    }

    /// As [`File::set_bytes`].
    pub fn set_bytes(&mut self, block: Option<usize>, path: &str, bytes: &[u8]) -> Result<()> {
        self.file.set_bytes(block, path, bytes)
    }

    /// As [`File::push`].
    pub fn push(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        if self.file.format() != Format::Blend {
            return self.file.push(path, value);
        }
        properties::check_path(&self.file, None, path)?;
        if self.file.get(path)?.kind() != Kind::List {
            return self.file.push(path, value);
        }
        let mut file = self.file.clone();
        file.push(path, value)?;
        links::check_last_node(file.get(path)?).map(|()| self.file = file)
    }

    /// As [`File::remove`].
    pub fn remove(&mut self, path: &str) -> Result<()> {
        self.file.remove(path)
    }

    /// Checks the edits as a whole, so that an array and its count can be set one after the other.
    pub fn finish(self) -> Result<Edited> {
        let Self { before, mut file, texts } = self;
        if file.format() != Format::Blend {
            return Ok(Edited::of(file));
        }
        let mut edit = Edit {
            before: &before,
            after: &file,
            texts: &texts,
            fixes: Vec::new(),
            notices: Vec::new(),
            counted: BTreeSet::new(),
        };
        let blocks = edit.blocks();
        ids::check(&mut edit, &blocks)?;
        links::check(&mut edit, &blocks)?;
        render::follow_scenes(&mut edit)?;
        for &block in &blocks {
            properties::follow_values(&mut edit, block)?;
            texts::follow_lines(&mut edit, block)?;
            counts::check(&mut edit, block)?;
        }
        counts::note_uncounted(&mut edit, &blocks);
        let Edit { fixes, notices, .. } = edit;
        fixes.into_iter().try_for_each(|(block, path, value)| file.set_in(block, &path, value).map(drop))?;
        Ok(Edited { notices, ..Edited::of(file) })
    }
}
