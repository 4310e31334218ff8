//! Several threads at once, each with its own queue and buffers. A figure is the wall time for one operation of any.

use super::{KIB, MIB};
use crate::kernels::INCREMENT;
use crate::launches::COUNTERS;
use crate::peer::Peer;
use crate::row::{Amount, Row, Scale, Trial, random_bytes};
use anyhow::{Result, ensure};
use std::sync::Barrier;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
enum Work {
    /// On as many buffers, and then a wait.
    Launches(usize),
    Write(usize),
    Read(usize),
}

/// Repeats a round of work, from when all threads are ready. Returns how many it ran.
type Repeat<'a> =
    &'a mut dyn FnMut(&mut dyn Peer, &mut dyn FnMut(&mut dyn Peer) -> Result<()>) -> Result<usize>;

fn perform(trial: &mut Trial, work: Work, repeat: Repeat) -> Result<()> {
    match work {
        Work::Launches(count) => {
            let buffers = (0..count).map(|_| Ok(vec![trial.room(COUNTERS * 4)?]));
            let buffers = buffers.collect::<Result<Vec<_>>>()?;
            buffers.iter().try_for_each(|it| trial.peer.write(it[0], 0, &[0; COUNTERS * 4]))?;
            let launches = trial.peer.prepare(&INCREMENT, [1, 1], &buffers)?;
            let rounds = repeat(trial.peer, &mut |peer| peer.launch(&launches))? as u32;
            ensure!(
                trial.contents(buffers[count - 1][0], 4)? == rounds.to_ne_bytes(),
                "a launch was lost"
            );
        }
        Work::Write(size) => {
            let (source, buffer) = (random_bytes(size, fastrand::u64(..)), trial.room(size)?);
            repeat(trial.peer, &mut |peer| peer.write(buffer, 0, &source))?;
            ensure!(trial.contents(buffer, size)? == source, "wrong bytes were written");
        }
        Work::Read(size) => {
            let (expected, mut found) = (random_bytes(size, fastrand::u64(..)), vec![1; size]);
            let buffer = trial.buffer(&expected)?;
            repeat(trial.peer, &mut |peer| peer.read(buffer, 0, &mut found))?;
            ensure!(found == expected, "wrong bytes were read");
        }
    }
    Ok(())
}

/// One thread's rounds a second, between two barriers that keep the others' setup and checks out of it.
fn rate_of_thread(
    peer: Result<Box<dyn Peer>>,
    work: Work,
    span: Duration,
    all: &Barrier,
) -> Result<f64> {
    let mut rate = None;
    let mut repeat = |peer: &mut dyn Peer, round: &mut dyn FnMut(&mut dyn Peer) -> Result<()>| {
        let mut round = || round(peer).and_then(|()| peer.finish());
        round()?;
        all.wait();
        let (start, mut rounds, mut outcome) = (Instant::now(), 0, Ok(()));
        while outcome.is_ok() && (rounds == 0 || start.elapsed() < span) {
            (outcome, rounds) = (round(), rounds + 1);
        }
        rate = Some(rounds as f64 / start.elapsed().as_secs_f64());
        all.wait();
        outcome.map(|()| rounds + 1)
    };
    let outcome = peer.and_then(|mut peer| {
        let mut trial = Trial::new(&mut *peer, span);
        perform(&mut trial, work, &mut repeat).and(trial.end())
    });
    if rate.is_none() {
        (0..2).for_each(|_| _ = all.wait());
    }
    outcome.map(|()| rate.unwrap_or_default())
}

pub fn rows(scale: Scale) -> Vec<Row> {
    let works = [
        ("launch and wait", Work::Launches(1)),
        ("100 independent launches", Work::Launches(100)),
        ("write 50 KiB", Work::Write(50 * KIB)),
        ("read 50 KiB", Work::Read(50 * KIB)),
        ("write 12 MiB", Work::Write(scale.bytes(12 * MIB))),
        ("read 12 MiB", Work::Read(scale.bytes(12 * MIB))),
    ];
    let row = |series, work, threads: usize| {
        Row::new(format!("{series}, by threads: {threads}"), Amount::Operations(1), move |trial| {
            let (all, span) = (&Barrier::new(threads), 5 * trial.least);
            let rates = std::thread::scope(|scope| {
                let openers = (0..threads).map(|_| trial.peer.sibling());
                let running = openers
                    .map(|open| scope.spawn(move || rate_of_thread(open(), work, span, all)));
                let ended = Vec::from_iter(running)
                    .into_iter()
                    .map(|it| it.join().expect("a row does not panic"));
                ended.sum::<Result<f64>>()
            });
            Ok(Duration::from_secs_f64(rates?.recip()))
        })
    };
    let counts: &[usize] = if scale.smoke { &[2] } else { &[1, 4, 16] };
    let series = |(name, work)| counts.iter().map(move |&threads| row(name, work, threads));
    works.into_iter().flat_map(series).collect()
}
