//! Headers, compression and damage.

use std::io::Write;

use dna_runtime::file::{Compression, OpenOptions};
use dna_runtime::{ErrorKind, File};
use makesdna_tests::blend_writer::{FLAVOURS, sample};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Frames of 100 bytes, and their seek table.
fn zstd_frames(bytes: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let frames: Vec<_> =
        bytes.chunks(100).map(|plain| (zstd::bulk::compress(plain, 1).unwrap(), plain.len())).collect();
    let sizes = frames.iter().flat_map(|(packed, plain)| [packed.len(), *plain]);
    let words = [0x184d_2a5e, 8 * frames.len() + 9].into_iter().chain(sizes).chain([frames.len()]);
    let table =
        words.flat_map(|word| (word as u32).to_le_bytes()).chain([0, 0xb1, 0xea, 0x92, 0x8f]).collect();
    (frames.into_iter().flat_map(|frame| frame.0).collect(), table)
}

#[test]
fn every_header_gives_its_version_and_target() {
    for (file, flavour) in crate::files().zip(FLAVOURS) {
        assert_eq!(
            (file.version(), file.schema().pointer_size(), file.schema().endian()),
            (flavour.version, flavour.pointer_size, flavour.endian)
        );
        assert_eq!(
            file.blocks().filter(|block| block.is_top_level()).map(|block| block.code()).collect::<Vec<_>>(),
            ["REND", "OB", "OB", "ME", "ME", "DNA1"]
        );
    }
}

#[test]
fn compressed_files_open_and_are_saved_compressed_the_same_way() {
    let plain = sample(FLAVOURS[3]);
    let (frames, table) = zstd_frames(&plain);
    let mut wrong_table = table.clone();
    wrong_table[12] += 1;
    for (packed, kind) in [
        (gzip(&plain), Compression::Gzip),
        ([&frames[..], &table].concat(), Compression::Zstd),
        ([&frames[..], &wrong_table].concat(), Compression::Zstd),
        (frames, Compression::Zstd),
    ] {
        let mut file = File::from_bytes(&packed).unwrap();
        assert_eq!(file.to_bytes().unwrap(), packed);
        [7, -2].into_iter().for_each(|flag| _ = file.set("Object[0].flag", flag).unwrap());
        let again = File::from_vec(file.to_bytes().unwrap()).unwrap();
        assert_eq!((again.decompressed(), again.compression()), (&plain[..], kind));
        let limited = |limit| OpenOptions::new().max_decompressed(limit).from_vec(packed.clone());
        assert_eq!(limited(plain.len() as u64 - 2).unwrap_err().kind(), ErrorKind::Limit);
        assert!(limited(plain.len() as u64 + 1).is_ok());
    }
}

#[test]
fn every_truncation_is_an_error_with_an_offset() {
    for bytes in [sample(FLAVOURS[0]), sample(FLAVOURS[1]), sample(FLAVOURS[4]), gzip(&sample(FLAVOURS[3]))] {
        let end = bytes.windows(4).rposition(|code| code == b"ENDB").unwrap_or(bytes.len());
        for len in 0..end {
            let error = File::from_bytes(&bytes[..len]).unwrap_err();
            assert!(error.offset().is_some_and(|offset| offset <= len as u64), "at {len}: {error}");
        }
    }
}

#[test]
fn a_missing_end_is_a_warning_and_zeros_after_the_end_are_nothing() {
    for (plain, end) in [(sample(FLAVOURS[3]), 24), (sample(FLAVOURS[4]), 32)] {
        let (frames, table) = zstd_frames(&plain);
        let padded = [plain.clone(), gzip(&plain), [&frames[..], &table].concat(), frames]
            .map(|bytes| ([bytes, vec![0; 512]].concat(), 0));
        for (bytes, warnings) in
            padded.into_iter().chain([1, end].map(|cut| (plain[..plain.len() - cut].to_vec(), 1)))
        {
            let file = File::from_bytes(&bytes).unwrap();
            assert_eq!(
                (file.warnings().len(), file.blocks().len(), file.to_bytes().unwrap()),
                (warnings, 14, bytes)
            );
        }
        assert!(File::from_vec([gzip(&plain), vec![0, 0, 1]].concat()).is_err());
    }
}

#[test]
fn bad_files_are_named_for_what_they_are() {
    let edited = |at: usize, bytes: &[u8]| {
        let mut file = sample(FLAVOURS[4]);
        file[at..][..bytes.len()].copy_from_slice(bytes);
        file
    };
    let object = 17 + 32 + 4;
    for (bytes, kind, words) in [
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), ErrorKind::UnknownFormat, "Git LFS"),
        (b"\x89PNG\r\n\x1a\n".to_vec(), ErrorKind::UnknownFormat, "wrong magic"),
        (gzip(&[0; 5000]), ErrorKind::UnknownFormat, "inside the gzip stream"),
        (edited(7, b"21"), ErrorKind::Unsupported, "future"),
        (edited(10, b"02"), ErrorKind::Unsupported, "future"),
        (edited(object + 4, &[0xff; 2]), ErrorKind::Damaged, "at byte 53: a block has struct index 65535"),
        (edited(object + 16, &[0xff; 8]), ErrorKind::Damaged, "at byte 53: truncated or damaged: block `OB"),
        (edited(object + 24, &[0xff; 8]), ErrorKind::Damaged, "at byte 53: a count of"),
    ] {
        let error = File::from_vec(bytes).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
    let error = File::from_vec(edited(object + 24, &[2])).unwrap().get("Object[0]").unwrap_err();
    assert!(error.to_string().contains("a count of 2"), "{error}");
}

#[test]
#[ignore = "compresses 544 MB twice"]
fn a_gzip_file_that_packs_too_well_is_saved_so_that_it_opens_with_the_default_limit()
-> dna_runtime::Result<()> {
    let packed = gzip(&[sample(FLAVOURS[0]), vec![0; 544_000_000]].concat());
    assert!(File::from_bytes(&packed).is_err());
    let mut file = OpenOptions::new().max_decompressed(1 << 30).from_vec(packed)?;
    file.set("Object[0].loc[0]", 7.5)?;
    let saved = file.to_bytes()?;
    assert!(saved.len() > 17_000_000 && File::from_bytes(&saved)?.get("Object[0].loc[0]")?.as_f64()? == 7.5);
    Ok(())
}
