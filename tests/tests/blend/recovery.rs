//! What is left of a damaged file.

use std::io::Write;

use dna_blend::Blend;
use dna_runtime::file::OpenOptions;
use dna_runtime::{File, Result};
use makesdna_tests::blend_writer::{FLAVOURS, shot, with_paths};

fn salvaged(bytes: &[u8], donors: Vec<File>) -> Result<(Vec<String>, String)> {
    let file = OpenOptions::new().salvage(bytes, donors)?;
    Ok((Blend::new(file.clone(), "a.blend")?.ids(), file.warnings().join("\n")))
}

#[test]
fn every_cut_keeps_the_ids_before_it_whole() -> Result<()> {
    let donors = || FLAVOURS.map(|flavour| File::from_vec(shot(flavour)).unwrap()).to_vec();
    for (whole, all) in donors().into_iter().map(|whole| (whole, donors())) {
        let (bytes, ids) = (whole.decompressed(), Blend::new(whole.clone(), "a.blend")?.ids());
        assert_eq!(salvaged(bytes, vec![])?, (ids.clone(), String::new()));
        let mut kept = 0;
        for len in (20..bytes.len()).step_by(7) {
            let file = OpenOptions::new().salvage(&bytes[..len], all.clone())?;
            let blend = Blend::new(file, "a.blend")?;
            assert!(ids.starts_with(&blend.ids()) && blend.ids().len() >= kept, "{len}");
            kept = blend.ids().len();
            let parts = |file: &File| {
                file.blocks()
                    .filter(|block| block.code().len() == 2)
                    .map(|id| id.parts().count())
                    .take(kept)
                    .collect::<Vec<_>>()
            };
            assert_eq!(parts(blend.file()), parts(&whole), "{len}");
        }
        assert_eq!(kept, ids.len());
        assert!(salvaged(&bytes[..400], vec![]).unwrap_err().to_string().contains("DNA1 block is missing"));
    }
    Ok(())
}

#[test]
fn a_damaged_header_costs_only_its_id() -> Result<()> {
    let mut bytes = shot(FLAVOURS[3]);
    let driver = File::from_bytes(&bytes)?
        .blocks()
        .find(|block| block.type_name() == "ChannelDriver")
        .unwrap()
        .range();
    bytes[driver.start - 24..driver.start].fill(0xff);
    let (ids, said) = salvaged(&bytes, vec![])?;
    assert!(
        ids.len() == 7 && !ids.contains(&"Object/Crate".into()) && said.contains("Object/Crate is lost"),
        "{ids:?} {said}"
    );
    Ok(())
}

#[test]
fn converted_line_endings_are_recognised() -> Result<()> {
    let lines = "line\n".repeat(20);
    let bytes = with_paths(&[("a", &format!("packed:{lines}"))]);
    let with_returns: Vec<_> =
        bytes.iter().flat_map(|&byte| if byte == b'\n' { vec![b'\r', byte] } else { vec![byte] }).collect();
    let file = OpenOptions::new().salvage(&with_returns, [])?;
    assert!(
        file.warnings()[0].contains("from LF to CR LF")
            && dna_blend::diff(&File::from_vec(bytes)?, &file)?.changes.is_empty()
    );

    let bytes = with_paths(&[("a", &format!("packed:{lines}\r\n")), ("b", "//b.png")]);
    let without: Vec<_> =
        (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| bytes[at]).collect();
    let (ids, said) = salvaged(&without, vec![])?;
    assert!(
        said.contains("from CR LF to LF") && ids == ["Material/a", "Material/b", "Image/b"],
        "{ids:?} {said}"
    );
    Ok(())
}

#[test]
fn a_compressed_file_gives_what_can_be_trusted() -> Result<()> {
    let bytes = shot(FLAVOURS[4]);
    let (whole, rock) =
        (File::from_bytes(&bytes)?, bytes.windows(6).position(|name| name == b"MERock").unwrap());
    let mut frames = [&bytes[..rock], &bytes[rock..rock + 100], &bytes[rock + 100..]]
        .map(|part| zstd::encode_all(part, 1).unwrap());
    frames[1][4..].fill(0xff);
    let (ids, _) = salvaged(&frames.concat(), vec![])?;
    assert!(ids.len() == 7 && !ids.contains(&"Mesh/Rock".into()), "{ids:?}");

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&bytes)?;
    let mut gzip = gzip.finish()?;
    assert_eq!(salvaged(&gzip[..gzip.len() - 50], vec![whole.clone()])?.0.len(), 8);
    let checksum = gzip.len() - 8;
    gzip[checksum] ^= 1;
    assert!(salvaged(&gzip, vec![whole]).unwrap_err().to_string().contains("none of it can be trusted"));
    Ok(())
}

#[test]
fn a_length_or_count_as_large_as_its_field_costs_only_the_ids_around_it() -> Result<()> {
    let whole = File::from_vec(shot(FLAVOURS[4]))?;
    let count = Blend::new(whole.clone(), "a.blend")?.ids().len();
    for block in whole.blocks().filter(|block| matches!(block.code(), "DNA1" | "OB" | "GLOB")) {
        // A wide header ends with a length and a count of 8 bytes each.
        for fields in [0..8, 8..16, 0..16] {
            let mut bytes = whole.decompressed().to_vec();
            bytes[block.range().start - 16..][fields].fill(0xff);
            let (ids, said) = salvaged(&bytes, vec![whole.clone()])?;
            // A header that cannot be read may be that of a part of the ID before it.
            assert!(ids.len() + 2 >= count, "{}: {ids:?} {said}", block.code());
        }
    }
    Ok(())
}
