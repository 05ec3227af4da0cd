#![no_main]

use makesdna_tests::fuzz::BLEND;

libfuzzer_sys::fuzz_target!(init: BLEND.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (BLEND.run)(data);
});
