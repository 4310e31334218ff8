//! The kernel descriptor, and the registers that it says a wave starts with.

use crate::memory::Memory;
use crate::number::{bits, low_bits};
use crate::wave::{EXEC, Mode, ROW, ScratchSlot, State, Wave, join};
use crate::{Dispatch, Outcome, violation};

const MAX_WORKGROUP_SIZE: u64 = 1024;
const MAX_GROUP_SEGMENT_SIZE: u32 = 64 << 10;
const KERNARG_ALIGNMENT: u64 = 16;

pub struct Workgroup {
    pub id: [u32; 3],
    /// Smaller than the dispatch's at the far edges of the grid.
    pub size: [u32; 3],
}

pub struct Kernel {
    pub lanes: usize,
    pub vgpr_count: usize,
    pub mode: Mode,
    entry: u64,
    /// COMPUTE_PGM_RSRC2, which says what follows the user SGPRs.
    system_registers: u32,
    user_sgprs: Vec<u32>,
}

impl Kernel {
    /// Reads a descriptor, or an `amd_kernel_code_t`, whose fields of interest lie at the same
    /// offsets.
    pub fn read(dispatch: &Dispatch, memory: &mut Memory) -> Outcome<Self> {
        check(dispatch)?;
        let mut words = [0; 16];
        memory.read_words(dispatch.kernel_object, &mut words)?;
        let entry = dispatch.kernel_object.wrapping_add(join(words[4], words[5]));
        if !entry.is_multiple_of(256) {
            return violation(format!("the kernel's entry {entry:#x} is not aligned to 256 bytes"));
        }
        let [resources, system_registers, properties] = [words[12], words[13], words[14]];
        let lanes = if bits(properties, 10, 1) != 0 { 32 } else { 64 };
        let user_sgprs = user_sgprs(dispatch, properties, lanes);
        if user_sgprs.len() > bits(system_registers, 1, 5) as usize {
            return violation("the descriptor enables more user SGPRs than it counts");
        }
        let vgpr_granule = 256 / lanes;
        let (dx10_clamp, ieee) = (bits(resources, 21, 1), bits(resources, 23, 1));
        Ok(Self {
            lanes,
            vgpr_count: ((bits(resources, 0, 6) as usize + 1) * vgpr_granule).min(256),
            mode: Mode::new(bits(resources, 12, 8) | dx10_clamp << 8 | ieee << 9)?,
            entry,
            system_registers,
            user_sgprs,
        })
    }

    pub fn uses_scratch(&self) -> bool {
        bits(self.system_registers, 0, 1) != 0
    }

    pub fn waves(&self, size: [u32; 3]) -> usize {
        (size.iter().product::<u32>() as usize).div_ceil(self.lanes)
    }

    /// Makes `wave` the `index`th of `group`. `scratch` is its slot and that slot's offset, if it
    /// has one.
    pub fn start(
        &self,
        wave: &mut Wave,
        group: &Workgroup,
        index: usize,
        scratch: Option<(u32, ScratchSlot)>,
    ) {
        wave.poison();
        (wave.pc, wave.state, wave.mode) = (self.entry, State::Running, self.mode);
        let (scratch_offset, slot) = scratch.unwrap_or_default();
        wave.slot = slot;

        wave.sgprs[..self.user_sgprs.len()].copy_from_slice(&self.user_sgprs);
        let info =
            u32::from(index == 0) << 31 | (index as u32) << 20 | self.waves(group.size) as u32;
        let [x, y, z] = group.id;
        let system = [(7, x), (8, y), (9, z), (10, info), (0, scratch_offset)];
        let enabled = system.iter().filter(|(bit, _)| bits(self.system_registers, *bit, 1) != 0);
        let after_user = &mut wave.sgprs[bits(self.system_registers, 1, 5) as usize..];
        after_user.iter_mut().zip(enabled).for_each(|(sgpr, (_, value))| *sgpr = *value);

        let [width, height, depth] = group.size;
        let first = (index * self.lanes) as u32;
        let count = (width * height * depth - first).min(self.lanes as u32);
        wave.set_scalar(EXEC, true, low_bits(count));
        let dimensions = (bits(self.system_registers, 11, 2) as usize + 1).min(3);
        let [mut x, mut y, mut z] = [first % width, first / width % height, first / width / height];
        for lane in 0..count as usize {
            for (row, id) in wave.rows_mut(lane / ROW, 0)[..dimensions].iter_mut().zip([x, y, z]) {
                row[lane % ROW] = id;
            }
            (x, y, z) = match (x + 1 == width, y + 1 == height) {
                (false, _) => (x + 1, y, z),
                (true, false) => (0, y + 1, z),
                (true, true) => (0, 0, z + 1),
            };
        }
    }
}

fn check(dispatch: &Dispatch) -> Outcome {
    let items = dispatch.workgroup.iter().fold(1u64, |items, &n| items.saturating_mul(n.into()));
    if !(1..=MAX_WORKGROUP_SIZE).contains(&items) {
        violation(format!("a workgroup of {:?} work-items", dispatch.workgroup))
    } else if dispatch.group_segment_size > MAX_GROUP_SEGMENT_SIZE {
        violation(format!("a group segment of {} bytes", dispatch.group_segment_size))
    } else if !dispatch.kernarg.is_multiple_of(KERNARG_ALIGNMENT) {
        violation(format!("misaligned kernel arguments at {:#x}", dispatch.kernarg))
    } else if !dispatch.kernel_object.is_multiple_of(64) {
        violation(format!("a misaligned kernel descriptor at {:#x}", dispatch.kernel_object))
    } else {
        Ok(())
    }
}

fn user_sgprs(dispatch: &Dispatch, properties: u32, lanes: usize) -> Vec<u32> {
    let split = |value: u64| [value as u32, (value >> 32) as u32];
    // The runtime leaves the index stride to the command processor, which knows the wave's size.
    let mut scratch = dispatch.scratch.resource_descriptor;
    scratch[3] = scratch[3] & !(3 << 21) | (lanes / 8).ilog2() << 21;
    let candidates: [&[u32]; 7] = [
        &scratch,
        &split(dispatch.packet),
        &split(dispatch.queue),
        &split(dispatch.kernarg),
        &split(dispatch.id),
        &split(dispatch.scratch.base),
        &[dispatch.private_segment_size.wrapping_add(3) & !3],
    ];
    let enabled = candidates.into_iter().enumerate().filter(|(bit, _)| properties >> bit & 1 != 0);
    enabled.flat_map(|(_, words)| words).copied().collect()
}
