//! Decodes the instructions that reach memory: SMEM, DS, FLAT with GLOBAL and SCRATCH, and MUBUF.

mod atomic;
mod space;
mod transfer;

use std::sync::atomic::{Ordering, fence};

pub use space::Memory;

use self::space::Space;
use self::transfer::{Action, LaneAddress, Load, Store, access};
use crate::decode::{Instruction, Step, register_step, step};
use crate::number::{Lane, bits, low_bits};
use crate::wave::{NULL, Wave};
use crate::{vector, violation};

pub fn decode_scalar(code: &mut Instruction) -> Option<Step> {
    let (base, destination) = (2 * code.field(0, 6) as usize, code.field(6, 7) as usize);
    let (offset, offset_sgpr) = (code.signed_field(32, 21), code.field(57, 7) as usize);
    match code.field(18, 8) {
        log2_count @ 0..=4 if destination != NULL => step(move |wave, unit| {
            let address = wave.scalar(base, true).wrapping_add(offset);
            let address = address.wrapping_add(wave.scalar(offset_sgpr, false));
            if !address.is_multiple_of(4) {
                return violation(format!("a misaligned scalar load from {address:#x}"));
            }
            unit.memory.read_words(address, &mut wave.sgprs[destination..][..1 << log2_count])
        }),
        0x1f | 0x20 => invalidate_cache(),
        // memtime and memrealtime
        0x24 | 0x25 => step(move |wave, unit| {
            wave.set_scalar(destination, true, unit.clock);
            Ok(())
        }),
        _ => None,
    }
}

fn invalidate_cache() -> Option<Step> {
    register_step(|_| fence(Ordering::Acquire))
}

fn load(code: &mut Instruction, vgpr: u32, size: usize, signed: bool, half: Option<u32>) -> Action {
    Action::Load(Load { vgpr: code.vgprs(vgpr, size.div_ceil(4)), size, signed, half })
}

fn store(code: &mut Instruction, vgpr: u32, size: usize, shift: u32) -> Action {
    Action::Store(Store { vgpr: code.vgprs(vgpr, size.div_ceil(4)), size, shift })
}

pub fn decode_local(code: &mut Instruction) -> Option<Step> {
    let (opcode, offset, is_gds) = (code.field(18, 8), code.field(0, 16), code.flag(17));
    let [address, data, second_data, result] = [32, 40, 48, 56].map(|shift| code.field(shift, 8));
    let size = if opcode & 0x40 != 0 { 8 } else { 4 };
    let two = |code: &Instruction, spread: bool, actions: [Action; 2]| {
        let unit = size as u64 * if spread { 64 } else { 1 };
        [0, 8]
            .map(|shift| unit * u64::from(code.field(shift, 8)))
            .into_iter()
            .zip(actions)
            .collect()
    };
    let one = |action| vec![(offset.into(), action)];
    let parts = match opcode {
        _ if is_gds => return None,
        0x14 => return register_step(|_| ()),
        0x35 => return vector::swizzle(code, offset, address, result),
        0xb2 | 0xb3 => {
            return vector::permute(code, opcode == 0xb3, offset, [address, data, result]);
        }
        0x0d | 0x4d => one(store(code, data, size, 0)),
        0x0e | 0x0f | 0x4e | 0x4f => {
            let stores = [data, second_data].map(|vgpr| store(code, vgpr, size, 0));
            two(code, opcode % 2 == 1, stores)
        }
        0x1e | 0x1f => one(store(code, data, opcode as usize - 0x1d, 0)),
        0xa0 | 0xa1 => one(store(code, data, opcode as usize - 0x9f, 16)),
        0xde | 0xdf => one(store(code, data, 12 + 4 * (opcode as usize % 2), 0)),
        0x36 | 0x76 => one(load(code, result, size, false, None)),
        0x37 | 0x38 | 0x77 | 0x78 => {
            let loads =
                [result, result + size as u32 / 4].map(|vgpr| load(code, vgpr, size, false, None));
            two(code, opcode % 2 == 0, loads)
        }
        0x39..=0x3c => {
            one(load(code, result, if opcode < 0x3b { 1 } else { 2 }, opcode % 2 == 1, None))
        }
        0xa2..=0xa7 => {
            let (size, signed) = (if opcode < 0xa6 { 1 } else { 2 }, matches!(opcode, 0xa4 | 0xa5));
            one(load(code, result, size, signed, Some(opcode % 2 * 16)))
        }
        0xfe | 0xff => one(load(code, result, 12 + 4 * (opcode as usize % 2), false, None)),
        _ => one(Action::Atomic(atomic::local(code, opcode, [data, second_data], result)?)),
    };
    access(Space::Local, |_| Ok(0), LaneAddress::Narrow(code.vgprs(address, 1)), parts)
}

/// FLAT, GLOBAL, SCRATCH and MUBUF number their operations alike.
fn action(code: &mut Instruction, data: u32, result: u32, returns: bool) -> Option<Action> {
    const WORDS: [usize; 4] = [1, 2, 4, 3];
    let opcode = code.field(18, 7);
    let (low, is_odd) = (opcode as usize % 4, opcode % 2 == 1);
    Some(match opcode {
        0x08..=0x0b => load(code, result, 1 + low / 2, is_odd, None),
        0x0c..=0x0f => load(code, result, 4 * WORDS[low], false, None),
        0x18..=0x1b => store(code, data, 1 + low / 2, opcode % 2 * 16),
        0x1c..=0x1f => store(code, data, 4 * WORDS[low], 0),
        0x20..=0x23 => load(code, result, 1, low >= 2, Some(opcode % 2 * 16)),
        0x24 | 0x25 => load(code, result, 2, false, Some(opcode % 2 * 16)),
        _ => Action::Atomic(atomic::global(code, opcode, data, returns.then_some(result))?),
    })
}

pub fn decode_flat(code: &mut Instruction) -> Option<Step> {
    /// In a scratch instruction, turns the vector address off as well as the scalar one.
    const NO_ADDRESS: usize = 0x7f;
    let [address, data, result] = [32, 40, 56].map(|shift| code.field(shift, 8));
    let (base, segment, loads_to_lds) =
        (code.field(48, 7) as usize, code.field(14, 2), code.flag(13));
    let offset = if segment == 0 { code.field(0, 11).into() } else { code.signed_field(0, 12) };
    let parts = vec![(offset, action(code, data, result, code.flag(16))?)];
    match (segment, base) {
        _ if loads_to_lds => None,
        (0, _) => access(Space::Flat, |_| Ok(0), LaneAddress::Wide(code.vgprs(address, 2)), parts),
        (1, _) => {
            let lane = if base == NULL {
                LaneAddress::Narrow(code.vgprs(address, 1))
            } else {
                LaneAddress::None
            };
            let base = if base == NO_ADDRESS { NULL } else { base };
            let start = move |wave: &Wave| {
                Ok(space::private_offset(wave, wave.flat_scratch)? + wave.scalar(base, false))
            };
            access(Space::Private, start, lane, parts)
        }
        (2, NULL) => {
            access(Space::Global, |_| Ok(0), LaneAddress::Wide(code.vgprs(address, 2)), parts)
        }
        (2, _) => {
            let lane = LaneAddress::Narrow(code.vgprs(address, 1));
            access(Space::Global, move |wave| Ok(wave.scalar(base, true)), lane, parts)
        }
        _ => None,
    }
}

/// Compute kernels use buffer instructions only for private memory.
pub fn decode_buffer(code: &mut Instruction) -> Option<Step> {
    // An index, a load into LDS, the eighth opcode bit, and a status result.
    if [13, 16, 25, 55].into_iter().any(|bit| code.flag(bit)) {
        return None;
    }
    if matches!(code.field(18, 7), 0x71 | 0x72) {
        return invalidate_cache();
    }
    let (data, descriptor) = (code.field(40, 8), 4 * code.field(48, 5) as usize);
    let parts = vec![(code.field(0, 12).into(), action(code, data, data, code.flag(14))?)];
    let lane = if code.flag(12) {
        LaneAddress::Narrow(code.vgprs(code.field(32, 8), 1))
    } else {
        LaneAddress::None
    };
    let wave_offset = code.scalar(code.field(56, 8), u32::KIND)?;
    let start = move |wave: &Wave| {
        let base = wave.scalar(descriptor, true) & low_bits(48);
        let offset = space::private_offset(wave, base + wave_offset.read(wave))?;
        let (layout, format) = (wave.sgprs[descriptor + 1], wave.sgprs[descriptor + 3]);
        let (swizzles, adds_lane) = (bits(layout, 31, 1) != 0, bits(format, 23, 1) != 0);
        if !swizzles || !adds_lane || 8 << bits(format, 21, 2) != wave.lanes() {
            return violation(
                "the scratch resource descriptor does not interleave the wave's lanes",
            );
        }
        Ok(offset)
    };
    access(Space::Private, start, lane, parts)
}
