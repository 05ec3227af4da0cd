#![no_main]

use makesdna_tests::fuzz::DNASTR;

libfuzzer_sys::fuzz_target!(init: DNASTR.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (DNASTR.run)(data);
});
