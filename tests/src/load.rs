//! Work of a known length, for tests of who goes first.

use crate::Rig;
use gpuproxy::{Arg, Buffer, DeviceKind, Kernel, Queue};
use std::time::{Duration, Instant};

/// Lavapipe ends a loop after 65,535 rounds.
const MOST_ROUNDS: u32 = 1 << 15;

/// A kernel that counts its groups, and takes as long as a few of the scheduler's parcels for a wave of them.
#[derive(Clone)]
pub struct Load {
    kernel: Kernel,
    rounds: u32,
    pub wave: u32,
}

impl Load {
    pub fn new(rig: &Rig, name: &str) -> Self {
        let info = rig.device.info();
        let mut load =
            Self { kernel: rig.kernel(name), rounds: 1, wave: info.limits.compute_units * 32 };
        // Other tests' turns on a real GPU would be timed as this kernel's.
        if info.kind != DeviceKind::Cpu && rig.device.adapter().backend() != "hsa" {
            return Self { rounds: MOST_ROUNDS, ..load };
        }
        // On a busy machine, any launch may seem long enough.
        if info.kind == DeviceKind::Cpu {
            load.rounds = MOST_ROUNDS / 16;
        }
        let (job, wanted) = (
            load.job(rig, load.wave),
            Duration::from_millis(if info.kind == DeviceKind::Cpu { 12 } else { 2 }),
        );
        let time = |load: &Self| {
            let start = Instant::now();
            load.launch(&rig.queue, &job, [load.wave, 1, 1]);
            rig.queue.finish().map(|()| start.elapsed()).unwrap()
        };
        while (0..4).any(|_| time(&load) < wanted) && load.rounds < MOST_ROUNDS {
            load.rounds *= 2;
        }
        load
    }

    pub fn job(&self, rig: &Rig, groups: u32) -> [Buffer; 2] {
        [rig.buffer(&[0_u32; 3]), rig.buffer(&vec![0_u32; groups as usize])]
    }

    pub fn launch(&self, queue: &Queue, [counts, marks]: &[Buffer; 2], groups: [u32; 3]) {
        queue
            .launch(
                &self.kernel,
                groups,
                &[Arg::buffer(0, counts), Arg::buffer(1, marks), Arg::push(&self.rounds)],
            )
            .unwrap();
    }

    pub fn flood(&self, rig: &Rig, queue: &Queue, launches: u32) -> [Buffer; 2] {
        let job = self.job(rig, self.wave);
        (0..launches).for_each(|_| self.launch(queue, &job, [self.wave, 1, 1]));
        job
    }

    /// Once `queue` has run what it holds.
    pub fn waves_done(&self, queue: &Queue, [counts, _]: &[Buffer; 2]) -> u32 {
        let mut done = [0; 4];
        queue.read(counts, 0, &mut done).unwrap();
        u32::from_ne_bytes(done) / self.wave
    }

    /// The same work, on another device.
    pub fn on(&self, rig: &Rig, name: &str) -> Self {
        Self { kernel: rig.kernel(name), ..*self }
    }

    pub fn times(&self, factor: u32) -> Self {
        Self { rounds: MOST_ROUNDS.min(self.rounds * factor), ..self.clone() }
    }
}
