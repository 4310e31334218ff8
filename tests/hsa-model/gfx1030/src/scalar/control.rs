//! Branches, calls, barriers, hardware registers and indexed SGPRs.

use std::sync::atomic::{Ordering, fence};

use crate::decode::{Instruction, LITERAL, Scalar, Step, register_step, step};
use crate::number::{Class, Kind, Lane, bits, low_bits};
use crate::wave::{EXEC, M0, Mode, NULL, State, VCC, Wave, join};
use crate::{Outcome, Stop, violation};

const MODE: u32 = 1;
const SH_MEM_BASES: u32 = 15;
const FLAT_SCR_LO: u32 = 20;
const FLAT_SCR_HI: u32 = 21;
const SHADER_CYCLES: u32 = 29;

/// The last step of its block, so that `wave.pc` is the address after it.
fn last_step(code: &mut Instruction, work: impl Fn(&mut Wave) + 'static) -> Option<Step> {
    code.ends_block = true;
    register_step(work)
}

/// Saves the address to return to in `link`, if `is_taken`, and branches by the immediate.
fn branch(
    code: &mut Instruction,
    link: usize,
    is_taken: impl Fn(&Wave) -> bool + 'static,
) -> Option<Step> {
    let distance = code.signed_field(0, 16) << 2;
    last_step(code, move |wave| {
        if is_taken(wave) {
            wave.set_scalar(link, true, wave.pc);
            wave.pc = wave.pc.wrapping_add(distance);
        }
    })
}

pub fn sopp(code: &mut Instruction) -> Option<Step> {
    let (opcode, immediate) = (code.field(16, 7), code.field(0, 16));
    let if_set = opcode % 2 == 1;
    let mode_field = |shift| set_register(MODE, shift, 4, Scalar::Constant(immediate.into()));
    match opcode {
        // Timing and hints: nop, wakeup, waitcnt, setprio, icache_inv, perflevel, prefetch, clause,
        // depctr.
        0x00 | 0x03 | 0x0c | 0x0f | 0x13..=0x15 | 0x20..=0x23 => register_step(|_| ()),
        0x01 => last_step(code, |wave| wave.state = State::Ended),
        0x02 => branch(code, NULL, |_| true),
        0x04 | 0x05 => branch(code, NULL, move |wave| wave.scc == if_set),
        0x06 | 0x07 => branch(code, NULL, move |wave| (wave.mask(VCC) != 0) == if_set),
        0x08 | 0x09 => branch(code, NULL, move |wave| (wave.mask(EXEC) != 0) == if_set),
        0x0a => last_step(code, |wave| wave.state = State::AtBarrier),
        0x0e => last_step(code, |wave| wave.state = State::Sleeping),
        0x12 => step(move |_, _| Err(Box::new(Stop::Trap { id: immediate & 0xff, pc: 0 }))),
        0x24 => mode_field(0), // round_mode
        0x25 => mode_field(4), // denorm_mode
        _ => None,
    }
}

pub fn sop1(code: &mut Instruction) -> Option<Step> {
    let (opcode, destination, source) =
        (code.field(8, 8), code.field(16, 7) as usize, code.field(0, 8));
    match opcode {
        0x1f => last_step(code, move |wave| wave.set_scalar(destination, true, wave.pc)), // getpc
        // setpc and swappc
        0x20 | 0x21 => {
            let target = code.scalar(source, u64::KIND)?;
            let link = if opcode == 0x21 { destination } else { NULL };
            last_step(code, move |wave| {
                let target = target.read(wave);
                wave.set_scalar(link, true, wave.pc);
                wave.pc = target;
            })
        }
        // movrels
        0x2e | 0x2f => step(move |wave, _| {
            let wide = opcode == 0x2f;
            wave.set_scalar(destination, wide, wave.scalar(indexed(wave, source as usize)?, wide));
            Ok(())
        }),
        // movreld
        0x30 | 0x31 => {
            let wide = opcode == 0x31;
            let value =
                code.scalar(source, Kind::new(Class::Unsigned, if wide { 64 } else { 32 }))?;
            step(move |wave, _| {
                wave.set_scalar(indexed(wave, destination)?, wide, value.read(wave));
                Ok(())
            })
        }
        _ => None,
    }
}

fn indexed(wave: &Wave, base: usize) -> Outcome<usize> {
    match base + wave.sgprs[M0] as usize {
        index @ ..VCC => Ok(index),
        index => violation(format!("s{index} is beyond the SGPRs")),
    }
}

pub fn sopk(code: &mut Instruction) -> Option<Step> {
    let sgpr = code.field(16, 7);
    let (register, shift, width) = (code.field(0, 6), code.field(6, 5), code.field(11, 5) + 1);
    match code.field(23, 5) {
        0x01 | 0x18..=0x1a => register_step(|_| ()), // version, and waits for loads
        0x12 => get_register(code, register, shift, width),
        0x13 => set_register(register, shift, width, code.scalar(sgpr, u32::KIND)?),
        0x15 => set_register(register, shift, width, code.scalar(LITERAL, u32::KIND)?),
        0x16 => branch(code, sgpr as usize, |_| true), // call
        0x17 => register_step(|_| fence(Ordering::Release)), // waitcnt_vscnt
        _ => None,
    }
}

fn get_register(code: &Instruction, register: u32, shift: u32, width: u32) -> Option<Step> {
    let destination = code.field(16, 7) as usize;
    let bases =
        (code.dispatch.shared_aperture >> 48 << 16 | code.dispatch.private_aperture >> 48) as u32;
    matches!(register, MODE | SH_MEM_BASES | FLAT_SCR_LO | FLAT_SCR_HI | SHADER_CYCLES)
        .then_some(())?;
    step(move |wave, unit| {
        let value = match register {
            SH_MEM_BASES => bases,
            SHADER_CYCLES => bits(unit.clock as u32, 0, 20),
            _ => writable_register(wave, register),
        };
        wave.set_scalar(destination, false, bits(value, shift, width).into());
        Ok(())
    })
}

fn writable_register(wave: &Wave, register: u32) -> u32 {
    match register {
        MODE => wave.mode.value(),
        FLAT_SCR_LO => wave.flat_scratch as u32,
        _ => (wave.flat_scratch >> 32) as u32,
    }
}

fn set_register(register: u32, shift: u32, width: u32, value: Scalar) -> Option<Step> {
    matches!(register, MODE | FLAT_SCR_LO | FLAT_SCR_HI).then_some(())?;
    let field = (low_bits(width) << shift) as u32;
    step(move |wave, _| {
        let new =
            writable_register(wave, register) & !field | (value.read(wave) as u32) << shift & field;
        match register {
            MODE => wave.mode = Mode::new(new)?,
            FLAT_SCR_LO => wave.flat_scratch = join(new, writable_register(wave, FLAT_SCR_HI)),
            _ => wave.flat_scratch = join(wave.flat_scratch as u32, new),
        }
        Ok(())
    })
}
