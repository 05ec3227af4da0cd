//! Files put together byte by byte, so that they do not depend on the structs under test.

use dna_headers::vmd::{Encoding, Motion};

/// `センター` in CP932.
pub const CENTER: &[u8] = b"\x83\x5a\x83\x93\x83\x5e\x81\x5b";

pub fn field(text: &[u8], len: usize) -> Vec<u8> {
    text.iter().copied().chain(std::iter::repeat(0)).take(len).collect()
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn section(records: &[Vec<u8>]) -> Vec<u8> {
    [(records.len() as u32).to_le_bytes().to_vec(), records.concat()].concat()
}

pub fn bone(name: &[u8], frame: u32, pose: [f32; 7], curves: &[u8]) -> Vec<u8> {
    [field(name, 15), frame.to_le_bytes().into(), floats(&pose), field(curves, 64)].concat()
}

pub fn morph(name: &[u8], frame: u32, weight: f32) -> Vec<u8> {
    [field(name, 15), frame.to_le_bytes().into(), floats(&[weight])].concat()
}

pub fn short_camera(frame: u32, distance: f32) -> Vec<u8> {
    [frame.to_le_bytes().into(), floats(&[distance, 0.0, 10.0, 0.0, 0.1, 0.2, 0.3]), vec![20, 107, 30, 97]]
        .concat()
}

pub fn camera(frame: u32, distance: f32) -> Vec<u8> {
    [short_camera(frame, distance), [20, 107, 20, 107].repeat(5), vec![45, 0, 0, 0, 0]].concat()
}

/// The header and six sections, with every oddity that real files have.
pub fn parts() -> [Vec<u8>; 7] {
    let odd_table: Vec<u8> = (1..=64).collect();
    let odd_floats =
        [-0.0, f32::from_bits(0xFFC0_1234), f32::NEG_INFINITY, 7.038531e-26, 1e-45, f32::MAX, 0.1];
    [
        b"Vocaloid Motion Data 0002\0JKLMMiku\0\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd\xfd"
            .to_vec(),
        section(&[
            bone(CENTER, 10, [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0], &odd_table),
            bone(&[CENTER, b"\0\xfd\xfd"].concat(), 0, [0.0; 7], &[]),
            bone(b"fourteen bytes\x83", 4, odd_floats, b"\x14\x14\x63\x0f"),
        ]),
        section(&[
            morph(b"=1+1", 5, 0.25),
            morph(b"=1+1", 5, 0.75),
            morph(b"\xed\x40", 0, 1.0),
            morph(b"padded         ", 1, 1.5),
            morph(b"a,\"b\";\n", 2, 0.0),
            morph(b"", 3, 0.0),
            morph(b"'007", 4, 0.0),
            morph(b"#1", 4, 0.0),
        ]),
        section(&[camera(0, -45.0), camera(20, -25.0)]),
        section(&[[vec![7, 0, 0, 0], floats(&[0.6, 0.6, 0.6, -0.5, -1.0, 0.5])].concat()]),
        section(&[[vec![8, 0, 0, 0, 2], floats(&[0.01125])].concat()]),
        section(&[
            [
                vec![0, 0, 0, 0, 1],
                section(&[[field(CENTER, 20), vec![0]].concat(), [field(b"leg", 20), vec![7]].concat()]),
            ]
            .concat(),
            [vec![9, 0, 0, 0, 0], section(&[])].concat(),
        ]),
    ]
}

pub fn whole() -> Vec<u8> {
    parts().concat()
}

pub fn version_1(cameras: &[Vec<u8>]) -> Vec<u8> {
    let mut parts = parts();
    parts[0] = [field(b"Vocaloid Motion Data file", 30), field(b"Miku", 10)].concat();
    parts[3] = section(cameras);
    parts[..5].concat()
}

pub fn from_json(text: &str) -> Motion {
    Motion::from_json(text.as_bytes(), Encoding::CP932).unwrap()
}

pub fn json(motion: &Motion) -> String {
    let mut out = Vec::new();
    motion.write_json(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

pub fn csv(motion: &Motion) -> String {
    let mut out = Vec::new();
    motion.write_csv(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[track_caller]
pub fn assert_comes_back(bytes: &[u8]) {
    let motion = Motion::parse(bytes).unwrap();
    assert_eq!(motion.to_bytes().unwrap(), bytes);
    assert_eq!(from_json(&json(&motion)).to_bytes().unwrap(), bytes);
    assert_eq!(
        Motion::from_csv(csv(&motion).as_bytes(), Encoding::CP932).unwrap().to_bytes().unwrap(),
        bytes
    );
}

#[track_caller]
pub fn assert_fails<T>(outcome: dna_runtime::Result<T>, words: &str) {
    let message = outcome.err().expect("this should fail").to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
