//! Rewrites `SPV_VALVE_mixed_float_dot_product`, which llama.cpp's kernels use, as plain arithmetic. Every
//! backend can then run it, and the grammar, which lacks it, never sees it.

use crate::instruction::{Ids, encode};
use crate::module::{BOUND_WORD, HEADER_WORDS};
use rspirv::spirv::{Capability, Op};

const EXTENSION: &[u8] = b"SPV_VALVE_mixed_float_dot_product";
const HALF_DOT_INTO_FLOAT_CAPABILITY: u32 = 6912;
const HALF_DOT_INTO_FLOAT: u32 = 6916;

/// Whatever is damaged is left for the parser to report.
pub(crate) fn mixed_dot_products(words: Vec<u32>) -> Vec<u32> {
    let declaration = [2 << 16 | Op::Capability as u32, HALF_DOT_INTO_FLOAT_CAPABILITY];
    let Some((header, mut rest)) = words.split_at_checked(HEADER_WORDS) else { return words };
    if !rest.windows(2).take(256).any(|pair| pair == declaration) {
        return words;
    }
    let (mut lowered, mut half, mut ids) = (header.to_vec(), 0, Ids { bound: header[BOUND_WORD] });
    while let Some((instruction @ [first, operands @ ..], after)) =
        rest.first().and_then(|first| rest.split_at_checked(*first as usize >> 16))
    {
        rest = after;
        let text =
            || operands.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
        match (Op::from_u32(first & 0xffff), operands) {
            _ if instruction == declaration => {
                encode(&mut lowered, Op::Capability, &[Capability::Float16 as u32])
            }
            (Some(Op::Extension), _) if text().eq(EXTENSION.iter().copied()) => {}
            (None, &[float, result, left, right, mut sum])
                if first & 0xffff == HALF_DOT_INTO_FLOAT =>
            {
                let mut compute =
                    |op, ty, operands: &[u32]| ids.emit(&mut lowered, op, ty, operands);
                for lane in 0..2 {
                    let factors = [left, right].map(|vector| {
                        let narrow = compute(Op::CompositeExtract, half, &[vector, lane]);
                        compute(Op::FConvert, float, &[narrow])
                    });
                    let product = compute(Op::FMul, float, &factors);
                    sum = compute(Op::FAdd, float, &[sum, product]);
                }
                encode(&mut lowered, Op::CopyObject, &[float, result, sum]);
            }
            (op, _) => {
                if let (Some(Op::TypeFloat), &[id, 16]) = (op, operands) {
                    half = id;
                }
                lowered.extend_from_slice(instruction);
            }
        }
    }
    lowered.extend_from_slice(rest);
    lowered[BOUND_WORD] = ids.bound;
    lowered
}
