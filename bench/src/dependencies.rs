//! The rows that time graphs, commands that the host takes part in, and a buffer's way between two devices.

use crate::kernels::INCREMENT;
use crate::peer::{Buffer, Peer, Prepared, Step};
use crate::row::{Amount, Row, Scale, Trial, random_bytes};
use anyhow::{Result, ensure};
use std::time::{Duration, Instant};

pub fn rows(scale: Scale) -> Vec<Row> {
    let (count, size) = (scale.count(1000), scale.bytes(256 << 20));
    let launches = |name: &str, buffers: usize, as_graph: bool, waits: bool| {
        Row::new(name, Amount::Operations(count), move |trial| {
            time_launches(trial, count, buffers, as_graph, waits)
        })
    };
    let step = |name: &str, step| {
        Row::new(name, Amount::Operations(1), move |trial| time_step(trial, step))
    };
    vec![
        launches("caller's time for each of 1000 single launches", 10, false, false),
        launches("caller's time for each of 1000 launches in a graph", 10, true, false),
        launches("the same with 1000 buffers in the graph", count, true, false),
        launches("dependent launches in a graph", 1, true, true),
        step("launch, host function and wait", Step::HostFunction),
        step("launch, write a value, wait for it and wait", Step::Value),
        step("launch with its grid in a buffer, and wait", Step::Indirect),
        Row::new(
            "migrate 256 MiB between two handles of the device",
            Amount::Bytes(2 * size),
            move |trial| {
                let mut bytes = random_bytes(size, 6);
                let buffer = trial.buffer(&bytes)?;
                let (time, _) = trial.time(|peer| {
                    peer.write_elsewhere(buffer, 0, &[1]).and_then(|()| peer.write(buffer, 1, &[2]))
                })?;
                bytes[..2].copy_from_slice(&[1, 2]);
                ensure!(trial.contents(buffer, size)? == bytes, "the buffer changed on its way");
                Ok(time)
            },
        ),
    ]
}

fn increments(trial: &mut Trial, buffers: usize) -> Result<(Vec<Vec<Buffer>>, Vec<Prepared>)> {
    let buffers =
        (0..buffers).map(|_| Ok(vec![trial.buffer(&[0; 256])?])).collect::<Result<Vec<_>>>()?;
    trial.peer.prepare(&INCREMENT, [1, 1], &buffers).map(|prepared| (buffers, prepared))
}

fn check_counts(trial: &mut Trial, buffers: &[Vec<Buffer>], expected: usize) -> Result<()> {
    for buffer in buffers {
        ensure!(
            trial.contents(buffer[0], 256)? == (expected as u32).to_ne_bytes().repeat(64),
            "a launch was lost"
        );
    }
    Ok(())
}

fn time_launches(
    trial: &mut Trial,
    count: usize,
    buffers: usize,
    as_graph: bool,
    waits: bool,
) -> Result<Duration> {
    let (buffers, prepared) = increments(trial, buffers)?;
    let launches: Vec<_> = prepared.into_iter().cycle().take(count).collect();
    if as_graph {
        trial.peer.record_graph(&launches)?;
    }
    let mut calls = Vec::new();
    let (whole, runs) = trial.time(|peer: &mut dyn Peer| {
        let start = Instant::now();
        if as_graph { peer.replay_graph() } else { peer.launch(&launches) }
            .map(|()| calls.push(start.elapsed()))
    })?;
    check_counts(trial, &buffers, runs * count / buffers.len())?;
    Ok(if waits { whole } else { *calls.select_nth_unstable(runs / 2).1 })
}

fn time_step(trial: &mut Trial, step: Step) -> Result<Duration> {
    let ((buffers, prepared), ones) =
        (increments(trial, 1)?, trial.buffer(bytemuck::bytes_of(&[1_u32; 4]))?);
    let (time, runs) = trial.time(|peer| peer.launch_with(prepared[0], step, ones))?;
    check_counts(trial, &buffers, runs).map(|()| time)
}
