//! Read-modify-write operations, as host atomics.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::decode::Instruction;
use crate::number::{Float, Ieee, Lane};
use crate::vector::{maximum, minimum};
use crate::wave::{Row, join};
use crate::{Outcome, violation};

/// Gives the new value from the old and two operands. 32-bit values are sign-extended, which keeps
/// their signed and their unsigned order, so that one formula serves both widths.
type Formula = fn(u64, u64, u64) -> u64;

const SWAP: Formula = |_, a, _| a;
const COMPARE_SWAP: Formula = |old, expected, new| if old == expected { new } else { old };
const ADD: Formula = |old, a, _| old.wrapping_add(a);
const SUBTRACT: Formula = |old, a, _| old.wrapping_sub(a);
const INCREMENT: Formula = |old, limit, _| if old >= limit { 0 } else { old + 1 };
const DECREMENT: Formula = |old, limit, _| if old == 0 || old > limit { limit } else { old - 1 };
const SIGNED_MIN: Formula = |old, a, _| (old as i64).min(a as i64) as u64;
const SIGNED_MAX: Formula = |old, a, _| (old as i64).max(a as i64) as u64;
const MIN: Formula = |old, a, _| old.min(a);
const MAX: Formula = |old, a, _| old.max(a);
const BITWISE: [Formula; 3] = [|old, a, _| old & a, |old, a, _| old | a, |old, a, _| old ^ a];

/// Compare-and-swap, minimum and maximum.
fn float_formula(index: u32, wide: bool) -> Formula {
    fn formulas<T: Float>() -> [Formula; 3] {
        [
            |old, expected, new| if T::unpack(old) == T::unpack(expected) { new } else { old },
            |old, a, _| minimum(T::unpack(old), T::unpack(a), Ieee(true)).pack(),
            |old, a, _| maximum(T::unpack(old), T::unpack(a), Ieee(true)).pack(),
        ]
    }
    (if wide { formulas::<f64>() } else { formulas::<f32>() })[index as usize]
}

pub struct Atomic {
    formula: Formula,
    wide: bool,
    operands: [usize; 2],
    result: Option<usize>,
}

/// The DS atomics.
pub fn local(code: &mut Instruction, opcode: u32, [a, b]: [u32; 2], result: u32) -> Option<Atomic> {
    const ADD_F32: u32 = 0x15;
    const ADD_RETURN_F32: u32 = 0x55;
    let wide = opcode & 0x40 != 0 && opcode != ADD_RETURN_F32;
    let returns = opcode & 0x20 != 0 || opcode == ADD_RETURN_F32;
    let operation = opcode & !0x60;
    let formula: Formula = match operation {
        0x00 => ADD,
        0x01 => SUBTRACT,
        0x02 => |old, a, _| a.wrapping_sub(old),
        0x03 => INCREMENT,
        0x04 => DECREMENT,
        0x05..=0x08 => [SIGNED_MIN, SIGNED_MAX, MIN, MAX][operation as usize - 0x05],
        0x09..=0x0b => BITWISE[operation as usize - 0x09],
        0x0c => |old, cleared, set| old & !cleared | set,
        0x0d => SWAP,
        0x10 => COMPARE_SWAP,
        0x11..=0x13 => float_formula(operation - 0x11, wide),
        _ if matches!(opcode, ADD_F32 | ADD_RETURN_F32) => {
            |old, a, _| (f32::unpack(old) + f32::unpack(a)).pack()
        }
        _ => return None,
    };
    let operands = if matches!(operation, 0x0c | 0x10 | 0x11) { [a, b] } else { [a, a] };
    Some(Atomic::new(code, formula, wide, operands, returns.then_some(result)))
}

/// The FLAT, GLOBAL and MUBUF atomics.
pub fn global(
    code: &mut Instruction,
    opcode: u32,
    data: u32,
    result: Option<u32>,
) -> Option<Atomic> {
    let wide = opcode >= 0x50;
    let operation = if wide { opcode - 0x20 } else { opcode };
    let formula: Formula = match operation {
        0x30 => SWAP,
        0x31 => COMPARE_SWAP,
        0x32 => ADD,
        0x33 => SUBTRACT,
        0x34 if !wide => |old, a, _| old.saturating_sub(a),
        0x35..=0x38 => [SIGNED_MIN, MIN, SIGNED_MAX, MAX][operation as usize - 0x35],
        0x39..=0x3b => BITWISE[operation as usize - 0x39],
        0x3c => INCREMENT,
        0x3d => DECREMENT,
        0x3e..=0x40 => float_formula(operation - 0x3e, wide),
        _ => return None,
    };
    // The expected value follows the new one.
    let first = if matches!(operation, 0x31 | 0x3e) { data + 1 + u32::from(wide) } else { data };
    Some(Atomic::new(code, formula, wide, [first, data], result))
}

impl Atomic {
    fn new(
        code: &mut Instruction,
        formula: Formula,
        wide: bool,
        operands: [u32; 2],
        result: Option<u32>,
    ) -> Self {
        let mut claim = |vgpr| code.vgprs(vgpr, 1 + usize::from(wide));
        Self { formula, wide, operands: operands.map(&mut claim), result: result.map(claim) }
    }

    #[inline]
    pub fn size(&self) -> usize {
        if self.wide { 8 } else { 4 }
    }

    /// # Safety
    /// `size()` bytes at `place` are valid for reads and writes.
    pub unsafe fn apply(
        &self,
        vgprs: &mut [Row],
        lane: usize,
        address: u64,
        place: *mut u8,
    ) -> Outcome {
        if (address as usize | place.addr()) & (self.size() - 1) != 0 {
            return violation(format!("a misaligned atomic at {address:#x}"));
        }
        let extend = |word: u32| word as i32 as u64;
        let [a, b] = self.operands.map(|vgpr| match self.wide {
            true => join(vgprs[vgpr][lane], vgprs[vgpr + 1][lane]),
            false => extend(vgprs[vgpr][lane]),
        });
        let (Ok(old) | Err(old)) = if self.wide {
            // SAFETY: the place is valid, and aligned as checked.
            let cell = unsafe { AtomicU64::from_ptr(place.cast()) };
            cell.fetch_update(SeqCst, SeqCst, |old| Some((self.formula)(old, a, b)))
        } else {
            // SAFETY: the same.
            let cell = unsafe { AtomicU32::from_ptr(place.cast()) };
            let update = |old| Some((self.formula)(extend(old), a, b) as u32);
            cell.fetch_update(SeqCst, SeqCst, update).map(u64::from).map_err(u64::from)
        };
        if let Some(vgpr) = self.result {
            vgprs[vgpr][lane] = old as u32;
            if self.wide {
                vgprs[vgpr + 1][lane] = (old >> 32) as u32;
            }
        }
        Ok(())
    }
}
