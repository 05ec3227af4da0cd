//! A motion in any of its three forms.

use dna_headers::vmd::{Encoding, Motion, parse_name_map};

/// Two keys in every section. The records are numbered bytes, so most values in them are odd ones.
fn binary() -> Vec<u8> {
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

fn texts(motion: &Motion) -> [Vec<u8>; 2] {
    let (mut json, mut csv) = (Vec::new(), Vec::new());
    motion.write_json(&mut json).unwrap();
    motion.write_csv(&mut csv).unwrap();
    [json, csv]
}

pub fn seeds() -> Vec<Vec<u8>> {
    let whole = binary();
    let first_version = [b"Vocaloid Motion Data file\0\0\0\0\0Miku\0\0\0\0\0\0", &whole[50..326]].concat();
    let [json, csv] = texts(&Motion::parse(&whole).unwrap());
    let spreadsheet = String::from_utf8_lossy(&csv).replace(',', ";").replace('.', ",");
    let utf16 = format!("\u{feff}{spreadsheet}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![whole, first_version, json, csv, spreadsheet.into(), utf16, "old,new\nleg,頭\n".into()]
}

pub fn run(bytes: &[u8]) -> bool {
    let encoding = Encoding::CP932;
    let motion = Motion::parse(bytes).inspect(|motion| {
        assert_eq!(motion.to_bytes().unwrap(), bytes);
        let [json, csv] = texts(motion);
        assert_eq!(Motion::from_json(&json, encoding).unwrap().to_bytes().unwrap(), bytes);
        assert_eq!(Motion::from_csv(&csv, encoding).unwrap().to_bytes().unwrap(), bytes);
    });
    let motion = motion.or_else(|_| Motion::from_json(bytes, encoding));
    let motion = motion.or_else(|_| Motion::from_csv(bytes, encoding));
    _ = parse_name_map(bytes, encoding);
    // Fitting curves takes far longer than parsing, so only some inputs are trimmed.
    let trims = crc32fast::hash(bytes).is_multiple_of(32);
    motion.map(|motion| edit(motion, trims)).is_ok()
}

fn edit(mut motion: Motion, trims: bool) {
    if let Ok(bytes) = motion.to_bytes() {
        Motion::parse(&bytes).unwrap();
    }
    motion.warnings().iter().for_each(|warning| _ = warning.to_string());
    let tracks = motion.tracks();
    _ = tracks.bones.first().map(|track| track.sample(7.5));
    _ = tracks.camera.as_ref().map(|track| track.sample(7.5));
    _ = tracks.light.as_ref().map(|track| track.sample(7.5));
    _ = tracks.morphs.first().map(|track| (track.sample(7.5), track.to_svg()));
    _ = (motion.merge(motion.clone()), motion.rename(&[("leg", "arm")]), motion.shift(1));
    if trims && motion.trim(3..=15).is_ok() {
        assert!(motion.last_frame() <= Some(15));
    }
}
