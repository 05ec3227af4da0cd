//! A short run of each fuzz target, on the same damaged seeds every time.

use makesdna_tests::fuzz::{self, Target};
use makesdna_tests::seeded;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

/// Bytes that mean something to one of the parsers.
const TELLING: &[u8] = b"\0\x01\x7f\x80\xff\"'#*,.09;[](){}\\\n";

fn damage(bytes: &mut Vec<u8>, (kind, at, other): (u8, Index, Index)) {
    let at = at.index(bytes.len());
    let run = at..bytes.len().min(at + 1 + other.index(8));
    match kind {
        0 => bytes.truncate(at + 1),
        1 => bytes.insert(at, *other.get(TELLING)),
        2 => drop(bytes.splice(at..at, bytes[run].to_vec())),
        3 => bytes[run].fill(0xff),
        4 => bytes[at] = *other.get(bytes),
        5 | 6 => bytes[at] = *other.get(TELLING),
        _ => bytes[at] ^= 1 << other.index(8),
    }
}

fn survives(target: &Target, cases: u32) {
    let seeds = (target.seeds)();
    let outcomes = [std::cell::Cell::new(0), std::cell::Cell::new(0)];
    seeds.iter().for_each(|seed| _ = (target.run)(seed));
    let inputs = (any::<Index>(), prop::collection::vec((0..10_u8, any::<Index>(), any::<Index>()), 1..4));
    let result = TestRunner::new(seeded::config(cases)).run(&inputs, |(seed, edits)| {
        let mut bytes = seed.get(&seeds).clone();
        edits.into_iter().for_each(|edit| damage(&mut bytes, edit));
        outcomes[usize::from((target.run)(&bytes))].update(|count| count + 1);
        Ok(())
    });
    result.unwrap();
    // A target that refused nearly everything would test little but its first check.
    let [refused, accepted] = outcomes.map(std::cell::Cell::into_inner);
    assert!(refused > 0 && accepted > refused / 50, "{refused} refused, and {accepted} accepted");
}

#[test]
fn headers() {
    survives(&fuzz::HEADERS, 500);
}

#[test]
fn dnastr() {
    survives(&fuzz::DNASTR, 1000);
}

#[test]
fn blend() {
    survives(&fuzz::BLEND, 500);
}

#[test]
fn save() {
    survives(&fuzz::SAVE, 500);
}

#[test]
fn derived() {
    survives(&fuzz::DERIVED, 3000);
}

#[test]
fn vmd() {
    survives(&fuzz::VMD, 500);
}

#[test]
fn paths() {
    survives(&fuzz::PATHS, 2000);
}

#[test]
fn rust() {
    survives(&fuzz::RUST, 300);
}

#[test]
fn rna() {
    survives(&fuzz::RNA, 150);
}

#[test]
fn motion_text() {
    survives(&fuzz::MOTION_TEXT, 500);
}

#[test]
fn model() {
    survives(&fuzz::MODEL, 500);
}
