//! Taking times, and writing them.

use anyhow::Result;
use std::time::{Duration, Instant};

const WARM_UPS: usize = 3;
const RUNS: usize = 9;
/// For runs so slow that [`RUNS`] would take over [`PATIENCE`] times as long as was asked for.
const FEWEST_RUNS: usize = 3;
const PATIENCE: u32 = 10;
/// How long the runs behind one figure take, at least.
pub const THOROUGH: Duration = Duration::from_millis(200);

pub fn with_time<T>(run: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    run().map(|result| (result, start.elapsed()))
}

pub fn timed(run: impl FnOnce() -> Result<()>) -> Result<Duration> {
    with_time(run).map(|((), time)| time)
}

pub fn median(times: &mut [Duration]) -> Duration {
    *times.select_nth_unstable(times.len() / 2).1
}

/// Of the times that `run` gives, with how often it was run.
pub fn median_over(
    least: Duration,
    mut run: impl FnMut() -> Result<Duration>,
) -> Result<(Duration, usize)> {
    let (mut warm_ups, start) = (0, Instant::now());
    while warm_ups == 0 || warm_ups < WARM_UPS && start.elapsed() < least {
        run()?;
        warm_ups += 1;
    }
    let (mut times, start) = (Vec::new(), Instant::now());
    while times.len() < FEWEST_RUNS
        || start.elapsed() < if times.len() < RUNS { least * PATIENCE } else { least }
    {
        times.push(run()?);
    }
    Ok((median(&mut times), warm_ups + times.len()))
}

/// With how often it was run.
pub fn median_time(mut run: impl FnMut() -> Result<()>) -> Result<(Duration, usize)> {
    median_over(THOROUGH, || timed(&mut run))
}

/// In the largest binary unit that divides it.
pub fn amount(bytes: usize) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    let whole = units.into_iter().find(|(shift, _)| bytes.is_multiple_of(1 << shift));
    whole.map_or(format!("{bytes} B"), |(shift, unit)| format!("{} {unit}", bytes >> shift))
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
