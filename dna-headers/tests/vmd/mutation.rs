//! Damaged input is refused or read whole, and never panics.

use dna_headers::vmd::{Encoding, Motion, parse_name_map};

use crate::fixture::*;

/// Runs `read` on damaged copies of `original`, of which it must take some and refuse some.
fn mutate(original: &[u8], read: impl Fn(&[u8]) -> bool) {
    const ROUNDS: usize = 500;
    let mut state = 0x5EED_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    let accepted = (0..ROUNDS).filter(|_| {
        let mut bytes = original.to_vec();
        for _ in 0..=below(2) {
            let at = below(bytes.len());
            match below(8) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, below(256) as u8),
                2..=4 => bytes[at] = b"\0\xff\"',;\n-9e"[below(10)],
                _ => bytes[at] ^= 1 << below(8),
            }
        }
        read(&bytes)
    });
    assert!((1..ROUNDS).contains(&accepted.count()));
}

fn exercise(mut motion: Motion) {
    let tracks = motion.tracks();
    assert!(tracks.bones.iter().take(1).all(|track| track.to_svg().ends_with("</svg>\n")));
    assert!(motion.warnings().iter().all(|warning| !warning.to_string().is_empty()));
    motion.trim(3..=15).unwrap();
    assert!(motion.last_frame() <= Some(15));
}

#[test]
fn a_damaged_file_is_refused_or_comes_back() {
    for original in [whole(), version_1(&[short_camera(0, 1.0), short_camera(9, 2.0)])] {
        mutate(&original, |bytes| {
            Motion::parse(bytes).map(exercise).map(|()| assert_comes_back(bytes)).is_ok()
        });
    }
}

#[test]
fn damaged_text_is_refused_or_usable() {
    let motion = Motion::parse(&whole()).unwrap();
    mutate(json(&motion).as_bytes(), |bytes| Motion::from_json(bytes, Encoding::CP932).map(exercise).is_ok());
    mutate(csv(&motion).as_bytes(), |bytes| Motion::from_csv(bytes, Encoding::CP932).map(exercise).is_ok());
    mutate("old,new\nhead,頭\n\"a,b\",c\n".as_bytes(), |bytes| {
        parse_name_map(bytes, Encoding::CP932).is_ok()
    });
}
