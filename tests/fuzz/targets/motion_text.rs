#![no_main]

use makesdna_tests::fuzz::MOTION_TEXT;

libfuzzer_sys::fuzz_target!(init: MOTION_TEXT.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (MOTION_TEXT.run)(data);
});
