//! Damage is noticed, and a save that does not finish leaves the old file.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use dna_runtime::document::SaveOptions;
use dna_runtime::file::Compression;
use dna_runtime::{Document, Result};

use crate::builds::{new_game, v1, v3};

#[test]
fn every_truncation_and_every_flipped_byte_is_an_error() -> Result<()> {
    for compression in [Compression::None, Compression::Zstd] {
        let mut bytes = new_game()?.to_bytes_with(SaveOptions::new().compression(compression))?;
        let open = |bytes: &[u8]| Document::from_bytes(bytes, v3::schema());
        for at in 0..bytes.len() {
            assert!(open(&bytes[..at]).is_err(), "cut to {at}");
            for flip in [0x01, 0x80, 0xff] {
                bytes[at] ^= flip;
                assert!(open(&bytes).is_err(), "byte {at} ^ {flip}");
                bytes[at] ^= flip;
            }
        }
        assert!(open(&bytes).is_ok() && open(&[&bytes[..], &[0]].concat()).is_err());
    }
    Ok(())
}

#[test]
fn a_killed_save_leaves_the_old_or_the_new_file() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("a.sdna");
    for round in 0..40 {
        let mut child =
            Command::new(env!("CARGO_BIN_EXE_save_forever")).arg(&path).stdout(Stdio::piped()).spawn()?;
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new())?;
        thread::sleep(Duration::from_micros(round * 7919 % 20_000));
        child.kill()?;
        child.wait()?;
        let doc = Document::open(&path, dna_headers::dna::schema())?;
        let numbers = doc.get(doc.root::<[u32]>()?)?;
        assert!(numbers.len() == 1 << 18 && numbers.iter().all(|&number| number == doc.version()));
    }
    Ok(())
}

#[test]
fn a_save_that_is_refused_leaves_the_old_file_and_nothing_else() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (path, mut doc) = (folder.path().join("a.sdna"), new_game()?);
    doc.save(&path)?;
    let before = fs::read(&path)?;
    assert!(doc.save(folder.path().join("missing/a.sdna")).unwrap_err().to_string().contains("missing"));
    doc.alloc(v1::Item::default());
    assert!(doc.save(&path).is_err());
    assert_eq!((fs::read(&path)?, fs::read_dir(folder.path())?.count()), (before, 1));
    Ok(())
}

/// The system refuses the write after some hundred kilobytes of a megabyte, as a full disk would.
#[cfg(unix)]
#[test]
fn a_save_that_fails_while_writing_leaves_the_old_file_and_nothing_else() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("a.sdna");
    fs::write(&path, "old")?;
    let limited = r#"trap '' XFSZ && ulimit -f 400 && exec "$0" "$1""#;
    let output =
        Command::new("sh").args(["-c", limited, env!("CARGO_BIN_EXE_save_forever")]).arg(&path).output()?;
    assert!(String::from_utf8_lossy(&output.stderr).contains("File too large"), "{output:?}");
    assert_eq!((fs::read(&path)?, fs::read_dir(folder.path())?.count()), (b"old".into(), 1));
    Ok(())
}

#[test]
fn an_error_of_the_system_is_the_source() {
    use std::error::Error;
    let kind = |error: &dyn Error| error.source()?.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    let errors: [Box<dyn Error>; 4] = [
        Document::open("no such file", v3::schema()).unwrap_err().into(),
        dna_runtime::file::write_atomic("no such folder/a", b"").unwrap_err().into(),
        dna_headers::vmd::Motion::open("no such file").unwrap_err().into(),
        makesdna::Builder::new().header("no such file.h").load().unwrap_err().into(),
    ];
    assert_eq!(errors.map(|error| kind(&*error)), [Some(std::io::ErrorKind::NotFound); 4]);
}

#[test]
fn what_packs_too_well_still_opens_with_the_default_limit() -> Result<()> {
    let mut doc = Document::new(v3::schema());
    let zeros = doc.alloc_array(&vec![0_u64; 68_000_000]);
    doc.set_root(zeros);
    let saved = doc.to_bytes_with(SaveOptions::new().compression(Compression::Zstd))?;
    let doc = Document::from_bytes(&saved, v3::schema())?;
    assert!(doc.get(doc.root::<[u64]>()?)?.len() == 68_000_000 && saved.len() < 18_000_000);
    Ok(())
}

#[cfg(unix)]
#[test]
fn saving_keeps_permissions_and_links() -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir()?;
    let (path, link) = (folder.path().join("a.sdna"), folder.path().join("link.sdna"));
    fs::write(&path, "old")?;
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640))?;
    symlink(&path, &link)?;
    new_game()?.save(&link)?;
    assert_eq!((fs::metadata(&path)?.permissions().mode() & 0o777, link.is_symlink()), (0o640, true));
    assert_eq!(fs::read(&path)?, new_game()?.to_bytes()?);
    Ok(())
}

#[cfg(unix)]
#[test]
fn saving_keeps_the_owner_follows_a_dangling_link_and_refuses_a_read_only_file() -> Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    let (folder, doc) = (tempfile::tempdir()?, new_game()?);
    let [path, link, hard, ring] = ["a.sdna", "link", "hard", "ring"].map(|name| folder.path().join(name));
    symlink("a.sdna", &link)?;
    doc.save(&link)?;
    assert_eq!((link.is_symlink(), fs::read(&path)?), (true, doc.to_bytes()?));

    // Only root can give the file away. For anyone else it must stay theirs.
    _ = chown(&path, Some(1234), Some(5678));
    let owner = || fs::metadata(&path).map(|metadata| (metadata.uid(), metadata.gid()));
    let before = owner()?;
    fs::write(&path, "old")?;
    fs::hard_link(&path, &hard)?;
    doc.save(&path)?;
    assert_eq!((owner()?, fs::read(&hard)?), (before, b"old".into()));

    fs::set_permissions(&hard, fs::Permissions::from_mode(0o444))?;
    symlink("ring", &ring)?;
    assert!(doc.save(&hard).unwrap_err().to_string().contains("read-only") && doc.save(&ring).is_err());
    assert_eq!((fs::read(&hard)?, ring.is_symlink()), (b"old".into(), true));
    Ok(())
}
