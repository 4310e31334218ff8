//! Scalar arithmetic, logic and comparisons. Values travel as `u64`, the 32-bit ones zero-extended.

use crate::decode::{Instruction, Scalar, Step, register_step};
use crate::number::{Class, Kind, bits, compare, found, low_bits, signed};
use crate::wave::{EXEC, NULL};

/// The comparisons in opcode order (eq, lg, gt, ge, lt, le), as `compare` takes them.
const COMPARISONS: [u32; 6] = [2, 5, 4, 6, 1, 3];

struct Operands {
    destination: usize,
    /// The destination's.
    width: u32,
    sources: [Scalar; 2],
}

impl Operands {
    fn with_scc(self, formula: impl Fn(u64, u64, bool) -> (u64, bool) + 'static) -> Option<Step> {
        let Self { destination, width, sources: [a, b] } = self;
        register_step(move |wave| {
            let (result, scc) = formula(a.read(wave), b.read(wave), wave.scc);
            wave.set_scalar(destination, width == 64, result);
            wave.scc = scc;
        })
    }

    /// Leaves SCC alone.
    fn plain(self, formula: impl Fn(u64, u64) -> u64 + 'static) -> Option<Step> {
        self.with_scc(move |a, b, scc| (formula(a, b), scc))
    }

    /// SCC tells whether the result is not zero.
    fn tested(self, formula: impl Fn(u64, u64) -> u64 + 'static) -> Option<Step> {
        let kept = low_bits(self.width);
        self.with_scc(move |a, b, _| (formula(a, b), formula(a, b) & kept != 0))
    }

    /// SCC tells whether the exact result, as unsigned, does not fit.
    fn carrying(self, formula: impl Fn(u64, u64, u64) -> u64 + 'static) -> Option<Step> {
        self.with_scc(move |a, b, carry| {
            let exact = formula(a, b, carry.into());
            (exact, exact >> 32 != 0)
        })
    }

    /// The same for signed numbers.
    fn overflowing(self, formula: impl Fn(i64, i64) -> i64 + 'static) -> Option<Step> {
        self.with_scc(move |a, b, _| {
            let exact = formula(signed(a, 32), signed(b, 32));
            (exact as u64, i32::try_from(exact).is_err())
        })
    }

    /// Gives the first source if `prefers_first`, which SCC keeps.
    fn choosing(self, prefers_first: impl Fn(u64, u64, bool) -> bool + 'static) -> Option<Step> {
        self.with_scc(
            move |a, b, scc| if prefers_first(a, b, scc) { (a, true) } else { (b, false) },
        )
    }

    fn condition(self, holds: impl Fn(u64, u64) -> bool + 'static) -> Option<Step> {
        Self { destination: NULL, ..self }.with_scc(move |a, b, _| (0, holds(a, b)))
    }

    /// The six signed comparisons, then the six unsigned.
    fn comparison(self, index: u32) -> Option<Step> {
        let allowed = COMPARISONS[index as usize % 6];
        match index {
            0..6 => self.condition(move |a, b| compare(allowed, a as i32, b as i32)),
            _ => self.condition(move |a, b| compare(allowed, a, b)),
        }
    }
}

fn source(code: &mut Instruction, shift: u32, class: Class, width: u32) -> Option<Scalar> {
    code.scalar(code.field(shift, 8), Kind::new(class, width))
}

fn width_if(wide: bool) -> u32 {
    if wide { 64 } else { 32 }
}

/// And, or, xor, andn2, orn2, nand, nor, xnor, andn1 and orn1, in opcode order.
#[inline]
fn logic(index: u32, a: u64, b: u64) -> u64 {
    match index {
        0 => a & b,
        1 => a | b,
        2 => a ^ b,
        3 => a & !b,
        4 => a | !b,
        5 => !(a & b),
        6 => !(a | b),
        7 => !(a ^ b),
        8 => !a & b,
        _ => !a | b,
    }
}

pub fn sop2(code: &mut Instruction) -> Option<Step> {
    let opcode = code.field(23, 7);
    let width =
        width_if(matches!(opcode, 0x0b..=0x25 if opcode % 2 == 1) || matches!(opcode, 0x29 | 0x2a));
    let class = if matches!(opcode, 0x23 | 0x2a) { Class::Signed } else { Class::Unsigned };
    let second_width = if opcode < 0x1e { width } else { 32 };
    let sources = [source(code, 0, class, width)?, source(code, 8, class, second_width)?];
    let op = Operands { destination: code.field(16, 7) as usize, width, sources };
    let count = move |value: u64| value as u32 & (width - 1);
    let field_width = move |value: u64| bits(value as u32, 16, 7).min(width);
    match opcode {
        0x00 => op.carrying(|a, b, _| a + b),
        0x01 => op.carrying(|a, b, _| a.wrapping_sub(b)),
        0x02 => op.overflowing(|a, b| a + b),
        0x03 => op.overflowing(|a, b| a - b),
        0x04 => op.carrying(|a, b, carry| a + b + carry),
        0x05 => op.carrying(|a, b, borrow| a.wrapping_sub(b + borrow)),
        0x06 => op.choosing(|a, b, _| (a as i32) < b as i32),
        0x07 => op.choosing(|a, b, _| a < b),
        0x08 => op.choosing(|a, b, _| a as i32 > b as i32),
        0x09 => op.choosing(|a, b, _| a > b),
        0x0a | 0x0b => op.choosing(|_, _, scc| scc), // cselect
        0x0e..=0x1d => op.tested(move |a, b| logic((opcode - 0x0e) / 2, a, b)),
        0x1e | 0x1f => op.tested(move |a, b| a << count(b)),
        0x20 | 0x21 => op.tested(move |a, b| a >> count(b)),
        0x22 | 0x23 => op.tested(move |a, b| (signed(a, width) >> count(b)) as u64),
        0x24 | 0x25 => op.plain(move |a, b| low_bits(count(a)) << count(b)), // bfm
        0x26 => op.plain(|a, b| a * b),
        0x27 | 0x29 => op.tested(move |a, b| a >> count(b) & low_bits(field_width(b))), // bfe
        0x28 | 0x2a => op.tested(move |a, b| {
            signed((signed(a, width) >> count(b)) as u64, field_width(b)) as u64
        }),
        0x2c => op.tested(|a, b| (a.wrapping_sub(b) as i32).unsigned_abs().into()), // absdiff
        0x2e..=0x31 => op.carrying(move |a, b, _| (a << (opcode - 0x2d)) + b),      // lshlN_add
        0x32 => op.plain(|a, b| a & 0xffff | b << 16), // pack_ll, lh and hh
        0x33 => op.plain(|a, b| a & 0xffff | b & !0xffff),
        0x34 => op.plain(|a, b| a >> 16 | b & !0xffff),
        0x35 => op.plain(|a, b| (a * b) >> 32),
        0x36 => op.plain(|a, b| (signed(a, 32) * signed(b, 32)) as u64 >> 32),
        _ => None,
    }
}

pub fn sop1(code: &mut Instruction) -> Option<Step> {
    let (opcode, destination) = (code.field(8, 8), code.field(16, 7) as usize);
    let (result_width, width) = match opcode {
        0x04 | 0x06 | 0x08 | 0x0a | 0x0c | 0x24..=0x2b | 0x2d | 0x37..=0x3a => (64, 64),
        0x0e | 0x10 | 0x12 | 0x14 | 0x16 | 0x18 => (32, 64),
        0x1c | 0x1e | 0x3b => (64, 32),
        _ => (32, 32),
    };
    let a = source(code, 0, if opcode == 0x18 { Class::Signed } else { Class::Unsigned }, width)?;
    let old = Scalar::Register { index: destination, wide: result_width == 64 };
    let op = Operands { destination, width: result_width, sources: [a, old] };
    let leading = move |a: u64| found((a << (64 - width)).leading_zeros(), width).into();
    let bit = move |a: u64| 1 << (a as u32 & (result_width - 1));
    let quads = |a: u64| (0..16).filter(move |quad| a >> (4 * quad) & 15 != 0);
    let update_exec = |index: u32, saves_old: bool| {
        register_step(move |wave| {
            let old = wave.scalar(EXEC, width == 64);
            let new = logic(index, a.read(wave), old) & low_bits(width);
            wave.set_scalar(destination, width == 64, if saves_old { old } else { new });
            wave.set_scalar(EXEC, width == 64, new);
            wave.scc = new != 0;
        })
    };
    match opcode {
        0x03 | 0x04 => op.plain(|a, _| a),
        0x05 | 0x06 => op.choosing(|_, _, scc| scc), // cmov
        0x07 | 0x08 => op.tested(|a, _| !a),
        0x09 | 0x0a => op.tested(move |a, _| quads(a).map(|quad| 15 << (4 * quad)).sum()), // wqm
        0x0b | 0x0c => op.plain(move |a, _| a.reverse_bits() >> (64 - width)),
        0x0d | 0x0e => op.tested(move |a, _| (width - a.count_ones()).into()),
        0x0f | 0x10 => op.tested(|a, _| a.count_ones().into()),
        0x11 | 0x12 => op.plain(move |a, _| found(a.trailing_ones(), width).into()),
        0x13 | 0x14 => op.plain(move |a, _| found(a.trailing_zeros(), width).into()),
        0x15 | 0x16 => op.plain(move |a, _| leading(a)),
        0x17 | 0x18 => op.plain(move |a, _| leading(if signed(a, width) < 0 { !a } else { a })),
        0x19 => op.plain(|a, _| a as i8 as u64),
        0x1a => op.plain(|a, _| a as i16 as u64),
        0x1b | 0x1c => op.plain(move |a, old| old & !bit(a)),
        0x1d | 0x1e => op.plain(move |a, old| old | bit(a)),
        0x24..=0x2b => update_exec(opcode - 0x24, true), // saveexec
        0x2c | 0x2d => op.tested(move |a, _| quads(a).map(|quad| 1 << quad).sum()), // quadmask
        0x34 => op.tested(|a, _| (a as i32).unsigned_abs().into()),
        0x37 | 0x38 => update_exec(opcode - 0x37 + 8, true),
        0x39 | 0x46 => update_exec(8, false), // wrexec
        0x3a | 0x47 => update_exec(3, false),
        0x3b => op.plain(|a, _| (0..32).map(|bit| ((a >> bit & 1) * 3) << (2 * bit)).sum()), // bitreplicate
        0x3c..=0x45 => update_exec(opcode - 0x3c, true),
        _ => None,
    }
}

pub fn sopc(code: &mut Instruction) -> Option<Step> {
    let opcode = code.field(16, 7);
    let (width, second_width) = (width_if(opcode >= 0x0e), width_if(opcode >= 0x12));
    let sources =
        [source(code, 0, Class::Unsigned, width)?, source(code, 8, Class::Unsigned, second_width)?];
    let op = Operands { destination: NULL, width, sources };
    match opcode {
        0x00..=0x0b => op.comparison(opcode),
        0x0c..=0x0f => op.condition(move |a, b| (a >> (b as u32 % width)) as u32 & 1 == opcode & 1), // bitcmp
        0x12 | 0x13 => op.comparison(opcode - 0x12 + 6),
        _ => None,
    }
}

pub fn sopk(code: &Instruction) -> Option<Step> {
    let (opcode, destination) = (code.field(23, 5), code.field(16, 7) as usize);
    let immediate = match opcode {
        0x09..=0x0e => code.field(0, 16).into(),
        _ => code.signed_field(0, 16) & low_bits(32),
    };
    let sources =
        [Scalar::Register { index: destination, wide: false }, Scalar::Constant(immediate)];
    let op = Operands { destination, width: 32, sources };
    match opcode {
        0x00 => op.plain(|_, new| new),
        0x02 => op.with_scc(|old, new, scc| (if scc { new } else { old }, scc)),
        0x03..=0x0e => op.comparison(opcode - 0x03),
        0x0f => op.overflowing(|a, b| a + b),
        0x10 => op.plain(|a, b| a * b),
        _ => None,
    }
}
