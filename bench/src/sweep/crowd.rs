//! Small work among very many live buffers.

use crate::kernels::INCREMENT;
use crate::launches::COUNTERS;
use crate::row::{Amount, Row, Scale};
use anyhow::{Result, ensure};
use gpuproxy_cli::figures::timed;

const BYTES: usize = COUNTERS * 4;

/// Timed once, since a second crowd would reuse the first one's memory.
fn gather(count: usize) -> Row {
    Row::new(
        format!("create and write live buffers: {count}"),
        Amount::Operations(count),
        move |trial| {
            let (mut last, ones) = (None, [1; BYTES]);
            let time = timed(|| {
                for _ in 0..count {
                    let buffer = *last.insert(trial.room(BYTES)?);
                    trial.peer.write(buffer, 0, &ones)?;
                }
                trial.peer.finish()
            })?;
            let found = last.map(|buffer| trial.contents(buffer, BYTES)).transpose()?;
            ensure!(found.is_some_and(|found| found == ones), "wrong bytes were written");
            Ok(time)
        },
    )
}

fn launch_among(count: usize) -> Row {
    let launched = count.min(1000);
    Row::new(
        format!("launches among live buffers: {count}"),
        Amount::Operations(launched),
        move |trial| {
            let mut buffers =
                (0..count).map(|_| Ok(vec![trial.room(BYTES)?])).collect::<Result<Vec<_>>>()?;
            fastrand::Rng::with_seed(20).shuffle(&mut buffers);
            let used = &buffers[..launched];
            used.iter().try_for_each(|it| trial.peer.write(it[0], 0, &[0; BYTES]))?;
            let launches = trial.peer.prepare(&INCREMENT, [1, 1], used)?;
            let (time, runs) = trial.time(|peer| peer.launch(&launches))?;
            ensure!(
                trial.contents(used[0][0], 4)? == (runs as u32).to_ne_bytes(),
                "a launch was lost"
            );
            Ok(time)
        },
    )
}

pub fn rows(scale: Scale) -> Vec<Row> {
    let counts = [1000, 100_000].map(|count| scale.count(count));
    counts.map(gather).into_iter().chain(counts.map(launch_among)).collect()
}
