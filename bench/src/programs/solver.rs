//! Jacobi's method on a ring: each step is two sweeps, a kernel for the residual, and a read of it.

use crate::kernels::{RELAX, RESIDUAL};
use crate::row::{Amount, Row, Scale};
use crate::transfers::Host;
use anyhow::ensure;

const POINTS: usize = 4096;

fn relaxed(field: &[f32]) -> Vec<f32> {
    let around = |at| field[(at + POINTS - 1) % POINTS] + field[(at + 1) % POINTS];
    (0..POINTS).map(|at| 0.4999 * around(at) + 1.0).collect()
}

/// After each step.
fn residuals(mut field: Vec<f32>, steps: usize) -> Vec<f32> {
    let step = |_| {
        let between = relaxed(&field);
        field = relaxed(&between);
        field.iter().zip(between).map(|(new, old)| (new - old).abs()).fold(0.0, f32::max)
    };
    (0..steps).map(step).collect()
}

pub fn rows(scale: Scale) -> [Row; 2] {
    let steps = scale.count(500);
    [("", Host::Malloc), (", pinned residual", Host::Pinned)].map(|(suffix, host)| {
        let name = format!("program: each step of a solver{suffix}");
        Row::new(name, Amount::Operations(steps), move |trial| {
            let (mut random, mut ordinary) = (fastrand::Rng::with_seed(16), [0; 4]);
            let first = Vec::from_iter((0..POINTS).map(|_| 100.0 * random.f32()));
            let residual = host.memory(trial.peer, &mut ordinary)?;
            let (field, between) = (trial.room(4 * POINTS)?, trial.room(4 * POINTS)?);
            let (largest, sweeps) = (trial.room(4)?, [vec![between, field], vec![field, between]]);
            let mut launches = trial.peer.prepare(&RELAX, [POINTS as u32 / 256, 1], &sweeps)?;
            launches.extend(trial.peer.prepare(
                &RESIDUAL,
                [1, 1],
                &[vec![largest, field, between]],
            )?);
            let mut found = vec![0.0; steps];
            let (time, _) = trial.time(|peer| {
                peer.write(field, 0, bytemuck::cast_slice(&first))?;
                found.iter_mut().try_for_each(|found| {
                    peer.launch(&launches).and_then(|()| peer.read(largest, 0, residual))?;
                    *found = bytemuck::pod_read_unaligned(residual);
                    Ok(())
                })
            })?;
            let is_near = |(found, due): (&f32, f32)| (found - due).abs() < 2e-3 * due;
            ensure!(found.iter().zip(residuals(first, steps)).all(is_near), "a wrong residual");
            Ok(time)
        })
    })
}
