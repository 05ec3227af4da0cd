//! Writes a set of files into a folder or a zip, and nowhere else.

use std::borrow::Cow;
use std::fs;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use dna_runtime::file::write_atomic_with;
use dna_runtime::internal::atomic::{Durability, Staged};
use dna_runtime::internal::inputs::Inputs;
use dna_runtime::{Error, ErrorKind, File, Result};
use zip::write::SimpleFileOptions;

use crate::members::{refused, within};

/// Files with these extensions do not get smaller in a zip.
const COMPRESSED: [&str; 12] =
    ["png", "jpg", "jpeg", "webp", "exr", "vdb", "mp4", "mov", "mkv", "mp3", "ogg", "flac"];

#[derive(Debug)]
pub(crate) enum Contents<'a> {
    CopyOf(PathBuf),
    Blend(Box<File>),
    Bytes(Cow<'a, [u8]>),
}

/// Files that are ready to be written.
#[derive(Debug)]
#[non_exhaustive]
pub struct Bundle<'a> {
    /// By their paths in it, which have only plain names. They are written in this order.
    pub(crate) files: Vec<(PathBuf, Contents<'a>)>,
    /// The files that it was made from.
    pub(crate) inputs: Vec<PathBuf>,
    /// The files that should have been among them.
    pub missing: Vec<PathBuf>,
    /// What was changed on the way, or left out.
    pub notices: Vec<String>,
}

impl Contents<'_> {
    fn write(&self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::CopyOf(path) => {
                Ok(io::copy(&mut fs::File::open(path).map_err(within(path.display()))?, out).map(drop)?)
            }
            Self::Blend(file) => file.write_to(out),
            Self::Bytes(bytes) => Ok(out.write_all(bytes)?),
        }
    }

    fn is_in(&self, path: &Path) -> Result<bool> {
        struct Comparison(BufReader<fs::File>, Vec<u8>);
        impl Write for Comparison {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.1.resize(bytes.len().min(1 << 16), 0);
                self.0.read_exact(&mut self.1)?;
                if bytes.starts_with(&self.1) {
                    Ok(self.1.len())
                } else {
                    Err(io::ErrorKind::InvalidData.into())
                }
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let mut comparison =
            Comparison(BufReader::new(fs::File::open(path).map_err(within(path.display()))?), Vec::new());
        Ok(self.write(&mut comparison).is_ok() && comparison.0.read(&mut [0])? == 0)
    }

    fn save(&self, path: &Path, durability: Durability) -> Result<()> {
        let fill = |out: &mut io::BufWriter<fs::File>| match self {
            // Between two files, the system does the copying.
            Self::CopyOf(source) => {
                Ok(io::copy(&mut fs::File::open(source).map_err(within(source.display()))?, out).map(drop)?)
            }
            _ => self.write(out),
        };
        Staged::write(path, durability, fill)?.commit()
    }
}

impl Bundle<'_> {
    /// The path of each file in it.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| &*file.0)
    }

    /// Writes it into the folder `out`, or as a zip if that ends in `.zip`, and calls `progress` after each file.
    ///
    /// A file that is there with other contents is an error, unless `overwrite`. So is always one of the inputs, and a
    /// symbolic link. Both are found before anything is written.
    pub fn write(&self, out: impl AsRef<Path>, overwrite: bool, progress: &mut dyn FnMut()) -> Result<()> {
        let (out, inputs) = (out.as_ref(), Inputs::from_iter(&self.inputs));
        let check = |path: &Path, is_same: &dyn Fn() -> Result<bool>| match fs::metadata(path) {
            Ok(_) if inputs.check(path).is_err() => {
                Err(refused(format!("{} is one of the originals", path.display())))
            }
            Ok(_) if !path.is_file() => {
                Err(refused(format!("{} is there, and is not a file", path.display())))
            }
            Ok(_) if is_same()? => Ok(None),
            Ok(_) if !overwrite => Err(refused(format!(
                "{} is there with other contents: choose another place, or overwrite it",
                path.display()
            ))),
            found => Ok(Some(found.is_ok())),
        };
        if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) && !out.is_dir() {
            check(out, &|| Ok(false))?;
            out.parent().map_or(Ok(()), fs::create_dir_all).map_err(within(out.display()))?;
            return write_atomic_with(out, |out| self.zip(out, progress));
        }
        let mut work = Vec::new();
        for (inside, contents) in &self.files {
            let parts = inside.ancestors().filter(|part| !part.as_os_str().is_empty());
            if let Some(link) = parts.map(|part| out.join(part)).find(|part| part.is_symlink()) {
                return Err(refused(format!(
                    "{} is a symbolic link, which could lead out of {}",
                    link.display(),
                    out.display()
                )));
            }
            let path = out.join(inside);
            work.push((check(&path, &|| contents.is_in(&path))?, path, contents));
        }
        fs::create_dir_all(out).map_err(within(out.display()))?;
        for (is_there, path, contents) in work {
            let place = format!("cannot write {}", path.display());
            path.parent().map_or(Ok(()), fs::create_dir_all).map_err(within(&place))?;
            match is_there {
                Some(true) => contents.save(&path, Durability::Synced)?,
                // Nothing is there that a crash could cost.
                Some(false) => contents.save(&path, Durability::Cached)?,
                None => {}
            }
            progress();
        }
        Ok(())
    }

    fn zip(&self, out: &mut dyn Write, progress: &mut dyn FnMut()) -> Result<()> {
        let (mut zip, fault) = (zip::ZipWriter::new_stream(out), |cause| Error::from(io::Error::from(cause)));
        for (inside, contents) in &self.files {
            let parts: Option<Vec<_>> = inside.iter().map(|part| part.to_str()).collect();
            let name = parts.ok_or_else(|| {
                Error::new(
                    ErrorKind::Unsupported,
                    format!("a zip needs names in UTF-8, and {} is not", inside.display()),
                )
            })?;
            let is_compressed = COMPRESSED
                .iter()
                .any(|known| inside.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)));
            let len = match contents {
                Contents::CopyOf(path) => fs::metadata(path).map_err(within(path.display()))?.len(),
                Contents::Blend(file) => file.blocks().map(|block| block.range().len() as u64 + 32).sum(),
                Contents::Bytes(bytes) => bytes.len() as u64,
            };
            // Not every reader takes a stored file whose length comes after it, so the fastest deflate stands in.
            let options =
                SimpleFileOptions::default().compression_level(Some(if is_compressed { 1 } else { 3 }));
            zip.start_file(name.join("/"), options.large_file(len >= 1 << 31)).map_err(fault)?;
            contents.write(&mut zip)?;
            progress();
        }
        zip.finish().map(drop).map_err(fault)
    }
}
