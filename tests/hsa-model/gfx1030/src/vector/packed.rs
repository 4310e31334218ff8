//! VOP3P: pairs of 16-bit operations, dot products and mixed precision.

use half::f16;

use super::operation::{Operation, op};
use super::pipeline::{Field, Pipeline, Rest, Select, into_step};
use super::{Operands, find, long_operands, source};
use crate::decode::{FIRST_VGPR, Instruction, Step};
use crate::number::{Float, Lane, bits, signed};

/// v_pk_fmac_f16, the one packed operation in VOP2.
pub const FMAC: u32 = 0x13c;
const FMA_F16: u32 = 0x34b;

/// The 16-bit operation that each packed opcode does twice.
const TWICE: [u32; 19] = [
    0x35e, 0x305, 0x30d, 0x30e, 0x314, 0x307, 0x308, 0x30a, 0x30c, // signed and untyped
    0x340, 0x303, 0x304, 0x309, 0x30b, // unsigned
    FMA_F16, 0x132, 0x135, 0x13a, 0x139, // float
];

/// A bit for each source, for the low result and for the high.
struct Modifiers {
    takes_high: [[bool; 3]; 2],
    negates: [[bool; 3]; 2],
}

pub fn decode_packed(code: &mut Instruction) -> Option<Step> {
    let (opcode, operands) = (code.field(16, 7), long_operands(code));
    let flags = |places: [u32; 3]| places.map(|bit| code.flag(bit));
    let modifiers = Modifiers {
        takes_high: [[11, 12, 13], [59, 60, 14]].map(flags),
        negates: [[61, 62, 63], [8, 9, 10]].map(flags),
    };
    match opcode {
        0x00..=0x12 => twice(code, TWICE[opcode as usize], operands, &modifiers),
        0x13..=0x19 => into_step([dot(code, opcode, operands, &modifiers)?]),
        0x20..=0x22 => into_step([mixed(code, opcode, operands, &modifiers)?]),
        _ => None,
    }
}

pub fn fmac(code: &mut Instruction, mut operands: Operands) -> Option<Step> {
    operands.sources[2] = FIRST_VGPR + operands.vgpr;
    let modifiers = Modifiers { takes_high: [[false; 3], [true; 3]], negates: [[false; 3]; 2] };
    twice(code, FMA_F16, operands, &modifiers)
}

fn twice(
    code: &mut Instruction,
    opcode: u32,
    operands: Operands,
    modifiers: &Modifiers,
) -> Option<Step> {
    let mut part = |part: usize| {
        let mut pipeline = operands.connect(code, find(opcode, operands.clamps)?)?;
        let sources = pipeline.sources.iter_mut().enumerate();
        for (index, source) in sources.filter(|(_, source)| source.kind.bits == 16) {
            source.select = Some(Select::Unsigned(Field::half(modifiers.takes_high[part][index])));
            source.set_signs(false, modifiers.negates[part][index]);
        }
        pipeline.destination.as_mut()?.field = Some((Field::half(part == 1), Rest::Kept));
        Some(pipeline)
    };
    into_step([part(0)?, part(1)?])
}

pub fn float_dot() -> Option<Operation> {
    op(|a: u32, b: u32, sum: f32| {
        let element = |word: u32, shift: u32| f16::unpack((word >> shift).into()).wide();
        f32::narrow(element(a, 0) * element(b, 0) + element(a, 16) * element(b, 16) + sum.wide())
    })
}

/// Of elements `width` bits wide.
pub fn integer_dot(width: u32, is_signed: bool, saturates: bool) -> Option<Operation> {
    let (lowest, highest) =
        if is_signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
    let extend =
        move |value: u32, width| if is_signed { signed(value.into(), width) } else { value.into() };
    op(move |a: u32, b: u32, sum: u32| {
        let product =
            |shift| extend(bits(a, shift, width), width) * extend(bits(b, shift, width), width);
        let exact = extend(sum, 32) + (0..32).step_by(width as usize).map(product).sum::<i64>();
        (if saturates { exact.clamp(lowest, highest) } else { exact }) as u32
    })
}

fn dot(
    code: &mut Instruction,
    opcode: u32,
    operands: Operands,
    modifiers: &Modifiers,
) -> Option<Pipeline> {
    let is_float = opcode == 0x13;
    let width = if is_float { 16 } else { 16 >> ((opcode - 0x14) / 2) };
    let operation =
        if is_float { float_dot() } else { integer_dot(width, opcode & 1 == 0, operands.clamps) };
    let mut pipeline = operands.connect(code, operation?)?;
    for (index, factor) in pipeline.sources[..2].iter_mut().enumerate() {
        if is_float {
            factor.origin = source(code, operands.sources[index], f16::KIND)?.origin;
            let [low, high] = modifiers.negates.map(|part| u32::from(part[index]));
            factor.flipped = low << 15 | high << 31;
        }
        if width == 16 {
            factor.select =
                Some(Select::Halves(modifiers.takes_high.map(|part| Field::half(part[index]))));
        }
    }
    pipeline.sources[2].set_signs(false, is_float && modifiers.negates[0][2]);
    Some(pipeline)
}

/// v_fma_mix, where the high part's modifiers mean "is a half" and abs.
fn mixed(
    code: &mut Instruction,
    opcode: u32,
    operands: Operands,
    modifiers: &Modifiers,
) -> Option<Pipeline> {
    let Modifiers { takes_high: [takes_high, is_half], negates: [neg, abs] } = *modifiers;
    let operation = match opcode {
        0x20 => op(f32::fma),
        _ => op(|a: f32, b: f32, c: f32| f16::from_f32(a.fma(b, c))),
    };
    let mut pipeline = operands.connect(code, operation?)?;
    for (index, term) in pipeline.sources.iter_mut().enumerate() {
        if is_half[index] {
            term.origin = source(code, operands.sources[index], f16::KIND)?.origin;
            term.select = Some(Select::Widened(Field::half(takes_high[index])));
        }
        term.set_signs(abs[index], neg[index]);
    }
    if let Some((field, _)) = &mut pipeline.destination.as_mut()?.field {
        *field = Field::half(opcode == 0x22);
    }
    Some(pipeline)
}
