//! The result of reading a set of headers, and the summary of writing it out.

use std::fmt;
use std::path::{Path, PathBuf};

use super::formats::{self, Format, Output};
use super::{depfile, files};
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Error};
use crate::dna::Generated;
use crate::rna::Rna;
use crate::rules::{BlenderVersion, Rules};

/// Headers that were read and laid out without error. [`Builder::load`](super::Builder::load) makes one.
///
/// ```
/// let dna = makesdna::Builder::new().header_text("a.h", "struct Light { float power; };").load()?;
/// assert!(dna.render(makesdna::Output::Bin)?.starts_with(b"SDNA"));
/// # Ok::<(), makesdna::Error>(())
/// ```
pub struct Dna {
    pub(super) generated: Generated,
    pub(super) rna: Option<Rna>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) depfile: Option<PathBuf>,
}

impl Dna {
    /// The tables, as the generated `schema()` will return them.
    pub fn schema(&self) -> &dna_runtime::Schema {
        &self.generated.tables
    }

    /// The tables together with the headers' docs.
    pub fn catalog(&self) -> Catalog {
        Catalog::of(&self.generated)
    }

    /// The names that the tables have for the structs of [`Builder::only`](super::Builder::only).
    pub fn chosen(&self) -> impl Iterator<Item = &str> {
        self.generated.layout.chosen.iter().map(|&index| self.generated.layout.names[index].as_str())
    }

    /// What looked wrong, but did not stop the run.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The Blender release whose rules were followed, if any.
    pub fn blender(&self) -> Option<BlenderVersion> {
        match self.generated.rules {
            Rules::Blender(release) => Some(release.version),
            Rules::Native => None,
        }
    }

    /// Every file and folder that the result depends on. A file that was looked for and missing has its folder here.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.generated.sources.watched
    }

    /// The contents of one output file.
    pub fn render(&self, output: Output) -> Result<Vec<u8>, Error> {
        let is_odd = |path: &&PathBuf| {
            let whole = std::path::absolute(path).unwrap_or_default();
            path.extension().is_some_and(|it| it != "rs" && it != "txt")
                && whole.to_string_lossy().contains(|letter: char| letter == '"' || letter.is_control())
        };
        if let Some(path) =
            self.inputs().iter().find(is_odd).filter(|_| matches!(output, Output::Verify | Output::Defaults))
        {
            return Err(Error::new(format!(
                "{path:?} has a quote or a control character, so C cannot include it"
            )));
        }
        formats::render(&self.generated, self.rna.as_ref(), output)
    }

    /// Writes these formats into `folder`, under their usual names.
    pub fn write(&self, folder: impl AsRef<Path>, formats: &[Format]) -> Result<Summary, Error> {
        self.write_files(&self.paths(folder.as_ref(), formats))
    }

    /// Writes each output to its own path: all of them or none, and only those that changed.
    ///
    /// A path that is one of the inputs, under any name, is an error.
    pub fn write_files(&self, outputs: &[(Output, PathBuf)]) -> Result<Summary, Error> {
        files::check_distinct(outputs.iter().map(|output| &output.1).chain(&self.depfile), self.inputs())?;
        let mut files = self.render_files(outputs)?;
        if let Some(path) = &self.depfile {
            files.push((
                path.clone(),
                depfile::render(outputs.iter().map(|output| &output.1), self.inputs())?,
            ));
        }
        let changed = files::write_all(&files)?;
        files.truncate(outputs.len());
        Ok(Summary {
            schema: self.schema().clone(),
            rules: self.generated.rules,
            rna_counts: self.rna.as_ref().map(Rna::counts),
            outputs: files.into_iter().map(|file| file.0).zip(changed).collect(),
            warnings: self.warnings.clone(),
        })
    }

    /// The files in `folder` that [`Dna::write`] would change. Nothing is written.
    pub fn stale(&self, folder: impl AsRef<Path>, formats: &[Format]) -> Result<Vec<PathBuf>, Error> {
        let files = self.render_files(&self.paths(folder.as_ref(), formats))?;
        Ok(files.into_iter().filter(|file| !files::is_current(file)).map(|file| file.0).collect())
    }

    fn paths(&self, folder: &Path, formats: &[Format]) -> Vec<(Output, PathBuf)> {
        let mut outputs: Vec<_> = formats.iter().flat_map(|format| format.outputs()).copied().collect();
        outputs.sort();
        outputs.dedup();
        outputs.into_iter().map(|output| (output, folder.join(output.file_name()))).collect()
    }

    fn render_files(&self, outputs: &[(Output, PathBuf)]) -> Result<Vec<files::File>, Error> {
        let render = |output, path: &Path| {
            // A `dna.json` remembers the members of the one that it is written over.
            let earlier = (output == Output::Json && path.is_file())
                .then(|| std::fs::read(path).ok().map(crate::source::decode))
                .flatten();
            match earlier.and_then(|text| Catalog::from_json(&text).ok()) {
                Some(earlier) => Ok(self.catalog().succeeding(&earlier).to_json().into()),
                None => self.render(output),
            }
        };
        outputs.iter().map(|(output, path)| Ok((path.clone(), render(*output, path)?))).collect()
    }
}

impl fmt::Debug for Dna {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Dna").field(&**self.schema()).finish()
    }
}

/// What a run produced. `Display` gives the counts, the pointer length and the output paths.
#[derive(Clone, Debug)]
pub struct Summary {
    schema: dna_runtime::Schema,
    rules: Rules,
    rna_counts: Option<[usize; 3]>,
    outputs: Vec<(PathBuf, bool)>,
    warnings: Vec<Diagnostic>,
}

impl Summary {
    /// The tables that were generated.
    pub fn schema(&self) -> &dna_runtime::Schema {
        &self.schema
    }

    /// The path of each output.
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.outputs.iter().map(|output| output.0.as_path())
    }

    /// The outputs that had to be written, because they were missing or had other contents.
    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        self.outputs.iter().filter(|output| output.1).map(|output| output.0.as_path())
    }

    /// What looked wrong, but did not stop the run.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sdna = &self.schema;
        write!(
            f,
            "{} names, {} types, {} structs",
            sdna.names().len(),
            sdna.types().len(),
            sdna.structs().len()
        )?;
        write!(f, "; pointer length {}, {}-endian", sdna.pointer_len(), sdna.endian())?;
        if let Rules::Blender(release) = self.rules {
            write!(f, "; rules of Blender {}", release.version)?;
        }
        if let Some([structs, properties, functions]) = self.rna_counts {
            write!(f, "\nRNA: {structs} structs, {properties} properties, {functions} functions")?;
        }
        self.outputs.iter().try_for_each(|(path, changed)| {
            write!(f, "\n{} {}", if *changed { "wrote" } else { "unchanged" }, path.display())
        })
    }
}
