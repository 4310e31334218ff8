//! The registers of one wave.

use crate::number::{Kind, bits};
use crate::{Outcome, violation};

/// The lanes in half of a wave64, or in all of a wave32.
pub const ROW: usize = 32;
/// One VGPR of one half.
pub type Row = [u32; ROW];
/// The low and high words of 64-bit values. Narrower values ignore the second row.
pub type Pair = [Row; 2];

/// What undefined storage holds: a NaN at each width, a huge index and a wild address.
pub const POISON: u32 = 0x7ffd_7ead;

pub const VCC: usize = 106;
pub const M0: usize = 124;
/// Reads as zero and drops writes.
pub const NULL: usize = 125;
pub const EXEC: usize = 126;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    /// Gives up the rest of its turn.
    Sleeping,
    AtBarrier,
    Ended,
}

/// The MODE register.
#[derive(Clone, Copy)]
pub struct Mode(u32);

impl Mode {
    pub fn new(value: u32) -> Outcome<Self> {
        match bits(value, 0, 4) {
            0 => Ok(Self(value)),
            _ => violation("only rounding to nearest even is modelled"),
        }
    }

    pub fn value(self) -> u32 {
        self.0
    }

    #[inline]
    fn denormals(self, kind: Kind) -> u32 {
        bits(self.0, if kind.bits == 32 { 4 } else { 6 }, 2)
    }

    #[inline]
    pub fn flushes_input(self, kind: Kind) -> bool {
        kind.obeys_denormal_mode && self.denormals(kind) & 1 == 0
    }

    #[inline]
    pub fn flushes_output(self, kind: Kind) -> bool {
        kind.obeys_denormal_mode && self.denormals(kind) & 2 == 0
    }

    pub fn clamps_nan_to_zero(self) -> bool {
        bits(self.0, 8, 1) != 0
    }

    pub fn is_ieee(self) -> bool {
        bits(self.0, 9, 1) != 0
    }
}

/// A wave's share of the queue's scratch memory.
#[derive(Clone, Copy, Default)]
pub struct ScratchSlot {
    pub start: u64,
    pub size: u64,
    /// Poisoning follows use, since most waves touch little of their slot.
    pub poisoned: u64,
}

pub struct Wave {
    pub pc: u64,
    pub state: State,
    /// Indexed by operand code, with room for the widest load into the last.
    pub sgprs: [u32; 128 + 16],
    pub scc: bool,
    pub mode: Mode,
    pub flat_scratch: u64,
    pub slot: ScratchSlot,
    pub halves: usize,
    pub vgpr_count: usize,
    /// Each half's registers in turn, then a spare so that the last starts a pair too.
    vgprs: Vec<Row>,
}

impl Wave {
    pub fn new(lanes: usize, vgpr_count: usize, mode: Mode) -> Self {
        let halves = lanes / ROW;
        Self {
            pc: 0,
            state: State::Ended,
            sgprs: [POISON; 144],
            scc: false,
            mode,
            flat_scratch: 0,
            slot: ScratchSlot::default(),
            halves,
            vgpr_count,
            vgprs: vec![[POISON; ROW]; halves * vgpr_count + 1],
        }
    }

    pub fn poison(&mut self) {
        self.sgprs.fill(POISON);
        self.sgprs[NULL] = 0;
        self.vgprs.as_flattened_mut().fill(POISON);
        self.scc = true;
        self.flat_scratch = join(POISON, POISON);
    }

    #[inline]
    pub fn lanes(&self) -> usize {
        self.halves * ROW
    }

    #[inline]
    pub fn scalar(&self, index: usize, wide: bool) -> u64 {
        join(self.sgprs[index], if wide && index != NULL { self.sgprs[index + 1] } else { 0 })
    }

    #[inline]
    pub fn set_scalar(&mut self, index: usize, wide: bool, value: u64) {
        if index != NULL {
            self.sgprs[index] = value as u32;
            if wide {
                self.sgprs[index + 1] = (value >> 32) as u32;
            }
        }
    }

    /// A bit for each lane, from one SGPR or two as the wave's size requires.
    #[inline]
    pub fn mask(&self, index: usize) -> u64 {
        self.scalar(index, self.halves == 2)
    }

    #[inline]
    pub fn set_mask(&mut self, index: usize, mask: u64) {
        self.set_scalar(index, self.halves == 2, mask);
    }

    #[inline]
    pub fn exec(&self, half: usize) -> u32 {
        self.sgprs[EXEC + half]
    }

    #[inline]
    pub fn pair(&self, half: usize, vgpr: usize) -> &Pair {
        self.rows(half, vgpr).first_chunk().expect("a spare row follows the last")
    }

    /// The rows from `vgpr` on.
    #[inline]
    pub fn rows(&self, half: usize, vgpr: usize) -> &[Row] {
        &self.vgprs[half * self.vgpr_count + vgpr..]
    }

    #[inline]
    pub fn rows_mut(&mut self, half: usize, vgpr: usize) -> &mut [Row] {
        &mut self.vgprs[half * self.vgpr_count + vgpr..]
    }

    #[inline(always)]
    pub fn write(&mut self, half: usize, vgpr: usize, values: &Row, enabled: u32) {
        let row = &mut self.rows_mut(half, vgpr)[0];
        if enabled == !0 {
            *row = *values;
        } else {
            for lane in 0..ROW {
                let chosen = if enabled & 1 << lane != 0 { !0 } else { 0 };
                row[lane] = values[lane] & chosen | row[lane] & !chosen;
            }
        }
    }
}

#[inline(always)]
pub fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The lanes whose bits are set, lowest first.
#[inline(always)]
pub fn lanes_of(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % ROW);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Calls `work`, compiled for the widest vectors the host has. It must be `#[inline(always)]` for
/// that. The arguments are passed, not captured, so that the compiler knows that they do not
/// overlap.
#[inline(always)]
pub fn vectorized<A, B, R>(a: A, b: &mut B, work: impl FnOnce(A, &mut B) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<A, B, R>(a: A, b: &mut B, work: impl FnOnce(A, &mut B) -> R) -> R {
            work(a, b)
        }
        // SAFETY: the host has both features.
        return unsafe { with_avx2(a, b, work) };
    }
    #[inline(never)]
    fn portably<A, B, R>(a: A, b: &mut B, work: impl FnOnce(A, &mut B) -> R) -> R {
        work(a, b)
    }
    portably(a, b, work)
}
