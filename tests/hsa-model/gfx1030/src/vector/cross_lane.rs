//! Moves between lanes, and between registers chosen at run time.
//!
//! Apart from reading and writing one lane, nothing crosses between the halves of a wave64.

use std::array;

use super::Operands;
use crate::decode::{FIRST_VGPR, Instruction, Scalar, Step, register_step, step};
use crate::number::{Lane, bits};
use crate::violation;
use crate::wave::{EXEC, M0, ROW, Row, Wave, join, lanes_of};

/// Which lane each lane reads.
pub struct Shuffle {
    from: [Option<u8>; ROW],
    /// For each half, the lanes that may be written.
    writable: [u32; 2],
    reads_inactive: bool,
    /// Whether a lane with nothing to read gets zero, or is not written.
    fills_zero: bool,
}

impl Shuffle {
    fn new(from: impl Fn(u32) -> Option<u32>) -> Self {
        let from = array::from_fn(|lane| from(lane as u32).map(|from| from as u8 % ROW as u8));
        Self { from, writable: [!0; 2], reads_inactive: false, fills_zero: true }
    }

    pub fn dpp8(code: &Instruction, reads_inactive: bool) -> Self {
        Self {
            reads_inactive,
            ..Self::new(|lane| Some(lane & !7 | code.field(40 + lane % 8 * 3, 3)))
        }
    }

    pub fn dpp16(code: &Instruction) -> Option<Self> {
        let control = code.field(40, 9);
        let within_row: fn(u32, u32) -> u32 = match control {
            0x000..=0x0ff => within_quad,
            0x101..=0x10f => |lane, control| lane + control % 16,
            0x111..=0x11f => |lane, control| lane.wrapping_sub(control % 16),
            0x121..=0x12f => |lane, control| lane.wrapping_sub(control) % 16,
            0x140 => |lane, _| lane ^ 15,
            0x141 => |lane, _| lane ^ 7,
            0x150..=0x15f => |_, control| control % 16,
            0x160..=0x16f => |lane, control| lane ^ (control % 16),
            _ => return None,
        };
        let from = |lane| {
            Some(within_row(lane % 16, control))
                .filter(|&from| from < 16)
                .map(|from| lane & 16 | from)
        };
        let is_writable = |lane: &u32| code.flag(60 + lane / 16) && code.flag(56 + lane / 4 % 4);
        let writable = [0, 32].map(|first| {
            (first..first + 32).filter(is_writable).map(|lane| 1 << (lane % 32)).sum()
        });
        Some(Self {
            writable,
            reads_inactive: code.flag(50),
            fills_zero: code.flag(51),
            ..Self::new(from)
        })
    }

    /// Shuffles `values`, and gives the lanes to write.
    pub fn apply(&self, values: &mut Row, half: usize, exec: u32) -> u32 {
        let (before, mut enabled) = (*values, exec & self.writable[half]);
        for (lane, from) in self.from.iter().enumerate() {
            let from = from.filter(|from| self.reads_inactive || exec >> from & 1 != 0);
            values[lane] = from.map_or(0, |from| before[usize::from(from) % ROW]);
            enabled &= !(u32::from(from.is_none() && !self.fills_zero) << lane);
        }
        enabled
    }
}

fn within_quad(lane: u32, selectors: u32) -> u32 {
    lane & !3 | bits(selectors, lane % 4 * 2, 2)
}

fn shuffled_move(
    source: usize,
    result: usize,
    shuffle: impl Fn(&Wave, usize) -> Shuffle + 'static,
) -> Option<Step> {
    register_step(move |wave| {
        for half in 0..wave.halves {
            let mut values = wave.pair(half, source)[0];
            let enabled = shuffle(wave, half).apply(&mut values, half, wave.exec(half));
            wave.write(half, result, &values, enabled);
        }
    })
}

/// ds_swizzle_b32.
pub fn swizzle(code: &mut Instruction, pattern: u32, source: u32, result: u32) -> Option<Step> {
    let [first, second, third] = [0, 5, 10].map(|shift| bits(pattern, shift, 5));
    let rotation = if third % 2 == 1 { 32 - second } else { second };
    let from = move |lane: u32| {
        Some(match pattern {
            0xe000.. => lane.reverse_bits() >> 27 >> first.count_ones() | lane & first,
            0xc000.. => lane & first | (lane + rotation) & !first,
            0x8000.. => within_quad(lane, pattern),
            _ => (lane & first | second) ^ third,
        })
    };
    shuffled_move(code.vgprs(source, 1), code.vgprs(result, 1), move |_, _| Shuffle::new(from))
}

/// ds_bpermute_b32, where a lane's address says whom it reads, and ds_permute_b32, where it says
/// whom it writes.
pub fn permute(code: &mut Instruction, pulls: bool, offset: u32, vgprs: [u32; 3]) -> Option<Step> {
    let [address, source, result] = vgprs.map(|vgpr| code.vgprs(vgpr, 1));
    shuffled_move(source, result, move |wave, half| {
        let addresses = &wave.pair(half, address)[0];
        let other = |lane: usize| addresses[lane].wrapping_add(offset) / 4 % ROW as u32;
        let mut shuffle = Shuffle::new(|lane| pulls.then(|| other(lane as usize)));
        if !pulls {
            lanes_of(wave.exec(half))
                .for_each(|lane| shuffle.from[other(lane) as usize] = Some(lane as u8));
        }
        shuffle
    })
}

/// The vector ALU's instructions that are not a formula for each lane.
pub(super) fn decode(code: &mut Instruction, opcode: u32, operands: Operands) -> Option<Step> {
    let Operands { sources: [a, b, c], vgpr: result, .. } = operands;
    let vgpr = |code: &mut Instruction, operand: u32| {
        Some(code.vgprs(operand.checked_sub(FIRST_VGPR)?, 1))
    };
    let scalar = |code: &mut Instruction, operand| code.scalar(operand, u32::KIND);
    match opcode {
        0x180 | 0x19b | 0x1c1 => register_step(|_| ()), // nop, pipeflush, clrexcp
        // With no lane active, the count wraps to lane 0.
        0x182 => read_lane(vgpr(code, a)?, result, |wave| wave.mask(EXEC).trailing_zeros().into()),
        0x360 => {
            let lane = scalar(code, b)?;
            read_lane(vgpr(code, a)?, result, move |wave| lane.read(wave))
        }
        // writelane
        0x361 => {
            let (value, lane, result) = (scalar(code, a)?, scalar(code, b)?, code.vgprs(result, 1));
            register_step(move |wave| {
                let lane = lane.read(wave) as usize % wave.lanes();
                wave.rows_mut(lane / ROW, result)[0][lane % ROW] = value.read(wave) as u32;
            })
        }
        // permlane16 and permlanex16
        0x377 | 0x378 => {
            let (low, high, other_row) =
                (scalar(code, b)?, scalar(code, c)?, (opcode - 0x377) * 16);
            let (reads_inactive, fills_zero) = (code.flag(11), code.flag(12));
            shuffled_move(vgpr(code, a)?, code.vgprs(result, 1), move |wave, _| {
                let selectors = join(low.read(wave) as u32, high.read(wave) as u32);
                let from = |lane: u32| {
                    Some((lane & 16 ^ other_row) | (selectors >> (lane % 16 * 4)) as u32 & 15)
                };
                Shuffle { reads_inactive, fills_zero, ..Shuffle::new(from) }
            })
        }
        // movreld, movrels and movrelsd
        0x1c2..=0x1c4 => {
            let source = vgpr(code, a)
                .map(Movable::Vgpr)
                .or_else(|| scalar(code, a).map(Movable::Scalar))?;
            indexed_move(source, opcode != 0x1c2, code.vgprs(result, 1), opcode != 0x1c3)
        }
        // swap
        0x1e5 => {
            let (a, b) = (vgpr(code, a)?, code.vgprs(result, 1));
            register_step(move |wave| {
                for half in 0..wave.halves {
                    let (old_a, old_b) = (wave.pair(half, a)[0], wave.pair(half, b)[0]);
                    wave.write(half, a, &old_b, wave.exec(half));
                    wave.write(half, b, &old_a, wave.exec(half));
                }
            })
        }
        _ => None,
    }
}

fn read_lane(vgpr: usize, sgpr: u32, lane: impl Fn(&Wave) -> u64 + 'static) -> Option<Step> {
    register_step(move |wave| {
        let lane = lane(wave) as usize % wave.lanes();
        wave.set_scalar(
            sgpr as usize % 128,
            false,
            wave.pair(lane / ROW, vgpr)[0][lane % ROW].into(),
        );
    })
}

#[derive(Clone, Copy)]
enum Movable {
    Vgpr(usize),
    Scalar(Scalar),
}

fn indexed_move(
    source: Movable,
    indexes_source: bool,
    result: usize,
    indexes_result: bool,
) -> Option<Step> {
    step(move |wave, _| {
        let (index, count) = (wave.sgprs[M0] as usize, wave.vgpr_count);
        let resolve =
            |base: usize, is_indexed: bool| match base + if is_indexed { index } else { 0 } {
                vgpr if vgpr < count => Ok(vgpr),
                vgpr => violation(format!("v{vgpr} is beyond the descriptor's {count} VGPRs")),
            };
        for half in 0..wave.halves {
            if wave.exec(half) != 0 {
                let values = match source {
                    Movable::Vgpr(vgpr) => wave.pair(half, resolve(vgpr, indexes_source)?)[0],
                    Movable::Scalar(scalar) => [scalar.read(wave) as u32; ROW],
                };
                wave.write(half, resolve(result, indexes_result)?, &values, wave.exec(half));
            }
        }
        Ok(())
    })
}
