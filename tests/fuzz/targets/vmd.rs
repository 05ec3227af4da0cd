#![no_main]

use makesdna_tests::fuzz::VMD;

libfuzzer_sys::fuzz_target!(init: VMD.write_seeds(env!("CARGO_MANIFEST_DIR")), |data: &[u8]| {
    (VMD.run)(data);
});
