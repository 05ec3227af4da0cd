#![no_main]

use makesdna_tests::fuzz::HEADERS;

libfuzzer_sys::fuzz_target!(init: HEADERS.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (HEADERS.run)(data);
});
