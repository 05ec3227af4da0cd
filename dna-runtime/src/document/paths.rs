//! Paths into a document. They see every edit, and the members that the program does not know.

use super::Document;
use crate::Result;
use crate::file::File;
use crate::value::{Selection, Value, ValueRef};

impl Document {
    /// The value at a path, as [`File::get`] gives it.
    ///
    /// ```
    /// # fn double(doc: &mut dna_runtime::Document) -> dna_runtime::Result<()> {
    /// let ratio = doc.value("Clock[0].main.ratio")?.as_f64()?;
    /// doc.set("Clock[0].spares[*].ratio", 2.0 * ratio)?;
    /// # Ok(()) }
    /// ```
    pub fn value(&self, path: &str) -> Result<ValueRef<'_>> {
        self.select(path)?.one()
    }

    /// As [`Document::value`], for a path that may have `[*]`.
    pub fn select<'p>(&self, path: &'p str) -> Result<Selection<'_, 'p>> {
        self.settled()?.select(None, path, &mut ())
    }

    /// As [`File::set`].
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<usize> {
        self.store_mut()?.set(None, path, &value.into())
    }

    /// As [`File::push`].
    pub fn push(&mut self, path: &str, value: impl Into<Value>) -> Result<()> {
        self.store_mut()?.append(None, path, &value.into())
    }

    /// As [`File::remove`].
    pub fn remove(&mut self, path: &str) -> Result<()> {
        self.store_mut()?.remove(path)
    }

    /// The document as it is now, for code that takes a [`File`]. The two share all that neither changes afterwards.
    pub fn to_file(&self) -> Result<File> {
        self.can_save()?;
        Ok(File::with(self.settled()?.clone(), self.origin.clone()))
    }
}
