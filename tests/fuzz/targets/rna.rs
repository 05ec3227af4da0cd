#![no_main]

use makesdna_tests::fuzz::RNA;

libfuzzer_sys::fuzz_target!(init: RNA.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (RNA.run)(data);
});
