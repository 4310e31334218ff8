//! The scalar unit's five encodings.

mod arithmetic;
mod control;

use crate::decode::{Instruction, Step};

pub fn decode(code: &mut Instruction) -> Option<Step> {
    match code.field(23, 7) {
        0x7f => control::sopp(code),
        0x7e => arithmetic::sopc(code),
        0x7d => control::sop1(code).or_else(|| arithmetic::sop1(code)),
        0x60.. => control::sopk(code).or_else(|| arithmetic::sopk(code)),
        _ => arithmetic::sop2(code),
    }
}
