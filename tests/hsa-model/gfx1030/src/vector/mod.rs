//! Decodes the vector ALU's encodings.
//!
//! Operations go by their VOP3 opcodes: VOPC's are the same, VOP2's start at 0x100 and VOP1's at
//! 0x180. A new one is a line in `integer`, `float` or `compare`, and works in every encoding with
//! every modifier.

mod compare;
mod cross_lane;
mod division;
mod float;
mod integer;
mod operation;
mod packed;
mod pipeline;

pub use cross_lane::{permute, swizzle};
pub use float::{maximum, minimum};
pub use packed::decode_packed;
pub use pipeline::Workspace;

use self::cross_lane::Shuffle;
use self::operation::Operation;
use self::pipeline::{Destination, Field, Origin, Pipeline, Rest, Select, Source, into_step};
use crate::decode::{FIRST_VGPR, Instruction, LITERAL, Step};
use crate::number::{Class, Kind};
use crate::wave::{EXEC, VCC};

const VOP2: u32 = 0x100;
const VOP1: u32 = 0x180;

/// Values of the first source that announce a second word.
const DPP8: u32 = 0xe9;
const DPP8_FETCH_INACTIVE: u32 = 0xea;
const SDWA: u32 = 0xf9;
const DPP16: u32 = 0xfa;

/// With `clamps`, an integer operation is its saturating form, if it has one.
fn find(opcode: u32, clamps: bool) -> Option<Operation> {
    match opcode {
        ..VOP2 => compare::find(opcode),
        _ if clamps => float::find(opcode).or_else(|| integer::find_saturating(opcode)),
        _ => integer::find(opcode).or_else(|| float::find(opcode)),
    }
}

/// The operands that all encodings have, as operand codes.
#[derive(Clone, Copy)]
struct Operands {
    sources: [u32; 3],
    vgpr: u32,
    flags: u32,
    clamps: bool,
}

impl Operands {
    /// Puts in the operands that an opcode implies.
    fn implied_by(mut self, opcode: u32) -> Self {
        let [a, b, _] = self.sources;
        match opcode {
            ..VOP2 if opcode & 0x10 != 0 => self.flags = EXEC as u32, // cmpx
            0x102 | 0x106 | 0x10d | 0x12b | 0x136 => self.sources[2] = FIRST_VGPR + self.vgpr, // fmac, dotNc
            0x12c | 0x137 => self.sources = [a, LITERAL, b], // fmamk
            0x12d | 0x138 => self.sources[2] = LITERAL,      // fmaak
            _ => {}
        }
        self
    }

    fn connect(self, code: &mut Instruction, operation: Operation) -> Option<Pipeline> {
        // A fourth source can only be VCC.
        let codes = self.sources.into_iter().chain([VCC as u32]);
        let sources =
            codes.zip(operation.sources).map(|(operand, kind)| source(code, operand, kind));
        let sources = sources.collect::<Option<_>>()?;
        let destination = operation.value.map(|kind| Destination {
            vgpr: code.vgprs(self.vgpr, kind.rows()),
            kind,
            field: (kind.bits == 16).then_some((Field::half(false), Rest::Kept)),
            clamps: self.clamps && kind.class == Class::Float,
            scale: 0,
        });
        let flags = operation.has_flag.then_some(self.flags as usize % 128);
        Some(Pipeline { sources, compute: operation.compute, destination, flags })
    }
}

fn source(code: &mut Instruction, operand: u32, kind: Kind) -> Option<Source> {
    let origin = match (kind.class, operand) {
        (Class::LaneIndex, _) => Origin::LaneIndex,
        (Class::IeeeMode, _) => Origin::IeeeMode,
        (Class::Flag, 0..128) => Origin::Mask(operand as usize),
        (Class::Flag, _) => return None,
        (_, FIRST_VGPR..) => Origin::Vgpr(code.vgprs(operand - FIRST_VGPR, kind.rows())),
        _ => Origin::Scalar(code.scalar(operand, kind)?),
    };
    Some(Source { origin, kind, shuffle: None, select: None, cleared: 0, flipped: 0 })
}

/// VOP1, VOP2 and VOPC.
pub fn decode_short(code: &mut Instruction) -> Option<Step> {
    let opcode = match code.field(25, 6) {
        0x3f => VOP1 + code.field(9, 8),
        0x3e => code.field(17, 8),
        opcode => VOP2 + opcode,
    };
    let extension = code.field(0, 9);
    let sources = [extension, FIRST_VGPR + code.field(9, 8), VCC as u32];
    let mut operands =
        Operands { sources, vgpr: code.field(17, 8), flags: VCC as u32, clamps: false };
    if matches!(extension, DPP8 | DPP8_FETCH_INACTIVE | DPP16 | SDWA) {
        code.length = 2;
        operands.sources[0] = FIRST_VGPR + code.field(32, 8);
    } else if opcode == packed::FMAC {
        return packed::fmac(code, operands);
    } else if let Some(step) = cross_lane::decode(code, opcode, operands) {
        return Some(step);
    }
    if extension == SDWA {
        return into_step([with_fields(code, opcode, operands)?]);
    }
    let mut pipeline = operands.implied_by(opcode).connect(code, find(opcode, false)?)?;
    if extension == DPP16 {
        pipeline.sources[0].shuffle = Some(Box::new(Shuffle::dpp16(code)?));
        for (source, neg) in pipeline.sources.iter_mut().zip([52, 54]) {
            source.set_signs(code.flag(neg + 1), code.flag(neg));
        }
    } else if matches!(extension, DPP8 | DPP8_FETCH_INACTIVE) {
        pipeline.sources[0].shuffle =
            Some(Box::new(Shuffle::dpp8(code, extension == DPP8_FETCH_INACTIVE)));
    }
    into_step([pipeline])
}

/// SDWA, whose operands are bytes and words of registers.
fn with_fields(code: &mut Instruction, opcode: u32, mut operands: Operands) -> Option<Pipeline> {
    const SOURCE_BYTES: [u32; 2] = [48, 56];
    let field = |selector| match selector {
        0..4 => Some(Field { shift: 8 * selector, width: 8 }),
        4 | 5 => Some(Field::half(selector == 5)),
        6 => Some(Field { shift: 0, width: 32 }),
        _ => None,
    };
    for (operand, at) in operands.sources.iter_mut().zip(SOURCE_BYTES) {
        if code.flag(at + 7) {
            *operand = Some(*operand - FIRST_VGPR).filter(|&scalar| scalar != LITERAL)?;
        }
    }
    if opcode >= VOP2 {
        operands.clamps = code.flag(45);
    } else if code.flag(47) {
        operands.flags = code.field(40, 7);
    }
    let mut pipeline = operands.implied_by(opcode).connect(code, find(opcode, operands.clamps)?)?;
    for (source, at) in pipeline.sources.iter_mut().zip(SOURCE_BYTES) {
        let select = if code.flag(at + 3) { Select::Signed } else { Select::Unsigned };
        source.select = Some(select(field(code.field(at, 3))?));
        source.set_signs(code.flag(at + 5), code.flag(at + 4));
    }
    if let Some(destination) = &mut pipeline.destination {
        let rest =
            *[Rest::Zeroed, Rest::SignExtended, Rest::Kept].get(code.field(43, 2) as usize)?;
        destination.field = Some((field(code.field(40, 3))?, rest));
        destination.scale = code.field(46, 2);
    }
    Some(pipeline)
}

/// The operands of VOP3 and VOP3P.
fn long_operands(code: &Instruction) -> Operands {
    let (sources, vgpr) = ([32, 41, 50].map(|shift| code.field(shift, 9)), code.field(0, 8));
    Operands { sources, vgpr, flags: vgpr, clamps: code.flag(15) }
}

/// VOP3.
pub fn decode_long(code: &mut Instruction) -> Option<Step> {
    let (opcode, mut operands) = (code.field(16, 10), long_operands(code));
    if let Some(step) = cross_lane::decode(code, opcode, operands) {
        return Some(step);
    }
    let operation = find(opcode, operands.clamps)?;
    // A second destination takes the place of abs and op_sel.
    let has_carry = operation.has_flag && operation.value.is_some();
    if has_carry {
        operands.flags = code.field(8, 7);
    }
    let mut pipeline = operands.implied_by(opcode).connect(code, operation)?;
    let modifier = |bit| !has_carry && code.flag(bit);
    for (source, index) in pipeline.sources.iter_mut().zip(0..3) {
        source.set_signs(modifier(8 + index), code.flag(61 + index));
        if source.kind.bits == 16 && modifier(11 + index) {
            source.select = Some(Select::Unsigned(Field::half(true)));
        }
    }
    if let Some(destination) = &mut pipeline.destination {
        destination.scale = code.field(59, 2);
        if let Some((field, _)) = &mut destination.field {
            *field = Field::half(modifier(14));
        }
    }
    into_step([pipeline])
}
