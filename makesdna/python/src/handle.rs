//! An open file, with its edits.

use dna_runtime::internal::inputs::Inputs;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dna_blend::{Blend, Edited, Editor};
use dna_headers::vmd;
use dna_runtime::file::{Format, OpenOptions};
use dna_runtime::{Error, ErrorKind, File, Result, Value, ValueRef};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::arrays::{Memory, layout};
use crate::errors::released;
use crate::explore::{Sight, look, names};
use crate::values::{from_python, to_json};

/// The generation of the blocks' indices, the block that a path starts at, and the path.
type Place = (Option<u64>, Option<usize>, String);

pub struct State {
    pub editor: Editor,
    /// A job can give every block another index.
    pub generation: u64,
    /// The file for questions about properties, until another kind of edit.
    pub owners: Option<Blend>,
    /// Its paths were made relative to a folder that the caller named.
    pub is_rebased: bool,
}

pub type Dependency = (OsString, String, &'static str, OsString, Vec<String>, bool);
/// Changes and notices.
pub type Report = (Vec<String>, Vec<String>);
/// Files, missing files and notices.
pub type Written = (Vec<OsString>, Vec<OsString>, Vec<String>);

/// A file, its warnings, and its bytes if it is a motion.
pub type Opened = (File, Vec<String>, Option<Vec<u8>>);

/// Its lock is taken only while the GIL is released.
#[pyclass(frozen, module = "makesdna._native")]
pub struct Handle {
    state: Mutex<Option<State>>,
    pub path: Option<PathBuf>,
    pub options: OpenOptions,
    warnings: Vec<String>,
    motion: Option<Vec<u8>>,
    /// So that saving over the file does not lose what another program has done to it since.
    own_file: Mutex<Inputs>,
}

pub fn options(max_size: Option<u64>) -> OpenOptions {
    max_size.into_iter().fold(OpenOptions::new().on_demand(true), OpenOptions::max_decompressed)
}

fn from_bytes(bytes: Vec<u8>, options: &OpenOptions) -> Result<Opened> {
    if vmd::is_vmd(&bytes) {
        let view = vmd::View::parse(&bytes)?;
        let notable = view
            .warnings()
            .into_iter()
            .filter(|it| !matches!(it.kind(), vmd::WarningKind::Name | vmd::WarningKind::Duplicate));
        return Ok((view.to_file()?, notable.map(|warning| warning.to_string()).collect(), Some(bytes)));
    }
    options.from_vec(bytes).map(|file| (file.clone(), file.warnings().to_vec(), None))
}

fn from_path(path: &Path, options: &OpenOptions) -> Result<Opened> {
    let mut start = Vec::new();
    if path.is_file()
        && std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && vmd::is_vmd(&start)
    {
        let read = std::fs::read(path).map_err(Error::from).and_then(|bytes| from_bytes(bytes, options));
        return read.map_err(|error| error.within(path.display()));
    }
    options.open(path).map(|file| (file.clone(), file.warnings().to_vec(), None))
}

impl Handle {
    pub fn of((file, warnings, motion): Opened, path: Option<PathBuf>, options: OpenOptions) -> Self {
        Self {
            state: Mutex::new(Some(State {
                editor: Editor::new(file),
                generation: 0,
                owners: None,
                is_rebased: false,
            })),
            path,
            options,
            warnings,
            motion,
            own_file: Mutex::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<State>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<T>(&self, generation: Option<u64>, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        match &mut *self.lock() {
            None => Err(Error::new(ErrorKind::Value, "the file is closed")),
            Some(state) if generation.is_some_and(|own| own != state.generation) => Err(Error::new(
                ErrorKind::Value,
                "a job has rearranged the file since this value was found: look it up again",
            )),
            Some(state) => work(state),
        }
    }

    fn change<T: Send>(
        &self,
        py: Python<'_>,
        generation: Option<u64>,
        work: impl FnOnce(&mut Editor) -> Result<T> + Send,
    ) -> PyResult<T> {
        let change = |state: &mut State| {
            if self.motion.is_some() {
                let cause = "a motion cannot be edited by path: the `makesdna vmd` commands edit it";
                return Err(Error::new(ErrorKind::Unsupported, cause));
            }
            state.owners = None;
            work(&mut state.editor)
        };
        released(py, || self.with(generation, change))
    }

    /// Reads a snapshot, so that other threads need not wait.
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        (generation, ..): &Place,
        work: impl FnOnce(File) -> Result<T> + Send,
    ) -> PyResult<T> {
        released(py, || work(self.with(*generation, |state| Ok(state.editor.file().clone()))?))
    }

    fn one<T: Send>(
        &self,
        py: Python<'_>,
        place: &Place,
        work: impl FnOnce(&File, ValueRef<'_>) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.read(py, place, |file| work(&file, file.select_in(place.1, &place.2)?.one()?))
    }

    /// With all that follows from the edits so far.
    pub fn finished(&self) -> Result<Edited> {
        self.with(None, |state| Ok(state.editor.clone()))?.finish()
    }
}

#[pymethods]
impl Handle {
    #[new]
    fn new(
        py: Python<'_>,
        path: Option<PathBuf>,
        data: Option<PyBackedBytes>,
        max_size: Option<u64>,
    ) -> PyResult<Self> {
        released(py, || {
            let (options, mut own_file) = (options(max_size), Inputs::default());
            path.iter().for_each(|path| own_file.edit(path));
            let opened = match (data, &path) {
                (None, Some(path)) => from_path(path, &options),
                (data, _) => from_bytes(data.as_deref().unwrap_or_default().to_vec(), &options),
            };
            let handle = Self::of(opened?, path.as_deref().map(std::path::absolute).transpose()?, options);
            Ok(Self { own_file: own_file.into(), ..handle })
        })
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| *self.lock() = None);
    }

    fn facts(&self, py: Python<'_>) -> PyResult<(&'static str, u32, Vec<String>, u64)> {
        let facts = |state: &mut State| {
            let format = match state.editor.file().format() {
                Format::Blend => "blend",
                Format::Bullet => "bullet",
                Format::Save => "save",
                _ => "vmd",
            };
            Ok((format, state.editor.file().version(), self.warnings.clone(), state.generation))
        };
        released(py, || self.with(None, facts))
    }

    fn structs(&self, py: Python<'_>) -> PyResult<BTreeSet<String>> {
        self.read(py, &Place::default(), |file| {
            let listed =
                file.blocks().filter(|block| block.is_top_level()).filter_map(|block| block.struct_type());
            Ok(listed.map(|ty| ty.name()).collect::<BTreeSet<_>>().into_iter().map(Into::into).collect())
        })
    }

    fn layout(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        self.read(py, &Place::default(), |file| file.schema().require_struct(name).map(layout))
    }

    fn get(&self, py: Python<'_>, place: Place) -> PyResult<String> {
        self.read(py, &place, |file| to_json(file.select_in(place.1, &place.2)?))
    }

    fn array(&self, py: Python<'_>, place: Place) -> PyResult<Memory> {
        self.read(py, &place, |file| Memory::of(file, place.1, &place.2))
    }

    fn look(&self, py: Python<'_>, place: Place) -> PyResult<Sight> {
        self.one(py, &place, look)
    }

    fn look_at_each(&self, py: Python<'_>, place: Place, start: usize, most: usize) -> PyResult<Vec<Sight>> {
        self.one(py, &place, |file, value| {
            value.elements()?.skip(start).take(most).map(|element| look(file, element?)).collect()
        })
    }

    fn names(&self, py: Python<'_>, place: Place) -> PyResult<Vec<String>> {
        self.one(py, &place, |_, value| names(value))
    }

    fn count(&self, py: Python<'_>, place: Place) -> PyResult<usize> {
        self.one(py, &place, |_, value| value.count())
    }

    fn locate(&self, py: Python<'_>, place: Place) -> PyResult<(Option<usize>, usize, usize)> {
        self.one(py, &place, |_, value| {
            let value = value.follow()?;
            Ok((value.block_index(), value.offset(), value.size()))
        })
    }

    fn set(
        &self,
        py: Python<'_>,
        place: Place,
        value: &Bound<'_, PyAny>,
        other: &Bound<'_, PyAny>,
    ) -> PyResult<usize> {
        let value = from_python(&self.read(py, &Place::default(), Ok)?, value, other, 0)?;
        self.change(py, place.0, |editor| match place.1 {
            Some(block) => editor.set_in(block, &place.2, value),
            None => editor.set(&place.2, value),
        })
    }

    fn set_bytes(&self, py: Python<'_>, place: Place, data: PyBackedBytes) -> PyResult<()> {
        self.change(py, place.0, |editor| editor.set_bytes(place.1, &place.2, &data))
    }

    fn push(
        &self,
        py: Python<'_>,
        path: &str,
        value: &Bound<'_, PyAny>,
        other: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let value: Value = from_python(&self.read(py, &Place::default(), Ok)?, value, other, 0)?;
        self.change(py, None, |editor| editor.push(path, value))
    }

    fn remove(&self, py: Python<'_>, path: &str) -> PyResult<()> {
        self.change(py, None, |editor| editor.remove(path))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, backup: bool) -> PyResult<Vec<String>> {
        released(py, || {
            let mut edited = self.finished()?;
            let mut own_file = self.own_file.lock().unwrap_or_else(PoisonError::into_inner);
            // A file that has gone has nothing to lose.
            if path.exists() {
                own_file
                    .check(&path)
                    .map_err(|cause| cause.within(format_args!("cannot write {}", path.display())))?;
            }
            match &self.motion {
                Some(bytes) => vmd::Motion::parse(bytes)?.save(&path),
                None if backup && path.exists() => edited.save_with_backup(&path),
                None => edited.file.save(&path),
            }?;
            own_file.wrote(&path);
            let is_rebased = self.with(None, |state| Ok(state.is_rebased))?;
            if let Some(own) = self.path.as_ref().filter(|own| !is_rebased && **own != path)
                && let Ok(blend) = Blend::unwritten(edited.file, own)
            {
                edited.notices.extend(blend.with_options(&self.options).losses_at(&path));
            }
            Ok(edited.notices)
        })
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        released(py, || {
            let file = self.finished()?.file;
            self.motion.clone().map_or_else(|| file.to_bytes(), Ok)
        })
    }

    fn ask(&self, py: Python<'_>, question: &str, id: &str) -> PyResult<String> {
        released(py, || self.answer(question, id).map(|json| json.to_string()))
    }

    fn dependencies(&self, py: Python<'_>) -> PyResult<Vec<Dependency>> {
        released(py, || self.dependency_rows())
    }

    fn diff(&self, py: Python<'_>, new: &Self) -> PyResult<String> {
        released(py, || self.changes_to(new).map(|json| json.to_string()))
    }

    fn edit_ids(
        &self,
        py: Python<'_>,
        job: &str,
        ids: Vec<String>,
        text: &str,
        source: Option<&Self>,
    ) -> PyResult<Report> {
        released(py, || self.edit_with(job, &ids, text, source))
    }

    fn remap(&self, py: Python<'_>, steps: Vec<(String, OsString, OsString)>) -> PyResult<Report> {
        released(py, || self.remap_with(steps))
    }

    fn bundle(
        &self,
        py: Python<'_>,
        project: Option<PathBuf>,
        out: Option<PathBuf>,
        overwrite: bool,
    ) -> PyResult<Written> {
        released(py, || self.write_bundle(project, out, overwrite))
    }

    fn thumbnail(&self, py: Python<'_>) -> PyResult<Option<Vec<u8>>> {
        released(py, || self.blend(false)?.thumbnail())
    }
}
