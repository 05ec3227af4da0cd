//! The jobs of `dna-blend`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use dna_blend::{Blend, Edited, Editor, Finding, Remap};
use dna_runtime::{Error, ErrorKind, Result};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::errors::released;
use crate::handle::{Dependency, Handle, Report, State, Written, options};

fn findings(all: Vec<Finding>) -> Value {
    all.iter().map(|finding| json!([finding.kind, finding.id, finding.message, finding.is_fault()])).collect()
}

fn unknown(word: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("there is no job `{word}`"))
}

impl Handle {
    /// With `needs_place`, the job follows paths.
    fn blend_of(&self, editor: Editor, needs_place: bool) -> Result<Blend> {
        if needs_place && self.path.is_none() {
            return Err(Error::new(
                ErrorKind::Value,
                "this job follows the file's paths: say where it lies, with `open(data, path=...)`",
            ));
        }
        Ok(Blend::new(editor.finish()?.file, self.place())?.with_options(&self.options))
    }

    pub fn blend(&self, needs_place: bool) -> Result<Blend> {
        self.blend_of(self.with(None, |state| Ok(state.editor.clone()))?, needs_place)
    }

    fn edit(&self, needs_place: bool, job: impl FnOnce(&Blend) -> Result<Edited>) -> Result<Report> {
        self.with(None, |state| {
            let edited = job(&self.blend_of(state.editor.clone(), needs_place)?)?;
            (state.editor, state.generation) = (Editor::new(edited.file), state.generation + 1);
            state.owners = None;
            Ok((edited.changes, edited.notices))
        })
    }

    /// A loop over the properties of many IDs lists those once, and leaves each `Node` valid.
    fn owners<'a>(&self, state: &'a mut State) -> Result<&'a mut Blend> {
        let blend = match state.owners.take() {
            Some(blend) => blend,
            None => Blend::unwritten(state.editor.clone().finish()?.file, self.place())?,
        };
        Ok(state.owners.insert(blend))
    }

    fn place(&self) -> &Path {
        self.path.as_deref().unwrap_or("data".as_ref())
    }

    pub fn answer(&self, question: &str, id: &str) -> Result<Value> {
        if let "properties" | "all properties" = question {
            let all = question != "properties";
            return self.with(None, |state| Ok(self.owners(state)?.exact_properties(id, all)?.into()));
        }
        let blend = self.blend(matches!(question, "check" | "users" | "unused"))?;
        Ok(match question {
            "ids" => blend.ids().into(),
            "users" => blend.users(id)?.into(),
            "unused" => blend.unused()?.into(),
            "sizes" => blend.sizes().iter().map(|size| json!([size.id, size.ty, size.bytes])).collect(),
            "check" => findings(blend.check()?),
            _ => return Err(unknown(question)),
        })
    }

    pub fn dependency_rows(&self) -> Result<Vec<Dependency>> {
        let rows = self.blend(true)?.dependencies()?.into_iter();
        Ok(rows
            .map(|row| (row.path.into(), row.stored, row.kind, row.file.into(), row.used_by, row.missing))
            .collect())
    }

    pub fn changes_to(&self, new: &Self) -> Result<Value> {
        let diff = dna_blend::diff(&self.finished()?.file, &new.finished()?.file)?;
        let changes: Vec<_> =
            diff.changes.iter().map(|it| json!([it.path, it.kind, it.old, it.new, it.id])).collect();
        Ok(json!([changes, diff.notices]))
    }

    /// `text` is a new name, or the properties as pairs of a key and a list that is empty or has a value.
    pub fn edit_with(&self, job: &str, ids: &[String], text: &str, source: Option<&Self>) -> Result<Report> {
        let (id, source) =
            (ids.first().map_or("", String::as_str), source.map(|source| source.blend(true)).transpose()?);
        match (job, source) {
            ("rename", _) => self.edit(false, |blend| blend.rename(id, text)),
            ("follow rename", Some(library)) => self.edit(true, |blend| {
                blend.follow_rename(&library, id, text)?.map_or_else(|| blend.remap(&[]), Ok)
            }),
            ("properties", _) => {
                let pairs: Vec<(String, Vec<Value>)> = serde_json::from_str(text)
                    .map_err(|cause| Error::new(ErrorKind::Value, cause.to_string()))?;
                let changes: Vec<_> = pairs.into_iter().map(|(key, mut value)| (key, value.pop())).collect();
                self.with(None, |state| {
                    let owners = self.owners(state)?;
                    let edited = owners.set_properties(id, &changes)?;
                    owners.keep_properties(&edited);
                    state.editor = Editor::new(edited.file);
                    Ok((edited.changes, edited.notices))
                })
            }
            ("purge", _) => self.edit(true, Blend::purge),
            ("remove", _) => self.edit(false, |blend| blend.remove(ids)),
            ("append", Some(source)) => self.edit(true, |blend| {
                let mut edited = blend.append(&source, ids)?;
                // Only this gives the new IDs their places, which `owners` counts on.
                edited.file = Blend::new(edited.file, self.place())?.file().clone();
                Ok(edited)
            }),
            _ => Err(unknown(job)),
        }
    }

    pub fn remap_with(&self, steps: Vec<(String, OsString, OsString)>) -> Result<Report> {
        let step = |(how, a, b): (String, OsString, OsString)| match &*how {
            "prefix" => Ok(Remap::Prefix(a.to_string_lossy().into(), b.to_string_lossy().into())),
            "moved" => Ok(Remap::Moved(a.into(), b.into())),
            "find" => Ok(Remap::Find(a.into())),
            "relative" => Ok(Remap::Relative(a.into())),
            "absolute" => Ok(Remap::Absolute),
            _ => Err(unknown(&how)),
        };
        let steps = steps.into_iter().map(step).collect::<Result<Vec<_>>>()?;
        let report = self.edit(true, |blend| blend.remap(&steps))?;
        let own = self.place().parent();
        let is_rebased =
            steps.iter().any(|step| matches!(step, Remap::Relative(folder) if Some(&**folder) != own));
        self.with(None, |state| {
            state.is_rebased |= is_rebased;
            Ok(report)
        })
    }

    /// With a project it packs, and without it extracts. Without `out` it writes nothing.
    pub fn write_bundle(
        &self,
        project: Option<PathBuf>,
        out: Option<PathBuf>,
        overwrite: bool,
    ) -> Result<Written> {
        let blend = self.blend(project.is_some())?;
        let bundle = project.map_or_else(|| blend.extract(), |project| blend.pack(project))?;
        out.map_or(Ok(()), |out| bundle.write(out, overwrite, &mut || ()))?;
        Ok((
            bundle.paths().map(Into::into).collect(),
            bundle.missing.iter().map(Into::into).collect(),
            bundle.notices,
        ))
    }
}

#[pyfunction]
pub fn check(py: Python<'_>, path: PathBuf, max_size: Option<u64>) -> PyResult<String> {
    released(py, || Ok(findings(dna_blend::check(path, &options(max_size))?).to_string()))
}

#[pyfunction]
pub fn recover(
    py: Python<'_>,
    path: PathBuf,
    like: Option<PathBuf>,
    max_size: Option<u64>,
) -> PyResult<(Handle, Report)> {
    released(py, || {
        let Edited { file, changes, notices, .. } =
            dna_blend::recover(&path, like.as_deref(), &options(max_size))?;
        Ok((
            Handle::of((file, Vec::new(), None), Some(std::path::absolute(path)?), options(max_size)),
            (changes, notices),
        ))
    })
}
