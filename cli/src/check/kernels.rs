//! The checks that run kernels.

use crate::rig::Rig;
use anyhow::{Result, ensure};
use gpuproxy::{Arg, Event, QueueDesc, Schedule};
use gpuproxy_cli::figures::random_bytes;

fn random_words(count: usize) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&random_bytes(4 * count, 6))
}

pub fn expect_near(
    found: &[f32],
    expected: impl Iterator<Item = f32>,
    tolerance: f32,
) -> Result<()> {
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        ensure!((found - expected).abs() <= tolerance, "element {at} is {found}, not {expected}");
    }
    Ok(())
}

pub fn integers(rig: &Rig) -> Result<()> {
    let words = random_words(4096);
    let scramble = |mut word: u32| {
        let table: [u32; 64] = std::array::from_fn(|_| {
            word = (word ^ word >> 7).wrapping_mul(1_664_525).wrapping_add(word.count_ones());
            word
        });
        table[word as usize % 64] / (table[(word >> 8) as usize % 64] % 1000 + 1)
    };
    let buffer = rig.buffer(&words)?;
    rig.run("scramble", 64, &[Arg::buffer(0, &buffer)])?;
    rig.expect(&buffer, &Vec::from_iter(words.into_iter().map(scramble)))
}

pub fn reals(rig: &Rig) -> Result<()> {
    let inputs: Vec<_> = (0..1024).map(|step| step as f32 / 330.0).collect();
    let buffer = rig.buffer(&inputs)?;
    rig.run("curve", 16, &[Arg::buffer(2, &buffer)])?;
    let curve = |x: &f32| x.sqrt() + x.sin() * (-x).exp() + (x + 1.0).ln() / (x + 2.0);
    expect_near(&rig.read(&buffer)?, inputs.iter().map(curve), 1e-3)
}

fn sums(rig: &Rig, entry: &str) -> Result<()> {
    let words = random_words(256 * 100);
    let (buffer, total) = (rig.buffer(&words)?, rig.zeros(4)?);
    rig.run(entry, 100, &[Arg::buffer(0, &buffer), Arg::buffer(1, &total)])?;
    rig.expect(&total, &[words.into_iter().fold(0, u32::wrapping_add)])
}

pub fn workgroups(rig: &Rig) -> Result<()> {
    sums(rig, "reduce")
}

pub fn subgroups(rig: &Rig) -> Result<()> {
    sums(rig, "reduce_by_subgroups")
}

pub fn grids(rig: &Rig) -> Result<()> {
    let places = rig.zeros(4 * 10 * 6 * 14)?;
    rig.queue.launch(&rig.kernel("locate")?, [5, 3, 7], &[Arg::buffer(0, &places)])?;
    rig.expect(
        &places,
        &Vec::from_iter((0..840_u32).map(|at| (at % 10) | (at / 10 % 6) << 10 | (at / 60) << 20)),
    )
}

pub fn bounds(rig: &Rig) -> Result<()> {
    let buffer = rig.zeros(4096)?;
    rig.run("increment", 64, &[Arg::range(0, &buffer, 256, 256)])?;
    // A driver may send a stray store anywhere inside the range.
    let mut words = rig.read::<u32>(&buffer)?;
    words.drain(64..128);
    crate::rig::expect_equal(&words, &[0; 960])
}

/// Queues of three priorities take turns over one buffer, through events.
pub fn queues(rig: &Rig) -> Result<()> {
    let (kernel, counts, gate) = (rig.kernel("increment")?, rig.zeros(256)?, Event::on_host());
    let queue = |priority| {
        rig.queue.device().create_queue(&QueueDesc {
            schedule: Schedule { priority, ..Schedule::default() },
            timed: false,
        })
    };
    let (queues, mut last) = ([queue(-1)?, queue(0)?, queue(1)?], gate.clone());
    for queue in queues.iter().cycle().take(300) {
        queue
            .wait(&last)
            .and_then(|()| queue.launch(&kernel, [1; 3], &[Arg::buffer(0, &counts)]))?;
        last = queue.record()?;
    }
    rig.expect(&counts, &[0_u32; 64])?;
    gate.signal(Ok(())).and_then(|()| last.wait(None))?;
    rig.expect(&counts, &[300_u32; 64])
}

pub fn graphs(rig: &Rig) -> Result<()> {
    let (kernel, counts, graph) =
        (rig.kernel("increment")?, rig.zeros(256)?, rig.queue.device().create_graph()?);
    (0..100)
        .try_for_each(|_| graph.recorder().launch(&kernel, [1; 3], &[Arg::buffer(0, &counts)]))?;
    (0..20).try_for_each(|_| rig.queue.replay(&graph))?;
    rig.expect(&counts, &[2000_u32; 64])
}

pub fn times(rig: &Rig) -> Result<()> {
    let queue =
        rig.queue.device().create_queue(&QueueDesc { timed: true, ..QueueDesc::default() })?;
    let (kernel, words, before) =
        (rig.kernel("scramble")?, rig.zeros(16_384)?, gpuproxy::clock::now());
    let event = queue
        .launch(&kernel, [64, 1, 1], &[Arg::buffer(0, &words)])
        .and_then(|()| queue.record())?;
    let (times, after) = (event.wait(None).map(|()| event.times())?, gpuproxy::clock::now());
    let is_sound =
        times.is_some_and(|it| before <= it.start && it.start < it.end && it.end <= after);
    ensure!(is_sound, "{times:?} are not between {before} and {after}");
    Ok(())
}
