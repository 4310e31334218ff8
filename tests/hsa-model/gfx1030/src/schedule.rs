//! The seeded order of workgroups, and of the waves in each.

use std::array;
use std::collections::hash_map::Entry;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::decode::{Block, Unit};
use crate::kernel::{Kernel, Workgroup};
use crate::memory::Memory;
use crate::wave::{ScratchSlot, State, Wave};
use crate::{AddressSpace, Dispatch, Outcome, Stop, violation};

/// Waves take turns between blocks. Cutting blocks at a seeded length lets that happen anywhere.
const BLOCK_LENGTHS: std::ops::Range<usize> = 4..64;
const BLOCKS_IN_A_TURN: std::ops::Range<u32> = 1..16;
const TURNS_BETWEEN_POLLS: u64 = 1024;

pub fn run(
    dispatch: &Dispatch,
    space: &dyn AddressSpace,
    is_cancelled: &dyn Fn() -> bool,
) -> Outcome {
    let mut memory = Memory::new(space, dispatch);
    let kernel = Kernel::read(dispatch, &mut memory)?;
    let wave_count = kernel.waves(dispatch.workgroup);
    let mut waves: Vec<_> =
        (0..wave_count).map(|_| Wave::new(kernel.lanes, kernel.vgpr_count, kernel.mode)).collect();
    let mut rng = Rng::with_seed(dispatch.seed);
    let slots = scratch_slots(dispatch, &kernel, wave_count as u32, &mut rng)?;
    let groups = workgroups(dispatch, &mut rng)?;
    let mut scheduler = Scheduler {
        dispatch,
        kernel: &kernel,
        is_cancelled,
        unit: Unit::new(memory),
        blocks: FxHashMap::default(),
        ready: Vec::new(),
        rng,
    };
    for group in groups {
        let waves = &mut waves[..kernel.waves(group.size)];
        for (index, wave) in waves.iter_mut().enumerate() {
            kernel.start(wave, &group, index, slots.get(index).copied());
        }
        scheduler.run_group(waves)?;
    }
    Ok(())
}

/// Every workgroup once: from a random one, in random strides that share no factor with their
/// number.
fn workgroups(
    dispatch: &Dispatch,
    rng: &mut Rng,
) -> Outcome<impl Iterator<Item = Workgroup> + use<>> {
    let Dispatch { grid, workgroup, .. } = *dispatch;
    let [x, y, z] = array::from_fn(|axis| u64::from(grid[axis].div_ceil(workgroup[axis])));
    let Some(count) = (x * y).checked_mul(z).filter(|&count| count < 1 << 63) else {
        return violation(format!("a grid of {grid:?} work-items would never end"));
    };
    let mut stride = rng.u64(1..=count.max(1));
    while count > 0 && greatest_common_divisor(stride, count) != 1 {
        stride -= 1;
    }
    let mut at = rng.u64(..count.max(1));
    Ok((0..count).map(move |_| {
        at = (at + stride) % count;
        let id = [at % x, at / x % y, at / x / y].map(|id| id as u32);
        let size =
            array::from_fn(|axis| workgroup[axis].min(grid[axis] - id[axis] * workgroup[axis]));
        Workgroup { id, size }
    }))
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The offset and extent of a slot for each wave of a group, or none if there is no scratch to use.
fn scratch_slots(
    dispatch: &Dispatch,
    kernel: &Kernel,
    waves: u32,
    rng: &mut Rng,
) -> Outcome<Vec<(u32, ScratchSlot)>> {
    let scratch = dispatch.scratch;
    if !kernel.uses_scratch() || scratch.waves == 0 || scratch.wave_bytes == 0 {
        return Ok(Vec::new());
    }
    if scratch.waves < waves {
        return violation(format!(
            "scratch for {} waves cannot hold a workgroup of {waves}",
            scratch.waves
        ));
    }
    let first = rng.u32(..=scratch.waves - waves);
    let slots = (first..first + waves).map(|index| {
        let offset = index.wrapping_mul(scratch.wave_bytes);
        let start = scratch.base.wrapping_add(offset.into());
        (offset, ScratchSlot { start, size: scratch.wave_bytes.into(), poisoned: 0 })
    });
    Ok(slots.collect())
}

struct Scheduler<'a> {
    dispatch: &'a Dispatch,
    kernel: &'a Kernel,
    is_cancelled: &'a dyn Fn() -> bool,
    unit: Unit<'a>,
    blocks: FxHashMap<u64, Block>,
    /// The waves that have neither ended nor reached the barrier.
    ready: Vec<usize>,
    rng: Rng,
}

impl Scheduler<'_> {
    fn run_group(&mut self, waves: &mut [Wave]) -> Outcome {
        self.unit.memory.poison_local();
        loop {
            // With none ready, every wave that has not ended is at the barrier.
            if self.ready.is_empty() {
                self.ready
                    .extend((0..waves.len()).filter(|&index| waves[index].state != State::Ended));
                if self.ready.is_empty() {
                    return Ok(());
                }
            }
            let choice = self.rng.usize(..self.ready.len());
            let wave = &mut waves[self.ready[choice]];
            self.take_turn(wave)?;
            if matches!(wave.state, State::AtBarrier | State::Ended) {
                self.ready.swap_remove(choice);
            }
        }
    }

    fn take_turn(&mut self, wave: &mut Wave) -> Outcome {
        if self.unit.clock.is_multiple_of(TURNS_BETWEEN_POLLS) && (self.is_cancelled)() {
            return Err(Box::new(Stop::Cancelled));
        }
        self.unit.clock += 1;
        wave.state = State::Running;
        for _ in 0..self.rng.u32(BLOCKS_IN_A_TURN) {
            let block = match self.blocks.entry(wave.pc) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let (length, memory) = (self.rng.usize(BLOCK_LENGTHS), &mut self.unit.memory);
                    new.insert(Block::decode(wave.pc, length, self.dispatch, self.kernel, memory)?)
                }
            };
            block.run(wave, &mut self.unit)?;
            if wave.state != State::Running {
                break;
            }
        }
        Ok(())
    }
}
