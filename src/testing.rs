//! Shared set-up for unit tests.

use proptest::test_runner::{Config, RngSeed};

/// A property test that runs the same `cases` every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x6e72), failure_persistence: None, ..Config::default() }
}
