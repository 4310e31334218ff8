//! The rows that time real kernels: one SPIR-V file against the same algorithm written for each peer.

use crate::kernels::{HISTOGRAM, KernelSource, PRODUCT, REDUCTION, STENCIL, TRIAD};
use crate::peers::OPENCL;
use crate::row::{Amount, Row, Scale, Trial, random_bytes};
use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use std::time::Duration;

/// So that the cost of one launch and wait does not count.
const LAUNCHES: usize = 10;

pub fn rows(scale: Scale) -> Vec<Row> {
    let count = scale.bytes(256 << 20) / 4;
    let (side, matrix_side) = (count.isqrt(), if scale.smoke { 64 } else { 2048 });
    let rows = [
        triad(count),
        reduction(count),
        histogram(count),
        stencil(side),
        product(matrix_side),
        first_build(),
        cached_build(),
    ];
    rows.map(|row| row.against(OPENCL)).into()
}

/// Small whole numbers, so that every order of summing gives the same result.
fn numbers(count: usize, seed: u64) -> Vec<f32> {
    random_bytes(count, seed).into_iter().map(|byte| f32::from(byte % 16)).collect()
}

/// The time, the number of launches and the output, which is the kernel's first buffer.
fn run<T: Pod>(
    trial: &mut Trial,
    kernel: &KernelSource,
    groups: [usize; 2],
    outputs: usize,
    inputs: &[&[u8]],
) -> Result<(Duration, usize, Vec<T>)> {
    let zeros = vec![0; outputs * size_of::<T>()];
    let buffers = [&[&zeros[..]], inputs]
        .concat()
        .into_iter()
        .map(|bytes| trial.buffer(bytes))
        .collect::<Result<Vec<_>>>()?;
    let launches = trial
        .peer
        .prepare(kernel, groups.map(|count| count as u32), std::slice::from_ref(&buffers))?
        .repeat(LAUNCHES);
    let (time, runs) = trial.time(|peer| peer.launch(&launches))?;
    Ok((time, runs * LAUNCHES, pod_collect_to_vec(&trial.contents(buffers[0], zeros.len())?)))
}

fn triad(count: usize) -> Row {
    Row::new("kernel: triad", Amount::Bytes(LAUNCHES * count * 12), move |trial| {
        let (b, c) = (numbers(count, 1), numbers(count, 2));
        let (time, _, a) =
            run::<f32>(trial, &TRIAD, [count / 256, 1], count, &[cast_slice(&b), cast_slice(&c)])?;
        ensure!(b.iter().zip(c).map(|(b, c)| b + 3.0 * c).eq(a), "a wrong result");
        Ok(time)
    })
}

fn reduction(count: usize) -> Row {
    Row::new("kernel: reduction", Amount::Bytes(LAUNCHES * count * 4), move |trial| {
        let values = numbers(count, 3);
        let (time, _, sums) =
            run::<f32>(trial, &REDUCTION, [count / 4096, 1], count / 4096, &[cast_slice(&values)])?;
        ensure!(
            values.chunks(4096).map(|part| part.iter().sum::<f32>()).eq(sums),
            "a wrong result"
        );
        Ok(time)
    })
}

fn histogram(count: usize) -> Row {
    Row::new("kernel: histogram", Amount::Bytes(LAUNCHES * count * 4), move |trial| {
        let (bytes, mut expected) = (random_bytes(count * 4, 4), [0_u32; 256]);
        let (time, launches, totals) =
            run::<u32>(trial, &HISTOGRAM, [count / 16_384, 1], 256, &[&bytes])?;
        bytes.into_iter().for_each(|byte| expected[usize::from(byte)] += 1);
        ensure!(
            totals == expected.map(|once| once.wrapping_mul(launches as u32)),
            "a wrong result"
        );
        Ok(time)
    })
}

fn stencil(side: usize) -> Row {
    Row::new("kernel: stencil", Amount::Bytes(LAUNCHES * side * side * 8), move |trial| {
        let field = numbers(side * side, 5);
        let (time, _, next) =
            run::<f32>(trial, &STENCIL, [side / 32, side / 8], side * side, &[cast_slice(&field)])?;
        let is_right = |at: usize| {
            next[at]
                == 0.5 * field[at]
                    + 0.125 * (field[at - 1] + field[at + 1] + field[at - side] + field[at + side])
        };
        ensure!(
            (1..side - 1).all(|y| (y * side + 1..(y + 1) * side - 1).all(is_right)),
            "a wrong result"
        );
        Ok(time)
    })
}

fn product(side: usize) -> Row {
    Row::new(
        "kernel: tiled matrix product",
        Amount::Flops(LAUNCHES * 2 * side.pow(3)),
        move |trial| {
            let (a, b) = (numbers(side * side, 6), numbers(side * side, 7));
            let (time, _, c) = run::<f32>(
                trial,
                &PRODUCT,
                [side / 16; 2],
                side * side,
                &[cast_slice(&a), cast_slice(&b)],
            )?;
            let is_right = |at: usize| {
                c[at]
                    == (0..side)
                        .map(|step| a[at / side * side + step] * b[step * side + at % side])
                        .sum::<f32>()
            };
            ensure!((0..side * side).step_by(1009).all(is_right), "a wrong result");
            Ok(time)
        },
    )
}

fn first_build() -> Row {
    Row::new("build the matrix product, first time", Amount::Operations(1), |trial| {
        Ok(trial.time(|peer| peer.build(&PRODUCT, fastrand::f32()))?.0)
    })
}

fn cached_build() -> Row {
    Row::new("build the matrix product, from the disk cache", Amount::Operations(1), |trial| {
        // More than a device remembers in memory.
        let variants = [(); 20].map(|()| fastrand::f32());
        variants.iter().try_for_each(|&variant| trial.peer.build(&PRODUCT, variant))?;
        let mut again = variants.into_iter().cycle();
        Ok(trial.time(|peer| peer.build(&PRODUCT, again.next().unwrap_or_default()))?.0)
    })
}
