//! Property tests that run the same cases every time.

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more or other cases.
pub fn config(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases },
        rng_seed: if given.rng_seed == RngSeed::Random { RngSeed::Fixed(0x5d4a) } else { given.rng_seed },
        failure_persistence: None,
        ..given
    }
}
