//! The answers are right: against NumPy, a naive model, each other, and at any thread count.
//! Here the `par_` forms share even the smallest job.

#[path = "../harness/mod.rs"]
mod harness;

mod arrays;
mod casts;
mod crowded;
mod elements;
mod laws;
mod long_indices;
mod model;
mod numpy;
mod ordering;
mod rows;
mod threads;
mod turned;
mod untouched;

/// The bytes of a drawn call, for quickcheck.
#[derive(Clone, Debug)]
struct Bytes(Vec<u8>);

impl quickcheck::Arbitrary for Bytes {
    fn arbitrary(source: &mut quickcheck::Gen) -> Self {
        // Quickcheck favours the ends of a range, so take the middle of a product of two draws.
        let byte = |_| {
            (u64::arbitrary(source) ^ u64::arbitrary(source).rotate_left(17)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40
        };
        Self((0..64).map(byte).map(|bits| bits as u8).collect())
    }
}

fn seed() -> u64 {
    std::env::var("TEST_SEED").map_or(0, |seed| seed.parse().unwrap())
}

/// Holds `property` on `count` seeded draws.
fn for_all(count: u64, property: fn(Bytes)) {
    harness::share_all_work();
    quickcheck::QuickCheck::new()
        .rng(quickcheck::Gen::from_size_and_seed(100, seed()))
        .tests(count)
        .quickcheck(property);
}
