//! The functions that programs call.

use std::borrow::Cow;
use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use super::own::Own;
use super::{Dna, Reader, Writer, keep};
use crate::document::SaveOptions;
use crate::error::{Error, ErrorKind, Result, error};
use crate::file::{Compression, OpenOptions};
use crate::format::save::pooled::{self, ROOT, Tables};
use crate::format::save::{self as container, Header};
use crate::format::{Sink, Stream};
use crate::os::atomic;
use crate::reconstruct::Report;
use crate::reconstruct::compare::compare_with;

/// The bytes of a save file. Equal values give equal bytes.
pub fn to_vec<T: Dna>(value: &T) -> Result<Vec<u8>> {
    to_vec_with(value, SaveOptions::new())
}

/// As [`to_vec`], with compression. Such a file has no other pointer size or byte order.
pub fn to_vec_with<T: Dna>(value: &T, options: SaveOptions) -> Result<Vec<u8>> {
    let (own, mut bytes) = (Own::of::<T>()?, Vec::new());
    finish(own, lower(own, value)?, options, &mut bytes).map(|()| bytes)
}

/// Saves a value as [`write_atomic`](crate::file::write_atomic) does.
pub fn save<T: Dna>(path: impl AsRef<Path>, value: &T) -> Result<()> {
    save_with(path, value, SaveOptions::new())
}

/// As [`save`], with compression.
pub fn save_with<T: Dna>(path: impl AsRef<Path>, value: &T, options: SaveOptions) -> Result<()> {
    let own = Own::of::<T>()?;
    let writer = lower(own, value)?;
    atomic::write_atomic_with(path.as_ref(), |out| finish(own, writer, options, &mut Stream(out)))
}

fn lower<T: Dna>(own: &'static Own, value: &T) -> Result<Writer<'static>> {
    let mut writer = Writer::new(own.schema());
    writer.one(value, &mut [0; 4], own.schema().root_ty().id);
    writer.error.take().map_or(Ok(writer), Err)
}

fn finish(
    own: &'static Own,
    writer: Writer<'static>,
    options: SaveOptions,
    out: &mut dyn Sink,
) -> Result<()> {
    let header = Header { compression: options.compression_alone()?, ..Header::empty(own.schema()) };
    if writer.held.is_empty() {
        return container::pack(&header, out, &mut |out| {
            pooled::write(&header, own.schema(), &own.tables, &writer.pools, out)
        });
    }
    let (schema, pools) = keep::with_rests(own, writer)?;
    let tables = Tables::of(&schema);
    container::pack(&header, out, &mut |out| pooled::write(&header, &schema, &tables, &pools, out))
}

/// Loads what [`to_vec`] gave, in any version of the type. [`LoadOptions`] also tells what had changed.
pub fn from_slice<T: Dna>(bytes: &[u8]) -> Result<T> {
    LoadOptions::new().read(bytes, false).map(|loaded| loaded.0)
}

/// Loads what [`save`] wrote, as [`from_slice`] does.
pub fn load<T: Dna>(path: impl AsRef<Path>) -> Result<T> {
    LoadOptions::new().load(path).map(|loaded| loaded.0)
}

/// Loads a value with the report of what was defaulted, dropped or narrowed, or refuses any loss.
///
/// ```
/// let bytes = dna_runtime::to_vec(&0.1_f64)?;
/// let (value, report) = dna_runtime::LoadOptions::new().from_slice::<f32>(&bytes)?;
/// assert!(value == 0.1 && !report.is_lossless());
/// assert!(dna_runtime::LoadOptions::new().deny_loss(true).from_slice::<f32>(&bytes).is_err());
/// # Ok::<(), dna_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LoadOptions {
    deny_loss: bool,
    limits: OpenOptions,
}

impl LoadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it an error if a field is dropped or a value is narrowed. A field that a `Rest` keeps is no loss.
    pub fn deny_loss(self, deny_loss: bool) -> Self {
        Self { deny_loss, ..self }
    }

    /// As [`OpenOptions::max_decompressed`].
    pub fn max_decompressed(self, bytes: u64) -> Self {
        Self { limits: self.limits.max_decompressed(bytes), ..self }
    }

    /// As [`from_slice`].
    pub fn from_slice<T: Dna>(&self, bytes: &[u8]) -> Result<(T, Report)> {
        self.read(bytes, true)
    }

    /// As [`load`].
    pub fn load<T: Dna>(&self, path: impl AsRef<Path>) -> Result<(T, Report)> {
        let bytes = std::fs::read(&path).map_err(Error::from);
        bytes.and_then(|bytes| self.from_slice(&bytes)).map_err(|error| error.within(path.as_ref().display()))
    }

    fn read<T: Dna>(&self, bytes: &[u8], reports: bool) -> Result<(T, Report)> {
        let (own, (header, bytes)) = (Own::of::<T>()?, self.unpack(bytes)?);
        if own.tables.are_in(&header, &bytes) {
            let mut reader = Reader::new(own.schema(), pooled::read(&header, &bytes, own.schema())?);
            return reader.one(&ROOT, own.schema().root_ty().id).map(|value| (value, Report::default()));
        }
        let ways = own.ways_from(&header, &bytes)?;
        let mut reader = Reader::new(&ways.from, pooled::read(&header, &bytes, &ways.from)?);
        let value = reader.root(&ways, bytes.len())?;
        let report = reader.finish(reports)?;
        if self.deny_loss && !report.is_lossless() {
            let lost = report.changes().filter(|change| !change.kind.is_lossless());
            let lost: Vec<_> =
                lost.map(|change| format!("`{}` would be {}", change.member, change.kind)).collect();
            return Err(error!(Schema, "{}", lost.join(", ")));
        }
        Ok((value, report))
    }

    fn unpack<'a>(&self, bytes: &'a [u8]) -> Result<(Header, Cow<'a, [u8]>)> {
        if !bytes.starts_with(&container::MAGIC) {
            let is_other = crate::File::recognises(bytes);
            return Err(if is_other {
                Error::new(ErrorKind::UnknownFormat, "this is not a save file")
            } else {
                crate::format::unknown_format(bytes)
            });
        }
        let header = Header::decode(bytes)?;
        let unpacked = (header.compression != Compression::None)
            .then(|| container::unpack(bytes, self.limits.limit(bytes.len())));
        let bytes = unpacked.transpose()?.flatten().map_or(Cow::Borrowed(bytes), Cow::Owned);
        container::check_tables(&header, &bytes).map(|()| (header, bytes))
    }
}

/// Panics if `T` would no longer read, in full, every file of the version that the baseline at `path` describes.
///
/// ```no_run
/// # #[derive(dna_runtime::Dna)] struct World;
/// dna_runtime::assert_baseline::<World>("tests/world.sdna");
/// ```
///
/// The baseline is any save file of that version. If there is none, this writes one with the types alone, and
/// panics so that it gets committed. To accept a change, delete the file and run the test again.
#[track_caller]
pub fn assert_baseline<T: Dna>(path: impl AsRef<Path>) {
    let (path, name) = (path.as_ref(), path.as_ref().display());
    match baseline_losses(Own::of::<T>(), path) {
        Ok(Some(losses)) => assert!(
            losses.is_empty(),
            "the types have changed since {name}:\n{losses}undo that, or accept it by deleting the file"
        ),
        Ok(None) => panic!("there was no baseline, so {name} has been written: commit it"),
        Err(error) => panic!("cannot check against {name}: {error}"),
    }
}

fn baseline_losses(own: Result<&Own>, path: &Path) -> Result<Option<String>> {
    let own = own?;
    if !path.try_exists()? {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let header = Header::empty(own.schema());
        return atomic::write_atomic_with(path, |out| {
            pooled::write(&header, own.schema(), &own.tables, &Default::default(), &mut Stream(out))
        })
        .map(|()| None);
    }
    let old = crate::File::open(path)?.schema().clone();
    if old.forms().is_none() {
        return Err(error!(Unsupported, "it was not saved from `#[derive(Dna)]` types"));
    }
    let losses = compare_with(&old, own.schema(), &|owner, old| own.argument(owner, old))?
        .into_iter()
        .filter(|change| change.is_loss);
    Ok(Some(
        losses
            .map(|change| {
                format!("  `{}` is {} ({}): {}\n", change.path, change.kind, change.detail, change.effect)
            })
            .collect(),
    ))
}
