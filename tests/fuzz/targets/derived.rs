#![no_main]

use makesdna_tests::fuzz::DERIVED;

libfuzzer_sys::fuzz_target!(init: DERIVED.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (DERIVED.run)(data);
});
