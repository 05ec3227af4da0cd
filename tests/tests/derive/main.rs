//! `#[derive(Dna)]`.

#[path = "../../examples/game/builds.rs"]
#[expect(dead_code)]
mod builds;
mod changes;
mod data_diff;
mod diff;
mod hostile;
mod kept;
mod paths;
#[path = "../../examples/game/plain.rs"]
mod plain;
mod random;
mod types;

use dna_runtime::{Dna, LoadOptions, Result, from_slice, to_vec};

/// A value as another type reads it.
fn read_as<T: Dna>(value: &impl Dna) -> Result<T> {
    from_slice(&to_vec(value)?)
}

/// The lines of the report of that.
fn report<T: Dna>(value: &impl Dna) -> Vec<String> {
    let (_, report) = LoadOptions::new().from_slice::<T>(&to_vec(value).unwrap()).unwrap();
    report.to_string().lines().map(Into::into).collect()
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, words: &[&str]) {
    let error = result.map(drop).expect_err("it should fail").to_string();
    assert!(words.iter().all(|word| error.contains(word)), "{error}");
}

#[test]
fn three_builds_of_a_game_play_in_every_order() -> Result<()> {
    let bytes = to_vec(&plain::new_game())?;
    assert_eq!(builds::every_order((&plain::BUILDS, plain::check), &bytes, &mut Vec::new())?, 121);
    Ok(())
}

#[test]
fn the_fixture_opens() -> Result<()> {
    plain::check(include_bytes!("../../fixtures/format2_derived.sdna"), &[0, 1])
}

#[test]
#[ignore = "checks every dependency of the tests again"]
fn a_type_that_cannot_be_stored_is_an_error_at_its_field() {
    trybuild::TestCases::new().compile_fail("ui/derive/*.rs");
}
