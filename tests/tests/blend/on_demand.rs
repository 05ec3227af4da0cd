//! Files that are read only as far as they are needed.

use std::fs;
use std::path::{Path, PathBuf};

use dna_runtime::document::SaveOptions;
use dna_runtime::file::{Compression, OpenOptions};
use dna_runtime::{Document, ErrorKind, File, Result};
use makesdna_tests::json;

use crate::files;
use crate::typed::patch::{self, Object};

const COUNT: usize = 1 << 20;

/// A file whose cube has 4 MB of weights, each its own position.
fn large(folder: &Path, compression: Compression) -> Result<PathBuf> {
    let mut doc = Document::from_file(files().nth(3).unwrap(), patch::schema())?;
    let (cube, path) = (doc.all::<Object>()?[0], folder.join("a.blend"));
    let mut weights = doc.array_mut(doc.get(cube)?.weights)?;
    weights.truncate(0);
    weights.extend_from_slice(&Vec::from_iter((0..COUNT).map(|at| at as f64)));
    doc.save_with(&path, SaveOptions::new().compression(compression)).map(|()| path)
}

fn open(path: &Path) -> Result<File> {
    OpenOptions::new().on_demand(true).open(path)
}

#[test]
fn it_reads_and_edits_as_a_file_in_memory_does() -> Result<()> {
    for compression in [Compression::None, Compression::Zstd, Compression::Gzip] {
        let folder = tempfile::tempdir()?;
        let path = large(folder.path(), compression)?;
        let mut both = [open(&path)?, File::open(&path)?];
        for file in &mut both {
            assert_eq!(file.to_bytes()?, fs::read(&path)?);
            file.set("Object[0].weights[16384]", -1)?;
            file.set("Object[1].note", "added")?;
            let values = ["weights[16383]", "weights[16384]", "weights[1048575]", "data.mvert[1].co"];
            assert_eq!(
                values.map(|path| json(file.select(&format!("Object[0].{path}")))),
                ["16383.0", "-1.0", "1048575.0", "[3.0, 4.0, 5.0]"]
            );
        }
        let [lazy, whole] = &both;
        assert!(json(lazy.select("Object[*].weights")) == json(whole.select("Object[*].weights")));
        assert!(
            lazy.get("Object[0].weights")?.follow()?.bytes()
                == whole.get("Object[0].weights")?.follow()?.bytes()
        );
        lazy.save(&path)?;
        assert!(
            File::open(&path)?.decompressed() == whole.decompressed()
                && lazy.decompressed() == whole.decompressed()
        );
    }
    Ok(())
}

#[test]
fn only_the_frames_that_are_needed_are_decompressed() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = OpenOptions::new()
        .on_demand(true)
        .max_decompressed(3 << 20)
        .open(large(folder.path(), Compression::Zstd)?)?;
    assert_eq!(file.get("Object[0].weights[500000]")?.as_f64()?, 500_000.0);
    assert_eq!(file.get("Object[0].weights")?.follow()?.try_bytes().unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_file_that_shrinks_or_changes_while_it_is_open_gives_an_error() -> Result<()> {
    for (compression, shrinks) in [
        (Compression::None, true),
        (Compression::None, false),
        (Compression::Zstd, true),
        (Compression::Zstd, false),
    ] {
        let folder = tempfile::tempdir()?;
        let path = large(folder.path(), compression)?;
        let (file, other) = (open(&path)?, fs::OpenOptions::new().write(true).open(&path)?);
        if shrinks { other.set_len(100) } else { other.set_modified(std::time::UNIX_EPOCH) }?;
        for error in [
            file.get("Object[0].weights[500000]").unwrap_err(),
            file.save(folder.path().join("b.blend")).unwrap_err(),
        ] {
            assert!(
                error.kind() == ErrorKind::Io && error.to_string().contains("changed while it was open"),
                "{error}"
            );
        }
    }
    Ok(())
}
