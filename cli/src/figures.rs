//! Taking times, and writing them.

use anyhow::Result;
use std::time::{Duration, Instant};

const WARM_UPS: usize = 3;
const MIN_RUNS: usize = 9;
const MIN_TIME: Duration = Duration::from_millis(200);

/// With how often it was run.
pub fn median_time(mut run: impl FnMut() -> Result<()>) -> Result<(Duration, usize)> {
    let mut times = Vec::new();
    let mut timed = Duration::ZERO;
    while times.len() < WARM_UPS + MIN_RUNS || timed < MIN_TIME {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed());
        timed += times.get(WARM_UPS..).and_then(<[_]>::last).copied().unwrap_or_default();
    }
    let runs = times.len();
    let times = &mut times[WARM_UPS..];
    Ok((*times.select_nth_unstable(times.len() / 2).1, runs))
}

pub fn random_bytes(size: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// To three significant digits, or all of a whole number's.
pub fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize)
}
