#![no_main]

use makesdna_tests::fuzz::SAVE;

libfuzzer_sys::fuzz_target!(init: SAVE.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (SAVE.run)(data);
});
