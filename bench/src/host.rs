//! Large stretches of ordinary memory, made and compared on every core.

use std::thread;

fn share_of(size: usize) -> usize {
    size.div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(1 << 20)
}

/// Random, so that no stretch of it is like another.
pub fn random_memory(size: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; size];
    thread::scope(|scope| {
        for (part, index) in bytes.chunks_mut(share_of(size)).zip(0..) {
            scope.spawn(move || fastrand::Rng::with_seed(seed << 32 | index).fill(part));
        }
    });
    bytes
}

pub fn are_equal(one: &[u8], other: &[u8]) -> bool {
    let share = share_of(one.len());
    thread::scope(|scope| {
        let pairs = one.chunks(share).zip(other.chunks(share));
        let verdicts = Vec::from_iter(pairs.map(|(one, other)| scope.spawn(move || one == other)));
        one.len() == other.len() && verdicts.into_iter().all(|it| it.join().unwrap_or(false))
    })
}
