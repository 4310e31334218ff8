//! What each call costs the first time, in a process of its own.

use crate::contestant::Contestant;
use crate::kernels::INCREMENT;
use crate::peer::Peer;
use crate::report::Report;
use crate::row::{Amount, Scale, random_bytes};
use anyhow::{Result, ensure};
use gpuproxy_cli::figures::{median, timed};
use std::time::{Duration, Instant};

/// In the order that they are taken. Each but the first includes its wait.
const STEPS: [&str; 6] = [
    "open",
    "create and write 4 KiB",
    "launch",
    "read 4 KiB",
    "create and write 64 MiB",
    "read 64 MiB",
];

/// Prints the nanoseconds of each step.
pub fn take(open: impl FnOnce() -> Result<Box<dyn Peer>>) -> Result<()> {
    let (source, mut found) = (random_bytes(64 << 20, 21), vec![1; 64 << 20]);
    let start = Instant::now();
    let peer = &mut *open()?;
    let mut times = vec![start.elapsed()];
    for (size, launches) in [(4096, true), (source.len(), false)] {
        let (start, buffer) = (Instant::now(), peer.create(size)?);
        peer.write(buffer, 0, &source[..size]).and_then(|()| peer.finish())?;
        times.push(start.elapsed());
        if launches {
            let launch = peer.prepare(&INCREMENT, [1, 1], &[vec![buffer]])?;
            times.push(timed(|| peer.launch(&launch).and_then(|()| peer.finish()))?);
        }
        times.push(timed(|| peer.read(buffer, 0, &mut found[..size]))?);
        ensure!(found[256..size] == source[256..size], "wrong bytes came back");
        ensure!(found[0] == source[0].wrapping_add(launches.into()), "a launch was lost");
    }
    times.iter().for_each(|time| println!("{}", time.as_nanos()));
    Ok(())
}

/// Runs this program again for each contestant, which has [`take`] time it.
pub fn report(
    report: &Report,
    contestants: &[Contestant],
    scale: Scale,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    let names = STEPS.map(|step| format!("first call, {step}"));
    if !names.iter().any(|name| is_wanted(name)) {
        return Ok(());
    }
    let run = |contestant: &Contestant| {
        Ok(contestant.run_apart(&[])?.into_iter().map(Duration::from_nanos).collect())
    };
    let runs = contestants.iter().map(|it| (0..scale.processes()).map(|_| run(it)).collect());
    let runs: Vec<Vec<Vec<Duration>>> = runs.collect::<Result<_>>()?;
    for (step, name) in names.iter().enumerate() {
        let median = |runs: &Vec<Vec<Duration>>| {
            Some(median(&mut Vec::from_iter(runs.iter().map(|times| times[step]))))
        };
        report.print_figures(
            name,
            Amount::Operations(1),
            None,
            &Vec::from_iter(runs.iter().map(median)),
        );
    }
    Ok(())
}
