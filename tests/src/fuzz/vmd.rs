//! A motion as VMD, read, recovered and edited.

use dna_headers::vmd::{Encoding, Motion, Tolerance};

/// Two keys in every section. The records are numbered bytes, so most values in them are odd ones.
pub fn binary() -> Vec<u8> {
    let mut bytes = b"Vocaloid Motion Data 0002\0\0\0\0\0Miku".to_vec();
    bytes.resize(50, 0);
    for (name, rest) in [(15, 92), (15, 4), (0, 57), (0, 24), (0, 5)] {
        bytes.extend(2_u32.to_le_bytes());
        for frame in [0_u32, 20] {
            bytes.extend(&b"\x83\x5a\x83\x93,\"a\0\xfd\0\0\0\0\0\0"[..name]);
            bytes.extend(frame.to_le_bytes());
            bytes.extend((0..rest).map(|index| index + frame as u8));
        }
    }
    bytes.extend(b"\x01\0\0\0\x09\0\0\0\x01\x01\0\0\0leg\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01");
    bytes
}

pub fn texts(motion: &Motion) -> [Vec<u8>; 2] {
    let (mut json, mut csv) = (Vec::new(), Vec::new());
    motion.write_json(&mut json).unwrap();
    motion.write_csv(&mut csv).unwrap();
    [json, csv]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let whole = binary();
    let first_version = [b"Vocaloid Motion Data file\0\0\0\0\0Miku\0\0\0\0\0\0", &whole[50..326]].concat();
    let reports: [&[u8]; 2] = [
        include_bytes!("../../fixtures/vmd/small.vmd"),
        include_bytes!("../../fixtures/vmd/camera_count_too_high.vmd"),
    ];
    [whole, first_version].into_iter().chain(reports.map(Vec::from)).collect()
}

pub fn assert_comes_back(bytes: &[u8]) {
    let motion = Motion::parse(bytes).unwrap();
    assert_eq!(motion.to_bytes().unwrap(), bytes);
    let [json, csv] = texts(&motion);
    serde_json::from_slice::<serde_json::Value>(&json).unwrap();
    assert_eq!(Motion::from_json(&json, Encoding::CP932).unwrap().to_bytes().unwrap(), bytes);
    assert_eq!(Motion::from_csv(&csv, Encoding::CP932).unwrap().to_bytes().unwrap(), bytes);
}

pub fn run(bytes: &[u8]) -> bool {
    let recovered = Motion::recover(bytes).map(|motion| Motion::parse(&motion.to_bytes().unwrap()).unwrap());
    let Ok(motion) = Motion::parse(bytes) else { return false };
    recovered.unwrap();
    assert_comes_back(bytes);
    motion.warnings().iter().for_each(|warning| super::headers::assert_printable(&warning.to_string()));
    // Fitting curves takes far longer than parsing, so only some inputs are trimmed and reduced.
    edit(motion, crc32fast::hash(bytes).is_multiple_of(32));
    true
}

fn counts(motion: &Motion) -> [usize; 2] {
    let tracks = motion.tracks();
    [tracks.bones.len() + tracks.morphs.len(), tracks.bones.iter().map(|track| track.keys().len()).sum()]
}

fn edit(mut motion: Motion, fits_curves: bool) {
    let (tracks, before) = (motion.tracks(), counts(&motion));
    assert!(tracks.morphs.first().is_none_or(|track| track.to_svg().ends_with("</svg>\n")));
    if let Ok(parts) = motion.split(2 * before[0] + 8) {
        let mut whole = Motion::default();
        whole.merge_all(parts.map(|part| part.motion)).unwrap();
        assert_eq!(counts(&whole), before);
    }
    motion.merge(motion.clone()).unwrap();
    assert_eq!(counts(&motion), before);
    if fits_curves {
        let worst = motion.reduce(Tolerance::default()).unwrap();
        assert!(worst.distance.is_none_or(|worst| worst.error <= Tolerance::default().distance));
        motion.trim(3..=15).unwrap();
        assert!(motion.last_frame() <= Some(15) && counts(&motion)[0] == before[0]);
    }
    if motion.append(motion.clone()).is_ok() {
        assert_eq!(counts(&motion)[0], before[0]);
    }
}
