//! The rows that time launches of a kernel with next to no work: one group of 64 threads.

use crate::kernels::INCREMENT;
use crate::peers::WGPU;
use crate::row::{Amount, Row, Scale, random_bytes};
use anyhow::ensure;

pub const COUNTERS: usize = 64;

pub fn rows(scale: Scale) -> Vec<Row> {
    let count = scale.count(10_000);
    vec![
        increments("dependent launches", count, 1),
        increments("independent launches", count, scale.count(1000)),
        increments("launch and wait", 1, 1).against(WGPU),
        round_trip(),
    ]
}

/// `count` launches, which take turns over `buffer_count` buffers.
pub fn increments(name: &str, count: usize, buffer_count: usize) -> Row {
    Row::new(name, Amount::Operations(count), move |trial| {
        let buffers = (0..buffer_count).map(|_| Ok(vec![trial.buffer(&[0; COUNTERS * 4])?]));
        let buffers = buffers.collect::<anyhow::Result<Vec<_>>>()?;
        let prepared = trial.peer.prepare(&INCREMENT, [1, 1], &buffers)?;
        let launches: Vec<_> = prepared.into_iter().cycle().take(count).collect();
        let (time, runs) = trial.time(|peer| peer.launch(&launches))?;
        let expected = ((runs * count / buffer_count) as u32).to_ne_bytes().repeat(COUNTERS);
        for buffer in buffers {
            ensure!(trial.contents(buffer[0], COUNTERS * 4)? == expected, "a launch was lost");
        }
        Ok(time)
    })
}

fn round_trip() -> Row {
    Row::new("write 4 KiB, launch, read", Amount::Operations(1), |trial| {
        let (input, mut output) = (random_bytes(4096, 9), vec![0; 4096]);
        let buffer = trial.buffer(&output)?;
        let launch = trial.peer.prepare(&INCREMENT, [16, 1], &[vec![buffer]])?;
        let (time, _) = trial.time(|peer| {
            peer.write(buffer, 0, &input)?;
            peer.launch(&launch)?;
            peer.read(buffer, 0, &mut output)
        })?;
        let words = |bytes: &[u8]| bytemuck::pod_collect_to_vec::<u8, u32>(bytes).into_iter();
        ensure!(
            words(&input).map(|word| word.wrapping_add(1)).eq(words(&output)),
            "a wrong result came back"
        );
        Ok(time)
    })
}
