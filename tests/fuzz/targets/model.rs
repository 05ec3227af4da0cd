#![no_main]

use makesdna_tests::fuzz::MODEL;

libfuzzer_sys::fuzz_target!(init: MODEL.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (MODEL.run)(data);
});
