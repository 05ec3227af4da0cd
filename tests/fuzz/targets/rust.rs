#![no_main]

use makesdna_tests::fuzz::RUST;

libfuzzer_sys::fuzz_target!(init: RUST.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (RUST.run)(data);
});
