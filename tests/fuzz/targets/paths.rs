#![no_main]

use makesdna_tests::fuzz::PATHS;

libfuzzer_sys::fuzz_target!(init: PATHS.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (PATHS.run)(data);
});
